package recommender

import (
	"cmp"
	"slices"
	"time"

	"tablefit/analyzer"
	"tablefit/human"
)

// plan is the choice with what peaks add to it: a higher on-demand maximum, more warm
// throughput, and one-time scheduled actions.
type plan struct {
	Judgement
	// motive is ForSafety if a risk called for any of those.
	motive Motive
	// limits are about quotas and on-demand maximums, and steps about warming and scheduling.
	limits, steps []Finding
}

func prepareForPeaks(p *Profile, c choice) plan {
	settings := c.settings.Clone()
	warmings := warmingsFor(p, settings.Mode)
	result := plan{motive: c.motive}
	for _, group := range p.dimensions.byCapacity() {
		result.limits = slices.Concat(result.limits, checkTableQuota(p, group), raiseOnDemandMax(p, group, &settings))
	}
	result.limits = append(result.limits, checkAccountQuota(p, settings.Mode, len(warmings) > 0)...)
	for _, w := range warmings {
		result.steps = append(result.steps, prewarm(p, w, &settings))
	}
	for _, group := range p.dimensions.byCapacity() {
		result.steps = append(result.steps, schedulePeak(p, group, &settings)...)
	}
	result.Judgement = c.with(settings)
	if result.answered() != nil {
		result.motive = ForSafety
	}
	return result
}

// answered is the first risk that the plan changed a setting for, or nil. A quota is not a setting.
func (plan plan) answered() *Finding {
	for _, finding := range slices.Concat(plan.limits, plan.steps) {
		if finding.Severity == Risk && (finding.Kind != KindQuota || finding.Cause == CauseOnDemandMax) {
			return &finding
		}
	}
	return nil
}

// checkTableQuota reports a peak that the quota would refuse whatever else is done.
func checkTableQuota(p *Profile, group dimensions) []Finding {
	d := group[0]
	rate, source := p.highestExpected(group...)
	if rate <= float64(d.quota) {
		return nil
	}
	assumed := d.quotaAssumed
	served, severity := assumed && rate <= d.consumed.Peak(), Risk
	if served {
		severity = Notice
	}
	text := sayOverTableQuota(p, d, rate, source, assumed, served)
	finding := d.finding(KindQuota, severity, text).CausedBy(CauseTableQuota)
	finding.QuotaToRequest = unitsForPeak(p, d, rate)
	return []Finding{finding}
}

// raiseOnDemandMax lifts the owner's own cap above a peak that it would refuse.
func raiseOnDemandMax(p *Profile, group dimensions, settings *analyzer.Settings) []Finding {
	d := group[0]
	rate, source := p.highestPossible(group...)
	limit := settings.Of(d.Part).OnDemandMax.Get(d.direction)
	// The maximum is best effort, and burst credit lets a short spike through it unharmed.
	harmless := source == fromWindow && d.metrics.Throttles.Known() &&
		d.throttling.events[CauseOnDemandMax] < p.thresholds.ThrottleEvents
	if limit == 0 || rate <= float64(limit) || harmless {
		return nil
	}
	raised := unitsForPeak(p, d, rate)
	for _, member := range group {
		*settings.Of(member.Part).OnDemandMax.At(d.direction) = raised
	}
	text := sayOverOnDemandMax(p, d, rate, source, raised)
	return []Finding{d.finding(KindQuota, Risk, text).CausedBy(CauseOnDemandMax)}
}

// unitsForPeak adds headroom to a rate, but not so much as to need a higher quota.
func unitsForPeak(p *Profile, d *dimension, rate float64) int {
	units := roundUp(p.thresholds.withHeadroom(rate))
	if quota := d.quota; rate <= float64(quota) {
		return min(units, quota)
	}
	return units
}

