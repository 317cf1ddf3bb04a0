package digest

import (
	"time"

	"tablefit/internal/report"
)

// Commitment is one region's advice on reserved capacity and Savings Plans.
type Commitment struct {
	Region  string `json:"region"`
	Status  Status `json:"status"`
	Summary string `json:"summary"`
}

// Offer is a commitment as it was last sent.
type Offer struct {
	Region string    `json:"region"`
	SentAt time.Time `json:"sent_at"`
}

func (c *comparison) compareCommitments(sent []Offer, _ report.Report, remind bool) ([]Offer, bool) {
	return sent, remind
}
