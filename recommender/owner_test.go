package recommender_test

import (
	"math"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
)

func TestWhatTheOwnerJustPreparedStandsForAWeek(t *testing.T) {
	roomy := analyzer.Capacity{Min: 9000, Max: 40_000, Target: 70, Units: 9000}
	mondays := []analyzer.ScheduledAction{{Cron: "cron(0 2 ? * MON *)", Min: 9000}, {Cron: "cron(0 23 ? * MON *)", Min: 600}}
	for name, test := range map[string]struct {
		capacity      analyzer.Capacity
		before, after shape
	}{
		"a higher minimum":   {roomy, flat(715), flat(9000)},
		"provisioned mode":   {analyzer.Fixed(9000), flat(0), flat(9000)},
		"a lower target":     {analyzer.Capacity{Min: 500, Max: 40_000, Target: 20, Units: 2500}, flat(715), flat(2500)},
		"no scaling in":      {analyzer.Capacity{Min: 500, Max: 40_000, Target: 70, Units: 9000, NoScaleIn: true}, flat(715), flat(9000)},
		"an action, not run": {analyzer.Capacity{Min: 600, Max: 40_000, Target: 70, Schedule: mondays}, flat(715), flat(715).with(9000, 120, 21*60, 7*dayMinutes)},
		"on-demand mode":     {analyzer.Capacity{}, flat(715), flat(0)},
	} {
		for daysAgo, verdict := range map[float64]advice.Verdict{2: advice.Keep, 8: advice.Change} {
			changed := today.Add(-time.Duration(daysAgo) * analyzer.Day)
			for _, dated := range []time.Time{{}, changed} {
				table := tableWith(flat(500), flat(0))
				if test.capacity.Min == 0 {
					table.Table.LastWentOnDemand = changed
				} else {
					table.provisioned(test.capacity, analyzer.Fixed(1))
				}
				table.reads().Provisioned, table.reads().ScalingChanged = test.before.then(14-daysAgo, test.after).recorded(), dated
				if advised := table.recommend(); advised.Verdict != verdict || advised.AtRisk() {
					t.Errorf("%s %v days ago, dated %v: %s", name, daysAgo, dated, advised.Reason)
				}
			}
		}
	}
}

func TestTrafficThatTheRecordShowsServedIsNoRisk(t *testing.T) {
	policy := analyzer.Capacity{Min: 150, Max: 10_000, Target: 70}
	nightly, once := flat(100).with(4000, 130, 30, dayMinutes), flat(100).once(4000, 3*dayMinutes+30, 200)
	raisedEachNight, raisedOnce := flat(150).with(6000, 120, 60, dayMinutes), flat(150).once(6000, 3*dayMinutes, 300)
	for name, test := range map[string]struct {
		capacity          analyzer.Capacity
		traffic, recorded shape
		changed           time.Time
		atRisk            bool
	}{
		"a job that raises its own capacity": {capacity: policy, traffic: nightly, recorded: raisedEachNight},
		"a raise by hand for a backfill":     {capacity: analyzer.Fixed(150), traffic: once, recorded: raisedOnce},
		"one-time actions for a sale":        {policy, once, raisedOnce, minuteOfWindow(3*dayMinutes + 300), false},
		"a schedule that was deleted":        {policy, nightly, raisedEachNight, today.Add(-time.Hour), true},
		"a minimum that was lowered":         {policy, nightly, flat(6000).then(13.5, flat(150)), time.Time{}, true},
		"a cut after days of such jobs":      {analyzer.Fixed(150), flat(100).then(2, nightly), flat(150).once(6000, 2*dayMinutes, 11*dayMinutes+300), time.Time{}, true},
		"a raise for a new job, just undone": {analyzer.Fixed(150), flat(100).then(12, nightly), flat(150).once(6000, 12*dayMinutes, 2*dayMinutes-60), time.Time{}, true},
		"a record that does not explain it":  {policy, nightly, flat(150), time.Time{}, true},
	} {
		table := tableWith(test.traffic, flat(0)).provisioned(test.capacity, analyzer.Fixed(1))
		reads := table.reads()
		reads.Provisioned, reads.ScalingChanged = test.recorded.recorded(), test.changed
		// One stray event, far from any job, says nothing about them.
		reads.Throttles = flat(0).once(1.0/60, 900, 1).series()
		advised := table.recommend()
		if advised.AtRisk() != test.atRisk {
			t.Errorf("%s: %s", name, advised.Reason)
		} else if !test.atRisk && advised.Verdict == advice.Keep {
			wantFinding(t, advised, advice.KindHeadroom, "")
		}
		if reads.Throttles = (analyzer.Series{}); !table.recommend().AtRisk() {
			t.Errorf("%s: no risk, though nobody saw whether it throttled", name)
		}
	}
}

