package fleet

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
)

// worthMovingInto is how long an idle reservation must still run for a table to move into it.
const worthMovingInto = 30 * analyzer.Day

// settlement prices changes by what they do to the bill, one after another, so that their savings
// add up. An owner may make some changes and not others, so each is held to the worse of two ledgers.
type settlement struct {
	*fleet
	// emptiest has what the earlier changes give up, and fullest what they add.
	emptiest, fullest prepaidLedgers
	plans             *planLedger
}

// settlePrepaid takes out of each saving what would fall idle under a commitment or the free
// tier, and adds to it the idle cover that the table would take up.
func (f *fleet) settlePrepaid(plans *planLedger) {
	present := func(present, _ []advice.Usage) []advice.Usage { return present }
	later := f.holdings
	later.Now = later.Now.Add(worthMovingInto)
	s := settlement{f, f.ledgers(f.holdings, present), f.ledgers(later, present), plans}
	for _, table := range f.inOrder {
		*table = s.bestFor(*table)
		if table.Verdict == advice.Change {
			s.book(*table)
		}
	}
}

// bestFor is the table's own advice, or the provisioned advice if cover makes that the cheaper.
func (s settlement) bestFor(table advice.Recommendation) advice.Recommendation {
	other := table.Summary.IfPrepaid
	table.Summary.IfPrepaid = nil
	best := table
	if table.Verdict == advice.Change {
		best = s.settled(table, s.claimable(s.paidFor(table)))
	}
	if other == nil {
		return best
	}
	provisioned := *other
	provisioned.Summary = table.Summary
	provisioned.Summary.Advised, provisioned.Summary.Charts = other.Summary.Advised, other.Summary.Charts
	atListPrice := "on-demand"
	if table.Recommended.Class == analyzer.StandardIA {
		atListPrice = analyzer.StandardIA.Title()
	}
	provisioned.Reason = strings.TrimSpace(strings.TrimSpace(strings.TrimSuffix(other.Reason, other.Rationale())) +
		" At list price, " + atListPrice + " would be advised.")

	paid := s.paidFor(provisioned)
	thresholds := s.holdings.Thresholds
	thresholds.MinSavingPercent = other.Summary.MinSavingPercent
	wins := func(paid coveredUSD) bool {
		gain := provisioned.Saving() - paid.total() - best.Saving()
		return thresholds.WorthSaving(gain, table.MonthlyUSD.OnDemand)
	}
	if thresholds.WorthSaving(provisioned.Saving()-table.Saving(), table.MonthlyUSD.OnDemand) {
		// It was not the price that it lost on, so no cover can make up for that.
		return best
	}
	if wins(s.claimable(paid)) {
		if provisioned = s.settled(provisioned, s.claimable(paid)); provisioned.Verdict == advice.Change {
			return provisioned
		}
	} else if wins(paid) {
		addFinding(&best, advice.Finding{
			Kind: advice.KindData, Severity: advice.Info,
			Summary: fmt.Sprintf("Provisioned mode would save %s a month if no other table uses %s.",
				human.Dollars(provisioned.Saving()-paid.total()), paid.payers()),
			Remedy: "A complete scan without filters can tell.",
		})
	}
	return best
}

// claimable drops a credit for idle cover if tables that were not seen may be using it.
func (s settlement) claimable(paid coveredUSD) coveredUSD {
	if s.holdings.PartialScan && paid.reserved+paid.free < 0 {
		return coveredUSD{plan: paid.plan}
	}
	return paid
}

// shifts yields what a change gives up and adds in each region.
func (f *fleet) shifts(table advice.Recommendation, each func(region string, givenUp, added coverable)) {
	if table.Service != analyzer.DynamoDB {
		return
	}
	for _, usage := range table.Summary.Present {
		present := f.grid.coverable(table.Service, usage)
		advised := f.grid.coverable(table.Service, usageIn(table.Summary.Advised, usage.Region))
		each(usage.Region, present.above(advised), advised.above(present))
	}
}

// paidFor is the cover that a change would leave idle. It is negative if the change takes some up.
func (s settlement) paidFor(table advice.Recommendation) coveredUSD {
	paid := coveredUSD{plan: s.plans.lostBy(table)}
	s.shifts(table, func(region string, givenUp, added coverable) {
		standard := s.prices(table.Service, region, analyzer.Standard)
		lostIn := func(ledger *prepaidLedger) coveredUSD {
			before := ledger.covered(standard)
			ledger.book(table.Account, givenUp, -1)
			ledger.book(table.Account, added, 1)
			after := ledger.covered(standard)
			ledger.book(table.Account, added, -1)
			ledger.book(table.Account, givenUp, 1)
			return coveredUSD{reserved: before.reserved - after.reserved, free: before.free - after.free}
		}
		worse := lostIn(s.emptiest[region])
		if other := lostIn(s.fullest[region]); other.total() > worse.total() {
			worse = other
		}
		paid.reserved, paid.free = paid.reserved+worse.reserved, paid.free+worse.free
	})
	return paid
}

func (s settlement) book(table advice.Recommendation) {
	s.shifts(table, func(region string, givenUp, added coverable) {
		s.emptiest[region].book(table.Account, givenUp, -1)
		s.fullest[region].book(table.Account, added, 1)
	})
	s.plans.apply(table, 1)
}

// settled is a change at its true saving, or withdrawn if too little of that is left.
func (s settlement) settled(table advice.Recommendation, paid coveredUSD) advice.Recommendation {
	amount := human.Cents(paid.total())
	if amount == 0 {
		return table
	}
	costs := *table.MonthlyUSD
	costs.AlreadyPaid, costs.Saving = amount, human.Cents(costs.Saving-amount)

	present := costs.Current
	if costs.CurrentStorage != costs.RecommendedStorage {
		present += costs.CurrentStorage
	}
	timeWeighted := costs.CurrentTimeWeighted - costs.RecommendedTimeWeighted +
		costs.CurrentStorage - costs.RecommendedStorage - amount
	worthMaking := s.holdings.Thresholds.WorthSaving(costs.Saving, present) && timeWeighted > 0
	if table.Motive == advice.ForSaving && !worthMaking {
		outcome := "so no change would lower the bill by enough to be worth making"
		if costs.Saving <= 0 {
			outcome = "so the change that is cheapest at list price would not lower the bill"
		}
		return table.Withdrawn(fmt.Sprintf(
			"%s a month of the possible saving is already paid for by %s, %s.",
			human.Dollars(amount), paid.payers(), outcome))
	}

	part := "saving"
	if amount < 0 {
		part = "added cost"
	}
	table.MonthlyUSD = &costs
	table.Reason += fmt.Sprintf(" Of the %s, %s a month is already paid for by %s, so the change %s.", part,
		human.Dollars(max(amount, -amount)), paid.payers(), human.Effect(costs.Saving))
	return table
}

func (paid coveredUSD) payers() string {
	var names []string
	for i, usd := range []float64{paid.reserved, paid.plan, paid.free} {
		if human.Cents(usd) != 0 {
			names = append(names, []string{"reserved capacity", "a Savings Plan", "the free tier"}[i])
		}
	}
	return cmp.Or(english.WordSeries(names, "and"), "the free tier")
}
