package awssource

import (
	"time"

	"tablefit/analyzer"
	"tablefit/internal/owner"
)

// Options say what to read. The zero value reads both services in the account and region
// of the credentials, and needs only Now.
type Options struct {
	// Days is the analysis window: 14 if zero, and 63 at most.
	Days int
	// LookBackDays is how far hourly data reaches: 63 if zero, and never less than Days.
	LookBackDays int
	// Services is both if empty.
	Services []analyzer.Service
	// Regions is the configured region if empty.
	Regions []string
	// Accounts is the account of the credentials if empty, unless Organization is set.
	Accounts []string
	// Organization adds every active account of the caller's AWS Organization.
	Organization bool
	// RoleName is assumed in every account but the caller's own. It may start with a path.
	RoleName   string
	ExternalID string
	Filter     owner.Filter
	// QuotaShare is the part of CloudWatch's point quota to use, up to 1: 0.8 if zero.
	QuotaShare float64
	// Now is the moment of the scan. Every worker of one run must be given the same.
	Now time.Time
}
