package recommender

import (
	"math"
	"slices"
	"time"

	"tablefit/analyzer"
	"tablefit/recommender/throttling"
)

// History is a dimension's traffic, less any stretch that will not return.
type History struct {
	// Demand is five weeks by the minute: what was consumed, and what more capacity would have served.
	Demand analyzer.Demand
	// Recent is its last two weeks, and olderWasBusier means that an hour before them stood out from all of theirs.
	Recent         analyzer.Demand
	olderWasBusier bool
	usual          usualDays
	// Hidden is the worst burst that its sums may hide. Its rate is zero without one.
	Hidden analyzer.Burst
	// Hours is consumption as far back as hours are known, and Days each day's mean as far back as days are.
	Hours analyzer.Series
	Days  []float64
	Trend analyzer.Trend
	// FirstLoad is what was left out at the start, by the hour.
	FirstLoad analyzer.Series
	// Left is the end of a level of traffic that the history opens with, and that has not come back. It is zero without one.
	Left time.Time
	Pricing
}

// readHistory gives a dimension its history, and the throttling that is part of it.
func (p *Profile) readHistory(observation *analyzer.Observation, d *Dimension) {
	span := max(analyzer.HistorySpan, days(float64(p.Days)))
	d.Hours = d.Metrics.Hours()
	if d.FirstLoad = firstLoadOf(observation, d); d.FirstLoad.Known() {
		d.Metrics = d.Metrics.Since(d.FirstLoad.End())
		d.Hours = d.Metrics.Hours()
	}
	d.Metrics = d.Metrics.Within(span)
	served, bursts := d.Metrics.History(span)
	recorded, demand := throttling.Diagnose(observation, &d.Flow, served, p.Thresholds.NearCapacityPercent/100)
	d.Recorded, d.Throttling = recorded, recorded.Without(p.ignored())
	leftOut := p.leftOut()
	demand, d.Hours = demand.Without(leftOut), d.Hours.Without(leftOut)
	bursts = slices.DeleteFunc(bursts, func(b analyzer.Burst) bool { return leftOut.Touch(b.At, time.Hour) })
	d.Demand, d.Recent = analyzer.NewDemand(demand), analyzer.NewDemand(demand.Last(fortnight))
	// With no minutes to speak for it, the whole of a long period may have come in one.
	if window := d.Metrics.Consumed; window.Step > analyzer.DetailStep {
		bursts = append(bursts, analyzer.Burst{At: window.PeakAt(), Length: time.Minute, Rate: d.Demand.Peak() * window.Step.Minutes()})
	}
	for _, burst := range bursts {
		if burst.Need() > d.Hidden.Need() {
			d.Hidden = burst
		}
	}
	d.Trend, d.Days = analyzer.TrendOf(d.Hours), dailyRates(d.Hours, d.Metrics.Daily.Without(leftOut), p.Table.Created)
	// In a short history, that level may be a monthly job's. A month's export has no date of creation, so
	// what it opens with may also be a first load.
	if known := d.Hours.Span(); known >= analyzer.HistorySpan || known >= 4*analyzer.Week && p.Table.Created.IsZero() {
		d.Left = levelLeft(d.Hours)
	}
	d.Pricing = pricingOf(d.History)
	hourly := demand.Means(time.Hour)
	d.usual, d.olderWasBusier = usualDaysOf(hourly, d.Fell), hourly.Peak() > analyzer.StandsOut*hourly.Last(fortnight).Peak()
}

// ignored are the stretches that the owner has marked.
func (p *Profile) ignored() (spans analyzer.Spans) {
	for _, span := range p.Ignored {
		spans = append(spans, analyzer.Span{From: clockIn(span.From, p.Zone), To: clockIn(span.To, p.Zone)})
	}
	return spans
}

// leftOut adds the announced peaks that are over, since the owner will announce the next.
func (p *Profile) leftOut() analyzer.Spans {
	spans := p.ignored()
	for _, at := range p.PastPeaks {
		spans = append(spans, analyzer.Span{From: at.Add(-RaiseAhead), To: at.Add(p.PeakLength())})
	}
	return spans
}

// firstLoadOf is the writes that filled a new table or index, and the reads that checked or copied them.
func firstLoadOf(observation *analyzer.Observation, d *Dimension) analyzer.Series {
	writes := d.Hours
	if d.Direction == analyzer.Read {
		writes = observation.Of(d.Part).Write.Hours()
	}
	if !seenFromCreation(observation, writes) {
		return analyzer.Series{}
	}
	if load := openingLoad(d.Hours); !load.End().After(openingLoad(writes).End().Add(analyzer.Day)) {
		return load
	}
	return analyzer.Series{}
}

