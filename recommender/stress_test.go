package recommender_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/advice"
	"tablefit/analyzer"
)

func TestAdviceSurvivesWhatTheHistoryDidNotShow(t *testing.T) {
	slowAndWeak := analyzer.Conditions{Behaviour: analyzer.Behaviour{BurstSeconds: 150, DelayMinutes: 4}, Scale: 1}
	for name, traffic := range map[string]shape{"flat": flat(500), "daily": dailyCycle(500, 350).noisy(0.05, 1), "nightly": nightlyBatch} {
		advised := tableWith(traffic, flat(0)).advice(t)
		wantAdvice(t, advised, advice.Change, analyzer.Provisioned)
		wantServed := func(event string, demand shape, conditions analyzer.Conditions) {
			if refused := replayOf(t, demand.between(fortnight, fortnight+2*dayMinutes), advised.Recommended.Read, conditions).Refused; refused > 0 {
				t.Errorf("%s traffic, %s: %v units refused by %+v", name, event, refused, advised.Recommended.Read)
			}
		}
		wantServed("slow scaling and half the credit", traffic, slowAndWeak)
		for start := fortnight + 60; start < fortnight+dayMinutes+60; start += 50 {
			wantServed("an outage", traffic.once(0, start, 40), analyzer.AsRecorded)
			wantServed("a rise by half", func(minute int) float64 {
				if minute >= start {
					return 1.5 * traffic(minute)
				}
				return traffic(minute)
			}, analyzer.AsRecorded)
		}
	}
}

func TestTheMaximumIsGenerousWithinTheQuota(t *testing.T) {
	// 556 units hold 500/s, and ten times that rounds up to 6,000.
	if got := tableWith(flat(500), flat(0)).advice(t).Recommended.Read.Max; got != 6000 {
		t.Errorf("maximum %d, want 6000", got)
	}
	table := tableWith(flat(9000), flat(0))
	table.Quotas.Table.Read = 25_000
	if got := table.advice(t).Recommended.Read.Max; got != 25_000 {
		t.Errorf("maximum %d, want the quota", got)
	}
	// A rise by half would pass the default quota of 40,000.
	wantAdvice(t, tableWith(flat(30_000), flat(0)).advice(t), advice.Keep, analyzer.OnDemand)
}

func cronsOf(capacity analyzer.Capacity) []string {
	var crons []string
	for _, action := range capacity.Schedule {
		crons = append(crons, action.Cron)
	}
	return crons
}

var officeHours = func() shape {
	traffic := flat(50)
	for day := range 5 {
		traffic = traffic.with(1000, day*dayMinutes+9*60, 8*60, 7*dayMinutes)
	}
	return traffic
}()

func TestAHabitGetsACheapScheduleThatSurvivesItsMovingByAnHour(t *testing.T) {
	for name, traffic := range map[string]shape{
		"a nightly job": nightlyBatch, "a noisy one": nightlyBatch.noisy(0.05, 1),
		"one across the hour": flat(500).with(5000, 165, 30, dayMinutes), "office hours": officeHours.noisy(0.1, 2),
	} {
		advice := tableWith(traffic, flat(0)).advice(t)
		reads := advice.Recommended.Read
		if share := advice.MonthlyUSD.Recommended / advice.MonthlyUSD.OnDemand; share > 0.65 || len(reads.Schedule) > 4 {
			t.Errorf("%s costs %.0f%% of on-demand under %+v", name, share*100, reads)
		}
		for _, shift := range []int{-60, -25, 25, 60} {
			moved := shape(func(minute int) float64 { return traffic(minute + fortnight - shift) })
			wantServed(t, name+", moved", moved.series(), reads)
		}
	}
}

