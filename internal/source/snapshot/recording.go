package snapshot

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/pricebook"
	"tablefit/internal/report"
	"tablefit/internal/scan"
	"tablefit/internal/source/plausible"
)

// Recording is a source that also writes everything it observes to a snapshot. If
// Observe fails, what was written has no directory and will be refused.
type Recording struct {
	Source scan.Source
	To     io.Writer
	Taken  time.Time
	Demo   bool
	// Partial means that the account has tables which the source does not show.
	Partial bool
	// Prices, if not nil, has its live rates stored, since a replay cannot fetch them.
	Prices *pricebook.Book
	// Anonymize replaces names and account ids in the snapshot. The sink gets the real ones.
	Anonymize bool
	// Failed, if set, is told why the snapshot could not be written. Otherwise Observe returns that.
	Failed func(error)
}

// Observe runs the source to its end even if the snapshot cannot be written, so that the sink loses nothing.
func (r Recording) Observe(ctx context.Context, sink scan.Sink) error {
	out := &writer{
		archive: zip.NewWriter(r.To), records: newEntry(),
		prices: r.Prices, priced: map[analyzer.TableID]bool{},
	}
	head := out.encode(header{
		Format: formatName, Version: Version, Taken: r.Taken.UTC(), Demo: r.Demo, Partial: r.Partial,
	})
	out.attempt(func() error { return newEntry(head).close().store(out.archive, headerName) })

	var err error
	if r.Anonymize {
		hidden := newAnonymizer(out)
		err = r.Source.Observe(ctx, both{hidden, sink})
		hidden.flush()
	} else {
		err = r.Source.Observe(ctx, both{out, sink})
	}
	if err == nil {
		out.finish()
	}
	if out.err != nil && r.Failed != nil {
		r.Failed(out.err)
		return err
	}
	return cmp.Or(err, out.err)
}

// writer is the sink that writes records.
type writer struct {
	pricing sync.Mutex
	prices  *pricebook.Book
	// priced has the services and regions whose rates are stored.
	priced map[analyzer.TableID]bool

	mutex   sync.Mutex
	archive *zip.Writer
	// records wait for the end. They take about 100 bytes for each table.
	records *entry
	tables  int
	err     error
}

func (w *writer) Expect(tables int)             { w.record(record{Expect: &tables}) }
func (w *writer) Skip(table report.Skipped)     { w.record(record{Skip: &table}) }
func (w *writer) Fail(failure report.Failure)   { w.record(record{Fail: &failure}) }
func (w *writer) Listed(scope report.Scope)     { w.record(record{Listed: &scope}) }
func (w *writer) Meter(used report.Metering)    { w.record(record{Meter: &used}) }
func (w *writer) Note(note string)              { w.record(record{Note: &note}) }
func (w *writer) Own(plans advice.AccountPlans) { w.record(record{Own: &plans}) }

// Background stores nothing: whoever saves some tables does not mean to pass on the others.
func (w *writer) Background(analyzer.Observation) {}

func (w *writer) Table(observation analyzer.Observation) {
	if err := readable(observation); err != nil {
		w.attempt(func() error { return fmt.Errorf("table %q: %w", observation.Table.Name, err) })
	}
	if w.prices != nil && observation.Failure == "" {
		w.storePrices(observation.Table)
	}
	parts, lines, values, count := observation.Traffic, newEntry(), newEntry(), 0
	replaceValues(&parts, func(series analyzer.Series) []float64 {
		for _, section := range packSeries(series) {
			values.add(section)
		}
		count++
		return []float64{float64(count - 1)}
	})
	for i := range parts {
		lines.add(w.encode(record{Traffic: &parts[i]}))
	}
	lines.close()
	values.close()
	observation.Traffic = nil
	table := w.encode(record{Table: &tableRecord{Observation: observation, Parts: len(parts)}})
	w.attempt(func() error {
		w.tables++
		w.records.add(table)
		return cmp.Or(lines.store(w.archive, trafficName(w.tables)), values.store(w.archive, valuesName(w.tables)))
	})
}

// storePrices puts each region's rates ahead of every table that needs them.
func (w *writer) storePrices(table analyzer.Table) {
	w.pricing.Lock()
	defer w.pricing.Unlock()
	for _, part := range table.Settings.Parts() {
		where := analyzer.TableID{Service: table.Service, Region: cmp.Or(part.Replica, table.Region)}
		if listing, live := w.prices.Listing(where.Service, where.Region); live && !w.priced[where] {
			w.priced[where] = true
			w.record(record{Prices: &listing})
		}
	}
}

// readable is asked by a recording too, to find at once what a replay would refuse.
func readable(observation analyzer.Observation) error {
	for _, traffic := range observation.Traffic {
		if err := plausible.Traffic(traffic); err != nil {
			return err
		}
	}
	return plausible.Observation(observation)
}

func (w *writer) record(entry record) {
	line := w.encode(entry)
	w.attempt(func() error { w.records.add(line); return nil })
}

func (w *writer) encode(document any) []byte {
	line, err := json.Marshal(document)
	if err == nil && len(line) >= maxLineBytes {
		err = errLongLine
	}
	if err != nil {
		w.attempt(func() error { return err })
	}
	return append(line, '\n')
}

func (w *writer) finish() {
	w.record(record{End: &endRecord{Tables: w.tables}})
	w.attempt(func() error { return w.records.close().store(w.archive, recordsName) })
	w.attempt(w.archive.Close)
}

// attempt runs one step at a time, and none after the first that fails.
func (w *writer) attempt(step func() error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.err == nil {
		w.err = step()
	}
}

// both hands everything to two sinks.
type both [2]scan.Sink

func (b both) Expect(tables int)                 { b[0].Expect(tables); b[1].Expect(tables) }
func (b both) Table(o analyzer.Observation)      { b[0].Table(o); b[1].Table(o) }
func (b both) Skip(table report.Skipped)         { b[0].Skip(table); b[1].Skip(table) }
func (b both) Fail(failure report.Failure)       { b[0].Fail(failure); b[1].Fail(failure) }
func (b both) Listed(scope report.Scope)         { b[0].Listed(scope); b[1].Listed(scope) }
func (b both) Meter(used report.Metering)        { b[0].Meter(used); b[1].Meter(used) }
func (b both) Note(note string)                  { b[0].Note(note); b[1].Note(note) }
func (b both) Own(plans advice.AccountPlans)     { b[0].Own(plans); b[1].Own(plans) }
func (b both) Background(o analyzer.Observation) { b[0].Background(o); b[1].Background(o) }
