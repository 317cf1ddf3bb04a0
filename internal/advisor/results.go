package advisor

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"tablefit/internal/delivery/state"
	"tablefit/internal/followup"
	"tablefit/internal/report"
	"tablefit/internal/source/demo"
)

// ledgerShare is the part of the time left that the ledger may take, so that a hung S3 holds up no digest.
const ledgerShare = 8

// following is the earlier advice that one invocation compares tables with.
type following struct {
	earlier followup.Earlier
	// stored is nil in a run that keeps no state, and when err says why the ledger could not be read.
	stored *state.Followed
	err    error
}

// follow reads the ledger, for a run of the deployed settings alone. It adds what the fleet's topics
// were sent while the ledger could not be kept, or before there was one.
func (a Advisor) follow(ctx context.Context, p plan) following {
	if p.demo {
		return following{earlier: demo.Earlier(p.now)}
	}
	topic, err := arn.Parse(p.delivery.TextTopic)
	if p.oneOff || p.dryRun || p.delivery.Bucket == "" || err != nil {
		return following{}
	}
	ctx, cancel := withinLedgerShare(ctx)
	defer cancel()
	config := a.AWS
	if config.Region == "" {
		config.Region = topic.Region
	}
	store := state.New(config, p.delivery.Bucket)
	stored, err := store.Followed(ctx)
	for _, name := range []string{p.delivery.TextTopic, p.delivery.JSONTopic, p.delivery.ChatTopic} {
		if topic, notARN := arn.Parse(name); notARN == nil && err == nil {
			sent, unread := store.Sent(ctx, topic, "")
			// Delivery reports a record that cannot be read. It must not stop a ledger that is being kept.
			if stored.Ledger = stored.With(sent.History); stored.ScannedAt.IsZero() {
				err = unread
			}
		}
	}
	if err != nil {
		a.Log.Warn("earlier advice not read", "error", err)
		return following{err: fmt.Errorf("earlier advice was not followed up: %w", err)}
	}
	return following{earlier: stored.Earlier(), stored: &stored}
}

// catchUp stores the ledger for a tick whose digest went out without it. It sends nothing.
func (a Advisor) catchUp(ctx context.Context, p plan, produce producer) error {
	followed := a.follow(ctx, p)
	if followed.stored == nil || !followed.stored.ScannedAt.Before(p.scheduledTime) ||
		p.scheduledTime.After(p.now) {
		return followed.err
	}
	result, err := produce(followed.earlier)
	if err != nil {
		return err
	}
	return a.keepResults(ctx, followed, &result)
}

// keepResults gives a report its running total, and stores the ledger.
func (a Advisor) keepResults(ctx context.Context, f following, result *report.Report) error {
	if f.stored == nil {
		if f.err != nil {
			result.Notes = append(result.Notes, "Results are missing, because "+f.err.Error()+".")
		}
		return f.err
	}
	next := f.stored.Update(result)
	// A split run can end after a later one. A stored time in the future is no evidence of that.
	last := f.stored.ScannedAt
	if last.After(result.GeneratedAt) && !last.After(a.Now()) {
		return nil
	}
	ctx, cancel := withinLedgerShare(ctx)
	defer cancel()
	return f.stored.Replace(ctx, next)
}

func withinLedgerShare(ctx context.Context) (context.Context, context.CancelFunc) {
	if deadline, limited := ctx.Deadline(); limited {
		return context.WithTimeout(ctx, time.Until(deadline)/ledgerShare)
	}
	return context.WithCancel(ctx)
}
