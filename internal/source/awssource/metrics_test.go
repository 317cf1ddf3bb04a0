package awssource_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tablefit/analyzer"
	"tablefit/internal/config"
	"tablefit/test/fakeaws"
)

func shaped(t *testing.T, what string, series analyzer.Series, start time.Time, step time.Duration, periods int) {
	t.Helper()
	if !series.Start.Equal(start) || series.Step != step || len(series.Values) != periods {
		t.Fatalf("%s has %d periods of %v from %v, want %d of %v from %v",
			what, len(series.Values), series.Step, series.Start, periods, step, start)
	}
}

func TestRateIsTheSumOverThePeriodWithoutTheUnfinishedMinutes(t *testing.T) {
	for _, name := range []string{"orders", "shop.events"} {
		reads := only(t, fakeaws.World{}, fakeaws.Simple(name, fakeaws.Steady(50), nil), config.Source{}).Traffic[0].Read
		shaped(t, "consumed", reads.Consumed, end.Add(-14*day), time.Minute, 20_160)
		shaped(t, "the look-back", reads.LookBack, end.Truncate(time.Hour).Add(-63*day), time.Hour, 1512)
		for _, series := range []analyzer.Series{reads.Consumed, reads.LookBack} {
			near(t, "the mean", series.Mean(), 50)
			near(t, "the peak", series.Peak(), 50)
		}
	}
}

func TestNoPageIsDroppedHoweverPagesAreCut(t *testing.T) {
	oldest := end.Add(-14 * day)
	rate := func(minute time.Time) float64 { return 10 + fakeaws.During(oldest, time.Minute, 990)(minute) }
	both := fakeaws.Traffic{Read: fakeaws.Flow{Consumed: rate}, Write: fakeaws.Flow{Consumed: rate}}
	for _, world := range []fakeaws.World{{}, {PagePoints: 30_000}, {PagePoints: 30_000, PageBySeries: true}} {
		table := withIndex(withIndex(fakeaws.Simple("orders", rate, rate), analyzer.Index{Name: "a"}, both),
			analyzer.Index{Name: "b"}, both)
		points := 0
		for _, traffic := range only(t, world, table, config.Source{}).Traffic {
			for _, direction := range analyzer.Directions {
				consumed := traffic.Get(direction).Consumed
				points += len(consumed.Values)
				near(t, "the oldest minute", consumed.Values[0], 1000)
				near(t, "the total", consumed.Total(), (10*20_160+990)*60)
			}
		}
		near(t, "the points", float64(points), 120_960)
	}
}

func TestNoDayBeyondMinuteRetentionIsZeroOrCountedTwice(t *testing.T) {
	for _, days := range []int{15, 30, 63} {
		got := only(t, fakeaws.World{}, busy("orders"), config.Source{Days: days})
		consumed := got.Traffic[0].Read.Consumed
		shaped(t, "consumed", consumed, end.Add(-time.Duration(days)*day), time.Minute, days*1440)
		near(t, fmt.Sprint("the mean of ", days, " days"), consumed.Mean(), 100)
		near(t, "the peak", consumed.Peak(), 100)
		mentions(t, strings.Join(got.Notes, " "), "5-minute sums", "1 Jun 2026 01:00 UTC")
	}
}

func TestOldSpikeIsSpreadOverItsOwnFiveMinutes(t *testing.T) {
	old := time.Date(2026, 5, 20, 3, 7, 0, 0, time.UTC)
	consumed := only(t, fakeaws.World{}, fakeaws.Simple("orders", fakeaws.During(old, time.Minute, 500), nil),
		config.Source{Days: 30}).Traffic[0].Read.Consumed
	for minute, want := range map[int]float64{-3: 0, -2: 100, 2: 100, 3: 0} {
		near(t, fmt.Sprint("minute ", minute), consumed.At(old.Add(time.Duration(minute)*time.Minute)), want)
	}
}

func TestIdleIsZeroAndCostsNoMinutes(t *testing.T) {
	for _, silent := range []bool{false, true} {
		table := withIndex(scaled(fakeaws.Simple("orders", nil, nil)), analyzer.Index{Name: "unused"}, fakeaws.Traffic{})
		fake := start(t, fakeaws.World{SilentWhenIdle: silent}, table)
		for _, traffic := range observe(t, source(fake, config.Source{})).read(t, "orders").Traffic {
			shaped(t, "consumed", traffic.Write.Consumed, end.Add(-14*day), time.Minute, 20_160)
			if !traffic.Write.Throttles.Known() || traffic.Write.Throttles.Peak()+traffic.Write.Consumed.Peak() != 0 ||
				len(traffic.Write.LookBack.Values) != 1512 {
				t.Errorf("%v is not known to be idle", traffic.Part)
			}
		}
		if fine := queries(fake, func(q fakeaws.Query) bool { return q.Period < time.Hour }); len(fine) > 0 {
			t.Errorf("asked for %v", fine)
		}
	}
}

