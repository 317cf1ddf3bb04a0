package awssource

import (
	"time"

	"tablefit/analyzer"
)

// detailQueries asks for 5-minute sums of the history before the window, unless that was idle.
func (m *summedMetric) detailQueries(window window, history span) []*query {
	for _, active := range m.worthReading(window.beforeWindow(window.history), window.beforeWindow(history)) {
		m.detail = m.hours.reader.ask(m.hours.name, m.hours.dimensions, sum, analyzer.DetailStep, active)
		return []*query{m.detail}
	}
	return nil
}

// details are the 5-minute sums of some whole hours. They are not known unless they account for those hours.
func (m *summedMetric) details(over span) analyzer.Series {
	details := zeros(over, analyzer.DetailStep)
	if m.detail != nil && m.detail.err == nil {
		addRates(details, m.detail.series)
	}
	if !accountsFor(details, m.hours.series, time.Hour) {
		return analyzer.Series{}
	}
	return details
}

func (d *directionReader) wasProvisioned(history span) bool {
	return d.provisioned || d.highest.series.Overlapping(history.start, history.end).Peak() > 0
}

// capacityQueries asks for recorded capacity, if there was any in the history.
func (d *directionReader) capacityQueries(window window, history span, hadTraffic bool) []*query {
	if !d.wasProvisioned(history) {
		return nil
	}
	ask := func(period time.Duration, over span) *query {
		return d.highest.reader.ask(d.highest.name, d.highest.dimensions, maximum, period, over)
	}
	// Only under traffic does auto scaling move capacity within the hour.
	if !d.scaling.Capacity.Registered || !hadTraffic {
		d.capacity = []*query{ask(time.Hour, window.history)}
		return d.capacity
	}
	recent := span{start: analyzer.Latest(window.start.Truncate(time.Hour), window.fiveMinutesFrom), end: window.end}
	d.capacity = []*query{ask(fiveMinutes, recent)}
	if history.start.Before(recent.start) {
		d.capacity = append(d.capacity, ask(time.Hour, span{start: window.history.start, end: recent.start}))
	}
	return d.capacity
}

// recordedCapacity joins the answers at the step of the newest. Until they are asked for, each day's
// highest stands in, so that the screen never takes a table for cheaper than it was.
func (d *directionReader) recordedCapacity(history span) (analyzer.Series, error) {
	if !d.wasProvisioned(history) {
		return analyzer.Series{}, nil
	}
	pieces := d.capacity
	if pieces == nil {
		pieces = []*query{d.highest}
	}
	joined := zeros(history, min(pieces[0].period, time.Hour))
	for _, piece := range pieces {
		if piece.err != nil {
			return analyzer.Series{}, piece.err
		}
		addRates(joined, piece.series)
	}
	// The last period's sample may not have been published yet.
	if last := len(joined.Values) - 1; d.provisioned && last >= 0 && joined.Values[last] == 0 {
		history.end = joined.Time(last)
	}
	return trimmed(joined, joined.Start, history.end), nil
}

// daily is the whole days since the part was created and first reported. It is empty if they
// could not be read, so that no commitment rests on them.
func (d *directionReader) daily(created time.Time, lookBack analyzer.Series) analyzer.Series {
	if d.days == nil || d.days.err != nil {
		return analyzer.Series{}
	}
	from := analyzer.Latest(upToDay(created), d.days.start)
	if d.days.first.After(from) {
		from = d.days.first.Add(day)
	}
	days := trimmed(d.days.series, from, d.days.end)
	if !accountsFor(days, lookBack, day) {
		return analyzer.Series{}
	}
	return days
}

// accountsFor reports whether a series holds, in each period, what the hours recorded there.
// CloudWatch answers with nothing where it has lost points, which would pass for no traffic.
func accountsFor(series, hours analyzer.Series, period time.Duration) bool {
	for from := series.Start; from.Before(series.End()); from = from.Add(period) {
		to := from.Add(period)
		if series.Between(from, to).Total() < leastAgreement*hours.Between(from, to).Total() {
			return false
		}
	}
	return true
}
