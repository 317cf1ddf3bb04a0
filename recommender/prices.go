package recommender

import "tablefit/analyzer"

// Prices are the US dollar rates of one service, region and table class.
type Prices struct {
	// RequestUnit is the on-demand price of one unit.
	RequestUnit analyzer.PerDirection[float64]
	// UnitHour is the price of one provisioned unit for an hour.
	UnitHour analyzer.PerDirection[float64]
	// The write rates of a table that has replicas. Index writes stay ordinary ones.
	ReplicatedRequestUnit, ReplicatedUnitHour float64
	StorageGBMonth                            float64
	// AlarmMonth is the price of one of the CloudWatch alarms that auto scaling creates.
	AlarmMonth float64
	// Reserved lists the terms on sale, if any.
	Reserved []ReservedTerm
	Source   PriceSource
}

// alarmsPerPolicy are created by target tracking for each part and direction.
const alarmsPerPolicy = 4

// PolicyMonth is the monthly cost of one scaling policy's alarms.
func (p Prices) PolicyMonth() float64 {
	return alarmsPerPolicy * p.AlarmMonth
}

// ReservedTerm is the price of one reserved unit.
type ReservedTerm struct {
	Years           int
	Upfront, Hourly analyzer.PerDirection[float64]
}

// PriceBook looks up rates. A missing rate is an error, never zero or another region's.
// It is safe for concurrent use.
type PriceBook interface {
	Prices(service analyzer.Service, region string, class analyzer.Class) (Prices, error)
}
