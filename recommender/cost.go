package recommender

import (
	"math"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
)

// Bill is dollars a month.
type Bill struct {
	// Throughput bills each hour at its highest capacity, and TimeWeighted by the minute.
	Throughput, TimeWeighted, Storage float64
	// IfConfigRecords would come on top, where it is not known whether AWS Config records alarms.
	IfConfigRecords float64
}

// Total is throughput and storage.
func (b Bill) Total() float64 {
	return b.Throughput + b.Storage
}

// Bill prices the throughput of the dimensions that a filter accepts, and all storage. A decision counts only the
// observed ones: what the others would cost on-demand is not known, so no saving on them may tip it.
func (j Judgement) Bill(includes func(*Dimension) bool) Bill {
	var b Bill
	for i, d := range j.Dimensions {
		r := d.RatesIn(j.Settings)
		b.Storage += d.StorageGB * r.StorageGBMonth
		if !includes(d) {
			continue
		}
		if j.Trials == nil {
			cost := r.OnDemandMonth(d.PricedMean * j.level(d))
			b.Throughput, b.TimeWeighted = b.Throughput+cost, b.TimeWeighted+cost
			continue
		}
		t := j.Trials[i]
		billed := j.Billed(t)
		config := billed.Events * ConfigUSDPerEvent
		if j.Config == analyzer.ConfigUnknown {
			b.IfConfigRecords += config
		}
		if j.Config != analyzer.ConfigRecordsAlarms {
			config = 0
		}
		b.Throughput += r.ProvisionedMonth(billed.Hourly, t.Capacity) + config
		b.TimeWeighted += r.ProvisionedMonth(billed.ByMinute, t.Capacity) + config
	}
	return b
}

// Billed is what a capacity is charged for.
type Billed struct {
	// Hourly is the mean units by each hour's highest, and ByMinute by time.
	Hourly, ByMinute float64
	// Events is how often it scales in a month.
	Events float64
}

// OnRecord reports whether CloudWatch recorded this very capacity at work.
func (t Trial) OnRecord() bool {
	return t.Record.Capacity.Known() && t.Capacity.Equal(t.Current)
}

// Billed is for the capacity as it will be once a passing raise is over. Where there is a record, it outranks the replay.
func (j Judgement) Billed(t Trial) Billed {
	if settled := t.Capacity.Settled(j.At, j.At.Add(days(j.Thresholds.GrowthDays))); settled.Min < t.Capacity.Min ||
		settled.Recurs() != t.Capacity.Recurs() && len(t.live(j.At)) > 0 {
		t.Capacity, t.Replay = settled, analyzer.Run(analyzer.AsRecorded, MustLoad(t.Demand, settled).Scaled(j.level(t.Dimension)))[0]
	}
	b := t.billed(t.Replay)
	if !t.OnRecord() {
		return b
	}
	if log, end := t.Metrics.Scaling, t.Demand.End(); log != nil && t.Capacity.Target > 0 {
		// A log that was cut short is counted over the time that it covers.
		if logged := min(end.Sub(t.Record.Since), end.Sub(log.From)); logged > 0 {
			b.Events = float64(len(t.Record.Activities(log, ""))) * advice.HoursPerMonth / logged.Hours()
		}
	}
	b.Hourly, b.ByMinute = b.Hourly*t.Record.HourlyFactor, b.ByMinute*t.Record.MinuteFactor
	return b
}

func (t Trial) billed(replay analyzer.Replay) Billed {
	b := Billed{Hourly: t.Priced(replay.HourlyPeaks()).Mean(), ByMinute: replay.MeanUnitsSince(t.PricedFrom)}
	if t.Capacity.Target > 0 {
		first := int(t.PricedFrom.Sub(replay.Start) / time.Minute)
		for i := 1; i < len(replay.Steps); i++ {
			if replay.Steps[i].Minute >= first && replay.Steps[i].Units != replay.Steps[i-1].Units {
				b.Events += advice.HoursPerMonth * 60 / float64(replay.Minutes-first)
			}
		}
	}
	return b
}

// nearLevel is the band around today's traffic in which a replay at another level tells nothing new.
const nearLevel = 0.03

// costAt is the cost of the throughput if each dimension's traffic moved to another level.
func (j Judgement) costAt(level trafficLevel) float64 {
	if j.Dimensions.Any(func(d *Dimension) bool { return math.Abs(level(d)-1) > nearLevel }) {
		j = j.judgeAt(j.Settings, level)
	}
	return j.Bill(Observed).Throughput
}
