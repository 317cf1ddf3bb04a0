package recommender

import (
	"slices"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/recommender/record"
)

// Sized is the best safe way to run the whole table in provisioned mode.
type Sized struct {
	Judgement
	// NothingSafe says why there is none, or is nil.
	NothingSafe *Hold
	// Unscheduled is the same without schedules. It is set only if the settings have some.
	Unscheduled *analyzer.Settings
	// Bounds say what kept each minimum from being lower.
	Bounds []Bound
	// Weakness is the first scenario that a current capacity fails, or nil.
	Weakness *Bound
}

// Bound is a scenario that a dimension would fail with less capacity.
type Bound struct {
	*Dimension
	Scenario Scenario
}

func nothingSafe(why string) Sized {
	return Sized{NothingSafe: &Hold{Name: "nothing-safe", Why: why}}
}

// Size finds the cheapest provisioned settings that survive every scenario, whether or not they would be advised.
func (p *Profile) Size() Sized {
	if p.ByHour {
		return nothingSafe("It costs too little for any change of capacity to be worth making.")
	}
	var result Sized
	settings := p.Current.InMode(analyzer.Provisioned)
	unscheduled := settings.Clone()
	for _, group := range p.Dimensions.ByCapacity() {
		s, lead := newSearch(p, group), group[0]
		var failed *Scenario
		if p.IsProvisioned() {
			failed = s.firstFailed(lead.Current, func(Scenario) bool { return true })
		}
		if failed != nil && result.Weakness == nil {
			result.Weakness = &Bound{lead, *failed}
		}
		best, plain := p.sizeGroup(s, failed == nil)
		if !best.found() {
			return nothingSafe(human.Say("No provisioned capacity up to the limit of %v units is safe for %v.", s.ceiling, lead))
		}
		if best.lowerFails != nil {
			result.Bounds = append(result.Bounds, Bound{lead, *best.lowerFails})
		}
		for _, d := range group {
			*d.In(&settings), *d.In(&unscheduled) = d.inherit(best.Capacity, p.mayCut(d)), d.inherit(plain.Capacity, p.mayCut(d))
		}
		if len(best.Schedule) > len(plain.Schedule) {
			result.Unscheduled = &unscheduled
		}
	}
	var safe bool
	if result.Judgement, safe = p.judgeTogether(settings); !safe {
		return nothingSafe("No provisioned capacity was found that is safe for reads and writes together.")
	}
	return result
}

// worthTouching is how much dearer than the best a safe current capacity must be before a
// change made for another dimension's sake takes it along.
const worthTouching = 1.05

func (p *Profile) mayCut(d *Dimension) bool {
	return d.Observed && p.Holds.Forbidding(p.moveInto(analyzer.Provisioned)) == nil
}

// sizeGroup chooses one capacity, which may be the current one, and the best without a schedule.
func (p *Profile) sizeGroup(s search, currentIsSafe bool) (chosen, plain candidate) {
	lead := s.group[0]
	mayCut := p.mayCut(lead)
	var kept candidate
	if p.IsProvisioned() {
		allowed := len(s.group) == 1 || lead.Current.Target > 0
		nothingToSizeOn := !lead.Observed && s.highestRate == 0
		if currentIsSafe && allowed || nothingToSizeOn {
			kept.Capacity, kept.cost = lead.Current, s.costOf(lead.Current)
		}
		if !mayCut && kept.found() {
			return kept, kept
		}
		if !mayCut {
			s = s.neverBelow(lead)
		}
	}
	plain, byTarget := s.cheapest()
	chosen = plain
	// A recurring action would pull the minimum back down in the middle of an announced peak.
	peakIsComing := s.group.Any(func(d *Dimension) bool { return d.Announced.Rate > 0 && !d.Announced.Deferred })
	if mayCut && !peakIsComing && p.offersSchedules(lead) && p.Thresholds.ScheduleWindows > 0 {
		chosen = p.withSchedule(s, plain, byTarget)
	}
	if kept.found() && (!chosen.found() || kept.cost <= chosen.cost*worthTouching+s.alarmUnits) {
		return kept, kept
	}
	return chosen, plain
}

// inherit carries over what a recommended capacity must not lose from the current one.
func (d *Dimension) inherit(capacity analyzer.Capacity, mayCut bool) analyzer.Capacity {
	capacity.PutAgain = false
	kept := capacity.Equal(d.Current)
	if kept {
		capacity = d.Current
	}
	// A policy that starts to act again cuts capacity like any other change.
	if capacity.PutAgain = d.Record.Control == record.Stalled && capacity.Target > 0 && (mayCut || !kept || d.Throttling.Events[advice.CauseCapacity] > 0); kept {
		return capacity
	}
	if capacity.Target > 0 {
		capacity.PolicyName = d.Current.PolicyName
	}
	capacity.Registered = false
	return d.withAwaited(capacity)
}

// mostRaises is enough steps to double a minimum.
const mostRaises = 16

// judgeTogether tests each part's reads and writes as a pair. Each was sized with the decrease
// quota to itself; sharing it moves the decreases, and so the capacity that a spike happens to
// meet. A capacity that now fails has its minimums raised a step at a time.
func (p *Profile) judgeTogether(settings analyzer.Settings) (j Judgement, safe bool) {
	groups := p.Dimensions.ByCapacity()
	for range mostRaises {
		j = p.Judge(settings)
		failed := slices.IndexFunc(groups, func(group Dimensions) bool { return group.Any(j.failsInPair) })
		if failed < 0 {
			return j, true
		}
		for _, d := range groups[failed] {
			*d.In(&settings) = d.inherit(raised(*d.In(&settings)), p.mayCut(d))
		}
	}
	return Judgement{}, false
}

func (j Judgement) failsInPair(d *Dimension) bool {
	// Reads stand at the even places, and their writes just after.
	at := slices.Index(j.Dimensions, d)
	own, other := j.Trials[at], j.Trials[at^1]
	// Capacity that never moves, or a partner without traffic, leaves the quota as it was searched.
	aloneOnQuota := other.Capacity.IsFixed() || !HasTraffic(other.Dimension)
	return !own.Capacity.IsFixed() && !aloneOnQuota && own.firstFailed(Scenario.IsReplayed) != nil
}

func raised(capacity analyzer.Capacity) analyzer.Capacity {
	capacity.Min = min(nextRound(capacity.Min), capacity.Max)
	capacity.Units = capacity.Standing()
	capacity.Schedule = slices.Clone(capacity.Schedule)
	for i, action := range capacity.Schedule {
		if action.Cron != "" && action.Min > 0 {
			capacity.Schedule[i].Min = min(nextRound(action.Min), capacity.Max)
		}
	}
	return capacity
}
