package slack_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/google/go-cmp/cmp"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/delivery/news"
	"tablefit/internal/delivery/slack"
	"tablefit/internal/report"
	"tablefit/test/fakedelivery"
)

const (
	token   = "s3cr3tT0ken"
	webhook = "https://127.0.0.1/services/T0001/B0001/" + token
)

type answer struct {
	status           int
	retryAfter, body string
	err              error
}

// channel stands in for Slack. It gives its answers in turn, and then accepts.
type channel struct {
	answers []answer
	urls    []string
	times   []time.Time
	body    []byte
}

func (c *channel) RoundTrip(request *http.Request) (*http.Response, error) {
	c.urls, c.times = append(c.urls, request.URL.String()), append(c.times, time.Now())
	c.body, _ = io.ReadAll(request.Body)
	next := answer{status: http.StatusOK, body: "ok"}
	if len(c.answers) > 0 {
		next, c.answers = c.answers[0], c.answers[1:]
	}
	if next.err != nil {
		return nil, next.err
	}
	recorder := httptest.NewRecorder()
	recorder.Header().Set("Retry-After", next.retryAfter)
	recorder.WriteHeader(next.status)
	_, _ = recorder.WriteString(next.body)
	return recorder.Result(), nil
}

func atRisk(summary string, names ...string) report.Report {
	var r report.Report
	for _, name := range names {
		r.Tables = append(r.Tables, advice.Recommendation{
			TableID: analyzer.TableID{Name: name}, Verdict: advice.Keep,
			Findings: []advice.Finding{{Kind: advice.KindHotKey, Severity: advice.Risk, Summary: summary}},
		})
	}
	r.Finish()
	return r
}

func event(t *testing.T, r report.Report) events.SNSEvent {
	t.Helper()
	d := news.Everything(r)
	d.FullReport.Link = "https://console.aws.amazon.com/s3/object/bucket?region=us-east-1&prefix=report.html"
	message, err := d.JSON()
	if err != nil {
		t.Fatal(err)
	}
	return events.SNSEvent{Records: []events.SNSEventRecord{{SNS: events.SNSEntity{Message: message}}}}
}

func handle(t *testing.T, fake *fakedelivery.Fake, options slack.Options, to http.RoundTripper, event events.SNSEvent) error {
	t.Helper()
	function, err := slack.New(fake.Config("us-east-1"), to, options)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	return function.Handle(ctx, event)
}

func post(t *testing.T, to *channel, r report.Report) error {
	t.Helper()
	fake := fakedelivery.New()
	fake.SetParameter("/slack", webhook)
	return handle(t, fake, slack.Options{Parameter: "/slack"}, to, event(t, r))
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), token) {
		t.Errorf("got %v, want %q without the webhook's token", err, want)
	}
}

type textObject struct {
	Type, Text string
	Verbatim   bool
}

// posted checks a report's message against Slack's limits, and returns all its text.
func posted(t *testing.T, r report.Report) string {
	t.Helper()
	var to channel
	if err := post(t, &to, r); err != nil {
		t.Fatal(err)
	}
	var message struct {
		Text   string
		Blocks []struct {
			Type     string
			Text     textObject
			Elements []textObject
		}
	}
	if err := json.Unmarshal(to.body, &message); err != nil {
		t.Fatal(err)
	}
	texts := []string{message.Text}
	for _, block := range message.Blocks {
		text := block.Text
		if block.Type == "context" {
			text = block.Elements[0]
		}
		limit := map[string]int{"header": 150, "section": 3000, "context": 3000}[block.Type]
		if length := utf8.RuneCountInString(text.Text); length == 0 || length > limit || (text.Type == "mrkdwn" && !text.Verbatim) {
			t.Errorf("a %s of %d characters, verbatim %t", block.Type, length, text.Verbatim)
		}
		texts = append(texts, text.Text)
	}
	all := strings.Join(texts, "\n")
	if len(message.Blocks) > 50 || utf8.RuneCountInString(all) > 13_000 || strings.ContainsRune(all, utf8.RuneError) {
		t.Errorf("%d blocks and %d characters", len(message.Blocks), utf8.RuneCountInString(all))
	}
	return all
}

func TestALargeFleetStaysWithinSlacksLimitsAndCountsWhatIsLeftOut(t *testing.T) {
	for _, prefix := range []string{"t", strings.Repeat("注", 250)} {
		names := make([]string, 2500)
		for i := range names {
			names[i] = fmt.Sprint(prefix, i)
		}
		text := posted(t, atRisk("One key is hot.", names...))
		if words := len(strings.Fields(text)); words > 300 || !strings.Contains(text, "*Spread a hot key*, 2,500 tables") {
			t.Errorf("%d words:\n%s", words, text)
		}
	}
}

func TestTextThatGrowsWhenEscapedStaysWithinASection(t *testing.T) {
	if text := posted(t, atRisk(strings.Repeat("&&&&&&&&& ", 70), "orders")); !strings.Contains(text, "&amp; …") {
		t.Errorf("not cut between words:\n%s", text)
	}
}

func TestANameCannotMentionOrLink(t *testing.T) {
	text := posted(t, atRisk("Index <https://example.com|here> is hot.", "<!channel>"))
	const link = "<https://console.aws.amazon.com/s3/object/bucket?region=us-east-1&amp;prefix=report.html|Full report"
	if !strings.Contains(text, "`&lt;!channel&gt;`") || strings.Count(text, "<") != 1 || !strings.Contains(text, link) {
		t.Errorf("want only the report's link in:\n%s", text)
	}
}

