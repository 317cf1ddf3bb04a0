package htmlreport

import (
	"fmt"
	"html/template"
	"maps"
	"math"
	"slices"
	"strings"

	"tablefit/advice"
	"tablefit/human"
	"tablefit/internal/output/outline"
	"tablefit/internal/report"
)

// sums are what some tables add to each total, so that fleet.js can add up those that match a filter. A name that
// ends in USD has cents. Any other counts tables, and can be a choice of tables to show.
type sums map[string]int

func sumsOf(table advice.Recommendation) sums {
	alone := report.Report{Tables: []advice.Recommendation{table}}
	alone.Finish()
	t, cents := alone.Totals, func(dollars float64) int { return int(math.Round(100 * dollars)) }
	s := sums{
		"tables": 1, "risk": t.AtRisk, "change": t.Change, "snoozed": t.Snoozed,
		"keep": t.KeepWithoutRisk, "unknown": t.UnknownWithoutRisk(), "unjudged": t.Unknown, "accepted": t.Accepted,
		"withheld": min(1, cents(t.WithheldUSD)), "waste": min(1, len(table.Waste)),
		"costUSD": cents(t.CostUSD), "throughputUSD": cents(t.CurrentUSD), "storageUSD": cents(t.StorageUSD),
		"savingUSD": cents(t.SavingUSD), "extraUSD": cents(t.ExtraUSD),
		"withheldUSD": cents(t.WithheldUSD), "wasteUSD": cents(t.WasteUSD),
	}
	maps.DeleteFunc(s, func(_ string, amount int) bool { return amount == 0 })
	return s
}

func sumsOfAll(entries []entry) sums {
	all := sums{}
	for _, e := range entries {
		for name, amount := range e.Sums {
			all[name] += amount
		}
	}
	return all
}

// String is the form that fleet.js reads, as in "costUSD=3100 keep=1".
func (s sums) String() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(s)) {
		pairs = append(pairs, fmt.Sprintf("%s=%d", name, s[name]))
	}
	return strings.Join(pairs, " ")
}

// Show draws a total, as showSums in fleet.js does again for each filter. Where no table was judged, nothing is
// known to be zero.
func (s sums) Show(name string) template.HTML {
	text, class := human.Quantity(s[name]), ""
	if strings.HasSuffix(name, "USD") {
		text = human.Dollars(float64(s[name]) / 100)
	}
	if s[name] == 0 {
		if class = "none"; s["unjudged"] == s["tables"] {
			text = outline.Absent
		}
	}
	return template.HTML(fmt.Sprintf(`<span data-sum="%s" class="%s">%s</span>`, name, class, text))
}

// kind is a choice of tables to show: those that count towards a sum.
type kind struct{ Sum, Label string }

// Kinds are the choices that have any table.
func (s sums) Kinds() []kind {
	return slices.DeleteFunc([]kind{
		{"risk", "At risk"}, {"change", "Change"}, {"snoozed", "Snoozed"}, {"keep", "Keep"}, {"unknown", "Unknown"},
		{"withheld", "Withheld"}, {"waste", "Waste"}, {"accepted", "Accepted risk"},
	}, func(k kind) bool { return s[k.Sum] == 0 })
}
