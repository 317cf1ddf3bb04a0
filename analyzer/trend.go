package analyzer

import (
	"math"
	"slices"
	"time"

	"github.com/montanaflynn/stats"
)

// Lengths of time that traffic repeats over.
const (
	Day  = 24 * time.Hour
	Week = 7 * Day
)

// Trend is how traffic is moving, as factors: 1 is level, 2 is doubling.
type Trend struct {
	Known bool
	// Weekly is the change in a week, over the last two weeks.
	Weekly float64
	// LongRun is the same over the whole look-back.
	LongRun float64
}

const (
	// NoticeableGrowth tells growth from the wobble of level traffic.
	NoticeableGrowth = 1.05
	// mostGrowth caps how far a trend is followed. Two weeks of history cannot tell steep
	// exponential growth from linear, and past two doublings they differ more than they agree.
	mostGrowth = 4
)

// WeeklyGrowth believes the steeper of the recent and the long trend, and is never below 1.
func (t Trend) WeeklyGrowth() float64 {
	return max(t.Weekly, t.LongRun, 1)
}

// Growth is the factor by which traffic will have risen in some days.
func (t Trend) Growth(days float64) float64 {
	return min(math.Pow(t.WeeklyGrowth(), days/7), mostGrowth)
}

// StraightGrowth continues today's slope without compounding it. Only so much is certain
// enough to call a working table at risk.
func (t Trend) StraightGrowth(days float64) float64 {
	return min(1+math.Log(t.WeeklyGrowth())*days/7, mostGrowth)
}

// shortestTrend is the fewest days that a working week's rise cannot fill.
const shortestTrend = 6

// TrendOf measures the trend. It compares each day with the same weekday a week before and
// takes the median, so neither a weekend nor one flash crowd reads as growth.
func TrendOf(history Series) Trend {
	means := history.DayMeans()
	trend := Trend{Weekly: 1, LongRun: 1}
	if len(means) < shortestTrend {
		return trend
	}
	trend.Known = true
	trend.Weekly = weeklyChange(lastOf(means, 14), 7)
	trend.LongRun = trend.Weekly
	if len(means) >= 21 {
		trend.LongRun = weeklyChange(means, len(means))
		// Traffic that is only back at a level that it had, before a holiday or in a job's last run, is not growing.
		before := 0.0
		for end := 7; end <= len(means)-14; end++ {
			before = max(before, Median(means[end-7:end]))
		}
		if before > 0 {
			most := max(Median(lastOf(means, 7))/before, 1)
			if trend.Weekly = min(trend.Weekly, most); most < NoticeableGrowth {
				trend.LongRun = min(trend.LongRun, most)
			}
		}
	}
	return trend
}

// weeklyChange is the median change in a week, as far as the last few changes from one day
// to the next bear it out. One step between two level weeks has the same weekly ratios as
// steady growth, but its days do not move.
func weeklyChange(days []float64, recent int) float64 {
	weekly, daily := ratiosAtLag(days, 7), lastOf(ratiosAtLag(days, 1), recent)
	if len(daily) < shortestTrend-1 {
		return 1
	}
	if len(weekly) < 3 {
		// Without a second week to compare, only a climb or a fall on every day is believed.
		if slices.Min(daily) > 1 || slices.Max(daily) < 1 {
			return math.Pow(Percentile(daily, 50), 7)
		}
		return 1
	}
	// These percentiles leave room for noise, yet stay clear of the jumps into and out of a weekend.
	lowest, highest := min(Percentile(daily, 30), 1), max(Percentile(daily, 70), 1)
	return min(max(Percentile(weekly, 50), math.Pow(lowest, 7)), math.Pow(highest, 7))
}

// ratiosAtLag leaves out idle days: an outage or a launch says nothing about a rate of growth.
func ratiosAtLag(values []float64, lag int) []float64 {
	var ratios []float64
	for i := lag; i < len(values); i++ {
		if values[i] > 0 && values[i-lag] > 0 {
			ratios = append(ratios, min(max(values[i]/values[i-lag], 1/steepestRatio), steepestRatio))
		}
	}
	return ratios
}

// steepestRatio keeps a day with almost no traffic from giving a ratio that overflows.
const steepestRatio = 100.0

func lastOf(values []float64, count int) []float64 {
	return values[max(0, len(values)-count):]
}

// Days cuts a series into whole days that end where it ends, oldest first.
func (s Series) Days() []Series {
	days := make([]Series, s.Span()/Day)
	for i := range days {
		from := s.End().Add(-time.Duration(len(days)-i) * Day)
		days[i] = s.Between(from, from.Add(Day))
	}
	return days
}

// DayMeans is the mean of each of the Days.
func (s Series) DayMeans() []float64 {
	days := Series{Step: Day, Values: make([]float64, s.Span()/Day)}
	days.Start = s.End().Add(-days.Span())
	for i, day := range s.During(days) {
		days.Values[i] = day.Mean()
	}
	return days.Values
}

// Percentile is zero for no values.
func Percentile(values stats.Float64Data, percent float64) float64 {
	if value, err := stats.Percentile(values, percent); err == nil {
		return value
	}
	return 0
}

// Median is zero for no values.
func Median(values []float64) float64 {
	return Percentile(values, 50)
}
