package applyloop_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/output/changes"
	"tablefit/recommender"
	"tablefit/test/fakeaws"
	"tablefit/test/tools"
)

type (
	capacity = analyzer.Capacity
	action   = analyzer.ScheduledAction
)

func throughput(read, write capacity) analyzer.Throughput {
	return analyzer.Throughput{PerDirection: analyzer.PerDirection[capacity]{Read: read, Write: write}}
}

func traffic(read, write fakeaws.Rate) fakeaws.Traffic {
	return fakeaws.Traffic{Read: fakeaws.Flow{Consumed: read}, Write: fakeaws.Flow{Consumed: write}}
}

// spikes is a base rate with a peak that recurs. The last began half a period ago.
func spikes(base, peak float64, every, length time.Duration) fakeaws.Rate {
	next := time.Now().Add(every / 2).Truncate(time.Hour)
	return func(minute time.Time) float64 {
		if (minute.Sub(next)%every+every)%every < length {
			return peak
		}
		return base
	}
}

// ownersSchedule raises a minimum for an hour that is far from the time of the test.
func ownersSchedule(raised, base int) []action {
	hour := time.Now().UTC().Hour()
	return []action{
		{Name: "owner up", Cron: fmt.Sprintf("cron(0 %d * * ? *)", (hour+6)%24), Min: raised},
		{Name: "owner down", Cron: fmt.Sprintf("cron(0 %d * * ? *)", (hour+7)%24), Min: base},
	}
}

// sale raises the range in the daytime in Paris, for five days that begin in three.
func sale(raised, base int) []action {
	start := time.Now().UTC().AddDate(0, 0, 3).Truncate(time.Hour)
	end := start.AddDate(0, 0, 5)
	return []action{
		{Name: "sale down", Cron: "cron(0 22 * * ? *)", Timezone: "Europe/Paris", Start: start, End: end, Min: base},
		{Name: "sale up", Cron: "cron(0 8 * * ? *)", Timezone: "Europe/Paris", Start: start, End: end, Min: raised, Max: 30_000},
	}
}

type scenario struct {
	mode         analyzer.Mode
	table, index analyzer.Throughput
	// traffic is that of the table, then that of its index if it has one.
	traffic []fakeaws.Traffic
	peaks   []recommender.Peak
	// covers reports whether the advice is of the kind that the scenario is there to apply.
	covers func(advised analyzer.Settings) bool
}

func scenarios() map[string]scenario {
	steady := fakeaws.Steady
	return map[string]scenario{
		"to-provisioned-over-stale-scaling": {
			mode:  analyzer.OnDemand,
			table: throughput(capacity{Min: 1, Max: 10, Target: 70, Schedule: ownersSchedule(5, 1)}, capacity{Min: 1, Max: 10, Target: 70}),
			traffic: []fakeaws.Traffic{
				traffic(spikes(500, 5000, 24*time.Hour, 30*time.Minute), steady(200)), traffic(steady(300), steady(200)),
			},
			covers: func(advised analyzer.Settings) bool {
				return advised.Mode == analyzer.Provisioned && advised.Read.Recurs()
			},
		},
		"to-on-demand": {
			mode: analyzer.Provisioned,
			table: throughput(
				capacity{Min: 3000, Max: 9000, Target: 70, ScaleInSeconds: 60, Schedule: ownersSchedule(4000, 3000)}, analyzer.Fixed(900)),
			index: throughput(analyzer.Fixed(3000), capacity{Min: 900, Max: 2000, Target: 50}),
			traffic: []fakeaws.Traffic{
				traffic(spikes(2, 2000, 17*time.Hour, 10*time.Minute), spikes(1, 600, 17*time.Hour, 10*time.Minute)),
				traffic(spikes(2, 2000, 17*time.Hour, 10*time.Minute), spikes(1, 600, 17*time.Hour, 10*time.Minute)),
			},
			covers: func(advised analyzer.Settings) bool { return advised.Mode == analyzer.OnDemand },
		},
		"resized": {
			mode:    analyzer.Provisioned,
			table:   throughput(capacity{Min: 9000, Max: 20_000, Target: 30, Schedule: ownersSchedule(12_000, 9000)}, analyzer.Fixed(4000)),
			index:   throughput(analyzer.Fixed(5000), capacity{Min: 4000, Max: 9000, Target: 30}),
			traffic: []fakeaws.Traffic{traffic(steady(900), steady(200)), traffic(steady(300), steady(200))},
			covers: func(advised analyzer.Settings) bool {
				return advised.Mode == analyzer.Provisioned && !advised.Read.Recurs()
			},
		},
		"raised-before-a-sale": {
			mode:    analyzer.Provisioned,
			table:   throughput(capacity{Min: 5, Max: 600, Target: 70, Schedule: sale(20_000, 5)}, analyzer.Fixed(300)),
			traffic: []fakeaws.Traffic{traffic(steady(900), steady(200))},
			covers: func(advised analyzer.Settings) bool {
				actions := advised.Read.Schedule
				return advised.Read.Max > 900 && len(actions) == 2 && !actions[0].End.IsZero() && !actions[1].Start.IsZero()
			},
		},
		"launch": {
			mode:    analyzer.Provisioned,
			table:   throughput(analyzer.Fixed(800), analyzer.Fixed(80)),
			traffic: []fakeaws.Traffic{traffic(steady(500), steady(50))},
			peaks: []recommender.Peak{{
				Rate: analyzer.PerDirection[float64]{Read: 20_000}, At: time.Now().UTC().AddDate(0, 0, 10).Truncate(time.Hour),
			}},
			covers: func(advised analyzer.Settings) bool {
				return len(advised.Read.Schedule) == 2 && advised.Warm.Read >= 20_000
			},
		},
	}
}

