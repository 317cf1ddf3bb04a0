package advisor_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/cfn"
)

// ask sends the advisor a request of CloudFormation's, with Settings deployed, and returns its answer.
func ask(t *testing.T, request cfn.RequestType, id, settings string, environ ...string) (answer cfn.Response) {
	t.Helper()
	return askOn(t, "rate(1 day)", request, id, settings, environ...)
}

func askOn(
	t *testing.T, schedule string, request cfn.RequestType, id, settings string, environ ...string,
) (answer cfn.Response) {
	t.Helper()
	answers := make(chan []byte, 1)
	stack := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		answers <- body
	}))
	defer stack.Close()
	event, _ := json.Marshal(cfn.Event{
		RequestType: request, RequestID: "request-1", ResponseURL: stack.URL, PhysicalResourceID: id,
		ResourceProperties: map[string]any{"Parameters": []string{settings}, "Schedule": schedule},
	})
	r := newRig(t, append(environ, withTopic, withState, "TABLEFIT_SETTINGS="+settings)...)
	r.succeed(string(event))
	if calls := r.cloud.Calls(); len(calls) > 0 || len(answers) != 1 {
		t.Fatalf("want an answer and no call to AWS, got %d and %v", len(answers), calls)
	}
	body := <-answers
	if err := json.Unmarshal(body, &answer); err != nil || len(body) > 4096 || answer.PhysicalResourceID == "" {
		t.Fatalf("CloudFormation would refuse %s: %v", body, err)
	}
	return answer
}

func TestAMistakeInSettingsFailsTheDeployment(t *testing.T) {
	for settings, cause := range map[string]string{
		`{"min_savings_usd": 20}`:                       "did you mean min_saving_usd?",
		`{min_saving_usd: 20}`:                          "want a JSON object",
		`{"prices_file": "absent.csv"}`:                 "absent.csv",
		`{"days": "` + strings.Repeat("<", 3000) + `"}`: "days",
	} {
		got := ask(t, cfn.RequestCreate, "", settings)
		if got.Status != cfn.StatusFailed || !strings.Contains(got.Reason, cause) {
			t.Errorf("%.40s: want a failure with %q, got %+v", settings, cause, got)
		}
	}
}

func TestTheSettingsCheckBlocksNoRollbackOrDeletion(t *testing.T) {
	const good, bad, broken = `{"days": 21}`, `{"dayz": 21}`, "TABLEFIT_DAYS=many"
	created := ask(t, cfn.RequestCreate, "", good)
	id := created.PhysicalResourceID
	if created.Status != cfn.StatusSuccess {
		t.Fatalf("valid settings give %+v", created)
	}
	if got := ask(t, cfn.RequestUpdate, id, bad); got.Status != cfn.StatusFailed || got.PhysicalResourceID != id {
		t.Errorf("a wrong update gives %+v", got)
	}
	for request, settings := range map[cfn.RequestType]string{cfn.RequestUpdate: good, cfn.RequestDelete: bad} {
		got := ask(t, request, id, settings, broken)
		if got.Status != cfn.StatusSuccess || got.PhysicalResourceID != id {
			t.Errorf("%s gives %+v", request, got)
		}
	}
}

// unresolved is what sam local makes of the template's references.
var unresolved = []string{"TABLEFIT_TOPIC_ARN=TextTopic", "TABLEFIT_JSON_TOPIC_ARN=JsonTopic", "TABLEFIT_BUCKET=Bucket"}

func TestSamLocalPrintsTheDigestThatItCannotSend(t *testing.T) {
	t.Parallel()
	r := newRig(t, append(unresolved, "AWS_SAM_LOCAL=true")...)
	for _, event := range []string{thisTick, `{}`} {
		got := r.succeed(event)
		if got.Digest == nil || got.TablesAnalyzed != 2 ||
			!strings.Contains(strings.Join(got.Warnings, ""), "--env-vars") {
			t.Errorf("%s: want a digest and how to send it, got %+v", event, got)
		}
	}
	if calls := r.delivery.Calls(); len(calls) > 0 {
		t.Errorf("something was sent or stored: %v", calls)
	}
	// In Lambda itself, a run that can send nothing must raise the alarm.
	newRig(t, unresolved...).fail(thisTick, "--env-vars")
}

func TestTheSampleVariablesLetSamLocalSend(t *testing.T) {
	t.Parallel()
	var sample struct{ AdvisorFunction map[string]string }
	content, err := os.ReadFile("../../examples/env-vars.json")
	if err != nil || json.Unmarshal(content, &sample) != nil {
		t.Fatalf("cannot read %s: %v", content, err)
	}
	r := newRig(t, append(unresolved, "AWS_SAM_LOCAL=true")...)
	for name, value := range sample.AdvisorFunction {
		r.Environ = append(r.Environ, name+"="+value)
	}
	if sent := r.succeed(thisTick).Sent; len(sent) != 1 || sent[0] != sample.AdvisorFunction["TABLEFIT_TOPIC_ARN"] {
		t.Errorf("sent to %v", sent)
	}
}

func TestAScheduleThatTheWatchCannotReadFailsTheDeployment(t *testing.T) {
	for schedule, refused := range map[string]bool{"cron(0 8 ? * FRIL *)": false, "cron(0 8 ? * FRIDAYS *)": true} {
		got := askOn(t, schedule, cfn.RequestCreate, "", "")
		if (got.Status == cfn.StatusFailed && strings.Contains(got.Reason, "Schedule")) != refused {
			t.Errorf("%s gives %+v", schedule, got)
		}
	}
}
