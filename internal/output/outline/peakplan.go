package outline

import (
	"fmt"
	"slices"

	"tablefit/advice"
	"tablefit/human"
	"tablefit/internal/output/describe"
	"tablefit/internal/report"
)

// PeakPlan is the checklist for announced peaks. A limit cuts the names in each step, and the steps of later peaks.
func PeakPlan(r report.Report, names describe.Names, limit int) Section {
	plan := r.PeakPlan
	if plan == nil {
		return Section{}
	}
	section := Section{Title: "Plan for the announced peak"}
	if !plan.At.IsZero() {
		section.Title = "Plan for the peak of " + human.WeekdayTime(plan.At)
		for _, table := range r.Tables {
			if table.Peak != nil && !table.Peak.At.Equal(plan.At) {
				section.Title = "Plan for the peaks from " + human.WeekdayTime(plan.At)
			}
		}
	}
	if plan.OneOffUSD > 0 {
		section.Title += ": about " + human.Dollars(plan.OneOffUSD) + " once"
	}
	if plan.Ready > 0 {
		section.Text = []string{fmt.Sprintf("Ready without any step: %s of %s.",
			human.Quantity(plan.Ready), human.Count(plan.Tables, "table"))}
	}
	steps := max(limit, stepsOfOnePeak)
	if limit == Briefest && plan.Tables*2 < len(r.Tables) {
		// A few owners' launches are not what the fleet was scanned for.
		steps, section.Text = 1, nil
	}
	shown := plan.Steps[:min(len(plan.Steps), steps)]
	for _, step := range shown {
		section.Items = append(section.Items, dueText(step, r)+": "+stepText(step, names, min(limit/2, mostNamesInAStep)))
	}
	if rest := plan.Steps[len(shown):]; len(rest) > 0 {
		cost := 0.0
		for _, step := range rest {
			cost += step.OneOffUSD
		}
		section.Items = append(section.Items,
			"--details has "+human.Count(len(rest), "later step")+", for "+human.Dollars(cost)+".")
	} else if slices.ContainsFunc(r.Tables, report.PreparesForPeak) {
		section.Items = append(section.Items, wayBackText(*plan)+"Commands: --changes cli --for-peak")
	}
	return section
}

const (
	// stepsOfOnePeak are shown together: four quotas in one region, and each other kind of step.
	stepsOfOnePeak = 9
	// mostNamesInAStep keeps a step of a whole fleet readable. The JSON report has every name.
	mostNamesInAStep = 20
)

func dueText(step report.PeakStep, r report.Report) string {
	switch {
	case step.Due.IsZero():
		return "After the peak"
	case step.Kind == report.WayBack:
		return "After " + human.WeekdayTime(step.Due)
	case !step.Due.After(r.GeneratedAt):
		return "Now"
	case step.Kind == report.ScanAgain:
		return "On " + human.WeekdayTime(step.Due)
	default:
		return "By " + human.WeekdayTime(step.Due)
	}
}

func stepText(step report.PeakStep, names describe.Names, limit int) string {
	var some []string
	for _, table := range step.Tables[:min(max(limit, 1), len(step.Tables))] {
		some = append(some, names.Of(table))
	}
	tables, cost := human.SomeOf(some, len(step.Tables)), human.Dollars(step.OneOffUSD)
	switch step.Kind {
	case report.ScanAgain:
		return "scan again, for the settings of " + tables + "."
	case report.RequestQuota:
		level := "table"
		if step.Quota.Cause == advice.CauseAccountQuota {
			level = "account"
		}
		return fmt.Sprintf("ask Service Quotas for %s %s units per %s, for %s. Allow a week.",
			human.Quantity(step.Quota.Units), step.Quota.Direction, level, describe.Scope(step.Quota.Scope))
	case report.Prewarm:
		return "prewarm " + tables + ", for " + cost + "."
	case report.Schedule:
		return fmt.Sprintf("schedule more capacity for %s, from %s to %s, for %s.",
			tables, human.Time(step.From), human.Time(step.Until), cost)
	case report.ChangeSettings:
		return "make the advised change to " + tables + "."
	default:
		return "undo the change to " + tables + ". Save its --way-back beforehand."
	}
}

// wayBackText covers the steps that need no undoing.
func wayBackText(plan report.PeakPlan) string {
	has := func(kind report.StepKind) bool {
		return slices.ContainsFunc(plan.Steps, func(step report.PeakStep) bool { return step.Kind == kind })
	}
	switch {
	case has(report.Schedule) && has(report.Prewarm):
		return "Way back: the schedule ends by itself, and prewarming stays. "
	case has(report.Schedule):
		return "Way back: the schedule ends by itself. "
	case has(report.Prewarm):
		return "Prewarming has no way back. "
	default:
		return ""
	}
}
