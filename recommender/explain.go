package recommender

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"tablefit/analyzer"
)

// reason puts a decision into a sentence or two. prepared are the findings about peaks that
// changed the settings further.
func (s *subject) reason(d decision, prepared []Finding) string {
	switch {
	case d.motive == ForSafety:
		return capitalised(d.dangers[0].clause) + ". " + s.cure(d)
	case len(prepared) > 0 && d.motive == ForSaving:
		return prepared[0].Summary + " " + s.savingReason(d)
	case len(prepared) > 0:
		return prepared[0].Summary + " " + prepared[0].Remedy
	case d.motive == ForPinnedMode:
		return fmt.Sprintf("The table is pinned to %s mode.", s.pinned)
	case d.motive == ForSaving:
		return s.savingReason(d)
	default:
		return s.keepReason(d)
	}
}

func (s *subject) cure(d decision) string {
	switch {
	case d.chosen.settings.Mode == analyzer.Provisioned:
		return "The advised capacity refuses nothing, under stress too."
	case d.provisioned.barred != "":
		return "On-demand needs no sizing, and provisioned capacity cannot be advised."
	default:
		return fmt.Sprintf("On-demand needs no sizing, and safe provisioned capacity would cost %s a month.", Dollars(s.bill(d.provisioned.trial, everyFlow).throughput))
	}
}

func (s *subject) savingReason(d decision) string {
	chosen := d.chosen.settings
	before, after := s.bill(d.present, everyFlow), s.bill(d.chosen, everyFlow)
	class := ""
	if before.storage != after.storage {
		class = fmt.Sprintf("Storage is %s of the bill, so the %s class is cheaper.", Percent(before.storage/before.total()), classTitle(chosen.Class))
	}
	if s.sameThroughput(chosen, s.present) {
		return class
	}
	var why string
	switch f := s.costliest(d); {
	case !s.anyFlow(func(f *flow) bool { return f.consumed.Peak() > 0 }):
		why = "The table pays for capacity but had no " + s.seen() + ", which costs nothing on-demand."
	case chosen.Mode == analyzer.OnDemand:
		why = fmt.Sprintf("%s use %s of their capacity and peak at %s times their mean, so paying per request is cheaper.",
			capitalised(f.String()), Percent(s.utilisation(f, d.present)), Quantity(peakToMean(f)))
		if f.consumed.Peak() == 0 {
			why = fmt.Sprintf("There are no %s to use their capacity, and the rest of the traffic is cheaper per request.", f)
		}
	case f.in(&chosen).Recurs() && !f.present.Recurs():
		why = fmt.Sprintf("%s peak at the same times again and again, so a schedule can raise capacity just for those. It refuses nothing in replay, under stress too.", capitalised(f.String()))
	case !s.provisionedNow():
		why = fmt.Sprintf("Traffic is steady enough to keep provisioned capacity %s used, and it refuses nothing in replay, under stress too.", Percent(s.utilisation(f, d.chosen)))
	default:
		why = fmt.Sprintf("%s use only %s of their capacity. Less refuses nothing in replay, under stress too.", capitalised(f.String()), Percent(s.utilisation(f, d.present)))
	}
	if class != "" {
		return why + " " + class
	}
	return why
}

// costliest is the flow that gains most from the decision or, if nothing changes, costs most.
func (s *subject) costliest(d decision) *flow {
	weight := func(f *flow) float64 {
		if !f.observed {
			return math.Inf(-1)
		}
		only := func(other *flow) bool { return other == f }
		if d.motive == "" {
			return s.bill(d.present, only).throughput
		}
		return s.bill(d.present, only).throughput - s.bill(d.chosen, only).throughput
	}
	return slices.MaxFunc(s.flows, func(a, b *flow) int { return cmp.Compare(weight(a), weight(b)) })
}

func (s *subject) utilisation(f *flow, t trial) float64 {
	return f.priced(f.consumed).Mean() / f.priced(t.replays[slices.Index(s.flows, f)].HourlyPeaks()).Mean()
}

// seen is what the data covers: "traffic", or just "reads" or "writes".
func (s *subject) seen() string {
	if at := slices.IndexFunc(s.flows, func(f *flow) bool { return !f.observed }); at >= 0 {
		return string(s.partner(s.flows[at]).direction) + "s"
	}
	return "traffic"
}

func peakToMean(f *flow) float64 {
	return f.consumed.Peak() / f.consumed.Mean()
}

