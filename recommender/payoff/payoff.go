// Package payoff dates a change that was applied, and says what has come of it.
package payoff

import (
	"cmp"
	"errors"
	"math"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender"
	"tablefit/recommender/record"
	"tablefit/recommender/throttling"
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
	// WasStalled, if set, picks the policies that were not acting, and were to be put again.
	WasStalled func(analyzer.Part, analyzer.Direction) bool
	// AlreadyPaid is the Costs field of the advice.
	AlreadyPaid float64
	// SoFar is what earlier runs found. Its date stands, and only later hours are added to its saving.
	SoFar advice.Payoff
}

// ErrStillStalled means that the settings match, but a policy that was to be put again has not begun to act.
var ErrStillStalled = errors.New("the scaling policy is still not acting")

// Of dates a change and says what has come of it. The way back is the earlier settings, fitted to
// the indexes and replicas that the table has now. It fails for a table that cannot be advised on.
func Of(
	observation analyzer.Observation, request recommender.Request, book recommender.PriceBook, change AppliedChange,
) (payoff advice.Payoff, wayBack analyzer.Settings, err error) {
	p, err := recommender.NewProfile(observation, request, book)
	if err != nil {
		return advice.Payoff{}, analyzer.Settings{}, err
	}
	wayBack = fitted(p, change.Before)
	// A policy that was not acting cost what its capacity stood at, and not what a replay of it would.
	acted := wayBack.Clone()
	for _, d := range p.Dimensions {
		if change.WasStalled == nil || !change.WasStalled(d.Part, d.Direction) {
			continue
		}
		if d.Record.Control == record.Stalled {
			return advice.Payoff{}, analyzer.Settings{}, ErrStillStalled
		}
		*d.In(&acted) = analyzer.Fixed(d.In(&wayBack).Units)
	}
	payoff = advice.Payoff{AppliedAt: change.SoFar.AppliedAt, AppliedAfter: change.SoFar.AppliedAfter}
	if payoff.AppliedAt.IsZero() {
		payoff.AppliedAfter, payoff.AppliedAt = dateChange(p, acted, change.OpenAt)
	}
	payoff.Throttling = throttlingSince(p, payoff.AppliedAt)
	var gap payoffGap
	payoff.Realised, gap = realisedSince(p, change, acted, payoff.AppliedAt)
	payoff.Note = sayPayoffGap(gap, payoff)
	return payoff, wayBack, nil
}

// fitted gives a part that is newer than the earlier settings its present capacity, or auto scaling
// from its peak if it has none.
func fitted(p *recommender.Profile, before analyzer.Settings) analyzer.Settings {
	settings := p.Current.InMode(before.Mode)
	for _, d := range p.Dimensions {
		if earlier := before.Of(d.Part); earlier != nil {
			throughput := settings.Of(d.Part)
			throughput.PerDirection, throughput.OnDemandMax = earlier.PerDirection, earlier.OnDemandMax
			settings.In(d.Replica).Class = cmp.Or(before.In(d.Replica).Class, p.Current.In(d.Replica).Class)
		} else if before.Mode == analyzer.Provisioned && !p.IsProvisioned() {
			target := recommender.HighestTarget(advice.Cautious)
			lowest := min(max(analyzer.UnitsFor(d.Demand.Peak(), target), 1), d.Quota)
			*d.In(&settings) = analyzer.Capacity{Min: lowest, Max: d.Quota, Target: target}
		}
	}
	return settings
}

func throttlingSince(p *recommender.Profile, applied time.Time) *advice.ThrottlingSince {
	var since advice.ThrottlingSince
	var periods []throttling.Period
	recorded := false
	for _, d := range p.Dimensions {
		recorded = recorded || d.Metrics.Throttles.Known() && applied.Before(d.Metrics.Consumed.End())
		for _, period := range d.Throttling.Since(applied).Periods {
			periods, since.Last = append(periods, period), analyzer.Latest(since.Last, period.From)
		}
	}
	if !recorded {
		return nil
	}
	all := throttling.Of(periods)
	since.Events, since.Cause = int(math.Round(all.Total())), all.MainCause()
	since.Risk = float64(since.Events) >= p.Thresholds.ThrottleEvents
	return &since
}
