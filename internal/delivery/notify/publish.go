package notify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"tablefit/human"
	"tablefit/internal/delivery/digest"
	"tablefit/internal/delivery/history"
	"tablefit/internal/delivery/news"
	"tablefit/internal/delivery/state"
	"tablefit/internal/report"
)

// sendingTime is enough for a slow SNS, and then to record what it accepted.
const sendingTime = publishTimeout + 10*time.Second

const nobodySubscribed = "Nobody gets the digest or the alarms: no topic has a confirmed subscriber. " +
	"Confirm the email from AWS, or deploy with Email or a Slack parameter."

// outgoing is one topic's digest, and how its delivery went.
type outgoing struct {
	topic  topic
	digest digest.Digest
	due    bool

	subscribers subscribers
	// stored is nil unless the topic's history was read, and so may be replaced by next.
	stored *state.Sent
	next   history.History

	sent bool
	err  error
}

func (m *outgoing) isOwed() bool {
	return m.due && !m.sent
}

// storedReport is where the full report is, or why it could not be stored.
type storedReport struct {
	location digest.FullReport
	err      error
}

// Publish stores the full report, and sends each topic what it has not been told yet.
// A topic's digest is recorded only after SNS has accepted it, and only if someone could receive it.
//
// Whatever fails, everything that can be sent is sent, and the error lists the failures.
// Return it, so that the alarm is raised and Lambda tries the topics that are left.
func (r *Run) Publish(ctx context.Context, result report.Report) (Receipt, error) {
	r.failed = result.Failed()
	scan := news.ScanOf(result)
	preparing, cancel := leavingTimeToSend(ctx)
	defer cancel()
	var (
		messages []*outgoing
		full     storedReport
		group    sync.WaitGroup
	)
	group.Go(func() { full.location, full.err = r.storeReport(preparing, result) })
	for _, to := range r.notifier.topics {
		if !to.forGroups && r.isPending(to) {
			m := &outgoing{topic: to}
			messages = append(messages, m)
			group.Go(func() {
				m.subscribers = r.notifier.subscribersOf(preparing, to)
				r.prepare(preparing, m, scan)
			})
		}
	}
	group.Wait()
	if r.lostLease(ctx) {
		return Receipt{},
			fmt.Errorf("this run's lease expired, so it sent nothing and should be tried again: %w", state.ErrHeld)
	}
	for _, m := range messages {
		group.Go(func() { r.deliver(ctx, m, full) })
	}
	group.Wait()

	receipt, err := receiptOf(messages)
	receipt.Report = full.location
	if len(receipt.NoSubscriber) == r.notifier.fleetTopics() {
		receipt.Warnings = append(receipt.Warnings, nobodySubscribed)
	}
	failures := []error{r.leaseErr, full.err, err}
	// The groups come last, so that however many there are, they cannot hold up the fleet's digest.
	for _, to := range r.notifier.topics {
		if to.forGroups && r.isPending(to) {
			more, err := r.publishGroups(ctx, to, scan, full)
			receipt.add(more)
			failures = append(failures, err)
		}
	}
	return receipt, errors.Join(failures...)
}

func receiptOf(messages []*outgoing) (Receipt, error) {
	var (
		receipt  Receipt
		failures []error
	)
	for _, m := range messages {
		failures = append(failures, m.err)
		if m.sent {
			receipt.Sent = append(receipt.Sent, m.topic.String())
		} else if !m.due {
			receipt.Quiet = append(receipt.Quiet, m.topic.String())
		}
		if m.subscribers.none() {
			receipt.NoSubscriber = append(receipt.NoSubscriber, m.topic.String())
		} else if err := m.subscribers.err; err != nil {
			receipt.Warnings = append(receipt.Warnings,
				"A digest counts as sent, though nobody may get it: "+err.Error())
		}
	}
	receipt.Warnings = slices.Compact(receipt.Warnings)
	return receipt, errors.Join(failures...)
}

