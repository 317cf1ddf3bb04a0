// Package awssource observes live DynamoDB and Keyspaces tables through the AWS SDK.
//
// A scan discovers the tables of each account, region and service, cuts them into batches,
// and reads each batch's metrics in steps: hours for every series, then minutes and 5-minute sums
// for the tables that cost enough to matter.
package awssource

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"golang.org/x/time/rate"

	"tablefit/internal/config"
	"tablefit/internal/report"
	"tablefit/internal/scan"
)

// The caller keeps a fifth of the time to its deadline, up to a minute, for publishing.
const (
	reserveShare = 5
	mostReserve  = time.Minute
)

var errOutOfTime = errors.New("the scan ran out of time")

// Source is a scan.Source over AWS.
type Source struct {
	config   aws.Config
	settings config.Source
	now      time.Time
	timeouts timeouts
	// pointsPerSecond is the whole of CloudWatch's quota in one account and region.
	pointsPerSecond   float64
	logCallsPerSecond rate.Limit
	hotKeys           bool
	// denials is set only in the copy that a run has.
	denials    *Denials
	listOwners OwnerLister
}

// New returns a source that reads with the given credentials. It makes no call. The settings
// are those that package config has checked. Every worker of one run needs the same now.
func New(awsConfig aws.Config, settings config.Source, now time.Time) *Source {
	if len(settings.Regions) == 0 {
		settings.Regions = []string{awsConfig.Region}
	}
	return &Source{
		config: withConnectionPool(awsConfig), settings: settings, now: now.UTC(),
		timeouts: defaultTimeouts, pointsPerSecond: quotaPointsPerSecond, logCallsPerSecond: logCallsPerSecond,
	}
}

// Observe hands every table in scope to the sink. If the context has a deadline, it takes
// the costliest tables first, stops ahead of the deadline, passes on what it missed as
// failures, and returns nil.
func (s *Source) Observe(ctx context.Context, sink scan.Sink) error {
	working, stop := aheadOfDeadline(ctx)
	defer stop()
	caller, err := s.identify(working)
	if err != nil {
		return cancelledOr(ctx, err)
	}
	run := s.newRun(working, caller, sink)
	queues, awaitPlans := run.begin(working)
	run.readQueues(working, queues)
	awaitPlans()
	run.noteDenials()
	if err := cancelledOr(ctx, nil); err != nil {
		return err
	}
	for _, queue := range queues {
		run.reportRest(queue)
	}
	return nil
}

// begin gives a queue for each scope, and starts on what belongs to whole accounts.
func (r *run) begin(ctx context.Context) (queues []*queue, wait func()) {
	plan := r.plan(ctx)
	for _, failure := range plan.Failures {
		r.sink.Fail(failure)
	}
	_, hasDeadline := ctx.Deadline()
	for _, shard := range plan.Shards {
		r.noteRegions(shard.Account)
		for _, service := range r.settings.Services {
			scope := report.Scope{Account: shard.Account, Region: shard.Region, Service: service}
			queues = append(queues, &queue{scope: scope, costliestFirst: hasDeadline})
		}
	}
	return queues, r.readPlans(ctx, plan.Shards...)
}

// aheadOfDeadline ends early enough for the caller to publish what was found.
func aheadOfDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, limited := ctx.Deadline()
	if !limited {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, deadline.Add(-min(time.Until(deadline)/reserveShare, mostReserve)))
}

// cancelledOr puts a cancellation ahead of whatever error it may have caused.
func cancelledOr(ctx context.Context, err error) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return fmt.Errorf("the scan was stopped: %w", ctx.Err())
	}
	return err
}
