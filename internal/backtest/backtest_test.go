package backtest

import (
	"math"
	"strings"
	"testing"
	"time"

	"tablefit/analyzer"
	"tablefit/internal/pricebook"
	"tablefit/recommender"
)

const minutesPerDay = 24 * 60

var (
	monday   = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
	defaults = Options{Mean: 500, Thresholds: recommender.DefaultThresholds(), Prices: pricebook.Builtin()}
)

func seriesOf(days int, rate func(minute int) float64) analyzer.Series {
	series := analyzer.Series{Start: monday, Step: time.Minute}
	for minute := range days * minutesPerDay {
		series.Values = append(series.Values, rate(minute))
	}
	return series
}

func traceOf(name string, days int, rate func(minute int) float64) Trace {
	return Trace{Name: name, Consumed: analyzer.PerDirection[analyzer.Series]{Read: seriesOf(days, rate)}}
}

func steady(int) float64 { return 7 }

// steadyBut is steady traffic that is some times as high for some minutes of the third week.
func steadyBut(times float64, minutes int) func(int) float64 {
	return func(minute int) float64 {
		if since := minute - 17*minutesPerDay; since >= 0 && since < minutes {
			return 7 * times
		}
		return 7
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestSteadyTrafficIsScoredAgainstHindsight(t *testing.T) {
	result := must(Run([]Trace{
		traceOf("shop-orders.csv", 28, steady), traceOf("logs.csv", 21, steady), traceOf("shop-carts.csv", 21, steady),
		traceOf("short", 20, steady), traceOf("idle", 21, func(int) float64 { return 0 }),
	}, defaults))
	if result.Weeks != 4 || len(result.Played) != 16 || len(result.Skipped) != 2 || len(result.Traces) != 3 {
		t.Fatalf("got %+v", result)
	}
	if s := result.Sources; len(s) != 2 || s[0].Name != "shop" || s[0].Cautious.Weeks != 3 || s[1].Name != "logs" {
		t.Errorf("got the sources %+v", s)
	}
	// On-demand is $164.25 and a unit $0.0949. Hindsight holds 500 ÷ 0.9 = 556 units, and a target of 70% 715.
	const hindsight = 164.25 - 556*0.0949
	for row, units := range map[int]float64{usualPolicy: 715, exactFit: 556} {
		got, want := result.Rows[row], (164.25-units*0.0949)/hindsight
		if got.WeeksHarmed != 0 || got.WeeksProvisioned != 4 || math.Abs(*got.ShareOfHindsight-want) > 0.01 {
			t.Errorf("got %+v with a share of %v, want %v", got, *got.ShareOfHindsight, want)
		}
	}
	// Each of three tables changes once, in four weeks between them: 52 × 3 ÷ 4.
	for _, row := range result.Rows {
		if row.ChangesAYear != 39 || row.ModeChangesAYear != 39 || row.Cost > 0.9 || row.WeeksUnknown != 0 {
			t.Errorf("got %+v", row)
		}
	}
}

func TestAdviceIsJudgedOnlyOnDaysItHasNotSeen(t *testing.T) {
	// Nothing in the first 14 days warns of the hour at twenty times the rate.
	for _, row := range must(Run([]Trace{traceOf("crowd", 21, steadyBut(20, 60))}, defaults)).Rows {
		if row.WeeksHarmed != 1 || row.Cost < 1 || row.ShareOfHindsight != nil {
			t.Errorf("got %+v, want it harmed, and no saving even in hindsight", row)
		}
	}
}

func TestAWeekIsNotChargedWithTheRefusalsOfTheWeekBefore(t *testing.T) {
	played := must(Run([]Trace{traceOf("crowd", 28, steadyBut(20, 60))}, defaults)).Played
	first, second := played[usualPolicy], played[len(advisers)+usualPolicy]
	if first.Day != 14 || first.Refused == 0 || second.Day != 21 || second.Refused+second.RefusedIfWeaker != 0 {
		t.Errorf("got %+v, then %+v", first, second)
	}
}

func TestTheWeakerServiceHarmsWhatOnlyBurstCreditCarried(t *testing.T) {
	// At a target of 90%, four minutes at 2.4 times the rate draw 4 × (2.4 − 1.11) = 5.2 of the 5.6 minutes
	// of that rate in the bank. Half of it and six minutes leave about 5 refused in each of five such hours,
	// which is past 0.1% of the week's 10,500.
	rises := func(minute int) float64 {
		if minute >= 16*minutesPerDay && minute%minutesPerDay/60 == 12 {
			return 7 * 2.4
		}
		return 7
	}
	if row := must(Run([]Trace{traceOf("rises", 21, rises)}, defaults)).Rows[exactFit]; row.WeeksHarmed != 0 || row.WeeksHarmedIfWeaker != 1 {
		t.Errorf("got %+v", row)
	}
}

func TestAHarmedWeekSavesNothing(t *testing.T) {
	result := must(Run([]Trace{traceOf("outage", 21, steadyBut(0, 40))}, defaults))
	if usual := result.Rows[usualPolicy]; usual.WeeksHarmed != 1 || *usual.ShareOfHindsight != 0 {
		t.Errorf("got %+v", usual)
	}
	var text strings.Builder
	if err := result.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	words := strings.Join(strings.Fields(text.String()), " ")
	for _, want := range []string{"everywhere 1 1 1.000 0% 52.0 (52.0)", "outage 1", "not been checked against a real table"} {
		if !strings.Contains(words, want) {
			t.Errorf("no %q in\n%s", want, text.String())
		}
	}
}

func TestAScanReadsWhatWasServedAndWhatAScheduleLeft(t *testing.T) {
	// Demand is 7, but 20 for the first hour of day 17. Capacity is 10, and 12 from 23:00 to 23:59.
	demand := seriesOf(42, steadyBut(20.0/7, 60))
	subject := newTable(analyzer.NewDemand(demand), 40000)
	scheduled := reading(analyzer.Capacity{Min: 10, Max: 10, Target: 70, Schedule: []analyzer.ScheduledAction{
		{Cron: "cron(0 0 * * ? *)", Min: 10, Max: 10}, {Cron: "cron(0 23 * * ? *)", Min: 12, Max: 12},
	}})
	for _, settings := range []analyzer.Settings{scheduled, scheduled, onDemand, scheduled} {
		if _, _, err := subject.playWeek(settings); err != nil {
			t.Fatal(err)
		}
	}
	seen := subject.scan()
	day := func(n int) time.Time { return monday.AddDate(0, 0, n) }
	if now := seen.Table.Settings.Read; now.Min != 12 || now.Units != 12 || !seen.At.Equal(day(42)) {
		t.Errorf("got %+v at %v", now, seen.At)
	}
	read, crowd := seen.Traffic[0].Read, day(17).Add(30*time.Minute)
	for name, c := range map[string]struct {
		series analyzer.Series
		from   int
		step   time.Duration
		at     time.Time
		want   float64
	}{
		"consumed":          {read.Consumed, 28, time.Minute, day(30), 7},
		"details":           {read.Details[0], 7, 5 * time.Minute, crowd, 10},
		"look-back":         {read.LookBack, 0, time.Hour, day(1), 7},
		"daily":             {read.Daily, 0, analyzer.Day, day(41), 7},
		"throttles":         {read.Throttles, 7, time.Minute, crowd, 10},
		"provisioned":       {read.Provisioned, 7, 5 * time.Minute, crowd, 10},
		"back to on-demand": {read.Provisioned, 7, 5 * time.Minute, day(30), 0},
	} {
		if got := c.series.At(c.at); !c.series.Start.Equal(day(c.from)) || c.series.Step != c.step || math.Abs(got-c.want) > 0.02 {
			t.Errorf("%s: got %v, from %v in steps of %v", name, got, c.series.Start, c.series.Step)
		}
	}
	// The hour is short of 10 a second, less 2 for the two minutes before capacity fell and a bank of 300 s × 10.
	if got := read.Causes.Capacity; got < 32000 || got > 33100 || len(read.CausesOverTime) != 1 {
		t.Errorf("got %v events in %d periods", got, len(read.CausesOverTime))
	}
}

func TestMissingRowsAreNotPlayedAsAnOutage(t *testing.T) {
	// The trace begins at noon, so play begins at the next midnight.
	trace := traceOf("holed", 22, steadyBut(0, 600))
	trace.Consumed.Read.Start = monday.Add(12 * time.Hour)
	hole := trace.Consumed.Read.Time(17 * minutesPerDay)
	trace.Gaps = []Gap{{hole, hole.Add(10 * time.Hour)}}
	demand := must(trace.demand(analyzer.Read, 500, 30000))
	if !demand.Start.Equal(monday.AddDate(0, 0, 1)) || math.Abs(demand.At(hole)-500) > 1e-6 {
		t.Errorf("it begins at %v, and has %v in the hole", demand.Start, demand.At(hole))
	}
	if trace.Consumed.Read.At(hole) != 0 {
		t.Error("the caller's series was changed")
	}
}

func TestTooShortATraceIsAnError(t *testing.T) {
	_, err := Run([]Trace{traceOf("short", 14, steady)}, defaults)
	if err == nil || !strings.Contains(err.Error(), "short: it covers 14 whole days") {
		t.Errorf("got %v", err)
	}
}
