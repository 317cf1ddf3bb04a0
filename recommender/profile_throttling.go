package recommender

import (
	"cmp"
	"sort"
	"time"

	"github.com/montanaflynn/stats"

	"tablefit/analyzer"
)

// throttling is a dimension's recorded throttle events, by cause.
type throttling struct {
	events map[Cause]float64
	last   map[Cause]time.Time
	// inferred means that the causes come from the traffic, for want of cause metrics.
	inferred bool
	// outran is the warm throughput that a sudden rise passed.
	outran float64
	// periods are the datapoints that have events, oldest first.
	periods []throttledPeriod
}

// causes are in the order that their findings are shown.
var causes = []Cause{
	CauseTableQuota, CauseAccountQuota, CauseOnDemandMax, CauseCapacity,
	CauseIndex, CauseSuddenRise, CauseConnection, CausePartition, CauseHotKeyOrBurst,
}

func (t throttling) total() float64 {
	total := 0.0
	for _, cause := range causes {
		total += t.events[cause]
	}
	return total
}

func (t throttling) add(period throttledPeriod) {
	for cause, events := range period.events {
		t.events[cause] += events
	}
}

// mainCause is empty without events.
func (t throttling) mainCause() (main Cause) {
	for _, cause := range causes {
		if t.events[cause] > t.events[main] {
			main = cause
		}
	}
	return main
}

// diagnoseThrottling works out why a dimension was throttled. Its demand is what it consumed and
// what more capacity would have served, which leaves out requests refused by a hot key.
func diagnoseThrottling(p *Profile, d *dimension) (throttling, analyzer.Demand) {
	throttles := d.metrics.Throttles.Overlapping(d.consumed.Start, d.consumed.End())
	if throttles.Peak() == 0 {
		return throttling{}, analyzer.NewDemand(d.consumed)
	}
	clues := cluesFor(p, d)
	var periods []throttledPeriod
	for i, rate := range throttles.Values {
		if from, to := throttles.Time(i), throttles.Time(i+1); rate > 0 {
			periods = append(periods, throttledPeriod{
				from: from, to: to, likely: clues.likelyCause(from, to, rate),
				unexplained: rate * throttles.Step.Seconds(), events: map[Cause]float64{},
			})
		}
	}
	recorded := d.metrics.CausesOverTime
	if recorded == nil {
		recorded = []analyzer.PeriodCauses{{From: throttles.Start, To: throttles.End(),
			ThrottleCauses: d.metrics.Causes}}
	}
	for _, causes := range recorded {
		first := sort.Search(len(periods), func(i int) bool { return periods[i].to.After(causes.From) })
		last := sort.Search(len(periods), func(i int) bool { return !periods[i].from.Before(causes.To) })
		explain(periods[first:max(first, last)], causes.ThrottleCauses)
	}

	result := throttling{events: map[Cause]float64{}, last: map[Cause]time.Time{}, periods: periods}
	demand, inferred := d.consumed.Scaled(1), 0.0
	for _, period := range periods {
		period.events[period.likely] += period.unexplained
		inferred += period.unexplained
		curable := 0.0
		for _, cause := range causes {
			// Less than half an event is only rounding, and must not date a cause.
			if result.events[cause] += period.events[cause]; period.events[cause] >= 0.5 {
				result.last[cause] = period.from
			}
			if cause != CausePartition && cause != CauseConnection && cause != CauseHotKeyOrBurst {
				curable += period.events[cause]
			}
		}
		during := demand.Between(period.from, period.to)
		for minute := range during.Values {
			during.Values[minute] += curable / throttles.Step.Seconds()
		}
		if period.likely == CauseSuddenRise {
			result.outran = max(result.outran, clues.warmAt(period.from))
		}
	}
	result.inferred = inferred > throttles.Total()/2
	return result, analyzer.NewDemand(demand)
}

// throttledPeriod is one datapoint of throttle events.
type throttledPeriod struct {
	from, to time.Time
	// likely is the cause that the traffic at the time points to.
	likely Cause
	// events are those that AWS's cause metrics account for, and unexplained the rest.
	events      map[Cause]float64
	unexplained float64
}

// explain shares out the causes that AWS recorded over some periods. Each goes first to the periods
// whose traffic points to it, and what is left of it to the others.
func explain(periods []throttledPeriod, recorded analyzer.ThrottleCauses) {
	left := map[Cause]float64{
		CauseCapacity: recorded.Capacity, CausePartition: recorded.Partition, CauseOnDemandMax: recorded.OnDemandMax,
		CauseAccountQuota: recorded.AccountQuota, CauseConnection: recorded.Connection,
	}
	for _, onlyLikely := range []bool{true, false} {
		for _, cause := range causes {
			takes := func(p throttledPeriod) bool { return !onlyLikely || recordedAs(p.likely) == cause }
			open := 0.0
			for _, p := range periods {
				if takes(p) {
					open += p.unexplained
				}
			}
			given := min(left[cause], open)
			left[cause] -= given
			for i, p := range periods {
				if given > 0 && takes(p) {
					events := p.unexplained * given / open
					p.events[refine(cause, p.likely)] += events
					periods[i].unexplained -= events
				}
			}
		}
	}
}

