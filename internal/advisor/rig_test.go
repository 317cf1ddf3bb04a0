package advisor_test

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"strings"
	"testing"
	"time"

	"tablefit/internal/advisor"
	"tablefit/test/fakeaws"
	"tablefit/test/fakedelivery"
	"tablefit/test/fakepricing"
	"tablefit/test/fakestates"
)

const (
	textTopic = "arn:aws:sns:us-east-1:" + fakeaws.Account + ":text"
	withTopic = "TABLEFIT_TOPIC_ARN=" + textTopic
	withState = "TABLEFIT_BUCKET=bucket"
	thisTick  = `{"scheduled_time": "2027-01-04T08:00:00Z"}`
)

var now = time.Date(2027, time.January, 4, 8, 0, 0, 0, time.UTC)

// rig is a deployment in an account with two steady on-demand tables.
type rig struct {
	advisor.Advisor
	t        *testing.T
	cloud    *fakeaws.Server
	delivery *fakedelivery.Fake
	states   *fakestates.Fake
	logs     *bytes.Buffer
}

func newRig(t *testing.T, environ ...string) rig {
	t.Helper()
	r := rig{t: t, delivery: fakedelivery.New(), states: &fakestates.Fake{}, logs: &bytes.Buffer{}}
	r.cloud = fakeaws.Start(t, fakeaws.World{Now: now, Tables: []fakeaws.Table{
		fakeaws.Simple("orders", fakeaws.Steady(500), fakeaws.Steady(100)),
		fakeaws.Simple("shop.carts", fakeaws.Steady(400), fakeaws.Steady(80)),
	}})
	r.cloud.Mount("sns", r.delivery)
	r.cloud.Mount("s3", r.delivery)
	r.cloud.Mount("states", r.states)
	r.cloud.Mount("pricing", &fakepricing.Server{Denied: true})
	r.Advisor = advisor.Advisor{
		AWS: r.cloud.Config(), Environ: environ, Now: func() time.Time { return now }, Log: slog.New(slog.NewJSONHandler(r.logs, nil)),
	}
	return r
}

func (r rig) succeed(event string) advisor.Response {
	r.t.Helper()
	response, err := r.Handle(r.t.Context(), json.RawMessage(event))
	if err != nil {
		r.t.Fatalf("%s: %v", event, err)
	}
	return response
}

func (r rig) fail(event, cause string) {
	r.t.Helper()
	if _, err := r.Handle(r.t.Context(), json.RawMessage(event)); err == nil || !strings.Contains(err.Error(), cause) {
		r.t.Errorf("%s: got error %v, want one with %q", event, err, cause)
	}
}

func (r rig) wantEmails(count int) []fakedelivery.Message {
	r.t.Helper()
	emails := r.delivery.Messages(textTopic)
	if len(emails) != count {
		r.t.Fatalf("got %d emails, want %d: %v", len(emails), count, emails)
	}
	return emails
}
