package recommender_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
)

const month = 30 * dayMinutes

// daysAgo is the minute that lies some days before the scan.
func daysAgo(days int) int { return fortnight - days*dayMinutes }

// scanning gives a table's writes what a scan reads: minutes, three weeks of 5-minute sums before them, and hours.
func scanning(writes shape) *scenario {
	table := tableWith(flat(0), writes)
	lookingBack(table.writes(), writes)
	table.writes().Details = []analyzer.Series{writes.between(daysAgo(35), 0).Means(analyzer.DetailStep)}
	return table
}

func (s *scenario) pinnedTo(mode analyzer.Mode) *scenario {
	s.request.PinnedMode = mode
	return s
}

func (s *scenario) writingUnder(capacity analyzer.Capacity) *scenario {
	return s.provisioned(analyzer.Fixed(1), capacity)
}

// monthlyJob began a run some days ago. Its start moves within its five minutes and its hour as the days go.
func monthlyJob(between float64, minutes, began int) shape {
	return flat(between).with(2500, daysAgo(began)+300+7*began, minutes, month)
}

// everyScanDay runs a test for each day of a month, or for every fourth under -short.
func everyScanDay(test func(began int)) {
	for began := 1; began <= 30; began++ {
		if !testing.Short() || began%4 == 2 {
			test(began)
		}
	}
}

func TestAdviceCarriesAMonthlyJobsNextRunWheneverItIsScanned(t *testing.T) {
	for _, minutes := range []int{2, 5, 12, 90, dayMinutes, 3 * dayMinutes, 6 * dayMinutes, 10 * dayMinutes, 15 * dayMinutes} {
		t.Run(fmt.Sprint(minutes, " minutes"), func(t *testing.T) {
			t.Parallel()
			everyScanDay(func(began int) {
				job := monthlyJob(100, minutes, began)
				table, nextMonth := scanning(job).pinnedTo(analyzer.Provisioned), job.between(fortnight, fortnight+month)
				wantServed(t, fmt.Sprint("begun ", began, " days ago"), nextMonth, table.recommend().Recommended.Write)
				// An old snapshot or an export has only hours before the window.
				table.writes().Details = nil
				// Two busy hours may hide more than the quota, and the table then stays on-demand.
				if got := table.recommend().Recommended; minutes >= 5 && (minutes != 90 || got.Mode != analyzer.OnDemand) {
					wantServed(t, fmt.Sprint("by the hour, ", began), nextMonth, got.Write)
				}
			})
		})
	}
}

func TestAMonthlyJobIsQuotedForATrueMonth(t *testing.T) {
	policy := ranged(1150, 6000, 90)
	for _, days := range []int{1, 6, 15} {
		// A write a second is $1.6425 a month on-demand. A WCU is $0.4745, and a run holds 2,778 of them.
		share := float64(days) / 30
		onDemand, provisioned := (20+2480*share)*1.6425, (1150+(2778-1150)*share)*0.4745
		everyScanDay(func(began int) {
			table := scanning(monthlyJob(20, days*dayMinutes, began)).writingUnder(policy)
			costs, checked := table.recommend().MonthlyUSD, table.check(toOnDemand).MonthlyUSD
			for _, quote := range [][2]float64{
				{costs.OnDemand, onDemand}, {costs.Current, provisioned},
				{*checked.Proposed, onDemand}, {*checked.Current, provisioned},
			} {
				if math.Abs(quote[0]/quote[1]-1) > 0.05 {
					t.Errorf("%d days, begun %d ago: $%v, want $%.0f", days, began, quote[0], quote[1])
				}
			}
		})
	}
}

func TestAMonthlyJobChangesModeAtMostOnceInTwelveWeeks(t *testing.T) {
	for _, days := range []int{1, 3, 6, 15} {
		for first := range 3 {
			settings, switches := tableWith(flat(0), flat(0)).Table.Settings, 0
			for week := range 12 {
				table := scanning(monthlyJob(20, days*dayMinutes, (2*first+7*week)%30))
				table.Table.Settings = settings
				if settings = table.recommend().Recommended; settings.Mode != table.Table.Settings.Mode {
					switches++
				}
			}
			if switches > 1 {
				t.Errorf("runs of %d days: %d changes of mode", days, switches)
			}
		}
	}
}

