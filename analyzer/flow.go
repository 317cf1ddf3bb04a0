package analyzer

import (
	"errors"
	"strings"
)

// Flow is what was observed of one part in one direction: the thing that auto scaling scales.
type Flow struct {
	Part
	Direction Direction
	Metrics   Metrics
	Insights  *Insights
	// Observed is false for a direction that a file leaves out. Its consumption is then zeros.
	Observed bool
	// Current is the zero Capacity on-demand.
	Current Capacity
	// Warm and OnDemandMax are zero where AWS reports none.
	Warm, OnDemandMax int
	// Quota is the table-level quota, which is assumed if AWS did not report it.
	Quota        int
	QuotaAssumed bool
	// HighestSeen is the highest rate of the window or of the look-back.
	HighestSeen    float64
	newTableServes int
}

// Flow gives one direction of a part. The part's traffic must be Readable.
func (o *Observation) Flow(part Part, direction Direction) Flow {
	traffic, throughput := o.Of(part), o.Table.Settings.Of(part)
	f := Flow{
		Part: part, Direction: direction, Metrics: traffic.Get(direction), Insights: traffic.Insights,
		Current: throughput.Get(direction), Warm: throughput.Warm.Get(direction),
		OnDemandMax:    throughput.OnDemandMax.Get(direction),
		newTableServes: o.Table.Service.Limits().NewTableServes.Get(direction),
	}
	// Every region takes every write, so for those the lowest quota of all counts.
	lowest := part.Replica
	quota := func(replica string) int { return o.AssumedQuotas(replica).Table.Get(direction) }
	for _, other := range o.Table.Settings.Parts() {
		if direction == Write && quota(other.Replica) < quota(lowest) {
			lowest = other.Replica
		}
	}
	f.Quota, f.QuotaAssumed = quota(lowest), o.QuotasIn(lowest).Table.Get(direction) == 0
	if f.Observed = f.Metrics.Consumed.Known(); !f.Observed {
		f.Metrics.Consumed = traffic.Get(direction.Other()).Consumed.Scaled(0)
	}
	f.HighestSeen = max(f.Metrics.Consumed.Peak(), f.Metrics.LookBack.Peak())
	for _, detail := range f.Metrics.Details {
		f.HighestSeen = max(f.HighestSeen, detail.Peak())
	}
	return f
}

// Readable says why a part's traffic cannot be used, or is nil.
func (o *Observation) Readable(part Part) error {
	switch traffic := o.Of(part); {
	case traffic != nil && traffic.Failure != "":
		return errors.New(strings.TrimSuffix(traffic.Failure, "."))
	case traffic == nil || !traffic.Read.Consumed.Known() && !traffic.Write.Consumed.Known():
		return errors.New("it has no consumed-capacity metrics")
	default:
		return nil
	}
}

// AssumedQuotas takes a quota that AWS did not report to be its default, or the capacity that AWS
// has granted if that is more.
func (o *Observation) AssumedQuotas(replica string) Quotas {
	settings, reported := o.Table.Settings, o.QuotasIn(replica)
	quotas := reported.OrDefault(o.Table.Service)
	for _, direction := range Directions {
		table, account := quotas.Table.At(direction), quotas.Account.At(direction)
		for _, part := range settings.Parts() {
			if reported.Table.Get(direction) == 0 {
				*table = max(*table, settings.Of(part).Get(direction).Standing())
			}
		}
		if reported.Account.Get(direction) == 0 {
			*account = max(*account, *table)
		}
	}
	return quotas
}

// String names the flow for a sentence: "reads", or "writes on index by-user".
func (f *Flow) String() string {
	name := string(f.Direction) + "s"
	if f.Index != "" {
		name += " on index " + f.Index
	}
	if f.Replica != "" {
		name += " in " + f.Replica
	}
	return name
}

// In points to the flow's capacity in some settings.
func (f *Flow) In(settings *Settings) *Capacity {
	return settings.Of(f.Part).At(f.Direction)
}

// EstimatedWarm is the warm throughput where AWS does not report it: twice the previous peak,
// what a new table serves, or the most that the flow was provisioned with.
func (f *Flow) EstimatedWarm(previousPeak float64) float64 {
	provisioned := max(float64(max(f.Metrics.HighestProvisioned, f.Current.Standing())), f.Metrics.Provisioned.Peak())
	return max(2*previousPeak, float64(f.newTableServes), provisioned)
}

// ServesAtOnce is the warm throughput when the table is in a mode. A reported level outranks the
// estimate, but a switch to on-demand lifts it to at least a new table's.
func (f *Flow) ServesAtOnce(mode Mode) int {
	switch {
	case f.Warm == 0:
		return int(min(f.EstimatedWarm(f.HighestSeen), max(float64(f.Quota), f.HighestSeen)))
	case mode == OnDemand && f.Current.Min > 0:
		return max(f.Warm, int(f.EstimatedWarm(0)))
	default:
		return f.Warm
	}
}
