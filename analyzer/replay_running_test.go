package analyzer

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestAReplayLosesNoStateBetweenStretches(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	series := Series{Start: time.Date(2026, 3, 2, 5, 0, 0, 0, time.UTC), Step: time.Minute}
	for range 200 {
		series.Values = append(series.Values, slices.Repeat([]float64{1000 * random.Float64()}, 1+random.IntN(40))...)
	}
	load, err := NewDemand(series).Under(Capacity{Min: 50, Max: 1200, Target: 70, Schedule: []ScheduledAction{
		{Cron: "cron(0 8 * * ? *)", Min: 400}, {Cron: "cron(0 18 * * ? *)", Min: 50},
	}})
	if err != nil {
		t.Fatal(err)
	}
	whole, running := Run(AsRecorded, load)[0], StartRunning(Documented, load, 0)
	var capacity []float64
	var refused float64
	for len(capacity) < whole.Minutes {
		stretch := running.Play(load, 1+random.IntN(50))
		capacity, refused = append(capacity, stretch.Capacity().Values...), refused+stretch.Refused
	}
	if !slices.Equal(capacity, whole.Capacity().Values) || refused == 0 || math.Abs(refused-whole.Refused) > 1e-6 {
		t.Errorf("the stretches refused %v and the whole %v, or their capacities differ", refused, whole.Refused)
	}
}

func TestNewSettingsDoNotRefillTheBank(t *testing.T) {
	// Capacity of 100 banks 500, which five minutes at 200 use up. Then 150 is short by 50 in each of two minutes.
	demand := NewDemand(Series{Step: time.Minute, Values: slices.Repeat([]float64{200}, 7)})
	before, _ := demand.Under(Fixed(100))
	after, _ := demand.Under(Fixed(150))
	running := StartRunning(Documented, before, 0)
	if first, second := running.Play(before, 5), running.Play(after, 2); first.Refused != 0 || second.Refused != 2*50*60 {
		t.Errorf("refused %v, then %v", first.Refused, second.Refused)
	}
}
