package recommender

import (
	"math"
	"slices"
	"time"

	"tablefit/analyzer"
)

// Announced is what the owner's announcements mean for one dimension.
type Announced struct {
	Rate float64
	// At is zero without a date.
	At     time.Time
	length time.Duration
	// Near means that it is dated within PrewarmDays, and UnderWay that its capacity is due.
	Near, UnderWay bool
	// Scheduled means that one-time actions can prepare for it. Otherwise the standing
	// capacity has to be ready at any time.
	Scheduled bool
	// Deferred means that they cannot, but that it is too far off to change anything else for.
	Deferred bool
}

const (
	// RaiseAhead is how long before a peak its minimum is raised: time for the table to split
	// partitions, which takes minutes, and for someone to check that it has.
	RaiseAhead = time.Hour
	// timeToApply is the least notice with which a one-time action is still worth writing.
	timeToApply = 15 * time.Minute
)

// PeakLength is how long an announced peak is taken to last.
func (p *Profile) PeakLength() time.Duration {
	return time.Duration(p.Thresholds.PeakHours * float64(time.Hour))
}

// splitPeaks notes those that are past, and gives the others.
func (p *Profile) splitPeaks() (coming []Peak) {
	for _, peak := range p.Peaks {
		if peak = peak.in(p.Zone); peak.At.IsZero() || peak.At.Add(p.PeakLength()).After(p.At) {
			coming = append(coming, peak)
		} else {
			p.PastPeaks = append(p.PastPeaks, peak.At)
		}
	}
	return coming
}

func (p *Profile) announcedPeakOf(d *Dimension, coming []Peak) (a Announced) {
	var dates []time.Time
	for _, peak := range coming {
		if rate := rateDuring(peak, d, p.Dimensions[1]); rate > 0 {
			a.Rate, dates = max(a.Rate, rate), append(dates, peak.At)
		}
	}
	if len(dates) == 0 {
		return a
	}
	a.At, a.length = slices.MinFunc(dates, time.Time.Compare), p.PeakLength()
	dated := !a.At.IsZero()
	a.Near = dated && a.At.Sub(p.At) <= days(p.Thresholds.PrewarmDays)
	a.UnderWay = dated && !a.At.Add(-RaiseAhead).After(p.At)
	// One pair of actions serves one date, and a recurring action would undo it.
	oneDate := a.At.Equal(analyzer.Latest(dates...))
	inTime := a.At.Add(-RaiseAhead-timeToApply).After(p.At) || a.MetBy(d.Current, p.At)
	possible := oneDate && inTime && !(analyzer.Capacity{Schedule: d.live(p.At)}).Recurs() && p.offersSchedules(d)
	a.Deferred = !possible && dated && !a.Near
	a.Scheduled = possible || a.Deferred
	return a
}

// rateDuring is a dimension's rate at a peak. A rate is given for the table, but its writes reach
// every replica and, in today's proportion, every index.
func rateDuring(peak Peak, d, tableWrites *Dimension) float64 {
	rate := peak.Rate.Get(d.Direction)
	switch {
	case rate == 0 || d.Direction == analyzer.Read && d.Part != analyzer.Part{}:
		return d.multiplied(peak)
	case d.Index == "":
		return rate
	case tableWrites.Metrics.Consumed.Mean() > 0:
		return math.Ceil(rate * d.Metrics.Consumed.Mean() / tableWrites.Metrics.Consumed.Mean())
	default:
		return 0
	}
}

// multiplied leaves out a peak that has begun. The usual one wobbles from run to run, which is no
// reason to prewarm a little more each week.
func (d *Dimension) multiplied(peak Peak) float64 {
	usual := d.Metrics.Consumed
	if before := usual.Between(usual.Start, peak.At.Add(-RaiseAhead)); before.Known() {
		usual = before
	}
	rate := math.Ceil(peak.Multiple * usual.Peak())
	if warm := float64(d.Warm); rate > warm && rate <= warm*analyzer.NoticeableGrowth {
		return warm
	}
	return rate
}

// throughout reports whether a capacity passes a test under each range that its actions give it,
// from the peak's start for some time.
func (a Announced) throughout(
	length time.Duration, capacity analyzer.Capacity, now time.Time, passes func(analyzer.Capacity) bool,
) bool {
	end := a.At.Add(length)
	return passes(capacity.After(now, a.At)) && !slices.ContainsFunc(capacity.Runs(now, end), func(run analyzer.ActionRun) bool {
		return run.At.After(a.At) && run.At.Before(end) && !passes(run.Leaves)
	})
}

// shortNotice is the most with which a raise was surely meant for a peak, and not for another date.
const shortNotice = 3 * time.Hour

// MetBy reports whether a capacity has a one-time action that is ready for the peak. An owner who made it
// for this very peak may know that it is a short one.
func (a Announced) MetBy(capacity analyzer.Capacity, now time.Time) bool {
	// A multiple of today's peak drifts from run to run, which the headroom in Min absorbs.
	holds := func(then analyzer.Capacity) bool { return float64(then.Min) >= a.Rate }
	return slices.ContainsFunc(capacity.Schedule, func(action analyzer.ScheduledAction) bool {
		lead, length := a.At.Sub(action.At), a.length
		if lead <= shortNotice {
			length = min(length, time.Hour)
		}
		return action.At.After(now) && lead >= 0 && lead < analyzer.Week && float64(action.Min) >= a.Rate &&
			a.throughout(length, capacity, now, holds)
	})
}

// CarriedBy reports whether a capacity takes a rate as it stands, and as it will during the peak.
func (a Announced) CarriedBy(capacity analyzer.Capacity, rate float64, now time.Time) bool {
	takes := func(then analyzer.Capacity) bool { return then.Carries(rate) }
	return takes(capacity) && a.throughout(a.length, capacity, now, takes)
}

// IsReady reports whether a capacity has room for a dated peak as it stands, or an action for it.
func (p *Profile) IsReady(capacity analyzer.Capacity, peak Announced) bool {
	return peak.CarriedBy(capacity, p.Thresholds.WithHeadroom(peak.Rate), p.At) || peak.MetBy(capacity, p.At)
}

// UnreadyForPeak reports whether an announced peak calls for a change to the current settings, or for more quota.
func (p *Profile) UnreadyForPeak() bool {
	return slices.ContainsFunc(p.Dimensions.ByWarmThroughput(), func(group Dimensions) bool {
		return group.Any(func(d *Dimension) bool {
			switch peak := d.Announced; {
			case peak.Rate == 0:
				return false
			case peak.Rate > float64(min(d.Quota, group.ServesAtOnce(p.Current.Mode))):
				return true
			case !p.IsProvisioned():
				return d.OnDemandMax > 0 && peak.Rate > float64(d.OnDemandMax)
			case !peak.Scheduled:
				return !d.Current.Carries(peak.Rate)
			default:
				return !peak.Deferred && !p.IsReady(d.Current, peak)
			}
		})
	})
}
