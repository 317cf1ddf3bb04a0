package explain

import (
	"cmp"
	"math"
	"slices"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/recommender"
	"tablefit/recommender/peak"
)

// sayVerdict puts the decision into a sentence or two. One that a risk finding has too comes first, so that an
// output which lists the risks can leave it out.
func sayVerdict(d recommender.Decision, plan peak.Plan) string {
	c, answered := d.Choice, plan.Answered()
	switch {
	case c.Motive == advice.ForSafety && d.Risks[0].Throttled && d.Risks[0].Throttling.Events[advice.CauseCapacity] > 0:
		return sayThrottled(d.Profile, d.Risks[0].Dimension, advice.CauseCapacity, cureAdvised).summary + " " + sayCure(d)
	case c.Motive == advice.ForSafety:
		return sayRisk(d.Risks[0]) + " " + sayCure(d)
	case answered != nil && c.Motive == advice.ForSaving:
		return answered.Summary + " " + saySaving(d)
	case answered != nil:
		return answered.Summary + " " + answered.Remedy
	case c.Motive == advice.ForPinnedMode:
		return human.Say("The table is pinned to %v mode.", d.PinnedMode)
	case c.Motive == advice.ForSaving:
		return saySaving(d)
	case c.Held != nil:
		return c.Held.Why
	default:
		return sayKeep(d)
	}
}

func sayRisk(r recommender.Risk) string {
	switch {
	case r.Throttled:
		return human.Say("%v were throttled because the table had too little capacity.", r.Dimension)
	case r.Unproved:
		return human.Say("The settings for %v are too new to have a record, and would not survive %v.", r.Dimension, r.Scenario.Title)
	case r.Scenario.Name == recommender.HistoryScenario:
		worst := slices.MaxFunc(r.Replay.Episodes(), func(a, b analyzer.Episode) int { return cmp.Compare(a.RefusedUnits, b.RefusedUnits) })
		return human.Say("The current settings would throttle %v of %v if the last %v came again. The worst day would be %v.",
			human.Percent(r.Replay.Refused/r.Replay.Demanded), r.Dimension, human.Duration(r.Demand.Span()), human.Date(worst.Start))
	default:
		return human.Say("The current settings for %v would not survive %v.", r.Dimension, r.Scenario.Title)
	}
}

func sayBound(b recommender.Bound, capacity analyzer.Capacity) string {
	what := "a minimum"
	if capacity.IsFixed() {
		what = "capacity"
	}
	return human.Say("For %v, %v much under %v would not survive %v.", b.Dimension, what, capacity.Min, b.Scenario.Title)
}

func sayUnthrottled(with string, p *recommender.Profile) string {
	text := human.Say("With %v, none of the traffic of the last %v would have been throttled", with, human.Duration(p.Seen()))
	// A hot key is throttled whatever the capacity.
	if p.Dimensions.Any(func(d *recommender.Dimension) bool { return d.Throttling.Total() > 0 }) {
		text += " for lack of capacity"
	}
	return text + "."
}

func sayCure(d recommender.Decision) string {
	switch {
	case d.Choice.Settings.Mode == analyzer.Provisioned:
		return sayUnthrottled("the advised capacity", d.Profile)
	case d.RulesOut(analyzer.Provisioned) != nil:
		return "On-demand follows the traffic by itself, and no provisioned capacity can be advised."
	default:
		return human.Say("On-demand follows the traffic by itself. Safe provisioned capacity would cost %v a month.",
			human.Dollars(d.Sized.Bill(recommender.Every).Throughput))
	}
}

func saySaving(d recommender.Decision) string {
	before, after := d.Now.Bill(recommender.Every), d.Choice.Bill(recommender.Every)
	if before.Storage == after.Storage {
		return sayThroughputSaving(d)
	}
	class := human.Say("Storage is %v of the bill, so the %v class is cheaper.",
		human.Percent(before.Storage/before.Total()), d.Choice.Settings.Class.Title())
	if d.Choice.Settings.SameThroughput(d.Current) {
		return class
	}
	return sayThroughputSaving(d) + " " + class
}

// worthCallingSpiky is the peak-to-mean ratio from which peaks explain a cost.
const worthCallingSpiky = 2

func peakToMean(d *recommender.Dimension) float64 {
	return d.Demand.Peak() / d.Demand.Mean()
}

