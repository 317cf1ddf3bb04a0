package advisor_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/advice"
	"tablefit/internal/advisor"
	"tablefit/internal/report"
	"tablefit/test/fakeaws"
	"tablefit/test/fakedelivery"
	"tablefit/test/fakepricing"
	"tablefit/test/fakestates"
)

func TestShardedRunEqualsASingleProcess(t *testing.T) {
	t.Parallel()
	const reserved = "TABLEFIT_RESERVATIONS=us-east-1: 100 RCU, 100 WCU"
	single, sharded := organisation(t, reserved), organisation(t, reserved).fannedOut()
	single.succeed(thisTick)
	sharded.execute(thisTick, sharded.Handle)

	for _, extension := range []string{".json", ".html"} {
		if diff := cmp.Diff(string(single.stored(extension)), string(sharded.stored(extension))); diff != "" {
			t.Errorf("%s (-one process +workers):\n%.3000s", extension, diff)
		}
	}
	if diff := cmp.Diff(single.wantEmails(1)[0].Body, sharded.wantEmails(1)[0].Body); diff != "" {
		t.Errorf("email (-one process +workers):\n%s", diff)
	}

	// The comparison proves something only if the report has the hard cases.
	full := sharded.report()
	if !full.Complete() || len(full.Tables) != 6 {
		t.Fatalf("want 6 tables and no error, got %+v, %v", full.Totals, full.Errors)
	}
	global := full.Tables[slices.IndexFunc(full.Tables, func(table advice.Recommendation) bool { return table.Name == "global" })]
	if global.Region != "eu-west-1" || len(global.Recommended.Replicas) != 2 || global.Verdict != advice.Change {
		t.Errorf("want one change for the global table and both replicas, got %+v", global)
	}
	if events := global.Stats.Read.ThrottleEvents; events == nil || *events != 0 {
		t.Errorf("no throttling came back as %v", events)
	}
	// In us-east-1: orders, shop.carts, global and a ledger of one account, events and a ledger of the other.
	pooled := slices.DeleteFunc(full.Commitments, func(c advice.Commitment) bool { return c.Region != "us-east-1" })
	if len(pooled) != 1 || pooled[0].Tables != 6 || pooled[0].Owned.Write != 100 || !pooled[0].Advised() {
		t.Errorf("want one commitment over the 6 tables of both accounts, got %+v", pooled)
	}
}

func TestLargeShardGoesOnInAnotherInvocation(t *testing.T) {
	t.Parallel()
	single, sharded := organisation(t), organisation(t).fannedOut()
	single.succeed(thisTick)
	sharded.execute(thisTick, fakestates.ShortOfTime(sharded.Handle, sharded.cloud, homeShard))
	if !strings.Contains(sharded.logs.String(), `"leg":1`) {
		t.Error("no shard had a second segment")
	}
	wantSameAdvice(t, single.report(), sharded.report())
}

func TestEveryStepRunTwiceScansAndMailsOnce(t *testing.T) {
	t.Parallel()
	once, twice := organisation(t).fannedOut(), organisation(t).fannedOut()
	once.execute(thisTick, once.Handle)
	twice.execute(thisTick, func(ctx context.Context, payload json.RawMessage) (advisor.Response, error) {
		if _, err := twice.Handle(ctx, payload); err != nil {
			t.Error(err)
		}
		return twice.Handle(ctx, payload)
	})
	twice.wantEmails(1)
	wantSameAdvice(t, once.report(), twice.report())
	if got, want := twice.metricCalls(), once.metricCalls(); got != want {
		t.Errorf("made %d calls for metrics, want %d", got, want)
	}
}

