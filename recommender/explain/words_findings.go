package explain

import (
	"math"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/recommender"
	"tablefit/recommender/record"
	"tablefit/recommender/throttling"
)

// text is a finding's words: what was found and, if anything, what to do about it.
type text struct {
	summary, remedy string
}

func (c cure) sentence() string {
	switch c {
	case cureAdvised:
		return "Apply the advised settings."
	case cureNotNeeded:
		return "That is too little throttling to blame the settings. If it goes on, " +
			"raise the minimum or go on-demand."
	default:
		return "Raise the capacity or go on-demand."
	}
}

func sayThrottled(p *recommender.Profile, d *recommender.Dimension, cause advice.Cause, cure cure) text {
	words := sayCause(p, d, cause, cure)
	words.summary = human.Say("%v were throttled %v, last on %v, %v",
		d, times(d.Throttling, cause), human.Time(d.Throttling.Last[cause]), words.summary)
	return words
}

// times says how often one cause throttled. If that is not all, it gives the total of the statistics too.
func times(t throttling.Diagnosis, cause advice.Cause) string {
	events, total := math.Round(t.Events[cause]), math.Round(t.Total())
	if events == total {
		return human.Times(events)
	}
	return human.Say("%v (of %v in all)", human.Times(events), total)
}

// sayCause has a summary that completes "they were throttled ...".
func sayCause(p *recommender.Profile, d *recommender.Dimension, cause advice.Cause, cure cure) text {
	const findTheKey = "Find the key, with Contributor Insights on DynamoDB, and spread or cache it. " +
		"More capacity will not help."
	switch {
	case cause == advice.CauseCapacity && p.IsProvisioned():
		return text{"because provisioned capacity was too low.", cure.sentence()}
	case cause == advice.CauseCapacity:
		return text{"because provisioned capacity was too low.", "The table has gone on-demand since."}
	case cause == advice.CauseIndex:
		return text{
			"while an index was being throttled. A throttled index also throttles writes to its table.",
			"Fix the index's throttling. More capacity on the table will not help.",
		}
	case cause == advice.CauseOnDemandMax:
		return text{
			"at the on-demand maximum that its owner set.",
			"Raise or remove the maximum, unless it is meant to shed this load.",
		}
	case cause == advice.CauseTableQuota:
		return text{
			"at the table quota of " + human.Quantity(d.Quota) + " units/s.",
			"Ask for a higher table-level throughput quota in Service Quotas.",
		}
	case cause == advice.CauseAccountQuota:
		return text{"at the account's throughput quota.", "Ask for a higher throughput quota in Service Quotas."}
	case cause == advice.CauseConnection:
		return text{
			"because a connection passed 3,000 requests a second.",
			"Open more connections in the driver's pool. More capacity will not help.",
		}
	case cause == advice.CauseHotKeyOrBurst:
		return text{
			"although the table had capacity to spare. The cause is a hot key, or bursts within a minute, too short for CloudWatch to show.",
			sayHowToTell(p.Table.Service) + " A hot key has to be spread or cached. Bursts need more capacity, " +
				"on-demand mode or smoother clients.",
		}
	case !d.Throttling.Inferred:
		return text{"at the limit of one partition.", findTheKey}
	case d.Metrics.Consumed.Step > 5*time.Minute:
		return text{
			"which points to a hot key, or to short bursts that data this coarse cannot show.",
			"Run again on one-minute data to tell which.",
		}
	default:
		return text{"although the table had plenty of capacity to spare. That points to a hot key.", findTheKey}
	}
}

func sayHowToTell(service analyzer.Service) string {
	if service == analyzer.Keyspaces {
		return "The metric StoragePartitionThroughputCapacityExceeded tells which: it counts only hot keys."
	}
	return "Contributor Insights tells which: a hot key stands out among its most throttled keys."
}

func saySuddenRise(d *recommender.Dimension, warm int) text {
	t := d.Throttling
	return text{
		human.Say("%v rose past the %v/s that could be served at once within 30 minutes, and were throttled %v, last on %v.",
			d, t.Outran, times(t, advice.CauseSuddenRise), human.Time(t.Last[advice.CauseSuddenRise])),
		human.Say("The table now serves %v/s at once. Announce any higher peak beforehand, to get a plan for it.", warm),
	}
}

func saySchedule(p *recommender.Profile, assumedZone string) text {
	summary := "The schedule is in UTC, and allows for traffic that comes an hour early or late, as it does when the " +
		"clocks change. Set a time zone to have it follow them."
	if p.Zone != nil {
		return text{summary: human.Say("The schedule follows the clocks of %v. Move it if the traffic behind it moves.",
			p.Zone)}
	}
	if assumedZone != "" {
		summary += human.Say(" The file's times have no zone and were read as %v; if that is wrong, so is the schedule.",
			assumedZone)
	}
	return text{summary: summary}
}

func sayClassChange(before, after float64) text {
	return text{summary: human.Say("Storage goes from %v to %v a month. The class can change twice in 30 days, and "+
		"Standard-IA capacity cannot be reserved.", human.Dollars(before), human.Dollars(after))}
}

func sayMustWait(p *recommender.Profile, mode analyzer.Mode) text {
	reopens := switchReopens(p)
	if mode == analyzer.Provisioned {
		return text{summary: human.Say("The table could not go back to on-demand before %v.", human.Time(reopens))}
	}
	return text{summary: human.Say("%v allows one switch to on-demand in 24 hours, so this one must wait %v, until %v.",
		p.Table.Service.Title(), human.Duration(reopens.Sub(p.At)), human.Time(reopens))}
}

