package payoff

import (
	"slices"
	"time"

	"tablefit/analyzer"
	"tablefit/recommender"
	"tablefit/recommender/record"
)

// datedWithin is how close the bounds of a change have to lie to count as its date.
const datedWithin = 2 * time.Hour

// dateChange brackets a change between the last sign of the earlier settings and the first sign of the
// current ones. It gives the later bound, so that what the earlier settings refused is never blamed on the
// change, and the earlier one too unless they are close.
func dateChange(p *recommender.Profile, before analyzer.Settings, openAt time.Time) (after, at time.Time) {
	if switched := p.Table.LastWentOnDemand; before.Mode != p.Current.Mode && !p.IsProvisioned() &&
		switched.After(openAt) {
		return time.Time{}, switched
	}
	var changed recommender.Dimensions
	after, at = openAt, p.At
	for _, d := range p.Dimensions {
		if !d.In(&before).Equal(d.Current) {
			changed, after = append(changed, d), analyzer.Latest(after, lastSignOfOtherSettings(d))
		}
	}
	for _, d := range changed {
		// AWS dates a new scaling target or policy. That is the change, unless the record shows a later one.
		if made := d.Metrics.ScalingChanged; made.After(openAt) && after.Sub(made) <= datedWithin {
			return time.Time{}, analyzer.Latest(made, after)
		}
		if sign := record.FirstSignAgainst(&d.Flow, *d.In(&before), after); !sign.IsZero() && sign.Before(at) {
			at = sign
		}
	}
	if at = analyzer.Latest(at, after); at.Equal(p.At) && after.After(openAt) && p.At.Sub(after) >= record.Shortest {
		// The earlier settings could have made the record since, but they left their last mark here.
		return time.Time{}, after
	}
	if at.Sub(after) <= datedWithin {
		after = time.Time{}
	}
	return after, at
}

// lastSignOfOtherSettings is zero if the current settings could have made the whole record.
func lastSignOfOtherSettings(d *recommender.Dimension) time.Time {
	recorded := d.Metrics.Provisioned
	if d.Current.Min == 0 {
		for i, units := range slices.Backward(recorded.Values) {
			if units > 0 {
				return recorded.Time(i + 1)
			}
		}
	} else if d.Record.Since.After(d.Metrics.Consumed.Start) {
		return d.Record.Since
	}
	return time.Time{}
}
