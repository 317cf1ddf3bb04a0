package throttling

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
)

const (
	// incidentsListed bounds a table's list. Half are its latest, and the others the worst of the rest.
	incidentsListed = 50
	// scalingReach is how long after an incident's last refusal auto scaling may still be answering it.
	scalingReach = 10 * time.Minute
)

// Incidents lists a flow's, oldest first. Its current settings have been in force since some moment.
func (d Diagnosis) Incidents(f *analyzer.Flow, since time.Time) (incidents []advice.Incident) {
	periods := d.Periods
	for _, stretch := range f.Metrics.ThrottledStretches() {
		count := sort.Search(len(periods), func(i int) bool { return !periods[i].From.Before(stretch.End()) })
		if incident := Of(periods[:count]).incident(f, stretch, since); incident.Refused > 0 {
			incidents = append(incidents, incident)
		}
		periods = periods[count:]
	}
	return incidents
}

// Listed gives those of a table's incidents that a report has room for, oldest first, and how many more there were.
func Listed(incidents []advice.Incident) (listed []advice.Incident, more int) {
	byStart := func(a, b advice.Incident) int { return a.Start.Compare(b.Start) }
	slices.SortStableFunc(incidents, byStart)
	if more = max(len(incidents)-incidentsListed, 0); more > 0 {
		slices.SortStableFunc(incidents[:len(incidents)-incidentsListed/2], func(a, b advice.Incident) int {
			return cmp.Compare(a.Refused, b.Refused)
		})
		incidents = slices.SortedStableFunc(slices.Values(incidents[more:]), byStart)
	}
	return incidents, more
}

// incident takes the diagnosis of just that stretch.
func (d Diagnosis) incident(f *analyzer.Flow, stretch analyzer.Series, since time.Time) advice.Incident {
	demand, answer := 0.0, scalingAnswerTo(f, stretch, since)
	for _, period := range d.Periods {
		demand = max(demand, f.Metrics.Consumed.Overlapping(period.From, period.To).Peak()+stretch.At(period.From))
	}
	onDemandLimit := map[advice.Cause]float64{
		advice.CauseOnDemandMax: float64(f.OnDemandMax), advice.CauseTableQuota: float64(f.Quota), advice.CauseSuddenRise: d.Outran,
	}[d.MainCause()]
	incident := advice.Incident{
		Part: f.Part, Direction: f.Direction, Start: stretch.Start, Minutes: int(stretch.Span().Minutes()),
		Refused: int(math.Round(d.Total())), Cause: d.MainCause(), Inferred: d.Inferred, Demand: math.Round(demand),
		Capacity: math.Round(cmp.Or(answer.from, onDemandLimit)), AutoScaling: sayScalingAnswer(answer),
	}
	if f.Insights != nil {
		incident.InsightsOff = !f.Insights.Enabled
		for _, key := range f.Insights.HotKeys {
			if key.Start.Equal(stretch.Start) {
				incident.HotKey = &key
			}
		}
	}
	return incident
}

// scalingAnswer is what happened to capacity during an incident.
type scalingAnswer struct {
	kind answerKind
	// from is the capacity at the start, or zero if none is known. to is the highest that it was raised to,
	// and delay the time until the first rise.
	from, to float64
	delay    time.Duration
	// failure is the last attempt that failed, if any did.
	failure analyzer.ScalingFailure
	// logged means that auto scaling's own log covers the incident.
	logged bool
}

type answerKind int

const (
	answerUnknown answerKind = iota
	wasOnDemand
	wasFixed
	wasAtMaximum
	stoodStill
	wasRaised
)

// scalingAnswerTo goes by auto scaling's log, or else by the record. The current settings speak only
// for the time since they came into force.
func scalingAnswerTo(d *analyzer.Flow, stretch analyzer.Series, since time.Time) scalingAnswer {
	start, end := stretch.Start, stretch.End().Add(scalingReach)
	recorded, inForce := d.Metrics.Provisioned, !start.Before(since)
	a := scalingAnswer{from: recordedCapacityAt(d.Metrics, start)}
	if a.from == 0 && inForce && d.Current.IsFixed() {
		a.from = float64(d.Current.Min)
	}
	raise := func(at time.Time, units float64) {
		if units > max(a.from, a.to) {
			if a.to == 0 {
				a.delay = max(at.Sub(start), 0)
			}
			a.to = units
		}
	}
	if log := d.Metrics.Scaling; log != nil && !log.From.After(start) {
		a.logged = true
		for _, activity := range log.Activities {
			switch {
			case activity.At.Before(start.Add(-scalingReach)) || !activity.At.Before(end):
			case activity.Failure == "":
				raise(activity.At, float64(activity.Units))
			case activity.Failure != analyzer.OutOfDecreases:
				a.failure = activity.Failure
			}
		}
	} else if during := recorded.Overlapping(start, end); a.from > 0 {
		for i, units := range during.Values {
			raise(during.Time(i), units)
		}
	}
	switch {
	case a.to > 0:
		if a.kind = wasRaised; inForce && d.Current.Target > 0 && a.to >= float64(d.Current.Max) {
			a.failure = cmp.Or(a.failure, analyzer.AtMaximum)
		}
	case a.from == 0 && (d.Current.Min == 0 || recorded.Peak() > 0 && !inForce):
		a.kind = wasOnDemand
	case a.from == 0:
	case inForce && d.Current.Min > 0 && d.Current.IsFixed():
		a.kind = wasFixed
	case d.Current.Target > 0 && (a.from == float64(d.Current.Max) || inForce && a.from > float64(d.Current.Max)):
		a.kind = wasAtMaximum
	default:
		a.kind = stoodStill
	}
	return a
}

func sayScalingAnswer(a scalingAnswer) string {
	failure := map[analyzer.ScalingFailure]string{
		analyzer.AtMaximum: "stopped at its maximum", analyzer.OverTableQuota: "stopped by the table quota",
		analyzer.OverAccountQuota: "stopped by the account quota", analyzer.ScalingDenied: "denied permission",
		analyzer.OtherScalingFault: "failed",
	}[a.failure]
	if a.kind != wasRaised {
		return cmp.Or(failure, map[answerKind]string{
			answerUnknown: "not recorded", wasOnDemand: "none (on-demand)", wasFixed: "none (fixed capacity)",
			wasAtMaximum: "already at its maximum", stoodStill: "no rise",
		}[a.kind])
	}
	// The record does not say who raised the capacity, and is too coarse for the exact minute.
	text, after := "capacity rose to ", " after about "
	if a.logged {
		text, after = "raised to ", " after "
	}
	if text += human.Quantity(a.to); a.delay > 0 {
		text += after + human.Duration(a.delay)
	}
	if failure != "" {
		text += "; " + failure
	}
	return text
}
