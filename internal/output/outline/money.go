package outline

import (
	"slices"

	"tablefit/advice"
	"tablefit/human"
	"tablefit/internal/output/describe"
	"tablefit/internal/report"
)

// held is a row of what is withheld.
type held report.Withholding

func (h held) Dollars() float64 { return h.MonthlyUSD }

func (h held) Plus(other held) held {
	h.MonthlyUSD, h.Tables = h.MonthlyUSD+other.MonthlyUSD, slices.Concat(h.Tables, other.Tables)
	return h
}

// Withheld has a row for each hold. A limit adds up the smaller ones.
func Withheld(r report.Report, names describe.Names, limit int) Section {
	var holds []held
	for _, hold := range r.Withheld() {
		holds = append(holds, held(hold))
	}
	holds = describe.Shortened(holds, shareOf(limit), held{Title: "Smaller holds"})
	if limit == Briefest {
		return withheldInShort(holds, names)
	}
	tables := Column{Title: "Tables", Fit: func(row, width int) string { return namesWithin(holds[row].Tables, names, width) }}
	grid := Grid{Columns: []Column{words("Hold"), tables, words("Lifts by"), figures("Could save")}}
	for _, hold := range holds {
		lifts := Absent
		if !hold.Until.IsZero() {
			lifts = human.Date(hold.Until)
		}
		grid.Rows = append(grid.Rows,
			[]string{hold.Title, namesWithin(hold.Tables, names, Unlimited), lifts, human.Dollars(hold.MonthlyUSD)})
	}
	return Section{Title: "Withheld: savings that are not advised yet", Grid: grid}
}

func withheldInShort(holds []held, names describe.Names) (section Section) {
	const roomForNames = 30
	for _, hold := range holds {
		text := "Withheld: " + human.Dollars(hold.MonthlyUSD) + " on " + namesWithin(hold.Tables, names, roomForNames)
		if !hold.Until.IsZero() {
			text += " until " + human.ShortDate(hold.Until)
		}
		section.Items = append(section.Items, text+". "+hold.Title+".")
	}
	return section
}

// unadvised is Withheld and Waste, which share one list where the screen is full.
func unadvised(r report.Report, names describe.Names, limit int) []Section {
	withheld, waste := Withheld(r, names, limit), Waste(r, names, limit)
	if limit == Briefest {
		return []Section{{Items: append(withheld.Items, waste.Items...)}}
	}
	return []Section{withheld, waste}
}

// fewestWaste rows are shown however full the screen is.
const fewestWaste = 3

// Waste has a row for each table or index that nothing reads. A limit adds up the smaller ones.
func Waste(r report.Report, names describe.Names, limit int) Section {
	if len(r.Waste) == 0 {
		return Section{}
	}
	shown := r.Waste
	if rows := max(shareOf(limit), fewestWaste); len(shown) > rows {
		shown = shown[:rows-1]
	}
	if limit == Briefest {
		var some []string
		for _, waste := range shown {
			some = append(some, human.Dollars(waste.MonthlyUSD)+" on "+names.Of(waste.TableID)+" ("+describe.Unused(waste)+")")
		}
		return Section{Items: []string{"Waste, which may overlap savings: " + human.SomeOf(some, len(r.Waste)) + "."}}
	}
	grid := Grid{Columns: []Column{words("Table"), words("Unused"), figures("Costs")}}
	rest := r.Totals.WasteUSD
	for _, waste := range shown {
		grid.Rows = append(grid.Rows, []string{
			names.Of(waste.TableID), human.Sentence(describe.Unused(waste)), human.Dollars(waste.MonthlyUSD),
		})
		rest -= waste.MonthlyUSD
	}
	if more := len(r.Waste) - len(shown); more > 0 {
		grid.Rows = append(grid.Rows, []string{human.Quantity(more) + " smaller", "See --details", human.Dollars(rest)})
	}
	return Section{Title: "Waste: what nothing reads", Grid: grid, Notes: []string{describe.WasteCaveat}}
}

// acceptedRisks names the tables whose owners know of a risk, up to a limit.
func acceptedRisks(r report.Report, names describe.Names, limit int) (lines []string) {
	for i := range r.Tables {
		table := &r.Tables[i]
		if at := slices.IndexFunc(table.Findings, advice.Finding.IsAcceptedRisk); at >= 0 && len(lines) < limit {
			risk := table.Findings[at]
			lines = append(lines, describe.Accepted(risk)+": "+names.Of(table.TableID)+" ("+string(risk.Kind)+").")
		}
	}
	if more := r.Totals.Accepted - len(lines); more > 0 {
		lines[len(lines)-1] += " --details has " + human.Quantity(more) + " more."
	}
	return lines
}
