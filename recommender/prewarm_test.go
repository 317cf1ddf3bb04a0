package recommender_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender"
)

var launch = today.Add(10 * analyzer.Day)

func TestWhatATableServesAtOnceAfterGoingOnDemand(t *testing.T) {
	for _, service := range bothService {
		for _, test := range []struct {
			name          string
			table         *scenario
			once          int
			reads, writes string
		}{
			{"small", tableWith(flat(0), flat(0)).fixed(100, 100), 0, "12,000", "4,000"},
			{"small, with that reported as warm", tableWith(flat(0), flat(0)).fixed(100, 100).warm(100, 100), 0, "12,000", "4,000"},
			{"large", tableWith(flat(0), flat(0)).fixed(24_000, 8000), 0, "24,000", "8,000"},
			{"large and busy", tableWith(flat(18_000), flat(6000)).fixed(24_000, 8000), 0, "36,000", "12,000"},
			{"large once", tableWith(flat(0), flat(0)).fixed(10, 10), 10_000, "12,000", "10,000"},
		} {
			test.table.on(service).request.PinnedMode = analyzer.OnDemand
			test.table.reads().HighestProvisioned, test.table.writes().HighestProvisioned = test.once, test.once
			got := wantFinding(t, test.table.advice(t), advice.KindModeSwitch, "").Summary
			wantSaid(t, test.name+": "+got, fmt.Sprintf("%s reads/s and %s writes/s", test.reads, test.writes))
		}
	}
}

func TestAPeakNeedsPrewarmingOnlyAboveWhatIsServedAtOnce(t *testing.T) {
	for _, service := range bothService {
		for _, test := range []struct {
			table         *scenario
			reads, writes float64
			// level is zero when no prewarming is needed.
			level int
		}{
			{tableWith(flat(1), flat(1)), 12_000, 4000, 0},
			{tableWith(flat(1), flat(1)), 12_001, 0, 12_000},
			{tableWith(flat(1), flat(1)), 0, 4001, 4000},
			{tableWith(anHourOf(1, 50_000), flat(1)), 100_000, 0, 0},
			{tableWith(anHourOf(1, 50_000), flat(1)), 100_001, 0, 100_000},
			{tableWith(anHourOf(1, 100_000), flat(1)), 200_000, 0, 0},
			{tableWith(flat(1), flat(1)).warm(12_000, 10_432), 0, 6216, 0},
			// What AWS reports outranks twice the peak.
			{tableWith(anHourOf(1, 9000), flat(1)).warm(12_000, 4000), 15_000, 0, 12_000},
		} {
			test.table.Quotas.Table.Read = 500_000
			advised := test.table.on(service).announcing(peakOf(test.reads, test.writes, launch)).advice(t)
			if test.level == 0 {
				wantAdvice(t, advised, advice.Keep, analyzer.OnDemand)
				wantNoFinding(t, advised, advice.KindPrewarm)
			} else if got := wantFinding(t, advised, advice.KindPrewarm, "").Plan; got.ServesAtOnce != test.level {
				t.Errorf("%s, %v and %v: serves %d at once, want %d", service, test.reads, test.writes, got.ServesAtOnce, test.level)
			}
		}
	}
}

func TestThePlanPricesAndTimesAllThreeWays(t *testing.T) {
	for _, service := range bothService {
		advised := tableWith(flat(1), flat(1)).on(service).announcing(peakOf(0, 40_000, launch)).advice(t)
		finding := wantFinding(t, advised, advice.KindPrewarm, "")
		want := &advice.PrewarmPlan{
			ServesAtOnce: 4000, Target: 40_000, PeakAt: launch,
			// 36,000 more units at $0.00065.
			Warm: advice.Way{OneOffUSD: 23.40, LeadMinutes: 1440, StartBy: launch.Add(-analyzer.Day)},
			// 37,500 units/s for 1,800 s at $0.625 a million.
			Ramp: advice.Way{OneOffUSD: 42.19, LeadMinutes: 120, StartBy: launch.Add(-2 * time.Hour)},
			Timetable: []advice.RampStep{
				{MinutesBefore: 120, Rate: 2500}, {MinutesBefore: 90, Rate: 5000}, {MinutesBefore: 60, Rate: 10_000}, {MinutesBefore: 30, Rate: 20_000},
			},
			RoundTrip: advice.Way{OneOffUSD: 26, LeadMinutes: 1440, StartBy: launch.Add(-analyzer.Day)},
		}
		if diff := cmp.Diff(want, finding.Plan); diff != "" {
			t.Errorf("%s (-want +got):\n%s", service, diff)
		}
		wantSaid(t, finding.Remedy, "estimated $23.40", "25 Mar 2026 00:00 UTC", "cannot be undone")
		if got := advised.Recommended.Warm.Write; got != 40_000 {
			t.Errorf("warm throughput %d", got)
		}
	}
}

