package recommender

import (
	"cmp"
	"math"
	"slices"
	"time"

	"tablefit/analyzer"
)

const (
	// incidentsListed bounds a table's list. Half are its latest, and the others the worst of the rest.
	incidentsListed = 50
	// scalingReach is how long after an incident's last refusal auto scaling may still be answering it.
	scalingReach = 10 * time.Minute
)

// incidentsOf gives the incidents oldest first, and how many more there were.
func incidentsOf(p *Profile) (incidents []Incident, more int) {
	for _, d := range p.dimensions {
		periods := d.throttling.periods
		for _, stretch := range d.metrics.ThrottledStretches() {
			count := 0
			for count < len(periods) && periods[count].from.Before(stretch.End()) {
				count++
			}
			if incident := incidentIn(d, stretch, periods[:count]); incident.Refused > 0 {
				incidents = append(incidents, incident)
			}
			periods = periods[count:]
		}
	}
	byStart := func(a, b Incident) int { return a.Start.Compare(b.Start) }
	slices.SortStableFunc(incidents, byStart)
	if more = max(len(incidents)-incidentsListed, 0); more > 0 {
		slices.SortStableFunc(incidents[:len(incidents)-incidentsListed/2], func(a, b Incident) int {
			return cmp.Compare(a.Refused, b.Refused)
		})
		incidents = slices.SortedStableFunc(slices.Values(incidents[more:]), byStart)
	}
	return incidents, more
}

func incidentIn(d *dimension, stretch analyzer.Series, periods []throttledPeriod) Incident {
	events, inferred, demand := throttling{events: map[Cause]float64{}}, 0.0, 0.0
	for _, period := range periods {
		events.add(period)
		inferred += period.unexplained
		demand = max(demand, d.consumed.Between(period.from, period.to).Peak()+stretch.At(period.from))
	}
	incident := Incident{
		Part: d.Part, Direction: d.direction, Start: stretch.Start, Minutes: int(stretch.Span().Minutes()),
		Refused: int(math.Round(events.total())), Cause: events.mainCause(), Inferred: inferred > events.total()/2,
		Demand: math.Round(demand),
	}
	answer := scalingAnswerTo(d, stretch)
	incident.AutoScaling = sayScalingAnswer(answer)
	incident.Capacity = math.Round(cmp.Or(answer.from, d.onDemandLimit(incident.Cause)))
	if d.insights != nil {
		incident.InsightsOff = !d.insights.Enabled
		for _, key := range d.insights.HotKeys {
			if key.Start.Equal(stretch.Start) {
				incident.HotKey = &key
			}
		}
	}
	return incident
}

func (d *dimension) onDemandLimit(cause Cause) float64 {
	return map[Cause]float64{
		CauseOnDemandMax: float64(d.onDemandMax), CauseTableQuota: float64(d.quota), CauseSuddenRise: d.throttling.outran,
	}[cause]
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
func scalingAnswerTo(d *dimension, stretch analyzer.Series) scalingAnswer {
	start, end := stretch.Start, stretch.End().Add(scalingReach)
	recorded, inForce := d.metrics.Provisioned, !start.Before(d.record.since)
	a := scalingAnswer{from: recordedCapacityAt(recorded, start)}
	if a.from == 0 && inForce && d.current.IsFixed() {
		a.from = float64(d.current.Min)
	}
	raise := func(at time.Time, units float64) {
		if units > max(a.from, a.to) {
			if a.to == 0 {
				a.delay = max(at.Sub(start), 0)
			}
			a.to = units
		}
	}
	if log := d.metrics.Scaling; log != nil && !log.From.After(start) {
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
		a.kind = wasRaised
	case a.from == 0 && (d.current.Min == 0 || recorded.Peak() > 0 && !inForce):
		a.kind = wasOnDemand
	case a.from == 0:
	case inForce && d.current.Min > 0 && d.current.IsFixed():
		a.kind = wasFixed
	case inForce && d.current.Target > 0 && a.from >= float64(d.current.Max):
		a.kind = wasAtMaximum
	default:
		a.kind = stoodStill
	}
	return a
}
