package fleet_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tablefit/advice"
	"tablefit/recommender"
	"tablefit/recommender/fleet"
)

func TestNoSavingIsClaimedOnCapacityThatIsPaidFor(t *testing.T) {
	type tables = []advice.Recommendation
	type holdings = fleet.Holdings
	const withdrawn = -1
	small := changedTable("small", wcu(20), 9.49, wru(1), 1.64)
	large := changedTable("large", wcu(1000), 474.50, wru(40), 65.70)
	movingIn := changedTable("in", wru(100), 164.25, wcu(150), 71.18)
	ending := owningWCU(200)
	ending[0].End = now.AddDate(0, 0, 10)
	lenient := recommender.DefaultThresholds()
	lenient.MinSavingUSD, lenient.MinSavingPercent = 0, 0

	for name, c := range map[string]struct {
		holdings holdings
		tables   tables
		// saving and paid are the first table's.
		saving, paid float64
	}{
		"free units":                  {holdings{}, tables{small}, withdrawn, 0},
		"free reads":                  {holdings{}, tables{changedTable("t", asReads(wcu(1000)), 94.90, wru(0), 0)}, 92.48, 2.42},
		"free replicated writes":      {holdings{}, tables{changedTable("t", asReplicated(wcu(20)), 9.49, wru(0), 0), keptTable("k", wcu(100))}, withdrawn, 0},
		"free tier used by another":   {holdings{}, tables{small, keptTable("k", wcu(30))}, 7.85, 0},
		"by another account":          {holdings{Unshared: true}, tables{small, ofSecondAccount(keptTable("k", wcu(30)))}, 7.85, 0},
		"by an unreadable table":      {holdings{}, tables{small, unreadableTable(30)}, 7.85, 0},
		"by tables outside the scan":  {holdings{NoFreeTier: true}, tables{small}, 7.85, 0},
		"not by another region":       {holdings{}, tables{small, keptTable("k", inRegion("us-west-2", wcu(30)))}, withdrawn, 0},
		"not by Keyspaces or IA":      {holdings{}, tables{small, ofKeyspaces(keptTable("k", wcu(30))), keptTable("ia", asInfrequent(wcu(30)))}, withdrawn, 0},
		"not by a table yet to move":  {holdings{}, tables{small, changedTable("in", wru(100), 164.25, wcu(150), 71.18)}, withdrawn, 0},
		"no free tier in GovCloud":    {holdings{}, tables{changedTable("t", inRegion("us-gov-west-1", wcu(20)), 11.39, inRegion("us-gov-west-1", wru(0)), 0)}, 11.39, 0},
		"no free tier for Keyspaces":  {holdings{}, tables{ofKeyspaces(small)}, 7.85, 0},
		"no free tier for IA":         {holdings{}, tables{changedTable("t", asInfrequent(wcu(20)), 11.83, asInfrequent(wru(0)), 0)}, 11.83, 0},
		"free tier off a large table": {holdings{}, tables{large}, 396.71, 12.09},
		"a cut that stays above it":   {holdings{}, tables{changedTable("t", wcu(1000), 474.50, wcu(100), 47.45)}, 427.05, 0},

		"all reserved":                {holdings{Reserved: owningWCU(1000)}, tables{large}, withdrawn, 0},
		"half reserved":               {holdings{Reserved: owningWCU(500)}, tables{large}, 159.46, 249.34},
		"under 10% left":              {holdings{Reserved: owningWCU(800)}, tables{large}, withdrawn, 0},
		"the owner's thresholds":      {holdings{Reserved: owningWCU(800), Thresholds: lenient}, tables{large}, 17.11, 391.69},
		"reservation used by another": {holdings{Reserved: owningWCU(500)}, tables{large, ofSecondAccount(keptTable("k", wcu(600)))}, 408.80, 0},
		"by one with a short window":  {holdings{Reserved: owningWCU(500)}, tables{large, keptTable("k", lastHours(30, wcu(600)))}, 408.80, 0},
		"used for half the hours":     {holdings{Reserved: owningWCU(500)}, tables{large, keptTable("k", wcu(1000, 0))}, 290.17, 118.63},
		"sharing is off":              {holdings{Reserved: owningWCU(500), Unshared: true}, tables{large, ofSecondAccount(keptTable("k", wcu(600)))}, 171.55, 237.25},
		"another account's, unshared": {holdings{Reserved: owningWCU(1000), Unshared: true}, tables{ofSecondAccount(large)}, 396.71, 12.09},
		"another region's":            {holdings{Reserved: []fleet.Reservation{{Region: "us-west-2", Units: unitPair{Write: 1000}}}}, tables{large}, 396.71, 12.09},
		"a move to IA":                {holdings{Reserved: owningWCU(100)}, tables{changedTable("t", wcu(100), 100, asInfrequent(wcu(100)), 60)}, withdrawn, 0},

		// The plan pays for $0.65 an hour now. After the change it pays for the $0.09 of requests.
		"all under a plan":                  {owningPlans(advice.OwnedPlan{HourlyUSD: 0.572}), tables{large}, withdrawn, 0},
		"half under a plan":                 {owningPlans(advice.OwnedPlan{HourlyUSD: 0.286}), tables{large}, 237.25, 171.55},
		"a plan filled from another region": {owningPlans(advice.OwnedPlan{HourlyUSD: 0.572}), tables{large, keptTable("k", inRegion("us-west-2", wru(1000)))}, 408.80, 0},
		"a plan for other databases":        {owningPlans(advice.OwnedPlan{HourlyUSD: 50}), tables{large}, 408.80, 0},
		"a plan stated to be theirs":        {holdings{NoFreeTier: true, StatedPlans: []advice.OwnedPlan{{HourlyUSD: 50}}}, tables{large}, withdrawn, 0},

		"a move into the free tier":              {holdings{}, tables{movingIn}, 105.16, -12.09},
		"into an idle reservation":               {holdings{Reserved: owningWCU(200)}, tables{movingIn}, 164.25, -71.18},
		"not one that is about to end":           {holdings{Reserved: ending, NoFreeTier: true}, tables{movingIn}, 93.07, 0},
		"not one that unseen tables may use":     {holdings{Reserved: owningWCU(200), PartialScan: true}, tables{movingIn}, 93.07, 0},
		"not one that another has to give up":    {holdings{Reserved: owningWCU(200)}, tables{movingIn, withMotive(advice.ForSafety, large)}, 93.07, 0},
		"a raise within the reservation is free": {holdings{Reserved: owningWCU(1000)}, tables{withMotive(advice.ForSafety, changedTable("t", wcu(600), 284.70, wcu(800), 379.60))}, 0, -94.90},

		"safety is only re-costed":           {holdings{Reserved: owningWCU(1000)}, tables{withMotive(advice.ForSafety, large)}, -65.70, 474.50},
		"a reshaping within the reservation": {holdings{Reserved: owningWCU(1000)}, tables{withMotive(advice.ForSafety, changedTable("t", wcu(600), 284.70, wcu(200, 800), 237.25))}, 0, 47.45},
		"so is a pinned mode":                {holdings{}, tables{withMotive(advice.ForPinnedMode, small)}, -1.64, 9.49},
	} {
		t.Run(name, func(t *testing.T) {
			after, _ := advised(t, c.holdings, c.tables...)
			table, verdict := after[0], advice.Change
			if c.saving == withdrawn {
				verdict, c.saving = advice.Keep, 0
			}
			// A cent of slack allows for amounts that end in half a cent.
			near := func(got, want float64) bool { return got > want-0.011 && got < want+0.011 }
			if table.Verdict != verdict || !near(table.Saving(), c.saving) || !near(table.MonthlyUSD.AlreadyPaid, c.paid) {
				t.Errorf("%s, %+v; want %s, saving %v, paid %v", table.Verdict, *table.MonthlyUSD, verdict, c.saving, c.paid)
			}
			if verdict == advice.Keep || c.paid != 0 {
				wantSaid(t, table.Reason, "already paid for")
			}
		})
	}
}

