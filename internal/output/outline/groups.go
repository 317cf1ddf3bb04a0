package outline

import (
	"slices"

	"tablefit/human"
	"tablefit/internal/report"
)

// GroupTitle heads a column of groups, as in "Team".
func GroupTitle(r report.Report) string {
	return human.Sentence(r.GroupBy)
}

// fewestGroups are shown however full the screen is, since whoever groups tables came to see them.
const fewestGroups = 6

// GroupTotals has a row for each team, account or region up to a limit, and one for all the others.
func GroupTotals(r report.Report, limit int) Section {
	groups := r.Groups
	if len(groups) == 1 && groups[0].Name == report.Untagged {
		return Section{Title: "By " + r.GroupBy, Text: []string{"No table has that tag."}}
	}
	if limit = max(limit, fewestGroups); len(groups)-1 > limit {
		others := report.Group{Name: human.Quantity(len(groups)-limit) + " more", Totals: r.TotalsOf(groups[limit:])}
		groups = append(slices.Clone(groups[:limit]), others)
	}
	grid := Grid{Columns: []Column{
		words(GroupTitle(r)), figures("Tables"), figures("At risk"), figures("Unknown"), figures("Cost now"),
		figures("Saves"), figures("Adds"), figures("Withheld"), figures("Waste"),
	}}
	for _, group := range groups {
		totals, cost, unknown := group.Totals, Absent, Absent
		if totals.Unknown < totals.Tables {
			cost = human.Dollars(totals.CostUSD)
		}
		if totals.Unknown > 0 {
			unknown = human.Quantity(totals.Unknown)
		}
		grid.Rows = append(grid.Rows, []string{
			group.Name, human.Quantity(totals.Tables), human.Quantity(totals.AtRisk), unknown, cost,
			dollarsIfAny(totals.SavingUSD), dollarsIfAny(totals.ExtraUSD), dollarsIfAny(totals.WithheldUSD),
			dollarsIfAny(totals.WasteUSD),
		})
	}
	grid.dropEmpty()
	return Section{Title: "By " + r.GroupBy, Grid: grid}
}
