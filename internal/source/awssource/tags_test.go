package awssource_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/internal/config"
	"tablefit/internal/config/owner"
	"tablefit/test/fakeaws"
)

func withoutTags(fake *fakeaws.Server, kind fakeaws.Kind) *fakeaws.Server {
	for _, operation := range []string{"ListTagsOfResource", "GetResources", "ListTagsForResource"} {
		fake.Inject(fakeaws.Fault{Kind: kind, Operation: operation})
	}
	return fake
}

func TestTagsAreReadOneByOneWithinTheLimitIfTheTaggingAPIIsDenied(t *testing.T) {
	tables := numbered(14)
	for i := range tables {
		tables[i].Tags = map[string]string{"n": fmt.Sprint(i)}
	}
	for i := range 12 {
		tables[0].Tags[fmt.Sprint("key", i)] = "value"
	}
	fake := start(t, fakeaws.World{TagCallsPerSecond: 10}, tables...)
	fake.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: "tag:GetResources"})
	got, _ := simulated(t, fake, brief(config.Source{}))
	for _, table := range tables {
		if diff := cmp.Diff(table.Tags, got.read(t, table.Name).Table.Tags); diff != "" {
			t.Errorf("%s: %s", table.Name, diff)
		}
	}
}

func TestTaggingAPIStandsInForTheFirstTablesToo(t *testing.T) {
	fake := start(t, fakeaws.World{}, mixed()[:2]...)
	fake.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Operation: "ListTagsOfResource"})
	got := observe(t, source(fake, brief(config.Source{})))
	if tags := got.read(t, "table-000").Table.Tags; tags["team"] != "search" || len(got.Failures) != 0 {
		t.Errorf("the tags are %v, with notes %q", tags, got.Notes)
	}
}

func TestUnreadTagsAreUnknownAndOneErrorForEachScope(t *testing.T) {
	for _, kind := range []fakeaws.Kind{fakeaws.Denied, fakeaws.Throttled, fakeaws.ServerError, fakeaws.ExpiredToken} {
		tables := append(numbered(2), busy("shop.events"), busy("shop.carts"))
		fake := start(t, fakeaws.World{}, tables...)
		settings := brief(config.Source{})
		got := observe(t, source(withoutTags(fake, kind), settings))
		for _, table := range tables {
			if !got.read(t, table.Name).Table.TagsUnknown {
				t.Errorf("%s: %s is taken to have no tags", kind, table.Name)
			}
		}
		if len(got.Failures) != 2 {
			t.Fatalf("%s: failures %v", kind, got.Failures)
		}
		mentions(t, got.Failures[0].Message+got.Failures[1].Message, "dynamodb:ListTagsOfResource", "ListTagsForResource")
	}
}

func TestDeniedTagsAreNotWaitedFor(t *testing.T) {
	fake := withoutTags(start(t, fakeaws.World{}, numbered(60)...), fakeaws.Denied)
	// At their usual pace the calls would take seven seconds.
	if got, took := simulated(t, fake, brief(config.Source{})); len(got.Failures) != 1 || took > time.Second {
		t.Errorf("took %v, with failures %v", took, got.Failures)
	}
}

func TestUnreadTagsOfOneReplicaLeaveTheTablesTagsUnknown(t *testing.T) {
	fake := start(t, fakeaws.World{}, global("orders"), busy("plain"))
	for _, operation := range []string{"ListTagsOfResource", "GetResources"} {
		fake.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Operation: operation, Region: "eu-west-1"})
	}
	got := observe(t, source(fake, brief(config.Source{})))
	if !got.read(t, "orders").Table.TagsUnknown || got.read(t, "plain").Table.TagsUnknown || len(got.Failures) != 1 {
		t.Errorf("failures %v", got.Failures)
	}
}

func TestOneTableWhoseTagsAreDeniedDoesNotHideAnothersOptOut(t *testing.T) {
	tables := append(numbered(40), busy("unwilling"))
	tables[40].Tags = map[string]string{"tablefit:skip": "true"}
	fake := start(t, fakeaws.World{}, tables...)
	fake.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Operation: "GetResources"})
	fake.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Operation: "ListTagsOfResource", Mentions: "table-0"})
	if got, _ := simulated(t, fake, brief(config.Source{})); len(got.Skipped) != 1 || len(got.Tables) != 40 {
		t.Errorf("%d tables, skipped %v", len(got.Tables), got.Skipped)
	}
}

func TestTagFilterIsNeverAppliedToTagsThatWereNotRead(t *testing.T) {
	for _, filter := range []owner.Filter{{IncludeTags: []string{"team"}}, {ExcludeTags: []string{"team"}}} {
		got := observe(t, source(withoutTags(start(t, fakeaws.World{}, mixed()[5:]...), fakeaws.Denied),
			brief(config.Source{Filter: filter})))
		mentions(t, got.table(t, "orders").Failure, "denied dynamodb:ListTagsOfResource")
		mentions(t, got.table(t, "shop.events").Failure, "ListTagsForResource")
	}
}

func TestReplicasThatDisagreeOnAPinGetNoAdvice(t *testing.T) {
	table := global("orders")
	table.Tags = map[string]string{"tablefit:mode": "provisioned"}
	table.ReplicaTags = map[string]map[string]string{"eu-west-1": {"tablefit:mode": "on-demand"}}
	got := observe(t, source(start(t, fakeaws.World{}, table), brief(config.Source{})))
	mentions(t, got.table(t, "orders").Failure, "tablefit:mode", "different values")
}
