package recommender

import (
	"cmp"
	"math"
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
)

// Judgement is what some settings come to on a table's history: their cost, and how they fare in each scenario.
type Judgement struct {
	*Profile
	Settings analyzer.Settings
	// Trials follow the profile's dimensions. There are none on-demand.
	Trials []Trial
	level  trafficLevel
}

// trafficLevel scales each dimension's demand.
type trafficLevel func(*Dimension) float64

// Judge replays settings that CheckCapacity accepts.
func (p *Profile) Judge(settings analyzer.Settings) Judgement {
	return p.judgeAt(settings, func(*Dimension) float64 { return 1 })
}

// judgeAt tries each part's reads and writes together, since they share a decrease quota.
func (p *Profile) judgeAt(settings analyzer.Settings, level trafficLevel) Judgement {
	j := Judgement{Profile: p, Settings: settings, level: level}
	if settings.Mode != analyzer.Provisioned {
		return j
	}
	for pair := range p.Dimensions.ByPart() {
		var loads []analyzer.Load
		for _, d := range pair {
			loads = append(loads, MustLoad(d.Demand, *d.In(&settings)).Scaled(level(d)))
		}
		for i, replay := range analyzer.Run(analyzer.AsRecorded, loads...) {
			j.Trials = append(j.Trials, Trial{
				Dimension: pair[i], Capacity: *pair[i].In(&settings), Replay: replay,
				partner: pair[1-i], partnerCapacity: *pair[1-i].In(&settings),
			})
		}
	}
	return j
}

// Refused is the share of the history's demand that the settings refuse.
func (j Judgement) Refused() float64 {
	var refused, demanded float64
	for _, t := range j.Trials {
		refused, demanded = refused+t.Replay.Refused, demanded+t.Replay.Demanded
	}
	if refused == 0 {
		return 0
	}
	return refused / demanded
}

// Trial is the part of a judgement that concerns one capacity. The search makes many, so
// each scenario is replayed only when it is asked about.
type Trial struct {
	*Dimension
	Capacity analyzer.Capacity
	// Replay is of the history, and partner is the part's other direction. They are set only in a judgement.
	Replay          analyzer.Replay
	partner         *Dimension
	partnerCapacity analyzer.Capacity
}

// try makes the trial of a capacity that has the decrease quota to itself.
func (d *Dimension) try(capacity analyzer.Capacity) Trial {
	return Trial{Dimension: d, Capacity: capacity}
}

// loadsFor puts the partner in the background, where it competes for the decrease quota.
func (t Trial) loadsFor(s Scenario) []analyzer.Load {
	load := func(d *Dimension, capacity analyzer.Capacity) analyzer.Load {
		if s.lastWeeks {
			return MustLoad(d.Recent, capacity)
		}
		return MustLoad(d.Demand, capacity)
	}
	switch own := load(t.Dimension, t.Capacity); {
	case t.partner == nil:
		return []analyzer.Load{own}
	case t.Direction == analyzer.Read:
		return []analyzer.Load{own, load(t.partner, t.partnerCapacity).InBackground()}
	default:
		return []analyzer.Load{load(t.partner, t.partnerCapacity).InBackground(), own}
	}
}

// MustLoad is for a schedule that CheckCapacity has accepted or that the search wrote.
func MustLoad(demand analyzer.Demand, capacity analyzer.Capacity) analyzer.Load {
	load, err := demand.Under(capacity)
	if err != nil {
		panic(err)
	}
	return load
}

// Faces reports whether a scenario applies to the capacity.
func (t Trial) Faces(s Scenario) bool {
	if t.Capacity.Target == 0 {
		return s.applies&fixedSize != 0
	}
	return s.applies&autoScaled != 0
}

// IsReplayed tells a scenario of traffic from a rate or a rule.
func (s Scenario) IsReplayed() bool {
	return s.Scale > 0
}

// Fails reports whether the capacity faces a scenario and does not survive it.
func (t Trial) Fails(s Scenario) bool {
	switch {
	case !t.Faces(s):
		return false
	case s.breaks != nil:
		return s.breaks(t)
	case s.IsReplayed():
		return analyzer.RefusedShare(s.Conditions, s.Budget, t.loadsFor(s)...) > s.Budget
	default:
		return t.Reaches(s) < 1
	}
}

