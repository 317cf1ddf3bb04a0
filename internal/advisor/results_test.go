package advisor_test

import (
	"bytes"
	"math"
	"strings"
	"testing"
	"time"

	"tablefit/analyzer"
	"tablefit/internal/report"
	"tablefit/test/fakeaws"
	"tablefit/test/fakedelivery"
	"tablefit/test/fakepricing"
)

const ledger = "bucket/state/results.json"

var switched = now.Add(2 * analyzer.Day)

// oversized is quiet but for spikes, and has been on-demand since switched if applied is set. Its capacity
// cost 2,000 × $0.00013 + 1,000 × $0.00065 = $0.91 an hour, and its requests cost next to nothing.
func oversized(applied bool, throttles ...fakeaws.Throttle) fakeaws.Table {
	spikes := func(minute time.Time) float64 {
		if minute.Unix()%(31*3600) == 0 {
			return 100
		}
		return 0
	}
	table := fakeaws.Simple("orders", nil, nil)
	table.Traffic[analyzer.Part{}] = fakeaws.Traffic{
		Insights: true, Read: fakeaws.Flow{Consumed: spikes, Throttles: throttles}, Write: fakeaws.Flow{Consumed: spikes},
	}
	if applied {
		table.LastWentOnDemand = switched
	} else {
		table.Settings.Mode = analyzer.Provisioned
		table.Settings.Read, table.Settings.Write = analyzer.Fixed(2000), analyzer.Fixed(1000)
	}
	return table
}

// inWeek is the same deployment some weeks on, in an account that has just these tables.
func (r rig) inWeek(week int, tables ...fakeaws.Table) rig {
	then := now.Add(time.Duration(week) * analyzer.Week)
	r.cloud = fakeaws.Start(r.t, fakeaws.World{Now: then, Tables: tables})
	r.cloud.Mount("sns", r.delivery)
	r.cloud.Mount("s3", r.delivery)
	r.cloud.Mount("states", r.states)
	r.cloud.Mount("pricing", &fakepricing.Server{Denied: true})
	r.AWS, r.Now = r.cloud.Config(), func() time.Time { return then }
	return r
}

// wantSaved allows $0.005 for each spike's requests.
func (r rig) wantSaved(hours int) report.Report {
	r.t.Helper()
	full := r.report()
	want := float64(hours) * (0.91 - 0.0045/31)
	if full.ResultTotals == nil || math.Abs(full.ResultTotals.RunningUSD-want) > 0.03 {
		r.t.Fatalf("got %+v and %+v, want a running total of $%.2f", full.ResultTotals, full.Results, want)
	}
	return full
}

func TestTheRunningTotalCountsNoHourTwice(t *testing.T) {
	r := newRig(t, withTopic, withState, "TABLEFIT_FREE_TIER=false")
	r.inWeek(0, oversized(false)).succeed(`{}`)

	// A window ends a few minutes before its run, so the last hour is left to the next.
	second := r.inWeek(1, oversized(true))
	second.succeed(`{}`)
	second.succeed(`{}`)
	second.wantSaved(5*24 - 1)

	third := r.inWeek(2, oversized(true))
	before := r.delivery.Objects()[ledger].Body
	third.succeed(`{"dry_run": true}`)
	third.succeed(`{"days": 9}`)
	if !bytes.Equal(before, r.delivery.Objects()[ledger].Body) {
		t.Error("a dry run or a one-off event changed the ledger")
	}
	third.fannedOut().execute(`{}`, third.fannedOut().Handle)
	if full := third.wantSaved(12*24 - 1); full.Totals.Change != 0 || full.Results[0].Status != report.Applied {
		t.Errorf("got %+v, want the change followed although no advice is open", full.Results)
	}

	unread := r.inWeek(3, oversized(true), fakeaws.Simple("shop.carts", nil, nil))
	unread.cloud.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: "dynamodb:DescribeTable"})
	unread.succeed(`{}`)
	unread.wantSaved(12*24 - 1)

	// Two weeks of window make up for the missed run, but for the hour that neither window holds whole.
	r.inWeek(4, oversized(true)).succeed(`{}`)
	r.wantSaved(26*24 - 2)

	r.inWeek(5, fakeaws.Simple("other", nil, nil)).succeed(`{}`)
	if full := r.wantSaved(26*24 - 2); full.Results[0].Status != report.Gone {
		t.Errorf("got %+v, want the table gone", full.Results)
	}
}

