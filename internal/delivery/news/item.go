package news

import (
	"encoding/json"
	"time"

	"tablefit/advice"
	"tablefit/human"
	"tablefit/internal/delivery/digest"
	"tablefit/internal/output/describe"
	"tablefit/internal/report"
)

// These bound one item, so that no table can crowd out all the others.
const (
	maxChanges  = 10
	maxFindings = 4
	// A table with 20 indexes has 21 parts in each of its regions.
	maxPartsWithSettings = 21
	// A name has at most 255 characters, and an account and a region may follow it.
	maxLabelRunes = 300
)

func newItem(table advice.Recommendation, label string, status digest.Status, since time.Time) digest.Item {
	item := digest.Item{
		TableID: table.TableID, Label: label, Group: report.HeadingOf(table), Status: status, OpenSince: since,
		Verdict: table.Verdict, Motive: table.Motive, Confidence: table.Confidence,
		Reason: digest.Sentence(table.Reason), Action: describe.Action(table), NotBefore: table.NotBefore,
		MonthlyUSD: table.MonthlyUSD, WithheldUSD: table.WithheldUSD, Hold: table.Hold, Waste: table.Waste,
		Changes:  firstOf(describe.Changes(table.Current, table.Recommended), maxChanges, "change"),
		Findings: []advice.Finding{},
	}
	if rationale := table.Rationale(); rationale != table.Reason {
		item.Rationale = new(digest.Sentence(rationale))
	}
	if len(table.Current.Parts()) <= maxPartsWithSettings {
		item.Current, item.Recommended = &table.Current, &table.Recommended
	}
	for _, finding := range table.Findings {
		switch {
		case finding.Severity == advice.Info:
		case len(item.Findings) == maxFindings:
			item.MoreFindings++
		default:
			item.Findings = append(item.Findings, newFinding(finding))
		}
	}
	return item
}

// newFinding leaves out the figures that only the report's plan for a peak needs.
func newFinding(finding advice.Finding) advice.Finding {
	finding.Summary, finding.Remedy = digest.Sentence(finding.Summary), digest.Sentence(finding.Remedy)
	finding.QuotaToRequest, finding.OneOffUSD = 0, 0
	if _, err := json.Marshal(finding.Plan); err != nil {
		// A plan that cannot be encoded must not hold back its risk. Storing the report fails on it.
		finding.Plan = nil
	}
	return finding
}

func label(text string) string {
	return digest.Clip(human.Line(text), maxLabelRunes)
}

// firstOf keeps the first lines, and counts the others in one more.
func firstOf(lines []string, limit int, noun string) []string {
	var kept []string
	for _, line := range lines[:min(len(lines), limit)] {
		kept = append(kept, digest.Sentence(line))
	}
	if len(lines) > limit {
		kept = append(kept, digest.MoreInReport(len(lines)-limit, noun))
	}
	return kept
}
