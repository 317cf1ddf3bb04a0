package outline

import (
	"fmt"
	"time"

	"tablefit/advice"
	"tablefit/human"
	"tablefit/internal/output/describe"
)

// worthComparingUSD is the price of warm throughput from which an engineer's time on another way may pay.
const worthComparingUSD = 50

// PrewarmPlans gives each costly plan's three ways, and the timetable of its ramp.
func PrewarmPlans(table advice.Recommendation) []Section {
	var sections []Section
	for _, finding := range table.Findings {
		if finding.Plan != nil && finding.Plan.Warm.OneOffUSD >= worthComparingUSD {
			sections = append(sections, ways(finding), timetable(*finding.Plan))
		}
	}
	return Filled(sections...)
}

func ways(finding advice.Finding) Section {
	plan := finding.Plan
	goal := fmt.Sprintf("From %s/s served at once to %s/s", human.Quantity(plan.ServesAtOnce),
		human.Quantity(plan.Target))
	grid := Grid{Columns: []Column{words("Way"), figures("One-off cost"), words("Lead time")}}
	dated := !plan.PeakAt.IsZero()
	if dated {
		goal += ", by " + human.WeekdayTime(plan.PeakAt)
		grid.Columns = append(grid.Columns, words("Start by"))
	}
	add := func(name string, way advice.Way) {
		row := []string{
			name, human.Dollars(way.OneOffUSD), human.ExactDuration(time.Duration(way.LeadMinutes) * time.Minute),
		}
		if dated {
			row = append(row, dateIfAny(way.StartBy, human.WeekdayTime))
		}
		grid.Rows = append(grid.Rows, row)
	}
	add("Raise warm throughput", plan.Warm)
	add("Ramp traffic up", plan.Ramp)
	add("Provision it for an hour", plan.RoundTrip)
	return Section{
		Title: "Three ways to prewarm " + describe.Traffic(finding.Part, finding.Direction), Text: []string{goal + "."},
		Grid: grid,
		Notes: []string{"The costs are estimates. Raising warm throughput cannot be undone. " +
			"The third way provisions the target, then returns to the table's own settings."},
	}
}

func timetable(plan advice.PrewarmPlan) Section {
	grid := Grid{Columns: []Column{words("From"), figures("Units/s to send")}}
	for _, step := range plan.Timetable {
		before := time.Duration(step.MinutesBefore) * time.Minute
		from := human.ExactDuration(before) + " before the peak"
		if !plan.PeakAt.IsZero() {
			from = human.WeekdayTime(plan.PeakAt.Add(-before))
		}
		grid.Rows = append(grid.Rows, []string{from, human.Quantity(step.Rate)})
	}
	return Section{Title: "Timetable for the ramp", Grid: grid}
}