func TestRetryAfterIsWaitedOutAndOtherFaultsBackOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		to := channel{answers: []answer{{status: 429, retryAfter: "30"}, {status: 503}, {err: io.ErrUnexpectedEOF}, {status: 429, retryAfter: "soon"}}}
		if err := post(t, &to, atRisk("Hot.", "orders")); err != nil {
			t.Fatal(err)
		}
		var waits []float64
		for i, at := range to.times[1:] {
			waits = append(waits, at.Sub(to.times[i]).Seconds())
		}
		if diff := cmp.Diff([]float64{30, 2, 4, 8}, waits); diff != "" {
			t.Error(diff)
		}
	})
}

func TestAnUndeliverableMessageFailsWithItsCauseAndWithoutTheURL(t *testing.T) {
	echo := answer{err: errors.New(`malformed HTTP status code "/services/T0001/B0001/` + token + `"`)}
	for want, answers := range map[string][]answer{
		"410 channel_is_archived":     {{status: 410, body: "channel_is_archived"}},
		"answered 403":                {{status: 403, body: "Blocked: " + webhook}},
		"answered 302":                {{status: 302}},
		"no time left to wait 10m0s":  {{status: 429, retryAfter: "600"}},
		"attempt 5: malformed HTTP s": {echo, echo, echo, echo, echo},
	} {
		synctest.Test(t, func(t *testing.T) {
			to := channel{answers: answers}
			wantError(t, post(t, &to, atRisk("Hot.", "orders")), want)
			if len(to.urls) != len(answers) {
				t.Errorf("%s: %d attempts, want %d", want, len(to.urls), len(answers))
			}
		})
	}
}

func TestTheURLIsFoundAsPeopleStoreIt(t *testing.T) {
	for _, stored := range []string{webhook, " " + webhook + "\r\n", `{"channel":"#ops","url":"` + webhook + `"}`} {
		fake, to := fakedelivery.New(), channel{}
		fake.SetSecret("slack", stored)
		if err := handle(t, fake, slack.Options{Secret: "slack"}, &to, event(t, atRisk("Hot.", "orders"))); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff([]string{webhook}, to.urls); diff != "" {
			t.Error(diff)
		}
	}
}

func TestAWrongSecretIsNamedButNotShown(t *testing.T) {
	news := event(t, atRisk("Hot.", "orders"))
	for _, stored := range []string{token, "http://slack.invalid/" + token, webhook + "%zz", `{"a":"` + webhook + `","b":"` + webhook + `2"}`} {
		fake := fakedelivery.New()
		fake.SetSecret("slack", stored)
		wantError(t, handle(t, fake, slack.Options{Secret: "slack"}, &channel{}, news), "slack holds")
	}
	wantError(t, handle(t, fakedelivery.New(), slack.Options{Parameter: "/slack"}, &channel{}, news), "ssm:GetParameter on /slack")
}

func TestWrongSettingsAreRefused(t *testing.T) {
	for options, want := range map[slack.Options]string{
		{}: "exactly one", {Parameter: "a", Secret: "b"}: "exactly one", {Parameter: webhook}: "not the URL",
	} {
		_, err := slack.New(aws.Config{}, &channel{}, options)
		wantError(t, err, want)
	}
}

func TestAnEventWithoutADigestFails(t *testing.T) {
	text := events.SNSEvent{Records: []events.SNSEventRecord{{SNS: events.SNSEntity{Message: "1 table at risk."}}}}
	wantError(t, handle(t, fakedelivery.New(), slack.Options{Secret: "slack"}, &channel{}, text), "JSON topic")
	wantError(t, handle(t, fakedelivery.New(), slack.Options{Secret: "slack"}, &channel{}, events.SNSEvent{}), "no SNS record")
}

func TestARealServerOnLoopbackGetsJSON(t *testing.T) {
	contentType := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { contentType <- r.Header.Get("Content-Type") }))
	defer server.Close()
	fake := fakedelivery.New()
	fake.SetParameter("/slack", server.URL+"/"+token)
	if err := handle(t, fake, slack.Options{Parameter: "/slack"}, server.Client().Transport, event(t, atRisk("Hot.", "orders"))); err != nil {
		t.Fatal(err)
	}
	if got := <-contentType; got != "application/json" {
		t.Errorf("got %q", got)
	}
}

func TestAGroupsDigestGoesToItsOwnWebhookOrToNone(t *testing.T) {
	pairs := `{"url": "` + webhook + `", "Group: payments ": "` + webhook + `-payments", "group:ads": "` + token + `"}`
	send := func(stored, group string) ([]string, error) {
		fake, to, r := fakedelivery.New(), channel{}, atRisk("Hot.", "orders")
		fake.SetSecret("slack", stored)
		r.Group = group
		err := handle(t, fake, slack.Options{Secret: "slack"}, &to, event(t, r))
		return to.urls, err
	}
	for _, c := range []struct{ stored, group, want string }{
		{pairs, "", webhook}, {pairs, "Payments", webhook + "-payments"},
		{pairs, "search", ""}, {pairs, "url", ""}, {webhook, "payments", ""},
	} {
		if urls, err := send(c.stored, c.group); err != nil || strings.Join(urls, " ") != c.want {
			t.Errorf("group %q: posted to %q with %v, want %q", c.group, urls, err, c.want)
		}
	}
	_, err := send(pairs, "ads")
	wantError(t, err, `0 https URLs under "group:ads"`)
}
