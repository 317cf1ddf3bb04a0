package backtest

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"tablefit/human"
)

const legend = `
A week is harmed if over 0.1% of its demand is refused, and then saves nothing.
If weaker counts harm with a 4-minute delay and half the burst credit. Cost is a
share of on-demand's, without alarms. Saving is the share of hindsight's: the
cheapest unscheduled setting, on-demand included, that refuses nothing that week
and saves at least 10%. Changes are for one table in a year, with those of mode
in brackets. Sums are spread evenly over their minutes. Throttling is simulated,
and the model has not been checked against a real table.
`

// WriteText writes the result for a terminal.
func (r Result) WriteText(w io.Writer) error {
	var text strings.Builder
	fmt.Fprintf(&text, "Advice applied every week at a mean of %s units/s, over %s.\n\n",
		human.Quantity(r.Mean), human.Count(r.Weeks, "unseen week"))

	lines := []string{"Advice\tHarmed\tIf weaker\tCost\tSaving\tChanges"}
	for _, row := range r.Rows {
		lines = append(lines, fmt.Sprintf("%s\t%d\t%d\t%.3f\t%s\t%.1f (%.1f)",
			row.Name, row.WeeksHarmed, row.WeeksHarmedIfWeaker, row.Cost, row.saving(), row.ChangesAYear, row.ModeChangesAYear))
	}
	writeTable(&text, append(lines, fmt.Sprintf("Hindsight\t\t\t%.3f\t\t", r.Rows[balanced].HindsightCost)))

	lines = []string{
		"\t\tBalanced\t\t\t\tCautious\t\t",
		"Source\tWeeks\tHarmed\tIf weaker\tSaving\tChanges\tHarmed\tIf weaker\tSaving",
	}
	for _, source := range r.Sources {
		lines = append(lines, fmt.Sprintf("%s\t%d\t%s\t%.1f\t%s", human.Line(source.Name),
			source.Balanced.Weeks, source.Balanced.cells(), source.Balanced.ChangesAYear, source.Cautious.cells()))
	}
	writeTable(&text, lines)

	fmt.Fprintf(&text, "The most refused in a week was %s when balanced, and %s when cautious.\n",
		human.Percent(r.Rows[balanced].WorstRefused), human.Percent(r.Rows[cautious].WorstRefused))
	if unknown := r.Rows[balanced].WeeksUnknown; unknown > 0 {
		fmt.Fprintf(&text, "There was no advice in %s, so the settings stayed.\n", human.Count(unknown, "week"))
	}
	for _, skipped := range r.Skipped {
		fmt.Fprintf(&text, "Skipped %s: %s.\n", human.Line(skipped.Name), skipped.Reason)
	}
	if _, err := io.WriteString(w, text.String()+legend); err != nil {
		return fmt.Errorf("write the backtest: %w", err)
	}
	return nil
}

func (r Row) cells() string {
	return fmt.Sprintf("%d\t%d\t%s", r.WeeksHarmed, r.WeeksHarmedIfWeaker, r.saving())
}

func (r Row) saving() string {
	switch {
	case r.ShareOfHindsight == nil && r.Cost <= 1:
		return "-"
	case r.Cost > 1:
		return "a loss"
	}
	return fmt.Sprintf("%.0f%%", *r.ShareOfHindsight*100)
}

// writeTable aligns lines whose cells are separated by tabs.
func writeTable(text *strings.Builder, lines []string) {
	var aligned strings.Builder
	table := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	// The writer ends in a strings.Builder, which cannot fail.
	_, _ = io.WriteString(table, strings.Join(lines, "\n")+"\n")
	_ = table.Flush()
	for line := range strings.Lines(aligned.String()) {
		text.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	text.WriteString("\n")
}
