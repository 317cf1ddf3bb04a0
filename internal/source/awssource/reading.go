package awssource

import (
	"context"
	"fmt"
	"slices"
	"time"

	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/source/awsname"
	"tablefit/internal/source/awstable"
)

// longSilence is the longest gap that a daily job leaves. If a part first reports later than
// that, it was probably not being recorded before.
const longSilence = day

// reading holds the queries of one table while they are asked and answered.
type reading struct {
	*table
	window window
	// parts are in the order of Settings.Parts.
	parts []*part
	// pending are the queries of the step that is under way.
	pending []*query
	// byHour means that the minutes are not read, since the table is too cheap for them to matter.
	byHour bool
}

// part reads the table or an index in one region.
type part struct {
	analyzer.Part
	of      *regionalCopy
	readers analyzer.PerDirection[directionReader]
	created time.Time
	// required are the first step's queries whose failure fails the part.
	required []*query
	// size is asked for only where the service does not describe it.
	size    *query
	failure string
}

// startReading reads the table's auto scaling, and prepares the queries for its hours.
func (r *run) startReading(ctx context.Context, table *table) *reading {
	read := &reading{table: table, window: r.window}
	for i := range table.copies {
		regional := &table.copies[i]
		for _, index := range regional.IndexNames() {
			part := &part{Part: analyzer.Part{Index: index}, of: regional, created: regional.Created}
			if i > 0 {
				part.Replica = regional.client.Region
			}
			read.parts = append(read.parts, part)
			if failure := table.failureOf(i); *failure == "" && table.failure == "" {
				*failure = r.readScaling(ctx, part, table.id)
			}
		}
	}
	if table.failure != "" {
		return read
	}
	for _, part := range read.parts {
		if part.failure = part.of.failure; part.failure == "" {
			read.pending = append(read.pending, part.hourQueries(table.id, r.window)...)
		}
	}
	return read
}

// readScaling returns why it failed, or "". Targets outlive a switch to on-demand, but
// are not that table's settings.
func (r *run) readScaling(ctx context.Context, p *part, id analyzer.TableID) string {
	if p.of.Mode == analyzer.OnDemand {
		return ""
	}
	targets, err := r.scalingOf(ctx, p.of.client, awsname.ResourceID(id, p.Index))
	if err != nil {
		return "its auto scaling could not be read: " + p.of.client.explain(err)
	}
	for _, direction := range analyzer.Directions {
		if target := targets.Get(direction); target.Capacity.Registered {
			p.readers.At(direction).scaling = target
		}
	}
	return ""
}

func (p *part) hourQueries(id analyzer.TableID, window window) []*query {
	client, of := p.of.client, dimensionsOf(id, p.Index)
	var queries []*query
	for _, direction := range analyzer.Directions {
		reader := p.readers.At(direction)
		reader.direction, reader.provisioned = direction, p.of.Mode == analyzer.Provisioned
		reader.throttles = client.throttlingOf(id.Name, of, direction, window)
		queries = append(queries, reader.hourQueries(client.metrics, of, window)...)
	}
	p.required = slices.Clone(queries)
	if id.Service == analyzer.Keyspaces {
		p.size = client.metrics.askGauge("BillableTableSizeInBytes", of)
		queries = append(queries, p.size)
	}
	return queries
}

// takeHours finds in the answers for hours which parts have failed, and which are new.
func (r *reading) takeHours() {
	r.pending = nil
	if r.failure != "" {
		return
	}
	var tableFirst time.Time
	for _, part := range r.parts {
		if at := slices.IndexFunc(part.required, func(asked *query) bool { return asked.err != nil }); at >= 0 {
			part.failure = part.of.client.explain(part.required[at].err)
		}
		if part.Index == "" {
			tableFirst = analyzer.Latest(part.firstSeen(), part.created, r.window.lookBackStart)
		}
		if part.failure != "" {
			continue
		}
		// AWS gives no time for an index's creation, so one that first reports long after
		// its table is taken as added then. A source that emits nothing while idle makes an
		// index that was merely unused look the same. Taking it as new is the safe side: a
		// short history never leads to less capacity, whereas counting the time before a new
		// index as idle would thin out its traffic and pass a day off as a fortnight.
		if first := part.firstSeen(); first.Sub(tableFirst) > longSilence {
			part.created = first
		}
	}
}

