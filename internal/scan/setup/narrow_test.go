package setup

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/report"
	"tablefit/internal/scan"
)

type fixedSource []analyzer.Observation

func (f fixedSource) Observe(_ context.Context, sink scan.Sink) error {
	for _, observation := range f {
		sink.Table(observation)
	}
	return nil
}

func TestNarrowingNeverHidesATableThatCouldNotBeRead(t *testing.T) {
	table := func(service analyzer.Service, name, team, failure string) analyzer.Observation {
		id := analyzer.TableID{Service: service, Region: "us-east-1", Name: name}
		return analyzer.Observation{Table: analyzer.Table{TableID: id, Tags: map[string]string{"team": team}}, Failure: failure}
	}
	settings := configured(t, `{"services": "dynamodb", "exclude": "tmp-*", "include_tags": "team=shop"}`)
	options, _ := Options(t.Context(), settings, now, nil)
	result, err := scan.Run(t.Context(), Narrow(fixedSource{
		table(analyzer.DynamoDB, "orders", "shop", ""), table(analyzer.DynamoDB, "tmp-orders", "shop", ""),
		table(analyzer.DynamoDB, "logs", "ops", ""), table(analyzer.DynamoDB, "secret", "", "denied"),
		table(analyzer.Keyspaces, "shop.carts", "shop", ""),
	}, settings), options)
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, table := range result.Tables {
		got[table.Name] = "taken"
	}
	for _, table := range result.Skipped {
		got[table.Name] = table.Reason
	}
	want := map[string]string{
		"orders": "taken", "secret": "taken",
		"tmp-orders": "name matches the excluded pattern tmp-*", "logs": "has none of the included tags",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// steadyTable is on-demand, with a fortnight of level writes after a year of the same.
func steadyTable(name, team string, writes float64) analyzer.Observation {
	level := func(step time.Duration, days int) analyzer.Series {
		values := slices.Repeat([]float64{writes}, days*int(analyzer.Day/step))
		return analyzer.Series{Start: now.AddDate(0, 0, -days), Step: step, Values: values}
	}
	var traffic analyzer.Traffic
	traffic.Write.Consumed, traffic.Write.Daily = level(time.Minute, 14), level(analyzer.Day, 400)
	traffic.Read.Consumed = traffic.Write.Consumed.Scaled(0)
	return analyzer.Observation{At: now, Traffic: []analyzer.Traffic{traffic}, Table: analyzer.Table{
		TableID: analyzer.TableID{Service: analyzer.DynamoDB, Account: "111111111111", Region: "us-east-1", Name: name},
		Tags:    map[string]string{"team": team}, Settings: analyzer.Settings{Mode: analyzer.OnDemand},
	}}
}

func narrowed(t *testing.T, source scan.Source, event string) report.Report {
	t.Helper()
	settings := configured(t, event)
	options, err := Options(t.Context(), settings, now, nil)
	if err != nil {
		t.Fatal(err)
	}
	result, err := scan.Run(t.Context(), Narrow(source, settings), options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestAFilterChangesNoFigureAndTeamsAddUpToTheFleet(t *testing.T) {
	// Each needs more than its traffic, so only two fit in the 64,000 units that leave headroom.
	// The first takes up the idle reservation.
	source := fixedSource{steadyTable("a", "x", 24_000), steadyTable("b", "y", 23_000), steadyTable("c", "y", 22_000)}
	const owned = `"reservations": "us-east-1: 5000 WCU"`
	whole := narrowed(t, source, "{"+owned+"}")
	if whole.Totals.Change != 2 || whole.Totals.BlockedUSD == 0 || len(whole.Commitments) != 1 {
		t.Fatalf("%+v", whole.Totals)
	}
	x, y := narrowed(t, source, `{"include_tags": "team=x", `+owned+"}"), narrowed(t, source, `{"exclude": "a", `+owned+"}")
	alone := narrowed(t, source, `{"table": "c", `+owned+"}")
	if diff := cmp.Diff(whole.Tables, slices.Concat(x.Tables, y.Tables)) + cmp.Diff(whole.Tables[2:], alone.Tables); diff != "" {
		t.Error(diff)
	}
	if sum := x.Totals.SavingUSD + y.Totals.SavingUSD; math.Abs(sum-whole.Totals.SavingUSD) > 0.005 {
		t.Errorf("the teams save %v, and the fleet %v", sum, whole.Totals.SavingUSD)
	}
	if len(x.Commitments) > 0 || len(x.Notes) != 1 || !strings.Contains(x.Notes[0], "whole fleet") {
		t.Errorf("a team is shown %v, with the notes %q", x.Commitments, x.Notes)
	}
}

func TestAPeakIsNotGivenToTheTablesThatAFilterHides(t *testing.T) {
	source := fixedSource{steadyTable("a", "", 100), steadyTable("b", "", 100), steadyTable("c", "", 100)}
	for i := range source {
		source[i].Table.Tags = map[string]string{"tablefit:mode": "provisioned"}
	}
	overQuota := func(peak string) bool {
		table := narrowed(t, source, `{"table": "a", "peak_date": "2027-01-10", `+peak+"}").Tables[0]
		return slices.ContainsFunc(table.Findings, func(f advice.Finding) bool {
			return f.Cause == advice.CauseAccountQuota && f.Severity == advice.Risk
		})
	}
	// One table at 30,000 fits the quota of 80,000. Three do not, nor one at 90,000.
	if overQuota(`"peak_write": 30000`) || overQuota(`"peak_multiple": 300`) || !overQuota(`"peak_multiple": 900`) {
		t.Error("a peak is for the chosen table alone")
	}
}

// filteredLive skips a table without reading it, as a scan of AWS does.
type filteredLive struct{ fixedSource }

func (f filteredLive) Observe(ctx context.Context, sink scan.Sink) error {
	sink.Skip(report.Skipped{TableID: analyzer.TableID{Name: "other"}, Reason: "not the table asked for"})
	return f.fixedSource.Observe(ctx, sink)
}

func TestAScanThatSkipsTablesClaimsNoIdleCoverAndSaysWhy(t *testing.T) {
	source := fixedSource{steadyTable("a", "", 1000)}
	alone, filtered := narrowed(t, source, "{}"), narrowed(t, filteredLive{source}, "{}")
	// The free 18,600 write unit-hours are worth $12.09.
	if paid := alone.Tables[0].MonthlyUSD.AlreadyPaid; paid > -12.09 || len(alone.Notes) > 0 {
		t.Errorf("alone: %v paid, notes %q", paid, alone.Notes)
	}
	if paid := filtered.Tables[0].MonthlyUSD.AlreadyPaid; paid != 0 || !slices.Equal(filtered.Notes, []string{scan.UnseenNote}) {
		t.Errorf("filtered: %v paid, notes %q", paid, filtered.Notes)
	}
}
