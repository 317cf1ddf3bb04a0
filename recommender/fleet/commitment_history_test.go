package fleet_test

import (
	"cmp"
	"fmt"
	"math"
	"testing"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender/fleet"
)

// before is one rate until a day of the fortnight, and another from then on.
func before(day, then, since float64) func(float64) float64 {
	return func(at float64) float64 {
		if at < day {
			return then
		}
		return since
	}
}

// dip is 2,000 a second, but for some days that began 200 days ago.
func dip(days, rate float64) func(float64) float64 {
	return func(day float64) float64 {
		if day >= -186 && day < days-186 {
			return rate
		}
		return 2000
	}
}

func changing(weekly float64) func(float64) float64 {
	return func(day float64) float64 { return 2000 * math.Pow(weekly, (day-14)/7) }
}

func TestPurchasesWaitForLongHistoryAndSayHowMuchIsMissing(t *testing.T) {
	// The present 2,000 units are what 1,400 writes a second need at 70%.
	for days, want := range map[int]struct{ oneYear, threeYears, missing int }{
		14: {0, 0, 76}, 89: {0, 0, 1}, 90: {2000, 0, 275}, 364: {2000, 0, 1}, 365: {2000, 2000, 0},
	} {
		table := keptTable("t", wcu(2000))
		table.Summary.History = recommended(t, observed("t", fixedWCU(2000), days, constantRate(1400)), "").Summary.History
		commitment := commitmentFor(t, noFreeTier, table)
		wantReserved(t, commitment, want.oneYear, want.threeYears)
		if commitment.MissingDays != want.missing || (commitment.SavingsPlan != nil) != (days >= 90) {
			t.Errorf("%d days: %s", days, commitment.Summary)
		}
		if want.missing > 0 {
			wantSaid(t, commitment.Summary, fmt.Sprint(want.missing, " more"))
		}
	}
}

func TestPlanIsSizedOnTheLowestSustainedLevel(t *testing.T) {
	// A write a second is $0.00225 an hour, or $0.001845 under a plan.
	for name, c := range map[string]struct {
		rate func(float64) float64
		want float64
	}{
		"level":                      {constantRate(2000), 3.69},
		"a quiet month":              {dip(30, 1000), 1.845},
		"a quiet week":               {dip(7, 1000), 1.845},
		"an outage of two days":      {dip(2, 0), 3.69},
		"switched off for a month":   {dip(30, 0), 0},
		"doubled a month ago":        {before(-16, 1000, 2000), 1.845},
		"halved long ago":            {before(-186, 4000, 2000), 3.69},
		"halved a month ago":         {before(-16, 4000, 2000), 0},
		"halved two days ago":        {before(12, 4000, 2000), 0},
		"silent for three days":      {before(11, 2000, 0), 0},
		"silent for six hours":       {before(13.75, 2000, 0), 0},
		"a trickle for three days":   {before(11, 2000, 50), 0},
		"first used a month ago":     {before(-16, 0, 2000), 0},
		"first used five months ago": {before(-136, 0, 2000), 3.69},
		"falling by 2% a week":       {changing(0.98), 0},
		"falling from a height":      {func(day float64) float64 { return before(-186, 100, min(9000, changing(0.85)(day)))(day) }, 0},
	} {
		table := recommended(t, observed("t", analyzer.Settings{Mode: analyzer.OnDemand}, 400, c.rate), analyzer.OnDemand)
		// The pin is not in question here, whatever holds the table too.
		table.Summary.Held = false
		commitment := commitmentFor(t, noFreeTier, table)
		if got := cmp.Or(commitment.SavingsPlan, &advice.SavingsPlan{}).HourlyUSD; got != c.want {
			t.Errorf("%s: $%v an hour, want $%v", name, got, c.want)
		}
	}
}

func TestSlowFallIsTakenToGoOnUntilTheTermEnds(t *testing.T) {
	table := recommended(t, observed("t", analyzer.Settings{Mode: analyzer.OnDemand}, 400, changing(0.995)), analyzer.OnDemand)
	// After 52 weeks, 77% of $3.69 is left.
	commitment := commitmentFor(t, noFreeTier, table)
	if plan := commitment.SavingsPlan; plan == nil || math.Abs(plan.HourlyUSD-2.84) > 0.01 || commitment.WeeklyFall != 0.005 {
		t.Error(commitment.Summary)
	}
}

func TestTableThatFellSilentGetsNoReservation(t *testing.T) {
	if commitment := commitmentFor(t, fleet.Holdings{}, advisedOn(t, "t", fixedWCU(4000), before(11, 2800, 0))); commitment.Advised() {
		t.Error(commitment.Summary)
	}
}

func TestCapacityThatNobodyLoweredIsNotReserved(t *testing.T) {
	// 700 writes a second need 1,000 of the 5,000 units.
	table := keptTable("t", wcu(5000))
	table.Summary.History = longHistory(wru(700))
	wantReserved(t, commitmentFor(t, noFreeTier, table), 1000, 1000)
}

func TestOldTableDoesNotVouchForANewIndexOrItsNamesake(t *testing.T) {
	settings := analyzer.Settings{Mode: analyzer.OnDemand, Regional: analyzer.Regional{Indexes: []analyzer.Index{{Name: "new"}}}}
	observation := observed("t", settings, 400, constantRate(2000))
	observation.Traffic[1].Write.Daily = analyzer.Series{}
	if plan := commitmentFor(t, noFreeTier, recommended(t, observation, analyzer.OnDemand)).SavingsPlan; plan == nil || plan.HourlyUSD != 3.69 {
		t.Errorf("%+v, want the table's own $3.69", plan)
	}
	observation.Table.Created = now.AddDate(0, 0, -30)
	if commitment := commitmentFor(t, noFreeTier, recommended(t, observation, analyzer.OnDemand)); commitment.MissingDays != 60 {
		t.Error(commitment.Summary)
	}
}

func TestNoPlanRestsOnATableThatIsWaitingToLeaveOnDemand(t *testing.T) {
	held := keptTable("held", wru(2000))
	held.Summary.Held = true
	blocked := changedTable("blocked", wru(60_000), 98_550, wcu(70_000), 33_215)
	if commitment := commitmentFor(t, noFreeTier, held, blocked); commitment.Advised() {
		t.Error(commitment.Summary)
	}
}

func TestEndOfAReservationThatCoversEverythingIsStillTold(t *testing.T) {
	owned := owningWCU(1000)
	owned[0].End = now.AddDate(0, 0, 19)
	commitment := commitmentFor(t, fleet.Holdings{Reserved: owned}, keptTable("a", wcu(1000)))
	wantSaid(t, commitment.Summary, "nothing more is worth buying", "ends on "+owned[0].End.Format("2 Jan 2006"))
}
