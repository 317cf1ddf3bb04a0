package owner

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/advice"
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