func (s scenario) build(name string) fakeaws.Table {
	table := fakeaws.Table{Traffic: map[analyzer.Part]fakeaws.Traffic{{}: s.traffic[0]}}
	table.Name, table.Settings.Mode, table.Settings.Throughput = name, s.mode, s.table
	if len(s.traffic) > 1 {
		table.Settings.Indexes = []analyzer.Index{{Name: "by-user", Throughput: s.index}}
		table.Traffic[analyzer.Part{Index: "by-user"}] = s.traffic[1]
	}
	return table
}

var (
	// Warm throughput only ever rises, and a scan lists actions by name.
	asAdvised = cmp.Options{
		cmpopts.EquateEmpty(), cmpopts.IgnoreFields(analyzer.Throughput{}, "Warm"),
		cmp.Comparer(func(a, b capacity) bool { return inTimeOrder(a).Equal(inTimeOrder(b)) }),
	}
	// asSet adds the names, which the way back has to restore.
	asSet = cmp.Options{
		cmpopts.EquateEmpty(), cmpopts.IgnoreFields(analyzer.Throughput{}, "Warm"),
		cmp.Comparer(func(a, b capacity) bool {
			return a.Equal(b) && a.PolicyName == b.PolicyName &&
				slices.EqualFunc(a.Schedule, b.Schedule, func(a, b action) bool { return a.Name == b.Name })
		}),
	}
)

func inTimeOrder(c capacity) capacity {
	c.Schedule = slices.SortedFunc(slices.Values(c.Schedule), func(a, b action) int {
		return strings.Compare(a.Cron+a.At.String(), b.Cron+b.At.String())
	})
	return c
}

func TestAppliedAdviceIsKeptAndTheWayBackRestoresTheTable(t *testing.T) {
	tools.Need(t, "aws")
	account := startAccount(t)
	for name, scenario := range scenarios() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			account.create(t, scenario.build(name))
			first := account.advise(t, name, scenario.peaks)
			if first.Verdict != advice.Change || !scenario.covers(first.Recommended) {
				t.Fatalf("the first scan gave %s (%s): %+v", first.Verdict, first.Reason, first.Recommended)
			}
			plan := changes.For(first)

			account.paste(t, plan.Apply)
			second := account.advise(t, name, scenario.peaks)
			if diff := cmp.Diff(first.Recommended, second.Current, asAdvised); diff != "" {
				t.Errorf("after applying (-advised +found):\n%s", diff)
			}
			if second.Verdict != advice.Keep {
				t.Errorf("the second scan gave %s (%s):\n%s", second.Verdict, second.Reason, cmp.Diff(second.Current, second.Recommended))
			}

			account.paste(t, plan.Back)
			if diff := cmp.Diff(first.Current, account.advise(t, name, scenario.peaks).Current, asSet); diff != "" {
				t.Errorf("after the way back (-first +found):\n%s", diff)
			}
		})
	}
}
