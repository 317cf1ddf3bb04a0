package digest

import (
	"strings"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
)

// Setback is a table that has throttled since advice was applied to it.
type Setback struct {
	analyzer.TableID
	Label string `json:"label"`
	// Action is the advice that was applied.
	Action string `json:"action"`
	// Events counts the throttling since, Last is the latest, and Cause is that of most.
	Events int          `json:"events"`
	Last   time.Time    `json:"last"`
	Cause  advice.Cause `json:"cause,omitempty"`
	// WayBack says what to change, from what to what, to undo the advice.
	WayBack []string `json:"way_back"`
}

// PeakPlan is the start of the checklist for announced peaks, in words.
type PeakPlan struct {
	Summary string `json:"summary"`
	// Steps are the next four, and MoreSteps counts the rest.
	Steps     []string `json:"steps"`
	MoreSteps int      `json:"more_steps,omitempty"`
}

func (l layout) setbacks() []string {
	var lines, others []string
	for i, setback := range l.Setbacks {
		if i >= l.room.extras {
			others = append(others, setback.Label)
			continue
		}
		text := human.Count(setback.Events, "request") + ` throttled since "` + setback.Action + `", last on ` +
			human.Time(setback.Last)
		lines = append(lines, "• "+l.name(setback.Label)+": "+l.text(text+". "+setback.wayBack()))
	}
	if len(others) > 0 {
		lines = append(lines, "• The full report has the way back for "+l.some(others, len(others)+l.MoreSetbacks)+".")
	}
	return lines
}

func (s Setback) wayBack() string {
	switch {
	case len(s.WayBack) == 0:
		return "Its earlier settings are in the full report."
	case len(s.WayBack) > maxChangesShown:
		return "The way back starts with " + s.WayBack[0] + ". The rest of it is in the full report."
	default:
		return "The way back: " + strings.Join(s.WayBack, "; ") + "."
	}
}

func (l layout) peakSteps() []string {
	plan := l.PeakPlan
	if plan == nil {
		return nil
	}
	lines, shown := []string{l.text(plan.Summary)}, min(len(plan.Steps), l.room.extras)
	for _, step := range plan.Steps[:shown] {
		lines = append(lines, "• "+l.text(step))
	}
	if more := len(plan.Steps) - shown + plan.MoreSteps; more > 0 {
		lines = append(lines, MoreInReport(more, "step"))
	}
	return lines
}
