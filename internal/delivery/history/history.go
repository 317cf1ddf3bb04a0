// Package history is the stored record of what a topic has been sent, and the rules for when
// advice differs enough from that record to be news. It does no I/O.
package history

import (
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/output/describe"
)

// History is what one topic has been told. It is stored between runs, so a field here, or in
// a type that it holds, never changes its name or meaning.
type History struct {
	// ScannedAt is the time of the last report, and SentAt that of the last one sent.
	ScannedAt   time.Time    `json:"scanned_at"`
	SentAt      time.Time    `json:"sent_at"`
	Coverage    Coverage     `json:"coverage"`
	Open        []Advice     `json:"open,omitempty"`
	Commitments []Commitment `json:"commitments,omitempty"`
	Setbacks    []Setback    `json:"throttled_after_advice,omitempty"`
}

// Coverage is how much the last scan could read. It is empty before the first.
type Coverage string

// The kinds of coverage.
const (
	AllRead    Coverage = "complete"
	PartlyRead Coverage = "incomplete"
	NoTables   Coverage = "no-tables"
)

// Advice is one table's advice as it was last sent. Drift is measured from here, not from
// the last scan, so that many small moves add up to news.
type Advice struct {
	analyzer.TableID
	OpenSince time.Time `json:"open_since"`
	SentAt    time.Time `json:"sent_at"`
	Action    string    `json:"action"`
	SavingUSD float64   `json:"saving_usd,omitempty"`
	// WithheldUSD is the saving that a hold kept back.
	WithheldUSD float64 `json:"withheld_usd,omitempty"`
	// Change is nil if the settings were to stay.
	Change   *Change   `json:"change,omitempty"`
	Findings []Finding `json:"findings,omitempty"`
}

// Finding identifies a finding. It leaves out the text, because the figures in that drift.
type Finding struct {
	Kind advice.Kind `json:"kind"`
	analyzer.Part
	Direction analyzer.Direction `json:"direction,omitempty"`
	Cause     advice.Cause       `json:"cause,omitempty"`
	Risk      bool               `json:"risk,omitempty"`
	// WarmTarget is the rate that a prewarming plan aims at.
	WarmTarget int `json:"warm_target,omitempty"`
}

// AdviceOf is what there is to say about a table. It is Empty if that is nothing.
func AdviceOf(table advice.Recommendation, now time.Time) Advice {
	advised := Advice{
		TableID: table.TableID, OpenSince: now, SentAt: now, Action: describe.Action(table), SavingUSD: table.Saving(),
		WithheldUSD: table.WithheldUSD,
	}
	if table.Verdict == advice.Change {
		advised.Change = new(ChangeOf(table.Current, table.Recommended))
	}
	for _, finding := range table.Findings {
		// A notice that only describes the change is news only if the change is.
		if finding.Severity == advice.Info ||
			finding.Severity == advice.Notice && finding.Kind.DescribesChange() {
			continue
		}
		sent := Finding{
			Kind: finding.Kind, Part: finding.Part, Direction: finding.Direction, Cause: finding.Cause,
			Risk: finding.IsOpenRisk(),
		}
		if finding.Plan != nil {
			sent.WarmTarget = finding.Plan.Target
		}
		advised.Findings = append(advised.Findings, sent)
	}
	return advised
}

// Empty reports whether there is no change, no finding and nothing withheld.
func (a Advice) Empty() bool {
	return a.Change == nil && len(a.Findings) == 0 && a.WithheldUSD == 0
}

// AtRisk reports whether any finding is a risk.
func (a Advice) AtRisk() bool {
	return slices.ContainsFunc(a.Findings, func(f Finding) bool { return f.Risk })
}

// covers reports whether a reader who was sent this finding knows of the other too.
func (f Finding) covers(other Finding) bool {
	return f.Kind == other.Kind && f.Part == other.Part && f.Direction == other.Direction && f.Cause == other.Cause &&
		(f.Risk || !other.Risk) && (other.WarmTarget <= f.WarmTarget || drift.allows(f.WarmTarget, other.WarmTarget))
}

// withheldGrowth is the factor by which a withheld saving has to grow to be news again.
const withheldGrowth = 2

// DiffersFrom reports whether this advice is news to a reader who has had sent.
func (a Advice) DiffersFrom(sent Advice) bool {
	if a.Change != nil && (sent.Change == nil || a.Change.movedFrom(*sent.Change)) ||
		a.WithheldUSD > withheldGrowth*sent.WithheldUSD {
		return true
	}
	return slices.ContainsFunc(a.Findings, func(finding Finding) bool { return !sent.covers(finding) })
}

func (a Advice) covers(finding Finding) bool {
	return slices.ContainsFunc(a.Findings, func(known Finding) bool { return known.covers(finding) })
}

// MergedWith keeps what was sent about a table that has since been read only in part. Without
// that, it would never be closed, or would be announced again as news.
func (a Advice) MergedWith(sent Advice) Advice {
	if a.Change == nil && sent.Change != nil {
		a.Change, a.Action, a.SavingUSD = sent.Change, sent.Action, sent.SavingUSD
	}
	a.WithheldUSD = max(a.WithheldUSD, sent.WithheldUSD)
	for _, finding := range sent.Findings {
		if !a.covers(finding) {
			a.Findings = append(a.Findings, finding)
		}
	}
	return a
}

// WithoutPastRisks forgets the risks that have passed, so that their return is news. Notices
// are kept: one that comes and goes near its threshold is not worth a message each time.
func (a Advice) WithoutPastRisks(now Advice) Advice {
	a.Findings = slices.Clone(a.Findings)
	for i, known := range a.Findings {
		a.Findings[i].Risk = slices.ContainsFunc(now.Findings, func(f Finding) bool {
			return f.Risk && known.covers(f)
		})
	}
	return a
}

// WantsPrewarming reports whether any finding has a prewarming plan.
func (a Advice) WantsPrewarming() bool {
	return slices.ContainsFunc(a.Findings, func(f Finding) bool { return f.WarmTarget > 0 })
}

// Prewarmed reports whether the advice had prewarming plans, and settings now meet them all.
func (a Advice) Prewarmed(settings analyzer.Settings) bool {
	for _, finding := range a.Findings {
		if finding.WarmTarget > 0 && !reaches(warmOf(settings, finding.Part, finding.Direction), finding.WarmTarget) {
			return false
		}
	}
	return a.WantsPrewarming()
}

// Setback is the throttling after applied advice that was last sent for a table.
type Setback struct {
	analyzer.TableID
	// Last is the time of the latest throttling that was sent.
	Last   time.Time `json:"last"`
	SentAt time.Time `json:"sent_at"`
}
