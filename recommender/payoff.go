package recommender

import (
	"cmp"
	"math"
	"time"

	"tablefit/analyzer"
)

// AppliedChange is a change that a table's settings now match.
type AppliedChange struct {
	Before analyzer.Settings
	// ScheduleUnknown means that Before had a schedule, of which only the highest minimum was kept.
	ScheduleUnknown bool
	// OpenAt is when the table was last seen without the change.
	OpenAt time.Time
	// CountFrom leaves out the hours that were counted for an earlier change.
	CountFrom time.Time
	// AlreadyPaid is the Costs field of the advice.
	AlreadyPaid float64
	// SoFar is what earlier runs found. Its date stands, and only later hours are added to its saving.
	SoFar Payoff
}

// PayoffOf dates a change and says what has come of it. The way back is the earlier settings, fitted to
// the indexes and replicas that the table has now. It fails for a table that cannot be advised on.
func PayoffOf(
	observation analyzer.Observation, request Request, book PriceBook, change AppliedChange,
) (payoff Payoff, wayBack analyzer.Settings, err error) {
	p, err := NewProfile(observation, request, book)
	if err != nil {
		return Payoff{}, analyzer.Settings{}, err
	}
	wayBack = fitted(p, change.Before)
	payoff = Payoff{AppliedAt: change.SoFar.AppliedAt, AppliedAfter: change.SoFar.AppliedAfter}
	if payoff.AppliedAt.IsZero() {
		payoff.AppliedAfter, payoff.AppliedAt = dateChange(p, wayBack, change.OpenAt)
	}
	payoff.Throttling = throttlingSince(p, payoff.AppliedAt)
	var gap payoffGap
	payoff.Realised, gap = realisedSince(p, change, wayBack, payoff.AppliedAt)
	payoff.Note = sayPayoffGap(gap, payoff)
	return payoff, wayBack, nil
}

// fitted gives a part that is newer than the earlier settings its present capacity, or auto scaling
// from its peak if it has none.
func fitted(p *Profile, before analyzer.Settings) analyzer.Settings {
	settings := p.current.InMode(before.Mode)
	for _, d := range p.dimensions {
		if earlier := before.Of(d.Part); earlier != nil {
			throughput := settings.Of(d.Part)
			throughput.PerDirection, throughput.OnDemandMax = earlier.PerDirection, earlier.OnDemandMax
			settings.In(d.Replica).Class = cmp.Or(before.In(d.Replica).Class, p.current.In(d.Replica).Class)
		} else if before.Mode == analyzer.Provisioned && !p.isProvisioned() {
			target := highestTargetOf(Cautious)
			lowest := min(max(analyzer.UnitsFor(d.demand.Peak(), target), 1), d.quota)
			*d.in(&settings) = analyzer.Capacity{Min: lowest, Max: d.quota, Target: target}
		}
	}
	return settings
}

func throttlingSince(p *Profile, applied time.Time) *ThrottlingSince {
	var since ThrottlingSince
	recorded, events := false, throttling{events: map[Cause]float64{}}
	for _, d := range p.dimensions {
		recorded = recorded || d.metrics.Throttles.Known() && applied.Before(d.consumed.End())
		for _, period := range d.throttling.periods {
			if !period.from.Before(applied) {
				events.add(period)
				since.Last = analyzer.Latest(since.Last, period.from)
			}
		}
	}
	if !recorded {
		return nil
	}
	since.Events, since.Cause = int(math.Round(events.total())), events.mainCause()
	since.Risk = float64(since.Events) >= p.thresholds.ThrottleEvents
	return &since
}
