package recommender

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"tablefit/analyzer"
	"tablefit/human"
)

// comparison is a table under its current settings and under a proposal, whose parts the profile has.
type comparison struct {
	profile         *Profile
	today, proposed Judgement
}

// pair is one dimension before and after. On-demand, a trial's capacity is the most that is served.
type pair struct {
	*dimension
	comparison
	before, after trial
	// added is a new part's, which has no trial before.
	added, changed bool
}

func (c comparison) pairs() []pair {
	var pairs []pair
	earlier := limitTrials(c.today)
	for _, after := range limitTrials(c.proposed) {
		p := pair{dimension: after.dimension, comparison: c, after: after}
		at := slices.IndexFunc(earlier, func(t trial) bool {
			return t.dimension.Part == p.Part && t.dimension.direction == p.direction
		})
		if p.added = at < 0; !p.added {
			p.before = earlier[at]
		}
		p.changed = p.added || c.switchesMode() || !after.capacity.Equal(p.before.capacity)
		pairs = append(pairs, p)
	}
	return pairs
}

func (c comparison) switchesMode() bool {
	return c.today.settings.Mode != c.proposed.settings.Mode
}

// limitTrials replays an on-demand maximum or the quota as fixed capacity, since burst credit lets a
// short spike through those too.
func limitTrials(j Judgement) []trial {
	if j.settings.Mode == analyzer.Provisioned {
		return j.trials
	}
	limits := j.settings.InMode(analyzer.Provisioned)
	for _, d := range j.profile.dimensions {
		limit := d.ceiling()
		if own := j.settings.Of(d.Part).OnDemandMax.Get(d.direction); own > 0 {
			limit = min(limit, own)
		}
		*d.in(&limits) = analyzer.Fixed(limit)
	}
	return judge(j.profile, limits, asRecorded).trials
}

func (c comparison) higherPeaks() (peaks analyzer.PerDirection[map[string]int]) {
	for _, direction := range analyzer.Directions {
		before, after := peakUnits(c.today, direction), peakUnits(c.proposed, direction)
		maps.DeleteFunc(after, func(region string, units int) bool { return units <= before[region] })
		*peaks.At(direction) = after
	}
	return peaks
}

// peakUnits adds up each part's highest capacity by region. On-demand there is none.
func peakUnits(j Judgement, direction analyzer.Direction) map[string]int {
	units := map[string]int{}
	for _, t := range j.trials {
		if d := t.dimension; d.direction == direction {
			units[j.profile.table.RegionOf(d.Part)] += int(t.replay.HourlyPeaks().Peak())
		}
	}
	return units
}

// offSettings means that the current settings say nothing about the capacity, so only the record can.
func (p pair) offSettings() bool {
	return !p.added && p.record.control != bySettings
}

func (p pair) refusedBefore() float64 {
	if p.offSettings() {
		return p.demand.Total() - p.consumed.Total()
	}
	return p.before.replay.Refused
}

func (p pair) refusedAfter() float64 {
	if p.offSettings() && !p.changed {
		return p.refusedBefore()
	}
	return p.after.replay.Refused
}

func (p pair) episodes() []Episode {
	if p.offSettings() && !p.changed {
		return nil
	}
	var episodes []Episode
	for _, episode := range p.after.replay.Episodes() {
		episodes = append(episodes, Episode{Part: p.Part, Direction: p.direction, Episode: episode})
	}
	return episodes
}

func sharesOf(pairs []pair, refusedBy func(pair) float64) RefusedShares {
	share := func(direction analyzer.Direction) *float64 {
		var refused, demanded float64
		for _, p := range pairs {
			if p.direction != direction {
				continue
			}
			if !p.observed {
				return nil
			}
			refused, demanded = refused+refusedBy(p), demanded+p.after.replay.Demanded
		}
		return new(refused / max(demanded, 1))
	}
	return RefusedShares{Read: share(analyzer.Read), Write: share(analyzer.Write)}
}

