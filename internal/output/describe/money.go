package describe

import (
	"strings"

	"tablefit/advice"
	"tablefit/human"
	"tablefit/internal/report"
)

// Figure is one of the four that sum up a fleet.
type Figure struct {
	Label, Value string
}

// Figures are what is advised, withheld and wasted, in dollars a month, and the tables at risk.
func Figures(t report.Totals) []Figure {
	return []Figure{
		{"Advised", human.Dollars(t.SavingUSD)}, {"Withheld", human.Dollars(t.WithheldUSD)},
		{"Waste", human.Dollars(t.WasteUSD)}, {"At risk", human.Count(t.AtRisk, "table")},
	}
}

// FiguresText has the Figures on one line.
func FiguresText(t report.Totals) string {
	var figures []string
	for _, figure := range Figures(t) {
		figures = append(figures, figure.Label+" "+figure.Value)
	}
	return strings.Join(figures, " | ")
}

// Bill says what some tables cost, as in "$30.00 a month: $20.00 for throughput and $10.00 for storage".
func Bill(throughput, storage float64) string {
	if storage == 0 {
		return human.Dollars(throughput) + " a month"
	}
	return human.Dollars(throughput+storage) + " a month: " + human.Dollars(throughput) + " for throughput and " +
		human.Dollars(storage) + " for storage"
}

// WasteCaveat goes with every list of waste. An idle table may also have a saving, out of the same cost.
const WasteCaveat = "Deleting is the owner's decision. Do not add these costs to the savings: they can overlap."

// Waste says what goes unused, as in "Index by-user not read".
func Waste(waste advice.Waste) string {
	switch waste.Kind {
	case advice.UnreadIndex:
		return "Index " + human.Line(waste.Index) + " not read"
	case advice.UnreadTable:
		return "Written, not read"
	default:
		return "No traffic"
	}
}
