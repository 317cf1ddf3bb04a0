package changes

import (
	"tablefit/advice"
	"tablefit/analyzer"
)

// statsOf is nil for traffic that was not observed.
func statsOf(advised advice.Recommendation, d dimension) *analyzer.Stats {
	if d.Part == (analyzer.Part{}) {
		return advised.Stats.Get(d.direction)
	}
	for _, part := range advised.Parts {
		if part.Part == d.Part {
			return part.Stats.Get(d.direction)
		}
	}
	return nil
}

// forAnyHour is capacity that can be set at any time of day without throttling. The capacity
// that the scan found suited only the moment of the scan, which may have been a quiet night.
// Only a policy that scales in would bring a higher figure back down.
func (c change) forAnyHour(d dimension) int {
	if stats := c.stats(d); stats != nil && d.to.Target > 0 && !d.to.NoScaleIn {
		d.to.Units = max(d.to.Standing(), analyzer.UnitsFor(stats.Peak, 100))
	}
	return d.to.Standing()
}

// startAtPeak is for a return to auto scaling.
func (c *change) startAtPeak() {
	for _, d := range c.dimensions() {
		if c.goesProvisioned() && d.to.Target > 0 {
			c.to.Of(d.Part).At(d.direction).Units = c.forAnyHour(d)
		}
	}
}
