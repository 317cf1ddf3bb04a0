// Package difference says how two settings differ, by their values. Labels and ready-made
// changes both ask it, so they agree on what a change is.
package difference

import (
	"cmp"
	"slices"

	"tablefit/analyzer"
)

// Kind is a kind of change to a part's throughput.
type Kind int

// The kinds of change, the most important first.
const (
	Prewarm Kind = iota
	OnDemandMaximum
	AddSchedule
	StartScaling
	StopScaling
	ChangeSchedule
	Retune
	Raise
	Lower
)

// Kinds lists how one direction of a part's throughput changes.
func Kinds(before, after analyzer.Throughput, direction analyzer.Direction) []Kind {
	var kinds []Kind
	if after.Warm.Get(direction) > before.Warm.Get(direction) {
		kinds = append(kinds, Prewarm)
	}
	if after.OnDemandMax.Get(direction) != before.OnDemandMax.Get(direction) {
		kinds = append(kinds, OnDemandMaximum)
	}
	switch from, to := before.Get(direction), after.Get(direction); {
	case len(from.Schedule) == 0 && len(to.Schedule) > 0:
		return append(kinds, AddSchedule)
	case from.Target == 0 && to.Target > 0:
		return append(kinds, StartScaling)
	case !from.IsFixed() && to.IsFixed():
		return append(kinds, StopScaling)
	case !covers(from.Schedule, to.Schedule) || !covers(to.Schedule, from.Schedule):
		return append(kinds, ChangeSchedule)
	case !InRange(from, to) && (to.Target == 0 || !InPolicy(from, to) && !InSuspension(from, to)):
		return kinds
	case !to.IsFixed():
		return append(kinds, Retune)
	case to.Max > from.Max:
		return append(kinds, Raise)
	default:
		return append(kinds, Lower)
	}
}

// covers reports whether a schedule has each of some actions. Their order means nothing.
func covers(schedule, actions []analyzer.ScheduledAction) bool {
	for _, action := range actions {
		if !slices.ContainsFunc(schedule, func(own analyzer.ScheduledAction) bool { return SameEffect(own, action) }) {
			return false
		}
	}
	return true
}

// InClass reports whether the table class differs in a replica's region, or for "" in the table's own.
func InClass(from, to analyzer.Settings, replica string) bool {
	return (from.In(replica).Class == analyzer.StandardIA) != (to.In(replica).Class == analyzer.StandardIA)
}

// InRange reports whether the minimum or the maximum differs.
func InRange(from, to analyzer.Capacity) bool {
	return from.Min != to.Min || from.Max != to.Max
}

// InPolicy reports whether the scaling policy differs, or is to be put again.
func InPolicy(from, to analyzer.Capacity) bool {
	return to.PutAgain || from.Target != to.Target || from.NoScaleIn != to.NoScaleIn ||
		from.ScaleInSeconds != to.ScaleInSeconds || from.ScaleOutSeconds != to.ScaleOutSeconds
}

// InSuspension reports whether the scalable target's suspended state may differ. Turning scale-in
// on counts, because the settings do not say whether the policy or the target had it off.
func InSuspension(from, to analyzer.Capacity) bool {
	return from.NoScaleOut != to.NoScaleOut || from.NoScaleIn && !to.NoScaleIn
}

// SameEffect reports whether two scheduled actions do the same at the same times, whatever their names.
func SameEffect(a, b analyzer.ScheduledAction) bool {
	return a.Min == b.Min && a.Max == b.Max && SameTimes(a, b)
}

// SameTimes reports whether two scheduled actions run at the same times, whatever they set.
func SameTimes(a, b analyzer.ScheduledAction) bool {
	if a.Cron == "" {
		return b.Cron == "" && a.At.Unix() == b.At.Unix()
	}
	return a.Cron == b.Cron && cmp.Or(a.Timezone, "UTC") == cmp.Or(b.Timezone, "UTC") &&
		a.Start.Unix() == b.Start.Unix() && a.End.Unix() == b.End.Unix()
}
