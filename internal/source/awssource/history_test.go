package awssource_test

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/analyzer"
	"tablefit/internal/config"
	"tablefit/test/fakeaws"
)

// withJobs writes 500 a second, and 8,000 for five minutes from 03:10 on some days before.
func withJobs(daysAgo ...int) fakeaws.Table {
	return fakeaws.Simple("orders", nil, func(minute time.Time) float64 {
		ago := int(end.Truncate(day).Sub(minute.Truncate(day)) / day)
		if minute.Hour() == 3 && minute.Minute()/5 == 2 && slices.Contains(daysAgo, ago) {
			return 8000
		}
		return 500
	})
}

func byFiveMinutes(q fakeaws.Query) bool { return q.Period == 5*time.Minute && q.Statistic == "Sum" }
func byDay(q fakeaws.Query) bool         { return q.Period == day && q.Statistic == "Sum" }

// The history begins 35 days before the last whole hour, and the window at 12:17 on 1 June.
var historyStart = time.Date(2026, 5, 11, 12, 0, 0, 0, time.UTC)

func TestEveryJobBeforeTheWindowIsReadAtItsTrueHeight(t *testing.T) {
	jobs := []int{15, 17, 20, 23, 27, 30, 34}
	fake := start(t, fakeaws.World{}, withJobs(jobs...))
	writes := observe(t, source(fake, config.Source{})).read(t, "orders").Traffic[0].Write
	if len(writes.Details) != 1 || len(queries(fake, byFiveMinutes)) != 1 {
		t.Fatalf("%d details from %v", len(writes.Details), queries(fake, byFiveMinutes))
	}
	shaped(t, "the details", writes.Details[0], historyStart, 5*time.Minute, (21*24+1)*12)
	for _, ago := range jobs {
		job := time.Date(2026, 6, 15-ago, 3, 10, 0, 0, time.UTC)
		near(t, "the job", writes.Details[0].At(job), 8000)
		near(t, "the time before it", writes.Details[0].At(job.Add(-time.Minute)), 500)
	}
}

func TestDetailsStayWithinTheLookBackAndTheTablesLife(t *testing.T) {
	for name, test := range map[string]struct {
		options config.Source
		age     time.Duration
		hours   int
	}{
		"a short look-back":           {config.Source{LookBackDays: 20}, 99 * day, 6*24 + 1},
		"no look-back":                {config.Source{LookBackDays: 1}, 99 * day, 0},
		"a longer window":             {config.Source{Days: 34}, 99 * day, 24 + 1},
		"a window of all the history": {config.Source{Days: 35}, 99 * day, 0},
		"a table of 16 days":          {config.Source{}, 16 * day, 2 * 24},
		"a table of 3 days":           {config.Source{}, 3 * day, 0},
	} {
		table := withJobs()
		table.Created = end.Add(-test.age)
		var units float64
		for _, details := range only(t, fakeaws.World{}, table, test.options).Traffic[0].Write.Details {
			near(t, name+": the mean", details.Mean(), 500)
			units += details.Total()
		}
		near(t, name+": the hours", units/500/3600, float64(test.hours))
	}
}

func TestIdleWeeksBeforeTheWindowCostNoDetails(t *testing.T) {
	job := time.Date(2026, 5, 20, 3, 10, 0, 0, time.UTC)
	fake := start(t, fakeaws.World{}, fakeaws.Simple("orders", nil, fakeaws.During(job, 5*time.Minute, 900)))
	details := observe(t, source(fake, config.Source{})).read(t, "orders").Traffic[0].Write.Details[0]
	shaped(t, "the details", details, historyStart, 5*time.Minute, (21*24+1)*12)
	near(t, "the job", details.At(job), 900)
	if asked := queries(fake, byFiveMinutes); len(asked) != 1 || asked[0].End.Sub(asked[0].Start) != time.Hour {
		t.Errorf("asked for %v", asked)
	}
}

func TestLostDetailsLeaveTheHoursAndFailNothing(t *testing.T) {
	at := time.Date(2026, 5, 26, 3, 10, 0, 0, time.UTC)
	for _, kind := range []fakeaws.Kind{fakeaws.SeriesEmpty, fakeaws.InternalError} {
		fake := start(t, fakeaws.World{},
			throttled(withJobs(20), nil, []fakeaws.Throttle{{Events: fakeaws.During(at, 5*time.Minute, 12)}}))
		fake.Inject(fakeaws.Fault{Kind: kind, Series: byFiveMinutes})
		writes := observe(t, source(fake, config.Source{})).read(t, "orders").Traffic[0].Write
		near(t, "the details", float64(len(writes.Details)), 0)
		near(t, "the job's hour", writes.LookBack.At(at), 500+7500/12)
		near(t, "its throttles", writes.Throttles.At(at), 1)
	}
}

