package record

import (
	"math"
	"slices"
	"time"

	"tablefit/analyzer"
)

// recordedPeriod is one datapoint of recorded capacity, set against the current settings.
type recordedPeriod struct {
	// outside means out of their range, and farBelow well under it.
	outside, farBelow bool
	// tooHigh and tooLow mean that their alarms would have fired.
	tooHigh, tooLow bool
	// moved means that capacity went to a new level above their minimum, and loose that their
	// target would not have made it so high.
	moved, loose bool
}

const (
	// sizedOn covers the minutes that a new level is worked out from, and its delay.
	sizedOn = 25 * time.Minute
	// raisedWithin is longer than auto scaling takes to answer traffic above its target.
	raisedWithin = 20 * time.Minute
	// looseShare of the target lies between the usual 70% and our own 90%.
	looseShare = 0.87
)

func comparePeriods(d *analyzer.Flow, recorded analyzer.Series) []recordedPeriod {
	policy, periods := d.Current, make([]recordedPeriod, len(recorded.Values))
	consumed := d.Metrics.Consumed.Minutes()
	var lowest, highest analyzer.Series
	recurs := policy.Recurs()
	if recurs {
		// The schedule has been replayed, so it can be read.
		lowest, highest, _ = policy.Bounds(d.Metrics.Consumed.Start, d.Metrics.Consumed.End())
	}
	minimum, maximum, lowLine := float64(policy.Min), float64(policy.Max), analyzer.LowAlarmLine(policy.Target)
	floor, ceiling, topMinimum := minimum, maximum, minimum
	for i, traffic := range consumed.During(recorded) {
		// A scheduled range takes a while to be met, so a record is held to the widest range near it.
		if recurs {
			start, end := recorded.Time(i), recorded.Time(i+1)
			near := start.Add(-rangeMetWithin)
			minimums := lowest.Between(near, end)
			floor, ceiling = slices.Min(minimums.Values), highest.Between(near, end).Peak()
			minimum, maximum, topMinimum = lowest.At(start), highest.At(start), minimums.Peak()
		}
		p, units := &periods[i], recorded.Values[i]
		p.outside = units > 0 && (units < floor-0.5 || units > ceiling+0.5)
		p.farBelow = units*analyzer.StandsOut < floor
		p.moved = i > 0 && policy.Target > 0 && units > topMinimum &&
			recorded.Values[i-1] > 0 && units != recorded.Values[i-1]
		if p.moved {
			busiest := consumed.Between(recorded.Time(i).Add(-sizedOn), recorded.Time(i+1)).Peak()
			p.loose = busiest < (units-1)*policy.Target/100*looseShare
		}
		if peak := traffic.Peak(); policy.Target > 0 {
			p.tooHigh = !policy.NoScaleIn && units > minimum && peak < units*lowLine &&
				float64(analyzer.UnitsFor(peak, policy.Target)) < units
			p.tooLow = !policy.NoScaleOut && units < maximum && traffic.Mean() > units*policy.Target/100
		}
	}
	return periods
}

// lastStall finds capacity that did not move for a day, although the settings should have moved
// it for hours on end.
func lastStall(d *analyzer.Flow, recorded analyzer.Series, periods []recordedPeriod) (stall analyzer.Series, found bool) {
	if d.Current.IsFixed() {
		return stall, false
	}
	var first int
	var overdue, longest time.Duration
	for i, units := range recorded.Values {
		if units == 0 {
			continue
		}
		if units != recorded.Values[first] {
			first, overdue, longest = i, 0, 0
		}
		overdue = analyzer.Extend(overdue, periods[i].outside || periods[i].tooHigh || periods[i].tooLow, recorded.Step)
		longest = max(longest, overdue)
		if longest >= stuckFor && time.Duration(i+1-first)*recorded.Step >= Shortest {
			stall, found = recorded.Between(recorded.Time(first), recorded.Time(i+1)), true
		}
	}
	return stall, found
}

