// Package peak adds to a decision what peaks call for: a higher on-demand maximum, more warm throughput,
// one-time scheduled actions, and requests for quota.
package peak

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender"
)

// Plan is the choice with what peaks add to it.
type Plan struct {
	recommender.Judgement
	// Motive is ForSafety if a risk called for any of that.
	Motive advice.Motive
	// Limits are about quotas and on-demand maximums, and Steps about warming and scheduling.
	Limits, Steps []advice.Finding
}

// Prepare takes the table's observation, for its account's quotas.
func Prepare(observation *analyzer.Observation, c recommender.Choice) Plan {
	p, settings := c.Profile, c.Settings.Clone()
	warmings := warmingsFor(p, settings.Mode)
	plan := Plan{Judgement: c.Judgement, Motive: c.Motive}
	for _, group := range p.Dimensions.ByCapacity() {
		plan.Limits = slices.Concat(plan.Limits, checkTableQuota(p, group), raiseOnDemandMax(p, group, &settings))
	}
	plan.Limits = append(plan.Limits, checkAccountQuota(observation, p, settings.Mode, len(warmings) > 0)...)
	for _, w := range warmings {
		plan.Steps = append(plan.Steps, prewarm(p, w, &settings))
	}
	for _, group := range p.Dimensions.ByCapacity() {
		plan.Steps = append(plan.Steps, schedulePeak(p, group, &settings)...)
	}
	// No replay sees any of those.
	if plan.Settings = settings; plan.Answered() != nil {
		plan.Motive = advice.ForSafety
	}
	return plan
}

// Answered is the first risk that the plan changed a setting for, or nil. A quota is not a setting.
func (plan Plan) Answered() *advice.Finding {
	for _, finding := range slices.Concat(plan.Limits, plan.Steps) {
		if finding.Severity == advice.Risk && (finding.Kind != advice.KindQuota || finding.Cause == advice.CauseOnDemandMax) {
			return &finding
		}
	}
	return nil
}

// checkTableQuota reports a peak that the quota would refuse whatever else is done.
func checkTableQuota(p *recommender.Profile, group recommender.Dimensions) []advice.Finding {
	d, highest := group[0], group.Highest(recommender.Ceilings)
	if highest.Rate <= float64(d.Quota) {
		return nil
	}
	finding := overTableQuota(d, highest)
	finding.QuotaToRequest = unitsForPeak(p, d, highest.Rate)
	return []advice.Finding{finding.CausedBy(advice.CauseTableQuota)}
}

// raiseOnDemandMax lifts the owner's own cap above a peak that it would refuse.
func raiseOnDemandMax(p *recommender.Profile, group recommender.Dimensions, settings *analyzer.Settings) []advice.Finding {
	d, highest := group[0], group.Highest(recommender.OnDemandMaximum)
	limit, throttles := settings.Of(d.Part).OnDemandMax.Get(d.Direction), d.Metrics.Throttles
	// The maximum is best effort, and burst credit lets a short spike through it unharmed.
	harmless := highest.Name == recommender.HistoryScenario && !highest.At.Before(d.Metrics.Consumed.Start) &&
		throttles.Known() && d.Throttling.Events[advice.CauseOnDemandMax] < p.Thresholds.ThrottleEvents
	if limit == 0 || highest.Rate <= float64(limit) || harmless {
		return nil
	}
	raised := unitsForPeak(p, d, highest.Rate)
	for _, member := range group {
		*settings.Of(member.Part).OnDemandMax.At(d.Direction) = raised
	}
	return []advice.Finding{overOnDemandMax(d, highest, raised).CausedBy(advice.CauseOnDemandMax)}
}

// unitsForPeak adds headroom to a rate, but not so much as to need a higher quota.
func unitsForPeak(p *recommender.Profile, d *recommender.Dimension, rate float64) int {
	units := recommender.RoundUp(p.Thresholds.WithHeadroom(rate))
	if quota := d.Quota; rate <= float64(quota) {
		return min(units, quota)
	}
	return units
}

// checkAccountQuota checks the table alone against the account's quota, which counts only
// provisioned capacity. On-demand, it rules out just the round trip through provisioned mode.
func checkAccountQuota(
	observation *analyzer.Observation, p *recommender.Profile, mode analyzer.Mode, prewarms bool,
) []advice.Finding {
	var findings []advice.Finding
	for _, direction := range analyzer.Directions {
		// The region that counts is the one furthest over its quota.
		total, quota := 0.0, 0
		needs := map[string]float64{}
		for _, d := range p.Dimensions {
			if d.Direction == direction {
				needs[d.Replica] += recommender.Dimensions{d}.Highest(recommender.Ceilings).Rate
				own := observation.AssumedQuotas(d.Replica).Account.Get(direction)
				if needs[d.Replica]-float64(own) > total-float64(quota) {
					total, quota = needs[d.Replica], own
				}
			}
		}
		if total <= float64(quota) || mode == analyzer.OnDemand && !prewarms {
			continue
		}
		finding := overAccountQuota(direction, total, quota, mode)
		finding.QuotaToRequest = recommender.RoundUp(p.Thresholds.WithHeadroom(total))
		findings = append(findings, finding)
	}
	return findings
}

