package followup

import (
	"maps"
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/delivery/history"
	"tablefit/internal/report"
)

const (
	// supersededFor outlasts the four weeks between reminders, in which an owner may act on an older digest.
	supersededFor = 5 * analyzer.Week
	// unseenFor ends the advice on a table that has left the scan for good.
	unseenFor = 52 * analyzer.Week
)

// Ledger is the advice that the Lambda function follows. Each change's saving is stored with the hour
// that it reaches, so a run that is repeated, or whose window overlaps another's, counts no hour twice.
type Ledger struct {
	ScannedAt time.Time `json:"scanned_at"`
	// EndedUSD is what the changes that are no longer followed had saved.
	EndedUSD float64  `json:"ended_usd,omitempty"`
	Advice   []Advice `json:"advice,omitempty"`
}

// With adds the changes that a topic has been sent since the ledger was last stored.
func (l Ledger) With(sent history.History) Ledger {
	held := Of(l.Advice...)
	l.Advice = slices.Clip(l.Advice)
	for _, open := range sent.Open {
		repeated := func(advised Advice) bool { return !advised.applied() && open.Change.Repeats(advised.Change) }
		if open.Change == nil || !open.SentAt.After(l.ScannedAt) || slices.ContainsFunc(held[open.TableID], repeated) {
			continue
		}
		advice := Advice{
			TableID: open.TableID, AdvisedAt: open.SentAt, SeenAt: open.SentAt, Action: open.Action,
			PromisedUSD: open.SavingUSD, Change: *open.Change,
		}
		advice.Before, advice.ScheduleUnknown = open.Change.From.Restored()
		l.Advice = append(l.Advice, advice)
	}
	return l
}

// Earlier is nil until there has been advice.
func (l Ledger) Earlier() Earlier {
	if len(l.Advice) == 0 && l.EndedUSD == 0 {
		return nil
	}
	return Of(l.Advice...)
}

// RunningUSD is all that applied advice has saved.
func (l Ledger) RunningUSD() float64 {
	return human.Cents(l.EndedUSD + savedBy(l.Advice))
}

func savedBy(all []Advice) (usd float64) {
	for _, advice := range all {
		if realised := advice.SoFar.Realised; realised != nil {
			usd += realised.USD
		}
	}
	return usd
}

// Update enters a report's results and advice in the ledger, and the running total in the report.
func (l Ledger) Update(r *report.Report) Ledger {
	next, followed := Ledger{ScannedAt: r.GeneratedAt, EndedUSD: l.EndedUSD}, Of(l.Advice...)
	results := map[analyzer.TableID]report.Result{}
	for _, result := range r.Results {
		results[result.TableID] = result
	}
	for id, all := range followed {
		result, compared := results[id]
		if !compared && r.GeneratedAt.Sub(all[len(all)-1].SeenAt) < unseenFor {
			continue
		}
		followed[id] = nil
		for _, advised := range all {
			switch {
			case result.Status == report.Applied && advised.AdvisedAt.Equal(result.AdvisedAt):
				advised.SoFar, advised.SeenAt, advised.Group = result.Payoff, r.GeneratedAt, result.Group
				followed[id] = []Advice{advised}
			case advised.applied():
				next.EndedUSD = human.Cents(next.EndedUSD + savedBy([]Advice{advised}))
			case compared && result.Status != report.Gone:
				followed[id] = append(followed[id], advised)
			}
		}
	}
	for _, table := range r.Tables {
		_, compared := results[table.TableID]
		if table.Verdict != advice.Unknown && (compared || len(followed[table.TableID]) == 0) {
			followed[table.TableID] = renewed(followed[table.TableID], table, r.GeneratedAt)
		}
	}
	for _, id := range slices.SortedFunc(maps.Keys(followed), analyzer.TableID.Compare) {
		next.Advice = append(next.Advice, followed[id]...)
	}
	if totals := r.ResultTotals; totals != nil {
		totals.RunningUSD = next.RunningUSD()
		totals.EndedUSD = human.Cents(totals.RunningUSD - totals.RealisedUSD)
	}
	return next
}

// renewed keeps the advice that an owner may still act on, and adds today's unless it repeats any.
func renewed(all []Advice, table advice.Recommendation, now time.Time) []Advice {
	var kept []Advice
	today, isNew := AdviceOf(table, now), table.Verdict == advice.Change
	for _, advised := range all {
		repeated := isNew && !advised.applied() && today.Change.Repeats(advised.Change)
		stands := advised.Change.StartsFrom(table.Current) && !advised.Change.AppliedTo(table) &&
			(repeated || now.Sub(advised.AdvisedAt) < supersededFor)
		if !advised.applied() && !stands {
			continue
		}
		if !advised.applied() {
			advised.Before, advised.ScheduleUnknown = table.Current, false
		}
		if repeated {
			// The saving moves with the traffic, and the promise is the last one made.
			advised.PromisedUSD, advised.AlreadyPaid, isNew = today.PromisedUSD, today.AlreadyPaid, false
		}
		advised.SeenAt, advised.Group = now, table.Group
		kept = append(kept, advised)
	}
	if isNew {
		kept = append(kept, today)
	}
	return kept
}
