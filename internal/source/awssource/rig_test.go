package awssource_test

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/config"
	"tablefit/internal/report"
	"tablefit/internal/scan"
	"tablefit/internal/source/awssource"
	"tablefit/test/fakeaws"
)

const (
	day    = 24 * time.Hour
	member = "222222222222"
)

// now lies on no boundary of five minutes or an hour. The window ends five whole minutes before.
var (
	now = time.Date(2026, 6, 15, 12, 22, 41, 0, time.UTC)
	end = time.Date(2026, 6, 15, 12, 17, 0, 0, time.UTC)
)

type (
	pair       = analyzer.PerDirection[int]
	capacities = analyzer.PerDirection[analyzer.Capacity]
)

// start lifts the quotas that a test does not set, since a hastened source would not wait them out.
func start(t *testing.T, world fakeaws.World, tables ...fakeaws.Table) *fakeaws.Server {
	t.Helper()
	world.Now, world.Tables = now, tables
	world.PointsPerSecond, world.TagCallsPerSecond = cmp.Or(world.PointsPerSecond, 1e9), cmp.Or(world.TagCallsPerSecond, 1e9)
	return fakeaws.Start(t, world)
}

func source(fake *fakeaws.Server, options config.Source) *awssource.Source {
	return newSource(fake.Config(), options).Hasten()
}

// newSource fills in the settings that a test leaves unset.
func newSource(awsConfig aws.Config, settings config.Source) *awssource.Source {
	defaults := config.Default()
	settings.Days = cmp.Or(settings.Days, defaults.Days)
	settings.LookBackDays = cmp.Or(settings.LookBackDays, defaults.LookBackDays)
	settings.QuotaPercent = cmp.Or(settings.QuotaPercent, defaults.QuotaPercent)
	if settings.Services == nil {
		settings.Services = defaults.Services
	}
	return awssource.New(awsConfig, settings, now)
}

// direct reaches a fake without the network, so that a test can run on synctest's clock.
type direct struct {
	fake *fakeaws.Server
	// hung are operations of CloudWatch or Keyspaces that never answer.
	hung []string
}

func (d direct) Do(request *http.Request) (*http.Response, error) {
	if slices.Contains(d.hung, path.Base(request.URL.Path)) {
		<-request.Context().Done()
		return nil, request.Context().Err()
	}
	answer := httptest.NewRecorder()
	d.fake.ServeHTTP(answer, request)
	return answer.Result(), nil
}

// source has its real pace and timeouts, which cost nothing on a simulated clock.
func (d direct) source(options config.Source) *awssource.Source {
	awsConfig := d.fake.Config()
	awsConfig.HTTPClient = d
	return newSource(awsConfig, options)
}

// simulated observes on a simulated clock, and says how long that took.
func simulated(t *testing.T, fake *fakeaws.Server, options config.Source) (got *found, took time.Duration) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		got = observe(t, direct{fake: fake}.source(options))
		took = time.Since(began)
	})
	return got, took
}

// brief keeps the data small where its length does not matter.
func brief(options config.Source) config.Source {
	options.Days, options.LookBackDays = 1, 1
	return options
}

func busy(name string) fakeaws.Table {
	return fakeaws.Simple(name, fakeaws.Steady(100), fakeaws.Steady(10))
}

func numbered(count int) []fakeaws.Table {
	tables := make([]fakeaws.Table, count)
	for i := range tables {
		tables[i] = busy(fmt.Sprintf("table-%03d", i))
	}
	return tables
}

func provisioned(table fakeaws.Table, read, write analyzer.Capacity) fakeaws.Table {
	table.Settings.Mode, table.Settings.PerDirection = analyzer.Provisioned, capacities{Read: read, Write: write}
	return table
}

func scaled(table fakeaws.Table) fakeaws.Table {
	capacity := analyzer.Capacity{Min: 5, Max: 500, Target: 70, Units: 150}
	return provisioned(table, capacity, capacity)
}

func withIndex(table fakeaws.Table, index analyzer.Index, traffic fakeaws.Traffic) fakeaws.Table {
	table.Settings.Indexes = append(table.Settings.Indexes, index)
	table.Traffic[analyzer.Part{Index: index.Name}] = traffic
	return table
}

// replicated gives each replica the table's settings, and its own steady reads.
func replicated(table fakeaws.Table, reads map[string]float64) fakeaws.Table {
	for region, rate := range reads {
		table.Settings.Replicas = append(table.Settings.Replicas, analyzer.Replica{Region: region, Regional: table.Settings.Regional})
		table.Traffic[analyzer.Part{Replica: region}] = reading(fakeaws.Steady(rate))
	}
	return table
}

