package review

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/recommender"
	"tablefit/recommender/record"
)

// comparison is a table under its current settings and under a proposal, whose profile has its parts.
type comparison struct {
	today, proposed recommender.Judgement
}

// pair is one dimension before and after. On-demand, a trial's capacity is the most that is served.
type pair struct {
	*recommender.Dimension
	comparison
	before, after recommender.Trial
	// added is a new part's, which has no trial before.
	added, changed bool
}

func (c comparison) pairs() []pair {
	var pairs []pair
	earlier := limitTrials(c.today)
	for _, after := range limitTrials(c.proposed) {
		p := pair{Dimension: after.Dimension, comparison: c, after: after}
		at := slices.IndexFunc(earlier, func(t recommender.Trial) bool {
			return t.Part == p.Part && t.Direction == p.Direction
		})
		if p.added = at < 0; !p.added {
			p.before = earlier[at]
		}
		p.changed = p.added || c.switchesMode() || !after.Capacity.Equal(p.before.Capacity)
		pairs = append(pairs, p)
	}
	return pairs
}

func (c comparison) switchesMode() bool {
	return c.today.Settings.Mode != c.proposed.Settings.Mode
}

// limitTrials replays an on-demand maximum or the quota as fixed capacity, since burst credit lets a
// short spike through those too.
func limitTrials(j recommender.Judgement) []recommender.Trial {
	if j.Settings.Mode == analyzer.Provisioned {
		return j.Trials
	}
	limits := j.Settings.InMode(analyzer.Provisioned)
	for _, d := range j.Dimensions {
		limit := ceiling(d)
		if own := j.Settings.Of(d.Part).OnDemandMax.Get(d.Direction); own > 0 {
			limit = min(limit, own)
		}
		*d.In(&limits) = analyzer.Fixed(limit)
	}
	return j.Judge(limits).Trials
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
func peakUnits(j recommender.Judgement, direction analyzer.Direction) map[string]int {
	units := map[string]int{}
	for _, t := range j.Trials {
		if d := t.Dimension; d.Direction == direction {
			units[j.Table.RegionOf(d.Part)] += int(t.Replay.HourlyPeaks().Peak())
		}
	}
	return units
}

// offSettings means that the current settings say nothing about the capacity, so only the record can.
func (p pair) offSettings() bool {
	return !p.added && p.Record.Control != record.Settings
}

func (p pair) refusedBefore() float64 {
	if p.offSettings() {
		return p.Throttling.Events[advice.CauseCapacity]
	}
	return p.before.Replay.Refused
}

func (p pair) refusedAfter() float64 {
	if p.offSettings() && !p.changed {
		return p.refusedBefore()
	}
	return p.after.Replay.Refused
}

func (p pair) episodes() []advice.Episode {
	if p.offSettings() && !p.changed {
		return nil
	}
	var episodes []advice.Episode
	for _, episode := range p.after.Replay.Episodes() {
		episodes = append(episodes, advice.Episode{Part: p.Part, Direction: p.Direction, Episode: episode})
	}
	return episodes
}

func sharesOf(pairs []pair, refusedBy func(pair) float64) advice.RefusedShares {
	share := func(direction analyzer.Direction) *float64 {
		var refused, demanded float64
		for _, p := range pairs {
			if p.Direction != direction {
				continue
			}
			if !p.Observed {
				return nil
			}
			refused, demanded = refused+refusedBy(p), demanded+p.after.Replay.Demanded
		}
		return new(refused / max(demanded, 1))
	}
	return advice.RefusedShares{Read: share(analyzer.Read), Write: share(analyzer.Write)}
}

func (p pair) refusals() []advice.Remark {
	before, after := p.refusedBefore(), p.refusedAfter()
	share := func(units float64) string { return human.Percent(units / p.after.Replay.Demanded) }
	result, today := advice.Pass, "the same as today"
	if after >= before+1 {
		result, today = advice.Fail, "a little more than today"
	}
	switch {
	case after < 1:
		return nil
	case p.today.Settings.Of(analyzer.Part{Index: p.Index}) == nil:
		return []advice.Remark{remark(advice.Warn, newIndexRefuses, p.Index, share(after))}
	case share(after) != share(before):
		today = "against " + share(before) + " today"
	}
	return []advice.Remark{remark(result, refuses, share(after), p.Dimension, today)}
}

func (p pair) doubts() []advice.Remark {
	switch {
	case !p.changed:
		return nil
	case !p.Observed:
		return []advice.Remark{remark(advice.NotKnown, changesUnobserved, p.Dimension)}
	case p.added && p.Direction == analyzer.Read && (p.Index == "" || p.Replica == ""):
		return []advice.Remark{remark(advice.Pass, addsPart, p.Part)}
	case p.offSettings() && p.proposed.Settings.Mode == analyzer.Provisioned:
		return []advice.Remark{remark(advice.Warn, mayNotHold, p.Dimension)}
	case p.Silent():
		return []advice.Remark{remark(advice.Pass, hasFallenSilent, p.Dimension)}
	default:
		return nil
	}
}

// peaks warns of what is known to be coming, even where the current settings are no readier.
func (p pair) peaks() []advice.Remark {
	var remarks []advice.Remark
	capacity, settings := p.after.Capacity, p.proposed.Settings
	if p.missesAnnouncedPeak() {
		remarks = append(remarks, remark(advice.Warn, missesPeak, p.Announced.Rate, p.Dimension, sayPeakDate(p.Announced)))
	} else if settings.Mode == analyzer.OnDemand {
		warm := max(p.ServesAtOnce(settings.Mode), settings.Of(p.Part).Warm.Get(p.Direction))
		highest := recommender.Dimensions{p.Dimension}.Highest(recommender.Ceilings)
		if highest.Rate > float64(warm) && (highest.Name == recommender.AnnouncedScenario || p.switchesMode()) {
			remarks = append(remarks, remark(advice.Warn, passesWarm, p.Dimension, highest.Rate, warm))
		}
	}
	if raised := (analyzer.Capacity{Schedule: p.Awaited}).HighestMinimum(); settings.Mode == analyzer.Provisioned &&
		capacity.HighestMinimum() < raised {
		remarks = append(remarks, remark(advice.Warn, dropsAwaited, p.Dimension, raised))
	}
	return remarks
}

// comingCuts replays the range of each scheduled action that the window has not seen run, and that lowers a bound.
func (p pair) comingCuts() (remarks []advice.Remark) {
	proposed := p.after.Capacity
	for _, action := range proposed.Schedule {
		first := action.Next(p.Demand.Start)
		cut := proposed
		cut.Schedule, cut.Max = nil, cmp.Or(action.Max, proposed.Max)
		cut.Min = cmp.Or(action.Min, proposed.Min)
		lowers := (cut.Min < proposed.Min || cut.Max < proposed.Max) && cut.Min <= cut.Max
		if !p.changed || !p.Observed || !lowers || first.Before(p.Demand.End()) {
			continue
		}
		replay := analyzer.Run(analyzer.AsRecorded, recommender.MustLoad(p.Demand, cut))[0]
		if replay.Refused < p.refusedBefore()+1 {
			continue
		}
		// A range that another action ends may be meant for a quiet time.
		result := advice.Fail
		if slices.ContainsFunc(p.before.Capacity.Schedule, action.Equal) ||
			slices.ContainsFunc(proposed.Schedule, func(other analyzer.ScheduledAction) bool {
				return !other.Equal(action) && (other.Max > cut.Max || other.Min > cut.Min) &&
					!other.Next(first).IsZero()
			}) {
			result = advice.Warn
		}
		remarks = append(remarks, remark(result, cutsLater, human.Date(first), p.Dimension, cut.Min, cut.Max,
			human.Percent(replay.Refused/replay.Demanded)))
	}
	return remarks
}

func (p pair) missesAnnouncedPeak() bool {
	return !p.Announced.CarriedBy(p.after.Capacity, p.Announced.Rate, p.proposed.At) &&
		!p.Announced.MetBy(p.after.Capacity, p.proposed.At)
}

// stresses lists the scenarios that a changed capacity fails. It warns only of those in which it does worse
// than the current one, or else half a cure would look like harm.
func (p pair) stresses() (failed []advice.FailedStress, remarks []advice.Remark) {
	uncapped := p.proposed.Settings.Mode == analyzer.OnDemand && p.after.Capacity.Max == ceiling(p.Dimension)
	if !p.changed || !p.Observed || uncapped {
		return nil, nil
	}
	var worse, alike []string
	for _, s := range p.Scenarios {
		if s.Name == recommender.HistoryScenario || !p.after.Fails(s) {
			continue
		}
		failure := advice.FailedStress{Part: p.Part, Direction: p.Direction, Stress: s.Title}
		if s.IsReplayed() {
			failure.Refused = p.after.RefusedIn(s)
		}
		failed = append(failed, failure)
		switch {
		case s.Name == recommender.AnnouncedScenario && p.missesAnnouncedPeak():
		case p.added || p.offSettings() || !p.before.Fails(s) || p.after.DoesWorse(p.before, s):
			worse = append(worse, s.Title)
		default:
			alike = append(alike, s.Title)
		}
	}
	if len(worse) > 0 {
		remarks = append(remarks, remark(advice.Warn, failsStress, p.Dimension, english.OxfordWordSeries(worse, "or")))
	}
	if len(alike) > 0 {
		remarks = append(remarks, remark(advice.Pass, failsStressToo, p.Dimension, english.OxfordWordSeries(alike, "or")))
	}
	return failed, remarks
}

func (c comparison) doubts() []advice.Remark {
	p := c.proposed.Profile
	switch {
	case p.HistoryIsThin():
		return []advice.Remark{remark(advice.NotKnown, tooLittleHistory, human.Duration(p.Seen()), p.Thresholds.MinHistoryDays)}
	case p.Resolution() > analyzer.DetailStep && c.proposed.Settings.Mode == analyzer.Provisioned:
		return []advice.Remark{remark(advice.NotKnown, tooCoarse, human.ExactDuration(p.Resolution()))}
	case p.Table.TagsUnknown:
		return []advice.Remark{remark(advice.NotKnown, tagsHidden)}
	default:
		return nil
	}
}

func (c comparison) changesClass() bool {
	return c.today.Dimensions.Any(func(d *recommender.Dimension) bool {
		return c.proposed.Settings.In(d.Replica) != nil && c.proposed.Settings.ClassOf(d.Part) != c.today.Settings.ClassOf(d.Part)
	})
}

func (c comparison) costs() advice.ProposedCosts {
	costs := advice.ProposedCosts{Current: monthly(c.today), Proposed: monthly(c.proposed)}
	if c.changesClass() {
		costs.CurrentStorage = human.Cents(c.today.Bill(recommender.Every).Storage)
		costs.ProposedStorage = human.Cents(c.proposed.Bill(recommender.Every).Storage)
	}
	return costs
}

// costRise warns of a rise that would be worth saving, unless curing a risk takes about as much.
func (c comparison) costRise(costs advice.ProposedCosts, advised advice.Recommendation) []advice.Remark {
	thresholds := c.proposed.Thresholds
	if costs.Current == nil || costs.Proposed == nil {
		return nil
	}
	before := *costs.Current + costs.CurrentStorage
	switch rise := *costs.Proposed + costs.ProposedStorage - before; {
	case !thresholds.WorthSaving(rise, before):
		return nil
	case advised.Motive == advice.ForSafety && !thresholds.WorthSaving(rise+advised.Saving(), before):
		return []advice.Remark{remark(advice.Pass, costsAsTheCure, human.Dollars(rise))}
	default:
		return []advice.Remark{remark(advice.Warn, costsClearlyMore, human.Dollars(rise))}
	}
}

func (c comparison) againstPin() []advice.Remark {
	if pinned := c.proposed.PinnedMode; pinned == c.today.Settings.Mode && c.switchesMode() {
		return []advice.Remark{remark(advice.Warn, leavesPinnedMode, pinned)}
	}
	return nil
}
