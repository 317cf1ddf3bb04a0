package fleet

import (
	"fmt"
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender"
)

// Holdings are what the owner has already paid for or gets free, and what else Advise
// needs to know of the run. The zero value is AWS's defaults with nothing owned.
type Holdings struct {
	Now time.Time
	// Reserved is nil unless the owner has said what is reserved.
	Reserved []Reservation
	// StatedPlans, unless nil, are the owner's word on the plans that these tables use. They
	// take the place of FoundPlans.
	StatedPlans []advice.OwnedPlan
	// FoundPlans are what AWS said, with an entry for each account at most.
	FoundPlans []advice.AccountPlans
	// Unshared means that the organisation has turned discount sharing off, so a
	// reservation or a Savings Plan serves only the account that bought it.
	Unshared bool
	// NoFreeTier means that tables outside the scan use up the free tier.
	NoFreeTier bool
	// Thresholds are the run's. The zero value stands for DefaultThresholds.
	Thresholds recommender.Thresholds
	// PartialScan means that there are tables whose usage Advise is not given.
	PartialScan bool
	// Hidden is how many of the last tables a filter hides. They use cover and quota, but get no note.
	Hidden int
}

// Reservation is DynamoDB reserved capacity that is owned already.
type Reservation struct {
	// Account matters only when Holdings.Unshared is set.
	Account string
	Region  string
	Units   analyzer.PerDirection[int]
	// End is zero if it is not known.
	End time.Time
}

// Check refuses holdings that could never be matched to a table, such as a reservation in a
// misspelt region. Advise calls it, but a caller may want to know before a long scan.
func (h Holdings) Check(book recommender.PriceBook) error {
	for _, owned := range h.Reserved {
		if h.Unshared && owned.Account == "" {
			return fmt.Errorf("with sharing off, the reservation in %s must name its account, as in %q", owned.Region,
				"123456789012 "+owned.Region+" 200 WCU")
		}
		if _, err := book.Prices(analyzer.DynamoDB, owned.Region, analyzer.Standard); err != nil {
			return fmt.Errorf("the reservation in %s: %w", owned.Region, err)
		}
	}
	if h.Unshared && slices.ContainsFunc(h.StatedPlans, func(plan advice.OwnedPlan) bool { return plan.Account == "" }) {
		return fmt.Errorf("with sharing off, each Savings Plan must name its account, as in %q", "123456789012 2.50")
	}
	return nil
}

// buyer names the accounts that share a table's commitments. It is empty for all of them.
func (h Holdings) buyer(account string) string {
	if h.Unshared {
		return account
	}
	return ""
}

// serves reports whether what an account owns until some end is still a buyer's. A table from a
// file has no account, and may be anyone's.
func (h Holdings) serves(buyer, account string, end time.Time) bool {
	return (buyer == "" || account == buyer) && (end.IsZero() || end.After(h.Now))
}

// owned adds up a buyer's reservations.
func (h Holdings) owned(buyer, region string) analyzer.PerDirection[int] {
	var units analyzer.PerDirection[int]
	for _, reservation := range h.Reserved {
		if reservation.Region == region && h.serves(buyer, reservation.Account, reservation.End) {
			units.Read += reservation.Units.Read
			units.Write += reservation.Units.Write
		}
	}
	return units
}

// plans lists those of a buyer that have not ended, queued ones included.
func (h Holdings) plans(buyer string) []advice.OwnedPlan {
	var plans []advice.OwnedPlan
	if h.StatedPlans != nil {
		return slices.DeleteFunc(slices.Clone(h.StatedPlans), func(plan advice.OwnedPlan) bool {
			return !h.serves(buyer, plan.Account, plan.End)
		})
	}
	for _, found := range h.FoundPlans {
		for _, plan := range found.Plans {
			if h.serves(buyer, found.Account, plan.End) {
				plans = append(plans, plan)
			}
		}
	}
	return plans
}

// plansUnknown reports whether a buyer may own plans that were not seen.
func (h Holdings) plansUnknown(buyer string) bool {
	return h.StatedPlans == nil && slices.ContainsFunc(h.FoundPlans, func(found advice.AccountPlans) bool {
		return found.Unreadable && h.serves(buyer, found.Account, time.Time{})
	})
}

// hourlyAt adds up the plans that are in force at a moment.
func hourlyAt(plans []advice.OwnedPlan, moment time.Time) float64 {
	total := 0.0
	for _, plan := range plans {
		if !plan.Start.After(moment) && (plan.End.IsZero() || plan.End.After(moment)) {
			total += plan.HourlyUSD
		}
	}
	return total
}

// mostHourly is the most that a buyer's plans will add up to. A queued plan counts, but not on top
// of the one that it renews.
func (h Holdings) mostHourly(buyer string) float64 {
	plans := h.plans(buyer)
	most := hourlyAt(plans, h.Now)
	for _, plan := range plans {
		most = max(most, hourlyAt(plans, plan.Start))
	}
	return most
}

// firstEnd is when a buyer's cover in a region next shrinks, or zero if that is not known.
func (h Holdings) firstEnd(buyer, region string) time.Time {
	var first time.Time
	consider := func(end time.Time) {
		if !end.IsZero() && (first.IsZero() || end.Before(first)) {
			first = end
		}
	}
	for _, plan := range h.plans(buyer) {
		consider(plan.End)
	}
	for _, reservation := range h.Reserved {
		if reservation.Region == region && h.serves(buyer, reservation.Account, reservation.End) {
			consider(reservation.End)
		}
	}
	return first
}
