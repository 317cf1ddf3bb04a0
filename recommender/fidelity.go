package recommender

import (
	"math"
	"slices"
	"time"

	"tablefit/analyzer"
)

// fidelity compares the replay of today's auto scaling with what CloudWatch recorded.
type fidelity struct {
	known bool
	// gap is the mean distance between the two, as a share of the recorded capacity, for the
	// flow where it is widest.
	gap   float64
	since time.Time
}

// shortestComparison covers one daily cycle.
const shortestComparison = analyzer.Day

func (s *subject) replayIsOff() bool {
	return s.fidelity.gap*100 > s.ReplayErrorPercent
}

func (s *subject) measureFidelity(present trial) fidelity {
	var worst fidelity
	for i, f := range s.flows {
		if f.present.Target == 0 || !f.metrics.Provisioned.Known() {
			continue
		}
		since := f.unchangedSince()
		recorded := f.metrics.Provisioned.Between(since, f.consumed.End())
		if recorded.Span() < shortestComparison {
			continue
		}
		replayed := present.replays[i].Capacity()
		var distance, total float64
		for period, units := range recorded.Values {
			if units > 0 {
				// Capacity is whole units, so on a tiny table being one off is no error at all.
				distance += max(math.Abs(replayed.Between(recorded.Time(period), recorded.Time(period+1)).Mean()-units)-1, 0)
				total += units
			}
		}
		if total > 0 && (!worst.known || distance/total > worst.gap) {
			worst = fidelity{known: true, gap: distance / total, since: since}
		}
	}
	return worst
}

// stuckFor is longer than the decrease quota, shared with the other direction, can explain.
const stuckFor = 3 * time.Hour

// settlesWithin allows a new scheduled range one wait for the decrease quota.
const settlesWithin = 70 * time.Minute

// unchangedSince is when the present settings came into force, as far as can be told. AWS
// keeps no time for an edit, so this is also the last record that they could not have made:
// none at all, one outside their range, or one that stood for hours against their alarms.
func (f *flow) unchangedSince() time.Time {
	since := f.consumed.Start
	if f.metrics.ScalingChanged.After(since) {
		since = f.metrics.ScalingChanged
	}
	recorded := f.metrics.Provisioned.Between(since, f.consumed.End())
	lowest, highest, err := f.present.Bounds(f.consumed.Start, f.consumed.End())
	if err != nil || !recorded.Known() {
		return f.consumed.End()
	}
	var silent, stuck time.Duration
	for i, units := range recorded.Values {
		from, to := recorded.Time(i), recorded.Time(i+1)
		silent = extend(silent, units == 0, recorded.Step)
		if units == 0 {
			continue
		}
		// A scheduled range takes a while to be met, so a record is held to the widest range near it.
		floor := slices.Min(lowest.Between(from.Add(-settlesWithin), to).Values)
		outside := units < floor-0.5 || units > highest.Between(from.Add(-settlesWithin), to).Peak()+0.5
		stuck = extend(stuck, i > 0 && units == recorded.Values[i-1] && f.alarmed(from, to, units, lowest.At(from), highest.At(from)), recorded.Step)
		wasOnDemand := i > 0 && recorded.Between(from.Add(-time.Hour), from).Peak() == 0
		if outside || stuck >= stuckFor || wasOnDemand {
			since = to
		}
	}
	if silent >= stuckFor {
		return f.consumed.End()
	}
	return since
}

func extend(run time.Duration, continues bool, step time.Duration) time.Duration {
	if continues {
		return run + step
	}
	return 0
}

// alarmed reports whether the present policy would have wanted to move a capacity.
func (f *flow) alarmed(from, to time.Time, units, lowest, highest float64) bool {
	if f.present.Target == 0 {
		return false
	}
	during := f.consumed.Between(from, to)
	tooHigh := !f.present.NoScaleIn && units > lowest && during.Peak() < units*analyzer.LowAlarmLine(f.present.Target) &&
		float64(analyzer.UnitsFor(during.Peak(), f.present.Target)) < units
	tooLow := !f.present.NoScaleOut && units < highest && during.Mean() > units*f.present.Target/100
	return tooHigh || tooLow
}

// recordedCost prices the capacity that CloudWatch recorded, or is zero if any is missing.
func (s *subject) recordedCost() float64 {
	if !s.provisionedNow() || !s.anyFlow(func(f *flow) bool { return f.metrics.Provisioned.Peak() > 0 }) {
		return 0
	}
	total := 0.0
	for _, f := range s.flows {
		var units, hours float64
		for _, peak := range f.metrics.Provisioned.Between(f.consumed.Start, f.consumed.End()).Peaks(time.Hour).Values {
			if peak > 0 {
				units, hours = units+peak, hours+1
			}
		}
		if hours == 0 {
			if !f.present.IsFixed() {
				return 0
			}
			units, hours = float64(f.present.Min), 1
		}
		prices := s.rates.of(f.Part, s.present)
		total += units/hours*s.unitHourPrice(f, prices)*HoursPerMonth + AlarmsCost(f.present, prices)
	}
	return total
}
