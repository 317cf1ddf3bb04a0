package htmlreport

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"html/template"
	"iter"
	"strconv"

	"tablefit/internal/describe"
	"tablefit/internal/render/outline"
	"tablefit/internal/report"
	"tablefit/recommender"
)

// pageSize is how many tables are on show at a time. The cards of the first page are plain
// markup, which reads and prints without scripts. The others are compressed until their
// page is turned to, so a browser never lays out thousands of charts.
const pageSize = 25

// page is what page.tmpl draws.
type page struct {
	report.Report
	Headline, Policy, Legend, Made string
	Style                          template.CSS
	Script                         template.JS
	PageSize                       int
	DemoNotice                     string
	Failures, Closing, Purchases   []outline.Section

	names     describe.Names
	templates *template.Template
	packer    *gzip.Writer
}

func newPage(r report.Report, templates *template.Template) page {
	names := describe.NamesIn(r)
	return page{
		Report: r, Headline: describe.Headline(r), Policy: policy(), Legend: outline.SummaryLegend(r.Tables),
		Made: describe.Time(r.GeneratedAt), Style: template.CSS(style), Script: template.JS(script),
		PageSize: pageSize, DemoNotice: outline.DemoNotice,
		Failures:  outline.Failures(r, names, outline.Unlimited),
		Purchases: outline.Commitments(r.Commitments),
		Closing:   append(outline.Skipped(r, names, outline.Unlimited), outline.About(r)),
		names:     names, templates: templates, packer: gzip.NewWriter(nil),
	}
}

// entry is one table: its row in the summary and, through Card, all the rest.
type entry struct {
	outline.Row
	Table        recommender.Recommendation
	ID, Identity string
	// Place is as much of Identity as tells this table from the others.
	Place       string
	Status      status
	OnFirstPage bool
}

// status is a table's badge. Class is also its colour.
type status struct{ Class, Label string }

func statusOf(table recommender.Recommendation) status {
	switch {
	case table.AtRisk():
		return status{"risk", "At risk"}
	case table.Saving() > 0:
		return status{"saving", "Saving"}
	case table.Verdict == recommender.Change:
		return status{"notice", "Change"}
	case table.Verdict == recommender.Unknown:
		return status{"unknown", "Unknown"}
	case outline.NeedsAttention(table):
		return status{"notice", "Notice"}
	default:
		return status{"keep", "Keep"}
	}
}

// Entries yields the tables in order of urgency.
func (p page) Entries() iter.Seq[entry] {
	return func(yield func(entry) bool) {
		for i, table := range p.Tables {
			place := table.Service.Title()
			if p.names.Where(table.TableID) != "" {
				place = outline.Identity(table.TableID)
			}
			if !yield(entry{
				Row: outline.RowOf(table), Table: table, ID: "table-" + strconv.Itoa(i+1),
				Identity: outline.Identity(table.TableID), Place: place, Status: statusOf(table), OnFirstPage: i < pageSize,
			}) {
				return
			}
		}
	}
}

// Pack is an entry's card as gzip in base64, for the script to unpack.
func (p page) Pack(e entry) (string, error) {
	var packed bytes.Buffer
	p.packer.Reset(&packed)
	if err := p.templates.ExecuteTemplate(p.packer, "card", p.Card(e)); err != nil {
		return "", err
	}
	if err := p.packer.Close(); err != nil {
		return "", err
	}
	// The URL alphabet has no plus sign, which an attribute would spell in five characters.
	return base64.RawURLEncoding.EncodeToString(packed.Bytes()), nil
}
