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
		others := report.Group{Name: human.Quantity(len(groups)-limit) + " more"}
		for _, group := range groups[limit:] {
			sum, part := &others.Totals, group.Totals
			sum.Tables, sum.AtRisk, sum.Unknown = sum.Tables+part.Tables, sum.AtRisk+part.AtRisk, sum.Unknown+part.Unknown
			sum.CostUSD, sum.SavingUSD = sum.CostUSD+part.CostUSD, sum.SavingUSD+part.SavingUSD
			sum.ExtraUSD, sum.WithheldUSD = sum.ExtraUSD+part.ExtraUSD, sum.WithheldUSD+part.WithheldUSD
		}
		groups = append(slices.Clone(groups[:limit]), others)
	}
	grid := Grid{Columns: []Column{
		words(GroupTitle(r)), figures("Tables"), figures("At risk"), figures("Unknown"), figures("Cost now"),
		figures("Saves"), figures("Adds"), figures("Withheld"),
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
		})
	}
	grid.dropEmpty()
	return Section{Title: "By " + r.GroupBy, Grid: grid}
}
