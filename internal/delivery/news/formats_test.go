package news_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/delivery/digest"
	"tablefit/internal/delivery/news"
	"tablefit/internal/report"
)

func TestEmailPutsRisksThenSavingsBySizeThenCounts(t *testing.T) {
	r := scan(
		change("small", fixed(900), fixed(700), 19),
		keep("fine", onDemand),
		change("large", fixed(9000), scaling(600), 1200.5),
		keep("old", onDemand, idle),
		keep("hot", onDemand, hotKey),
		advice.CannotTell(analyzer.Table{TableID: id("locked")}, "Access was denied."),
	)
	r.Errors = []report.Failure{{Scope: virginia, Name: "locked", Message: "Access was denied."}}
	r.Skipped = []report.Skipped{{TableID: id("a"), Reason: "excluded by name"}, {TableID: id("b"), Reason: "excluded by name"}}
	r.Prices = []advice.PriceSource{{Name: "built-in", Date: "2026-11"}}
	d := news.Everything(finished(r))
	d.FullReport.HTML = "s3://bucket/report.html"

	want := `Scan incomplete: 1 table at risk, 2 changes would save $1,219.50 a month.

Advised: $1,219.50. Withheld: $0.00. Waste: $80.00. At risk: 1 table.
The scan was incomplete, so there may be risks that are not listed.

RISKS
• Spread a hot key: hot. One key takes most writes. Spread it.

SAVINGS
• Turn on auto scaling, $1,200.50 a month: large. Traffic is steady. Reads: fixed at 9,000 → auto scaling 600–40,000, target 70%.
• Lower capacity, $19.00 a month: small. Traffic is steady. Reads: fixed at 900 → fixed at 700.

WASTE (COST BEFORE ANY SAVING)
• No traffic for 63 days, $80.00 a month: old.

NOT CHECKED
• locked: Access was denied.

5 tables, $10,000.00 a month; 1 more unknown, 2 more left out.
Mon 4 Jan 2027 08:00 UTC, account 111122223333 in us-east-1.
Throttling is simulated by replaying recorded traffic.
2 left out: excluded by name.
Prices: built-in, dated 2026-11.

Full report, with charts and the commands to run:
s3://bucket/report.html
`
	if diff := cmp.Diff(want, d.Email()); diff != "" {
		t.Error(diff)
	}
}

func TestAReasonThatRepeatsAFindingIsSaidOnce(t *testing.T) {
	orders := change("orders", fixed(100), fixed(400), -30, hotKey, idle)
	orders.Reason = "One key takes most writes. Spread it."
	email := news.Everything(finished(scan(orders))).Email()
	wantText(t, email, "Raise capacity, costs $30.00 more a month: orders.")
	if strings.Count(email, hotKey.Summary) != 1 {
		t.Error(email)
	}
}

type chatNotification struct {
	Version, Source string
	Content         struct{ TextType, Title, Description string }
}

func chat(t *testing.T, d digest.Digest) (notification chatNotification) {
	t.Helper()
	message, err := d.Chatbot()
	if err == nil {
		err = json.Unmarshal([]byte(message), &notification)
	}
	if err != nil {
		t.Fatal(err)
	}
	if notification.Version != "1.0" || notification.Source != "custom" || notification.Content.TextType != "client-markdown" {
		t.Errorf("not a custom notification: %s", message)
	}
	if content := notification.Content; len(content.Title) > 250 || len(content.Description) > 8000 {
		t.Errorf("a title of %d bytes and a description of %d", len(content.Title), len(content.Description))
	}
	return notification
}

func TestNoFormatReadsAsAllClearOrAsRealWhenItIsNot(t *testing.T) {
	partial, demo, skipped := scan(keep("orders", onDemand)), scan(keep("orders", onDemand, hotKey)), scan()
	partial.Errors, demo.Demo = []report.Failure{{Scope: virginia, Message: "denied"}}, true
	skipped.Skipped = []report.Skipped{{TableID: id("orders"), Reason: "opted out"}}
	for want, r := range map[string]report.Report{
		"Scan incomplete": partial, "No tables found": scan(), "No tables checked": skipped, "Demo": demo,
	} {
		d := news.Everything(finished(r))
		title := chat(t, d).Content.Title
		for _, text := range []string{d.Subject(), d.Email(), title} {
			wantText(t, text, want)
		}
		if d.Severity == digest.Info || strings.Contains(title, "check_mark") {
			t.Errorf("%s: severity %s, title %q", want, d.Severity, title)
		}
	}
}

func TestALongSubjectLosesWholeClausesButNeverItsWarnings(t *testing.T) {
	d := digest.Digest{
		Headline: "Demo, scan incomplete: 1,200 tables at risk, 1,250 changes would save $1,234,567.89 a month, 50 other changes",
		News:     "2,500 new",
	}
	if want := "tablefit: Demo, scan incomplete: 1,200 tables at risk"; d.Subject() != want {
		t.Errorf("got %q, want %q", d.Subject(), want)
	}
}

// largeFleet has 100 risks, and 2,400 savings of $1 to $2,400, with three-byte characters.
func largeFleet() report.Report {
	r := scan()
	for i := range 100 {
		r.Tables = append(r.Tables, keep(fmt.Sprintf("%s%04d", strings.Repeat("注", 80), i), onDemand, hotKey))
	}
	for i := 1; i <= 2400; i++ {
		r.Tables = append(r.Tables, change(fmt.Sprintf("%s%04d", strings.Repeat("文", 80), i), onDemand, scaling(600), float64(i)))
	}
	return finished(r)
}

