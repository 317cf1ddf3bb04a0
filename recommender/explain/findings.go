package explain

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender"
	"tablefit/recommender/peak"
	"tablefit/recommender/record"
	"tablefit/recommender/throttling"
)

// findingsFor lists what the owner should know, most urgent first.
func findingsFor(observation *analyzer.Observation, d recommender.Decision, plan peak.Plan) []advice.Finding {
	p, cure := d.Profile, cureOf(d, plan)
	return byUrgency(slices.Concat(
		plan.Limits,
		throttlingFindings(p, cure),
		riskFindings(d.Risks, cure),
		scalingFindings(d.Now),
		plan.Steps,
		suddenRiseFindings(p, plan.Settings.Mode),
		wasteFindings(d.Now),
		scheduleFindings(p, plan.Settings, observation.AssumedZone),
		classFindings(d.Now, plan.Judgement),
		modeSwitchFindings(p, plan.Settings),
		headroomFindings(d),
		historyFindings(p),
		dataFindings(p, observation.Notes),
	))
}

// about is a finding on one dimension.
func about(d *recommender.Dimension, kind advice.Kind, severity advice.Severity, words text) advice.Finding {
	return d.Finding(kind, severity, words.summary, words.remedy)
}

// findingsWithoutAdvice are for a table that cannot be advised on, whose throttling is a risk all the same.
func findingsWithoutAdvice(p *recommender.Profile) []advice.Finding {
	return byUrgency(slices.Concat(throttlingFindings(p, cureUnknown), suddenRiseFindings(p, p.Current.Mode)))
}

// byUrgency sorts by severity and otherwise keeps the order, which puts a quota ahead of the
// step that depends on it.
func byUrgency(findings []advice.Finding) []advice.Finding {
	order := []advice.Severity{advice.Risk, advice.Notice, advice.Info}
	findings = append([]advice.Finding{}, findings...)
	slices.SortStableFunc(findings, func(a, b advice.Finding) int {
		return cmp.Compare(slices.Index(order, a.Severity), slices.Index(order, b.Severity))
	})
	return findings
}

func newFinding(kind advice.Kind, severity advice.Severity, words text) advice.Finding {
	return advice.Finding{Kind: kind, Severity: severity, Summary: words.summary, Remedy: words.remedy}
}

// cure is what the advice does about too little capacity.
type cure int

const (
	cureUnknown cure = iota
	cureNotNeeded
	cureAdvised
)

func cureOf(d recommender.Decision, plan peak.Plan) cure {
	switch {
	case len(d.Risks) == 0:
		return cureNotNeeded
	case plan.Settings.SameThroughput(d.Current):
		return cureUnknown
	default:
		return cureAdvised
	}
}

// throttlingFindings explains each cause but a sudden rise.
func throttlingFindings(p *recommender.Profile, cure cure) []advice.Finding {
	var findings []advice.Finding
	enough := p.Thresholds.ThrottleEvents
	for _, d := range p.Dimensions {
		total := d.Throttling.Total()
		for _, cause := range throttling.Causes {
			events := math.Round(d.Throttling.Events[cause])
			// The odd event that is put down to a second cause is more likely a wrong guess.
			if events == 0 || cause == advice.CauseSuddenRise || events < enough && events < total/4 {
				continue
			}
			kind, severity := advice.KindThrottling, advice.Risk
			if throttling.RecordedAs(cause) == advice.CausePartition {
				kind = advice.KindHotKey
			}
			cured := !p.IsProvisioned() || cure == cureNotNeeded && d.Throttling.Last[cause].Before(d.Record.Since)
			if math.Round(total) < enough || cause == advice.CauseCapacity && cured {
				severity = advice.Info
			} else if p.IsBlip(d, events) &&
				(cause == advice.CauseCapacity && cure == cureNotNeeded || p.At.Sub(d.Throttling.Last[cause]) > analyzer.Week) {
				severity = advice.Notice
			}
			findings = append(findings, about(d, kind, severity, sayThrottled(p, d, cause, cure)).CausedBy(cause))
		}
	}
	return findings
}

// suddenRiseFindings reports rises that outran the table. Its warm throughput has usually grown since.
func suddenRiseFindings(p *recommender.Profile, mode analyzer.Mode) []advice.Finding {
	var findings []advice.Finding
	for _, d := range p.Dimensions {
		events, severity := math.Round(d.Throttling.Events[advice.CauseSuddenRise]), advice.Risk
		if events == 0 {
			continue
		}
		if events < p.Thresholds.ThrottleEvents {
			severity = advice.Info
		}
		words := saySuddenRise(d, d.ServesAtOnce(mode))
		findings = append(findings, about(d, advice.KindPrewarm, severity, words).CausedBy(advice.CauseSuddenRise))
	}
	return findings
}

// riskFindings leaves recorded throttling to the findings on that.
func riskFindings(risks []recommender.Risk, cure cure) []advice.Finding {
	var findings []advice.Finding
	for _, r := range risks {
		if !r.Throttled {
			remedy := strings.TrimSpace(cure.sentence() + " " + r.Scenario.OptOut)
			finding := r.Finding(cmp.Or(r.Scenario.Risk, advice.KindHeadroom), advice.Risk, sayRisk(r), remedy)
			findings = append(findings, finding.CausedBy(advice.CauseCapacity))
		}
	}
	return findings
}

