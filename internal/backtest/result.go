package backtest

import (
	"slices"

	"tablefit/advice"
)

// Result is the outcome of a backtest. Shares run from 0 to 1, and throttling is simulated.
type Result struct {
	Schema int     `json:"schema"`
	Mean   float64 `json:"mean"`
	Weeks  int     `json:"weeks"`
	// Rows has the baselines, then tablefit in each posture.
	Rows    []Row    `json:"rows"`
	Sources []Source `json:"sources"`
	// Traces gives the balanced posture's row for each trace.
	Traces []Row `json:"traces"`
	// ModeChanges counts the TraceDays, one for each week, on which moving the window by a day
	// changed the mode of balanced advice.
	TraceDays   int       `json:"trace_days"`
	ModeChanges int       `json:"mode_changes"`
	Skipped     []Skipped `json:"skipped,omitempty"`
}

// Source is how both postures fared on the traces whose names begin alike.
type Source struct {
	Name     string `json:"name"`
	Balanced Row    `json:"balanced"`
	Cautious Row    `json:"cautious"`
}

// Row is how some advice fared over some weeks. Each week counts once, whatever its volume.
type Row struct {
	Name string `json:"name"`
	// Posture is absent for a baseline.
	Posture             advice.Posture `json:"posture,omitempty"`
	Weeks               int            `json:"weeks"`
	WeeksProvisioned    int            `json:"weeks_provisioned"`
	WeeksHarmed         int            `json:"weeks_harmed"`
	WeeksHarmedIfWeaker int            `json:"weeks_harmed_if_weaker"`
	WorstRefused        float64        `json:"worst_refused"`
	// Cost and HindsightCost are shares of on-demand's.
	Cost          float64 `json:"cost"`
	HindsightCost float64 `json:"hindsight_cost"`
	// ShareOfHindsight is absent where hindsight saves nothing either.
	ShareOfHindsight *float64 `json:"share_of_hindsight,omitempty"`
}

// Skipped is a trace that could not be backtested.
type Skipped struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

var (
	adviserNames = [adviserCount]string{
		usualPolicy: "Minimum 1, target 70% everywhere",
		exactFit:    "Cheapest that fits history exactly",
		stressedFit: "Cheapest for 1.25x demand and double delay",
		balanced:    "tablefit",
		cautious:    "tablefit --posture cautious",
	}
	postures = [adviserCount]advice.Posture{balanced: advice.Balanced, cautious: advice.Cautious}
)

func resultOf(weeks []week, skipped []Skipped, mean float64) Result {
	r := Result{Schema: 1, Mean: mean, Weeks: len(weeks), TraceDays: len(weeks), Skipped: skipped}
	for adviser := range adviserCount {
		r.Rows = append(r.Rows, rowOf(adviserNames[adviser], weeks, adviser))
	}
	for _, own := range groupBy(weeks, func(w week) string { return w.source }) {
		name := own[0].source
		r.Sources = append(r.Sources, Source{name, rowOf(name, own, balanced), rowOf(name, own, cautious)})
	}
	for _, own := range groupBy(weeks, func(w week) string { return w.trace }) {
		r.Traces = append(r.Traces, rowOf(own[0].trace, own, balanced))
	}
	for _, w := range weeks {
		r.ModeChanges += count(w.flipped)
	}
	return r
}

// groupBy keeps the order in which the names first appear.
func groupBy(weeks []week, name func(week) string) [][]week {
	var groups [][]week
	for _, w := range weeks {
		if at := slices.IndexFunc(groups, func(group []week) bool { return name(group[0]) == name(w) }); at >= 0 {
			groups[at] = append(groups[at], w)
		} else {
			groups = append(groups, []week{w})
		}
	}
	return groups
}

func rowOf(name string, weeks []week, adviser adviser) Row {
	row := Row{Name: name, Posture: postures[adviser], Weeks: len(weeks)}
	var cost, hindsight float64
	for _, w := range weeks {
		o := w.outcomes[adviser]
		cost, hindsight, row.WorstRefused = cost+o.cost, hindsight+w.hindsight, max(row.WorstRefused, o.refused)
		row.WeeksProvisioned += count(o.provisioned)
		row.WeeksHarmed += count(o.refused > harmShare)
		row.WeeksHarmedIfWeaker += count(o.refusedIfWeaker > harmShare)
	}
	row.Cost, row.HindsightCost = cost/float64(len(weeks)), hindsight/float64(len(weeks))
	if row.HindsightCost < 1 {
		row.ShareOfHindsight = new((1 - row.Cost) / (1 - row.HindsightCost))
	}
	return row
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
