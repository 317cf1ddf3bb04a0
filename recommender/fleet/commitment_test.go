package fleet_test

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tablefit/advice"
	"tablefit/recommender/fleet"
)

var noFreeTier = fleet.Holdings{NoFreeTier: true}

func TestReservationLeavesOutIneligibleUse(t *testing.T) {
	tables := []advice.Recommendation{
		keptTable("standard", wcu(230)), keptTable("ia", asInfrequent(wcu(1000))), keptTable("global", asReplicated(wcu(500))),
		keptTable("on-demand", wru(400)), ofKeyspaces(keptTable("keyspaces", wcu(700))),
	}
	for name, c := range map[string]struct {
		holdings fleet.Holdings
		savings  [2]float64
		paybacks [2]float64
	}{
		// 200 units spare $94.90 and 230 spare $109.135, against $43.688 and $32.739.
		"without the free tier": {noFreeTier, [2]float64{51.21, 76.40}, [2]float64{3.9, 5.9}},
		// The free tier takes 11.08% off both, which leaves $84.387 and $97.045.
		"by default": {fleet.Holdings{}, [2]float64{40.70, 64.31}, [2]float64{4.6, 6.8}},
	} {
		got := commitmentFor(t, c.holdings, tables...).Reserved
		for i := range got {
			got[i].PlanOnTop = nil
		}
		want := []advice.Purchase{
			{Years: 1, Units: unitPair{Write: 200}, UpfrontUSD: 300, MonthlyFeeUSD: 18.69, MonthlySavingUSD: c.savings[0], PaybackMonths: c.paybacks[0]},
			{Years: 3, Units: unitPair{Write: 300}, UpfrontUSD: 540, MonthlyFeeUSD: 17.74, MonthlySavingUSD: c.savings[1], PaybackMonths: c.paybacks[1]},
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestReservationIsSizedOnTheHoursThatPayForIt(t *testing.T) {
	type tables = []advice.Recommendation
	for name, c := range map[string]struct {
		holdings            fleet.Holdings
		tables              tables
		oneYear, threeYears int
	}{
		// One year pays from 46% of the hours, and three from 23%.
		"a half, a quarter, an eighth": {noFreeTier, tables{keptTable("t", wcu(100, 100, 100, 100, 500, 500, 900, 2000))}, 500, 900},
		"day and night pool":           {noFreeTier, tables{keptTable("a", wcu(300, 0, 0)), keptTable("b", wcu(0, 300, 0))}, 300, 300},
		"after a move in":              {noFreeTier, tables{changedTable("t", wru(300), 492.75, wcu(400), 189.80)}, 400, 400},
		"after a move out":             {noFreeTier, tables{changedTable("t", wcu(400), 189.80, wru(1), 1.64)}, 0, 0},
		"on top of what is owned":      {fleet.Holdings{Reserved: owningWCU(300)}, tables{keptTable("t", wcu(1000))}, 700, 700},
		"not for what is free":         {fleet.Holdings{}, tables{keptTable("t", wcu(40))}, 0, 0},
		"nor free beyond the owned":    {fleet.Holdings{Reserved: owningWCU(1000)}, tables{keptTable("t", wcu(1040))}, 0, 0},
		"three years where not sold":   {noFreeTier, tables{keptTable("t", inRegion("us-east-2", wcu(300)))}, 300, 0},
		"no term sold":                 {noFreeTier, tables{keptTable("t", inRegion("ap-southeast-6", wcu(300)))}, 0, 0},
		// 200 hours is no whole number of days, so a window joined by position would overlap the peaks.
		"windows of unlike length": {noFreeTier, tables{keptTable("a", wcu(300, 0, 0)), keptTable("b", lastHours(200, wcu(0, 0, 300)))}, 300, 300},
	} {
		t.Run(name, func(t *testing.T) {
			wantReserved(t, commitmentFor(t, c.holdings, c.tables...), c.oneYear, c.threeYears)
		})
	}
}

func TestReadsAreReservedAtTheirOwnPrice(t *testing.T) {
	// 1,000 RCU cost $94.90, or $25.00 and $18.25 reserved.
	purchase := commitmentFor(t, noFreeTier, keptTable("t", asReads(wcu(1000)))).Reserved[0]
	if purchase.Units != (unitPair{Read: 1000}) || purchase.MonthlySavingUSD != 51.65 {
		t.Errorf("%+v", purchase)
	}
}

func TestAccountsPoolUnlessSharingIsOff(t *testing.T) {
	tables := []advice.Recommendation{keptTable("a", wcu(140)), ofSecondAccount(keptTable("b", wcu(340)))}
	wantReserved(t, commitmentFor(t, noFreeTier, tables...), 500, 500)

	_, apart := advised(t, fleet.Holdings{Unshared: true}, tables...)
	if len(apart) != 2 {
		t.Fatalf("%+v", apart)
	}
	wantReserved(t, apart[0], 100, 200)
	wantReserved(t, apart[1], 300, 400)
	wantSaid(t, apart[1].Summary, "us-east-1, for account 222222222222")
	// Three years cover all 480 units: $227.76, less one free tier of $12.09 and 600 units for $65.478.
	if total := apart[0].Reserved[1].MonthlySavingUSD + apart[1].Reserved[1].MonthlySavingUSD; math.Abs(total-150.19) > 0.011 {
		t.Errorf("the two save %v, want 150.19", total)
	}
}

func TestSavingsPlanCoversBothServicesUpToTheQuietHours(t *testing.T) {
	type tables = []advice.Recommendation
	for name, c := range map[string]struct {
		tables tables
		want   advice.SavingsPlan
	}{
		// 2,000 writes a second are $4.50 an hour, and 10,000 WCU $6.50.
		"on-demand at 18%":   {tables{keptTable("t", wru(2000))}, advice.SavingsPlan{HourlyUSD: 3.69, MonthlySavingUSD: 591.30}},
		"provisioned at 12%": {tables{ofKeyspaces(keptTable("t", wcu(10_000)))}, advice.SavingsPlan{HourlyUSD: 5.72, MonthlySavingUSD: 569.40}},
		"both":               {tables{keptTable("a", wru(2000)), ofKeyspaces(keptTable("b", wcu(10_000)))}, advice.SavingsPlan{HourlyUSD: 9.41, MonthlySavingUSD: 1160.70}},
		"unused hours lost":  {tables{keptTable("t", wru(2000, 9000, 9000, 9000))}, advice.SavingsPlan{HourlyUSD: 3.69, MonthlySavingUSD: 591.30}},
		"free hours idle":    {tables{keptTable("t", wcu(10_000))}, advice.SavingsPlan{HourlyUSD: 5.72, MonthlySavingUSD: 569.40 - 12.09}},
	} {
		plan := commitmentFor(t, fleet.Holdings{}, c.tables...).SavingsPlan
		if plan == nil || plan.HourlyUSD != c.want.HourlyUSD || math.Abs(plan.MonthlySavingUSD-c.want.MonthlySavingUSD) > 0.001 {
			t.Errorf("%s: %+v, want %+v", name, plan, c.want)
		}
	}
}

func TestPlanAndReservationNeverSaveOnTheSameUsage(t *testing.T) {
	holdings := fleet.Holdings{Reserved: owningWCU(10_000), NoFreeTier: true}
	commitment := commitmentFor(t, holdings, keptTable("a", wru(2000)), keptTable("b", wcu(20_000)))
	if want := (advice.SavingsPlan{HourlyUSD: 9.41, MonthlySavingUSD: 1160.70}); *commitment.SavingsPlan != want {
		t.Errorf("instead: %+v, want %+v", *commitment.SavingsPlan, want)
	}
	if want := (advice.SavingsPlan{HourlyUSD: 3.69, MonthlySavingUSD: 591.30}); *commitment.Reserved[0].PlanOnTop != want {
		t.Errorf("on top: %+v, want %+v", *commitment.Reserved[0].PlanOnTop, want)
	}
}

func TestCommitmentSaysWhatItRestsOn(t *testing.T) {
	commitment := commitmentFor(t, fleet.Holdings{NoFreeTier: true, PartialScan: true},
		keptTable("t", wcu(10_000)), unreadableTable(1000))
	const want = "In us-east-1, you can save $2,560.60 a month by reserving 10,000 WCU for 1 year ($15,000.00 upfront, paid back in 3.9 months), " +
		"or $3,653.70 a month by reserving 10,000 WCU for 3 years ($18,000.00 upfront, paid back in 4.3 months), " +
		"or $569.40 a month with a 1-year Database Savings Plan of $5.720 an hour. " +
		"This rests on the lowest week in 400 days of 1 table after any advised changes, leaves out 1 table without " +
		"lasting traffic, and comes from a scan that did not see every table."
	if diff := cmp.Diff(want, commitment.Summary); diff != "" {
		t.Error(diff)
	}
}

func TestIdleReservationIsReported(t *testing.T) {
	holdings := fleet.Holdings{Reserved: owningWCU(1000)}
	wantSaid(t, commitmentFor(t, holdings, keptTable("t", wcu(200, 400))).Summary, "leave 700 WCU")
	if summary := commitmentFor(t, holdings, keptTable("t", wcu(1000, 800))).Summary; summary != "" {
		t.Error(summary)
	}
}

func owningPlans(plans ...advice.OwnedPlan) fleet.Holdings {
	return fleet.Holdings{NoFreeTier: true, FoundPlans: []advice.AccountPlans{{Account: "111111111111", Plans: plans}}}
}

func TestOwnedPlanIsNotBoughtAgain(t *testing.T) {
	month, stated := now.AddDate(0, 1, 0), owningPlans(advice.OwnedPlan{HourlyUSD: 9})
	stated.StatedPlans = []advice.OwnedPlan{{HourlyUSD: 2.05}}
	// 2,000 writes a second are $4.50 an hour, or $3.69 under a plan. $2.05 pays for $2.50 of them.
	whole, rest := advice.SavingsPlan{HourlyUSD: 3.69, MonthlySavingUSD: 591.30}, advice.SavingsPlan{HourlyUSD: 1.64, MonthlySavingUSD: 262.80}
	for name, c := range map[string]struct {
		holdings fleet.Holdings
		want     *advice.SavingsPlan
	}{
		"all of it":       {owningPlans(advice.OwnedPlan{HourlyUSD: 3.69}), nil},
		"a part":          {owningPlans(advice.OwnedPlan{HourlyUSD: 2.05}), &rest},
		"ended":           {owningPlans(advice.OwnedPlan{HourlyUSD: 3.69, End: now}), &whole},
		"queued":          {owningPlans(advice.OwnedPlan{HourlyUSD: 3.69, Start: month}), nil},
		"queued to renew": {owningPlans(advice.OwnedPlan{HourlyUSD: 2.05, End: month}, advice.OwnedPlan{HourlyUSD: 2.05, Start: month}), &rest},
		"stated instead":  {stated, &rest},
		"not known":       {fleet.Holdings{FoundPlans: []advice.AccountPlans{{Account: "222222222222", Unreadable: true}}}, nil},
	} {
		if diff := cmp.Diff(c.want, commitmentFor(t, c.holdings, keptTable("t", wru(2000))).SavingsPlan); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestOwnedPlanCountsOnceOverAllRegions(t *testing.T) {
	// Two regions could use $3.69 each.
	_, both := advised(t, owningPlans(advice.OwnedPlan{HourlyUSD: 4.10}),
		keptTable("east", wru(2000)), keptTable("west", inRegion("us-west-2", wru(2000))))
	if len(both) != 2 || both[0].SavingsPlan.HourlyUSD != 1.64 || both[1].SavingsPlan.HourlyUSD != 1.64 {
		t.Errorf("%+v", both)
	}
}

func TestNothingIsReservedThatAnOwnedPlanPaysFor(t *testing.T) {
	// $0.3432 pays for $0.39, which is 600 WCU.
	wantReserved(t, commitmentFor(t, owningPlans(advice.OwnedPlan{HourlyUSD: 0.3432}), keptTable("t", wcu(1000))), 400, 400)
}

func TestReservationThatHasEndedIsNotOwned(t *testing.T) {
	holdings := fleet.Holdings{NoFreeTier: true, Reserved: slices.Concat(owningWCU(300), owningWCU(200))}
	holdings.Reserved[0].End, holdings.Reserved[1].End = now, now.AddDate(0, 0, 10)
	commitment := commitmentFor(t, holdings, keptTable("t", wcu(1000)))
	wantReserved(t, commitment, 800, 800)
	wantSaid(t, commitment.Summary, "ends on 26 Mar 2026")
}
