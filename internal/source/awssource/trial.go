package awssource

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	scaling "github.com/aws/aws-sdk-go-v2/service/applicationautoscaling"

	"tablefit/analyzer"
	"tablefit/internal/report"
	"tablefit/internal/scan"
	"tablefit/internal/source/awsname"
	"tablefit/internal/source/awstable"
)

// absentTable is asked about where only the permission matters.
const absentTable = "tablefit.doctor"

// Trial is what a scan would meet.
type Trial struct {
	Caller  arn.ARN
	Denials []Denial
	// Failed are the calls that a scan can do without, and that got neither an answer nor a denial.
	Failed []string
	// Idle is what a scan would take if no table had traffic, and Busy if each had to be read by the minute.
	Idle, Busy Effort
}

// Effort is what a scan takes.
type Effort struct {
	Metrics int     `json:"metrics"`
	Points  int64   `json:"points"`
	CostUSD float64 `json:"cost_usd"`
	// Seconds leave out the listing of tables, which takes a scan as long as it takes a trial.
	Seconds float64 `json:"seconds"`
}

// trial is the part of a run that only Try has.
type trial struct {
	probes memo[*scopeClient, func() probed]

	mutex      sync.Mutex
	idle, busy load
	failed     []string
}

// noteFailed reports a call that advice can do without. A trial keeps those apart from its notes.
func (r *run) noteFailed(note string) {
	if r.trial == nil {
		r.sink.Note(note)
		return
	}
	r.trial.mutex.Lock()
	defer r.trial.mutex.Unlock()
	r.trial.failed = append(r.trial.failed, note)
}

// probed are the failures that would strike every table of a scope.
type probed struct{ metrics, policies error }

// Try is Observe without the tables' metrics: the sink gets their settings, and why any would go unread.
// It makes each call of a scan, even one that an earlier denial would keep a scan from reaching.
func (s *Source) Try(ctx context.Context, sink scan.Sink) (Trial, error) {
	working, stop := aheadOfDeadline(ctx)
	defer stop()
	caller, err := s.identify(working)
	if err != nil {
		return Trial{}, cancelledOr(ctx, err)
	}
	r := s.newRun(working, caller, sink)
	r.trial = &trial{idle: load{}, busy: load{}}
	r.trial.probes.create = func(in *scopeClient) func() probed {
		return sync.OnceValue(func() probed { return r.probe(working, in) })
	}
	queues, awaitPlans := r.begin(working)
	inParallel(discoveriesAtOnce, queues, func(i int, q *queue) {
		r.tryQueue(working, q, i == 0 || queues[i-1].scope.Account != q.scope.Account)
		r.reportRest(q)
	})
	awaitPlans()
	return Trial{
		Caller: caller, Denials: r.denials.All(), Failed: distinct(r.trial.failed),
		Idle: r.effort(r.trial.idle), Busy: r.effort(r.trial.busy),
	}, cancelledOr(ctx, nil)
}

// tryQueue probes an account's first scope even if it is empty, so that a role can be checked before it has tables.
func (r *run) tryQueue(ctx context.Context, q *queue, firstInAccount bool) {
	r.discover(ctx, q)
	client := r.clients.get(q.scope)
	if client.account.assumeRole() != nil {
		return
	}
	_, unlisted := client.names()
	if len(q.tables) > 0 || denied(unlisted) || firstInAccount && unlisted == nil {
		r.trial.probes.get(client)()
	}
	for _, table := range q.tables {
		if table.readable() {
			r.tryTable(ctx, table, q.costliestFirst)
		} else if table.skip == unselectableReason {
			table.skip, table.failure = "", unselectableReason
		}
		if ctx.Err() == nil {
			r.reportUnread(table)
		}
	}
}

// tryTable adds up the queries that a scan would make, and sends none.
func (r *run) tryTable(ctx context.Context, t *table, ranked bool) {
	read := r.startReading(ctx, t)
	first := read.pending
	for _, part := range read.parts {
		if err := r.trial.probes.get(part.of.client)().metrics; err != nil {
			part.failure = part.of.client.explain(err)
		}
		t.failure = cmp.Or(t.failure, part.failure)
		for _, direction := range analyzer.Directions {
			if ranked && part.of.Mode == analyzer.OnDemand {
				first = append(first, r.askToRank(part.of.client, t.id, part.Index, direction))
			}
		}
	}
	// A table that cannot be read yet is counted all the same, for the scan that follows the repair.
	idle, busy := slices.Concat(first, read.queriesAt(0)), slices.Concat(first, read.queriesAt(1))
	r.trial.mutex.Lock()
	defer r.trial.mutex.Unlock()
	r.trial.idle.add(idle)
	r.trial.busy.add(busy)
}

