package awssource

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"tablefit/analyzer"
	"tablefit/internal/report"
	"tablefit/internal/source/awstable"
)

const (
	// describeCalls at once describe 2,500 tables in 8 seconds at 100 ms a call.
	describeCalls = 32
	deletedReason = "deleted during the scan"
	// unselectableReason is for each table, and selectFailure for them all.
	unselectableReason = "needs cassandra:Select on the table itself"
	selectFailure      = " was denied GetTable, which needs cassandra:Select on the table itself. " +
		"That also reads rows, so the templates grant it only with KeyspacesSelectAllTables=true. " +
		"Turn that on, or set services to dynamodb"
)

// table is a table with its replicas, from its discovery until it is reported.
type table struct {
	id analyzer.TableID
	// skip and failure say why its metrics are not read. Both are empty for a readable table.
	skip, failure string
	// copies has the table's own region first, then the others in order.
	copies []regionalCopy
	tags   map[string]string
	// tagsFailure says why some or all of its tags are missing.
	tagsFailure string
	owner       *analyzer.Owner
	// relativeCost orders tables by cost. It is zero unless the scan has a deadline.
	relativeCost float64
	// reported means that it has been given to the sink.
	reported bool
}

// regionalCopy is a table in one region.
type regionalCopy struct {
	awstable.Description
	client *scopeClient
	// failure says why a replica cannot be read. It is then described as its table is.
	failure string
}

func (t *table) readable() bool {
	return t.skip == "" && t.failure == ""
}

// expected counts the tables that will go to Sink.Table.
func expected(tables []*table) int {
	count := 0
	for _, table := range tables {
		if table.skip == "" {
			count++
		}
	}
	return count
}

// discover lists, describes and filters a queue's tables. It leaves the queue as it was if
// the time runs out.
func (r *run) discover(ctx context.Context, q *queue) {
	client := r.clients.get(q.scope)
	if err := client.account.assumeRole(); err != nil {
		q.failure = &report.Failure{Scope: report.Scope{Account: client.Account}, Message: err.Error()}
		q.discovered = ctx.Err() == nil
		return
	}
	names, err := client.names()
	if err != nil && len(names) == 0 && client.notOffered(ctx, err) {
		if !r.settings.InAllRegions() {
			r.sink.Note(fmt.Sprintf("%s is not offered in %s.", client.Service.Title(), client.Region))
		}
		err = nil
	}
	names = slices.DeleteFunc(slices.Clone(names), q.from.passed)

	var background sync.WaitGroup
	if slices.ContainsFunc(names, func(name string) bool { return r.settings.Filter.SkipByName(name) == "" }) {
		background.Go(func() { client.quotas() })
		background.Go(func() { client.recording() })
	}
	tables := make([]*table, len(names))
	var targets sync.Once
	inParallel(describeCalls, names, func(i int, name string) {
		tables[i] = r.describeTable(ctx, client, name)
		if table := tables[i]; table != nil && table.readable() && table.copies[0].Mode == analyzer.Provisioned {
			// Start listing scalable targets now, or the first batch would wait for them all.
			// An error is remembered, and reported for each table that needs its targets.
			targets.Do(func() { background.Go(func() { _, _ = client.targets() }) })
		}
	})
	background.Wait()
	if ctx.Err() != nil {
		return
	}
	if err != nil {
		q.failure = &report.Failure{Scope: q.scope, Message: client.explain(err)}
	}
	q.tables, q.discovered = slices.DeleteFunc(tables, func(table *table) bool { return table == nil }), true
	r.sink.Expect(expected(q.tables))
	r.reportSharedFailures(q)
}

// reportSharedFailures gives one error for each cause that tends to strike all of a queue's tables.
func (r *run) reportSharedFailures(q *queue) {
	if q.failure == nil && slices.ContainsFunc(q.tables, func(t *table) bool { return t.skip == unselectableReason }) {
		q.failure = &report.Failure{Scope: q.scope, Message: r.accounts.get(q.scope.Account).principal + selectFailure}
	}
	if i := slices.IndexFunc(q.tables, func(t *table) bool { return t.readable() && t.tagsFailure != "" }); i >= 0 {
		r.sink.Fail(report.Failure{
			Scope:   q.scope,
			Message: "no cut is advised for tables whose tags could not be read: " + q.tables[i].tagsFailure,
		})
	}
}

// notOffered tells a region without the service from an outage. A missing endpoint alone
// proves nothing: CloudWatch must answer in the same region, and know of no such table.
func (s *scopeClient) notOffered(ctx context.Context, err error) bool {
	if !unresolved(err) && !unserved(err) {
		return false
	}
	used, err := s.metrics.inUse(ctx)
	return err == nil && !used
}

func (r *run) quotas(ctx context.Context, client *scopeClient) analyzer.Quotas {
	quotas, err := client.catalog.quotas(ctx)
	if throttled(err) {
		// DescribeLimits allows one call a minute, which a worker in another region may have made.
		quotas, err = client.metrics.quotas(ctx)
	}
	if err != nil {
		r.doWithout(ctx, client, err, "AWS's default quotas are assumed for "+client.String())
	}
	return quotas
}

// describeTable describes a table with its replicas and tags, and applies the filters. It returns
// nil for a replica whose table is reported from another region.
func (r *run) describeTable(ctx context.Context, client *scopeClient, name string) *table {
	found := &table{
		id: analyzer.TableID{Service: client.Service, Account: client.Account, Region: client.Region, Name: name},
	}
	if found.skip = r.settings.Filter.SkipByName(name); found.skip != "" {
		if r.skippedElsewhere(ctx, client, name) {
			return nil
		}
		return found
	}
	own, err := client.catalog.describe(ctx, name)
	switch {
	case gone(err):
		found.skip = deletedReason
	case denied(err) && r.describedElsewhere(ctx, client, name):
		return nil
	case denied(err) && client.Service == analyzer.Keyspaces:
		found.skip = unselectableReason
	case err != nil:
		found.failure = client.explain(err)
	default:
		found.skip = skipReason(own, r.window)
	}
	if !found.readable() {
		return found
	}
	own.LegacyGlobal = own.LegacyGlobal || len(own.Peers) == 0 && slices.Contains(client.legacyGlobal(), name)
	replicas, ours := r.replicasOf(ctx, found.id, own)
	if !ours {
		return nil
	}
	found.copies = append([]regionalCopy{{Description: own, client: client}}, replicas...)
	if r.readTags(ctx, found); found.readable() {
		found.skip, found.failure = r.settings.Filter.SkipByTags(found.tags), own.Obstacle()
	}
	if found.skip == "" {
		found.owner = r.ownerOf(found)
	}
	return found
}

// failureOf points to where a copy's failure is kept. A failure in the table's own region
// fails the whole table, and one in a replica only that replica.
func (t *table) failureOf(copyIndex int) *string {
	if copyIndex == 0 {
		return &t.failure
	}
	return &t.copies[copyIndex].failure
}

// inParallel calls do for every item, so many at a time, and waits for them all.
func inParallel[T any](limit int, items []T, do func(int, T)) {
	var group errgroup.Group
	group.SetLimit(limit)
	for i, item := range items {
		group.Go(func() error {
			do(i, item)
			return nil
		})
	}
	_ = group.Wait()
}
