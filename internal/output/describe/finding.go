package describe

import (
	"cmp"
	"slices"
	"strings"

	"tablefit/advice"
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
	advice.KindQuota:      {action: askForQuota},
	advice.KindPrewarm:    {action: changeLabels[difference.Prewarm]},
}

// The actions that the summaries treat apart.
const (
	RepairScaling = "Repair auto scaling"
	askForQuota   = "Ask for more quota"
	keep          = "Keep"
	snoozed       = "Snoozed"
	onHold        = "On hold"
	riskAccepted  = "Risk accepted"
	putAgain      = "Put scaling policy again"
)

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
	return slices.ContainsFunc(table.Findings, isScalingNotice)
}

func isScalingNotice(finding advice.Finding) bool {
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
	return keep
}
