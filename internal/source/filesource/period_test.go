package filesource

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"tablefit/analyzer"
)

const minutesPerDay = 1440

func TestSparseFilesKeepTheirPeriod(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, step := range []int{1, 5, 60} {
		for _, busy := range []float64{0.95, 0.5, 0.3} {
			minutes := slices.DeleteFunc(every(step, 0, 14*minutesPerDay),
				func(int) bool { return random.Float64() > busy })
			got := reads(mustLoad(t, Options{}, readHeader+rows("3600", minutes...)))
			wantEqual(t, got.Step, time.Duration(step)*time.Minute)
			wantEqual(t, got.Peak(), 60/float64(step))
			wantEqual(t, got.Total(), 3600*float64(len(minutes)))
		}
	}
}

func TestZerosAtTheirOwnPaceDoNotChangeThePeriod(t *testing.T) {
	got := reads(mustLoad(t, Options{}, readHeader+rows("0", every(5, 0, 600)...)+rows("600", 600, 601, 602)+rows("0",
		every(5, 605, 900)...)))
	wantEqual(t, got.Step, time.Minute)
	wantEqual(t, got.Peak(), 10)
}

func TestAmbiguousPeriodIsRefused(t *testing.T) {
	var wandering []int
	for i := range 100 {
		wandering = append(wandering, 5*i+i%3/2)
	}
	twoColumns := "timestamp,read,write\n" + rows("60,", every(1, 0, 120)...) + rows("60,300", every(5, 0, 120)...)
	for name, test := range map[string]struct{ text, phrase string }{
		"one row":              {readHeader + rows("60", 0), "too few"},
		"a few scattered rows": {readHeader + rows("60", 0, 10, 25, 60), "too few"},
		"one row a night": {readHeader + rows("60", every(minutesPerDay, 0, 14*minutesPerDay)...),
			"1 day apart"},
		"stray row":           {readHeader + rows("60", every(5, 0, 600)...) + rows("60", 301), "uneven"},
		"minutes that wander": {readHeader + rows("60", wandering...), "uneven"},
		"changes part-way": {readHeader + rows("300", every(5, 0, 600)...) + rows("60", every(1, 600, 1200)...),
			"5 minutes apart"},
		"hours, then 5 minutes": {readHeader + rows("300", every(60, 0, 900)...) + rows("60", every(5, 900, 1800)...),
			"1 hour apart"},
		"columns of two periods": {twoColumns, `"write" are 5 minutes apart`},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := load(t, Options{}, test.text)
			wantError(t, err, test.phrase, "--period")
			wantEqual(t, reads(mustLoad(t, Options{Period: time.Minute}, test.text)).Step, time.Minute)
		})
	}
}

func TestPeriodLongerThanTheRowsLosesNoTraffic(t *testing.T) {
	_, err := load(t, Options{Period: 5 * time.Minute}, readHeader+rows("60", every(1, 0, 30)...))
	wantError(t, err, "less than the period of 5 minutes apart")
	_, err = load(t, Options{Period: 5 * time.Minute}, consoleCSV([]string{orders + readUnits + " Sum 60"}, "60"))
	wantError(t, err, "period of 1 minute", "leave out --period")
}

func TestTimesOffTheMinuteKeepTheirSpacing(t *testing.T) {
	got := reads(mustLoad(t, Options{}, readHeader+"2026-02-13T09:02:53Z,300\n2026-02-13T09:07:53Z,600\n2026-02-13T09:13:01Z,900\n"))
	wantEqual(t, got, analyzer.Series{Start: minute(2), Step: 5 * time.Minute, Values: []float64{1, 2, 3}})
}

func TestShortPeriodsAreSummedToMinutes(t *testing.T) {
	var text strings.Builder
	for i := range 12 {
		fmt.Fprintf(&text, "%d,%d\n", start.Unix()+int64(10*i), 10*(1+i/6))
	}
	wantEqual(t, reads(mustLoad(t, Options{}, readHeader+text.String())), series(time.Minute, 1, 2))
}

