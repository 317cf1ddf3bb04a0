package analyzer

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// monday is a UTC midnight.
var monday = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)

// stretch is a rate held for some minutes.
type stretch struct {
	minutes int
	rate    float64
}

func minutesOf(stretches ...stretch) Series {
	series := Series{Start: monday, Step: time.Minute}
	for _, s := range stretches {
		series.Values = append(series.Values, slices.Repeat([]float64{s.rate}, s.minutes)...)
	}
	return series
}

func loadOf(t testing.TB, demand Series, capacity Capacity) Load {
	t.Helper()
	load, err := NewDemand(demand).Under(capacity)
	if err != nil {
		t.Fatal(err)
	}
	return load
}

func wantNear(t *testing.T, name string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 1e-6*max(1, math.Abs(want)) {
		t.Errorf("%s = %v, want %v", name, got, want)
	}
}

func TestCapacityMovesAsTheAlarmsAndTheScheduleSay(t *testing.T) {
	usual := Capacity{Min: 1, Max: 40_000, Target: 70}
	with := func(change func(*Capacity)) Capacity {
		capacity := usual
		change(&capacity)
		return capacity
	}
	for name, test := range map[string]struct {
		demand   Series
		capacity Capacity
		want     []CapacityStep
	}{
		"two high minutes, then two of delay": {
			minutesOf(stretch{20, 70}, stretch{10, 140}), usual, []CapacityStep{{0, 100}, {24, 200}},
		},
		"one high minute is no alarm": {
			minutesOf(stretch{20, 70}, stretch{1, 140}, stretch{9, 70}), usual, []CapacityStep{{0, 100}},
		},
		"the maximum caps an increase": {
			minutesOf(stretch{20, 70}, stretch{10, 140}), with(func(c *Capacity) { c.Max = 150 }), []CapacityStep{{0, 100}, {24, 150}},
		},
		"a decrease is sized on the highest of 15 low minutes": {
			minutesOf(stretch{15, 700}, stretch{5, 70}, stretch{1, 140}, stretch{39, 70}), usual, []CapacityStep{{0, 1000}, {32, 200}, {49, 100}},
		},
		"between the two alarm lines nothing moves": {
			minutesOf(stretch{15, 700}, stretch{45, 510}), usual, []CapacityStep{{0, 1000}},
		},
		"at a target of 20 the low line is 10": {
			minutesOf(stretch{15, 200}, stretch{20, 101}, stretch{20, 99}), with(func(c *Capacity) { c.Target = 20 }), []CapacityStep{{0, 1000}, {52, 495}},
		},
		"an idle table falls to its minimum": {
			minutesOf(stretch{15, 700}, stretch{45, 0}), with(func(c *Capacity) { c.Min = 5 }), []CapacityStep{{0, 1000}, {32, 5}},
		},
		"scale-in can be off": {
			minutesOf(stretch{15, 700}, stretch{45, 0}), with(func(c *Capacity) { c.NoScaleIn = true }), []CapacityStep{{0, 1000}},
		},
		"a cooldown holds back the second increase": {
			minutesOf(stretch{20, 70}, stretch{4, 140}, stretch{20, 210}), with(func(c *Capacity) { c.ScaleOutSeconds = 600 }),
			[]CapacityStep{{0, 100}, {24, 200}, {37, 300}},
		},
		"a target without a policy stands still": {
			minutesOf(stretch{60, 10}), Capacity{Min: 5, Max: 500, Units: 80}, []CapacityStep{{0, 80}},
		},
		// The low alarm has long been firing when the minimum comes down at 00:42.
		"a scheduled minimum lifts capacity, and the low alarm brings it back": {
			minutesOf(stretch{60, 70}),
			with(func(c *Capacity) {
				c.Schedule = []ScheduledAction{{Cron: "cron(10 0 * * ? *)", Min: 900}, {Cron: "cron(40 0 * * ? *)", Min: 1}}
			}),
			[]CapacityStep{{0, 100}, {12, 900}, {45, 100}},
		},
		"a window that opens inside a schedule starts raised": {
			minutesOf(stretch{30, 70}),
			with(func(c *Capacity) {
				c.Schedule = []ScheduledAction{{Cron: "cron(0 23 * * ? *)", Min: 900}, {Cron: "cron(0 1 * * ? *)", Min: 1}}
			}),
			[]CapacityStep{{0, 900}},
		},
		"a scheduled maximum pulls capacity down": {
			minutesOf(stretch{30, 10}),
			Capacity{Min: 80, Max: 80, Schedule: []ScheduledAction{{Cron: "cron(10 0 * * ? *)", Min: 20, Max: 20}, {Cron: "cron(0 9 * * ? *)", Min: 80, Max: 80}}},
			[]CapacityStep{{0, 80}, {12, 20}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := Run(AsRecorded, loadOf(t, test.demand, test.capacity))[0]
			if diff := cmp.Diff(test.want, got.Steps); diff != "" {
				t.Errorf("steps (-want +got):\n%s", diff)
			}
		})
	}
}

