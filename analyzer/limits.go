package analyzer

import "cmp"

// Limits are the rules in which the two services differ.
type Limits struct {
	// DefaultQuotas apply where AWS does not report the account's own.
	DefaultQuotas Quotas
	// NewTableServes is what a new on-demand table serves at once, in units per second.
	NewTableServes PerDirection[int]
	// OnDemandSwitchesPerDay is how often a table may go on-demand in a rolling 24 hours.
	OnDemandSwitchesPerDay int
	// Classes are the table classes on offer.
	Classes []Class
	// RegionsWithoutScaling have no auto scaling for this service.
	RegionsWithoutScaling []string
}

// Limits returns the service's rules.
func (s Service) Limits() Limits {
	limits := Limits{
		DefaultQuotas: Quotas{
			Table:   PerDirection[int]{Read: 40_000, Write: 40_000},
			Account: PerDirection[int]{Read: 80_000, Write: 80_000},
		},
		NewTableServes:         PerDirection[int]{Read: 12_000, Write: 4_000},
		OnDemandSwitchesPerDay: 4,
		Classes:                []Class{Standard, StandardIA},
	}
	if s == Keyspaces {
		limits.OnDemandSwitchesPerDay = 1
		limits.Classes = []Class{Standard}
		limits.RegionsWithoutScaling = []string{"me-central-1"}
	}
	return limits
}

// OrDefault fills the quotas that AWS did not report with the service's defaults.
func (q Quotas) OrDefault(service Service) Quotas {
	defaults := service.Limits().DefaultQuotas
	for _, direction := range Directions {
		*q.Table.At(direction) = cmp.Or(q.Table.Get(direction), defaults.Table.Get(direction))
		*q.Account.At(direction) = cmp.Or(q.Account.Get(direction), defaults.Account.Get(direction))
	}
	return q
}
