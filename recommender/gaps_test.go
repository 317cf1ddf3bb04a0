package recommender_test

import (
	"encoding/json"
	"math/rand/v2"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
)

func minuteOfWindow(minute int) time.Time {
	return windowStart.Add(time.Duration(minute) * time.Minute)
}

func (s shape) plus(other shape) shape {
	return func(minute int) float64 { return s(minute) + other(minute) }
}

func TestAnOutageIsNoGroundForGoingOnDemand(t *testing.T) {
	// 2,800 RCU are $265.72. 1,000 reads a second are $328.50 on-demand, but $211.18 on 9 days of 14.
	table := tableWith(flat(1000).once(0, 3*dayMinutes, 5*dayMinutes), flat(0))
	table.reads().Consumed = table.reads().Consumed.Means(time.Hour)
	advised := table.fixed(2800, 1).advice(t)
	wantAdvice(t, advised, advice.Keep, analyzer.Provisioned)
	wantDollars(t, "on-demand", advised.MonthlyUSD.OnDemand, 328.50)

	weekendsOff := tableWith(flat(1000).with(0, 5*dayMinutes, 2*dayMinutes, 7*dayMinutes).then(12, flat(0)), flat(0))
	wantNoFinding(t, weekendsOff.advice(t), advice.KindData)
}

func TestAHoleOverMostOfTheWindowIsAnOutageToo(t *testing.T) {
	// Without it, on-demand costs $985.50 against $569.40 now.
	holed := flat(500).once(0, 7*dayMinutes, 6*dayMinutes+720)
	if advised := tableWith(holed, holed).lastDays(8).fixed(1000, 1000).advice(t); advised.Recommended.Mode != analyzer.Provisioned {
		t.Errorf("one hole: %s", advised.Reason)
	}
	nowAndThen := flat(0).with(500, 0, 120, 3*dayMinutes)
	wantAdvice(t, tableWith(nowAndThen, nowAndThen).fixed(1000, 1000).advice(t), advice.Change, analyzer.OnDemand)
}

func TestAnOutageDoesNotLowerTheMinimum(t *testing.T) {
	// Traffic returns at its nightly low of 100, so only the rule for a lull holds the minimum up.
	table := tableWith(dailyCycle(1000, 900).once(0, 8*dayMinutes, 4*dayMinutes), flat(0))
	table.request.PinnedMode, table.request.Thresholds.ScheduleWindows = analyzer.Provisioned, 0
	if got := table.advice(t).Recommended.Read; got.Min < 1890/2 {
		t.Errorf("got %+v", got)
	}
}