func TestEveryReplicaIsWarmedAndCharged(t *testing.T) {
	advised := tableWith(flat(1), flat(1)).withReplica(flat(1), flat(1)).announcing(peakOf(0, 40_000, launch)).advice(t)
	wantDollars(t, "one-off", wantFinding(t, advised, advice.KindPrewarm, "").Plan.Warm.OneOffUSD, 46.80)
	if got := advised.Recommended.Of(inOregon).Warm.Write; got != 40_000 {
		t.Errorf("the replica's warm throughput is %d", got)
	}
}

func TestAPeakReachesTheIndexes(t *testing.T) {
	table := func() *scenario { return tableWith(flat(1000), flat(1000)).withIndex(flat(2000), flat(500)) }
	for name, test := range map[string]struct {
		peak         recommender.Peak
		table, index analyzer.PerDirection[int]
	}{
		"a multiple":   {recommender.Peak{Multiple: 10, At: launch}, unitPair{Write: 10_000}, unitPair{Read: 20_000, Write: 5000}},
		"a write rate": {peakOf(0, 12_000, launch), unitPair{Write: 12_000}, unitPair{Write: 6000}},
	} {
		got := table().announcing(test.peak).advice(t).Recommended
		if got.Warm != test.table || got.Of(byUser).Warm != test.index {
			t.Errorf("%s: table %+v, index %+v", name, got.Warm, got.Of(byUser).Warm)
		}
	}
}

func TestAPastDateIsIgnoredWithANote(t *testing.T) {
	advised := tableWith(flat(1), flat(1)).announcing(peakOf(30_000, 0, today.Add(-analyzer.Day))).advice(t)
	wantNoFinding(t, advised, advice.KindPrewarm)
	wantSaid(t, wantFinding(t, advised, advice.KindData, "").Summary, "15 Mar 2026", "left out")

	advised = tableWith(flat(1), flat(1)).announcing(peakOf(30_000, 0, today)).advice(t)
	wantSaid(t, wantFinding(t, advised, advice.KindPrewarm, "").Remedy, "Start now")
}

func TestALimitComesAheadOfThePlan(t *testing.T) {
	capped := tableWith(flat(1), flat(1))
	capped.Table.Settings.OnDemandMax.Read = 15_000
	indexed := tableWith(flat(3000), flat(1)).withIndex(flat(3000), flat(1)).fixed(4000, 2)
	indexed.Quotas.Account.Read = 50_000
	for cause, table := range map[advice.Cause]*scenario{
		advice.CauseTableQuota:   tableWith(flat(1), flat(1)).announcing(peakOf(50_000, 0, launch)),
		advice.CauseOnDemandMax:  capped.announcing(peakOf(20_000, 0, launch)),
		advice.CauseAccountQuota: indexed.announcing(recommender.Peak{Multiple: 10, At: launch}),
	} {
		advised := table.advice(t)
		wantFinding(t, advised, advice.KindPrewarm, "")
		if first := advised.Findings[0]; first.Kind != advice.KindQuota || first.Cause != cause {
			t.Errorf("%s: the first finding is %+v", cause, first)
		}
	}
	raised := tableWith(flat(1), flat(1)).announcing(peakOf(50_000, 0, launch))
	raised.Quotas.Table.Read = 100_000
	wantNoFinding(t, raised.advice(t), advice.KindQuota)
}

func TestAProvisionedTableGetsAOneTimeMinimumAndMaximum(t *testing.T) {
	policy := analyzer.Capacity{Min: 560, Max: 2000, Target: 90}
	advised := tableWith(flat(500), flat(0)).provisioned(policy, analyzer.Fixed(1)).announcing(peakOf(8000, 0, launch)).advice(t)
	wantNoFinding(t, advised, advice.KindPrewarm)
	want := []analyzer.ScheduledAction{
		{At: launch.Add(-time.Hour), Min: 10_000, Max: 20_000}, {At: launch.Add(analyzer.Day), Min: 560, Max: 2000},
	}
	if diff := cmp.Diff(want, advised.Recommended.Read.Schedule); diff != "" {
		t.Errorf("schedule (-want +got):\n%s", diff)
	}
	// 9,440 more units for 25 hours at $0.00013.
	wantSaid(t, wantFinding(t, advised, advice.KindPeak, "").Remedy, "$30.68")
}

func TestAnUndatedPeakIsNeverLeftToALowMinimum(t *testing.T) {
	// 8,000/s needs no prewarming, but the minimum that 500/s would get cannot take it.
	wantAdvice(t, tableWith(flat(500), flat(0)).announcing(peakOf(8000, 0, time.Time{})).advice(t), advice.Keep, analyzer.OnDemand)
	wantAdvice(t, tableWith(flat(500), flat(0)).fixed(600, 1).announcing(peakOf(8000, 0, time.Time{})).advice(t), advice.Change, analyzer.OnDemand)
}

