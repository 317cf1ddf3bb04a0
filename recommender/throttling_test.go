package recommender_test

import (
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
)

// anHourOf is a rate for one hour of the fourth day.
func anHourOf(base, rate float64) shape { return flat(base).once(rate, 3*dayMinutes, 60) }

func TestThrottlingAtCapacityIsCuredAndNothingIsCut(t *testing.T) {
	// Consumption never shows more than the 500 that were served.
	table := tableWith(flat(300).with(500, 600, 120, dayMinutes), flat(10)).fixed(500, 200)
	table.reads().Throttles = flat(0).with(200, 600, 120, dayMinutes).series()
	advised := table.advice(t)
	wantAdvice(t, advised, advice.Change, analyzer.OnDemand)
	// 14 days × 7,200 s × 200.
	wantSaid(t, wantFinding(t, advised, advice.KindThrottling, advice.CauseCapacity).Summary, "20,160,000 times")
	wantNoFinding(t, advised, advice.KindHotKey)

	table.request.PinnedMode = analyzer.Provisioned
	got := table.advice(t).Recommended
	if got.Read.Min < 500 || got.Read.Max < 700 || got.Write.Min != 200 {
		t.Errorf("reads %+v, writes %+v", got.Read, got.Write)
	}
}

func TestAHotKeyIsNeitherSoldCapacityNorCut(t *testing.T) {
	for name, table := range map[string]*scenario{
		"provisioned": tableWith(flat(100), flat(0)).fixed(5000, 1),
		"on-demand":   tableWith(flat(100), flat(0)),
	} {
		table.reads().Throttles = anHourOf(0, 9000).series()
		advised := table.advice(t)
		wantSaid(t, wantFinding(t, advised, advice.KindHotKey, advice.CausePartition).Remedy, "More capacity will not help")
		// On-demand mode needs no sizing, so a hot key does not hold that back.
		if advised.Recommended.Mode != analyzer.OnDemand {
			t.Errorf("%s: %s, with %+v", name, advised.Verdict, advised.Findings)
		}
	}
}

func TestRecordedCausesOutrankTheGuess(t *testing.T) {
	const events = 3600
	for _, test := range []struct {
		recorded analyzer.ThrottleCauses
		kind     advice.Kind
		cause    advice.Cause
	}{
		{analyzer.ThrottleCauses{Partition: events}, advice.KindHotKey, advice.CausePartition},
		{analyzer.ThrottleCauses{Connection: events}, advice.KindThrottling, advice.CauseConnection},
		{analyzer.ThrottleCauses{AccountQuota: events}, advice.KindThrottling, advice.CauseAccountQuota},
	} {
		// At 90% of capacity, the guess would be too little capacity.
		table := tableWith(flat(450), flat(0)).fixed(500, 1)
		table.reads().Throttles, table.reads().Causes = anHourOf(0, 1).series(), test.recorded
		advised := table.advice(t)
		wantAdvice(t, advised, advice.Keep, analyzer.Provisioned)
		wantSaid(t, wantFinding(t, advised, test.kind, test.cause).Summary, "3,600 times")
	}
}

func TestAShortIndexIsBlamedForItsTable(t *testing.T) {
	table := tableWith(flat(0), flat(100)).withIndex(flat(0), flat(100)).fixed(1, 1000)
	table.Table.Settings.Of(byUser).Write = analyzer.Fixed(100)
	table.writes().Throttles, table.Of(byUser).Write.Throttles = anHourOf(0, 50).series(), anHourOf(0, 50).series()
	table.request.PinnedMode = analyzer.Provisioned
	advised := table.advice(t)
	wantNoFinding(t, advised, advice.KindHotKey)
	wantFinding(t, advised, advice.KindThrottling, advice.CauseIndex)
	if got := wantFinding(t, advised, advice.KindThrottling, advice.CauseCapacity); got.Part != byUser {
		t.Errorf("capacity is short on %s", got.Part)
	}
	if got := advised.Recommended; got.Write.Min != 1000 || got.Of(byUser).Write.Max < 150 {
		t.Errorf("table %+v, index %+v", got.Write, got.Of(byUser).Write)
	}
}

func TestThrottlingAtTheOnDemandMaximumRaisesIt(t *testing.T) {
	table := tableWith(anHourOf(100, 1000), flat(0))
	table.Table.Settings.OnDemandMax.Read = 1000
	table.reads().Throttles = anHourOf(0, 600).series()
	advised := table.advice(t)
	wantFinding(t, advised, advice.KindThrottling, advice.CauseOnDemandMax)
	// 1,600 were asked for, and a quarter more is 2,000.
	if got := advised.Recommended.OnDemandMax.Read; got != 2000 {
		t.Errorf("maximum %d, want 2000", got)
	}
}