func TestNearDuplicateRowIsNotAdded(t *testing.T) {
	_, err := load(t, Options{}, readHeader+rows("60", every(1, 0, 30)...)+"2026-02-13T09:10:01Z,60\n")
	wantError(t, err, "line 32", "second value in the minute of line 12")
}

func TestStatedPeriodsMayDifferByColumn(t *testing.T) {
	labels := []string{orders + readUnits + " Sum 60", orders + writeUnits + " Sum 300"}
	traffic := mustLoad(t, Options{}, consoleCSV(labels, "60,600", "60,", "60,", "60,", "120,")).Traffic[0]
	wantEqual(t, traffic.Read.Consumed, series(time.Minute, 1, 1, 1, 1, 2))
	wantEqual(t, traffic.Write.Consumed, series(5*time.Minute, 2))
}

func dayOf(name string, number int) string {
	return statisticsJSON(name, "Sum", 300, every(5, number*minutesPerDay, (number+1)*minutesPerDay)...)
}

func TestQuietDayTakesThePeriodOfTheOthers(t *testing.T) {
	got := reads(mustLoad(t, Options{}, dayOf(readUnits, 0), statisticsJSON(readUnits, "Sum", 3000, 1500, 1560)))
	wantEqual(t, got.Step, 5*time.Minute)
	wantEqual(t, got.At(minute(1560)), 10)
}

func TestDayAMinuteOutOfStepKeepsItsPeriod(t *testing.T) {
	got := reads(mustLoad(t, Options{}, dayOf(readUnits, 0),
		statisticsJSON(readUnits, "Sum", 300, every(5, 1441, 2881)...)))
	wantEqual(t, got, series(5*time.Minute, slices.Repeat([]float64{1}, 576)...))
}

func TestMissingDayIsNotAnIdleDay(t *testing.T) {
	for name, files := range map[string][]string{
		"in the middle":    {dayOf(readUnits, 0), dayOf(readUnits, 2)},
		"of one direction": {dayOf(readUnits, 0), dayOf(readUnits, 1), dayOf(writeUnits, 0)},
		"ends included":    {statisticsJSON(readUnits, "Sum", 300, every(5, 0, 1445)...), dayOf(readUnits, 2)},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := load(t, Options{}, files...)
			wantError(t, err, "no file covers", "to 2026-02-15 09:00 UTC", "--idle-gaps")
			wantNote(t, mustLoad(t, Options{IdleGaps: true}, files...), "read as idle")
		})
	}
}

func TestEmptyResponseStandsForOneIdleDay(t *testing.T) {
	empty := statisticsJSON(readUnits, "Sum", 0)
	wantEqual(t, reads(mustLoad(t, Options{}, dayOf(readUnits, 0), empty, dayOf(readUnits, 2))).Mean(), 2.0/3)
	_, err := load(t, Options{}, dayOf(readUnits, 0), empty, dayOf(readUnits, 3))
	wantError(t, err, "no file covers")
}

func TestIdleWeekendInOneFileIsMentioned(t *testing.T) {
	observation := mustLoad(t, Options{}, readHeader+rows("60", 0, 1, 2, 3*minutesPerDay, 3*minutesPerDay+1))
	wantEqual(t, reads(observation).Total(), 300)
	wantNote(t, observation, "from 2026-02-13 09:03 UTC to 2026-02-16 09:00 UTC")
}

func TestDaysOfEmptyRowsBeforeTheFirstValueAreNotHistory(t *testing.T) {
	text := readHeader + rows("", every(60, -2*minutesPerDay, 0)...) + rows("3600", 0, 60) + rows("", 120)
	observation := mustLoad(t, Options{}, text)
	wantEqual(t, reads(observation), series(time.Hour, 1, 1, 0))
	wantNote(t, observation, "left out")
	wantEqual(t, reads(mustLoad(t, Options{IdleGaps: true}, text)).Span(), 51*time.Hour)
}

