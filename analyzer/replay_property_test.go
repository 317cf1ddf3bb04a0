package analyzer

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func randomLoad(t *testing.T, random *rand.Rand, start time.Time) (Series, Capacity, Load) {
	var stretches []stretch
	for range 200 {
		rate := random.ExpFloat64() * 300
		if random.IntN(5) == 0 {
			rate = 0
		}
		stretches = append(stretches, stretch{1 + random.IntN(40), rate})
	}
	demand := minutesOf(stretches...)
	demand.Start = start
	capacity := Capacity{Min: 1 + random.IntN(800), Target: float64(20 + random.IntN(71))}
	capacity.Max = capacity.Min + random.IntN(3000)
	return demand, capacity, loadOf(t, demand, capacity)
}

func TestEveryReplayKeepsAWSsRules(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 200 {
		start := monday.Add(time.Duration(random.IntN(minutesPerDay)) * time.Minute)
		var demands [2]Series
		var capacities [2]Capacity
		var loads [2]Load
		for i := range loads {
			demands[i], capacities[i], loads[i] = randomLoad(t, random, start.Add(time.Duration(i*random.IntN(90))*time.Minute))
		}
		replays := Run(AsRecorded, loads[:]...)
		for day, count := range decreasesByDay(replays...) {
			if count > 27 {
				t.Fatalf("round %d: %d decreases on %s", round, count, day)
			}
		}
		for i, replay := range replays {
			for _, step := range replay.Steps {
				if step.Units < capacities[i].Min || step.Units > capacities[i].Max {
					t.Fatalf("round %d: capacity %d is outside %+v", round, step.Units, capacities[i])
				}
			}
			wantNear(t, "demanded", replay.Demanded, demands[i].Total())
			served := replay.Demanded - replay.Refused
			available := replay.Capacity().Total() + float64(replay.Steps[0].Units)*Documented.BurstSeconds
			if served < 0 || served > replay.Demanded || served > available+1e-3 {
				t.Fatalf("round %d: served %v of %v, with %v available", round, served, replay.Demanded, available)
			}
		}
		if got, want := survives(AsRecorded, loads[:]...), replays[0].Refused+replays[1].Refused == 0; got != want {
			t.Fatalf("round %d: RefusedShare says %v, but Run says %v", round, got, want)
		}
	}
}

// Loads run ahead of each other to save time, which must give what taking turns would.
func TestLoadsReachTheQuotaInOrderOfTime(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for round := range 50 {
		_, _, reads := randomLoad(t, random, monday)
		_, _, writes := randomLoad(t, random, monday.Add(17*time.Minute))
		inTurns := newSimulation(AsRecorded, []Load{reads, writes}, true)
		for minute := range inTurns.minutes() {
			inTurns.advance(minute + 1)
		}
		for i, got := range Run(AsRecorded, reads, writes) {
			if diff := cmp.Diff(inTurns.scalers[i].replay.Steps, got.Steps); diff != "" {
				t.Fatalf("round %d, load %d (-in turns +got):\n%s", round, i, diff)
			}
		}
	}
}

// A minute at a time, no block is ever passed over, and the simulation remembers nothing.
func TestPassingOverBlocksAndRememberingChangeNoReplay(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for round := range 300 {
		series, capacity, _ := randomLoad(t, random, monday)
		noise := random.Float64()
		for i := range series.Values {
			series.Values[i] *= 1 + noise*random.Float64()
		}
		demand := NewDemand(series)
		for range 4 {
			// One change at a time shows a key that leaves it out.
			conditions := []Conditions{AsRecorded, {Behaviour: Documented, Scale: 1.25}, {Scale: 1}}[random.IntN(3)]
			switch random.IntN(5) {
			case 0:
				capacity.Max = capacity.Min
			case 1:
				capacity.ScaleInSeconds, capacity.ScaleOutSeconds = random.IntN(3000), random.IntN(3000)
			case 2:
				capacity.NoScaleIn = !capacity.NoScaleIn
			case 3:
				capacity.Schedule = []ScheduledAction{
					{Cron: "cron(7 3 * * ? *)", Min: 900, Max: 5000}, {Cron: "cron(21 9 * * ? *)", Min: 5, Max: 400},
				}
			}
			load, err := demand.Under(capacity)
			if err != nil {
				t.Fatal(err)
			}
			slow := newSimulation(conditions, []Load{load}, true)
			for minute := range slow.minutes() {
				slow.advance(minute + 1)
			}
			want := slow.scalers[0].replay
			// One that was given up must not pass for a whole one.
			RefusedShare(conditions, 0, load)
			got, share := Run(conditions, load)[0], RefusedShare(conditions, 1, load)
			if !reflect.DeepEqual(want, got) || share != want.Refused/want.Demanded {
				t.Fatalf("round %d: share %v (-want +got):\n%s", round, share, cmp.Diff(want, got))
			}
		}
	}
}

func TestStatisticsEqualThoseOfTryingEverything(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for round := range 300 {
		series, spread := Series{Start: monday, Step: time.Minute}, 8*random.Float64()
		for range 1 + random.IntN(500) {
			series.Values = append(series.Values, math.Floor(9*math.Exp(spread*random.NormFloat64())))
		}
		got, rise := Summarise(Metrics{Consumed: series}, Capacity{}, time.Minute), 0.0
		for percent, got := range map[float64]float64{50: got.P50, 90: got.P90, 95: got.P95, 99: got.P99} {
			if want := Percentile(series.Values, percent); math.Abs(got-want) > want*1e-12 {
				t.Fatalf("round %d: percentile %v is %v, want %v", round, percent, got, want)
			}
		}
		for i, value := range series.Values {
			rise = max(rise, value-slices.Min(series.Values[max(0, i-30):i+1]))
		}
		if got.SteepestRise != rise || got.Peak != slices.Max(series.Values) {
			t.Fatalf("round %d: got %+v, want a rise of %v", round, got, rise)
		}
	}
}
