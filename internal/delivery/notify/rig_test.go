package notify_test

import (
	"context"
	"fmt"
	"io"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/delivery/notify"
	"tablefit/internal/report"
	"tablefit/test/fakedelivery"
)

const (
	textTopic = "arn:aws:sns:us-east-1:111122223333:text"
	jsonTopic = "arn:aws:sns:us-east-1:111122223333:json"
	chatTopic = "arn:aws:sns:eu-west-1:111122223333:chat"
	textState = "bucket/state/sent/111122223333/us-east-1/text.json"
	leasePath = "bucket/state/lease.json"
	week      = 7 * 24 * time.Hour
)

var allTopics = notify.Options{
	TextTopic: textTopic, JSONTopic: jsonTopic, ChatTopic: chatTopic, Bucket: "bucket", Now: time.Now,
	HTML: func(w io.Writer, result report.Report) error {
		_, err := fmt.Fprintf(w, "<p>%d at risk", result.Totals.AtRisk)
		return err
	},
}

// rig is a notifier in front of the fake. Its tests run under synctest, so that leases,
// retries and weeks pass in no time.
type rig struct {
	*notify.Notifier
	t    *testing.T
	fake *fakedelivery.Fake
}

func newRig(t *testing.T, options notify.Options) rig {
	t.Helper()
	fake := fakedelivery.New()
	notifier, err := notify.New(fake.Config("us-east-1"), options)
	if err != nil {
		t.Fatal(err)
	}
	return rig{notifier, t, fake}
}

// invoke does what the Lambda does for a tick, with a scan that takes a while.
func (r rig) invoke(tick time.Time, scanTakes time.Duration, scan func() report.Report) (notify.Receipt, error) {
	ctx, cancel := context.WithTimeout(r.t.Context(), 15*time.Minute)
	defer cancel()
	run, err := r.Begin(ctx, tick)
	if err != nil {
		return notify.Receipt{}, err
	}
	defer run.End(ctx)
	result := scan()
	time.Sleep(scanTakes)
	return run.Publish(ctx, result)
}

func (r rig) mustInvoke(tick time.Time, scan func() report.Report) notify.Receipt {
	r.t.Helper()
	receipt, err := r.invoke(tick, time.Second, scan)
	if err != nil {
		r.t.Fatal(err)
	}
	return receipt
}

func (r rig) wantMessages(text, json, chat int) {
	r.t.Helper()
	got := [3]int{len(r.fake.Messages(textTopic)), len(r.fake.Messages(jsonTopic)), len(r.fake.Messages(chatTopic))}
	if want := [3]int{text, json, chat}; got != want {
		r.t.Fatalf("text, JSON and chat messages: got %v, want %v", got, want)
	}
}

func (r rig) lastEmail() fakedelivery.Message {
	messages := r.fake.Messages(textTopic)
	return messages[len(messages)-1]
}

func risky(names ...string) report.Report {
	result := report.Report{GeneratedAt: time.Now().UTC(), Scopes: []report.Scope{{Account: "111122223333", Region: "us-east-1"}}}
	for _, name := range names {
		result.Tables = append(result.Tables, advice.Recommendation{
			TableID: analyzer.TableID{Service: analyzer.DynamoDB, Account: "111122223333", Region: "us-east-1", Name: name},
			Verdict: advice.Keep,
			Findings: []advice.Finding{{
				Kind: advice.KindHotKey, Severity: advice.Risk, Summary: "One key of " + name + " takes most writes.",
			}},
		})
	}
	result.Finish()
	return result
}

func oneRisk() report.Report {
	return risky("orders")
}

// incomplete is announced on every tick, so only the lease can stop its duplicates.
func incomplete() report.Report {
	result := oneRisk()
	result.Errors = []report.Failure{{Scope: report.Scope{Region: "eu-west-1"}, Message: "access denied"}}
	result.Finish()
	return result
}
