package awssource

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"tablefit/analyzer"
	"tablefit/internal/source/awsname"
)

// usualOperations are always asked for. ListMetrics finds any others, but it forgets a
// series after two weeks and takes a while to learn of a new one.
var usualOperations = analyzer.PerDirection[[]string]{
	Read: []string{"SELECT"}, Write: []string{"BATCH", "DELETE", "INSERT", "UPDATE"},
}

// operationsKey names a Keyspaces table in one direction.
type operationsKey struct {
	table     string
	direction analyzer.Direction
}

// throttledOperations lists the operations that each Keyspaces table was throttled on.
func (s *scopeClient) throttledOperations(ctx context.Context) map[operationsKey][]string {
	operations := map[operationsKey][]string{}
	for _, direction := range analyzer.Directions {
		err := s.metrics.list(ctx, awsname.ThrottleMetric(direction, ""), func(of map[string]string) {
			key := operationsKey{of[awsname.KeyspaceDimension] + "." + of[awsname.TableDimension], direction}
			if operation := of[awsname.OperationDimension]; operation != "" {
				operations[key] = append(operations[key], operation)
			}
		})
		if err != nil && ctx.Err() == nil {
			s.note(fmt.Sprintf("Throttles of %s are counted for %s alone: %s.",
				s, strings.Join(slices.Concat(usualOperations.Read, usualOperations.Write), ", "), s.explain(err)))
			break
		}
	}
	return operations
}

// cause is a metric that explains some throttle events.
type cause struct {
	metric string
	field  func(*analyzer.ThrottleCauses) *float64
	events *query
}

// throttling reads one series of throttle events, and its causes if it has any events.
type throttling struct {
	summedMetric
	causes []cause
}

// throttlingOf prepares a part's throttle series. Keyspaces has one for each operation.
func (s *scopeClient) throttlingOf(
	name string, of dimensions, direction analyzer.Direction, window window,
) []*throttling {
	metric := func(cause string) string { return awsname.ThrottleMetric(direction, cause) }
	series := func(of dimensions, causes ...cause) *throttling {
		hours := s.metrics.ask(metric(""), of, sum, time.Hour, window.history)
		return &throttling{summedMetric: summedMetric{hours: hours}, causes: causes}
	}
	type totals = analyzer.ThrottleCauses
	partition := func(t *totals) *float64 { return &t.Partition }
	if s.Service == analyzer.DynamoDB {
		return []*throttling{series(of,
			cause{metric: metric("ProvisionedThroughput"), field: func(t *totals) *float64 { return &t.Capacity }},
			cause{metric: metric("KeyRangeThroughput"), field: partition},
			cause{metric: metric("MaxOnDemandThroughput"), field: func(t *totals) *float64 { return &t.OnDemandMax }},
			cause{metric: metric("AccountLimit"), field: func(t *totals) *float64 { return &t.AccountQuota }},
		)}
	}
	connection := func(t *totals) *float64 { return &t.Connection }
	listed := s.operations()[operationsKey{name, direction}]
	var all []*throttling
	for _, operation := range distinct(slices.Concat(usualOperations.Get(direction), listed)) {
		all = append(all, series(of.with(awsname.OperationDimension, operation),
			cause{metric: "StoragePartitionThroughputCapacityExceeded", field: partition},
			cause{metric: "PerConnectionRequestRateExceeded", field: connection},
		))
	}
	return all
}

// recent is the part of the history whose throttles are read by the minute. It takes in all of the
// window's first hour, so that each event falls on its own side of the window's start.
func (w window) recent(history span) span {
	return history.within(span{start: w.start.Truncate(time.Hour), end: w.end})
}

func (t *throttling) minuteQueries(window window, history span) []*query {
	recent := window.recent(history)
	t.refine(window, activeSpans(t.hours.series, recent, mostSpans))
	queries := slices.Clone(t.fine)
	if t.hours.series.Between(history.start, recent.start).Peak() > 0 {
		queries = append(queries, t.detailQueries(window, history)...)
	}
	if len(t.fine) == 0 {
		return queries
	}
	for i := range t.causes {
		t.causes[i].events = t.hours.reader.ask(t.causes[i].metric, t.hours.dimensions, sum, time.Hour, window.span)
		queries = append(queries, t.causes[i].events)
	}
	return queries
}

// addThrottles adds up one direction's series, at the longest step that loses nothing.
func addThrottles(metrics *analyzer.Metrics, all []*throttling, window window, history span) error {
	recent, step := window.recent(history), time.Hour
	for _, t := range all {
		if len(t.fine) > 0 {
			step = time.Minute
		} else if t.detail != nil {
			step = min(step, analyzer.DetailStep)
		}
	}
	metrics.Throttles = zeros(history, step)
	for _, t := range all {
		older := t.hours.series.Between(history.start, recent.start)
		if t.detail != nil {
			if details := t.details(span{start: history.start, end: recent.start}); details.Known() {
				older = details
			}
		}
		addRates(metrics.Throttles, older)
		if len(t.fine) == 0 {
			continue
		}
		events := zeros(recent, time.Minute)
		if err := t.addTo(events); err != nil {
			return err
		}
		if err := t.addCauses(metrics, events.Between(window.start, window.end)); err != nil {
			return err
		}
		addRates(metrics.Throttles, events)
	}
	return nil
}

// addCauses never explains more events than an hour had in the window, which may begin or end
// within it.
func (t *throttling) addCauses(metrics *analyzer.Metrics, events analyzer.Series) error {
	for _, cause := range t.causes {
		if cause.events.err != nil {
			return cause.events.err
		}
	}
	for from := events.Start.Truncate(time.Hour); from.Before(events.End()); from = from.Add(time.Hour) {
		hour, explained := events.Between(from, from.Add(time.Hour)), 0.0
		for _, cause := range t.causes {
			explained += cause.events.series.At(from) * time.Hour.Seconds()
		}
		if explained == 0 {
			continue
		}
		share := min(hour.Total()/explained, 1)
		for _, cause := range t.causes {
			if count := math.Round(cause.events.series.At(from) * time.Hour.Seconds() * share); count > 0 {
				*cause.field(&metrics.Causes) += count
				*cause.field(metrics.CausesIn(hour.Start, hour.End())) += count
			}
		}
	}
	return nil
}
