package deploy_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tablefit/internal/advisor"
	"tablefit/test/fakeaws"
)

const (
	doctorEvent = `{"doctor": true, "regions": "all", "live_prices": false}`
	// A day is enough to see whether a scan is complete.
	shortScanEvent = `{"dry_run": true, "regions": "all", "live_prices": false, "days": 1, "look_back_days": 1}`
)

func (d deployment) answer(t *testing.T, event string) advisor.Response {
	t.Helper()
	response, err := d.Handle(t.Context(), []byte(event))
	if err != nil {
		t.Fatal(err)
	}
	return response
}

// memberGrants is the role that reads tables, and the actions that it has.
func memberGrants(t *testing.T) (member stack, actions []string) {
	t.Helper()
	member = newStack(t, memberTemplate, parameters{"TrustedRoleArns": advisorARN})
	for _, granted := range member.statements("MemberRole") {
		actions = append(actions, granted.Action...)
	}
	return member, slices.Sorted(slices.Values(actions))
}

func onlyToSave(action string) bool { return strings.HasPrefix(action, "cloudformation:") }

func TestTheManualListsWhatTheRoleIsGrantedToReadTables(t *testing.T) {
	_, granted := memberGrants(t)
	_, section, _ := strings.Cut(string(readFile(t, "docs/permissions.md")), "\n| Action | On |")
	rows, _, _ := strings.Cut(section, "\n\n")
	var listed []string
	for row := range strings.Lines(rows) {
		listed = append(listed, regexp.MustCompile(`[a-z-]+:[A-Z]\w+`).FindAllString(strings.Split(row, "|")[1], -1)...)
	}
	if diff := cmp.Diff(granted, slices.Sorted(slices.Values(listed))); diff != "" {
		t.Errorf("(-granted +listed):\n%s", diff)
	}
}

func TestDoctorNamesEveryGrantAtOnceAndItsPolicyIsTheTemplates(t *testing.T) {
	t.Parallel()
	member, granted := memberGrants(t)
	d := deploy(t, newStack(t, mainTemplate, nil))
	granted = slices.DeleteFunc(granted, onlyToSave)
	for _, action := range granted {
		d.cloud.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: action})
	}
	got := d.answer(t, doctorEvent)
	want, advised := map[string][]string{}, map[string][]string{}
	for _, statement := range member.statements("MemberRole") {
		for _, action := range slices.DeleteFunc(slices.Clone(statement.Action), onlyToSave) {
			want[action] = statement.Resource
		}
	}
	for _, statement := range got.Doctor.Policies[0].Statements {
		for _, action := range statement.Action {
			advised[action] = statement.Resource
		}
	}
	if diff := cmp.Diff(want, advised); diff != "" || *got.Complete || len(got.Doctor.Denied) != len(granted) {
		t.Errorf("denied %+v; (-template +doctor):\n%s", got.Doctor.Denied, diff)
	}
}

func TestDoctorFailsIfAndOnlyIfAScanWouldBeIncomplete(t *testing.T) {
	t.Parallel()
	_, granted := memberGrants(t)
	d := deploy(t, newStack(t, mainTemplate, parameters{"Organization": "true", "KeyspacesSelectAllTables": "true"}))
	if got := d.answer(t, doctorEvent); !*got.Complete || len(got.Doctor.Denied) > 0 || len(d.delivery.Calls()) > 0 {
		t.Fatalf("with every grant: %+v, %+v, and the calls %v", got, got.Doctor, d.delivery.Calls())
	}
	for _, action := range append(slices.DeleteFunc(granted, onlyToSave), "sts:AssumeRole", "organizations:ListAccounts") {
		d.cloud.Heal()
		d.cloud.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: action})
		got, scanned := d.answer(t, doctorEvent), d.answer(t, shortScanEvent)
		if denied := got.Doctor.Denied; len(denied) != 1 || denied[0].Action != action || denied[0].Without == "" {
			t.Errorf("%s: doctor names %+v", action, denied)
		}
		if *got.Complete != *scanned.Complete {
			t.Errorf("%s: doctor has the errors %v, and a scan %v", action, got.Errors, scanned.Errors)
		}
	}
}

func TestDoctorNamesTheParameterThatKeyspacesNeeds(t *testing.T) {
	t.Parallel()
	got := deploy(t, newStack(t, mainTemplate, nil)).answer(t, string(readFile(t, "events/doctor.json")))
	if *got.Complete || len(got.Errors) != 2 || !strings.Contains(got.Errors[0].Message, "KeyspacesSelectAllTables=true") {
		t.Errorf("got %+v", got.Errors)
	}
	var text strings.Builder
	if err := got.Doctor.WriteText(&text); err != nil || strings.Contains(text.String(), "left out") ||
		!regexp.MustCompile(`Keyspaces in .*: 0, and 1 that a scan would fail on\n`).MatchString(text.String()) {
		t.Errorf("a table that cannot be described is not shown as such (%v):\n%s", err, &text)
	}
	var denied []string
	for _, each := range got.Doctor.Denied {
		denied = append(denied, each.Action)
	}
	// The fake of the Price List API denies everyone.
	if want := []string{"cassandra:Select", "pricing:GetProducts"}; !slices.Equal(denied, want) {
		t.Errorf("denied %v, want %v", denied, want)
	}
}
