package outline

import (
	"fmt"

	"tablefit/internal/describe"
	"tablefit/recommender"
)

// Commitments sets each region's reservations beside its Savings Plan.
func Commitments(commitments []recommender.Commitment) []Section {
	var sections []Section
	for _, commitment := range commitments {
		section := Section{Title: "Commitments in " + describe.Place(commitment.Region, commitment.Account), Grid: purchases(commitment)}
		if commitment.Advised() {
			section.Title += ": up to " + recommender.Dollars(describe.MostSaved(commitment)) + " a month more to save"
			// The grid and its note hold all that the summary says.
			section.Notes = []string{commitmentBasis(commitment) + owned(commitment)}
		} else {
			section.Text = []string{commitment.Summary}
		}
		sections = append(sections, section)
	}
	return sections
}

func owned(commitment recommender.Commitment) string {
	text := ""
	if reserved := describe.Units(commitment.Owned); reserved != "" {
		text += " Reserved already: " + reserved + "."
	}
	if unused := describe.Units(commitment.OwnedUnused); unused != "" {
		text += " Unused on average: " + unused + "."
	}
	return text
}

func purchases(commitment recommender.Commitment) Grid {
	grid := Grid{Columns: []Column{words("Option"), figures("Upfront"), figures("Monthly fee"), figures("Saving"), figures("Payback")}}
	addPlan := func(name string, plan *recommender.SavingsPlan) {
		if plan != nil {
			grid.Rows = append(grid.Rows, []string{
				fmt.Sprintf(name, hourly(plan.HourlyUSD)), Absent,
				recommender.Dollars(plan.HourlyUSD * recommender.HoursPerMonth), recommender.Dollars(plan.MonthlySavingUSD), Absent,
			})
		}
	}
	for _, purchase := range commitment.Reserved {
		grid.Rows = append(grid.Rows, []string{
			"Reserve " + describe.Units(purchase.Units) + " for " + describe.Count(purchase.Years, "year"),
			recommender.Dollars(purchase.UpfrontUSD), recommender.Dollars(purchase.MonthlyFeeUSD),
			recommender.Dollars(purchase.MonthlySavingUSD), fmt.Sprintf("%.1f months", purchase.PaybackMonths),
		})
		addPlan("plus a Savings Plan of %s an hour for the rest", purchase.PlanOnTop)
	}
	addPlan("Database Savings Plan alone, %s an hour for 1 year", commitment.SavingsPlan)
	return grid
}

// hourly keeps the tenths of a cent that a Savings Plan is bought in.
func hourly(dollars float64) string {
	return fmt.Sprintf("$%.3f", dollars)
}

func commitmentBasis(commitment recommender.Commitment) string {
	text := "Choose one option, after making the advised changes. Its saving is per month, net of its cost, and on top of the tables' own. " +
		"Sized on " + describe.Count(commitment.Tables, "table") + " over at most " + describe.Count(commitment.HistoryDays, "day")
	if commitment.TablesLeftOut > 0 {
		text += ", without " + recommender.Quantity(commitment.TablesLeftOut) + " unreadable, idle or too new"
	}
	if commitment.WeeklyFall > 0 {
		text += ", allowing for a fall of " + recommender.Percent(commitment.WeeklyFall) + " a week"
	}
	if commitment.Partial {
		text += ". The scan did not see every table, so the sizes may be too low"
	}
	return text + "."
}
