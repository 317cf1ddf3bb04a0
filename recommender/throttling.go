package recommender

import (
	"slices"
	"time"

	"github.com/montanaflynn/stats"

	"tablefit/analyzer"
)

// throttling is a flow's recorded throttle events, by cause.
type throttling struct {
	events map[Cause]float64
	// inferred means that the causes come from the traffic, for want of cause metrics.
	inferred bool
	last     time.Time
	// outran is what the table served at once when a sudden rise passed it.
	outran float64
}

func (t throttling) total() float64 {
	total := 0.0
	for _, cause := range causes {
		total += t.events[cause]
	}
	return total
}

// causes are in the order that their findings are shown.
var causes = []Cause{
	CauseTableQuota, CauseAccountQuota, CauseOnDemandMax, CauseCapacity, CauseIndex, CauseSuddenRise, CauseConnection, CausePartition,
}

// diagnose works out why each flow was throttled, and adds to its demand what more capacity
// would have served. Requests refused by a hot key are left out: no capacity would help them.
func (s *subject) diagnose() {
	// Indexes go first, because a short one explains throttling on its table.
	for _, f := range slices.Backward(s.flows) {
		throttles := f.metrics.Throttles.Between(f.consumed.Start.Add(-f.metrics.Throttles.Step+1), f.consumed.End())
		if throttles.Peak() > 0 {
			s.diagnoseFlow(f, throttles)
		}
	}
}

func (s *subject) diagnoseFlow(f *flow, throttles analyzer.Series) {
	f.throttling = throttling{events: map[Cause]float64{}}
	recorded := recordedCauses(f.metrics.Causes)
	// What AWS's cause metrics do not account for is judged by the traffic at the time.
	total := max(throttles.Total(), recorded.total())
	unexplained := 1 - recorded.total()/total
	f.throttling.inferred = unexplained > 0.5
	scene := s.sceneOf(f)
	f.demand = f.consumed.Scaled(1)
	for i, rate := range throttles.Values {
		if rate == 0 {
			continue
		}
		from, to := throttles.Time(i), throttles.Time(i+1)
		likely := scene.likelyCause(from, to, rate)
		shares := map[Cause]float64{likely: unexplained}
		for _, cause := range causes {
			if share := recorded.events[cause] / total; share > 0 {
				shares[refine(cause, likely)] += share
			}
		}
		curable := 0.0
		for _, cause := range causes {
			f.throttling.events[cause] += rate * throttles.Step.Seconds() * shares[cause]
			if cause != CausePartition && cause != CauseConnection {
				curable += shares[cause]
			}
		}
		during := f.demand.Between(from, to)
		for minute := range during.Values {
			during.Values[minute] += rate * curable
		}
		f.throttling.last = from
	}
	f.throttling.outran, f.track = scene.outran, analyzer.NewTrack(f.demand)
}

func recordedCauses(c analyzer.ThrottleCauses) throttling {
	return throttling{events: map[Cause]float64{
		CauseCapacity: c.Capacity, CausePartition: c.Partition, CauseOnDemandMax: c.OnDemandMax,
		CauseAccountQuota: c.AccountQuota, CauseConnection: c.Connection,
	}}
}

// refine corrects a recorded cause by the traffic. A table that outruns its warm throughput
// has too few partitions, which AWS records just as it does one hot key.
func refine(recorded, likely Cause) Cause {
	if recorded == CausePartition && likely == CauseSuddenRise {
		return likely
	}
	return recorded
}

// scene holds what is needed to judge the cause of throttling at some time.
type scene struct {
	*subject
	flow *flow
	// replayed is the present capacity in replay, for times when none was recorded.
	replayed analyzer.Series
	// peakSoFar is, for each minute, the highest rate up to it.
	peakSoFar analyzer.Series
	// usual is the median rate.
	usual  float64
	outran float64
}

