package outline

import (
	"fmt"
	"slices"
	"strings"

	"tablefit/advice"
	"tablefit/human"
	"tablefit/internal/output/changes"
	"tablefit/internal/output/describe"
	"tablefit/internal/report"
)

// setbacks are the tables that have throttled since advice was applied, each with the way back. They come
// before all other advice.
func setbacks(r report.Report, names describe.Names, limit int) Section {
	limit = shareOf(limit)
	section, throttled := Section{Title: "Throttled since advice was applied"}, r.ThrottledSinceAdvice()
	for _, result := range throttled[:min(len(throttled), limit)] {
		since := result.Throttling
		text := fmt.Sprintf("%s: %s throttled, mostly because of %s, last on %s. %q was %s.", names.Of(result.TableID),
			human.Count(since.Events, "request"), since.Cause.Title(), human.Time(since.Last), result.Action,
			appliedWhen(result.Payoff))
		if back := describe.WayBack(wayBack(r, result).Current, result.WayBack); len(back) > 0 {
			text += " The way back: " + strings.Join(back, "; ") + "."
		}
		section.Items = append(section.Items, text)
	}
	if len(throttled) > limit {
		section.Title += ": " + human.Count(len(throttled), "table") + ", which --details lists"
	}
	return section
}

// wayBack is the return to the earlier settings, as advice.
func wayBack(r report.Report, result report.Result) advice.Recommendation {
	for i := range r.Tables {
		if table := r.Tables[i]; table.TableID == result.TableID {
			table.Verdict, table.Recommended, table.After = advice.Change, result.WayBack, nil
			return table
		}
	}
	return advice.Recommendation{}
}

// Undo has the commands that take back the advice after which tables have throttled.
func Undo(r report.Report, names describe.Names) []Section {
	var sections []Section
	for _, result := range r.ThrottledSinceAdvice() {
		applied := wayBack(r, result)
		applied.Current, applied.Recommended = applied.Recommended, applied.Current
		sections = append(sections, Section{
			Title: names.Of(result.TableID) + ": back to the settings of " + human.Date(result.AdvisedAt),
			Code:  commands(changes.For(applied)).Back,
		})
	}
	return Filled(sections...)
}

func resultsText(totals report.ResultTotals) string {
	var counts human.Tally
	counts.Add(totals.Applied, "applied")
	counts.Add(totals.Open, "open")
	counts.Add(totals.ChangedOtherwise, "changed otherwise")
	counts.Add(totals.Gone, "gone")
	counts.Add(totals.NotCompared, "not compared (unread or left out)")
	if len(counts) == 0 {
		counts = []string{"no change was advised"}
	}
	text := "Earlier advice: " + strings.Join(counts, ", ") + "."
	if totals.Measured > 0 {
		text += " " + totals.Realised()
	}
	if totals.RunningUSD != 0 {
		text += " Saved so far: " + human.Dollars(totals.RunningUSD) + "."
	}
	if totals.Measured == 0 && totals.Applied > 0 {
		text += " Cannot tell the saving of " + human.Count(totals.Applied, "applied change") + "."
	}
	return text
}

// shareOf leaves most of a limited screen to today's advice.
func shareOf(limit int) int {
	if limit == Unlimited {
		return limit
	}
	return max(limit/2, 1)
}

// results has a row for each table that had advice. Under a limit, today's advice stands for what is still
// open, and a full screen or a lone realised saving gets no rows.
func results(r report.Report, names describe.Names, limit int) Section {
	totals := r.ResultTotals
	if totals == nil || r.Demo && len(r.Results) == 0 && totals.NotCompared > 0 {
		return Section{}
	}
	if limit != Unlimited && len(r.Results) == 1 && totals.Measured == 1 {
		only := r.Results[0]
		return Section{Text: []string{fmt.Sprintf("Earlier advice on %s, %s, realised %s a month, of %s promised.",
			names.Of(only.TableID), appliedWhen(only.Payoff), human.Dollars(only.Realised.MonthlyUSD),
			human.Dollars(only.PromisedUSD))}}
	}
	if limit <= fewestActions {
		return Section{Text: []string{resultsText(*totals)}}
	}
	limit = shareOf(limit)
	section := Section{Title: "Did it pay off?", Text: []string{resultsText(*totals)}}
	rows := slices.DeleteFunc(slices.Clone(r.Results), func(result report.Result) bool {
		return result.Status == report.Open && limit != Unlimited
	})
	for _, result := range rows[:min(len(rows), limit)] {
		row := []string{names.Of(result.TableID), result.Action, strings.ReplaceAll(string(result.Status), "-", " "),
			human.Dollars(result.PromisedUSD), Absent, Absent}
		if result.Status == report.Applied {
			row[2], row[4], row[5] = appliedWhen(result.Payoff), "cannot tell", "cannot tell"
		}
		if result.Realised != nil {
			row[4] = human.Dollars(result.Realised.MonthlyUSD)
		}
		if result.Throttling != nil {
			row[5] = human.Quantity(result.Throttling.Events)
		}
		if result.Note != "" && limit == Unlimited {
			section.Notes = append(section.Notes, row[0]+": "+result.Note)
		}
		section.Grid.Rows = append(section.Grid.Rows, row)
	}
	section.Grid.Columns = []Column{
		words("Table"), words("Advice"), words("Status"), figures("Promised"), figures("Realised"), figures("Throttles"),
	}
	if more := len(rows) - limit; more > 0 {
		section.Notes = append(section.Notes, "And "+human.Count(more, "more table")+", which --details lists.")
	}
	return section
}

func appliedWhen(payoff advice.Payoff) string {
	after, at := human.ShortDate(payoff.AppliedAfter), human.ShortDate(payoff.AppliedAt)
	if payoff.AppliedAfter.IsZero() || payoff.AppliedAt.Sub(payoff.AppliedAfter).Hours() < 24 && after == at {
		return "applied " + at
	}
	return "applied " + after + " to " + at
}
