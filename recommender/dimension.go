package recommender

import (
	"iter"
	"slices"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender/record"
	"tablefit/recommender/throttling"
)

// Dimension is what is known of one part in one direction.
type Dimension struct {
	analyzer.Flow
	History
	// Recorded is all throttling in the window, and Throttling what the owner has not marked as a one-off.
	Recorded, Throttling throttling.Diagnosis
	Record               record.Record
	Announced            Announced
	// Awaited is the owner's schedule, if it is for traffic that is still to come and so has to stay.
	Awaited []analyzer.ScheduledAction
	// Scenarios are what its capacity has to survive.
	Scenarios []Scenario

	// Replicated means that it is billed as replicated writes.
	Replicated bool
	// StorageGB is the part's size. It is counted with the reads, so that it is counted once.
	StorageGB float64
	rates     ClassRates
}

func (p *Profile) newDimension(observation *analyzer.Observation, part analyzer.Part, direction analyzer.Direction) *Dimension {
	d := &Dimension{Flow: observation.Flow(part, direction), Replicated: billsAsReplicated(p.Table, part, direction)}
	if direction == analyzer.Read {
		d.StorageGB = float64(observation.Of(part).SizeBytes) / bytesPerGB
	}
	p.readHistory(observation, d)
	return d
}

// Filters of dimensions.

// Every accepts all.
func Every(*Dimension) bool { return true }

// Observed accepts those with data.
func Observed(d *Dimension) bool { return d.Observed }

// Unobserved accepts those without.
func Unobserved(d *Dimension) bool { return !d.Observed }

// HasTraffic accepts those with any demand in their history.
func HasTraffic(d *Dimension) bool { return d.Demand.Peak() > 0 }

// Alone accepts only this one.
func (d *Dimension) Alone(other *Dimension) bool { return other == d }

// Dimensions are some of a table's.
type Dimensions []*Dimension

// Any reports whether one matches.
func (all Dimensions) Any(matches func(*Dimension) bool) bool {
	return slices.ContainsFunc(all, matches)
}

// Find is nil if nothing matches.
func (all Dimensions) Find(matches func(*Dimension) bool) *Dimension {
	if at := slices.IndexFunc(all, matches); at >= 0 {
		return all[at]
	}
	return nil
}

// ByPart yields each part's reads and writes, which share a decrease quota.
func (all Dimensions) ByPart() iter.Seq[Dimensions] {
	return slices.Chunk(all, len(analyzer.Directions))
}

// ByCapacity groups the dimensions that share a capacity. Replicas share only their writes.
func (all Dimensions) ByCapacity() []Dimensions {
	return all.groupReplicas(func(d *Dimension) bool { return d.Direction == analyzer.Write })
}

// ByWarmThroughput groups the dimensions that share a warm throughput, as all replicas do.
func (all Dimensions) ByWarmThroughput() []Dimensions {
	return all.groupReplicas(Every)
}

func (all Dimensions) groupReplicas(shared func(*Dimension) bool) []Dimensions {
	var groups []Dimensions
	for _, d := range all {
		at := slices.IndexFunc(groups, func(group Dimensions) bool {
			return shared(d) && group[0].Index == d.Index && group[0].Direction == d.Direction
		})
		if at < 0 {
			groups = append(groups, Dimensions{d})
		} else {
			groups[at] = append(groups[at], d)
		}
	}
	return groups
}

// ServesAtOnce is the warm throughput of dimensions that share it.
func (all Dimensions) ServesAtOnce(mode analyzer.Mode) (level int) {
	for _, d := range all {
		level = max(level, d.ServesAtOnce(mode))
	}
	return level
}

// Finding is one about this dimension.
func (d *Dimension) Finding(kind advice.Kind, severity advice.Severity, summary, remedy string) advice.Finding {
	return advice.Finding{
		Kind: kind, Severity: severity, Part: d.Part, Direction: d.Direction, Summary: summary, Remedy: remedy,
	}
}