func TestBurstCreditCoversFiveMinutesOfCapacityAndNoMore(t *testing.T) {
	// An hour of rest banks no more than 5 minutes do.
	load := loadOf(t, minutesOf(stretch{60, 0}, stretch{10, 200}), Fixed(100))
	got := Run(AsRecorded, load)[0]
	wantNear(t, "refused", got.Refused, 5*60*100)
	wantNear(t, "demanded", got.Demanded, 10*60*200)
	episodes := got.Episodes()
	if len(got.Refusals) != 5 || len(episodes) != 1 || episodes[0].Minutes != 5 || episodes[0].Start.Sub(got.Start) != 65*time.Minute {
		t.Errorf("refused in %+v, want minutes 65 to 69", episodes)
	}
	half := Conditions{Behaviour: Behaviour{BurstSeconds: 150, DelayMinutes: 2}, Scale: 1}
	wantNear(t, "refused with half the credit", Run(half, load)[0].Refused, 7.5*60*100)
}

func TestAlarmsCannotSeeRefusedDemand(t *testing.T) {
	// Capacity is 286 with 1,430 banked. The five minutes serve 1,716, 286, 286, 286 and 409.
	demand := minutesOf(stretch{355, 200}, stretch{5, 4000})
	got := Run(AsRecorded, loadOf(t, demand, Capacity{Min: 1, Max: 40_000, Target: 70}))[0]
	wantNear(t, "share refused", got.Refused/got.Demanded, (20_000.0-2983)/91_000)
}

func decreasesByDay(replays ...Replay) map[time.Time]int {
	counts := map[time.Time]int{}
	for _, replay := range replays {
		for i, step := range replay.Steps[1:] {
			if step.Units < replay.Steps[i].Units {
				asked := replay.Start.Add(time.Duration(step.Minute-Documented.DelayMinutes) * time.Minute)
				counts[asked.Truncate(Day)]++
			}
		}
	}
	return counts
}

func TestReadsAndWritesShareTheDecreaseQuota(t *testing.T) {
	for _, every := range []int{20, 30} {
		demand := minutesOf(slices.Repeat([]stretch{{2, 300}, {every - 2, 70}}, 2*minutesPerDay/every)...)
		load := loadOf(t, demand, Capacity{Min: 100, Max: 40_000, Target: 70})
		for name, replays := range map[string][]Replay{"alone": Run(AsRecorded, load), "together": Run(AsRecorded, load, load)} {
			days := decreasesByDay(replays...)
			// Hourly decreases, each waiting at most for the next low alarm, are at least 18.
			for _, day := range []time.Time{monday, monday.Add(Day)} {
				if days[day] < 18 || days[day] > 27 {
					t.Errorf("a spike every %d minutes, %s: %d decreases on %s, want 18 to 27", every, name, days[day], day)
				}
			}
		}
	}
}

func TestTheFifthDecreaseWaitsAnHourAndMidnightRestoresFour(t *testing.T) {
	quota := newDecreaseQuota(monday.Add(22 * time.Hour))
	for _, try := range []struct {
		minute int
		want   bool
	}{
		{0, true}, {1, true}, {2, true}, {20, true}, {79, false}, {80, true}, {119, false},
		{120, true}, {121, true}, {122, true}, {123, true}, {124, false},
	} {
		if got := quota.take(try.minute); got != try.want {
			t.Errorf("a decrease at minute %d: %v, want %v", try.minute, got, try.want)
		}
	}
}

func TestAnHourIsBilledAtItsHighestCapacity(t *testing.T) {
	replay := Replay{Start: monday.Add(30 * time.Minute), Minutes: 120, Steps: []CapacityStep{{0, 100}, {20, 700}, {30, 100}, {89, 400}}}
	if got, want := replay.HourlyPeaks().Values, []float64{700, 400, 400}; !slices.Equal(got, want) {
		t.Errorf("hourly peaks = %v, want %v", got, want)
	}
	wantNear(t, "mean", replay.MeanUnitsSince(monday), (79*100+10*700+31*400)/120.0)
	wantNear(t, "mean of the last hour", replay.MeanUnitsSince(monday.Add(90*time.Minute)), (29*100+31*400)/60.0)
}

func TestASuddenRiseIsTriedAtEveryHour(t *testing.T) {
	// Only the third hour is within half of the capacity.
	load := loadOf(t, minutesOf(stretch{120, 50}, stretch{60, 90}, stretch{60, 50}), Fixed(100))
	if !survives(AsRecorded, load) {
		t.Error("the recorded traffic fits, but did not survive")
	}
	// Five banked minutes spread over an hour add a twelfth: 108.3/s, which is 1.2 times 90.
	if got := AbsorbedTenths(load, 100); got != 12 {
		t.Errorf("it absorbs %d tenths, want 12", got)
	}
}