func TestOlderFiveMinuteSumsKeepAShortJobsHeight(t *testing.T) {
	older := statisticsJSON(readUnits, "Sum", 600, every(5, -30*60, 0)...)
	metrics := mustLoad(t, Options{}, older, statisticsJSON(readUnits, "Sum", 60, every(1, 0, 120)...)).Traffic[0].Read
	wantEqual(t, metrics.Details, []analyzer.Series{
		{Start: minute(-30 * 60), Step: 5 * time.Minute, Values: slices.Repeat([]float64{2}, 360)},
	})
}

func TestHoleInTheFiveMinuteSumsDoesNotEraseTheHours(t *testing.T) {
	const first, holeFrom, holeTo = -35 * minutesPerDay, -20 * minutesPerDay, -18 * minutesPerDay
	metrics := mustLoad(t, Options{},
		statisticsJSON(readUnits, "Sum", 7200, every(60, first, 0)...),
		statisticsJSON(readUnits, "Sum", 600, every(5, first, holeFrom)...),
		statisticsJSON(readUnits, "Sum", 600, every(5, holeTo, 0)...),
		statisticsJSON(readUnits, "Sum", 120, every(1, 0, 120)...)).Traffic[0].Read
	wantEqual(t, metrics.LookBack, analyzer.Series{Start: minute(first), Step: time.Hour,
		Values: slices.Repeat([]float64{2}, 35*24+2)})
	wantEqual(t, metrics.Details, []analyzer.Series{
		{Start: minute(first), Step: 5 * time.Minute, Values: slices.Repeat([]float64{2}, 15*288)},
		{Start: minute(holeTo), Step: 5 * time.Minute, Values: slices.Repeat([]float64{2}, 18*288)},
	})
}

func TestOlderHoursBecomeTheLookBack(t *testing.T) {
	hours := statisticsJSON(readUnits, "Sum", 7200, every(60, -30*60, 60)...)
	recent := statisticsJSON(readUnits, "Sum", 60, every(1, 0, 120)...)
	metrics := mustLoad(t, Options{}, hours, recent).Traffic[0].Read
	wantEqual(t, metrics.Consumed, series(time.Minute, slices.Repeat([]float64{1}, 120)...))
	wantEqual(t, metrics.LookBack, analyzer.Series{Start: minute(-30 * 60), Step: time.Hour,
		Values: append(slices.Repeat([]float64{2}, 30), 1, 1)})

	_, err := load(t, Options{}, recent, statisticsJSON(readUnits, "Sum", 7200, every(60, 120, 40*60)...))
	wantError(t, err, "1 minute only until 13 Feb 2026 11:00 UTC")
}

func TestHourlyJobIsNotTakenForHourlySums(t *testing.T) {
	minutes := func(name string, from, to int) string { return statisticsJSON(name, "Sum", 60, every(1, from, to)...) }
	hourly := func(name string, from, to int) string {
		return statisticsJSON(name, "Sum", 6000, every(60, from, to)...)
	}
	for name, files := range map[string][]string{
		"one direction": {minutes(readUnits, 0, 1440), hourly(writeUnits, 0, 1440)},
		"one day": {minutes(writeUnits, 0, 1440), hourly(writeUnits, 1440, 2880),
			minutes(writeUnits, 2880, 4320)},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := load(t, Options{IdleGaps: true}, files...)
			wantError(t, err, "1 hour apart", "--period 1m")
			wantEqual(t, mustLoad(t, Options{Period: time.Minute}, files...).Traffic[0].Write.Consumed.Peak(), 100)
		})
	}
}

func TestZoneIsAssumedOnlyForTimesWithoutOne(t *testing.T) {
	berlin := Options{Timezone: berlinZone}
	local := mustLoad(t, berlin, edited("T09", " 10", "Z", ""))
	wantEqual(t, local.Traffic, cleanTraffic())
	wantEqual(t, local.AssumedZone, "Europe/Berlin")
	wantEqual(t, mustLoad(t, Options{}, edited("Z", "")).AssumedZone, "UTC")
	zoned := mustLoad(t, berlin, cleanCSV)
	wantEqual(t, zoned.Traffic, cleanTraffic())
	wantEqual(t, zoned.AssumedZone, "")
}

