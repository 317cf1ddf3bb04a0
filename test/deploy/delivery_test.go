package deploy_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/internal/delivery/watch"
)

func TestEveryAlarmReachesEveryChannel(t *testing.T) {
	s := newStack(t, mainTemplate, everything())
	want := []string{
		s.lookUp("TextTopic"), s.lookUp("ChatTopic"),
		properties[function](s, "SlackFunction").Events["Alarm"].Properties.Topic,
	}
	alarms := 0
	for id, declared := range s.Resources {
		if declared.Type != "AWS::CloudWatch::Alarm" {
			continue
		}
		alarms++
		got := properties[struct {
			Actions []string `yaml:"AlarmActions"`
		}](s, id).Actions
		if !slices.Equal(got, want) || slices.Contains(got, s.lookUp("JsonTopic")) {
			t.Errorf("%s goes to %v, want %v", id, got, want)
		}
	}
	if alarms != 5 {
		t.Errorf("checked %d alarms, want 5", alarms)
	}
}

func TestOnlyAStackWithNoDestinationSaysSo(t *testing.T) {
	for _, given := range []parameters{
		{}, {"Email": "dba@example.com"}, {"SlackWebhookSecretArn": secretARN},
		{"SlackWorkspaceId": "T1", "SlackChannelId": "C1"},
	} {
		s := newStack(t, mainTemplate, given)
		if says := s.holds(new(s.Conditions[s.Outputs["NoDestination"].Condition])); says != (len(given) == 0) {
			t.Errorf("%v: warns: %t", given, says)
		}
	}
}

func TestTheWatchFollowsTheStacksScheduleWithWhatItIsGranted(t *testing.T) {
	t.Parallel()
	s := newStack(t, mainTemplate, parameters{"Schedule": "cron(30 6 1 * ? *)"})
	var target watch.Target
	input := properties[function](s, "WatchFunction").Events["Hourly"].Properties.Input
	if err := json.Unmarshal([]byte(input), &target); err != nil {
		t.Fatal(err)
	}
	d := deploy(t, s)
	err := watch.Check(t.Context(), d.AWS, target, d.Now().Add(time.Minute))
	if err == nil || !strings.Contains(err.Error(), "AdvisorFunction has not run, though cron(30 6 1 * ? *) was due") {
		t.Errorf("an advisor that never ran gives %v", err)
	}
	checkActions(t, s, "WatchRole", append(needed(d.cloud, ownAccount), "logs:CreateLogStream", "logs:PutLogEvents"))
}

func TestEveryParameterThatTakesASettingIsCheckedOnDeployment(t *testing.T) {
	given := parameters{
		"Settings": `{"days": 21}`, "Include": "prod-*", "Exclude": "*-old", "PricesFile": "prices.csv",
		"Regions": "all", "Accounts": memberAccount, "Organization": "true", "RoleName": "reader",
		"Schedule": "rate(1 day)", "GroupBy": "team",
	}
	s := newStack(t, mainTemplate, given)
	check := properties[struct {
		Timeout    int      `yaml:"ServiceTimeout"`
		Parameters []string `yaml:"Parameters"`
		Schedule   string   `yaml:"Schedule"`
	}](s, "SettingsCheck")
	if check.Schedule != given["Schedule"] {
		t.Errorf("the check is given the schedule %q", check.Schedule)
	}
	if diff := cmp.Diff(slices.Sorted(maps.Values(given)), slices.Sorted(slices.Values(check.Parameters))); diff != "" {
		t.Error(diff)
	}
	if policy := s.Resources["SettingsCheck"].DeletionPolicy; policy != "Retain" || check.Timeout == 0 {
		t.Errorf("a broken function could hang the stack: %s, with a timeout of %d", policy, check.Timeout)
	}
}

func TestAnAttachedReaderPolicyDoesNotFailTheStacksDeletion(t *testing.T) {
	if got := newStack(t, mainTemplate, nil).Resources["ReportReaderPolicy"].DeletionPolicy; got != "RetainExceptOnCreate" {
		t.Errorf("its deletion policy is %q", got)
	}
}

func TestAReaderOpensReportsAndNothingElse(t *testing.T) {
	policy := properties[struct {
		Document document `yaml:"PolicyDocument"`
	}](newStack(t, mainTemplate, nil), "ReportReaderPolicy")
	want := []statement{
		{Effect: "Allow", Action: oneOrMore{"s3:GetObject"}, Resource: oneOrMore{"arn:aws:s3:::bucket/reports/*"}},
		{
			Effect: "Allow", Action: oneOrMore{"s3:ListBucket"}, Resource: oneOrMore{"arn:aws:s3:::bucket"},
			Condition: map[string]map[string]oneOrMore{"StringLike": {"s3:prefix": {"reports/*"}}},
		},
	}
	if diff := cmp.Diff(want, policy.Document.Statement); diff != "" {
		t.Error(diff)
	}
}

func TestADeploymentWithoutABuildUploadsOnlyTheFunctions(t *testing.T) {
	s := newStack(t, mainTemplate, everything())
	for _, name := range []string{"Advisor", "Slack", "Watch"} {
		id := name + "Function"
		if got := properties[function](s, id).CodeURI; got != "functions/"+strings.ToLower(name) {
			t.Errorf("%s uploads %s", id, got)
		}
		if got := s.Resources[id].Metadata["ProjectRootDirectory"]; got != "." {
			t.Errorf("sam build would look for the Makefile and go.mod of %s in %q", id, got)
		}
	}
}
