package deploy_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/google/go-cmp/cmp"

	"tablefit/analyzer"
	"tablefit/internal/advisor"
	"tablefit/internal/delivery/slack"
	"tablefit/test/fakeaws"
	"tablefit/test/fakedelivery"
	"tablefit/test/fakepricing"
	"tablefit/test/fakestates"
)

const (
	ownAccount    = fakeaws.Account
	memberAccount = "222222222222"
	secretARN     = "arn:aws:secretsmanager:us-east-1:" + ownAccount + ":secret:slack-AbCdEf"
)

// byLambda are the actions that the Lambda service takes with a function's role.
var byLambda = []string{"logs:CreateLogStream", "logs:PutLogEvents", "sqs:SendMessage"}

// everything switches on every part of the stack.
func everything() parameters {
	return parameters{
		"Email": "dba@example.com", "SlackWebhookParameter": "/tablefit/slack", "SlackWorkspaceId": "T1", "SlackChannelId": "C1",
		"Regions": "us-east-1,eu-west-1", "Accounts": ownAccount + "," + memberAccount, "Organization": "true",
		"RoleName": "audit/reader", "ExternalId": "shared-word", "FanOut": "true", "KeyspacesSelectAllTables": "true",
		"GroupBy": "account",
	}
}

// fleet has, in one account, a table of each kind that makes the advisor call something.
func fleet(account string, now time.Time) []fakeaws.Table {
	scaled := analyzer.Capacity{Min: 100, Max: 1000, Target: 70, Units: 150}
	var tables []fakeaws.Table
	for _, name := range []string{"orders", "shop.carts"} {
		table := fakeaws.Simple(name, fakeaws.Steady(100), fakeaws.Steady(100))
		table.Account = account
		table.Settings.Mode = analyzer.Provisioned
		table.Settings.Read, table.Settings.Write = scaled, scaled
		table.Settings.Replicas = []analyzer.Replica{{Region: "ap-southeast-2", Regional: table.Settings.Regional}}
		traffic := table.Traffic[analyzer.Part{}]
		traffic.Read.Throttles = []fakeaws.Throttle{{Events: fakeaws.During(now.Add(-24*time.Hour), time.Hour, 5)}}
		table.Traffic[analyzer.Part{}] = traffic
		tables = append(tables, table)
	}
	// Past a few tables, tags are fetched in bulk.
	for i := range 6 {
		idle := fakeaws.Simple(fmt.Sprint("idle-", i), nil, nil)
		idle.Account = account
		tables = append(tables, idle)
	}
	return tables
}

// deployment is the advisor with a stack's variables, among fakes of what it calls.
type deployment struct {
	advisor.Advisor
	cloud    *fakeaws.Server
	delivery *fakedelivery.Fake
	states   *fakestates.Fake
	// tick is the event that the schedule sends.
	tick json.RawMessage
}

func deploy(t *testing.T, s stack) deployment {
	t.Helper()
	now := time.Date(2027, time.January, 4, 8, 0, 0, 0, time.UTC)
	d := deployment{delivery: fakedelivery.New(), states: &fakestates.Fake{}}
	d.cloud = fakeaws.Start(t, fakeaws.World{
		Now: now, Tables: append(fleet(ownAccount, now), fleet(memberAccount, now)...),
		Members: []string{memberAccount}, ExternalID: s.values["ExternalId"],
		Recorders: map[string]fakeaws.Recorder{fakeaws.Region: {}},
		MaySelect: func(arn string) bool {
			// The member role has the same grant in its own account.
			return s.allows("AdvisorRole", "cassandra:Select", strings.Replace(arn, memberAccount, ownAccount, 1))
		},
	})
	d.cloud.Mount("sns", d.delivery)
	d.cloud.Mount("s3", d.delivery)
	d.cloud.Mount("states", d.states)
	d.cloud.Mount("pricing", &fakepricing.Server{Denied: true})

	input := properties[function](s, "AdvisorFunction").Events["Tick"].Properties.Input
	d.tick = json.RawMessage(strings.ReplaceAll(input, "<aws.scheduler.scheduled-time>", "2027-01-04T08:00:00Z"))
	d.Advisor = advisor.Advisor{
		AWS: d.cloud.Config(), Environ: s.environ("AdvisorFunction"), Now: func() time.Time { return now }, Log: slog.New(slog.DiscardHandler),
	}
	return d
}