func TestThrottlingThatANewCapacityCuredIsNoRisk(t *testing.T) {
	// Demand was 1,000 served and 300 refused, and 1.875 times that, with a quarter for the throttling, is 3,047.
	table := tableWith(flat(500).once(1000, 2*dayMinutes, 120), flat(0)).fixed(3100, 1)
	table.reads().Provisioned = flat(1000).then(3, flat(3100)).recorded()
	table.reads().Throttles = flat(0).once(300, 2*dayMinutes, 120).series()
	advised := table.advice(t)
	if wantFinding(t, advised, advice.KindThrottling, advice.CauseCapacity); advised.AtRisk() {
		t.Errorf("findings %+v", advised.Findings)
	}
}

// scaledBy is the record that CloudWatch would have of some traffic under a capacity.
func scaledBy(t *testing.T, traffic shape, capacity analyzer.Capacity) shape {
	t.Helper()
	record := replayOf(t, traffic.series(), capacity, analyzer.AsRecorded).Capacity().Peaks(5 * time.Minute)
	return func(minute int) float64 { return record.At(minuteOfWindow(minute)) }
}

func TestAHigherTargetIsDatedByHowCapacityMoves(t *testing.T) {
	policy := func(target float64) analyzer.Capacity {
		return analyzer.Capacity{Min: 2000, Max: 40_000, Target: target}
	}
	for name, test := range map[string]struct{ from, daysAgo, noise float64 }{
		"two hours ago": {20, 2.0 / 24, 0}, "two days ago": {50, 2, 0.05}, "from the usual 70%": {70, 5, 0.05}, "never": {90, 0, 0.2},
	} {
		traffic := dailyCycle(3000, 1000).noisy(test.noise, 1)
		table := tableWith(flat(0), traffic).provisioned(analyzer.Fixed(1), policy(90))
		want := table.recommend().MonthlyUSD.Current
		table.writes().Provisioned = scaledBy(t, traffic, policy(test.from)).then(14-test.daysAgo, scaledBy(t, traffic, policy(90))).recorded()
		if got := table.recommend().MonthlyUSD.Current; math.Abs(got/want-1) > 0.02 {
			t.Errorf("%s: it costs $%v, but $%v under its present target", name, got, want)
		}
	}

	// A record that is loose to its end is what the table costs: 3,000 writes at 45% are 6,667 WCU, or $3,163.
	traffic := dailyCycle(3000, 1000)
	table := tableWith(flat(0), traffic).provisioned(analyzer.Fixed(1), policy(90))
	table.writes().Provisioned = scaledBy(t, traffic, policy(45)).recorded()
	if got := table.recommend().MonthlyUSD.Current; got < 3163 {
		t.Errorf("it costs $%v", got)
	}
}

func TestCapacityThatTrafficRatchetedUpIsNoChangeOfSettings(t *testing.T) {
	traffic, policy := flat(500).once(900, 11*dayMinutes, 60), analyzer.Capacity{Min: 500, Max: 9000, Target: 50, NoScaleIn: true}
	record := scaledBy(t, traffic, policy)
	policy.Units = 1800
	table := tableWith(traffic, flat(0)).provisioned(policy, analyzer.Fixed(1))
	table.reads().Provisioned = record.recorded()
	wantAdvice(t, table.recommend(), advice.Change, analyzer.Provisioned)
}

func TestARaisedMinimumOrANewFixedCapacityIsNoScript(t *testing.T) {
	traffic := dailyCycle(1000, 600)
	before := scaledBy(t, traffic, analyzer.Capacity{Min: 300, Max: 20_000, Target: 70})
	raised := analyzer.Capacity{Min: 1500, Max: 20_000, Target: 70}
	for name, test := range map[string]struct {
		capacity analyzer.Capacity
		recorded shape
	}{
		"a minimum, hours ago": {raised, before.then(13.8, scaledBy(t, traffic, raised))},
		"fixed, two days ago":  {analyzer.Fixed(3000), flat(3000).with(1000, 0, 600, dayMinutes).then(12, flat(3000))},
	} {
		table := tableWith(traffic, flat(0)).provisioned(test.capacity, analyzer.Fixed(1))
		table.reads().Provisioned = test.recorded.recorded()
		t.Log(name)
		wantNoFinding(t, table.recommend(), advice.KindScaling)
	}
}

func TestAScriptThatRaisesTheMinimumIsSeenDuringItsRaise(t *testing.T) {
	table := tableWith(flat(100), flat(0)).provisioned(analyzer.Capacity{Min: 6000, Max: 20_000, Target: 70}, analyzer.Fixed(1))
	table.reads().Provisioned = flat(200).with(6000, 18*60, 6*60, dayMinutes).recorded()
	advised := table.advice(t)
	wantSaid(t, wantFinding(t, advised, advice.KindScaling, "").Summary, "something else")
	// 18 hours at 200 and six at 6,000 average 1,650 RCU, or $156.59. 1 WCU and four alarms are $0.87.
	wantDollars(t, "cost", advised.MonthlyUSD.Current, 157.46)
}
