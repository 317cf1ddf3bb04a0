package recommender

import (
	"math"
	"slices"
	"sort"

	"tablefit/analyzer"
)

// targets are the utilisations that the search tries, highest first. None lower ever paid in the backtest.
var targets = []float64{90, 85, 80, 70, 60, 50}

// search finds the cheapest capacity that meets a requirement. Its costs are in units: the mean
// of each hour's highest capacity.
type search struct {
	*requirement
	// peak is the demand's highest rate, lastDayPeak that of its last day, and stressedPeak the
	// highest rate under any stress.
	peak, lastDayPeak, stressedPeak float64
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

func newSearch(p *Profile, group dimensions) search {
	s := search{
		requirement: group[0].requirement, ceiling: group[0].quota,
		maximumMultiple: p.thresholds.MaximumMultiple, lowestMin: 1, highestTarget: highestTargetOf(p.posture),
		mayScale: !group.any(func(d *dimension) bool { return !p.offersScaling(d) }),
	}
	if len(group) > 1 {
		s.requirement = requirementOf(p, group)
	}
	for _, d := range group {
		if expected, _ := p.highestPossible(d); d.onDemandMax > 0 && expected <= float64(d.onDemandMax) {
			s.ceiling = min(s.ceiling, d.onDemandMax)
		}
	}
	s.peak = s.demand.Peak()
	s.lastDayPeak = s.demand.Between(s.demand.End().Add(-analyzer.Day), s.demand.End()).Peak()
	s.stressedPeak = max(s.peak*s.fixed.Scale, s.unseenRate())
	// AWS refuses a provisioned global table without write auto scaling. And no traffic says
	// nothing about how much may come, so it is never held to a fixed size.
	s.mayFix = len(group) == 1 && (s.peak > 0 || !s.mayScale)
	rates := busiestOf(group).ratesIn(p.current)
	s.unitMonth, s.alarmUnits = rates.unitMonth()*float64(len(group)), rates.policyMonth/rates.unitMonth()
	if p.config == analyzer.ConfigRecordsAlarms {
		s.eventUnits = configUSDPerEvent / rates.unitMonth()
	}
	return s
}

// neverBelow is the search that does not lower a dimension's current capacity.
func (s search) neverBelow(d *dimension) search {
	current := d.current
	s.lowestMin, s.lowestMax = max(current.Min, 1), current.Max
	if current.Target == 0 {
		s.lowestMin = max(s.lowestMin, current.Standing())
	} else {
		s.highestTarget = min(s.highestTarget, current.Target)
	}
	s.mayFix = s.mayFix && current.Target == 0 && d.awaited == nil
	// A schedule that is not kept gives way to a minimum at its highest.
	for _, action := range d.live {
		if action.Cron != "" && d.awaited == nil {
			s.lowestMin = max(s.lowestMin, action.Min)
		}
	}
	return s
}

// candidate is a safe capacity with its cost. Its zero value means that nothing was safe.
type candidate struct {
	analyzer.Capacity
	cost float64
	// lowerFails is the stress that a lower minimum would not survive, or nil.
	lowerFails *stress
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

// cheapest gives the cheapest safe capacity without a schedule, and with one for a habit, which may
// be nil. For each target, a higher minimum is safer and dearer, so the lowest safe one is the best.
func (s search) cheapest(h *habit) (plain, scheduled candidate) {
	floor := s.floorFor(s.lullNeed(nil))
	// A lower target is dearer too, so it can win only with a lower minimum than the last.
	highest := min(max(roundUp(s.stressedPeak), floor.units), s.ceiling)
	for _, target := range s.targets() {
		found := s.lowestSafe(floor, highest, func(minimum int) analyzer.Capacity {
			return s.autoScaled(minimum, target)
		})
		if found.found() {
			plain, highest = cheaper(plain, found), found.Min
			if h != nil {
				scheduled = cheaper(scheduled, s.scheduled(*h, found.Capacity, scheduled))
			}
			if found.Min == floor.units && h == nil {
				break
			}
		}
	}
	// Fixed capacity has to hold the stressed mean, so it wins only where alarms are much of the cost.
	if s.mayFix && (!plain.found() || s.demand.Mean()*s.fixed.Scale < plain.cost) {
		floor = s.floorFor(0)
		floor.units = max(floor.units, roundUp(s.unseenRate()))
		plain = cheaper(plain, s.lowestSafe(floor, min(max(roundUp(s.stressedPeak), floor.units), s.ceiling),
			analyzer.Fixed))
	}
	return plain, scheduled
}

func (s search) targets() []float64 {
	if !s.mayScale || float64(s.ceiling) < s.unseenRate() {
		return nil
	}
	// A current target that is none of ours is tried as it is.
	lower := slices.DeleteFunc(slices.Clone(targets), func(target float64) bool { return target >= s.highestTarget })
	return slices.Insert(lower, 0, s.highestTarget)
}

// floor is the lowest minimum that meets the stresses which are not replayed.
type floor struct {
	units int
	// setBy is nil where no stress sets it.
	setBy *stress
}

func (s search) floorFor(lullNeed float64) floor {
	need, setBy := s.unseenNeed()
	if lullNeed > need {
		need, setBy = lullNeed, stress{kind: returnFromLull}
	}
	if free := max(roundUp(s.quietestHour()), s.lowestMin); roundUp(need) <= free {
		return floor{units: free}
	}
	return floor{units: roundUp(need), setBy: &setBy}
}

// lowestSafe bisects the round minimums from a floor up to highest.
func (s search) lowestSafe(from floor, highest int, build func(minimum int) analyzer.Capacity) candidate {
	var minimums []int
	for minimum := from.units; minimum <= highest; minimum = nextRound(minimum) {
		minimums = append(minimums, minimum)
	}
	lowerFails := from.setBy
	safe := func(i int) bool {
		t := s.try(build(minimums[i]))
		failed := t.firstFailed(t.replayedStresses())
		if failed != nil {
			lowerFails = failed
		}
		return failed == nil
	}
	// The floor is often enough, and nothing is if the highest is not.
	last, at := len(minimums)-1, 0
	if last < 0 || !safe(0) {
		if last <= 0 || !safe(last) {
			return candidate{}
		}
		at = 1 + sort.Search(last-1, func(i int) bool { return safe(i + 1) })
	}
	capacity := build(minimums[at])
	return candidate{Capacity: capacity, cost: s.costOf(capacity), lowerFails: lowerFails}
}

func (s search) costOf(capacity analyzer.Capacity) float64 {
	if capacity.IsFixed() {
		return float64(capacity.Min)
	}
	replay := analyzer.Run(analyzer.AsRecorded, s.try(capacity).load)[0]
	if capacity.Target == 0 {
		return replay.HourlyPeaks().Mean()
	}
	return replay.HourlyPeaks().Mean() + s.alarmUnits + eventsPerMonth(replay)*s.eventUnits
}

// smallestMaximum leaves a quiet table room to become a busy one.
const smallestMaximum = 1000

// autoScaled builds a capacity with a generous maximum and a safe place to start.
func (s search) autoScaled(minimum int, target float64) analyzer.Capacity {
	forPeak := float64(analyzer.UnitsFor(s.peak, target))
	maximum := max(forPeak*s.maximumMultiple, 2*s.stressedPeak/(target/100), float64(minimum)*2, smallestMaximum)
	capacity := analyzer.Capacity{
		Min: minimum, Max: max(min(roundUpToOneDigit(maximum), s.ceiling), s.lowestMax), Target: target,
		// The change may be made at the busiest moment of the day, with no burst credit banked.
		Units: roundUp(s.lastDayPeak / (target / 100)),
	}
	capacity.Units = capacity.Standing()
	return capacity
}

// roundUp gives the round numbers that capacity is chosen from: every unit up to 30, then steps
// of 3 to 8%. A fixed series of them keeps advice the same from run to run.
func roundUp(units float64) int {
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
	return roundUp(float64(units + 1))
}

func roundUpToOneDigit(units float64) int {
	decade := math.Pow(10, math.Floor(math.Log10(units)))
	return int(min(math.Ceil(units/decade)*decade, math.MaxInt32))
}
