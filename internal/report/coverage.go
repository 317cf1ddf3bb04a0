package report

import (
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tablefit/advice"
	"tablefit/human"
)

// mostAccountsNamed keeps a sentence about a whole organisation short. Scopes has them all.
const mostAccountsNamed = 3

// Failed reports whether errors left no table to advise on.
func (r Report) Failed() bool {
	return !r.Complete() && r.Totals.Unknown == r.Totals.Tables
}

// Searched says where tables were listed, as in "account 111122223333 in eu-west-1 and us-east-1".
// It is empty for a source that lists nothing, such as a file.
func (r Report) Searched() string {
	accountSet, regionSet := map[string]bool{}, map[string]bool{}
	for _, scope := range r.Scopes {
		if scope.Account != "" && scope.Region != "" {
			accountSet[scope.Account], regionSet[scope.Region] = true, true
		}
	}
	if len(accountSet) == 0 {
		return ""
	}
	accounts := human.Count(len(accountSet), "account")
	if len(accountSet) <= mostAccountsNamed {
		_, noun, _ := strings.Cut(accounts, " ")
		accounts = noun + " " + english.WordSeries(slices.Sorted(maps.Keys(accountSet)), "and")
	}
	return accounts + " in " + english.WordSeries(slices.Sorted(maps.Keys(regionSet)), "and")
}

// PriceNames names a finished report's sources of prices, with their dates.
func PriceNames(sources []advice.PriceSource) string {
	var names []string
	for i, source := range sources {
		if i > 0 && sources[i-1].Name == source.Name {
			names[len(names)-1] += " and " + source.Date
		} else {
			names = append(names, source.Name+", dated "+source.Date)
		}
	}
	return human.Line(strings.Join(names, "; "))
}
