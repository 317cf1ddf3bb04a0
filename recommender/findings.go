package recommender

import (
	"cmp"
	"math"
	"slices"
	"time"

	"tablefit/analyzer"
)

// findingsFor lists what the owner should know, most urgent first.
func findingsFor(p *Profile, o options, c choice, plan plan) []Finding {
	cure := cureOf(o, plan)
	return byUrgency(slices.Concat(
		plan.limits,
		throttlingFindings(p, cure),
		riskFindings(o.risks, cure),
		scalingFindings(o.current),
		plan.steps,
		suddenRiseFindings(p, plan.settings.Mode),
		idleFindings(o.current),
		scheduleFindings(p, plan.settings),
		classFindings(o.current, plan.Judgement),
		modeSwitchFindings(p, plan.settings),
		headroomFindings(o, c),
		historyFindings(p),
		dataFindings(p),
	))
}

// findingsWithoutAdvice are for a table that cannot be advised on, whose throttling is a risk all the same.
func findingsWithoutAdvice(p *Profile) []Finding {
	return byUrgency(slices.Concat(throttlingFindings(p, cureUnknown), suddenRiseFindings(p, p.current.Mode)))
}

// byUrgency sorts by severity and otherwise keeps the order, which puts a quota ahead of the
// step that depends on it.
func byUrgency(findings []Finding) []Finding {
	order := []Severity{Risk, Notice, Info}
	findings = append([]Finding{}, findings...)
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Compare(slices.Index(order, a.Severity), slices.Index(order, b.Severity))
	})
	return findings
}

func newFinding(kind Kind, severity Severity, words text) Finding {
	return Finding{Kind: kind, Severity: severity, Summary: words.summary, Remedy: words.remedy}
}

func (d *dimension) finding(kind Kind, severity Severity, words text) Finding {
	finding := newFinding(kind, severity, words)
	finding.Part = d.Part
	return finding.In(d.direction)
}

// cure is what the advice does about too little capacity.
type cure int

const (
	cureUnknown cure = iota
	cureNotNeeded
	cureAdvised
)

func cureOf(o options, plan plan) cure {
	switch {
	case !plan.settings.SameThroughput(o.current.settings):
		return cureAdvised
	case len(o.risks) > 0:
		return cureUnknown
	default:
		return cureNotNeeded
	}
}

// throttlingFindings explains each cause but a sudden rise.
func throttlingFindings(p *Profile, cure cure) []Finding {
	var findings []Finding
	enough := p.thresholds.ThrottleEvents
	for _, d := range p.dimensions {
		total := d.throttling.total()
		for _, cause := range causes {
			events := math.Round(d.throttling.events[cause])
			// The odd event that is put down to a second cause is more likely a wrong guess.
			if events == 0 || cause == CauseSuddenRise || events < enough && events < total/4 {
				continue
			}
			kind, severity := KindThrottling, Risk
			if recordedAs(cause) == CausePartition {
				kind = KindHotKey
			}
			cured := !p.isProvisioned() || cure == cureNotNeeded && d.throttling.last[cause].Before(d.record.since)
			if math.Round(total) < enough || cause == CauseCapacity && cured {
				severity = Info
			}
			findings = append(findings, d.finding(kind, severity, sayThrottled(p, d, cause, cure)).CausedBy(cause))
		}
	}
	return findings
}

// suddenRiseFindings reports rises that outran the table. Its warm throughput has usually grown since.
func suddenRiseFindings(p *Profile, mode analyzer.Mode) []Finding {
	var findings []Finding
	for _, d := range p.dimensions {
		events, severity := math.Round(d.throttling.events[CauseSuddenRise]), Risk
		if events == 0 {
			continue
		}
		if events < p.thresholds.ThrottleEvents {
			severity = Info
		}
		words := saySuddenRise(d, warmThroughput(p, d, mode))
		findings = append(findings, d.finding(KindPrewarm, severity, words).CausedBy(CauseSuddenRise))
	}
	return findings
}

