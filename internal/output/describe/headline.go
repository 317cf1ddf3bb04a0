package describe

import (
	"strings"

	"tablefit/advice"
	"tablefit/human"
	"tablefit/internal/report"
)

// Headline sums up a finished report in one line of ASCII, without a full stop. Demo and
// incomplete come first, so that they survive a subject line that is cut short.
func Headline(r report.Report) string {
	line := outcome(r)
	switch {
	case r.Demo && !r.Complete():
		return "Demo, scan incomplete: " + line
	case r.Demo:
		return "Demo: " + line
	case !r.Complete():
		return "Scan incomplete: " + line
	default:
		return human.Sentence(line)
	}
}

func outcome(r report.Report) string {
	if clauses := callsToAct(r); len(clauses) > 0 {
		return strings.Join(clauses, ", ")
	}
	advised := r.Totals.Tables - r.Totals.Unknown
	switch {
	case !r.Complete() && advised == 0:
		return "no table could be advised on"
	case !r.Complete():
		return human.Count(len(r.Errors), "error") + ", and only " + human.Count(advised, "table") + " checked"
	case advised == 0 && r.Totals.Skipped > 0:
		return "no tables checked, " + human.Quantity(r.Totals.Skipped) + " skipped"
	case advised == 0:
		return "no tables found"
	case r.Totals.Snoozed > 0:
		return human.Count(advised, "table") + " checked, no risks found, " + human.Count(r.Totals.Snoozed, "saving") +
			" snoozed"
	default:
		return human.Count(advised, "table") + " checked, no risks found and no changes advised"
	}
}

func callsToAct(r report.Report) []string {
	var saving, other int
	for i := range r.Tables {
		switch table := &r.Tables[i]; {
		case table.Verdict != advice.Change:
		case table.Saving() > 0:
			saving++
		case !table.AtRisk():
			other++
		}
	}
	var clauses []string
	if r.Totals.AtRisk > 0 {
		clauses = append(clauses, human.Count(r.Totals.AtRisk, "table")+" at risk")
	}
	if saving > 0 {
		clauses = append(clauses,
			human.Count(saving, "change")+" would save "+human.Dollars(r.Totals.SavingUSD)+" a month")
	}
	switch {
	case other > 0 && len(clauses) > 0:
		clauses = append(clauses, human.Count(other, "other change"))
	case other > 0:
		clauses = append(clauses, human.Count(other, "change")+" advised")
	}
	return clauses
}
