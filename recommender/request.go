package recommender

import (
	"cmp"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
)

// Request is what the owner asks of one table's advice.
type Request struct {
	Thresholds Thresholds
	// PinnedMode, if set, is the only mode that may be advised.
	PinnedMode analyzer.Mode
	Peaks      []Peak
	// Posture is Balanced unless it is set.
	Posture advice.Posture
	// Zone is the IANA zone whose clocks the traffic follows, or nil if that is not known.
	Zone *time.Location
	// Ignored is traffic that will not come again. Its UTC clock is read in the table's zone.
	Ignored analyzer.Spans
	// Days lengthens the history, if it is more than five weeks.
	Days int
	// NoFailover means that no replica has to be ready to take over another's reads.
	NoFailover bool
	// Unshown leaves out the tradeoff, the statistics and the charts, on which no other table's advice depends.
	Unshown bool
}

// Peak is a launch or a sale that the owner has announced, as rates or as a multiple.
type Peak struct {
	// Rate is the table's expected traffic in units per second. Zero announces nothing.
	Rate analyzer.PerDirection[float64]
	// Multiple scales today's peak of the table and of every index, in each direction
	// that has no Rate.
	Multiple float64
	// At is when the peak begins. Without it, the peak may come at any time.
	At time.Time
	// Local means that At was given without an offset. Its UTC clock is then read in the table's zone.
	Local bool
}

// in settles a local time, now that the table's zone is known. That may be nil.
func (p Peak) in(zone *time.Location) Peak {
	if p.Local {
		p.At, p.Local = clockIn(p.At, zone), false
	}
	return p
}

func clockIn(at time.Time, zone *time.Location) time.Time {
	at = at.UTC()
	return time.Date(at.Year(), at.Month(), at.Day(), at.Hour(), at.Minute(), at.Second(), 0, cmp.Or(zone, time.UTC)).UTC()
}

// HighestTarget is, when cautious, the 70% that AWS recommends.
func HighestTarget(p advice.Posture) float64 {
	if p == advice.Cautious {
		return 70
	}
	return 90
}

// budgetOf is the share of demand that may be refused in a harder week. With none, one spike sets the minimum
// for weeks. A fortnight allows half of what the backtest counts as harm. A longer history is that of a table which
// is scanned again and again, where each throttle also costs a change: the lower figure scored best there.
func budgetOf(posture advice.Posture, history time.Duration) float64 {
	switch {
	case posture == advice.Cautious:
		return 0
	case history < 3*analyzer.Week:
		return 0.0005
	default:
		return 0.00018
	}
}
