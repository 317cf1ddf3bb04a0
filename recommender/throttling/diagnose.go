// Package throttling works out why recorded requests were throttled, and what auto scaling did about it.
package throttling

import (
	"slices"
	"sort"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
)

// Diagnosis is one flow's throttle events in the analysis window, by cause.
type Diagnosis struct {
	Events map[advice.Cause]float64
	Last   map[advice.Cause]time.Time
	// Inferred means that the causes come from the traffic, for want of cause metrics.
	Inferred bool
	// Outran is the warm throughput that a sudden rise passed.
	Outran float64
	// Periods are the datapoints that have events, oldest first.
	Periods []Period
	// Earlier are those from before the window, which count in nothing else here.
	Earlier []Period
}

// Causes are in the order that their findings are shown.
var Causes = []advice.Cause{
	advice.CauseTableQuota, advice.CauseAccountQuota, advice.CauseOnDemandMax, advice.CauseCapacity, advice.CauseIndex,
	advice.CauseSuddenRise, advice.CauseConnection, advice.CausePartition, advice.CauseHotKeyOrBurst,
}

// Of adds up some periods, which come oldest first.
func Of(periods []Period) Diagnosis {
	d := Diagnosis{Events: map[advice.Cause]float64{}, Last: map[advice.Cause]time.Time{}, Periods: periods}
	inferred := 0.0
	for _, period := range periods {
		inferred, d.Outran = inferred+period.unexplained, max(d.Outran, period.outran)
		for cause, events := range period.events {
			// Less than half an event is only rounding, and must not date a cause.
			if d.Events[cause] += events; events >= 0.5 {
				d.Last[cause] = period.From
			}
		}
	}
	d.Inferred = inferred > d.Total()/2
	return d
}

// Since is the throttling in the periods that begin from a moment on.
func (d Diagnosis) Since(moment time.Time) Diagnosis {
	return Of(d.Periods[sort.Search(len(d.Periods), func(i int) bool { return !d.Periods[i].From.Before(moment) }):])
}

// Without is the throttling outside some spans.
func (d Diagnosis) Without(spans analyzer.Spans) Diagnosis {
	inside := func(p Period) bool { return spans.Touch(p.From, p.To.Sub(p.From)) }
	outside := Of(slices.DeleteFunc(slices.Clone(d.Periods), inside))
	outside.Earlier = slices.DeleteFunc(slices.Clone(d.Earlier), inside)
	return outside
}

// Total counts the events of every cause.
func (d Diagnosis) Total() (total float64) {
	for _, cause := range Causes {
		total += d.Events[cause]
	}
	return total
}

// MainCause is empty without events.
func (d Diagnosis) MainCause() (main advice.Cause) {
	for _, cause := range Causes {
		if d.Events[cause] > d.Events[main] {
			main = cause
		}
	}
	return main
}

// Diagnose takes what a flow was served, by the minute. Its demand adds what more capacity would have served, which
// leaves out requests refused by a hot key. A limit counts as reached from the utilisation nearShare.
func Diagnose(
	observation *analyzer.Observation, flow *analyzer.Flow, served analyzer.Series, nearShare float64,
) (diagnosis Diagnosis, demand analyzer.Series) {
	throttles := flow.Metrics.Throttles.Overlapping(served.Start, served.End())
	if throttles.Peak() == 0 {
		return Diagnosis{}, served
	}
	clues := cluesFor(observation, flow, served, nearShare)
	var periods []Period
	for i, rate := range throttles.Values {
		if rate > 0 {
			period := Period{
				From: throttles.Time(i), To: throttles.Time(i + 1),
				unexplained: rate * throttles.Step.Seconds(), events: map[advice.Cause]float64{},
			}
			if period.likely = clues.likelyCause(period.From, period.To, rate); period.likely == advice.CauseSuddenRise {
				period.outran = clues.warmAt(period.From)
			}
			periods = append(periods, period)
		}
	}
	within := func(from, to time.Time) []Period {
		first := sort.Search(len(periods), func(i int) bool { return periods[i].To.After(from) })
		return periods[first:max(first, sort.Search(len(periods), func(i int) bool { return !periods[i].From.Before(to) }))]
	}
	window := within(flow.Metrics.Consumed.Start, served.End())
	if flow.Metrics.CausesOverTime == nil {
		explain(window, flow.Metrics.Causes)
	}
	for _, causes := range flow.Metrics.CausesOverTime {
		explain(within(causes.From, causes.To), causes.ThrottleCauses)
	}
	demand = served.Scaled(1)
	for _, period := range periods {
		period.events[period.likely] += period.unexplained
		curable := 0.0
		for _, cause := range Causes {
			if RecordedAs(cause) != advice.CausePartition && cause != advice.CauseConnection || cause == advice.CauseSuddenRise {
				curable += period.events[cause]
			}
		}
		during := demand.Between(period.From, period.To)
		for minute := range during.Values {
			during.Values[minute] += curable / throttles.Step.Seconds()
		}
	}
	diagnosis = Of(window)
	diagnosis.Earlier = periods[:len(periods)-len(window)]
	return diagnosis, demand
}

// Period is one datapoint of throttle events.
type Period struct {
	From, To time.Time
	// likely is the cause that the traffic at the time points to.
	likely advice.Cause
	// events are those that AWS's cause metrics account for, and unexplained the rest.
	events      map[advice.Cause]float64
	unexplained float64
	// outran is the warm throughput that a sudden rise passed.
	outran float64
}

// explain shares out the causes that AWS recorded over some periods. Each goes first to the periods
// whose traffic points to it, and what is left of it to the others.
func explain(periods []Period, recorded analyzer.ThrottleCauses) {
	left := map[advice.Cause]float64{
		advice.CauseCapacity: recorded.Capacity, advice.CausePartition: recorded.Partition, advice.CauseOnDemandMax: recorded.OnDemandMax,
		advice.CauseAccountQuota: recorded.AccountQuota, advice.CauseConnection: recorded.Connection,
	}
	for _, onlyLikely := range []bool{true, false} {
		for _, cause := range Causes {
			takes := func(p Period) bool { return !onlyLikely || RecordedAs(p.likely) == cause }
			open := 0.0
			for _, p := range periods {
				if takes(p) {
					open += p.unexplained
				}
			}
			given := min(left[cause], open)
			left[cause] -= given
			for i, p := range periods {
				if given > 0 && takes(p) {
					events := p.unexplained * given / open
					p.events[refine(cause, p.likely)] += events
					periods[i].unexplained -= events
				}
			}
		}
	}
}

// RecordedAs is the cause under which AWS counts one that is inferred from the traffic. A table that
// outruns its warm throughput has too few partitions, which looks just like one hot key.
func RecordedAs(c advice.Cause) advice.Cause {
	if c == advice.CauseSuddenRise || c == advice.CauseHotKeyOrBurst {
		return advice.CausePartition
	}
	return c
}

// refine corrects a recorded cause by the traffic.
func refine(recorded, likely advice.Cause) advice.Cause {
	if recorded == advice.CausePartition && likely == advice.CauseSuddenRise {
		return likely
	}
	return recorded
}
