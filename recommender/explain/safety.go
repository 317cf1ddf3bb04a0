package explain

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/recommender"
	"tablefit/recommender/record"
)

// addSafetyCase tests the current and the advised settings as they would act.
func addSafetyCase(e *advice.Evidence, d recommender.Decision, advised recommender.Judgement) {
	if e.Why = sayWhy(d); d.ByHour {
		return
	}
	now := asItActs(d.Now)
	e.Scenarios, e.CurrentAbsorbsRise = scenariosFor(now, asItActs(advised)), absorbedRise(now)
	if stalled := d.Dimensions.Find(isStalled); stalled != nil {
		e.Why = append(e.Why, human.Say("The current policy for %v is not acting, so it is tested as a fixed capacity of %v.",
			stalled, stalled.In(&now.Settings).Min))
	}
}

func isStalled(d *recommender.Dimension) bool { return d.Record.Control == record.Stalled }

// asItActs fixes a capacity where it stands, if its policy is not acting and the settings leave it so.
func asItActs(j recommender.Judgement) recommender.Judgement {
	if !j.Dimensions.Any(isStalled) {
		return j
	}
	settings := j.Settings.Clone()
	for _, d := range j.Dimensions {
		if isStalled(d) && d.In(&settings).Equal(d.Current) {
			*d.In(&settings) = analyzer.Fixed(max(cmp.Or(int(d.Record.Capacity.Peak()), d.Current.Units), d.Current.Min))
		}
	}
	return j.Judge(settings)
}

// scenariosFor gives each scenario once, with the worst that any part fares in it.
func scenariosFor(now, advised recommender.Judgement) (scenarios []advice.Scenario) {
	unchanged := reflect.DeepEqual(now.Settings, advised.Settings)
	for i, d := range now.Dimensions {
		for _, s := range d.Scenarios {
			before := now.Fares(i, s)
			after := before
			if !unchanged {
				after = advised.Fares(i, s)
			}
			if !d.Observed || before == nil && after == nil {
				continue
			}
			at := slices.IndexFunc(scenarios, func(other advice.Scenario) bool { return other.Name == s.Name })
			if at < 0 {
				at, scenarios = len(scenarios), append(scenarios, advice.Scenario{Name: s.Name})
			}
			row := &scenarios[at]
			row.Current, row.Recommended = worse(row.Current, before), worse(row.Recommended, after)
			// Each part is tested with figures of its own, so the row gives those of the one that fares worst.
			if worst := worse(row.Current, row.Recommended); worst == before || worst == after {
				row.Title, row.Allowed = s.Title, s.Budget
			}
		}
	}
	return scenarios
}

func worse(a, b *advice.Outcome) *advice.Outcome {
	if a == nil || b != nil && (a.Survives && !b.Survives || a.Survives == b.Survives && b.Refused > a.Refused) {
		return b
	}
	return a
}

// sayWhy explains the new capacity that matters most to the bill.
func sayWhy(decision recommender.Decision) []string {
	c, d := decision.Choice, (*recommender.Dimension)(nil)
	for _, other := range c.Dimensions {
		changes := c.Trials != nil && !other.In(&c.Settings).Equal(other.Current)
		if changes && (d == nil || c.Bill(other.Alone).Throughput > c.Bill(d.Alone).Throughput) {
			d = other
		}
	}
	if d == nil {
		return nil
	}
	capacity := *d.In(&c.Settings)
	why := "because traffic is seldom lower, so it costs almost nothing"
	if at := slices.IndexFunc(decision.Sized.Bounds, func(b recommender.Bound) bool { return b.Dimension == d }); at >= 0 {
		why = "so that it survives " + decision.Sized.Bounds[at].Scenario.Title
	} else if capacity.HighestMinimum() == d.Current.HighestMinimum() {
		why = "as it is now"
	} else if capacity.HighestMinimum() > capacity.Min {
		why = "so that the capacity is there before the scheduled hours' traffic comes"
	}
	if capacity.Target == 0 {
		return []string{
			human.Say("The capacity for %v is %v, %v.", d, capacity.Min, why),
			"It is fixed, because auto scaling's alarms would cost more than the spare capacity.",
		}
	}
	minimum := human.Say("The minimum for %v is %v, %v.", d, capacity.HighestMinimum(), why)
	if capacity.Recurs() && d.Awaited == nil {
		minimum += human.Say(" Outside the busy hours, %v is enough.", capacity.Min)
	}
	return []string{minimum, sayMaximum(d, capacity), sayTarget(c.Profile, d, capacity)}
}