// tick runs the advisor as the stack's schedule would, and returns the fakes that saw it.
func tick(t *testing.T, s stack) (*fakeaws.Server, *fakedelivery.Fake) {
	t.Helper()
	d := deploy(t, s)
	response, err := d.Handle(t.Context(), d.tick)
	if err == nil && s.has("StateMachine") {
		started := d.states.Started()[0]
		if started.Machine != s.lookUp("StateMachine") || !s.allows("AdvisorRole", "states:StartExecution", started.Machine) {
			t.Errorf("the advisor starts %s, which is not the stack's or not allowed", started.Machine)
		}
		response, err = fakestates.Execute(t.Context(), d.Handle, d.delivery, started.Input)
	}
	if err != nil {
		t.Fatal(err)
	}
	selects := s.values["KeyspacesSelectAllTables"] == "true"
	if selects != (len(response.Errors) == 0) {
		t.Fatalf("the run must be complete if, and only if, it may describe Keyspaces tables: %v", response.Errors)
	}
	for _, failure := range response.Errors {
		if failure.Name != "" || !strings.Contains(failure.Message, "KeyspacesSelectAllTables=true") {
			t.Fatalf("the run must read all else to make all of its calls: %v", failure)
		}
	}
	// Any event may ask for all regions.
	if _, err := d.Handle(t.Context(), []byte(`{"dry_run": true, "regions": "all", "table": "idle-0"}`)); err != nil {
		t.Fatal(err)
	}
	// Any event may ask for groups, too.
	if s.values["GroupBy"] == "" {
		if _, err := d.Handle(t.Context(), []byte(`{"group_by": "region", "table": "idle-0"}`)); err != nil {
			t.Fatal(err)
		}
	}
	if s.has("Bucket") {
		if again, err := d.Handle(t.Context(), d.tick); err != nil || !again.Duplicate {
			t.Errorf("the schedule's input does not identify its tick: %+v, %v", again, err)
		}
	}
	return d.cloud, d.delivery
}

// needed lists the actions behind the calls made in one account.
func needed(cloud *fakeaws.Server, account string) []string {
	var actions []string
	for _, call := range cloud.Calls() {
		if call.Account == account && call.Action != "" {
			actions = append(actions, call.Action)
		}
	}
	return actions
}

func checkActions(t *testing.T, s stack, role string, needed []string) {
	t.Helper()
	var granted []string
	for _, statement := range s.statements(role) {
		granted = append(granted, statement.Action...)
	}
	set := func(actions []string) []string { return slices.Compact(slices.Sorted(slices.Values(actions))) }
	if diff := cmp.Diff(set(needed), set(granted)); diff != "" {
		t.Errorf("%s (-needed but not granted, +granted but never used):\n%s", role, diff)
	}
}

// checkTables checks the resources of the calls that name a DynamoDB table.
func checkTables(t *testing.T, s stack, role string, cloud *fakeaws.Server) {
	t.Helper()
	regions := map[string]bool{}
	for _, call := range cloud.Calls() {
		if call.Service != "dynamodb" || call.Account != s.values["AWS::AccountId"] {
			continue
		}
		regions[call.Region] = true
		if arn := fmt.Sprintf("arn:aws:dynamodb:%s:%s:table/orders", call.Region, call.Account); !s.allows(role, call.Action, arn) {
			t.Errorf("%s may not %s on %s", role, call.Action, arn)
		}
	}
	if !regions["ap-southeast-2"] {
		t.Errorf("the replica's region was not read, only %v", slices.Sorted(maps.Keys(regions)))
	}
}

