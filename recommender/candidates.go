package recommender

import (
	"cmp"
	"slices"

	"tablefit/analyzer"
)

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

// candidates lists a family's capacities that may cost under limit, each with the least that
// it can cost if it is safe, cheapest first.
func (z *sizing) candidates(f family, limit float64) []candidate {
	var candidates []candidate
	for _, minimum := range z.ladder(f) {
		if float64(minimum) > limit {
			break
		}
		var minimums []float64
		for i, capacity := range z.rung(f, minimum) {
			if i == 0 || !slices.Equal(capacity.Schedule, candidates[len(candidates)-1].Schedule) {
				minimums = mustLane(z.track, capacity).Minimums().HourlyPeaks().Values
			}
			candidates = append(candidates, candidate{Capacity: capacity, cost: z.leastCost(capacity, minimums)})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.cost, b.cost) })
	return candidates
}

func (z *sizing) leastCost(capacity analyzer.Capacity, hourlyMinimums []float64) float64 {
	if capacity.Target == 0 {
		return float64(capacity.Min)
	}
	total, perRate, highest := 0.0, 100/capacity.Target, float64(capacity.Max)
	for hour, units := range hourlyMinimums {
		if needed := z.sustained.Values[hour] * perRate; needed > units {
			units = min(needed, highest)
		}
		total += units
	}
	// The slack keeps rounding from lifting the bound above a cost that equals it.
	return total/float64(len(hourlyMinimums))*(1-1e-9) + z.alarmUnits
}
