package analyzer

import (
	"math/rand/v2"
	"testing"
	"time"
)

func randomLane(t *testing.T, random *rand.Rand, start time.Time) (Series, Capacity, Lane) {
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
	return demand, capacity, laneOf(t, demand, capacity)
}

func TestEveryReplayKeepsAWSsRules(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 200 {
		start := monday.Add(time.Duration(random.IntN(minutesPerDay)) * time.Minute)
		var demands [2]Series
		var capacities [2]Capacity
		var lanes [2]Lane
		for i := range lanes {
			demands[i], capacities[i], lanes[i] = randomLane(t, random, start.Add(time.Duration(i*random.IntN(90))*time.Minute))
		}
		replays := Run(AsRecorded, lanes[:]...)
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
			available := replay.Capacity().Total() + float64(replay.Steps[0].Units)*Ordinary.BurstSeconds
			if served < 0 || served > replay.Demanded || served > available+1e-3 {
				t.Fatalf("round %d: served %v of %v, with %v available", round, served, replay.Demanded, available)
			}
		}
		if got, want := Survives(AsRecorded, lanes[:]...), replays[0].Refused+replays[1].Refused == 0; got != want {
			t.Fatalf("round %d: Survives says %v, but Run says %v", round, got, want)
		}
	}
}

// A lone lane runs in long stretches and a pair minute by minute, which must not matter.
func TestAStillPartnerLeavesAReplayAsItIs(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for round := range 100 {
		demand, _, lane := randomLane(t, random, monday)
		alone, paired := Run(AsRecorded, lane)[0], Run(AsRecorded, lane, laneOf(t, demand, Fixed(1)))[0]
		if alone.MeanUnits() != paired.MeanUnits() || alone.Refused != paired.Refused {
			t.Fatalf("round %d: alone %v units and %v refused, paired %v and %v", round, alone.MeanUnits(), alone.Refused, paired.MeanUnits(), paired.Refused)
		}
	}
}
