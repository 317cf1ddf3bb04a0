package recommender_test

import (
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender"
)

// livingThrough gives a table's writes all that a scan reads of their history.
func livingThrough(history shape) *scenario {
	table := tableWith(flat(0), history)
	lookingBack(table.writes(), history)
	table.writes().Details = []analyzer.Series{history.between(-49*dayMinutes, 0).Means(5 * time.Minute)}
	table.writes().Daily = history.between(-441*dayMinutes, fortnight).Means(analyzer.Day)
	return table
}

func TestWhatWasUsualInTheLastFiveWeeksIsCarried(t *testing.T) {
	monthly := func(days int) shape {
		return flat(20).with(2500, -(days+2)*dayMinutes+300, days*dayMinutes, 30*dayMinutes)
	}
	nightly, term := flat(500).with(8000, 120, 30, dayMinutes), flat(100).with(4000, 480, 600, dayMinutes)
	underTheDaysPeak := dailyCycle(3000, 2500).with(9000, 60, 5, dayMinutes)
	for name, test := range map[string]struct{ history, returning shape }{
		"a week of each month":       {monthly(7), monthly(7)},
		"twelve days of each month":  {monthly(12), monthly(12)},
		"a nightly job, paused":      {nightly.then(-1, flat(500)), nightly},
		"a job in a quiet hour":      {underTheDaysPeak.then(-1, dailyCycle(3000, 2500)), underTheDaysPeak},
		"office hours, on a holiday": {term.then(-2, flat(100).with(400, 480, 600, dayMinutes)), term},
	} {
		table := livingThrough(test.history)
		table.request.PinnedMode = analyzer.Provisioned
		wantServed(t, name, test.returning.between(fortnight, 3*fortnight), table.advice(t).Recommended.Write)
	}

	table := livingThrough(nightly.then(-22, flat(500)))
	if got := table.advice(t).Recommended.Write; got.Min != 500 {
		t.Errorf("36 days after the job's last run: %+v", got)
	}
}

func TestAMonthlyRunCountsAgainstOnDemandAndInfrequentAccess(t *testing.T) {
	for _, between := range []float64{0, 20} {
		// The window costs $32.85 on-demand at most, but a month, with 8 days at 2,500, over $1,095.
		history := flat(between).with(2500, -10*dayMinutes, 8*dayMinutes, 30*dayMinutes)
		table := livingThrough(history).provisioned(analyzer.Fixed(1), analyzer.Capacity{Min: 1150, Max: 6000, Target: 90})
		wantAdvice(t, table.advice(t), advice.Keep, analyzer.Provisioned)

		// That class saves $150 on 1,000 GB, and adds a quarter of those $1,095.
		table = livingThrough(history)
		table.Traffic[0].SizeBytes = 1000 << 30
		if got := table.pinnedTo(analyzer.OnDemand).advice(t).Recommended.Class; got != analyzer.Standard {
			t.Errorf("advised %s", got)
		}
	}
}

func TestAStandbysMaximumHoldsTheOtherRegionsEarlierPeak(t *testing.T) {
	for _, history := range []shape{flat(1000).once(8000, -9*dayMinutes, 600), flat(8000).then(-1, flat(1000))} {
		table := tableWith(history, flat(100)).withReplica(flat(0), flat(100))
		lookingBack(table.reads(), history)
		table.request.PinnedMode = analyzer.Provisioned
		advice := table.advice(t)
		if got := advice.Recommended.Of(inOregon).Read; got.Max < 8000 {
			t.Errorf("got %+v", got)
		}
	}

	capped := tableWith(flat(1000), flat(100)).withReplica(flat(0), flat(100))
	lookingBack(capped.reads(), flat(1000).once(8000, -9*dayMinutes, 600))
	capped.request.PinnedMode, capped.Table.Settings.Replicas[0].OnDemandMax.Read = analyzer.OnDemand, 2000
	if got := capped.advice(t).Recommended.Replicas[0].OnDemandMax.Read; got != 10_000 {
		t.Errorf("an on-demand maximum of %d, want a quarter over 8,000", got)
	}
}

func TestALevelThatTrafficLeftPutsNothingAtRisk(t *testing.T) {
	history := dailyCycle(3000, 1000).noisy(0.2, 1).then(-10, dailyCycle(300, 100).noisy(0.2, 2))
	advised := livingThrough(history).fixed(1, 1000).advice(t)
	if wantSaid(t, wantFinding(t, advised, advice.KindPeak, "").Summary, "come again"); advised.AtRisk() {
		t.Errorf("findings %+v", advised.Findings)
	}
}

