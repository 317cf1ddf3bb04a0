package outline

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"tablefit/internal/describe"
	"tablefit/internal/report"
	"tablefit/recommender"
)

// Unlimited lists everything.
const Unlimited = 1 << 30

// Failures lists what could not be read, up to limit causes and limit names for each.
func Failures(r report.Report, names describe.Names, limit int) []Section {
	var causes grouping
	// A whole account or region matters more than a table, so it must not be cut off.
	for _, wholeScope := range []bool{true, false} {
		for _, failure := range r.Errors {
			if (failure.Name == "") == wholeScope {
				causes.add(failure.Message, names.Failed(failure))
			}
		}
	}
	return filled(Section{Title: "Could not be read", Items: causes.items(limit)})
}

// Skipped lists the tables that were left out on purpose, limited as Failures is.
func Skipped(r report.Report, names describe.Names, limit int) []Section {
	var reasons grouping
	for _, skipped := range r.Skipped {
		reasons.add(skipped.Reason, names.Of(skipped.TableID))
	}
	return filled(Section{Title: "Skipped", Items: reasons.items(limit)})
}

// grouping gathers names under a shared reason, in order of first appearance.
type grouping struct {
	reasons []string
	names   map[string][]string
}

func (g *grouping) add(reason, name string) {
	if g.names == nil {
		g.names = map[string][]string{}
	}
	if g.names[reason] == nil {
		g.reasons = append(g.reasons, reason)
	}
	g.names[reason] = append(g.names[reason], name)
}

func (g *grouping) items(limit int) []string {
	var items []string
	leftOut := 0
	for i, reason := range g.reasons {
		names := g.names[reason]
		switch {
		case i >= limit:
			leftOut += len(names)
		case len(names) > limit:
			items = append(items, fmt.Sprintf("%s and %s more: %s", strings.Join(names[:limit], ", "), recommender.Quantity(len(names)-limit), reason))
		default:
			items = append(items, strings.Join(names, ", ")+": "+reason)
		}
	}
	if leftOut > 0 {
		items = append(items, recommender.Quantity(leftOut)+" more for other reasons, which the other formats list.")
	}
	return items
}

// About says what the figures rest on and what the run cost.
func About(r report.Report) Section {
	items := slices.Concat(r.Notes, coarseData(r.Tables))
	if len(r.Prices) > 0 {
		items = append(items, "Prices: "+describe.Prices(r.Prices)+". US dollars, for a month of 730 hours.")
	}
	items = append(items, "Throttling under present and advised settings is simulated by replaying the recorded traffic. "+
		"The model has not been checked against a real table.")
	if used := r.Metering; used.Calls > 0 {
		cost := "about " + recommender.Dollars(used.CostUSD)
		if recommender.Cents(used.CostUSD) == 0 {
			cost = "less than a cent"
		}
		items = append(items, fmt.Sprintf("This run asked CloudWatch for %s (%s) in %s, which costs %s.",
			describe.Count(used.Metrics, "metric"), describe.Count(int(used.Points), "point"), describe.Count(used.Calls, "call"), cost))
	}
	return Section{Title: "About this report", Items: append(items, "Made on "+describe.Time(r.GeneratedAt)+". tablefit only reads: it has changed nothing.")}
}

func coarseData(tables []recommender.Recommendation) []string {
	counts := map[int]int{}
	for i := range tables {
		if seconds := tables[i].Window.ResolutionSeconds; seconds > 60 {
			counts[seconds]++
		}
	}
	var notes []string
	for _, seconds := range slices.Sorted(maps.Keys(counts)) {
		notes = append(notes, fmt.Sprintf("The data for %s has a resolution of %s, which hides shorter spikes.",
			describe.Count(counts[seconds], "table"), Span(time.Duration(seconds)*time.Second)))
	}
	return notes
}

// Span writes a length of time as in "5 minutes" or "1 hour 30 minutes".
func Span(length time.Duration) string {
	hours, minutes := int(length/time.Hour), int(length%time.Hour/time.Minute)
	switch {
	case hours == 0:
		return describe.Count(minutes, "minute")
	case minutes == 0:
		return describe.Count(hours, "hour")
	default:
		return describe.Count(hours, "hour") + " " + describe.Count(minutes, "minute")
	}
}
