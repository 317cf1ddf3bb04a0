package e2e_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"tablefit/analyzer"
	"tablefit/internal/advisor"
	"tablefit/test/fakeaws"
	"tablefit/test/fakedelivery"
	"tablefit/test/fakestates"
	"tablefit/test/tools"
)

const fleetTopic = "arn:aws:sns:us-east-1:" + fakeaws.Account + ":text"

// startOnFakes runs the function against our own fakes, since moto has no Keyspaces.
func startOnFakes(t *testing.T, world fakeaws.World, environ ...string) (function, *fakedelivery.Fake, *fakestates.Fake) {
	t.Helper()
	emulator := tools.Need(t, "aws-lambda-rie")
	cloud, delivery, states := fakeaws.Start(t, world), fakedelivery.New(), &fakestates.Fake{}
	cloud.Mount("sns", delivery)
	cloud.Mount("s3", delivery)
	cloud.Mount("states", states)
	environ = append(environ, "PATH="+os.Getenv("PATH"), "TABLEFIT_TOPIC_ARN="+fleetTopic, "TABLEFIT_DAYS=8",
		"TABLEFIT_LIVE_PRICES=false", "TABLEFIT_FREE_TIER=false")
	return start(t, emulator, build(t), append(environ, cloud.Env()...)), delivery, states
}

func wantOneEmail(t *testing.T, delivery *fakedelivery.Fake, names ...string) {
	t.Helper()
	emails := delivery.Messages(fleetTopic)
	if len(emails) != 1 {
		t.Fatalf("want one email, got %v", emails)
	}
	for _, name := range names {
		if !strings.Contains(emails[0].Body, name) {
			t.Errorf("the email lacks %s:\n%s", name, emails[0].Body)
		}
	}
}

func TestAKeyspacesTableIsReadPricedAndAdvisedOn(t *testing.T) {
	carts := fakeaws.Simple("shop.carts", fakeaws.Steady(200), fakeaws.Steady(100))
	carts.Settings.Mode = analyzer.Provisioned
	carts.Settings.Read, carts.Settings.Write = analyzer.Fixed(4000), analyzer.Fixed(2000)
	function, delivery, _ := startOnFakes(t, fakeaws.World{Tables: []fakeaws.Table{carts}})

	if got := function.invoke(t, sample(t, "doctor.json")); got.Doctor == nil || !got.Doctor.Complete {
		t.Errorf("doctor gives %+v", got)
	}
	got := function.invoke(t, `{}`)
	// 730 hours of 4,000 read units at $0.00013, and of 2,000 write units at $0.00065.
	if got.Error != "" || len(got.Errors) > 0 || got.Totals.Change != 1 || got.Totals.CurrentUSD != 1328.60 {
		t.Fatalf("want a change to one table that costs $1,328.60, got %+v", got)
	}
	// Its traffic would cost $66.43 with no unit to spare, and $229.95 on-demand.
	if after := got.Totals.CurrentUSD - got.Totals.SavingUSD; after < 66.43 || after > 229.95 {
		t.Errorf("the advice costs $%.2f a month", after)
	}
	wantOneEmail(t, delivery, "shop.carts")
}

func TestEveryShardOfASplitRunIsInItsOneDigest(t *testing.T) {
	const member = "222222222222"
	writing := func(name, account, region string, perSecond float64) fakeaws.Table {
		table := fakeaws.Simple(name, nil, fakeaws.Steady(perSecond))
		table.Account, table.Region = account, region
		return table
	}
	function, delivery, states := startOnFakes(t,
		fakeaws.World{Members: []string{member}, Tables: []fakeaws.Table{
			writing("orders", fakeaws.Account, "us-east-1", 100), writing("events", fakeaws.Account, "us-east-2", 200),
			writing("invoices", member, "us-east-1", 400), writing("shop.carts", member, "us-east-2", 800),
		}},
		"TABLEFIT_ORGANIZATION=true", "TABLEFIT_REGIONS=us-east-1,us-east-2", "TABLEFIT_SCRATCH_BUCKET=bucket",
		"TABLEFIT_STATE_MACHINE_ARN=arn:aws:states:us-east-1:"+fakeaws.Account+":stateMachine:tablefit")

	if got := function.invoke(t, `{}`); got.Execution == "" {
		t.Fatalf("no execution was started: %+v", got)
	}
	invoke := func(_ context.Context, step json.RawMessage) (advisor.Response, error) {
		got := function.invoke(t, string(step))
		if got.Error != "" {
			return got.Response, errors.New(got.Error)
		}
		return got.Response, nil
	}
	got, err := fakestates.Execute(t.Context(), invoke, delivery, states.Started()[0].Input)
	// 1,500 writes a second for 730 hours, at $0.625 a million.
	if err != nil || len(got.Errors) > 0 || got.TablesAnalyzed != 4 || got.Totals.CurrentUSD != 2463.75 {
		t.Fatalf("want four tables that cost $2,463.75, got %+v, %v", got, err)
	}
	wantOneEmail(t, delivery, "orders", "events", "invoices", "shop.carts")
}
