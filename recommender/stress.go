package recommender

import (
	"cmp"
	"slices"
	"time"

	"github.com/montanaflynn/stats"

	"tablefit/analyzer"
)

type stressKind int

const (
	recordedTraffic stressKind = iota
	// harderWeek is more traffic under a weaker service.
	harderWeek
	// growthAndRise is for fixed capacity, which never answers either and so meets both at once.
	growthAndRise
	returnFromLull
	// suddenRise is for the maximum of auto scaling.
	suddenRise
	// highTarget is a target above what the posture allows.
	highTarget
	returnOfEarlierPeak
	returnOfFormerTraffic
	announcedPeakArrives
	failover
	hiddenBurst
	trafficResumes
)

// stress is one way in which next week can be harder than the history.
type stress struct {
	kind stressKind
	// Conditions are set on the stresses that are replayed, and budget is the share of demand that
	// may be refused under them.
	analyzer.Conditions
	budget float64
	// unseenPeak is set on those that bring a rate which the window does not show.
	unseenPeak
}

const (
	// lullShare is how much of a busy hour the minimum must be to carry its return from a lull. Four
	// minutes pass before auto scaling answers and five are banked, so a steady rate needs 4/9.
	lullShare = 0.5
	// riseByHalf is what losing one of three cache nodes or zones, or a retry storm, adds at once. Auto
	// scaling only needs room for it: at a target of 90%, burst credit carries 2.5 times a steady rate.
	riseByHalf = 1.5
)

// requirement is all that one capacity has to carry before it is advised: for a dimension, or
// for those of all replicas where they must share it.
type requirement struct {
	demand analyzer.Demand
	// scaling is the replayed stress for auto scaling, and fixed that for fixed capacity.
	scaling, fixed stress
	// usualHours are the hourly rates, with margin and growth, that traffic may return to after a lull.
	usualHours analyzer.Series
	// unseen are the stresses with an unseenPeak, and slow how auto scaling answers them.
	unseen  []stress
	slow    analyzer.Behaviour
	posture Posture
}

func requirementOf(p *Profile, group dimensions) *requirement {
	t, busiest := p.thresholds, busiestOf(group)
	margin := marginFor(p, busiest)
	weak := analyzer.Behaviour{BurstSeconds: t.StressBurstSeconds, DelayMinutes: int(t.StressDelayMinutes)}
	growth := max(t.withHeadroom(1), busiest.trend.growth(t.GrowthDays))
	r := &requirement{
		demand: envelope(group), posture: p.posture,
		scaling: stress{
			kind: harderWeek, budget: budgetOf(p.posture),
			Conditions: analyzer.Conditions{Behaviour: weak, Scale: t.withHeadroom(margin)},
		},
		fixed: stress{
			kind: growthAndRise, Conditions: analyzer.Conditions{Behaviour: weak, Scale: growth * margin * riseByHalf},
		},
		slow: analyzer.Behaviour{BurstSeconds: analyzer.Documented.BurstSeconds, DelayMinutes: weak.DelayMinutes},
	}
	r.usualHours = r.demand.Between(busiest.usualWeek()).Means(time.Hour).
		Scaled(margin * busiest.trend.straightGrowth(t.GrowthDays))
	risen := unseenPeak{rate: riseByHalf * r.usualDay(analyzer.Series.Peak), arrival: gradual}
	if risen.rate > 0 {
		r.unseen = []stress{{kind: suddenRise, unseenPeak: risen}}
	}
	for _, d := range group {
		r.unseen = append(r.unseen, unseenPeaksOf(p, d)...)
	}
	return r
}

// lullNeed is the minimum that carries the return of a usual day's busiest hour, of the hours that
// a filter accepts. Nil accepts all.
func (r *requirement) lullNeed(accepts func(hour time.Time) bool) float64 {
	return lullShare * r.usualDay(func(day analyzer.Series) (busiest float64) {
		for i, rate := range day.Values {
			if accepts == nil || accepts(day.Time(i)) {
				busiest = max(busiest, rate)
			}
		}
		return busiest
	})
}

// quietestHour is that of a usual day. Capacity hardly ever stands below it, so a minimum that high
// is margin for almost nothing.
func (r *requirement) quietestHour() float64 {
	return r.usualDay(func(day analyzer.Series) float64 { return slices.Min(day.Values) })
}

// usualDay is the median of a figure over the usual days.
func (r *requirement) usualDay(figure func(day analyzer.Series) float64) float64 {
	days := r.usualHours.Days()
	if len(days) == 0 {
		days = append(days, r.usualHours)
	}
	figures := make([]float64, len(days))
	for i, day := range days {
		figures[i] = figure(day)
	}
	// Median fails only on empty input.
	median, _ := stats.Median(figures)
	return median
}

func busiestOf(group dimensions) *dimension {
	return slices.MaxFunc(group, func(a, b *dimension) int { return cmp.Compare(a.demand.Mean(), b.demand.Mean()) })
}

// marginFor multiplies demand by as much as the data may be hiding.
func marginFor(p *Profile, d *dimension) float64 {
	margin := 1.0
	if d.metrics.Consumed.Step > time.Minute {
		margin += p.thresholds.FiveMinuteHeadroomPercent / 100
	}
	if d.throttling.events[CauseCapacity]+d.throttling.events[CauseIndex] >= p.thresholds.ThrottleEvents {
		// An event is counted as one unit, but may have been a larger request.
		margin *= 1 + p.thresholds.HeadroomPercent/100
	}
	if p.replayIsOff(d) {
		margin *= 1 + min(d.record.replayError, 1)
	}
	return margin
}

// envelope is the highest demand of a group in each minute.
func envelope(group dimensions) analyzer.Demand {
	if len(group) == 1 {
		return group[0].demand
	}
	longest := slices.MaxFunc(group, func(a, b *dimension) int { return len(a.demand.Values) - len(b.demand.Values) })
	highest := longest.demand.Scaled(1)
	for _, d := range group {
		overlap := d.demand.Between(highest.Start, highest.End())
		offset := int(overlap.Start.Sub(highest.Start) / time.Minute)
		for i, rate := range overlap.Values {
			highest.Values[offset+i] = max(highest.Values[offset+i], rate)
		}
	}
	return analyzer.NewDemand(highest)
}