// localRows has a row for each wall clock, with the rates 1, 2, 3 and so on.
func localRows(date string, clocks ...string) []string {
	var lines []string
	for i, clock := range clocks {
		lines = append(lines, fmt.Sprintf("%s %s,%d\n", date, clock, 1800*(i+1)))
	}
	return lines
}

func TestRepeatedHourIsToldApartByRowOrder(t *testing.T) {
	berlin := Options{Timezone: berlinZone}
	lines := localRows("2026-10-25", "01:30", "02:00", "02:30", "02:00", "02:30", "03:00")
	want := analyzer.Series{Start: time.Date(2026, 10, 24, 23, 30, 0, 0, time.UTC), Step: 30 * time.Minute,
		Values: []float64{1, 2, 3, 4, 5, 6}}
	wantEqual(t, reads(mustLoad(t, berlin, readHeader+strings.Join(lines, ""))), want)
	wantEqual(t, reads(mustLoad(t, berlin, readHeader+strings.Join(lines[3:], ""))),
		want.Between(want.Time(3), want.End()))
	slices.Reverse(lines)
	wantEqual(t, reads(mustLoad(t, berlin, readHeader+strings.Join(lines, ""))), want)

	_, err := load(t, Options{}, readHeader+strings.Join(lines, ""))
	wantError(t, err, "two different values", "--timezone")
	slices.Sort(lines)
	_, err = load(t, berlin, readHeader+strings.Join(lines, ""))
	wantError(t, err, "line 3", "came twice", "UTC")
}

func TestSkippedHourIsNotIdle(t *testing.T) {
	berlin := Options{Timezone: berlinZone}
	got := reads(mustLoad(t, berlin, readHeader+strings.Join(localRows("2026-03-29", "01:00", "01:30", "03:00"), "")))
	wantEqual(t, got, analyzer.Series{Start: time.Date(2026, 3, 29, 0, 0, 0, 0, time.UTC), Step: 30 * time.Minute,
		Values: []float64{1, 2, 3}})
	_, err := load(t, berlin, readHeader+strings.Join(localRows("2026-03-29", "01:30", "02:00"), ""))
	wantError(t, err, "line 3", "clocks went forward", "--timezone")
}

func TestASumThatPrometheusRepeatsCountsOnce(t *testing.T) {
	const name = "aws_dynamodb_consumed_read_capacity_units_sum"
	export := func(header string, step time.Duration) string {
		lines := []string{`Time,"` + strings.ReplaceAll(header, `"`, `""`) + `"`}
		for at := minute(0); at.Before(minute(600)); at = at.Add(step) {
			lines = append(lines, at.Format(time.RFC3339)+",60000")
		}
		return strings.Join(lines, "\n") + "\n"
	}
	yace := name + `{account_id="111122223333", dimension_GlobalSecondaryIndexName="", ` +
		`dimension_TableName="orders", name="arn:aws:dynamodb:eu-west-1:111122223333:table/orders", region="eu-west-1"}`
	for _, header := range []string{yace, `{__name__="` + name + `",job="aws_dynamodb",table_name="orders"}`} {
		for _, step := range []time.Duration{15 * time.Second, time.Minute, 10 * time.Minute} {
			_, err := load(t, Options{}, export(header, step))
			wantError(t, err, "Prometheus", "--period")
			got := mustLoad(t, Options{Period: 10 * time.Minute}, export(header, step))
			wantEqual(t, got.Table.Name, "orders")
			wantEqual(t, reads(got).Peak(), 100)
			wantEqual(t, reads(got).Total(), 60*60000)
		}
	}
	var chosen Options
	chosen.Columns.Consumed.Read = `ddb:reads{table="orders"}`
	_, err := load(t, chosen, export(chosen.Columns.Consumed.Read, time.Minute))
	wantError(t, err, "Prometheus", "--period")
	_, err = load(t, Options{}, export(yace+" / 600", time.Minute))
	wantError(t, err, "--statistic rate")
	_, err = load(t, Options{}, export(strings.Replace(yace, "_sum", "_average", 1), time.Minute))
	wantError(t, err, "Average")
}
