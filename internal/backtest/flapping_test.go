package backtest

import (
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/delivery/history"
	"tablefit/recommender"
)

// Each day's advice is compared with the first day's, as a digest compares it with what it sent.
func TestAdviceOnSteadyTrafficDoesNotFlapFromDayToDay(t *testing.T) {
	for name, traffic := range map[string]analyzer.PerDirection[analyzer.Series]{
		"level":       {Read: wave(1, 0), Write: wave(2, 0)},
		"daily cycle": {Read: wave(14, 0.6), Write: wave(20, 0.3)},
	} {
		for _, posture := range []advice.Posture{advice.Balanced, advice.Cautious} {
			first := recommender.Recommend(observe(traffic, 0, fitSpan), defaults.request(posture), defaults.Prices)
			if first.Recommended.Mode != analyzer.Provisioned {
				t.Fatalf("%s, %s: %s", name, posture, first.Reason)
			}
			for day := 1; day <= 7; day++ {
				observation := observe(traffic, time.Duration(day)*analyzer.Day, fitSpan)
				ignored := recommender.Recommend(observation, defaults.request(posture), defaults.Prices)
				if ignored.Verdict != advice.Change ||
					history.AdviceOf(ignored, monday).DiffersFrom(history.AdviceOf(first, monday)) {
					t.Errorf("%s, %s, day %d: got %+v after %+v", name, posture, day, ignored.Recommended, first.Recommended)
				}
				observation.Table.Settings = first.Recommended
				if applied := recommender.Recommend(observation, defaults.request(posture), defaults.Prices); applied.Verdict != advice.Keep {
					t.Errorf("%s, %s, day %d after the advice was applied: %s", name, posture, day, applied.Reason)
				}
			}
		}
	}
}
