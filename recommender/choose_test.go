package recommender_test

import (
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
)

func TestSteadyWritesGoProvisionedAtTodaysPrices(t *testing.T) {
	for _, service := range bothService {
		advised := tableWith(flat(0), flat(100)).on(service).advice(t)
		wantAdvice(t, advised, advice.Change, analyzer.Provisioned)
		wantDollars(t, "on-demand", advised.MonthlyUSD.OnDemand, 164.25)
		// 112 WCU hold 100/s at 90%: $53.14. One RCU is $0.09, and eight alarms are $0.80.
		wantDollars(t, "advised", advised.MonthlyUSD.Recommended, 54.04)
		wantDollars(t, "saving", advised.Saving(), 110.21)
		if reads := advised.Recommended.Read; reads.Target == 0 || reads.Max < 1000 {
			t.Errorf("idle reads cannot grow: %+v", reads)
		}
	}
}

func TestIndexTrafficIsNotLost(t *testing.T) {
	advised := tableWith(flat(0), flat(0)).withIndex(flat(500), flat(0)).advice(t)
	wantDollars(t, "on-demand", advised.MonthlyUSD.OnDemand, 164.25)
	wantNoFinding(t, advised, advice.KindIdle)
	if got := advised.Recommended.Of(byUser).Read; got.Max < 5000 || advised.Parts[0].Stats.Read.Mean != 500 {
		t.Errorf("index advice %+v, statistics %+v", got, advised.Parts[0].Stats.Read)
	}
}

func TestTheModeComesFromTheWholeTablesTotal(t *testing.T) {
	// Reads alone would save about $110. The bursts, at no set time, need over 2,000 WCU: $949.
	advised := tableWith(flat(500), flat(0).with(4000, 100, 5, 1500)).advice(t)
	wantAdvice(t, advised, advice.Keep, analyzer.OnDemand)
	// Small bursts cost less than the reads save.
	advised = tableWith(flat(5000), flat(0).with(100, 100, 5, 1500)).advice(t)
	wantAdvice(t, advised, advice.Change, analyzer.Provisioned)
}

func TestSpikyOrIdleCapacityGoesOnDemand(t *testing.T) {
	advised := tableWith(unscheduledSpikes, flat(0)).fixed(4000, 1).advice(t)
	wantAdvice(t, advised, advice.Change, analyzer.OnDemand)

	advised = tableWith(flat(0), flat(0)).fixed(100, 100).advice(t)
	wantAdvice(t, advised, advice.Change, analyzer.OnDemand)
	wantDollars(t, "saving", advised.Saving(), 56.94)
	wantSaid(t, wantFinding(t, advised, advice.KindIdle, "").Summary, "14 days", "$56.94")
}

func TestSmallSavingsAreKeep(t *testing.T) {
	// 5 RCU and 5 WCU cost $2.85, which is under $5.
	wantAdvice(t, tableWith(flat(0), flat(0)).fixed(5, 5).advice(t), advice.Keep, analyzer.Provisioned)
	// 11,112 units would do for 12,000: $84, but only 7%.
	wantAdvice(t, tableWith(flat(10_000), flat(0)).fixed(12_000, 1).advice(t), advice.Keep, analyzer.Provisioned)

	eager := tableWith(flat(0), flat(0)).fixed(5, 5)
	eager.request.Thresholds.MinSavingUSD = 1
	wantAdvice(t, eager.advice(t), advice.Change, analyzer.OnDemand)
}

func TestARiskIsReportedWhateverItCosts(t *testing.T) {
	advised := tableWith(flat(500), flat(0)).fixed(400, 1).advice(t)
	wantAdvice(t, advised, advice.Change, analyzer.Provisioned)
	if !advised.AtRisk() || advised.Saving() >= 0 || advised.Motive != advice.ForSafety {
		t.Errorf("risk %v, saving %v, motive %s", advised.AtRisk(), advised.Saving(), advised.Motive)
	}
	if got := advised.Evidence.CurrentRefused; got < 0.199 || got > 0.2 {
		t.Errorf("refused %v, want a fifth, less the burst credit", got)
	}
}

