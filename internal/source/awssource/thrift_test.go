package awssource_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/internal/config"
	"tablefit/internal/config/owner"
	"tablefit/test/fakeaws"
)

func TestMostlyIdleFleetNeedsUnderAQuarterOfThePoints(t *testing.T) {
	tables := numbered(10)
	for i := range tables {
		if i >= 3 {
			tables[i].Traffic = nil
		}
		tables[i] = scaled(tables[i])
	}
	fake := start(t, fakeaws.World{}, tables...)
	got := observe(t, source(fake, config.Source{}))
	// Consumption and capacity both ways, for 14 days of minutes and 21 of 5-minute sums.
	if naive := int64(10 * 4 * (20_160 + 6_048)); got.metering.Points*4 >= naive || len(got.Tables) != 10 {
		t.Errorf("%d tables took %d points, against %d for all their history", len(got.Tables), got.metering.Points, naive)
	}
}

func TestMeteringIsWhatCloudWatchSaw(t *testing.T) {
	for _, pagePoints := range []int{0, 1000} {
		fake := start(t, fakeaws.World{PagePoints: pagePoints}, scaled(busy("orders")), busy("shop.events"))
		got := observe(t, source(fake, brief(config.Source{}))).metering
		metrics, points := 0, 0
		calls := callsTo(fake, "GetMetricData")
		for _, call := range calls {
			metrics, points = metrics+len(call.Queries), points+call.Points
		}
		if got.Calls != len(calls) || got.Metrics != metrics || got.Points != int64(points) {
			t.Errorf("metered %+v, but CloudWatch saw %d calls, %d metrics and %d points", got, len(calls), metrics, points)
		}
	}
}

func TestCallsFillOnePageAndNeverNeedASecond(t *testing.T) {
	fake := start(t, fakeaws.World{}, numbered(6)...)
	observe(t, source(fake, config.Source{}))
	var series []int
	for _, call := range callsTo(fake, "GetMetricData") {
		if strings.Contains(call.Input, "NextToken") {
			t.Errorf("a call of %d queries needed a second page", len(call.Queries))
		}
		if call.Queries[0].Period == time.Minute {
			series = append(series, len(call.Queries))
		}
	}
	if slices.Sort(series); !slices.Equal(series, []int{2, 5, 5}) {
		t.Errorf("12 series of minutes came in calls of %v", series)
	}
}

func TestPacingLeavesAShareOfTheQuota(t *testing.T) {
	fake := start(t, fakeaws.World{PointsPerSecond: 396_000}, numbered(12)...)
	got, took := simulated(t, fake, config.Source{})
	got.read(t, "table-011")
	if slices.ContainsFunc(callsTo(fake, "GetMetricData"), func(call fakeaws.Call) bool { return call.Refused != "" }) {
		t.Error("the quota was exceeded")
	}
	// One page is free, and the rest come at four fifths of the quota.
	if want := float64(got.metering.Points-100_800) / 316_800; math.Abs(took.Seconds()-want) > 0.01 {
		t.Errorf("%d points took %v, want %.2fs", got.metering.Points, took, want)
	}
}

func TestScanBacksOffAndFinishesWhenOthersUseMostOfTheQuota(t *testing.T) {
	fake := start(t, fakeaws.World{PointsPerSecond: 110_000}, numbered(8)...)
	got, _ := simulated(t, fake, config.Source{})
	for _, table := range numbered(8) {
		near(t, table.Name, got.read(t, table.Name).Traffic[0].Read.Consumed.Mean(), 100)
	}
	if !slices.ContainsFunc(callsTo(fake, "GetMetricData"), func(call fakeaws.Call) bool { return call.Refused != "" }) {
		t.Error("no call was throttled")
	}
}

func TestFilteredTablesCostNoMetricsAndAreCountedWithTheirReason(t *testing.T) {
	tables := append(numbered(20), busy("shop.events"), busy("shop.temp"), busy("dev-orders"))
	for i := range 18 {
		tables[i].Tags = map[string]string{"env": "test"}
	}
	tables[18].Tags = map[string]string{"team": "search"}
	tables[21].Tags = map[string]string{"a": "1", "b": "2", "c": "3", "env": "test"}
	filter := owner.Filter{Exclude: []string{"dev-*"}, ExcludeTags: []string{"env=test"}}
	fake := start(t, fakeaws.World{}, tables...)
	got := observe(t, source(fake, brief(config.Source{Filter: filter})))

	taken := []string{"table-018", "table-019", "shop.events"}
	for _, name := range taken {
		got.read(t, name)
	}
	if len(got.Tables) != 3 || len(got.Skipped) != 20 || got.read(t, "table-018").Table.Tags["team"] != "search" {
		t.Fatalf("%d tables were read and %d skipped", len(got.Tables), len(got.Skipped))
	}
	if byName, byTag := got.Skipped[0].Reason, got.Skipped[1].Reason; byName != filter.SkipByName("dev-orders") ||
		byTag != filter.SkipByTags(tables[0].Tags) {
		t.Errorf("the reasons are %q and %q", byName, byTag)
	}
	if wasted := queries(fake, func(q fakeaws.Query) bool { return q.Table != "" && !slices.Contains(taken, q.Table) }); len(wasted) > 0 {
		t.Errorf("asked for %v", wasted)
	}
	near(t, "the calls for one table's tags", float64(len(callsTo(fake, "ListTagsOfResource"))), 5)
}

func TestNothingButTheDocumentedActionsIsCalled(t *testing.T) {
	fake := start(t, fakeaws.World{Members: []string{member}}, append(numbered(6), scaled(busy("shop.events")))...)
	observe(t, source(fake, brief(config.Source{Organization: true, RoleName: "reader"})))
	want := []string{
		"application-autoscaling:DescribeScalableTargets", "application-autoscaling:DescribeScalingActivities",
		"application-autoscaling:DescribeScalingPolicies",
		"application-autoscaling:DescribeScheduledActions", "cassandra:Select", "cloudwatch:GetMetricData", "cloudwatch:ListMetrics",
		"config:DescribeConfigurationRecorders", "dynamodb:DescribeLimits", "dynamodb:DescribeTable",
		"dynamodb:ListGlobalTables", "dynamodb:ListTables", "dynamodb:ListTagsOfResource",
		"organizations:ListAccounts", "savingsplans:DescribeSavingsPlans", "sts:AssumeRole", "tag:GetResources",
	}
	if diff := cmp.Diff(want, fake.Actions()); diff != "" {
		t.Error(diff)
	}
}
