package owner

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender"
)

func TestASnoozesReasonDoesNotChangeItsDate(t *testing.T) {
	march := time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	for value, reason := range map[string]string{
		"2027-03-01": "", "2027-03-01 moving": "moving", "2027-03-01: see OPS-12": "see OPS-12",
		"1 March 2027 - 2 more sprints": "2 more sprints", "2027-03-01/größer": "größer",
	} {
		got, err := SnoozeOf(map[string]string{"tablefit:snooze-until": value}, march.AddDate(0, 0, -1))
		if diff := cmp.Diff(&advice.Snooze{Until: march, Reason: reason}, got); diff != "" {
			t.Errorf("%q: %v, %s", value, err, diff)
		}
	}
	for _, value := range []string{"2027-03-45", "soon", "03/04/2027", "moving 2027-03-01"} {
		if _, err := SnoozeOf(map[string]string{"tablefit:snooze-until": value}, march); err == nil {
			t.Errorf("%q was taken for a date", value)
		}
	}
}

func TestRegionsThatSnoozeDifferentlyLeaveATableItsAdvice(t *testing.T) {
	const key = "tablefit:snooze-until"
	if got := Disagreement(map[string]string{key: "2027-03-01"}, map[string]string{key: "2027-04-01"}); got != "" {
		t.Errorf("the regions disagree on %s", got)
	}
}

func TestAnAnonymousSnapshotKeepsASnoozeButNotItsReasonNorTheTeam(t *testing.T) {
	got := Steering(map[string]string{
		"tablefit:snooze-until": "2027-03-01 merger", "tablefit:snooze-reason": "merger", "team": "deals",
	})
	if diff := cmp.Diff(map[string]string{"tablefit:snooze-until": "2027-03-01T00:00:00Z"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestARiskIsAcceptedOnlyByItsKindAndUntilItsDate(t *testing.T) {
	now, march := time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC), time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	hotKey, quota := advice.Acceptance{Kind: advice.KindHotKey, Until: march}, advice.Acceptance{Kind: advice.KindQuota, Until: march}
	for value, want := range map[string][]advice.Acceptance{
		"hot-key until 2027-03-01": {hotKey}, " Hot Key  UNTIL 2027-3-1": {hotKey}, "hot-key quota until 2027-03-01": {hotKey, quota},
		"hot-key until 2026-12-01 quota until 2027-03-01": {quota}, "": nil,
	} {
		if got, err := AcceptedOf(map[string]string{"tablefit:accept-risk": value}, now); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: %v, %v", value, got, err)
		}
	}
	for _, value := range []string{"hot-key", "until 2027-03-01", "hotkeys until 2027-03-01", "hot-key until March", "hot-key until"} {
		tags := map[string]string{"tablefit:accept-risk": value}
		if got, err := AcceptedOf(tags, now); err == nil || got != nil {
			t.Errorf("%q was read as %v", value, got)
		}
		if _, err := Apply(recommender.Request{}, tags); err != nil {
			t.Errorf("%q stops the advice: %v", value, err)
		}
	}
}

func TestIgnoredDaysIncludeBothEnds(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2026, 11, n, 0, 0, 0, 0, time.UTC) }
	got, err := Apply(recommender.Request{}, map[string]string{"tablefit:ignore-traffic": "2026-11-20/2026-11-22  2026-11-27"})
	if want := (analyzer.Spans{{From: day(20), To: day(23)}, {From: day(27), To: day(28)}}); err != nil || !slices.Equal(got.Ignored, want) {
		t.Errorf("%v, %v", got.Ignored, err)
	}
	for _, value := range []string{"2026-11-22/2026-11-20", "11/20/2026", "2026-11-20/", "last week"} {
		if _, err := Apply(recommender.Request{}, map[string]string{"tablefit:ignore-traffic": value}); err == nil {
			t.Errorf("%q was accepted", value)
		}
	}
}
