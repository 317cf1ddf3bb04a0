// Package checkoutline decides what a check says and in which order, as package outline does for a report.
// It stands apart so that the Lambda functions do not link the readers of plans and templates.
package checkoutline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/check"
	"tablefit/internal/output/describe"
	"tablefit/internal/output/outline"
)

const mostEpisodes = 5

// Headline counts the results, as in "1 table fails, 2 pass".
func Headline(r check.Report) string {
	var counts []string
	for _, kind := range []struct {
		result    advice.Result
		one, many string
	}{
		{advice.Fail, "fails", "fail"}, {advice.NotKnown, "cannot be judged", "cannot be judged"},
		{advice.Warn, "has a warning", "have warnings"}, {advice.Pass, "passes", "pass"},
	} {
		count, verb := r.Count(kind.result), kind.many
		if count == 1 {
			verb = kind.one
		}
		if count > 0 && counts == nil {
			counts = append(counts, human.Count(count, "table")+" "+verb)
		} else if count > 0 {
			counts = append(counts, human.Quantity(count)+" "+verb)
		}
	}
	headline := "Capacity check"
	if r.Demo {
		headline += " on demo traffic"
	}
	return headline + ": " + cmp.Or(strings.Join(counts, ", "), "no change to a table was found")
}

// Name is a table's shortest name that tells it from the others.
func Name(r check.Report, table check.Table) string {
	if slices.ContainsFunc(r.Tables, func(t check.Table) bool {
		return t.Name == table.Name && t.Name != "" && t.TableID != table.TableID
	}) {
		return table.Name + " (" + describe.Place(table.Region, table.Account) + ")"
	}
	return cmp.Or(table.Name, table.Address)
}

// Summary has a row for each of the gravest tables.
func Summary(r check.Report, most int) outline.Section {
	summary := outline.Section{Grid: outline.Grid{Columns: []outline.Column{
		{Title: "Result"}, {Title: "Table"}, {Title: "Change"},
		{Title: "Cost now", Figures: true}, {Title: "Proposed", Figures: true}, {Title: "Refused", Figures: true},
	}}}
	for _, table := range r.Tables[:min(len(r.Tables), most)] {
		current, proposed := costs(table)
		summary.Grid.Rows = append(summary.Grid.Rows, []string{
			string(table.Result), Name(r, table), string(table.Action),
			current, proposed, refused(table),
		})
	}
	if more := len(r.Tables) - most; more > 0 {
		summary.Notes = []string{fmt.Sprintf("And %s, which --format json lists.", human.Count(more, "more table"))}
	}
	return summary
}

// Reasons gives the gravest finding of each table that does not pass, for so many tables.
func Reasons(r check.Report, most int) outline.Section {
	var reasons outline.Section
	for _, table := range r.Tables[:min(len(r.Tables), most)] {
		if table.Result != advice.Pass {
			reasons.Items = append(reasons.Items, Name(r, table)+": "+table.Remarks[0].Message)
		}
	}
	return reasons
}

// Detail is all that was found of one table.
func Detail(table check.Table) []outline.Section {
	var findings outline.Section
	for _, remark := range table.Remarks {
		label := map[advice.Result]string{
			advice.Fail: "Fail: ", advice.NotKnown: "Unknown: ", advice.Warn: "Warning: ",
		}[remark.Result]
		findings.Items = append(findings.Items, label+remark.Message)
	}
	if table.Result == advice.Pass && len(table.Episodes)+len(table.Stresses) == 0 &&
		refused(table) != outline.Absent {
		findings.Text = []string{"It refuses nothing in replay, and what it changes survives every stress."}
	}
	return outline.Filled(findings, change(table), episodes(table), adviceSection(table), origin(table))
}

func change(table check.Table) outline.Section {
	section := outline.Section{Title: "The change"}
	if table.Proposed == nil {
		return section
	}
	if table.Current != nil {
		section.Items = describe.Changes(*table.Current, *table.Proposed)
	}
	for _, part := range table.Proposed.Parts() {
		if table.Current == nil || table.Current.Of(part) == nil {
			section.Items = append(section.Items,
				human.Sentence(part.String())+": "+capacities(*table.Proposed.Of(part)))
		}
	}
	switch current, proposed := costs(table); {
	case proposed == outline.Absent:
	case table.Current == nil:
		section.Items = append(section.Items, "Cost: "+proposed+" a month")
	default:
		section.Items = append(section.Items,
			costLabel(table.MonthlyUSD.CurrentStorage > 0)+current+" → "+proposed+" a month")
	}
	return section
}

