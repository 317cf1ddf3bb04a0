package describe

import (
	"cmp"
	"slices"

	"tablefit/internal/report"
)

// Cause is one reason, with the names of all that failed or was skipped for it.
type Cause struct {
	Message string
	Names   []string
}

// Failures groups what could not be read. Accounts and regions come first, because each may
// hide any number of tables, and so must not be cut from a list.
func (n Names) Failures(r report.Report) []Cause {
	var scopes, tables causes
	for _, failure := range r.Errors {
		if failure.Name == "" {
			scopes.add(failure.Message, n.Failed(failure))
		} else {
			tables.add(failure.Message, n.Failed(failure))
		}
	}
	return append(scopes.commonestFirst(), tables.commonestFirst()...)
}

// Skips groups the tables that were left out on purpose.
func (n Names) Skips(r report.Report) []Cause {
	var reasons causes
	for _, skipped := range r.Skipped {
		reasons.add(skipped.Reason, n.Of(skipped.TableID))
	}
	return reasons.commonestFirst()
}

type causes []Cause

func (c *causes) add(message, name string) {
	at := slices.IndexFunc(*c, func(cause Cause) bool { return cause.Message == message })
	if at < 0 {
		at, *c = len(*c), append(*c, Cause{Message: message})
	}
	(*c)[at].Names = append((*c)[at].Names, name)
}

func (c *causes) commonestFirst() []Cause {
	slices.SortStableFunc(*c, func(a, b Cause) int { return cmp.Compare(len(b.Names), len(a.Names)) })
	return *c
}