func (p pair) refusals() []Remark {
	before, after := p.refusedBefore(), p.refusedAfter()
	share := func(units float64) string { return human.Percent(units / p.after.replay.Demanded) }
	newIndex := p.today.settings.Of(analyzer.Part{Index: p.Index}) == nil
	switch {
	case after < 1:
		return nil
	case newIndex:
		return []Remark{remark(Warn, newIndexRefuses, p.Index, share(after))}
	case after >= before+1:
		return []Remark{remark(Fail, refusesMore, share(after), p.dimension, share(before))}
	default:
		return []Remark{remark(Pass, stillRefuses, share(after), p.dimension, share(before))}
	}
}

func (p pair) doubts() []Remark {
	switch {
	case !p.changed:
		return nil
	case !p.observed:
		return []Remark{remark(NotKnown, changesUnobserved, p.dimension)}
	case p.added && p.direction == analyzer.Read && (p.Index == "" || p.Replica == ""):
		return []Remark{remark(Pass, addsPart, p.Part)}
	case p.offSettings() && p.proposed.settings.Mode == analyzer.Provisioned:
		return []Remark{remark(Warn, mayNotHold, p.dimension)}
	case p.silence.lasted > 0:
		return []Remark{remark(Pass, hasFallenSilent, p.dimension, human.Duration(p.silence.lasted))}
	default:
		return nil
	}
}

// peaks warns of what is known to be coming, even where the current settings are no readier.
func (p pair) peaks() []Remark {
	var remarks []Remark
	capacity, settings := p.after.capacity, p.proposed.settings
	if p.missesAnnouncedPeak() {
		remarks = append(remarks, remark(Warn, missesPeak, p.announced.rate, p.dimension, sayPeakDate(p.announced)))
	} else if settings.Mode == analyzer.OnDemand {
		warm := max(warmThroughput(p.profile, p.dimension, settings.Mode), settings.Of(p.Part).Warm.Get(p.direction))
		rate, source := p.profile.highestExpected(p.dimension)
		if rate > float64(warm) && (source == fromAnnouncement || p.switchesMode()) {
			remarks = append(remarks, remark(Warn, passesWarm, p.dimension, rate, warm))
		}
	}
	if raised := highestMinimum(0, p.awaited); settings.Mode == analyzer.Provisioned &&
		highestMinimum(capacity.Min, capacity.Schedule) < raised {
		remarks = append(remarks, remark(Warn, dropsAwaited, p.dimension, raised))
	}
	return remarks
}

// comingCuts replays the range of each scheduled action that the window has not seen run, and that lowers a bound.
func (p pair) comingCuts() (remarks []Remark) {
	proposed := p.after.capacity
	for _, action := range proposed.Schedule {
		first := action.Next(p.demand.Start)
		cut := proposed
		cut.Schedule, cut.Max = nil, cmp.Or(action.Max, proposed.Max)
		cut.Min = min(cmp.Or(action.Min, proposed.Min), cut.Max)
		lowers := cut.Min < proposed.Min || cut.Max < proposed.Max
		if !p.changed || !p.observed || !lowers || first.Before(p.demand.End()) {
			continue
		}
		replay := analyzer.Run(analyzer.AsRecorded, mustLoad(p.demand, cut))[0]
		if replay.Refused < p.refusedBefore()+1 {
			continue
		}
		// A range that another action ends may be meant for a quiet time.
		result := Fail
		if slices.ContainsFunc(p.before.capacity.Schedule, action.Equal) ||
			slices.ContainsFunc(proposed.Schedule, func(other analyzer.ScheduledAction) bool {
				return !other.Equal(action) && (other.Max > cut.Max || other.Min > cut.Min) &&
					!other.Next(first).IsZero()
			}) {
			result = Warn
		}
		remarks = append(remarks, remark(result, cutsLater, human.Date(first), p.dimension, cut.Min, cut.Max,
			human.Percent(replay.Refused/replay.Demanded)))
	}
	return remarks
}

func (p pair) missesAnnouncedPeak() bool {
	return !p.announced.carriedBy(p.after.capacity, p.announced.rate, p.profile.now) &&
		!p.announced.metBy(p.after.capacity, p.profile.now)
}

func highestMinimum(highest int, schedule []analyzer.ScheduledAction) int {
	for _, action := range schedule {
		highest = max(highest, action.Min)
	}
	return highest
}

