package recommender_test

import (
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
)

// then switches to another shape from a day on.
func (s shape) then(day float64, next shape) shape {
	return func(minute int) float64 {
		if float64(minute) >= day*dayMinutes {
			return next(minute)
		}
		return s(minute)
	}
}

func TestAdviceJustAfterAChangeOfLevelHoldsAtBothLevels(t *testing.T) {
	rampUp := func(minute int) float64 { return min(20+5*float64(minute-12*dayMinutes), 3000) }
	for name, table := range map[string]*scenario{
		"a launch on-demand":      tableWith(flat(20).then(12, rampUp), flat(0)),
		"a launch on spare units": tableWith(flat(20).then(12, rampUp), flat(0)).fixed(4000, 1),
		"a holiday":               tableWith(flat(3000).then(9, flat(1200)), flat(0)).fixed(9000, 1),
	} {
		advised := table.advice(t)
		if advised.Recommended.Mode == analyzer.Provisioned {
			wantServed(t, name, flat(3000).once(0, 500, 40).series(), advised.Recommended.Read)
		} else if advised.Verdict == advice.Change || advised.Confidence == advice.High {
			t.Errorf("%s: %s", name, advised.Reason)
		}
	}
	// At 25/s, on-demand costs $8 and the minimum for 500/s six times that.
	wantAdvice(t, tableWith(flat(500).then(13, flat(25)), flat(0)).advice(t), advice.Keep, analyzer.OnDemand)
}

func TestTheEndOfAHolidayIsNotGrowth(t *testing.T) {
	recovering := shape(func(minute int) float64 { return min(1000, 400+600*float64(minute)/fortnight) })
	table := tableWith(recovering, flat(0)).fixed(1300, 1)
	if !table.advice(t).AtRisk() {
		t.Error("without the weeks before, this is growth")
	}
	if lookingBack(table.reads(), flat(1000).then(0, recovering)); table.advice(t).AtRisk() {
		t.Errorf("findings %+v", table.advice(t).Findings)
	}
}

func TestASettledLevelIsPricedWithoutItsPast(t *testing.T) {
	advised := tableWith(flat(10).then(7, flat(1000)), flat(0)).fixed(1200, 1).advice(t)
	wantAdvice(t, advised, advice.Keep, analyzer.Provisioned)
	wantDollars(t, "on-demand", advised.MonthlyUSD.OnDemand, 328.50)
}

func TestAStepOrAnOutageIsNotGrowth(t *testing.T) {
	linear := func(minute int) float64 { return 100 + float64(minute)/20 }
	for name, table := range map[string]*scenario{
		"four idle days":          tableWith(flat(4000).once(0, 3*dayMinutes, 4*dayMinutes), flat(0)).fixed(8000, 1),
		"a step":                  tableWith(flat(1500).then(7, flat(4000)), flat(0)),
		"a rising working week":   tableWith(flat(2000).then(11, flat(2800)).then(12, flat(4000)).then(13, flat(4400)), flat(0)).fixed(8000, 1).lastDays(4),
		"a line that stays below": tableWith(linear, flat(0)).fixed(3000, 1),
	} {
		if advice := table.advice(t); advice.AtRisk() {
			t.Errorf("%s: %+v", name, advice.Findings)
		}
	}
}

func TestTheMinimumCarriesALullAtTheLevelToCome(t *testing.T) {
	for name, test := range map[string]struct {
		traffic shape
		// outage begins in this minute, after the window.
		outage int
	}{
		"two days higher":    {flat(500).then(12, flat(900)), 15 * dayMinutes},
		"35% more each week": {dailyCycle(500, 100).growing(1.35), 20*dayMinutes + 700},
	} {
		table := tableWith(test.traffic, flat(0))
		table.request.PinnedMode = analyzer.Provisioned
		capacity := table.advice(t).Recommended.Read
		nextWeek := test.traffic.once(0, test.outage, 40).between(fortnight, 21*dayMinutes)
		if refused := replayOf(t, nextWeek, capacity, analyzer.AsRecorded).Refused; refused > 0 {
			t.Errorf("%s: %+v refuses %v units", name, capacity, refused)
		}
	}
}

func TestAJobThatGrowsFasterThanItsTableIsSizedFor(t *testing.T) {
	traffic := func(minute int) float64 {
		return max(500, flat(0).with(5000, 120, 30, dayMinutes).growing(1.3)(minute))
	}
	capacity := tableWith(traffic, flat(0)).advice(t).Recommended.Read
	nextWeek := shape(traffic).between(fortnight, 21*dayMinutes)
	if refused := replayOf(t, nextWeek, capacity, analyzer.Conditions{Behaviour: analyzer.Documented, Scale: 1.25}).Refused; refused > 0 {
		t.Errorf("%+v refuses %v units", capacity, refused)
	}
}

func TestAdviceFromHourlySumsCarriesTheJobsThatTheyHide(t *testing.T) {
	for name, traffic := range map[string]shape{
		"15 minutes of every hour": flat(100).with(2000, 10, 15, 60),
		"10 minutes a night":       flat(300).with(3000, 130, 10, dayMinutes),
	} {
		table := tableWith(traffic, flat(0))
		table.reads().Consumed, table.request.PinnedMode = traffic.series().Means(time.Hour), analyzer.Provisioned
		capacity := table.advice(t).Recommended.Read
		if refused := replayOf(t, traffic.series(), capacity, analyzer.AsRecorded).Refused; refused > 0 {
			t.Errorf("%s: %+v refuses %v units", name, capacity, refused)
		}
	}
}
