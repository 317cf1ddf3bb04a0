package outline

import (
	"slices"
	"strings"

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
	return Filled(Section{
		Text:  slices.Concat(findingTexts(table, advice.Risk), rationale(table), findingTexts(table, advice.Notice)),
		Items: slices.Concat(describe.Changes(table.Current, table.Recommended), effects(table), outlook(table)),
	})
}

// Explanation is one table's SafetyCase and findings, with its traffic in short or, inFull, all of the evidence.
func Explanation(table advice.Recommendation, inFull bool) []Section {
	findings := Section{Title: "Findings", Items: findingTexts(table, advice.Notice, advice.Info)}
	incidents, evidence := fewIncidents, []Section{traffic(table)}
	if inFull {
		incidents, evidence = Unlimited, append([]Section{Options(table)}, Evidence(table)...)
	}
	return Filled(slices.Concat(SafetyCase(table), []Section{snooze(table), findings}, Incidents(table, incidents),
		PrewarmPlans(table), evidence)...)
}

// Overview is the SafetyCase for a page that gives the verdict and its risks itself.
func Overview(table advice.Recommendation) []Section {
	return Filled(settings(table), snooze(table), Section{Title: "Cost", Items: effects(table)}, scenarios(table))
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
	return FindingLabel(finding) + ": " + describe.Finding(finding)
}

// FindingLabel is what a finding is flagged with.
func FindingLabel(finding advice.Finding) string {
	switch {
	case finding.IsAcceptedRisk():
		return describe.Accepted(finding)
	case finding.Severity == advice.Info:
		return "Note"
	default:
		return human.Sentence(string(finding.Severity))
	}
}

// effects is what the advice does to the bill, and what it has to wait for.
func effects(table advice.Recommendation) []string {
	if table.MonthlyUSD == nil {
		return nil
	}
	lines := costEffects(*table.MonthlyUSD, table.Verdict == advice.Change)
	if other := table.Tradeoff; other != nil {
		line := human.Say("With the %v posture: %v a month", other.OtherPosture,
			human.Dollars(other.OtherUSD+other.OtherStorageUSD))
		if other.OtherMode != table.Recommended.Mode {
			line += ", " + string(other.OtherMode)
		}
		lines = append(lines, line)
	}
	if hold := table.Hold; hold != nil {
		line := "Withheld: a saving of " + human.Dollars(table.WithheldUSD) + " a month"
		if !hold.Until.IsZero() {
			line += ", until " + human.Date(hold.Until)
		}
		said := append(findingTexts(table, advice.Notice), table.Reason, table.ConfidenceReason)
		why := hold.Reason
		if strings.Contains(strings.Join(said, " "), why) {
			why = hold.Title + "."
		}
		lines = append(lines, line+". "+why)
	}
	if !table.NotBefore.IsZero() {
		lines = append(lines,
			"Not before "+human.WeekdayTime(table.NotBefore)+": AWS limits how often the mode may change")
	}
	return lines
}

func costEffects(costs advice.Costs, changes bool) []string {
	move := func(from, to float64) string {
		if human.Cents(from) == human.Cents(to) {
			return human.Dollars(from)
		}
		return human.Dollars(from) + " → " + human.Dollars(to)
	}
	lines := []string{"Cost: " + move(costs.Bill()) + " a month"}
	switch {
	case costs.Saving > 0:
		lines[0] += ", saving " + human.Dollars(costs.Saving)
	case costs.Saving < 0:
		lines[0] += ", adding " + human.Dollars(-costs.Saving)
	case changes:
		lines[0] += ", with nothing saved or added"
	}
	if costs.CurrentStorage > 0 {
		lines = append(lines, "Of that, throughput "+move(costs.Current, costs.Recommended)+" and storage "+
			move(costs.CurrentStorage, costs.RecommendedStorage))
	}
	if costs.AlreadyPaid > 0 {
		lines = append(lines, "Already reserved or free, so not saved: "+human.Dollars(costs.AlreadyPaid)+" a month")
	} else if costs.AlreadyPaid < 0 {
		lines = append(lines, "Already reserved or free, so not billed: "+human.Dollars(-costs.AlreadyPaid)+" a month")
	}
	return lines
}

// settings shows what to change, or for a table without a change, what it has now.
func settings(table advice.Recommendation) Section {
	if table.Current.Mode == "" {
		return Section{}
	}
	if table.Verdict == advice.Change {
		grid := Grid{Columns: []Column{words("Setting"), words("Current"), words("Advised")}}
		for _, setting := range describe.Diff(table.Current, table.Recommended) {
			grid.Rows = append(grid.Rows, []string{setting.Setting, setting.From, setting.To})
		}
		return Section{Title: "What to change", Grid: grid}
	}
	grid := Grid{Columns: []Column{words("Setting"), words("Current")}}
	for _, setting := range describe.SideBySide(table.Current, table.Current) {
		grid.Rows = append(grid.Rows, []string{setting.Setting, setting.From})
	}
	return Section{Title: "Settings", Grid: grid}
}
