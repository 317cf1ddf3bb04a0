package describe

import (
	"slices"

	"tablefit/advice"
	"tablefit/analyzer"
)

// Urgency orders what there is to do.
type Urgency int

// The urgencies, highest first.
const (
	Throttling Urgency = iota
	AtRisk
	ScalingFault
	Change
	Notice
)

// UrgencyOf is that of a table's Action.
func UrgencyOf(table advice.Recommendation) Urgency {
	switch {
	case Throttles(table):
		return Throttling
	case table.AtRisk():
		return AtRisk
	case table.Verdict == advice.Change:
		return Change
	case ScalingFails(table):
		return ScalingFault
	default:
		return Notice
	}
}

// Task is one thing to do about a table.
type Task struct {
	Urgency Urgency
	Action  string
	// Changes marks the task that is the table's change, and so has its saving.
	Changes bool
	// Finding calls for the task. It is nil for a change that answers no risk.
	Finding *advice.Finding
}

// Tasks are a table's Action, and whatever that leaves undone. Every summary is made of them.
func Tasks(table advice.Recommendation, action string) (tasks []Task) {
	findings := slices.DeleteFunc(slices.Clone(table.Findings), func(f advice.Finding) bool { return !setsTask(f, table.Hold) })
	own := Task{Urgency: UrgencyOf(table), Action: action, Changes: table.Verdict == advice.Change}
	if !own.Changes && len(findings) == 0 {
		return nil
	}
	if !own.Changes || table.AtRisk() {
		own.Finding = &findings[0]
	}
	if !own.Changes && action != askForQuota {
		if own.Action = keepLabel(findings); own.Action == keep {
			own.Action = "Read the notice"
		}
	}
	// A change that is only for a saving cures no throttling.
	if at := slices.IndexFunc(findings, throttles); at >= 0 && table.Motive == advice.ForSaving {
		tasks = append(tasks, Task{Urgency: Throttling, Action: keepLabel(findings[at:]), Finding: &findings[at]})
		own.Urgency, own.Finding = Change, nil
	}
	repairs := []string{RepairScaling, putAgain, "Switch to " + string(analyzer.OnDemand)}
	switch at := slices.IndexFunc(findings, isScalingNotice); {
	case own.Urgency == ScalingFault:
		own.Action, own.Finding = RepairScaling, &findings[at]
	case at >= 0 && !slices.Contains(repairs, own.Action):
		tasks = append(tasks, Task{Urgency: ScalingFault, Action: RepairScaling, Finding: &findings[at]})
	}
	return append(tasks, own)
}

// setsTask leaves out waste, holds and accepted risks, which are listed apart.
func setsTask(finding advice.Finding, hold *advice.Hold) bool {
	return finding.IsOpenRisk() || isScalingNotice(finding) ||
		finding.Severity == advice.Notice && finding.Kind != advice.KindIdle && (hold == nil || hold.Reason != Finding(finding))
}
