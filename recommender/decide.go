// Package recommender decides how a table should run. It does no I/O.
//
// The decision has three kinds of value. A history is five weeks of traffic, to be replayed. A scenario is
// something that a capacity must survive. A hold is a reason not to change. Decide judges the current
// settings and the options against those, and chooses. The packages beside it explain the result, and add to it.
package recommender

import (
	"cmp"
	"slices"

	"tablefit/advice"
	"tablefit/analyzer"
)

// Decision is the choice for one table, with all that explains it.
type Decision struct {
	*Profile
	// Now judges the current settings, and Risks are why they have to change.
	Now   Judgement
	Risks []Risk
	// OnDemand and Provisioned are the best safe settings in each mode.
	OnDemand Judgement
	Sized    Sized
	Choice   Choice
}

// Choice is the mode, capacity and class to advise, before any peak is prepared for.
type Choice struct {
	Judgement
	// Motive is empty if nothing changes.
	Motive advice.Motive
	// Held is the rule, if it was not the price, that stopped a saving.
	Held *Hold
}

// Decide chooses a table's settings. The same profile always gives the same decision.
func Decide(p *Profile) Decision {
	d := Decision{Profile: p, Now: p.Judge(p.Current), OnDemand: p.Judge(p.Current.InMode(analyzer.OnDemand))}
	d.Risks, d.Sized = risksTo(d.Now), p.Size()
	d.Choice = d.choose()
	return d
}

// choose decides by the first rule that applies.
func (d Decision) choose() Choice {
	ranked := d.Ranked()
	if len(d.Risks) > 0 && len(ranked) == 0 {
		// Any cure is better than none, and the one that keeps the mode surprises least.
		ranked = slices.DeleteFunc(d.safeOptions(), func(option Judgement) bool {
			return d.Holds.Find(func(h Hold) bool { return h.Absolute && h.Forbids&d.moveTo(option) != 0 }) != nil
		})
	}
	switch {
	case len(d.Risks) > 0 && len(ranked) > 0 && !ranked[0].Settings.SameThroughput(d.Current):
		return Choice{Judgement: ranked[0], Motive: advice.ForSafety}
	case d.PinnedMode == analyzer.OnDemand && d.IsProvisioned():
		return Choice{Judgement: d.OnDemand, Motive: advice.ForPinnedMode}
	case d.PinnedMode == analyzer.Provisioned && !d.IsProvisioned():
		if held := d.RulesOut(analyzer.Provisioned); held != nil {
			return Choice{Judgement: d.Now, Held: held}
		}
		return Choice{Judgement: d.Sized.Judgement, Motive: advice.ForPinnedMode}
	default:
		return d.bestSaving(ranked)
	}
}

// safeOptions puts provisioned capacity first.
func (d Decision) safeOptions() []Judgement {
	if d.Sized.NothingSafe != nil {
		return []Judgement{d.OnDemand}
	}
	return []Judgement{d.Sized.Judgement, d.OnDemand}
}

// RulesOut is why the best settings in a mode must not be advised even to cure a risk, or nil.
func (d Decision) RulesOut(mode analyzer.Mode) *Hold {
	move := d.moveInto(mode)
	hold := d.Holds.Find(func(h Hold) bool { return h.EvenAsCure&move != 0 })
	if hold == nil && mode == analyzer.Provisioned {
		return d.Sized.NothingSafe
	}
	return hold
}

// Ranked orders the options that are open. On-demand cannot run out of capacity, so it comes
// first unless provisioned mode is clearly cheaper, and goes on being so.
func (d Decision) Ranked() []Judgement {
	ranked := slices.DeleteFunc(d.safeOptions(), func(j Judgement) bool { return d.RulesOut(j.Settings.Mode) != nil })
	if len(ranked) == 2 && (!saves(d.OnDemand, ranked[0]) || !savingLasts(d.OnDemand, ranked[0])) {
		slices.Reverse(ranked)
	}
	return ranked
}

func (p *Profile) moveInto(mode analyzer.Mode) Moves {
	switch {
	case mode == analyzer.OnDemand && p.IsProvisioned():
		return ToOnDemand
	case mode == analyzer.OnDemand:
		return 0
	case p.IsProvisioned():
		return Resize
	default:
		return ToProvisioned
	}
}

func (p *Profile) moveTo(option Judgement) Moves {
	if option.Settings.SameThroughput(p.Current) {
		return 0
	}
	return p.moveInto(option.Settings.Mode)
}

// bestSaving takes the first option that saves enough, goes on saving as traffic moves, and is not held.
// The class is part of the option, because it changes what throughput costs.
func (d Decision) bestSaving(ranked []Judgement) Choice {
	keep := Choice{Judgement: d.Now, Held: d.Holds.Find(func(h Hold) bool {
		// These stop the search for a saving, so nobody knows whether there would be one.
		return !h.Absolute && (h.EvenAsCure&d.moveInto(analyzer.Provisioned) != 0 || h.Forbids&Resize != 0 && d.IsProvisioned())
	})}
	for _, option := range append(ranked, d.Now) {
		move := d.moveTo(option)
		if move != 0 && !clears(d.ThresholdsFor(move), d.Now, option) {
			continue
		}
		held := d.Holds.Forbidding(move)
		if held == nil && move != 0 && !savingLasts(d.Now, option) {
			held = &savingWouldNotLast
		}
		if held != nil {
			keep.Held = cmp.Or(keep.Held, held)
			continue
		}
		if other := inBestClass(option); d.Holds.Forbidding(ToOtherClass) == nil {
			option = other
		} else if saves(option, other) {
			keep.Held = cmp.Or(keep.Held, d.Holds.Forbidding(ToOtherClass))
		}
		if move != 0 || saves(d.Now, option) {
			return Choice{Judgement: option, Motive: advice.ForSaving}
		}
	}
	return keep
}
