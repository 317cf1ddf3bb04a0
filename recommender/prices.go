package recommender

import (
	"cmp"
	"fmt"

	"tablefit/advice"
	"tablefit/analyzer"
)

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
	Source   advice.PriceSource
}

// AlarmsPerPolicy are created by target tracking for each part and direction.
const AlarmsPerPolicy = 4

// PolicyMonth is the monthly cost of one scaling policy's alarms.
func (p Prices) PolicyMonth() float64 {
	return AlarmsPerPolicy * p.AlarmMonth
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

const (
	// SecondsPerMonth is AWS's pricing month.
	SecondsPerMonth = advice.HoursPerMonth * 3600
	// ConfigUSDPerEvent is because each scaling event replaces a policy's alarms, which AWS Config records as
	// eight items at $0.003.
	ConfigUSDPerEvent = 8 * 0.003
	bytesPerGB        = 1 << 30
)

// Rates are the prices that apply to one dimension in one table class.
type Rates struct {
	RequestUnit, UnitHour float64
	// WarmUnit is the one-off price of a unit of warm throughput.
	WarmUnit                    float64
	PolicyMonth, StorageGBMonth float64
}

// ClassRates has the classes that are on offer.
type ClassRates map[analyzer.Class]Rates

// RatesOf fails without the prices of the current class or of Standard, which prewarming
// is charged at. Any other class without prices is just not offered.
func RatesOf(table analyzer.Table, part analyzer.Part, direction analyzer.Direction, book PriceBook) (ClassRates, error) {
	byClass := ClassRates{}
	for _, class := range table.Service.Limits().Classes {
		prices, err := book.Prices(table.Service, table.RegionOf(part), class)
		if err != nil && (class == analyzer.Standard || class == table.Settings.ClassOf(part)) {
			return nil, fmt.Errorf("cannot price the table: %w", err)
		} else if err != nil {
			continue
		}
		r := Rates{
			RequestUnit: prices.RequestUnit.Get(direction), UnitHour: prices.UnitHour.Get(direction),
			PolicyMonth: prices.PolicyMonth(), StorageGBMonth: prices.StorageGBMonth,
		}
		r.WarmUnit = cmp.Or(byClass[analyzer.Standard].WarmUnit, r.UnitHour)
		if billsAsReplicated(table, part, direction) {
			r.RequestUnit, r.UnitHour = prices.ReplicatedRequestUnit, prices.ReplicatedUnitHour
		}
		byClass[class] = r
	}
	return byClass, nil
}

// billsAsReplicated is false for Keyspaces and for indexes, whose writes are billed as ordinary ones in each region.
func billsAsReplicated(table analyzer.Table, part analyzer.Part, direction analyzer.Direction) bool {
	return table.Service == analyzer.DynamoDB && len(table.Settings.Replicas) > 0 &&
		part.Index == "" && direction == analyzer.Write
}

// RatesIn are those of the dimension's class in some settings.
func (d *Dimension) RatesIn(settings analyzer.Settings) Rates {
	return d.rates[settings.ClassOf(d.Part)]
}

// IsPriced reports whether a class is on offer.
func (d *Dimension) IsPriced(class analyzer.Class) bool {
	_, priced := d.rates[class]
	return priced
}

// OnDemandMonth is the cost of a steady rate.
func (r Rates) OnDemandMonth(rate float64) float64 {
	return rate * SecondsPerMonth * r.RequestUnit
}

// UnitMonth is the cost of one provisioned unit.
func (r Rates) UnitMonth() float64 {
	return r.UnitHour * advice.HoursPerMonth
}

// ProvisionedMonth is the cost of some mean units under a capacity, with its policy's alarms.
func (r Rates) ProvisionedMonth(units float64, capacity analyzer.Capacity) float64 {
	if capacity.Target == 0 {
		return units * r.UnitMonth()
	}
	return units*r.UnitMonth() + r.PolicyMonth
}
