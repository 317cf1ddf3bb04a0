package outline

import (
	"fmt"
	"slices"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/output/describe"
)

// Identity says in full where a table is, as in "DynamoDB, us-east-1, account 111122223333".
func Identity(id analyzer.TableID) string {
	identity := id.Service.Title() + ", " + id.Region
	if id.Account != "" {
		identity += ", account " + id.Account
	}
	return identity
}

// Brief is one table's advice among many: its risks, why, what to change and what that does.
func Brief(table advice.Recommendation) []Section {
	advised := Recap(table)
	advised.Text = append(findingTexts(table, advice.Risk), advised.Text...)
	return Filled(advised)
}

// Recap is Brief without the risks, for a reader who has been given them already.
func Recap(table advice.Recommendation) Section {
	return Section{
		Text:  append(rationale(table), findingTexts(table, advice.Notice)...),
		Items: append(describe.Changes(table.Current, table.Recommended), effects(table)...),
	}
}

// Explanation is everything that is known about one table's advice, but how to apply it.
func Explanation(table advice.Recommendation) []Section {
	return slices.Concat(
		Filled(
			Section{Text: append(findingTexts(table, advice.Risk), rationale(table)...), Items: effects(table)},
			Section{Title: "Findings", Items: findingTexts(table, advice.Notice, advice.Info)},
			settings(table), snooze(table),
		),
		Incidents(table),
		PrewarmPlans(table),
		Filled(Options(table)),
		Evidence(table),
	)
}

// Overview is the settings beside their effects.
func Overview(table advice.Recommendation) []Section {
	return Filled(settings(table), snooze(table), Section{Title: "Cost and throttling", Items: effects(table)})
}

// rationale is empty if the risks are the whole reason.
func rationale(table advice.Recommendation) []string {
	if why := table.Rationale(); why != "" {
		return []string{why}
	}
	return nil
}

func findingTexts(table advice.Recommendation, severities ...advice.Severity) []string {
	var texts []string
	for _, finding := range table.Findings {
		if slices.Contains(severities, finding.Severity) {
			texts = append(texts, FindingText(finding))
		}
	}
	return texts
}

// FindingText gives a finding with its severity and remedy.
func FindingText(finding advice.Finding) string {
	return SeverityLabel(finding.Severity) + ": " + describe.Finding(finding)
}

// SeverityLabel is the word that a finding is flagged with.
func SeverityLabel(severity advice.Severity) string {
	if severity == advice.Info {
		return "Note"
	}
	return human.Sentence(string(severity))
}

// effects puts the money beside the throttling, with what limits either.
func effects(table advice.Recommendation) []string {
	var lines []string
	changes := table.Verdict == advice.Change
	if table.MonthlyUSD != nil {
		lines = costEffects(table)
	}
	if evidence := table.Evidence; evidence != nil {
		refused := human.Percent(evidence.CurrentRefused)
		if changes {
			refused += " → " + human.Percent(evidence.RecommendedRefused)
		}
		refused += " of reads and writes together"
		if beyondReplay(table) {
			refused += ", but a replay cannot show the throttling that was recorded"
		}
		lines = append(lines, "Throttled in replay: "+refused)
	}
	lines = append(lines, describe.Tradeoff(table)...)
	if !table.NotBefore.IsZero() {
		lines = append(lines,
			"Not before "+human.WeekdayTime(table.NotBefore)+": AWS limits how often the mode may change")
	}
	if table.Confidence != "" && table.Confidence != advice.High {
		lines = append(lines, "Confidence: "+string(table.Confidence))
	}
	return lines
}

func costEffects(table advice.Recommendation) []string {
	costs, dollars := table.MonthlyUSD, human.Dollars
	if table.Verdict != advice.Change && comparesClasses(table) {
		return []string{"Cost: " + dollars(costs.Current) + " a month, or " +
			dollars(costs.Current+costs.CurrentStorage) + " with storage"}
	}
	if table.Verdict != advice.Change {
		return []string{"Cost: " + dollars(costs.Current) + " a month"}
	}
	move := func(what string, from, to float64) string {
		return fmt.Sprintf("%s: %s → %s a month", what, dollars(from), dollars(to))
	}
	if !storageChanges(table) && costs.AlreadyPaid == 0 {
		switch cost := move("Cost", costs.Current, costs.Recommended); {
		case costs.Saving > 0:
			return []string{cost + ", saving " + dollars(costs.Saving)}
		case costs.Saving < 0:
			return []string{cost + ", " + dollars(-costs.Saving) + " more"}
		default:
			return []string{"Cost: " + dollars(costs.Current) + " a month, unchanged"}
		}
	}
	lines := []string{move("Throughput", costs.Current, costs.Recommended)}
	if storageChanges(table) {
		now, advised := costs.Bill()
		lines = []string{move("Cost, with storage", now, advised),
			move("Of that, storage", costs.CurrentStorage, costs.RecommendedStorage)}
	}
	if costs.AlreadyPaid > 0 {
		lines = append(lines, "Already reserved or free, so not saved: "+dollars(costs.AlreadyPaid)+" a month")
	} else if costs.AlreadyPaid < 0 {
		lines = append(lines, "Already reserved or free, so not billed: "+dollars(-costs.AlreadyPaid)+" a month")
	}
	return append(lines, "In all, the change "+human.Effect(costs.Saving))
}

// settings shows what to change, or for a table without a change, what it has now.
func settings(table advice.Recommendation) Section {
	if table.Current.Mode == "" {
		return Section{}
	}
	if table.Verdict == advice.Change {
		grid := Grid{Columns: []Column{words("Setting"), words("Now"), words("Advised")}}
		for _, setting := range describe.Diff(table.Current, table.Recommended) {
			grid.Rows = append(grid.Rows, []string{setting.Setting, setting.From, setting.To})
		}
		return Section{Title: "What to change", Grid: grid}
	}
	grid := Grid{Columns: []Column{words("Setting"), words("Now")}}
	for _, setting := range describe.SideBySide(table.Current, table.Current) {
		grid.Rows = append(grid.Rows, []string{setting.Setting, setting.From})
	}
	return Section{Title: "Settings", Grid: grid}
}
