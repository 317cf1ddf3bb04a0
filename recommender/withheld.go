package recommender

import (
	"slices"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
)

// Withheld is the choice that there would be without the holds, and the hold that keeps it back for longest. That
// is nil if they keep back no saving.
func (d Decision) Withheld() (free Choice, hold *Hold) {
	unheld := *d.Profile
	unheld.Holds = slices.DeleteFunc(slices.Clone(d.Holds), func(h Hold) bool { return h.Title != "" })
	if unheld.PinnedMode = ""; len(unheld.Holds) == len(d.Holds) {
		return d.narrowSaving()
	}
	free = Decide(&unheld).Choice
	if !saves(d.Choice.Judgement, free.Judgement) {
		return d.Choice, nil
	}
	moves := d.moveTo(free.Judgement)
	if free.Settings.Class != d.Choice.Settings.Class {
		moves |= ToOtherClass
	}
	for i, h := range d.Holds {
		outlasts := hold == nil || !hold.Until.IsZero() && (h.Until.IsZero() || h.Until.After(hold.Until))
		if h.Title != "" && h.Forbids&moves != 0 && outlasts {
			hold = &d.Holds[i]
		}
	}
	return free, hold
}

// narrowSaving is one that clears the thresholds, but not twice over as leaving on-demand must.
func (d Decision) narrowSaving() (Choice, *Hold) {
	if d.IsProvisioned() || d.Choice.Motive != "" || d.Choice.Held != nil || d.RulesOut(analyzer.Provisioned) != nil ||
		!clears(d.Thresholds, d.Now, d.Sized.Judgement) || !savingLasts(d.Now, d.Sized.Judgement) {
		return d.Choice, nil
	}
	return Choice{Judgement: d.Sized.Judgement, Motive: advice.ForSaving}, &Hold{
		Name: "narrow-saving", Title: "Too narrow to leave on-demand",
		Why: human.Say("Leaving on-demand has to save %v, because a table that is barely better off soon goes back.",
			human.Percent(d.Thresholds.ToLeaveOnDemand().MinSavingPercent/100)),
	}
}
