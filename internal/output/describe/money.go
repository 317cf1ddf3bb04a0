package describe

import (
	"strings"

	"tablefit/advice"
	"tablefit/human"
	"tablefit/internal/report"
)

// FiguresText is what is advised, withheld and wasted, in dollars a month, and the tables at risk.
func FiguresText(t report.Totals) string {
	return "Advised: " + human.Dollars(t.SavingUSD) + ". Withheld: " + human.Dollars(t.WithheldUSD) +
		". Waste: " + human.Dollars(t.WasteUSD) + ". At risk: " + human.Count(t.AtRisk, "table") + "."
}

// Fleet counts the tables and gives their cost, as in "3 tables, $30.00 a month: throughput $20.00, storage $10.00."
func Fleet(t report.Totals) string {
	text := human.Count(t.Tables-t.Unknown, "table") + ", " + human.Dollars(t.CostUSD) + " a month"
	if t.StorageUSD > 0 {
		text += ": throughput " + human.Dollars(t.CurrentUSD) + ", storage " + human.Dollars(t.StorageUSD)
	}
	if t.Unknown == t.Tables {
		text = "0 tables with advice"
	}
	var others human.Tally
	others.Add(t.Unknown, "more unknown")
	others.Add(t.Skipped, "more left out")
	if len(others) > 0 {
		text += "; " + strings.Join(others, ", ")
	}
	return text + "."
}

// WasteOverlap says how much of the waste is counted in the advised savings too. It is empty if none is.
func WasteOverlap(r report.Report) string {
	both, upTo := 0.0, ""
	for _, table := range r.Tables {
		if len(table.Waste) > 0 && table.Saving() > 0 {
			// A saving is not told apart by index.
			if both += min(table.Saving(), table.WasteUSD()); table.Waste[0].Index != "" {
				upTo = "up to "
			}
		}
	}
	if both == 0 {
		return ""
	}
	return " The advised changes already save " + upTo + human.Dollars(both) + " of that."
}

// Unused says what goes unused, as in "index by-user not read for 63 days".
func Unused(waste advice.Waste) string {
	what := map[advice.WasteKind]string{
		advice.IdleTable: "no traffic", advice.UnreadTable: "written but not read",
		advice.UnreadIndex: "index " + human.Line(waste.Index) + " not read",
	}[waste.Kind]
	return what + " for " + human.Count(waste.Days, "day")
}

// Blocked gives the saving that the account's quota stands in the way of.
func Blocked(t report.Totals) string {
	return "A higher account quota would save a further " + human.Dollars(t.BlockedUSD) + " a month."
}

// Simulated goes with every summary.
const Simulated = "Throttling is simulated by replaying recorded traffic."
