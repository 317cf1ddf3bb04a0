package fleet

import (
	"maps"
	"slices"

	"tablefit/advice"
	"tablefit/analyzer"
)

// leastPlanUse is how much of a plan that was found in AWS the tables must fill to be taken as
// its only users. A plan also serves RDS and other databases, and nobody buys one to leave it idle.
const leastPlanUse = 0.5

// planLedger follows how much of the tables' spend the owned Savings Plans pay for.
type planLedger struct {
	*fleet
	// byBuyer has the spend in each region, of the buyers whose plans are taken to serve only these tables.
	byBuyer map[string]map[string]*spend
	// servesOthers means that some buyer's plans are too large for that.
	servesOthers bool
}

func (f *fleet) planLedger() *planLedger {
	l := &planLedger{fleet: f, byBuyer: map[string]map[string]*spend{}}
	for _, table := range f.inOrder {
		if buyer := f.holdings.buyer(table.Account); l.byBuyer[buyer] == nil && l.hourly(buyer) > 0 {
			l.byBuyer[buyer] = map[string]*spend{}
		}
		l.book(*table, table.Summary.Present, 1)
	}
	for buyer := range l.byBuyer {
		cost := l.hourly(buyer) * advice.HoursPerMonth
		if f.holdings.StatedPlans == nil && l.covered(buyer) < leastPlanUse*cost {
			delete(l.byBuyer, buyer)
			l.servesOthers = true
		}
	}
	return l
}

func (l *planLedger) hourly(buyer string) float64 {
	return hourlyAt(l.holdings.plans(buyer), l.holdings.Now)
}

func (l *planLedger) book(table advice.Recommendation, usages []advice.Usage, factor float64) {
	if regions := l.byBuyer[l.holdings.buyer(table.Account)]; regions != nil {
		for _, usage := range usages {
			l.addSpend(entryOf(regions, usage.Region), table.Service, usage, l.grid.placeAll(usage), factor)
		}
	}
}

// apply books a table's change, or with a factor of -1 takes it back.
func (l *planLedger) apply(table advice.Recommendation, factor float64) {
	l.book(table, table.Summary.Present, -factor)
	l.book(table, table.Summary.Advised, factor)
}

// lostBy is the monthly cover that a change would leave idle. Cover that is idle now earns no
// credit, because other databases may be using it.
func (l *planLedger) lostBy(table advice.Recommendation) float64 {
	buyer := l.holdings.buyer(table.Account)
	before := l.covered(buyer)
	l.apply(table, 1)
	defer l.apply(table, -1)
	return max(0, before-l.covered(buyer))
}

// covered is the list price of a month's usage that a buyer's plans pay for. They take what
// reservations and the free tier leave.
func (l *planLedger) covered(buyer string) float64 {
	var month planPeriod
	for _, region := range slices.Sorted(maps.Keys(l.byBuyer[buyer])) {
		s := l.byBuyer[buyer][region]
		month.onDemand.add(s.onDemand, 1)
		month.provisioned.add(s.otherCapacity, 1)
		month.provisioned.add(s.replicated, 1)
		for _, direction := range analyzer.Directions {
			if units := s.reservable.Get(direction); units != nil {
				paid := float64(l.holdings.owned(buyer, region).Get(direction)) + l.holdings.allowance(region).units
				unitHour := l.prices(analyzer.DynamoDB, region, analyzer.Standard).UnitHour.Get(direction)
				month.provisioned.add(units.beyond(paid), unitHour)
			}
		}
	}
	return month.coveredBy(l.hourly(buyer)) * advice.HoursPerMonth
}

func (l *planLedger) notes() []string {
	if !l.servesOthers {
		return nil
	}
	return []string{"These tables use under half of your Database Savings Plans, so the savings assume that other " +
		"usage takes up what they free. If not, give the tables' share in the savings-plans setting."}
}
