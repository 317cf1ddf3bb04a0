package analyzer

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Demand is traffic that is ready to be replayed under many capacities. Its values must not change.
// It remembers its replays and when each cron expression fires, and so neither it nor its loads are
// safe for concurrent use.
type Demand struct {
	Series
	*prepared
}

type prepared struct {
	units, peak, mean float64
	blocks            []block
	firings           map[ScheduledAction][]int
	replays           replayMemory
}

// NewDemand prepares demand for replay.
func NewDemand(demand Series) Demand {
	minutes := demand.Minutes()
	p := &prepared{
		units: demand.Total(), peak: minutes.Peak(), mean: minutes.Mean(), blocks: blocksOf(minutes.Values),
		firings: map[ScheduledAction][]int{}, replays: replayMemory{},
	}
	return Demand{Series: minutes, prepared: p}
}

// Peak is that of the series, worked out once.
func (d Demand) Peak() float64 { return d.peak }

// Mean is that of the series, worked out once.
func (d Demand) Mean() float64 { return d.mean }

// Load is one direction of one part: its demand, and the capacity that has to carry it.
type Load struct {
	demand Demand
	scale  float64
	policy policy
	// bounds are the range at the start, then each change to it.
	bounds []boundsChange
	// A background load uses the decrease quota, but is not being tested.
	background bool
}

// policy is what a replay needs of a Capacity besides its range.
type policy struct {
	Target                          float64
	Units                           int
	ScaleInSeconds, ScaleOutSeconds int
	NoScaleIn, NoScaleOut           bool
}

// boundsChange is the scaling range from a minute of a replay on.
type boundsChange struct {
	minute, lowest, highest int
}

// Under pairs the demand with a capacity. It fails on a schedule that it cannot follow.
// One-time actions play no part: they say nothing about how the settings carry past traffic.
// Nor do actions that will never run again.
func (d Demand) Under(capacity Capacity) (Load, error) {
	var changes []boundsChange
	for _, action := range capacity.Schedule {
		if action.Cron == "" {
			continue
		}
		when := ScheduledAction{Cron: action.Cron, Timezone: action.Timezone, Start: action.Start, End: action.End}
		fired, known := d.firings[when]
		if !known {
			var err error
			if fired, err = firingMinutes(when, d.Start, d.End()); err != nil {
				return Load{}, fmt.Errorf("replay the schedule: %w", err)
			}
			if when.Next(d.End()).IsZero() {
				fired = nil
			}
			d.firings[when] = fired
		}
		changes = slices.Grow(changes, len(fired))
		for _, minute := range fired {
			changes = append(changes, boundsChange{minute: minute, lowest: action.Min, highest: action.Max})
		}
	}
	slices.SortStableFunc(changes, func(a, b boundsChange) int { return a.minute - b.minute })

	bounds := []boundsChange{{lowest: capacity.Min, highest: capacity.Max}}
	// An action rewrites the range, so during a sale the minimum is the sale's. Until the first action,
	// it will have been the one that the schedule goes back to.
	if len(changes) > 0 && changes[len(changes)-1].lowest == capacity.Min {
		for _, action := range capacity.Schedule {
			bounds[0].lowest = min(bounds[0].lowest, cmp.Or(action.Min, capacity.Min))
		}
	}
	bounds = slices.Grow(bounds, len(changes))
	for _, change := range changes {
		last := bounds[len(bounds)-1]
		change.lowest, change.highest = cmp.Or(change.lowest, last.lowest), cmp.Or(change.highest, last.highest)
		if change.lowest > change.highest {
			// AWS fails such an action, and moves nothing.
			continue
		}
		if change.minute < 0 {
			change.minute, bounds = 0, bounds[:0]
		}
		bounds = append(bounds, change)
	}
	return Load{demand: d, scale: 1, bounds: bounds, policy: policy{
		Target: capacity.Target, Units: capacity.Units, NoScaleIn: capacity.NoScaleIn, NoScaleOut: capacity.NoScaleOut,
		ScaleInSeconds: capacity.ScaleInSeconds, ScaleOutSeconds: capacity.ScaleOutSeconds,
	}}, nil
}

// Scaled returns the load with its demand multiplied by a factor.
func (l Load) Scaled(factor float64) Load {
	l.scale *= factor
	return l
}

// InBackground returns the load as one that only competes for the decrease quota. It runs as
// recorded whatever the conditions, and what it refuses is not counted.
func (l Load) InBackground() Load {
	l.background = true
	return l
}

func (l Load) meets(conditions Conditions) Conditions {
	if l.background {
		return AsRecorded
	}
	return conditions
}

// Minimums is a replay of the load's minimum alone, as its schedule moves it.
func (l Load) Minimums() Replay {
	return l.follow(Documented.DelayMinutes, boundsChange.minimum)
}

// Bounds is the scaling range that the recurring schedule asks for in each minute of [from, to).
func (c Capacity) Bounds(from, to time.Time) (lowest, highest Series, err error) {
	idle := Series{Start: from, Step: time.Minute, Values: make([]float64, to.Sub(from)/time.Minute)}
	load, err := NewDemand(idle).Under(c)
	if err != nil {
		return Series{}, Series{}, err
	}
	return load.follow(0, boundsChange.minimum).Capacity(), load.follow(0, boundsChange.maximum).Capacity(), nil
}

func (b boundsChange) minimum() int { return b.lowest }

func (b boundsChange) maximum() int { return b.highest }

func (l Load) follow(delay int, units func(boundsChange) int) Replay {
	replay := Replay{Start: l.demand.Start, Minutes: len(l.demand.Values)}
	replay.Steps = []CapacityStep{{Units: units(l.bounds[0])}}
	for _, change := range l.bounds[1:] {
		if minute := change.minute + delay; minute < replay.Minutes {
			replay.Steps = append(replay.Steps, CapacityStep{Minute: minute, Units: units(change)})
		}
	}
	return replay
}
