package recommender_test

import (
	"encoding/binary"
	"slices"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
)

func codesOf(trace advice.Trace) []int64 {
	var codes []int64
	for code, packed := int64(0), trace.Packed; len(packed) > 0; {
		change, length := binary.Varint(packed)
		code, packed = code+change, packed[length:]
		codes = append(codes, code)
	}
	return codes
}

func TestATraceLosesNeitherATrickleNorAHugeRate(t *testing.T) {
	rates := analyzer.Series{Values: []float64{0, 0.0001, 0.999, 1, 9.996, 5414, 2e9, 0}}
	want := []int64{0, 1, 999, 1000, 1900, 4141, 9200, 0}
	if got := codesOf(advice.TraceOfRates(rates)); !slices.Equal(got, want) {
		t.Errorf("the codes are %v, want %v", got, want)
	}
}

func TestAnIdleTableStillHasAChart(t *testing.T) {
	charts := tableWith(flat(0), flat(0)).recommend().Summary.Charts
	if len(charts) != 1 || len(charts[0].Plots) != 1 || len(codesOf(charts[0].Plots[0].Consumed)) != 14*24 {
		t.Errorf("the charts are %+v", charts)
	}
}

func TestAChartDrawsRecordedCapacityAndNotItsReplay(t *testing.T) {
	s := tableWith(flat(100), flat(100)).provisioned(
		analyzer.Capacity{Min: 1, Max: 4000, Target: 50}, analyzer.Capacity{Min: 1, Max: 4000, Target: 50})
	s.reads().Provisioned = flat(3000).series()
	for i, want := range []int64{3000, 200} {
		chart := s.recommend().Summary.Charts[i]
		if got := codesOf(chart.Plots[0].Current)[100]; got != want || chart.Recorded != (i == 0) {
			t.Errorf("%ss have a capacity of %d, want %d; recorded is %v", chart.Direction, got, want, chart.Recorded)
		}
	}
}

func TestCloseUpsAreBoundedAndKeepTheLatestAndLargestIncidents(t *testing.T) {
	// Each day throttles at 10:00, less than the day before. The first day's lasts ten hours.
	s, throttles := tableWith(flat(100), flat(0)).fixed(100, 1), flat(0).once(20, 600, 600)
	for day := 1; day < 14; day++ {
		throttles = throttles.once(float64(20-day), day*dayMinutes+600, 5)
	}
	s.reads().Throttles = throttles.series()
	chart := s.recommend().Summary.Charts[0]
	var days []int
	for _, plot := range chart.Plots[2:] {
		days = append(days, int(plot.ThrottledAt.Sub(windowStart)/analyzer.Day))
	}
	if want := []int{0, 1, 2, 3, 4, 13}; !slices.Equal(days, want) || chart.Stretches != 14 || chart.Replayed {
		t.Errorf("of %d incidents, days %v have close-ups, want %v of 14", chart.Stretches, days, want)
	}
	long := chart.Plots[2].Consumed
	if from := long.Start.Sub(windowStart); from != 9*time.Hour+30*time.Minute || long.Step != 5*time.Minute ||
		len(codesOf(long)) != 11*12 {
		t.Errorf("the long incident has %d steps of %v from %v, want 11 hours from 09:30", len(codesOf(long)), long.Step, from)
	}
}

func TestHourlyDataIsNotChartedAsMinutes(t *testing.T) {
	s := tableWith(nightlyBatch, flat(1)).lastDays(3)
	s.reads().Consumed, s.writes().Consumed = s.reads().Consumed.Means(time.Hour), s.writes().Consumed.Means(time.Hour)
	if plots := s.recommend().Summary.Charts[0].Plots; len(plots) != 1 || plots[0].Consumed.Step != time.Hour {
		t.Errorf("%d plots, the first by %v", len(plots), plots[0].Consumed.Step)
	}
}

func TestAFindingThatCountsOneCauseGivesTheTotalOfTheStatistics(t *testing.T) {
	s := tableWith(flat(100), flat(0)).fixed(100, 1)
	// Throttling from before the window is in neither count.
	s.reads().Throttles = flat(0).once(10, 600, 10).once(50, -100, 1).between(-dayMinutes, fortnight)
	s.reads().Causes = analyzer.ThrottleCauses{Capacity: 4000, Partition: 2000}
	advised := s.recommend()
	wantSaid(t, wantFinding(t, advised, advice.KindHotKey, advice.CausePartition).Summary, "2,000 times (of 6,000 in all)")
	if events := *advised.Stats.Read.ThrottleEvents; events != 6000 {
		t.Errorf("the statistics count %v events", events)
	}
}
