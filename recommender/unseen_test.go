package recommender_test

import (
	"strings"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
)

// lookingBack gives a series 49 days of hours before the window.
func lookingBack(metrics *analyzer.Metrics, history shape) {
	metrics.LookBack = history.between(-49*dayMinutes, fortnight).Means(time.Hour)
}

func wantServed(t *testing.T, what string, demand analyzer.Series, capacity analyzer.Capacity) {
	t.Helper()
	if refused := replayOf(t, demand, capacity, analyzer.AsRecorded).Refused; refused > 0 {
		t.Errorf("%s: %v units refused by %+v", what, refused, capacity)
	}
}

func TestAStandbyReplicaCanTakeOver(t *testing.T) {
	standby := func() *scenario {
		return tableWith(flat(3000), flat(100)).withIndex(flat(900), flat(0)).withReplica(flat(0), flat(100))
	}
	advised := standby().advice(t)
	wantAdvice(t, advised, advice.Change, analyzer.Provisioned)
	wantServed(t, "the table", flat(0).then(1, flat(3000)).series(), advised.Recommended.Of(inOregon).Read)
	index := analyzer.Part{Replica: inOregon.Replica, Index: byUser.Index}
	wantServed(t, "its index", flat(0).then(1, flat(900)).series(), advised.Recommended.Of(index).Read)

	optedOut := standby()
	optedOut.request.NoFailover = true
	cheaper := optedOut.advice(t)
	// Minimums of 55% of 3,000 and of 900 are over 2,100 RCU, or $200.
	if cheaper.Recommended.Of(inOregon).Read.Min != 1 || advised.MonthlyUSD.Recommended < cheaper.MonthlyUSD.Recommended+200 {
		t.Errorf("opted out: %+v for $%v", cheaper.Recommended.Of(inOregon).Read, cheaper.MonthlyUSD.Recommended)
	}

	unready := standby()
	unready.Table.Settings = cheaper.Recommended
	cured := unready.advice(t)
	wantSaid(t, wantFinding(t, cured, advice.KindFailover, advice.CauseCapacity).Remedy, "tablefit:failover")
	wantServed(t, "once cured", flat(0).then(1, flat(3000)).series(), cured.Recommended.Of(inOregon).Read)
}

func TestActiveRegionsThatScaleHighEnoughAreNoFailoverRisk(t *testing.T) {
	// Each stands at 4,286, which with its credit carries 6,000 until auto scaling answers.
	policy := analyzer.Capacity{Min: 100, Max: 20_000, Target: 70}
	table := tableWith(flat(3000), flat(100)).withReplica(flat(3000), flat(100)).provisioned(policy, policy)
	wantNoFinding(t, table.advice(t), advice.KindFailover)
}

func TestAShortJobBeforeTheWindowIsCarried(t *testing.T) {
	history := flat(500).once(8000, -6*dayMinutes+132, 5).once(8000, -36*dayMinutes+130, 5)
	for _, inDetail := range []bool{false, true} {
		table := tableWith(flat(0), flat(500))
		lookingBack(table.writes(), history)
		if inDetail {
			table.writes().Details = []analyzer.Series{history.between(-49*dayMinutes, 0).Means(5 * time.Minute)}
		}
		wantAdvice(t, table.advice(t), advice.Keep, analyzer.OnDemand)
		table.request.PinnedMode = analyzer.Provisioned
		wantServed(t, "the job", history.between(-7*dayMinutes, 0), table.advice(t).Recommended.Write)
	}
}

func TestCoarseSumsJustifyNothingThatTheyCouldHide(t *testing.T) {
	for _, step := range []int{10, 15, 60} {
		hidden := flat(0).with(6000, 1, 2, step).series()
		table := tableWith(flat(0), flat(0))
		table.reads().Consumed = hidden.Means(time.Duration(step) * time.Minute)
		if advised := table.advice(t); step == 60 || advised.Verdict == advice.Keep {
			wantAdvice(t, advised, advice.Keep, analyzer.OnDemand)
		}
		table.fixed(30_000, 1).request.PinnedMode = analyzer.Provisioned
		wantServed(t, "the hidden job", hidden, table.advice(t).Recommended.Read)
	}
}