func (s *subject) sceneOf(f *flow) *scene {
	c := &scene{subject: s, flow: f, peakSoFar: f.consumed.Scaled(1)}
	if lane, err := f.track.Lane(f.present); err == nil && f.present.Min > 0 {
		c.replayed = analyzer.Run(analyzer.AsRecorded, lane)[0].Capacity()
	}
	// Median fails only on empty input, and a flow always has some.
	c.usual, _ = stats.Median(f.metrics.Consumed.Values)
	highest := f.metrics.LookBack.Between(f.metrics.LookBack.Start, f.consumed.Start.Add(-time.Hour)).Peak()
	for minute, rate := range c.peakSoFar.Values {
		highest = max(highest, rate)
		c.peakSoFar.Values[minute] = highest
	}
	return c
}

func (c *scene) likelyCause(from, to time.Time, eventRate float64) Cause {
	f := c.flow
	// A spike that straddles two minutes is throttled in one and mostly counted in the other.
	rate := f.consumed.Between(from.Add(-time.Minute), to).Peak()
	near := func(limit float64) bool { return limit > 0 && rate >= limit*c.NearCapacityPercent/100 }
	provisioned := c.provisionedAt(from)
	switch {
	case near(provisioned) || provisioned > 0 && c.couldHaveBurst(rate, provisioned):
		return CauseCapacity
	case c.indexWasShort(from, to):
		return CauseIndex
	case provisioned > 0:
		return CausePartition
	case near(float64(c.present.Of(f.Part).OnDemandMax.Get(f.direction))):
		return CauseOnDemandMax
	}
	if servedAtOnce := c.servedAtOnce(from); near(servedAtOnce) && rate+eventRate >= servedAtOnce && servedAtOnce < float64(c.quotas.Table.Get(f.direction)) {
		c.outran = max(c.outran, servedAtOnce)
		return CauseSuddenRise
	}
	if quota := float64(c.quotas.Table.Get(f.direction)); near(quota) && rate+eventRate >= quota {
		return CauseTableQuota
	}
	return CausePartition
}

// couldHaveBurst reports whether a coarse period holds enough above the usual traffic to have
// emptied the bank of burst credit, had that come within minutes.
func (c *scene) couldHaveBurst(rate, provisioned float64) bool {
	step := c.flow.metrics.Consumed.Step
	return step > time.Minute && (rate-c.usual)*step.Seconds() >= provisioned*analyzer.Ordinary.BurstSeconds*c.NearCapacityPercent/100
}

// provisionedAt is the capacity at a moment, or zero on-demand. A recorded value is a mean
// that may include the increase which the throttling set off, so the one before counts too.
func (c *scene) provisionedAt(moment time.Time) float64 {
	recorded := c.flow.metrics.Provisioned
	now, before := recorded.At(moment), recorded.At(moment.Add(-recorded.Step))
	switch {
	case now > 0 && before > 0:
		return min(now, before)
	case now > 0:
		return now
	default:
		return c.replayed.At(moment)
	}
}

func (c *scene) indexWasShort(from, to time.Time) bool {
	return c.flow.Index == "" && c.flow.direction == analyzer.Write && c.anyFlow(func(index *flow) bool {
		return index.Index != "" && index.Replica == c.flow.Replica && index.direction == analyzer.Write &&
			index.metrics.Throttles.Between(from.Add(-index.metrics.Throttles.Step+1), to).Peak() > 0
	})
}

// servedAtOnce estimates the on-demand level at a past moment. Today's warm throughput may
// have been raised by that very traffic, unless it is more than any traffic could explain.
func (c *scene) servedAtOnce(moment time.Time) float64 {
	f := c.flow
	estimate := c.estimatedWarm(f, c.peakSoFar.At(moment.Add(-analyzer.RiseWindow)))
	reported := float64(c.present.Of(f.Part).Warm.Get(f.direction))
	if reported > c.estimatedWarm(f, f.highestSeen())*standsOut || reported > 0 && reported < estimate {
		return reported
	}
	return estimate
}
