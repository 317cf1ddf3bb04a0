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
	items := slices.Concat(blocked(r.Totals), r.Notes, coarseData(r.Tables))
	if len(r.Prices) > 0 {
		items = append(items, "Prices: "+report.PriceNames(r.Prices)+". US dollars, for a month of 730 hours.")
	}
	items = append(items, simulated(r)+" The simulated throttling has not been checked against a real table.")
	byHour := 0
	for i := range r.Tables {
		if r.Tables[i].Window.MinutesSkipped {
			byHour++
		}
	}
	if byHour > 0 {
		items = append(items, fmt.Sprintf("For %s, only hourly totals were read: the cost is too low for a "+
			"change to matter.", human.Count(byHour, "table")))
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
	items := slices.Concat(acceptedRisks(r, names, shareOf(limit)), snoozedInShort(r, names), blocked(r.Totals),
		commitmentsInShort(r.Commitments))
	notes := slices.Concat(r.Notes, coarseData(r.Tables))
	// This one qualifies the headline's figure, so it stays however full the screen is.
	if at := slices.Index(notes, advice.UndeclaredReservations); at >= 0 {
		items, notes = append(items, notes[at]), slices.Delete(notes, at, at+1)
	}
	shown := min(limit/2, len(notes))
	if items = append(items, notes[:shown]...); shown < len(notes) {
		items = append(items, "--details has "+human.Count(len(notes), "note")+" on this run.")
	}
	return Section{Items: items}
}

func blocked(totals report.Totals) []string {
	if totals.BlockedUSD == 0 {
		return nil
	}
	return []string{describe.Blocked(totals)}
}

// simulated says how close the replay came to the record, which is an owner's only check of it against AWS.
func simulated(r report.Report) string {
	var errors []float64
	for _, table := range r.Tables {
		// Capacity that does not follow its policy is no test of the replay.
		if table.Evidence != nil && table.Evidence.ReplayError != nil && !describe.ScalingFails(table) {
			errors = append(errors, *table.Evidence.ReplayError)
		}
	}
	slices.Sort(errors)
	near, _ := slices.BinarySearch(errors, closeReplay)
	switch count := len(errors); count {
	case 0:
		return describe.Simulated
	case 1:
		return describe.Simulated + " On 1 auto scaled table, the replay was " + human.Percent(errors[0]) +
			" off the recorded capacity."
	default:
		return describe.Simulated + human.Phrase(" On %v auto scaled tables, the replay was typically %v off the recorded "+
			"capacity, and within %v on %v.", count, human.Percent(errors[count/2]), human.Percent(closeReplay), near)
	}
}

// closeReplay is an error that a reader can take as a match.
const closeReplay = 0.1

// SmallPrint is About in one paragraph.
func SmallPrint(r report.Report) string {
	text := simulated(r) + " Nothing was changed."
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
