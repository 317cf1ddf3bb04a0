package report

import (
	"cmp"
	"slices"

	"tablefit/advice"
	"tablefit/human"
)

// Totals count tables and add up the monthly dollars of those that could be priced.
type Totals struct {
	// Tables counts those in the report, and Change, Keep and Unknown those with each verdict. Skipped are left out.
	Tables  int `json:"tables"`
	Change  int `json:"change"`
	Keep    int `json:"keep"`
	Unknown int `json:"unknown"`
	Skipped int `json:"skipped"`
	// AtRisk counts tables with an open risk, whatever their verdict, and Accepted those with an accepted one.
	AtRisk   int `json:"at_risk"`
	Accepted int `json:"accepted_risks,omitempty"`
	// ChangeWithoutRisk, Snoozed and KeepWithoutRisk share out the other tables that have advice.
	ChangeWithoutRisk int `json:"change_without_risk"`
	Snoozed           int `json:"snoozed,omitempty"`
	KeepWithoutRisk   int `json:"keep_without_risk"`
	// CurrentUSD is throughput. With StorageUSD, it adds up to CostUSD.
	CurrentUSD float64 `json:"current_usd"`
	StorageUSD float64 `json:"storage_usd"`
	CostUSD    float64 `json:"cost_usd"`
	// SavingUSD adds up the changes that save, and ExtraUSD those that cost more.
	SavingUSD float64 `json:"saving_usd"`
	ExtraUSD  float64 `json:"extra_usd"`
	// WithheldUSD is the further saving that holds keep back. It is not in SavingUSD.
	WithheldUSD float64 `json:"withheld_usd"`
	// WasteUSD is the cost of what nothing reads. A saving may come out of the same cost, so do not add them.
	WasteUSD float64 `json:"waste_usd"`
	// BlockedUSD is the further saving that a higher account quota would allow.
	BlockedUSD float64 `json:"blocked_usd,omitempty"`
	// SnoozedUSD is the saving that owners have put off. It is not in SavingUSD.
	SnoozedUSD float64 `json:"snoozed_usd,omitempty"`
}

// UnknownWithoutRisk leaves out the tables that have no advice but are known to throttle.
func (t Totals) UnknownWithoutRisk() int {
	return min(t.Unknown, t.Tables-t.AtRisk-t.ChangeWithoutRisk-t.Snoozed-t.KeepWithoutRisk)
}

// addCents adds whole cents, so that any split of the tables adds up to the same.
func addCents(sum *float64, dollars float64) {
	*sum = human.Cents(*sum + human.Cents(dollars))
}

func totalsOf(tables []advice.Recommendation) Totals {
	totals := Totals{Tables: len(tables)}
	for _, table := range tables {
		switch table.Verdict {
		case advice.Change:
			totals.Change++
		case advice.Keep:
			totals.Keep++
		case advice.Unknown:
			totals.Unknown++
		}
		switch {
		case table.AtRisk():
			totals.AtRisk++
		case table.Verdict == advice.Change:
			totals.ChangeWithoutRisk++
		case table.Verdict == advice.Keep && !table.Snoozed():
			totals.KeepWithoutRisk++
		case table.Snoozed():
			totals.Snoozed++
		}
		if costs := table.MonthlyUSD; costs != nil {
			addCents(&totals.CurrentUSD, costs.Current)
			addCents(&totals.StorageUSD, costs.CurrentStorage)
		}
		if slices.ContainsFunc(table.Findings, advice.Finding.IsAcceptedRisk) {
			totals.Accepted++
		}
		addCents(&totals.WithheldUSD, table.WithheldUSD)
		addCents(&totals.WasteUSD, table.WasteUSD())
		if table.Snoozed() {
			addCents(&totals.SnoozedUSD, table.Snooze.SavingUSD)
		}
		addCents(&totals.SavingUSD, max(table.Saving(), 0))
		addCents(&totals.ExtraUSD, max(-table.Saving(), 0))
		addCents(&totals.BlockedUSD, table.BlockedUSD)
	}
	totals.CostUSD = human.Cents(totals.CurrentUSD + totals.StorageUSD)
	return totals
}

func wasteOf(tables []advice.Recommendation) []advice.Waste {
	var waste []advice.Waste
	for i := range tables {
		waste = append(waste, tables[i].Waste...)
	}
	return sorted(waste, func(a, b advice.Waste) int {
		return cmp.Or(cmp.Compare(b.MonthlyUSD, a.MonthlyUSD), a.Compare(b.TableID), cmp.Compare(a.Index, b.Index))
	})
}
