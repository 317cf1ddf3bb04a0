package htmlreport

import (
	"math"

	"tablefit/advice"
	"tablefit/human"
	"tablefit/internal/output/outline"
)

// card is what card.tmpl draws for one table.
type card struct {
	entry
	Open                 bool
	Effect, GroupTitle   string
	Risks, OtherFindings []advice.Finding
	Overview             []outline.Section
	Charts               []chart
	// Details follow the charts. Any further section about a table belongs here.
	Details []outline.Section
	Options outline.Section
	// Bars has, for each row of Options, its cost as a percentage of the dearest.
	Bars     []int
	Forms    []outline.Form
	Evidence []outline.Section
}

// Card works out an entry's charts and explanation.
func (p page) Card(e entry) card {
	table := *e.Table
	c := card{
		entry: e, Open: outline.NeedsAttention(table) || len(p.Tables) == 1, GroupTitle: outline.GroupTitle(p.Report),
		Overview: outline.Overview(table), Details: append(outline.Incidents(table, outline.Unlimited), outline.PrewarmPlans(table)...),
		Forms:   outline.Forms(table),
		Options: outline.Options(table), Bars: bars(outline.Considered(table)), Evidence: outline.Evidence(table),
	}
	for _, finding := range table.Findings {
		if finding.Severity == advice.Risk {
			c.Risks = append(c.Risks, finding)
		} else {
			c.OtherFindings = append(c.OtherFindings, finding)
		}
	}
	if table.Saving() != 0 {
		c.Effect = human.Effect(table.Saving())
	}
	for _, traffic := range table.Summary.Charts {
		c.Charts = append(c.Charts, newChart(table, traffic))
	}
	return c
}

func bars(options []advice.Option) []int {
	dearest := 0.0
	for _, option := range options {
		dearest = max(dearest, option.MonthlyUSD)
	}
	lengths := make([]int, len(options))
	for i, option := range options {
		if option.MonthlyUSD > 0 {
			lengths[i] = int(math.Ceil(100 * option.MonthlyUSD / dearest))
		}
	}
	return lengths
}
