package digest

import (
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/report"
)

// Status is why an item is in this digest.
type Status string

// The statuses.
const (
	New      Status = "new"
	Changed  Status = "changed"
	Reminder Status = "reminder"
	// Withdrawn is for commitments. A table whose advice has ended is Closed.
	Withdrawn Status = "withdrawn"
)

// Item is the advice for one table. Its Reason, NotBefore, WithheldUSD and other fields that the report's tables
// have mean the same.
type Item struct {
	analyzer.TableID
	// Label is the name, with what tells it from tables elsewhere.
	Label   string         `json:"label"`
	Group   report.Heading `json:"group"`
	Status  Status         `json:"status"`
	Verdict advice.Verdict `json:"verdict"`
	Motive  advice.Motive  `json:"motive,omitempty"`
	// Action says what to do, and Changes the first ten settings, from what to what.
	Action  string   `json:"action"`
	Changes []string `json:"changes,omitempty"`
	Reason  string   `json:"reason"`
	// Rationale is Reason without the part that repeats a risk. It is absent if no part does.
	Rationale  *string           `json:"rationale,omitempty"`
	Confidence advice.Confidence `json:"confidence,omitempty"`
	NotBefore  time.Time         `json:"not_before,omitzero"`
	// Current and Recommended are absent if the table, its indexes and their replicas number over 21.
	Current     *analyzer.Settings `json:"current,omitempty"`
	Recommended *analyzer.Settings `json:"recommended,omitempty"`
	MonthlyUSD  *advice.Costs      `json:"monthly_usd,omitempty"`
	WithheldUSD float64            `json:"withheld_usd,omitempty"`
	Hold        *advice.Hold       `json:"hold,omitempty"`
	Waste       []advice.Waste     `json:"waste,omitempty"`
	// WaitsFor names other groups whose changes must come first.
	WaitsFor []string `json:"waits_for,omitempty"`
	// Findings are the first four risks and notices, and MoreFindings counts the others.
	Findings     []advice.Finding `json:"findings"`
	MoreFindings int              `json:"more_findings,omitempty"`
	// OpenSince is when this table's advice was first sent.
	OpenSince time.Time `json:"open_since"`
}

func (item Item) saving() float64 {
	if item.MonthlyUSD == nil {
		return 0
	}
	return item.MonthlyUSD.Saving
}
