package fleet

import (
	"math"
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender"
)

const (
	fortnightDays = 14
	// A trend compares levels of trendDays each, which lie trendGapDays apart or more.
	trendDays, trendGapDays = 28, 56
	// Traffic is going away if its level is under newLow of the lowest before it, or under halved
	// of where it just was, or if its last two days are under suddenLow of its quietest.
	newLow, halved, suddenLow = 0.9, 0.5, 0.6
)

// HistoriesOf judges each dimension by itself, so that an old table cannot vouch for a new index,
// nor its reads for writes that have stopped.
func HistoriesOf(p *recommender.Profile) []advice.History {
	table := p.Dimensions[0].Hours
	end := table.End()
	start := end.Add(-fortnightDays * analyzer.Day)
	if first := table.Start; first.After(start) {
		start = first
	}
	var histories []advice.History
	for _, d := range p.Dimensions {
		if d.Index == "" && d.Direction == analyzer.Read {
			histories = append(histories, advice.History{Recent: advice.Usage{Region: p.Table.RegionOf(d.Part), Start: start}})
		}
		recent, typical := make([]float32, end.Sub(start)/time.Hour), typicalFortnight(d.Hours)
		for hour := range recent {
			recent[hour] = float32(typical.At(start.Add(time.Duration(hour) * time.Hour)))
		}
		addTo(&histories[len(histories)-1], d, recent, outlookOf(d))
	}
	return histories
}

// typicalFortnight is a quiet week and a busy one, made hour by hour from the last eight with each
// brought to the recent level. The real fortnight would let one odd day decide a purchase.
func typicalFortnight(hours analyzer.Series) analyzer.Series {
	const hoursPerWeek, mostWeeks = 7 * 24, 8
	days := hours.DayMeans()
	level := analyzer.Median(days[max(0, len(days)-fortnightDays):])
	var weeks [][]float64
	for back := 1; back <= min(mostWeeks, len(days)/7); back++ {
		from := hours.End().Add(-time.Duration(back) * analyzer.Week)
		if own := analyzer.Median(days[len(days)-7*back:][:7]); own > 0 {
			weeks = append(weeks, hours.Between(from, from.Add(analyzer.Week)).Scaled(level/own).Values)
		}
	}
	if len(weeks) < 2 || hours.Step != time.Hour {
		return hours
	}
	typical := analyzer.Series{
		Start: hours.End().Add(-2 * analyzer.Week), Step: time.Hour, Values: make([]float64, 2*hoursPerWeek),
	}
	rates := make([]float64, len(weeks))
	for hour := range hoursPerWeek {
		for i, week := range weeks {
			rates[i] = week[hour]
		}
		slices.Sort(rates)
		typical.Values[hour], typical.Values[hoursPerWeek+hour] = rates[(len(rates)-1)/4], rates[len(rates)*2/3]
	}
	return typical
}

// add weighs a dimension's shares by its traffic.
func addTo(h *advice.History, d *recommender.Dimension, recent []float32, outlook longOutlook) {
	into, oneYear, threeYears := h.Recent.Units.At(d.Direction), h.OneYear.At(d.Direction), h.ThreeYears.At(d.Direction)
	if d.Replicated {
		into, oneYear, threeYears = &h.Recent.ReplicatedWrites, &h.OneYear.ReplicatedWrites,
			&h.ThreeYears.ReplicatedWrites
	}
	if *into == nil {
		*into = make([]float32, len(recent))
	}
	var own, all float64
	for hour, rate := range recent {
		(*into)[hour] += rate
		own, all = own+float64(rate), all+float64((*into)[hour])
	}
	if own == 0 {
		return
	}
	*oneYear += (outlook.shareFor(1, advice.DaysForOneYear) - *oneYear) * own / all
	*threeYears += (outlook.shareFor(3, advice.DaysForThreeYears) - *threeYears) * own / all
	h.Days, h.WeeklyFall = max(h.Days, outlook.days), max(h.WeeklyFall, outlook.weeklyFall)
}

// longOutlook is the zero value for traffic that is silent or going away.
type longOutlook struct {
	days int
	// lowest is the lowest week's level, as a share of the recent one.
	lowest, weeklyFall float64
}

// shareFor takes a slow fall to go on until the term ends.
func (o longOutlook) shareFor(years float64, neededDays int) float64 {
	if o.days < neededDays {
		return 0
	}
	return o.lowest * math.Pow(1-o.weeklyFall, 52*years)
}

func outlookOf(d *recommender.Dimension) longOutlook {
	days := d.Days
	level := analyzer.Median(days[max(0, len(days)-fortnightDays):])
	if level == 0 || d.Silent() || fellSuddenly(days) {
		return longOutlook{}
	}
	outlook := longOutlook{days: len(days), lowest: min(1, lowestLevel(days, 7)/level)}
	if len(days) < trendDays+trendGapDays {
		return outlook
	}
	now, before := analyzer.Median(days[len(days)-trendDays:]), days[:len(days)-trendGapDays]
	lowestBefore := lowestLevel(before, trendDays)
	if now < newLow*lowestBefore || now < halved*analyzer.Median(before[len(before)-trendDays:]) {
		return longOutlook{}
	}
	if now < lowestBefore {
		outlook.weeklyFall = 1 - math.Pow(now/lowestBefore, 7.0/trendGapDays)
	}
	return outlook
}

// lowestLevel goes by the median day of each stretch, so that neither a short outage nor one
// busy day moves it.
func lowestLevel(days []float64, stretch int) float64 {
	lowest := analyzer.Median(days[:min(stretch, len(days))])
	for end := stretch + 1; end <= len(days); end++ {
		under := 0
		for _, day := range days[end-stretch : end] {
			if day < lowest {
				under++
			}
		}
		// Counting spares most stretches their sort.
		if 2*under >= stretch {
			lowest = min(lowest, analyzer.Median(days[end-stretch:end]))
		}
	}
	return lowest
}

// fellSuddenly compares the last two days with the quietest twentieth of the pairs before the
// recent weeks. Those are weekends where there are any, and a rare outage is not among them.
func fellSuddenly(days []float64) bool {
	var pairs []float64
	for day := 1; day < len(days)-fortnightDays; day++ {
		pairs = append(pairs, days[day-1]+days[day])
	}
	slices.Sort(pairs)
	return len(pairs) > 0 && days[len(days)-2]+days[len(days)-1] < suddenLow*pairs[len(pairs)/20]
}