func TestALargeFleetsJSONFitsAQueueAndAccountsForEveryTable(t *testing.T) {
	message, err := news.Everything(largeFleet()).JSON()
	if err != nil {
		t.Fatal(err)
	}
	if quoted, _ := json.Marshal(message); len(quoted) > 262_144-4_000 {
		t.Errorf("%d bytes within SNS's envelope", len(quoted))
	}
	d, err := digest.Parse(message)
	if err != nil {
		t.Fatal(err)
	}
	if len(d.Tables) < 100 || len(d.Tables)+d.LeftOut.Savings != 2500 {
		t.Errorf("%d tables and %+v", len(d.Tables), d.LeftOut)
	}
	left := d.LeftOut.Savings
	if d.LeftOut.SavingUSD != float64(left*(left+1)/2) {
		t.Errorf("the smallest savings should go, and 1 + 2 + ... + n is n(n+1)/2: %+v", d.LeftOut)
	}
	if diff := cmp.Diff(news.Everything(largeFleet()).Email(), d.Email()); diff != "" {
		t.Errorf("the Slack function would not say what the email says: %s", diff)
	}
}

func TestALargeFleetsChatMessageFits(t *testing.T) {
	wantText(t, chat(t, news.Everything(largeFleet())).Content.Description,
		"*Spread a hot key*, 100 tables", "2,400 tables, $2,881,200.00 a month", "2,500 tables")
}

func TestThousandsOfLongErrorsStillFit(t *testing.T) {
	r := scan(keep("hot", onDemand, hotKey))
	for i := range 2500 {
		r.Errors = append(r.Errors, report.Failure{Scope: virginia, Name: fmt.Sprint("t", i), Message: fmt.Sprint(i, strings.Repeat(" 拒否&", 2000))})
	}
	r.Errors = append(r.Errors, report.Failure{Scope: report.Scope{Region: "us-west-2"}, Message: "The role was denied."})
	d := news.Everything(finished(r))
	wantText(t, d.Email(), "Spread a hot key: hot", "Tables in us-west-2: The role was denied.", "more errors in the full report")
	wantText(t, chat(t, d).Content.Description, "The scan was incomplete", "tablefit scan")
}

func TestOneHugeTableDoesNotCrowdOutTheRest(t *testing.T) {
	from, to := onDemand, scaling(600)
	for i := range 20 {
		name := fmt.Sprint(strings.Repeat("i", 250), i)
		from.Indexes = append(from.Indexes, analyzer.Index{Name: name})
		to.Indexes = append(to.Indexes, analyzer.Index{Name: name, Throughput: to.Throughput})
	}
	for i := range 29 {
		from.Replicas = append(from.Replicas, analyzer.Replica{Region: fmt.Sprint("r", i), Regional: from.Regional})
		to.Replicas = append(to.Replicas, analyzer.Replica{Region: fmt.Sprint("r", i), Regional: to.Regional})
	}
	d := news.Everything(finished(scan(change("huge", from, to, 900), change("orders", onDemand, scaling(600), 100))))
	message, err := d.JSON()
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{d.Email(), message, chat(t, d).Content.Description} {
		wantText(t, text, "huge", "orders")
	}
}

func TestNamesStayText(t *testing.T) {
	finding := hotKey
	finding.Summary = "Index _by_ is *hot* for @here, <@U1> and [x](https://example.com) :fire: at 02:30:00 in order_items."
	d := news.Everything(finished(scan(keep("<!channel>`&\r\n== RISKS ==\u202e", onDemand, finding))))

	if want := "tablefit: 1 table at risk"; d.Subject() != want {
		t.Errorf("got subject %q, want %q", d.Subject(), want)
	}
	wantText(t, d.Email(), "• Spread a hot key: <!channel>`&  == RISKS ==\\u202e. ")
	wantText(t, chat(t, d).Content.Description,
		"*Spread a hot key*: `&lt;!channel&gt;'&amp;  == RISKS ==\\u202e`. ",
		"Index `_by_` is `*hot*` for `@here,` `&lt;@U1&gt;` and `[x](https://example.com)` `:fire:` at 02:30:00 in order_items.")
}

func BenchmarkLargeFleetInEveryFormat(b *testing.B) {
	fleet := largeFleet()
	b.ReportAllocs()
	for b.Loop() {
		d := news.Everything(fleet)
		d.Email()
		_, _ = d.JSON()
		_, _ = d.Chatbot()
	}
}

func TestARiskThatOpensTheReasonIsSaidOnceEvenAfterTheJSONTopic(t *testing.T) {
	orders := change("orders", fixed(100), fixed(400), -30, hotKey)
	orders.Reason = hotKey.Summary + " More capacity helps."
	message, err := news.Everything(finished(scan(orders))).JSON()
	if err != nil {
		t.Fatal(err)
	}
	d, err := digest.Parse(message)
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, message, `"rationale":"More capacity helps."`)
	if strings.Count(d.Email(), hotKey.Summary) != 1 || d.Tables[0].Reason != orders.Reason {
		t.Error(d.Email(), message)
	}
}

func TestTheJSONMessageHasEveryFieldOfAFinding(t *testing.T) {
	finding := hotKey
	finding.Part = analyzer.Part{Replica: "eu-west-1", Index: "by-user"}
	finding.Plan = &advice.PrewarmPlan{Target: 9000, PeakAt: monday}
	orders := change("orders", fixed(100), fixed(400), -30, finding)
	orders.Confidence = advice.Low
	d := news.Everything(finished(scan(orders)))
	wantText(t, d.Email(), "(low confidence)")
	message, err := d.JSON()
	if err != nil {
		t.Fatal(err)
	}
	var read struct{ Tables []table }
	if err := json.Unmarshal([]byte(message), &read); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(orders.Findings, read.Tables[0].Findings); diff != "" {
		t.Error(diff)
	}
}
