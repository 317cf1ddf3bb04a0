package scan

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/pricebook"
	"tablefit/internal/report"
	"tablefit/recommender"
	"tablefit/recommender/fleet"
)

var now = time.Date(2026, 3, 16, 0, 0, 0, 0, time.UTC)

type sourceFunc func(Sink) error

func (f sourceFunc) Observe(_ context.Context, sink Sink) error { return f(sink) }

func tables(observations ...analyzer.Observation) Source {
	return sourceFunc(func(sink Sink) error {
		sink.Expect(len(observations))
		for _, observation := range observations {
			sink.Table(observation)
		}
		return nil
	})
}

// idle is a table without traffic that pays for some write units.
func idle(name string, writeUnits int) analyzer.Observation {
	silence := analyzer.Metrics{
		Consumed: analyzer.Series{Start: now.Add(-analyzer.Week), Step: time.Minute, Values: make([]float64, 7*24*60)},
	}
	observation := analyzer.Observation{At: now, Traffic: make([]analyzer.Traffic, 1)}
	observation.Traffic[0].Read, observation.Traffic[0].Write = silence, silence
	observation.Table.TableID = analyzer.TableID{Service: analyzer.DynamoDB, Account: "123456789012", Region: "us-east-1", Name: name}
	settings := &observation.Table.Settings
	settings.Mode, settings.Class, settings.Read, settings.Write = analyzer.Provisioned, analyzer.Standard, analyzer.Fixed(1), analyzer.Fixed(writeUnits)
	return observation
}

func options() Options {
	thresholds := recommender.DefaultThresholds()
	return Options{
		Request: recommender.Request{Thresholds: thresholds}, Prices: pricebook.Builtin(),
		Holdings: fleet.Holdings{NoFreeTier: true, Thresholds: thresholds}, Now: now,
	}
}

func TestOneUnreadableTableLeavesTheOthersAdvisedAndTheScanIncomplete(t *testing.T) {
	denied, mistagged := idle("denied", 100), idle("mistagged", 100)
	denied.Failure, mistagged.Table.Tags = "AccessDenied", map[string]string{"tablefit:mode": "cheap"}
	var progress []int
	o := options()
	o.Progress = func(done, expected int) { progress = append(progress, done*10+expected) }
	got, err := Run(t.Context(), tables(denied, idle("small", 100), mistagged, idle("large", 1000)), o)
	if err != nil {
		t.Fatal(err)
	}
	var order []string
	for _, table := range got.Tables {
		order = append(order, table.Name)
	}
	if !slices.Equal(order, []string{"large", "small", "denied", "mistagged"}) || !slices.Equal(progress, []int{14, 24, 34, 44}) {
		t.Errorf("order %v, progress %v", order, progress)
	}
	// 1,100 WCU are $521.95, and each table's one RCU $0.09.
	want := report.Totals{
		Tables: 4, Change: 2, ChangeWithoutRisk: 2, Unknown: 2, CurrentUSD: 522.13, CostUSD: 522.13, SavingUSD: 522.13,
		WasteUSD: 522.13,
	}
	if got.Totals != want || got.Complete() || got.Errors[0].Message != "AccessDenied" ||
		!strings.Contains(got.Errors[1].Message, "tablefit:mode") {
		t.Errorf("totals %+v, errors %+v", got.Totals, got.Errors)
	}
}

func TestASplitRunGivesTheReportOfAWholeOne(t *testing.T) {
	a, b, c := idle("a", 100), idle("b", 100), idle("c", 300)
	whole, err := Run(t.Context(), tables(a, b, c), options())
	first, errFirst := Collect(t.Context(), tables(c, b), options())
	second, errSecond := Collect(t.Context(), tables(a), options())
	merged, errMerge := Merge([]report.Report{first, second}, options())
	if err := errors.Join(err, errFirst, errSecond, errMerge); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(whole, merged); diff != "" || len(whole.Tables) != 3 {
		t.Errorf("%d tables (-whole +merged):\n%s", len(whole.Tables), diff)
	}
}

func TestAFailedSourceGivesNoReport(t *testing.T) {
	failure := errors.New("no credentials")
	got, err := Run(t.Context(), sourceFunc(func(sink Sink) error {
		sink.Table(idle("a", 100))
		return failure
	}), options())
	if !errors.Is(err, failure) || len(got.Tables) != 0 {
		t.Errorf("got %d tables and %v", len(got.Tables), err)
	}
}

func TestAMistypedTagHidesNoThrottling(t *testing.T) {
	table := idle("mistagged", 100)
	table.Table.Tags = map[string]string{"tablefit:mode": "cheap"}
	writes := &table.Traffic[0].Write
	writes.Throttles = writes.Consumed.Scaled(1)
	writes.Throttles.Values[600] = 50
	result, err := Run(t.Context(), tables(table), options())
	if err != nil {
		t.Fatal(err)
	}
	if got := result.Tables[0]; got.Verdict != advice.Unknown || !got.AtRisk() {
		t.Errorf("%s, with %+v", got.Verdict, got.Findings)
	}
}
