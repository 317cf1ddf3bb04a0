package analyzer

import (
	"math"
	"slices"
	"testing"
	"time"
)

func TestStatisticsOfARamp(t *testing.T) {
	// 0, 1, ... 100, so each percentile is its own number.
	ramp := Series{Start: monday, Step: time.Minute}
	for rate := range 101 {
		ramp.Values = append(ramp.Values, float64(rate))
	}
	throttles := Series{Start: monday, Step: time.Hour, Values: []float64{0, 0.5}}
	got := Summarise(Metrics{Consumed: ramp, Throttles: throttles}, Fixed(200), time.Minute)
	for name, pair := range map[string][2]float64{
		"mean": {got.Mean, 50}, "p50": {got.P50, 50}, "p90": {got.P90, 90}, "p95": {got.P95, 95}, "p99": {got.P99, 99},
		"peak": {got.Peak, 100}, "peak to mean": {got.PeakToMean, 2}, "idle share": {got.IdleShare, 1.0 / 101},
		"utilisation": {*got.Utilisation, 0.25}, "steepest rise": {got.SteepestRise, 30}, "throttle events": {*got.ThrottleEvents, 1800},
	} {
		wantNear(t, name, pair[0], pair[1])
	}
	if want := monday.Add(100 * time.Minute); !got.PeakAt.Equal(want) {
		t.Errorf("peak at %s, want %s", got.PeakAt, want)
	}
	if got.WeeklyTrend != nil {
		t.Errorf("101 minutes have a weekly trend of %v", *got.WeeklyTrend)
	}
}

func TestAnIdleOnDemandTableHasNoNaN(t *testing.T) {
	got := Summarise(Metrics{Consumed: minutesOf(stretch{14 * minutesPerDay, 0})}, Capacity{}, time.Minute)
	if got.PeakToMean != 0 || got.IdleShare != 1 || got.Utilisation != nil || got.ThrottleEvents != nil || *got.WeeklyTrend != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestUtilisationSkipsTheTimeOnDemand(t *testing.T) {
	recorded := Series{Start: monday, Step: time.Hour, Values: []float64{0, 100, 300}}
	got := Summarise(Metrics{Consumed: minutesOf(stretch{60, 9000}, stretch{120, 100}), Provisioned: recorded}, Capacity{Min: 1, Max: 500, Target: 70}, time.Minute)
	wantNear(t, "utilisation", *got.Utilisation, 0.5)
}

func daysAt(rates ...float64) Series {
	var stretches []stretch
	for _, rate := range rates {
		stretches = append(stretches, stretch{minutesPerDay, rate})
	}
	return minutesOf(stretches...)
}

func grown(days []float64, weekly float64) []float64 {
	for i := range days {
		days[i] *= math.Pow(weekly, float64(i)/7)
	}
	return days
}

func TestTheTrendIsNotFooledByWeekendsOrOneCrowd(t *testing.T) {
	week := []float64{100, 100, 100, 100, 100, 20, 20}
	for name, test := range map[string]struct {
		days   []float64
		weekly float64
	}{
		"weekends":                       {slices.Concat(week, week), 1},
		"one crowd":                      {slices.Concat(week, []float64{100, 900, 100, 100, 100, 20, 20}), 1},
		"one step":                       {slices.Concat(week, []float64{150, 150, 150, 150, 150, 30, 30}), 1},
		"a sudden stop":                  {slices.Concat(week, []float64{100, 100, 100, 100, 100, 5, 5}), 1},
		"one week":                       {week, 1},
		"a rising working week":          {[]float64{100, 140, 200, 220, 240}, 1},
		"six days of growing":            {[]float64{100, 110, 121, 133.1, 146.41, 161.051}, math.Pow(1.1, 7)},
		"steady growth through weekends": {grown(slices.Concat(week, week), 1.5), 1.5},
		"steady decline":                 {grown(slices.Concat(week, week), 0.7), 0.7},
		"four idle days":                 {slices.Concat([]float64{100, 100, 100, 0, 0, 0, 0}, slices.Repeat([]float64{100}, 7)), 1},
	} {
		got := TrendOf(daysAt(test.days...))
		wantNear(t, name+": weekly", got.Weekly, test.weekly)
	}
}

func TestTheLookBackShowsATrendThatTheFortnightHides(t *testing.T) {
	days := slices.Concat(grown(slices.Repeat([]float64{100}, 35), 2), slices.Repeat([]float64{3200}, 14))
	all := daysAt(days...)
	metrics := Metrics{Consumed: all.Between(all.End().Add(-14*Day), all.End()), LookBack: all.Means(time.Hour)}
	got := TrendOf(metrics.Hours())
	wantNear(t, "weekly", got.Weekly, 1)
	wantNear(t, "long run", got.LongRun, 2)
	wantNear(t, "history total", metrics.Hours().Total(), all.Total())
}

func TestRegroupingFollowsTheClockAndKeepsPeaks(t *testing.T) {
	series := minutesOf(stretch{30, 10}, stretch{1, 610}, stretch{59, 10}, stretch{15, 40})
	series.Start = monday.Add(30 * time.Minute)
	if got, want := series.Peaks(time.Hour).Values, []float64{10, 610, 40}; !slices.Equal(got, want) {
		t.Errorf("peaks = %v, want %v", got, want)
	}
	if got, want := series.Means(time.Hour).Values, []float64{10, 20, 40}; !slices.Equal(got, want) {
		t.Errorf("means = %v, want %v", got, want)
	}
}

func TestACloneSharesNothing(t *testing.T) {
	scheduled := Throughput{PerDirection: PerDirection[Capacity]{Read: Capacity{Min: 1, Max: 9, Schedule: []ScheduledAction{{Min: 5}}}}}
	original := Settings{Replicas: []Replica{{Region: "eu-west-1", Regional: Regional{Indexes: []Index{{Name: "by-user", Throughput: scheduled}}}}}}
	part, clone := Part{Replica: "eu-west-1", Index: "by-user"}, original.Clone()
	clone.Of(part).Read.Min, clone.Of(part).Read.Schedule[0].Min = 2, 6
	if got := original.Of(part).Read; got.Min != 1 || got.Schedule[0].Min != 5 {
		t.Errorf("the original became %+v", got)
	}
}

func TestDuringGivesTheValuesThatBeginInEachPeriod(t *testing.T) {
	noon := time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	values := Series{Start: noon.Add(3 * time.Minute), Step: 2 * time.Minute, Values: []float64{1, 2, 3, 4, 5}}
	periods := Series{Start: noon.Add(-5 * time.Minute), Step: 5 * time.Minute, Values: make([]float64, 5)}
	// They begin at 12:03, 12:05, 12:07, 12:09 and 12:11.
	want := [][]float64{{}, {1}, {2, 3, 4}, {5}, {}}
	var got [][]float64
	for _, during := range values.During(periods) {
		got = append(got, during.Values)
	}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
}