var kindOfRisk = map[riskKind]Kind{
	refusesInReplay: KindThrottling, throttledForCapacity: KindThrottling, outgrownSoon: KindTrend,
	shortOfEarlierPeak: KindPeak, shortOfAnnouncedPeak: KindPeak, shortOfFailover: KindFailover,
}

func riskFindings(risks []risk, cure cure) []Finding {
	var findings []Finding
	for _, r := range risks {
		if !r.recorded {
			words := text{r.sentence(), cure.sentence()}
			if r.kind == shortOfFailover {
				words.remedy += failoverOptOut
			}
			findings = append(findings, r.of.finding(kindOfRisk[r.kind], Risk, words).CausedBy(CauseCapacity))
		}
	}
	return findings
}

// scalingFailures says what each of auto scaling's failures means for the owner.
var scalingFailures = []struct {
	analyzer.ScalingFailure
	kind     Kind
	cause    Cause
	severity Severity
}{
	{analyzer.OverTableQuota, KindQuota, CauseTableQuota, Risk},
	{analyzer.OverAccountQuota, KindQuota, CauseAccountQuota, Risk},
	{analyzer.ScalingDenied, KindScaling, "", Risk},
	{analyzer.AtMaximum, KindScaling, CauseCapacity, Notice},
	{analyzer.OtherScalingFault, KindScaling, "", Info},
	{analyzer.OutOfDecreases, KindScaling, "", Info},
}

// scalingFindings reports auto scaling that failed, or that does not control the capacity.
func scalingFindings(current Judgement) []Finding {
	var findings []Finding
	for _, t := range current.trials {
		d := t.dimension
		if d.record.control != bySettings {
			rates := d.ratesIn(current.settings)
			units, _, _ := t.billed()
			cost := rates.provisionedMonth(units, t.capacity)
			replayed := rates.provisionedMonth(d.priced(t.replay.HourlyPeaks()).Mean(), t.capacity)
			findings = append(findings, d.finding(KindScaling, Notice, sayNotInControl(d, cost, replayed)))
		}
		for _, failure := range scalingFailures {
			if attempts := d.scalingActivities(failure.ScalingFailure); len(attempts) > 0 {
				words := sayScalingFailed(d, failure.ScalingFailure, attempts)
				findings = append(findings, d.finding(failure.kind, failure.severity, words).CausedBy(failure.cause))
			}
		}
	}
	return findings
}

// idleFindings reports a table without traffic, or an index that nothing reads, over the
// whole look-back. A replica that nobody reads is a standby, and is left alone.
func idleFindings(current Judgement) []Finding {
	p := current.profile
	if p.historyIsThin() {
		return nil
	}
	mayBeUsed := func(d *dimension) bool { return !d.observed || d.highestSeen > 0 || d.throttling.total() > 0 }
	if !p.dimensions.any(mayBeUsed) {
		return []Finding{idleFinding(current, "")}
	}
	var findings []Finding
	for _, index := range p.current.Indexes {
		mayBeRead := func(d *dimension) bool {
			return d.Index == index.Name && d.direction == analyzer.Read && mayBeUsed(d)
		}
		if !p.dimensions.any(mayBeRead) {
			findings = append(findings, idleFinding(current, index.Name))
		}
	}
	return findings
}

// idleFinding is about an index, or without one about the whole table.
func idleFinding(current Judgement, index string) Finding {
	p := current.profile
	within := func(d *dimension) bool { return index == "" || d.Index == index }
	storage, span := 0.0, p.dimensions[0].history.Span()
	for _, d := range p.dimensions {
		if within(d) && d.direction == analyzer.Read {
			storage += d.storageGB * d.ratesIn(p.current).storageGBMonth
			span = min(span, d.history.Span())
		}
	}
	cost, severity := current.bill(within).throughput+storage, Notice
	if cost < p.thresholds.MinSavingUSD {
		severity = Info
	}
	finding := newFinding(KindIdle, severity, sayIdle(index, span, cost, storage))
	finding.Index = index
	return finding
}