func (s *subject) keepReason(d decision) string {
	if d.held != "" {
		return d.held
	}
	now := s.bill(d.present, judged)
	if !s.provisionedNow() {
		if now.throughput == 0 {
			return "The table had no " + s.seen() + ", which costs nothing on-demand."
		}
		if d.provisioned.barred != "" {
			return d.provisioned.barred
		}
		if cost := s.bill(d.provisioned.trial, everyFlow).throughput; cost >= now.throughput {
			if peak := d.provisioning.unseen; peak != "" {
				return fmt.Sprintf("On-demand is cheapest. Provisioned capacity that is ready for %s would cost %s a month.", peak, Dollars(cost))
			}
			if s.resolution() > 5*time.Minute {
				return fmt.Sprintf("On-demand is cheapest. Provisioned capacity that is safe for the spikes that such coarse data can hide would cost %s a month.", Dollars(cost))
			}
			f := s.costliest(d)
			return fmt.Sprintf("On-demand is cheapest. %s peak at %s times their mean, and provisioned capacity that is safe for that would cost %s a month.",
				capitalised(f.String()), Quantity(peakToMean(f)), Dollars(cost))
		}
	}
	best := 0.0
	for _, t := range s.rank(d) {
		other := s.bill(t, judged)
		best = max(best, min(now.throughput-other.throughput, now.timeWeighted-other.timeWeighted))
	}
	if Cents(best) == 0 {
		return "The present settings carry the traffic, and nothing safe is cheaper."
	}
	return fmt.Sprintf("The best safe change would save %s a month, or %s, which is too little to be worth making.", Dollars(best), Percent(best/now.throughput))
}

func (s *subject) evidence(d decision) *Evidence {
	evidence := &Evidence{CurrentRefused: d.present.refused(), RecommendedRefused: d.chosen.refused()}
	if s.fidelity.known {
		evidence.ReplayError, evidence.ReplaySince = new(s.fidelity.gap), s.fidelity.since
	}
	chosenCost := s.bill(d.chosen, everyFlow).throughput
	reject := func(name string, t trial, why string) {
		cost := s.bill(t, everyFlow).throughput
		if s.sameThroughput(t.settings, d.chosen.settings) {
			return
		}
		switch {
		case why != "":
		case t.refused() > 0:
			why = "It throttles."
		case cost >= chosenCost:
			why = "It costs more."
		default:
			why = cmp.Or(d.held, "It saves too little to be worth it.")
		}
		evidence.Rejected = append(evidence.Rejected, Option{Name: name, MonthlyUSD: Cents(cost), Refused: t.refused(), Why: why})
	}
	if s.provisionedNow() {
		why := ""
		if len(d.dangers) > 0 {
			why = capitalised(d.dangers[0].clause) + "."
		}
		reject("The present settings", d.present, why)
	}
	reject("On-demand", d.onDemand.trial, d.onDemand.barred)
	if d.provisioning.impossible == "" && !s.sameThroughput(d.provisioned.settings, s.present) {
		reject("The cheapest safe provisioned capacity", d.provisioned.trial, d.provisioned.barred)
	}
	if plain := d.provisioning.unscheduled; plain != nil {
		reject("Safe provisioned capacity without a schedule", s.try(*plain, asRecorded), "")
	}
	if s.anyFlow(func(f *flow) bool { return f.demand.Peak() > 0 }) {
		for _, simple := range s.simpleOptions() {
			t, why := s.try(simple.settings, asRecorded), ""
			if t.refused() == 0 && s.bill(t, everyFlow).throughput < chosenCost {
				why = simple.flaw
			}
			reject(simple.name, t, why)
		}
	}
	if d.motive != "" && d.chosen.settings.Mode == analyzer.Provisioned && !s.sameThroughput(d.chosen.settings, s.present) {
		evidence.Bounds = d.provisioning.bounds
	}
	return evidence
}

type simpleOption struct {
	name, flaw string
	settings   analyzer.Settings
}

// simpleOptions are what people and other tools reach for, shown for comparison only.
func (s *subject) simpleOptions() []simpleOption {
	usual, atPeak := s.inMode(analyzer.Provisioned), s.inMode(analyzer.Provisioned)
	for _, f := range s.flows {
		quota := s.quotas.Table.Get(f.direction)
		*f.in(&usual) = analyzer.Capacity{Min: 1, Max: quota, Target: 70}
		*f.in(&atPeak) = analyzer.Fixed(min(max(analyzer.UnitsFor(f.demand.Peak(), 100), 1), quota))
	}
	return []simpleOption{
		{"Auto scaling from 1 at 70%", "A minimum of 1 throttles when traffic returns from a lull.", usual},
		{"Fixed capacity at the recorded peak", "It leaves no room for a higher peak.", atPeak},
	}
}
