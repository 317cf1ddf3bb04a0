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
	"tablefit/internal/source/iac"
)

const mostEpisodes, mostChanges, mostNames = 5, 2, 3

// NoChange ends the headline of a check that has no tables. The GitHub Action looks for it.
const NoChange = "no change to a table was found"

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
			counts = append(counts, human.Count(count, r.Noun())+" "+verb)
		} else if count > 0 {
			counts = append(counts, human.Quantity(count)+" "+verb)
		}
	}
	headline := "Capacity check"
	if r.Demo {
		headline += " on demo traffic"
	}
	if accepted := len(r.Tables) - len(r.Unaccepted().Tables); accepted > 0 {
		counts[len(counts)-1] += " (" + human.Quantity(accepted) + " accepted)"
	}
	return headline + ": " + cmp.Or(strings.Join(counts, ", "), NoChange)
}

// Lead gives the total change in cost, and what was found of every table alike.
func Lead(r check.Report) outline.Section {
	var lead outline.Section
	saving, priced := 0.0, 0
	for _, table := range r.Tables {
		if usd := table.MonthlyUSD; usd.Current != nil && usd.Proposed != nil {
			saving += *usd.Current + usd.CurrentStorage - *usd.Proposed - usd.ProposedStorage
			priced++
		}
	}
	switch total := "In all, the change " + human.Effect(saving); {
	case len(r.Tables) == 0:
	case priced == 0:
		lead.Text = []string{"The change in cost is not known."}
	case priced < len(r.Tables):
		lead.Text = []string{total + ", without " + human.Count(len(r.Tables)-priced, r.Noun()) + " of unknown cost."}
	default:
		lead.Text = []string{total + "."}
	}
	for _, remark := range common(r) {
		lead.Items = append(lead.Items, "Every table: "+remark.Message)
	}
	return lead
}

// common are the remarks that each of several tables has.
func common(r check.Report) []advice.Remark {
	if len(r.Tables) < 2 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.Tables[0].Remarks), func(remark advice.Remark) bool {
		return slices.ContainsFunc(r.Tables, func(t check.Table) bool { return !slices.Contains(t.Remarks, remark) })
	})
}

// own are the table's remarks that the lead has not given.
func own(table check.Table, common []advice.Remark) []advice.Remark {
	return slices.DeleteFunc(slices.Clone(table.Remarks), func(remark advice.Remark) bool {
		return slices.Contains(common, remark)
	})
}

// Result is the table's, as it is shown.
func Result(table check.Table) string {
	if table.Accepted {
		return string(table.Result) + ", accepted"
	}
	return string(table.Result)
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
		{Title: "Cost now", Figures: true}, {Title: "Proposed", Figures: true}, {Title: "Throttled", Figures: true},
	}}}
	for _, table := range r.Tables[:min(len(r.Tables), most)] {
		current, proposed := costs(table)
		what := string(table.Action)
		if lines := changes(table); table.Action == iac.Update && len(lines) > 0 {
			what = some(lines, mostChanges)
		}
		summary.Grid.Rows = append(summary.Grid.Rows, []string{
			Result(table), Name(r, table), what, current, proposed, refused(table),
		})
	}
	if more := len(r.Tables) - most; more > 0 {
		summary.Notes = []string{fmt.Sprintf("And %s, which --format json lists.", human.Count(more, "more table"))}
	}
	return summary
}

func some(lines []string, most int) string {
	if len(lines) > most {
		lines = append(lines[:most:most], "and "+human.Quantity(len(lines)-most)+" more")
	}
	return strings.Join(lines, "; ")
}

// Reasons gives, for so many tables, the gravest finding and any better setting. What several share is said once.
func Reasons(r check.Report, most int) outline.Section {
	var texts []string
	names, common := map[string][]string{}, common(r)
	for _, table := range r.Tables {
		text := better(table)
		if remarks := own(table, common); len(remarks) > 0 && remarks[0].Result != advice.Pass {
			text = remarks[0].Message + " " + text
		}
		if names[text] == nil && text != "" && len(texts) < most {
			texts = append(texts, text)
		}
		if slices.Contains(texts, text) {
			names[text] = append(names[text], Name(r, table))
		}
	}
	var reasons outline.Section
	for _, text := range texts {
		sharing := names[text]
		reasons.Items = append(reasons.Items, human.SomeOf(sharing[:min(len(sharing), mostNames)], len(sharing))+": "+text)
	}
	return reasons
}

