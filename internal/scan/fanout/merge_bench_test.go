package fanout_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/advisor"
	"tablefit/internal/delivery/state"
	"tablefit/internal/report"
	"tablefit/internal/scan"
	"tablefit/internal/scan/fanout"
	"tablefit/internal/source/awssource"
	"tablefit/internal/source/demo"
	"tablefit/test/fakedelivery"
	"tablefit/test/tools"
)

// With these set, the test binary is the function, so that its memory is measured alone.
const endpointVariable, runVariable = "MERGE_ENDPOINT", "MERGE_RUN"

func TestMain(m *testing.M) {
	if os.Getenv(endpointVariable) == "" {
		os.Exit(m.Run())
	}
	const topic = "arn:aws:sns:us-east-1:111111111111:"
	response, err := advisor.Advisor{
		AWS: tools.Config(os.Getenv(endpointVariable)), Now: time.Now, Log: slog.New(slog.DiscardHandler),
		Environ: []string{
			"TABLEFIT_TOPIC_ARN=" + topic + "text", "TABLEFIT_JSON_TOPIC_ARN=" + topic + "json", "TABLEFIT_BUCKET=bucket",
			"TABLEFIT_STATE_MACHINE_ARN=machine", "TABLEFIT_SCRATCH_BUCKET=bucket",
		},
	}.Handle(context.Background(), json.RawMessage(`{"step": "merge", "task": {"run": "`+os.Getenv(runVariable)+`"}}`))
	fmt.Printf("merged %d, error %v", response.TablesAnalyzed, err)
}

// BenchmarkMerge times the whole merge step on one core, from reading the segments to storing
// the reports and publishing. Every table is a copy of one of the demo's that need a change,
// which are the largest. It needs Linux.
func BenchmarkMerge(b *testing.B) {
	options, _ := defaultOptions(b)
	partial, err := scan.Collect(b.Context(), demo.Fleet(now), options)
	if err != nil {
		b.Fatal(err)
	}
	models := slices.DeleteFunc(partial.Tables, func(table advice.Recommendation) bool { return table.Verdict != advice.Change })
	for _, size := range []struct{ tables, shards, memoryMB int }{
		{2_500, 10, 1769}, {10_000, 5_000, 1769}, {20_000, 500, 1769}, {50_000, 500, 5120},
	} {
		b.Run(fmt.Sprintf("%d-tables-%d-shards-%d-MB", size.tables, size.shards, size.memoryMB), func(b *testing.B) {
			for b.Loop() {
				s3 := fakedelivery.New()
				run := storeFleet(b, s3, models, size.shards, size.tables/size.shards)
				measureMerge(b, s3, run, size.tables, size.memoryMB)
			}
		})
	}
}

func storeFleet(b *testing.B, s3 *fakedelivery.Fake, models []advice.Recommendation, shardCount, tablesInEach int) fanout.Run {
	b.Helper()
	shards := make([]awssource.Shard, shardCount)
	for i := range shards {
		shards[i] = awssource.Shard{Account: fmt.Sprintf("%012d", i), Region: models[0].Region}
	}
	inputs := fanout.Inputs{
		Now: now, Event: []byte(`{"scheduled_time": "2027-01-04T08:00:00Z"}`),
		Environ: []string{"TABLEFIT_LIVE_PRICES=false"},
	}
	run, err := fanout.Create(b.Context(), state.New(s3.Config("us-east-1"), "bucket"), inputs, shards)
	if err != nil {
		b.Fatal(err)
	}
	for i, shard := range shards {
		var partial report.Report
		for _, service := range []analyzer.Service{analyzer.DynamoDB, analyzer.Keyspaces} {
			partial.Scopes = append(partial.Scopes, report.Scope{Account: shard.Account, Region: shard.Region, Service: service})
		}
		for j := range tablesInEach {
			table := models[(i*tablesInEach+j)%len(models)]
			table.Account, table.Name = shard.Account, table.Name+strconv.Itoa(j)
			partial.Tables = append(partial.Tables, table)
		}
		if err := run.Put(b.Context(), shard, partial); err != nil {
			b.Fatal(err)
		}
	}
	return run
}

func measureMerge(b *testing.B, s3 *fakedelivery.Fake, run fanout.Run, tables, memoryMB int) {
	b.Helper()
	server := httptest.NewServer(s3)
	defer server.Close()
	self, err := os.Executable()
	if err != nil {
		b.Fatal(err)
	}
	function := exec.CommandContext(b.Context(), self)
	function.Env = []string{
		endpointVariable + "=" + server.URL, runVariable + "=" + run.Name,
		"GOMAXPROCS=1", fmt.Sprint("GOMEMLIMIT=", advisor.HeapLimit(memoryMB)),
	}
	var output strings.Builder
	function.Stdout, function.Stderr = &output, &output
	used, err := tools.Measure(function)
	if err != nil || output.String() != fmt.Sprintf("merged %d, error <nil>", tables) {
		b.Fatalf("%v\n%s", err, &output)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(used.PeakMB, "peak-MB")
	b.ReportMetric(used.ProcessorSeconds, "cpu-s")
	megabytes := map[string]float64{}
	for key, object := range s3.Objects() {
		megabytes[strings.Split(key, "/")[1]+"-MB"] += float64(len(object.Body)) / (1 << 20)
	}
	for unit, figure := range megabytes {
		b.ReportMetric(figure, unit)
	}
}