// checkObjects checks that each grant on a part of the bucket is used on that part.
func checkObjects(t *testing.T, s stack, delivery *fakedelivery.Fake) {
	t.Helper()
	for _, granted := range s.statements("AdvisorRole") {
		for _, action := range granted.Action {
			prefix := strings.TrimSuffix(strings.TrimPrefix(granted.Resource[0], "arn:aws:s3:::"), "*")
			if strings.HasPrefix(action, "s3:") && !slices.ContainsFunc(delivery.Calls(), func(call fakedelivery.Call) bool {
				return call.Action == action && strings.HasPrefix(call.Resource, prefix)
			}) {
				t.Errorf("%s on %s is granted but never used", action, granted.Resource)
			}
		}
	}
}

func TestAdvisorIsGrantedExactlyWhatItCalls(t *testing.T) {
	for name, given := range map[string]parameters{
		"defaults":   {},
		"no bucket":  {"KeepState": "false"},
		"accounts":   {"Accounts": ownAccount + "," + memberAccount},
		"fan-out":    {"FanOut": "true", "KeepState": "false", "GroupBy": "region"},
		"everything": everything(),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// Some calls are made only for Keyspaces tables that can be described.
			given["KeyspacesSelectAllTables"] = "true"
			s := newStack(t, mainTemplate, given)
			cloud, delivery := tick(t, s)
			checkActions(t, s, "AdvisorRole", slices.Concat(needed(cloud, ownAccount), delivery.Actions(), byLambda))
			checkTables(t, s, "AdvisorRole", cloud)
			checkObjects(t, s, delivery)
			for _, call := range delivery.Calls() {
				arn := call.Resource
				if strings.HasPrefix(call.Action, "s3:") {
					arn = "arn:aws:s3:::" + arn
				}
				if !s.allows("AdvisorRole", call.Action, arn) {
					t.Errorf("the advisor may not %s on %s", call.Action, arn)
				}
			}
			for _, call := range cloud.Calls() {
				var input struct {
					Role string `json:"RoleArn"`
				}
				if call.Action == "sts:AssumeRole" && (json.Unmarshal([]byte(call.Input), &input) != nil || !s.allows("AdvisorRole", call.Action, input.Role)) {
					t.Errorf("the advisor may not assume %q", input.Role)
				}
			}
		})
	}
}

func TestMemberRoleIsGrantedExactlyWhatIsCalledInItsAccount(t *testing.T) {
	t.Parallel()
	cloud, _ := tick(t, newStack(t, mainTemplate, parameters{"Organization": "true", "KeyspacesSelectAllTables": "true"}))
	member := newStack(t, memberTemplate, parameters{"AWS::AccountId": memberAccount, "TrustedRoleArns": advisorARN})
	// The command line assumes this role too, and lists stacks when it saves a snapshot.
	saving := []string{"cloudformation:ListStacks", "cloudformation:ListStackResources"}
	checkActions(t, member, "MemberRole", append(needed(cloud, memberAccount), saving...))
	checkTables(t, member, "MemberRole", cloud)
}

const advisorARN = "arn:aws:iam::" + ownAccount + ":role/advisor"

func TestMemberRoleAsksForTheExternalIDOnlyIfThereIsOne(t *testing.T) {
	for id, want := range map[string]map[string]map[string]oneOrMore{
		"":            nil,
		"shared-word": {"StringEquals": {"sts:ExternalId": {"shared-word"}}},
	} {
		member := newStack(t, memberTemplate, parameters{"TrustedRoleArns": advisorARN, "ExternalId": id})
		if diff := cmp.Diff(want, properties[role](member, "MemberRole").Trust.Statement[0].Condition); diff != "" {
			t.Errorf("external id %q (-want +got):\n%s", id, diff)
		}
	}
}