// lastFarLower finds a raise of any kind: of the minimum, by a schedule or a lower target, by hand where
// nothing scales in, or from on-demand mode, which leaves no record. It does not matter whether AWS dated it.
func lastFarLower(policy analyzer.Capacity, recorded analyzer.Series, periods []recordedPeriod) time.Time {
	lower, last := true, -1
	var short time.Duration
	for i, units := range recorded.Values {
		if units == 0 {
			short = 0
		} else {
			jumped := i > 0 && units > recorded.Values[i-1]*analyzer.StandsOut
			if jumped && (short >= stuckFor || policy.NoScaleIn && periods[i].loose) {
				last = i - 1
			}
			lower, short = periods[i].farBelow, analyzer.Extend(short, periods[i].tooLow, recorded.Step)
		}
		if lower {
			last = i
		}
	}
	if last < 0 {
		return time.Time{}
	}
	return recorded.Time(last + 1)
}

// byChance is the likelihood under which a run of moves is taken to show a new target.
const byChance = 0.01

// targetRaisedAt is when capacity stopped moving to looser levels than the current target gives, or zero.
// Noise makes a move look tight now and then, so more must have followed than chance would bring.
func targetRaisedAt(recorded analyzer.Series, periods []recordedPeriod) time.Time {
	var loose, tight, run, runStart int
	for i, p := range periods {
		switch {
		case p.loose:
			loose, tight, run = loose+1, tight+run, 0
		case p.moved && run == 0:
			run, runStart = 1, i
		case p.moved:
			run++
		}
	}
	if loose < 2 || math.Pow(float64(tight+1)/float64(loose+tight+2), float64(run)) >= byChance {
		return time.Time{}
	}
	return recorded.Time(runStart)
}

// keepsLeavingRange is true if capacity has left the range twice or more, and the next time is not overdue.
// Any record dips under a policy's minimum once that has been raised, so a dip counts only from that very level.
func keepsLeavingRange(
	policy analyzer.Capacity, recorded analyzer.Series, periods []recordedPeriod, end time.Time,
) bool {
	last, longestGap := 0, 0
	for i := 1; i < len(periods); i++ {
		left := periods[i].outside && !periods[i-1].outside && recorded.Values[i-1] > 0
		dipped := policy.Target > 0 && recorded.Values[i] < recorded.Values[i-1]
		if !left || dipped && recorded.Values[i-1] != float64(policy.Min) {
			continue
		}
		if last > 0 {
			longestGap = max(longestGap, i-last)
		}
		last = i
	}
	due := max(time.Duration(longestGap)*recorded.Step, analyzer.Day) + stuckFor
	return longestGap > 0 && end.Sub(recorded.Time(last)) < due
}

// FirstSignAgainst is the end of the first recorded period, from some time on, that a capacity could not
// have made. It is zero if there is none. The zero capacity stands for on-demand.
func FirstSignAgainst(d *analyzer.Flow, capacity analyzer.Capacity, from time.Time) time.Time {
	from = analyzer.Latest(from, d.Metrics.Consumed.Start)
	recorded := d.Metrics.Provisioned.Between(from, d.Metrics.Consumed.End())
	if d.Current.Min == 0 {
		// Silence shows on-demand mode only where capacity would have been recorded.
		if d.Metrics.Provisioned.Known() || d.Metrics.HighestProvisioned > 0 {
			return from
		}
		return time.Time{}
	}
	if _, err := analyzer.NewDemand(d.Metrics.Consumed).Under(capacity); err != nil && capacity.Min > 0 {
		return time.Time{}
	}
	other := *d
	other.Current = capacity
	var high, low time.Duration
	for i, period := range comparePeriods(&other, recorded) {
		high, low = analyzer.Extend(high, period.tooHigh, recorded.Step), analyzer.Extend(low, period.tooLow, recorded.Step)
		switch {
		case recorded.Values[i] == 0:
			high, low = 0, 0
		case period.outside:
			return recorded.Time(i + 1)
		case high >= stuckFor || low >= raisedWithin:
			return recorded.Time(i + 2).Add(-max(high, low))
		}
	}
	return time.Time{}
}
