package recommender_test

import (
	"slices"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender"
)

var everyday = analyzer.Capacity{Min: 560, Max: 6000, Target: 90}

func TestAPlanFollowsAPeakThatMovesOrGrows(t *testing.T) {
	at := func(hours int) time.Time { return launch.Add(time.Duration(hours) * time.Hour) }
	raise := func(hours, minimum int) analyzer.ScheduledAction {
		return analyzer.ScheduledAction{At: at(hours), Min: minimum, Max: 2 * minimum}
	}
	lower := func(hours int) analyzer.ScheduledAction {
		return analyzer.ScheduledAction{At: at(hours), Min: 560, Max: 6000}
	}
	type actions = []analyzer.ScheduledAction
	for name, test := range map[string]struct {
		peak recommender.Peak
		want actions
	}{
		"as planned":       {peakOf(4000, 0, launch), actions{raise(-1, 5000), lower(24)}},
		"twice as high":    {peakOf(8000, 0, launch), actions{raise(-1, 10_000), lower(24)}},
		"three days later": {peakOf(4000, 0, at(72)), actions{raise(-1, 5000), lower(24), raise(71, 5000), lower(96)}},
		"11 hours later":   {peakOf(4000, 0, at(11)), actions{raise(-1, 5000), raise(24, 5000), raise(10, 5000), lower(35)}},
		"20 hours later":   {peakOf(4000, 0, at(20)), actions{raise(-1, 5000), raise(24, 5000), raise(19, 5000), lower(44)}},
	} {
		planned := everyday
		planned.Schedule = actions{raise(-1, 5000), lower(24)}
		table := tableWith(flat(500), flat(0)).provisioned(planned, analyzer.Fixed(1)).announcing(test.peak)
		if got := table.advice(t).Recommended.Read.Schedule; !slices.Equal(got, test.want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAMultipleIsOfTheUsualPeakAndAllowsForItsWobble(t *testing.T) {
	begun := tableWith(flat(0), flat(1000).then(13.9, flat(4500))).warm(12_000, 9000)
	begun.announcing(recommender.Peak{Multiple: 5, At: today.Add(-3 * time.Hour)})
	wantNoFinding(t, begun.advice(t), advice.KindPrewarm)

	for usual, warm := range map[float64]int{1010: 5000, 1100: 5500} {
		table := tableWith(flat(0), flat(usual)).warm(12_000, 5000).announcing(recommender.Peak{Multiple: 5, At: launch})
		if got := table.advice(t).Recommended.Warm.Write; got != warm {
			t.Errorf("five times %v/s is prewarmed to %d, want %d", usual, got, warm)
		}
	}
}

func TestASaleThatWasServedIsNoRiskTheNextMorning(t *testing.T) {
	const sale = fortnight - 26*60
	table := tableWith(flat(500).once(4000, sale, 360), flat(0)).fixed(560, 1)
	reads := table.reads()
	reads.Provisioned, reads.Throttles = flat(560).once(5000, sale-60, 25*60).recorded(), flat(0).series()
	reads.ScalingChanged = minuteOfWindow(sale + 24*60)
	if !table.recommend().AtRisk() {
		t.Error("unless it was foreseen, that traffic may come again today")
	}
	if advice := table.announcing(peakOf(4000, 0, minuteOfWindow(sale))).advice(t); advice.AtRisk() {
		t.Error(advice.Reason)
	}
}

func TestACutBeforeOrDuringAPeakLeavesATableUnready(t *testing.T) {
	for _, cutAt := range []time.Time{launch.Add(-analyzer.Day), launch.Add(time.Hour)} {
		roomy := analyzer.Capacity{Min: 10_000, Max: 20_000, Target: 70}
		table := tableWith(flat(500), flat(0)).provisioned(roomy, analyzer.Fixed(1)).announcing(peakOf(8000, 0, launch))
		if table.advice(t).AtRisk() {
			t.Fatal("it has room without the cut")
		}
		table.Table.Settings.Read.Schedule = []analyzer.ScheduledAction{{At: cutAt, Min: 1000, Max: 4000}}
		// 9,000 more RCU for 25 hours, at $0.00013.
		wantDollars(t, "the raise", wantFinding(t, table.advice(t), advice.KindPeak, "").OneOffUSD, 29.25)
	}
}
