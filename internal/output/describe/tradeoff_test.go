package describe_test

import (
	"slices"
	"testing"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/output/describe"
)

func TestATradeoffClaimsNoRiseOrCeilingThatIsNotThere(t *testing.T) {
	for _, c := range []struct {
		rise, maximum float64
		other         analyzer.Mode
		want          []string
	}{
		{2.2, 3800, analyzer.OnDemand, []string{
			"Sudden rise absorbed: up to 2.2 × within a minute", "At its maximum all month: $3,800.00",
			"With the cautious posture: $1,500.00 a month, on-demand",
		}},
		{1, 0, analyzer.Provisioned, []string{
			"Sudden rise absorbed: under 1.1 × at its worst hour", "With the cautious posture: $1,500.00 a month",
		}},
		{0, 0, analyzer.Provisioned, []string{"With the cautious posture: $1,500.00 a month"}},
	} {
		got := describe.Tradeoff(advice.Recommendation{
			Recommended: analyzer.Settings{Mode: analyzer.Provisioned},
			Tradeoff: &advice.Tradeoff{
				OtherPosture: advice.Cautious, OtherMode: c.other, OtherUSD: 1500, AbsorbsRise: c.rise, MaximumUSD: c.maximum,
			},
		})
		if !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestATradeoffHasStorageWhereTheCostBesideItHas(t *testing.T) {
	for _, c := range []struct {
		advisedStorage, otherStorage float64
		maximum, other               string
	}{
		{600, 600, "$100.00", "$20.00 a month"},
		{240, 240, "$340.00", "$260.00 a month"},
		{240, 600, "$340.00", "$620.00 a month"},
		{600, 240, "$100.00", "another table class, at $260.00 a month with storage against $614.00"},
	} {
		got := describe.Tradeoff(advice.Recommendation{
			MonthlyUSD: &advice.Costs{Recommended: 14, CurrentStorage: 600, RecommendedStorage: c.advisedStorage},
			Tradeoff: &advice.Tradeoff{
				OtherPosture: advice.Cautious, OtherUSD: 20, OtherStorageUSD: c.otherStorage, MaximumUSD: 100,
			},
		})
		want := []string{"At its maximum all month: " + c.maximum, "With the cautious posture: " + c.other}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