// queriesAt are those that would follow if every hour showed one rate, and no throttling.
func (r *reading) queriesAt(rate float64) (queries []*query) {
	for _, part := range r.parts {
		for _, direction := range analyzer.Directions {
			reader := *part.readers.At(direction)
			if hours := reader.consumed.hours; hours != nil {
				hours.series = analyzer.Series{
					Start: hours.start, Step: hours.period, Values: slices.Repeat([]float64{rate}, hours.points()),
				}
				queries = append(queries, reader.minuteQueries(r.window, part.created, rate == 0, false)...)
			}
		}
	}
	return queries
}

// load is what a scan would ask of each quota.
type load map[*pacer]report.Metering

func (l load) add(queries []*query) {
	for _, asked := range queries {
		l[asked.reader.pacer] = l[asked.reader.pacer].Plus(report.Metering{Metrics: 1, Points: int64(asked.points())})
	}
}

// effort goes by CloudWatch's quota, which a scan keeps in use in as many regions at once as it has batches.
func (r *run) effort(l load) (total Effort) {
	var all report.Metering
	var oneByOne float64
	for pacer, used := range l {
		seconds := float64(used.Points) / float64(pacer.ceiling)
		all, total.Seconds, oneByOne = all.Plus(used), max(total.Seconds, seconds), oneByOne+seconds
	}
	total.Metrics, total.Points, total.CostUSD = all.Metrics, all.Points, all.CostUSD
	total.Seconds = max(total.Seconds, oneByOne/batchesAtOnce)
	// A trial does not wait for the tags that a scan would have to read one by one.
	untagged := map[*account]float64{}
	for _, client := range r.clients.values {
		if catalog, isDynamoDB := client.catalog.(*dynamoCatalog); isDynamoDB {
			untagged[client.account] += float64(catalog.passedOver.Load()) / tagCallsPerSecond
		}
	}
	total.Seconds += slices.Max(slices.AppendSeq([]float64{0}, maps.Values(untagged)))
	return total
}

// probe makes, once, each call that a scan makes only for some tables, or only after another has succeeded.
// Denials are recorded as they happen.
func (r *run) probe(ctx context.Context, in *scopeClient) (failed probed) {
	check := func(_ any, err error) {
		if err != nil && !gone(err) {
			r.doWithout(ctx, in, err, "Not checked")
		}
	}
	var calls sync.WaitGroup
	calls.Go(func() {
		quota := in.metrics.askGauge("AccountMaxTableLevelReads", nil)
		fetch(ctx, []*query{quota})
		failed.metrics = quota.err
	})
	calls.Go(func() { check(nil, in.metrics.list(ctx, "AccountMaxTableLevelReads", func(map[string]string) {})) })
	calls.Go(func() { in.recording() })
	calls.Go(func() { check(r.configService(in).DescribeConfigurationRecorderStatus(ctx, nil)) })
	if !slices.Contains(in.Service.Limits().RegionsWithoutScaling, in.Region) {
		resource := awsname.ResourceID(analyzer.TableID{Service: in.Service, Name: absentTable}, "")
		calls.Go(func() {
			targets, err := in.targets()
			if check(nil, err); len(targets) == 0 {
				check(nil, in.addActions(ctx, nil, r.now))
			}
		})
		calls.Go(func() { failed.policies = in.addPolicies(ctx, resource, &analyzer.PerDirection[awstable.Target]{}) })
		calls.Go(func() {
			check(in.scaling.DescribeScalingActivities(ctx,
				&scaling.DescribeScalingActivitiesInput{ServiceNamespace: in.scalingNamespace(), ResourceId: &resource}))
		})
	}
	if catalog, isDynamoDB := in.catalog.(*dynamoCatalog); isDynamoDB {
		calls.Go(func() { in.quotas() })
		calls.Go(func() { in.legacyGlobal() })
		calls.Go(func() { check(catalog.listing()) })
		calls.Go(func() { r.probeTable(ctx, in, catalog, check) })
	}
	calls.Wait()
	check(nil, failed.metrics)
	check(nil, failed.policies)
	return failed
}

// probeTable tries the calls about one table, unless discovery has reached them both. A policy may allow only
// some names, so it makes one up only if none is listed.
func (r *run) probeTable(ctx context.Context, in *scopeClient, catalog *dynamoCatalog, check func(any, error)) {
	names, _ := in.names()
	name := absentTable
	if i := slices.IndexFunc(names, func(name string) bool { return r.settings.Filter.SkipByName(name) == "" }); i >= 0 {
		name = names[i]
	}
	if catalog.lookUps.Load() > 0 || len(names) > 0 && name == absentTable {
		return
	}
	check(catalog.describe(ctx, name))
	check(catalog.tags(ctx, arn.ARN{
		Partition: r.caller.Partition, Service: "dynamodb", Region: in.Region, AccountID: in.Account,
		Resource: "table/" + name,
	}.String()))
}
