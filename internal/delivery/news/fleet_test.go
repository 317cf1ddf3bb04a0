package news_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/delivery/digest"
	"tablefit/internal/delivery/history"
	"tablefit/internal/delivery/news"
	"tablefit/internal/report"
)

const (
	account = "111122223333"
	day     = 24 * time.Hour
)

var (
	monday   = time.Date(2027, 1, 4, 8, 0, 0, 0, time.UTC)
	virginia = report.Scope{Account: account, Region: "us-east-1", Service: analyzer.DynamoDB}
	onDemand = analyzer.Settings{Mode: analyzer.OnDemand}

	hotKey = advice.Finding{
		Kind: advice.KindHotKey, Severity: advice.Risk, Direction: analyzer.Write, Cause: advice.CausePartition,
		Summary: "One key takes most writes.", Remedy: "Spread it.",
	}
	idle = advice.Finding{Kind: advice.KindIdle, Severity: advice.Notice, Summary: "Nothing used it for 63 days."}
)

type table = advice.Recommendation

func id(name string) analyzer.TableID {
	return analyzer.TableID{Service: analyzer.DynamoDB, Account: account, Region: "us-east-1", Name: name}
}

func reading(read analyzer.Capacity) analyzer.Settings {
	settings := analyzer.Settings{Mode: analyzer.Provisioned}
	settings.Read, settings.Write = read, analyzer.Fixed(40)
	return settings
}

func scaling(minimum int) analyzer.Settings {
	return reading(analyzer.Capacity{Min: minimum, Max: 40_000, Target: 70})
}

func fixed(units int) analyzer.Settings {
	return reading(analyzer.Fixed(units))
}

func change(name string, from, to analyzer.Settings, saving float64, findings ...advice.Finding) table {
	return table{
		TableID: id(name), Verdict: advice.Change, Reason: "Traffic is steady.", Current: from, Recommended: to,
		MonthlyUSD: &advice.Costs{Current: 5000, Recommended: 5000 - saving, Saving: saving}, Findings: findings,
	}
}

func keep(name string, settings analyzer.Settings, findings ...advice.Finding) table {
	kept := table{TableID: id(name), Verdict: advice.Keep, Current: settings, Recommended: settings, Findings: findings}
	if slices.Contains(findings, idle) {
		kept.Waste = []advice.Waste{{TableID: kept.TableID, Kind: advice.IdleTable, MonthlyUSD: 80, Days: 63}}
	}
	return kept
}

func scan(tables ...table) report.Report {
	return report.Report{GeneratedAt: monday, Tables: tables, Scopes: []report.Scope{virginia}}
}

func finished(r report.Report) report.Report {
	r.Finish()
	return r
}

// reader is a topic that is sent one report after another, a week apart.
type reader struct {
	t      *testing.T
	now    time.Time
	stored []byte
	last   digest.Digest
	// group is set for a reader who hears of one group.
	group string
}

func newReader(t *testing.T) *reader {
	return &reader{t: t, now: monday, stored: []byte("{}")}
}

func (r *reader) send(next report.Report) news.Update {
	r.t.Helper()
	var sent history.History
	if err := json.Unmarshal(r.stored, &sent); err != nil {
		r.t.Fatal(err)
	}
	next.GeneratedAt, r.now = r.now, r.now.Add(7*day)
	update := news.ScanOf(finished(next)).Since(sent, r.group)
	var err error
	if r.stored, err = json.Marshal(update.History); err != nil {
		r.t.Fatal(err)
	}
	r.last = update.Digest
	return update
}

// gets checks what a report brings, as in "orders new, carts applied", or "nothing" for no message.
func (r *reader) gets(want string, next report.Report) {
	r.t.Helper()
	update := r.send(next)

	var news []string
	for _, setback := range r.last.Setbacks {
		news = append(news, setback.Name+" throttled")
	}
	for _, item := range r.last.Tables {
		news = append(news, fmt.Sprint(item.Name, " ", item.Status))
	}
	for _, closed := range r.last.Closed {
		news = append(news, fmt.Sprint(closed.Name, " ", closed.Outcome))
	}
	for _, commitment := range r.last.Commitments {
		news = append(news, fmt.Sprint(commitment.Region, " ", commitment.Status))
	}
	got := strings.Join(news, ", ")
	if !update.Due {
		got = "nothing"
	} else if got == "" {
		got = "only the headline"
	}
	if got != want {
		r.t.Errorf("on %s: got %q, want %q", r.last.GeneratedAt.Format(time.DateOnly), got, want)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, digest.Clip(text, 3000))
		}
	}
}
