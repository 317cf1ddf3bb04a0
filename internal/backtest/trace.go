package backtest

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"tablefit/analyzer"
)

// mostMissing is the share of a trace that may lack rows. With more, too much would be filled in.
const mostMissing = 0.25

// Trace is one table's recorded traffic. Reads and writes are judged apart, each as if it
// were a table's only traffic.
type Trace struct {
	// Name is that of the trace's file.
	Name     string
	Consumed analyzer.PerDirection[analyzer.Series]
	// Gaps do not overlap, and come oldest first.
	Gaps []Gap
}

// Gap is time for which a trace's file has no rows.
type Gap struct{ From, To time.Time }

// source is the trace's name up to its first hyphen, or else up to its extension.
func (t Trace) source() string {
	source, _, _ := strings.Cut(strings.TrimSuffix(t.Name, filepath.Ext(t.Name)), "-")
	return cmp.Or(source, t.Name)
}

func (t Trace) nameOf(direction analyzer.Direction) string {
	if t.Consumed.Get(direction.Other()).Known() {
		return t.Name + " (" + string(direction) + "s)"
	}
	return t.Name
}

// demand is one direction by the minute from a midnight in UTC, scaled to a mean and cut off at a ceiling.
// A gap is a collector's outage, so it takes the traffic of a week before, or else of a day before.
func (t Trace) demand(direction analyzer.Direction, mean, ceiling float64) (analyzer.Series, error) {
	series := t.Consumed.Get(direction)
	first := series.Start.Add(analyzer.Day - 1).Truncate(analyzer.Day)
	// Periods are moved onto the clock, so that a job on the hour is billed in one hour and not two.
	shift := series.Start.Sub(series.Start.Truncate(series.Step))
	series.Start = series.Start.Add(-shift)
	demand := series.Minutes().Between(first, series.End()).Scaled(1)
	if demand.Span() < windowSpan+analyzer.Week {
		return demand, fmt.Errorf("it covers %d whole days in UTC, and a backtest needs 21", demand.Span()/analyzer.Day)
	}
	var missing time.Duration
	for _, gap := range t.Gaps {
		hole := demand.Between(gap.From.Add(-shift), gap.To.Add(-shift))
		missing += hole.Span()
		for i := range hole.Values {
			back := analyzer.Week
			if hole.Time(i).Sub(first) < back {
				back = analyzer.Day
			}
			hole.Values[i] = demand.At(hole.Time(i).Add(-back))
		}
	}
	switch {
	case float64(missing) > mostMissing*float64(demand.Span()):
		return demand, errors.New("over a quarter of its rows are missing; give --idle-gaps if that time was idle")
	case demand.Peak() == 0:
		return demand, errNoTraffic
	}
	scale := mean / demand.Mean()
	for i, rate := range demand.Values {
		demand.Values[i] = min(rate*scale, ceiling)
	}
	return demand, nil
}

var errNoTraffic = errors.New("it has next to no traffic in the weeks to replay")
