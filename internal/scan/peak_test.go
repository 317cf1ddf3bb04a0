package scan

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/report"
)

func announcing(table analyzer.Observation, writes, date string) analyzer.Observation {
	table.Table.Tags = map[string]string{"tablefit:peak-write": writes, "tablefit:peak-date": date}
	return table
}

func TestAPeaksPlanAsksForEachQuotaOnceAndHoldsNoCut(t *testing.T) {
	got := reportOn(t, options(), announcing(idle("a", 100), "48000", "2026-11-27"),
		announcing(idle("b", 100), "8000", "2026-11-27"), announcing(idle("c", 100), "40800", "2026-11-27"), idle("other", 100))
	type step struct {
		Kind          report.StepKind
		Due           string
		Tables, Quota int
	}
	var steps []step
	cost := 0.0
	for _, s := range got.PeakPlan.Steps {
		steps, cost = append(steps, step{s.Kind, s.Due.Format(time.DateOnly), len(s.Tables), s.Quota.Units}), cost+s.OneOffUSD
	}
	// A quarter more, in round numbers, is 60,000, 10,000 and 52,000. With other's 100 and headroom
	// for auto scaling, the account needs 1.25 × 122,100, in whole thousands.
	want := []step{
		{report.RequestQuota, "2026-11-19", 3, 153_000}, {report.RequestQuota, "2026-11-19", 2, 60_000},
		{report.Prewarm, "2026-11-26", 3, 0}, {report.Schedule, "2026-11-26", 3, 0},
	}
	if diff := cmp.Diff(want, steps); diff != "" {
		t.Error(diff)
	}
	// 84,800 units above the 4,000 that each serves cost $55.12 to warm, and 121,700 for 25 hours $1,977.63.
	if total := got.PeakPlan.OneOffUSD; total < 2032.73 || total > 2032.77 || cost < total-0.001 || cost > total+0.001 {
		t.Errorf("the plan costs %v and its steps %v, want 2032.75", total, cost)
	}
	for _, table := range got.Tables {
		cut := table.Recommended.Mode != analyzer.Provisioned || table.Recommended.Write.Min < 100
		if inPlan := report.PreparesForPeak(table); inPlan != (table.Name != "other") || inPlan == cut {
			t.Errorf("%s: in the plan %v, cut %v", table.Name, inPlan, cut)
		}
	}
}

func TestAStepThatIsOverdueIsDueNow(t *testing.T) {
	got := reportOn(t, options(), announcing(idle("a", 100), "48000", "2026-03-19"))
	if first := got.PeakPlan.Steps[0]; first.Kind != report.RequestQuota || !first.Due.Equal(now) {
		t.Errorf("the first step is %+v", first)
	}
}

func TestATableThatIsReadyIsNotCutJustBeforeItsPeak(t *testing.T) {
	got := reportOn(t, options(), announcing(idle("near", 1000), "500", "2026-03-26"),
		announcing(idle("far", 1000), "500", "2026-11-27"))
	if far, near := got.Tables[0], got.Tables[1]; far.Name != "far" || far.Verdict != advice.Change ||
		near.Verdict != advice.Keep || got.PeakPlan.Ready != 2 || len(got.PeakPlan.Steps) > 0 {
		t.Errorf("%s: %s; %s: %s; plan %+v", far.Name, far.Verdict, near.Name, near.Verdict, got.PeakPlan)
	}
}
