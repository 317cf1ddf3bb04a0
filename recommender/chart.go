package recommender

import (
	"cmp"
	"slices"
	"time"

	"tablefit/analyzer"
)

const (
	// chartPoints is the most steps in a whole window: 14 days by the hour, with an hour's overhang.
	chartPoints = 14*24 + 1
	// A close-up shows closeUpMargin either side of its subject.
	closeUpMargin = analyzer.IncidentGap
	// The close-ups of incidents share allCloseUps equally, so a long one may lose its end. With
	// mostIncidents, that bounds the memory of a table which throttles all day.
	allCloseUps   = analyzer.Day
	mostIncidents = 6
)

var chartSteps = []time.Duration{
	time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour, 3 * time.Hour, 6 * time.Hour, analyzer.Day,
}

// chartsOf leaves out what has neither traffic nor capacity, unless that would leave no chart.
func chartsOf(current, recommended Judgement) []Chart {
	p := current.profile
	var charts []Chart
	for i, d := range p.dimensions {
		if d.observed && (hasTraffic(d) || current.trials != nil || d.announced.rate > 0) {
			charts = append(charts, chartOf(p, d, chartSeriesOf(i, current, recommended)))
		}
	}
	if first := slices.IndexFunc(p.dimensions, observed); len(charts) == 0 && first >= 0 {
		charts = append(charts, chartOf(p, p.dimensions[first], chartSeriesOf(first, current, recommended)))
	}
	return charts
}

// chartSeries are the series of a Plot over the whole window, before they are cut and packed.
type chartSeries struct {
	consumed, demand, current, recommended, throttles, refused analyzer.Series
	recorded                                                   bool
}

func chartSeriesOf(i int, current, recommended Judgement) chartSeries {
	d := current.profile.dimensions[i]
	from, to := d.consumed.Start, d.consumed.End()
	s := chartSeries{
		consumed: d.metrics.Consumed, demand: d.demand.Series,
		current: d.metrics.Provisioned.Overlapping(from, to), throttles: d.metrics.Throttles.Overlapping(from, to),
	}
	if current.profile.byHour {
		s.consumed = s.consumed.Means(time.Hour)
	}
	s.recorded = s.current.Peak() > 0
	if current.trials != nil {
		replay := current.trials[i].replay
		if !s.recorded {
			s.current = replay.Capacity()
		}
		if len(replay.Refusals) > 0 {
			s.refused = analyzer.Series{Start: from, Step: time.Minute, Values: make([]float64, replay.Minutes)}
		}
		for _, refusal := range replay.Refusals {
			s.refused.Values[refusal.Minute] = 1 / time.Minute.Seconds()
		}
	}
	if recommended.trials != nil && !recommended.trials[i].capacity.Equal(d.current) {
		s.recommended = recommended.trials[i].replay.Capacity()
	}
	return s
}

func chartOf(p *Profile, d *dimension, s chartSeries) Chart {
	consumed := s.consumed
	step := chartSteps[len(chartSteps)-1]
	fits := func(step time.Duration) bool { return consumed.Span()/step < chartPoints }
	if at := slices.IndexFunc(chartSteps, fits); at >= 0 {
		step = chartSteps[at]
	}
	incidents := s.throttles.Incidents()
	if len(incidents) == 0 {
		incidents = s.refused.Incidents()
	}
	chart := Chart{
		Part: d.Part, Direction: d.direction, Resolution: consumed.Step, Peak: consumed.Peak(),
		Outside: outsidePeakOf(p, d), Recorded: s.recorded, Incidents: len(incidents), Heat: heatOf(d.consumed),
		Plots: []Plot{s.plot(consumed.Start, consumed.End(), max(step, consumed.Step))},
	}
	if chart.Peak > 0 {
		chart.PeakAt = consumed.Time(slices.Index(consumed.Values, chart.Peak))
	}
	if step <= consumed.Step {
		return chart
	}
	if chart.Peak > 0 {
		from, to := chart.PeakAt.Add(-closeUpMargin), chart.PeakAt.Add(consumed.Step+closeUpMargin)
		chart.Plots = append(chart.Plots, s.plot(from, to, consumed.Step))
	}
	incidents = worthACloseUp(incidents)
	for _, incident := range incidents {
		from := incident.Start.Add(-closeUpMargin)
		span := min(incident.Span()+2*closeUpMargin, allCloseUps/time.Duration(len(incidents)))
		plot := s.plot(from, from.Add(span), consumed.Step)
		plot.Incident = incident.Start
		chart.Plots = append(chart.Plots, plot)
	}
	return chart
}

