package outline

import (
	"tablefit/advice"
	"tablefit/human"
	"tablefit/internal/output/describe"
	"tablefit/internal/report"
)

// Snoozed lists the savings that owners have put off.
func Snoozed(r report.Report, names describe.Names) []Section {
	grid := Grid{Columns: []Column{words("Table"), words("Advice"), figures("Saves"), words("Until"), words("Reason")}}
	for _, table := range r.Snoozed() {
		grid.Rows = append(grid.Rows, []string{
			names.Of(table.TableID), describe.SnoozedAction(table), human.Dollars(table.Snooze.SavingUSD),
			human.Date(table.Snooze.Until), table.Snooze.Reason,
		})
	}
	title := "Snoozed: " + human.Dollars(r.Totals.SnoozedUSD) + " a month, in no other total"
	return Filled(Section{Title: title, Grid: grid})
}

func snoozedInShort(r report.Report, names describe.Names) []string {
	tables, worth := r.Snoozed(), human.Dollars(r.Totals.SnoozedUSD)+" a month"
	switch len(tables) {
	case 0:
		return nil
	case 1:
		return []string{snoozedUntil(*tables[0].Snooze) + ": " + names.Of(tables[0].TableID) + ", " + worth + "."}
	default:
		return []string{"Snoozed: " + worth + " on " + human.Count(len(tables), "table") + ": see --details."}
	}
}

func snoozedUntil(snooze advice.Snooze) string {
	text := "Snoozed until " + human.Date(snooze.Until)
	if snooze.Reason != "" {
		text += " (" + snooze.Reason + ")"
	}
	return text
}

// snooze shows the change that is put off.
func snooze(table advice.Recommendation) Section {
	if !table.Snoozed() {
		return Section{}
	}
	return Section{Title: snoozedUntil(*table.Snooze), Items: describe.Changes(table.Current, table.Snooze.Recommended)}
}
