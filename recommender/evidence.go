package recommender

import (
	"tablefit/analyzer"
	"tablefit/human"
)

// evidenceFor lists each option that was not chosen, with the reason.
func evidenceFor(p *Profile, o options, c choice) *Evidence {
	evidence := &Evidence{CurrentRefused: o.current.refusedOverall(), RecommendedRefused: c.refusedOverall()}
	checkReplay(evidence, p)
	// ruledOut outranks the price, and ifCheaper is the reason where nothing else speaks against it.
	reject := func(name OptionName, j Judgement, ruledOut, ifCheaper reason) {
		if j.settings.SameThroughput(c.settings) {
			return
		}
		cost, why := j.bill(every).throughput, reason(savesTooLittle)
		switch {
		case ruledOut != nil:
			why = ruledOut
		case j.refusedOverall() > 0:
			why = throttles
		case j.bill(every).total() >= c.bill(every).total():
			why = costsMore
		case ifCheaper != nil:
			why = ifCheaper
		}
		evidence.Rejected = append(evidence.Rejected, Option{
			Name: name, MonthlyUSD: human.Cents(cost), Refused: j.refusedOverall(), Why: why.sentence(),
		})
	}
	if len(o.risks) > 0 {
		reject(CurrentOption, o.current, o.risks[0], nil)
	} else if p.isProvisioned() {
		reject(CurrentOption, o.current, nil, c.held)
	}
	reject(OnDemandOption, o.onDemand.Judgement, o.onDemand.ruledOut, c.held)
	if o.sized.nothingSafe == nil && !o.sized.settings.SameThroughput(p.current) {
		reject(ProvisionedOption, o.provisioned.Judgement, o.provisioned.ruledOut, c.held)
	}
	if o.sized.unscheduled != nil {
		reject(UnscheduledOption, judge(p, *o.sized.unscheduled, asRecorded), nil, c.held)
	}
	if p.dimensions.any(hasTraffic) && !p.byHour {
		usual, atPeak := simpleSettings(p)
		reject(UsualOption, judge(p, usual, asRecorded), nil, minimumOfOne)
		reject(AtPeakOption, judge(p, atPeak, asRecorded), nil, noRoomAbovePeak)
	}
	if c.motive != "" && c.settings.Mode == analyzer.Provisioned && !c.settings.SameThroughput(p.current) {
		for _, b := range o.sized.bounds {
			evidence.Bounds = append(evidence.Bounds, b.sentence())
		}
	}
	return evidence
}

// checkReplay compares each auto scaled dimension's replay with its record. The one figure for the
// whole table is the worst, and is left out if it could hide a dimension that was not compared.
func checkReplay(e *Evidence, p *Profile) {
	var worst *dimension
	skipped := false
	for _, d := range p.dimensions {
		if d.current.Target == 0 {
			continue
		}
		check := ReplayCheck{Part: d.Part, Direction: d.direction}
		if log := d.metrics.Scaling; log != nil && !log.From.After(d.record.since) {
			check.ScalingEvents = new(len(d.scalingActivities("")))
		}
		if d.record.capacity.Known() {
			check.Error, check.Since = new(d.record.replayError), d.record.since
			if worst == nil || d.record.replayError > worst.record.replayError {
				worst = d
			}
		} else {
			check.Skipped, skipped = sayNotCompared(d), true
		}
		e.ReplayChecks = append(e.ReplayChecks, check)
	}
	if worst != nil && (!skipped || p.replayIsOff(worst)) {
		e.ReplayError, e.ReplaySince = new(worst.record.replayError), worst.record.since
	}
}

func simpleSettings(p *Profile) (usual, atPeak analyzer.Settings) {
	usual, atPeak = p.current.InMode(analyzer.Provisioned), p.current.InMode(analyzer.Provisioned)
	for _, d := range p.dimensions {
		quota := d.quota
		*d.in(&usual) = analyzer.Capacity{Min: 1, Max: quota, Target: 70}
		*d.in(&atPeak) = analyzer.Fixed(min(max(analyzer.UnitsFor(d.demand.Peak(), 100), 1), quota))
	}
	return usual, atPeak
}
