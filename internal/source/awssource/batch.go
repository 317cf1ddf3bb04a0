package awssource

import (
	"context"
	"strings"
	"sync"
	"time"

	"tablefit/analyzer"
	"tablefit/internal/report"
)

const (
	// batchPoints caps the minutes and 5-minute sums that one batch may hold, at 8 bytes each: 11 MB.
	batchPoints = 1_400_000
	// scalingCalls at once stay gentle on an API that the owner's deployments use too.
	scalingCalls = 4
)

// batch is some tables of one queue, whose metrics share calls.
type batch struct {
	tables []*table
	// A batch closes asked once it has asked for all its minutes, and the next waits for that
	// before it asks for its own. So tables finish in order, while hours are read ahead.
	previousAsked, asked chan struct{}
}

// batches cuts a queue so that the hourly look-back of each batch fits one page.
func (w window) batches(q *queue) []batch {
	points := w.periods(time.Minute) + w.beforeWindow(w.history).periods(analyzer.DetailStep)
	mostSeries := min(pagePoints/w.lookBack().periods(time.Hour), batchPoints/points)
	mostParts := mostSeries / len(analyzer.Directions)
	var batches []batch
	parts, asked := 0, make(chan struct{})
	close(asked)
	for _, table := range q.tables {
		size := 0
		if table.readable() {
			size = len(table.described().Settings.Parts())
		}
		if len(batches) == 0 || parts > 0 && parts+size > mostParts {
			next := batch{previousAsked: asked, asked: make(chan struct{})}
			batches, parts, asked = append(batches, next), 0, next.asked
		}
		last := &batches[len(batches)-1]
		last.tables = append(last.tables, table)
		parts += size
	}
	return batches
}

// readBatch reads hours and then minutes, and reports each table as soon as it is complete.
func (r *run) readBatch(ctx context.Context, b batch) {
	var readable []*table
	for _, table := range b.tables {
		if table.readable() {
			readable = append(readable, table)
		} else {
			r.reportUnread(table)
		}
	}
	readings := make([]*reading, len(readable))
	inParallel(scalingCalls, readable, func(i int, table *table) { readings[i] = r.startReading(ctx, table) })
	fetch(ctx, pendingOf(readings))
	for _, reading := range readings {
		reading.takeHours()
		r.chooseResolution(reading)
		reading.minuteQueries()
	}
	minutes := pendingOf(readings)
	var finishing sync.WaitGroup
	for _, reading := range readings {
		finishing.Go(func() { r.finish(ctx, reading) })
	}
	<-b.previousAsked
	launch(ctx, minutes)
	close(b.asked)
	finishing.Wait()
}

func pendingOf(readings []*reading) []*query {
	var queries []*query
	for _, reading := range readings {
		queries = append(queries, reading.pending...)
	}
	return queries
}

// finish reports a table once its minutes are in. If the time has run out it leaves the
// table unreported, so that a later worker reads it or it is named as missed.
func (r *run) finish(ctx context.Context, reading *reading) {
	r.readScalingLogs(ctx, reading)
	awaitAll(reading.pending)
	observation := reading.observation(r.now)
	forget(reading.pending)
	r.addInsights(ctx, reading, &observation)
	deleted, changed := reading.recheck(ctx)
	r.advising <- struct{}{}
	defer func() { <-r.advising }()
	switch {
	case ctx.Err() != nil:
		// The failure of a call that was cut off is not the table's.
		reading.failure = ""
	case deleted:
		reading.skip = deletedReason
		r.sink.Expect(-1)
		r.reportUnread(reading.table)
	default:
		observation.Table.Updating = observation.Table.Updating || changed
		r.sink.Table(observation)
		reading.markReported()
	}
}

// recheck describes the table again, because its first description may be minutes old.
// If the call fails, the table is taken to be unchanged.
func (r *reading) recheck(ctx context.Context) (deleted, changed bool) {
	before := r.copies[0]
	now, err := before.client.catalog.describe(ctx, r.id.Name)
	if err != nil {
		return gone(err), false
	}
	if strings.HasPrefix(now.Status, "DELET") {
		return true, false
	}
	if !sameShape(before.Description, now) {
		return false, true
	}
	for _, part := range r.parts {
		was, is := before.Throughput(part.Index), now.Throughput(part.Index)
		for _, direction := range analyzer.Directions {
			fixed := part.Replica == "" && !part.readers.At(direction).scaling.Capacity.Registered
			changed = changed || fixed && was.Get(direction).Standing() != is.Get(direction).Standing()
		}
	}
	return false, changed
}

// reportUnread reports a table that has a reason to be skipped, or a failure.
func (r *run) reportUnread(table *table) {
	if table.skip != "" {
		r.sink.Skip(report.Skipped{TableID: table.id, Reason: table.skip})
	} else {
		r.sink.Table(analyzer.Observation{Table: table.described(), At: r.now, Failure: table.failure})
	}
	table.markReported()
}

func (t *table) markReported() {
	t.reported, t.copies, t.tags = true, nil, nil
}
