package throttling

import (
	"cmp"
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
)

// clues are what the cause of a flow's throttling at some time can be inferred from.
type clues struct {
	*analyzer.Flow
	observation *analyzer.Observation
	served      analyzer.Series
	// replayed is the current capacity in replay, for times when none was recorded.
	replayed analyzer.Series
	// peakSoFar is, for each minute, the highest rate up to it.
	peakSoFar  analyzer.Series
	medianRate float64
	// nearShare is the utilisation from which a limit counts as reached.
	nearShare float64
}

func cluesFor(observation *analyzer.Observation, f *analyzer.Flow, served analyzer.Series, nearShare float64) clues {
	c := clues{
		Flow: f, observation: observation, served: served, peakSoFar: served.Scaled(1), nearShare: nearShare,
		medianRate: analyzer.Median(f.Metrics.Consumed.Values),
	}
	if load, err := analyzer.NewDemand(served).Under(f.Current); err == nil && f.Current.Min > 0 {
		c.replayed = analyzer.Run(analyzer.AsRecorded, load)[0].Capacity()
	}
	highest := f.Metrics.LookBack.Between(f.Metrics.LookBack.Start, served.Start.Add(-time.Hour)).Peak()
	for minute, rate := range c.peakSoFar.Values {
		highest = max(highest, rate)
		c.peakSoFar.Values[minute] = highest
	}
	return c
}

func (c clues) likelyCause(from, to time.Time, eventRate float64) advice.Cause {
	// A spike that straddles two minutes is throttled in one and mostly counted in the other.
	rate := c.served.Between(from.Add(-time.Minute), to).Peak()
	near := func(limit float64) bool { return limit > 0 && rate >= limit*c.nearShare }
	passed := func(limit float64) bool { return near(limit) && rate+eventRate >= limit }
	provisioned, quota := c.provisionedAt(from), float64(c.Quota)
	switch {
	case near(provisioned) || provisioned > 0 && c.couldHaveBurst(rate, provisioned):
		return advice.CauseCapacity
	case c.indexWasShort(from, to):
		return advice.CauseIndex
	case provisioned > 0:
		return belowLimit(rate, provisioned)
	case near(float64(c.OnDemandMax)):
		return advice.CauseOnDemandMax
	}
	warm := c.warmAt(from)
	if passed(warm) && warm < quota {
		return advice.CauseSuddenRise
	}
	if passed(quota) {
		return advice.CauseTableQuota
	}
	return belowLimit(rate, warm)
}

// burstableShare is the utilisation from which a minute's requests, bunched into its first six
// seconds, would pass a limit.
const burstableShare = 0.1

// belowLimit is the cause of throttling at a rate that is, over its minute, well within a limit.
func belowLimit(rate, limit float64) advice.Cause {
	if rate >= limit*burstableShare {
		return advice.CauseHotKeyOrBurst
	}
	return advice.CausePartition
}

// couldHaveBurst reports whether a coarse period holds enough above the usual traffic to have
// emptied the bank of burst credit, had that come within minutes.
func (c clues) couldHaveBurst(rate, provisioned float64) bool {
	step, bank := c.Metrics.Consumed.Step, provisioned*analyzer.Documented.BurstSeconds
	return step > time.Minute && (rate-c.medianRate)*step.Seconds() >= bank*c.nearShare
}

// provisionedAt is the capacity at a moment, or zero on-demand.
func (c clues) provisionedAt(moment time.Time) float64 {
	return cmp.Or(recordedCapacityAt(c.Metrics, moment), c.replayed.At(moment))
}

// recordedCapacityAt is zero without a record. A recorded value may include the increase which
// the throttling set off, so the one before counts too.
func recordedCapacityAt(m analyzer.Metrics, moment time.Time) float64 {
	step := m.Provisioned.Step
	if moment.Before(m.Consumed.Start) {
		step = max(step, time.Hour)
	}
	now, before := m.Provisioned.At(moment), m.Provisioned.At(moment.Add(-step))
	return min(now, cmp.Or(before, now))
}

func (c clues) indexWasShort(from, to time.Time) bool {
	return c.Index == "" && c.Direction == analyzer.Write &&
		slices.ContainsFunc(c.observation.Traffic, func(other analyzer.Traffic) bool {
			return other.Index != "" && other.Replica == c.Replica && other.Write.Throttles.Overlapping(from, to).Peak() > 0
		})
}

// warmAt estimates the warm throughput at a past moment. Today's may have been raised by that
// very traffic, unless it is more than any traffic could explain.
func (c clues) warmAt(moment time.Time) float64 {
	estimate := c.EstimatedWarm(c.peakSoFar.At(moment.Add(-analyzer.RiseWindow)))
	reported, explained := float64(c.Warm), c.EstimatedWarm(c.HighestSeen)
	if reported > explained*analyzer.StandsOut || reported > 0 && reported < estimate {
		return reported
	}
	return estimate
}
