package analyzer

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Track is demand that capacities are tried against. It remembers when each cron expression
// fires, which takes far longer to work out than a replay, and so is not safe for concurrent use.
type Track struct {
	demand  Series
	firings map[ScheduledAction][]int
}

// NewTrack prepares demand for replay.
func NewTrack(demand Series) Track {
	return Track{demand: demand.Minutes(), firings: map[ScheduledAction][]int{}}
}

// Lane is one direction of one part: its demand, and the capacity that has to carry it.
type Lane struct {
	demand   Series
	scale    float64
	capacity Capacity
	// bounds are the range at the start, then each change to it.
	bounds []boundsChange
	// bystander lanes use the decrease quota, but are not on trial.
	bystander bool
}

// boundsChange is the scaling range from a minute of a replay on.
type boundsChange struct {
	minute, lowest, highest int
}

// Lane pairs the demand with a capacity. It fails on a schedule that it cannot follow.
// One-time actions play no part: they say nothing about how the settings carry past traffic.
func (t Track) Lane(capacity Capacity) (Lane, error) {
	var changes []boundsChange
	for _, action := range capacity.Schedule {
		if action.Cron == "" {
			continue
		}
		when := ScheduledAction{Cron: action.Cron, Timezone: action.Timezone}
		minutes, known := t.firings[when]
		if !known {
			var err error
			if minutes, err = firingMinutes(when, t.demand.Start, t.demand.End()); err != nil {
				return Lane{}, fmt.Errorf("replay the schedule: %w", err)
			}
			t.firings[when] = minutes
		}
		for _, minute := range minutes {
			changes = append(changes, boundsChange{minute: minute, lowest: action.Min, highest: action.Max})
		}
	}
	slices.SortStableFunc(changes, func(a, b boundsChange) int { return a.minute - b.minute })

	bounds := []boundsChange{{lowest: capacity.Min, highest: capacity.Max}}
	for _, change := range changes {
		last := bounds[len(bounds)-1]
		change.highest = cmp.Or(change.highest, last.highest)
		change.lowest = min(cmp.Or(change.lowest, last.lowest), change.highest)
		if change.minute < 0 {
			change.minute, bounds = 0, bounds[:0]
		}
		bounds = append(bounds, change)
	}
	return Lane{demand: t.demand, scale: 1, capacity: capacity, bounds: bounds}, nil
}

// Scaled returns the lane with its demand multiplied by a factor.
func (l Lane) Scaled(factor float64) Lane {
	l.scale *= factor
	return l
}

// Bystander returns the lane as a mere rival for the decrease quota: it runs as recorded
// whatever the conditions, and its refusals do not count against Survives.
func (l Lane) Bystander() Lane {
	l.bystander = true
	return l
}

// Minimums is a replay of the lane's minimum alone, as its schedule moves it.
func (l Lane) Minimums() Replay {
	return l.follow(Ordinary.DelayMinutes, boundsChange.minimum)
}

// Bounds is the scaling range that the recurring schedule asks for in each minute of [from, to).
func (c Capacity) Bounds(from, to time.Time) (lowest, highest Series, err error) {
	lane, err := NewTrack(Series{Start: from, Step: time.Minute, Values: make([]float64, to.Sub(from)/time.Minute)}).Lane(c)
	if err != nil {
		return Series{}, Series{}, err
	}
	return lane.follow(0, boundsChange.minimum).Capacity(), lane.follow(0, boundsChange.maximum).Capacity(), nil
}

func (b boundsChange) minimum() int { return b.lowest }
func (b boundsChange) maximum() int { return b.highest }

func (l Lane) follow(delay int, units func(boundsChange) int) Replay {
	replay := Replay{Start: l.demand.Start, Minutes: len(l.demand.Values), Steps: []CapacityStep{{Units: units(l.bounds[0])}}}
	for _, change := range l.bounds[1:] {
		if minute := change.minute + delay; minute < replay.Minutes {
			replay.Steps = append(replay.Steps, CapacityStep{Minute: minute, Units: units(change)})
		}
	}
	return replay
}
