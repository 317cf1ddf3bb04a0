package recommender

import (
	"cmp"
	"slices"
	"time"

	"tablefit/analyzer"
)

// sizing is the problem of finding one capacity: for a flow, or for the flows of all
// replicas where they must share it.
type sizing struct {
	ordeal
	// unseen is a peak that is not in the window but may come at any time.
	unseen unseenPeak
	demand analyzer.Series
	track  analyzer.Track
	// peak is the demand's highest rate, and lastDayPeak that of its last day.
	peak, lastDayPeak float64
	// sustained bounds a candidate's cost from below without a replay.
	sustained analyzer.Series
	// needs is what the minimum must be in each minute, should traffic return then from a lull.
	needs analyzer.Series
	// lullNeed is what a minimum is held to: their level in a busy hour.
	lullNeed float64
	// ceiling is the most that may be provisioned, and headroomPeak the highest rate under any stress.
	ceiling         int
	headroomPeak    float64
	maximumMultiple float64
	// lowestMin and highestTarget hold a capacity that must not be cut.
	lowestMin     int
	highestTarget float64
	// alarmUnits is the cost of the scaling alarms, in units of this capacity.
	alarmUnits       float64
	mayScale, mayFix bool
}

func (s *subject) sizingFor(group []*flow) *sizing {
	busiest := slices.MaxFunc(group, func(a, b *flow) int { return cmp.Compare(a.demand.Mean(), b.demand.Mean()) })
	z := &sizing{
		ordeal: s.ordealFor(busiest), unseen: s.unseenPeakOf(busiest), demand: envelope(group),
		ceiling: s.quotas.Table.Get(busiest.direction), maximumMultiple: s.MaximumMultiple,
		lowestMin: 1, highestTarget: targets[0], mayScale: true,
		// AWS refuses a provisioned global table without write auto scaling.
		mayFix: len(group) == 1,
	}
	// The highest target leaves almost nothing spare, so it is only for data that hides nothing.
	if z.doubtful {
		z.highestTarget = targets[1]
	}
	for _, f := range group {
		if unseen := s.unseenPeakOf(f); unseen.rate > z.unseen.rate {
			z.unseen = unseen
		}
		if limit := s.present.Of(f.Part).OnDemandMax.Get(f.direction); limit > 0 && !s.outgrows(f, limit) {
			z.ceiling = min(z.ceiling, limit)
		}
		z.mayScale = z.mayScale && !slices.Contains(s.limits.RegionsWithoutScaling, s.Table.RegionOf(f.Part))
	}
	z.track = busiest.track
	if len(group) > 1 {
		z.track = analyzer.NewTrack(z.demand)
	}
	z.peak, z.lastDayPeak = z.demand.Peak(), z.demand.Between(z.demand.End().Add(-analyzer.Day), z.demand.End()).Peak()
	z.sustained = analyzer.SustainedRates(z.demand)
	// No traffic says nothing about how much may come, so it is never held to a fixed size.
	z.mayFix = z.mayFix && (z.peak > 0 || !z.mayScale)
	z.needs = analyzer.ColdStartNeed(z.demand, z.lull.Mechanics)
	for i := range z.needs.Values {
		z.needs.Values[i] *= z.lull.Scale
	}
	z.lullNeed = busyHour(z.needs)
	z.headroomPeak = max(z.peak*z.fixed[0].Scale, z.unseen.rate)
	prices := s.rates.of(busiest.Part, s.present)
	z.alarmUnits = alarmsPerPolicy * prices.AlarmMonth / (s.unitHourPrice(busiest, prices) * HoursPerMonth)
	return z
}

// busyHour is the busiest hour that has come back: on the same weekday a week later, or on
// both of the last two days. That is when a lull is assumed to end. The window's one surge is
// left to the other stresses, since an outage that ends just then is two rare things at once.
func busyHour(series analyzer.Series) float64 {
	hours := series.Means(time.Hour)
	days := hours.Days()
	if len(days) < 13 {
		return hours.Peak()
	}
	last := len(days) - 1
	busiest := min(days[last].Peak(), days[last-1].Peak())
	// A window of not quite two weeks holds one weekday only once, and it has to be believed.
	for i := last - 6; i <= last; i++ {
		peak := days[i].Peak()
		if i >= 7 {
			peak = min(peak, days[i-7].Peak())
		}
		busiest = max(busiest, peak)
	}
	return busiest
}

