package digest

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"tablefit/internal/describe"
	"tablefit/internal/report"
)

// These keep the parts of a digest that are never cut within the smallest format.
const (
	maxCauses   = 3
	maxExamples = 3
	maxNotes    = 3
)

// Tally counts the failures, or the skipped tables, that have one cause.
type Tally struct {
	Message  string   `json:"message"`
	Count    int      `json:"count"`
	Examples []string `json:"examples,omitempty"`
}

// tallies keeps causes in the order in which they first came.
type tallies struct {
	list  []Tally
	index map[string]int
}

func (t *tallies) of(message string) *Tally {
	if t.index == nil {
		t.index = map[string]int{}
	}
	if _, known := t.index[message]; !known {
		t.index[message] = len(t.list)
		t.list = append(t.list, Tally{Message: sentence(message)})
	}
	return &t.list[t.index[message]]
}

// first returns the first few causes, and one more tally for all the others.
func (t *tallies) first(others string) []Tally {
	if len(t.list) <= maxCauses {
		return append([]Tally{}, t.list...)
	}
	rest := Tally{Message: others}
	for _, tally := range t.list[maxCauses:] {
		rest.Count += tally.Count
		rest.Examples = append(rest.Examples, tally.Examples[:min(len(tally.Examples), maxExamples-len(rest.Examples))]...)
	}
	return append(t.list[:maxCauses:maxCauses], rest)
}

func (t *tallies) commonestFirst(from int) {
	slices.SortStableFunc(t.list[from:], func(a, b Tally) int { return cmp.Compare(b.Count, a.Count) })
	t.index = nil
}

// tallyErrors puts unread accounts and regions first: each may hide any number of tables.
func tallyErrors(r report.Report, names describe.Names) []Tally {
	var causes tallies
	for _, scopes := range []bool{true, false} {
		start := len(causes.list)
		for _, failure := range r.Errors {
			if (failure.Name == "") != scopes {
				continue
			}
			tally := causes.of(failure.Message)
			tally.Count++
			if len(tally.Examples) < maxExamples {
				tally.Examples = append(tally.Examples, label(names.Failed(failure)))
			}
		}
		causes.commonestFirst(start)
	}
	return causes.first("Other causes, which the full report lists.")
}

func tallySkipped(r report.Report) []Tally {
	var reasons tallies
	for _, skipped := range r.Skipped {
		reasons.of(skipped.Reason).Count++
	}
	reasons.commonestFirst(0)
	return reasons.first("other reasons")
}

// scanned tells apart the digests of several stacks, as in "account 111122223333, us-east-1".
func scanned(r report.Report) string {
	accounts, regions := map[string]bool{}, map[string]bool{}
	for _, scope := range r.Scopes {
		accounts[scope.Account], regions[scope.Region] = true, true
	}
	for _, failure := range r.Errors {
		accounts[failure.Account], regions[failure.Region] = true, true
	}
	delete(accounts, "")
	delete(regions, "")
	var parts []string
	if len(accounts) > 1 {
		parts = append(parts, describe.Count(len(accounts), "account"))
	} else {
		for account := range accounts {
			parts = append(parts, "account "+account)
		}
	}
	if len(regions) > maxExamples {
		parts = append(parts, describe.Count(len(regions), "region"))
	} else if len(regions) > 0 {
		parts = append(parts, english.WordSeries(slices.Sorted(maps.Keys(regions)), "and"))
	}
	if len(parts) == 2 {
		return label(parts[0] + " in " + parts[1])
	}
	return label(english.WordSeries(parts, "and"))
}