func TestThinHistoryNeverLeadsToProvisionedOrLessCapacity(t *testing.T) {
	wantAdvice(t, tableWith(flat(500), flat(100)).lastDays(6).advice(t), advice.Keep, analyzer.OnDemand)
	wantAdvice(t, tableWith(flat(500), flat(100)).lastDays(7).advice(t), advice.Change, analyzer.Provisioned)
	wantAdvice(t, tableWith(flat(0), flat(0)).fixed(5000, 5000).lastDays(6).advice(t), advice.Keep, analyzer.Provisioned)
	wantAdvice(t, tableWith(flat(500), flat(0)).fixed(100, 1).lastDays(2).advice(t), advice.Change, analyzer.OnDemand)

	pinned := tableWith(flat(500), flat(100)).lastDays(6)
	pinned.request.PinnedMode = analyzer.Provisioned
	wantAdvice(t, pinned.advice(t), advice.Keep, analyzer.OnDemand)

	youngIndex := tableWith(flat(500), flat(100)).withIndex(flat(50), flat(50))
	index := youngIndex.Of(byUser)
	index.Read.Consumed, index.Write.Consumed = flat(50).between(12*dayMinutes, fortnight), flat(50).between(12*dayMinutes, fortnight)
	wantAdvice(t, youngIndex.advice(t), advice.Keep, analyzer.OnDemand)
}

func TestAFallIsCostedAndNotVetoed(t *testing.T) {
	wantAdvice(t, tableWith(flat(500).growing(0.7), flat(0)).advice(t), advice.Change, analyzer.Provisioned)
	stopped := flat(500).once(5, 12*dayMinutes, 2*dayMinutes)
	wantAdvice(t, tableWith(stopped, flat(0)).advice(t), advice.Keep, analyzer.OnDemand)
}

func TestTrafficThatHasJustStartedIsNotPricedOnItsQuietPast(t *testing.T) {
	// On-demand would have cost $38 of the $95, but from now on costs $263.
	started := flat(0).once(800, 12*dayMinutes, 2*dayMinutes)
	if advice := tableWith(started, flat(0)).fixed(1000, 1).advice(t); advice.Recommended.Mode == analyzer.OnDemand {
		t.Errorf("advised on-demand: %s", advice.Reason)
	}
}

func TestGrowthThatWillPassFixedCapacityIsARisk(t *testing.T) {
	advised := tableWith(flat(500).growing(1.2), flat(0)).fixed(600, 1).advice(t)
	wantFinding(t, advised, advice.KindTrend, advice.CauseCapacity)
	wantAdvice(t, advised, advice.Change, analyzer.Provisioned)
}

func TestAWorkingTableWithLittleMarginIsToldButLeftAlone(t *testing.T) {
	advised := tableWith(flat(500), flat(0)).fixed(520, 1).advice(t)
	wantAdvice(t, advised, advice.Keep, analyzer.Provisioned)
	wantFinding(t, advised, advice.KindHeadroom, "")
}

func TestASavingMustAlsoHoldWithTimeWeightedBilling(t *testing.T) {
	// Capacity is 1,000 but for ten minutes an hour at 6,000: 6,000 units by the hour's
	// highest, and 1,833 by time. On-demand costs as much as 3,115 units.
	present := analyzer.Capacity{Min: 1000, Max: 1000, Schedule: []analyzer.ScheduledAction{
		{Cron: "cron(10 * * * ? *)", Min: 6000, Max: 6000}, {Cron: "cron(20 * * * ? *)", Min: 1000, Max: 1000},
	}}
	table := tableWith(flat(600).with(4200, 14, 5, 60), flat(0)).provisioned(present, analyzer.Fixed(1))
	advised := table.advice(t)
	wantAdvice(t, advised, advice.Keep, analyzer.Provisioned)
	if costs := advised.MonthlyUSD; costs.OnDemand > 0.6*costs.Current || costs.OnDemand < costs.CurrentTimeWeighted {
		t.Errorf("the case is not the one intended: %+v", costs)
	}
}