func TestWhatHasNotComeBackInFiveWeeksChangesNothing(t *testing.T) {
	usual := flat(500).with(900, 600, 60, dayMinutes)
	want := scanning(usual).advice(t)
	for _, ago := range []int{36, 37, 45, 62} {
		nights := usual
		for night := range 10 {
			nights = nights.once(8000, daysAgo(ago+night)+120, 30)
		}
		for name, history := range map[string]shape{
			"once": usual.once(8000, daysAgo(ago)+120, 30), "ten nights": nights,
			"lower than the window's": usual.once(850, daysAgo(ago)+120, 60),
		} {
			file := tableWith(flat(0), flat(0))
			file.reads().Consumed, file.writes().Consumed = flat(0).between(daysAgo(63), fortnight), history.between(daysAgo(63), fortnight)
			for _, table := range []*scenario{scanning(history), file} {
				if got := table.recommend(); !got.Recommended.SameThroughput(want.Recommended) || got.Saving() != want.Saving() {
					t.Errorf("%s, %d days ago: %+v, want %+v", name, ago, got.Recommended.Write, want.Recommended.Write)
				}
			}
		}
	}
}

func TestMoreRunsOfAJobNeverGiveLessProtection(t *testing.T) {
	for _, ago := range []int{5, 15, 20, 33} {
		history := flat(500)
		for night := range 10 {
			history = history.once(8000, daysAgo(ago+night)+122, 30)
			got := scanning(history).pinnedTo(analyzer.Provisioned).recommend().Recommended.Write
			wantServed(t, fmt.Sprint(night+1, " nights, ", ago, " days ago"), flat(500).once(8000, 122, 30).series(), got)
		}
	}
}

func TestAScheduleThatIsAboutToEndIsARisk(t *testing.T) {
	for days, atRisk := range map[int]bool{1: true, 6: true, 13: true, 60: false} {
		end := today.AddDate(0, 0, days)
		reads := ranged(560, 10_000, 90)
		reads.Schedule = []analyzer.ScheduledAction{
			{Cron: "cron(50 1 * * ? *)", End: end, Min: 5000}, {Cron: "cron(50 2 * * ? *)", End: end, Min: 560},
		}
		table := tableWith(nightlyBatch, flat(0)).provisioned(reads, analyzer.Fixed(1)).unthrottled()
		table.reads().Provisioned = scaledBy(t, nightlyBatch, reads).recorded()
		got := table.advice(t)
		if got.AtRisk() != atRisk {
			t.Errorf("ending in %d days: %s", days, got.Reason)
		} else if atRisk {
			wantServed(t, "after it", nightlyBatch.between(2*fortnight, 3*fortnight), got.Recommended.Read)
		}
	}
}

func TestOnlySettingsThatTheRecordHasProvedMayFailAScenario(t *testing.T) {
	traffic := dailyCycle(818, 300)
	for hours, atRisk := range map[float64]bool{0.5: true, 12: true, 72: true, 8 * 24: false} {
		for name, before := range map[string]shape{"on-demand": flat(0), "auto scaled": scaledBy(t, traffic, ranged(500, 9000, 70))} {
			table := tableWith(traffic, flat(0)).fixed(1250, 1).unthrottled()
			table.reads().Provisioned = before.then(14-hours/24, flat(1250)).recorded()
			if hours < 1 {
				table.reads().Provisioned = before.recorded()
			}
			if got := table.recommend(); got.AtRisk() != atRisk || atRisk && got.Motive != advice.ForSafety {
				t.Errorf("%s until %v hours ago: %s", name, hours, got.Reason)
			}
		}
	}
}

func TestAScheduledMinimumAboveTheMaximumMovesNothing(t *testing.T) {
	for name, schedule := range map[string][]analyzer.ScheduledAction{
		"nightly":           {{Cron: "cron(50 1 * * ? *)", Min: 4200}, {Cron: "cron(50 2 * * ? *)", Min: 560}},
		"once":              {{At: today.AddDate(0, 2, 0), Min: 4200}},
		"a maximum too low": {{Cron: "cron(0 3 1 * ? *)", Max: 500}},
	} {
		reads := ranged(560, 4000, 90)
		table := tableWith(flat(500), flat(0)).provisioned(reads, analyzer.Fixed(1))
		reads.Schedule = schedule
		wantResult(t, name, table.check(readsAt(reads)), advice.Fail, "scheduled action")
		table.Table.Settings.Read = reads
		got := table.advice(t)
		// 560 RCU are $53.14, 1 WCU $0.47, and four alarms $0.40.
		if wantDollars(t, name, got.MonthlyUSD.Current, 54.02); !got.AtRisk() || got.Verdict != advice.Change {
			t.Errorf("%s: %s", name, got.Reason)
		}
	}
}