func TestOneWorkerFailingIsReportedAndResolvesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		failing []string
		cause   string
	}{
		"its cause is recorded": {[]string{"scan"}, "its worker failed: Task timed out"},
		"nothing is recorded":   {[]string{"scan", "give-up"}, "its worker left no result"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := organisation(t).fannedOut()
			r.execute(thisTick, r.Handle)
			if body := r.wantEmails(1)[0].Body; !strings.Contains(body, "events") {
				t.Fatalf("the first digest has no advice on the member's table:\n%s", body)
			}

			r.Now = func() time.Time { return now.Add(time.Minute) }
			response := r.execute(`{}`, r.intercept(
				func(step fakestates.Step) bool {
					return step.Task.Shard == memberShard && slices.Contains(c.failing, step.Step)
				},
				func(context.Context, json.RawMessage) (advisor.Response, error) {
					return advisor.Response{}, errors.New(`{"errorMessage": "Task timed out", "stackTrace": ["main"]}`)
				}))
			if len(response.Errors) != 1 || response.Errors[0].Scope != (report.Scope{Account: member,
				Region: "us-east-1"}) || response.TablesAnalyzed != 4 {
				t.Errorf("want the other shards' 4 tables and one failure, got %+v", response)
			}
			body := r.wantEmails(2)[1].Body
			if !strings.Contains(body, member) || !strings.Contains(body, c.cause) ||
				strings.Contains(body, "events") || strings.Contains(body, "stackTrace") {
				t.Errorf("want the account and %q, and no word on its table, in:\n%s", c.cause, body)
			}

			r.Now = func() time.Time { return now.Add(2 * time.Minute) }
			r.execute(`{}`, r.Handle)
			for _, email := range r.delivery.Messages(textTopic)[2:] {
				if strings.Contains(email.Body, "events") {
					t.Errorf("the advice was forgotten, and sent as new:\n%s", email.Body)
				}
			}
		})
	}
}

func TestWorkerThatGetsNowhereEndsItsShard(t *testing.T) {
	t.Parallel()
	r := newRig(t, withTopic).fannedOut()
	segments := 0
	response := r.execute(`{}`, r.intercept(
		func(step fakestates.Step) bool { return step.Step == "scan" },
		func(ctx context.Context, payload json.RawMessage) (advisor.Response, error) {
			if segments++; segments > 1 {
				t.Fatal("a second segment was started")
			}
			ctx, expire := fakestates.Deadline(ctx)
			r.cloud.Inject(fakeaws.Fault{Kind: fakeaws.Hang, Operation: "GetMetricData", Before: expire})
			return r.Handle(ctx, payload)
		}))
	if *response.Complete {
		t.Errorf("want an incomplete run, got %+v", response)
	}
	if body := r.wantEmails(1)[0].Body; !strings.Contains(body, "ran out of time") {
		t.Errorf("the digest does not say what was missed:\n%s", body)
	}
}

func TestWorkersKeepThePlansTimeSettingsAndPrices(t *testing.T) {
	t.Parallel()
	single, sharded := organisation(t), organisation(t).fannedOut()
	for _, r := range []rig{single, sharded} {
		r.cloud.Mount("pricing", fakepricing.New("us-east-1", "eu-west-1", "ap-southeast-2"))
	}
	single.succeed(thisTick)

	redeployed := sharded.Advisor
	redeployed.Environ = append(slices.Clone(sharded.Environ), "TABLEFIT_DAYS=9", "TABLEFIT_EXCLUDE=events")
	redeployed.Now = func() time.Time { return now.Add(3 * time.Hour) }
	sharded.execute(thisTick, sharded.intercept(
		func(step fakestates.Step) bool { return step.Task.Shard.Account == member || step.Step == "merge" },
		func(ctx context.Context, payload json.RawMessage) (advisor.Response, error) {
			sharded.cloud.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: "pricing:GetProducts"})
			return redeployed.Handle(ctx, payload)
		}))
	wantSameAdvice(t, single.report(), sharded.report())
	if prices := sharded.report().Prices; len(prices) == 0 || strings.HasPrefix(prices[0].Name, "built-in") {
		t.Errorf("want live prices, got %v", prices)
	}
}

