package fleet_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/pricebook"
	"tablefit/recommender"
	"tablefit/recommender/explain"
	"tablefit/recommender/fleet"
)

// observed has a fortnight of writes by the minute, and the days before it as sums. The rate is
// given for each day's number, which is 0 at the start of the fortnight.
func observed(name string, settings analyzer.Settings, days int, rate func(day float64) float64) analyzer.Observation {
	reads := analyzer.Series{Start: fortnightStart, Step: time.Minute, Values: make([]float64, fortnightHours*60)}
	writes, daily := reads.Scaled(1), analyzer.Series{Start: now.AddDate(0, 0, -days), Step: analyzer.Day}
	for minute := range writes.Values {
		writes.Values[minute] = rate(float64(minute) / (24 * 60))
	}
	for day := 14 - days; day < 14; day++ {
		daily.Values = append(daily.Values, rate(float64(day)+0.5))
	}
	observation := analyzer.Observation{Table: analyzer.Table{TableID: keptTable(name, wcu(0)).TableID, Settings: settings}, At: now}
	for _, part := range settings.Parts() {
		traffic := analyzer.Traffic{Part: part}
		traffic.Read.Consumed, traffic.Write.Consumed, traffic.Write.Daily = reads, writes, daily
		observation.Traffic = append(observation.Traffic, traffic)
	}
	return observation
}

func recommended(t *testing.T, observation analyzer.Observation, pinned analyzer.Mode) advice.Recommendation {
	t.Helper()
	request := recommender.Request{Thresholds: recommender.DefaultThresholds(), PinnedMode: pinned}
	advised := explain.Advise(observation, request, pricebook.Builtin())
	if advised.Verdict == advice.Unknown {
		t.Fatal(advised.Reason)
	}
	return advised
}

func advisedOn(t *testing.T, name string, settings analyzer.Settings, rate func(day float64) float64) advice.Recommendation {
	t.Helper()
	return recommended(t, observed(name, settings, 400, rate), "")
}

func fixedWCU(units int) analyzer.Settings {
	settings := analyzer.Settings{Mode: analyzer.Provisioned}
	settings.Read, settings.Write = analyzer.Fixed(1), analyzer.Fixed(units)
	return settings
}

func constantRate(rate float64) func(float64) float64 { return func(float64) float64 { return rate } }

func TestScannedFleetReservesOnlyItsStandardCapacity(t *testing.T) {
	standard, infrequent, global := fixedWCU(230), fixedWCU(1000), fixedWCU(500)
	// This is too near the cheapest safe setting to be changed, so capacity stays at 230.
	standard.Write = analyzer.Capacity{Min: 230, Max: 2300, Target: 90}
	infrequent.Class = analyzer.StandardIA
	global.Write = analyzer.Capacity{Min: 500, Max: 5000, Target: 70}
	global.Replicas = []analyzer.Replica{{Region: "us-west-2", Regional: global.Regional}}
	_, commitments := advised(t, fleet.Holdings{},
		advisedOn(t, "standard", standard, constantRate(200)),
		advisedOn(t, "ia", infrequent, constantRate(700)), advisedOn(t, "global", global, constantRate(340)))
	if len(commitments) != 2 {
		t.Fatalf("%+v", commitments)
	}
	wantReserved(t, commitments[0], 200, 300)
	wantReserved(t, commitments[1], 0, 0)
}

func TestFreeTableIsNotToldThatOnDemandSaves(t *testing.T) {
	given := advisedOn(t, "hobby", fixedWCU(25), constantRate(0.1))
	after, _ := advised(t, fleet.Holdings{}, given)
	if given.Recommended.Mode != analyzer.OnDemand || after[0].Verdict != advice.Keep || after[0].Recommended.Mode != analyzer.Provisioned {
		t.Errorf("%s at list price, then %s: %s", given.Recommended.Mode, after[0].Verdict, after[0].Reason)
	}
	wantSaid(t, after[0].Reason, "free tier")
}

func TestReservedTableIsNotToldToCutItsCapacity(t *testing.T) {
	given := advisedOn(t, "oversized", fixedWCU(1000), constantRate(200))
	after, _ := advised(t, fleet.Holdings{Reserved: owningWCU(1000)}, given)
	if given.Verdict != advice.Change || after[0].Verdict != advice.Keep {
		t.Errorf("%s at list price, then %s: %s", given.Verdict, after[0].Verdict, after[0].Reason)
	}
}

func TestReservationFollowsTheAdvisedModeNotThePresentOne(t *testing.T) {
	busy := advisedOn(t, "busy", analyzer.Settings{Mode: analyzer.OnDemand}, constantRate(1000))
	commitment := commitmentFor(t, fleet.Holdings{}, busy, advisedOn(t, "abandoned", fixedWCU(5000), constantRate(0.01)))
	// The busy table needs its 1,000 units and some headroom, but never twice that.
	if len(commitment.Reserved) != 2 || commitment.Reserved[0].Units.Write < 1000 || commitment.Reserved[0].Units.Write >= 2000 {
		t.Error(commitment.Summary)
	}
}

