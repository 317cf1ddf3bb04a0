package awssource_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/analyzer"
	"tablefit/internal/config"
	"tablefit/internal/config/owner"
	"tablefit/internal/scan"
	"tablefit/internal/source/awssource"
	"tablefit/test/fakeaws"
)

// expiring is a context whose distant deadline passes when the test says so.
type expiring struct {
	context.Context
	expired chan struct{}

	mutex    sync.Mutex
	children []func()
}

func newExpiring(t *testing.T) (ctx context.Context, expire func()) {
	t.Helper()
	distant, cancel := context.WithTimeout(t.Context(), time.Hour)
	t.Cleanup(cancel)
	e := &expiring{Context: distant, expired: make(chan struct{})}
	return e, sync.OnceFunc(func() {
		close(e.expired)
		e.mutex.Lock()
		defer e.mutex.Unlock()
		for _, end := range e.children {
			end()
		}
	})
}

func (e *expiring) Done() <-chan struct{} { return e.expired }

func (e *expiring) Err() error {
	select {
	case <-e.expired:
		return context.DeadlineExceeded
	default:
		return nil
	}
}

// AfterFunc is how package context ties a child to e. Ending children before expire
// returns keeps tables from slipping through on a fast machine.
func (e *expiring) AfterFunc(end func()) (stop func() bool) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.children = append(e.children, end)
	return func() bool { return false }
}

// upTo makes the time run out once a sink has been given so many more tables.
func (f *found) upTo(tables int, expire func()) *found {
	f.onTable = func(analyzer.Observation) {
		f.locked(func() {
			if tables--; tables == 0 {
				expire()
			}
		})
	}
	return f
}

func TestScanStopsAheadOfItsDeadlineAndSaysWhatItMissed(t *testing.T) {
	client := direct{fake: start(t, fakeaws.World{}, busy("orders"), busy("shop.events")), hung: []string{"GetMetricData", "ListKeyspaces"}}
	got := new(found)
	synctest.Test(t, func(t *testing.T) {
		deadline := time.Now().Add(30 * time.Second)
		ctx, cancel := context.WithDeadline(t.Context(), deadline)
		defer cancel()
		got.from(ctx, t, client.source(config.Source{}))
		near(t, "the seconds left to publish", time.Until(deadline).Seconds(), 6)
	})
	mentions(t, got.table(t, "orders").Failure, "ran out of time")
	if len(got.Failures) != 1 || got.Failures[0].Service != analyzer.Keyspaces || len(got.Scopes) != 1 {
		t.Fatalf("failed %v, listed %v", got.Failures, got.Scopes)
	}
	mentions(t, got.Failures[0].Message, "ran out of time")
}

func TestCostliestTablesGoFirstUnderADeadline(t *testing.T) {
	tables := append(numbered(8),
		fakeaws.Simple("x-reads", fakeaws.Steady(3000), nil), fakeaws.Simple("y-writes", nil, fakeaws.Steady(1000)),
		provisioned(busy("z-provisioned"), analyzer.Fixed(14_000), analyzer.Fixed(1)))
	fake := start(t, fakeaws.World{}, tables...)
	// Only the first page of minutes, which holds five series, is ever answered.
	fake.Inject(fakeaws.Fault{Kind: fakeaws.Hang, Series: func(q fakeaws.Query) bool {
		return q.Period == time.Minute && q.Table > "table-000" && q.Table < "x"
	}})
	ctx, expire := newExpiring(t)
	got := new(found).upTo(3, expire).from(ctx, t, source(fake, config.Source{Services: []analyzer.Service{analyzer.DynamoDB}}))
	for _, name := range []string{"x-reads", "y-writes", "z-provisioned"} {
		got.read(t, name)
	}
	mentions(t, got.table(t, "table-007").Failure, "ran out of time")
	first := slices.IndexFunc(fake.Calls(), func(call fakeaws.Call) bool {
		return len(call.Queries) == 5 && call.Queries[0].Table == "y-writes" &&
			call.Queries[1].Table == "z-provisioned" && call.Queries[3].Table == "x-reads"
	})
	if first < 0 || len(got.Tables) != 11 {
		t.Errorf("%d tables, and no page began with writes, provisioned and reads in that order", len(got.Tables))
	}
}