func TestRepeatedTickStartsOneExecution(t *testing.T) {
	t.Parallel()
	r := newRig(t, withTopic).fannedOut()
	r.succeed(thisTick)
	if !r.succeed(`{"detail-type": "Scheduled Event", "time": "2027-01-04T09:00:00+01:00"}`).Duplicate {
		t.Error("the same tick was not taken for a duplicate")
	}
	for _, event := range []string{`{}`, ``, `{"table": "orders", "scheduled_time": "2027-01-04T08:00:00Z"}`} {
		if r.succeed(event).Duplicate {
			t.Errorf("taken for a duplicate: %s", event)
		}
	}
	if started := r.states.Started(); len(started) != 4 || r.metricCalls() > 0 {
		t.Errorf("want 4 executions and no scan yet, got %v", started)
	}
}

func TestOneOffFansOutAndLeavesTheStateAlone(t *testing.T) {
	t.Parallel()
	r := organisation(t).fannedOut()
	if response := r.execute(`{"table": "events"}`, r.Handle); response.TablesAnalyzed != 1 {
		t.Errorf("want one table, got %+v", response)
	}
	r.wantEmails(1)
	if slices.ContainsFunc(r.delivery.Calls(), func(call fakedelivery.Call) bool {
		return strings.HasPrefix(call.Resource, "bucket/state/")
	}) {
		t.Error("the state was touched")
	}
}

func TestDemoAndDryRunAnswerAtOnceWithAStateMachine(t *testing.T) {
	t.Parallel()
	r := newRig(t, withTopic).fannedOut()
	if response := r.succeed(`{"dry_run": true}`); response.TablesAnalyzed != 2 || response.Digest == nil {
		t.Errorf("the dry run gives %+v", response)
	}
	if response := r.succeed(`{"demo": true, "services": "keyspaces"}`); !response.Demo {
		t.Errorf("the demo gives %+v", response)
	}
	r.fail(`{"dayz": 3}`, `unknown setting "dayz"`)
	r.wantEmails(1)
	if started, objects := r.states.Started(), r.delivery.Objects(); len(started)+len(objects) > 0 {
		t.Errorf("started %v and stored %d objects", started, len(objects))
	}
}

func TestStepThatCannotWorkFailsByName(t *testing.T) {
	t.Parallel()
	const plan = `{"step": "plan", "event": {}}`
	newRig(t, withTopic).fail(plan, `unknown setting "step"`)
	newRig(t).fannedOut().fail(plan, "TABLEFIT_TOPIC_ARN")
	newRig(t, withTopic, "TABLEFIT_STATE_MACHINE_ARN="+machine).fail(plan, "TABLEFIT_SCRATCH_BUCKET")

	r := newRig(t, withTopic).fannedOut()
	r.fail(`{"step": "plan", "event": {"dry_run": true}}`, "send this event to the function")
	r.fail(`{"step": "plan", "event": {"reservations": "xx-east-9: 100 RCU"}}`, "reservations")
	r.fail(`{"step": "rest"}`, `unknown step "rest"`)
	r.fail(`{"step": "merge", "task": {"run": "last-month"}}`, "has expired")
	r.delivery.Fail(fakedelivery.Fault{Action: "s3:PutObject"})
	r.fail(plan, "s3:PutObject on s3://bucket/scratch/")
	r.cloud.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: "states:StartExecution"})
	r.fail(thisTick, "states:StartExecution on "+machine)
	r.wantEmails(0)
}

func TestCredentialsStayOutOfTheBucket(t *testing.T) {
	t.Parallel()
	r := newRig(t, withTopic, "AWS_SECRET_ACCESS_KEY=not-for-the-bucket").fannedOut()
	r.succeed(`{"step": "plan", "event": {}}`)
	var stored []byte
	for _, object := range r.delivery.Objects() {
		stored = append(stored, object.Body...)
	}
	if bytes.Contains(stored, []byte("not-for-the-bucket")) || !bytes.Contains(stored, []byte(withTopic)) {
		t.Errorf("want the settings and no credentials in %q", stored)
	}
}
