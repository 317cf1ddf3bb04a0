package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/config"
	"tablefit/internal/config/owner"
	"tablefit/internal/report"
	"tablefit/internal/source/iac"
	"tablefit/recommender/review"
)

// missing settles a change whose table was not observed: it is new, or else it cannot be checked.
func (c *Checker) missing(ctx context.Context, change Change, seen report.Report) {
	listed := c.listed(change, seen)
	cause := whyUnread(change, seen, listed)
	// A template has all its tables, changed or not, so one that opted out would hold up every check.
	if cause == owner.OptedOut && change.Action == iac.Declared {
		c.Note(fmt.Sprintf("%s was not checked: it has %s.", change.Name, cause))
		return
	}
	change.Table = change.Absent()
	table, declared := change.entry(), change.Action == iac.Declared && change.DeclaresTable()
	switch {
	case change.Action == iac.Create || declared && change.Name == "":
		table = c.newTable(ctx, change, seen.Scopes)
	case !change.Findable():
	case declared && listed && cause == "" && !change.Existed:
		table = c.newTable(ctx, change, seen.Scopes)
		table.observed = c.options.Now
		if change.IfNew != "" {
			table.remark(advice.NotKnown, change.IfNew)
		} else {
			table.remark(advice.Pass, "It is taken to be new, since "+seen.Searched()+" has no table of this name.")
		}
	case cause != "":
		table.cannotRead(cause)
	default:
		table.cannotRead(c.notFound(change, seen))
	}
	table.noteUnknown(change)
	c.add(table)
}

// listed reports whether the source shows every table where a change is.
func (c *Checker) listed(change Change, seen report.Report) bool {
	return !c.options.Holdings.PartialScan && slices.ContainsFunc(seen.Scopes, change.isIn)
}

// checkKeyspace looks for tables that would go with their keyspace, and that no other change judges.
func (c *Checker) checkKeyspace(change Change, all []Change, seen report.Report) {
	var others []string
	for _, id := range c.tablesIn(seen) {
		judged := slices.ContainsFunc(all, func(other Change) bool {
			return other.concerns(id, nil) && (other.Action == iac.Delete || other.Action == iac.Replace)
		})
		if strings.HasPrefix(id.Name, change.Keyspace()+".") && change.isIn(scopeOf(id, id.Region)) && !judged {
			others = append(others, id.Name)
		}
	}
	table := change.entry()
	switch {
	case len(others) > 0:
		table.remark(advice.NotKnown,
			"It deletes the keyspace, and with it tables that the plan does not show: "+someOf(others)+".")
	case !c.listed(change, seen):
		table.cannotRead("it deletes the keyspace with all its tables, and they could not be listed")
	default:
		return
	}
	c.add(table)
}

// tablesIn are all that a source named, whether or not they were read.
func (c *Checker) tablesIn(seen report.Report) []analyzer.TableID {
	tables := slices.Clone(c.counted)
	for _, skipped := range seen.Skipped {
		tables = append(tables, skipped.TableID)
	}
	slices.SortFunc(tables, analyzer.TableID.Compare)
	return tables
}

// whyUnread goes by name alone, since a table that was not read may have replicas anywhere.
func whyUnread(change Change, seen report.Report, listed bool) string {
	for _, skipped := range seen.Skipped {
		if skipped.Name == change.Name {
			return skipped.Reason
		}
	}
	for _, failure := range seen.Errors {
		if failure.Name != "" && failure.Name == change.Name ||
			failure.Name == "" && !listed && change.isIn(failure.Scope) {
			return failure.Message
		}
	}
	return ""
}

func (c *Checker) notFound(change Change, seen report.Report) string {
	var names []string
	for _, id := range c.tablesIn(seen) {
		names = append(names, id.Name)
	}
	where := cmp.Or(seen.Searched(), "the files after --from")
	if slices.Contains(names, change.Name) || len(seen.Scopes) > 0 && !slices.ContainsFunc(seen.Scopes, change.isIn) {
		wanted := strings.TrimSpace(change.Account + " " + change.Region)
		return fmt.Sprintf("the change is for %s, and the traffic is from %s", wanted, where)
	}
	if c.FromExport && len(names) == 1 {
		return fmt.Sprintf("the export is for %s. If it holds this table's traffic, call it %s.csv",
			names[0], change.Name)
	}
	return "there is none of this name in " + where + config.Suggest(change.Name, names)
}

func (c *Checker) newTable(ctx context.Context, change Change, scopes []report.Scope) Table {
	table := change.entry()
	if at := slices.IndexFunc(scopes, change.isIn); at >= 0 {
		table.Account, table.Region = cmp.Or(table.Account, scopes[at].Account), cmp.Or(table.Region, scopes[at].Region)
	}
	// With only its name unknown, a table can still be priced.
	if len(unknownSettings(change)) == 0 {
		if table.Region == "" {
			table.Region = "us-east-1"
			c.Note("New tables whose region is not known are priced for us-east-1.")
		}
		proposal := change.Apply(analyzer.Table{TableID: change.TableID})
		table.Proposed = &proposal.Settings
		quotas := c.quotasIn(ctx, scopeOf(table.TableID, table.Region))
		table.Review = review.NewTable(table.TableID, quotas, proposal.Settings, c.options.Prices)
		table.noteMissing(proposal)
	}
	if table.Action = iac.Create; change.Action == iac.Declared && change.Name == "" && len(change.Unknown) > 0 {
		// It may well exist.
		table.Action, table.MonthlyUSD.Current = iac.Declared, nil
	}
	return table
}