// RefusedIn is the share of a replayed scenario's demand that the capacity refuses.
func (t Trial) RefusedIn(s Scenario) float64 {
	return analyzer.RefusedShare(s.Conditions, math.Inf(1), t.loadsFor(s)...)
}

// Reaches is the share of a scenario's rate that the capacity can grow to, and hold out for until it has.
func (t Trial) Reaches(s Scenario) float64 {
	c := t.Capacity
	share := func(units, need float64) float64 {
		if need == 0 {
			return math.Inf(1)
		}
		return units / need
	}
	lowest, highest, top := float64(c.Min), float64(c.Min), c.Max
	var atLowest func(time.Time) bool
	if c.Recurs() {
		// A schedule's highest minimum is held to the whole day, and its lowest to the hours that it stands.
		minimums := MustLoad(t.Demand, c).Minimums().HourlyPeaks()
		lowest, highest = slices.Min(minimums.Values), minimums.Peak()
		atLowest = func(hour time.Time) bool { return minimums.At(hour) == lowest }
		for _, action := range c.Schedule {
			top = max(top, action.Max)
		}
	}
	if c.Target == 0 || c.NoScaleOut {
		if s.minimum != nil {
			highest = lowest
		}
		return share(max(highest, float64(c.Standing())), s.Rate)
	}
	reaches := share(float64(top), s.Rate)
	if s.minimum != nil {
		if c.NoScaleIn {
			// It stays where the history has taken it.
			lowest = max(lowest, float64(c.Standing()), t.Demand.Last(analyzer.Week).Peak())
			highest = max(highest, lowest)
		}
		reaches = min(reaches, share(highest, s.minimum(nil)), share(lowest, s.minimum(atLowest)))
	}
	return reaches
}

// firstFailed tries the history last, since it takes longest and fails least often.
func (t Trial) firstFailed(among func(Scenario) bool) *Scenario {
	for i, s := range t.Scenarios {
		if s.Name != HistoryScenario && among(s) && t.Fails(s) {
			return &t.Scenarios[i]
		}
	}
	if history := t.Scenario(HistoryScenario); among(history) && t.Fails(history) {
		return &history
	}
	return nil
}

// DoesWorse compares two trials that both fail a scenario.
func (t Trial) DoesWorse(other Trial, s Scenario) bool {
	switch {
	case s.breaks != nil:
		return t.Capacity.Target > other.Capacity.Target
	case s.IsReplayed():
		return t.RefusedIn(s) > other.RefusedIn(s)
	default:
		return t.Reaches(s) < other.Reaches(s)
	}
}

// ServesOnDemand is the most that a dimension takes at once under on-demand settings.
func (j Judgement) ServesOnDemand(d *Dimension) float64 {
	throughput := j.Settings.Of(d.Part)
	serves := max(d.ServesAtOnce(analyzer.OnDemand), throughput.Warm.Get(d.Direction))
	return float64(min(serves, cmp.Or(throughput.OnDemandMax.Get(d.Direction), serves)))
}

// Fares is how the settings do in one of the scenarios of the dimension at some place. It is nil if that does not apply.
func (j Judgement) Fares(place int, s Scenario) *advice.Outcome {
	d, outcome := j.Dimensions[place], advice.Outcome{Survives: true}
	switch {
	case j.Trials == nil && (s.breaks != nil || s.applies == fixedSize || s.Guess):
		return nil
	case j.Trials == nil:
		outcome.Survives = max(s.Rate, d.Demand.Peak()*s.Scale) <= j.ServesOnDemand(d)
	case s.Name == AnnouncedScenario && d.Announced.Scheduled:
		capacity := *d.In(&j.Settings)
		outcome.Survives = d.Announced.CarriedBy(capacity, s.Rate, j.At) || d.Announced.MetBy(capacity, j.At)
	case !j.Trials[place].Faces(s):
		return nil
	case s.IsReplayed():
		outcome.Refused = j.Trials[place].RefusedIn(s)
		outcome.Survives = outcome.Refused <= s.Budget
	default:
		outcome.Survives = !j.Trials[place].Fails(s)
	}
	if !outcome.Survives {
		outcome.Of = d.String()
	}
	return &outcome
}
