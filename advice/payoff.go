package advice

import "time"

// Payoff is what has come of a change since it was applied.
type Payoff struct {
	// AppliedAt is when the change was made. Where the record cannot date it, AppliedAfter is set
	// too, and it was made between the two.
	AppliedAt    time.Time `json:"applied_at,omitzero"`
	AppliedAfter time.Time `json:"applied_after,omitzero"`
	// Realised is nil where the saving cannot be told.
	Realised *Realised `json:"realised,omitempty"`
	// Throttling is nil where throttle events were not recorded, or no time has passed.
	Throttling *ThrottlingSince `json:"throttling,omitempty"`
	// Note is a sentence or two on what could not be told.
	Note string `json:"note,omitempty"`
}

// Realised is what the earlier settings would have cost, less what was recorded, in US dollars.
type Realised struct {
	// Hours were counted between From and To. They are fewer than that span if a run was missed.
	From  time.Time `json:"from"`
	To    time.Time `json:"to"`
	Hours int       `json:"hours"`
	// USD is for those hours.
	USD float64 `json:"usd"`
	// MonthlyUSD is the same for a month of 730 hours, to set against the promise.
	MonthlyUSD float64 `json:"monthly_usd"`
}

// ThrottlingSince counts the throttle Events that follow a change, within the analysis window.
type ThrottlingSince struct {
	Events int `json:"events"`
	// Last is when the latest were. Windows overlap, so throttling is news only if this has moved on.
	Last time.Time `json:"last,omitzero"`
	// Cause is that of most of them.
	Cause Cause `json:"cause,omitempty"`
	// Risk means that they are as many as make any throttling a risk.
	Risk bool `json:"risk,omitempty"`
}

// Throttled reports whether the table has throttled since the change, enough to lead a report.
func (p Payoff) Throttled() bool {
	return p.Throttling != nil && p.Throttling.Risk
}