// plot keeps a series that was recorded in longer steps as it is.
func (s chartSeries) plot(from, to time.Time, step time.Duration) Plot {
	peaks := func(series analyzer.Series) analyzer.Series { return series.Overlapping(from, to).Peaks(step) }
	capacity := func(series analyzer.Series) Trace { return countsIfAny(peaks(series)) }
	events := func(series analyzer.Series) Trace { return countsIfAny(sums(series.Overlapping(from, to), step)) }
	consumed := peaks(s.consumed)
	plot := Plot{
		Consumed: TraceOfRates(consumed), Current: capacity(s.current), Recommended: capacity(s.recommended),
		Throttles: events(s.throttles), RefusedMinutes: events(s.refused),
	}
	if plot.Throttles.Known() {
		if demand := peaks(s.demand); !slices.Equal(demand.Values, consumed.Values) {
			plot.Demand = TraceOfRates(demand)
		}
	}
	return plot
}

func countsIfAny(counts analyzer.Series) Trace {
	if counts.Peak() == 0 {
		return Trace{}
	}
	return TraceOfCounts(counts)
}

// sums turns events a second into events in each step.
func sums(rates analyzer.Series, step time.Duration) analyzer.Series {
	counts := rates.Peaks(step).Scaled(0)
	for i, during := range rates.During(counts) {
		counts.Values[i] = during.Total()
	}
	return counts
}

// worthACloseUp picks the latest incident and the largest of the others, oldest first.
func worthACloseUp(incidents []analyzer.Series) []analyzer.Series {
	if len(incidents) <= mostIncidents {
		return incidents
	}
	others, latest := slices.Clone(incidents[:len(incidents)-1]), incidents[len(incidents)-1]
	slices.SortStableFunc(others, func(a, b analyzer.Series) int { return cmp.Compare(b.Total(), a.Total()) })
	others = others[:mostIncidents-1]
	slices.SortFunc(others, func(a, b analyzer.Series) int { return a.Start.Compare(b.Start) })
	return append(others, latest)
}

// outsidePeakOf prefers what the owner announced, unless the traffic is heading for more.
func outsidePeakOf(p *Profile, d *dimension) OutsidePeak {
	var highest OutsidePeak
	consider := func(peak OutsidePeak) {
		if peak.Rate > max(highest.Rate, d.demand.Peak()) {
			highest = peak
		}
	}
	if d.announced.rate > 0 {
		highest = OutsidePeak{Kind: AnnouncedPeak, Rate: d.announced.rate, At: d.announced.at}
	}
	if days := p.thresholds.PrewarmDays; d.projectedPeak(days) > 0 && !p.byHour {
		consider(OutsidePeak{
			Kind: ProjectedPeak, Rate: float64(roundUp(d.projectedPeak(days))),
			At: p.now.Add(time.Duration(days * float64(analyzer.Day))),
		})
	}
	for _, earlier := range d.earlier {
		if highest.Kind != AnnouncedPeak {
			consider(OutsidePeak{Kind: EarlierPeak, Rate: earlier.Rate, At: earlier.At})
		}
	}
	return highest
}

func heatOf(consumed analyzer.Series) Trace {
	const hoursPerWeek = 7 * 24
	hourly := consumed.Means(time.Hour)
	week := hourly.Between(hourly.Start, hourly.Time(hoursPerWeek)).Scaled(0)
	weeks := make([]float64, len(week.Values))
	for i, rate := range hourly.Values {
		hour := i % hoursPerWeek
		weeks[hour]++
		week.Values[hour] += (rate - week.Values[hour]) / weeks[hour]
	}
	return TraceOfRates(week)
}