// seenFromCreation reports whether a part's hours begin when the part did.
func seenFromCreation(observation *analyzer.Observation, hours analyzer.Series) bool {
	const slack = 2 * time.Hour
	table := observation.Of(analyzer.Part{})
	return observation.Table.Created.After(hours.Start.Add(-slack)) ||
		table != nil && table.Write.Consumed.Known() && hours.Start.After(table.Write.Hours().Start.Add(slack))
}

// trialShare of the last week's mean is more than the tests that come before a first load write.
const trialShare = 0.05

// openingLoad starts on the first day with more than a trickle, ends within a week, and stands above all that came after.
func openingLoad(hours analyzer.Series) analyzer.Series {
	trickle := trialShare * hours.Last(analyzer.Week).Mean()
	first := slices.IndexFunc(hours.Values, func(rate float64) bool { return rate > trickle })
	if first < 0 || hours.Step != time.Hour {
		return analyzer.Series{}
	}
	const day, week = 24, 7 * 24
	rates := hours.Values[first:]
	for end := min(week, len(rates)-day); end > 0; end-- {
		after := slices.Max(rates[end:]) * analyzer.StandsOut
		if rates[end-1] > after && slices.Max(rates[:min(end, day)]) > after {
			// The load may have run a little into the next hour.
			return hours.Between(hours.Time(first), hours.Time(first+end+1))
		}
	}
	return analyzer.Series{}
}

const longWeekend = 3 * analyzer.Day

// levelLeft is when the hours last stood above those of their last week, if they had done so since
// before the history. Anything monthly that began so early would have come again by now.
func levelLeft(hours analyzer.Series) (until time.Time) {
	hours = hours.Last(analyzer.HistorySpan + longWeekend)
	above := analyzer.StandsOut * hours.Last(analyzer.Week).Peak()
	deadline := analyzer.Latest(hours.Start, hours.End().Add(-analyzer.HistorySpan-time.Hour))
	for i, rate := range hours.Values {
		if rate > above && !hours.Time(i).After(deadline) {
			until = hours.Time(i + 2)
			deadline = until.Add(longWeekend)
		}
	}
	return until
}

// usualDays are the hours of the last days that had traffic, oldest first.
type usualDays []analyzer.Series

func usualDaysOf(hours analyzer.Series, fell bool) usualDays {
	days := hours.Days()
	if len(days) == 0 {
		days = append(days, hours)
	}
	days = slices.DeleteFunc(days, func(day analyzer.Series) bool { return day.Peak() == 0 })
	// A fall that is not yet a week old may be a holiday.
	if fell {
		return days[max(0, len(days)-14):]
	}
	return days[max(0, len(days)-7):]
}

// busiestHour is that of the median day, among the hours that a filter accepts. Nil accepts all.
// After a launch the median lags, so it is never under the level that the last day held for a quarter of its hours.
func (days usualDays) busiestHour(during func(hour time.Time) bool) float64 {
	var peaks, rates []float64
	for _, day := range days {
		rates = rates[:0]
		for i, rate := range day.Values {
			if during == nil || during(day.Time(i)) {
				rates = append(rates, rate)
			}
		}
		peaks = append(peaks, analyzer.Series{Values: rates}.Peak())
	}
	return max(analyzer.Median(peaks), analyzer.Percentile(rates, 75))
}

// quietestHour is that of the median day. Capacity hardly ever stands below it, so a minimum that high
// is margin for almost nothing.
func (days usualDays) quietestHour() float64 {
	var lows []float64
	for _, day := range days {
		lows = append(lows, slices.Min(day.Values))
	}
	return analyzer.Median(lows)
}

// keptDays is as far back as CloudWatch goes. A longer file counts for no more.
const keptDays = 455

// dailyRates runs from the table's first day with traffic to the end of the hours. Metrics from
// before it was created are those of another table of the same name.
func dailyRates(hours, daily analyzer.Series, created time.Time) []float64 {
	days := hours.DayMeans()
	firstWhole := hours.End().Add(-time.Duration(len(days)) * analyzer.Day)
	days = slices.Concat(daily.Between(daily.Start, firstWhole.Add(-analyzer.Day/2)).Values, days)
	age := max(0, math.Round(hours.End().Sub(created).Hours()/24))
	days = days[len(days)-min(len(days), keptDays, int(age)):]
	for len(days) > 0 && days[0] == 0 {
		days = days[1:]
	}
	return days
}
