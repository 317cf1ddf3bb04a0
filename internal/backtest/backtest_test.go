package backtest

import (
	"math"
	"strings"
	"testing"
	"time"

	"tablefit/analyzer"
	"tablefit/internal/pricebook"
	"tablefit/recommender"
)

const minutesPerDay = 24 * 60

func traceOf(name string, days int, rate func(minute int) float64) Trace {
	series := analyzer.Series{Start: time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC), Step: time.Minute}
	for minute := range days * minutesPerDay {
		series.Values = append(series.Values, rate(minute))
	}
	return Trace{Name: name, Consumed: analyzer.PerDirection[analyzer.Series]{Read: series}}
}

func steady(int) float64 { return 7 }

func backtested(t *testing.T, traces ...Trace) Result {
	t.Helper()
	result, err := Run(traces, Options{Mean: 500, Thresholds: recommender.DefaultThresholds(), Prices: pricebook.Builtin()})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestSteadyTrafficIsScoredAgainstHindsight(t *testing.T) {
	result := backtested(t, traceOf("steady", 24, steady), traceOf("short", 20, steady), traceOf("idle", 21, func(int) float64 { return 0 }))
	// Fits start on days 0 and 3, and the window can move 10 times.
	if result.Weeks != 2 || result.TraceDays != 10 || result.ModeChanges != 0 || len(result.Skipped) != 2 {
		t.Fatalf("got %+v", result)
	}
	// On-demand is $164.25 and a unit $0.0949. Hindsight fixes about 500 units; the
	// usual policy holds 715 units and tablefit 560, each with $0.40 of alarms.
	const hindsight = 164.25 - 500*0.0949
	for row, want := range map[int]float64{0: (164.25 - 715*0.0949 - 0.4) / hindsight, 3: (164.25 - 560*0.0949 - 0.4) / hindsight} {
		if got := result.Rows[row]; got.WeeksHarmed != 0 || math.Abs(*got.ShareOfHindsight-want) > 0.02 {
			t.Errorf("%s: %d harmed, share %v, want %v", got.Name, got.WeeksHarmed, *got.ShareOfHindsight, want)
		}
	}
}

func TestAdviceIsJudgedOnlyOnDaysItHasNotSeen(t *testing.T) {
	// Nothing in the first 14 days warns of the hour at twenty times the rate.
	result := backtested(t, traceOf("crowd", 21, func(minute int) float64 {
		if minute/60 == 17*24 {
			return 140
		}
		return 7
	}))
	for _, row := range result.Rows {
		if row.WeeksHarmed != 1 || row.ShareOfHindsight != nil {
			t.Errorf("got %+v, want it harmed, and no saving even in hindsight", row)
		}
	}
}

func TestAnOutageHarmsAMinimumOfOneButNotTablefit(t *testing.T) {
	result := backtested(t, traceOf("outage", 21, func(minute int) float64 {
		if minute >= 17*minutesPerDay && minute < 17*minutesPerDay+40 {
			return 0
		}
		return 7
	}))
	if usual, ours := result.Rows[0], result.Rows[3]; usual.WeeksHarmed != 1 || *usual.ShareOfHindsight != 0 || ours.WorstRefused != 0 {
		t.Errorf("minimum 1: %+v, tablefit: %+v", usual, ours)
	}
	var text strings.Builder
	if err := result.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"1 of 1", "0 of 1", "simulated", "not been checked against a real table"} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("no %q in\n%s", want, text.String())
		}
	}
}

func TestTooShortATraceIsAnError(t *testing.T) {
	_, err := Run([]Trace{traceOf("short", 14, steady)}, Options{Mean: 500, Prices: pricebook.Builtin()})
	if err == nil || !strings.Contains(err.Error(), "21 days") {
		t.Errorf("got %v", err)
	}
}
