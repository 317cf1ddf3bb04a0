package analyzer

import (
	"fmt"
	"time"
)

// Mechanics are the parts of AWS's behaviour that are not guaranteed, so that a replay can
// assume worse.
type Mechanics struct {
	// BurstSeconds of unused capacity are banked.
	BurstSeconds float64
	// DelayMinutes pass between an alarm or a scheduled action and the new capacity.
	DelayMinutes int
}

// Ordinary is how AWS usually behaves.
var Ordinary = Mechanics{BurstSeconds: 300, DelayMinutes: 2}

// Conditions are what a replay runs under.
type Conditions struct {
	Mechanics
	// Scale multiplies all demand.
	Scale float64
	// Rise, if above 1, also tries every hour with demand multiplied by it, starting from
	// the state that the replay has reached by then. Only Survives looks at it.
	Rise float64
}

// AsRecorded replays the demand as it is, under ordinary mechanics.
var AsRecorded = Conditions{Mechanics: Ordinary, Scale: 1}

// Lane is one direction of one part: its demand, and the capacity that has to carry it.
type Lane struct {
	demand   Series
	capacity Capacity
	bounds   []boundsChange
	// bystander lanes use the decrease quota, but are not on trial.
	bystander bool
}

// Bystander returns the lane as a mere rival for the decrease quota: it runs as recorded
// whatever the conditions, and its refusals do not count against Survives.
func (l Lane) Bystander() Lane {
	l.bystander = true
	return l
}

// NewLane pairs demand with a capacity. It fails on a schedule that it cannot follow.
func NewLane(demand Series, capacity Capacity) (Lane, error) {
	demand = demand.Minutes()
	bounds, err := scheduledBounds(capacity, demand.Start, demand.End())
	if err != nil {
		return Lane{}, fmt.Errorf("replay the schedule: %w", err)
	}
	return Lane{demand: demand, capacity: capacity, bounds: bounds}, nil
}

// Replay is what became of one lane's demand.
type Replay struct {
	Start   time.Time
	Minutes int
	// Steps are the capacity at minute 0 and each change after it.
	Steps []CapacityStep
	// Demanded and Refused are in units.
	Demanded, Refused float64
	// RefusedMinutes lists the minutes in which anything was refused.
	RefusedMinutes []int
}

// CapacityStep is the capacity from a minute of a replay on.
type CapacityStep struct {
	Minute, Units int
}

// Run replays lanes minute by minute. They must be one part's reads and writes, or just one
// of them: they share its daily decrease quota.
func Run(conditions Conditions, lanes ...Lane) []Replay {
	simulation := newSimulation(conditions, lanes, true)
	simulation.advance(simulation.minutes())
	replays := make([]Replay, len(lanes))
	for i := range lanes {
		replays[i] = simulation.scalers[i].replay
	}
	return replays
}

// Survives reports whether Run would refuse nothing, and stops at the first refusal.
func Survives(conditions Conditions, lanes ...Lane) bool {
	simulation := newSimulation(conditions, lanes, false)
	end := simulation.minutes()
	if conditions.Rise <= 1 {
		return simulation.advance(end)
	}
	for simulation.minute < end {
		nextHour := min(simulation.minute+60, end)
		risen := simulation
		for i, lane := range lanes {
			if !lane.bystander {
				risen.scalers[i].scale *= conditions.Rise
			}
		}
		if !risen.advance(nextHour) || !simulation.advance(nextHour) {
			return false
		}
	}
	return true
}

// simulation holds its state by value, so that a copy can try a different future.
type simulation struct {
	scalers [len(Directions)]scaler
	count   int
	quota   decreaseQuota
	// minute counts from the start of the earliest lane.
	minute int
}

func newSimulation(conditions Conditions, lanes []Lane, record bool) simulation {
	start := lanes[0].demand.Start
	for _, lane := range lanes {
		if lane.demand.Start.Before(start) {
			start = lane.demand.Start
		}
	}
	s := simulation{count: len(lanes), quota: newDecreaseQuota(start)}
	for i, lane := range lanes {
		s.scalers[i] = newScaler(lane, conditions, int(lane.demand.Start.Sub(start)/time.Minute), record)
	}
	return s
}

func (s *simulation) minutes() int {
	minutes := 0
	for i := range s.count {
		minutes = max(minutes, s.scalers[i].offset+len(s.scalers[i].demand))
	}
	return minutes
}

// advance runs up to a minute. It returns false if a scaler that is on trial refused.
func (s *simulation) advance(until int) bool {
	for s.minute < until {
		// Two lanes take turns each minute, so that they reach the quota in the right order.
		next := s.minute + 1
		if s.count == 1 {
			next = until
		}
		for i := range s.count {
			if !s.scalers[i].run(s.minute, next, &s.quota) {
				return false
			}
		}
		s.minute = next
	}
	return true
}

// Capacity is the replay's capacity in every minute.
func (r Replay) Capacity() Series {
	values := make([]float64, r.Minutes)
	r.eachStretch(func(from, to, units int) {
		for minute := from; minute < to; minute++ {
			values[minute] = float64(units)
		}
	})
	return Series{Start: r.Start, Step: time.Minute, Values: values}
}

// MeanUnits is the capacity averaged over time.
func (r Replay) MeanUnits() float64 {
	unitMinutes := 0
	r.eachStretch(func(from, to, units int) { unitMinutes += (to - from) * units })
	return float64(unitMinutes) / float64(r.Minutes)
}

// HourlyPeaks is the highest capacity in each clock hour.
func (r Replay) HourlyPeaks() Series {
	lead := r.Start.UTC().Minute()
	peaks := make([]float64, (lead+r.Minutes+59)/60)
	r.eachStretch(func(from, to, units int) {
		for hour := (lead + from) / 60; hour <= (lead+to-1)/60; hour++ {
			peaks[hour] = max(peaks[hour], float64(units))
		}
	})
	return Series{Start: r.Start.Truncate(time.Hour), Step: time.Hour, Values: peaks}
}

func (r Replay) eachStretch(visit func(from, to, units int)) {
	for i, step := range r.Steps {
		to := r.Minutes
		if i+1 < len(r.Steps) {
			to = r.Steps[i+1].Minute
		}
		if to > step.Minute {
			visit(step.Minute, to, step.Units)
		}
	}
}

// ColdStartNeed is, for each minute, the capacity that would carry the demand from that
// minute until auto scaling has answered, with a full bank of burst credit. It is what a
// minimum must be if traffic comes back in that minute after a lull.
//
// Ordinarily 4 minutes pass and 5 are banked, so steady demand of 900 needs 900 × 4/9 = 400.
func ColdStartNeed(demand Series, mechanics Mechanics) Series {
	demand = demand.Minutes()
	reaction := highAlarmMinutes + mechanics.DelayMinutes
	// The credit can run out in any minute of the wait, so each one is a constraint.
	shares := make([]float64, reaction)
	for waited := range shares {
		shares[waited] = 1 / (float64(waited+1) + mechanics.BurstSeconds/60)
	}
	needs := make([]float64, len(demand.Values))
	for minute := range needs {
		var sum, need float64
		for waited, value := range demand.Values[minute:min(minute+reaction, len(needs))] {
			sum += value
			if sum*shares[waited] > need {
				need = sum * shares[waited]
			}
		}
		needs[minute] = need
	}
	demand.Values = needs
	return demand
}
