package report

import (
	"cmp"
	"slices"
	"time"

	"tablefit/advice"
)

// Withholding is all that one kind of hold keeps back.
type Withholding struct {
	Title      string
	MonthlyUSD float64
	// Tables come with the largest sum first.
	Tables []*advice.Recommendation
	// Until is when the hold has lifted from them all, or zero if that takes more than time.
	Until time.Time
}

// Withheld lists the holds, the dearest first.
func (r Report) Withheld() []Withholding {
	var held []*advice.Recommendation
	for i := range r.Tables {
		if table := &r.Tables[i]; table.WithheldUSD > 0 && table.Hold != nil {
			held = append(held, table)
		}
	}
	slices.SortStableFunc(held, func(a, b *advice.Recommendation) int { return cmp.Compare(b.WithheldUSD, a.WithheldUSD) })
	var holds []Withholding
	for _, table := range held {
		at := slices.IndexFunc(holds, func(w Withholding) bool {
			return w.Title == table.Hold.Title && w.Until.IsZero() == table.Hold.Until.IsZero()
		})
		if at < 0 {
			at, holds = len(holds), append(holds, Withholding{Title: table.Hold.Title})
		}
		hold := &holds[at]
		addCents(&hold.MonthlyUSD, table.WithheldUSD)
		if hold.Tables = append(hold.Tables, table); table.Hold.Until.After(hold.Until) {
			hold.Until = table.Hold.Until
		}
	}
	slices.SortStableFunc(holds, func(a, b Withholding) int { return cmp.Compare(b.MonthlyUSD, a.MonthlyUSD) })
	return holds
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
