// Package check replays a change before it ships: settings given by hand, or those of a plan or a template.
// It finds each change's table, and leaves the judgement to package recommender.
package check

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/report"
	"tablefit/internal/scan"
	"tablefit/internal/source/iac"
	"tablefit/recommender"
)

// Change is what is proposed for one table. An empty service, account or region matches any.
type Change struct {
	iac.Table
	// WhatIf, if set, is the proposal, in place of what code declares.
	WhatIf *WhatIf
}

// Findable reports whether enough is known of the table to look for it.
func (c Change) Findable() bool {
	return c.Name != "" && (c.Region != "" || c.Action == iac.Declared || len(c.Unknown) == 0)
}

func (c Change) isIn(scope report.Scope) bool {
	agree := func(a, b string) bool { return a == "" || b == "" || a == b }
	return agree(string(c.Service), string(scope.Service)) && agree(c.Account, scope.Account) &&
		agree(c.Region, scope.Region)
}

func scopeOf(id analyzer.TableID, region string) report.Scope {
	return report.Scope{Account: id.Account, Region: region, Service: id.Service}
}

func (c Change) concerns(id analyzer.TableID, replicas []analyzer.Replica) bool {
	in := func(region string) bool { return c.isIn(scopeOf(id, region)) }
	return c.Findable() && c.Name == id.Name &&
		(in(id.Region) || slices.ContainsFunc(replicas, func(r analyzer.Replica) bool { return in(r.Region) }))
}

func (c Change) entry() Table {
	table := Table{TableID: c.TableID, File: c.File, Address: c.Address, Action: c.Action}
	if c.Action == iac.Declared {
		table.Action = iac.Update
	}
	return table
}

// Checker gathers the checks of changes whose tables may be in several sources.
type Checker struct {
	// FromExport means that the source is one table's files, which need not hold its settings.
	FromExport bool
	// Accounts is nil unless AWS can be asked.
	Accounts Accounts
	// Today tells how old the traffic is. The options' time is when a snapshot was taken.
	Today time.Time

	options scan.Options

	mutex  sync.Mutex
	report Report
	loads  accountLoads
	// counted are the tables that the sources have described.
	counted []analyzer.TableID
}

// New returns a checker that advises as a scan with these options would.
func New(options scan.Options) *Checker {
	return &Checker{options: options, loads: accountLoads{}, report: Report{
		GeneratedAt: options.Now.UTC().Truncate(time.Second), Demo: options.Demo, Tables: []Table{},
	}}
}

// Check looks for the changes' tables in a source, which should hold few others. Without a source,
// none is found. An error is the source's, or a MistakeError.
func (c *Checker) Check(ctx context.Context, source scan.Source, changes []Change) error {
	found, mistakes := make([][]Table, len(changes)), make([]error, len(changes))
	options := c.options
	options.Advise = func(
		o analyzer.Observation, request recommender.Request, book recommender.PriceBook,
	) advice.Recommendation {
		for i, change := range changes {
			if change.concerns(o.Table.TableID, o.Table.Settings.Replicas) {
				table, err := subject{o, request, book, c.FromExport}.check(change)
				c.mutex.Lock()
				found[i], mistakes[i] = append(found[i], table), err
				c.mutex.Unlock()
			}
		}
		c.Count(o)
		return advice.Recommendation{TableID: o.Table.TableID}
	}
	var seen report.Report
	if source != nil {
		var err error
		if seen, err = scan.Collect(ctx, source, options); err != nil {
			return err
		}
	}
	c.noteWholeScopes(seen)
	for i, change := range changes {
		switch tables := found[i]; {
		case len(tables) > 1:
			c.add(ambiguous(change, tables))
		case mistakes[i] != nil:
			return mistakes[i]
		case change.Keyspace() != "":
			c.checkKeyspace(change, changes, seen)
		case len(tables) == 0:
			c.missing(ctx, change, seen)
		case tables[0].Action != iac.Unchanged || c.age(tables[0].observed) == advice.NotKnown:
			c.add(tables[0])
		case len(change.Defaults) > 0:
			c.Note(fmt.Sprintf("%s does not change under the default %s. If the stack has other values, "+
				"give them with --parameter.", change.Name, strings.Join(change.Defaults, ", ")))
		}
	}
	c.report.Metering = c.report.Metering.Plus(seen.Metering)
	c.report.Notes = append(c.report.Notes, seen.Notes...)
	return nil
}

// Traffic is a fair guide for two weeks. After two months it says little, and the settings may be others too.
const staleAfter, uselessAfter = 14 * analyzer.Day, 60 * analyzer.Day

// age is the best result that what was observed at that time can give.
func (c *Checker) age(observed time.Time) advice.Result {
	switch age := c.Today.Sub(observed); {
	case observed.IsZero() || age <= staleAfter:
		return advice.Pass
	case age <= uselessAfter:
		return advice.Warn
	default:
		return advice.NotKnown
	}
}

func (c *Checker) add(table Table) {
	if result := c.age(table.observed); result != advice.Pass {
		age := human.Duration(c.Today.Sub(table.observed))
		message := human.Say("The snapshot is %v old. Make a new one for --from with tablefit scan --save.", age)
		if c.FromExport {
			message = human.Say("The export's traffic ended %v ago. Give --from a newer one.", age)
		}
		table.remark(result, message)
	}
	if table.Action == iac.Unchanged {
		table.Action = iac.Declared
	}
	c.report.Tables = append(c.report.Tables, table)
}

// Note adds something that the reader should know of the whole check.
func (c *Checker) Note(note string) {
	c.report.Notes = append(c.report.Notes, note)
}

// Report finishes the check.
func (c *Checker) Report(ctx context.Context) Report {
	c.checkAccounts(ctx)
	c.report.finish()
	return c.report
}

func ambiguous(change Change, tables []Table) Table {
	var places []string
	for _, table := range tables {
		places = append(places, fmt.Sprintf("%s %s %s", table.Service.Title(), table.Account, table.Region))
	}
	slices.Sort(places)
	table := change.entry()
	table.cannotRead(fmt.Sprintf("several have this name (%s), so choose one with --region or --account",
		strings.Join(places, "; ")))
	return table
}