func TestAGlobalTableGetsOneModeAndWriteAutoScaling(t *testing.T) {
	for _, service := range bothService {
		advised := tableWith(flat(500), flat(0.1)).withReplica(flat(100), flat(0.1)).on(service).advice(t)
		wantAdvice(t, advised, advice.Change, analyzer.Provisioned)
		// 600 reads/s are $197.10, and 0.1 writes/s in each of two regions $0.33.
		wantDollars(t, "on-demand", advised.MonthlyUSD.OnDemand, 197.43)
		home, away := advised.Recommended.Throughput, *advised.Recommended.Of(inOregon)
		if home.Write.Target == 0 || home.Write.Min != away.Write.Min || home.Write.Target != away.Write.Target || away.Read.Min >= home.Read.Min {
			t.Errorf("home %+v, replica %+v", home, away)
		}
	}
	if got := tableWith(flat(500), flat(0.1)).advice(t).Recommended.Write; !got.IsFixed() {
		t.Errorf("a trickle on a lone table pays for alarms: %+v", got)
	}
}

func TestWhatCannotBeSeenIsUnknownNeverIdle(t *testing.T) {
	for cause, spoil := range map[string]func(*scenario){
		"AccessDenied":   func(s *scenario) { s.Failure = "AccessDenied" },
		"InternalError":  func(s *scenario) { s.Of(byUser).Failure = "InternalError" },
		"us-west-2":      func(s *scenario) { s.Table.Settings.Replicas = []analyzer.Replica{{Region: "us-west-2"}} },
		"still changing": func(s *scenario) { s.Table.Updating = true },
		"prices-file":    func(s *scenario) { s.Table.Region = "xx-nowhere-1" },
		"is not known":   func(s *scenario) { s.Table.Settings.Read = analyzer.Capacity{} },
		"no consumed":    func(s *scenario) { s.Traffic = nil },
		"at what times it": func(s *scenario) {
			s.Table.Settings.Read.Schedule = []analyzer.ScheduledAction{{Cron: "rate(1 day)", Min: 5}}
		},
	} {
		table := tableWith(flat(0), flat(0)).withIndex(flat(0), flat(0)).fixed(100, 100)
		spoil(table)
		advised := table.advice(t)
		wantAdvice(t, advised, advice.Unknown, analyzer.Provisioned)
		wantSaid(t, advised.Reason, cause)
		wantNoFinding(t, advised, advice.KindIdle)
		if advised.MonthlyUSD != nil {
			t.Errorf("%s: has costs %+v", cause, advised.MonthlyUSD)
		}
	}
}

func TestAVectorIndexOrAPinDecidesTheMode(t *testing.T) {
	vector := tableWith(flat(500), flat(100))
	vector.Table.VectorIndex = true
	wantAdvice(t, vector.advice(t), advice.Keep, analyzer.OnDemand)

	for _, test := range []struct {
		table   *scenario
		pin     analyzer.Mode
		verdict advice.Verdict
	}{
		{tableWith(flat(500), flat(100)), analyzer.OnDemand, advice.Keep},
		{tableWith(flat(500), flat(100)).fixed(600, 120), analyzer.OnDemand, advice.Change},
		{tableWith(unscheduledSpikes, flat(0)), analyzer.Provisioned, advice.Change},
		{tableWith(unscheduledSpikes, flat(0)).fixed(9000, 1), analyzer.Provisioned, advice.Change},
	} {
		test.table.request.PinnedMode = test.pin
		wantAdvice(t, test.table.advice(t), test.verdict, test.pin)
	}
}