func TestDefaultStackSaysOnceWhatKeyspacesNeeds(t *testing.T) {
	t.Parallel()
	s := newStack(t, mainTemplate, nil)
	_, published := tick(t, s)
	if body := published.Messages(s.lookUp("TextTopic"))[0].Body; strings.Count(body, "KeyspacesSelectAllTables") != 1 {
		t.Errorf("want the parameter named once in:\n%s", body)
	}
}

func TestKeyspacesRowsCannotBeReadUnlessAskedFor(t *testing.T) {
	for template, id := range map[string]string{mainTemplate: "AdvisorRole", memberTemplate: "MemberRole"} {
		for _, widened := range []bool{false, true} {
			given := parameters{"KeyspacesSelectAllTables": fmt.Sprint(widened), "AWS::Partition": "aws-cn"}
			if template == memberTemplate {
				given["TrustedRoleArns"] = advisorARN
			}
			s := newStack(t, template, given)
			for keyspace, want := range map[string]bool{
				"system": true, "system_schema": true, "system_schema_mcs": true, "system_multiregion_info": true,
				"shop": widened, "system_of_record": widened,
			} {
				arn := "arn:aws-cn:cassandra:cn-north-1:" + ownAccount + ":/keyspace/" + keyspace + "/table/tables"
				if got := s.allows(id, "cassandra:Select", arn); got != want {
					t.Errorf("%s, widened=%t: may read %s: %t", template, widened, keyspace, got)
				}
			}
		}
	}
}

// acceptingSlack stands in for Slack's servers.
type acceptingSlack struct{}

func (acceptingSlack) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader("ok"))}, nil
}

func TestSlackFunctionIsGrantedExactlyWhatItCalls(t *testing.T) {
	t.Parallel()
	plain := newStack(t, mainTemplate, nil)
	_, published := tick(t, plain)
	digest := published.Messages(plain.lookUp("JsonTopic"))[0].Body

	for _, c := range []struct{ parameter, value, arn string }{
		{"SlackWebhookParameter", "/tablefit/slack", "arn:aws:ssm:us-east-1:" + ownAccount + ":parameter/tablefit/slack"},
		{"SlackWebhookSecretArn", secretARN, secretARN},
	} {
		s := newStack(t, mainTemplate, parameters{c.parameter: c.value})
		store := fakedelivery.New()
		store.SetParameter(c.value, "https://127.0.0.1/services/T1/B1/x")
		store.SetSecret(c.value, "https://127.0.0.1/services/T1/B1/x")
		variables := properties[function](s, "SlackFunction").Environment.Variables
		poster, err := slack.New(store.Config("us-east-1"), acceptingSlack{}, slack.Options{
			Parameter: variables[slack.ParameterVariable], Secret: variables[slack.SecretVariable],
		})
		if err != nil {
			t.Fatal(err)
		}
		if err := poster.Handle(t.Context(), events.SNSEvent{Records: []events.SNSEventRecord{{SNS: events.SNSEntity{Message: digest}}}}); err != nil {
			t.Fatal(err)
		}
		checkActions(t, s, "SlackRole", append(store.Actions(), byLambda...))
		if action := store.Actions()[0]; !s.allows("SlackRole", action, c.arn) {
			t.Errorf("the Slack function may not %s on %s", action, c.arn)
		}
	}
}

func TestEveryGrantedActionIsInTheManual(t *testing.T) {
	manual := string(readFile(t, "docs/permissions.md"))
	given := everything()
	given["SlackWebhookKeyArn"] = "arn:aws:kms:us-east-1:" + ownAccount + ":key/1234"
	s := newStack(t, mainTemplate, given)
	for _, granted := range slices.Concat(s.statements("AdvisorRole"), s.statements("SlackRole"), s.statements("StateMachineRole")) {
		for _, action := range granted.Action {
			if !strings.Contains(manual, "`"+action+"`") {
				t.Errorf("docs/permissions.md does not mention %s", action)
			}
		}
	}
}
