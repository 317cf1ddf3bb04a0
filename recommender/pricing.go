package recommender

import (
	"math"
	"slices"
	"time"

	"tablefit/analyzer"
)

// Pricing is the end of a history that best stands for the month to come.
type Pricing struct {
	// PricedFrom is where it begins, and PricedMean its mean demand.
	PricedFrom time.Time
	PricedMean float64
	// Level is where traffic stands now, and HighestLevel the most that a month of it may come to, as
	// factors of that mean. A saving has to hold at these too.
	Level, HighestLevel float64
}

const (
	fortnight = 2 * analyzer.Week
	month     = 30 * analyzer.Day
	// recentDays tell the level that traffic is at now.
	recentDays = 3 * analyzer.Day
)

// newLevel is how far apart two weeks' median days must be for the first to say nothing of the next.
const newLevel = 1.5

// pricingOf takes a month for traffic that repeats by the month. Other traffic is priced on two weeks, since a
// month would be slow to follow it, or on the last days if they are at a new level.
func pricingOf(h History) Pricing {
	demand, span := h.Demand.Series, fortnight
	days := h.Hours.DayMeans()
	cycle, monthly := monthlyCycle(days)
	if monthly {
		span = cycle
	} else if len(days) >= 10 {
		last, before := analyzer.Median(days[len(days)-7:]), analyzer.Median(days[max(0, len(days)-14):len(days)-7])
		if max(last, before) > newLevel*min(last, before) {
			// The week may open with days of the old level.
			old := slices.IndexFunc(days[len(days)-7:], func(day float64) bool { return math.Abs(day-last) <= math.Abs(day-before) })
			span = analyzer.Week - time.Duration(old)*analyzer.Day
		}
	}
	priced := demand.Last(span)
	p := Pricing{PricedFrom: priced.Start, PricedMean: priced.Mean(), Level: 1, HighestLevel: 1}
	if monthly {
		return p
	}
	// Traffic has moved only if the same weekdays a week before show it too, so that a weekend is no fall.
	const trickle = 1e-6
	weekAgo := demand.End().Add(-analyzer.Week)
	for _, recent := range []time.Duration{recentDays, analyzer.Day} {
		now, before := demand.Last(recent).Mean(), demand.Between(weekAgo.Add(-recent), weekAgo)
		if before.Known() && p.PricedMean > 0 {
			level := analyzer.Median([]float64{1, now / p.PricedMean, (now + trickle) / (before.Mean() + trickle)})
			// One day has to have moved much further, since it may be a holiday.
			if recent == recentDays || max(level, 1/level) > 2*newLevel {
				p.Level = level
			}
		}
	}
	// A job that has run once may be a monthly one. A level that held for most of the month was no job.
	highest, whole := priced.Last(analyzer.Week).Mean(), demand.Last(month)
	if analyzer.Median(whole.DayMeans()) <= analyzer.StandsOut*p.PricedMean {
		highest = max(highest, whole.Since(h.Left).Mean())
	}
	if p.PricedMean == 0 && highest > 0 {
		p.PricedFrom, p.PricedMean = whole.Start, whole.Mean()
	} else if highest > 0 {
		p.HighestLevel = max(1, p.Level, highest/p.PricedMean)
	}
	return p
}

// monthlyCycle is the length of month by which the days repeat, if the month before foretells the last one
// clearly better than a quiet week does.
func monthlyCycle(days []float64) (cycle time.Duration, repeats bool) {
	days = days[max(0, len(days)-63):]
	unusual := make([]float64, len(days))
	for weekday := range min(7, len(days)) {
		var same []float64
		for day := weekday; day < len(days); day += 7 {
			same = append(same, days[day])
		}
		quiet := analyzer.Percentile(same, 25)
		for day := weekday; day < len(days); day += 7 {
			unusual[day] = days[day] - quiet
		}
	}
	meanMiss := func(first int, miss func(day int) float64) float64 {
		first = max(first, len(days)-30)
		total := 0.0
		for day := first; day < len(days); day++ {
			total += math.Abs(miss(day))
		}
		return total / float64(len(days)-first)
	}
	byWeek := meanMiss(0, func(day int) float64 { return unusual[day] })
	// Under this, the choice of days hardly moves the price.
	if byWeek < 0.02*(analyzer.Series{Values: days}).Mean() {
		return 0, false
	}
	best := byWeek / 2
	for _, length := range []int{30, 31, 29, 28} {
		if length >= len(days) {
			continue
		}
		// Another length has to do clearly better than the first that fits.
		if miss := meanMiss(length, func(day int) float64 { return unusual[day] - unusual[day-length] }); miss < best {
			best, cycle = miss/2, time.Duration(length)*analyzer.Day
		}
	}
	return cycle, cycle > 0
}

// Priced is the part of one of the dimension's series that its costs are worked out on.
func (p Pricing) Priced(series analyzer.Series) analyzer.Series {
	return series.Since(p.PricedFrom.Truncate(series.Step))
}
