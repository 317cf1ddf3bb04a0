package describe

import (
	"cmp"
	"fmt"

	"tablefit/advice"
	"tablefit/human"
)

// Tradeoff gives, a line each, the limits of a change and what the other posture would cost.
// It is empty for a table without a change.
func Tradeoff(table advice.Recommendation) []string {
	tradeoff := table.Tradeoff
	if tradeoff == nil {
		return nil
	}
	var lines []string
	switch rise := tradeoff.AbsorbsRise; {
	case rise > 1:
		lines = append(lines, fmt.Sprintf("Sudden rise absorbed: up to %g × within a minute", rise))
	case rise > 0:
		lines = append(lines, "Sudden rise absorbed: under 1.1 × at its worst hour")
	}
	// Both figures are set against the advised cost, which has storage only if the class changes.
	costs := cmp.Or(table.MonthlyUSD, &advice.Costs{})
	_, advised := costs.Bill()
	if tradeoff.MaximumUSD > 0 {
		lines = append(lines, "At its maximum all month: "+human.Dollars(tradeoff.MaximumUSD+advised-costs.Recommended))
	}
	other := fmt.Sprintf("With the %s posture: ", tradeoff.OtherPosture)
	withStorage := human.Dollars(tradeoff.OtherUSD + tradeoff.OtherStorageUSD)
	switch {
	case costs.RecommendedStorage != costs.CurrentStorage:
		other += withStorage + " a month"
	case tradeoff.OtherStorageUSD != costs.CurrentStorage:
		other += "another table class, at " + withStorage + " a month with storage against " +
			human.Dollars(costs.Recommended+costs.RecommendedStorage)
	default:
		other += human.Dollars(tradeoff.OtherUSD) + " a month"
	}
	if tradeoff.OtherMode != table.Recommended.Mode {
		other += ", " + string(tradeoff.OtherMode)
	}
	return append(lines, other)
}