func TestOnDemandTableMovesIntoCoverThatStandsIdle(t *testing.T) {
	// 16 writes a second in 5,454 of 20,160 minutes are 4.33 on average, or $7.11. Capacity that is safe for
	// 16 costs more than that at list price, and is within the free 25 units.
	bursts := func(scale float64) func(float64) float64 {
		return func(day float64) float64 {
			if int(math.Round(day*24*60))%100 < 27 {
				return 16 * scale
			}
			return 0
		}
	}
	onDemand := analyzer.Settings{Mode: analyzer.OnDemand}
	small, large := advisedOn(t, "small", onDemand, bursts(1)), advisedOn(t, "large", onDemand, bursts(100))
	oversized := advisedOn(t, "oversized", fixedWCU(9000), bursts(100))
	if small.Verdict != advice.Keep || large.Verdict != advice.Keep || oversized.Recommended.Mode != analyzer.OnDemand {
		t.Fatalf("at list price: %s, %s, %s", small.Reason, large.Reason, oversized.Reason)
	}
	twin := small
	twin.Name = "twin"

	type tables = []advice.Recommendation
	for name, c := range map[string]struct {
		holdings fleet.Holdings
		tables   tables
		// savings are before alarms, and zero for a table that stays as it is.
		savings []float64
	}{
		"the free tier":       {fleet.Holdings{}, tables{small}, []float64{7.11}},
		"only one fits":       {fleet.Holdings{}, tables{small, twin}, []float64{7.11, 0}},
		"used up":             {fleet.Holdings{}, tables{small, keptTable("k", wcu(30))}, []float64{0, 0}},
		"perhaps used up":     {fleet.Holdings{PartialScan: true}, tables{small}, []float64{0}},
		"an idle reservation": {fleet.Holdings{Reserved: owningWCU(3000)}, tables{large}, []float64{710.97}},
		// Of its 9,000 units, 3,000 are reserved and 25.48 free. The rest cost $2,834.91.
		"a cut to the reservation, not on-demand": {fleet.Holdings{Reserved: owningWCU(3000)}, tables{oversized}, []float64{2834.91}},
	} {
		after, _ := advised(t, c.holdings, c.tables...)
		for i, table := range after {
			want := c.savings[i]
			for _, direction := range analyzer.Directions {
				if want > 0 && table.Recommended.Get(direction).Target > 0 {
					want -= 0.40
				}
			}
			if math.Abs(table.Saving()-want) > 0.02 || (table.Verdict == advice.Change) != (want > 0) ||
				want > 0 && table.Recommended.Mode != analyzer.Provisioned {
				t.Errorf("%s: %s saves %v, want %v: %s", name, table.Name, table.Saving(), want, table.Reason)
			}
		}
	}
	// Each 100 reserved units are worth $47.45, so some reservation brings the saving to between 10% and 19% of $710.97.
	for units := 100; units <= 3000; units += 100 {
		after, _ := advised(t, fleet.Holdings{Reserved: owningWCU(units)}, large)
		if got := after[0]; got.Verdict == advice.Change && got.Saving() < 135.08 {
			t.Errorf("with %d units reserved, it leaves on-demand for only $%v", units, got.Saving())
		}
	}
}

func TestAnInfrequentAccessTableMovesIntoAnIdleReservation(t *testing.T) {
	settings := fixedWCU(1000)
	settings.Class, settings.Write = analyzer.StandardIA, analyzer.Capacity{Min: 1000, Max: 9000, Target: 90}
	observation := observed("archive", settings, 400, constantRate(900))
	observation.Traffic[0].SizeBytes = 2000 << 30
	table := recommended(t, observation, "")
	if after, _ := advised(t, fleet.Holdings{}, table); after[0].Verdict != advice.Keep {
		t.Errorf("without a reservation: %s", after[0].Reason)
	}
	// 1,000 WCU at $0.00081 an hour are $591.30, and 1 RCU is $0.12. Storage goes from $200 to $500, less $6.25 free.
	after, _ := advised(t, fleet.Holdings{Reserved: owningWCU(1000)}, table)
	if got := after[0]; got.Recommended.Class != analyzer.Standard || math.Abs(got.Saving()-297.67) > 0.02 {
		t.Errorf("%s saves %v: %s", got.Recommended.Class, got.Saving(), got.Reason)
	}
}

func BenchmarkAdvise(b *testing.B) {
	var tables []advice.Recommendation
	for i := range 2500 {
		table := changedTable(fmt.Sprint(i), wcu(20, 30), 11.86, wcu(float32(i%7), 10), 3)
		table.Account = fmt.Sprint(i % 100)
		tables = append(tables, table)
	}
	for _, unshared := range []bool{false, true} {
		b.Run(fmt.Sprint("unshared=", unshared), func(b *testing.B) {
			for b.Loop() {
				if _, err := fleet.Advise(tables, fleet.Holdings{Unshared: unshared}, pricebook.Builtin()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