func TestAnOwnersOwnLaunchPreparationsAreNotUndone(t *testing.T) {
	prepared := analyzer.Capacity{Min: 5000, Max: 9000, Target: 70, Schedule: []analyzer.ScheduledAction{{Name: "sale", At: launch, Min: 8000}}}
	wantAdvice(t, tableWith(flat(10), flat(0)).provisioned(prepared, analyzer.Fixed(1)).advice(t), advice.Keep, analyzer.Provisioned)

	got := tableWith(flat(10), flat(50)).provisioned(prepared, analyzer.Fixed(1)).advice(t).Recommended
	if !slices.Equal(got.Read.Schedule, prepared.Schedule) || got.Write.Max < 50 {
		t.Errorf("reads %+v, writes %+v", got.Read, got.Write)
	}
}

func TestGrowthAndHighPeaksAreWarnedOfAhead(t *testing.T) {
	// 3,000/s growing by half each week reaches 12,000 in 7 × ln 4 ÷ ln 1.5 = 24 days.
	growing := tableWith(flat(3000).growing(1.5), flat(0)).warm(11_900, 4000)
	growing.request.PinnedMode = analyzer.OnDemand
	advised := growing.advice(t)
	wantAdvice(t, advised, advice.Change, analyzer.OnDemand)
	wantSaid(t, wantFinding(t, advised, advice.KindPrewarm, "").Summary, "50% a week", "24 days", "12,000/s within 30 days")
	wantNoFinding(t, tableWith(flat(3000).growing(1.1), flat(0)).advice(t), advice.KindPrewarm)

	advised = tableWith(anHourOf(1, 10_000), flat(0)).warm(12_000, 4000).advice(t)
	if got := wantFinding(t, advised, advice.KindPrewarm, "").Plan.Target; got != 12_500 {
		t.Errorf("target %d, want 10,000 ÷ 80%%", got)
	}
	// Provisioned capacity reports itself as its warm throughput, which is no cause for alarm.
	wantNoFinding(t, tableWith(flat(4.5), flat(0)).fixed(5, 5).warm(5, 5).advice(t), advice.KindPrewarm)
}

func TestARisePastTheLevelIsToldFromAHotKey(t *testing.T) {
	sudden := tableWith(anHourOf(1000, 15_000), flat(0))
	sudden.reads().Throttles = flat(0).once(2000, 3*dayMinutes, 10).series()
	sudden.reads().Causes.Partition = 2000 * 600
	advised := sudden.advice(t)
	wantSaid(t, wantFinding(t, advised, advice.KindPrewarm, advice.CauseSuddenRise).Summary, "12,000/s", "1,200,000 times")
	wantNoFinding(t, advised, advice.KindHotKey)

	// By the end of the hour the table has had 30 minutes at that level, so it serves twice it.
	sudden.reads().Throttles = flat(0).once(2000, 3*dayMinutes+50, 10).series()
	advised = sudden.advice(t)
	wantFinding(t, advised, advice.KindHotKey, advice.CausePartition)
	wantNoFinding(t, advised, advice.KindPrewarm)
}

func TestADistantPeakDoesNotHoldUpTodaysSaving(t *testing.T) {
	nextYear := today.Add(300 * analyzer.Day)
	advised := tableWith(flat(500), flat(100)).announcing(peakOf(1500, 0, nextYear)).advice(t)
	if got := advised.Recommended.Read; advised.Motive != advice.ForSaving || advised.AtRisk() || len(got.Schedule) != 2 {
		t.Errorf("motive %s, findings %+v, reads %+v", advised.Motive, advised.Findings, got)
	}
	wantAdvice(t, tableWith(flat(500), flat(100)).announcing(peakOf(1500, 0, launch)).advice(t), advice.Keep, analyzer.OnDemand)

	// A nightly action would undo a one-time minimum, but that can wait until the peak is near.
	scheduled := func() *scenario {
		table := tableWith(nightlyBatch, flat(0))
		table.Table.Settings = table.recommend().Recommended
		return table
	}
	advised = scheduled().announcing(peakOf(10_000, 0, nextYear)).advice(t)
	wantAdvice(t, advised, advice.Keep, analyzer.Provisioned)
	wantSaid(t, wantFinding(t, advised, advice.KindPeak, "").Remedy, "30 days before")
	wantAdvice(t, scheduled().announcing(peakOf(10_000, 0, launch)).advice(t), advice.Change, analyzer.OnDemand)
}

func TestAnOutgrownOnDemandMaximumIsRaisedBeforeAnySavingIsAdvised(t *testing.T) {
	table := tableWith(flat(1500), flat(0)).announcing(peakOf(2100, 0, time.Time{}))
	table.Table.Settings.OnDemandMax.Read = 2000
	first := table.advice(t)
	wantAdvice(t, first, advice.Change, analyzer.OnDemand)
	table.Table.Settings = first.Recommended
	wantAdvice(t, table.advice(t), advice.Change, analyzer.Provisioned)
}

func TestCapacityThatAWSGrantedShowsAHigherQuota(t *testing.T) {
	advice := tableWith(flat(50_000), flat(0)).fixed(100_000, 1).advice(t)
	if advice.AtRisk() || advice.Recommended.Read.Max != 100_000 {
		t.Errorf("findings %+v, reads %+v", advice.Findings, advice.Recommended.Read)
	}
}
