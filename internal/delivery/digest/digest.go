// Package digest is the short message that owners read, and its formats: email, JSON and chat.
// Package news fills it in. It does no I/O, and does not import the recommender, which the Slack
// function has no use for.
package digest

import (
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/report"
)

// Schema is the version of the JSON message. Adding a field does not raise it.
const Schema = 1

// Severity is how soon a digest needs its reader. It goes by what the digest announces,
// so a risk that is already known does not page anyone a second time.
type Severity string

// The severities, highest first.
const (
	Risk Severity = "risk"
	// Warning means that something was not checked, so there may be risks that are not listed.
	Warning Severity = "warning"
	Notice  Severity = "notice"
	Info    Severity = "info"
)

// Digest is the JSON message. Its names and sentences are plain text: escape them for wherever you show them. To
// stay within 250,000 bytes in SNS's envelope, whole entries are cut from the end of Closed and then of Tables.
//
// Every other format is a function of it.
type Digest struct {
	// Schema is the format's version, 1.
	Schema      int       `json:"schema"`
	GeneratedAt time.Time `json:"generated_at"`
	// Demo means that the traffic was generated, and Complete that everything could be read.
	Demo     bool     `json:"demo"`
	Complete bool     `json:"complete"`
	Severity Severity `json:"severity"`
	// Group is set in the digest of one team, account or region.
	Group string `json:"group,omitempty"`
	// Headline and Totals cover the whole fleet or group, whatever is news.
	Headline string        `json:"headline"`
	Totals   report.Totals `json:"totals"`
	// News says why a digest after the first was sent, as in "2 new, 1 applied".
	News string `json:"news,omitempty"`
	// Scanned names the accounts and regions, or counts them if there are many.
	Scanned string `json:"scanned,omitempty"`
	// Setbacks are ten at most, and MoreSetbacks counts the rest.
	Setbacks     []Setback `json:"throttled_after_advice,omitempty"`
	MoreSetbacks int       `json:"more_throttled_after_advice,omitempty"`
	PeakPlan     *PeakPlan `json:"peak_plan,omitempty"`
	// Results add up what became of earlier advice.
	Results *report.ResultTotals `json:"result_totals,omitempty"`
	// Summary is the open and closed advice as people read it, what was cut included.
	//
	// Only JSON sets it.
	Summary []Row `json:"summary,omitempty"`
	// Tables come as risks, then savings by size, then the rest.
	Tables    []Item    `json:"tables"`
	Closed    []Closed  `json:"closed,omitempty"`
	LeftOut   LeftOut   `json:"left_out,omitzero"`
	StillOpen StillOpen `json:"still_open,omitzero"`
	// Commitments are three at most, and MoreCommitments counts the rest.
	Commitments     []Commitment `json:"commitments,omitempty"`
	MoreCommitments int          `json:"more_commitments,omitempty"`
	// Errors and Skipped each have three causes at most, and one entry for all others.
	Errors  []CauseCount `json:"errors"`
	Skipped []CauseCount `json:"skipped,omitempty"`
	// Warnings are about the delivery itself.
	Warnings   []string             `json:"warnings,omitempty"`
	Notes      []string             `json:"notes,omitempty"`
	Prices     []advice.PriceSource `json:"prices,omitempty"`
	FullReport FullReport           `json:"full_report,omitzero"`
}

// FullReport is where a run's whole report is kept.
type FullReport struct {
	// JSON and HTML are s3:// addresses, and Link opens the HTML object in AWS's console.
	JSON string `json:"json"`
	HTML string `json:"html"`
	Link string `json:"link,omitempty"`
	// Account is the one that a reader must be signed in to.
	Account string `json:"account,omitempty"`
}

// Outcome is how earlier advice ended.
type Outcome string

// The outcomes.
const (
	// Applied means that the table's settings now match the advice that was sent.
	Applied        Outcome = "applied"
	NoLongerNeeded Outcome = "no-longer-needed"
	// RiskPassed ends a risk that came with no change of settings, such as a hot key.
	RiskPassed Outcome = "risk-passed"
	Gone       Outcome = "gone"
	// Moved is for a group's digest: the table now belongs to another group, which is told of its advice.
	Moved Outcome = "moved"
)

// Closed is earlier advice that no longer stands.
type Closed struct {
	analyzer.TableID
	Label   string  `json:"label"`
	Outcome Outcome `json:"outcome"`
	// Action and SavingUSD are as they were last sent.
	Action    string  `json:"action"`
	SavingUSD float64 `json:"saving_usd"`
}

// StillOpen sums up the advice that was sent before, has not changed and is not repeated.
type StillOpen struct {
	// Tables counts them all, AtRisk those with a risk, and Savings those behind SavingUSD.
	Tables    int     `json:"tables"`
	Savings   int     `json:"savings"`
	SavingUSD float64 `json:"saving_usd"`
	AtRisk    int     `json:"at_risk"`
	// Examples name the first few tables at risk.
	Examples []string `json:"examples,omitempty"`
}

// Warn tells the reader of a fault in the delivery.
func (d *Digest) Warn(what string, cause error) {
	d.Warnings = append(d.Warnings, what+": "+Sentence(cause.Error()))
	if d.Severity != Risk {
		d.Severity = Warning
	}
}

// Commitment is one region's advice on reserved capacity and Savings Plans.
type Commitment struct {
	Region  string `json:"region"`
	Account string `json:"account,omitempty"`
	Status  Status `json:"status"`
	Summary string `json:"summary"`
}

// CauseCount counts the failures, or the skipped tables, that have one cause.
type CauseCount struct {
	Message  string   `json:"message"`
	Count    int      `json:"count"`
	Examples []string `json:"examples,omitempty"`
}