// better names the settings in which the advice differs from a proposal that does harm or costs more.
func better(table check.Table) string {
	a, usd := table.Advice, table.MonthlyUSD
	if a == nil || table.Result == advice.NotKnown {
		return ""
	}
	var settings []string
	for _, difference := range visibleDiff(*table.Proposed, a.Recommended) {
		settings = append(settings, difference.Setting+": "+difference.To)
	}
	cheaper := a.Verdict == advice.Change && usd.Proposed != nil && a.MonthlyUSD < *usd.Proposed
	if len(settings) == 0 || table.Result == advice.Pass && !cheaper {
		return ""
	}
	return fmt.Sprintf("A better setting costs %s a month. %s.",
		human.Dollars(a.MonthlyUSD+a.StorageUSD), some(settings, 2*mostChanges))
}

// visibleDiff leaves out the capacities that end with a switch to on-demand.
func visibleDiff(from, to analyzer.Settings) []describe.Difference {
	if mode := from.Mode; to.Mode == analyzer.OnDemand && mode != to.Mode {
		from = from.InMode(analyzer.OnDemand)
		from.Mode = mode
	}
	return describe.Diff(from, to)
}

// Detail is all that was found of one table.
func Detail(r check.Report, table check.Table) []outline.Section {
	var findings outline.Section
	for _, remark := range own(table, common(r)) {
		label := map[advice.Result]string{
			advice.Fail: "Fail: ", advice.NotKnown: "Unknown: ", advice.Warn: "Warning: ",
		}[remark.Result]
		findings.Items = append(findings.Items, label+remark.Message)
	}
	// Among several tables, the summary shows this.
	if len(r.Tables) == 1 && len(table.Episodes) == 0 && table.Result == advice.Pass && refused(table) != outline.Absent {
		findings.Text = []string{"None of the recorded traffic would have been throttled."}
	}
	return outline.Filled(findings, change(table), episodes(table), adviceSection(table), origin(table))
}

// changes has a line for each setting that differs, and for each part that comes or goes.
func changes(table check.Table) []string {
	if table.Proposed == nil {
		return nil
	}
	lines := slices.Clone(table.Removals)
	if table.Current != nil {
		for _, difference := range visibleDiff(*table.Current, *table.Proposed) {
			lines = append(lines, difference.String())
		}
	}
	for _, part := range table.Proposed.Parts() {
		if table.Current == nil || table.Current.Of(part) == nil {
			lines = append(lines, human.Sentence(part.String())+": new, "+capacities(*table.Proposed.Of(part)))
		}
	}
	return lines
}

func change(table check.Table) outline.Section {
	section := outline.Section{Title: "The change", Items: changes(table)}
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
	section := outline.Section{Title: "When it would have throttled", Grid: outline.Grid{Columns: []outline.Column{
		{Title: "Start"}, {Title: "Traffic"}, {Title: "Length", Figures: true},
	}}}
	if len(table.Episodes) == 0 {
		return section
	}
	worst := slices.MaxFunc(table.Episodes, func(a, b advice.Episode) int { return cmp.Compare(a.Depth, b.Depth) })
	section.Text = []string{fmt.Sprintf("In the worst minute, %s of %s would be throttled.",
		human.Percent(worst.Depth), describe.Traffic(worst.Part, worst.Direction))}
	largest := slices.SortedStableFunc(slices.Values(table.Episodes), func(a, b advice.Episode) int {
		return cmp.Compare(b.RefusedUnits, a.RefusedUnits)
	})
	largest = largest[:min(len(largest), mostEpisodes)]
	for _, episode := range table.Episodes {
		if slices.Contains(largest, episode) {
			section.Grid.Rows = append(section.Grid.Rows, []string{
				human.Time(episode.Start), describe.Traffic(episode.Part, episode.Direction), length(episode),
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
	section := outline.Section{Text: []string{a.Reason}}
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
		facts = append(facts, "Declared as "+table.Address+" in "+cmp.Or(table.Position, table.File)+".")
	}
	if facts == nil {
		return outline.Section{}
	}
	return outline.Section{Notes: []string{strings.Join(facts, " ")}}
}

// About is the small print.
func About(r check.Report) outline.Section {
	notes := slices.Clone(r.Notes)
	if at := slices.IndexFunc(r.Tables, func(t check.Table) bool { return !t.Window.End.IsZero() }); at >= 0 {
		notes = append(notes, "Throttling is simulated, on the traffic up to "+human.Date(r.Tables[at].Window.End)+
			". Advice takes each table alone.")
	}
	if len(r.Tables) > 0 {
		notes = append(notes, "Costs are a month of throughput, with storage if the class changes, before commitments "+
			"and the free tier.")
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
