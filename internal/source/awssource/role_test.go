package awssource_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/configservice/types"
	"github.com/google/go-cmp/cmp"

	"tablefit/analyzer"
	"tablefit/internal/config"
	"tablefit/test/fakeaws"
)

var optionalActions = []string{
	"application-autoscaling:DescribeScalingActivities", "config:DescribeConfigurationRecorders", "dynamodb:ListGlobalTables",
}

func TestOptionalCallsThatFailNeitherFailNorStallTheScan(t *testing.T) {
	for _, kind := range []fakeaws.Kind{fakeaws.Denied, fakeaws.UnknownOperation, fakeaws.ServerError} {
		tables := numbered(20)
		for i := range tables {
			tables[i] = scaled(tables[i])
		}
		tables[0].Region, tables[1].LegacyGlobal = "eu-west-1", kind != fakeaws.UnknownOperation
		fake := start(t, fakeaws.World{}, tables...)
		for _, action := range optionalActions {
			fake.Inject(fakeaws.Fault{Kind: kind, Action: action})
		}
		got, took := simulated(t, fake, brief(config.Source{Regions: []string{"eu-west-1", "us-east-1"}}))
		last := got.read(t, "table-019")
		if len(got.Failures) > 0 || last.Config != analyzer.ConfigUnknown || last.Traffic[0].Read.Scaling != nil {
			t.Errorf("%s: failures %v, Config %q", kind, got.Failures, last.Config)
		}
		if calls := len(callsTo(fake, "DescribeScalingActivities")); took > time.Second || calls > 10 {
			t.Errorf("%s: took %v and %d calls", kind, took, calls)
		}
		if tables[1].LegacyGlobal {
			mentions(t, got.table(t, "table-001").Failure, "2017.11.29")
		}
		if kind == fakeaws.Denied {
			near(t, "the notes", float64(len(got.Notes)), 1)
			mentions(t, got.Notes[0], optionalActions...)
		}
	}
}

func TestKeyspacesWithoutSelectOnTablesSaysOnceWhatToTurnOn(t *testing.T) {
	world := fakeaws.World{MaySelect: fakeaws.SystemKeyspacesOnly}
	got := observe(t, source(start(t, world, busy("orders"), busy("shop.carts"), busy("shop.events")), brief(config.Source{})))
	got.read(t, "orders")
	if len(got.Tables) != 1 || len(got.Skipped) != 2 || len(got.Failures) != 1 {
		t.Fatalf("%d tables, skipped %v, failed %v", len(got.Tables), got.Skipped, got.Failures)
	}
	mentions(t, got.Failures[0].Message, "KeyspacesSelectAllTables=true", "rows")
}

func TestConfigCountsOnlyWhereItRecordsAlarmsContinuously(t *testing.T) {
	alarms, tables := []types.ResourceType{types.ResourceTypeAlarm}, []types.ResourceType{types.ResourceTypeTable}
	group := func(group types.RecordingGroup) fakeaws.Recorder {
		return fakeaws.Recorder{ConfigurationRecorder: types.ConfigurationRecorder{RecordingGroup: &group}}
	}
	allBut := func(excluded []types.ResourceType) fakeaws.Recorder {
		return group(types.RecordingGroup{
			RecordingStrategy:        &types.RecordingStrategy{UseOnly: types.RecordingStrategyTypeExclusionByResourceTypes},
			ExclusionByResourceTypes: &types.ExclusionByResourceTypes{ResourceTypes: excluded},
		})
	}
	mode := func(usual, other types.RecordingFrequency, of []types.ResourceType) fakeaws.Recorder {
		return fakeaws.Recorder{ConfigurationRecorder: types.ConfigurationRecorder{RecordingMode: &types.RecordingMode{
			RecordingFrequency:     usual,
			RecordingModeOverrides: []types.RecordingModeOverride{{RecordingFrequency: other, ResourceTypes: of}},
		}}}
	}
	const daily, continuous = types.RecordingFrequencyDaily, types.RecordingFrequencyContinuous
	for name, test := range map[string]struct {
		recorder fakeaws.Recorder
		records  bool
	}{
		"everything":          {group(types.RecordingGroup{AllSupported: true}), true},
		"stopped":             {fakeaws.Recorder{Stopped: true}, false},
		"alarms":              {group(types.RecordingGroup{ResourceTypes: alarms}), true},
		"tables":              {group(types.RecordingGroup{ResourceTypes: tables}), false},
		"all but alarms":      {allBut(alarms), false},
		"all but tables":      {allBut(tables), true},
		"alarms daily":        {mode(continuous, daily, alarms), false},
		"daily, tables apart": {mode(daily, continuous, tables), false},
		"daily, alarms apart": {mode(daily, continuous, alarms), true},
	} {
		away := busy("away")
		away.Region = "eu-west-1"
		world := fakeaws.World{Recorders: map[string]fakeaws.Recorder{fakeaws.Region: test.recorder}}
		fake := start(t, world, busy("orders"), busy("shop.events"), away)
		got := observe(t, source(fake, brief(config.Source{Regions: []string{"eu-west-1", "us-east-1"}})))
		for _, table := range got.Tables {
			want := analyzer.ConfigRecording("")
			if test.records && table.Table.Name != "away" {
				want = analyzer.ConfigRecordsAlarms
			}
			if table.Config != want {
				t.Errorf("%s: %s has %q", name, table.Table.Name, table.Config)
			}
		}
		near(t, "the calls for two regions", float64(len(callsTo(fake, "DescribeConfigurationRecorders"))), 2)
	}
}