func TestAScheduleIsWrittenInTheOwnersZone(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	// The clocks go forward on the window's seventh day.
	atFour := shape(func(minute int) float64 {
		if local := windowStart.Add(time.Duration(minute) * time.Minute).In(zone); local.Hour() == 4 && local.Minute() < 30 {
			return 5000
		}
		return 500
	})
	table := tableWith(atFour, flat(0))
	table.request.Zone = zone
	reads := table.advice(t).Recommended.Read
	if len(reads.Schedule) != 4 || reads.Schedule[1].Cron != "cron(50 3 * * ? *)" || reads.Schedule[1].Timezone != "America/New_York" {
		t.Fatalf("got %+v", reads)
	}
	wantServed(t, "November", atFour.between(240*dayMinutes, 254*dayMinutes), reads)
}

func TestSchedulesFollowOnlyHabits(t *testing.T) {
	const week, workdays = 7 * dayMinutes, " ? * MON,TUE,WED,THU,FRI *)"
	for name, test := range map[string]struct {
		traffic shape
		want    []string
	}{
		// The steps are ten minutes before the hour: a shoulder, the habit's start and end, and the base.
		"daily":        {nightlyBatch, []string{"cron(50 0 * * ? *)", "cron(50 1 * * ? *)", "cron(50 2 * * ? *)", "cron(50 3 * * ? *)"}},
		"office hours": {officeHours, []string{"cron(50 7" + workdays, "cron(50 8" + workdays, "cron(50 17" + workdays, "cron(50 18" + workdays}},
		"at midnight":  {flat(500).with(5000, 0, 30, dayMinutes), []string{"cron(50 22 * * ? *)", "cron(50 23 * * ? *)", "cron(50 0 * * ? *)", "cron(50 1 * * ? *)"}},
		"twice a day": {
			flat(500).with(3000, 120, 30, dayMinutes/2),
			[]string{"cron(50 0,12 * * ? *)", "cron(50 1,13 * * ? *)", "cron(50 2,14 * * ? *)", "cron(50 3,15 * * ? *)"},
		},
		"two Fridays":    {flat(500).with(1500, 4*dayMinutes+600, 60, week), nil},
		"once":           {flat(500).once(6000, 3*dayMinutes, 30), nil},
		"at no set time": {unscheduledSpikes, nil},
		"too gentle":     {dailyCycle(500, 200), nil},
	} {
		got := cronsOf(tableWith(test.traffic, flat(0)).advice(t).Recommended.Read)
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestOneSpikeSetsTheMinimumOnlyForTheCautious(t *testing.T) {
	// A minute of 3,000 needs 500 and a full bank as recorded. At 3,750 with 150 s of credit it needs 1,072,
	// but 556 units refuse only 0.02% of the fortnight.
	table := tableWith(flat(500).once(3000, 5000, 1), flat(0))
	balanced := table.advice(t)
	table.request.Posture = advice.Cautious
	cautious := table.advice(t)
	if got := balanced.Recommended.Read; got.Min != 500 || got.Target != 90 {
		t.Errorf("balanced: %+v", got)
	}
	if got := cautious.Recommended.Read; got.Min > 1100 || got.Target > 70 || replayOf(t, table.reads().Consumed, got, harderWeek).Refused > 0 {
		t.Errorf("cautious: %+v", got)
	}
	wantDollars(t, "the cautious alternative", balanced.Tradeoff.OtherUSD, cautious.MonthlyUSD.Recommended)
	wantDollars(t, "the balanced alternative", cautious.Tradeoff.OtherUSD, balanced.MonthlyUSD.Recommended)
}

var harderWeek = analyzer.Conditions{Behaviour: analyzer.Behaviour{BurstSeconds: 150, DelayMinutes: 4}, Scale: 1.25}

func TestAChangeSaysWhatItAbsorbsAndTheMostThatItCanCost(t *testing.T) {
	// Four minutes on 556 units and five banked ones carry 556 × 9/4 = 1,251/s.
	got := tableWith(flat(500), flat(0)).advice(t).Tradeoff
	// 6,000 RCU are $569.40, 1,000 WCU $474.50, and eight alarms $0.80.
	if wantDollars(t, "maximum", got.MaximumUSD, 1044.70); got.AbsorbsRise != 2.5 {
		t.Errorf("absorbs %v", got.AbsorbsRise)
	}
	// On-demand serves 12,000 at once, three times the peak.
	if got = tableWith(unscheduledSpikes, flat(0)).fixed(4000, 1).advice(t).Tradeoff; got.AbsorbsRise != 3 || got.MaximumUSD != 0 {
		t.Errorf("on-demand: %+v", got)
	}
}

func TestACautiousOwnerIsToldOfAHighTarget(t *testing.T) {
	table := tableWith(flat(500), flat(0)).provisioned(analyzer.Capacity{Min: 500, Max: 6000, Target: 90}, analyzer.Fixed(1))
	table.request.Posture = advice.Cautious
	wantSaid(t, wantFinding(t, table.advice(t), advice.KindHeadroom, "").Summary, "70%")
}

func TestAMonthEndPeakOutsideTheWindowIsAllowedFor(t *testing.T) {
	history := flat(500).with(6000, -44*dayMinutes, 180, 30*dayMinutes).once(500, 0, fortnight)
	lookingBack := func(table *scenario, history shape) *scenario {
		table.reads().LookBack = history.between(-49*dayMinutes, fortnight).Means(time.Hour)
		return table
	}
	advised := lookingBack(tableWith(flat(500), flat(0)), history).advice(t)
	wantAdvice(t, advised, advice.Keep, analyzer.OnDemand)
	wantSaid(t, wantFinding(t, advised, advice.KindPeak, "").Summary, "6,000/s")
	wantSaid(t, advised.Reason, "12 times their mean on 16 Feb")

	// The fortnight alone would cut this table to about 556 units.
	advised = lookingBack(tableWith(flat(500), flat(0)).fixed(7000, 1), history).advice(t)
	wantAdvice(t, advised, advice.Change, analyzer.OnDemand)
	wantFinding(t, lookingBack(tableWith(flat(500), flat(0)).fixed(700, 1), history).advice(t), advice.KindThrottling, advice.CauseCapacity)

	// Auto scaling could reach 6,000, but not from 560 in one jump. It can follow a climb.
	scaling := func() *scenario {
		return tableWith(flat(500), flat(0)).provisioned(analyzer.Capacity{Min: 560, Max: 9000, Target: 90}, analyzer.Fixed(1))
	}
	wantAdvice(t, lookingBack(scaling(), history).advice(t), advice.Change, analyzer.OnDemand)
	climb := func(minute int) float64 {
		return max(500, 6000*math.Pow(0.8, math.Abs(float64(minute+20*dayMinutes))/60))
	}
	wantAdvice(t, lookingBack(scaling(), climb).advice(t), advice.Keep, analyzer.Provisioned)

	// The owner's own month-end schedule covers a peak that came under it.
	prepared := scaling()
	prepared.Table.Settings.Read.Schedule = []analyzer.ScheduledAction{{Cron: "cron(0 0 15 * ? *)", Min: 7000}, {Cron: "cron(0 0 18 * ? *)", Min: 560}}
	if advised := lookingBack(prepared, history).advice(t); advised.AtRisk() {
		t.Errorf("findings %+v", advised.Findings)
	}

	// A level that traffic left a month ago is no peak.
	advised = lookingBack(tableWith(flat(500), flat(0)), flat(500).once(6000, -49*dayMinutes, 25*dayMinutes)).advice(t)
	wantAdvice(t, advised, advice.Change, analyzer.Provisioned)
}

func TestCoarserDataGetsMoreHeadroom(t *testing.T) {
	previous := 0.0
	for _, step := range []time.Duration{time.Minute, 5 * time.Minute, time.Hour} {
		table := tableWith(flat(500), flat(0))
		table.reads().Consumed = table.reads().Consumed.Means(step)
		advised := table.advice(t)
		if advised.MonthlyUSD.Recommended <= previous || advised.Window.ResolutionSeconds != int(step.Seconds()) {
			t.Errorf("at %s: $%v after $%v, window %+v", step, advised.MonthlyUSD.Recommended, previous, advised.Window)
		}
		previous = advised.MonthlyUSD.Recommended
	}
	daily := tableWith(flat(500), flat(0))
	daily.reads().Consumed = daily.reads().Consumed.Means(analyzer.Day)
	wantAdvice(t, daily.advice(t), advice.Keep, analyzer.OnDemand)
}

func randomShape(random *rand.Rand) shape {
	mean := random.ExpFloat64() * 400
	traffic := dailyCycle(mean, mean*random.Float64()).growing(0.8 + random.Float64()/2)
	if random.IntN(2) == 0 {
		traffic = traffic.with(mean*(1+6*random.Float64()), random.IntN(dayMinutes), 1+random.IntN(90), []int{dayMinutes, 7 * dayMinutes, 997}[random.IntN(3)])
	}
	return traffic.noisy(0.25*random.Float64(), random.Uint64())
}

func randomCapacity(random *rand.Rand) analyzer.Capacity {
	units := 1 + int(random.ExpFloat64()*1500)
	if random.IntN(2) == 0 {
		return analyzer.Fixed(units)
	}
	return analyzer.Capacity{Min: units, Max: units * (2 + random.IntN(5)), Target: float64(20 + 10*random.IntN(8))}
}

// scenario.advice checks that applying the advice gives keep. This adds a replay of its own.
func TestAnyAdviceRefusesNothingAndIsGivenOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	provisioned := 0
	for round := range 40 {
		table := tableWith(randomShape(random), randomShape(random))
		if round%2 == 0 {
			table.provisioned(randomCapacity(random), randomCapacity(random))
		}
		advised := table.advice(t)
		if diff := cmp.Diff(advised, table.recommend()); diff != "" {
			t.Fatalf("round %d is not deterministic:\n%s", round, diff)
		}
		if strings.Contains(advised.Reason, "NaN") || strings.Contains(advised.Reason, "Inf") {
			t.Errorf("round %d: %s", round, advised.Reason)
		}
		if advised.Recommended.Mode == analyzer.OnDemand || advised.Verdict == advice.Keep {
			continue
		}
		provisioned++
		reads, _ := analyzer.NewDemand(table.reads().Consumed).Under(advised.Recommended.Read)
		writes, _ := analyzer.NewDemand(table.writes().Consumed).Under(advised.Recommended.Write)
		if replays := analyzer.Run(analyzer.AsRecorded, reads, writes); replays[0].Refused+replays[1].Refused > 0 {
			t.Errorf("round %d: %+v refuses traffic", round, advised.Recommended)
		}
	}
	if provisioned < 10 {
		t.Errorf("only %d rounds ended provisioned, which tests too little", provisioned)
	}
}

func BenchmarkRecommend(b *testing.B) {
	scanned := func(reads, writes shape) *scenario {
		table := scanning(writes)
		*table.reads() = *scanning(reads).writes()
		return table
	}
	cycle := func() *scenario {
		return scanned(dailyCycle(500, 350).noisy(0.15, 1), dailyCycle(100, 60).noisy(0.15, 2))
	}
	for name, table := range map[string]*scenario{
		"steady":  scanned(flat(500).noisy(0.05, 1), flat(100).noisy(0.05, 2)),
		"daily":   cycle(),
		"nightly": scanned(nightlyBatch.noisy(0.05, 1), flat(100).with(900, 120, 30, dayMinutes).noisy(0.05, 2)),
		"monthly": scanned(flat(500).noisy(0.05, 1), monthlyJob(100, 6*dayMinutes, 20).noisy(0.05, 2)),
		"spiky":   scanned(unscheduledSpikes.noisy(0.2, 1), flat(50).noisy(0.8, 2)),
		"scaling": cycle().provisioned(ranged(5, 4000, 40), ranged(5, 4000, 40)),
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				table.recommend()
			}
		})
	}
}
