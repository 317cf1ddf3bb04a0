package peak

import (
	"math"
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/recommender"
)

// warming is a need for more warm throughput, which a table's replicas share.
type warming struct {
	group recommender.Dimensions
	level int
	at    time.Time
	warmNeed
}

// warmNeed is the warm throughput that one dimension calls for, because a rate nears or passes reach.
type warmNeed struct {
	of     *recommender.Dimension
	target int
	// source is the name of the scenario that brings the rate.
	source      string
	rate, reach float64
}

func warmingsFor(p *recommender.Profile, mode analyzer.Mode) []warming {
	var warmings []warming
	for _, group := range p.Dimensions.ByWarmThroughput() {
		w := warming{group: group, level: group.ServesAtOnce(mode)}
		for _, d := range group {
			if need := warmNeedOf(p, d, mode, w.level); need.target > max(w.target, w.level) {
				w.warmNeed = need
			}
			if d.Announced.Rate > float64(w.level) {
				w.at = d.Announced.At
			}
		}
		if w.target > 0 {
			warmings = append(warmings, w)
		}
	}
	return warmings
}

// warmNeedOf takes an announced peak as given, even above the quota; what we project ourselves
// stays within it.
func warmNeedOf(p *recommender.Profile, d *recommender.Dimension, mode analyzer.Mode, level int) warmNeed {
	t := p.Thresholds
	withHeadroom := func(rate float64) int {
		return min(recommender.RoundUp(rate*100/t.PrewarmPercent), d.Quota)
	}
	peak, projected := d.Demand.Peak(), d.Scenario(recommender.GrowthAhead).Rate
	need := warmNeed{of: d, reach: float64(level)}
	// Provisioned capacity warms the table as it scales, so its level is always near its peak.
	if mode == analyzer.Provisioned {
		need.reach = max(need.reach, d.EstimatedWarm(d.HighestSeen))
	}
	switch {
	case projected >= need.reach:
		need.source, need.rate, need.target = recommender.GrowthAhead, projected, withHeadroom(max(projected, peak))
	case mode == analyzer.OnDemand && peak >= need.reach*t.PrewarmPercent/100:
		need.source, need.rate, need.target = recommender.HistoryScenario, peak, withHeadroom(peak)
	}
	if announced := int(math.Ceil(min(d.Announced.Rate, math.MaxInt32))); announced > max(level, need.target) {
		need = warmNeed{of: d, target: announced, source: recommender.AnnouncedScenario, rate: float64(announced),
			reach: float64(level)}
	}
	return need
}

// prewarm raises warm throughput in settings, and explains it.
func prewarm(p *recommender.Profile, w warming, settings *analyzer.Settings) advice.Finding {
	for _, d := range w.group {
		*settings.Of(d.Part).Warm.At(d.Direction) = w.target
	}
	plan := prewarmPlan(w, *settings)
	finding := w.group[0].Finding(advice.KindPrewarm, advice.Risk, sayWarmNeed(p, w.warmNeed), sayPrewarm(p, plan))
	finding.Plan = &plan
	return finding
}

const (
	// Switches to on-demand are rationed by the day, so the way back has to be open in time.
	roundTripLead  = analyzer.Day
	roundTripHours = 1
)

// RampTo lists the rates that take a table from one warm throughput to another. Each rate held
// for 30 minutes lets the table take twice that, so the ramp ends at half the target.
func RampTo(target, level int) []advice.RampStep {
	var steps []advice.RampStep
	for rate := target; rate > level; {
		rate = (rate + 1) / 2
		steps = append(steps, advice.RampStep{MinutesBefore: (len(steps) + 1) * int(analyzer.RiseWindow.Minutes()),
			Rate: rate})
	}
	slices.Reverse(steps)
	return steps
}

func prewarmPlan(w warming, settings analyzer.Settings) advice.PrewarmPlan {
	plan := advice.PrewarmPlan{ServesAtOnce: w.level, Target: w.target, PeakAt: w.at, Timetable: RampTo(w.target, w.level)}
	var warm, ramp, roundTrip float64
	for _, d := range w.group {
		rates := d.RatesIn(settings)
		warm += float64(w.target-w.level) * rates.WarmUnit
		roundTrip += float64(w.target) * roundTripHours * rates.UnitHour
		for _, step := range plan.Timetable {
			if settings.Mode == analyzer.OnDemand {
				ramp += float64(step.Rate) * analyzer.RiseWindow.Seconds() * rates.RequestUnit
			} else {
				ramp += float64(step.Rate) * rates.UnitHour
			}
		}
	}
	way := func(cost float64, lead time.Duration) advice.Way {
		way := advice.Way{OneOffUSD: human.Cents(cost), LeadMinutes: int(lead.Minutes())}
		if !w.at.IsZero() {
			way.StartBy = w.at.Add(-lead)
		}
		return way
	}
	plan.Warm, plan.RoundTrip = way(warm, advice.PeakLead), way(roundTrip, roundTripLead)
	plan.Ramp = way(ramp, time.Duration(len(plan.Timetable))*analyzer.RiseWindow)
	return plan
}
