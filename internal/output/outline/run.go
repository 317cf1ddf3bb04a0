package outline

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/human"
	"tablefit/internal/config/owner"
	"tablefit/internal/output/describe"
	"tablefit/internal/report"
)

// The ends of the limits on a list. Briefest is for a screen that is too full for any other.
const (
	Unlimited = 1 << 30
	Briefest  = 1
)

// Failures lists what could not be read, up to limit causes and limit names for each.
func Failures(r report.Report, names describe.Names, limit int) []Section {
	section, leftOut := Section{Title: "Could not be read"}, 0
	for i, cause := range names.Failures(r) {
		if i >= limit {
			leftOut += len(cause.Names)
			continue
		}
		section.Items = append(section.Items,
			human.SomeOf(cause.Names[:min(limit, len(cause.Names))], len(cause.Names))+": "+cause.Message)
	}
	if leftOut > 0 {
		section.Items = append(section.Items,
			human.Quantity(leftOut)+" more for other reasons, which --details lists.")
	}
	return Filled(section)
}

// Skipped counts the tables that filters left out. It names only those whose owners opted out.
func Skipped(r report.Report, names describe.Names) []Section {
	section := Section{Title: "Left out"}
	for _, cause := range names.Skips(r) {
		tables := human.Count(len(cause.Names), "table")
		if cause.Message == owner.OptedOut {
			tables = human.SomeOf(cause.Names, len(cause.Names))
		}
		section.Items = append(section.Items, tables+": "+cause.Message)
	}
	return Filled(section)
}

// About says what the figures rest on and what the run cost.
func About(r report.Report) Section {
	items := slices.Concat(r.Notes, coarseData(r.Tables))
	if len(r.Prices) > 0 {
		items = append(items, "Prices: "+report.PriceNames(r.Prices)+". US dollars, for a month of 730 hours.")
	}
	items = append(items,
		"Throttling under present and advised settings is simulated by replaying the recorded traffic. "+
			"The model has not been checked against a real table.")
	byHour := 0
	for i := range r.Tables {
		if r.Tables[i].Window.MinutesSkipped {
			byHour++
		}
	}
	if byHour > 0 {
		items = append(items, fmt.Sprintf("For %s, hourly sums prove that no minute could change the advice, "+
			"so the statistics are by the hour.", human.Count(byHour, "table")))
	}
	if used := r.Metering; used.Calls > 0 {
		items = append(items, fmt.Sprintf("This run asked CloudWatch for %s (%s) in %s, which costs %s.",
			human.Count(used.Metrics, "metric"), human.Count(int(used.Points), "point"),
			human.Count(used.Calls, "call"), runCost(used)))
	}
	return Section{Title: "About this report", Items: append(items,
		"Made on "+human.WeekdayTime(r.GeneratedAt)+". tablefit only reads: it has changed nothing.")}
}

func runCost(used report.Metering) string {
	if human.Cents(used.CostUSD) == 0 {
		return "less than a cent"
	}
	return "about " + human.Dollars(used.CostUSD)
}

// Remarks is all else that a reader of one screen has to know, in a line or two for each matter.
func Remarks(r report.Report, names describe.Names, limit int) Section {
	items := slices.Concat(snoozedInShort(r, names, limit), commitmentsInShort(r.Commitments))
	notes := slices.Concat(r.Notes, coarseData(r.Tables))
	shown := min(limit/2, len(notes))
	if items = append(items, notes[:shown]...); shown < len(notes) {
		items = append(items, "--details has "+human.Count(len(notes), "note")+" on this run.")
	}
	return Section{Items: items}
}

// SmallPrint is About in one paragraph.
func SmallPrint(r report.Report) string {
	text := "Savings rest on a simulated replay. Nothing was changed."
	if len(r.Prices) > 0 {
		text = "Prices: " + report.PriceNames(r.Prices) + ". " + text
	}
	if r.Metering.Calls > 0 {
		text += " The run cost " + runCost(r.Metering) + "."
	}
	return text
}

func coarseData(tables []advice.Recommendation) []string {
	counts := map[int]int{}
	for i := range tables {
		if seconds := tables[i].Window.ResolutionSeconds; seconds > 60 && !tables[i].Window.MinutesSkipped {
			counts[seconds]++
		}
	}
	var notes []string
	for _, seconds := range slices.Sorted(maps.Keys(counts)) {
		notes = append(notes, fmt.Sprintf("The data for %s has a resolution of %s, which hides shorter spikes.",
			human.Count(counts[seconds], "table"), human.ExactDuration(time.Duration(seconds)*time.Second)))
	}
	return notes
}
