// Package changes turns advice into the steps that apply it and the steps that undo it,
// and writes them as AWS CLI commands, CQL, CloudFormation, Terraform and CDK. It runs nothing.
package changes

import (
	"fmt"
	"slices"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/recommender/fleet"
)

// Plan is how to apply one table's advice, and how to return from it.
type Plan struct {
	Apply Procedure
	// Back starts from where a complete Apply leaves the table.
	Back Procedure
}

// Procedure leads a table from one set of settings to another. Shell, CQL, CloudFormation,
// Terraform and CDK each write the whole of it, or "" if it has no steps.
type Procedure struct {
	// Notes are what to know before starting. Every written form includes them.
	Notes []string
	Steps []Step

	change change
}

// Step is one thing to do. Its commands rely on the functions that Shell defines.
type Step struct {
	// Summary is one safe line of plain text.
	Summary string

	commands []string
	cql      string
	// check marks a step that only looks, or that is up to the owner.
	check bool
}

// For works out the plan. It is empty unless the verdict is Change.
func For(advised advice.Recommendation) Plan {
	if advised.Verdict != advice.Change {
		return Plan{}
	}
	forward := newChange(advised, advised.Current, advised.Recommended)
	steps := forward.steps()
	if len(steps) == 0 {
		return Plan{}
	}
	plan := Plan{Apply: Procedure{
		Notes:  forward.notes(),
		Steps:  slices.Concat(forward.checks(advised.Findings, advised.NotBefore), steps),
		change: forward,
	}}

	if len(advised.After) > 0 {
		// Those changes have to free the account's quota first.
		plan.Apply.Notes = slices.Insert(plan.Apply.Notes, 0, fleet.ChangeFirst(advised.After))
	}
	back := newChange(advised, forward.to, forward.from)
	back.startAtPeak()
	if steps := back.steps(); len(steps) > 0 {
		plan.Back = Procedure{
			Notes: back.notes(), Steps: slices.Concat(back.accountCheck(), steps), change: back,
		}
	}
	if len(forward.partsToPrewarm()) > 0 {
		plan.Back.Notes = append(plan.Back.Notes, "Warm throughput cannot be lowered, so it stays raised.")
	}
	return plan
}

// Empty reports whether there is nothing to change.
func (p Plan) Empty() bool {
	return len(p.Apply.Steps) == 0
}

// notes gives the limits that AWS puts on this change, and on undoing it.
func (c change) notes() []string {
	var notes []string
	if c.table.Account == "" {
		notes = append(notes,
			"This advice came from a file. Check the table name, the region and the current settings first.")
	}
	if keyspace, _ := c.keyspaceAndTable(); c.table.Service == analyzer.Keyspaces && keyspace == unknownKeyspace {
		notes = append(notes, "Replace "+unknownKeyspace+" with the name of the keyspace.")
	}
	if c.switches() {
		often := "once"
		if times := c.table.Service.Limits().OnDemandSwitchesPerDay; times > 1 {
			often = fmt.Sprintf("%d times", times)
		}
		notes = append(notes, "A table can go on-demand "+often+" in 24 hours, and provisioned at any time.")
	}
	if c.lowersCapacity() {
		notes = append(notes, "Capacity can be lowered 4 times in a UTC day, and after that once an hour.")
	}
	if len(c.classChanges()) > 0 {
		notes = append(notes, "The table class can change twice in 30 days.")
	}
	if len(c.partsToPrewarm()) > 0 {
		notes = append(notes, "Raising warm throughput is charged once and cannot be undone.")
	}
	return notes
}

// title names the table and where it lives.
func (c change) title() string {
	title := fmt.Sprintf("%s table %s in %s", c.table.Service.Title(), c.table.Name, c.table.Region)
	if c.table.Account != "" {
		title += ", account " + c.table.Account
	}
	return human.Line(title)
}
