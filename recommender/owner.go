package recommender

import (
	"cmp"
	"slices"
	"time"

	"tablefit/analyzer"
)

// live are the owner's scheduled actions that will still run.
func (d *Dimension) live(now time.Time) []analyzer.ScheduledAction {
	return slices.DeleteFunc(slices.Clone(d.Current.Schedule), func(action analyzer.ScheduledAction) bool {
		return action.Next(now.Add(time.Second)).IsZero()
	})
}

// awaitedActions is the owner's live schedule if any of it is for a sale, a month's end or a season. Its actions
// belong together, so all are kept. A schedule that runs every week has been replayed with its traffic, and gives none.
func awaitedActions(d *Dimension, now time.Time) []analyzer.ScheduledAction {
	window, live := d.Metrics.Consumed, d.live(now)
	unseen := func(action analyzer.ScheduledAction) bool {
		weeks := []time.Time{window.Start, window.End().Add(-analyzer.Week), now}
		return action.Cron == "" || action.Start.After(window.Start) ||
			slices.ContainsFunc(weeks, func(from time.Time) bool {
				// The extra hour is for a week in which the clocks go back.
				return action.Next(from).Sub(from) > analyzer.Week+time.Hour
			})
	}
	if !slices.ContainsFunc(live, unseen) {
		return nil
	}
	return live
}

// beforeOccasion is the history up to a sale that began in the last week, and that the owner's actions are to end.
func (d *Dimension) beforeOccasion(now time.Time) analyzer.Demand {
	began := d.Record.RaisedAt
	for _, action := range slices.Concat(d.Awaited, d.Metrics.RaisedOnce) {
		if start := cmp.Or(action.Start, action.At); start.Before(now) {
			began = analyzer.Latest(began, start)
		}
	}
	if d.Awaited == nil || now.Sub(began) > analyzer.Week || !began.After(d.Demand.Start) {
		return d.Demand
	}
	return analyzer.NewDemand(d.Demand.Between(d.Demand.Start, began))
}

// withAwaited puts the owner's awaited actions on a new capacity. Any bound of theirs that would
// undo a raise is lifted to it. A bound that is not raised may be a sale's own, which they are to end, so it
// stays unless it breaks a scenario's rule.
func (d *Dimension) withAwaited(capacity analyzer.Capacity) analyzer.Capacity {
	if d.Awaited == nil {
		return capacity
	}
	lifted := func(minimums, maximums bool) analyzer.Capacity {
		c := capacity
		c.Schedule = slices.Clone(d.Awaited)
		c.Max = max(c.Max, c.HighestMinimum())
		for i := range c.Schedule {
			action := &c.Schedule[i]
			if action.Min > 0 && minimums {
				action.Min = max(action.Min, c.Min)
			}
			if action.Max > 0 && (maximums || action.Max < action.Min) {
				action.Max = max(action.Max, c.Max)
			}
		}
		return c
	}
	c := lifted(capacity.Min > d.Current.Min, capacity.Max > d.Current.Max)
	if d.try(c).firstFailed(func(s Scenario) bool { return s.breaks != nil && !s.Guess }) != nil {
		return lifted(true, true)
	}
	return c
}
