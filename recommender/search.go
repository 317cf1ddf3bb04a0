package recommender

import (
	"cmp"
	"math"
	"slices"

	"tablefit/analyzer"
)

// targets are the utilisations that the search tries, highest first. Below 30%, provisioned
// capacity costs more than on-demand.
var targets = []float64{90, 85, 80, 75, 70, 60, 50, 40, 30}

// asGoodAs is how much dearer than the cheapest safe capacity another may be and still be
// preferred for its margin. So small a difference is within the replay's own error.
const asGoodAs = 1.01

// candidate is a capacity with its cost, as the mean of each hour's highest units.
type candidate struct {
	analyzer.Capacity
	cost float64
}

// found is the outcome of a search. Its zero value means that nothing was safe.
type found struct {
	candidate
	// bound says what rules out anything cheaper, as a clause. It may be empty.
	bound string
}

func (f found) ok() bool {
	return f.Max > 0
}

func (z *sizing) costOf(capacity analyzer.Capacity, lane analyzer.Lane) float64 {
	if capacity.IsFixed() {
		return float64(capacity.Min)
	}
	cost := analyzer.Run(analyzer.AsRecorded, lane)[0].HourlyPeaks().Mean()
	if capacity.Target > 0 {
		cost += z.alarmUnits
	}
	return cost
}

// search finds the best safe capacity of a family that costs under limit. It gives what
// trying every candidate would, and only spares work that cannot matter.
func (z *sizing) search(f family, limit float64) found {
	var safe []candidate
	cheapest := limit
	// Either stress or price can rule a candidate out, and most likely in the way that the one
	// before it was, so that test goes first. fatal is the stress that it failed, if it did.
	fatal := 0
	for _, c := range z.candidates(f, limit*asGoodAs) {
		if c.cost > cheapest*asGoodAs {
			break
		}
		lane, stresses := mustLane(z.track, c.Capacity), z.stressesFor(c.Capacity)
		fails := func(s stress) bool { return !analyzer.Survives(s.Conditions, lane) }
		if fatal >= 0 && fatal < len(stresses) && fails(stresses[fatal]) {
			continue
		}
		if c.cost = z.costOf(c.Capacity, lane); c.cost > cheapest*asGoodAs {
			fatal = -1
			continue
		}
		if fatal = slices.IndexFunc(stresses, fails); fatal < 0 {
			safe, cheapest = append(safe, c), min(cheapest, c.cost)
		}
	}
	return z.choose(f, safe, limit)
}

// choose takes, of the safe candidates that are about as cheap as any, the one with most margin.
func (z *sizing) choose(f family, safe []candidate, limit float64) found {
	if len(safe) == 0 {
		return found{}
	}
	cheapest := slices.MinFunc(safe, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.cost, b.cost), compareMargin(a.Capacity, b.Capacity))
	})
	if cheapest.cost >= limit {
		return found{}
	}
	best := cheapest
	for _, c := range safe {
		if c.cost <= cheapest.cost*asGoodAs && compareMargin(c.Capacity, best.Capacity) > 0 {
			best = c
		}
	}
	return found{candidate: best, bound: z.boundOn(f, cheapest.Capacity, best.Capacity)}
}

// compareMargin prefers capacity that can scale, then higher minimums, then a lower target.
func compareMargin(a, b analyzer.Capacity) int {
	return cmp.Or(
		cmp.Compare(min(a.Target, 1), min(b.Target, 1)),
		cmp.Compare(sumOfMinimums(a), sumOfMinimums(b)),
		cmp.Compare(a.Min, b.Min),
		cmp.Compare(b.Target, a.Target),
	)
}

func sumOfMinimums(capacity analyzer.Capacity) int {
	sum := capacity.Min
	for _, action := range capacity.Schedule {
		sum += action.Min
	}
	return sum
}

// best is the safe capacity to advise, and the plain one if a schedule has beaten it. A
// schedule has to save both a share of the cost and a number of units.
func (z *sizing) best(windows int, share, units float64) (best, plain found) {
	plain = z.search(z.plain(), math.Inf(1))
	if windows == 0 || !z.mayScale || !plain.ok() {
		return plain, plain
	}
	limit := min(plain.cost*(1-share), plain.cost-units) / asGoodAs
	scheduled, ok := z.scheduledFamily(windows, limit)
	if !ok {
		return plain, plain
	}
	if best = z.search(scheduled, limit); !best.ok() {
		return plain, plain
	}
	return best, plain
}
