package outline

import (
	"tablefit/advice"
	"tablefit/analyzer"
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

func snoozedInShort(r report.Report, names describe.Names, limit int) []string {
	tables, worth := r.Snoozed(), human.Dollars(r.Totals.SnoozedUSD)+" a month"
	var ids []analyzer.TableID
	for _, table := range tables {
		ids = append(ids, table.TableID)
	}
	switch {
	case len(tables) == 0:
		return nil
	case limit == Briefest && len(tables) > 1:
		return []string{"Snoozed: " + worth + " on " + human.Count(len(tables), "table") + "."}
	case len(tables) == 1:
		return []string{snoozedUntil(*tables[0].Snooze) + ": " + names.Of(ids[0]) + ", " + worth + "."}
	default:
		return []string{"Snoozed: " + worth + " on " + someNames(ids, names, min(limit/2, mostNamesInARow)) + "."}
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
