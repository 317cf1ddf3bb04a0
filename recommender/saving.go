package recommender

import "tablefit/analyzer"

// saves reports whether a move is worth making.
func saves(from, to Judgement) bool {
	return clears(from.Thresholds, from, to)
}

// clears reports whether a move clears some saving thresholds, however AWS bills an hour in which
// capacity changed, and whether or not AWS Config charges for scaling. Storage counts only when the class changes.
func clears(t Thresholds, from, to Judgement) bool {
	before, after := from.Bill(Observed), to.Bill(Observed)
	if before.Storage == after.Storage {
		before.Storage, after.Storage = 0, 0
	}
	worth := func(before, after float64) bool { return t.WorthSaving(before-after, before) }
	return worth(before.Total(), after.Total()) &&
		worth(before.Total()+before.IfConfigRecords, after.Total()+after.IfConfigRecords) &&
		worth(before.TimeWeighted+before.Storage, after.TimeWeighted+after.Storage)
}

// savingLasts reports whether a saving survives a replay at the level that traffic may move to.
// Provisioned capacity is not held to a rise: it would cost more only by serving traffic that the
// current settings would refuse.
func savingLasts(current, option Judgement) bool {
	if option.Settings.Mode == analyzer.OnDemand {
		higher := func(d *Dimension) float64 { return max(d.Level, 1) }
		return option.costAt(func(d *Dimension) float64 { return d.HighestLevel }) <= current.costAt(higher)
	}
	lower := func(d *Dimension) float64 { return min(d.Level, 1) }
	return option.costAt(lower) <= current.costAt(lower)
}

// inBestClass moves all regions to another class if that saves enough by itself, and would
// still save with the headroom's extra traffic.
func inBestClass(option Judgement) Judgement {
	if !option.MayChangeClass() {
		return option
	}
	growth := option.Thresholds.WithHeadroom(1)
	for _, d := range option.Dimensions {
		growth = max(growth, d.Trend.Growth(option.Thresholds.PrewarmDays))
	}
	grown := func(j Judgement) (usd float64) {
		for _, d := range j.Dimensions {
			usd += j.Bill(d.Alone).Throughput * max(growth, d.HighestLevel)
		}
		return usd + j.Bill(Observed).Storage
	}
	cheapest := option
	for _, class := range option.Limits.Classes {
		if option.Dimensions.Any(func(d *Dimension) bool { return !d.IsPriced(class) }) {
			continue
		}
		other := option.InClass(class)
		if saves(option, other) && grown(other) < grown(option) && other.Bill(Observed).Total() < cheapest.Bill(Observed).Total() {
			cheapest = other
		}
	}
	return cheapest
}

// MayChangeClass is false without a size or some of the traffic, since the two are weighed against each other.
func (j Judgement) MayChangeClass() bool {
	return j.Dimensions.Any(func(d *Dimension) bool { return d.StorageGB > 0 }) && !j.Dimensions.Any(Unobserved)
}

// InClass is the same judgement with every region in a class.
func (j Judgement) InClass(class analyzer.Class) Judgement {
	j.Settings = j.Settings.Clone()
	for _, d := range j.Dimensions {
		j.Settings.In(d.Replica).Class = class
	}
	return j
}
