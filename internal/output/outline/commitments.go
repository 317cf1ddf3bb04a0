package outline

import (
	"fmt"

	"tablefit/advice"
	"tablefit/human"
	"tablefit/internal/output/describe"
)

const howToChoose = "Choose one option, after making the advised changes. " +
	"Its saving is per month, net of its cost, and on top of the tables' own. "

// Commitments sets each region's reservations beside its Savings Plan.
func Commitments(commitments []advice.Commitment) []Section {
	var sections []Section
	for _, commitment := range commitments {
		section := Section{Title: "Commitments in " + describe.Place(commitment.Region, commitment.Account),
			Grid: purchases(commitment)}
		if commitment.Advised() {
			section.Title += ": up to " + human.Dollars(commitment.MostSaved()) + " a month more to save"
			// The grid and its note hold all that the summary says.
			section.Notes = []string{howToChoose + commitment.Basis() + owned(commitment)}
		} else {
			section.Text = []string{commitment.Summary}
		}
		sections = append(sections, section)
	}
	return sections
}

func commitmentsInShort(commitments []advice.Commitment) []string {
	most, idle := 0.0, false
	for _, commitment := range commitments {
		most += human.Cents(commitment.MostSaved())
		idle = idle || describe.Units(commitment.OwnedUnused) != ""
	}
	var items []string
	if most > 0 {
		items = append(items, "Then commitments could save up to "+human.Dollars(most)+" a month more: see --details.")
	}
	if idle {
		items = append(items, "Some reserved capacity stands unused: see --details.")
	}
	return items
}

func owned(commitment advice.Commitment) string {
	text := ""
	if reserved := describe.Units(commitment.Owned); reserved != "" {
		text += " Reserved already: " + reserved + "."
	}
	if unused := describe.Units(commitment.OwnedUnused); unused != "" {
		text += " Unused on average: " + unused + "."
	}
	return text
}

func purchases(commitment advice.Commitment) Grid {
	grid := Grid{Columns: []Column{
		words("Option"), figures("Upfront"), figures("Monthly fee"), figures("Saving"), figures("Payback"),
	}}
	addPlan := func(name string, plan *advice.SavingsPlan) {
		if plan != nil {
			grid.Rows = append(grid.Rows, []string{
				fmt.Sprintf(name, plan.Rate()), Absent,
				human.Dollars(plan.HourlyUSD * advice.HoursPerMonth), human.Dollars(plan.MonthlySavingUSD), Absent,
			})
		}
	}
	for _, purchase := range commitment.Reserved {
		grid.Rows = append(grid.Rows, []string{
			"Reserve " + describe.Units(purchase.Units) + " for " + purchase.Term(),
			human.Dollars(purchase.UpfrontUSD), human.Dollars(purchase.MonthlyFeeUSD),
			human.Dollars(purchase.MonthlySavingUSD), fmt.Sprintf("%.1f months", purchase.PaybackMonths),
		})
		addPlan("plus a Savings Plan of %s for the rest", purchase.PlanOnTop)
	}
	addPlan("Database Savings Plan alone, %s for 1 year", commitment.SavingsPlan)
	return grid
}
