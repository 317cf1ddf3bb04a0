package fleet_test

import (
	"fmt"
	"strings"
	"testing"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/pricebook"
	"tablefit/recommender/fleet"
)

func notesOn(t *testing.T, holdings fleet.Holdings, tables ...advice.Recommendation) string {
	t.Helper()
	holdings.Now = now
	given, err := fleet.Advise(tables, holdings, pricebook.Builtin())
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(given.Notes, "\n")
}

func TestAlarmsAreNamedWhereTheyAreTheWholeBill(t *testing.T) {
	tiny := fixedWCU(1)
	tiny.Read = analyzer.Capacity{Min: 5, Max: 10, Target: 70, Units: 5}
	tiny.Write = tiny.Read
	var tables []advice.Recommendation
	for i := range 5 {
		tables = append(tables, advisedOn(t, fmt.Sprint("tiny-", i), tiny, constantRate(1)))
	}
	// Each table has two policies, of four alarms at ten cents.
	wantSaid(t, notesOn(t, fleet.Holdings{}, tables...), "5 auto scaled tables", "40 CloudWatch alarms: $4.00 a month")
	wantSaid(t, notesOn(t, fleet.Holdings{Hidden: 4}, tables...), "1 auto scaled table,", "8 CloudWatch alarms: $0.80")
	for name, notes := range map[string]string{
		"without the free tier":  notesOn(t, fleet.Holdings{NoFreeTier: true}, tables...),
		"beyond the free tier":   notesOn(t, fleet.Holdings{}, append(tables, keptTable("large", wcu(30)))...),
		"in Keyspaces":           notesOn(t, fleet.Holdings{}, ofKeyspaces(tables[0])),
		"without scaling alarms": notesOn(t, fleet.Holdings{}, keptTable("fixed", wcu(5))),
	} {
		if notes != "" {
			t.Errorf("%s: %s", name, notes)
		}
	}
}

func TestASavingThatAnUndeclaredReservationWouldLowerSaysSo(t *testing.T) {
	cut := changedTable("cut", wcu(1000), 474.50, wcu(500), 237.25)
	none, err := fleet.ParseReservations("None")
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		holdings fleet.Holdings
		table    advice.Recommendation
		want     bool
	}{
		"a cut":             {fleet.Holdings{}, cut, true},
		"to on-demand":      {fleet.Holdings{}, changedTable("t", asReads(wcu(1000)), 94.90, wru(0), 0), true},
		"declared":          {fleet.Holdings{Reserved: owningWCU(100)}, cut, false},
		"declared as none":  {fleet.Holdings{Reserved: none}, cut, false},
		"hidden":            {fleet.Holdings{Hidden: 1}, cut, false},
		"Keyspaces":         {fleet.Holdings{}, ofKeyspaces(cut), false},
		"from on-demand":    {fleet.Holdings{}, changedTable("t", wru(100), 164.25, wcu(150), 71.18), false},
		"replicated writes": {fleet.Holdings{}, changedTable("t", asReplicated(wcu(1000)), 474.50, wru(0), 0), false},
	} {
		if notes := notesOn(t, c.holdings, c.table); strings.Contains(notes, "Reserved capacity") != c.want {
			t.Errorf("%s: the notes are %q", name, notes)
		}
	}
}
