package applyloop_test

import (
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/check"
	"tablefit/internal/config"
	"tablefit/internal/pricebook"
	"tablefit/internal/scan"
	"tablefit/internal/source/awssource"
	"tablefit/internal/source/iac"
	"tablefit/recommender"
	"tablefit/test/fakeaws"
	"tablefit/test/tools"
)

// checked gives the check of each table that a plan or a template changes, by name.
func checked(t *testing.T, server *fakeaws.Server, path string) map[string]check.Table {
	t.Helper()
	now := time.Now()
	file, err := iac.ReadFile(path, iac.Options{Region: tools.Region, Now: now})
	if err != nil {
		t.Fatal(err)
	}
	var changes []check.Change
	for _, table := range file.Tables {
		// moto's account is not that of the fake, which answers for the caller.
		table.Account = ""
		changes = append(changes, check.Change{Table: table})
	}
	settings := config.Default().Source
	settings.Services = []analyzer.Service{analyzer.DynamoDB}
	checker := check.New(scan.Options{
		Request: recommender.Request{Thresholds: recommender.DefaultThresholds()}, Prices: pricebook.Builtin(),
		Now: now,
	})
	if err := checker.Check(t.Context(), awssource.New(server.Config(), settings, now), changes); err != nil {
		t.Fatal(err)
	}
	tables := map[string]check.Table{}
	for _, table := range checker.Report(t.Context()).Tables {
		tables[table.Name] = table
	}
	return tables
}

func wantCheck(t *testing.T, table check.Table, action iac.Action, result advice.Result) {
	t.Helper()
	if table.Action != action || table.Result != result {
		t.Errorf("the check of %q gave %q for %q, want %s for %s: %+v",
			table.Name, table.Result, table.Action, result, action, table.Remarks)
	}
}