func TestThrottlesBeforeTheWindowAreKeptButNotCountedInIt(t *testing.T) {
	old := time.Date(2026, 5, 20, 3, 10, 0, 0, time.UTC)
	for _, test := range []struct {
		at   time.Time
		step time.Duration
	}{{old, 5 * time.Minute}, {windowStart.Add(-5 * time.Minute), time.Minute}} {
		events := []fakeaws.Throttle{{Events: fakeaws.During(test.at, 5*time.Minute, 2), Cause: fakeaws.KeyRange}}
		fake := start(t, fakeaws.World{}, throttled(busy("orders"), events, nil))
		got := observe(t, source(fake, config.Source{}).WithHotKeys()).read(t, "orders").Traffic[0]
		shaped(t, "no throttles", got.Write.Throttles, historyStart, time.Hour, 35*24+1)
		near(t, "the step", got.Read.Throttles.Step.Minutes(), test.step.Minutes())
		near(t, "the rate", got.Read.Throttles.At(test.at), 2)
		near(t, "the events", got.Read.Throttles.Total(), 600)
		if len(got.Read.ThrottledStretches()) > 0 || got.Read.Causes != (analyzer.ThrottleCauses{}) || got.Insights != nil {
			t.Errorf("throttles at %v count in the window", test.at)
		}
	}
}

func TestCapacityBeforeTheWindowIsEachHoursHighest(t *testing.T) {
	raised := time.Date(2026, 5, 20, 3, 10, 0, 0, time.UTC)
	// The second has since left provisioned mode.
	for _, table := range []fakeaws.Table{scaled(busy("orders")), busy("orders")} {
		traffic := table.Traffic[analyzer.Part{}]
		traffic.Read.Provisioned = fakeaws.During(raised, 10*time.Minute, 450)
		table.Traffic[analyzer.Part{}] = traffic
		recorded := only(t, fakeaws.World{}, table, config.Source{}).Traffic[0].Read.Provisioned
		near(t, "the hours from the history's start", recorded.Start.Sub(historyStart).Hours(), 0)
		near(t, "the hour's end", recorded.At(raised.Add(49*time.Minute)), 450)
		near(t, "all of it", recorded.Total(), 450*3600)
	}
}

func TestDaysReachBackAsFarAsCloudWatchAndTheTableAndSkipIdleTables(t *testing.T) {
	old, young := busy("old"), busy("young")
	old.Created, young.Created = now.AddDate(-3, 0, 0), time.Date(2026, 6, 1, 15, 0, 0, 0, time.UTC)
	fake := start(t, fakeaws.World{}, old, young, fakeaws.Simple("idle", nil, nil))
	got := observe(t, source(fake, brief(config.Source{})))
	today := time.Date(2026, 6, 15, 0, 0, 0, 0, time.UTC)
	for name, days := range map[string]int{"old": 453, "young": 13} {
		want := analyzer.Series{Start: today.AddDate(0, 0, -days), Step: day, Values: slices.Repeat([]float64{100}, days)}
		if diff := cmp.Diff(want, got.read(t, name).Traffic[0].Read.Daily); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	if asked := queries(fake, func(q fakeaws.Query) bool { return byDay(q) && q.Table == "idle" }); len(asked) > 0 {
		t.Errorf("asked for %v", asked)
	}
}

func TestLostDaysAreUnknownAndFailNothing(t *testing.T) {
	for _, kind := range []fakeaws.Kind{fakeaws.SeriesEmpty, fakeaws.InternalError} {
		fake := start(t, fakeaws.World{}, busy("orders"))
		fake.Inject(fakeaws.Fault{Kind: kind, Series: byDay})
		if daily := observe(t, source(fake, brief(config.Source{}))).read(t, "orders").Traffic[0].Read.Daily; daily.Known() {
			t.Errorf("%s: %d days of mean %v", kind, len(daily.Values), daily.Mean())
		}
	}
}

func TestEachThrottleCauseHasItsOwnTimes(t *testing.T) {
	hotKey, full := time.Date(2026, 6, 3, 2, 0, 0, 0, time.UTC), time.Date(2026, 6, 14, 17, 0, 0, 0, time.UTC)
	table := throttled(scaled(busy("orders")), nil, []fakeaws.Throttle{
		{Events: fakeaws.During(hotKey.Add(10*time.Minute), 5*time.Minute, 2), Cause: fakeaws.KeyRange},
		{Events: fakeaws.During(full, time.Minute, 3), Cause: fakeaws.Capacity},
	})
	want := []analyzer.PeriodCauses{
		{From: hotKey, To: hotKey.Add(time.Hour), ThrottleCauses: analyzer.ThrottleCauses{Partition: 600}},
		{From: full, To: full.Add(time.Hour), ThrottleCauses: analyzer.ThrottleCauses{Capacity: 180}},
	}
	got := only(t, fakeaws.World{}, table, config.Source{}).Traffic[0].Write.CausesOverTime
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
