package analyzer

import (
	"cmp"
	"slices"
	"time"
)

// ActionRun is one run of a scheduled action, with the capacity that it leaves.
type ActionRun struct {
	Action ScheduledAction
	At     time.Time
	Leaves Capacity
	// Fails means that it would put the minimum above the maximum. AWS then moves nothing.
	Fails bool
}

// Runs lists what the schedule does in (from, to], and each action's first run after that.
// An action whose times cannot be told has none.
func (c Capacity) Runs(from, to time.Time) []ActionRun {
	var runs []ActionRun
	for _, action := range c.Schedule {
		times, _ := action.Firings(from, to)
		if next := action.Next(Latest(from, to)); action.Cron != "" && !next.IsZero() {
			times = append(times, next)
		}
		for _, at := range times {
			if at.After(from) {
				runs = append(runs, ActionRun{Action: action, At: at})
			}
		}
	}
	slices.SortStableFunc(runs, func(a, b ActionRun) int { return a.At.Compare(b.At) })
	for i, run := range runs {
		lowest, highest := cmp.Or(run.Action.Min, c.Min), cmp.Or(run.Action.Max, c.Max)
		if runs[i].Fails = lowest > highest; !runs[i].Fails {
			c.Min, c.Max = lowest, highest
			c.Units = c.Standing()
		}
		runs[i].Leaves = c
	}
	return runs
}

// After is the capacity with the range that its schedule will have set by some moment.
func (c Capacity) After(now, moment time.Time) Capacity {
	for _, run := range c.Runs(now, moment) {
		if !run.At.After(moment) {
			c = run.Leaves
		}
	}
	return c
}

// FailingRun is the first run from now on that AWS would fail.
func (c Capacity) FailingRun(now time.Time) (run ActionRun, found bool) {
	runs := c.Runs(now, now.Add(Week))
	if at := slices.IndexFunc(runs, func(run ActionRun) bool { return run.Fails }); at >= 0 {
		return runs[at], true
	}
	return ActionRun{}, false
}

// Settled is the capacity without the actions that are over by some moment, and with any lower range that
// they leave. A higher one is taken to be for a passing peak.
func (c Capacity) Settled(now, by time.Time) Capacity {
	over := func(action ScheduledAction) bool { return action.Next(by).IsZero() }
	if !slices.ContainsFunc(c.Schedule, over) {
		return c
	}
	after := c.After(now, by)
	c.Min, c.Max = min(c.Min, after.Min), min(c.Max, after.Max)
	c.Schedule = slices.DeleteFunc(slices.Clone(c.Schedule), over)
	return c
}

// HighestMinimum is that of the range or of any scheduled action.
func (c Capacity) HighestMinimum() int {
	highest := c.Min
	for _, action := range c.Schedule {
		highest = max(highest, action.Min)
	}
	return highest
}

// Carries reports whether the range, as it stands, takes a sudden rate: it can grow to it, and holds out
// on burst credit until it has.
func (c Capacity) Carries(rate float64) bool {
	if c.Target == 0 || c.NoScaleOut {
		return float64(c.Standing()) >= rate
	}
	return float64(c.Max) >= rate && float64(c.Min) >= rate*ColdStartShare(Documented)
}