func TestFreeTierCountsOnceAndNotForEachTable(t *testing.T) {
	var tables []advice.Recommendation
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		tables = append(tables, changedTable(name, wcu(20), 9.49, wru(0), 0))
	}
	after, _ := advised(t, fleet.Holdings{}, tables...)
	var savings []float64
	for _, table := range after {
		savings = append(savings, table.Saving())
	}
	// The fourth goes from 40 units to 20, of which 14.52 were billed. The last is free.
	if diff := cmp.Diff([]float64{9.49, 9.49, 9.49, 6.89, 0}, savings); diff != "" {
		t.Error(diff)
	}
}

func TestWithdrawnChangeGoesOnUsingTheReservation(t *testing.T) {
	after, _ := advised(t, fleet.Holdings{Reserved: owningWCU(900)},
		changedTable("first", wcu(1000), 474.50, wru(100), 164.25), changedTable("second", wcu(100), 47.45, wru(0), 0))
	if after[0].Verdict != advice.Keep || after[1].Saving() != 47.45 {
		t.Errorf("first: %s; second saves %v, want all 47.45", after[0].Verdict, after[1].Saving())
	}
}

func TestFreeStorageIsNotSavedByAChangeOfClass(t *testing.T) {
	stored := func(gigabytes float64, usage advice.Usage) advice.Usage {
		usage.StorageGB = gigabytes
		return usage
	}
	archive := changedTable("archive", stored(100, wru(0)), 0, stored(100, asInfrequent(wru(0))), 0)
	archive.MonthlyUSD = &advice.Costs{CurrentStorage: 25, RecommendedStorage: 10, Saving: 15}

	if alone, _ := advised(t, fleet.Holdings{}, archive); alone[0].Saving() != 8.75 {
		t.Errorf("alone it saves %v, want 15 less 25 GB at $0.25", alone[0].Saving())
	}
	if beside, _ := advised(t, fleet.Holdings{}, archive, keptTable("k", stored(25, wru(0)))); beside[0].Saving() != 15 {
		t.Errorf("beside 25 GB that stay it saves %v, want 15", beside[0].Saving())
	}
}