// stresses lists those that a changed capacity fails. It warns only of those in which it does worse
// than the current one, or else half a cure would look like harm.
func (p pair) stresses() (failed []FailedStress, remarks []Remark) {
	uncapped := p.proposed.settings.Mode == analyzer.OnDemand && p.after.capacity.Max == p.ceiling()
	if !p.changed || !p.observed || uncapped {
		return nil, nil
	}
	var worse, alike []stress
	for _, s := range p.after.stresses() {
		rejectedAnyway := s.kind == highTarget && p.after.capacity.Target > highestAcceptedTarget
		if s.kind == recordedTraffic || rejectedAnyway || !p.after.fails(s) {
			continue
		}
		failure := p.after.failure(s)
		failed = append(failed, failure)
		switch {
		case s.kind == announcedPeakArrives && p.missesAnnouncedPeak():
		case p.doesWorse(s, failure):
			worse = append(worse, s)
		default:
			alike = append(alike, s)
		}
	}
	if len(worse) > 0 {
		remarks = append(remarks, remark(Warn, failsStress, p.dimension, sayAlternatives(worse), p.sayScale(worse)))
	}
	if len(alike) > 0 {
		remarks = append(remarks, remark(Pass, failsStressToo, p.dimension, sayAlternatives(alike), p.sayScale(alike)))
	}
	return failed, remarks
}

func (p pair) doesWorse(s stress, failure FailedStress) bool {
	before, after := p.before.capacity, p.after.capacity
	switch {
	case p.added || p.offSettings() || !p.before.fails(s):
		return true
	case s.rate > 0:
		// Both fall short, so the question is whether the current one carries a lower peak that the proposal does not.
		const steps = 50
		for step := range steps {
			lower := s.unseenPeak
			lower.rate *= float64(step) / steps
			if lower.carriedBy(before, p.requirement.slow) && !lower.carriedBy(after, p.requirement.slow) {
				return true
			}
		}
		return false
	case s.kind == returnFromLull:
		return after.Min < before.Min
	case s.kind == highTarget:
		return after.Target > before.Target
	default:
		return failure.Refused > analyzer.RefusedShare(s.Conditions, math.Inf(1), p.before.together...)
	}
}

func (c comparison) doubts() []Remark {
	p := c.profile
	switch {
	case p.historyIsThin():
		return []Remark{remark(NotKnown, tooLittleHistory, human.Duration(p.history()), p.thresholds.MinHistoryDays)}
	case p.resolution() > analyzer.DetailStep && c.proposed.settings.Mode == analyzer.Provisioned:
		return []Remark{remark(NotKnown, tooCoarse, human.ExactDuration(p.resolution()))}
	case p.table.TagsUnknown:
		return []Remark{remark(NotKnown, tagsHidden)}
	default:
		return nil
	}
}

func (c comparison) changesClass() bool {
	return c.today.profile.dimensions.any(func(d *dimension) bool {
		return c.proposed.settings.In(d.Replica) != nil && d.classIn(c.proposed.settings) != d.classIn(c.today.settings)
	})
}

func (c comparison) costs() ProposedCosts {
	costs := ProposedCosts{Current: monthly(c.today), Proposed: monthly(c.proposed)}
	if c.changesClass() {
		costs.CurrentStorage = human.Cents(c.today.bill(every).storage)
		costs.ProposedStorage = human.Cents(c.proposed.bill(every).storage)
	}
	return costs
}

// costRise warns of a rise that would be worth saving, unless curing a risk takes about as much.
func (c comparison) costRise(costs ProposedCosts, advice Recommendation) []Remark {
	thresholds := c.profile.thresholds
	if costs.Current == nil || costs.Proposed == nil {
		return nil
	}
	before := *costs.Current + costs.CurrentStorage
	switch rise := *costs.Proposed + costs.ProposedStorage - before; {
	case !thresholds.WorthSaving(rise, before):
		return nil
	case advice.Motive == ForSafety && !thresholds.WorthSaving(rise+advice.Saving(), before):
		return []Remark{remark(Pass, costsAsTheCure, human.Dollars(rise))}
	default:
		return []Remark{remark(Warn, costsClearlyMore, human.Dollars(rise))}
	}
}

func (c comparison) againstPin() []Remark {
	if pinned := c.profile.pinned; pinned == c.today.settings.Mode && c.switchesMode() {
		return []Remark{remark(Warn, leavesPinnedMode, pinned)}
	}
	return nil
}
