package explain

import (
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/recommender"
)

// evidenceFor lists each option that was not chosen, with the reason.
func evidenceFor(d recommender.Decision) *advice.Evidence {
	c, sized := d.Choice, d.Sized
	evidence := &advice.Evidence{CurrentRefused: asItActs(d.Now).Refused(), RecommendedRefused: asItActs(c.Judgement).Refused()}
	checkReplay(evidence, d.Profile)
	reject := func(name advice.OptionName, j recommender.Judgement, ruledOut string) {
		if j.Settings.SameThroughput(c.Settings) {
			return
		}
		why := "It saves too little to be worth it."
		switch {
		case ruledOut != "":
			why = ruledOut
		case j.Bill(recommender.Every).Total() >= c.Bill(recommender.Every).Total():
			why = "It costs more."
		case c.Held != nil:
			why = c.Held.Why
		}
		evidence.Rejected = append(evidence.Rejected, advice.Option{
			Name: name, MonthlyUSD: human.Cents(j.Bill(recommender.Every).Throughput), Refused: asItActs(j).Refused(), Why: why,
		})
	}
	ruledOut := func(mode analyzer.Mode) string {
		if hold := d.RulesOut(mode); hold != nil {
			return hold.Why
		}
		return ""
	}
	if len(d.Risks) > 0 {
		reject(advice.CurrentOption, d.Now, sayRisk(d.Risks[0]))
	} else if d.IsProvisioned() {
		reject(advice.CurrentOption, d.Now, "")
	}
	reject(advice.OnDemandOption, d.OnDemand, ruledOut(analyzer.OnDemand))
	if sized.NothingSafe == nil && !sized.Settings.SameThroughput(d.Current) {
		reject(advice.ProvisionedOption, sized.Judgement, ruledOut(analyzer.Provisioned))
	}
	if sized.Unscheduled != nil {
		reject(advice.UnscheduledOption, d.Judge(*sized.Unscheduled), "")
	}
	if c.Motive != "" && c.Settings.Mode == analyzer.Provisioned && !c.Settings.SameThroughput(d.Current) {
		for _, b := range sized.Bounds {
			evidence.Bounds = append(evidence.Bounds, sayBound(b, *b.In(&sized.Settings)))
		}
	}
	return evidence
}

// checkReplay compares each auto scaled dimension's replay with its record. The one figure for the
// whole table is the worst, and is left out if it could hide a dimension that was not compared.
func checkReplay(e *advice.Evidence, p *recommender.Profile) {
	var worst *recommender.Dimension
	skipped := false
	for _, d := range p.Dimensions {
		if d.Current.Target == 0 {
			continue
		}
		check := advice.ReplayCheck{Part: d.Part, Direction: d.Direction}
		if log := d.Metrics.Scaling; log != nil && !log.From.After(d.Record.Since) {
			check.ScalingEvents = new(len(d.Record.Activities(log, "")))
		}
		switch {
		case d.Record.Capacity.Known():
			check.Error, check.Since = new(d.Record.ReplayError), d.Record.Since
			if worst == nil || d.Record.ReplayError > worst.Record.ReplayError {
				worst = d
			}
		case d.Metrics.Provisioned.Peak() == 0:
			check.Skipped, skipped = "No capacity was recorded.", true
		default:
			check.Skipped, skipped = "Less than a day was recorded since the settings last changed.", true
		}
		e.ReplayChecks = append(e.ReplayChecks, check)
	}
	if worst != nil && (!skipped || p.ReplayIsOff(worst)) {
		e.ReplayError, e.ReplaySince = new(worst.Record.ReplayError), worst.Record.Since
	}
}

func costsOf(current, recommended, onDemand recommender.Judgement) *advice.Costs {
	now, after, cents := current.Bill(recommender.Every), recommended.Bill(recommender.Every), human.Cents
	costs := &advice.Costs{
		Current: cents(now.Throughput), Recommended: cents(after.Throughput),
		OnDemand:            cents(onDemand.Bill(recommender.Every).Throughput),
		CurrentTimeWeighted: cents(now.TimeWeighted), RecommendedTimeWeighted: cents(after.TimeWeighted),
		Recorded:       cents(recordedCost(current.Profile)),
		CurrentStorage: cents(now.Storage), RecommendedStorage: cents(after.Storage),
	}
	// The saving comes from the rounded figures, so that a reader's subtraction agrees.
	costs.Saving = cents(costs.Current + costs.CurrentStorage - costs.Recommended - costs.RecommendedStorage)
	if recommended.Settings.Mode == analyzer.OnDemand {
		costs.Saving = cents(costs.Saving - cents(current.Bill(recommender.Unobserved).Throughput))
	}
	return costs
}

// recordedCost prices the capacity that CloudWatch recorded, or is zero if any is missing.
func recordedCost(p *recommender.Profile) float64 {
	if !p.IsProvisioned() || !p.Dimensions.Any(func(d *recommender.Dimension) bool { return d.Metrics.Provisioned.Peak() > 0 }) {
		return 0
	}
	total := 0.0
	for _, d := range p.Dimensions {
		var units, hours float64
		for _, peak := range d.Metrics.Provisioned.Between(d.PricedFrom, d.Metrics.Consumed.End()).Peaks(time.Hour).Values {
			if peak > 0 {
				units, hours = units+peak, hours+1
			}
		}
		if hours == 0 {
			if !d.Current.IsFixed() {
				return 0
			}
			units, hours = float64(d.Current.Min), 1
		}
		total += d.RatesIn(p.Current).ProvisionedMonth(units/hours, d.Current)
	}
	return total
}
