package recommender

import (
	"math"
	"slices"
	"time"

	"tablefit/analyzer"
	"tablefit/human"
)

// estimatedWarm is the warm throughput where AWS does not report it: twice the previous peak,
// what a new table serves, or the most that the dimension was provisioned with.
func estimatedWarm(p *Profile, d *dimension, previousPeak float64) float64 {
	provisioned := max(float64(max(d.metrics.HighestProvisioned, d.current.Standing())), d.metrics.Provisioned.Peak())
	return max(2*previousPeak, float64(p.limits.NewTableServes.Get(d.direction)), provisioned)
}

// warmThroughput is what a dimension serves at once when the table is in a mode. A reported level
// outranks the estimate, but a switch to on-demand lifts it to at least a new table's.
func warmThroughput(p *Profile, d *dimension, mode analyzer.Mode) int {
	switch {
	case d.warm == 0:
		most := max(float64(d.quota), d.highestSeen)
		return int(min(estimatedWarm(p, d, d.highestSeen), most))
	case mode == analyzer.OnDemand && p.isProvisioned():
		return max(d.warm, int(estimatedWarm(p, d, 0)))
	default:
		return d.warm
	}
}

// warming is a need for more warm throughput, which a table's replicas share.
type warming struct {
	group dimensions
	level int
	at    time.Time
	warmNeed
}

// warmNeed is the warm throughput that one dimension calls for, because a rate nears or passes reach.
type warmNeed struct {
	of          *dimension
	target      int
	source      peakSource
	rate, reach float64
}

func warmingsFor(p *Profile, mode analyzer.Mode) []warming {
	var warmings []warming
	for _, group := range p.dimensions.byWarmThroughput() {
		w := warming{group: group}
		for _, d := range group {
			w.level = max(w.level, warmThroughput(p, d, mode))
		}
		for _, d := range group {
			if need := warmNeedOf(p, d, mode, w.level); need.target > max(w.target, w.level) {
				w.warmNeed = need
			}
			if d.announced.rate > float64(w.level) {
				w.at = d.announced.at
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
func warmNeedOf(p *Profile, d *dimension, mode analyzer.Mode, level int) warmNeed {
	t := p.thresholds
	withHeadroom := func(rate float64) int {
		return min(roundUp(rate*100/t.PrewarmPercent), d.quota)
	}
	peak, projected := d.demand.Peak(), d.projectedPeak(t.PrewarmDays)
	for _, earlier := range d.earlier {
		peak = max(peak, earlier.Rate)
	}
	need := warmNeed{of: d, reach: float64(level)}
	// Provisioned capacity warms the table as it scales, so its level is always near its peak.
	if mode == analyzer.Provisioned {
		need.reach = max(need.reach, estimatedWarm(p, d, d.highestSeen))
	}
	switch {
	case projected >= need.reach:
		need.source, need.rate, need.target = fromGrowth, projected, withHeadroom(max(projected, peak))
	case mode == analyzer.OnDemand && peak >= need.reach*t.PrewarmPercent/100:
		need.source, need.rate, need.target = fromWindow, peak, withHeadroom(peak)
	}
	if announced := int(math.Ceil(min(d.announced.rate, math.MaxInt32))); announced > max(level, need.target) {
		need = warmNeed{of: d, target: announced, source: fromAnnouncement, rate: float64(announced),
			reach: float64(level)}
	}
	return need
}

// prewarm raises warm throughput in settings, and explains it.
func prewarm(p *Profile, w warming, settings *analyzer.Settings) Finding {
	for _, d := range w.group {
		*settings.Of(d.Part).Warm.At(d.direction) = w.target
	}
	plan := prewarmPlan(w, *settings)
	finding := w.group[0].finding(KindPrewarm, Risk, sayPrewarm(p, w.warmNeed, plan))
	finding.Plan = &plan
	return finding
}

const (
	// Switches to on-demand are rationed by the day, so the way back has to be open in time.
	roundTripLead  = analyzer.Day
	roundTripHours = 1
)

// rampTo lists the rates that take a table from one warm throughput to another. Each rate held
// for 30 minutes lets the table take twice that, so the ramp ends at half the target.
func rampTo(target, level int) []RampStep {
	var steps []RampStep
	for rate := target; rate > level; {
		rate = (rate + 1) / 2
		steps = append(steps, RampStep{MinutesBefore: (len(steps) + 1) * int(analyzer.RiseWindow.Minutes()),
			Rate: rate})
	}
	slices.Reverse(steps)
	return steps
}

func prewarmPlan(w warming, settings analyzer.Settings) PrewarmPlan {
	plan := PrewarmPlan{ServesAtOnce: w.level, Target: w.target, PeakAt: w.at, Timetable: rampTo(w.target, w.level)}
	var warm, ramp, roundTrip float64
	for _, d := range w.group {
		rates := d.ratesIn(settings)
		warm += float64(w.target-w.level) * rates.warmUnit
		roundTrip += float64(w.target) * roundTripHours * rates.unitHour
		for _, step := range plan.Timetable {
			if settings.Mode == analyzer.OnDemand {
				ramp += float64(step.Rate) * analyzer.RiseWindow.Seconds() * rates.requestUnit
			} else {
				ramp += float64(step.Rate) * rates.unitHour
			}
		}
	}
	way := func(cost float64, lead time.Duration) Way {
		way := Way{OneOffUSD: human.Cents(cost), LeadMinutes: int(lead.Minutes())}
		if !w.at.IsZero() {
			way.StartBy = w.at.Add(-lead)
		}
		return way
	}
	plan.Warm, plan.RoundTrip = way(warm, PeakLead), way(roundTrip, roundTripLead)
	plan.Ramp = way(ramp, time.Duration(len(plan.Timetable))*analyzer.RiseWindow)
	return plan
}
