package recommender

import (
	"math"
	"slices"
	"sort"
	"time"

	"tablefit/analyzer"
)

// targets are the utilisations that the search tries, highest first. None lower ever paid in the backtest.
var targets = []float64{90, 85, 80, 70, 60, 50}

// search finds the cheapest capacity that survives the scenarios of the dimensions that share it. Its costs are
// in units: the mean of each hour's highest capacity.
type search struct {
	group Dimensions
	// peak is the history's highest rate, and lastDayPeak that of its last day. highestRate is the highest that
	// any scenario needs room for, and stressedPeak also covers those that are replayed.
	peak, lastDayPeak, highestRate, stressedPeak float64
	// ceiling is the most that may be provisioned.
	ceiling         int
	maximumMultiple float64
	// lowestMin, lowestMax and highestTarget hold a capacity that must not be cut.
	lowestMin, lowestMax int
	highestTarget        float64
	// unitMonth is the price of a unit in all the regions that share it. alarmUnits is the cost of
	// the scaling alarms, and eventUnits that of one scaling event a month.
	unitMonth, alarmUnits, eventUnits float64
	mayScale, mayFix                  bool
}

func newSearch(p *Profile, group Dimensions) search {
	s := search{
		group: group, ceiling: group[0].Quota, maximumMultiple: p.Thresholds.MaximumMultiple,
		highestTarget: HighestTarget(p.Posture), mayScale: !group.Any(func(d *Dimension) bool { return !p.offersScaling(d) }),
	}
	for _, d := range group {
		if d.OnDemandMax > 0 && group.Highest(OnDemandMaximum).Rate <= float64(d.OnDemandMax) {
			s.ceiling = min(s.ceiling, d.OnDemandMax)
		}
		s.peak, s.lastDayPeak = max(s.peak, d.Demand.Peak()), max(s.lastDayPeak, d.Demand.Last(analyzer.Day).Peak())
		s.lowestMin = max(s.lowestMin, RoundUp(p.marginFor(d)*d.Trend.StraightGrowth(p.Thresholds.GrowthDays)*d.usual.quietestHour()))
		for _, scenario := range d.Scenarios {
			switch {
			case scenario.applies&anyCapacity == 0:
			case scenario.IsReplayed():
				s.stressedPeak = max(s.stressedPeak, d.Demand.Peak()*scenario.Scale)
			default:
				s.highestRate = max(s.highestRate, scenario.Rate)
			}
		}
	}
	s.stressedPeak = max(s.stressedPeak, s.highestRate)
	// AWS refuses a provisioned global table without write auto scaling. And no traffic says
	// nothing about how much may come, so it is never held to a fixed size.
	s.mayFix = len(group) == 1 && (s.peak > 0 || !s.mayScale)
	rates := group[0].RatesIn(p.Current)
	s.unitMonth, s.alarmUnits = rates.UnitMonth()*float64(len(group)), rates.PolicyMonth/rates.UnitMonth()
	if p.Config == analyzer.ConfigRecordsAlarms {
		s.eventUnits = ConfigUSDPerEvent / rates.UnitMonth()
	}
	return s
}

// neverBelow is the search that does not lower a dimension's current capacity.
func (s search) neverBelow(d *Dimension) search {
	current := d.Current
	s.lowestMin, s.lowestMax = max(current.Min, s.lowestMin), current.Max
	if current.Target == 0 {
		s.lowestMin = max(s.lowestMin, current.Standing())
	} else {
		s.highestTarget = min(s.highestTarget, current.Target)
	}
	s.mayFix = s.mayFix && current.Target == 0 && d.Awaited == nil
	// A schedule that is not kept gives way to a minimum at its highest.
	if d.Awaited == nil {
		s.lowestMin = max(s.lowestMin, analyzer.Capacity{Schedule: d.live(d.Demand.End())}.HighestMinimum())
	}
	return s
}

// firstFailed is the first of some scenarios that a capacity fails in any of the dimensions, or nil.
func (s search) firstFailed(capacity analyzer.Capacity, among func(Scenario) bool) *Scenario {
	for _, d := range s.group {
		if failed := d.try(capacity).firstFailed(among); failed != nil {
			return failed
		}
	}
	return nil
}

// candidate is a safe capacity with its cost. Its zero value means that nothing was safe.
type candidate struct {
	analyzer.Capacity
	cost float64
	// lowerFails is the scenario that a lower minimum would not survive, or nil.
	lowerFails *Scenario
}

func (c candidate) found() bool {
	return c.Max > 0
}

func cheaper(a, b candidate) candidate {
	if b.found() && (!a.found() || b.cost < a.cost) {
		return b
	}
	return a
}

// cheapest gives the cheapest safe capacity without a schedule. For each target, a higher minimum is safer and
// dearer, so the lowest safe one is the best. Those are listed too, for a schedule to start from.
func (s search) cheapest() (best candidate, byTarget []candidate) {
	floor := s.floorFor(autoScaled, nil)
	// A lower target is dearer too, so it can win only with a lower minimum than the last.
	highest := min(max(RoundUp(s.stressedPeak), floor.units), s.ceiling)
	for _, target := range s.targets() {
		if best.found() && s.leastAt(target) >= best.cost {
			break
		}
		found := s.lowestSafe(floor, highest, func(minimum int) analyzer.Capacity { return s.scaling(minimum, target) })
		if found.found() {
			best, byTarget, highest = cheaper(best, found), append(byTarget, found), found.Min-1
		}
	}
	// Fixed capacity has to hold the stressed mean, so it wins only where alarms are much of the cost.
	if s.mayFix && (!best.found() || s.group[0].PricedMean*riseByHalf < best.cost) {
		floor, highest = s.floorFor(fixedSize, nil), min(RoundUp(s.stressedPeak), s.ceiling)
		if best.found() {
			highest = min(highest, int(best.cost))
		}
		best = cheaper(best, s.lowestSafe(floor, min(max(highest, floor.units), s.ceiling), analyzer.Fixed))
	}
	return best, byTarget
}