func sayThroughputSaving(decision recommender.Decision) string {
	c, d := decision.Choice, weightiest(decision)
	used := func(j recommender.Judgement) string {
		return human.Percent(d.PricedMean / j.Billed(j.Trials[slices.Index(j.Dimensions, d)]).Hourly)
	}
	switch onDemand := c.Settings.Mode == analyzer.OnDemand; {
	case onDemand && !c.Dimensions.Any(recommender.HasTraffic):
		return "The table pays for capacity but had no traffic, which costs nothing on-demand."
	case onDemand && !recommender.HasTraffic(d):
		return human.Say("The table pays for %v but has none, and the rest of its traffic is cheaper on-demand.", d)
	case onDemand && peakToMean(d) >= worthCallingSpiky:
		return human.Say("%v use %v of their capacity and peak at %v times their mean, so paying per request is cheaper.",
			d, used(decision.Now), peakToMean(d))
	case onDemand:
		return human.Say("%v use %v of their capacity, so paying per request is cheaper.", d, used(decision.Now))
	case d.In(&c.Settings).PutAgain:
		return human.Say("The scaling policy for %v is not acting, so capacity has stood at %v. Put the policy again.", d, d.Record.Capacity.Peak())
	case d.In(&c.Settings).Recurs() && !d.Current.Recurs():
		return human.Say("%v are busy at regular hours, so a schedule can raise the minimum for just those. %v",
			d, sayUnthrottled("that schedule", c.Profile))
	case !c.IsProvisioned():
		return human.Say("Traffic is steady enough to keep provisioned capacity %v used. %v",
			used(c.Judgement), sayUnthrottled("that capacity", c.Profile))
	default:
		return human.Say("%v use only %v of their capacity. %v", d, used(decision.Now), sayUnthrottled("the lower capacity", c.Profile))
	}
}

// weightiest is the dimension that gains most from the choice or, if nothing changes, costs most.
func weightiest(decision recommender.Decision) *recommender.Dimension {
	weight := func(d *recommender.Dimension) float64 {
		switch {
		case !d.Observed:
			return math.Inf(-1)
		case decision.Choice.Motive == "":
			return decision.Now.Bill(d.Alone).Throughput
		default:
			return decision.Now.Bill(d.Alone).Throughput - decision.Choice.Bill(d.Alone).Throughput
		}
	}
	return slices.MaxFunc(decision.Dimensions, func(a, b *recommender.Dimension) int { return cmp.Compare(weight(a), weight(b)) })
}

func sayKeep(d recommender.Decision) string {
	now, ruledOut := d.Now.Bill(recommender.Observed), d.RulesOut(analyzer.Provisioned)
	switch {
	case d.ByHour:
		return human.Say("Its throughput costs %v a month, less than the %v that a change has to save, and it was not "+
			"throttled. Only its hourly totals were read.", human.Dollars(now.Throughput), human.Dollars(d.Thresholds.MinSavingUSD))
	case len(d.Risks) > 0 && ruledOut != nil:
		return ruledOut.Why
	case d.IsProvisioned():
	case !d.Dimensions.Any(recommender.HasTraffic):
		return "The table had no traffic, which costs nothing on-demand."
	case ruledOut != nil:
		return ruledOut.Why
	case d.Sized.Bill(recommender.Every).Throughput >= now.Throughput:
		return sayOnDemandIsCheapest(d)
	}
	most := 0.0
	for _, option := range d.Ranked() {
		other := option.Bill(recommender.Observed)
		most = max(most, min(now.Throughput-other.Throughput, now.TimeWeighted-other.TimeWeighted))
	}
	if human.Cents(most) == 0 {
		return "The current settings carry the traffic, and nothing safe is cheaper."
	}
	return human.Say("The best safe change would save %v a month, or %v, which is too little to be worth making.",
		human.Dollars(most), human.Percent(most/now.Throughput))
}

func sayOnDemandIsCheapest(decision recommender.Decision) string {
	sized := decision.Sized
	cost := human.Dollars(sized.Bill(recommender.Every).Throughput)
	if len(sized.Bounds) == 0 {
		return human.Say("On-demand is cheapest: safe provisioned capacity, with its alarms, would cost %v a month.", cost)
	}
	dearest := slices.MaxFunc(sized.Bounds, func(a, b recommender.Bound) int {
		return cmp.Compare(sized.Bill(a.Alone).Throughput, sized.Bill(b.Alone).Throughput)
	})
	if dearest.Scenario.IsReplayed() && !dearest.Scenario.Guess && peakToMean(dearest.Dimension) >= worthCallingSpiky {
		return "On-demand is cheapest. " + human.Say("%v peaked at %v times their mean on %v, and provisioned capacity that is "+
			"safe for that would cost %v a month.", dearest.Dimension, peakToMean(dearest.Dimension), human.Date(dearest.Demand.PeakAt()), cost)
	}
	return human.Say("On-demand is cheapest. Provisioned capacity that survives %v would cost %v a month.", dearest.Scenario.Title, cost)
}
