package news_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/delivery/digest"
	"tablefit/internal/delivery/news"
	"tablefit/internal/report"
)

// applied is a switch from on-demand that has throttled until last, or not at all if that is zero.
func applied(name string, last time.Time) report.Result {
	result := report.Result{
		TableID: id(name), Status: report.Applied, Action: "Switch to provisioned", PromisedUSD: 100, WayBack: onDemand,
	}
	result.Realised = &advice.Realised{MonthlyUSD: 90, USD: 21}
	if !last.IsZero() {
		result.Throttling = &advice.ThrottlingSince{Events: 1200, Last: last, Cause: advice.CauseCapacity, Risk: true}
	}
	return result
}

func launch(peak time.Time) table {
	warm := onDemand
	warm.Warm.Write = 30_000
	tickets := change("tickets", onDemand, warm, 0, advice.Finding{
		Kind: advice.KindPrewarm, Severity: advice.Risk, Direction: analyzer.Write,
		Plan: &advice.PrewarmPlan{Target: 30_000, PeakAt: peak, Warm: advice.Way{OneOffUSD: 16.9}},
	})
	tickets.Peak = &advice.Readiness{At: peak, NeedsPreparing: true}
	return tickets
}

func TestThrottlingAfterOurAdviceIsNewsAloneAndComesFirstWithTheWayBack(t *testing.T) {
	after := func(last time.Time, others ...table) report.Report {
		r := scan(append(others, keep("orders", scaling(600)))...)
		r.Results, r.ResultTotals = []report.Result{applied("orders", last)}, &report.ResultTotals{EndedUSD: 400}
		return r
	}
	r, night := newReader(t), monday.Add(10*day)
	r.gets("orders new", scan(change("orders", onDemand, scaling(600), 100)))
	r.gets("orders applied", after(time.Time{}))
	wantText(t, r.last.Email(), "Realised $90.00 a month, of $100.00 promised. Saved so far: $421.00.")

	r.gets("orders throttled", after(night))
	wantText(t, r.last.Subject(), "1 throttled after advice")
	wantText(t, r.last.Email(), `• orders: 1,200 requests throttled since "Switch to provisioned", last on 14 Jan 2027 08:00 UTC`,
		"The way back: Mode: provisioned → on-demand.\n")
	if r.last.Severity != digest.Risk {
		t.Errorf("the severity is %s", r.last.Severity)
	}
	// A scan that misses the table must not make the same throttling news again.
	r.gets("nothing", scan(keep("orders", scaling(600))))
	r.gets("nothing", after(night))

	others := []table{keep("a-hot", onDemand, hotKey), launch(monday.Add(100 * day))}
	r.gets("orders throttled, a-hot new, tickets new", after(r.now.Add(-time.Hour), others...))
	_, items, _ := strings.Cut(r.last.Email(), "• ")
	if !strings.HasPrefix(items, "orders: 1,200") || strings.Index(items, "ANNOUNCED PEAK") > strings.Index(items, "RISKS") {
		t.Error(r.last.Email())
	}
	r.now = r.now.Add(-7*day + time.Hour)
	r.gets("nothing", after(r.now, others...))
}

func TestManySetbacksAreAllCountedWithinHalfAMinute(t *testing.T) {
	r := mixedFleet(0, 300)
	r.Tables = append(r.Tables, launch(monday.Add(20*day)))
	for i := range 42 {
		r.Results = append(r.Results, applied(fmt.Sprint("table-", i), monday))
	}
	d := news.Everything(finished(r))
	email := d.Email()
	counted := sumIn(email, "THROTTLED AFTER OUR ADVICE", `and (\d+) more`)
	section, _, _ := strings.Cut(email, "ANNOUNCED PEAK")
	if words := len(strings.Fields(email)); words > 300 || strings.Count(section, "table-")+counted != 42 {
		t.Errorf("%d words:\n%s", words, email)
	}
}

func TestTheBusiestWeekIsReadInHalfAMinute(t *testing.T) {
	for _, size := range []int{300, 2500} {
		for _, group := range []string{"", "team-0"} {
			r := newReader(t)
			r.group = group
			for week := range uint64(2) {
				// Seeds 4 and 9 have errors, notes and commitments, and give most tables different advice.
				next := mixedFleet(4+5*week, size)
				next.GroupBy, next.Tables = "team", next.Tables[:size-int(week)*size/10]
				next.Tables = append(next.Tables, launch(monday.Add(12*day)))
				for i := range next.Tables {
					table := &next.Tables[i]
					result := applied(table.Name, r.now)
					table.Group, result.Group, result.WayBack = fmt.Sprint("team-", i%6), fmt.Sprint("team-", i%6), fixed(77)
					if i%5 == 0 {
						result.Realised = nil
					}
					next.Results = append(next.Results, result)
				}
				r.send(next)
				r.last.FullReport = digest.FullReport{Link: "https://example.com/report.html", Account: account}
				email := r.last.Email()
				// Each of the nine kinds of saving is worth thousands here, and so keeps its line.
				if words := len(strings.Fields(email)); words > 400 {
					t.Errorf("%d words:\n%s", words, email)
				}
				if got := sumIn(email, "SAVINGS", `\$([\d,.]+) a month`); float64(got)/100 != r.last.Totals.SavingUSD {
					t.Errorf("the savings add up to %d cents:\n%s", got, email)
				}
			}
		}
	}
}

func TestThrottlingComesBeforeARiskThatHasNotBegun(t *testing.T) {
	hot := func(name string, refused int) table {
		table := keep(name, onDemand, hotKey)
		table.Incidents = []advice.Incident{{Refused: refused}}
		return table
	}
	newReader(t).gets("worst new, warm new, tickets new", scan(launch(monday.Add(90*day)), hot("warm", 30), hot("worst", 900)))
}

func TestAPeaksNextStepLeadsAndGetsOneLastCall(t *testing.T) {
	// The step is due a day before the peak, on day 23.
	r, next := newReader(t), scan(launch(monday.Add(24*day)), keep("carts", onDemand, idle))
	for _, want := range []string{"tickets new, carts new", "nothing", "nothing", "tickets reminder"} {
		r.gets(want, next)
	}
	_, items, _ := strings.Cut(r.last.Email(), "• ")
	if !strings.HasPrefix(items, "By Wed 27 Jan 2027 08:00 UTC: prewarm tickets, for $16.90.") {
		t.Error(r.last.Email())
	}
	r.now = r.now.Add(-6 * day)
	r.gets("nothing", next)
}