func TestEachReplicaHasItsOwnRegionsFreeTier(t *testing.T) {
	global := changedTable("global", asReplicated(wcu(100)), 94.90, asReplicated(wru(0)), 0)
	global.Summary.Present = append(global.Summary.Present, inRegion("us-west-2", asReplicated(wcu(100))))
	global.Summary.Advised = append(global.Summary.Advised, inRegion("us-west-2", asReplicated(wru(0))))
	// Reservations never pay for replicated writes.
	if after, _ := advised(t, fleet.Holdings{Reserved: owningWCU(100)}, global); after[0].MonthlyUSD.AlreadyPaid != 24.18 {
		t.Errorf("already paid = %v, want twice 12.09", after[0].MonthlyUSD.AlreadyPaid)
	}
}

func TestSettleLeavesItsInputAloneAndIgnoresItsOrder(t *testing.T) {
	given := func() []advice.Recommendation {
		return []advice.Recommendation{
			changedTable("a", wcu(600), 284.70, wru(10), 16.43), changedTable("b", wcu(600), 284.70, wru(10), 16.43),
			changedTable("c", wru(60_000), 98_550, wcu(70_000), 33_215), keptTable("d", wcu(300, 0)),
		}
	}
	holdings, input, backwards := fleet.Holdings{Reserved: owningWCU(500)}, given(), given()
	slices.Reverse(backwards)
	tables, commitments := advised(t, holdings, input...)
	tablesBackwards, commitmentsBackwards := advised(t, holdings, backwards...)
	slices.Reverse(tablesBackwards)
	if diff := cmp.Diff(given(), input) + cmp.Diff(tables, tablesBackwards) + cmp.Diff(commitments, commitmentsBackwards); diff != "" {
		t.Error(diff)
	}
}
