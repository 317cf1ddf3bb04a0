package snapshot

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"slices"
	"sync"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/report"
	"tablefit/internal/scan"
)

// contents is a sink that keeps everything, and a source that hands it out again.
type contents struct {
	Expected int
	Tables   []analyzer.Observation
	Skipped  []report.Skipped
	Failures []report.Failure
	Scopes   []report.Scope
	Metered  []report.Metering
	Notes    []string
	Plans    []advice.AccountPlans
}

// tableMutex guards Tables, which a replay fills in parallel.
var tableMutex sync.Mutex

func (c *contents) Expect(tables int)               { c.Expected += tables }
func (c *contents) Skip(table report.Skipped)       { c.Skipped = append(c.Skipped, table) }
func (c *contents) Fail(failure report.Failure)     { c.Failures = append(c.Failures, failure) }
func (c *contents) Listed(scope report.Scope)       { c.Scopes = append(c.Scopes, scope) }
func (c *contents) Meter(used report.Metering)      { c.Metered = append(c.Metered, used) }
func (c *contents) Note(note string)                { c.Notes = append(c.Notes, note) }
func (c *contents) Own(plans advice.AccountPlans)   { c.Plans = append(c.Plans, plans) }
func (c *contents) Background(analyzer.Observation) {}

func (c *contents) Table(observation analyzer.Observation) {
	tableMutex.Lock()
	defer tableMutex.Unlock()
	c.Tables = append(c.Tables, observation)
	slices.SortFunc(c.Tables, func(a, b analyzer.Observation) int { return a.Table.Compare(b.Table.TableID) })
}

// Observe sends messages before the tables that they may name.
func (c *contents) Observe(ctx context.Context, sink scan.Sink) error {
	sink.Expect(c.Expected)
	each(c.Notes, sink.Note)
	each(c.Failures, sink.Fail)
	each(c.Tables, sink.Table)
	each(c.Skipped, sink.Skip)
	each(c.Scopes, sink.Listed)
	each(c.Metered, sink.Meter)
	return ctx.Err()
}

func each[T any](items []T, pass func(T)) {
	for _, item := range items {
		pass(item)
	}
}

