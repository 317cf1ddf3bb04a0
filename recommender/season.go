package recommender

import (
	"slices"
	"time"

	"tablefit/analyzer"
	"tablefit/human"
)

const (
	quarterDays, yearDays = 91, 365
	// A season is awaited from seasonAhead days before its date, and until seasonSlip days after it,
	// since sales and closings keep to their weekday.
	seasonAhead, seasonSlip = 30, 7
	// seasonFactor is how far its day must stand above the usual one, which is that of seasonAround days either side.
	seasonFactor, seasonAround = 2, 28
)

// comingSeason looks a quarter and a year back, where only the days' totals are known, for a day that stood
// out as none in the history does. It takes two quarters running to tell a season from a one-off.
func comingSeason(p *Profile) (why string, until time.Time) {
	for _, d := range p.Dimensions {
		quarter, year := p.busiestDay(d, quarterDays), p.busiestDay(d, yearDays)
		if p.busiestDay(d, 2*quarterDays).factor < seasonFactor {
			quarter = busyDay{}
		}
		recent := d.Demand.DayMeans()
		for _, season := range []busyDay{quarter, year} {
			if season.factor >= seasonFactor && season.factor*analyzer.Median(recent) > analyzer.StandsOut*(analyzer.Series{Values: recent}).Peak() {
				day := d.Hours.End().Add(analyzer.Day/2 - days(float64(season.daysAgo)))
				return human.Say("On %v, %v ran at %v times their usual rate. That may come again soon, and a day's total "+
						"does not tell its height, so no new capacity is advised until then.", human.Date(day), d, season.factor),
					day.AddDate(0, 0, season.cycle+seasonSlip)
			}
		}
	}
	return "", until
}

// busyDay is a day that was a factor above the usual one, and may come again after a cycle of days.
type busyDay struct {
	daysAgo, cycle int
	factor         float64
}

// busiestDay sets the coming weeks of a cycle ago against the four weeks on either side, so that
// neither growth nor a weekly job is a season. It is the zero value if the days do not reach a week before them.
func (p *Profile) busiestDay(d *Dimension, cycle int) busyDay {
	first, end := len(d.Days)-cycle-seasonSlip, len(d.Days)-cycle+seasonAhead
	if first = max(first, 7); first >= end {
		return busyDay{}
	}
	highest := slices.Max(d.Days[first:end])
	day := busyDay{daysAgo: len(d.Days) - first - slices.Index(d.Days[first:end], highest), cycle: cycle}
	before, after := d.Days[max(0, first-seasonAround):first], d.Days[end:end+seasonAround]
	usual, weekly := max(analyzer.Median(before), analyzer.Median(after)), min(slices.Max(before), slices.Max(after))
	if usual > 0 && highest > analyzer.StandsOut*weekly && p.MattersToBill(d, highest-usual) {
		day.factor = highest / usual
	}
	return day
}