// checkAccountQuota checks the table alone against the account's quota, which counts only
// provisioned capacity. On-demand, it rules out just the round trip through provisioned mode.
func checkAccountQuota(p *Profile, mode analyzer.Mode, prewarms bool) []Finding {
	var findings []Finding
	for _, direction := range analyzer.Directions {
		// The region that counts is the one furthest over its quota.
		total, quota, severity := 0.0, 0, Risk
		needs := map[string]float64{}
		for _, d := range p.dimensions {
			if d.direction == direction {
				rate, _ := p.highestExpected(d)
				needs[d.Replica] += rate
				own := p.quotas[d.Replica].Account.Get(direction)
				if needs[d.Replica]-float64(own) > total-float64(quota) {
					total, quota = needs[d.Replica], own
				}
			}
		}
		if total <= float64(quota) || mode == analyzer.OnDemand && !prewarms {
			continue
		}
		if mode == analyzer.OnDemand {
			severity = Info
		}
		finding := newFinding(KindQuota, severity, sayOverAccountQuota(direction, total, quota, mode))
		finding.QuotaToRequest = roundUp(p.thresholds.withHeadroom(total))
		findings = append(findings, finding.In(direction).CausedBy(CauseAccountQuota))
	}
	return findings
}

// schedulePeak gives provisioned capacity a one-time minimum and maximum around a dated
// peak that it could not take as it stands.
func schedulePeak(p *Profile, group dimensions, settings *analyzer.Settings) []Finding {
	d := slices.MaxFunc(group, func(a, b *dimension) int { return cmp.Compare(a.announced.rate, b.announced.rate) })
	capacity, peak := *d.in(settings), d.announced
	ready := func(capacity analyzer.Capacity) bool { return peak.hasRoomIn(capacity, p) }
	if settings.Mode != analyzer.Provisioned || !peak.scheduled || ready(capacity) || peak.metBy(capacity, p.now) {
		return nil
	}
	if peak.deferred {
		return []Finding{group[0].finding(KindPeak, Notice, sayPeakDeferred(group[0], peak, p.thresholds.PrewarmDays))}
	}
	raise := analyzer.ScheduledAction{At: peak.at.Add(-raiseAhead),
		Min: max(unitsForPeak(p, d, peak.rate), capacity.Min)}
	raise.Max = max(capacity.Max, raise.Min)
	if capacity.Target > 0 {
		raise.Max = max(raise.Max, min(2*raise.Min, d.quota))
	}
	until, cost := peak.at.Add(p.peakLength()), 0.0
	for _, member := range group {
		own := member.in(settings)
		after := afterActions(*own, p.now, until)
		lower := analyzer.ScheduledAction{At: until, Min: after.Min, Max: after.Max}
		own.Schedule = withRaise(own.Schedule, raise, lower)
		cost += float64(raise.Min-min(own.Min, lower.Min)) * until.Sub(raise.At).Hours() * member.ratesIn(*settings).unitHour
	}
	// Where only the advice itself creates the need, it is no risk of the table's.
	atRisk := p.isProvisioned() && !ready(d.current)
	text := sayPeakScheduled(group[0], peak, raise, until, cost, atRisk)
	finding := group[0].finding(KindSchedule, Notice, text)
	if finding.OneOffUSD = human.Cents(cost); atRisk {
		finding.Kind, finding.Severity = KindPeak, Risk
	}
	return []Finding{finding}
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

// readinessOf is nil for a table without an announced peak.
func readinessOf(p *Profile, plan plan) *Readiness {
	var r *Readiness
	for _, d := range p.dimensions {
		if peak := d.announced; peak.rate > 0 && (r == nil || peak.at.Before(r.At)) {
			r = &Readiness{At: peak.at}
		}
	}
	if r == nil {
		return nil
	}
	if r.NeedsPreparing = unreadyForPeak(p); !r.At.IsZero() {
		r.Until = r.At.Add(p.peakLength())
	}
	if slices.ContainsFunc(plan.steps, func(f Finding) bool { return f.Kind == KindPeak && f.Severity == Notice }) {
		r.ReviewAt = r.At.Add(-time.Duration(p.thresholds.PrewarmDays * float64(analyzer.Day)))
	}
	return r
}
