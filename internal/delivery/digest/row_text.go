package digest

import (
	"cmp"
	"slices"
	"strings"

	"tablefit/human"
	"tablefit/internal/output/describe"
	"tablefit/internal/report"
)

var restLabels = map[report.Heading]string{
	closedGroup: "Otherwise closed", withheldGroup: "Smaller holds", wasteGroup: "Smaller waste",
}

// group writes a group's rows. Those that have no room are added up in the last line.
func (l layout) group(group report.Heading) []string {
	rows := slices.DeleteFunc(slices.Clone(l.summary), func(row Row) bool { return row.Group != group })
	if group == closedGroup && l.room.countsOnly {
		return nil
	}
	limit := l.room.rows
	if group == report.Risks && !l.room.bare {
		limit = max(limit, maxRisksApart)
	}
	rest := Row{Group: group, Action: cmp.Or(restLabels[group], "Other advice")}
	var lines []string
	spelt := l.room.everything
	for i, row := range describe.Shortened(rows, limit-1, rest) {
		line := "• " + l.row(row)
		// No small saving is spelt out where a larger one is only counted.
		spelt = spelt && (group != report.Savings || row.Count == 1)
		risk := group == report.Risks && i < l.room.explained
		if row.Why != "" && (risk || spelt) {
			line += " " + l.text(row.Why)
		}
		if row.How != "" && (risk && l.room.remedies || spelt) {
			line += " " + l.text(row.How)
		}
		lines = append(lines, line)
	}
	return lines
}

// row is as in "Switch to provisioned, 42 tables, $840.00 a month: orders, carts and 40 more."
func (l layout) row(row Row) string {
	parts := []string{l.strong(row.Action)}
	if row.Count > 1 {
		parts = append(parts, human.Count(row.Count, "table"))
	}
	switch {
	case row.SavingUSD < 0:
		parts = append(parts, human.Effect(row.SavingUSD))
	case row.SavingUSD > 0 && row.Group == closedGroup:
		parts = append(parts, "expected to save "+human.Dollars(row.SavingUSD)+" a month")
	case row.SavingUSD+row.MonthlyUSD > 0:
		parts = append(parts, human.Dollars(row.SavingUSD+row.MonthlyUSD)+" a month")
	}
	if !row.Until.IsZero() {
		parts = append(parts, "until "+human.Date(row.Until))
	}
	text := strings.Join(parts, ", ") + l.marks(row)
	if l.room.countsOnly && row.Count > 1 && row.Group != report.Risks && row.Group != withheldGroup {
		return text + "."
	}
	return text + ": " + l.some(row.Examples, row.Count) + "."
}

// marks set reminders apart from news, and doubtful advice from the rest.
func (l layout) marks(row Row) string {
	var marks []string
	mark := func(count int, all, some string) {
		if count == row.Count {
			marks = append(marks, all)
		} else if count > 0 {
			marks = append(marks, human.Quantity(count)+" "+some)
		}
	}
	if row.Group != closedGroup {
		mark(row.Count-row.News, "reminder", "reported before")
	}
	mark(row.Unsure, "low confidence", "with low confidence")
	waits := "must wait for a change by " + l.some(row.WaitsFor, len(row.WaitsFor))
	mark(row.Waiting, waits, waits)
	if len(marks) == 0 {
		return ""
	}
	return " (" + strings.Join(marks, ", ") + ")"
}

// some names as many tables as there is room for, and counts the rest.
func (l layout) some(examples []string, total int) string {
	var names []string
	for _, example := range examples[:min(len(examples), l.room.names)] {
		names = append(names, l.name(example))
	}
	return human.SomeOf(names, total)
}