// schedulePeak gives provisioned capacity a one-time minimum and maximum around a dated
// peak that it could not take as it stands.
func schedulePeak(p *recommender.Profile, group recommender.Dimensions, settings *analyzer.Settings) []advice.Finding {
	d := slices.MaxFunc(group, func(a, b *recommender.Dimension) int { return cmp.Compare(a.Announced.Rate, b.Announced.Rate) })
	peak := d.Announced
	if settings.Mode != analyzer.Provisioned || !peak.Scheduled || p.IsReady(*d.In(settings), peak) {
		return nil
	}
	if peak.Deferred {
		return []advice.Finding{deferred(group[0], peak, p.Thresholds.PrewarmDays)}
	}
	for _, member := range group {
		member.In(settings).Schedule = withoutOurPlan(member.In(settings).Schedule, p.At)
	}
	capacity := *d.In(settings)
	raise := analyzer.ScheduledAction{At: peak.At.Add(-recommender.RaiseAhead),
		Min: max(unitsForPeak(p, d, peak.Rate), capacity.Min)}
	raise.Max = max(capacity.Max, raise.Min)
	if capacity.Target > 0 {
		raise.Max = max(raise.Max, min(2*raise.Min, d.Quota))
	}
	until, cost := peak.At.Add(p.PeakLength()), 0.0
	for _, member := range group {
		own := member.In(settings)
		after := own.After(p.At, until)
		lower := analyzer.ScheduledAction{At: until, Min: after.Min, Max: after.Max}
		own.Schedule = withRaise(own.Schedule, raise, lower)
		cost += float64(raise.Min-min(own.Min, lower.Min)) * until.Sub(raise.At).Hours() * member.RatesIn(*settings).UnitHour
	}
	// Where only the advice itself creates the need, it is no risk of the table's.
	atRisk := p.IsProvisioned() && !p.IsReady(d.Current, peak)
	return []advice.Finding{scheduled(group[0], peak, raise, until, cost, atRisk)}
}

// withoutOurPlan drops the one-time actions that were advised for the peak before it moved or grew. One that
// is to end a raise which has begun stays, and so do the owner's own.
func withoutOurPlan(schedule []analyzer.ScheduledAction, now time.Time) []analyzer.ScheduledAction {
	ours := func(action analyzer.ScheduledAction) bool {
		return strings.HasPrefix(action.Name, advice.NamePrefix) && action.At.After(now)
	}
	if others := slices.DeleteFunc(slices.Clone(schedule), ours); len(schedule)-len(others) > 1 {
		return others
	}
	return schedule
}

// withRaise adds a pair of one-time actions. Any that would run between them, such as those of an earlier
// plan, are lifted so that they do not undo it.
func withRaise(schedule []analyzer.ScheduledAction, raise, lower analyzer.ScheduledAction) []analyzer.ScheduledAction {
	schedule = slices.Clone(schedule)
	for i, action := range schedule {
		if !action.At.Before(raise.At) && action.At.Before(lower.At) {
			schedule[i].Min, schedule[i].Max = max(action.Min, raise.Min), max(action.Max, raise.Max)
		}
	}
	for _, added := range []analyzer.ScheduledAction{raise, lower} {
		if !slices.ContainsFunc(schedule, func(action analyzer.ScheduledAction) bool { return action.At.Equal(added.At) }) {
			schedule = append(schedule, added)
		}
	}
	return schedule
}

// Readiness is nil for a table without an announced peak.
func (plan Plan) Readiness() *advice.Readiness {
	p := plan.Profile
	var r *advice.Readiness
	for _, d := range p.Dimensions {
		if peak := d.Announced; peak.Rate > 0 && (r == nil || peak.At.Before(r.At)) {
			r = &advice.Readiness{At: peak.At}
		}
	}
	if r == nil {
		return nil
	}
	if r.NeedsPreparing = p.UnreadyForPeak(); !r.At.IsZero() {
		r.Until = r.At.Add(p.PeakLength())
	}
	if slices.ContainsFunc(plan.Steps, func(f advice.Finding) bool { return f.Kind == advice.KindPeak && f.Severity == advice.Notice }) {
		r.ReviewAt = r.At.Add(-time.Duration(p.Thresholds.PrewarmDays * float64(analyzer.Day)))
	}
	return r
}
