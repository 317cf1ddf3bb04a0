package digest

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"tablefit/advice"
	"tablefit/human"
	"tablefit/internal/output/describe"
	"tablefit/internal/report"
)

const (
	// maxNames is the most tables that one row names.
	maxNames = 5
	// Up to this many risks each have a row of their own, with room for what was found.
	maxRisksApart = 5
	// maxChangesShown are the settings of a table with one index. A longer list is for the full report.
	maxChangesShown = 5
)

// The groups that only rows have. closedGroup is earlier advice that has ended.
const (
	closedGroup   report.Heading = "closed"
	withheldGroup report.Heading = "withheld"
	wasteGroup    report.Heading = "waste"
)

// underRisks is the row of savings that come with the repair of a risk.
const underRisks = "Changes listed under risks"

// Row is one line for people: the tables that call for the same Action.
type Row struct {
	// Group is a heading, or else "closed", "withheld" or "waste".
	Group  report.Heading `json:"group"`
	Action string         `json:"action"`
	Count  int            `json:"count"`
	// Examples name the first few tables: the dearest, or else news before reminders.
	Examples []string `json:"examples"`
	// SavingUSD is negative for changes that cost more.
	SavingUSD float64 `json:"saving_usd"`
	// MonthlyUSD is what is withheld or wasted, and Until when a hold has lifted from all of the tables.
	MonthlyUSD float64   `json:"monthly_usd,omitempty"`
	Until      time.Time `json:"until,omitzero"`
	// Waiting counts the tables whose change must wait for one by the groups in WaitsFor.
	Waiting  int      `json:"waiting,omitempty"`
	WaitsFor []string `json:"waits_for,omitempty"`
	// News counts the tables that are no reminder, and Unsure those advised with low confidence.
	News   int `json:"news"`
	Unsure int `json:"low_confidence,omitempty"`
	// Why and How are for a row of one table: what was found, and what to do about it.
	Why string `json:"why,omitempty"`
	How string `json:"how,omitempty"`
}

// rows sums up the items. A parsed message brings its own, because it may have lost items to fit.
func (d Digest) rows() []Row {
	if d.Summary != nil {
		return d.Summary
	}
	var rows []Row
	risks := 0
	for _, item := range d.Tables {
		if rows = append(append(rows, item.rows()...), item.unadvisedRows()...); item.Group == report.Risks {
			risks++
		}
	}
	// A joined row names its dearest tables.
	slices.SortStableFunc(rows, heavierFirst)
	for _, closed := range d.Closed {
		rows = append(rows, closed.row())
	}
	rows = describe.Joined(rows, func(a, b Row) bool {
		return a.Group == b.Group && a.Action == b.Action && a.Until.IsZero() == b.Until.IsZero() &&
			(a.Group != report.Risks || risks > maxRisksApart)
	})
	slices.SortStableFunc(rows, heavierFirst)
	return rows
}

func heavierFirst(a, b Row) int { return cmp.Compare(b.weight(), a.weight()) }

// Dollars is the saving that a reader would miss without the row. Waste has too many kinds of row to show
// each that is large.
func (r Row) Dollars() float64 {
	if r.Group == closedGroup || r.Group == wasteGroup {
		return 0
	}
	return max(r.SavingUSD, 0) + r.MonthlyUSD
}

// weight orders the rows of a group, the last of which may only be counted.
func (r Row) weight() float64 {
	switch {
	case r.Group == report.Savings:
		return r.SavingUSD
	case r.Group == report.Others && r.Action == describe.RepairScaling:
		return 1
	default:
		return r.MonthlyUSD
	}
}

// Plus adds another row's tables to this one.
func (r Row) Plus(other Row) Row {
	r.Examples = slices.Concat(r.Examples, other.Examples)
	r.Examples = r.Examples[:min(len(r.Examples), maxNames)]
	r.Count, r.News, r.Unsure = r.Count+other.Count, r.News+other.News, r.Unsure+other.Unsure
	r.SavingUSD, r.Why, r.How = human.Cents(r.SavingUSD+other.SavingUSD), "", ""
	r.MonthlyUSD, r.Waiting = human.Cents(r.MonthlyUSD+other.MonthlyUSD), r.Waiting+other.Waiting
	r.WaitsFor = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.WaitsFor, other.WaitsFor))))
	if !r.Until.IsZero() && other.Until.After(r.Until) {
		r.Until = other.Until
	}
	return r
}

