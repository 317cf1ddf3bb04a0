package awssource

import (
	"fmt"
	"slices"
	"time"

	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/source/awsname"
	"tablefit/internal/source/awstable"
)

// leastAgreement is the share of the hourly total that the finer data must add up to.
// They are sums of the same points, so less means that some went missing.
const leastAgreement = 0.9

// summedMetric is a metric of sums. It is read by the hour first, and in finer periods only where
// the hours are not zero.
type summedMetric struct {
	hours *query
	// fine covers the window, and detail the history before it.
	fine   []*query
	detail *query
}

// worthReading is the stretch from the first active hour to the last, if there is any.
func (m *summedMetric) worthReading(whole, existed span) []span {
	active := activeSpans(m.hours.series, existed, 1)
	// Series can share a call only if they have the same span. So ask for the whole of it,
	// unless a shorter span would save at least half of the points.
	if len(active) > 0 && active[0].length() > whole.length()/2 {
		active[0] = whole
	}
	return active
}

// refine asks for the finest data there is over some spans.
func (m *summedMetric) refine(window window, spans []span) {
	for _, whole := range spans {
		for _, piece := range window.finest(whole) {
			m.fine = append(m.fine, m.hours.reader.ask(m.hours.name, m.hours.dimensions, sum, piece.period, piece.span))
		}
	}
}

// addTo spreads the fine data evenly over a series of minutes, and checks it against the
// hours. Only whole hours count: the sum of the last may hold minutes after the window.
func (m *summedMetric) addTo(minutes analyzer.Series) error {
	for _, piece := range m.fine {
		if piece.err != nil {
			return piece.err
		}
		addRates(minutes, piece.series)
	}
	hours := m.hours.series.Between(upToHour(minutes.Start), minutes.End().Truncate(time.Hour))
	if total := m.fineTotal(hours.Start, hours.End()); total < leastAgreement*hours.Total() {
		return fmt.Errorf("the minutes of %s add up to %.0f, but its hours to %.0f", m.hours.name, total, hours.Total())
	}
	// One missing hour barely changes the total, but it may have held the peak.
	for i, value := range hours.Values {
		if value > 0 && m.fineTotal(hours.Time(i), hours.Time(i+1)) == 0 {
			return fmt.Errorf("%s has no minutes for the hour from %s, which was not idle",
				m.hours.name, human.Time(hours.Time(i)))
		}
	}
	return nil
}

func (m *summedMetric) fineTotal(from, to time.Time) float64 {
	total := 0.0
	for _, piece := range m.fine {
		total += piece.series.Between(from, to).Total()
	}
	return total
}

// directionReader reads one part's metrics in one direction.
type directionReader struct {
	direction analyzer.Direction
	// scaling is the zero target for capacity that does not auto scale.
	scaling     awstable.Target
	provisioned bool

	consumed summedMetric
	// highest is provisioned capacity by the day, and capacity the same in more detail.
	highest   *query
	capacity  []*query
	throttles []*throttling
	// days is consumption by the day. It is nil for an idle table.
	days *query
}

// hourQueries asks for what every part needs: hours and days.
func (d *directionReader) hourQueries(reader *metricReader, of dimensions, window window) []*query {
	d.consumed.hours = reader.ask(awsname.ConsumedMetric(d.direction), of, sum, time.Hour, window.lookBack())
	d.highest = reader.ask(awsname.ProvisionedMetric(d.direction), of, maximum, day, window.lookBack())
	queries := []*query{d.consumed.hours, d.highest}
	for _, throttles := range d.throttles {
		queries = append(queries, throttles.hours)
	}
	return queries
}

// minuteQueries asks for what the hours show to be worth reading, since the part was created.
func (d *directionReader) minuteQueries(window window, created time.Time, idleTable, byHour bool) []*query {
	existed, history := window.since(created), window.historySince(created)
	active := d.consumed.worthReading(window.span, existed)
	var queries []*query
	if !byHour {
		d.consumed.refine(window, active)
		queries = slices.Concat(d.consumed.fine, d.consumed.detailQueries(window, history))
	}
	if hours := d.consumed.hours; !idleTable {
		d.days = hours.reader.ask(hours.name, hours.dimensions, sum, day, window.wholeDays())
		// The table cannot finish without it, and it must not wait behind other tables' minutes.
		queries = slices.Insert(queries, 0, d.days)
	}
	queries = append(queries, d.capacityQueries(window, history, len(active) > 0)...)
	for _, throttles := range d.throttles {
		queries = append(queries, throttles.minuteQueries(window, history)...)
	}
	return queries
}

// metrics puts the answers together. Data from before created belongs to an earlier
// table of the same name.
func (d *directionReader) metrics(window window, created, firstSeen time.Time, byHour bool) (analyzer.Metrics, error) {
	existed, history := window.since(created), window.historySince(created)
	// AWS reports zeros for an idle table, so weeks without any report ahead of the first
	// are a gap in the record. As zeros they would pass for steep growth. Within the window
	// they stay zeros, and a part that never reported was idle throughout.
	recorded := upToHour(created)
	if firstSeen.Sub(analyzer.Latest(created, window.lookBackStart)) > longSilence {
		recorded = analyzer.Latest(recorded, earlier(firstSeen, window.start.Truncate(time.Hour)))
	}
	metrics := analyzer.Metrics{
		Consumed:           zeros(existed, time.Minute),
		LookBack:           trimmed(d.consumed.hours.series, recorded, window.end.Truncate(time.Hour)),
		HighestProvisioned: int(d.highest.series.Between(created, window.end).Peak()),
		ScalingChanged:     d.scaling.Changed,
		RaisedOnce:         d.scaling.RaisedOnce,
		Scaling:            d.scaling.Log,
	}
	metrics.Daily = d.daily(created, metrics.LookBack)
	if byHour {
		d.consumed.spreadOver(metrics.Consumed)
	} else if err := d.consumed.addTo(metrics.Consumed); err != nil {
		return analyzer.Metrics{}, err
	}
	reported := history.within(span{start: recorded, end: history.end})
	if details := d.consumed.details(window.beforeWindow(reported)); details.Known() && !byHour {
		metrics.Details = []analyzer.Series{details}
	}
	var err error
	if metrics.Provisioned, err = d.recordedCapacity(history); err != nil {
		return analyzer.Metrics{}, err
	}
	metrics.HighestProvisioned = max(metrics.HighestProvisioned, int(metrics.Provisioned.Peak()))
	err = addThrottles(&metrics, d.throttles, window, history)
	return metrics, err
}

// addRates adds one series to another where they overlap. Its step must be a multiple of the other's.
func addRates(to, from analyzer.Series) {
	covered := to.Between(from.Start, from.End())
	offset := covered.Start.Sub(from.Start)
	for i := range covered.Values {
		covered.Values[i] += from.Values[offset/from.Step]
		offset += to.Step
	}
}

func zeros(over span, step time.Duration) analyzer.Series {
	over.start = over.start.Truncate(step)
	return analyzer.Series{Start: over.start, Step: step, Values: make([]float64, over.periods(step))}
}

// trimmed is Between, but gives the zero Series where nothing is left.
func trimmed(series analyzer.Series, from, to time.Time) analyzer.Series {
	if series = series.Between(from, to); series.Known() {
		return series
	}
	return analyzer.Series{}
}
