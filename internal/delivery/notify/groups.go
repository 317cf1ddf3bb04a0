package notify

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"tablefit/internal/delivery/news"
	"tablefit/internal/delivery/state"
	"tablefit/internal/report"
)

// groupsAtOnce keeps a few hundred groups to seconds, and under the lowest of SNS's regional rates.
const groupsAtOnce = 8

// publishGroups sends each group's digest to a topic for groups. The tick is recorded for the
// topic only when no group is owed its digest, and until then for each group that has had it.
func (r *Run) publishGroups(ctx context.Context, to topic, result news.Scan, full storedReport) (Receipt, error) {
	all := r.notifier.subscribersOf(ctx, to)
	if all.none() {
		return Receipt{NoSubscriber: []string{to.String()}}, r.record(ctx, to)
	}
	filters, warnings := r.notifier.filtersOf(ctx, to, all)
	var (
		roster    state.Sent
		rosterErr error
	)
	if r.remembers() {
		reading, cancel := leavingTimeToSend(ctx)
		defer cancel()
		roster, rosterErr = r.notifier.store.Sent(reading, to.arn, "")
	}

	var messages []*outgoing
	var workers errgroup.Group
	workers.SetLimit(groupsAtOnce)
	for _, to.group = range groupsToTell(result.Report, roster.Groups) {
		if !r.isPending(to) {
			continue
		}
		m := &outgoing{topic: to, subscribers: all.hearing(to.group, filters)}
		messages = append(messages, m)
		workers.Go(func() error {
			reading, cancel := leavingTimeToSend(ctx)
			defer cancel()
			r.prepare(reading, m, result)
			r.deliver(ctx, m, r.withOwnPage(reading, m, result.Report, full))
			return nil
		})
	}
	_ = workers.Wait() // Each message keeps its own error, so that one cannot stop another.
	to.group = ""

	receipt, err := receiptOf(messages)
	receipt.Warnings = append(receipt.Warnings, warnings...)
	if r.remembers() && rosterErr == nil {
		// A group without tables is forgotten once it has been told of that by a complete scan.
		if result.Complete() && err == nil && full.err == nil {
			roster.Groups = nil
		}
		roster.Groups = groupsToTell(result.Report, roster.Groups)
		rosterErr = roster.Replace(ctx, roster.History)
	}
	if !slices.ContainsFunc(messages, (*outgoing).isOwed) {
		err = errors.Join(err, r.record(ctx, to))
	}
	return receipt, errors.Join(err, rosterErr)
}

// withOwnPage leads a group's readers to a page of their tables alone, or failing that to the fleet's.
func (r *Run) withOwnPage(ctx context.Context, m *outgoing, result report.Report, full storedReport) storedReport {
	if !m.due || m.subscribers.none() || full.location.HTML == "" {
		return full
	}
	html := func(w io.Writer) error { return r.notifier.html(w, result.OfGroup(m.topic.group)) }
	page, err := r.notifier.store.SavePage(ctx, r.nameOf(result), m.topic.group, m.topic.arn.Partition, html)
	if err != nil {
		m.digest.Warn("This group's page could not be stored, so the link leads to the whole fleet's", err)
		return full
	}
	full.location.HTML, full.location.Link = page.HTML, page.Link
	return full
}

// groupsToTell are the report's groups, and the former ones that it lacks. Their tables may be
// gone or unreadable, and silence would pass for a quiet week.
func groupsToTell(result report.Report, former []string) []string {
	var names []string
	present := map[string]bool{report.UnknownGroup: true}
	for _, group := range result.Groups {
		names, present[strings.ToLower(group.Name)] = append(names, group.Name), true
	}
	for _, name := range former {
		if !present[strings.ToLower(name)] {
			names = append(names, name)
		}
	}
	return names
}
