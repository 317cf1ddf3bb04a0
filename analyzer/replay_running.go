package analyzer

import "slices"

// Running is a replay whose settings can change on the way. Capacity, burst credit, alarms and the
// day's decreases carry on from one stretch to the next.
type Running struct {
	simulation simulation
}

// StartRunning provisions a table at a minute of a load's demand: at its target for the quarter
// of an hour before, and with a full bank.
func StartRunning(behaviour Behaviour, load Load, minute int) *Running {
	r := &Running{newSimulation(Conditions{Behaviour: behaviour, Scale: 1}, []Load{load}, true)}
	s := &r.simulation.scalers[0]
	s.minute = minute
	s.applyDue()
	if before := s.demand[max(minute-lowAlarmMinutes, 0):minute]; s.policy.Target > 0 && len(before) > 0 {
		s.setUnits(UnitsFor(slices.Max(before)*s.scale, s.policy.Target))
	}
	s.credit = float64(s.units) * s.bankMinutes
	return r
}

// Play replays the next minutes under a load, which must be of the demand that it started with.
func (r *Running) Play(load Load, minutes int) Replay {
	s := &r.simulation.scalers[0]
	from := s.minute
	played := load.demand.Between(load.demand.Time(from), load.demand.Time(from+minutes))
	s.replay = Replay{
		Start: played.Start, Minutes: len(played.Values), Demanded: played.Total() * s.scale,
		Steps: []CapacityStep{{Minute: from, Units: s.units}},
	}
	s.policy, s.lowShare = load.policy, LowAlarmLine(load.policy.Target)
	s.lowest, s.highest, s.bounds = load.bounds[0].lowest, load.bounds[0].highest, load.bounds[1:]
	s.applyDue()
	r.simulation.advance(from + minutes)
	for i := range s.replay.Steps {
		s.replay.Steps[i].Minute -= from
	}
	for i := range s.replay.Refusals {
		s.replay.Refusals[i].Minute -= from
	}
	return s.replay
}
