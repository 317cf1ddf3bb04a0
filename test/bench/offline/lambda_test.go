package offline

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"log/slog"
	"net/http/httptest"
	"os"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/advisor"
	"tablefit/internal/config"
	"tablefit/internal/delivery/state"
	reports "tablefit/internal/report"
	"tablefit/internal/scan"
	"tablefit/internal/scan/fanout"
	"tablefit/internal/scan/setup"
	"tablefit/internal/source/awssource"
	"tablefit/recommender"
	"tablefit/recommender/explain"
	"tablefit/test/fakedelivery"
	"tablefit/test/tools"
)

// functionArgument makes the test binary the function, so that it is measured alone. An endpoint and an event follow.
const functionArgument = "function"

func TestMain(m *testing.M) {
	if len(os.Args) != 4 || os.Args[1] != functionArgument {
		os.Exit(m.Run())
	}
	const topic = "arn:aws:sns:us-east-1:111111111111:"
	debug.SetMemoryLimit(advisor.HeapLimit(1769))
	response, err := advisor.Advisor{
		AWS: tools.Config(os.Args[2]), Now: time.Now, Log: slog.New(slog.DiscardHandler),
		Environ: []string{
			"TABLEFIT_TOPIC_ARN=" + topic + "text", "TABLEFIT_JSON_TOPIC_ARN=" + topic + "json",
			"TABLEFIT_CHAT_TOPIC_ARN=" + topic + "chat", "TABLEFIT_GROUP_TOPIC_ARN=" + topic + "groups",
			"TABLEFIT_BUCKET=bucket", "TABLEFIT_STATE_MACHINE_ARN=machine", "TABLEFIT_SCRATCH_BUCKET=bucket",
		},
	}.Handle(context.Background(), json.RawMessage(os.Args[3]))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(response.TablesAnalyzed)
}

// measureLambda times the merge of a split run, which does all that a run in one invocation does after reading:
// the fleet stage, the ledger, the stored reports, and the digests of the fleet and of each account.
func measureLambda(b *testing.B, fleet savedFleet) {
	delivery := fakedelivery.New()
	server := httptest.NewServer(delivery)
	defer server.Close()
	store := state.New(delivery.Config("us-east-1"), "bucket")
	invoke := func(name, step string, task fanout.Task, tables int) {
		event, err := json.Marshal(object{"step": step, "task": task})
		must(b, err)
		output, used := run(b, "", os.Args[0], functionArgument, server.URL, string(event))
		if string(output) != fmt.Sprint(tables) {
			b.Fatalf("%s reported on %s tables, not %d", name, output, tables)
		}
		b.Run(name, func(b *testing.B) { reportUsage(b, used) })
	}
	invoke("first-week", "merge", fleet.storeRun(b, store, now), len(fleet))
	task := fleet.storeRun(b, store, now.Add(analyzer.Week))
	invoke("next-week", "merge", task, len(fleet))
	// Its result is stored already, which leaves what every worker does first: read the whole fleet's ledger.
	invoke("worker-start", "scan", task, 0)
}

// worker reads all of one account.
type worker struct{ savedFleet }

func (worker) Next() awssource.Cursor { return nil }

func (w worker) Observe(ctx context.Context, sink scan.Sink) error {
	first := w.savedFleet[0].Table
	sink.Listed(reports.Scope{Account: first.Account, Region: first.Region, Service: first.Service})
	return w.savedFleet.Observe(ctx, sink)
}

// storeRun leaves what the workers of a run would, one for each account, and returns the last one's task.
func (f savedFleet) storeRun(b *testing.B, store *state.Store, at time.Time) (task fanout.Task) {
	inputs := fanout.Inputs{
		Now: at, Environ: []string{"TABLEFIT_LIVE_PRICES=false", "TABLEFIT_GROUP_BY=account"},
		Event: fmt.Appendf(nil, `{"scheduled_time": %q}`, at.Format(time.RFC3339)),
	}
	settings, err := config.FromEnvironment(inputs.Environ)
	must(b, err)
	options, err := setup.Options(b.Context(), settings, at, nil)
	must(b, err)
	followed, err := store.Followed(b.Context())
	must(b, err)
	options.Earlier, options.Advise = followed.Earlier(), adviseOncePerKind()

	accounts := slices.Collect(slices.Chunk(f, tablesPerAccount))
	shards := make([]awssource.Shard, len(accounts))
	for i, tables := range accounts {
		shards[i] = awssource.Shard{Account: tables[0].Table.Account, Region: tables[0].Table.Region}
	}
	split, err := fanout.Create(b.Context(), store, inputs, shards)
	must(b, err)
	for i, tables := range accounts {
		task = fanout.Task{Run: split.Name, Shard: shards[i]}
		_, err := split.Work(b.Context(), task, fanout.Job{
			Start: func(awssource.Cursor) fanout.Worker { return worker{tables} }, Options: options, Began: at,
			Pricing: fanout.Pricing{Book: options.Prices, Notes: func() []string { return nil }},
		})
		must(b, err)
	}
	return task
}

// adviseOncePerKind shortens the preparation. Tables of a kind share their traffic's memory.
func adviseOncePerKind() func(analyzer.Observation, recommender.Request, recommender.PriceBook) advice.Recommendation {
	known := map[*analyzer.Traffic]advice.Recommendation{}
	return func(o analyzer.Observation, request recommender.Request, prices recommender.PriceBook) advice.Recommendation {
		advised, found := known[&o.Traffic[0]]
		if !found {
			advised = explain.Advise(o, request, prices)
			known[&o.Traffic[0]] = advised
		}
		advised.TableID = o.Table.TableID
		return advised
	}
}
