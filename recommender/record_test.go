package recommender_test

import (
	"slices"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
)

func (s shape) recorded() analyzer.Series { return s.series().Means(5 * time.Minute) }

func TestAPolicyThatIsNotActingCostsWhatWasRecorded(t *testing.T) {
	for name, test := range map[string]struct {
		policy analyzer.Capacity
		writes shape
	}{
		"steady traffic":    {analyzer.Capacity{Min: 5, Max: 40_000, Target: 90, Units: 3000}, flat(100)},
		"busy by day":       {analyzer.Capacity{Min: 5, Max: 40_000, Target: 70}, dailyCycle(1000, 900)},
		"above its maximum": {analyzer.Capacity{Min: 5, Max: 1000, Target: 70, Units: 3000}, flat(100)},
	} {
		table := tableWith(flat(10), test.writes).provisioned(analyzer.Capacity{Min: 50, Max: 900, Target: 70}, test.policy)
		table.reads().Provisioned, table.writes().Provisioned = flat(50).recorded(), flat(3000).recorded()
		advised := table.advice(t)
		// 3,000 WCU are $1,423.50, 50 RCU $4.75, and eight alarms $0.80.
		wantDollars(t, name, advised.MonthlyUSD.Current, 1429.045)
		finding := wantFinding(t, advised, advice.KindScaling, "")
		wantSaid(t, finding.Summary+finding.Remedy, "not acting", "3,000", "Repair")
		if checks := advised.Evidence.ReplayChecks; *checks[0].Error != 0 || *checks[1].Error < 0.4 || *advised.Evidence.ReplayError != *checks[1].Error {
			t.Errorf("%s: evidence %+v", name, advised.Evidence)
		}
		if usage := advised.Summary.Present[0].Units.Write; slices.Min(usage) != 3000 {
			t.Errorf("%s: the fleet is told of %v WCU", name, slices.Min(usage))
		}
	}
}

func TestAPolicyThatWasJustPutIsNotBlamedForTheRecord(t *testing.T) {
	table := tableWith(flat(0), flat(100)).provisioned(analyzer.Fixed(1), analyzer.Capacity{Min: 115, Max: 4000, Target: 90})
	table.writes().Provisioned, table.writes().ScalingChanged = flat(3000).recorded(), today.Add(-10*time.Minute)
	advised := table.advice(t)
	wantNoFinding(t, advised, advice.KindScaling)
	// 115 WCU are $54.57, 1 RCU $0.09, and four alarms $0.40.
	wantDollars(t, "cost", advised.MonthlyUSD.Current, 55.06)
}

func TestASkippedComparisonIsNotHiddenByAnother(t *testing.T) {
	policy := analyzer.Capacity{Min: 300, Max: 9000, Target: 50}
	table := tableWith(flat(500), flat(500)).provisioned(policy, policy)
	table.reads().Provisioned = flat(1000).recorded()
	if e := table.advice(t).Evidence; e.ReplayError != nil || *e.ReplayChecks[0].Error != 0 || e.ReplayChecks[1].Skipped == "" {
		t.Errorf("evidence %+v", e)
	}
}

func TestCapacityThatAScriptMovesIsCostedAndJudgedByItsRecord(t *testing.T) {
	table := tableWith(flat(50).with(2000, 130, 40, dayMinutes), flat(0)).fixed(100, 1)
	table.reads().Provisioned, table.reads().Throttles = flat(100).with(2500, 120, 60, dayMinutes).recorded(), flat(0).series()
	advised := table.advice(t)
	wantAdvice(t, advised, advice.Keep, analyzer.Provisioned)
	// 23 hours at 100 and one at 2,500 average 200 RCU, or $18.98. 1 WCU is $0.47.
	wantDollars(t, "cost", advised.MonthlyUSD.Current, 19.45)
	if wantSaid(t, wantFinding(t, advised, advice.KindScaling, "").Summary, "something else"); advised.AtRisk() {
		t.Errorf("findings %+v", advised.Findings)
	}
}

func TestCapacityThatWasJustRaisedIsNotCut(t *testing.T) {
	for days, verdict := range map[float64]advice.Verdict{2: advice.Keep, 8: advice.Change} {
		table := tableWith(flat(500), flat(0)).fixed(9000, 1)
		table.reads().Provisioned = flat(700).then(14-days, flat(9000)).recorded()
		advised := table.advice(t)
		wantAdvice(t, advised, verdict, analyzer.Provisioned)
		// 9,000 RCU are $854.10, and 1 WCU $0.47.
		wantDollars(t, "cost", advised.MonthlyUSD.Current, 854.57)
	}
}

func loggingTable(activities ...analyzer.ScalingActivity) *scenario {
	table := tableWith(flat(500), flat(0)).provisioned(analyzer.Capacity{Min: 560, Max: 6000, Target: 90}, analyzer.Fixed(1))
	table.reads().Provisioned, table.reads().Scaling = flat(560).recorded(), &analyzer.ScalingLog{Activities: activities}
	return table
}