func TestNoSavingIsAdvisedJustBeforeAQuarterlyOrYearlyPeak(t *testing.T) {
	for name, test := range map[string]struct {
		history shape
		verdict advice.Verdict
	}{
		"every quarter, due in 6 days":    {flat(500).with(8000, daysAgo(85), dayMinutes, 91*dayMinutes), advice.Keep},
		"a year ago, due in 20 days":      {flat(500).once(2000, daysAgo(345), 3*dayMinutes), advice.Keep},
		"a year ago, due in 60 days":      {flat(500).once(2000, daysAgo(305), 3*dayMinutes), advice.Change},
		"in one quarter only":             {flat(500).once(8000, daysAgo(85), dayMinutes), advice.Change},
		"a weekly job, as the rest grows": {dailyCycle(900, 100).growing(1.03).plus(flat(0).with(600, 0, dayMinutes, 7*dayMinutes)), advice.Change},
		"a launch a year ago":             {flat(5).then(14-350, flat(500)), advice.Change},
	} {
		if advised := livingThrough(test.history).advice(t); advised.Verdict != test.verdict {
			t.Errorf("%s: %s", name, advised.Reason)
		}
	}

	// On-demand mode needs no sizing.
	spiky := livingThrough(unscheduledSpikes.with(8000, daysAgo(85), dayMinutes, 91*dayMinutes)).fixed(1, 9000)
	wantAdvice(t, spiky.advice(t), advice.Change, analyzer.OnDemand)

	// Nor does a class.
	quarterly := flat(500).with(8000, daysAgo(85), dayMinutes, 91*dayMinutes)
	large := livingThrough(quarterly)
	large.Traffic[0].SizeBytes = 20_000 << 30
	if got := large.advice(t).Recommended; got.Mode != analyzer.OnDemand || got.Class != analyzer.StandardIA {
		t.Errorf("a large table: %+v", got)
	}

	// A cure for the reads takes nothing from the writes.
	short := livingThrough(quarterly).fixed(100, 10_000)
	short.reads().Consumed, short.request.PinnedMode = flat(500).series(), analyzer.Provisioned
	if got := short.advice(t).Recommended; got.Read.Min < 500 || got.Write.Min != 10_000 {
		t.Errorf("short of reads: %+v", got)
	}
}

func TestAnEarlierPeakIsARiskOnlyIfTheSettingsWouldRefuseItUnannounced(t *testing.T) {
	const at = -20*dayMinutes + 540
	climb := func(perMinute float64) shape {
		return func(minute int) float64 {
			if minute < at || minute > at+480 {
				return 500
			}
			// It is busiest at its end, hours after the climb.
			return min(500+perMinute*float64(minute-at), 3000) + float64(minute-at)/100
		}
	}
	for name, test := range map[string]struct {
		history   shape
		maximum   int
		announced []recommender.Peak
		atRisk    bool
	}{
		"a climb of an hour":    {history: climb(40), maximum: 10_000},
		"over the maximum":      {history: climb(40), maximum: 2900, atRisk: true},
		"a jump":                {history: climb(5000), maximum: 10_000, atRisk: true},
		"a jump that was known": {climb(5000), 10_000, []recommender.Peak{peakOf(0, 3000, minuteOfWindow(at))}, false},
	} {
		table := livingThrough(test.history).provisioned(analyzer.Fixed(1), analyzer.Capacity{Min: 600, Max: test.maximum, Target: 85})
		table.request.Peaks = test.announced
		if advice := table.advice(t); advice.AtRisk() != test.atRisk {
			t.Errorf("%s: %s", name, advice.Reason)
		}
		for minimum, atRisk := range map[int]bool{650: test.atRisk, 4000: false} {
			table.writes().RaisedOnce = []analyzer.ScheduledAction{{At: minuteOfWindow(at - 60), Min: minimum}}
			if advice := table.advice(t); advice.AtRisk() != atRisk {
				t.Errorf("%s, after a one-time raise to %d: %s", name, minimum, advice.Reason)
			}
		}
	}
}

func TestAnExportOfAMonthCannotTellAFirstLoadFromAMonthlyJob(t *testing.T) {
	const from = fortnight - 30*dayMinutes
	for name, writes := range map[string]shape{
		"on its first day": flat(500).once(8000, from, 120), "on the 15th": flat(0).once(3000, from+14*dayMinutes, 120),
	} {
		table := tableWith(flat(0), flat(0)).fixed(1, 30_000)
		table.reads().Consumed, table.writes().Consumed = flat(0).between(from, fortnight), writes.between(from, fortnight)
		table.request.PinnedMode = analyzer.Provisioned
		wantServed(t, name, writes.between(from-dayMinutes, fortnight), table.advice(t).Recommended.Write)
	}
}

func TestTheScanThatChecksAFirstLoadIsPartOfIt(t *testing.T) {
	const created = -16 * dayMinutes
	policy := analyzer.Capacity{Min: 560, Max: 6000, Target: 90}
	for scannedAfter, atRisk := range map[int]bool{240: false, 3 * dayMinutes: true} {
		table := tableWith(flat(500), flat(500)).provisioned(policy, policy)
		table.Table.Created = minuteOfWindow(created)
		table.writes().LookBack = flat(500).once(20_000, created, 240).between(created, fortnight).Means(time.Hour)
		table.reads().LookBack = flat(500).once(20_000, created+scannedAfter, 60).between(created, fortnight).Means(time.Hour)
		if advice := table.advice(t); advice.AtRisk() != atRisk {
			t.Errorf("%d minutes after: %s", scannedAfter, advice.Reason)
		}
	}
}
