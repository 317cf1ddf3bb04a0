// Package news compares a report with what a topic was sent before, and puts what is new into
// a digest. It does no I/O.
package news

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/delivery/digest"
	"tablefit/internal/delivery/history"
	"tablefit/internal/output/describe"
	"tablefit/internal/output/outline"
	"tablefit/internal/report"
)

const (
	week = 7 * 24 * time.Hour
	// timingMargin allows for a run that starts earlier or later in its day than another.
	timingMargin = 12 * time.Hour
	// remindAfter is four weeks, so that a monthly schedule gets a reminder in February too.
	remindAfter = 4*week - timingMargin
)

// Update is what a report means to one topic.
type Update struct {
	Digest digest.Digest
	// Due is false if the digest holds nothing worth a message.
	Due bool
	// History replaces the topic's history: once SNS has the digest, or at once if none is due.
	History history.History
}

// Scan is a finished report, indexed once for all its topics and groups.
type Scan struct {
	report.Report
	names  describe.Names
	extent extent
}

// ScanOf indexes a finished report.
func ScanOf(r report.Report) Scan {
	return Scan{Report: r, names: describe.NamesIn(r), extent: extentOf(r)}
}

// Since compares the report, or one group's part of it, with what its readers were told before. It takes
// the whole report to tell a table that is gone from one that has left the group.
func (whole Scan) Since(sent history.History, group string) Update {
	r := whole.Report
	if group != "" {
		r = whole.OfGroup(group)
	}
	c := comparison{
		now: r.GeneratedAt, names: whole.names, extent: whole.extent,
		open: map[analyzer.TableID]history.Advice{}, commitments: slices.Clone(sent.Commitments),
	}
	c.message = newDigest(r, c.names)
	for _, advised := range sent.Open {
		switch {
		case c.extent.isGone(advised.TableID):
			c.close(advised, digest.Gone)
		case c.extent.hasLeft(r.Group, advised.TableID):
			c.close(advised, digest.Moved)
		default:
			c.open[advised.TableID] = advised
		}
	}
	var unchanged []advice.Recommendation
	for _, table := range worstRisksFirst(r) {
		if table = withoutSnoozedNotices(table); c.compare(table) {
			unchanged = append(unchanged, table)
		}
	}
	// When one reminder is due, all open advice is repeated with it. Otherwise each table's
	// reminder would come in a different week.
	remind := c.commitmentOverdue(r) || slices.ContainsFunc(unchanged, func(table advice.Recommendation) bool {
		return awaitsOwner(table) && c.overdue(c.open[table.TableID].SentAt)
	})
	c.compareCommitments(r, remind)
	c.setbacks = c.compareSetbacks(sent.Setbacks, r)
	calls := lastCalls(r.PeakPlan, c.now)
	for _, table := range unchanged {
		if remind || c.open[table.TableID].SentAt.Before(calls[table.TableID]) {
			c.announce(table, digest.Reminder)
		} else {
			c.leaveOpen(table)
		}
	}
	return c.finish(sent, coverageOf(r))
}

// awaitsOwner is false for a table with only a hold or an accepted risk, which are not worth a reminder of their own.
func awaitsOwner(table advice.Recommendation) bool {
	return table.Verdict == advice.Change || slices.ContainsFunc(table.Findings, func(f advice.Finding) bool {
		return f.Severity != advice.Info && !f.IsAcceptedRisk()
	})
}

// worstRisksFirst ranks risks as the report's screen does. The report itself has them first, by saving.
func worstRisksFirst(r report.Report) []advice.Recommendation {
	tables := slices.Clone(r.Tables)
	slices.SortStableFunc(tables[:r.Totals.AtRisk], outline.MorePressing)
	return tables
}

// Everything is the digest for a reader who has been told nothing.
func Everything(r report.Report) digest.Digest {
	return ScanOf(r).Since(history.History{}, "").Digest
}

// comparison carries a digest and the next history while they are put together.
type comparison struct {
	now         time.Time
	names       describe.Names
	extent      extent
	open        map[analyzer.TableID]history.Advice
	commitments []history.Commitment
	setbacks    []history.Setback
	message     digest.Digest
}

// compare closes and announces a table's advice as needed, and reports whether it has advice
// that stands as it was sent.
func (c *comparison) compare(table advice.Recommendation) (unchanged bool) {
	advised := history.AdviceOf(table, c.now)
	sent, known := c.open[table.TableID]
	if known && table.Snoozed() && sent.Change != nil && !sent.Change.AppliedTo(table) {
		// The change is forgotten without a word, so that it is news again when the snooze ends.
		sent.Change, sent.Action, sent.SavingUSD = nil, advised.Action, 0
		c.open[table.TableID] = sent
	}
	if known && c.extent.readInFull(table) {
		sent = c.closeEnded(sent, advised, table)
		c.open[table.TableID] = sent
		if sent.Empty() || advised.Empty() {
			known = false
			delete(c.open, table.TableID)
		}
	}
	switch {
	case advised.Empty():
	case !known:
		c.announce(table, digest.New)
	case advised.DiffersFrom(sent):
		c.announce(table, digest.Changed)
	default:
		return true
	}
	return false
}

// withoutSnoozedNotices drops waste and what is withheld, which are saving advice too.
func withoutSnoozedNotices(table advice.Recommendation) advice.Recommendation {
	if table.Snooze != nil {
		table.Waste, table.WithheldUSD, table.Hold = nil, 0, nil
		table.Findings = slices.DeleteFunc(slices.Clone(table.Findings), func(f advice.Finding) bool {
			return f.Kind == advice.KindIdle && f.Severity != advice.Risk
		})
	}
	return table
}

