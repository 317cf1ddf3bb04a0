package outline

import (
	"slices"

	"tablefit/advice"
	"tablefit/human"
	"tablefit/internal/output/describe"
	"tablefit/internal/report"
)

// withheld has a row for each hold, the dearest first. A limit adds up the smaller ones.
func withheld(r report.Report, names describe.Names, limit int) Section {
	var holds []batch
	for i := range r.Tables {
		if table := &r.Tables[i]; table.WithheldUSD > 0 && table.Hold != nil {
			holds = append(holds, batch{
				urgency: describe.Change, title: table.Hold.Title, tables: []*advice.Recommendation{table},
				saves: table.WithheldUSD, until: table.Hold.Until,
			})
		}
	}
	holds = describe.Shortened(joined(holds), shareOf(limit), batch{title: "Smaller holds"})
	if limit == Briefest {
		return withheldInShort(holds, names)
	}
	grid := Grid{Columns: []Column{words("Hold"), namesColumn("Tables", holds, names), words("Lifts by"), figures("Could save")}}
	for _, hold := range holds {
		lifts := dateIfAny(hold.until, human.Date)
		grid.Rows = append(grid.Rows,
			[]string{hold.title, namesWithin(hold.tables, names, Unlimited), lifts, human.Dollars(hold.saves)})
	}
	return Section{Title: "Withheld: savings that are not advised yet", Grid: grid}
}

func withheldInShort(holds []batch, names describe.Names) (section Section) {
	const roomForNames = 30
	for _, hold := range holds {
		text := "Withheld: " + human.Dollars(hold.saves) + " on " + namesWithin(hold.tables, names, roomForNames)
		if !hold.until.IsZero() {
			text += " until " + human.ShortDate(hold.until)
		}
		section.Items = append(section.Items, text+". "+hold.title+".")
	}
	return section
}

// unadvised is withheld and waste, which share one list where the screen is full.
func unadvised(r report.Report, names describe.Names, limit int) []Section {
	held, unused := withheld(r, names, limit), waste(r, names, limit)
	if limit == Briefest {
		return []Section{{Items: append(held.Items, unused.Items...)}}
	}
	return []Section{held, unused}
}

// fewestWaste rows are shown however full the screen is.
const fewestWaste = 3

// waste has a row for each table or index that nothing reads. A limit adds up the smaller ones.
func waste(r report.Report, names describe.Names, limit int) Section {
	if len(r.Waste) == 0 {
		return Section{}
	}
	shown, rest := r.Waste, r.Totals.WasteUSD
	if rows := max(shareOf(limit), fewestWaste); len(shown) > rows {
		shown = shown[:rows-1]
	}
	grid := Grid{Columns: []Column{words("Table"), words("Unused"), figures("Costs")}}
	var inShort []string
	for _, w := range shown {
		name, dollars := names.Of(w.TableID), human.Dollars(w.MonthlyUSD)
		grid.Rows, rest = append(grid.Rows, []string{name, human.Sentence(describe.Unused(w)), dollars}), rest-w.MonthlyUSD
		inShort = append(inShort, dollars+" on "+name+" ("+describe.Unused(w)+")")
	}
	if others := r.Waste[len(shown):]; len(others) > 0 {
		more := human.Quantity(len(others)) + " more"
		grid.Rows = append(grid.Rows,
			[]string{more, "Up to " + human.Dollars(others[0].MonthlyUSD) + " each: see --details", human.Dollars(rest)})
		inShort = append(inShort, human.Dollars(rest)+" on "+more)
	}
	if limit == Briefest {
		line := "Waste, which deleting would save: " + human.SomeOf(inShort, len(inShort)) + "."
		return Section{Items: []string{line + describe.WasteOverlap(r)}}
	}
	note := "Deleting is the owner's decision. In all, it would save " + human.Dollars(r.Totals.WasteUSD) + "."
	return Section{Title: "Waste: what nothing reads", Grid: grid, Notes: []string{note + describe.WasteOverlap(r)}}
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
