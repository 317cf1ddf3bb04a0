package report

import (
	"cmp"
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/report/excerpt"
)

// Status is what became of earlier advice.
type Status string

// The statuses.
const (
	Applied          Status = "applied"
	Open             Status = "open"
	ChangedOtherwise Status = "changed-otherwise"
	Gone             Status = "gone"
)

// Result is what became of the earlier advice to change one table.
type Result struct {
	analyzer.TableID
	Group     string    `json:"group,omitempty"`
	Status    Status    `json:"status"`
	AdvisedAt time.Time `json:"advised_at"`
	// Action is the advice in a few words.
	Action string `json:"action"`
	// PromisedUSD is its monthly saving, which is negative where safety cost more.
	PromisedUSD float64 `json:"promised_usd"`
	// Payoff and WayBack, the settings from before, are set only when it was applied.
	advice.Payoff
	WayBack analyzer.Settings `json:"way_back,omitzero"`
}

// ResultTotals add up Results.
type ResultTotals = excerpt.ResultTotals

// ThrottledSinceAdvice are the tables that have throttled since advice was applied, the worst first.
func (r Report) ThrottledSinceAdvice() []Result {
	return slices.DeleteFunc(slices.Clone(r.Results), func(result Result) bool { return !result.Throttled() })
}

// finishResults leaves Results nil in a report that is compared with nothing.
func (r *Report) finishResults() {
	if r.Results == nil && r.ResultTotals == nil {
		return
	}
	r.Results = sorted(r.Results, byConsequence)
	var totals ResultTotals
	if before := r.ResultTotals; before != nil {
		totals.NotCompared, totals.EndedUSD = before.NotCompared, before.EndedUSD
	}
	add := func(sum *float64, dollars float64) { *sum = human.Cents(*sum + human.Cents(dollars)) }
	for _, result := range r.Results {
		switch result.Status {
		case Applied:
			totals.Applied++
			add(&totals.PromisedUSD, result.PromisedUSD)
		case Open:
			totals.Open++
		case ChangedOtherwise:
			totals.ChangedOtherwise++
		case Gone:
			totals.Gone++
		}
		if result.Throttled() {
			totals.Throttled++
		}
		if realised := result.Realised; realised != nil {
			totals.Measured++
			add(&totals.MeasuredPromisedUSD, result.PromisedUSD)
			add(&totals.RealisedMonthlyUSD, realised.MonthlyUSD)
			add(&totals.RealisedUSD, realised.USD)
		}
	}
	totals.RunningUSD = human.Cents(totals.RealisedUSD + totals.EndedUSD)
	r.ResultTotals = &totals
}

// byConsequence puts throttling first, then goes by status and by the size of the promise.
func byConsequence(a, b Result) int {
	harm := func(result Result) int {
		if !result.Throttled() {
			return 0
		}
		return result.Throttling.Events
	}
	order := []Status{Applied, ChangedOtherwise, Gone, Open}
	return cmp.Or(cmp.Compare(harm(b), harm(a)),
		cmp.Compare(slices.Index(order, a.Status), slices.Index(order, b.Status)),
		cmp.Compare(b.PromisedUSD, a.PromisedUSD), a.Compare(b.TableID))
}

// keepResultsOf narrows the results to a group. What has no row belongs to the fleet alone.
func (r *Report) keepResultsOf(group string) {
	all := r.Results
	// The empty slice stays nil only if there was no comparison.
	r.Results, r.ResultTotals = all[:0:0], nil
	for i := range all {
		if all[i].Group == group {
			r.Results = append(r.Results, all[i])
		}
	}
}
