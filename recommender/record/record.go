// Package record reads the capacity that CloudWatch recorded: since when the current settings have made it,
// whether they do at all, and what it shows to have been served. The record outranks the replay.
package record

import (
	"cmp"
	"math"
	"slices"
	"time"

	"tablefit/analyzer"
)

// Record is what CloudWatch recorded of a flow's capacity under the current settings. It
// outranks the replay: it is what the flow costs, and what the replay is checked against.
type Record struct {
	// Since is when the current settings came into force, as far as can be told.
	Since time.Time
	// RaisedAt is the last time that capacity stood far lower than the current settings would hold it, or zero.
	RaisedAt time.Time
	Control  Control
	// Capacity is the record from since on. It has no values if that is too short to go by.
	Capacity analyzer.Series
	// HourlyFactor and MinuteFactor turn the replay's billed units into the recorded ones.
	HourlyFactor, MinuteFactor float64
	// ReplayError is the mean distance between the two, as a share of the recorded capacity.
	ReplayError float64
	// unseen means that nothing at all was recorded under the current settings.
	unseen bool
}

// Control is what moves a flow's capacity.
type Control int

const (
	// Settings means that it follows them.
	Settings Control = iota
	// Stalled means that capacity has stood still against a policy's alarms.
	Stalled
	// Script means that it keeps leaving the range that the settings allow, and coming back.
	Script
)

const (
	// Shortest covers one daily cycle.
	Shortest = analyzer.Day
	// stuckFor is longer than the decrease quota, shared with the other direction, can explain.
	stuckFor = 3 * time.Hour
	// rangeMetWithin allows a new scheduled range one wait for the decrease quota.
	rangeMetWithin = 70 * time.Minute
)

// Read takes the replay of a flow's current capacity, and the moment from which costs are worked out.
func Read(d *analyzer.Flow, replay analyzer.Replay, pricedFrom time.Time) Record {
	r := readRecord(d)
	recorded := d.Metrics.Provisioned.Between(analyzer.Latest(r.Since, pricedFrom), d.Metrics.Consumed.End())
	if recorded.Span() < Shortest || recorded.Peak() == 0 || d.Current.IsFixed() && r.Control == Settings {
		return r
	}
	// A period without a datapoint had the capacity of the one before it.
	r.Capacity = recorded.Scaled(1)
	last := recorded.Values[slices.IndexFunc(recorded.Values, func(units float64) bool { return units > 0 })]
	replayed, distance := replay.Capacity(), 0.0
	for i, during := range replayed.During(recorded) {
		last = cmp.Or(recorded.Values[i], last)
		r.Capacity.Values[i] = last
		// Capacity is whole units, so on a tiny table being one off is no error at all.
		distance += max(math.Abs(during.Mean()-last)-1, 0)
	}
	r.ReplayError = distance / float64(len(recorded.Values)) / r.Capacity.Mean()
	// A record that follows the traffic is set against the same days of the replay, since they
	// may be busier or quieter than the rest.
	if replayed = replayed.Since(pricedFrom); r.Control == Settings {
		replayed = replayed.Between(recorded.Start, recorded.End())
	}
	r.HourlyFactor = r.Capacity.Peaks(time.Hour).Mean() / replayed.Peaks(time.Hour).Mean()
	r.MinuteFactor = r.Capacity.Mean() / replayed.Mean()
	return r
}

// readRecord dates the current settings. AWS keeps no time for most edits, so that is also the
// last record that they could not have made: none at all, one outside their range, one held
// at a minimum that they do not have, one that followed another target, or a stall that has been repaired.
func readRecord(d *analyzer.Flow) Record {
	start, end := analyzer.Latest(d.Metrics.Consumed.Start, d.Metrics.ScalingChanged), d.Metrics.Consumed.End()
	whole, recorded := d.Metrics.Provisioned.Between(d.Metrics.Consumed.Start, end), d.Metrics.Provisioned.Between(start, end)
	if whole.Peak() == 0 {
		// A record that was read and is empty is that of on-demand mode, which the table has only just left.
		return Record{Since: start, unseen: whole.Known()}
	}
	periods := comparePeriods(d, whole)
	r := Record{Since: start, RaisedAt: lastFarLower(d.Current, whole, periods)}
	periods = periods[len(periods)-len(recorded.Values):]
	if stall, found := lastStall(d, recorded, periods); found {
		units := int(stall.Values[0])
		// The newest periods of a record may be unpublished, but the table tells where it stands.
		if end.Sub(stall.End()) < stuckFor && cmp.Or(d.Current.Units, units) == units &&
			recorded.Between(stall.End(), end).Peak() == 0 {
			return Record{Since: stall.Start, RaisedAt: r.RaisedAt, Control: Stalled}
		}
		// One that comes back every week is how the table behaves.
		if end.Sub(stall.End()) >= analyzer.Week {
			r.Since = stall.End()
		}
	}
	r.Since = analyzer.Latest(r.Since, targetRaisedAt(recorded, periods))
	var silent, stuck, short time.Duration
	lowest := math.Inf(1)
	for i, p := range periods {
		units := recorded.Values[i]
		if units == 0 {
			if silent += recorded.Step; silent >= time.Hour {
				r.Since = analyzer.Latest(r.Since, recorded.Time(i+1))
			}
			continue
		}
		silent, lowest, short = 0, min(lowest, units), analyzer.Extend(short, p.tooLow, recorded.Step)
		stuck = analyzer.Extend(stuck, i > 0 && units == recorded.Values[i-1] && p.tooHigh && units == lowest, recorded.Step)
		if p.outside || max(stuck, short) >= stuckFor {
			r.Since = analyzer.Latest(r.Since, recorded.Time(i+1))
		}
	}
	if keepsLeavingRange(d.Current, recorded, periods, end) {
		return Record{Since: start, Control: Script}
	}
	return r
}

// IsNew reports whether a flow's settings have yet to be proved by some time in use. They are as proved as those
// before them if, on most days, their replay has about the capacity that the table had, or more.
func (r Record) IsNew(d *analyzer.Flow, replay analyzer.Replay, provedAfter time.Duration) bool {
	window := d.Metrics.Consumed
	if r.unseen || !r.Since.After(window.Start) || window.End().Sub(r.Since) >= provedAfter {
		return r.unseen
	}
	const about = 0.9
	replayed, days, noLess := replay.HourlyPeaks(), d.Metrics.Provisioned.Between(window.Start, r.Since).Days(), 0
	for _, had := range days {
		lowest, has := slices.Min(had.Values), replayed.Overlapping(had.Start, had.End())
		if lowest > 0 && has.Known() && slices.Min(has.Values) >= about*lowest && has.Peak() >= about*had.Peak() {
			noLess++
		}
	}
	return d.Metrics.Provisioned.Known() && 2*noLess <= len(days)
}

// Activities are those that auto scaling logged under the current settings and that ended
// in one way. The empty failure gives those that changed capacity.
func (r Record) Activities(log *analyzer.ScalingLog, failure analyzer.ScalingFailure) []analyzer.ScalingActivity {
	if log == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(log.Activities), func(a analyzer.ScalingActivity) bool {
		return a.Failure != failure || a.At.Before(r.Since)
	})
}
