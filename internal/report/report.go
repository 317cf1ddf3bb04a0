// Package report holds the one versioned document that every output is a function of.
package report

import (
	"cmp"
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
)

// Schema is the version of the JSON report. Adding a field does not raise it.
const Schema = 1

// Report is the result of one run.
type Report struct {
	// Schema is the format's version, 1.
	Schema      int       `json:"schema"`
	GeneratedAt time.Time `json:"generated_at"`
	// Demo means that the traffic was generated.
	//
	// Every output says so.
	Demo   bool                 `json:"demo,omitempty"`
	Totals Totals               `json:"totals"`
	Prices []advice.PriceSource `json:"prices"`
	// PeakPlan is nil unless a table has an announced peak.
	PeakPlan *PeakPlan `json:"peak_plan,omitempty"`
	// GroupBy is account, region or the key of a tag. Groups, most tables at risk first, then add up to Totals.
	GroupBy string  `json:"group_by,omitempty"`
	Groups  []Group `json:"groups,omitempty"`
	// Group is set only in the part of a report that is one group's.
	Group string `json:"group,omitempty"`
	// TagFilter is the run's filters on tags, as in "team=search,!temporary".
	//
	// It tells a later run whether it filters as this one did.
	TagFilter string `json:"tag_filter,omitempty"`
	// Results come with --since and from the Lambda function, throttling first. ResultTotals add them up.
	Results      []Result      `json:"results,omitzero"`
	ResultTotals *ResultTotals `json:"result_totals,omitempty"`
	// Tables come in order of urgency: risks, savings by size, unknown, then the rest.
	Tables []advice.Recommendation `json:"tables"`
	// Waste is that of all the tables, the dearest first.
	Waste []advice.Waste `json:"waste"`
	// Commitments are absent when a filter hides tables that were read.
	Commitments []advice.Commitment `json:"commitments,omitempty"`
	// SavingsPlans are those that AWS says are owned, for each account that has any or could not be asked.
	SavingsPlans []advice.AccountPlans `json:"owned_savings_plans,omitempty"`
	// Background are the tables that a filter hides. Only an unmerged report has any.
	Background []advice.Recommendation `json:"-"`
	Skipped    []Skipped               `json:"skipped,omitempty"`
	// Errors is empty only when the scan was complete. Every unknown table is in it.
	Errors []Failure `json:"errors"`
	// Scopes are the accounts, regions and services whose tables were all listed.
	Scopes   []Scope  `json:"scopes,omitempty"`
	Notes    []string `json:"notes,omitempty"`
	Metering Metering `json:"metering,omitzero"`
}

// Skipped is a table that was left out on purpose.
type Skipped struct {
	analyzer.TableID
	Reason string `json:"reason"`
}

// Scope is a part of the fleet. An empty field means all of them.
type Scope struct {
	Account string           `json:"account,omitempty"`
	Region  string           `json:"region,omitempty"`
	Service analyzer.Service `json:"service,omitempty"`
}

// Failure is something that could not be read: one table if Name is set, or else a scope.
type Failure struct {
	Scope
	Name    string `json:"name,omitempty"`
	Message string `json:"message"`
}

// Table identifies what failed. It has no name if a whole scope did.
func (f Failure) Table() analyzer.TableID {
	return analyzer.TableID{Service: f.Service, Account: f.Account, Region: f.Region, Name: f.Name}
}

// Complete reports whether everything in scope was read.
func (r Report) Complete() bool {
	return len(r.Errors) == 0
}

// Finish puts the report in its one canonical order and works out its totals, so that
// the same tables give the same report however they arrived.
func (r *Report) Finish() {
	r.Schema = Schema
	r.Tables = sorted(r.Tables, byUrgency)
	r.Skipped = sorted(r.Skipped, func(a, b Skipped) int { return a.Compare(b.TableID) })
	r.Errors = slices.Compact(sorted(r.Errors, func(a, b Failure) int {
		return cmp.Or(a.compare(b.Scope), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Message, b.Message))
	}))
	r.Scopes = slices.Compact(sorted(r.Scopes, Scope.compare))
	// Several workers may have asked one account. The fullest answer stands.
	r.SavingsPlans = slices.CompactFunc(sorted(r.SavingsPlans, func(a, b advice.AccountPlans) int {
		return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(len(b.Plans), len(a.Plans)))
	}), func(a, b advice.AccountPlans) bool { return a.Account == b.Account })
	r.Notes = slices.Compact(sorted(r.Notes, cmp.Compare))
	r.Prices = slices.Compact(sorted(r.Prices, func(a, b advice.PriceSource) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Date, b.Date))
	}))
	r.Totals, r.Groups, r.Waste = totalsOf(r.Tables), groupsOf(r.Tables), wasteOf(r.Tables)
	r.Totals.Skipped, r.PeakPlan = len(r.Skipped), peakPlanOf(r.Tables, r.GeneratedAt)
	r.finishResults()
}

// sorted never returns nil, so that an empty list is [] in JSON.
func sorted[T any](items []T, compare func(a, b T) int) []T {
	items = append([]T{}, items...)
	slices.SortFunc(items, compare)
	return items
}

func (s Scope) compare(other Scope) int {
	return cmp.Or(cmp.Compare(s.Account, other.Account), cmp.Compare(s.Region, other.Region),
		cmp.Compare(s.Service, other.Service))
}

// Heading is where a table that needs attention is listed.
type Heading string

// The headings.
const (
	Risks   Heading = "risk"
	Savings Heading = "saving"
	Others  Heading = "other"
)

// Headings are in the order that they are read.
var Headings = []Heading{Risks, Savings, Others}

// Title is the heading as people read it.
func (h Heading) Title() string {
	switch h {
	case Risks:
		return "Risks"
	case Savings:
		return "Savings"
	default:
		return "Also worth a look"
	}
}

// HeadingOf says where a table is listed if it needs attention. A risk outranks a saving.
func HeadingOf(table advice.Recommendation) Heading {
	switch {
	case table.AtRisk():
		return Risks
	case table.Saving() > 0:
		return Savings
	default:
		return Others
	}
}

func byUrgency(a, b advice.Recommendation) int {
	return cmp.Or(cmp.Compare(urgency(a), urgency(b)), cmp.Compare(b.Saving(), a.Saving()),
		cmp.Compare(b.WithheldUSD, a.WithheldUSD), cmp.Compare(b.WasteUSD(), a.WasteUSD()), a.Compare(b.TableID))
}

func urgency(table advice.Recommendation) int {
	switch {
	case HeadingOf(table) == Risks:
		return 0
	case table.Verdict == advice.Change:
		return 1
	case table.Verdict == advice.Unknown:
		return 2
	default:
		return 3
	}
}

// Snoozed are the tables whose saving advice is put off, the largest saving first.
func (r Report) Snoozed() []advice.Recommendation {
	var tables []advice.Recommendation
	for _, table := range r.Tables {
		if table.Snoozed() {
			tables = append(tables, table)
		}
	}
	slices.SortStableFunc(tables, func(a, b advice.Recommendation) int {
		return cmp.Compare(b.Snooze.SavingUSD, a.Snooze.SavingUSD)
	})
	return tables
}
