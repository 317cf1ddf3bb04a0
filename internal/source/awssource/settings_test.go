package awssource_test

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/analyzer"
	"tablefit/internal/config"
	"tablefit/test/fakeaws"
)

func TestTableWithoutBillingSummaryIsProvisionedAndStandard(t *testing.T) {
	got := only(t, fakeaws.World{}, provisioned(busy("old"), analyzer.Fixed(5), analyzer.Fixed(7)), brief(config.Source{}))
	want := analyzer.Settings{Mode: analyzer.Provisioned, Regional: analyzer.Regional{
		Class: analyzer.Standard, Throughput: analyzer.Throughput{
			PerDirection: capacities{Read: analyzer.Fixed(5), Write: analyzer.Fixed(7)},
		},
	}}
	if diff := cmp.Diff(want, got.Table.Settings); diff != "" {
		t.Error(diff)
	}
}

func TestNothingOfAnOnDemandTableIsLostAndStaleTargetsAreNotAdded(t *testing.T) {
	table := withIndex(scaled(busy("orders")),
		analyzer.Index{
			Name: "by-user", Throughput: analyzer.Throughput{
				Warm: pair{Read: 13_000, Write: 4_500}, OnDemandMax: pair{Write: 90},
			},
		},
		fakeaws.Traffic{SizeBytes: 77})
	table.Settings.Mode, table.Settings.Class = analyzer.OnDemand, analyzer.StandardIA
	table.Settings.Warm, table.Settings.OnDemandMax = pair{Read: 15_000, Write: 5_000}, pair{Read: 900}
	table.Created, table.LastWentOnDemand = end.Add(-90*day), end.Add(-3*time.Hour)
	table.VectorIndex, table.Updating, table.Tags = true, true, map[string]string{"team": "search"}
	table.Traffic[analyzer.Part{}] = fakeaws.Traffic{SizeBytes: 5 << 30}

	got := only(t, fakeaws.World{}, table, brief(config.Source{}))
	want := table.Table
	want.TableID = analyzer.TableID{Service: analyzer.DynamoDB, Account: fakeaws.Account, Region: fakeaws.Region, Name: "orders"}
	want.Settings.PerDirection = capacities{}
	if diff := cmp.Diff(want, got.Table); diff != "" {
		t.Error(diff)
	}
	if got.Traffic[0].SizeBytes != 5<<30 || got.Traffic[1].SizeBytes != 77 || !got.At.Equal(now) {
		t.Errorf("sizes are %d and %d at %v", got.Traffic[0].SizeBytes, got.Traffic[1].SizeBytes, got.At)
	}
}

func TestAutoScalingIsReadForEachPartAndDirectionOfBothServices(t *testing.T) {
	full := analyzer.Capacity{
		Min: 10, Max: 900, Target: 65, Units: 120, PolicyName: "reads", Registered: true,
		ScaleInSeconds: 60, ScaleOutSeconds: 30, NoScaleIn: true, NoScaleOut: true,
		Schedule: []analyzer.ScheduledAction{{Name: "morning", Cron: "cron(0 7 * * ? *)", Timezone: "Europe/Paris", Min: 300}},
	}
	pinned := analyzer.Capacity{Min: 40, Max: 40, Units: 40, Registered: true}
	orders := withIndex(provisioned(busy("orders"), full, analyzer.Fixed(9)),
		analyzer.Index{Name: "by-user", Throughput: analyzer.Throughput{PerDirection: capacities{Read: analyzer.Fixed(3), Write: pinned}}}, fakeaws.Traffic{})
	events := provisioned(busy("shop.events"), pinned, full)
	orders.ScalingCreated, events.Settings.Warm = end.Add(-2*day), pair{Read: 12_000, Write: 4_000}

	got := observe(t, source(start(t, fakeaws.World{}, orders, events), brief(config.Source{})))
	for _, table := range []fakeaws.Table{orders, events} {
		table.Settings.Class = analyzer.Standard
		if diff := cmp.Diff(table.Settings, got.read(t, table.Name).Table.Settings); diff != "" {
			t.Errorf("%s: %s", table.Name, diff)
		}
	}
	traffic := got.read(t, "orders").Traffic[0]
	if !traffic.Read.ScalingChanged.Equal(orders.ScalingCreated) || !traffic.Write.ScalingChanged.IsZero() {
		t.Errorf("scaling changed at %v for reads and %v for fixed writes", traffic.Read.ScalingChanged, traffic.Write.ScalingChanged)
	}
}

