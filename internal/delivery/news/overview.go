package news

import (
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tablefit/human"
	"tablefit/internal/delivery/digest"
	"tablefit/internal/output/describe"
	"tablefit/internal/report"
)

// The JSON message never cuts errors and notes to fit, so these limits keep them small.
const (
	maxCauses   = 3
	maxExamples = 3
	maxNotes    = 3
)

// newDigest is the part of a digest that does not depend on what was sent before.
func newDigest(r report.Report, names describe.Names) digest.Digest {
	return digest.Digest{
		Schema: digest.Schema, GeneratedAt: r.GeneratedAt, Demo: r.Demo, Complete: r.Complete(), Group: r.Group,
		Headline: describe.Headline(r), Totals: r.Totals, Scanned: scanned(r), Tables: []digest.Item{},
		Errors:  countCauses(names.Failures(r), "Other causes, which the full report lists.", maxExamples),
		Skipped: countCauses(names.Skips(r), "other reasons", 0), Notes: firstOf(r.Notes, maxNotes, "note"),
		Prices: r.Prices, PeakPlan: nextSteps(r, names), Results: r.ResultTotals,
	}
}

func severityOf(d digest.Digest) digest.Severity {
	switch {
	case len(d.Setbacks) > 0,
		slices.ContainsFunc(d.Tables, func(item digest.Item) bool { return item.Group == report.Risks }):
		return digest.Risk
	case !d.Complete || d.Totals.Tables == 0:
		return digest.Warning
	case len(d.Tables) > 0 || len(d.Commitments) > 0:
		return digest.Notice
	default:
		return digest.Info
	}
}

// countCauses counts the first few causes, and all the others as one more. Each gets at most this
// many examples.
func countCauses(causes []describe.Cause, others string, examples int) []digest.CauseCount {
	counts := []digest.CauseCount{}
	for i, cause := range causes {
		switch {
		case i < maxCauses:
			counts = append(counts, digest.CauseCount{Message: digest.Sentence(cause.Message)})
		case i == maxCauses:
			counts = append(counts, digest.CauseCount{Message: others})
		}
		last := &counts[len(counts)-1]
		last.Count += len(cause.Names)
		for _, name := range cause.Names[:min(len(cause.Names), examples-len(last.Examples))] {
			last.Examples = append(last.Examples, label(name))
		}
	}
	return counts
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
		parts = append(parts, human.Count(len(accounts), "account"))
	} else {
		for account := range accounts {
			parts = append(parts, "account "+account)
		}
	}
	if len(regions) > maxExamples {
		parts = append(parts, human.Count(len(regions), "region"))
	} else if len(regions) > 0 {
		parts = append(parts, english.WordSeries(slices.Sorted(maps.Keys(regions)), "and"))
	}
	return label(strings.Join(parts, " in "))
}
