package check

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/report"
	"tablefit/internal/source/iac"
)

// Schema is the version of the JSON document.
const Schema = 1

// Report is the result of a check.
//
// Every output is a function of it.
type Report struct {
	// Schema is the format's version, 1.
	Schema int `json:"schema"`
	// Result is the gravest of the tables'.
	Result advice.Result `json:"result"`
	// Complete means that everything could be read.
	Complete    bool      `json:"complete"`
	GeneratedAt time.Time `json:"generated_at"`
	// Demo means that the traffic was generated.
	Demo bool `json:"demo,omitempty"`
	// Tables come gravest first.
	Tables   []Table         `json:"tables"`
	Notes    []string        `json:"notes,omitempty"`
	Metering report.Metering `json:"metering,omitzero"`
}

// Table is the check of one table. Its name is empty if it is not known.
type Table struct {
	analyzer.TableID
	// File and Address are where the code declares it.
	File    string `json:"file,omitempty"`
	Address string `json:"address,omitempty"`
	// Position is the file and the line of its source, if that was found.
	Position string        `json:"position,omitempty"`
	Action   iac.Action    `json:"action"`
	Result   advice.Result `json:"result"`
	// Accepted means that --accept named it: the result is shown, but holds nothing up.
	Accepted bool `json:"accepted,omitempty"`
	// Current is nil for a table that is new or was not read, and Proposed for one that is deleted or was not read.
	Current  *analyzer.Settings `json:"current"`
	Proposed *analyzer.Settings `json:"proposed"`
	advice.Review
	Advice *Advice `json:"advice,omitempty"`
	// Removals are the indexes and replicas that are deleted or rebuilt, each as a line among the changes.
	Removals []string `json:"-"`

	unread bool
	// observed is when the table, or its absence, was seen.
	observed time.Time
}

// Advice is what tablefit would do with the table, taken alone.
type Advice struct {
	Verdict     advice.Verdict    `json:"verdict"`
	Reason      string            `json:"reason"`
	Recommended analyzer.Settings `json:"recommended"`
	// MonthlyUSD is the cost of throughput under that advice.
	MonthlyUSD float64 `json:"monthly_usd"`
	// StorageUSD is given only if the advice changes the table class.
	StorageUSD float64 `json:"storage_usd,omitempty"`
}

func (t *Table) remark(result advice.Result, message string) {
	t.Remarks = append(t.Remarks, advice.Remark{Result: result, Message: message})
}

func (t *Table) cannotRead(cause string) {
	if !strings.HasSuffix(cause, ".") && !strings.HasSuffix(cause, "?") {
		cause += "."
	}
	t.unread = true
	t.remark(advice.NotKnown, "The table could not be read: "+cause)
}

// finish puts the gravest remark first, and takes the result from it.
func (t *Table) finish() {
	t.Remarks = append([]advice.Remark{}, t.Remarks...)
	slices.SortStableFunc(t.Remarks, func(a, b advice.Remark) int {
		return b.Result.Gravity() - a.Result.Gravity()
	})
	t.Remarks, t.Result = slices.Compact(t.Remarks), advice.Pass
	if len(t.Remarks) > 0 {
		t.Result = t.Remarks[0].Result
	}
	t.Episodes = append([]advice.Episode{}, t.Episodes...)
	t.Stresses = append([]advice.FailedStress{}, t.Stresses...)
}

func (r *Report) finish() {
	r.Schema, r.Result, r.Complete = Schema, advice.Pass, true
	for i := range r.Tables {
		r.Tables[i].finish()
		r.Complete = r.Complete && !r.Tables[i].unread
	}
	slices.SortStableFunc(r.Tables, func(a, b Table) int {
		return cmp.Or(b.Result.Gravity()-a.Result.Gravity(), a.Compare(b.TableID), cmp.Compare(a.Address, b.Address))
	})
	if len(r.Tables) > 0 {
		r.Result = r.Tables[0].Result
	}
	r.Notes = slices.Compact(slices.Sorted(slices.Values(r.Notes)))
}

// Accept marks the tables that have one of these names or addresses, and notes a name that none has.
func (r *Report) Accept(names []string) {
	for _, name := range names {
		found := false
		for i, table := range r.Tables {
			if name == table.Name || name == table.Address {
				r.Tables[i].Accepted, found = table.Result != advice.Pass, true
			}
		}
		if !found {
			r.Notes = append(r.Notes, name+" was accepted, but no table of this name or address changes.")
		}
	}
}

// Unaccepted is the report without the tables that were accepted.
func (r Report) Unaccepted() Report {
	rest := Report{Tables: slices.DeleteFunc(slices.Clone(r.Tables), func(t Table) bool { return t.Accepted })}
	rest.finish()
	return rest
}

// Noun is what the report's entries are: tables, unless one is only something that may change a table.
func (r Report) Noun() string {
	if slices.ContainsFunc(r.Tables, func(t Table) bool { return t.Name == "" && t.Action == iac.Update }) {
		return "change"
	}
	return "table"
}

// Count is how many tables have a result.
func (r Report) Count(result advice.Result) int {
	count := 0
	for _, table := range r.Tables {
		if table.Result == result {
			count++
		}
	}
	return count
}
