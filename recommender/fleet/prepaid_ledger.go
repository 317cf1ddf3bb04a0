package fleet

import (
	"slices"
	"strings"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender"
)

// allowance is a region's free tier. It belongs to the payer, so it counts once however
// many tables and accounts there are.
type allowance struct {
	// units is the mean that is free of reads, of writes and of replicated writes, each.
	units     float64
	storageGB float64
}

func (h Holdings) allowance(region string) allowance {
	if h.NoFreeTier || strings.HasPrefix(region, "us-gov-") {
		return allowance{}
	}
	// The Price List gives the first 18,600 unit-hours of a month: 25 units for 31 days.
	return allowance{units: 18_600.0 / advice.HoursPerMonth, storageGB: 25}
}

// coverable is the part of a table's usage that a reservation or the free tier can pay for.
type coverable struct {
	units analyzer.PerDirection[byHour]
	// replicated writes and storage can be free, but not reserved.
	replicated byHour
	storageGB  float64
}

func isStandardDynamoDB(service analyzer.Service, usage advice.Usage) bool {
	return service == analyzer.DynamoDB && usage.Class != analyzer.StandardIA
}

func (g hourGrid) coverable(service analyzer.Service, usage advice.Usage) coverable {
	if !isStandardDynamoDB(service, usage) {
		return coverable{}
	}
	use := coverable{storageGB: usage.StorageGB}
	if usage.Mode == analyzer.Provisioned {
		hours := g.placeAll(usage)
		use.units, use.replicated = hours.units, hours.replicated
	}
	return use
}

// above is what c has and other does not, hour by hour.
func (c coverable) above(other coverable) coverable {
	return coverable{
		units: analyzer.PerDirection[byHour]{
			Read: c.units.Read.above(other.units.Read), Write: c.units.Write.above(other.units.Write),
		},
		replicated: c.replicated.above(other.replicated),
		storageGB:  max(0, c.storageGB-other.storageGB),
	}
}

// prepaidLedger follows how much of one region's usage never reaches the bill.
type prepaidLedger struct {
	region   string
	holdings Holdings
	byBuyer  map[string]*analyzer.PerDirection[byHour]
	// The rest are means over all buyers. total includes reserved.
	total, reserved       analyzer.PerDirection[float64]
	replicated, storageGB float64
}

// prepaidLedgers holds a ledger for each region.
type prepaidLedgers map[string]*prepaidLedger

// ledgers books each table's usage, as picked from its present and its advised one. Of an
// unknown table, only its minimum capacity is sure to stay in use.
func (f *fleet) ledgers(
	holdings Holdings, pick func(present, advised []advice.Usage) []advice.Usage,
) prepaidLedgers {
	ledgers := prepaidLedgers{}
	for _, table := range f.inOrder {
		for _, usage := range pick(f.billedUsage(table, func(c analyzer.Capacity) int { return c.Min })) {
			if ledgers[usage.Region] == nil {
				ledgers[usage.Region] = &prepaidLedger{
					region: usage.Region, holdings: holdings, byBuyer: map[string]*analyzer.PerDirection[byHour]{},
				}
			}
			ledgers[usage.Region].book(table.Account, f.grid.coverable(table.Service, usage), 1)
		}
	}
	return ledgers
}

// book adds usage, or with a factor of -1 takes it away.
func (l *prepaidLedger) book(account string, use coverable, factor float64) {
	buyer := l.holdings.buyer(account)
	for _, direction := range analyzer.Directions {
		pooled := entryOf(l.byBuyer, buyer).At(direction)
		owned := float64(l.holdings.owned(buyer, l.region).Get(direction))
		before := pooled.meanUpTo(owned)
		pooled.add(use.units.Get(direction), factor)
		*l.reserved.At(direction) += pooled.meanUpTo(owned) - before
		*l.total.At(direction) += use.units.Get(direction).mean() * factor
	}
	l.replicated += use.replicated.mean() * factor
	l.storageGB += use.storageGB * factor
}

// allFree reports whether the free tier covers all the capacity in every region of a table.
func (l prepaidLedgers) allFree(table advice.Recommendation) bool {
	return !slices.ContainsFunc(table.Summary.Advised, func(usage advice.Usage) bool {
		in := l[usage.Region]
		return !isStandardDynamoDB(table.Service, usage) ||
			max(in.total.Read, in.total.Write, in.replicated) > in.holdings.allowance(usage.Region).units
	})
}

// coveredUSD is the list price of a month's usage that is not billed.
type coveredUSD struct {
	reserved, free, plan float64
}

func (c coveredUSD) total() float64 {
	return c.reserved + c.free + c.plan
}

// covered applies reservations first, and the free tier to what they leave. If AWS goes
// the other way round, less is covered, so this order claims the smaller saving.
func (l *prepaidLedger) covered(standard recommender.Prices) coveredUSD {
	free := l.holdings.allowance(l.region)
	usd := coveredUSD{free: min(l.replicated, free.units)*standard.ReplicatedUnitHour*advice.HoursPerMonth +
		min(l.storageGB, free.storageGB)*standard.StorageGBMonth}
	for _, direction := range analyzer.Directions {
		unitMonth := standard.UnitHour.Get(direction) * advice.HoursPerMonth
		usd.reserved += l.reserved.Get(direction) * unitMonth
		usd.free += min(l.total.Get(direction)-l.reserved.Get(direction), free.units) * unitMonth
	}
	return usd
}