// scalingFailures says what each of auto scaling's failures means for the owner.
var scalingFailures = []struct {
	analyzer.ScalingFailure
	kind     advice.Kind
	cause    advice.Cause
	severity advice.Severity
}{
	{analyzer.OverTableQuota, advice.KindQuota, advice.CauseTableQuota, advice.Risk},
	{analyzer.OverAccountQuota, advice.KindQuota, advice.CauseAccountQuota, advice.Risk},
	{analyzer.ScalingDenied, advice.KindScaling, "", advice.Risk},
	{analyzer.AtMaximum, advice.KindScaling, advice.CauseCapacity, advice.Notice},
	{analyzer.OtherScalingFault, advice.KindScaling, "", advice.Info},
	{analyzer.OutOfDecreases, advice.KindScaling, "", advice.Info},
}

// scalingFindings reports auto scaling that failed, or that does not control the capacity.
func scalingFindings(current recommender.Judgement) []advice.Finding {
	var findings []advice.Finding
	for _, t := range current.Trials {
		d := t.Dimension
		if d.Record.Control != record.Settings {
			rates := d.RatesIn(current.Settings)
			cost := rates.ProvisionedMonth(current.Billed(t).Hourly, t.Capacity)
			replayed := rates.ProvisionedMonth(d.Priced(t.Replay.HourlyPeaks()).Mean(), t.Capacity)
			findings = append(findings, about(d, advice.KindScaling, advice.Notice, sayNotInControl(d, cost, replayed)))
		}
		for _, failure := range scalingFailures {
			if attempts := d.Record.Activities(d.Metrics.Scaling, failure.ScalingFailure); len(attempts) > 0 {
				words := sayScalingFailed(d, failure.ScalingFailure, attempts)
				findings = append(findings, about(d, failure.kind, failure.severity, words).CausedBy(failure.cause))
			}
		}
	}
	return findings
}

func scheduleFindings(p *recommender.Profile, advised analyzer.Settings, assumedZone string) []advice.Finding {
	isNew := func(d *recommender.Dimension) bool {
		return d.In(&advised).Recurs() && d.Awaited == nil && !d.In(&advised).Equal(d.Current)
	}
	if !p.Dimensions.Any(isNew) {
		return nil
	}
	return []advice.Finding{newFinding(advice.KindSchedule, advice.Notice, saySchedule(p, assumedZone))}
}

func classFindings(current, advised recommender.Judgement) []advice.Finding {
	before, after := current.Bill(recommender.Observed).Storage, advised.Bill(recommender.Observed).Storage
	if before == after {
		return nil
	}
	return []advice.Finding{newFinding(advice.KindTableClass, advice.Info, sayClassChange(before, after))}
}

func modeSwitchFindings(p *recommender.Profile, advised analyzer.Settings) []advice.Finding {
	if advised.Mode == p.Current.Mode {
		return nil
	}
	var findings []advice.Finding
	recently, onceADay := !switchReopens(p).IsZero(), p.Limits.OnDemandSwitchesPerDay == 1
	if recently && onceADay {
		findings = append(findings, newFinding(advice.KindModeSwitch, advice.Notice, sayMustWait(p, advised.Mode)))
	}
	if advised.Mode != analyzer.OnDemand {
		return findings
	}
	if recently && !onceADay {
		findings = append(findings, newFinding(advice.KindModeSwitch, advice.Info, saySwitchesAreRationed(p)))
	}
	serves := func(d *recommender.Dimension) int {
		return max(d.ServesAtOnce(analyzer.OnDemand), advised.Of(d.Part).Warm.Get(d.Direction))
	}
	for pair := range p.Dimensions.ByPart() {
		if part := pair[0].Part; part.Replica == "" {
			finding := newFinding(advice.KindModeSwitch, advice.Info, sayServesOnDemand(part, serves(pair[0]), serves(pair[1])))
			finding.Part = part
			findings = append(findings, finding)
		}
	}
	return findings
}

// headroomFindings tells the owner of a working table that it has less margin than we would give it.
func headroomFindings(d recommender.Decision) []advice.Finding {
	if d.Choice.Motive != "" || d.Sized.Weakness == nil || len(d.Risks) > 0 {
		return nil
	}
	ranked := d.Ranked()
	if len(ranked) == 0 {
		return nil
	}
	return []advice.Finding{newFinding(advice.KindHeadroom, advice.Info, sayLittleHeadroom(*d.Sized.Weakness, ranked[0]))}
}

// historyFindings point out what the window alone does not show.
func historyFindings(p *recommender.Profile) []advice.Finding {
	var findings []advice.Finding
	for _, d := range p.Dimensions {
		if d.FirstLoad.Known() {
			findings = append(findings, about(d, advice.KindData, advice.Info, sayFirstLoad(d)))
		}
		if peakedBeforeWindow(d) && !p.ByHour {
			findings = append(findings, about(d, advice.KindPeak, advice.Info, sayPastPeak(d)))
		}
		if p.MattersToBill(d, math.Abs(d.PricedMean-d.Demand.Since(d.Metrics.Consumed.Start).Mean())) {
			findings = append(findings, about(d, advice.KindTrend, advice.Info, sayPricedSpan(d)))
		}
	}
	return findings
}

// dataFindings say where the data is weaker than usual, and what was done about it.
func dataFindings(p *recommender.Profile, notes []string) []advice.Finding {
	var findings []advice.Finding
	for _, d := range p.Dimensions {
		if !d.Observed {
			findings = append(findings, about(d, advice.KindData, advice.Info, sayUnobserved(d)))
		}
		if p.ReplayIsOff(d) {
			findings = append(findings, about(d, advice.KindData, advice.Info, sayReplayError(d)))
		}
	}
	note := func(words text) { findings = append(findings, newFinding(advice.KindData, advice.Info, words)) }
	if step := p.Resolution(); step > time.Minute {
		note(sayCoarse(step))
	}
	for _, fromSource := range notes {
		note(text{summary: fromSource})
	}
	for _, at := range p.PastPeaks {
		note(sayPeakIsPast(at))
	}
	return findings
}