func capacities(throughput analyzer.Throughput) string {
	if throughput.Read.Max+throughput.Write.Max == 0 {
		return string(analyzer.OnDemand)
	}
	return "reads " + describe.Capacity(throughput.Read) + "; writes " + describe.Capacity(throughput.Write)
}

func episodes(table check.Table) outline.Section {
	section := outline.Section{Title: "When it would have refused", Grid: outline.Grid{Columns: []outline.Column{
		{Title: "Start"}, {Title: "Traffic"}, {Title: "Length", Figures: true}, {Title: "Worst minute", Figures: true},
	}}}
	largest := slices.SortedStableFunc(slices.Values(table.Episodes), func(a, b advice.Episode) int {
		return cmp.Compare(b.RefusedUnits, a.RefusedUnits)
	})
	largest = largest[:min(len(largest), mostEpisodes)]
	for _, episode := range table.Episodes {
		if slices.Contains(largest, episode) {
			section.Grid.Rows = append(section.Grid.Rows, []string{
				human.Time(episode.Start), describe.Traffic(episode.Part, episode.Direction),
				length(episode), human.Percent(episode.Depth),
			})
		}
	}
	if len(table.Episodes) > mostEpisodes {
		section.Notes = []string{fmt.Sprintf("These are the largest of %s. --format json lists them all.",
			human.Count(len(table.Episodes), "episode"))}
	}
	return section
}

func adviceSection(table check.Table) outline.Section {
	a := table.Advice
	if a == nil {
		return outline.Section{}
	}
	section := outline.Section{Text: []string{a.Reason}, Notes: []string{
		"This takes the table alone. A scan also weighs snoozes, commitments, the free tier and the account's quota.",
	}}
	switch {
	case a.Verdict != advice.Change:
		section.Title = "tablefit's advice: keep the current settings"
	case len(describe.Diff(*table.Proposed, a.Recommended)) == 0:
		section.Title = "tablefit advises the same"
	default:
		section.Title = "tablefit's advice: " + describe.Action(advice.Recommendation{
			Verdict: a.Verdict, Current: *table.Current, Recommended: a.Recommended,
		})
		section.Items = append(describe.Changes(*table.Current, a.Recommended),
			costLabel(a.StorageUSD > 0)+human.Dollars(a.MonthlyUSD+a.StorageUSD)+" a month")
	}
	return section
}

func origin(table check.Table) outline.Section {
	var facts []string
	if table.Region != "" && table.Service != "" {
		facts = append(facts, outline.Identity(table.TableID)+".")
	}
	if table.Address != "" {
		facts = append(facts, "Declared as "+table.Address+" in "+table.File+".")
	}
	if window := table.Window; !window.Start.IsZero() {
		facts = append(facts, "Traffic from "+human.Date(window.Start)+" to "+human.Date(window.End)+".")
	}
	if facts == nil {
		return outline.Section{}
	}
	return outline.Section{Notes: []string{strings.Join(facts, " ")}}
}

// About is the small print.
func About(r check.Report) outline.Section {
	notes := slices.Clone(r.Notes)
	if len(r.Tables) > 0 {
		notes = append(notes, "Costs are a month of throughput, with storage if the class changes, before commitments "+
			"and the free tier. Refusals are simulated.")
	}
	return outline.Section{Notes: notes}
}

// refused is the share before and after, in the direction that refuses more under the proposal.
func refused(table check.Table) string {
	before, after := table.CurrentRefused.Read, table.Refused.Read
	if write := table.Refused.Write; after == nil || write != nil &&
		cmp.Or(*write-*after, *table.CurrentRefused.Write-*before) > 0 {
		before, after = table.CurrentRefused.Write, write
	}
	if after == nil {
		return outline.Absent
	}
	return human.Percent(*before) + " → " + human.Percent(*after)
}

func length(episode advice.Episode) string {
	span := time.Duration(episode.Minutes) * time.Minute
	if span >= 2*analyzer.Day {
		return human.Duration(span)
	}
	return human.ExactDuration(span)
}

// costs include storage where the class changes its price, as a scan's do.
func costs(table check.Table) (current, proposed string) {
	dollars := func(throughput *float64, storage float64) string {
		if throughput == nil {
			return outline.Absent
		}
		return human.Dollars(*throughput + storage)
	}
	usd := table.MonthlyUSD
	return dollars(usd.Current, usd.CurrentStorage), dollars(usd.Proposed, usd.ProposedStorage)
}

func costLabel(withStorage bool) string {
	if withStorage {
		return "Cost, with storage: "
	}
	return "Cost: "
}
