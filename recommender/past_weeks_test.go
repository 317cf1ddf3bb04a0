package recommender_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
)

func summaryOf(r advice.Recommendation) string {
	w, usd := r.Recommended.Write, r.MonthlyUSD
	return fmt.Sprintf("%s %s min %d target %v, risk %v, %s, $%.0f -> $%.0f (on-demand $%.0f): %.120s",
		r.Verdict, r.Recommended.Mode, w.Min, w.Target, r.AtRisk(), r.Confidence, usd.Current, usd.Recommended, usd.OnDemand, r.Reason)
}

// runsAt is 20 writes a second, and 2,500 for some days from each of some days ago.
func runsAt(days int, began ...int) shape {
	s := flat(20)
	for _, ago := range began {
		s = s.once(2500, daysAgo(ago)+122, days*dayMinutes)
	}
	return s
}

func withRecord(s *scenario, capacity, throttles shape) *scenario {
	s.writes().Provisioned = capacity.between(daysAgo(35), fortnight).Peaks(analyzer.DetailStep)
	s.writes().Throttles = throttles.between(daysAgo(35), fortnight)
	return s
}

// pastCase is a table whose earlier weeks differ from its last, and what would be wrong advice for it.
type pastCase struct {
	name  string
	table *scenario
	wrong func(advice.Recommendation) bool
}

func expectRight(t *testing.T, cases ...pastCase) {
	t.Helper()
	for _, c := range cases {
		if got := c.table.recommend(); c.wrong(got) {
			t.Errorf("%s: %s", c.name, summaryOf(got))
		}
	}
}

func isOnDemand(r advice.Recommendation) bool { return r.Recommended.Mode == analyzer.OnDemand }

func withoutDetails(s *scenario) *scenario {
	s.writes().Details = nil
	return s
}

func TestAHolidayIsNoReasonToGoOnDemand(t *testing.T) {
	quietEnd := func(weekend float64, days int) *scenario {
		week := flat(2000).with(weekend, 5*dayMinutes, 2*dayMinutes, 7*dayMinutes)
		return scanning(week.once(300, daysAgo(days), days*dayMinutes)).writingUnder(ranged(1700, 9000, 90))
	}
	expectRight(t, pastCase{"three days", quietEnd(1500, 3), isOnDemand}, pastCase{"a long weekend", quietEnd(300, 4), isOnDemand})
	// Five quiet days cannot be told from a new level.
	if got := quietEnd(1500, 5).recommend(); got.Confidence == advice.High {
		t.Error(summaryOf(got))
	}
}

func TestAMonthlyJobIsCarriedWhenItComesBackALittleHigher(t *testing.T) {
	job := func(rate float64, ago int) shape { return flat(1000).with(rate, daysAgo(ago)+600, 120, month) }
	throttles := func(next shape) func(advice.Recommendation) bool {
		return func(r advice.Recommendation) bool {
			return !isOnDemand(r) && replayOf(t, next.between(fortnight, fortnight+month), r.Recommended.Write, analyzer.AsRecorded).Refused > 0
		}
	}
	expectRight(t,
		pastCase{"in the window", scanning(job(5000, 13)), throttles(job(5250, 13))},
		pastCase{"before the window", scanning(job(5000, 15)), throttles(job(5250, 15))},
		pastCase{"growing", scanning(job(5000, 20).growing(1.04)), throttles(job(5000, 20).growing(1.04))})
}