// leastAt is what a target costs whatever the minimum: auto scaling keeps the mean rate under it.
func (s search) leastAt(target float64) float64 {
	return s.group[0].PricedMean / (target / 100)
}

func (s search) targets() []float64 {
	if !s.mayScale || float64(s.ceiling) < s.highestRate {
		return nil
	}
	// A current target that is none of ours is tried as it is.
	lower := slices.DeleteFunc(slices.Clone(targets), func(target float64) bool { return target >= s.highestTarget })
	return slices.Insert(lower, 0, s.highestTarget)
}

// floor is the lowest minimum that meets the scenarios which are not replayed.
type floor struct {
	units int
	// setBy is nil where no scenario sets it.
	setBy *Scenario
}

// floorFor is for the hours that a filter accepts. Nil accepts all.
func (s search) floorFor(capacity scope, during func(hour time.Time) bool) floor {
	f := floor{units: s.lowestMin}
	for _, d := range s.group {
		for i, scenario := range d.Scenarios {
			need := 0.0
			if capacity == fixedSize && !scenario.IsReplayed() {
				need = scenario.Rate
			} else if scenario.minimum != nil {
				need = scenario.minimum(during)
			}
			if scenario.applies&capacity != 0 && RoundUp(need) > f.units {
				f = floor{units: RoundUp(need), setBy: &d.Scenarios[i]}
			}
		}
	}
	return f
}

// lowestSafe bisects the round minimums from a floor up to highest, one replayed scenario after another.
func (s search) lowestSafe(from floor, highest int, build func(minimum int) analyzer.Capacity) candidate {
	var minimums []int
	for minimum := from.units; minimum <= highest; minimum = nextRound(minimum) {
		minimums = append(minimums, minimum)
	}
	lowerFails := from.setBy
	for len(minimums) > 0 {
		capacity := build(minimums[0])
		failed := s.firstFailed(capacity, Scenario.IsReplayed)
		if failed == nil {
			return candidate{Capacity: capacity, cost: s.costOf(capacity), lowerFails: lowerFails}
		}
		survives := func(i int) bool {
			return s.firstFailed(build(minimums[i]), func(other Scenario) bool { return other.Name == failed.Name }) == nil
		}
		// Nothing is enough if the highest is not.
		last := len(minimums) - 1
		if last == 0 || !survives(last) {
			break
		}
		lowerFails, minimums = failed, minimums[1+sort.Search(last-1, func(i int) bool { return survives(i + 1) }):]
	}
	return candidate{}
}

func (s search) costOf(capacity analyzer.Capacity) float64 {
	if capacity.IsFixed() {
		return float64(capacity.Min)
	}
	total := 0.0
	for _, d := range s.group {
		t := d.try(capacity)
		billed := t.billed(analyzer.Run(analyzer.AsRecorded, MustLoad(d.Demand, capacity))[0])
		total += billed.Hourly + billed.Events*s.eventUnits
	}
	if capacity.Target == 0 {
		return total / float64(len(s.group))
	}
	return total/float64(len(s.group)) + s.alarmUnits
}

// smallestMaximum leaves a quiet table room to become a busy one.
const smallestMaximum = 1000

// scaling builds a capacity with a generous maximum and a safe place to start.
func (s search) scaling(minimum int, target float64) analyzer.Capacity {
	forPeak := float64(analyzer.UnitsFor(s.peak, target))
	maximum := max(forPeak*s.maximumMultiple, 2*s.stressedPeak/(target/100), float64(minimum)*2, smallestMaximum)
	capacity := analyzer.Capacity{
		Min: minimum, Max: max(min(roundUpToOneDigit(maximum), s.ceiling), s.lowestMax), Target: target,
		// The change may be made at the busiest moment of the day, with no burst credit banked.
		Units: RoundUp(s.lastDayPeak / (target / 100)),
	}
	capacity.Units = capacity.Standing()
	return capacity
}

// RoundUp gives the round numbers that capacity is chosen from: every unit up to 30, then steps
// of 3 to 8%. A fixed series of them keeps advice the same from run to run.
func RoundUp(units float64) int {
	whole := max(int(math.Ceil(min(units, math.MaxInt32)-1e-9)), 1)
	decade := math.Pow(10, math.Floor(math.Log10(float64(whole))))
	var step float64
	switch leading := float64(whole) / decade; {
	case leading < 1.5:
		step = decade / 20
	case leading < 3:
		step = decade / 10
	case leading < 6:
		step = decade / 5
	default:
		step = decade / 2
	}
	stride := max(int(step), 1)
	return (whole + stride - 1) / stride * stride
}

func nextRound(units int) int {
	return RoundUp(float64(units + 1))
}

func roundUpToOneDigit(units float64) int {
	decade := math.Pow(10, math.Floor(math.Log10(units)))
	return int(min(math.Ceil(units/decade)*decade, math.MaxInt32))
}
