// Package followup finds out what became of earlier advice: that of a saved report, or of the ledger that
// the Lambda function keeps.
package followup

import (
	"errors"
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/config/owner"
	"tablefit/internal/delivery/history"
	"tablefit/internal/output/describe"
	"tablefit/internal/report"
	"tablefit/recommender"
	"tablefit/recommender/payoff"
)

// Advice is one change that was advised. It is stored between runs, so a field never changes its name
// or meaning.
type Advice struct {
	analyzer.TableID
	Group     string    `json:"group,omitempty"`
	AdvisedAt time.Time `json:"advised_at"`
	// SeenAt is the last run that compared it with the table.
	SeenAt      time.Time      `json:"seen_at"`
	Action      string         `json:"action"`
	PromisedUSD float64        `json:"promised_usd,omitempty"`
	Change      history.Change `json:"change"`
	// These are the fields of payoff.AppliedChange.
	Before          analyzer.Settings `json:"before"`
	ScheduleUnknown bool              `json:"schedule_unknown,omitempty"`
	AlreadyPaid     float64           `json:"already_paid,omitempty"`
	SoFar           advice.Payoff     `json:"so_far,omitzero"`

	// origin is nil for advice that is not from a saved report.
	origin *origin
}

// AdviceOf takes a table whose verdict is Change.
func AdviceOf(table advice.Recommendation, at time.Time) Advice {
	advised := Advice{
		TableID: table.TableID, Group: table.Group, AdvisedAt: at, SeenAt: at, Action: describe.Action(table),
		PromisedUSD: table.Saving(), Change: history.ChangeOf(table.Current, table.Recommended), Before: table.Current,
	}
	if table.MonthlyUSD != nil {
		advised.AlreadyPaid = table.MonthlyUSD.AlreadyPaid
	}
	return advised
}

func (a Advice) applied() bool {
	return !a.SoFar.AppliedAt.IsZero()
}

func (a Advice) result(status report.Status) report.Result {
	return report.Result{
		TableID: a.TableID, Group: a.Group, Status: status, AdvisedAt: a.AdvisedAt, Action: a.Action,
		PromisedUSD: a.PromisedUSD,
	}
}

// Earlier is each table's advice, oldest first. Only the first can have been applied. A nil Earlier
// compares nothing.
type Earlier map[analyzer.TableID][]Advice

// Of sorts advice by table.
func Of(advice ...Advice) Earlier {
	earlier := Earlier{}
	for _, one := range advice {
		earlier[one.TableID] = append(earlier[one.TableID], one)
	}
	return earlier
}

// Compare says what became of the advice on a table that could be read, if it had any.
func (e Earlier) Compare(
	observation analyzer.Observation, request recommender.Request, book recommender.PriceBook,
) (result report.Result, compared bool) {
	all, settings := e[observation.Table.TableID], observation.Table.Settings
	if len(all) == 0 {
		return report.Result{}, false
	}
	// The newest match stands alone, so that no hour is counted for two changes.
	for _, advice := range slices.Backward(all) {
		if !advice.Change.AppliedIn(settings) {
			continue
		}
		change := payoff.AppliedChange{
			Before: advice.Before, ScheduleUnknown: advice.ScheduleUnknown, OpenAt: advice.SeenAt,
			AlreadyPaid: advice.AlreadyPaid, SoFar: advice.SoFar, WasStalled: advice.Change.PutsAgain,
		}
		if counted := all[0].SoFar.Realised; counted != nil {
			change.CountFrom = counted.To
		}
		var err error
		result = advice.result(report.Applied)
		result.Payoff, result.WayBack, err = payoff.Of(observation, request, book, change)
		if errors.Is(err, payoff.ErrStillStalled) {
			return advice.result(report.Open), true
		}
		return result, err == nil
	}
	if newest := all[len(all)-1]; !all[0].applied() && newest.Change.StartsFrom(settings) {
		return newest.result(report.Open), true
	}
	return all[0].result(report.ChangedOtherwise), true
}

// Conclude adds to a merged report what needs all of it: the tables that are gone, and a count of those
// that were not compared.
func (e Earlier) Conclude(r *report.Report, filter owner.Filter) {
	if e == nil {
		return
	}
	groups, compared := map[analyzer.TableID]string{}, map[analyzer.TableID]bool{}
	for i := range r.Tables {
		groups[r.Tables[i].TableID] = r.Tables[i].Group
	}
	for i := range r.Results {
		result := &r.Results[i]
		result.Group, compared[result.TableID] = groups[result.TableID], true
	}
	r.ResultTotals = &report.ResultTotals{}
	isGone, taken := r.Gone(), wouldTake(*r, filter)
	for id, all := range e {
		switch newest := all[len(all)-1]; {
		case compared[id]:
		case isGone(id) && taken(newest):
			r.Results = append(r.Results, newest.gone(r.GroupBy))
		default:
			r.ResultTotals.NotCompared++
		}
	}
}
