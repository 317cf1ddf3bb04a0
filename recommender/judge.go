package recommender

import (
	"math"
	"slices"
	"time"

	"tablefit/analyzer"
)

// Judgement is what some settings come to on a table's traffic: their cost, what they refuse
// as recorded and under each stress, and when.
type Judgement struct {
	profile  *Profile
	settings analyzer.Settings
	// trials follow the profile's dimensions. There are none on-demand.
	trials []trial
	level  trafficLevel
}

// trafficLevel scales each dimension's demand.
type trafficLevel func(*dimension) float64

func asRecorded(*dimension) float64 { return 1 }

// Judge replays any settings of a profile's table. It fails on settings that cannot be replayed.
func Judge(p *Profile, settings analyzer.Settings) (Judgement, error) {
	if err := checkCapacity(p.dimensions, settings, "proposed"); err != nil {
		return Judgement{}, err
	}
	return judge(p, settings, asRecorded), nil
}

// judge tries each part's reads and writes together, since they share a decrease quota.
func judge(p *Profile, settings analyzer.Settings, level trafficLevel) Judgement {
	j := Judgement{profile: p, settings: settings, level: level}
	if settings.Mode != analyzer.Provisioned {
		return j
	}
	for pair := range p.dimensions.byPart() {
		var loads []analyzer.Load
		for _, d := range pair {
			loads = append(loads, mustLoad(d.demand, *d.in(&settings)).Scaled(level(d)))
		}
		for i, replay := range analyzer.Run(analyzer.AsRecorded, loads...) {
			d, together := pair[i], slices.Clone(loads)
			together[1-i] = together[1-i].InBackground()
			j.trials = append(j.trials, trial{
				dimension: d, requirement: d.requirement, capacity: *d.in(&settings),
				load: loads[i], together: together, replay: replay,
			})
		}
	}
	return j
}

// trial is the part of a judgement that concerns one capacity. The search makes many, so
// each stress is replayed only when it is asked about.
type trial struct {
	requirement *requirement
	capacity    analyzer.Capacity
	// together is load and, in a judgement, the part's other direction in the background.
	load     analyzer.Load
	together []analyzer.Load
	// dimension and replay, which is of the recorded traffic, are set only in a judgement.
	dimension *dimension
	replay    analyzer.Replay
}

// try makes the trial of a capacity that has the decrease quota to itself.
func (r *requirement) try(capacity analyzer.Capacity) trial {
	load := mustLoad(r.demand, capacity)
	return trial{requirement: r, capacity: capacity, load: load, together: []analyzer.Load{load}}
}

// mustLoad is for a schedule that checkCapacity has accepted or that the search wrote.
func mustLoad(demand analyzer.Demand, capacity analyzer.Capacity) analyzer.Load {
	load, err := demand.Under(capacity)
	if err != nil {
		panic(err)
	}
	return load
}

func (t trial) fails(s stress) bool {
	switch {
	case s.rate > 0:
		return !s.carriedBy(t.capacity, t.requirement.slow)
	case s.kind == returnFromLull:
		return !t.carriesLull()
	case s.kind == highTarget:
		return t.capacity.Target > highestTargetOf(t.requirement.posture)
	default:
		return analyzer.RefusedShare(s.Conditions, s.budget, t.together...) > s.budget
	}
}

func (t trial) carriesLull() bool {
	if t.capacity.Target == 0 || t.capacity.NoScaleIn {
		return true
	}
	// A schedule's highest minimum is held to the whole day, and its lowest to the hours that it stands.
	minimums := t.load.Minimums().HourlyPeaks()
	lowest := slices.Min(minimums.Values)
	atLowest := func(hour time.Time) bool { return minimums.At(hour) == lowest }
	return minimums.Peak() >= t.requirement.lullNeed(nil) && lowest >= t.requirement.lullNeed(atLowest)
}

// replayedStresses are all that the search has to try, since it builds only capacities whose
// minimums meet the others.
func (t trial) replayedStresses() []stress {
	if t.capacity.Target == 0 {
		return []stress{t.requirement.fixed}
	}
	return []stress{t.requirement.scaling, {kind: recordedTraffic, Conditions: analyzer.AsRecorded}}
}

func (t trial) stresses() []stress {
	return slices.Concat(t.replayedStresses(), t.requirement.unseen,
		[]stress{{kind: returnFromLull}, {kind: highTarget}})
}

// firstFailed is nil if the capacity survives all of some stresses.
func (t trial) firstFailed(stresses []stress) *stress {
	if at := slices.IndexFunc(stresses, t.fails); at >= 0 {
		return &stresses[at]
	}
	return nil
}

// weakness is the first stress of any kind that the capacity fails, or nil.
func (t trial) weakness() *stress {
	return t.firstFailed(t.stresses())
}

// MonthlyUSD is the cost of the throughput that was observed, with its scaling alarms.
func (j Judgement) MonthlyUSD() float64 {
	return j.bill(observed).throughput
}

// Refused is the share of the recorded demand in some directions that the settings refuse.
func (j Judgement) Refused(directions ...analyzer.Direction) float64 {
	var refused, demanded float64
	for _, t := range j.trials {
		if slices.Contains(directions, t.dimension.direction) {
			refused, demanded = refused+t.replay.Refused, demanded+t.replay.Demanded
		}
	}
	if refused == 0 {
		return 0
	}
	return refused / demanded
}

func (j Judgement) refusedOverall() float64 {
	return j.Refused(analyzer.Directions[:]...)
}

func (t trial) failure(s stress) FailedStress {
	failure := FailedStress{Part: t.dimension.Part, Direction: t.dimension.direction, Stress: s.String()}
	if s.Scale > 0 {
		failure.Refused = analyzer.RefusedShare(s.Conditions, math.Inf(1), t.together...)
	}
	return failure
}

// with is the judgement of settings that differ in nothing that a replay sees, such as the class.
func (j Judgement) with(settings analyzer.Settings) Judgement {
	j.settings = settings
	return j
}
