package advice

import (
	"slices"

	"tablefit/analyzer"
)

// Result is what a check makes of a change.
type Result string

// The results.
const (
	Pass     Result = "pass"
	Warn     Result = "warn"
	NotKnown Result = "unknown"
	Fail     Result = "fail"
)

// Gravity orders results: a certain failure outranks a doubt, and a doubt a warning.
func (r Result) Gravity() int {
	return slices.Index([]Result{Pass, Warn, NotKnown, Fail}, r)
}

// Remark is one thing that a check found. One that passes only informs.
type Remark struct {
	Result  Result `json:"result"`
	Message string `json:"message"`
}

// Review is a proposal set against a table's traffic and its current settings.
// A figure that could not be worked out is nil.
type Review struct {
	Remarks    []Remark      `json:"findings"`
	MonthlyUSD ProposedCosts `json:"monthly_usd"`
	// Refused is under the proposal, and CurrentRefused under the current settings.
	Refused        RefusedShares  `json:"refused"`
	CurrentRefused RefusedShares  `json:"current_refused"`
	Episodes       []Episode      `json:"episodes"`
	Stresses       []FailedStress `json:"stresses"`
	Window         Window         `json:"window,omitzero"`
	// HigherPeaks are the sum of each part's highest capacity in the replay, in the regions where
	// that is more than today.
	HigherPeaks analyzer.PerDirection[map[string]int] `json:"-"`
}

// ProposedCosts are dollars a month.
type ProposedCosts struct {
	// Current and Proposed cover throughput and scaling alarms.
	Current  *float64 `json:"current"`
	Proposed *float64 `json:"proposed"`

	// CurrentStorage and ProposedStorage are given only if the table class changes.
	CurrentStorage  float64 `json:"current_storage,omitempty"`
	ProposedStorage float64 `json:"proposed_storage,omitempty"`
}

// RefusedShares are the shares of Read and Write demand that a replay refused, over all parts.
type RefusedShares struct {
	Read  *float64 `json:"read"`
	Write *float64 `json:"write"`
}

// Episode is a stretch in which one part would have refused reads or writes.
type Episode struct {
	analyzer.Part
	Direction analyzer.Direction `json:"direction"`
	analyzer.Episode
}

// FailedStress is a stress that one part's reads or writes would not survive.
type FailedStress struct {
	analyzer.Part
	Direction analyzer.Direction `json:"direction"`
	// Stress completes "it would not survive ...".
	Stress string `json:"stress"`
	// Refused is the share of demand refused, for a stress that is replayed.
	Refused float64 `json:"refused,omitempty"`
}
