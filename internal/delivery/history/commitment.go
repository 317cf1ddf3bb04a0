package history

import (
	"time"

	"tablefit/advice"
)

// Commitment is a commitment as it was last sent.
type Commitment struct {
	Region  string    `json:"region"`
	Account string    `json:"account,omitempty"`
	SentAt  time.Time `json:"sent_at"`
	// ReservedUnits are the reads and writes of the shortest term that pays.
	ReservedUnits int `json:"reserved_units,omitempty"`
	// PlanUSD is what the Savings Plan commits to in a month.
	PlanUSD int `json:"savings_plan_usd,omitempty"`
}

// CommitmentOf is what to record of a commitment that is sent now.
func CommitmentOf(commitment advice.Commitment, now time.Time) Commitment {
	sent := Commitment{Region: commitment.Region, Account: commitment.Account, SentAt: now}
	if len(commitment.Reserved) > 0 {
		sent.ReservedUnits = commitment.Reserved[0].Units.Read + commitment.Reserved[0].Units.Write
	}
	if commitment.SavingsPlan != nil {
		sent.PlanUSD = int(commitment.SavingsPlan.HourlyUSD * advice.HoursPerMonth)
	}
	return sent
}

// IsFor reports whether both are for the same region and account.
func (c Commitment) IsFor(commitment advice.Commitment) bool {
	return c.Region == commitment.Region && c.Account == commitment.Account
}

// MovedFrom reports whether the size differs enough from what was sent to be news.
func (c Commitment) MovedFrom(sent Commitment) bool {
	blocks := tolerance{ratio: drift.ratio, units: advice.ReservedBlock}
	return !blocks.allows(c.ReservedUnits, sent.ReservedUnits) || !drift.allows(c.PlanUSD, sent.PlanUSD)
}
