// Package scan is the one pipeline behind the command line and the Lambda: a source's
// observations go in, and a report comes out.
package scan

import (
	"context"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/config/owner"
	"tablefit/internal/followup"
	"tablefit/internal/report"
	"tablefit/recommender"
	"tablefit/recommender/fleet"
)

// Source yields observations: AWS, files, a snapshot or the demo fleet.
type Source interface {
	// Observe hands everything in scope to the sink. What cannot be read goes to the sink
	// as well; an error means that the run as a whole failed or was cancelled.
	Observe(ctx context.Context, sink Sink) error
}

// Sink receives what a source finds. Its methods may be called concurrently.
type Sink interface {
	// Expect announces that this many more tables will be passed to Table.
	Expect(tables int)
	// Table takes one table, readable or not, and keeps none of its series. It works out
	// the advice before it returns, so a source gets parallelism by calling it in parallel.
	Table(observation analyzer.Observation)
	Skip(table report.Skipped)
	// Background takes a table that a filter hides. It shares the quota and the commitments all the same.
	Background(observation analyzer.Observation)
	// Own records an account's Savings Plans, or that they could not be read.
	Own(plans advice.AccountPlans)
	// Fail records a scope that could not be listed.
	Fail(failure report.Failure)
	// Listed records a scope whose tables were all found.
	Listed(scope report.Scope)
	// Meter adds to what the run has asked of CloudWatch.
	Meter(used report.Metering)
	Note(note string)
}

// Screen is a Sink that can tell from a table's hours that its minutes need not be read. A sink that wraps
// one and has a use of its own for the minutes, such as a snapshot, is not one itself, and so gets them all.
type Screen interface {
	// NeedsMinutes takes an observation that was read ByHour. It may be called concurrently.
	NeedsMinutes(observation analyzer.Observation) bool
}

// Options configure a run.
type Options struct {
	// Request applies to every table, except where a table's tags say otherwise.
	Request  recommender.Request
	Prices   recommender.PriceBook
	Holdings fleet.Holdings
	Now      time.Time
	Demo     bool
	// GroupBy is account, region, the key of a tag, or empty.
	GroupBy string
	// Filter is the one that the source applies.
	Filter owner.Filter
	// Earlier, if set, is advice to compare the tables with. Collect and Merge both need it.
	Earlier followup.Earlier
	// Advise, if set, stands in for explain.Advise. It may be called concurrently.
	Advise func(analyzer.Observation, recommender.Request, recommender.PriceBook) advice.Recommendation
	// Progress, if set, is called after each table, by one goroutine at a time.
	Progress func(done, expected int)
	// LateNotes, if set, gives notes that are known only once every table has been advised
	// on, such as which live prices were missing.
	LateNotes func() []string
}

// Run observes a source and returns the finished report.
func Run(ctx context.Context, source Source, options Options) (report.Report, error) {
	partial, err := Collect(ctx, source, options)
	if err != nil {
		return report.Report{}, err
	}
	return Merge([]report.Report{partial}, options)
}

// Collect advises on each of a source's tables, but leaves what needs the whole fleet to
// Merge. A run that is split among workers calls it once for each.
func Collect(ctx context.Context, source Source, options Options) (report.Report, error) {
	sink := &collector{options: options}
	if err := source.Observe(ctx, sink); err != nil {
		return report.Report{}, err
	}
	if options.LateNotes != nil {
		sink.report.Notes = append(sink.report.Notes, options.LateNotes()...)
	}
	return sink.report, nil
}
