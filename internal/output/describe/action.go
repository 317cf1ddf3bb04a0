// Package describe puts a report's contents into words, so that the terminal, the files
// and the digests all say the same thing. Its text is plain: a caller escapes it for HTML,
// Markdown or Slack.
package describe

import (
	"slices"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/output/difference"
)

// Action says in a few words what to do about a table, as in "Switch to provisioned".
// Of several changes it names the most important; Diff lists them all.
func Action(table advice.Recommendation) string {
	switch table.Verdict {
	case advice.Change:
		label := changeLabel(table.Current, table.Recommended)
		// Prewarming for a peak to come must not hide throttling that has begun.
		if at := slices.IndexFunc(table.Findings, throttles); at >= 0 && label == changeLabels[difference.Prewarm] &&
			table.Findings[at].Cause != advice.CauseSuddenRise {
			return keepLabel(table.Findings[at:])
		}
		return label
	case advice.Keep:
		switch label := keepLabel(table.Findings); {
		case table.Snoozed() && !table.AtRisk() && !ScalingFails(table):
			return snoozed
		case label != keep:
			return label
		case slices.ContainsFunc(table.Findings, advice.Finding.IsAcceptedRisk):
			return riskAccepted
		case table.WithheldUSD > 0:
			return onHold
		case table.BlockedUSD > 0:
			return askForQuota
		default:
			return keep
		}
	default:
		return "Cannot tell"
	}
}

// SnoozedAction is the Action that a snoozed table's owner has put off.
func SnoozedAction(table advice.Recommendation) string {
	return changeLabel(table.Current, table.Snooze.Recommended)
}

var changeLabels = map[difference.Kind]string{
	difference.Prewarm:         "Prewarm",
	difference.OnDemandMaximum: "Raise on-demand maximum",
	difference.AddSchedule:     "Add a schedule",
	difference.StartScaling:    "Turn on auto scaling",
	difference.StopScaling:     "Use fixed capacity",
	difference.ChangeSchedule:  "Change the schedule",
	difference.Retune:          "Retune auto scaling",
	difference.Raise:           "Raise capacity",
	difference.Lower:           "Lower capacity",
}

func changeLabel(current, recommended analyzer.Settings) string {
	if current.Mode != recommended.Mode {
		return "Switch to " + string(recommended.Mode)
	}
	var kinds []difference.Kind
	for _, part := range recommended.Parts() {
		before, after := current.Of(part), recommended.Of(part)
		if before == nil {
			continue
		}
		if difference.InClass(current, recommended, part.Replica) {
			return "Switch to " + recommended.In(part.Replica).Class.Title()
		}
		for _, direction := range analyzer.Directions {
			if after.Get(direction).PutAgain {
				return putAgain
			}
			kinds = append(kinds, difference.Kinds(*before, *after, direction)...)
		}
	}
	switch {
	case len(kinds) == 0:
		return "Change settings"
	case slices.Min(kinds) == difference.Raise && slices.Contains(kinds, difference.Lower):
		return "Resize capacity"
	default:
		return changeLabels[slices.Min(kinds)]
	}
}