func TestGlobalTableThatSpansAccountsGetsNoAdvice(t *testing.T) {
	table := global("orders")
	table.ReplicaAccounts = map[string]string{"ap-south-1": member}
	got := observe(t, source(start(t, fakeaws.World{}, table), brief(config.Source{})))
	mentions(t, got.table(t, "orders").Failure, "spans accounts")
}

func TestEachReplicaHasItsRegionsQuotasEvenIfDescribeLimitsIsBusy(t *testing.T) {
	raised := analyzer.Quotas{Table: pair{Read: 90_000, Write: 70_000}, Account: pair{Read: 200_000, Write: 150_000}}
	usual := analyzer.Quotas{Table: pair{Read: 40_000, Write: 40_000}, Account: pair{Read: 80_000, Write: 80_000}}
	fake := start(t, fakeaws.World{RegionQuotas: map[string]analyzer.Quotas{"eu-west-1": raised}}, global("orders"))
	for _, fault := range []fakeaws.Fault{{}, {Kind: fakeaws.Throttled, Operation: "DescribeLimits"}} {
		fake.Heal()
		fake.Inject(fault)
		got := observe(t, source(fake, brief(config.Source{}))).read(t, "orders").ReplicaQuotas
		if diff := cmp.Diff(map[string]analyzer.Quotas{"eu-west-1": raised, "ap-south-1": usual}, got); diff != "" {
			t.Errorf("%q: %s", fault.Kind, diff)
		}
	}
}

func scannedIn(got *found, account string) []string {
	var regions []string
	for _, scope := range got.Scopes {
		if scope.Account == account && scope.Service == analyzer.DynamoDB {
			regions = append(regions, scope.Region)
		}
	}
	return regions
}

func TestAllRegionsAreThoseThatEachAccountHasEnabled(t *testing.T) {
	enabled := map[string][]string{fakeaws.Account: {"ap-east-1", "eu-west-1", "us-east-1"}, member: {"us-east-1"}}
	fake := start(t, fakeaws.World{Regions: enabled, Members: []string{member}}, global("orders"))
	all := source(fake, brief(config.Source{Regions: []string{config.AllRegions}, Organization: true, RoleName: "reader"}))
	got := observe(t, all)
	for account, want := range enabled {
		if regions := scannedIn(got, account); !slices.Equal(regions, want) {
			t.Errorf("%s was scanned in %v", account, regions)
		}
	}
	if len(got.Failures)+len(got.Notes) > 0 || got.read(t, "orders").Table.Region != "eu-west-1" {
		t.Errorf("failures %v, notes %q", got.Failures, got.Notes)
	}
	plan, err := all.Plan(t.Context())
	if err != nil || len(plan.Shards) != 4 {
		t.Fatalf("the plan is %v, %v", plan, err)
	}
	split := new(found)
	for _, shard := range plan.Shards {
		split.from(t.Context(), t, all.Worker(shard, nil))
	}
	split.read(t, "orders")
}

func TestRegionsThatCannotBeListedFallBackToThePartitionsOwn(t *testing.T) {
	for _, test := range []struct {
		partition, home          string
		kind                     fakeaws.Kind
		regions, notes, failures int
	}{
		{"aws", "us-east-1", fakeaws.Denied, 17, 2, 0},
		{"aws", "us-east-1", fakeaws.ServerError, 17, 0, 1},
		{"aws-cn", "cn-north-1", fakeaws.UnknownOperation, 2, 1, 0},
		{"aws-iso", "us-iso-east-1", fakeaws.Denied, 1, 1, 1},
	} {
		fake := start(t, fakeaws.World{Partition: test.partition})
		fake.Inject(fakeaws.Fault{Kind: test.kind, Action: "account:ListRegions"})
		awsConfig := fake.Config()
		awsConfig.Region = test.home
		got := observe(t, newSource(awsConfig, brief(config.Source{Regions: []string{config.AllRegions}})).Hasten())
		regions := scannedIn(got, fakeaws.Account)
		if len(regions) != test.regions || len(got.Notes) != test.notes || len(got.Failures) != test.failures {
			t.Errorf("%v: scanned %v, notes %q, failures %v", test, regions, got.Notes, got.Failures)
		}
	}
}

func TestListingsWhoseFullPagesNeverEndAreCutOff(t *testing.T) {
	table := scaled(busy("orders"))
	legacy := busy("legacy")
	legacy.LegacyGlobal = true
	for operation, pages := range map[string]int{
		"ListRegions": 10, "ListGlobalTables": 200, "DescribeScalableTargets": 2000,
	} {
		fake := start(t, fakeaws.World{}, table, legacy)
		fake.Inject(fakeaws.Fault{Kind: fakeaws.EndlessPages, Operation: operation, Region: fakeaws.Region})
		got, _ := simulated(t, fake, brief(config.Source{Regions: []string{config.AllRegions}}))
		mentions(t, fmt.Sprint(got.Failures, got.Notes, got.table(t, "orders").Failure), operation+" had not ended")
		near(t, "the calls of "+operation, float64(len(callsTo(fake, operation))), float64(pages))
	}
}
