package changes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/output/describe"
)

// Batch is the procedures of any number of tables, in the order to follow them. Each of its
// forms opens with the values that change, and is "" for an empty batch.
type Batch []Procedure

// ForAll gives the changes of all tables that have one, and the ways back in reverse order.
// Those that may have to wait come last, so that they hold up no other. Before that, those
// that free provisioned capacity come first, since the account's quota may need it for the rest.
// A change that has to follow others does so even if they wait.
func ForAll(tables []advice.Recommendation) (apply, back Batch) {
	type ranked struct {
		Plan
		after, waits, growth int
	}
	var plans []ranked
	for _, table := range tables {
		plan := For(table)
		if plan.Empty() {
			continue
		}
		c := plan.Apply.change
		next := ranked{Plan: plan, after: len(table.After), growth: c.growth()}
		if c.switches() && !table.NotBefore.IsZero() || slices.ContainsFunc(table.Findings, c.blockedBy) {
			next.waits = 1
		}
		plans = append(plans, next)
	}
	slices.SortStableFunc(plans, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(a.after, b.after), cmp.Compare(a.waits, b.waits), cmp.Compare(a.growth, b.growth))
	})
	for _, plan := range plans {
		if apply = append(apply, plan.Apply); len(plan.Back.Steps) > 0 {
			back = append(back, plan.Back)
		}
	}
	slices.Reverse(back)
	return apply, back
}

// growth is -1 if the change only frees provisioned capacity, 1 if it only takes more, and else 0.
func (c change) growth() int {
	var frees, takes int
	for _, d := range c.dimensions() {
		switch to := max(d.to.Standing(), c.declared(d)); {
		case to > d.from.Standing():
			takes = 1
		case to < d.from.Standing():
			frees = 1
		}
	}
	return takes - frees
}

// Table is the table that the procedure changes.
func (p Procedure) Table() analyzer.TableID {
	return p.change.table
}

// alone is the batch of just this procedure.
func (p Procedure) alone() Batch {
	return where(Batch{p}, func(p Procedure) bool { return len(p.Steps) > 0 })
}

func (b Batch) of(service analyzer.Service) Batch {
	return where(b, func(p Procedure) bool { return p.change.table.Service == service })
}

// overview lists each table with the values that change.
func (b Batch) overview() []string {
	var lines []string
	if len(b) > 1 {
		lines = append(lines, fmt.Sprintf("Changes to %s, in the order to apply them.", human.Count(len(b), "table")))
	}
	for _, p := range b {
		lines = append(lines, p.change.identity()...)
		for _, difference := range describe.Diff(p.change.from, p.change.reached()) {
			lines = append(lines, "  "+difference.String())
		}
	}
	return lines
}

// reached is the wanted settings with the warm throughput that stays, since none can be lowered.
func (c change) reached() analyzer.Settings {
	settings := c.to.Clone()
	for _, d := range c.dimensions() {
		warm := settings.Of(d.Part).Warm.At(d.direction)
		*warm = max(*warm, c.from.Of(d.Part).Warm.Get(d.direction))
	}
	return settings
}

// identity names the table and the stack that owns it.
func (c change) identity() []string {
	if c.stack.Name == "" {
		return []string{c.title()}
	}
	owner := "  Declared in the CloudFormation stack " + c.stack.Name
	if c.stack.LogicalID != "" {
		owner += ", as " + c.stack.LogicalID
	}
	return []string{c.title(), human.Line(owner)}
}

// heading opens one table's share of a batch. A lone table has just been named in the overview.
func (b Batch) heading(p Procedure) []string {
	if len(b) == 1 {
		return slices.Clone(p.Notes)
	}
	return append([]string{p.change.title()}, p.Notes...)
}

// prefixed starts each line of some text with a comment's marker or an indent.
func prefixed(prefix string, lines ...string) string {
	var written strings.Builder
	for line := range strings.Lines(strings.Join(lines, "\n")) {
		written.WriteString(strings.TrimRight(prefix+line, " \n") + "\n")
	}
	return written.String()
}
