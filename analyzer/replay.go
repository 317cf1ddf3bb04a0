package analyzer

import "time"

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
	for nextHour := 60; nextHour < end+60; nextHour += 60 {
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

// simulation holds its state by value, so that a copy can try a different future. Its
// minutes count from the start of the earliest lane.
type simulation struct {
	scalers [len(Directions)]scaler
	count   int
	quota   decreaseQuota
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
//
// A scaler pauses before it touches the decrease quota, and the one furthest behind always
// goes next, so requests reach the quota in order of time without lanes taking turns each minute.
func (s *simulation) advance(until int) bool {
	for {
		var behind *scaler
		for i := range s.count {
			if next := &s.scalers[i]; next.minute < next.end(until) && (behind == nil || next.offset+next.minute < behind.offset+behind.minute) {
				behind = next
			}
		}
		if behind == nil {
			return true
		}
		if !behind.run(behind.end(until), &s.quota) {
			return false
		}
	}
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

// MeanUnitsSince is the capacity averaged over time, from a moment before the replay's end.
func (r Replay) MeanUnitsSince(moment time.Time) float64 {
	first := 0
	if moment.After(r.Start) {
		first = int(moment.Sub(r.Start) / time.Minute)
	}
	unitMinutes := 0
	r.eachStretch(func(from, to, units int) { unitMinutes += max(to-max(from, first), 0) * units })
	return float64(unitMinutes) / float64(r.Minutes-first)
}

// HourlyPeaks is the highest capacity in each clock hour.
func (r Replay) HourlyPeaks() Series {
	lead := r.Start.UTC().Minute()
	peaks := make([]float64, (lead+r.Minutes+59)/60)
	r.eachStretch(func(from, to, units int) {
		for hour := (lead + from) / 60; hour <= (lead+to-1)/60; hour++ {
			if float64(units) > peaks[hour] {
				peaks[hour] = float64(units)
			}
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
