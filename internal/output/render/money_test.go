package render_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/internal/output/render"
)

func withheld(name, hold string, dollars float64, until time.Time) advice.Recommendation {
	table := kept(name)
	table.WithheldUSD, table.Hold = dollars, &advice.Hold{Name: "some-hold", Title: hold, Reason: "It is early.", Until: until}
	return table
}

func wasteful(table advice.Recommendation, waste advice.Waste) advice.Recommendation {
	waste.TableID, table.MonthlyUSD.CurrentStorage, table.MonthlyUSD.RecommendedStorage = table.TableID, 100, 100
	table.Waste = []advice.Waste{waste}
	return table
}

func TestNoLargeSumIsMissingFromTheFirstScreen(t *testing.T) {
	lifts := time.Date(2027, 1, 9, 0, 0, 0, 0, time.UTC)
	r := reportOf(
		withheld("young", "Too new to judge", 300, lifts.AddDate(0, 0, -3)), withheld("load-test", "Too new to judge", 22_000, lifts),
		withheld("pinned", "Pinned to a mode", 50, time.Time{}),
		wasteful(kept("users"), advice.Waste{Kind: advice.UnreadIndex, Index: "by-email", MonthlyUSD: 90, Days: 63}),
		wasteful(kept("old"), advice.Waste{Kind: advice.IdleTable, MonthlyUSD: 131, Days: 40}),
	)
	// Each table's throughput costs $31.
	text := written(t, render.Text, r, render.Options{})
	wantAll(t, text, "5 tables, $355.00 a month: throughput $155.00, storage $200.00.",
		"Advised: $0.00. Withheld: $22,350.00. Waste: $221.00. At risk: 0 tables.",
		"Too new to judge load-test, young 9 Jan 2027 $22,300.00 Pinned to a mode pinned – $50.00",
		"old No traffic for 40 days $131.00 users Index by-email not read for 63 days $90.00", "it would save $221.00.")
	if strings.Contains(text, "no changes advised") || strings.Contains(text, "already save") {
		t.Error(text)
	}
	wantAll(t, written(t, render.CSV, r, render.Options{}), ",withheld_usd,hold,hold_until,waste_usd ",
		",22000.00,some-hold,2027-01-09,0.00 ", ",0.00,,,131.00 ")

	crowded := busyWeek(300)
	crowded.Tables = append(crowded.Tables, r.Tables...)
	crowded.Finish()
	wantAll(t, written(t, render.Text, crowded, render.Options{}), "$22,300.00 on load-test (us-east-1) +1 until 9 Jan", "$131.00 on old")

	// Each of nine teams has an idle table, of $1,000 to $9,000.
	idle := reportOf()
	for i := range 9 {
		table := wasteful(kept(fmt.Sprint("idle-", i)), advice.Waste{Kind: advice.IdleTable, MonthlyUSD: 1000 * float64(i+1)})
		table.Group = table.Name
		idle.Tables = append(idle.Tables, table)
	}
	idle.Tables, idle.GroupBy = append(idle.Tables, busyWeek(30).Tables...), "team"
	idle.Finish()
	// Three teams with risks come first, so the six cheapest of the nine are left.
	wantAll(t, written(t, render.Text, idle, render.Options{}), "and $28,000.00 on 7 more", "6 more 6 0 $786.00 – – $21,000.00")

	r.Tables[0].Group, r.Tables[len(r.Tables)-1].Group = "search", "search"
	if team := r.OfGroup("search"); team.Totals.WithheldUSD != 22_000 || len(team.Waste) != 1 || team.Waste[0].Index != "by-email" {
		t.Errorf("the team has %+v and %+v", team.Totals, team.Waste)
	}
}

func TestWasteSaysHowMuchOfItIsAdvisedToo(t *testing.T) {
	// The change saves $119.71, which cannot be more than the waste's own cost, nor be told apart by index.
	for want, waste := range map[string]advice.Waste{
		"already save $119.71 of that":      {Kind: advice.UnreadTable, MonthlyUSD: 300},
		"already save up to $90.00 of that": {Kind: advice.UnreadIndex, Index: "by-email", MonthlyUSD: 90},
	} {
		wantAll(t, written(t, render.Text, reportOf(wasteful(saving("old"), waste), saving("busy")), render.Options{}), want)
	}
}

func TestTheSafetyCaseFitsAScreenAndShowsWhatFails(t *testing.T) {
	table, passes := throttled("stock"), &advice.Outcome{Survives: true}
	table.Evidence.Scenarios = []advice.Scenario{
		{Title: "the past", Current: &advice.Outcome{Refused: 0.2, Of: "reads"}, Recommended: passes},
		{Title: "an outage", Recommended: passes},
		{Title: "a harder week", Allowed: 0.00018, Recommended: passes},
	}
	table.Evidence.CurrentAbsorbsRise, table.Tradeoff = 1, &advice.Tradeoff{AbsorbsRise: 1.9}
	table.Evidence.Why, table.Confidence, table.ConfidenceReason = []string{"The target is 90%."}, advice.Medium, "It is young."
	text := written(t, render.Text, reportOf(table), render.Options{})
	wantAll(t, text, "The past FAILS: 20% of reads throttled passes An outage n/a passes",
		"A harder week; 0.018% may be throttled n/a passes", "Largest sudden rise absorbed under 1.1× 1.9×", "The target is 90%.", "Confidence is medium. It is young.")
	if lines := strings.Count(text, "\n"); lines > 60 {
		t.Errorf("%d lines:\n%s", lines, text)
	}
}

func TestAFailureThatIsNoRiskIsExplained(t *testing.T) {
	table, fails := kept("small"), &advice.Outcome{Of: "reads"}
	table.Evidence.Scenarios = []advice.Scenario{{Title: "an outage", Current: fails, Recommended: fails}}
	wantAll(t, written(t, render.Text, reportOf(table), render.Options{}), "FAILS for reads", "not called a risk")
}

func TestTheSummarySaysHowCloseTheReplayCame(t *testing.T) {
	tables := []advice.Recommendation{kept("a"), kept("b"), kept("c"), withFinding("stalled", advice.KindScaling, advice.Notice),
		kept("on-demand")}
	for i, off := range []float64{0.4, 0.01, 0.03, 0.92} {
		tables[i].Evidence.ReplayError = &off
	}
	wantAll(t, written(t, render.Text, reportOf(tables...), render.Options{}),
		"On 3 auto scaled tables, the replay was typically 3% off the recorded capacity, and within 10% on 2.")
}

func TestASavingIsNotOfferedAsTheCureForAHotKey(t *testing.T) {
	table := saving("scores")
	table.Motive, table.Findings = advice.ForSaving, []advice.Finding{{Kind: advice.KindHotKey, Severity: advice.Risk}}
	wantAll(t, written(t, render.Text, reportOf(table, kept("b")), render.Options{}),
		"! Spread a hot key 1 scores – Switch to provisioned 1 scores $119.71")
}

func TestOnlyACostlyPrewarmingIsComparedWithOtherWays(t *testing.T) {
	for dollars, want := range map[float64]bool{0.65: false, 400: true} {
		table := launch("tickets")
		table.Findings[0].Plan.Warm.OneOffUSD = dollars
		if got := strings.Contains(written(t, render.Text, reportOf(table), render.Options{}), "Three ways"); got != want {
			t.Errorf("at $%v, compared: %v", dollars, got)
		}
	}
}
