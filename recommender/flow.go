package recommender

import (
	"math"
	"time"

	"tablefit/analyzer"
)

// flow is one part's traffic in one direction, with all that has been worked out about it.
type flow struct {
	analyzer.Part
	direction analyzer.Direction
	metrics   analyzer.Metrics
	// present is the zero Capacity on-demand.
	present analyzer.Capacity
	// observed is false for a direction that a file leaves out. Its series are then zeros.
	observed bool
	// consumed is in minutes. demand adds the requests that were refused for want of capacity,
	// and track replays it.
	consumed, demand analyzer.Series
	track            analyzer.Track
	trend            analyzer.Trend
	// shift is a step in level that matters to the bill, and pricedFrom where costs begin
	// because of it.
	shift      analyzer.Shift
	pricedFrom time.Time
	throttling throttling
	earlier    earlierPeak
	announced  announcedPeak
}

func newFlow(traffic analyzer.Traffic, direction analyzer.Direction, present analyzer.Capacity) *flow {
	f := &flow{Part: traffic.Part, direction: direction, metrics: traffic.Get(direction), present: present}
	f.observed = f.metrics.Consumed.Known()
	if !f.observed {
		other := traffic.Read.Consumed
		if direction == analyzer.Read {
			other = traffic.Write.Consumed
		}
		f.metrics.Consumed = other.Scaled(0)
	}
	f.consumed = f.metrics.Consumed.Minutes()
	f.demand, f.track = f.consumed, analyzer.NewTrack(f.consumed)
	f.trend = analyzer.TrendOf(f.metrics)
	f.earlier = findEarlierPeak(f.metrics)
	return f
}

// String names the flow for a sentence: "reads", or "writes on index by-user".
func (f *flow) String() string {
	name := string(f.direction) + "s"
	if f.Index != "" {
		name += " on index " + f.Index
	}
	if f.Replica != "" {
		name += " in " + f.Replica
	}
	return name
}

func (f *flow) in(settings *analyzer.Settings) *analyzer.Capacity {
	return settings.Of(f.Part).At(f.direction)
}

func (f *flow) finding(kind Kind, severity Severity, summary, remedy string) Finding {
	return Finding{Kind: kind, Severity: severity, Part: f.Part, Direction: f.direction, Summary: summary, Remedy: remedy}
}

// mostGrowth caps how far a trend is followed. Two weeks of history cannot tell steep
// exponential growth from linear, and past two doublings they differ more than they agree.
const mostGrowth = 4

// growth is the factor by which traffic will have risen in some days, and never below 1.
func (f *flow) growth(days float64) float64 {
	return min(math.Pow(f.weeklyGrowth(), days/7), mostGrowth)
}

// peakGrowth is growth for sizing, which also follows peaks that grow faster than the mean.
func (f *flow) peakGrowth(days float64) float64 {
	return max(f.growth(days), min(math.Pow(f.trend.Peaks, days/7), mostGrowth))
}

// straightGrowth continues today's slope without compounding it. Only so much is certain
// enough to call a working table at risk.
func (f *flow) straightGrowth(days float64) float64 {
	return min(1+math.Log(f.weeklyGrowth())*days/7, mostGrowth)
}

// weeklyGrowth believes the steeper of the recent and the long trend.
func (f *flow) weeklyGrowth() float64 {
	return max(f.trend.Weekly, f.trend.LongRun, 1)
}

// suddenShift is how far the last two days must lie from the same days a week before, up or
// down, to count as a new level and not as an odd day.
const suddenShift = 1.5

// outlook gives the lowest and highest level that traffic may be at in some days, as factors
// of the mean that costs are worked out on. Advice to save money has to hold at these too.
func (f *flow) outlook(days float64) (low, high float64) {
	mean := f.priced(f.consumed).Mean()
	if mean == 0 {
		return 1, 1
	}
	lastWeek, lastDays := f.last(analyzer.Week).Mean(), f.last(2*analyzer.Day).Mean()
	low = lastWeek * math.Pow(min(f.trend.Weekly, f.trend.LongRun, 1), days/7)
	high = lastWeek * f.growth(days)
	if f.trend.Latest < 1/suddenShift {
		low = min(low, lastDays)
	}
	if f.trend.Latest > suddenShift {
		high = max(high, lastDays)
	}
	return min(low/mean, 1), max(high/mean, 1)
}

func (f *flow) last(span time.Duration) analyzer.Series {
	return f.demand.Between(f.demand.End().Add(-span), f.demand.End())
}

// highestSeen is the highest rate of the window or of the look-back.
func (f *flow) highestSeen() float64 {
	return max(f.consumed.Peak(), f.metrics.LookBack.Peak())
}
