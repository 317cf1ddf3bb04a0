package explain

import (
	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/recommender"
	"tablefit/recommender/record"
)

// scalingFailures says what each of auto scaling's failures means for the owner.
var scalingFailures = []struct {
	analyzer.ScalingFailure
	kind            advice.Kind
	cause           advice.Cause
	severity        advice.Severity
	because, remedy string
}{
	{analyzer.OverTableQuota, advice.KindQuota, advice.CauseTableQuota, advice.Risk,
		"of the table quota", "Ask for a higher table-level throughput quota in Service Quotas."},
	{analyzer.OverAccountQuota, advice.KindQuota, advice.CauseAccountQuota, advice.Risk,
		"of the account's quota", "Ask for a higher account-level throughput quota in Service Quotas."},
	{analyzer.ScalingDenied, advice.KindScaling, "", advice.Risk,
		"it was denied access", "Check auto scaling's service-linked role, and any policy that denies it."},
	{analyzer.AtMaximum, advice.KindScaling, advice.CauseCapacity, advice.Notice,
		"it was already at its maximum", "Raise the maximum, unless it is meant to shed this load."},
	{analyzer.OtherScalingFault, advice.KindScaling, "", advice.Info,
		"of an error", "Read the cause with aws application-autoscaling describe-scaling-activities."},
	{analyzer.OutOfDecreases, advice.KindScaling, "", advice.Info, "the day's decreases were used up", ""},
}

// scaling reports auto scaling that failed, or that does not control the capacity.
func (f *findings) scaling(current recommender.Judgement) {
	for _, t := range current.Trials {
		d := t.Dimension
		cost := func(units float64) string {
			return human.Dollars(d.RatesIn(current.Settings).ProvisionedMonth(units, t.Capacity))
		}
		if d.Record.Control == record.Script {
			f.add(d.Finding(advice.KindScaling, advice.Notice,
				human.Say("Capacity for %v keeps moving outside its settings, so something else sets it. It costs %v a month.",
					d, cost(current.Billed(t).Hourly)),
				"Find the caller of UpdateTable in CloudTrail. Scheduled actions can do the same, and can be checked here."))
		} else if isStalled(d) {
			f.add(d.Finding(advice.KindScaling, advice.Notice,
				human.Say("The scaling policy for %v is not acting: capacity has stood at %v since %v. That costs %v a month, where "+
					"a working policy would cost %v.", d, d.Record.Capacity.Peak(), human.Date(d.Record.Since),
					cost(current.Billed(t).Hourly), cost(d.Priced(t.Replay.HourlyPeaks()).Mean())),
				"Repair it by putting the same scaling policy again, which recreates its CloudWatch alarms. If capacity "+
					"still does not move, check that alarm actions are enabled and that nothing else sets it."))
		}
		for _, failure := range scalingFailures {
			if attempts := d.Record.Activities(d.Metrics.Scaling, failure.ScalingFailure); len(attempts) > 0 {
				summary := human.Say("Auto scaling could not change the capacity for %v %v, last on %v, because %v.",
					d, human.Times(float64(len(attempts))), human.Time(attempts[len(attempts)-1].At), failure.because)
				f.add(d.Finding(failure.kind, failure.severity, summary, failure.remedy).CausedBy(failure.cause))
			}
		}
	}
}