// minuteQueries prepares the queries that the hours call for.
func (r *reading) minuteQueries() {
	if r.failure != "" {
		return
	}
	idle := !slices.ContainsFunc(r.parts, (*part).hadTraffic)
	for _, part := range r.parts {
		if part.failure != "" {
			continue
		}
		for _, direction := range analyzer.Directions {
			r.pending = append(r.pending,
				part.readers.At(direction).minuteQueries(r.window, part.created, idle, r.byHour)...)
		}
	}
}

func (p *part) hadTraffic() bool {
	return p.failure == "" &&
		p.readers.Read.consumed.hours.series.Peak()+p.readers.Write.consumed.hours.series.Peak() > 0
}

// firstSeen is the first hour in which the part reported anything, or the zero time.
func (p *part) firstSeen() time.Time {
	if p.failure != "" {
		return time.Time{}
	}
	var seen []time.Time
	for _, direction := range analyzer.Directions {
		reader := p.readers.At(direction)
		seen = append(seen, reader.consumed.hours.first)
		// Provisioned capacity is reported even while idle, but was only read by the day.
		if first := reader.highest.first; !first.IsZero() {
			seen = append(seen, earlier(first.Add(day), reader.highest.end.Add(-time.Minute)))
		}
	}
	if seen = slices.DeleteFunc(seen, time.Time.IsZero); len(seen) == 0 {
		return time.Time{}
	}
	return slices.MinFunc(seen, time.Time.Compare)
}

// observation puts the answers together.
func (r *reading) observation(at time.Time) analyzer.Observation {
	observation := analyzer.Observation{Table: r.described(), At: at, Failure: r.failure, ByHour: r.byHour}
	if r.failure != "" {
		return observation
	}
	observation.Quotas = r.copies[0].client.quotas()
	for _, replica := range r.copies[1:] {
		if replica.failure == "" {
			if observation.ReplicaQuotas == nil {
				observation.ReplicaQuotas = map[string]analyzer.Quotas{}
			}
			observation.ReplicaQuotas[replica.client.Region] = replica.client.quotas()
		}
	}
	observation.Config = r.copies[0].client.recording()
	stitched := false
	for _, part := range r.parts {
		traffic := analyzer.Traffic{Part: part.Part, SizeBytes: part.of.Sizes[part.Index], Failure: part.failure}
		for _, direction := range analyzer.Directions {
			reader := part.readers.At(direction)
			reader.scaling.ApplyTo(observation.Table.Settings.Of(part.Part).At(direction))
			if traffic.Failure != "" {
				continue
			}
			var err error
			*traffic.At(direction), err = reader.metrics(r.window, part.created, part.firstSeen(), r.byHour)
			if err != nil {
				traffic.PerDirection = analyzer.PerDirection[analyzer.Metrics]{}
				traffic.Failure = part.of.client.explain(err)
			}
			stitched = stitched || slices.ContainsFunc(reader.consumed.fine, func(piece *query) bool {
				return piece.period > time.Minute
			})
		}
		if size := part.size; size != nil && size.err == nil {
			traffic.SizeBytes = int64(size.latest())
		} else if size != nil && traffic.Failure == "" {
			observation.Notes = append(observation.Notes,
				fmt.Sprintf("The size of %s is not known: %s.", part.Part, part.of.client.explain(size.err)))
		}
		observation.Traffic = append(observation.Traffic, traffic)
	}
	r.shareWrites(&observation.Table.Settings)
	if stitched {
		observation.Notes = append(observation.Notes, fmt.Sprintf(
			"CloudWatch keeps minutes for 15 days. Traffic before %s is spread evenly from 5-minute sums, "+
				"which hide shorter spikes.",
			human.Time(r.window.minutesFrom)))
	}
	return observation
}

// described is the table without its auto scaling. One that could not be described has only its id.
func (t *table) described() analyzer.Table {
	if len(t.copies) == 0 {
		return analyzer.Table{TableID: t.id}
	}
	var replicas []awstable.Replica
	for _, replica := range t.copies[1:] {
		replicas = append(replicas, awstable.Replica{Region: replica.client.Region, Description: replica.Description})
	}
	described := awstable.Assemble(t.id, t.copies[0].Description, replicas)
	described.Tags, described.TagsUnknown, described.Owner = t.tags, t.tagsFailure != "", t.owner
	return described
}

// shareWrites gives an unreadable replica its table's write capacity, which the group shares.
func (r *reading) shareWrites(settings *analyzer.Settings) {
	for _, part := range r.parts {
		if own := settings.Of(analyzer.Part{Index: part.Index}); part.of.failure != "" && own != nil {
			settings.Of(part.Part).Write = own.Write
		}
	}
}
