package describe

import (
	"strings"

	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/report"
)

// Names gives tables the shortest names that tell a reader which is meant. The zero
// Names gives bare names.
type Names struct {
	// Instead has what Of gives for a table in the place of its name, for an output that makes links of them.
	Instead map[analyzer.TableID]string

	manyAccounts, manyRegions bool
	known                     map[analyzer.TableID]bool
}

// NamesIn looks at every table that a report mentions.
func NamesIn(r report.Report) Names {
	names := Names{known: map[analyzer.TableID]bool{}}
	accounts, regions := map[string]bool{}, map[string]bool{}
	add := func(id analyzer.TableID) {
		names.known[id], accounts[id.Account], regions[id.Region] = true, true, true
	}
	for i := range r.Tables {
		add(r.Tables[i].TableID)
	}
	for _, skipped := range r.Skipped {
		add(skipped.TableID)
	}
	names.manyAccounts, names.manyRegions = len(accounts) > 1, len(regions) > 1
	return names
}

// Of names a table on one safe line, as in "orders" or "orders (111122223333, eu-west-1)".
func (n Names) Of(id analyzer.TableID) string {
	if token, has := n.Instead[id]; has {
		return token
	}
	if where := n.Where(id); where != "" {
		return human.Line(id.Name) + " (" + where + ")"
	}
	return human.Line(id.Name)
}

// Where is what Of adds to the name: the account and the region if the report has more
// than one, and the service if the other has a table of the same name in the same place.
func (n Names) Where(id analyzer.TableID) string {
	var where []string
	if n.manyAccounts && id.Account != "" {
		where = append(where, id.Account)
	}
	if n.manyRegions {
		where = append(where, id.Region)
	}
	dynamo, keyspaces := id, id
	dynamo.Service, keyspaces.Service = analyzer.DynamoDB, analyzer.Keyspaces
	if n.known[dynamo] && n.known[keyspaces] {
		where = append(where, id.Service.Title())
	}
	return human.Line(strings.Join(where, ", "))
}

// Place names a region, with its account if it has one.
func Place(region, account string) string {
	if account != "" {
		region += " of account " + account
	}
	return human.Line(region)
}

// Scope names a part of the fleet, as in "Keyspaces in eu-west-1 of account 111122223333".
func Scope(scope report.Scope) string {
	text := "tables"
	if scope.Service != "" {
		text = scope.Service.Title()
	}
	if scope.Region != "" {
		text += " in " + scope.Region
	}
	if scope.Account != "" {
		text += " of account " + scope.Account
	}
	return human.Line(text)
}

// Failed names what could not be read: a table, or else a part of the fleet.
func (n Names) Failed(failure report.Failure) string {
	if failure.Name == "" {
		return human.Sentence(Scope(failure.Scope))
	}
	return n.Of(failure.Table())
}
