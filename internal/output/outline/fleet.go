package outline

import (
	"slices"

	"tablefit/advice"
	"tablefit/human"
	"tablefit/internal/output/describe"
	"tablefit/internal/report"
)

// Opening is what every format for people begins with, each list cut to a limit.
func Opening(r report.Report, names describe.Names, limit int) []Section {
	if len(r.Tables) == 1 && limit == Unlimited {
		return BeforeAdvice(r, names)
	}
	return Filled(slices.Concat([]Section{setbacks(r, names, limit), PeakPlan(r, names, limit), ToDo(r, names, limit)},
		unadvised(r, names, limit), []Section{GroupTotals(r, limit), results(r, names, limit)})...)
}

// BeforeAdvice is the opening of a report whose tables' own advice follows at once.
func BeforeAdvice(r report.Report, names describe.Names) []Section {
	return Filled(setbacks(r, names, Unlimited), PeakPlan(r, names, Unlimited), results(r, names, Unlimited))
}

// Absent stands for a figure that is not known or does not apply.
const Absent = "–"

// DemoNotice labels generated traffic.
const DemoNotice = "This is a demo: generated tables and traffic, put through the real analysis."

// Lead is what a reader must know before the first figure.
func Lead(r report.Report) []string {
	var lead []string
	if r.Demo {
		lead = append(lead, DemoNotice)
	}
	if !r.Complete() {
		lead = append(lead, "What could not be read may hold risks and savings that are missing here.")
	}
	if r.Totals.Tables > 1 || r.Totals.Tables == 1 && r.Totals.Skipped > 0 {
		lead = append(lead, describe.Fleet(r.Totals))
		if r.Totals.Unknown < r.Totals.Tables {
			lead = append(lead, describe.FiguresText(r.Totals))
		}
	}
	return lead
}

// NeedsAttention reports whether a table has a change, a risk, a hold or a notice that no snooze covers.
func NeedsAttention(table advice.Recommendation) bool {
	if table.Snoozed() {
		return table.AtRisk() || describe.ScalingFails(table)
	}
	return table.Verdict == advice.Change || table.WithheldUSD > 0 || slices.ContainsFunc(table.Findings, urgent)
}

func urgent(finding advice.Finding) bool {
	return finding.Severity != advice.Info
}

// Row is a table's line in a summary.
type Row struct {
	Action, Now, Saving, Throttled string
	NowUSD                         float64
}

// RowOf sums up one table.
func RowOf(table advice.Recommendation) Row {
	row := Row{Action: describe.Action(table), Now: Absent, Saving: Absent, Throttled: Absent}
	changes := table.Verdict == advice.Change
	if costs := table.MonthlyUSD; costs != nil {
		row.NowUSD, _ = costs.Bill()
		row.Now = human.Dollars(row.NowUSD)
		if changes {
			row.Saving = human.Dollars(costs.Saving)
		}
	}
	if evidence := table.Evidence; evidence != nil {
		row.Throttled = share(evidence.CurrentRefused)
		if changes {
			row.Throttled += " → " + share(evidence.RecommendedRefused)
		}
	}
	if beyondReplay(table) {
		row.Throttled = "recorded"
	}
	return row
}

// beyondReplay reports whether a table throttles in a way that its replay does not show,
// so that "0%" would read as an all clear.
func beyondReplay(table advice.Recommendation) bool {
	return table.Evidence != nil && table.Evidence.CurrentRefused == 0 && slices.ContainsFunc(table.Findings, describe.IsThrottling)
}

// share is a percentage short enough for a narrow column.
func share(of float64) string {
	if of > 0 && of < 0.0001 {
		return "<0.01%"
	}
	return human.Percent(of)
}

// RiskMark flags a table at risk in a summary, where colour cannot be relied on.
const RiskMark = "!"

// Summary has a row for each table, and their total.
func Summary(r report.Report, names describe.Names) Section {
	if len(r.Tables) == 0 {
		return Section{}
	}
	grid := Grid{Columns: []Column{
		words(""), words("Table"), words(GroupTitle(r)), words("Advice"), figures("Cost now"), figures("Saving"),
		figures("Throttled"),
	}}
	for _, table := range InOrder(r) {
		row := RowOf(*table)
		grid.Rows = append(grid.Rows, []string{
			markIf(table.AtRisk()), names.Of(table.TableID), table.Group, row.Action, row.Now, row.Saving, row.Throttled,
		})
	}
	if totals := r.Totals; totals.Tables-totals.Unknown > 1 {
		grid.Rows = append(grid.Rows, []string{
			"", "In all", "", "", human.Dollars(totals.CostUSD), human.Dollars(totals.SavingUSD - totals.ExtraUSD), "",
		})
	}
	legend := SummaryLegend(r.Tables)
	if r.Totals.AtRisk > 0 {
		legend = RiskMark + " marks a risk. " + legend
	}
	if len(r.Groups) == 0 {
		grid.drop(2)
	}
	return Section{Title: "Every table", Grid: grid, Notes: []string{legend}}
}

func markIf(atRisk bool) string {
	if atRisk {
		return RiskMark
	}
	return ""
}

// SummaryLegend explains the figures in the rows of these tables.
func SummaryLegend(tables []advice.Recommendation) string {
	legend := "Costs are a month's throughput and storage. " +
		"Throttled is the share of demand throttled in a simulated replay, current → advised"
	if slices.ContainsFunc(tables, beyondReplay) {
		legend += `; "recorded" is real throttling that a replay cannot show, such as a hot key's`
	}
	return legend + "."
}

// Group is the tables that need attention for one kind of reason.
type Group struct {
	Title  string
	Tables []advice.Recommendation
}

// Groups sorts the tables that need attention into risks, savings and the rest.
func Groups(r report.Report) []Group {
	members := map[report.Heading][]advice.Recommendation{}
	for _, table := range InOrder(r) {
		if group := report.HeadingOf(*table); NeedsAttention(*table) {
			members[group] = append(members[group], *table)
		}
	}
	var groups []Group
	for _, group := range report.Headings {
		if len(members[group]) > 0 {
			groups = append(groups, Group{Title: group.Title(), Tables: members[group]})
		}
	}
	return groups
}

// Title heads one table's advice, as in "orders: Switch to provisioned".
func Title(table advice.Recommendation, names describe.Names) string {
	return names.Of(table.TableID) + ": " + describe.Action(table)
}