func scheduleFindings(p *Profile, advised analyzer.Settings) []Finding {
	isNew := func(d *dimension) bool {
		return d.in(&advised).Recurs() && d.awaited == nil && !d.in(&advised).Equal(d.current)
	}
	if !p.dimensions.any(isNew) {
		return nil
	}
	return []Finding{newFinding(KindSchedule, Notice, saySchedule(p))}
}

func classFindings(current, advised Judgement) []Finding {
	before, after := current.bill(observed).storage, advised.bill(observed).storage
	if before == after {
		return nil
	}
	return []Finding{newFinding(KindTableClass, Info, sayClassChange(before, after))}
}

func modeSwitchFindings(p *Profile, advised analyzer.Settings) []Finding {
	if advised.Mode == p.current.Mode {
		return nil
	}
	var findings []Finding
	recently, onceADay := !p.switchReopens().IsZero(), p.limits.OnDemandSwitchesPerDay == 1
	if recently && onceADay {
		findings = append(findings, newFinding(KindModeSwitch, Notice, sayMustWait(p, advised.Mode)))
	}
	if advised.Mode != analyzer.OnDemand {
		return findings
	}
	if recently && !onceADay {
		findings = append(findings, newFinding(KindModeSwitch, Info, saySwitchesAreRationed(p)))
	}
	serves := func(d *dimension) int {
		return max(warmThroughput(p, d, analyzer.OnDemand), advised.Of(d.Part).Warm.Get(d.direction))
	}
	for pair := range p.dimensions.byPart() {
		if part := pair[0].Part; part.Replica == "" {
			finding := newFinding(KindModeSwitch, Info, sayServesOnDemand(part, serves(pair[0]), serves(pair[1])))
			finding.Part = part
			findings = append(findings, finding)
		}
	}
	return findings
}

// headroomFindings tells the owner of a working table that it has less margin than we would give it.
func headroomFindings(o options, c choice) []Finding {
	ranked := o.ranked()
	if c.motive != "" || o.sized.weakness == nil || len(o.risks) > 0 || len(ranked) == 0 {
		return nil
	}
	return []Finding{newFinding(KindHeadroom, Info, sayLittleHeadroom(*o.sized.weakness, ranked[0]))}
}

// historyFindings point out the earlier peaks and the changes of level that the advice allows for.
func historyFindings(p *Profile) []Finding {
	var peaks, levels []Finding
	for _, d := range p.dimensions {
		if d.firstLoad.rate > 0 {
			peaks = append(peaks, d.finding(KindData, Info, sayFirstLoad(d)))
		}
		if len(d.earlier) > 0 {
			peaks = append(peaks, d.finding(KindPeak, Info, sayEarlierPeak(d)))
		}
		if d.former.Rate > 0 {
			peaks = append(peaks, d.finding(KindPeak, Info, sayFormerTraffic(d)))
		}
		if !d.level.At.IsZero() {
			levels = append(levels, d.finding(KindTrend, Info, sayNewLevel(p, d)))
		}
	}
	return append(peaks, levels...)
}

// dataFindings say where the data is weaker than usual, and what was done about it.
func dataFindings(p *Profile) []Finding {
	var findings []Finding
	for _, d := range p.dimensions {
		if !d.observed {
			findings = append(findings, d.finding(KindData, Info, sayUnobserved(d)))
		}
		if d.outage.until.After(d.pricedFrom()) {
			findings = append(findings, d.finding(KindData, Info, sayOutage(p, d)))
		}
		if p.replayIsOff(d) {
			findings = append(findings, d.finding(KindData, Info, sayReplayError(d)))
		}
	}
	note := func(words text) { findings = append(findings, newFinding(KindData, Info, words)) }
	if step := p.resolution(); step > time.Minute {
		note(sayCoarse(step))
	}
	for _, fromSource := range p.notes {
		note(text{summary: fromSource})
	}
	for _, at := range p.pastPeaks {
		note(sayPeakIsPast(at))
	}
	return findings
}