func TestCancellationEndsAScanThatIsWaiting(t *testing.T) {
	for _, operation := range []string{"GetCallerIdentity", "ListTables", "DescribeScalingPolicies", "GetMetricData"} {
		fake := start(t, fakeaws.World{}, scaled(busy("orders")))
		ctx, cancel := context.WithCancel(t.Context())
		fake.Inject(fakeaws.Fault{Kind: fakeaws.Hang, Operation: operation, Before: cancel})
		got := new(found)
		if err := source(fake, config.Source{}).WithTimeout(time.Hour).Observe(ctx,
			got); !errors.Is(err, context.Canceled) || len(got.Tables) > 0 {
			t.Errorf("cancelled in %s: %v, with %d tables", operation, err, len(got.Tables))
		}
	}
}

// carried sends a value the way that Step Functions would.
func carried[T any](t *testing.T, value T) (arrived T) {
	t.Helper()
	encoded, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(encoded, &arrived)
	}
	if err != nil {
		t.Fatal(err)
	}
	return arrived
}

// workThrough runs a shard's workers, each with time for so many tables, and counts them.
func workThrough(t *testing.T, got *found, freshSource func() *awssource.Source, shard awssource.Shard, tables int) (workers int) {
	t.Helper()
	for cursor := awssource.Cursor(nil); workers == 0 || cursor != nil; workers++ {
		ctx, expire := newExpiring(t)
		worker := freshSource().Worker(shard, cursor)
		got.upTo(tables, expire).from(ctx, t, worker)
		cursor = carried(t, worker.Next())
	}
	return workers
}

func TestShardsAndTheirContinuationsAddUpToOneScan(t *testing.T) {
	tables := append(numbered(60), global("orders"), global("shop.events"),
		busy("shop.carts"), placed(scaled(busy("users")), member, "eu-west-1"))
	tables[40].Tags = map[string]string{"frozen": "yes"}
	fake := start(t, fakeaws.World{Members: []string{member, "333333333333"}}, tables...)
	fake.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Operation: "AssumeRole", Mentions: "333333333333"})
	fake.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Operation: "DescribeTable", Mentions: "table-030"})
	freshSource := func() *awssource.Source {
		return source(fake, brief(config.Source{
			Organization: true, RoleName: "reader", Regions: []string{"us-east-1", "eu-west-1"},
			Filter: owner.Filter{Exclude: []string{"table-0?5"}, ExcludeTags: []string{"frozen"}},
		}))
	}
	want := observe(t, freshSource())
	plan, err := freshSource().Plan(t.Context())
	if err != nil || len(plan.Shards) != 6 {
		t.Fatalf("the plan is %v, %v", plan, err)
	}
	got, workers := new(found), 0
	for _, shard := range carried(t, plan).Shards {
		workers += workThrough(t, got, freshSource, shard, 20)
	}
	got.Notes = scan.JoinDenied(got.Notes)
	if diff := cmp.Diff(want, got, exported); diff != "" || len(got.Tables) != 57 || workers <= 6 {
		t.Errorf("%d tables from %d workers: %s", len(got.Tables), workers, diff)
	}
}

func TestWorkerThatGetsNowhereEndsTheChain(t *testing.T) {
	fake := start(t, fakeaws.World{}, busy("orders"))
	ctx, expire := newExpiring(t)
	fake.Inject(fakeaws.Fault{Kind: fakeaws.Hang, Operation: "GetMetricData", Before: expire})
	worker := source(fake, config.Source{}).Worker(awssource.Shard{Account: fakeaws.Account, Region: fakeaws.Region},
		awssource.Cursor{analyzer.DynamoDB: {}})
	mentions(t, new(found).from(ctx, t, worker).table(t, "orders").Failure, "ran out of time")
	if next := worker.Next(); next != nil {
		t.Errorf("it would go on from %v", next)
	}
}

func TestListingThatFailedForOneWorkerStaysIncomplete(t *testing.T) {
	tables := []fakeaws.Table{busy("locked.events")}
	for i := range 20 {
		tables = append(tables, busy(fmt.Sprintf("shop.t%02d", i)))
	}
	fake := start(t, fakeaws.World{}, tables...)
	fake.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Operation: "ListTables", Mentions: "locked", Times: 1})
	// The last table's final check keeps it from finishing within the first worker's time.
	fake.Inject(fakeaws.Fault{Kind: fakeaws.Hang, Operation: "GetTable", Mentions: "t19", After: 1, Times: 1})
	got := new(found)
	workers := workThrough(t, got, func() *awssource.Source {
		return source(fake, brief(config.Source{Services: []analyzer.Service{analyzer.Keyspaces}}))
	}, awssource.Shard{Account: fakeaws.Account, Region: fakeaws.Region}, 19)
	if workers != 2 || len(got.Failures) != 1 || len(got.Scopes) != 0 {
		t.Errorf("%d workers: failed %v, listed %v", workers, got.Failures, got.Scopes)
	}
}
