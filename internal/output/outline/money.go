package outline

import (
	"tablefit/human"
	"tablefit/internal/output/describe"
	"tablefit/internal/report"
)

// Withheld has a row for each hold, up to a limit.
func Withheld(r report.Report, names describe.Names, limit int) Section {
	holds := r.Withheld()
	shown := holds[:rowsFor(len(holds), limit)]
	grid := Grid{Columns: []Column{words("Hold"), {Title: "Tables", Fit: func(row, width int) string {
		if row == len(shown) {
			return ""
		}
		return namesWithin(shown[row].Tables, names, width)
	}}, words("Lifts by"), figures("Could save")}}
	rest := r.Totals.WithheldUSD
	for _, hold := range shown {
		lifts := "no date"
		if !hold.Until.IsZero() {
			lifts = human.Date(hold.Until)
		}
		grid.Rows = append(grid.Rows,
			[]string{hold.Title, namesWithin(hold.Tables, names, Unlimited), lifts, human.Dollars(hold.MonthlyUSD)})
		rest -= hold.MonthlyUSD
	}
	if more := len(holds) - len(shown); more > 0 {
		grid.Rows = append(grid.Rows, []string{human.Count(more, "smaller hold"), "", "", human.Dollars(rest)})
	}
	return Section{Title: "Withheld: savings that are not advised yet", Grid: grid}
}

// Waste has a row for each table or index that nothing reads, up to a limit.
func Waste(r report.Report, names describe.Names, limit int) Section {
	if len(r.Waste) == 0 {
		return Section{}
	}
	shown, rest := r.Waste[:rowsFor(len(r.Waste), limit)], r.Totals.WasteUSD
	grid := Grid{Columns: []Column{words("Table"), words("Unused"), figures("For"), figures("Costs")}}
	for _, waste := range shown {
		grid.Rows = append(grid.Rows, []string{
			names.Of(waste.TableID), describe.Waste(waste), human.Count(waste.Days, "day"), human.Dollars(waste.MonthlyUSD),
		})
		rest -= waste.MonthlyUSD
	}
	if more := len(r.Waste) - len(shown); more > 0 {
		grid.Rows = append(grid.Rows, []string{human.Quantity(more) + " smaller", "", "", human.Dollars(rest)})
	}
	return Section{Title: "Waste: what nothing reads", Grid: grid, Notes: []string{describe.WasteCaveat}}
}

// rowsFor never leaves a single item to a row that sums up the rest.
func rowsFor(items, limit int) int {
	if items-1 <= limit {
		return items
	}
	return limit
}
