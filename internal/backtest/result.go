package backtest

import (
	"slices"

	"tablefit/advice"
	"tablefit/analyzer"
)

// harmShare is how much of a week's demand may be refused before the week counts as harmed.
const harmShare = 0.001

// Result is the outcome of a backtest. Shares run from 0 to 1, and throttling is simulated.
type Result struct {
	Schema int     `json:"schema"`
	Mean   float64 `json:"mean"`
	Weeks  int     `json:"weeks"`
	// Rows has the baselines, then tablefit in each posture.
	Rows    []Row    `json:"rows"`
	Sources []Source `json:"sources"`
	// Traces gives the balanced posture's row for each trace.
	Traces  []Row     `json:"traces"`
	Skipped []Skipped `json:"skipped,omitempty"`
	// Played has every week that was scored, once for each of Rows.
	Played []Week `json:"played"`
}

// Week is one week of a trace under one adviser's settings.
type Week struct {
	Trace string `json:"trace"`
	// Day counts from the trace's first midnight in UTC.
	Day int `json:"day"`
	// Adviser is the name of a row.
	Adviser     string            `json:"adviser"`
	Mode        analyzer.Mode     `json:"mode"`
	Capacity    analyzer.Capacity `json:"capacity,omitzero"`
	Changed     bool              `json:"changed"`
	ModeChanged bool              `json:"mode_changed"`
	// Cost and Hindsight are shares of on-demand's cost, whatever was refused.
	Cost            float64 `json:"cost"`
	Hindsight       float64 `json:"hindsight_cost"`
	Refused         float64 `json:"refused"`
	RefusedIfWeaker float64 `json:"refused_if_weaker"`
	// A baseline gives no verdict and no reason.
	Verdict advice.Verdict `json:"verdict,omitempty"`
	Reason  string         `json:"reason,omitempty"`
	source  string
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
	// WeeksUnknown had no advice, so the settings stayed.
	WeeksUnknown     int     `json:"weeks_unknown"`
	ChangesAYear     float64 `json:"changes_a_year"`
	ModeChangesAYear float64 `json:"mode_changes_a_year"`
	WorstRefused     float64 `json:"worst_refused"`
	// Cost and HindsightCost are shares of on-demand's. A harmed week can lose, but not save.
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

func resultOf(weeks []Week, skipped []Skipped, mean float64) Result {
	r := Result{Schema: 1, Mean: mean, Weeks: len(weeks) / len(advisers), Skipped: skipped, Played: weeks}
	for _, adviser := range advisers {
		r.Rows = append(r.Rows, rowOf(adviser.name, weeks, adviser))
	}
	for _, own := range groupBy(weeks, func(w Week) string { return w.source }) {
		name := own[0].source
		r.Sources = append(r.Sources, Source{name, rowOf(name, own, advisers[balanced]), rowOf(name, own, advisers[cautious])})
	}
	for _, own := range groupBy(weeks, func(w Week) string { return w.Trace }) {
		r.Traces = append(r.Traces, rowOf(own[0].Trace, own, advisers[balanced]))
	}
	return r
}

// groupBy keeps the order in which the names first appear.
func groupBy(weeks []Week, name func(Week) string) [][]Week {
	var groups [][]Week
	for _, w := range weeks {
		if at := slices.IndexFunc(groups, func(group []Week) bool { return name(group[0]) == name(w) }); at >= 0 {
			groups[at] = append(groups[at], w)
		} else {
			groups = append(groups, []Week{w})
		}
	}
	return groups
}

func rowOf(name string, weeks []Week, adviser adviser) Row {
	row := Row{Name: name, Posture: adviser.posture}
	var cost, hindsight float64
	var changes, modeChanges int
	for _, w := range weeks {
		if w.Adviser != adviser.name {
			continue
		}
		if w.Refused > harmShare {
			row.WeeksHarmed, w.Cost = row.WeeksHarmed+1, max(w.Cost, 1)
		}
		cost, hindsight, row.WorstRefused = cost+w.Cost, hindsight+w.Hindsight, max(row.WorstRefused, w.Refused)
		changes, modeChanges = changes+count(w.Changed), modeChanges+count(w.ModeChanged)
		row.Weeks++
		row.WeeksProvisioned += count(w.Mode == analyzer.Provisioned)
		row.WeeksHarmedIfWeaker += count(w.RefusedIfWeaker > harmShare)
		row.WeeksUnknown += count(w.Verdict == advice.Unknown)
	}
	all := float64(row.Weeks)
	row.Cost, row.HindsightCost = cost/all, hindsight/all
	row.ChangesAYear, row.ModeChangesAYear = 52*float64(changes)/all, 52*float64(modeChanges)/all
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
