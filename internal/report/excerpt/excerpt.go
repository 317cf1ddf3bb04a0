// Package excerpt holds the parts of a report that a digest repeats. It does not import the
// recommender, so the Slack function can read a digest without linking it.
package excerpt

import (
	"strings"

	"tablefit/human"
)

// Totals count tables and add up the monthly dollars of those that could be priced.
type Totals struct {
	Tables  int `json:"tables"`
	Change  int `json:"change"`
	Keep    int `json:"keep"`
	Unknown int `json:"unknown"`
	Skipped int `json:"skipped"`
	// AtRisk counts tables with a risk, whatever their verdict.
	AtRisk int `json:"at_risk"`
	// ChangeWithoutRisk, Snoozed and KeepWithoutRisk share out the other tables that have advice.
	ChangeWithoutRisk int `json:"change_without_risk"`
	Snoozed           int `json:"snoozed,omitempty"`
	KeepWithoutRisk   int `json:"keep_without_risk"`
	// CurrentUSD is throughput alone. CostUSD is what people are shown: the sum of each table's Bill.
	CurrentUSD float64 `json:"current_usd"`
	CostUSD    float64 `json:"cost_usd"`
	// SavingUSD adds up the changes that save, and ExtraUSD those that cost more.
	SavingUSD float64 `json:"saving_usd"`
	ExtraUSD  float64 `json:"extra_usd"`
	// BlockedUSD is the further saving that a higher account quota would allow.
	BlockedUSD float64 `json:"blocked_usd,omitempty"`
	// SnoozedUSD is the saving that owners have put off. It is not in SavingUSD.
	SnoozedUSD float64 `json:"snoozed_usd,omitempty"`
}

// UnknownWithoutRisk leaves out the tables that have no advice but are known to throttle.
func (t Totals) UnknownWithoutRisk() int {
	return min(t.Unknown, t.Tables-t.AtRisk-t.ChangeWithoutRisk-t.Snoozed-t.KeepWithoutRisk)
}

// Tally counts each table once, as in "14 tables: 4 at risk, 7 to change, 3 to keep".
func (t Totals) Tally() string {
	var counts []string
	add := func(count int, what string) {
		if count > 0 {
			counts = append(counts, human.Quantity(count)+" "+what)
		}
	}
	add(t.AtRisk, "at risk")
	add(t.ChangeWithoutRisk, "to change")
	add(t.Snoozed, "snoozed")
	add(t.KeepWithoutRisk, "to keep")
	add(t.UnknownWithoutRisk(), "unknown")
	text := strings.TrimSuffix(human.Count(t.Tables, "table")+": "+strings.Join(counts, ", "), ": ")
	if t.Skipped > 0 {
		text += "; " + human.Quantity(t.Skipped) + " more left out"
	}
	return text
}

// What tables can be grouped by, besides a tag.
const (
	ByAccount = "account"
	ByRegion  = "region"
)

// The groups of the tables that lack the tag, and of those whose group could not be read. AWS allows no
// brackets in a tag, so no team has these names.
const (
	Untagged     = "(untagged)"
	UnknownGroup = "(unknown)"
)

// Group is where a table that needs attention is listed.
type Group string

// The groups.
const (
	Risks   Group = "risk"
	Savings Group = "saving"
	Others  Group = "other"
)

// Groups has the groups in the order that they are read.
var Groups = []Group{Risks, Savings, Others}

// Title is the group's heading.
func (g Group) Title() string {
	switch g {
	case Risks:
		return "Risks"
	case Savings:
		return "Savings"
	default:
		return "Also worth a look"
	}
}

// Costs has the fields of advice.Costs, which explains them. One is converted to the other,
// so the compiler keeps them alike.
type Costs struct {
	Current                 float64 `json:"current"`
	Recommended             float64 `json:"recommended"`
	OnDemand                float64 `json:"on_demand"`
	CurrentTimeWeighted     float64 `json:"current_time_weighted"`
	RecommendedTimeWeighted float64 `json:"recommended_time_weighted"`
	Recorded                float64 `json:"recorded,omitempty"`
	CurrentStorage          float64 `json:"current_storage,omitempty"`
	RecommendedStorage      float64 `json:"recommended_storage,omitempty"`
	AlreadyPaid             float64 `json:"already_paid,omitempty"`
	Saving                  float64 `json:"saving"`
}

// Bill is a table's monthly cost as every output shows it. Storage counts only where the
// advice changes its price, or a change of class could seem to save more than the table costs.
func (c Costs) Bill() (now, advised float64) {
	if c.CurrentStorage == c.RecommendedStorage {
		return c.Current, c.Recommended
	}
	return c.Current + c.CurrentStorage, c.Recommended + c.RecommendedStorage
}

// PriceSource has the fields of advice.PriceSource.
type PriceSource struct {
	Name string `json:"name"`
	Date string `json:"date"`
}

// PriceNames names a finished report's sources of prices, with their dates.
func PriceNames(sources []PriceSource) string {
	var names []string
	for i, source := range sources {
		if i > 0 && sources[i-1].Name == source.Name {
			names[len(names)-1] += " and " + source.Date
		} else {
			names = append(names, source.Name+", dated "+source.Date)
		}
	}
	return human.Line(strings.Join(names, "; "))
}