// closeEnded closes the part of the sent advice that has ended, and returns the rest.
func (c *comparison) closeEnded(sent, now history.Advice, table advice.Recommendation) history.Advice {
	switch {
	case sent.Change != nil && sent.Change.AppliedTo(table):
		c.close(sent, digest.Applied)
		sent.Change, sent.Action, sent.SavingUSD = nil, now.Action, 0
	case sent.Change != nil && now.Change == nil:
		c.close(sent, digest.NoLongerNeeded)
		sent.Change, sent.Action, sent.SavingUSD = nil, now.Action, 0
	case sent.Change != nil:
		// The change still stands, and the advice closes with it.
	case sent.Prewarmed(table.Current) && !now.WantsPrewarming():
		c.close(sent, digest.Applied)
		sent.Findings = slices.DeleteFunc(slices.Clone(sent.Findings), func(finding history.Finding) bool {
			return finding.WarmTarget > 0
		})
	case sent.AtRisk() && !now.AtRisk() && !slices.ContainsFunc(table.Findings, advice.Finding.IsAcceptedRisk):
		c.close(sent, digest.RiskPassed)
	}
	return sent.WithoutPastRisks(now)
}

func (c *comparison) close(sent history.Advice, outcome digest.Outcome) {
	c.message.Closed = append(c.message.Closed, digest.Closed{
		TableID: sent.TableID, Label: label(c.names.Of(sent.TableID)), Outcome: outcome, Action: sent.Action,
		SavingUSD: sent.SavingUSD,
	})
}

func (c *comparison) announce(table advice.Recommendation, status digest.Status) {
	advised := history.AdviceOf(table, c.now)
	if sent, known := c.open[table.TableID]; known {
		advised.OpenSince = sent.OpenSince
		if !c.extent.readInFull(table) {
			advised = advised.MergedWith(sent)
		}
	}
	c.open[table.TableID] = advised
	item := newItem(table, label(c.names.Of(table.TableID)), status, advised.OpenSince)
	item.WaitsFor = c.extent.groupsBefore(table)
	c.message.Tables = append(c.message.Tables, item)
}

// leaveOpen counts advice that is not repeated.
func (c *comparison) leaveOpen(table advice.Recommendation) {
	open := &c.message.StillOpen
	open.Tables++
	if table.Saving() > 0 {
		open.Savings++
		open.SavingUSD = human.Cents(open.SavingUSD + human.Cents(table.Saving()))
	}
	if table.AtRisk() {
		open.AtRisk++
		if len(open.Examples) < maxExamples {
			open.Examples = append(open.Examples, label(c.names.Of(table.TableID)))
		}
	}
}

func (c *comparison) overdue(sentAt time.Time) bool {
	return c.now.Sub(sentAt) >= remindAfter
}

func coverageOf(r report.Report) history.Coverage {
	switch {
	case !r.Complete():
		return history.PartlyRead
	case len(r.Tables) == 0:
		return history.NoTables
	default:
		return history.AllRead
	}
}

func (c *comparison) finish(before history.History, coverage history.Coverage) Update {
	d := c.message
	// Within a group, news stays ahead of reminders, so that it is the last to be cut.
	slices.SortStableFunc(d.Tables, func(a, b digest.Item) int {
		return cmp.Compare(slices.Index(report.Headings, a.Group), slices.Index(report.Headings, b.Group))
	})
	slices.SortStableFunc(d.Closed, func(a, b digest.Closed) int {
		return cmp.Compare(slices.Index(outcomes, a.Outcome), slices.Index(outcomes, b.Outcome))
	})
	d.Severity = severityOf(d)
	if before.Coverage != "" {
		d.News = summaryOf(d, before.Coverage == history.PartlyRead && d.Complete)
	}
	due := len(d.Setbacks)+len(d.Tables)+len(d.Closed)+len(d.Commitments) > 0 || coverage != before.Coverage ||
		coverage == history.PartlyRead ||
		(coverage == history.NoTables && c.overdue(before.SentAt))

	d.MoreCommitments = max(len(d.Commitments)-maxCommitments, 0)
	d.Commitments = d.Commitments[:len(d.Commitments)-d.MoreCommitments]

	after := history.History{
		ScannedAt: c.now, SentAt: before.SentAt, Coverage: coverage, Commitments: c.commitments, Setbacks: c.setbacks,
	}
	after.Open = slices.SortedFunc(maps.Values(c.open), func(a, b history.Advice) int { return a.Compare(b.TableID) })
	if due {
		after.SentAt = c.now
	}
	return Update{Digest: d, Due: due, History: after}
}

var outcomes = []digest.Outcome{digest.Applied, digest.NoLongerNeeded, digest.RiskPassed, digest.Gone, digest.Moved}

// summaryOf says in a few words of ASCII what a digest adds to the last one.
func summaryOf(d digest.Digest, recovered bool) string {
	statuses, ends := map[digest.Status]int{}, map[digest.Outcome]int{}
	for _, item := range d.Tables {
		statuses[item.Status]++
	}
	for _, commitment := range d.Commitments {
		statuses[commitment.Status]++
	}
	for _, closed := range d.Closed {
		ends[closed.Outcome]++
	}
	var parts human.Tally
	parts.Add(len(d.Setbacks)+d.MoreSetbacks, "throttled after advice")
	parts.Add(statuses[digest.New], "new")
	parts.Add(statuses[digest.Changed], "changed")
	parts.Add(ends[digest.Applied], "applied")
	parts.Add(len(d.Closed)-ends[digest.Applied]+statuses[digest.Withdrawn], "closed")
	if statuses[digest.Reminder] > 0 {
		parts = append(parts, "reminder")
	}
	if recovered {
		parts = append(parts, "scan complete again")
	}
	return strings.Join(parts, ", ")
}
