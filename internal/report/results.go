package report

import (
	"cmp"
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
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
	Group  string `json:"group,omitempty"`
	Status Status `json:"status"`
	// AdvisedAt is when the advice was given, and Action is what it was, in a few words.
	AdvisedAt time.Time `json:"advised_at"`
	Action    string    `json:"action"`
	// PromisedUSD is its monthly saving, which is negative where safety cost more.
	PromisedUSD float64 `json:"promised_usd"`
	// Payoff and WayBack, the settings from before, are set only when it was applied.
	advice.Payoff
	// WayBack is the settings from before. It and the fields from AppliedAt on are set only for applied advice.
	WayBack analyzer.Settings `json:"way_back,omitzero"`
}

// ResultTotals add up what became of earlier advice.
type ResultTotals struct {
	// Applied, Open, ChangedOtherwise and Gone count results by status.
	Applied          int `json:"applied"`
	Open             int `json:"open"`
	ChangedOtherwise int `json:"changed_otherwise"`
	Gone             int `json:"gone"`
	// NotCompared counts the tables with earlier advice that were unreadable or left out.
	NotCompared int `json:"not_compared,omitempty"`
	// Throttled and Measured count the applied changes that have throttled since, and whose saving is known.
	Throttled int `json:"throttled"`
	Measured  int `json:"measured"`
	// PromisedUSD is the monthly promise of all applied changes. MeasuredPromisedUSD is that of the
	// measured ones, and so the figure to set against RealisedMonthlyUSD.
	PromisedUSD         float64 `json:"promised_usd"`
	MeasuredPromisedUSD float64 `json:"measured_promised_usd"`
	RealisedMonthlyUSD  float64 `json:"realised_monthly_usd"`
	// RealisedUSD is what the measured changes have saved so far. EndedUSD is what the Lambda function
	// counted earlier for changes that have no figure in this report. RunningUSD is the two together.
	RealisedUSD float64 `json:"realised_usd"`
	EndedUSD    float64 `json:"ended_usd,omitempty"`
	RunningUSD  float64 `json:"running_usd"`
}

// Realised sets the measured saving against its promise, and says so if that is not every applied change's.
func (t ResultTotals) Realised() string {
	text := "Realised " + human.Dollars(t.RealisedMonthlyUSD) + " a month, of " +
		human.Dollars(t.MeasuredPromisedUSD) + " promised"
	if t.Measured < t.Applied {
		text += ", on the " + human.Quantity(t.Measured) + " that could be measured"
	}
	return text + "."
}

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
	for _, result := range r.Results {
		switch result.Status {
		case Applied:
			totals.Applied++
			addCents(&totals.PromisedUSD, result.PromisedUSD)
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
			addCents(&totals.MeasuredPromisedUSD, result.PromisedUSD)
			addCents(&totals.RealisedMonthlyUSD, realised.MonthlyUSD)
			addCents(&totals.RealisedUSD, realised.USD)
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
