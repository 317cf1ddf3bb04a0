package peak

import (
	"math"
	"strings"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/recommender"
)

func sayOverLimit(d *recommender.Dimension, s recommender.Scenario, limitName string, limit int) string {
	return human.Say("With %v, %v reach %v/s, above %v of %v/s.", s.Title, d, s.Rate, limitName, limit)
}

func overTableQuota(d *recommender.Dimension, s recommender.Scenario) advice.Finding {
	name, severity := "the table quota", advice.Risk
	remedy := "Ask for a higher table-level throughput quota in Service Quotas first; it can take days."
	if d.QuotaAssumed {
		name = "the assumed table quota"
		remedy = "Unless the account's table-level throughput quota is higher, ask for that in Service Quotas first; " +
			"it can take days."
	}
	if d.QuotaAssumed && s.Rate <= d.HighestSeen {
		severity, remedy = advice.Notice, "That rate was served, so the account's quota may be higher; check it in Service Quotas."
	}
	return d.Finding(advice.KindQuota, severity, sayOverLimit(d, s, name, d.Quota), remedy)
}

func overOnDemandMax(d *recommender.Dimension, s recommender.Scenario, raised int) advice.Finding {
	return d.Finding(advice.KindQuota, advice.Risk, sayOverLimit(d, s, "the on-demand maximum", d.OnDemandMax),
		strings.TrimSpace(human.Say("Raise the maximum to %v, unless it is meant to shed this load. %v", raised, s.OptOut)))
}

func overAccountQuota(direction analyzer.Direction, needed float64, quota int, mode analyzer.Mode) advice.Finding {
	finding := advice.Finding{
		Kind: advice.KindQuota, Severity: advice.Risk, Direction: direction, Cause: advice.CauseAccountQuota,
		Summary: human.Say("At their peak the table and its indexes need %v %v units, above the %v that the whole "+
			"account may provision.", needed, direction, quota),
		Remedy: "Ask for a higher account-level throughput quota in Service Quotas first; it can take days.",
	}
	if mode == analyzer.OnDemand {
		finding.Severity = advice.Info
		finding.Remedy = "That does not limit on-demand mode, but it rules out prewarming by switching to " +
			"provisioned mode and back."
	}
	return finding
}

func sayShortOfPeak(whose string, d *recommender.Dimension, peak recommender.Announced) string {
	return human.Say("%v capacity for %v cannot take the %v/s announced for %v.", whose, d, peak.Rate, human.Time(peak.At))
}

func deferred(d *recommender.Dimension, peak recommender.Announced, daysBefore float64) advice.Finding {
	return d.Finding(advice.KindPeak, advice.Notice, sayShortOfPeak("The provisioned", d, peak),
		human.Say("A one-time scheduled action cannot prepare this table. Scan again %v days before the peak, for new settings.", daysBefore))
}

func scheduled(
	d *recommender.Dimension, peak recommender.Announced, raise analyzer.ScheduledAction, until time.Time, cost float64, atRisk bool,
) advice.Finding {
	kind, severity, whose := advice.KindSchedule, advice.Notice, "By itself, the advised"
	if atRisk {
		kind, severity, whose = advice.KindPeak, advice.Risk, "The provisioned"
	}
	finding := d.Finding(kind, severity, sayShortOfPeak(whose, d, peak),
		human.Say("Schedule a minimum of %v and a maximum of %v from %v to %v, for about %v once.",
			raise.Min, raise.Max, human.Time(raise.At), human.Time(until), human.Dollars(cost)))
	finding.OneOffUSD = human.Cents(cost)
	return finding
}

func sayPrewarm(p *recommender.Profile, plan advice.PrewarmPlan) string {
	remedy := human.Say("Raise warm throughput to %v/s, for an estimated %v once.",
		plan.Target, human.Dollars(plan.Warm.OneOffUSD))
	if startBy := plan.Warm.StartBy; startBy.After(p.At) {
		remedy += human.Say(" Start by %v.", human.Time(startBy))
	} else if !startBy.IsZero() {
		remedy += " Start now."
	}
	return remedy + " It cannot be undone."
}

func sayWarmNeed(p *recommender.Profile, need warmNeed) string {
	d := need.of
	switch need.source {
	case recommender.AnnouncedScenario:
		return human.Say("The announced %v/s of %v is more than the %v/s that can be served at once.",
			need.rate, d, need.reach)
	case recommender.GrowthAhead:
		weekly, when := d.Trend.WeeklyGrowth(), "their peak has reached"
		if days := math.Log(need.reach/d.Demand.Last(analyzer.Week).Peak()) / math.Log(weekly) * 7; days >= 1 {
			when = "in about " + human.Duration(time.Duration(math.Round(days))*analyzer.Day) + " their peak will reach"
		}
		return human.Say("%v are growing %v a week, and %v the %v/s that can be served at once, on its way to %v/s within "+
			"%v days.",
			d, human.Percent(weekly-1), when, need.reach, recommender.RoundUp(need.rate), p.Thresholds.PrewarmDays)
	default:
		return human.Say("%v peak at %v/s, which is %v of the %v/s that can be served at once.",
			d, need.rate, human.Percent(need.rate/need.reach), need.reach)
	}
}
