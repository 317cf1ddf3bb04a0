package digest

import (
	"cmp"
	"slices"
	"strings"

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

// closedGroup holds the rows of earlier advice that has ended.
const closedGroup report.Heading = "closed"

// underRisks is the row of savings that come with the repair of a risk.
const underRisks = "Changes listed under risks"

// Row is one line for people: the tables that call for the same thing.
type Row struct {
	Group  report.Heading `json:"group"`
	Action string         `json:"action"`
	Count  int            `json:"count"`
	// Examples name the first few tables, news before reminders.
	Examples []string `json:"examples"`
	// SavingUSD is negative for changes that cost more.
	SavingUSD float64 `json:"saving_usd"`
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
		if rows = append(rows, item.rows()...); item.Group == report.Risks {
			risks++
		}
	}
	for _, closed := range d.Closed {
		rows = append(rows, closed.row())
	}
	rows = describe.Joined(rows, func(a, b Row) bool {
		return a.Group == b.Group && a.Action == b.Action && (a.Group != report.Risks || risks > maxRisksApart)
	})
	slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(b.weight(), a.weight()) })
	return rows
}

// weight orders the rows of a group, the last of which may only be counted.
func (r Row) weight() float64 {
	switch {
	case r.Group == report.Savings:
		return r.SavingUSD
	case r.Group == report.Others && r.Action == describe.RepairScaling:
		return 1
	default:
		return 0
	}
}

// Plus adds another row's tables to this one.
func (r Row) Plus(other Row) Row {
	r.Examples = slices.Concat(r.Examples, other.Examples)
	r.Examples = r.Examples[:min(len(r.Examples), maxNames)]
	r.Count, r.News, r.Unsure = r.Count+other.Count, r.News+other.News, r.Unsure+other.Unsure
	r.SavingUSD, r.Why, r.How = human.Cents(r.SavingUSD+other.SavingUSD), "", ""
	return r
}

// rows are an item's row in its own group, and those that it adds to in others. Every saving is
// under Savings, so that those rows add up to the headline.
func (item Item) rows() []Row {
	blank := Row{Count: 1, Examples: []string{item.Label}}
	if item.Status != Reminder {
		blank.News = 1
	}
	own, saving := blank, human.Cents(item.saving())
	own.Group, own.Action, own.SavingUSD = item.Group, item.Action, saving
	if item.Verdict == advice.Change {
		own.Why, own.How = item.Reason, item.changeText()
		if item.Confidence == advice.Low {
			own.Unsure = 1
		}
	} else if item.Action == describe.Keep || item.Action == describe.Snoozed {
		own.Action = describe.ReadNotice
	}
	if len(item.Findings) > 0 && (item.Group == report.Risks || item.Verdict != advice.Change) {
		own.Why, own.How = item.Findings[0].Summary, strings.TrimSpace(item.Findings[0].Remedy+" "+own.How)
	}
	var others []Row
	if item.Group == report.Risks && saving > 0 {
		row := blank
		row.Group, row.Action, row.SavingUSD, own.SavingUSD = report.Savings, underRisks, saving, 0
		others = append(others, row)
	}
	if i := slices.IndexFunc(item.Findings, describe.IsScalingNotice); i >= 0 {
		why, how := item.Findings[i].Summary, item.Findings[i].Remedy
		if own.Action == describe.RepairScaling && own.Group == report.Others {
			own.Why, own.How = why, how
		} else {
			row := blank
			row.Group, row.Action, row.Why, row.How = report.Others, describe.RepairScaling, why, how
			others = append(others, row)
		}
	}
	return append(others, own)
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