func TestWhatTheRecordShowsServedIsNoRiskAsTheWindowMoves(t *testing.T) {
	everyScanDay(func(ago int) {
		at := daysAgo(ago+1) + 600
		recorded := func(table *scenario, capacity, throttles shape) *scenario {
			table.writes().Provisioned = capacity.between(daysAgo(35), fortnight).Peaks(analyzer.DetailStep)
			table.writes().Throttles = throttles.between(daysAgo(35), fortnight)
			return table
		}
		usual := flat(500).noisy(0.01, uint64(ago))
		for name, table := range map[string]*scenario{
			"a sale": recorded(scanning(usual.once(4000, at, 360)).writingUnder(ranged(560, 6000, 90)),
				flat(560).once(5000, at-60, 25*60), flat(0)),
			"a spike that burst credit served": recorded(scanning(usual.once(2400, at, 5)).writingUnder(ranged(560, 6000, 90)),
				flat(560).once(2700, at+5, 20), flat(0)),
			"a raise after throttling": recorded(scanning(usual.once(1000, at, 120)).writingUnder(analyzer.Fixed(1400)),
				flat(1000).once(1400, at+180, 2*month), flat(0).once(300, at, 120)),
		} {
			if got := table.recommend(); got.AtRisk() {
				t.Errorf("%s, %d days ago: %s %+v", name, ago, got.Reason, got.Findings)
			}
		}
	})
}

func TestAJobThatWasThrottledWeeksAgoIsStillARisk(t *testing.T) {
	at := daysAgo(20) + 600
	table := scanning(flat(500).once(600, at, 120)).writingUnder(analyzer.Fixed(600))
	table.writes().Provisioned = flat(600).between(daysAgo(35), fortnight).Peaks(time.Hour)
	table.writes().Throttles = flat(0).once(1400, at, 120).between(daysAgo(35), fortnight)
	got := table.pinnedTo(analyzer.Provisioned).recommend()
	wantServed(t, got.Reason, flat(500).once(2000, 600, 120).series(), got.Recommended.Write)
}

func TestAStandbyIsReadyForAFailoverOnAnyDayOfTheHistory(t *testing.T) {
	for _, ago := range []int{3, 16, 33} {
		history := flat(1000).once(8000, daysAgo(ago), 600)
		table := tableWith(history, flat(100)).withReplica(flat(0), flat(100)).
			provisioned(ranged(4500, 20_000, 90), ranged(120, 2000, 90))
		lookingBack(table.reads(), history)
		table.Table.Settings.Of(inOregon).Read = ranged(600, 4000, 90)
		got := table.pinnedTo(analyzer.Provisioned).advice(t)
		wantFinding(t, got, advice.KindFailover, advice.CauseCapacity)
		wantServed(t, "a failover", flat(0).then(1, flat(8000)).series(), got.Recommended.Of(inOregon).Read)
	}
}

func TestOurOwnActionsMoveWithTheirPeak(t *testing.T) {
	for _, hours := range []int{-48, 11, 72} {
		moved, planned := launch.Add(time.Duration(hours)*time.Hour), everyday
		theirs := analyzer.ScheduledAction{Name: "year-end", At: launch.AddDate(0, 3, 0), Min: 900}
		planned.Schedule = []analyzer.ScheduledAction{
			{Name: "tablefit-read-1", At: launch.Add(-time.Hour), Min: 5000, Max: 10_000},
			{Name: "tablefit-read-2", At: launch.Add(analyzer.Day), Min: 560, Max: 6000}, theirs,
		}
		table := tableWith(flat(500), flat(0)).provisioned(planned, analyzer.Fixed(1)).announcing(peakOf(4000, 0, moved))
		want := []analyzer.ScheduledAction{
			theirs, {At: moved.Add(-time.Hour), Min: 5000, Max: 10_000}, {At: moved.Add(analyzer.Day), Min: 560, Max: 6000},
		}
		if got := table.advice(t).Recommended.Read.Schedule; !slices.Equal(got, want) {
			t.Errorf("moved by %d hours: %+v", hours, got)
		}
	}
}
