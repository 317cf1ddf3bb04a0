package terminal

import (
	"tablefit/advice"
	"tablefit/internal/check"
	"tablefit/internal/output/checkoutline"
	"tablefit/internal/output/outline"

	"charm.land/lipgloss/v2"
)

// Check draws a check. Among many tables, those that pass get only their row.
func Check(r check.Report, screen Screen) string {
	p := newPage(screen)
	p.prose("", resultStyle(r.Result), checkoutline.Headline(r))
	p.contents("", checkoutline.Lead(r))
	if len(r.Tables) > 1 {
		p.gap()
		p.contents("", checkoutline.Summary(r, len(r.Tables)))
	}
	const fewTables = 3
	for _, table := range r.Tables {
		if table.Result != advice.Pass || len(r.Tables) <= fewTables {
			p.heading(resultStyle(table.Result), checkoutline.Name(r, table)+": "+checkoutline.Result(table))
			p.sections("", checkoutline.Detail(r, table))
		}
	}
	if about := checkoutline.About(r); len(about.Notes) > 0 {
		p.gap()
		p.sections("", []outline.Section{about})
	}
	return p.String()
}

func resultStyle(result advice.Result) lipgloss.Style {
	switch result {
	case advice.Fail:
		return danger
	case advice.Pass:
		return benefit
	default:
		return bold
	}
}
