package outline

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/output/describe"
	"tablefit/internal/report"
)

// urgency orders what there is to do.
type urgency int

const (
	throttling urgency = iota
	atRisk
	scalingFails
	change
	notice
)

// task is one action, with all the tables that need it.
type task struct {
	urgency     urgency
	action      string
	tables      []*advice.Recommendation
	saves, adds float64
}

func (t task) isRisk() bool { return t.urgency <= atRisk }

func (t task) Dollars() float64 { return t.saves + t.adds }

func (t task) Plus(other task) task {
	t.urgency, t.saves, t.adds = min(t.urgency, other.urgency), t.saves+other.saves, t.adds+other.adds
	t.tables = append(t.tables, other.tables...)
	return t
}

func urgencyOf(table advice.Recommendation) urgency {
	switch {
	case describe.Throttles(table):
		return throttling
	case table.AtRisk():
		return atRisk
	case table.Verdict == advice.Change:
		return change
	case describe.ScalingFails(table):
		return scalingFails
	default:
		return notice
	}
}

// MorePressing orders tables by urgency, and those at risk by how much they refuse. It leaves savings as they are.
func MorePressing(a, b advice.Recommendation) int {
	byUrgency := cmp.Compare(urgencyOf(a), urgencyOf(b))
	if byUrgency != 0 || !a.AtRisk() {
		return byUrgency
	}
	return cmp.Or(cmp.Compare(refusedInReplay(b), refusedInReplay(a)), cmp.Compare(refusedInFact(b), refusedInFact(a)))
}

func refusedInReplay(table advice.Recommendation) float64 {
	if table.Evidence == nil {
		return 0
	}
	return table.Evidence.CurrentRefused
}

func refusedInFact(table advice.Recommendation) (requests int) {
	for _, incident := range table.Incidents {
		requests += incident.Refused
	}
	return requests
}

// pressing are the tables that need attention, with those that throttle first.
func pressing(r report.Report) []*advice.Recommendation {
	var tables []*advice.Recommendation
	for i := range r.Tables {
		if NeedsAttention(r.Tables[i]) {
			tables = append(tables, &r.Tables[i])
		}
	}
	slices.SortStableFunc(tables, func(a, b *advice.Recommendation) int { return MorePressing(*a, *b) })
	return tables
}

// InOrder has a report's tables by urgency, and changes by their saving.
func InOrder(r report.Report) []*advice.Recommendation {
	tables := pressing(r)
	for i := range r.Tables {
		if !NeedsAttention(r.Tables[i]) {
			tables = append(tables, &r.Tables[i])
		}
	}
	return tables
}

// ChangesInOrder has the changes as InOrder does, but each after those that have to free its quota.
func ChangesInOrder(r report.Report) []advice.Recommendation {
	tables, waiting := InOrder(r), map[analyzer.TableID]*advice.Recommendation{}
	for _, table := range tables {
		waiting[table.TableID] = table
	}
	var ordered []advice.Recommendation
	var take func(id analyzer.TableID)
	take = func(id analyzer.TableID) {
		if table := waiting[id]; table != nil && table.Verdict == advice.Change {
			delete(waiting, id)
			for _, first := range table.After {
				take(*first)
			}
			ordered = append(ordered, *table)
		}
	}
	for _, table := range tables {
		take(table.TableID)
	}
	return ordered
}

func tasksOf(r report.Report) []task {
	var tasks []task
	for _, table := range pressing(r) {
		action, saving := describe.Action(*table), human.Cents(table.Saving())
		only := []*advice.Recommendation{table}
		setsTask := func(f advice.Finding) bool { return describe.SetsTask(f, table.Hold) }
		switch {
		case table.Verdict != advice.Change && !slices.ContainsFunc(table.Findings, setsTask):
			continue
		case action == describe.Keep && table.BlockedUSD > 0:
			action = describe.AskForQuota
		case !describe.Repairs(action) && describe.ScalingFails(*table):
			tasks = append(tasks, task{urgency: scalingFails, action: describe.RepairScaling, tables: only})
		}
		urgency := urgencyOf(*table)
		if cure := describe.Uncured(table.Motive, table.Findings); cure != "" {
			tasks, urgency = append(tasks, task{urgency: throttling, action: cure, tables: only}), change
		}
		tasks = append(tasks, task{urgency, describe.Task(action), only, max(saving, 0), max(-saving, 0)})
	}
	// A row starts with the tables that save most, even if another came earlier for its risk.
	slices.SortStableFunc(tasks, byUrgencyAndSaving)
	tasks = describe.Joined(tasks, func(a, b task) bool { return a.action == b.action && a.isRisk() == b.isRisk() })
	slices.SortStableFunc(tasks, byUrgencyAndSaving)
	return tasks
}

