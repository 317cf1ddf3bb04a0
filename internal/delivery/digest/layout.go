package digest

import (
	"slices"
	"strings"

	"tablefit/human"
	"tablefit/internal/output/describe"
	"tablefit/internal/report"
)

// layout writes a digest for people. Email and chat have the same sections, each in its own style.
type layout struct {
	Digest
	style
	summary []Row
	room    room
}

// style writes a table's name, an action, and any other text that is not the layout's own.
type style struct {
	name, strong, text func(string) string
}

// section is a run of lines under a heading. The first and the last have no title.
type section struct {
	title string
	lines []string
}

// sections is everything between the headline and the pointer to the full report.
func (l layout) sections() []section {
	sections := []section{
		{"", l.opening()},
		{"Throttled after our advice", l.setbacks()},
		{"Announced peak", l.peakSteps()},
		{report.Risks.Title(), l.risks()},
		{report.Savings.Title(), l.savings()},
		{"Withheld for now", l.addingUpTo(withheldGroup, l.Totals.WithheldUSD)},
		{"Waste (cost before any saving)", l.addingUpTo(wasteGroup, l.Totals.WasteUSD)},
		{report.Others.Title(), slices.Concat(l.group(report.Others), l.commitments())},
		{"Earlier advice", append(l.group(closedGroup), l.results()...)},
		{"Not checked", l.failures()},
		{"", l.closing()},
	}
	return slices.DeleteFunc(sections, func(s section) bool { return len(s.lines) == 0 })
}

func (l layout) opening() []string {
	var lines []string
	if l.Totals.Unknown < l.Totals.Tables {
		lines = append(lines, describe.FiguresText(l.Totals))
	}
	if l.Demo {
		lines = append(lines, "This is a demo: the tables are generated, and are not yours.")
	}
	switch {
	case !l.Complete:
		lines = append(lines, "The scan was incomplete, so there may be risks that are not listed.")
	case l.Totals.Tables == 0 && l.Group != "":
		lines = append(lines, "No table is in this group now. If it was renamed, subscribe to the new name.")
	case l.Totals.Tables == 0:
		lines = append(lines, "Nothing was checked. If you expected advice, look at the regions, "+
			"accounts and filters that tablefit is set to scan.")
	}
	if l.News != "" {
		lines = append(lines, "Since the last digest: "+l.text(l.News)+".")
	}
	for _, warning := range l.Warnings {
		lines = append(lines, l.text(Clip(warning, l.room.runes)))
	}
	return lines
}

func (l layout) risks() []string {
	lines := l.group(report.Risks)
	if open := l.StillOpen; open.AtRisk > 0 {
		lines = append(lines, "• Still at risk, as reported before: "+l.some(open.Examples, open.AtRisk)+".")
	}
	return lines
}

func (l layout) savings() []string {
	lines := l.group(report.Savings)
	if open := l.StillOpen; open.SavingUSD > 0 {
		lines = append(lines, "• Still open, as reported before: "+human.Count(open.Savings, "table")+", "+
			human.Dollars(open.SavingUSD)+" a month.")
	}
	return lines
}

// addingUpTo ends a group's rows with the part of its total that is no news.
func (l layout) addingUpTo(group report.Heading, rest float64) []string {
	for _, row := range l.summary {
		if row.Group == group {
			rest -= row.MonthlyUSD
		}
	}
	lines := l.group(group)
	if len(lines) > 0 && human.Cents(rest) > 0 && !l.room.bare {
		lines = append(lines, "• The other "+human.Dollars(rest)+" a month is in the full report.")
	}
	return lines
}

// commitments are the savings that the headline leaves out, because they take more than a change of settings.
func (l layout) commitments() []string {
	var lines []string
	if l.Totals.BlockedUSD > 0 {
		lines = append(lines, "• "+describe.Blocked(l.Totals))
	}
	if count := len(l.Commitments) + l.MoreCommitments; l.room.bare && count > 0 {
		return append(lines, "• The full report has "+human.Count(count, "commitment")+".")
	}
	shown := l.Commitments[:min(len(l.Commitments), l.room.extras)]
	for _, commitment := range shown {
		lines = append(lines, "• "+l.text(commitment.Summary))
	}
	if more := len(l.Commitments) - len(shown) + l.MoreCommitments; more > 0 {
		lines = append(lines, MoreInReport(more, "commitment"))
	}
	if slices.ContainsFunc(shown, func(c Commitment) bool { return c.Status != Withdrawn }) {
		lines = append(lines, "Purchases assume the advised changes. Read their terms in the full report first.")
	}
	return lines
}

// results is one line, or none while no saving has been measured.
func (l layout) results() []string {
	totals := l.Results
	switch {
	case totals == nil || totals.Measured == 0 && totals.RunningUSD == 0:
		return nil
	case totals.Measured == 0:
		return []string{"Saved so far: " + human.Dollars(totals.RunningUSD) + "."}
	case l.Group != "":
		// Only the fleet has a running total. A group's sum falls when a table leaves it.
		return []string{totals.Realised() + " These changes have saved " + human.Dollars(totals.RealisedUSD) + "."}
	default:
		return []string{totals.Realised() + " Saved so far: " + human.Dollars(totals.RunningUSD) + "."}
	}
}

func (l layout) failures() []string {
	var lines []string
	more := 0
	for i, cause := range l.Errors {
		if i >= l.room.extras {
			more += cause.Count
			continue
		}
		lines = append(lines, "• "+l.some(cause.Examples, cause.Count)+": "+l.text(Clip(cause.Message, l.room.runes)))
	}
	if more > 0 {
		lines = append(lines, MoreInReport(more, "error"))
	}
	return lines
}

func (l layout) closing() []string {
	where := human.WeekdayTime(l.GeneratedAt)
	if l.Scanned != "" {
		where += ", " + l.text(l.Scanned)
	}
	lines := []string{describe.Fleet(l.Totals), where + "."}
	if l.Totals.Unknown < l.Totals.Tables {
		lines = append(lines, describe.Simulated)
	}
	if l.room.bare {
		return lines
	}
	notes := l.Notes
	if l.room.everything || l.Totals.Tables == 0 {
		for _, cause := range l.Skipped {
			lines = append(lines,
				human.Quantity(cause.Count)+" left out: "+l.text(strings.TrimSuffix(cause.Message, "."))+".")
		}
	} else if len(notes) >= l.room.extras {
		notes = append(slices.Clone(notes[:l.room.extras-1]), "The full report has notes on this scan.")
	}
	for _, note := range notes {
		lines = append(lines, l.text(note))
	}
	if len(l.Prices) > 0 {
		lines = append(lines, l.text(Sentence("Prices: "+report.PriceNames(l.Prices)+".")))
	}
	return lines
}

// pointer leads to the full report: a sentence, and the address that follows it, if any.
func (d Digest) pointer() (text, address string) {
	stored := "Full report, with charts and the commands to run"
	if account := d.FullReport.Account; account != "" {
		stored += " (sign in to AWS account " + account + " with s3:GetObject, as in the stack's ReportReaderPolicy)"
	}
	switch full := d.FullReport; {
	case full.Link != "":
		return stored + ":", full.Link
	case full.HTML != "":
		return stored + ":", full.HTML
	case d.Demo:
		return `For every table, run "tablefit demo --details".`, ""
	default:
		return `No full report was stored. For every table, run ` +
			`"tablefit scan --details" on the same accounts and regions.`, ""
	}
}