func TestAFewRetriesAreReportedButBlockNothing(t *testing.T) {
	table := tableWith(flat(500), flat(0))
	table.reads().Throttles = flat(0).once(3.0/60, 900, 1).series()
	advised := table.advice(t)
	wantAdvice(t, advised, advice.Change, analyzer.Provisioned)
	if got := wantFinding(t, advised, advice.KindHotKey, advice.CausePartition); got.Severity != advice.Info {
		t.Errorf("severity %s", got.Severity)
	}
}

func TestThrottlingIsStillReportedWhenAReplicaCannotBeRead(t *testing.T) {
	table := tableWith(flat(500), flat(0)).withReplica(flat(0), flat(0)).fixed(500, 1)
	table.reads().Throttles, table.Of(inOregon).Failure = anHourOf(0, 50).series(), "AccessDenied"
	if advised := table.advice(t); advised.Verdict != advice.Unknown || !advised.AtRisk() {
		t.Errorf("%s, with %+v", advised.Verdict, advised.Findings)
	}
}

func TestTheReplayIsComparedWithWhatWasRecorded(t *testing.T) {
	recordedAs := func(capacity shape) *scenario {
		// The replay holds 1,000 units throughout.
		table := tableWith(flat(500), flat(0)).provisioned(analyzer.Capacity{Min: 300, Max: 9000, Target: 50}, analyzer.Fixed(1))
		table.reads().Provisioned = capacity.series().Means(5 * time.Minute)
		return table
	}
	exact := recordedAs(flat(1000)).advice(t)
	if *exact.Evidence.ReplayError != 0 || exact.Confidence != advice.High {
		t.Errorf("error %v, confidence %s", *exact.Evidence.ReplayError, exact.Confidence)
	}
	// 1,000 RCU are $94.90, 1 WCU $0.47, and four alarms $0.40.
	wantDollars(t, "recorded", exact.MonthlyUSD.Recorded, 95.77)

	// 1,600 units lie between the alarm lines, so these settings could have held them.
	off := recordedAs(flat(1600)).recommend()
	if got := *off.Evidence.ReplayError; got < 0.37 || got > 0.375 || off.Confidence != advice.Low || off.Recommended.Read.Min <= exact.Recommended.Read.Min {
		t.Errorf("error %v, confidence %s, minimum %d against %d", got, off.Confidence, off.Recommended.Read.Min, exact.Recommended.Read.Min)
	}

	// None of these could have come from today's settings.
	for name, earlier := range map[string]float64{"a higher minimum": 5000, "a lower maximum": 600, "on-demand": 0, "above the maximum": 20_000} {
		changed := recordedAs(flat(1000).once(earlier, 0, 10*dayMinutes)).advice(t)
		since := changed.Evidence.ReplaySince.Sub(windowStart)
		if *changed.Evidence.ReplayError != 0 || since < 10*analyzer.Day || since > 10*analyzer.Day+time.Hour {
			t.Errorf("after %s: error %v since %s", name, *changed.Evidence.ReplayError, changed.Evidence.ReplaySince)
		}
	}
}

func TestAdviceAlreadyAppliedIsNotGivenAgainForItsRecordedCost(t *testing.T) {
	table := tableWith(flat(500), flat(0)).provisioned(analyzer.Capacity{Min: 560, Max: 6000, Target: 90}, analyzer.Fixed(1))
	table.reads().Provisioned = flat(5000).once(560, fortnight-60, 60).series().Means(5 * time.Minute)
	advised := table.advice(t)
	wantAdvice(t, advised, advice.Keep, analyzer.Provisioned)
	if costs := advised.MonthlyUSD; costs.Recorded < 470 || costs.Current > 55 || advised.Evidence.ReplayError != nil {
		t.Errorf("costs %+v, evidence %+v", costs, advised.Evidence)
	}
}

func TestSettingsAreAtRiskFromAThousandthOfAWeek(t *testing.T) {
	// A week is about 4,030,000 unit-minutes. 500 units and their bank serve 3,000 in one minute.
	for spike, atRisk := range map[float64]bool{3060: false, 6900: false, 7200: true} {
		if advised := tableWith(flat(400).once(spike, 900, 1), flat(0)).fixed(500, 1).advice(t); advised.AtRisk() != atRisk {
			t.Errorf("a minute of %v: %s", spike, advised.Reason)
		}
	}
}

func TestABurstThatHourlySumsHideIsNotCalledAHotKey(t *testing.T) {
	// A job asks for 3,000/s for 15 minutes and gets 1,000, so its hour averages 400.
	table := tableWith(flat(200).with(1000, 120, 15, dayMinutes), flat(0)).fixed(1000, 1)
	table.reads().Consumed = table.reads().Consumed.Means(time.Hour)
	table.reads().Throttles = flat(0).with(2000, 120, 15, dayMinutes).series().Means(time.Hour)
	advised := table.advice(t)
	wantNoFinding(t, advised, advice.KindHotKey)
	wantAdvice(t, advised, advice.Change, analyzer.OnDemand)
}