func TestTrafficInTheLastUnfinishedHourIsNotIdle(t *testing.T) {
	table := fakeaws.Simple("orders", fakeaws.During(end.Add(-time.Minute), time.Hour, 70), nil)
	near(t, "the total", only(t, fakeaws.World{}, table, config.Source{}).Traffic[0].Read.Consumed.Total(), 70*60)
}

func TestTimeBeforeCreationIsNotIdle(t *testing.T) {
	table := busy("young")
	table.Created = end.Add(-2 * day)
	fake := start(t, fakeaws.World{}, table)
	reads := observe(t, source(fake, config.Source{})).read(t, "young").Traffic[0].Read
	shaped(t, "consumed", reads.Consumed, table.Created, time.Minute, 2880)
	shaped(t, "the look-back", reads.LookBack, time.Date(2026, 6, 13, 13, 0, 0, 0, time.UTC), time.Hour, 47)
	near(t, "the mean", reads.Consumed.Mean(), 100)
	if early := queries(fake, func(q fakeaws.Query) bool {
		return q.Period == time.Minute &&
			q.Start.Before(table.Created)
	}); len(early) > 0 {
		t.Errorf("asked for %v", early)
	}
}

func TestTimeBeforeAnIndexWasAddedIsNotIdle(t *testing.T) {
	added := time.Date(2026, 6, 12, 9, 0, 0, 0, time.UTC)
	late := reading(fakeaws.Steady(500))
	late.Since = added
	for _, silent := range []bool{false, true} {
		table := withIndex(withIndex(busy("orders"), analyzer.Index{Name: "late"}, late),
			analyzer.Index{Name: "old"}, reading(fakeaws.Steady(5)))
		got := only(t, fakeaws.World{SilentWhenIdle: silent}, table, config.Source{})
		for _, direction := range analyzer.Directions {
			shaped(t, "the late index", got.Traffic[1].Get(direction).Consumed, added, time.Minute, 3*1440+197)
			shaped(t, "the old index", got.Traffic[2].Get(direction).Consumed, end.Add(-14*day), time.Minute, 20_160)
		}
		near(t, "the late index's mean", got.Traffic[1].Read.Consumed.Mean(), 500)
	}
}

func TestIndexThatReportedWhileUnusedIsNotTakenAsNew(t *testing.T) {
	lately := reading(fakeaws.During(end.Add(-day), day, 500))
	index := analyzer.Index{
		Name: "woken", Throughput: analyzer.Throughput{
			PerDirection: capacities{Read: analyzer.Fixed(9), Write: analyzer.Fixed(9)},
		},
	}
	zeros := only(t, fakeaws.World{}, withIndex(busy("orders"), index, lately), config.Source{})
	capacity := only(t, fakeaws.World{SilentWhenIdle: true}, withIndex(scaled(busy("orders")), index, lately), config.Source{})
	for _, got := range []analyzer.Observation{zeros, capacity} {
		shaped(t, "the index", got.Traffic[1].Read.Consumed, end.Add(-14*day), time.Minute, 20_160)
	}
}

func TestLookBackHoldsWhatTheWindowMisses(t *testing.T) {
	monthEnd := time.Date(2026, 4, 30, 22, 0, 0, 0, time.UTC)
	table := busy("orders")
	table.Traffic[analyzer.Part{}] = fakeaws.Traffic{Read: fakeaws.Flow{
		Consumed: fakeaws.During(monthEnd, 30*time.Minute, 8000), Provisioned: fakeaws.During(monthEnd, 10*time.Minute, 24_000),
	}}
	reads := only(t, fakeaws.World{}, table, config.Source{}).Traffic[0].Read
	near(t, "the month's end", reads.LookBack.At(monthEnd), 4000)
	near(t, "the highest capacity", float64(reads.HighestProvisioned), 24_000)
	near(t, "the window's capacity", reads.Provisioned.Peak(), 0)
}

func TestGapAheadOfTheRecordIsNotAnIdlePastToGrowFrom(t *testing.T) {
	began := time.Date(2026, 5, 30, 7, 0, 0, 0, time.UTC)
	table := fakeaws.Simple("orders", nil, fakeaws.During(began, 30*day, 100))
	for silent, want := range map[bool]time.Time{true: began, false: end.Truncate(time.Hour).Add(-63 * day)} {
		if got := only(t, fakeaws.World{SilentWhenIdle: silent}, table, config.Source{}).Traffic[0].Write.LookBack.Start; !got.Equal(want) {
			t.Errorf("silent when idle is %v, and the look-back starts at %v, want %v", silent, got, want)
		}
	}
}

func TestRecordedCapacityIsFineOnlyWhereItScales(t *testing.T) {
	raised := time.Date(2026, 6, 10, 8, 5, 0, 0, time.UTC)
	table := provisioned(busy("orders"), analyzer.Capacity{Min: 5, Max: 900, Target: 70, Units: 150}, analyzer.Fixed(20))
	traffic := table.Traffic[analyzer.Part{}]
	traffic.Read.Provisioned = func(at time.Time) float64 { return 150 + fakeaws.During(raised, 10*time.Minute, 450)(at) }
	table.Traffic[analyzer.Part{}] = traffic

	got := only(t, fakeaws.World{}, table, config.Source{}).Traffic[0]
	if got.Read.Provisioned.Step != 5*time.Minute || got.Write.Provisioned.Step != time.Hour {
		t.Errorf("the steps are %v and %v", got.Read.Provisioned.Step, got.Write.Provisioned.Step)
	}
	for minute, want := range map[int]float64{-1: 150, 0: 600, 9: 600, 10: 150} {
		near(t, fmt.Sprint("capacity at minute ", minute), got.Read.Provisioned.At(raised.Add(time.Duration(minute)*time.Minute)), want)
	}
	near(t, "fixed capacity", got.Write.Provisioned.Mean(), 20)
}

