package describe

import (
	"slices"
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
	if clauses := callsToAct(r.Totals); len(clauses) > 0 {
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
	}
	checked := human.Count(advised, "table") + " checked, "
	if r.Totals.Accepted > 0 {
		checked += human.Quantity(r.Totals.Accepted) + " with an accepted risk"
	} else {
		checked += "no risks found"
	}
	if left := looseEnds(r); len(left) > 0 {
		return checked + ", " + strings.Join(left, ", ")
	}
	return checked + " and no changes advised"
}

func callsToAct(t report.Totals) (clauses []string) {
	if t.AtRisk > 0 {
		clauses = append(clauses, human.Count(t.AtRisk, "table")+" at risk")
	}
	saves, adds := human.Dollars(t.SavingUSD), human.Dollars(t.ExtraUSD)
	switch changes := human.Count(t.Change, "change"); {
	case t.SavingUSD > 0 && t.ExtraUSD > 0:
		return append(clauses, changes+" would save "+saves+" a month and add "+adds)
	case t.SavingUSD > 0:
		return append(clauses, changes+" would save "+saves+" a month")
	case t.ExtraUSD > 0:
		return append(clauses, changes+" would add "+adds+" a month")
	case t.Change > 0:
		return append(clauses, changes+" advised")
	default:
		return clauses
	}
}

// looseEnds are the reasons why a report without a change or a risk is still no all-clear.
func looseEnds(r report.Report) (clauses human.Tally) {
	if withheld := r.Totals.WithheldUSD; withheld > 0 {
		clauses = append(clauses, human.Dollars(withheld)+" a month withheld")
	}
	if r.Totals.BlockedUSD > 0 {
		clauses = append(clauses, human.Dollars(r.Totals.BlockedUSD)+" a month blocked by a quota")
	}
	if r.Totals.WasteUSD > 0 {
		clauses = append(clauses, human.Dollars(r.Totals.WasteUSD)+" a month of waste")
	}
	if r.Totals.Snoozed > 0 {
		clauses = append(clauses, human.Count(r.Totals.Snoozed, "saving")+" snoozed")
	}
	clauses.Add(len(r.ThrottledSinceAdvice()), "throttled after advice")
	noticed, unsure := 0, 0
	for i := range r.Tables {
		table := &r.Tables[i]
		if slices.ContainsFunc(table.Findings, func(f advice.Finding) bool { return setsTask(f, table.Hold) }) {
			noticed++
		} else if table.Confidence == advice.Low && table.WithheldUSD == 0 {
			unsure++
		}
	}
	clauses.Add(noticed, "with a notice")
	clauses.Add(unsure, "kept with low confidence")
	return clauses
}
