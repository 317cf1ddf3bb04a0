// Package terminal draws a report as text.
package terminal

import (
	"strings"

	"charm.land/lipgloss/v2"

	"tablefit/advice"
	"tablefit/internal/output/describe"
	"tablefit/internal/output/outline"
	"tablefit/internal/report"
)

const (
	// screenLines is what Overview aims for, however many tables there are.
	screenLines = 40
	// Its lists are cut from this length until they fit.
	longestList = 12
	seeMore     = "See more: --table NAME, --details, --changes cli (commands), --output FILE.html."
)

// Overview draws a report on one screen: the headline, what to do first, and how to see more.
func Overview(r report.Report, names describe.Names, screen Screen) string {
	var text string
	for limit := longestList; limit >= outline.Briefest; limit-- {
		p := newPage(screen)
		p.tight = limit == outline.Briefest
		p.overview(r, names, limit)
		if text = p.String(); strings.Count(text, "\n") <= screenLines {
			break
		}
	}
	return text
}

func (p *page) overview(r report.Report, names describe.Names, limit int) {
	p.lead(r)
	p.gap()
	p.sections("", outline.Opening(r, names, limit))
	p.sections("", outline.Failures(r, names, max(limit/3, 1)))
	p.gap()
	p.contents("", outline.Remarks(r, names, limit))
	p.gap()
	if len(r.Tables) > 0 {
		p.prose("", plain, seeMore)
	}
	p.prose("", faint, outline.SmallPrint(r))
}

// Detail draws every table, and the advice for each that needs attention.
func Detail(r report.Report, names describe.Names, screen Screen) string {
	p := newPage(screen)
	p.lead(r)
	p.gap()
	p.sections("", outline.Opening(r, names, outline.Unlimited))
	p.sections("", outline.Failures(r, names, outline.Unlimited))
	p.gap()
	p.contents("", outline.Summary(r, names))
	p.sections("", outline.Snoozed(r, names))
	for _, group := range outline.Groups(r) {
		p.group(group, names)
	}
	p.closing(r, names)
	p.gap()
	p.prose("", plain, "See more: --table NAME (why a change is safe), --changes cli (commands).")
	return p.String()
}

// Explain draws each table's safety case and, inFull, all of its evidence.
func Explain(r report.Report, names describe.Names, screen Screen, inFull bool) string {
	p := newPage(screen)
	p.lead(r)
	p.sections("", outline.BeforeAdvice(r, names))
	for _, table := range r.Tables {
		p.heading(tableStyle(table), outline.Title(table, names))
		p.prose("", faint, outline.Identity(table.TableID))
		p.sections("", outline.Explanation(table, inFull))
	}
	p.sections("", append(outline.Failures(r, names, outline.Unlimited), outline.Undo(r, names)...))
	if inFull {
		p.closing(r, names)
	} else {
		p.gap()
		p.contents("", outline.Remarks(r, names, outline.Unlimited))
		p.gap()
		p.prose("", plain, "See more: --changes cli (commands), --details (options and statistics).")
		p.prose("", faint, outline.SmallPrint(r))
	}
	return p.String()
}

func (p *page) lead(r report.Report) {
	p.prose("", headlineStyle(r), describe.Headline(r))
	for _, text := range outline.Lead(r) {
		p.prose("", plain, text)
	}
}

func (p *page) group(group outline.Group, names describe.Names) {
	p.heading(bold, group.Title)
	for i, table := range group.Tables {
		if i > 0 {
			p.gap()
		}
		p.prose("", tableStyle(table), outline.Title(table, names))
		p.sections("  ", outline.Brief(table))
	}
}

func (p *page) closing(r report.Report, names describe.Names) {
	p.sections("", outline.Commitments(r.Commitments))
	p.sections("", append(outline.Skipped(r, names), outline.About(r)))
}

func headlineStyle(r report.Report) lipgloss.Style {
	if r.Totals.AtRisk > 0 || !r.Complete() {
		return danger
	}
	return bold
}

func tableStyle(table advice.Recommendation) lipgloss.Style {
	switch report.HeadingOf(table) {
	case report.Risks:
		return danger
	case report.Savings:
		return benefit
	default:
		return bold
	}
}
