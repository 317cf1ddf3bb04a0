package scan

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/report"
	"tablefit/recommender"
)

func tagged(observation analyzer.Observation, key, value string) analyzer.Observation {
	observation.Table.Tags = map[string]string{key: value}
	return observation
}

func reportOn(t *testing.T, o Options, observations ...analyzer.Observation) report.Report {
	t.Helper()
	got, err := Run(t.Context(), tables(observations...), o)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestATeamSpeltTwoWaysIsOneGroupAndUnreadTagsAreNotUntagged(t *testing.T) {
	denied := idle("denied", 100)
	denied.Failure = "AccessDenied"
	o := options()
	o.GroupBy = "team"
	got := reportOn(t, o, denied, idle("stray", 100), tagged(idle("a", 100), "team", "search"),
		tagged(idle("b", 200), "Team", " Search"), tagged(idle("c", 100), "team", "search"))
	savings := map[string]float64{}
	for _, group := range got.Groups {
		savings[group.Name] = group.Totals.SavingUSD
	}
	// 100 WCU are $47.45, and each table's one RCU $0.09.
	if diff := cmp.Diff(map[string]float64{"search": 190.07, "(untagged)": 47.54, "(unknown)": 0}, savings); diff != "" {
		t.Error(diff)
	}
	search := got.OfGroup("search")
	if search.Totals != got.Groups[0].Totals || len(search.Tables) != 3 || len(got.Tables) != 5 {
		t.Errorf("the group's own totals are %+v, and in the fleet %+v", search.Totals, got.Groups[0].Totals)
	}
	if search.Complete() {
		t.Error("the table that was denied may be the team's, but its report is complete")
	}
}

func TestASnoozedSavingIsOutOfTheTotalUntilItsDate(t *testing.T) {
	got := reportOn(t, options(), tagged(idle("later", 1000), "tablefit:snooze-until", "2026-03-17 - being retired"),
		tagged(idle("due", 100), "tablefit:snooze-until", "2026-03-16"))
	if totals := got.Totals; totals.SavingUSD != 47.54 || totals.SnoozedUSD != 474.59 ||
		totals.Tables != 2 || totals.Change != 1 || totals.Snoozed != 1 {
		t.Errorf("totals %+v", totals)
	}
	later := got.Snoozed()[0]
	if later.Name != "later" || later.Snooze.Reason != "being retired" ||
		later.Recommended.Mode != analyzer.Provisioned || later.Snooze.Recommended.Mode != analyzer.OnDemand {
		t.Errorf("%s is advised %s, with the snooze %+v", later.Name, later.Recommended.Mode, later.Snooze)
	}
}

func TestASnoozeDoesNotHideARisk(t *testing.T) {
	o := options()
	o.Request.Peaks = []recommender.Peak{{Rate: analyzer.PerDirection[float64]{Write: 20_000}}}
	got := reportOn(t, o, tagged(idle("launch", 100), "tablefit:snooze-until", "2027-01-01"))
	if table := got.Tables[0]; !table.AtRisk() || table.Verdict != advice.Change || table.Snoozed() {
		t.Errorf("verdict %s: %s", table.Verdict, table.Reason)
	}
}

func TestAMistypedSnoozeIsAnErrorThatHidesNoRisk(t *testing.T) {
	o := options()
	o.Request.Peaks = []recommender.Peak{{Rate: analyzer.PerDirection[float64]{Write: 20_000}}}
	got := reportOn(t, o, tagged(idle("launch", 100), "tablefit:snooze-until", "next spring"))
	if table := got.Tables[0]; !table.AtRisk() || table.Verdict != advice.Change || got.Failed() {
		t.Errorf("verdict %s: %s", table.Verdict, table.Reason)
	}
	if len(got.Errors) != 1 || got.Errors[0].Name != "launch" || !strings.Contains(got.Errors[0].Message, "next spring") {
		t.Errorf("errors %+v", got.Errors)
	}
}

func TestASnoozeIsNotWorthWhatTheFreeTierPaysFor(t *testing.T) {
	o := options()
	o.Holdings.NoFreeTier = false
	got := reportOn(t, o, tagged(idle("later", 125), "tablefit:snooze-until", "2027-01-01"))
	// Of $59.41, the free tier pays for 18,600 write unit hours, which are $12.09, and the $0.09 of the one RCU.
	if got.Totals.SnoozedUSD != 47.23 || !strings.Contains(got.Tables[0].Reason, "$47.23") {
		t.Errorf("totals %+v: %s", got.Totals, got.Tables[0].Reason)
	}
}