func TestABackgroundLoadsRefusalsDoNotCount(t *testing.T) {
	fine, short := loadOf(t, minutesOf(stretch{60, 50}), Fixed(100)), loadOf(t, minutesOf(stretch{60, 50}), Fixed(1))
	if survives(AsRecorded, fine, short) || !survives(AsRecorded, fine, short.InBackground()) {
		t.Error("only the loads on trial may decide")
	}
}

func TestTheColdStartNeedIsJustEnoughAfterALull(t *testing.T) {
	wantNear(t, "need", 900*ColdStartShare(Documented), 400)
	outage := minutesOf(stretch{60, 900}, stretch{40, 0}, stretch{60, 900})
	for minimum, want := range map[int]bool{400: true, 399: false} {
		if got := survives(AsRecorded, loadOf(t, outage, Capacity{Min: minimum, Max: 40_000, Target: 90})); got != want {
			t.Errorf("a minimum of %d survives: %v, want %v", minimum, got, want)
		}
	}
}

func TestSchedulesAreReadInAWSsDialect(t *testing.T) {
	for _, test := range []struct {
		action ScheduledAction
		want   string
	}{
		{ScheduledAction{Cron: "cron(55 1 * * ? *)"}, "Mon 2 Mar 01:55"},
		{ScheduledAction{Cron: "cron(0 9 ? * 1 *)"}, "Sun 8 Mar 09:00"},
		{ScheduledAction{Cron: "cron(0 9 ? * 4-7 *)"}, "Wed 4 Mar 09:00"},
		{ScheduledAction{Cron: "cron(0 9 ? * TUE,THU *)"}, "Tue 3 Mar 09:00"},
		{ScheduledAction{Cron: "cron(0 9 ? * 6#3 *)"}, "Fri 20 Mar 09:00"},
		{ScheduledAction{Cron: "cron(0 9 ? * 6L *)"}, "Fri 27 Mar 09:00"},
		{ScheduledAction{Cron: "cron(0 22 L * ? *)"}, "Tue 31 Mar 22:00"},
		{ScheduledAction{Cron: "cron(0/20 9 * * ?)"}, "Mon 2 Mar 09:00"},
		{ScheduledAction{Cron: "cron(0 9 * * ? *)", Timezone: "America/New_York"}, "Mon 2 Mar 14:00"},
	} {
		schedule, err := parseCron(test.action)
		if err != nil {
			t.Errorf("%s: %v", test.action.Cron, err)
		} else if got := schedule.Next(monday).UTC().Format("Mon 2 Jan 15:04"); got != test.want {
			t.Errorf("%s first runs on %s, want %s", test.action.Cron, got, test.want)
		}
	}
	for _, cron := range []string{"rate(1 hour)", "cron(61 1 * * ? *)", "cron(0 9 ? * 0 *)", "cron()"} {
		if _, err := NewDemand(minutesOf(stretch{5, 1})).Under(Capacity{Min: 1, Max: 2, Schedule: []ScheduledAction{{Cron: cron, Min: 2}}}); err == nil {
			t.Errorf("%s was replayed as if it were understood", cron)
		}
	}
}

// survives tests each load in turn, with the others in the background.
func survives(conditions Conditions, loads ...Load) bool {
	for i, tested := range loads {
		together := make([]Load, len(loads))
		for j, other := range loads {
			together[j] = other.InBackground()
		}
		if together[i] = tested; !tested.background && RefusedShare(conditions, 0, together...) > 0 {
			return false
		}
	}
	return true
}

func TestAnActionFiresOnlyFromItsStart(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2026, 3, n, 0, 0, 0, 0, time.UTC) }
	capacity := Capacity{Min: 5, Max: 100, Schedule: []ScheduledAction{
		{Cron: "cron(0 8 * * ? *)", Min: 50, Start: day(4), End: day(12)}, {Cron: "cron(0 20 * * ? *)", Min: 5},
	}}
	lowest, _, err := capacity.Bounds(day(2), day(9))
	if err != nil {
		t.Fatal(err)
	}
	for n, want := range map[int]float64{3: 5, 4: 50, 8: 50} {
		if got := lowest.At(day(n).Add(12 * time.Hour)); got != want {
			t.Errorf("minimum %v at noon on day %d, want %v", got, n, want)
		}
	}
}

func TestAnActionThatIsOverOrThatAWSFailsMovesNothing(t *testing.T) {
	start := time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
	for name, action := range map[string]ScheduledAction{
		"over": {Cron: "cron(0 8 2 3 ? 2026)", Min: 800}, "above the maximum": {Cron: "cron(0 8 * * ? *)", Min: 901},
		"under the minimum": {Cron: "cron(0 8 * * ? *)", Max: 49},
	} {
		lowest, highest, err := Capacity{Min: 50, Max: 900, Target: 70, Schedule: []ScheduledAction{action}}.Bounds(start, start.Add(2*Day))
		if err != nil || lowest.Mean() != 50 || highest.Mean() != 900 {
			t.Errorf("%s: a mean range of %v to %v: %v", name, lowest.Mean(), highest.Mean(), err)
		}
	}
}
