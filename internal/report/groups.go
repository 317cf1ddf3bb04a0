package report

import (
	"cmp"
	"slices"
	"strings"

	"tablefit/advice"
	"tablefit/analyzer"
)

// What tables can be grouped by, besides a tag.
const (
	ByAccount = "account"
	ByRegion  = "region"
)

// The groups of the tables that lack the tag, and of those whose group could not be read. AWS allows no
// brackets in a tag, so no team has these names.
const (
	Untagged     = "(untagged)"
	UnknownGroup = "(unknown)"
)

// Group is the tables of one team, account or region. Skipped tables are in none.
type Group struct {
	// Name is "(untagged)" without the tag, and "(unknown)" if it could not be read.
	Name   string `json:"name"`
	Totals Totals `json:"totals"`
}

// groupsOf puts the groups with the most tables at risk first, then those with the most to save, advised or not.
func groupsOf(tables []advice.Recommendation) []Group {
	members := map[string][]advice.Recommendation{}
	for _, table := range tables {
		if table.Group != "" {
			members[table.Group] = append(members[table.Group], table)
		}
	}
	var groups []Group
	for name, tables := range members {
		groups = append(groups, Group{Name: name, Totals: totalsOf(tables)})
	}
	atStake := func(g Group) float64 { return g.Totals.SavingUSD + g.Totals.WithheldUSD + g.Totals.WasteUSD }
	slices.SortFunc(groups, func(a, b Group) int {
		return cmp.Or(cmp.Compare(b.Totals.AtRisk, a.Totals.AtRisk),
			cmp.Compare(atStake(b), atStake(a)), cmp.Compare(a.Name, b.Name))
	})
	return groups
}

// TotalsOf adds up some of the report's groups.
func (r Report) TotalsOf(groups []Group) Totals {
	return totalsOf(slices.DeleteFunc(slices.Clone(r.Tables), func(table advice.Recommendation) bool {
		return !slices.ContainsFunc(groups, func(g Group) bool { return g.Name == table.Group })
	}))
}

// UnifyGroups gives groups whose names differ only in case their commonest spelling, since a filter
// on the tag takes them for one.
func UnifyGroups(tables []advice.Recommendation) {
	counts, commonest := map[string]int{}, map[string]string{}
	for i := range tables {
		counts[tables[i].Group]++
	}
	for name, count := range counts {
		key := strings.ToLower(name)
		if best := commonest[key]; best == "" || cmp.Or(cmp.Compare(count, counts[best]), cmp.Compare(name, best)) > 0 {
			commonest[key] = name
		}
	}
	for i := range tables {
		tables[i].Group = commonest[strings.ToLower(tables[i].Group)]
	}
}

// OfGroup is one group's part of a finished report, with every figure as it is in the whole. It has
// the errors that may hide a table of the group, and nothing that is bought or skipped for the fleet.
func (r Report) OfGroup(name string) Report {
	others, all := map[analyzer.TableID]bool{}, r.Tables
	r.Tables = nil
	// Every group passes over the whole fleet, so no other group's table is copied or noted without need.
	for i := range all {
		if table := &all[i]; table.Group == name {
			r.Tables = append(r.Tables, *table)
		} else if !r.Complete() {
			others[table.TableID] = table.Group != UnknownGroup
		}
	}
	r.Errors = slices.DeleteFunc(slices.Clone(r.Errors), func(f Failure) bool {
		return others[f.Table()] ||
			r.GroupBy == ByAccount && f.Account != "" && f.Account != name ||
			r.GroupBy == ByRegion && f.Region != "" && f.Region != name
	})
	r.Group, r.Commitments, r.SavingsPlans, r.Skipped = name, nil, nil, nil
	r.keepResultsOf(name)
	r.Finish()
	return r
}
