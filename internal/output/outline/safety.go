package outline

import (
	"fmt"
	"slices"
	"strings"

	"tablefit/advice"
	"tablefit/human"
)

// SafetyCase is what a table's owner needs to approve its advice: the verdict and its cost, what changes, how the
// current and the advised settings fare in each scenario, and why those settings. It follows the table's Title.
func SafetyCase(table advice.Recommendation) []Section {
	verdict := Section{Text: append(findingTexts(table, advice.Risk), rationale(table)...), Items: effects(table)}
	return Filled(verdict, settings(table), scenarios(table))
}

func scenarios(table advice.Recommendation) Section {
	evidence := table.Evidence
	if evidence == nil {
		return Section{}
	}
	grid := Grid{Columns: []Column{words("Scenario"), words("Current"), words("Advised")}}
	for _, scenario := range evidence.Scenarios {
		title := human.Sentence(scenario.Title)
		if scenario.Allowed > 0 {
			title += fmt.Sprintf("; %.2g%% may be throttled", 100*scenario.Allowed)
		}
		grid.Rows = append(grid.Rows, []string{title, fares(scenario.Current), fares(scenario.Recommended)})
	}
	if evidence.CurrentAbsorbsRise > 0 {
		advised := Absent
		if table.Tradeoff != nil {
			advised = rise(table.Tradeoff.AbsorbsRise)
		}
		grid.Rows = append(grid.Rows, []string{"Largest sudden rise absorbed", rise(evidence.CurrentAbsorbsRise), advised})
	}
	if table.Verdict != advice.Change {
		grid.drop(2)
	}
	section := Section{Title: "How the settings fare (simulated)", Grid: grid, Items: slices.Clone(evidence.Why)}
	if beyondReplay(table) {
		section.Items = append(section.Items, "A replay cannot show the throttling that was recorded.")
	}
	if !table.AtRisk() && len(table.Incidents) == 0 && slices.ContainsFunc(evidence.Scenarios, keepsFailing) {
		section.Items = append(section.Items,
			"The capacity that fails is in use now. That is not called a risk, as the record does not show it falling short.")
	}
	if table.Confidence != "" {
		section.Items = append(section.Items, confidence(table))
	}
	return section
}

func keepsFailing(s advice.Scenario) bool {
	return s.Current != nil && s.Recommended != nil && !s.Current.Survives && !s.Recommended.Survives
}

func confidence(table advice.Recommendation) string {
	if table.ConfidenceReason != "" && strings.Contains(table.Reason, table.ConfidenceReason) {
		return "Confidence is " + string(table.Confidence) + ", for the reason above."
	}
	return strings.TrimSpace("Confidence is " + string(table.Confidence) + ". " + table.ConfidenceReason)
}

func fares(outcome *advice.Outcome) string {
	switch {
	case outcome == nil:
		return "n/a"
	case outcome.Survives && outcome.Refused > 0:
		return "passes, " + share(outcome.Refused) + " throttled"
	case outcome.Survives:
		return "passes"
	case outcome.Refused > 0:
		return "FAILS: " + share(outcome.Refused) + " of " + outcome.Of + " throttled"
	default:
		return "FAILS for " + outcome.Of
	}
}

// rise takes a factor that was looked for in tenths, from 1.1 to 10.
func rise(factor float64) string {
	switch {
	case factor >= 10:
		return "10× or more"
	case factor > 1:
		return fmt.Sprintf("%g×", factor)
	default:
		return "under 1.1×"
	}
}

// outlook is the scenarios in a line or two, for a table among many.
func outlook(table advice.Recommendation) (lines []string) {
	if throttled := RowOf(table).Throttled; beyondReplay(table) {
		lines = append(lines, "A replay cannot show the throttling that was recorded")
	} else if table.Evidence != nil {
		lines = append(lines, "Throttled in replay: "+throttled)
	}
	if table.Tradeoff != nil && table.Tradeoff.AbsorbsRise > 0 {
		lines = append(lines, "Largest sudden rise absorbed: "+rise(table.Tradeoff.AbsorbsRise))
	}
	if table.Confidence != "" && table.Confidence != advice.High {
		lines = append(lines, confidence(table))
	}
	return lines
}