func TestADirectionWithoutDataIsLeftAlone(t *testing.T) {
	withoutWrites := func(reads shape) *scenario {
		table := tableWith(reads, flat(0))
		table.writes().Consumed = analyzer.Series{}
		return table
	}
	for name, reads := range map[string]shape{"steady": flat(500), "spiky": flat(5).with(400, 100, 5, 317), "idle": flat(0)} {
		advised := withoutWrites(reads).fixed(2000, 2000).advice(t)
		wantAdvice(t, advised, advice.Change, analyzer.Provisioned)
		wantNoFinding(t, advised, advice.KindIdle)
		if !advised.Recommended.Write.Equal(analyzer.Fixed(2000)) || advised.Confidence == advice.High || advised.Stats.Write != nil {
			t.Errorf("%s: writes %+v, confidence %s", name, advised.Recommended.Write, advised.Confidence)
		}
	}
	advised := withoutWrites(flat(500)).advice(t)
	wantAdvice(t, advised, advice.Keep, analyzer.OnDemand)
	wantSaid(t, advised.Reason, "no data for writes")

	// A pin is no ground for giving the writes a capacity that nothing has sized.
	pinned := withoutWrites(flat(500))
	pinned.request.PinnedMode = analyzer.Provisioned
	advised = pinned.advice(t)
	wantAdvice(t, advised, advice.Keep, analyzer.OnDemand)
	wantSaid(t, advised.Reason, "no data for writes")
}

func TestUnreadTagsStopSavingsButNotRisks(t *testing.T) {
	for verdict, tables := range map[advice.Verdict][]*scenario{
		advice.Keep:   {tableWith(flat(500), flat(100)), tableWith(flat(1), flat(1)).fixed(9000, 9000)},
		advice.Change: {tableWith(unscheduledSpikes, flat(1)).fixed(300, 900)},
	} {
		for _, table := range tables {
			table.Table.TagsUnknown = true
			advised := table.advice(t)
			wantAdvice(t, advised, verdict, table.Table.Settings.Mode)
			if advised.AtRisk() != (verdict == advice.Change) || advised.Recommended.Write.Min != advised.Current.Write.Min {
				t.Errorf("%s, writes %+v", advised.Reason, advised.Recommended.Write)
			}
		}
	}
}

func TestANewSilenceIsNoGroundForAnySaving(t *testing.T) {
	for _, days := range []float64{0.2, 3} {
		stopped := flat(3000).then(14-days, flat(0))
		wantAdvice(t, tableWith(stopped, stopped).advice(t), advice.Keep, analyzer.OnDemand)
		wantAdvice(t, tableWith(stopped, stopped).fixed(4000, 4000).advice(t), advice.Keep, analyzer.Provisioned)
	}
	// Traffic that stops every night is not news when it does so again.
	nightsOff := flat(3000).with(0, 22*60, 120, dayMinutes)
	wantAdvice(t, tableWith(nightsOff, flat(0)).advice(t), advice.Change, analyzer.Provisioned)
}

func TestTrafficThatStoppedBeforeTheWindowCanStillReturn(t *testing.T) {
	table := tableWith(flat(0), flat(500))
	lookingBack(table.reads(), flat(2000).then(-5, flat(0)))
	wantServed(t, "its return", flat(0).then(1, flat(2000)).series(), table.advice(t).Recommended.Read)
}

func TestAFirstLoadIsNotAPeakThatReturns(t *testing.T) {
	policy := analyzer.Capacity{Min: 560, Max: 6000, Target: 90}
	for _, created := range []int{-16 * dayMinutes, 3 * dayMinutes} {
		history := flat(500).once(20_000, created, 240)
		table := tableWith(flat(0), flat(500)).provisioned(analyzer.Fixed(1), policy)
		table.Table.Created = windowStart.Add(time.Duration(created) * time.Minute)
		table.writes().Consumed = history.between(max(created, 0), fortnight)
		table.writes().LookBack = history.between(created, fortnight).Means(time.Hour)
		advised := table.advice(t)
		wantAdvice(t, advised, advice.Keep, analyzer.Provisioned)
		wantSaid(t, wantFinding(t, advised, advice.KindData, "").Summary, "20,000/s", "first load")
		// 560 WCU are $265.72, 1 RCU $0.09, and four alarms $0.40.
		wantDollars(t, "cost", advised.MonthlyUSD.Current, 266.21)

		// The same hours in an older table are a peak like any other.
		if table.Table.Created = windowStart.AddDate(-1, 0, 0); !table.advice(t).AtRisk() {
			t.Error("a peak at the start of an old table's history was left out")
		}
	}
}