func TestScalingFailuresAreNamed(t *testing.T) {
	at := today.Add(-time.Hour)
	advised := loggingTable(
		analyzer.ScalingActivity{At: at, Failure: analyzer.AtMaximum}, analyzer.ScalingActivity{At: at, Failure: analyzer.OverAccountQuota},
	).advice(t)
	wantSaid(t, wantFinding(t, advised, advice.KindScaling, advice.CauseCapacity).Summary, "already at its maximum")
	if wantFinding(t, advised, advice.KindQuota, advice.CauseAccountQuota); !advised.AtRisk() {
		t.Errorf("findings %+v", advised.Findings)
	}
}

func TestAWSConfigChargesForEachScalingEvent(t *testing.T) {
	table := loggingTable(slices.Repeat([]analyzer.ScalingActivity{{At: windowStart, Units: 560}}, 14*30)...)
	without := table.advice(t)
	table.Config = analyzer.ConfigRecordsAlarms
	// 30 events a day are 912.5 a month, each of eight items at $0.003.
	wantDollars(t, "Config", table.recommend().MonthlyUSD.Current-without.MonthlyUSD.Current, 21.90)
	if got := *without.Evidence.ReplayChecks[0].ScalingEvents; got != 420 {
		t.Errorf("%d scaling events, want 420", got)
	}
}

func TestASavingThatAWSConfigCouldEatIsNotAdvisedOnAGuess(t *testing.T) {
	table := tableWith(dailyCycle(40, 28).noisy(0.1, 1), flat(0))
	wantAdvice(t, table.advice(t), advice.Change, analyzer.Provisioned)
	table.Config = analyzer.ConfigUnknown
	wantAdvice(t, table.advice(t), advice.Keep, analyzer.OnDemand)
}

func TestAnOwnersScheduleStaysUntilItsPeakHasBeenReplayed(t *testing.T) {
	from, to := today.Add(3*analyzer.Day), today.Add(8*analyzer.Day)
	for name, schedule := range map[string][]analyzer.ScheduledAction{
		"a sale": {
			{Name: "up", Cron: "cron(0 8 * * ? *)", Start: from, End: to, Min: 20_000},
			{Name: "down", Cron: "cron(0 22 * * ? *)", Start: from, End: to, Min: 1000},
		},
		"monthly":   {{Name: "up", Cron: "cron(0 0 28 * ? *)", Min: 20_000}, {Name: "down", Cron: "cron(0 6 28 * ? *)", Min: 1000}},
		"quarterly": {{Name: "up", Cron: "cron(0 0 1 1,4,7,10 ? *)", Min: 20_000}, {Name: "down", Cron: "cron(0 0 2 1,4,7,10 ? *)", Min: 1000}},
		"a season":  {{Name: "up", Cron: "cron(0 8 * 11,12 ? *)", Min: 20_000}, {Name: "down", Cron: "cron(0 22 * 11,12 ? *)", Min: 1000}},
	} {
		reads := analyzer.Capacity{Min: 1000, Max: 40_000, Target: 70, Schedule: schedule}
		advised := tableWith(flat(10), flat(1)).provisioned(reads, analyzer.Fixed(160)).advice(t)
		wantAdvice(t, advised, advice.Keep, analyzer.Provisioned)
		// 1,000 RCU are $94.90, 160 WCU $75.92, and four alarms $0.40.
		wantDollars(t, name, advised.MonthlyUSD.Current, 171.22)

		// A cure keeps the actions, and lifts the one that would undo it.
		got := tableWith(flat(10).with(9000, 100, 5, 317), flat(1)).provisioned(reads, analyzer.Fixed(160)).advice(t).Recommended.Read
		want := slices.Clone(schedule)
		if want[1].Min = got.Min; got.Min <= 1000 || got.Max < 40_000 || !slices.Equal(got.Schedule, want) {
			t.Errorf("%s: cured by %+v", name, got)
		}
	}

	nightly := analyzer.Capacity{Min: 1000, Max: 40_000, Target: 70, Schedule: []analyzer.ScheduledAction{
		{Cron: "cron(0 2 * * ? *)", Min: 20_000}, {Cron: "cron(0 6 * * ? *)", Min: 1000},
	}}
	wantAdvice(t, tableWith(flat(10), flat(1)).provisioned(nightly, analyzer.Fixed(5)).advice(t), advice.Change, analyzer.OnDemand)
}

func TestAStallThatWasRepairedAWeekAgoIsNotTheCostNow(t *testing.T) {
	table := tableWith(flat(500), flat(0)).provisioned(analyzer.Capacity{Min: 560, Max: 6000, Target: 90}, analyzer.Fixed(1))
	table.reads().Provisioned = flat(560).once(5000, 2*dayMinutes, 3*dayMinutes).recorded()
	advised := table.advice(t)
	wantAdvice(t, advised, advice.Keep, analyzer.Provisioned)
	// 560 RCU are $53.14, 1 WCU $0.47, and four alarms $0.40.
	wantDollars(t, "repaired", advised.MonthlyUSD.Current, 54.02)

	// Two days of each week at 5,000 and five at 560 average 1,828.57 RCU, or $173.53.
	table.reads().Provisioned = flat(560).with(5000, 3*dayMinutes, 2*dayMinutes, 7*dayMinutes).recorded()
	wantDollars(t, "every week", table.recommend().MonthlyUSD.Current, 174.41)
}
