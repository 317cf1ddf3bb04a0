package fleet

import (
	"cmp"
	"math"
	"slices"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
)

// A Database Savings Plan's discounts. They are published for Keyspaces, and assumed to be
// the same for DynamoDB.
const (
	planOnDemandDiscount    = 0.18
	planProvisionedDiscount = 0.12
)

// planStepsPerUSD sizes a plan in thousandths of a dollar an hour, AWS's smallest commitment.
const planStepsPerUSD = 1000

// planPeriod is a part of a month, with the hourly spend at list price that a plan could cover.
type planPeriod struct {
	shareOfMonth          float64
	onDemand, provisioned byHour
}

// bestSavingsPlan is the plan that saves the most on what is neither free, nor reserved
// already, nor to be reserved, nor under a plan that is owned. It may be nothing.
func (p *commitmentPool) bestSavingsPlan(reserving analyzer.PerDirection[int]) advice.SavingsPlan {
	periods := p.planPeriods(reserving)
	var highest float64
	for _, period := range periods {
		highest = max(highest, period.onDemand.peak()+period.provisioned.peak())
	}
	monthlySaving := func(steps int) float64 {
		commitment, covered := float64(steps)/planStepsPerUSD, 0.0
		for _, period := range periods {
			covered += period.shareOfMonth * (period.coveredBy(p.ownedPlanShare+commitment) -
				period.coveredBy(p.ownedPlanShare))
		}
		return (covered - commitment) * advice.HoursPerMonth
	}
	steps := bestStep(int(math.Ceil(highest*planStepsPerUSD)), monthlySaving)
	return advice.SavingsPlan{
		HourlyUSD: float64(steps) / planStepsPerUSD, MonthlySavingUSD: human.Cents(monthlySaving(steps)),
	}
}

// planPeriods cuts a month at the points where each part of the free tier runs out. Until
// then that usage costs nothing, and the plan is owed all the same.
func (p *commitmentPool) planPeriods(reserving analyzer.PerDirection[int]) []planPeriod {
	type partlyFree struct {
		usd       byHour
		freeUntil float64
	}
	replicated := p.oneYear.replicated
	parts := []partlyFree{{replicated, freeShare(p.freeReplicatedUSD, replicated.mean())}}
	for _, direction := range analyzer.Directions {
		reserved := float64(p.Owned.Get(direction) + reserving.Get(direction))
		units := p.oneYear.reservable.Get(direction).beyond(reserved)
		part := partlyFree{freeUntil: freeShare(p.freeUnits.Get(direction), units.mean())}
		part.usd.add(units, p.standard.UnitHour.Get(direction))
		parts = append(parts, part)
	}
	slices.SortFunc(parts, func(a, b partlyFree) int { return cmp.Compare(a.freeUntil, b.freeUntil) })

	var periods []planPeriod
	onDemand, provisioned := p.oneYear.onDemand, slices.Clone(p.oneYear.otherCapacity)
	from := 0.0
	for _, part := range append(parts, partlyFree{freeUntil: 1}) {
		if part.freeUntil > from {
			periods = append(periods, planPeriod{part.freeUntil - from, onDemand, slices.Clone(provisioned)})
		}
		provisioned.add(part.usd, 1)
		from = part.freeUntil
	}
	return periods
}

// coveredBy is the mean hourly spend at list price that a commitment pays for. AWS spends
// it on the higher discount first, and what an hour leaves unspent is lost.
func (p planPeriod) coveredBy(commitment float64) float64 {
	hours := max(len(p.onDemand), len(p.provisioned))
	total := 0.0
	for hour := range hours {
		left := commitment
		if p.onDemand != nil {
			covered := min(p.onDemand[hour], left/(1-planOnDemandDiscount))
			total, left = total+covered, left-covered*(1-planOnDemandDiscount)
		}
		if p.provisioned != nil {
			total += min(p.provisioned[hour], left/(1-planProvisionedDiscount))
		}
	}
	return total / float64(max(1, hours))
}