func (item Item) row(group report.Heading, action string) Row {
	row := Row{Group: group, Action: action, Count: 1, Examples: []string{item.Label}}
	if item.Status != Reminder {
		row.News = 1
	}
	return row
}

// rows has one for each of an item's tasks. Every saving is under Savings, so that those rows add up to the headline.
func (item Item) rows() (rows []Row) {
	table := advice.Recommendation{Verdict: item.Verdict, Motive: item.Motive, Findings: item.Findings, Hold: item.Hold}
	for _, task := range describe.Tasks(table, item.Action) {
		row := item.row(report.Others, task.Action)
		if task.Changes {
			row.SavingUSD, row.Why, row.How = human.Cents(item.saving()), item.Reason, item.changeText()
			row.WaitsFor, row.Waiting = item.WaitsFor, min(len(item.WaitsFor), 1)
			if item.Confidence == advice.Low {
				row.Unsure = 1
			}
		}
		if found := task.Finding; found != nil {
			row.Why, row.How = found.Summary, strings.TrimSpace(found.Remedy+" "+row.How)
		}
		switch isRisk := task.Urgency <= describe.AtRisk; {
		case isRisk && row.SavingUSD > 0:
			saving := item.row(report.Savings, underRisks)
			saving.SavingUSD, row.SavingUSD, row.Group = row.SavingUSD, 0, report.Risks
			rows = append(rows, saving)
		case isRisk:
			row.Group = report.Risks
		case row.SavingUSD > 0:
			row.Group = report.Savings
		}
		rows = append(rows, row)
	}
	return rows
}

// unadvisedRows are for what is withheld or wasted, and for an accepted risk.
func (item Item) unadvisedRows() (rows []Row) {
	if hold := item.Hold; hold != nil {
		row := item.row(withheldGroup, hold.Title)
		row.MonthlyUSD, row.Until, row.Why = item.WithheldUSD, hold.Until, Sentence(hold.Reason)
		rows = append(rows, row)
	}
	for _, waste := range item.Waste {
		row := item.row(wasteGroup, human.Sentence(describe.Unused(waste)))
		row.MonthlyUSD = waste.MonthlyUSD
		rows = append(rows, row)
	}
	if i := slices.IndexFunc(item.Findings, advice.Finding.IsAcceptedRisk); i >= 0 {
		row := item.row(report.Others, describe.Accepted(item.Findings[i]))
		row.Why = item.Findings[i].Summary
		rows = append(rows, row)
	}
	return rows
}

// changeText gives all of a change or none of it, since a part could be applied as if it were the whole.
func (item Item) changeText() string {
	var sentences []string
	if count := len(item.Changes); count > 0 && count <= maxChangesShown {
		sentences = append(sentences, strings.Join(item.Changes, "; ")+".")
	}
	if !item.NotBefore.IsZero() {
		sentences = append(sentences, "AWS accepts this switch from "+human.WeekdayTime(item.NotBefore)+".")
	}
	return strings.Join(sentences, " ")
}

var outcomeLabels = map[Outcome]string{
	Applied: "Applied", NoLongerNeeded: "No longer advised", RiskPassed: "No longer at risk", Gone: "Table is gone",
	Moved: "Now in another group",
}

func (c Closed) row() Row {
	row := Row{Group: closedGroup, Action: outcomeLabels[c.Outcome], Count: 1, Examples: []string{c.Label}}
	if c.Outcome == Applied {
		row.SavingUSD = max(human.Cents(c.SavingUSD), 0)
	}
	if c.Outcome == Applied || c.Outcome == NoLongerNeeded {
		row.Why = `The advice was "` + c.Action + `".`
	}
	return row
}