func saySwitchesAreRationed(p *recommender.Profile) text {
	return text{summary: human.Say("The table went on-demand within the last 24 hours, and %v allows %v such switches "+
		"in that time.", p.Table.Service.Title(), p.Limits.OnDemandSwitchesPerDay)}
}

func sayServesOnDemand(part analyzer.Part, reads, writes int) text {
	return text{summary: human.Say("On-demand, %v will serve %v reads/s and %v writes/s at once.", part, reads, writes)}
}

func sayLittleHeadroom(w recommender.Bound, safest recommender.Judgement) text {
	way := "On-demand mode"
	if safest.Settings.Mode == analyzer.Provisioned {
		way = "Provisioned capacity with that margin"
	}
	return text{
		human.Say("The current settings work, but %v would not survive %v.", w.Dimension, w.Scenario.Title),
		human.Say("%v would cost %v a month.", way, human.Dollars(safest.Bill(recommender.Every).Throughput)),
	}
}

func sayPastPeak(d *recommender.Dimension) text {
	window := d.Demand.Since(d.Metrics.Consumed.Start)
	return text{summary: human.Say("%v reached %v/s on %v, against %v/s in the last %v. The advice allows for that to come again.",
		d, d.Demand.Peak(), human.Date(d.Demand.PeakAt()), window.Peak(), human.Duration(window.Span()))}
}

func sayPricedSpan(d *recommender.Dimension) text {
	return text{summary: human.Say("The cost of %v assumes a mean of %v/s, as in the last %v.",
		d, d.PricedMean, human.Duration(d.Demand.End().Sub(d.PricedFrom)))}
}

func sayFirstLoad(d *recommender.Dimension) text {
	return text{summary: human.Say("%v reached %v/s until %v. That looks like the first load of data, so the advice ignores it.",
		d, d.FirstLoad.Peak(), human.Time(d.FirstLoad.End()))}
}

func sayUnobserved(d *recommender.Dimension) text {
	return text{
		human.Say("There is no data for %v. Their capacity is left alone, and on-demand costs leave them out.", d),
		"Add that metric, or a column of zeros if there are none, and run again.",
	}
}

func sayCoarse(step time.Duration) text {
	return text{
		human.Say("The data has a resolution of %v, which hides shorter spikes, so capacity gets more headroom.",
			human.Duration(step)),
		"One-minute data gives tighter advice.",
	}
}

func sayReplayError(d *recommender.Dimension) text {
	return text{
		human.Say("For %v, the replay of the current auto scaling is %v off the capacity that CloudWatch recorded, so advised "+
			"capacity gets that much more headroom.", d, human.Percent(d.Record.ReplayError)),
		"Check whether something else sets this table's capacity.",
	}
}

func sayNotCompared(d *recommender.Dimension) string {
	if d.Metrics.Provisioned.Peak() == 0 {
		return "No capacity was recorded."
	}
	return "Less than a day was recorded since the settings last changed."
}

// sayNotInControl takes what the dimension costs, and what its settings would cost if they worked.
func sayNotInControl(d *recommender.Dimension, cost, replayed float64) text {
	if d.Record.Control == record.Script {
		return text{
			human.Say("Capacity for %v keeps moving outside its settings, so something else sets it. It costs %v a "+
				"month.",
				d, human.Dollars(cost)),
			"Find the caller of UpdateTable in CloudTrail. Scheduled actions can do the same, and can be checked here.",
		}
	}
	return text{
		human.Say("The scaling policy for %v is not acting: capacity has stood at %v since %v. That costs %v a month, where "+
			"a working policy would cost %v.",
			d, d.Record.Capacity.Peak(), human.Date(d.Record.Since), human.Dollars(cost), human.Dollars(replayed)),
		"Repair it by putting the same scaling policy again, which recreates its CloudWatch alarms. If capacity " +
			"still does not move, check that alarm actions are enabled and that nothing else sets it.",
	}
}

func sayScalingFailed(d *recommender.Dimension, failure analyzer.ScalingFailure, attempts []analyzer.ScalingActivity) text {
	words := map[analyzer.ScalingFailure]text{
		analyzer.AtMaximum: {"it was already at its maximum",
			"Raise the maximum, unless it is meant to shed this load."},
		analyzer.OverTableQuota: {"of the table quota",
			"Ask for a higher table-level throughput quota in Service Quotas."},
		analyzer.OverAccountQuota: {"of the account's quota",
			"Ask for a higher account-level throughput quota in Service Quotas."},
		analyzer.OutOfDecreases: {"the day's decreases were used up", ""},
		analyzer.ScalingDenied: {"it was denied access",
			"Check auto scaling's service-linked role, and any policy that denies it."},
		analyzer.OtherScalingFault: {"of an error", "Read the cause with aws application-autoscaling " +
			"describe-scaling-activities."},
	}[failure]
	words.summary = human.Say("Auto scaling could not change the capacity for %v %v, last on %v, because %v.",
		d, human.Times(float64(len(attempts))), human.Time(attempts[len(attempts)-1].At), words.summary)
	return words
}

func sayPeakIsPast(at time.Time) text {
	return text{summary: human.Say("The peak announced for %v is past, and its traffic is left out.", human.Date(at))}
}