// leavingTimeToSend bounds rendering and the work in S3, so that there is always time left for SNS.
func leavingTimeToSend(ctx context.Context) (context.Context, context.CancelFunc) {
	if deadline, limited := ctx.Deadline(); limited {
		return context.WithDeadline(ctx, deadline.Add(-min(time.Until(deadline)/2, sendingTime)))
	}
	return context.WithCancel(ctx)
}

// lostLease reports whether another run is known to have taken the lease.
func (r *Run) lostLease(ctx context.Context) bool {
	ctx, cancel := leavingTimeToSend(ctx)
	defer cancel()
	return r.lease != nil && errors.Is(r.lease.Renew(ctx), state.ErrHeld)
}

func (r *Run) storeReport(ctx context.Context, result report.Report) (digest.FullReport, error) {
	store := r.notifier.store
	if store == nil || result.Demo {
		return digest.FullReport{}, nil
	}
	html := func(w io.Writer) error { return r.notifier.html(w, result) }
	stack := r.notifier.topics[0].arn
	saved, err := store.SaveReport(ctx, r.nameOf(result), stack.Partition, result.WriteJSON, html)
	if err != nil {
		return digest.FullReport{}, err
	}
	return digest.FullReport{JSON: saved.JSON, HTML: saved.HTML, Link: saved.Link, Account: stack.AccountID}, nil
}

// nameOf is the folder of a run's reports.
func (r *Run) nameOf(result report.Report) string {
	if r.oneOff {
		return human.Stamp(result.GeneratedAt) + "-one-off"
	}
	return human.Stamp(result.GeneratedAt)
}

func (r *Run) prepare(ctx context.Context, m *outgoing, result news.Scan) {
	if !r.remembers() {
		m.digest, m.due = result.Since(history.History{}, m.topic.group).Digest, true
		return
	}
	stored, err := r.notifier.store.Sent(ctx, m.topic.arn, m.topic.group)
	if err != nil {
		m.digest, m.due, m.err = result.Since(history.History{}, m.topic.group).Digest, true, err
		m.digest.Warn("The record of earlier digests could not be read, so this one may repeat them", err)
		return
	}
	// A scan that ended before it took the lease can be older than the last one delivered.
	// A stored time in the future is no such evidence, and must not silence later runs.
	if last := stored.ScannedAt; last.After(result.GeneratedAt) && !last.After(r.notifier.now()) {
		return
	}
	m.subscribers = m.subscribers.asLastKnown(stored.Subscribers)
	if m.subscribers.joinedSince(stored.Subscribers) {
		stored.History = dueForReminder(stored.History)
	}
	if m.subscribers.err == nil {
		stored.Subscribers = m.subscribers.arns
	}
	update := result.Since(stored.History, m.topic.group)
	m.digest, m.due, m.next, m.stored = update.Digest, update.Due, update.History, &stored
	if m.subscribers.none() {
		m.next = stored.History
	}
}

// deliver sends a digest if it is due, records that, and adds what failed to the message's error.
func (r *Run) deliver(ctx context.Context, m *outgoing, full storedReport) {
	m.digest.FullReport = full.location
	if full.err != nil {
		m.digest.Warn("The full report could not be stored", full.err)
		// Advice that this digest only counts can be read nowhere, so it is not recorded as sent.
		m.stored = nil
	}
	if m.due {
		if err := r.notifier.send(ctx, m.topic, m.digest); err != nil {
			m.err = errors.Join(m.err, err)
			return
		}
		m.sent = true
	}
	if m.stored != nil {
		m.err = errors.Join(m.err, m.stored.Replace(ctx, m.next))
	}
	// The tick is recorded even if the history was not, so that retries do not repeat it. Records
	// are written one at a time, so a quiet group, which has nothing to repeat, gets none.
	if m.sent || m.topic.group == "" {
		m.err = errors.Join(m.err, r.record(ctx, m.topic))
	}
}
