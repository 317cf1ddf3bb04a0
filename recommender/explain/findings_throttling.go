package explain

import (
	"math"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/recommender"
	"tablefit/recommender/peak"
	"tablefit/recommender/throttling"
)

// text is a finding's words: what was found and, if anything, what to do about it.
type text struct {
	summary, remedy string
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

// throttling explains each cause but a sudden rise.
func (f *findings) throttling(cure cure) {
	enough := f.Thresholds.ThrottleEvents
	for _, d := range f.Dimensions {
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
			cured := !f.IsProvisioned() || cure == cureNotNeeded && d.Throttling.Last[cause].Before(d.Record.Since)
			if math.Round(total) < enough || cause == advice.CauseCapacity && cured {
				severity = advice.Info
			} else if f.IsBlip(d, events) &&
				(cause == advice.CauseCapacity && cure == cureNotNeeded || f.At.Sub(d.Throttling.Last[cause]) > analyzer.Week) {
				severity = advice.Notice
			}
			words := sayThrottled(f.Profile, d, cause, cure)
			f.add(d.Finding(kind, severity, words.summary, words.remedy).CausedBy(cause))
		}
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

// suddenRises reports rises that outran the table. Its warm throughput has usually grown since.
func (f *findings) suddenRises(mode analyzer.Mode) {
	const cause = advice.CauseSuddenRise
	for _, d := range f.Dimensions {
		t, severity := d.Throttling, advice.Risk
		if events := math.Round(t.Events[cause]); events == 0 {
			continue
		} else if events < f.Thresholds.ThrottleEvents {
			severity = advice.Info
		}
		f.add(d.Finding(advice.KindPrewarm, severity,
			human.Say("%v rose past the %v/s that could be served at once within 30 minutes, and were throttled %v, last on %v.",
				d, t.Outran, times(t, cause), human.Time(t.Last[cause])),
			human.Say("The table now serves %v/s at once. Announce any higher peak beforehand, to get a plan for it.",
				d.ServesAtOnce(mode)),
		).CausedBy(cause))
	}
}