func save(t *testing.T, recording Recording) []byte {
	t.Helper()
	var file bytes.Buffer
	recording.To = &file
	if err := recording.Observe(t.Context(), &contents{}); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func open(file []byte) (*Replay, error) {
	return Open("saved", File{
		Reader: bufio.NewReader(bytes.NewReader(file)), Closer: io.NopCloser(nil),
		Whole: bytes.NewReader(file), Size: int64(len(file)),
	})
}

func load(t *testing.T, file []byte) (*contents, error) {
	t.Helper()
	replay, err := open(file)
	if err != nil {
		return nil, err
	}
	got := &contents{}
	return got, replay.Observe(t.Context(), got)
}

func march2(hour, minute int) time.Time {
	return time.Date(2026, time.March, 2, hour, minute, 0, 0, time.UTC)
}

func firstOf(year int, month time.Month) time.Time {
	return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
}

type (
	capacities = analyzer.PerDirection[analyzer.Capacity]
	figures    = analyzer.PerDirection[int]
)

// version1 is all that testdata/version1.snapshot holds. It sets every field that
// version had. Never change that file: users have others like it.
func version1() *contents {
	fixed := func(read, write int) analyzer.Throughput {
		return analyzer.Throughput{PerDirection: capacities{Read: analyzer.Fixed(read), Write: analyzer.Fixed(write)}}
	}
	minutes := func(values ...float64) analyzer.Series {
		return analyzer.Series{Start: march2(10, 0), Step: time.Minute, Values: values}
	}
	id := func(service analyzer.Service, name string) analyzer.TableID {
		return analyzer.TableID{Service: service, Account: "111122223333", Region: "eu-west-1", Name: name}
	}
	reads := analyzer.Capacity{
		Min: 5, Max: 900, Target: 70, Units: 40, PolicyName: "track-reads", Registered: true,
		ScaleInSeconds: 60, ScaleOutSeconds: 30, NoScaleIn: true, NoScaleOut: true,
		Schedule: []analyzer.ScheduledAction{
			{Name: "morning rush", Cron: "cron(0 7 * * ? *)", Timezone: "Europe/Dublin", Min: 50, Max: 950},
			{Name: "big-sale", At: firstOf(2026, time.April), Min: 300},
		},
	}
	orders := analyzer.Observation{
		Table: analyzer.Table{
			TableID: id(analyzer.DynamoDB, "orders"), Created: firstOf(2025,
				time.January), LastWentOnDemand: firstOf(2025, time.February),
			VectorIndex: true, Updating: true, Tags: map[string]string{"team": "payments",
				"tablefit:mode": "provisioned"},
			Settings: analyzer.Settings{
				Mode: analyzer.Provisioned,
				Regional: analyzer.Regional{
					Class: analyzer.StandardIA,
					Throughput: analyzer.Throughput{
						PerDirection: capacities{Read: reads, Write: analyzer.Fixed(7)},
						Warm:         figures{Read: 12000, Write: 4000}, OnDemandMax: figures{Read: 800, Write: 80},
					},
					Indexes: []analyzer.Index{{Name: "by-customer", Throughput: fixed(2, 3)}},
				},
				Replicas: []analyzer.Replica{{Region: "us-east-2",
					Regional: analyzer.Regional{Class: analyzer.Standard, Throughput: fixed(4, 7)}}},
			},
		},
		At: march2(10, 29), AssumedZone: "UTC", Notes: []string{"The size of index by-customer is not known."},
		Quotas: analyzer.Quotas{Table: figures{Read: 50000, Write: 45000}, Account: figures{Read: 90000, Write: 85000}},
		Traffic: []analyzer.Traffic{
			{SizeBytes: 2048, PerDirection: analyzer.PerDirection[analyzer.Metrics]{
				Read: analyzer.Metrics{
					Consumed: minutes(0, 12.5, 1.0/60), Throttles: minutes(0, 0.25, 0),
					LookBack:    analyzer.Series{Start: march2(8, 0), Step: time.Hour, Values: []float64{3, 4}},
					Provisioned: analyzer.Series{Start: march2(10, 0), Step: 5 * time.Minute, Values: []float64{40}},
					Causes: analyzer.ThrottleCauses{Capacity: 1, Partition: 2, OnDemandMax: 3, AccountQuota: 4,
						Connection: 5},

					HighestProvisioned: 120, ScalingChanged: firstOf(2026, time.February),
				},
				Write: analyzer.Metrics{Consumed: minutes(1, 1, 1)},
			}},
			{Part: analyzer.Part{Index: "by-customer"}, Failure: "no answer for by-customer"},
			{Part: analyzer.Part{Replica: "us-east-2"}, Failure: "denied"},
		},
	}
	carts := analyzer.Observation{Table: analyzer.Table{TableID: id(analyzer.Keyspaces, "shop.carts")},
		At: march2(10, 29), Failure: "cannot describe shop.carts"}
	return &contents{
		Expected: 2, Tables: []analyzer.Observation{orders, carts},
		Skipped: []report.Skipped{{TableID: id(analyzer.DynamoDB, "scratch"), Reason: "excluded by scr*"}},
		Failures: []report.Failure{{
			Scope: report.Scope{Account: "444455556666", Region: "eu-west-2", Service: analyzer.DynamoDB},
			Name:  "ledger", Message: "ledger in 444455556666 was denied",
		}},
		Scopes:  []report.Scope{{Account: "111122223333", Region: "eu-west-1", Service: analyzer.DynamoDB}},
		Metered: []report.Metering{{Calls: 3, Metrics: 20, Points: 4000, CostUSD: 0.0002}},
		Notes:   []string{"Keyspaces is not offered in eu-south-2."},
	}
}