func throttled(table fakeaws.Table, read, write []fakeaws.Throttle) fakeaws.Table {
	traffic := table.Traffic[analyzer.Part{}]
	traffic.Read.Throttles, traffic.Write.Throttles = read, write
	table.Traffic[analyzer.Part{}] = traffic
	return table
}

func TestThrottleMinutesAreReadOnlyForTheHoursThatHadAny(t *testing.T) {
	first, second := time.Date(2026, 6, 3, 2, 10, 0, 0, time.UTC), time.Date(2026, 6, 12, 17, 58, 0, 0, time.UTC)
	fake := start(t, fakeaws.World{}, throttled(busy("orders"), []fakeaws.Throttle{
		{Events: fakeaws.During(first, time.Minute, 1), Cause: fakeaws.Capacity},
		{Events: fakeaws.During(first, time.Minute, 2), Cause: fakeaws.KeyRange},
		{Events: fakeaws.During(second, 4*time.Minute, 1), Cause: fakeaws.OnDemandMax},
		{Events: fakeaws.During(second, time.Minute, 5), Cause: fakeaws.AccountLimit},
		{Events: fakeaws.During(second, time.Minute, 7)},
	}, nil))
	got := observe(t, source(fake, config.Source{})).read(t, "orders").Traffic[0]
	near(t, "the events", got.Read.Throttles.Total(), 60+120+240+300+420)
	near(t, "the first minute", got.Read.Throttles.At(first), 3)
	if want := (analyzer.ThrottleCauses{Capacity: 60, Partition: 120, OnDemandMax: 240, AccountQuota: 300}); got.Read.Causes != want {
		t.Errorf("the causes are %+v, want %+v", got.Read.Causes, want)
	}
	near(t, "the write events", got.Write.Throttles.Total(), 0)
	var asked time.Duration
	for _, query := range queries(fake, func(q fakeaws.Query) bool {
		return q.Period == time.Minute && strings.Contains(q.Metric, "Throttle")
	}) {
		asked += query.End.Sub(query.Start)
	}
	near(t, "the hours read by the minute", asked.Hours(), 3)
}

func TestScatteredThrottlesAreAllCountedInFewRequests(t *testing.T) {
	everyThirdHour := func(at time.Time) float64 {
		if at.Hour()%3 == 0 && at.Minute() == 10 {
			return 1
		}
		return 0
	}
	fake := start(t, fakeaws.World{}, throttled(busy("orders"), []fakeaws.Throttle{{Events: everyThirdHour, Cause: fakeaws.Capacity}}, nil))
	reads := observe(t, source(fake, config.Source{})).read(t, "orders").Traffic[0].Read
	// The window's first hour has an event too, but seven minutes before the window begins.
	near(t, "the events", reads.Throttles.Between(windowStart, end).Total(), 14*8*60)
	near(t, "those before it", reads.Throttles.Between(historyStart, windowStart).Total(), (21*8+1)*60)
	near(t, "their cause", reads.Causes.Capacity, 14*8*60)
	requests := queries(fake, func(q fakeaws.Query) bool { return q.Period == time.Minute && q.Metric == "ReadThrottleEvents" })
	near(t, "the requests", float64(len(requests)), 16)
}

func TestKeyspacesThrottlesAreSummedOverOperations(t *testing.T) {
	at, beforeListing := end.Add(-2*day), end.Add(-20*day)
	table := throttled(busy("shop.events"),
		[]fakeaws.Throttle{{Events: fakeaws.During(at, time.Minute, 1), Cause: fakeaws.KeyspacesConnection}},
		[]fakeaws.Throttle{
			{Events: fakeaws.During(at, time.Minute, 2), Operation: "INSERT", Cause: fakeaws.KeyspacesPartition},
			{Events: fakeaws.During(at, time.Minute, 3), Operation: "UNHEARD_OF"},
			{Events: fakeaws.During(beforeListing, time.Minute, 4), Operation: "UPDATE"},
		})
	got := only(t, fakeaws.World{}, table, config.Source{Days: 30}).Traffic[0]
	near(t, "the write events", got.Write.Throttles.Total(), 540)
	near(t, "the shared minute", got.Write.Throttles.At(at), 5)
	if got.Read.Causes != (analyzer.ThrottleCauses{Connection: 60}) || got.Write.Causes != (analyzer.ThrottleCauses{Partition: 120}) {
		t.Errorf("the causes are %+v and %+v", got.Read.Causes, got.Write.Causes)
	}
}