func TestOnlyActionsThatWillStillRunAreSettings(t *testing.T) {
	nightly := analyzer.ScheduledAction{Name: "nightly", Cron: "cron(0 2 * * ? *)", Min: 200}
	schedule := []analyzer.ScheduledAction{
		{Name: "launch", Cron: "at(2026-07-01T09:00:00)", Timezone: "America/New_York", Min: 400, Max: 800},
		nightly,
		{Name: "sale", At: end.Add(-3 * day), Min: 300},
	}
	launch := analyzer.ScheduledAction{Name: "launch", At: time.Date(2026, 7, 1, 13, 0, 0, 0, time.UTC), Min: 400, Max: 800}
	for name, test := range map[string]struct {
		change  func(*fakeaws.Table)
		want    []analyzer.ScheduledAction
		changed time.Time
	}{
		"past one-time": {func(*fakeaws.Table) {}, []analyzer.ScheduledAction{launch, nightly}, end.Add(-3 * day)},
		"expired":       {func(t *fakeaws.Table) { t.Settings.Read.Schedule[1].End = end.Add(-day) }, []analyzer.ScheduledAction{launch}, end.Add(-day)},
		"suspended":     {func(t *fakeaws.Table) { t.ActionsSuspended = true }, nil, end.Add(-30 * day)},
	} {
		table := scaled(busy("orders"))
		table.Settings.Read.Schedule, table.ScalingCreated = slices.Clone(schedule), end.Add(-30*day)
		test.change(&table)
		got := only(t, fakeaws.World{}, table, brief(config.Source{}))
		if diff := cmp.Diff(test.want, got.Table.Settings.Read.Schedule); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		if changed := got.Traffic[0].Read.ScalingChanged; !changed.Equal(test.changed) {
			t.Errorf("%s: scaling changed at %v, want %v", name, changed, test.changed)
		}
		raised := got.Traffic[0].Read.RaisedOnce
		if !table.ActionsSuspended && !slices.Equal(raised, []analyzer.ScheduledAction{{At: end.Add(-3 * day), Min: 300}}) {
			t.Errorf("%s: raised at %v, want the sale alone", name, raised)
		}
	}
}

func TestActionsKeepTheirDatesAndChangeNothingBeforeTheyStart(t *testing.T) {
	sale := analyzer.ScheduledAction{
		Name: "sale", Cron: "cron(0 8 * * ? *)", Start: end.Add(3 * day), End: end.Add(8 * day), Min: 20_000, Max: 40_000,
	}
	table := scaled(busy("orders"))
	table.Settings.Read.Schedule = []analyzer.ScheduledAction{sale}
	table.ScalingCreated, table.ActionsCreated = end.Add(-30*day), end.Add(-time.Hour)
	got := only(t, fakeaws.World{}, table, brief(config.Source{}))
	if diff := cmp.Diff([]analyzer.ScheduledAction{sale}, got.Table.Settings.Read.Schedule); diff != "" {
		t.Error(diff)
	}
	if changed := got.Traffic[0].Read.ScalingChanged; !changed.Equal(table.ScalingCreated) {
		t.Errorf("scaling changed at %v", changed)
	}
}

func TestPolicyThatDoesNotTrackUtilisationIsNotReplayed(t *testing.T) {
	step, custom := scaled(busy("step")), scaled(busy("custom"))
	step.StepScaling, custom.CustomMetric = true, true
	got := observe(t, source(start(t, fakeaws.World{}, step, custom), brief(config.Source{})))
	mentions(t, got.table(t, "step").Failure, "cannot be replayed")
	mentions(t, got.table(t, "custom").Failure, "cannot be replayed")
}

