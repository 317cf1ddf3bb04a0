package demo

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/pricebook"
	"tablefit/internal/scan"
	"tablefit/recommender"
)

func optionsAt(now time.Time) scan.Options {
	return scan.Options{Request: recommender.Request{Thresholds: recommender.DefaultThresholds()}, Prices: pricebook.Builtin(), Now: now}
}

// lesson is what a table is in the fleet to show.
type lesson struct {
	verdict advice.Verdict
	mode    analyzer.Mode
	finding advice.Kind
}

var lessons = map[string]lesson{
	"user-sessions":      {advice.Change, analyzer.Provisioned, ""},
	"orders":             {advice.Change, analyzer.Provisioned, ""},
	"shopping-carts":     {advice.Change, analyzer.Provisioned, ""},
	"billing-ledger":     {advice.Change, analyzer.Provisioned, advice.KindSchedule},
	"webhook-inbox":      {advice.Change, analyzer.OnDemand, advice.KindModeSwitch},
	"coupons-v1":         {advice.Change, analyzer.OnDemand, advice.KindIdle},
	"search-terms":       {advice.Keep, analyzer.OnDemand, ""},
	"inventory":          {advice.Change, analyzer.Provisioned, advice.KindThrottling},
	"activity-feed":      {advice.Change, analyzer.OnDemand, advice.KindPrewarm},
	"user-profiles":      {advice.Change, analyzer.Provisioned, ""},
	"leaderboard":        {advice.Keep, analyzer.OnDemand, advice.KindHotKey},
	"ticket-sales":       {advice.Change, analyzer.OnDemand, advice.KindPrewarm},
	"audit-archive":      {advice.Change, analyzer.OnDemand, advice.KindTableClass},
	"telemetry.readings": {advice.Change, analyzer.Provisioned, ""},
	"telemetry.devices":  {advice.Keep, analyzer.OnDemand, ""},
}

func TestEachTableShowsItsLessonWheneverTheDemoIsRun(t *testing.T) {
	// In the middle of Monday's nightly batch, and at Sunday's peak on a clock far from UTC.
	for _, moment := range []string{"2027-03-01T02:10:30Z", "2028-01-03T04:00:00+09:00"} {
		t.Run(moment, func(t *testing.T) {
			t.Parallel()
			now, _ := time.Parse(time.RFC3339, moment)
			result, err := scan.Run(t.Context(), Fleet(now), optionsAt(now))
			if err != nil || !result.Complete() || len(result.Tables) != len(lessons) {
				t.Fatalf("got %d tables, errors %v, %v", len(result.Tables), result.Errors, err)
			}
			for _, table := range result.Tables {
				want := lessons[table.Name]
				found := slices.ContainsFunc(table.Findings, func(f advice.Finding) bool { return f.Kind == want.finding })
				if table.Verdict != want.verdict || table.Recommended.Mode != want.mode || want.finding != "" && !found {
					t.Errorf("%s: %s, %s, %v; want %v\n%s",
						table.Name, table.Verdict, table.Recommended.Mode, table.Findings, want, table.Reason)
				}
			}
		})
	}
}

func TestSameMomentGivesTheSameTraffic(t *testing.T) {
	now := time.Date(2027, 1, 4, 8, 17, 0, 0, time.UTC)
	first, second := tables(now), tables(now)
	for i := range first {
		if !reflect.DeepEqual(first[i].observe(now), second[i].observe(now)) {
			t.Errorf("%s differs between two runs", first[i].name)
		}
	}
}

func TestHourlyHistoryAgreesWithTheMinutes(t *testing.T) {
	now := time.Date(2027, 1, 4, 8, 17, 0, 0, time.UTC)
	hour := time.Date(2027, 1, 3, 2, 0, 0, 0, time.UTC)
	metrics := history(nightly(1000, 2*time.Hour, 30*time.Minute), "batch", now)
	if diff := cmp.Diff(metrics.Consumed.Means(time.Hour).At(hour), metrics.LookBack.At(hour)); diff != "" {
		t.Error(diff)
	}
	// Half an hour at 1,000 is an hour at 500, give or take the noise.
	if old := metrics.LookBack.At(hour.Add(-40 * analyzer.Day)); old < 450 || old > 550 || metrics.LookBack.Span() != lookBack {
		t.Errorf("the hour 40 days before has %v, in a look-back of %v", old, metrics.LookBack.Span())
	}
}

func TestDemoHasFiveWeeksOfHistoryAsAScanDoes(t *testing.T) {
	now := time.Date(2027, 1, 4, 8, 17, 0, 0, time.UTC)
	from := time.Date(2026, 11, 30, 8, 0, 0, 0, time.UTC)
	for _, table := range tables(now) {
		writes := table.observe(now).Traffic[0].Write
		details := writes.Details[0]
		if !details.Start.Equal(from) || details.End().Before(writes.Consumed.Start) || !writes.Throttles.Start.Equal(from) ||
			table.settings.Mode == analyzer.Provisioned && !writes.Provisioned.Start.Equal(from) {
			t.Errorf("%s: details from %v to %v, throttles from %v, capacity from %v",
				table.name, details.Start, details.End(), writes.Throttles.Start, writes.Provisioned.Start)
		}
		if hours := writes.LookBack.Between(from, details.End()); math.Abs(hours.Mean()-details.Mean()) > 1e-6 {
			t.Errorf("%s: its hours have a mean of %v, and its details of %v", table.name, hours.Mean(), details.Mean())
		}
	}
}

func TestCancelledDemoGivesNoReport(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := scan.Run(ctx, Fleet(time.Now()), optionsAt(time.Now())); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
}

func TestTheDemoHasTheHistoryForEveryTermOfCommitment(t *testing.T) {
	now := time.Date(2027, 1, 4, 8, 0, 0, 0, time.UTC)
	result, err := scan.Run(t.Context(), Fleet(now), scan.Options{
		Request: recommender.Request{Thresholds: recommender.DefaultThresholds()}, Prices: pricebook.Builtin(), Now: now,
	})
	if err != nil || len(result.Commitments) != 2 {
		t.Fatalf("%+v, %v", result.Commitments, err)
	}
	if home := result.Commitments[1]; len(home.Reserved) != 2 || home.SavingsPlan == nil || home.MissingDays > 0 {
		t.Error(home.Summary)
	}
}

// A half would be rounded up in one sum and down in another, and a card would give two counts.
func TestThrottlesAreWholeEvents(t *testing.T) {
	now, throttled := time.Date(2027, 1, 4, 8, 17, 0, 0, time.UTC), map[string]bool{}
	for _, table := range tables(now) {
		for _, rate := range table.observe(now).Traffic[0].Write.Throttles.Values {
			if events := rate * 60; math.Abs(events-math.Round(events)) > 1e-6 {
				t.Fatalf("%s has a minute with %v events", table.name, events)
			} else if events > 0 {
				throttled[table.name] = true
			}
		}
	}
	if !throttled["inventory"] || !throttled["leaderboard"] {
		t.Errorf("only %v were throttled", throttled)
	}
}
