package awssource_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/savingsplans/types"
	gocmp "github.com/google/go-cmp/cmp"

	"tablefit/advice"
	"tablefit/internal/config"
	"tablefit/internal/source/awssource"
	"tablefit/test/fakeaws"
)

func plan(kind types.SavingsPlanType, state types.SavingsPlanState, hourly string) types.SavingsPlan {
	return types.SavingsPlan{
		SavingsPlanType: kind, State: state, Commitment: &hourly, Currency: types.CurrencyCodeUsd,
		Start: new("2026-01-10T08:00:00.000Z"), End: new("2027-01-10T07:59:59.000Z"),
	}
}

func TestOwnedDatabasePlansAreReadFromEveryAccountAndTheCallers(t *testing.T) {
	const database, active = types.SavingsPlanTypeDatabase, types.SavingsPlanStateActive
	fake := start(t, fakeaws.World{SavingsPlans: map[string][]types.SavingsPlan{
		fakeaws.Account: {
			plan(types.SavingsPlanTypeCompute, active, "90"), plan(database, types.SavingsPlanStateRetired, "7"),
			plan(types.SavingsPlanTypeSagemaker, active, "80"), plan(database, active, "2.50000000"),
		},
		member: {plan(database, types.SavingsPlanStateQueued, "0.75")},
	}})
	owned := func(hourly float64) []advice.OwnedPlan {
		return []advice.OwnedPlan{{
			HourlyUSD: hourly, Start: time.Date(2026, 1, 10, 8, 0, 0, 0, time.UTC), End: time.Date(2027, 1, 10, 7, 59, 59, 0, time.UTC),
		}}
	}
	want := map[string]advice.AccountPlans{
		fakeaws.Account: {Account: fakeaws.Account, Plans: owned(2.5)}, member: {Account: member, Plans: owned(0.75)},
	}
	live := source(fake, config.Source{Accounts: []string{member}, RoleName: "reader"})
	worker := live.Worker(awssource.Shard{Account: member, Region: fakeaws.Region}, nil)
	if diff := gocmp.Diff(want, observe(t, live).plans) + gocmp.Diff(want, observe(t, worker).plans); diff != "" {
		t.Error(diff)
	}
}

func TestPlansThatCannotBeReadCostOneNoteAndNoAdvice(t *testing.T) {
	for _, kind := range []fakeaws.Kind{fakeaws.Denied, fakeaws.UnknownOperation, fakeaws.ServerError, fakeaws.RepeatingToken} {
		_, result := advise(t, fakeaws.Simple("orders", nil, nil), fakeaws.Fault{Kind: kind, Operation: "DescribeSavingsPlans"})
		if !result.Complete() || strings.Count(strings.Join(result.Notes, " "), "savingsplans:DescribeSavingsPlans") != 1 {
			t.Errorf("%s: errors %v, notes %q", kind, result.Errors, result.Notes)
		}
	}
}

func TestPlansThatNeverAnswerDoNotStallAScan(t *testing.T) {
	fake := start(t, fakeaws.World{})
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		got := observe(t, direct{fake: fake, hung: []string{"DescribeSavingsPlans"}}.source(config.Source{}))
		if took := time.Since(began); took > 5*time.Second || !got.plans[fakeaws.Account].Unreadable {
			t.Errorf("took %v, and found %v", took, got.plans)
		}
	})
}