func sayMaximum(d *recommender.Dimension, capacity analyzer.Capacity) string {
	switch capacity.Max {
	case d.Quota:
		return human.Say("The maximum is %v, the table quota, and costs nothing until traffic uses it.", capacity.Max)
	case d.OnDemandMax:
		return human.Say("The maximum is %v, the limit that the table has on-demand.", capacity.Max)
	default:
		return human.Say("The maximum is %v, well above the peak of %v/s, because it costs nothing until traffic uses it.",
			capacity.Max, d.Demand.Peak())
	}
}

func sayTarget(p *recommender.Profile, d *recommender.Dimension, capacity analyzer.Capacity) string {
	switch {
	case capacity.Target == recommender.HighestTarget(p.Posture) && p.Posture == advice.Cautious:
		return human.Say("The target is %v%%, the most that the cautious posture allows.", capacity.Target)
	case capacity.Target == recommender.HighestTarget(p.Posture):
		return human.Say("The target is %v%% because the minimum and burst credit carry a rise until auto scaling answers; "+
			"a lower one would pay for spare capacity all day.", capacity.Target)
	case capacity.Target == d.Current.Target:
		return human.Say("The target stays at %v%%.", capacity.Target)
	default:
		return human.Say("The target is %v%% because traffic rises so fast that a higher one would need a dearer minimum.", capacity.Target)
	}
}

// fullHistory is two of each weekday, less the hours that a window may fall short by.
const fullHistory = 13 * analyzer.Day

// confidenceOf gives the level with the first reason for it.
func confidenceOf(p *recommender.Profile) (advice.Confidence, string) {
	capping := func(level advice.Confidence) *recommender.Hold {
		return p.Holds.Find(func(h recommender.Hold) bool { return h.Confidence == level })
	}
	off, coarse := p.Dimensions.Find(p.ReplayIsOff), "The data has only totals over "+human.Duration(p.Resolution())+", which hide shorter spikes."
	moving := p.Dimensions.Find(func(d *recommender.Dimension) bool {
		return max(d.Level, 1/d.Level) > analyzer.StandsOut && p.MattersToBill(d, math.Abs(d.Level-1)*d.PricedMean)
	})
	fell := p.Dimensions.Find(func(d *recommender.Dimension) bool { return d.Fell && p.MattersToBill(d, d.Recent.Mean()) })
	stalled := p.Dimensions.Find(isStalled)
	switch seen := human.Duration(p.Seen()); {
	case capping(advice.Low) != nil:
		return advice.Low, capping(advice.Low).Why
	case p.Resolution() > analyzer.DetailStep:
		return advice.Low, coarse
	case off != nil:
		return advice.Low, human.Say("For %v, the replay is %v off the capacity that CloudWatch recorded.", off, human.Percent(off.Record.ReplayError))
	case capping(advice.Medium) != nil:
		return advice.Medium, capping(advice.Medium).Why
	case p.Seen() < fullHistory:
		return advice.Medium, "The history covers only " + seen + "."
	case p.Resolution() > time.Minute:
		return advice.Medium, coarse
	case moving != nil:
		return advice.Medium, human.Say("In the last days, %v have moved to %v times the level that they are priced on.", moving, moving.Level)
	case fell != nil:
		return advice.Medium, human.Say("%v fell sharply in the last week, which may be a holiday.", fell)
	case stalled != nil:
		return advice.Medium, human.Say("The policy for %v is not acting, so the replay could not be checked against it.", stalled)
	case p.ByHour:
		return advice.High, "The table costs too little for a change to matter, and was not throttled."
	default:
		return advice.High, "It rests on " + seen + " of traffic, with no gap and nothing hidden by throttling."
	}
}