func TestUnreadableActionFailsItsOwnTableAlone(t *testing.T) {
	odd := scaled(busy("odd"))
	odd.Settings.Read.Schedule = []analyzer.ScheduledAction{
		{Name: "launch", Cron: "at(2026-07-01T09:00:00)", Timezone: "Mars/Olympus", Min: 9},
	}
	got := observe(t, source(start(t, fakeaws.World{}, odd, scaled(busy("plain"))), brief(config.Source{})))
	mentions(t, got.table(t, "odd").Failure, "launch", "Mars/Olympus")
	got.read(t, "plain")
}

func TestNoTableIsLostBetweenPagesAndNoSystemTableIsAdded(t *testing.T) {
	tables := numbered(120)
	for i := range tables {
		tables[i] = scaled(tables[i])
	}
	for _, name := range []string{"a.t1", "a.t2", "a.t3", "a.t4", "b.t1", "system_of_record.t1"} {
		tables = append(tables, busy(name))
	}
	got := observe(t, source(start(t, fakeaws.World{}, tables...), brief(config.Source{})))
	if len(got.Tables) != 126 || len(got.Skipped)+len(got.Failures) != 0 || len(got.Scopes) != 2 {
		t.Fatalf("%d tables, skipped %v, failed %v, listed %v", len(got.Tables), got.Skipped, got.Failures, got.Scopes)
	}
	if last := got.read(t, "table-119").Table.Settings.Write; last.Target != 70 {
		t.Errorf("the last table's writes are %+v", last)
	}
}

func TestQuotasAreTheAccountsOwnAndTheirLossIsOnlyANote(t *testing.T) {
	quotas := map[analyzer.Service]analyzer.Quotas{
		analyzer.DynamoDB:  {Table: pair{Read: 1, Write: 2}, Account: pair{Read: 3, Write: 4}},
		analyzer.Keyspaces: {Table: pair{Read: 5, Write: 6}, Account: pair{Read: 7, Write: 8}},
	}
	events := busy("shop.events")
	events.Traffic[analyzer.Part{}] = fakeaws.Traffic{SizeBytes: 123_456}
	fake := start(t, fakeaws.World{Quotas: quotas}, busy("orders"), events)
	got := observe(t, source(fake, brief(config.Source{})))
	for _, table := range got.Tables {
		if table.Quotas != quotas[table.Table.Service] {
			t.Errorf("%s has quotas %+v", table.Table.Name, table.Quotas)
		}
	}
	near(t, "the Keyspaces size", float64(got.read(t, "shop.events").Traffic[0].SizeBytes), 123_456)

	fake.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Operation: "DescribeLimits"})
	fake.Inject(fakeaws.Fault{Kind: fakeaws.Forbidden, Series: func(q fakeaws.Query) bool {
		return slices.Contains([]string{"AccountMaxReads", "BillableTableSizeInBytes"}, q.Metric)
	}})
	got = observe(t, source(fake, brief(config.Source{})))
	if len(got.Notes) != 2 || len(got.Failures) != 0 || got.read(t, "orders").Quotas != (analyzer.Quotas{}) {
		t.Fatalf("notes %q, failures %v", got.Notes, got.Failures)
	}
	mentions(t, got.Notes[0], "AWS denied", "dynamodb:DescribeLimits")
	mentions(t, got.read(t, "shop.events").Notes[0], "size", "Forbidden")
}

func TestKeyspacesIsReadWhereItHasNoAutoScaling(t *testing.T) {
	table := provisioned(busy("shop.events"), analyzer.Fixed(5), analyzer.Fixed(5))
	table.Region = "me-central-1"
	fake := start(t, fakeaws.World{}, table)
	fake.Inject(fakeaws.Fault{Kind: fakeaws.UnknownOperation, Operation: "DescribeScalableTargets"})
	observe(t, source(fake, brief(config.Source{Regions: []string{"me-central-1"}}))).read(t, "shop.events")
}