func reading(rate fakeaws.Rate) fakeaws.Traffic {
	return fakeaws.Traffic{Read: fakeaws.Flow{Consumed: rate}}
}

// found is a sink that keeps all it is given.
type found struct {
	onTable func(analyzer.Observation)

	mutex    sync.Mutex
	Expected int
	Tables   []analyzer.Observation
	Skipped  []report.Skipped
	Failures []report.Failure
	Scopes   []report.Scope
	Notes    []string
	metering report.Metering
	plans    map[string]advice.AccountPlans
}

// exported compares what two sinks were told about tables, whatever it took to find out.
var exported = gocmp.Options{cmpopts.IgnoreUnexported(found{}), gocmp.Comparer(slices.Equal[[]float64])}

func (f *found) locked(change func()) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	change()
}

func (f *found) Expect(tables int) { f.locked(func() { f.Expected += tables }) }
func (f *found) Skip(table report.Skipped) {
	f.locked(func() { f.Skipped = append(f.Skipped, table) })
}

func (f *found) Fail(failure report.Failure) {
	f.locked(func() { f.Failures = append(f.Failures, failure) })
}
func (f *found) Listed(scope report.Scope)       { f.locked(func() { f.Scopes = append(f.Scopes, scope) }) }
func (f *found) Note(note string)                { f.locked(func() { f.Notes = append(f.Notes, note) }) }
func (f *found) Background(analyzer.Observation) {}
func (f *found) Own(owned advice.AccountPlans) {
	f.locked(func() {
		if f.plans == nil {
			f.plans = map[string]advice.AccountPlans{}
		}
		f.plans[owned.Account] = owned
	})
}

func (f *found) Meter(used report.Metering) {
	f.locked(func() { f.metering = f.metering.Plus(used) })
}

func (f *found) Table(observation analyzer.Observation) {
	f.locked(func() { f.Tables = append(f.Tables, observation) })
	if f.onTable != nil {
		f.onTable(observation)
	}
}

func observe(t *testing.T, source scan.Source) *found {
	t.Helper()
	return new(found).from(t.Context(), t, source)
}

// from adds what a source finds, in a fixed order.
func (f *found) from(ctx context.Context, t *testing.T, source scan.Source) *found {
	t.Helper()
	if err := source.Observe(ctx, f); err != nil {
		t.Fatal(err)
	}
	if f.Expected != len(f.Tables) {
		t.Errorf("%d tables were announced and %d passed on", f.Expected, len(f.Tables))
	}
	slices.SortFunc(f.Tables, func(a, b analyzer.Observation) int { return a.Table.Compare(b.Table.TableID) })
	f.Skipped, f.Failures, f.Scopes = byText(f.Skipped), slices.Compact(byText(f.Failures)), byText(f.Scopes)
	f.Notes = slices.Compact(byText(f.Notes))
	return f
}

func byText[T any](items []T) []T {
	slices.SortFunc(items, func(a, b T) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return items
}

func (f *found) table(t *testing.T, name string) analyzer.Observation {
	t.Helper()
	named := slices.DeleteFunc(slices.Clone(f.Tables), func(o analyzer.Observation) bool { return o.Table.Name != name })
	if len(named) != 1 {
		t.Fatalf("%s was passed on %d times; skipped %v, failed %v", name, len(named), f.Skipped, f.Failures)
	}
	return named[0]
}

// read is a table that must have been read without any failure.
func (f *found) read(t *testing.T, name string) analyzer.Observation {
	t.Helper()
	observation := f.table(t, name)
	if failure := failureOf(observation); failure != "" {
		t.Fatalf("%s failed: %s", name, failure)
	}
	return observation
}

func failureOf(observation analyzer.Observation) string {
	failure := observation.Failure
	for _, traffic := range observation.Traffic {
		failure = cmp.Or(failure, traffic.Failure)
	}
	return failure
}

// only reads a fake that holds one table.
func only(t *testing.T, world fakeaws.World, table fakeaws.Table, options config.Source) analyzer.Observation {
	t.Helper()
	return observe(t, source(start(t, world, table), options)).read(t, table.Name)
}

func queries(fake *fakeaws.Server, keep func(fakeaws.Query) bool) []fakeaws.Query {
	var kept []fakeaws.Query
	for _, call := range fake.Calls() {
		kept = append(kept, slices.DeleteFunc(slices.Clone(call.Queries), func(q fakeaws.Query) bool { return !keep(q) })...)
	}
	return kept
}

func callsTo(fake *fakeaws.Server, operation string) []fakeaws.Call {
	return slices.DeleteFunc(fake.Calls(), func(call fakeaws.Call) bool { return call.Operation != operation })
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-6*max(want, 1)) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func mentions(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q does not mention %q", text, word)
		}
	}
}
