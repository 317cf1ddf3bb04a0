package applyloop_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/cli"
	"tablefit/test/fakeaws"
	"tablefit/test/tools"
)

// TestMain lets the tests run the real command, as their own binary.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_AS_COMMAND") != "" {
		os.Exit(cli.Main(""))
	}
	os.Exit(m.Run())
}

// fix runs fix --write on a live scan.
func (a account) fix(t *testing.T, tofu tools.OpenTofu) (edited, diff, description string) {
	t.Helper()
	command := exec.Command(os.Args[0], "fix", "--write", "--services", "dynamodb", tofu.Dir)
	var printed strings.Builder
	command.Env, command.Stderr = slices.Concat(tools.Environ(a.URL), a.Env(), []string{"RUN_AS_COMMAND=1"}), &printed
	output, err := command.Output()
	content, readErr := os.ReadFile(filepath.Join(tofu.Dir, "main.tf"))
	if err = cmp.Or(err, readErr); err != nil {
		t.Fatalf("%v\n%s", err, printed.String())
	}
	return string(content), string(output), printed.String()
}

func (a account) serve(flows map[string][]fakeaws.Traffic) {
	for name, flow := range flows {
		a.Put(scenario{mode: analyzer.OnDemand, traffic: flow}.build(name))
	}
}

// applyEdit holds an edit to all that its pull request promises.
func (a account) applyEdit(t *testing.T, tofu tools.OpenTofu, edited string, tables map[string][]fakeaws.Traffic) {
	t.Helper()
	if _, diff, _ := a.fix(t, tofu); diff != "" {
		t.Errorf("a second run changed more:\n%s", diff)
	}
	planJSON, actions := planned(t, tofu, edited)
	for address, action := range actions {
		if strings.Contains(address, "aws_dynamodb_table.") && action != "update" || strings.Contains(action, " ") {
			t.Fatalf("the plan is to %s %s", action, address)
		}
	}
	checks := checked(t, a.Server, planJSON)
	tofu.ApplyPlan()
	for name := range tables {
		if checks[name].Result != advice.Pass {
			t.Errorf("the check of %s gave %q: %+v", name, checks[name].Result, checks[name].Remarks)
		}
	}
	if _, actions := planned(t, tofu, edited); len(actions) > 0 {
		t.Errorf("after applying, the plan is still %v", actions)
	}
	if _, diff, description := a.fix(t, tofu); diff != "" || strings.Contains(description, "Left as") {
		t.Errorf("after applying, there is more to fix:\n%s%s", diff, description)
	}
}

var (
	nightly = traffic(spikes(500, 5000, 24*time.Hour, 30*time.Minute), fakeaws.Steady(200))
	even    = traffic(fakeaws.Steady(900), fakeaws.Steady(200))
	rare    = traffic(spikes(2, 2000, 17*time.Hour, 10*time.Minute), spikes(1, 600, 17*time.Hour, 10*time.Minute))
)

func TestFixedResourcesReplaceNothingPassTheCheckAndAreThenKept(t *testing.T) {
	t.Parallel()
	tools.Need(t, "tofu")
	account := startAccount(t)
	tofu := tools.StartOpenTofu(t, account.URL)
	tofu.Apply(withKeys(ownersTables + `
resource "aws_dynamodb_table" "table_idle" {
  read_capacity  = 3000
  write_capacity = 900
}
`))
	tables := map[string][]fakeaws.Traffic{"nightly": {nightly}, "oversized": {even, even}, "sale": {even}, "idle": {rare}}
	account.serve(tables)
	edited, _, description := account.fix(t, tofu)
	if !strings.Contains(description, "of 4 tables") || !strings.Contains(edited, "aws_appautoscaling_scheduled_action") {
		t.Fatalf("want 4 tables edited, and a schedule:\n%s", description)
	}
	account.applyEdit(t, tofu, edited, tables)
	for name := range tables {
		if advised := account.advise(t, name, nil); advised.Verdict != advice.Keep || advised.Current.Read.Standing() == 1 {
			t.Errorf("after applying, %s has %+v: %s", name, advised.Current, advised.Reason)
		}
	}
}

// MODULES may name a folder with the real modules, laid out as testdata is.
func TestFixedModulesNeitherReplaceATableNorStartItAtOneUnit(t *testing.T) {
	t.Parallel()
	tools.Need(t, "tofu")
	account := startAccount(t)
	tofu := tools.StartOpenTofu(t, account.URL)
	if err := os.CopyFS(filepath.Join(tofu.Dir, ".modules"), os.DirFS(cmp.Or(os.Getenv("MODULES"), "testdata"))); err != nil {
		t.Fatal(err)
	}
	const community = "module %[1]q {\nsource = \"./.modules/terraform-aws-dynamodb-table\"\nname = %[1]q\nhash_key = \"id\"\n" +
		"attributes = [{ name = \"id\", type = \"S\" }]\n%s\n}\n"
	const cloudPosse = "module %[1]q {\nsource = \"./.modules/cloudposse/terraform-aws-dynamodb\"\ntable_name = %[1]q\nhash_key = \"id\"\n%s\n}\n"
	tofu.Apply(fmt.Sprintf(community, "fixed", "billing_mode = \"PROVISIONED\"\nread_capacity = 6000\nwrite_capacity = 4000") +
		fmt.Sprintf(community, "nightly", "") +
		fmt.Sprintf(cloudPosse, "posse-fixed", "autoscale_min_read_capacity = 6000\nautoscale_min_write_capacity = 4000") +
		fmt.Sprintf(cloudPosse, "posse-even", `billing_mode = "PAY_PER_REQUEST"`))
	tables := map[string][]fakeaws.Traffic{
		"fixed": {even}, "posse-fixed": {even}, "posse-even": {even},
		// This is worth provisioning even without a schedule.
		"nightly": {traffic(spikes(2500, 5000, 24*time.Hour, time.Hour), fakeaws.Steady(900))},
	}
	account.serve(tables)
	edited, _, description := account.fix(t, tofu)
	if !strings.Contains(description, "cannot hold a schedule") {
		t.Errorf("the cost of going without a schedule is not given:\n%s", description)
	}
	if _, err := tofu.Plan(edited); !strings.Contains(fmt.Sprint(err), "postcondition failed") {
		t.Fatalf("a switch at 1 unit should stop the plan, which gave: %v", err)
	}
	for _, command := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(description, -1) {
		shell := exec.Command(tools.Need(t, "sh"), "-c", command[1])
		shell.Env = append(tools.Environ(account.URL), account.Env()...)
		if output, err := shell.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	account.applyEdit(t, tofu, edited, tables)
	for name := range tables {
		if now := account.advise(t, name, nil).Current; now.Read.Units < 500 || now.Read.Target == 0 {
			t.Errorf("after applying, %s has %+v", name, now.Read)
		}
	}
}