func TestAJobBeforeTheWindowIsFoundInOrdinaryTraffic(t *testing.T) {
	const at = -20 * dayMinutes
	job := func(minutes ...int) shape {
		s := flat(0)
		for _, minute := range minutes {
			s = s.once(8000, at+minute, 5)
		}
		return s
	}
	cycle := dailyCycle(3000, 2500)
	for name, history := range map[string]shape{
		"on the morning's slope":   cycle.plus(job(6 * 60)),
		"in noise":                 cycle.noisy(0.1, 1).plus(job(6 * 60)),
		"three nights running":     cycle.plus(job(60, dayMinutes+60, 2*dayMinutes+60)),
		"across midnight":          cycle.plus(job(-1)),
		"between two long holes":   cycle.plus(job(60)).once(0, at-12*dayMinutes, 10*dayMinutes).once(0, at+2*dayMinutes, 10*dayMinutes),
		"on an otherwise idle day": job(60, dayMinutes+60),
	} {
		table := tableWith(flat(0), flat(0)).withIndex(history, flat(0))
		lookingBack(&table.Of(byUser).Read, history)
		table.request.PinnedMode = analyzer.Provisioned
		got := table.advice(t).Recommended.Indexes[0].Read
		wantServed(t, name, history.between(at-dayMinutes, at+2*dayMinutes), got)
		if got.Min < 8000*4/9 || got.Min > 12_000 {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestDaysBetweenHolesAreNoEarlierPeak(t *testing.T) {
	history := dailyCycle(3000, 2500).once(0, -40*dayMinutes, 10*dayMinutes).once(0, -26*dayMinutes, 10*dayMinutes)
	table := tableWith(history, flat(0))
	lookingBack(table.reads(), history)
	wantNoFinding(t, table.advice(t), advice.KindPeak)
}

func TestAFirstLoadMayFollowDaysOfTests(t *testing.T) {
	const created = -20 * dayMinutes
	history := flat(0.1).then(-16, flat(500)).once(20_000, -16*dayMinutes, 240)
	table := tableWith(flat(0), flat(500)).provisioned(analyzer.Fixed(1), analyzer.Capacity{Min: 560, Max: 6000, Target: 90})
	table.Table.Created = minuteOfWindow(created)
	table.writes().LookBack = history.between(created, fortnight).Means(time.Hour)
	wantAdvice(t, table.advice(t), advice.Keep, analyzer.Provisioned)
}

func TestAScheduleThatRanOutIsNotCosted(t *testing.T) {
	day := func(n int) time.Time { return minuteOfWindow(n * dayMinutes) }
	dated := func(from, restored int) []analyzer.ScheduledAction {
		return []analyzer.ScheduledAction{
			{Cron: "cron(0 8 * * ? *)", Start: day(from), End: day(from + 3), Min: 20_000},
			{Cron: "cron(0 22 * * ? *)", Start: day(from), End: day(from + 3), Min: restored},
		}
	}
	for name, test := range map[string]struct {
		schedule []analyzer.ScheduledAction
		recorded shape
	}{
		"early in the window":           {schedule: dated(1, 560)},
		"two days ago":                  {schedule: dated(9, 560)},
		"before the minimum was edited": {schedule: dated(-10, 5000)},
		"one-time actions": {
			[]analyzer.ScheduledAction{{At: day(2), Min: 20_000}, {At: day(3), Min: 560}},
			flat(560).once(20_000, 2*dayMinutes, dayMinutes),
		},
	} {
		reads := analyzer.Capacity{Min: 560, Max: 40_000, Target: 90, Schedule: test.schedule}
		table := tableWith(flat(500), flat(0)).provisioned(reads, analyzer.Fixed(1))
		if test.recorded != nil {
			table.reads().Provisioned = test.recorded.recorded()
		}
		advised := table.advice(t)
		// 560 RCU are $53.14, 1 WCU $0.47, and four alarms $0.40.
		if wantDollars(t, name, advised.MonthlyUSD.Current, 54.02); advised.Verdict != advice.Keep {
			t.Errorf("%s: %s", name, advised.Reason)
		}
	}

	// It neither sets the minimum of a cure, nor stands in the way of one-time actions.
	reads := analyzer.Capacity{Min: 100, Max: 300, Target: 70, Schedule: dated(-10, 100)}
	short := tableWith(flat(500), flat(0)).provisioned(reads, analyzer.Fixed(1))
	short.Table.TagsUnknown = true
	if got := short.advice(t).Recommended.Read; got.Min > 1000 {
		t.Errorf("cured by %+v", got)
	}
	reads.Min, reads.Max = 560, 40_000
	announced := tableWith(flat(500), flat(0)).provisioned(reads, analyzer.Fixed(1)).announcing(peakOf(9000, 0, launch))
	wantAdvice(t, announced.advice(t), advice.Change, analyzer.Provisioned)
}

func TestASaleInProgressIsCostedOnlyWhileInForceAndStillEnds(t *testing.T) {
	from, to := today.Add(-analyzer.Day), today.Add(75*time.Hour)
	reads := analyzer.Capacity{Min: 20_000, Max: 20_000, Target: 90, Schedule: []analyzer.ScheduledAction{
		{Cron: "cron(58 11 * * ? *)", Start: from, End: to, Min: 20_000}, {Cron: "cron(0 2 * * ? *)", Start: from, End: to, Min: 560},
	}}
	// It ends at 560 RCU, or $53.14. 1 WCU and four alarms are $0.87.
	advice := tableWith(flat(500), flat(0)).provisioned(reads, analyzer.Fixed(1)).advice(t)
	wantDollars(t, "cost", advice.MonthlyUSD.Current, 54.02)

	// A scan lists only the one-time action that has yet to run. 560 RCU are $53.14.
	once := analyzer.Capacity{Min: 20_000, Max: 40_000, Target: 90, Schedule: []analyzer.ScheduledAction{{At: to, Min: 560}}}
	table := tableWith(flat(500), flat(0)).provisioned(once, analyzer.Fixed(1))
	table.reads().Provisioned = flat(560).then(13, flat(20_000)).recorded()
	wantDollars(t, "one-time", table.advice(t).MonthlyUSD.Current, 54.02)
	// 20,000 RCU are $1,898, where they come back.
	table.Table.Settings.Read.Schedule = []analyzer.ScheduledAction{{At: to, Min: 560}, {At: to.Add(analyzer.Week), Min: 20_000}}
	wantDollars(t, "a dip", table.advice(t).MonthlyUSD.Current, 1898.875)

	outgrown := tableWith(flat(500).once(22_000, fortnight-120, 120), flat(0)).provisioned(reads, analyzer.Fixed(1))
	if got := outgrown.advice(t).Recommended.Read; got.Max < 22_000 || got.Schedule[1].Min != 560 {
		t.Errorf("cured by %+v", got)
	}
}

func TestTheRecordIsTheCostWhateverStalledOrSwitched(t *testing.T) {
	policy := analyzer.Capacity{Min: 5, Max: 40_000, Target: 50}
	nightly, capped := policy, policy
	nightly.Schedule = []analyzer.ScheduledAction{{Cron: "cron(0 2 * * ? *)", Min: 900}, {Cron: "cron(0 4 * * ? *)", Min: 5}}
	capped.Schedule = []analyzer.ScheduledAction{{Cron: "cron(0 2 * * ? *)", Max: 900}, {Cron: "cron(0 4 * * ? *)", Max: 40_000}}
	for name, test := range map[string]struct {
		policy   analyzer.Capacity
		recorded shape
		units    float64
		stalled  bool
	}{
		"with a schedule":          {nightly, flat(3000), 3000, true},
		"with a scheduled maximum": {capped, flat(3000), 3000, true},
		"too low":                  {policy, flat(110), 110, true},
		"for the last three days":  {policy, flat(200).then(11, flat(3000)), 3000, true},
		"repaired four days ago":   {policy, flat(3000).then(10, flat(200)), 200, false},
		"on-demand until days ago": {policy, flat(0).then(10, flat(200)), 200, false},
	} {
		for _, step := range []time.Duration{5 * time.Minute, time.Hour} {
			table := tableWith(flat(0), flat(100)).provisioned(analyzer.Fixed(1), test.policy)
			table.writes().Provisioned = test.recorded.series().Means(step)
			advised := table.recommend()
			// A WCU is $0.4745, and 1 RCU and four alarms $0.4949.
			wantDollars(t, name, advised.MonthlyUSD.Current, test.units*0.4745+0.4949)
			if test.stalled {
				wantSaid(t, wantFinding(t, advised, advice.KindScaling, "").Summary, "not acting")
			} else {
				wantNoFinding(t, advised, advice.KindScaling)
			}
		}
	}
}

func TestAnOnDemandMaximumHoldsAFailoverAndAnEarlierPeak(t *testing.T) {
	standby := tableWith(flat(3000), flat(100)).withReplica(flat(0), flat(100))
	standby.Table.Settings.Of(inOregon).OnDemandMax.Read = 100
	earlier := tableWith(flat(500), flat(0))
	earlier.Table.Settings.OnDemandMax.Read = 1000
	lookingBack(earlier.reads(), flat(500).once(3000, -20*dayMinutes, 240))
	for part, table := range map[analyzer.Part]*scenario{inOregon: standby, {}: earlier} {
		table.request.PinnedMode = analyzer.OnDemand
		advice := table.advice(t)
		if got := advice.Recommended.Of(part).OnDemandMax.Read; got < 3000 || !advice.AtRisk() {
			t.Errorf("%s: maximum %d: %s", part, got, advice.Reason)
		}
	}
}

func TestEachOfThreeRegionsCanTakeOverTheBusiestOther(t *testing.T) {
	inIreland := analyzer.Part{Replica: "eu-west-1"}
	busy, quiet := dailyCycle(3000, 2500), dailyCycle(300, -250)
	table := tableWith(busy, flat(100)).withReplica(quiet, flat(100)).observing(inIreland, flat(0), flat(100))
	table.Table.Settings.Replicas = append(table.Table.Settings.Replicas,
		analyzer.Replica{Region: inIreland.Replica, Regional: analyzer.Regional{Class: analyzer.Standard}})
	table.request.PinnedMode = analyzer.Provisioned
	got := table.advice(t).Recommended
	wantServed(t, "Oregon at noon", quiet.then(3.5, quiet.plus(busy)).series(), got.Of(inOregon).Read)
	wantServed(t, "Ireland at noon", flat(0).then(3.5, busy).series(), got.Of(inIreland).Read)
}

func TestAPeakDateWithoutAnOffsetFollowsTheTablesZone(t *testing.T) {
	tokyo, err := time.LoadLocation("Asia/Tokyo")
	if err != nil {
		t.Fatal(err)
	}
	nine := today.Add(5*analyzer.Day + 9*time.Hour)
	for local, raised := range map[bool]time.Time{true: nine.Add(-10 * time.Hour), false: nine.Add(-time.Hour)} {
		peak := peakOf(9000, 0, nine)
		peak.Local = local
		table := tableWith(flat(500), flat(0)).announcing(peak).
			provisioned(analyzer.Capacity{Min: 560, Max: 6000, Target: 90}, analyzer.Fixed(1))
		table.request.Zone = tokyo
		if got := table.advice(t).Recommended.Read.Schedule; len(got) != 2 || !got[0].At.Equal(raised) {
			t.Errorf("local %v: got %+v", local, got)
		}
	}
}

func TestAScheduleCarriesItsJobWhenTheClocksChange(t *testing.T) {
	// New York's change on 8 March, in the window. Berlin's and Adelaide's come in the three weeks after it.
	for _, name := range []string{"America/New_York", "Europe/Berlin", "Australia/Adelaide"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		var job shape = func(minute int) float64 {
			if local := minuteOfWindow(minute).In(zone); local.Hour() == 3 && local.Minute() < 30 {
				return 5000
			}
			return 500
		}
		for _, known := range []*time.Location{zone, nil} {
			table := tableWith(job, flat(0))
			table.request.Zone, table.request.PinnedMode = known, analyzer.Provisioned
			got := table.advice(t).Recommended.Read
			if wantServed(t, name, job.between(fortnight, 3*fortnight), got); !got.Recurs() {
				t.Errorf("%s, zone %v: got %+v", name, known, got)
			}
		}
	}
}

// oddTable has parts that begin at different times, at any step, with any mix of records and settings.
func oddTable(random *rand.Rand) *scenario {
	pick := func(values ...int) int { return values[random.IntN(len(values))] }
	traffic := func() shape {
		return []shape{
			flat(0), flat(0.001), flat(500), nightlyBatch, flat(0).once(900, fortnight-3, 3), flat(800).then(9, flat(0)),
			flat(0).then(13, flat(300)), flat(70).once(0, 9*dayMinutes, 4*dayMinutes), flat(9).growing(30),
		}[random.IntN(9)]
	}
	capacity := func() analyzer.Capacity {
		ended := analyzer.ScheduledAction{Cron: "cron(0 8 * * ? *)", End: minuteOfWindow(pick(-9, 3, 13) * dayMinutes), Min: 90}
		return []analyzer.Capacity{
			analyzer.Fixed(pick(1, 700)), {Min: 1, Max: pick(1, 9000), Target: 70},
			{Min: 5, Max: 900, Target: 20, Schedule: []analyzer.ScheduledAction{ended}},
			{Min: 5, Max: 900, Target: 70, Schedule: []analyzer.ScheduledAction{{Cron: "cron(0 8 1 * ? *)", Max: 3}}},
		}[random.IntN(4)]
	}
	s := tableWith(flat(0), flat(0))
	switch random.IntN(4) {
	case 0:
		s.withIndex(flat(0), flat(0))
	case 1:
		s.withReplica(flat(0), flat(0))
	}
	if random.IntN(2) == 0 {
		s.provisioned(capacity(), capacity())
	}
	step := pick(1, 5, 60, 60, 360, dayMinutes)
	for i := range s.Traffic {
		from := fortnight - step*max(pick(1, 3, 61, 1500, 2*dayMinutes, 7*dayMinutes, 9*dayMinutes)/step, 1)
		if i == 0 && random.IntN(2) == 0 {
			s.Table.Created = minuteOfWindow(from)
		}
		for _, direction := range analyzer.Directions {
			m, rate := s.Traffic[i].At(direction), traffic()
			m.Consumed = rate.between(from, fortnight).Means(time.Duration(step) * time.Minute)
			if random.IntN(3) == 0 {
				m.LookBack = rate.between(from-pick(60, 9*dayMinutes), fortnight).Means(time.Hour)
			}
			if random.IntN(2) == 0 {
				m.Provisioned = traffic().between(from, fortnight).Means(time.Duration(pick(5, 60, dayMinutes)) * time.Minute)
			}
			if random.IntN(4) == 0 {
				m.Throttles = traffic().between(from, fortnight).Means(time.Hour)
			}
		}
	}
	if random.IntN(8) == 0 {
		s.writes().Consumed = analyzer.Series{}
	}
	s.request.PinnedMode = []analyzer.Mode{"", "", analyzer.Provisioned}[random.IntN(3)]
	return s
}

func TestOddObservationsGiveAdviceThatCanBeWritten(t *testing.T) {
	for seed := range uint64(60) {
		func() {
			defer func() {
				if failure := recover(); failure != nil {
					t.Errorf("seed %d: %v\n%s", seed, failure, debug.Stack())
				}
			}()
			written, err := json.Marshal(oddTable(rand.New(rand.NewPCG(seed, 0))).recommend())
			if text := string(written); err != nil || strings.Contains(text, "NaN") || strings.Contains(text, "+Inf") ||
				strings.Contains(text, "%!") {
				t.Errorf("seed %d: %v %.300s", seed, err, text)
			}
		}()
	}
}
