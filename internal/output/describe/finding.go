package describe

import (
	"cmp"
	"slices"
	"strings"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/output/difference"
)

// riskKinds is all that the outputs know about each kind of risk. A kind needs no row: it is
// then labelled "Review the risk".
var riskKinds = map[advice.Kind]struct {
	action string
	// throttles means that requests are being refused already.
	throttles bool
}{
	advice.KindHotKey:     {action: "Spread a hot key", throttles: true},
	advice.KindThrottling: {action: "Look into throttling", throttles: true},
	advice.KindScaling:    {action: RepairScaling},
	advice.KindQuota:      {action: AskForQuota},
	advice.KindPrewarm:    {action: changeLabels[difference.Prewarm]},
}

// The actions that the summaries treat apart.
const (
	RepairScaling = "Repair auto scaling"
	AskForQuota   = "Ask for more quota"
	Keep          = "Keep"
	Snoozed       = "Snoozed"
	onHold        = "On hold"
	riskAccepted  = "Risk accepted"
	putAgain      = "Put scaling policy again"
)

// Task is an action as a list of what to do has it, where a table that is to stay as it is has a notice.
func Task(action string) string {
	if slices.Contains([]string{Keep, Snoozed, onHold, riskAccepted}, action) {
		return "Read the notice"
	}
	return action
}

// Repairs reports whether an action leaves no faulty auto scaling behind.
func Repairs(action string) bool {
	return action == RepairScaling || action == putAgain || action == "Switch to "+string(analyzer.OnDemand)
}

// SetsTask reports whether a finding belongs in a list of what to do. Waste, holds and accepted risks are listed apart.
func SetsTask(finding advice.Finding, hold *advice.Hold) bool {
	return finding.Severity != advice.Info && finding.Kind != advice.KindIdle && !finding.IsAcceptedRisk() &&
		(hold == nil || hold.Reason != Finding(finding))
}

// Accepted labels a risk that the owner has accepted.
func Accepted(finding advice.Finding) string {
	return riskAccepted + " until " + human.Date(finding.AcceptedUntil)
}

// causeActions are more exact than the action of a risk's kind, so they come first.
var causeActions = map[advice.Cause]string{
	advice.CauseOnDemandMax:   changeLabels[difference.OnDemandMaximum],
	advice.CauseHotKeyOrBurst: "Look into throttling",
	advice.CauseConnection:    "Open more connections",
}

// Finding gives what was found, and what to do about it.
func Finding(finding advice.Finding) string {
	return strings.TrimSpace(finding.Summary + " " + finding.Remedy)
}

// Throttles reports whether a table is at risk from throttling that has begun.
func Throttles(table advice.Recommendation) bool {
	return slices.ContainsFunc(table.Findings, throttles)
}

func throttles(finding advice.Finding) bool {
	return finding.IsOpenRisk() && IsThrottling(finding)
}

// IsThrottling reports whether a finding is a risk, accepted or not, from throttling that has begun.
func IsThrottling(finding advice.Finding) bool {
	return finding.Severity == advice.Risk && riskKinds[finding.Kind].throttles
}

// ScalingFails reports whether auto scaling fails or does not act, though nothing has come of it yet.
func ScalingFails(table advice.Recommendation) bool {
	return slices.ContainsFunc(table.Findings, IsScalingNotice)
}

// IsScalingNotice is the finding behind ScalingFails.
func IsScalingNotice(finding advice.Finding) bool {
	return finding.Severity == advice.Notice && finding.Kind == advice.KindScaling
}

// keepLabel covers a table whose settings stay, but whose owner may still have to act.
func keepLabel(findings []advice.Finding) string {
	for _, finding := range findings {
		if finding.IsOpenRisk() {
			return cmp.Or(causeActions[finding.Cause], riskKinds[finding.Kind].action, "Review the risk")
		}
	}
	for _, finding := range findings {
		switch {
		case finding.Severity != advice.Notice:
		case finding.Kind == advice.KindScaling:
			return RepairScaling
		case finding.Kind != advice.KindIdle:
		case finding.Index != "":
			return "Review idle index"
		default:
			return "Review idle table"
		}
	}
	return Keep
}

// Uncured is what to do about throttling that a table's change, being only for a saving, leaves as it is. It is
// empty if there is none.
func Uncured(motive advice.Motive, findings []advice.Finding) string {
	if at := slices.IndexFunc(findings, throttles); at >= 0 && motive == advice.ForSaving {
		return keepLabel(findings[at:])
	}
	return ""
}
