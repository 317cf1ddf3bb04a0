package advice

import (
	"slices"
	"time"

	"tablefit/analyzer"
)

// Chart is what a report draws of one part's traffic in one direction.
type Chart struct {
	analyzer.Part
	Direction analyzer.Direction
	// Resolution is the step of the data that the chart was made from.
	Resolution time.Duration
	// Peak and PeakAt are those of the statistics: the highest rate consumed.
	Peak   float64
	PeakAt time.Time
	// Outside is the highest peak to allow for that is not in the window. Its rate is zero without one.
	Outside OutsidePeak
	// Recorded means that the current capacity is CloudWatch's record and not a replay.
	Recorded bool
	// Plots begins with the whole window, in long steps. Close-ups follow, in the shortest steps that fit.
	Plots []Plot
	// Stretches counts the stretches of throttling, with a close-up or not. They are recorded
	// incidents unless Replayed, which means that only the replay of the current settings has any.
	Stretches int
	Replayed  bool
	// Heat is the mean rate consumed in each hour of the week, from the window's first hour on.
	// It is shorter than a week if the window is.
	Heat Trace
}

// OutsidePeak is a peak that the window does not show. At is zero if it has no date.
type OutsidePeak struct {
	Kind OutsideKind
	Rate float64
	At   time.Time
}

// OutsideKind says how a peak outside the window is known.
type OutsideKind string

// The kinds of peak outside the window.
const (
	AnnouncedPeak OutsideKind = "announced"
	ProjectedPeak OutsideKind = "projected"
	PastPeak      OutsideKind = "earlier"
)

// Plot is one stretch of a chart. Rates and capacities are the highest in each step.
type Plot struct {
	// ThrottledAt is when the throttling in a close-up began. It is zero in any other plot.
	ThrottledAt time.Time
	// Consumed and Demand are rates. Demand adds an estimate of the requests that were refused for
	// want of capacity, and has no values if there were none.
	Consumed, Demand Trace
	// Current and Recommended are counts of capacity units, with zero where none was recorded. They
	// have no values on-demand, and Recommended has none if the capacity is to stay as it is.
	Current, Recommended Trace
	// Throttles counts the events that CloudWatch recorded, and RefusedMinutes the minutes in which
	// the replay of the current settings refused traffic. Each has no values if it would be all zeros.
	Throttles, RefusedMinutes Trace
}

// withoutAdvice is the same chart for a table that is to stay as it is.
func (c Chart) withoutAdvice() Chart {
	c.Plots = slices.Clone(c.Plots)
	for i := range c.Plots {
		c.Plots[i].Recommended = Trace{}
	}
	return c
}
