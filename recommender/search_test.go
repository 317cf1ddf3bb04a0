package recommender

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"tablefit/analyzer"
)

type usEastPrices struct{}

func (usEastPrices) Prices(analyzer.Service, string, analyzer.Class) (Prices, error) {
	return Prices{UnitHour: analyzer.PerDirection[float64]{Read: 0.00013, Write: 0.00065}, AlarmMonth: 0.1}, nil
}

func randomSizing(t *testing.T, random *rand.Rand) *sizing {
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
	s := newSubject(observation, Request{Thresholds: DefaultThresholds()})
	if err := s.loadRates(usEastPrices{}); err != nil {
		t.Fatal(err)
	}
	return s.sizingFor(s.flows[:1])
}

// exhaustive stresses every candidate, and prices each that is safe.
func (z *sizing) exhaustive(f family) found {
	var safe []candidate
	for _, minimum := range z.ladder(f) {
		for _, capacity := range z.rung(f, minimum) {
			if lane := mustLane(z.track, capacity); z.failure(capacity, lane) == "" {
				safe = append(safe, candidate{Capacity: capacity, cost: z.costOf(capacity, lane)})
			}
		}
	}
	if len(safe) == 0 {
		return found{}
	}
	cheapest := slices.MinFunc(safe, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.cost, b.cost), compareMargin(a.Capacity, b.Capacity))
	})
	safe = slices.DeleteFunc(safe, func(c candidate) bool { return c.cost > cheapest.cost*asGoodAs })
	best := slices.MaxFunc(safe, func(a, b candidate) int { return compareMargin(a.Capacity, b.Capacity) })
	return found{candidate: best, bound: z.boundOn(f, cheapest.Capacity, best.Capacity)}
}

func TestTheFastSearchFindsWhatAnExhaustiveOneDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	scheduled := 0
	for round := range 16 {
		z := randomSizing(t, random)
		families := []family{z.plain()}
		if f, ok := z.scheduledFamily(4, math.Inf(1)); ok {
			families = append(families, f)
			scheduled++
		}
		for _, f := range families {
			want, got := z.exhaustive(f), z.search(f, math.Inf(1))
			if diff := gocmp.Diff(want, got, gocmp.AllowUnexported(found{}, candidate{})); diff != "" || f.peaks == nil && !want.ok() {
				t.Errorf("round %d, safe: %v (-exhaustive +fast):\n%s", round, want.ok(), diff)
			}
		}
	}
	if scheduled < 4 {
		t.Errorf("only %d rounds had a schedule to search", scheduled)
	}
}

func TestTheLadderHasRoundRungs(t *testing.T) {
	for units, want := range map[float64]int{0: 1, 0.2: 1, 7: 7, 29.1: 30, 31: 32, 61: 65, 101: 105, 151: 160, 556: 560, 601: 650, 960: 1000, 6216: 6500} {
		if got := rungAtLeast(units); got != want {
			t.Errorf("rungAtLeast(%v) = %d, want %d", units, got, want)
		}
	}
}
