package recommender

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"tablefit/analyzer"
)

type usEastPrices struct{}

func (usEastPrices) Prices(analyzer.Service, string, analyzer.Class) (Prices, error) {
	return Prices{UnitHour: analyzer.PerDirection[float64]{Read: 0.00013, Write: 0.00065}, AlarmMonth: 0.1}, nil
}

func randomSearch(t *testing.T, random *rand.Rand) search {
	demand := analyzer.Series{Start: time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC), Step: time.Minute}
	mean, swing, noise := math.Exp(7*random.Float64()-1), random.Float64(), 0.4*random.Float64()
	batch, batchAt := 1+8*random.Float64()*float64(random.IntN(2)), random.IntN(1400)
	for minute := range 7 * 1440 {
		rate := mean * (1 + swing*math.Sin(2*math.Pi*float64(minute)/1440)) * math.Exp(noise*random.NormFloat64())
		if minute%1440 >= batchAt && minute%1440 < batchAt+30 {
			rate = max(rate, mean*batch)
		}
		demand.Values = append(demand.Values, rate)
	}
	observation := analyzer.Observation{Traffic: make([]analyzer.Traffic, 1)}
	observation.Traffic[0].Read.Consumed = demand
	profile, err := NewProfile(observation, Request{Thresholds: DefaultThresholds()}, usEastPrices{})
	if err != nil {
		t.Fatal(err)
	}
	return newSearch(profile, profile.Dimensions[:1])
}

// exhaustive stresses every round minimum at every target, and gives the lowest safe cost.
func (s search) exhaustive() float64 {
	lowest := math.Inf(1)
	for minimum := s.floorFor(autoScaled, nil).units; float64(minimum) < lowest; minimum = nextRound(minimum) {
		capacities := []analyzer.Capacity{analyzer.Fixed(minimum)}
		for _, target := range targets {
			capacities = append(capacities, s.scaling(minimum, target))
		}
		for _, capacity := range capacities {
			if s.firstFailed(capacity, Scenario.IsReplayed) == nil {
				lowest = min(lowest, s.costOf(capacity))
			}
		}
	}
	return lowest
}

func TestBisectionFindsAboutWhatAnExhaustiveSearchDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for round := range 16 {
		s := randomSearch(t, random)
		// Decreases are rationed, so a higher minimum can by chance be a little less safe or cheaper.
		if plain, _ := s.cheapest(); !plain.found() || plain.cost > s.exhaustive()*1.02 || s.firstFailed(plain.Capacity, func(Scenario) bool { return true }) != nil {
			t.Errorf("round %d: %+v, where the cheapest costs %v", round, plain, s.exhaustive())
		}
	}
}

func TestPeaksAtRandomHoursAreSeldomTakenForAHabit(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	habits := 0
	for range 300 {
		demand := analyzer.Series{Step: time.Hour, Values: make([]float64, 14*24)}
		for day := range 14 {
			for from, hour := random.IntN(24), 0; hour < 4; hour++ {
				demand.Values[day*24+(from+hour)%24] = 500 + 1000*random.Float64()
			}
		}
		if findHabit(demand.Minutes(), time.UTC, 4) != nil {
			habits++
		}
	}
	if habits > 6 {
		t.Errorf("%d habits in 300 random fortnights, want at most 2%%", habits)
	}
}

func TestCapacityIsChosenFromRoundNumbers(t *testing.T) {
	for units, want := range map[float64]int{0: 1, 0.2: 1, 7: 7, 29.1: 30, 31: 32, 61: 65, 101: 105, 151: 160, 556: 560, 601: 650, 960: 1000, 6216: 6500} {
		if got := RoundUp(units); got != want {
			t.Errorf("RoundUp(%v) = %d, want %d", units, got, want)
		}
	}
}
