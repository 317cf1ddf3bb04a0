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
	// Fell means that the last week was far quieter than the one before. That may be a holiday.
	Fell bool
}

const (
	fortnight = 2 * analyzer.Week
	month     = 30 * analyzer.Day
	// recentDays tell the level that traffic is at now.
	recentDays = 3 * analyzer.Day
)

// newLevel is how far apart two weeks' median days must be for the first to say nothing of the next.
const newLevel = 1.5

// pricingOf takes whole cycles of traffic that comes and goes. Other traffic is priced on two weeks, since a
// month would be slow to follow it, or on the last days if they are at a new level.
func pricingOf(h History) Pricing {
	var p Pricing
	demand, span, days := h.Demand.Series, fortnight, h.Hours.DayMeans()
	longRun, recurs := longRunMean(days)
	if recurs {
		span = spanWithMean(demand, longRun)
	} else if len(days) >= 10 {
		week := days[len(days)-7:]
		last, before := analyzer.Median(week), analyzer.Median(days[max(0, len(days)-14):len(days)-7])
		// The week may open with days of the old level.
		old := slices.IndexFunc(week, func(day float64) bool { return math.Abs(day-last) <= math.Abs(day-before) })
		p.Fell = before > newLevel*last
		// A long weekend is no lower than the weekend before.
		everyDay := true
		for day := max(len(days)-7+old, 7); day < len(days); day++ {
			everyDay = everyDay && analyzer.StandsOut*days[day] <= days[day-7]
		}
		if last > newLevel*before || p.Fell && (old == 0 || everyDay) {
			span = analyzer.Week - time.Duration(old)*analyzer.Day
		}
	}
	priced, whole := demand.Last(span), demand.Last(month)
	highest := priced.Last(analyzer.Week).Mean()
	if recurs {
		highest = 0
	} else if analyzer.Median(whole.DayMeans()) <= analyzer.StandsOut*priced.Mean() {
		// A job that has run once may be a monthly one. A level that held for most of the month was no job.
		highest = max(highest, whole.Since(h.Left).Mean())
	}
	if priced.Mean() == 0 && highest > 0 {
		priced = whole
	}
	p.PricedFrom, p.PricedMean, p.Level, p.HighestLevel = priced.Start, priced.Mean(), 1, 1
	if p.PricedMean == 0 {
		return p
	}
	// Between its runs, a job has not gone away.
	if p.Level = levelNow(demand, p.PricedMean); recurs {
		p.Level = max(p.Level, 1)
	}
	p.HighestLevel = max(1, p.Level, highest/p.PricedMean)
	return p
}

// levelNow is the last days' rate as a factor of a mean, as far as the same weekdays a week before bear that out.
// So a weekend is no fall.
func levelNow(demand analyzer.Series, mean float64) float64 {
	const trickle = 1e-6
	level, weekAgo := 1.0, demand.End().Add(-analyzer.Week)
	for _, recent := range []time.Duration{recentDays, analyzer.Day} {
		now, before := demand.Last(recent).Mean(), demand.Between(weekAgo.Add(-recent), weekAgo)
		moved := analyzer.Median([]float64{1, now / mean, (now + trickle) / (before.Mean() + trickle)})
		// One day has to have moved much further, since it may be a holiday.
		if before.Known() && (recent == recentDays || max(moved, 1/moved) > 2*newLevel) {
			level = moved
		}
	}
	return level
}

// spanWithMean is the end of the demand whose mean is nearest a rate, and so has busy and quiet days in their
// true proportion. Of those that are about as near, it is the one nearest a month.
func spanWithMean(demand analyzer.Series, mean float64) time.Duration {
	best, least, total := demand.Span(), math.Inf(1), 0.0
	for hour := 1; hour*60 <= len(demand.Values); hour++ {
		total += analyzer.Series{Values: demand.Values[len(demand.Values)-hour*60:][:60]}.Mean()
		span := time.Duration(hour) * time.Hour
		miss := max(math.Abs(total/float64(hour)/mean-1), 0.015) + 1e-3*math.Abs(float64(span-month)/float64(month))
		if span >= analyzer.Week && miss < least {
			best, least = span, miss
		}
	}
	return best
}

// Priced is the part of one of the dimension's series that its costs are worked out on.
func (p Pricing) Priced(series analyzer.Series) analyzer.Series {
	return series.Since(p.PricedFrom.Truncate(series.Step))
}
