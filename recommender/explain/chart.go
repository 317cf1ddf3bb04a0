package explain

import (
	"cmp"
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender"
)

const (
	// chartPoints is the most steps in a whole window: 14 days by the hour, with an hour's overhang.
	chartPoints = 14*24 + 1
	// A close-up shows closeUpMargin either side of its subject.
	closeUpMargin = analyzer.IncidentGap
	// The close-ups of incidents share closeUpPoints equally, so a long one has longer steps. With
	// mostIncidents, that bounds the memory of a table which throttles all day.
	closeUpPoints = 24 * 60
	mostIncidents = 6
)

var chartSteps = []time.Duration{
	time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour, 3 * time.Hour, 6 * time.Hour, analyzer.Day,
}

// chartsOf leaves out what has neither traffic nor capacity, unless that would leave no chart.
func chartsOf(current, recommended recommender.Judgement) []advice.Chart {
	p := current.Profile
	var charts []advice.Chart
	for i, d := range p.Dimensions {
		if d.Observed && (recommender.HasTraffic(d) || current.Trials != nil || d.Announced.Rate > 0) {
			charts = append(charts, chartOf(d, chartSeriesOf(i, current, recommended)))
		}
	}
	if first := slices.IndexFunc(p.Dimensions, recommender.Observed); len(charts) == 0 && first >= 0 {
		charts = append(charts, chartOf(p.Dimensions[first], chartSeriesOf(first, current, recommended)))
	}
	return charts
}

// chartSeries are the series of a Plot over the whole window, before they are cut and packed.
type chartSeries struct {
	consumed, demand, current, recommended, throttles, refused analyzer.Series
	recorded                                                   bool
}

func chartSeriesOf(i int, current, recommended recommender.Judgement) chartSeries {
	d := current.Dimensions[i]
	from, to := d.Metrics.Consumed.Start, d.Metrics.Consumed.End()
	s := chartSeries{
		consumed: d.Metrics.Consumed, demand: d.Demand.Series,
		current: d.Metrics.Provisioned.Overlapping(from, to), throttles: d.Metrics.Throttles.Overlapping(from, to),
	}
	if current.ByHour {
		s.consumed = s.consumed.Means(time.Hour)
	}
	s.recorded = s.current.Peak() > 0
	if current.Trials != nil {
		replay := current.Trials[i].Replay
		if !s.recorded {
			s.current = replay.Capacity()
		}
		if len(replay.Refusals) > 0 {
			s.refused = analyzer.Series{Start: replay.Start, Step: time.Minute, Values: make([]float64, replay.Minutes)}
		}
		for _, refusal := range replay.Refusals {
			s.refused.Values[refusal.Minute] = 1 / time.Minute.Seconds()
		}
		s.refused = s.refused.Since(from)
	}
	if recommended.Trials != nil && !recommended.Trials[i].Capacity.Equal(d.Current) {
		s.recommended = recommended.Trials[i].Replay.Capacity()
	}
	return s
}

// stepFor is the shortest step that draws a span in fewer than some points.
func stepFor(span time.Duration, points int) time.Duration {
	for _, step := range chartSteps {
		if int(span/step) < points {
			return step
		}
	}
	return chartSteps[len(chartSteps)-1]
}

func chartOf(d *recommender.Dimension, s chartSeries) advice.Chart {
	consumed, step := s.consumed, stepFor(s.consumed.Span(), chartPoints)
	incidents := s.throttles.Incidents()
	replayed := len(incidents) == 0
	if replayed {
		incidents = s.refused.Incidents()
	}
	chart := advice.Chart{
		Part: d.Part, Direction: d.Direction, Resolution: consumed.Step, Peak: consumed.Peak(),
		Outside: outsidePeakOf(d), Recorded: s.recorded, Stretches: len(incidents), Replayed: replayed,
		Heat:  heatOf(d.Metrics.Consumed),
		Plots: []advice.Plot{s.plot(consumed.Start, consumed.End(), max(step, consumed.Step))},
	}
	if chart.Peak > 0 {
		chart.PeakAt = consumed.PeakAt()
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
		from, to := incident.Start.Add(-closeUpMargin), incident.End().Add(closeUpMargin)
		plot := s.plot(from, to, max(min(stepFor(to.Sub(from), closeUpPoints/len(incidents)), step), consumed.Step))
		plot.ThrottledAt = incident.Start
		chart.Plots = append(chart.Plots, plot)
	}
	return chart
}

// plot keeps a series that was recorded in longer steps as it is.
func (s chartSeries) plot(from, to time.Time, step time.Duration) advice.Plot {
	peaks := func(series analyzer.Series) analyzer.Series { return series.Overlapping(from, to).Peaks(step) }
	capacity := func(series analyzer.Series) advice.Trace { return countsIfAny(peaks(series)) }
	events := func(series analyzer.Series) advice.Trace {
		return countsIfAny(sums(series.Overlapping(from, to), step))
	}
	consumed := peaks(s.consumed)
	plot := advice.Plot{
		Consumed: advice.TraceOfRates(consumed), Current: capacity(s.current), Recommended: capacity(s.recommended),
		Throttles: events(s.throttles), RefusedMinutes: events(s.refused),
	}
	if plot.Throttles.Known() {
		if demand := peaks(s.demand); !slices.Equal(demand.Values, consumed.Values) {
			plot.Demand = advice.TraceOfRates(demand)
		}
	}
	return plot
}

func countsIfAny(counts analyzer.Series) advice.Trace {
	if counts.Peak() == 0 {
		return advice.Trace{}
	}
	return advice.TraceOfCounts(counts)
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
func outsidePeakOf(d *recommender.Dimension) advice.OutsidePeak {
	var highest advice.OutsidePeak
	if past := d.Scenario(recommender.HistoryScenario); peakedBeforeWindow(d) {
		highest = advice.OutsidePeak{Kind: advice.PastPeak, Rate: past.Rate, At: past.At}
	}
	if d.Announced.Rate > 0 {
		highest = advice.OutsidePeak{Kind: advice.AnnouncedPeak, Rate: d.Announced.Rate, At: d.Announced.At}
	}
	if grown := d.Scenario(recommender.GrowthAhead); grown.Rate > max(highest.Rate, d.Demand.Peak()) {
		highest = advice.OutsidePeak{Kind: advice.ProjectedPeak, Rate: float64(recommender.RoundUp(grown.Rate)), At: grown.At}
	}
	return highest
}

func peakedBeforeWindow(d *recommender.Dimension) bool {
	return d.Demand.Peak() > analyzer.StandsOut*d.Demand.Since(d.Metrics.Consumed.Start).Peak()
}

func heatOf(consumed analyzer.Series) advice.Trace {
	const hoursPerWeek = 7 * 24
	hourly := consumed.Means(time.Hour)
	week := hourly.Between(hourly.Start, hourly.Time(hoursPerWeek)).Scaled(0)
	weeks := make([]float64, len(week.Values))
	for i, rate := range hourly.Values {
		hour := i % hoursPerWeek
		weeks[hour]++
		week.Values[hour] += (rate - week.Values[hour]) / weeks[hour]
	}
	return advice.TraceOfRates(week)
}
