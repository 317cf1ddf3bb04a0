package filesource

import (
	"cmp"
	"math"
	"slices"
	"time"

	"tablefit/analyzer"
)

// addThrottles fills in throttle events, summed over operations, and their causes. Most
// periods have none, so a series that states no period takes that of consumption.
func addThrottles(observation *analyzer.Observation, columns []*column, window stretch, usual time.Duration) error {
	type place struct {
		analyzer.Part
		analyzer.Direction
	}
	columns = slices.DeleteFunc(slices.Clone(columns), func(c *column) bool { return c.kind < throttles })
	for _, group := range groupBy(columns, func(c *column) place { return place{c.part, c.direction} }) {
		metrics := observation.Of(group[0].part).At(group[0].direction)
		// Without the metric for all events, its causes stand in.
		counted := len(ofKind(group, throttles)) == 0
		var events [][]point
		var step time.Duration
		for _, pieces := range groupBy(group, (*column).key) {
			points, period, err := joinEvents(pieces, usual)
			if err != nil {
				return err
			}
			countWhole(points)
			if kind := pieces[0].kind; kind != throttles {
				for _, event := range points {
					if event.value > 0 {
						*causeOf(&metrics.Causes, kind) += event.value
						*causeOf(metrics.CausesIn(event.at, event.at.Add(period)), kind) += event.value
					}
				}
			}
			if counted || pieces[0].kind == throttles {
				events, step = append(events, points), max(step, period)
			}
		}
		metrics.Throttles = gridFor(window, step, events...)
		for _, points := range events {
			for _, event := range points {
				metrics.Throttles.Values[event.at.Sub(metrics.Throttles.Start)/step] += event.value / step.Seconds()
			}
		}
	}
	return nil
}

// countWhole carries each fraction of an event, which a rounded rate leaves, on to the next period. The
// incidents of a report then add up to its total.
func countWhole(events []point) {
	exact, whole := 0.0, 0.0
	for i := range events {
		exact += events[i].value
		events[i].value = math.Round(exact) - whole
		whole += events[i].value
	}
}

// joinEvents merges the pieces of a series that have its shortest period.
func joinEvents(pieces []*column, usual time.Duration) ([]point, time.Duration, error) {
	for _, piece := range pieces {
		piece.period = cmp.Or(piece.period, usual)
		piece.ratesToSums()
	}
	period := finestPeriod(pieces)
	if len(pieces) == 1 {
		return pieces[0].points, period, nil
	}
	type source struct {
		piece *column
		point
	}
	seen := map[int64]source{}
	var points []point
	for _, piece := range pieces {
		if piece.period != period {
			continue
		}
		for _, next := range piece.points {
			taken, repeated := seen[next.at.Unix()]
			if !repeated {
				seen[next.at.Unix()], points = source{piece, next}, append(points, next)
			} else if taken.value != next.value {
				return nil, 0, twoValues(taken.piece, taken.point, piece, next)
			}
		}
	}
	slices.SortFunc(points, byTime)
	return points, period, nil
}

// gridFor is an idle series that covers the window and all of the points.
func gridFor(window stretch, step time.Duration, lists ...[]point) analyzer.Series {
	for _, points := range lists {
		for _, p := range points {
			if p.at.Before(window.from) {
				window.from = window.from.Add(-(window.from.Sub(p.at) + step - 1).Truncate(step))
			}
			window.to = analyzer.Latest(window.to, p.at.Add(time.Minute))
		}
	}
	return analyzer.Series{Start: window.from, Step: step, Values: make([]float64, (window.length()+step-1)/step)}
}

func causeOf(causes *analyzer.ThrottleCauses, cause kind) *float64 {
	return map[kind]*float64{
		capacityThrottles: &causes.Capacity, partitionThrottles: &causes.Partition,
		onDemandMaxThrottles: &causes.OnDemandMax, accountQuotaThrottles: &causes.AccountQuota,
		connectionThrottles: &causes.Connection,
	}[cause]
}
