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
	// failure names the stress that it does not survive.
	failure string
}

// found is the outcome of a search. Its zero value means that nothing was safe.
type found struct {
	candidate
	// bound names the stress that rules out anything cheaper, if one does.
	bound string
}

func (f found) ok() bool {
	return f.Max > 0
}

// family is a set of candidates that differ in their base minimum and target.
type family struct {
	// floor is the lowest base minimum, and floorName the stress that sets it.
	floor     float64
	floorName string
	// peaks, if any, raise the minimum at set times.
	peaks []recurringPeak
}

// plain is the family without a schedule.
func (z *sizing) plain() family {
	return z.familyWith(z.lullNeed, nil)
}

func (z *sizing) familyWith(baseNeed float64, peaks []recurringPeak) family {
	if unseen := z.unseenNeed(); unseen > baseNeed {
		return family{floor: unseen, floorName: z.unseen.name, peaks: peaks}
	}
	return family{floor: baseNeed, floorName: lullName, peaks: peaks}
}

// rung lists a family's capacities for one base minimum.
func (z *sizing) rung(f family, minimum int) []analyzer.Capacity {
	var capacities []analyzer.Capacity
	if z.mayFix && f.peaks == nil && float64(minimum) >= z.unseen.rate {
		capacities = append(capacities, analyzer.Fixed(minimum))
	}
	if !z.mayScale || minimum >= z.ceiling || float64(z.ceiling) < z.unseen.rate {
		return capacities
	}
	for _, schedule := range z.schedules(f.peaks, minimum) {
		for _, target := range targets {
			// A present target under the lowest of ours is tried as it is.
			if target <= z.highestTarget || target == targets[len(targets)-1] {
				capacities = append(capacities, z.scaled(minimum, min(target, z.highestTarget), schedule))
			}
		}
	}
	return capacities
}

// ladder lists the base minimums worth trying. At the top, capacity never has to move.
func (z *sizing) ladder(f family) []int {
	first := max(rungAtLeast(f.floor), z.lowestMin)
	last := min(max(rungAtLeast(z.headroomPeak), first), z.ceiling)
	var minimums []int
	for minimum := first; minimum <= last; minimum = nextRung(minimum) {
		minimums = append(minimums, minimum)
	}
	return minimums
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
// trying every candidate would, and only spares work that cannot matter: no capacity costs
// less than its minimum, and one that is too dear need not be stressed.
func (z *sizing) search(f family, limit float64) found {
	var tried []candidate
	cheapest := limit
	for _, minimum := range z.ladder(f) {
		if float64(minimum) > cheapest*asGoodAs {
			break
		}
		for _, capacity := range z.rung(f, minimum) {
			lane := mustLane(z.demand, capacity)
			cost := z.costOf(capacity, lane)
			if cost > cheapest*asGoodAs {
				continue
			}
			failure := z.failure(capacity, lane)
			tried = append(tried, candidate{Capacity: capacity, cost: cost, failure: failure})
			if failure == "" {
				cheapest = min(cheapest, cost)
			}
		}
	}
	return z.choose(f, tried, limit)
}

// choose takes, of the safe candidates that are about as cheap as any, the one with most margin.
func (z *sizing) choose(f family, tried []candidate, limit float64) found {
	cheapest := candidate{cost: math.Inf(1)}
	for _, c := range tried {
		if c.failure == "" && c.cost < cheapest.cost {
			cheapest = c
		}
	}
	if cheapest.cost >= limit {
		return found{}
	}
	best := found{candidate: cheapest}
	if cheapest.Min == rungAtLeast(f.floor) && f.floor > 1 {
		best.bound = f.floorName
	}
	nearestFailure := 0.0
	for _, c := range tried {
		if c.failure != "" && c.IsFixed() == cheapest.IsFixed() && c.cost < cheapest.cost && c.cost > nearestFailure {
			nearestFailure, best.bound = c.cost, c.failure
		}
		if c.failure == "" && c.cost <= cheapest.cost*asGoodAs && compareMargin(c.Capacity, best.Capacity) > 0 {
			best.candidate = c
		}
	}
	return best
}

// compareMargin prefers capacity that can scale, then higher minimums, then a lower target.
func compareMargin(a, b analyzer.Capacity) int {
	return cmp.Or(
		cmp.Compare(min(a.Target, 1), min(b.Target, 1)),
		cmp.Compare(highestScheduledMin(a), highestScheduledMin(b)),
		cmp.Compare(a.Min, b.Min),
		cmp.Compare(b.Target, a.Target),
	)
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
	best.Schedule = slices.Clone(best.Schedule)
	return best, plain
}