func TestAnExportThatOpensWithALoadIsTakenToBeginWithItsTable(t *testing.T) {
	for name, test := range map[string]struct {
		days, loadFrom int
		atRisk         bool
	}{"30 days": {30, 0, false}, "too short to tell": {14, 0, true}, "traffic before it": {30, 300, true}} {
		from := fortnight - test.days*dayMinutes
		table := tableWith(flat(0), flat(0)).fixed(1, 1000)
		table.reads().Consumed = flat(0).between(from, fortnight)
		table.writes().Consumed = flat(500).once(20_000, from+test.loadFrom, 240).between(from, fortnight)
		if advice := table.advice(t); advice.AtRisk() != test.atRisk {
			t.Errorf("%s: %s", name, advice.Reason)
		}
	}
}

func TestANewIndexsBackfillIsNotAPeakThatReturns(t *testing.T) {
	table := tableWith(flat(0), flat(500)).withIndex(flat(0), flat(500))
	table.Of(byUser).Write.Consumed = flat(500).once(3900, 3*dayMinutes, 240).between(3*dayMinutes, fortnight)
	if got := table.advice(t).Recommended.Indexes[0].Write; got.Min != 500 {
		t.Errorf("the index's writes are %+v", got)
	}
}

func TestAMultiRegionKeyspacesTableGetsNoScheduledActions(t *testing.T) {
	table := func() *scenario {
		s := tableWith(nightlyBatch, flat(100)).withReplica(flat(0), flat(100)).on(analyzer.Keyspaces).fixed(9000, 900)
		s.request.PinnedMode = analyzer.Provisioned
		return s
	}
	for _, s := range []*scenario{table(), table().announcing(peakOf(11_000, 0, launch))} {
		if got := s.advice(t).Recommended; len(got.Read.Schedule)+len(got.Of(inOregon).Read.Schedule) > 0 {
			t.Errorf("got %+v", got)
		}
	}
}

func TestEachCauseOfThrottlingHasItsOwnTimes(t *testing.T) {
	const hotKeyAt, shortAt = 2 * dayMinutes, 13 * dayMinutes
	at := func(minute int) time.Time { return windowStart.Add(time.Duration(minute) * time.Minute) }
	for name, overTime := range map[string][]analyzer.PeriodCauses{
		"from totals": nil,
		"from AWS's times": {
			{From: at(hotKeyAt), To: at(hotKeyAt + 60), ThrottleCauses: analyzer.ThrottleCauses{Partition: 3600}},
			{From: at(shortAt), To: at(shortAt + 60), ThrottleCauses: analyzer.ThrottleCauses{Capacity: 3600}},
		},
	} {
		table := tableWith(flat(200).once(1000, shortAt, 60), flat(0)).fixed(1000, 1)
		table.reads().Throttles = flat(0).once(1, hotKeyAt, 60).once(1, shortAt, 60).series()
		table.reads().Causes, table.reads().CausesOverTime = analyzer.ThrottleCauses{Partition: 3600, Capacity: 3600}, overTime
		advised := table.advice(t)
		t.Log(name)
		wantSaid(t, wantFinding(t, advised, advice.KindHotKey, advice.CausePartition).Summary, "3,600 times", "4 Mar")
		wantSaid(t, wantFinding(t, advised, advice.KindThrottling, advice.CauseCapacity).Summary, "3,600 times", "15 Mar")
	}
}

func TestThrottlingBelowCapacityMayBeAHotKeyOrBursts(t *testing.T) {
	table := tableWith(flat(630), flat(0)).fixed(1000, 1)
	table.reads().Throttles = anHourOf(0, 5).series()
	finding := wantFinding(t, table.advice(t), advice.KindHotKey, advice.CauseHotKeyOrBurst)
	wantSaid(t, finding.Summary+finding.Remedy, "hot key", "bursts within a minute", "Contributor Insights")
	if strings.Contains(finding.Remedy, "will not help") {
		t.Error(finding.Remedy)
	}
}