func TestAJobThatRunsForDaysIsPricedInItsTrueProportion(t *testing.T) {
	// A write a second costs $1.6425 a month on demand.
	mispriced := func(days, of float64) func(advice.Recommendation) bool {
		return func(r advice.Recommendation) bool {
			return math.Abs(r.MonthlyUSD.OnDemand/((20+2480*days/of)*1.6425)-1) > 0.1
		}
	}
	scaled := func(s shape) *scenario { return scanning(s).writingUnder(ranged(1150, 30_000, 90)) }
	file := tableWith(flat(0), flat(0))
	file.writes().Consumed = runsAt(6, 5, 35).between(daysAgo(30), fortnight).Means(analyzer.DetailStep)
	file.reads().Consumed = file.writes().Consumed.Scaled(0)
	expectRight(t,
		pastCase{"first Mondays", scaled(runsAt(5, 31, 59)), mispriced(5, 30.4)},
		pastCase{"the 1st and 15th", scaled(runsAt(2, 16, 30, 44, 58)), mispriced(4, 30.4)},
		pastCase{"still running", scaled(runsAt(5, 4, 39)), mispriced(5, 30.4)},
		pastCase{"five weeks apart", scaled(runsAt(3, 20, 55)), mispriced(3, 30.4)},
		pastCase{"every three weeks", scaled(runsAt(4, 18, 39, 60)), mispriced(4, 21)},
		pastCase{"after February", scaled(runsAt(6, 4, 35, 63)), mispriced(6, 30.4)},
		pastCase{"a file of 30 days", file, mispriced(6, 30)},
		pastCase{"on-demand", scanning(runsAt(6, 5, 36, 64)).warm(12_000, 4000), mispriced(6, 30.4)},
		pastCase{"beside a launch", scaled(runsAt(3, 22, 52).plus(flat(0).then(11, flat(600)))), isOnDemand})
}

func TestAMonthlyJobIsNoGrowth(t *testing.T) {
	onCycle := dailyCycle(100, 50).plus(flat(0).with(2500, daysAgo(5)+122, 6*dayMinutes, month))
	expectRight(t,
		pastCase{"alone", scanning(runsAt(6, 5, 35, 65)).warm(12_000, 4000), advice.Recommendation.AtRisk},
		pastCase{"on a daily cycle", scanning(onCycle).warm(12_000, 4000), advice.Recommendation.AtRisk})
}

func TestWhatWasServedBeforeTheWindowIsNoRisk(t *testing.T) {
	office := shape(func(m int) float64 {
		x := float64((m%dayMinutes + dayMinutes) % dayMinutes)
		return 50 + 2950*max(0, min(1, (x-450)/120, (1140-x)/120))
	})
	byTheHour := withoutDetails(scanning(office).writingUnder(ranged(500, 10_000, 70)).unthrottled())
	byTheHour.writes().Provisioned = scaledBy(t, office, ranged(500, 10_000, 70)).recorded()
	at := daysAgo(20) + 600
	spike := func(maximum int, changed time.Time) *scenario {
		s := scanning(flat(500).once(2400, at, 8)).writingUnder(ranged(560, maximum, 90))
		s.writes().ScalingChanged = changed
		return withRecord(s, flat(560).once(2700, at+3, 20), flat(0))
	}
	backfill := scanning(flat(300).once(3000, daysAgo(25), 5*dayMinutes)).writingUnder(analyzer.Fixed(600))
	atRisk := advice.Recommendation.AtRisk
	expectRight(t,
		pastCase{"office hours, known by the hour", byTheHour, atRisk},
		pastCase{"a spike", spike(6000, time.Time{}), atRisk},
		pastCase{"a spike, and then a higher maximum", spike(12_000, today.Add(-2*analyzer.Day)), atRisk},
		pastCase{"a backfill under a raise", withRecord(backfill, flat(600).once(4000, daysAgo(25)-120, 5*dayMinutes+300), flat(0)), atRisk})
}

func TestThrottlingStaysARiskAfterItLeavesTheWindow(t *testing.T) {
	missed := func(r advice.Recommendation) bool { return !r.AtRisk() }
	for _, ago := range []int{10, 20} {
		at := daysAgo(ago) + 600
		fixed := scanning(flat(1000).with(2000, at, 10, month)).writingUnder(analyzer.Fixed(2000))
		policy, demand := ranged(1150, 30_000, 90), flat(1000).with(4000, at, 120, month)
		replay := replayOf(t, demand.between(daysAgo(35), fortnight), policy, analyzer.AsRecorded)
		refused, capacity := map[int]float64{}, replay.Capacity()
		for _, r := range replay.Refusals {
			refused[r.Minute+daysAgo(35)] = r.Units / 60
		}
		scaled := withRecord(scanning(func(m int) float64 { return demand(m) - refused[m] }).writingUnder(policy),
			func(m int) float64 { return capacity.Values[m-daysAgo(35)] }, func(m int) float64 { return refused[m] })
		expectRight(t,
			pastCase{fmt.Sprint("fixed, days ago: ", ago), withRecord(fixed, flat(2000), flat(0).with(1000, at+5, 5, month)), missed},
			pastCase{fmt.Sprint("auto scaled, days ago: ", ago), scaled, missed})
	}
}
