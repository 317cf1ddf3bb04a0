package analyzer

import (
	"slices"
	"time"
)

// Behaviour is how well AWS answers a rise in demand. None of it is guaranteed, so a replay can
// assume worse.
type Behaviour struct {
	// BurstSeconds of unused capacity are banked.
	BurstSeconds float64
	// DelayMinutes pass between an alarm or a scheduled action and the new capacity.
	DelayMinutes int
}

// Documented is how AWS usually behaves.
var Documented = Behaviour{BurstSeconds: 300, DelayMinutes: 2}

// Conditions are what a replay runs under.
type Conditions struct {
	Behaviour
	// Scale multiplies all demand.
	Scale float64
}

// AsRecorded replays the demand as it is, under the documented behaviour.
var AsRecorded = Conditions{Behaviour: Documented, Scale: 1}

// Replay is what became of one load's demand.
type Replay struct {
	Start   time.Time
	Minutes int
	// Steps are the capacity at minute 0 and each change after it.
	Steps []CapacityStep
	// Demanded and Refused are in units.
	Demanded, Refused float64
	// Refusals lists the minutes in which anything was refused.
	Refusals []Refusal
}

// Refusal is the units that one minute of a replay refused, and their share of its demand.
type Refusal struct {
	Minute       int
	Units, Share float64
}

// CapacityStep is the capacity from a minute of a replay on.
type CapacityStep struct {
	Minute, Units int
}

// Run replays loads minute by minute. They must be one part's reads and writes, or just one
// of them: they share its daily decrease quota. The replays are remembered, so they must not be changed.
func Run(conditions Conditions, loads ...Load) []Replay {
	return replay(conditions, loads, true, 0, noLimit)
}

// RefusedShare is the share of a load's demand that is refused. It stops as soon as that is sure to be over limit.
// Of the loads, all but one must be in the background.
func RefusedShare(conditions Conditions, limit float64, loads ...Load) float64 {
	tested := slices.IndexFunc(loads, func(l Load) bool { return !l.background })
	demanded := loads[tested].demand.units * (loads[tested].scale * conditions.Scale)
	// What passes as recorded is priced next, which takes its steps.
	if refused := replay(conditions, loads, conditions == AsRecorded, tested, limit*demanded)[tested].Refused; refused > 0 {
		return refused / demanded
	}
	return 0
}

// AbsorbedTenths is the factor, in tenths from 10 up to most, by which a load's demand can jump in any one hour with
// nothing refused. Each hour starts from the state that the replay has reached by then.
func AbsorbedTenths(load Load, most int) int {
	simulation := newSimulation(AsRecorded, []Load{load}, false)
	for nextHour := 60; nextHour < simulation.minutes()+60 && most > 10; nextHour += 60 {
		for ; most > 10; most-- {
			risen := simulation
			own := &risen.scalers[0]
			own.scale, own.replay.Refused, own.stopAbove = own.scale*(float64(most)/10), 0, 0
			if risen.advance(nextHour); own.replay.Refused == 0 {
				break
			}
		}
		simulation.advance(nextHour)
	}
	return most
}

// simulation holds its state by value, so that a copy can try a different future. Its
// minutes count from the start of the earliest load.
type simulation struct {
	scalers [len(Directions)]scaler
	count   int
	quota   decreaseQuota
}

func newSimulation(conditions Conditions, loads []Load, record bool) simulation {
	start := loads[0].demand.Start
	for _, load := range loads {
		if load.demand.Start.Before(start) {
			start = load.demand.Start
		}
	}
	s := simulation{count: len(loads), quota: newDecreaseQuota(start)}
	for i, load := range loads {
		s.scalers[i] = newScaler(load, conditions, int(load.demand.Start.Sub(start)/time.Minute), record)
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

// advance runs up to a minute, or until a scaler has refused more than it may.
//
// A scaler pauses before it touches the decrease quota, and the one furthest behind always
// goes next, so requests reach the quota in order of time without loads taking turns each minute.
func (s *simulation) advance(until int) (finished bool) {
	for {
		var behind *scaler
		for i := range s.count {
			next := &s.scalers[i]
			if next.minute < next.end(until) && (behind == nil ||
				next.offset+next.minute < behind.offset+behind.minute) {
				behind = next
			}
		}
		if behind == nil || !behind.run(behind.end(until), &s.quota) {
			return behind == nil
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
			peaks[hour] = higher(peaks[hour], float64(units))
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

// ColdStartShare is the share of a steady rate that a minimum must be to carry its arrival, on
// burst credit, until auto scaling has answered.
//
// As documented, 4 minutes pass and 5 are banked, so steady demand of 900 needs 900 × 4/9 = 400.
func ColdStartShare(behaviour Behaviour) float64 {
	waited := float64(highAlarmMinutes + behaviour.DelayMinutes)
	return waited / (waited + behaviour.BurstSeconds/60)
}
