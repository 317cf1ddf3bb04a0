package analyzer

import (
	"math"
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
	// LongRun is the change in a week, over the whole look-back. It equals Weekly when
	// there is no more history than that.
	LongRun float64
	// Latest compares the last two days with the same days a week before. It sees a
	// sudden start or stop that Weekly, being a median, ignores.
	Latest float64
}

// steepestWeekly bounds a factor, because traffic that starts from nothing has none.
const steepestWeekly = 10

// TrendOf measures the trend. It compares each day with the same weekday a week before
// and takes the median, so neither a weekend nor one flash crowd reads as growth. With
// 4 to 9 days it has to compare neighbouring days, and believes only a steady climb or fall.
func TrendOf(m Metrics) Trend {
	days := dailyMeans(m.History())
	ratios := ratiosAtLag(days, 7)
	if len(ratios) < 3 {
		return shortTrend(days)
	}
	last := len(days) - 1
	return Trend{
		Known:   true,
		Weekly:  median(ratios[max(0, len(ratios)-7):]),
		LongRun: median(ratios),
		Latest:  boundedRatio(days[last]+days[last-1], days[last-7]+days[last-8]),
	}
}

func shortTrend(days []float64) Trend {
	if len(days) < 4 {
		return Trend{Weekly: 1, LongRun: 1, Latest: 1}
	}
	ratios := ratiosAtLag(days, 1)
	var rises, falls int
	for _, ratio := range ratios {
		if ratio > 1 {
			rises++
		} else if ratio < 1 {
			falls++
		}
	}
	weekly := 1.0
	if rises == len(ratios) || falls == len(ratios) {
		weekly = boundedRatio(math.Pow(median(ratios), 7), 1)
	}
	last := len(days) - 1
	return Trend{Known: true, Weekly: weekly, LongRun: weekly, Latest: boundedRatio(days[last]+days[last-1], days[0]+days[1])}
}

// History is consumption by the hour, as far back as it is known.
func (m Metrics) History() Series {
	recent := m.Consumed.Means(time.Hour)
	earlier := m.LookBack.Between(m.LookBack.Start, recent.Start)
	if !earlier.Known() || earlier.Step != recent.Step || !earlier.End().Equal(recent.Start) {
		return recent
	}
	values := append(append(make([]float64, 0, len(earlier.Values)+len(recent.Values)), earlier.Values...), recent.Values...)
	return Series{Start: earlier.Start, Step: earlier.Step, Values: values}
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

func dailyMeans(s Series) []float64 {
	var means []float64
	for _, day := range s.Days() {
		means = append(means, day.Mean())
	}
	return means
}

func ratiosAtLag(values []float64, lag int) []float64 {
	var ratios []float64
	for i := lag; i < len(values); i++ {
		ratios = append(ratios, boundedRatio(values[i], values[i-lag]))
	}
	return ratios
}

func boundedRatio(now, before float64) float64 {
	if now == before {
		return 1
	}
	return min(max(now/before, 1.0/steepestWeekly), steepestWeekly)
}

func median(values []float64) float64 {
	// The only error is empty input, which every caller rules out.
	middle, _ := stats.Median(values)
	return middle
}
