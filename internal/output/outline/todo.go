package outline

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/output/describe"
	"tablefit/internal/report"
)

// batch is a row for the tables that have one task, or one hold.
type batch struct {
	urgency     describe.Urgency
	title       string
	tables      []*advice.Recommendation
	saves, adds float64
	// until is when a hold has lifted from them all, or zero if that takes more than time.
	until time.Time
}

func (b batch) isRisk() bool { return b.urgency <= describe.AtRisk }

func (b batch) Dollars() float64 { return b.saves + b.adds }

func (b batch) Plus(other batch) batch {
	b.urgency, b.saves, b.adds = min(b.urgency, other.urgency), b.saves+other.saves, b.adds+other.adds
	if b.tables = append(b.tables, other.tables...); !b.until.IsZero() {
		b.until = analyzer.Latest(b.until, other.until)
	}
	return b
}

// joined makes one row of those that are alike. It starts with the tables that save most, even if another came
// earlier for its risk.
func joined(rows []batch) []batch {
	byUrgencyAndSaving := func(a, b batch) int {
		if a.urgency == describe.Change && b.urgency == describe.Change {
			return cmp.Compare(b.saves, a.saves)
		}
		return cmp.Compare(a.urgency, b.urgency)
	}
	slices.SortStableFunc(rows, byUrgencyAndSaving)
	rows = describe.Joined(rows, func(a, b batch) bool {
		return a.title == b.title && a.isRisk() == b.isRisk() && a.until.IsZero() == b.until.IsZero()
	})
	slices.SortStableFunc(rows, byUrgencyAndSaving)
	return rows
}

// namesColumn names as many of each row's tables as fit.
func namesColumn(title string, rows []batch, names describe.Names) Column {
	return Column{Title: title, Fit: func(row, width int) string { return namesWithin(rows[row].tables, names, width) }}
}

// MorePressing orders tables by urgency, those at risk by how much they refuse, and changes and notices by money.
func MorePressing(a, b advice.Recommendation) int {
	byUrgency := cmp.Compare(min(describe.UrgencyOf(a), describe.Change), min(describe.UrgencyOf(b), describe.Change))
	if !a.AtRisk() {
		return cmp.Or(byUrgency, cmp.Compare(atStake(b), atStake(a)))
	}
	return cmp.Or(byUrgency, cmp.Compare(refusedInReplay(b), refusedInReplay(a)), cmp.Compare(refusedInFact(b), refusedInFact(a)))
}

// atStake is what a change saves, or else what a table's hold or waste costs.
func atStake(table advice.Recommendation) float64 {
	if table.Verdict == advice.Change {
		return max(table.Saving(), 0)
	}
	return max(table.WithheldUSD, table.WasteUSD())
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

// InOrder has the tables that need attention, the most pressing first, and then the rest.
func InOrder(r report.Report) []*advice.Recommendation {
	var pressing, rest []*advice.Recommendation
	for i := range r.Tables {
		if table := &r.Tables[i]; NeedsAttention(*table) {
			pressing = append(pressing, table)
		} else {
			rest = append(rest, table)
		}
	}
	slices.SortStableFunc(pressing, func(a, b *advice.Recommendation) int { return MorePressing(*a, *b) })
	return append(pressing, rest...)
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

func tasksOf(r report.Report) []batch {
	var rows []batch
	for _, table := range InOrder(r) {
		if !NeedsAttention(*table) {
			break
		}
		for _, task := range describe.Tasks(*table, describe.Action(*table)) {
			row := batch{urgency: task.Urgency, title: task.Action, tables: []*advice.Recommendation{table}}
			if saving := human.Cents(table.Saving()); task.Changes {
				row.saves, row.adds = max(saving, 0), max(-saving, 0)
			}
			rows = append(rows, row)
		}
	}
	return joined(rows)
}

// ToDo has a row for each kind of action, most urgent first: up to limit for risks, and as many for the rest.
func ToDo(r report.Report, names describe.Names, limit int) Section {
	tasks := tasksOf(r)
	risks := 0
	for risks < len(tasks) && tasks[risks].isRisk() {
		risks++
	}
	rows := max(limit, fewestActions)
	tasks = slices.Concat(describe.Shortened(tasks[:risks], rows, batch{urgency: describe.AtRisk, title: "Other risks"}),
		describe.Shortened(tasks[risks:], rows, batch{urgency: describe.Notice, title: "Other actions"}))
	grid := Grid{Columns: []Column{
		words(""), words("Action"), figures("Tables"), namesColumn("Starting with", tasks, names), figures("Saves"), figures("Adds"),
	}}
	for _, t := range tasks {
		grid.Rows = append(grid.Rows, []string{
			markIf(t.isRisk()), t.title, human.Quantity(len(t.tables)), namesWithin(t.tables, names, Unlimited),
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
	for _, table := range InOrder(r)[:min(limit, r.Totals.AtRisk)] {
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

// dateIfAny writes a moment that may be zero.
func dateIfAny(moment time.Time, write func(time.Time) string) string {
	if moment.IsZero() {
		return Absent
	}
	return write(moment)
}

func dollarsIfAny(dollars float64) string {
	if human.Cents(dollars) == 0 {
		return Absent
	}
	return human.Dollars(dollars)
}
