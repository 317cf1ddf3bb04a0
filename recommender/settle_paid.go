package recommender

import (
	"fmt"

	"tablefit/analyzer"
)

// deductWhatIsPaid takes out of each saving the capacity that would fall idle under a
// reservation or the free tier. Changes are booked one after another, so their savings add
// up. Only what a change gives up is booked, not what it adds, so no saving depends on
// another table moving in.
func (s *settlement) deductWhatIsPaid() error {
	ledgers := s.ledgers(func(present, _ []Usage) []Usage { return present })
	for _, table := range s.inOrder {
		if table.Verdict != Change || table.Service != analyzer.DynamoDB {
			continue
		}
		var paid coveredUSD
		givenUp := map[string]coverable{}
		for _, present := range table.Summary.Present {
			standard, err := s.prices(table.Service, present.Region, analyzer.Standard)
			if err != nil {
				return err
			}
			ledger, advised := ledgers[present.Region], usageIn(table.Summary.Advised, present.Region)
			givenUp[present.Region] = s.grid.coverable(table.Service, present).givenUpFor(s.grid.coverable(table.Service, advised))
			before := ledger.covered(standard)
			ledger.book(table.Account, givenUp[present.Region], -1)
			after := ledger.covered(standard)
			paid.reserved += before.reserved - after.reserved
			paid.free += before.free - after.free
		}
		*table = paid.deductedFrom(*table, s.holdings.Thresholds)
		if table.Verdict != Change {
			for region, use := range givenUp {
				ledgers[region].book(table.Account, use, 1)
			}
		}
	}
	return nil
}

func (paid coveredUSD) deductedFrom(table Recommendation, thresholds Thresholds) Recommendation {
	amount := Cents(paid.reserved + paid.free)
	if amount <= 0 {
		return table
	}
	costs := *table.MonthlyUSD
	listSaving := costs.Saving
	costs.AlreadyPaid, costs.Saving = amount, Cents(listSaving-amount)

	present := costs.Current
	if costs.CurrentStorage != costs.RecommendedStorage {
		present += costs.CurrentStorage
	}
	timeWeighted := costs.CurrentTimeWeighted - costs.RecommendedTimeWeighted + costs.CurrentStorage - costs.RecommendedStorage - amount
	if table.Motive == ForSaving && (!worthSaving(costs.Saving, present, thresholds) || timeWeighted <= 0) {
		outcome := "so no change would lower the bill by enough to be worth making"
		if costs.Saving <= 0 {
			outcome = "so the change that is cheapest at list price would not lower the bill"
		}
		return table.Withdrawn(fmt.Sprintf("%s for %s a month of what this table would give up, %s.", paid.payer(), Dollars(amount), outcome))
	}

	effect := "saves " + Dollars(costs.Saving)
	if costs.Saving < 0 {
		effect = "adds " + Dollars(-costs.Saving)
	}
	table.MonthlyUSD = &costs
	table.Reason += fmt.Sprintf(" %s for %s of what it gives up, so on the bill the change %s a month.", paid.payer(), Dollars(amount), effect)
	return table
}

func (paid coveredUSD) payer() string {
	switch {
	case Cents(paid.free) <= 0:
		return "Reserved capacity already pays"
	case Cents(paid.reserved) <= 0:
		return "The free tier already pays"
	default:
		return "Reserved capacity and the free tier already pay"
	}
}