// recordedAs is the cause under which AWS counts one that is inferred from the traffic. A table that
// outruns its warm throughput has too few partitions, which looks just like one hot key.
func recordedAs(c Cause) Cause {
	if c == CauseSuddenRise || c == CauseHotKeyOrBurst {
		return CausePartition
	}
	return c
}

// refine corrects a recorded cause by the traffic.
func refine(recorded, likely Cause) Cause {
	if recorded == CausePartition && likely == CauseSuddenRise {
		return likely
	}
	return recorded
}

// clues are what the cause of a dimension's throttling at some time can be inferred from.
type clues struct {
	profile *Profile
	*dimension
	// replayed is the current capacity in replay, for times when none was recorded.
	replayed analyzer.Series
	// peakSoFar is, for each minute, the highest rate up to it.
	peakSoFar  analyzer.Series
	medianRate float64
	// nearShare is the utilisation from which a limit counts as reached.
	nearShare float64
}

func cluesFor(p *Profile, d *dimension) clues {
	c := clues{profile: p, dimension: d, peakSoFar: d.consumed.Scaled(1)}
	c.nearShare = p.thresholds.NearCapacityPercent / 100
	if load, err := analyzer.NewDemand(d.consumed).Under(d.current); err == nil && d.current.Min > 0 {
		c.replayed = analyzer.Run(analyzer.AsRecorded, load)[0].Capacity()
	}
	// Median fails only on empty input, and a dimension always has some.
	c.medianRate, _ = stats.Median(d.metrics.Consumed.Values)
	highest := d.metrics.LookBack.Between(d.metrics.LookBack.Start, d.consumed.Start.Add(-time.Hour)).Peak()
	for minute, rate := range c.peakSoFar.Values {
		highest = max(highest, rate)
		c.peakSoFar.Values[minute] = highest
	}
	return c
}

func (c clues) likelyCause(from, to time.Time, eventRate float64) Cause {
	// A spike that straddles two minutes is throttled in one and mostly counted in the other.
	rate := c.consumed.Between(from.Add(-time.Minute), to).Peak()
	near := func(limit float64) bool { return limit > 0 && rate >= limit*c.nearShare }
	passed := func(limit float64) bool { return near(limit) && rate+eventRate >= limit }
	provisioned, quota := c.provisionedAt(from), float64(c.quota)
	switch {
	case near(provisioned) || provisioned > 0 && c.couldHaveBurst(rate, provisioned):
		return CauseCapacity
	case c.indexWasShort(from, to):
		return CauseIndex
	case provisioned > 0:
		return belowLimit(rate, provisioned)
	case near(float64(c.onDemandMax)):
		return CauseOnDemandMax
	}
	warm := c.warmAt(from)
	if passed(warm) && warm < quota {
		return CauseSuddenRise
	}
	if passed(quota) {
		return CauseTableQuota
	}
	return belowLimit(rate, warm)
}

// burstableShare is the utilisation from which a minute's requests, bunched into its first six
// seconds, would pass a limit.
const burstableShare = 0.1

// belowLimit is the cause of throttling at a rate that is, over its minute, well within a limit.
func belowLimit(rate, limit float64) Cause {
	if rate >= limit*burstableShare {
		return CauseHotKeyOrBurst
	}
	return CausePartition
}

// couldHaveBurst reports whether a coarse period holds enough above the usual traffic to have
// emptied the bank of burst credit, had that come within minutes.
func (c clues) couldHaveBurst(rate, provisioned float64) bool {
	step, bank := c.metrics.Consumed.Step, provisioned*analyzer.Documented.BurstSeconds
	return step > time.Minute && (rate-c.medianRate)*step.Seconds() >= bank*c.nearShare
}

// provisionedAt is the capacity at a moment, or zero on-demand.
func (c clues) provisionedAt(moment time.Time) float64 {
	return cmp.Or(recordedCapacityAt(c.metrics.Provisioned, moment), c.replayed.At(moment))
}

// recordedCapacityAt is zero without a record. A recorded value may include the increase which
// the throttling set off, so the one before counts too.
func recordedCapacityAt(recorded analyzer.Series, moment time.Time) float64 {
	now, before := recorded.At(moment), recorded.At(moment.Add(-recorded.Step))
	return min(now, cmp.Or(before, now))
}

func (c clues) indexWasShort(from, to time.Time) bool {
	return c.Index == "" && c.direction == analyzer.Write && c.profile.dimensions.any(func(index *dimension) bool {
		return index.Index != "" && index.Replica == c.Replica && index.direction == analyzer.Write &&
			index.metrics.Throttles.Overlapping(from, to).Peak() > 0
	})
}

// warmAt estimates the warm throughput at a past moment. Today's may have been raised by that
// very traffic, unless it is more than any traffic could explain.
func (c clues) warmAt(moment time.Time) float64 {
	estimate := estimatedWarm(c.profile, c.dimension, c.peakSoFar.At(moment.Add(-analyzer.RiseWindow)))
	reported, explained := float64(c.warm), estimatedWarm(c.profile, c.dimension, c.highestSeen)
	if reported > explained*analyzer.StandsOut || reported > 0 && reported < estimate {
		return reported
	}
	return estimate
}