func TestThrottlingAfterAdviceFromBeforeTheLedgerIsMarkedAndNamesNoKey(t *testing.T) {
	r := newRig(t, withTopic, withState, "TABLEFIT_FREE_TIER=false")
	r.inWeek(0, oversized(false)).succeed(`{}`)
	r.delivery.SetObject(ledger, []byte(`{"version": 1}`))

	hot := fakeaws.Throttle{
		Events: fakeaws.During(switched.Add(analyzer.Day), 10*time.Minute, 5), Cause: fakeaws.KeyRange, Key: "customer#7",
	}
	later := r.inWeek(1, oversized(true, hot))
	later.succeed(`{}`)
	got := r.wantSaved(5*24 - 1).ThrottledSinceAdvice()
	if len(got) != 1 || got[0].Throttling.Events != 3000 || got[0].WayBack.Read.Min != 2000 {
		t.Errorf("got %+v, want 3,000 events and the way back to 2,000 units", got)
	}
	if email := r.wantEmails(2)[1].Body; !strings.Contains(email, "on-demand → provisioned") {
		t.Errorf("the digest lacks the way back:\n%s", email)
	}
	later.succeed(`{"table": "orders"}`)
	if actions := strings.Join(later.cloud.Actions(), " "); strings.Contains(actions, "Insight") {
		t.Errorf("the function asked for keys: %s", actions)
	}
}

func TestADamagedLedgerIsLeftAloneAndHoldsUpNoDigest(t *testing.T) {
	r := newRig(t, withTopic, withState, "TABLEFIT_FREE_TIER=false")
	r.delivery.SetObject(ledger, []byte("{"))
	r.fail(`{}`, "results.json is damaged")
	r.wantEmails(1)
	if got := r.delivery.Objects()[ledger].Body; string(got) != "{" {
		t.Errorf("the ledger was replaced by %s", got)
	}
}

func TestAdviceThatWasSentWhileTheLedgerFailedIsFollowed(t *testing.T) {
	for name, test := range map[string]struct {
		action          string
		retried, unread bool
	}{
		"a write, and no retry": {action: "s3:PutObject"},
		"a read, and no retry":  {action: "s3:GetObject"},
		// Nothing is on record as sent to a topic that has no subscriber, so these rest on the retry.
		"a write": {action: "s3:PutObject", retried: true, unread: true},
		"a read":  {action: "s3:GetObject", retried: true, unread: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, withTopic, withState, "TABLEFIT_FREE_TIER=false")
			if test.unread {
				r.delivery.SetSubscriptions(textTopic)
			}
			r.inWeek(-1).succeed(`{}`)
			first := r.inWeek(0, oversized(false))
			r.delivery.Fail(fakedelivery.Fault{Action: test.action, Resource: ledger, Times: 1})
			first.fail(thisTick, test.action)
			if sent := len(r.delivery.Messages(textTopic)); test.retried {
				first.succeed(thisTick)
				calls := first.metricCalls()
				if !first.succeed(thisTick).Duplicate || first.metricCalls() != calls {
					t.Error("a tick that was sent and recorded was scanned again")
				}
				r.wantEmails(sent)
			}
			throttle := fakeaws.Throttle{Events: fakeaws.During(switched.Add(analyzer.Day), 10*time.Minute, 5)}
			r.inWeek(1, oversized(true, throttle)).succeed(`{}`)
			if got := r.wantSaved(5*24 - 1).ThrottledSinceAdvice(); len(got) != 1 || got[0].Throttling.Events != 3000 {
				t.Errorf("got %+v, want 3,000 events tied to the advice", got)
			}
		})
	}
}
