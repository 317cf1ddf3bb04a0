package record

import (
	"slices"
	"sync"
	"time"

	"tablefit/analyzer"
)

// longestOccasion is how long capacity may stand raised for one sale or backfill.
const longestOccasion = analyzer.Week

// Unserved lists the refusals of a replay, less those that were in fact served: under these very settings or weaker ones,
// after a one-time action, or on the one occasion for which the owner raised capacity beforehand. Demand is what
// was replayed, and current means that the settings were the current ones.
func (r Record) Unserved(f *analyzer.Flow, demand analyzer.Series, replay analyzer.Replay, current bool) []analyzer.Refusal {
	m, replayed := f.Metrics, sync.OnceValue(replay.HourlyPeaks)
	var unserved []analyzer.Refusal
	var occasion time.Time
	hadNoMore := false
	for i, refusal := range replay.Refusals {
		at, rate := demand.Time(refusal.Minute), demand.Values[refusal.Minute]
		withCredit := m.Provisioned.At(at) * (1 + analyzer.Documented.BurstSeconds/60)
		served := m.Throttles.Known() && !at.Before(m.Throttles.Start) && m.Throttles.At(at) == 0 && withCredit >= rate
		if i == 0 || refusal.Minute-replay.Refusals[i-1].Minute > int(analyzer.IncidentGap.Minutes()) {
			hadNoMore = metWithNoMore(m, at, replayed())
		}
		switch {
		case raisedOnceFor(f, at, rate) && m.Throttles.At(at) == 0:
			served = true
		case !served || current && (hadNoMore || r.wasInForce(m, at, replayed())):
		default:
			if occasion.IsZero() {
				occasion = raisedAhead(m, demand, at, rate)
			}
			// Only a day without it shows that the traffic does not come daily.
			served = at.Sub(occasion) <= longestOccasion && demand.End().Sub(at) > analyzer.Day
		}
		if !served {
			unserved = append(unserved, refusal)
		}
	}
	return unserved
}

// wasInForce takes settings that made the whole window to go back further, if capacity idled where they would have it.
func (r Record) wasInForce(m analyzer.Metrics, at time.Time, replayed analyzer.Series) bool {
	if !at.Before(r.Since) {
		return true
	}
	from := analyzer.Latest(at.Add(-analyzer.Day), replayed.Start)
	recorded, expected := m.Provisioned.Overlapping(from, at), replayed.Overlapping(from, at)
	return !r.Since.After(m.Consumed.Start) && at.After(m.ScalingChanged) && recorded.Known() && expected.Known() &&
		slices.Min(recorded.Values) > 0 && slices.Min(recorded.Values) <= analyzer.StandsOut*slices.Min(expected.Values)
}

// metWithNoMore reports whether the table had no more capacity than the replay has when a rise came.
func metWithNoMore(m analyzer.Metrics, at time.Time, replayed analyzer.Series) bool {
	lead := m.Provisioned.Step
	if at.Before(m.Consumed.Start) {
		lead = time.Hour
	}
	had := m.Provisioned.At(at.Add(-lead))
	return had > 0 && had <= replayed.At(at.Add(-time.Hour))+1
}

// raisedOnceFor reports whether a one-time action had just raised the range enough for a rate.
func raisedOnceFor(f *analyzer.Flow, at time.Time, rate float64) bool {
	return slices.ContainsFunc(f.Metrics.RaisedOnce, func(raise analyzer.ScheduledAction) bool {
		raised := analyzer.Capacity{Min: raise.Min, Max: max(raise.Min, raise.Max, f.Current.Max), Target: f.Current.Target}
		return !at.Before(raise.At) && at.Sub(raise.At) <= longestOccasion && raised.Carries(rate)
	})
}

// raisedAhead is when capacity went up to the rate of a moment, if it doubled then and traffic had yet to need it.
func raisedAhead(m analyzer.Metrics, demand analyzer.Series, moment time.Time, rate float64) time.Time {
	before := m.Provisioned.Between(moment.Add(-longestOccasion), moment)
	for i := len(before.Values) - 1; i > 0; i-- {
		if old := before.Values[i-1]; old < rate {
			// Before the window, a value is the highest of its hour, and may be auto scaling's answer.
			until := before.Time(i + 1)
			if until.Before(m.Consumed.Start) {
				until = before.Time(i).Truncate(time.Hour).Add(time.Hour)
			}
			if old > 0 && before.Values[i] >= 2*old && demand.Between(before.Time(i-1), until).Peak() <= old {
				return before.Time(i)
			}
			break
		}
	}
	return time.Time{}
}
