package recommender

import "slices"

// Withheld is the choice that there would be without the holds, and the hold that keeps it back for longest. That
// is nil if they keep back no saving.
func (d Decision) Withheld() (free Choice, hold *Hold) {
	first := d.Holds.Find(func(h Hold) bool { return h.Title != "" })
	if first == nil {
		return d.Choice, nil
	}
	// A bar comes last, and is lifted only if it is alone, since it will still stand when the others have gone.
	lifted := func(h Hold) bool { return h.Title != "" && (h.bar == nil || first.bar != nil) }
	unheld := d
	unheld.Profile = new(*d.Profile)
	unheld.Holds, unheld.PinnedMode = slices.DeleteFunc(slices.Clone(d.Holds), lifted), ""
	if d.Holds.Forbidding(sizing) != nil {
		unheld.Sized = unheld.Size()
	}
	if free = unheld.choose(); !saves(d.Choice.Judgement, free.Judgement) {
		return d.Choice, nil
	}
	moves := d.moveTo(free.Judgement)
	if free.Settings.Class != d.Choice.Settings.Class {
		moves |= ToOtherClass
	}
	for i, h := range d.Holds {
		outlasts := hold == nil || !hold.Until.IsZero() && (h.Until.IsZero() || h.Until.After(hold.Until))
		if lifted(h) && h.Forbids&moves != 0 && outlasts {
			hold = &d.Holds[i]
		}
	}
	return free, hold
}
