package setup

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/config"
	"tablefit/recommender"
	"tablefit/recommender/fleet"
)

var now = time.Date(2027, 1, 4, 8, 0, 0, 0, time.UTC)

func configured(t *testing.T, event string) config.Config {
	t.Helper()
	settings, err := config.FromEnvironment([]string{config.BundleVariable + "=" + event})
	if err != nil {
		t.Fatal(err)
	}
	return settings
}

func TestSettingsReachTheAdvice(t *testing.T) {
	got, err := Options(t.Context(), configured(t, `{
		"table": "orders", "peak_write": "8k", "peak_multiple": 3, "peak_date": "2027-11-26", "min_saving_usd": 50,
		"discount_percent": 20, "reservation_sharing": false, "free_tier": false,
		"reservations": ["111122223333 us-east-1: 1,200 WCU", "500 RCU"]
	}`), now, nil)
	if err != nil {
		t.Fatal(err)
	}
	thresholds := recommender.DefaultThresholds()
	thresholds.MinSavingUSD = 50
	request := recommender.Request{Days: 14, Thresholds: thresholds, Posture: advice.Balanced, Peaks: []recommender.Peak{{
		Rate: analyzer.PerDirection[float64]{Write: 8000}, Multiple: 3, At: time.Date(2027, 11, 26, 0, 0, 0, 0, time.UTC),
		Local: true,
	}}}
	holdings := fleet.Holdings{Unshared: true, NoFreeTier: true, Thresholds: thresholds, Reserved: []fleet.Reservation{
		{Account: "111122223333", Region: "us-east-1", Units: analyzer.PerDirection[int]{Write: 1200}},
		{Account: "111122223333", Region: "us-east-1", Units: analyzer.PerDirection[int]{Read: 500}},
	}}
	if diff := cmp.Diff(request, got.Request) + cmp.Diff(holdings, got.Holdings); diff != "" {
		t.Error(diff)
	}
	if prices, err := got.Prices.Prices(analyzer.DynamoDB, "us-east-1", analyzer.Standard); err != nil ||
		math.Abs(prices.StorageGBMonth-0.20) > 1e-9 {
		t.Errorf("storage costs %v (%v), want $0.25 less 20%%", prices.StorageGBMonth, err)
	}
}

func TestFaultsAreFoundBeforeAnyMetricIsPaidFor(t *testing.T) {
	for event, want := range map[string]string{
		`{"reservations": "us-eats-1: 100 WCU"}`: "us-eats-1",
		`{"prices_file": "absent.csv"}`:          "absent.csv",
	} {
		if _, err := Options(t.Context(), configured(t, event), now, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error = %v, want it to say %q", event, err, want)
		}
	}
}