// envelope is the highest demand of a group in each minute.
func envelope(group []*flow) analyzer.Series {
	longest := slices.MaxFunc(group, func(a, b *flow) int { return len(a.demand.Values) - len(b.demand.Values) }).demand
	if len(group) == 1 {
		return longest
	}
	highest := longest.Scaled(1)
	for _, f := range group {
		overlap := f.demand.Between(highest.Start, highest.End())
		offset := int(overlap.Start.Sub(highest.Start) / time.Minute)
		for i, rate := range overlap.Values {
			highest.Values[offset+i] = max(highest.Values[offset+i], rate)
		}
	}
	return highest
}

// neverBelow keeps the search from lowering a present capacity.
func (z *sizing) neverBelow(present analyzer.Capacity) {
	z.lowestMin = max(present.Min, 1)
	if present.Target == 0 {
		z.lowestMin = max(z.lowestMin, present.Standing())
	} else {
		z.highestTarget = min(z.highestTarget, present.Target)
		z.mayFix = false
	}
	for _, action := range present.Schedule {
		if action.Cron != "" {
			z.lowestMin = max(z.lowestMin, action.Min)
		}
	}
}

// unseenNeed is the minimum that carries the arrival of the peak from outside the window.
func (z *sizing) unseenNeed() float64 {
	return z.unseen.rate * coldStartShare(z.lull.Mechanics)
}

// smallestMaximum leaves a quiet table room to become a busy one.
const smallestMaximum = 1000

// scaled builds an auto scaling capacity, with a generous maximum and a safe place to start.
func (z *sizing) scaled(minimum int, target float64, schedule []analyzer.ScheduledAction) analyzer.Capacity {
	peak := max(z.peak, z.unseen.rate)
	maximum := max(float64(analyzer.UnitsFor(peak, target))*z.maximumMultiple, z.headroomPeak/(target/100), float64(minimum)*2, smallestMaximum)
	capacity := analyzer.Capacity{Min: minimum, Max: min(roundUpToOneDigit(maximum), z.ceiling), Target: target, Schedule: schedule}
	// The change may be made at the busiest moment of the day, with no burst credit banked.
	capacity.Units = rungAtLeast(z.lastDayPeak / (target / 100))
	capacity.Units = capacity.Standing()
	return capacity
}

// failure names the first stress that a capacity fails, or is empty if it survives them all.
func (z *sizing) failure(capacity analyzer.Capacity, lanes ...analyzer.Lane) string {
	for _, stress := range z.stressesFor(capacity) {
		if !analyzer.Survives(stress.Conditions, lanes...) {
			return stress.name
		}
	}
	return ""
}

// lullName is the stress that every minimum is held to before it is replayed.
const lullName = "the return from a lull"

// presentFailure is failure for a capacity that the search did not build, and that is
// therefore not known to meet the floors.
func (z *sizing) presentFailure(capacity analyzer.Capacity) string {
	lane := mustLane(z.track, capacity)
	if failure := z.failure(capacity, lane); failure != "" {
		return failure
	}
	if !z.unseen.carriedBy(capacity, z.lull.Mechanics) {
		return z.unseen.name
	}
	if capacity.Target == 0 || capacity.NoScaleIn {
		return ""
	}
	lowest := lane.Minimums().Capacity()
	for minute, need := range z.needs.Values {
		if min(need, z.lullNeed) > lowest.Values[minute] {
			return lullName
		}
	}
	return ""
}

// mustLane is for a schedule that subject.check has accepted or that the search wrote.
func mustLane(track analyzer.Track, capacity analyzer.Capacity) analyzer.Lane {
	lane, err := track.Lane(capacity)
	if err != nil {
		panic(err)
	}
	return lane
}
