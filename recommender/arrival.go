package recommender

import (
	"time"

	"tablefit/analyzer"
)

// unseenPeak is a rate that is not in the window, but that capacity has to be ready for.
type unseenPeak struct {
	name string
	rate float64
	// at is when it last came, which tells what a schedule would do about it. Without that,
	// it may come at any time.
	at time.Time
	// gradual means that it builds up slowly enough for auto scaling to follow.
	gradual bool
}

// carriedBy reports whether a capacity can grow to the peak, and holds out until it has.
func (p unseenPeak) carriedBy(capacity analyzer.Capacity, mechanics analyzer.Mechanics) bool {
	lowest, highest := float64(capacity.Min), float64(capacity.Max)
	if !p.at.IsZero() && capacity.Recurs() {
		// subject.check has accepted the schedule.
		minimums, maximums, _ := capacity.Bounds(p.at, p.at.Add(time.Hour))
		lowest, highest = minimums.Peak(), maximums.Peak()
	}
	if capacity.Target == 0 || capacity.NoScaleOut {
		return min(max(lowest, float64(capacity.Standing())), highest) >= p.rate
	}
	return highest >= p.rate && (p.gradual || lowest >= p.rate*coldStartShare(mechanics))
}

// coldStartShare is the share of a steady rate that a minimum must be to carry its arrival.
func coldStartShare(mechanics analyzer.Mechanics) float64 {
	steady := analyzer.Series{Step: time.Hour, Values: []float64{1}}
	return analyzer.ColdStartNeed(steady, mechanics).Values[0]
}