func TestAPinHoldsEvenWhenNoProvisionedCapacityIsSafe(t *testing.T) {
	table := tableWith(flat(30_000), flat(0)).fixed(20_000, 1)
	table.request.PinnedMode = analyzer.Provisioned
	advised := table.advice(t)
	wantAdvice(t, advised, advice.Keep, analyzer.Provisioned)
	wantSaid(t, wantFinding(t, advised, advice.KindThrottling, advice.CauseCapacity).Remedy, "Raise the capacity")
}

func TestFastGrowthIsLeftToAutoScaling(t *testing.T) {
	traffic := dailyCycle(500, 200).growing(1.45)
	advised := tableWith(traffic, flat(0)).advice(t)
	wantAdvice(t, advised, advice.Change, analyzer.Provisioned)
	wantServed(t, "two more weeks", traffic.between(fortnight, 2*fortnight), advised.Recommended.Read)
}

func TestTheEvidenceNamesWhatBoundTheCapacity(t *testing.T) {
	// The busiest hour is just under 850/s, and half of that rounds up to 440.
	wantSaid(t, tableWith(dailyCycle(500, 350), flat(0)).advice(t).Evidence.Bounds[0], "under 440", "after an outage")
}

func TestKeyspacesWaitsOutItsSwitchLimit(t *testing.T) {
	for service, want := range map[analyzer.Service]time.Time{analyzer.Keyspaces: today.Add(21 * time.Hour), analyzer.DynamoDB: {}} {
		table := tableWith(flat(0), flat(0)).fixed(100, 100).on(service)
		table.Table.LastWentOnDemand = today.Add(-3 * time.Hour)
		advised := table.advice(t)
		if !advised.NotBefore.Equal(want) {
			t.Errorf("%s: not before %s, want %s", service, advised.NotBefore, want)
		}
		if !want.IsZero() {
			wantSaid(t, wantFinding(t, advised, advice.KindModeSwitch, "").Summary, "21 hours")
		}
	}
}

func TestTheClassIsChosenWithTheMode(t *testing.T) {
	const terabyte = 1 << 40
	cold := tableWith(unscheduledSpikes, flat(0))
	cold.Traffic[0].SizeBytes = terabyte
	advised := cold.advice(t)
	if costs := advised.MonthlyUSD; advised.Recommended.Class != analyzer.StandardIA || costs.CurrentStorage != 256 || costs.RecommendedStorage != 102.4 {
		t.Errorf("class %s, costs %+v", advised.Recommended.Class, costs)
	}
	wantAdvice(t, cold.on(analyzer.Keyspaces).advice(t), advice.Keep, analyzer.OnDemand)

	// On-demand, Standard-IA would add $158 to 400 writes/s to save $154. Provisioned, it adds $52.
	steady := tableWith(flat(0), flat(400))
	steady.Traffic[0].SizeBytes = terabyte
	if got := steady.advice(t).Recommended; got.Mode != analyzer.Provisioned || got.Class != analyzer.StandardIA {
		t.Errorf("got %s, %s", got.Mode, got.Class)
	}

	hot := tableWith(unscheduledSpikes, flat(0))
	hot.Table.Settings.Class, hot.Traffic[0].SizeBytes = analyzer.StandardIA, 1<<30
	if got := hot.advice(t).Recommended.Class; got != analyzer.Standard {
		t.Errorf("a small busy table stays %s", got)
	}
}

func TestIdleMeansTheWholeLookBack(t *testing.T) {
	unread := tableWith(flat(10), flat(10)).withIndex(flat(0), flat(10))
	unread.Of(byUser).SizeBytes = 4 << 30
	// 10 writes/s are $16.43, and 4 GB $1.
	finding := wantFinding(t, unread.advice(t), advice.KindIdle, "")
	wantSaid(t, finding.Summary, "by-user", "$17.4")

	monthly := tableWith(flat(0), flat(0))
	monthly.reads().LookBack = flat(0).once(50, -10*dayMinutes, 60).between(-49*dayMinutes, fortnight).Means(time.Hour)
	wantNoFinding(t, monthly.advice(t), advice.KindIdle)
}
