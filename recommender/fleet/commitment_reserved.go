package fleet

import (
	"math"
	"sort"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/recommender"
)

// bestPurchase is the reservation for a term that saves the most. It may be nothing.
func (p *commitmentPool) bestPurchase(term recommender.ReservedTerm) advice.Purchase {
	purchase := advice.Purchase{Years: term.Years}
	months := float64(12 * term.Years)
	units := p.beyondOwnedPlan(p.lasting(term.Years))
	var avoided float64
	for _, direction := range analyzer.Directions {
		saved := p.unitsSaved(direction, units.Get(direction))
		unitMonth := p.standard.UnitHour.Get(direction) * advice.HoursPerMonth
		upfront, fee := term.Upfront.Get(direction), term.Hourly.Get(direction)*advice.HoursPerMonth
		mostBlocks := int(math.Ceil(units.Get(direction).peak() / advice.ReservedBlock))
		best := advice.ReservedBlock * bestStep(mostBlocks, func(blocks int) float64 {
			reserved := float64(blocks * advice.ReservedBlock)
			return saved(reserved)*unitMonth - reserved*(fee+upfront/months)
		})
		*purchase.Units.At(direction) = best
		purchase.UpfrontUSD += float64(best) * upfront
		purchase.MonthlyFeeUSD += float64(best) * fee
		avoided += saved(float64(best)) * unitMonth
	}
	if lowerBill := avoided - purchase.MonthlyFeeUSD; lowerBill > 0 {
		purchase.MonthlySavingUSD = human.Cents(lowerBill - purchase.UpfrontUSD/months)
		purchase.PaybackMonths = math.Round(purchase.UpfrontUSD/lowerBill*10) / 10
	}
	purchase.UpfrontUSD, purchase.MonthlyFeeUSD = human.Cents(purchase.UpfrontUSD), human.Cents(purchase.MonthlyFeeUSD)
	return purchase
}

// unitsSaved returns a function from units reserved to the mean units that they take off
// the bill.
//
// It is not known whether AWS spends the free tier before reservations, on the first hours
// of the month, or after them, on what they leave. The worse of the two counts. A flat 230
// WCU uses up the free tier in 11% of a month, so a third block of 100 works for 30% of the
// other 89%. That is 27%: above the 23% that three years need, and under one year's 46%.
func (p *commitmentPool) unitsSaved(direction analyzer.Direction, units byHour) func(reserved float64) float64 {
	free, unreserved := p.freeUnits.Get(direction), units.beyond(float64(p.Owned.Get(direction)))
	// billedShare is of the month if the free tier goes first, and billed the mean units if it goes last.
	billedShare, billed := 1-freeShare(free, units.mean()), max(0, unreserved.mean()-free)
	return func(reserved float64) float64 { return min(unreserved.meanUpTo(reserved)*billedShare, billed) }
}

// beyondOwnedPlan is the reservable capacity without what an owned plan pays for. Reserving that
// would only leave the plan idle.
func (p *commitmentPool) beyondOwnedPlan(s *spend) analyzer.PerDirection[byHour] {
	if p.ownedPlanShare == 0 {
		return s.reservable
	}
	var unreservedUSD, otherUSD byHour
	otherUSD.add(s.onDemand, 1-planOnDemandDiscount)
	otherUSD.add(s.otherCapacity, 1-planProvisionedDiscount)
	otherUSD.add(s.replicated, 1-planProvisionedDiscount)
	var units, unreserved analyzer.PerDirection[byHour]
	for _, direction := range analyzer.Directions {
		*unreserved.At(direction) = s.reservable.Get(direction).beyond(float64(p.Owned.Get(direction)))
		unreservedUSD.add(unreserved.Get(direction), p.standard.UnitHour.Get(direction)*(1-planProvisionedDiscount))
	}
	for _, direction := range analyzer.Directions {
		units.At(direction).add(s.reservable.Get(direction), 1)
		for hour, open := range unreserved.Get(direction) {
			if left := p.ownedPlanShare - otherUSD.at(hour); left > 0 && open > 0 {
				units.Get(direction)[hour] -= open * min(1, left/unreservedUSD[hour])
			}
		}
	}
	return units
}

// freeShare is the part of a month that an allowance lasts for.
func freeShare(free, usage float64) float64 {
	if usage <= free {
		return 1
	}
	return free / usage
}

// bestStep finds the least step from 0 to most at which saving is highest. Each further
// step of a commitment is used less than the one before, so saving has a single top.
func bestStep(most int, saving func(step int) float64) int {
	return sort.Search(most, func(step int) bool { return saving(step+1) <= saving(step) })
}
