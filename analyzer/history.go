package analyzer

import "time"

const (
	// HistorySpan is how much traffic is replayed: a month, and a few days for a monthly job to slip by.
	HistorySpan = 5 * Week
	// DetailStep is the finest step at which CloudWatch keeps the look-back.
	DetailStep = 5 * time.Minute
)