func byUrgencyAndSaving(a, b task) int {
	if a.urgency == change && b.urgency == change {
		return cmp.Compare(b.saves, a.saves)
	}
	return cmp.Compare(a.urgency, b.urgency)
}

// ToDo has a row for each kind of action, most urgent first: up to limit for risks, and as many for the rest.
func ToDo(r report.Report, names describe.Names, limit int) Section {
	tasks := tasksOf(r)
	risks := 0
	for risks < len(tasks) && tasks[risks].isRisk() {
		risks++
	}
	rows := max(limit, fewestActions)
	tasks = slices.Concat(describe.Shortened(tasks[:risks], rows, task{urgency: atRisk, action: "Other risks"}),
		describe.Shortened(tasks[risks:], rows, task{urgency: notice, action: "Other actions"}))
	first := Column{Title: "Starting with", Fit: func(row, width int) string {
		return namesWithin(tasks[row].tables, names, width)
	}}
	grid := Grid{Columns: []Column{
		words(""), words("Action"), figures("Tables"), first, figures("Saves"), figures("Adds"),
	}}
	for _, t := range tasks {
		grid.Rows = append(grid.Rows, []string{
			markIf(t.isRisk()), t.action, human.Quantity(len(t.tables)), namesWithin(t.tables, names, Unlimited),
			dollarsIfAny(t.saves), dollarsIfAny(t.adds),
		})
	}
	if r.Totals.ExtraUSD == 0 {
		grid.drop(5)
	}
	title := "What to do, in order (dollars a month)"
	if risks > 0 {
		title = "What to do, in order (" + RiskMark + " marks a risk; dollars a month)"
	}
	explained := min(max(limit/2-2, 1), mostRisksExplained)
	if limit == Briefest && len(r.ThrottledSinceAdvice()) > 0 {
		explained = 0
	}
	return Section{Title: title, Grid: grid, Items: worstRisks(r, names, explained)}
}

const (
	fewestActions      = 2
	mostRisksExplained = 4
	mostNamesInARow    = 3
)

// worstRisks says what is wrong with the tables that are most at risk.
func worstRisks(r report.Report, names describe.Names, limit int) []string {
	var lines []string
	for _, table := range pressing(r)[:min(limit, r.Totals.AtRisk)] {
		at := slices.IndexFunc(table.Findings, advice.Finding.IsOpenRisk)
		text := table.Findings[at].Summary
		if describe.Throttles(*table) && len(table.Incidents) > 0 {
			text = worstIncidentText(*table)
		}
		lines = append(lines, names.Of(table.TableID)+": "+text)
	}
	return lines
}

// namesWithin gives as many names as fit a width, and counts the rest. A first name that is too long stands
// alone, without its account and region, and then loses its middle, where a fleet's names differ least.
func namesWithin(tables []*advice.Recommendation, names describe.Names, width int) string {
	var some []string
	for _, table := range tables[:min(len(tables), mostNamesInARow)] {
		some = append(some, names.Of(table.TableID))
	}
	for ; len(some) > 0; some = some[:len(some)-1] {
		text := strings.Join(some, ", ")
		if len(some) < len(tables) {
			text += " +" + human.Quantity(len(tables)-len(some))
		}
		if utf8.RuneCountInString(text) <= width {
			return text
		}
	}
	name := []rune(human.Line(tables[0].Name))
	if len(name) > width {
		name = slices.Concat(name[:(width-1)/2], []rune("…"), name[len(name)-width/2:])
	}
	return string(name)
}

// someNames gives up to limit names, and counts the rest.
func someNames(tables []analyzer.TableID, names describe.Names, limit int) string {
	var some []string
	for _, table := range tables[:min(limit, len(tables))] {
		some = append(some, names.Of(table))
	}
	return human.SomeOf(some, len(tables))
}

func dollarsIfAny(dollars float64) string {
	if human.Cents(dollars) == 0 {
		return Absent
	}
	return human.Dollars(dollars)
}
