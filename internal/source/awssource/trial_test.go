package awssource_test

import (
	"context"
	"fmt"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"tablefit/analyzer"
	"tablefit/internal/config"
	"tablefit/internal/source/awssource"
	"tablefit/test/fakeaws"
)

// everyKind has on-demand, fixed, auto scaled and Keyspaces tables, and an index, in two regions.
func everyKind(rate fakeaws.Rate) (tables []fakeaws.Table) {
	for i := range 6 {
		simple := func(name string) fakeaws.Table { return fakeaws.Simple(fmt.Sprint(name, i), rate, rate) }
		both := fakeaws.Traffic{Read: fakeaws.Flow{Consumed: rate}, Write: fakeaws.Flow{Consumed: rate}}
		away := simple("away")
		away.Region = "eu-west-1"
		tables = append(tables, away, scaled(simple("scaled")), simple("shop.carts"),
			provisioned(simple("fixed"), analyzer.Fixed(500), analyzer.Fixed(500)),
			withIndex(simple("indexed"), analyzer.Index{Name: "by-date"}, both))
	}
	return tables
}

func TestATrialForetellsWhatAScanMetersAndHowLongItTakes(t *testing.T) {
	settings := config.Source{Regions: []string{"eu-west-1", "us-east-1"}, Days: 14, LookBackDays: 63, QuotaPercent: 10}
	for name, test := range map[string]struct {
		rate     fakeaws.Rate
		deadline bool
	}{"busy": {rate: fakeaws.Steady(100)}, "idle": {}, "idle, under a deadline": {deadline: true}} {
		fake := start(t, fakeaws.World{}, everyKind(test.rate)...)
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			if test.deadline {
				ctx, cancel = context.WithTimeout(ctx, time.Hour)
			}
			defer cancel()
			tried := new(found)
			trial, err := direct{fake: fake}.source(settings).Try(ctx, tried)
			if err != nil {
				t.Fatal(err)
			}
			// One for each of the three scopes that have tables, and Keyspaces' four quotas.
			near(t, "the trial's own metrics", float64(len(queries(fake, func(fakeaws.Query) bool { return true }))), 7)
			asked, began := len(queries(fake, func(fakeaws.Query) bool { return true })), time.Now()
			scanned := new(found)
			if err := (direct{fake: fake}).source(settings).Observe(ctx, scanned); err != nil {
				t.Fatal(err)
			}
			took := time.Since(began).Seconds()
			asked = len(queries(fake, func(fakeaws.Query) bool { return true })) - asked
			want := map[bool]awssource.Effort{true: trial.Idle, false: trial.Busy}[test.rate == nil]
			t.Logf("%s: foretold %+v; took %.1f s and %d metrics", name, want, took, asked)
			// The quotas are not foretold, and a scan's first page of 100,800 points waits for nothing.
			if asked != want.Metrics+4 || math.Abs(took+100_800.0/39_600-want.Seconds) > 0.05*want.Seconds {
				t.Errorf("%s: a scan took %.1f s and %d metrics, but the trial said %+v", name, took, asked, want)
			}
		})
	}
}

func TestATrialCountsTheTagsThatAScanWouldWaitForAndDoesNotWait(t *testing.T) {
	fake := start(t, fakeaws.World{}, numbered(405)...)
	synctest.Test(t, func(t *testing.T) {
		quick, _ := direct{fake: fake}.source(brief(config.Source{})).Try(t.Context(), new(found))
		fake.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: "tag:GetResources"})
		began := time.Now()
		slow, _ := direct{fake: fake}.source(brief(config.Source{})).Try(t.Context(), new(found))
		near(t, "the seconds for 400 tables at 8 a second", slow.Idle.Seconds-quick.Idle.Seconds, 50)
		if took := time.Since(began); took > time.Second {
			t.Errorf("the trial took %v", took)
		}
	})
}
