package recommender

import (
	"cmp"
	"math"
	"slices"

	"tablefit/analyzer"
)

// targets are the utilisations that the search tries, highest first. Below 30%, provisioned
// capacity costs more than on-demand.
var targets = []float64{90, 85, 80, 70, 60, 50, 30}

// asGoodAs is how much dearer than the cheapest safe capacity another may be and still be
// preferred for its margin. So small a difference is within the replay's own error.
const asGoodAs = 1.01

// candidate is a capacity with its cost, as the mean of each hour's highest units.
type candidate struct {
	analyzer.Capacity
	// cost is only a lower bound until the candidate has been priced.
	cost float64
	// failed means that it is known not to survive a stress.
	failed bool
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

// search finds the best safe capacity of a family that costs under limit: of those that are
// about as cheap as any, the one with most margin. It gives what trying every candidate would,
// and only spares work that cannot matter.
func (z *sizing) search(f family, limit float64) found {
	candidates := z.candidates(f, limit*asGoodAs)
	trials := screening{sizing: z}
	cheapest := candidate{cost: limit}
	for i := 0; i < len(candidates) && candidates[i].cost <= cheapest.cost; i++ {
		c := &candidates[i]
		beats := func() bool {
			return c.cost < cheapest.cost || c.cost == cheapest.cost && cheapest.Max > 0 && compareMargin(c.Capacity, cheapest.Capacity) < 0
		}
		if trials.passes(c, beats) {
			cheapest = *c
		}
	}
	if cheapest.Max == 0 {
		return found{}
	}

	candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return c.failed || c.cost > cheapest.cost*asGoodAs })
	slices.SortFunc(candidates, func(a, b candidate) int { return compareMargin(b.Capacity, a.Capacity) })
	best := cheapest
	for i := range candidates {
		if c := &candidates[i]; trials.passes(c, func() bool { return c.cost <= cheapest.cost*asGoodAs }) {
			best = *c
			break
		}
	}
	return found{candidate: best, bound: z.boundOn(f, cheapest.Capacity, best.Capacity)}
}

// screening tests candidates by price and by stress. One most likely falls in the way that
// the one before it did, so that test goes first.
type screening struct {
	*sizing
	// fatal is the stress that the last candidate failed, or -1 if it failed none.
	fatal int
}

// passes reports whether a candidate is safe and, once its cost is known, cheap enough.
func (s *screening) passes(c *candidate, cheapEnough func() bool) bool {
	lane, stresses := mustLane(s.track, c.Capacity), s.stressesFor(c.Capacity)
	fails := func(under stress) bool { return !analyzer.Survives(under.Conditions, lane) }
	if c.failed = s.fatal >= 0 && s.fatal < len(stresses) && fails(stresses[s.fatal]); c.failed {
		return false
	}
	if c.cost = s.costOf(c.Capacity, lane); !cheapEnough() {
		s.fatal = -1
		return false
	}
	s.fatal = slices.IndexFunc(stresses, fails)
	c.failed = s.fatal >= 0
	return !c.failed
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
