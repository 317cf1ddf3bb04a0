package htmlreport

import (
	"html/template"
	"slices"

	"tablefit/advice"
	"tablefit/human"
	"tablefit/internal/output/describe"
	"tablefit/internal/output/outline"
	"tablefit/internal/report"
)

// pageSize is how many tables are on show at a time. The cards of the first page are plain
// markup, which reads and prints without scripts. The others are compressed until their
// page is turned to, so a browser never lays out thousands of cards.
const pageSize = 25

// page is what page.tmpl draws.
type page struct {
	report.Report
	Headline, Policy, Legend, Made string
	Style                          template.CSS
	Script                         template.JS
	PageSize                       int
	DemoNotice                     string
	// Panels are folded below the summary. Any further section about the fleet belongs there.
	Opening, Failures, Panels, Closing []outline.Section
	// Entries come in order of urgency.
	Entries []entry
	Sums    sums
	Filters []filter

	links     links
	templates *template.Template
}

func newPage(r report.Report) page {
	names := describe.NamesIn(r)
	entries := entriesOf(r, names)
	links := newLinks(names, entries)
	tokens := links.tokens()
	return page{
		Report: r, Headline: describe.Headline(r), Policy: policy(), Legend: outline.SummaryLegend(r.Tables),
		Made: human.WeekdayTime(r.GeneratedAt), Style: template.CSS(style), Script: template.JS(script),
		PageSize: pageSize, DemoNotice: outline.DemoNotice,
		Failures: outline.Failures(r, names, outline.Unlimited),
		Opening:  outline.Opening(r, tokens, outline.Unlimited),
		Panels:   slices.Concat(outline.Undo(r, tokens), outline.Snoozed(r, tokens), outline.Commitments(r.Commitments)),
		Closing:  append(outline.Skipped(r, names), outline.About(r)),
		Entries:  entries, Sums: sumsOfAll(entries), Filters: filtersOf(r, entries), links: links,
	}
}

// filter is a choice of one exact value. Name is its key in the page's address.
type filter struct {
	Name, Title string
	Values      []string
}

// filtersOf leaves out a filter that has nothing to choose between.
func filtersOf(r report.Report, entries []entry) []filter {
	groups, regions := filter{Name: "group", Title: outline.GroupTitle(r)}, filter{Name: "region", Title: "Region"}
	for _, group := range r.Groups {
		groups.Values = append(groups.Values, group.Name)
	}
	for _, e := range entries {
		if r.GroupBy != report.ByRegion {
			regions.Values = append(regions.Values, e.Regions...)
		}
	}
	var filters []filter
	for _, f := range []filter{groups, regions} {
		if f.Values = slices.Compact(slices.Sorted(slices.Values(f.Values))); len(f.Values) > 1 {
			filters = append(filters, f)
		}
	}
	return filters
}

// SavingsCaveat is the note that belongs beside the figure of the saving, if the report has it.
func (p page) SavingsCaveat() string {
	if slices.Contains(p.Notes, advice.UndeclaredReservations) {
		return advice.UndeclaredReservations
	}
	return ""
}

// FirstPage is the entries whose cards are not packed.
func (p page) FirstPage() []entry {
	return p.Entries[:min(pageSize, len(p.Entries))]
}
