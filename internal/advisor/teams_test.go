package advisor_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/analyzer"
	"tablefit/internal/report"
	"tablefit/test/fakeaws"
)

const (
	groupTopic = "arn:aws:sns:us-east-1:" + fakeaws.Account + ":groups"
	byTeam     = "TABLEFIT_GROUP_BY=team"
)

// teamTables are six oversized tables in two accounts. Payments is spelt in two ways, and has a table in each
// account. One of search's is snoozed, and one table has no team.
func teamTables() []fakeaws.Table {
	var tables []fakeaws.Table
	for i, team := range []string{"payments", "payments", "Payments", "search", "search", ""} {
		table := oversized(false)
		table.Name, table.Tags = fmt.Sprint("table-", i), map[string]string{"team": team}
		table.Settings.Read = analyzer.Fixed(1001 + 333*i)
		if i%2 == 0 {
			table.Account = member
		}
		tables = append(tables, table)
	}
	tables[3].Tags["tablefit:snooze-until"] = "2027-06-01 moving"
	return tables
}

func (r rig) groupEmails() map[string]string {
	bodies := map[string]string{}
	for _, message := range r.delivery.Messages(groupTopic) {
		bodies[message.Attributes["group"]] = message.Body
	}
	return bodies
}

func TestTeamsAndSnoozesSurviveASplitRun(t *testing.T) {
	t.Parallel()
	deploy := func() rig {
		return newRig(t, withTopic, withState, byTeam, "TABLEFIT_GROUP_TOPIC_ARN="+groupTopic, "TABLEFIT_DAYS=8",
			"TABLEFIT_ACCOUNTS="+fakeaws.Account+","+member).inWeek(0, teamTables()...)
	}
	single, split := deploy(), deploy().fannedOut()
	single.succeed(thisTick)
	split.execute(thisTick, split.Handle)

	full := split.report()
	wantSameAdvice(t, single.report(), full)
	if diff := cmp.Diff(single.groupEmails(), split.groupEmails()); diff != "" || len(split.groupEmails()) != 3 {
		t.Errorf("want the same digest for each of 3 groups, got %v (-one process +workers):\n%s",
			split.groupEmails(), diff)
	}
	cents := func(totals report.Totals) [3]float64 {
		return [3]float64{
			math.Round(totals.CostUSD * 100), math.Round(totals.SavingUSD * 100), math.Round(totals.SnoozedUSD * 100),
		}
	}
	var sum [3]float64
	counts := map[string]int{}
	for _, group := range full.Groups {
		counts[group.Name] = group.Totals.Tables
		for i, part := range cents(group.Totals) {
			sum[i] += part
		}
	}
	if diff := cmp.Diff(map[string]int{"payments": 3, "search": 2, "(untagged)": 1}, counts); diff != "" {
		t.Errorf("tables in each group (-want +got):\n%s", diff)
	}
	if sum != cents(full.Totals) || full.Totals.Change != 5 || full.Totals.Snoozed != 1 {
		t.Errorf("the groups add up to %v cents, and the fleet has %+v", sum, full.Totals)
	}
}

func TestThrottlingAfterAdviceLeadsTheFleetsDigestAndItsTeamsOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, withTopic, withState, byTeam, "TABLEFIT_GROUP_TOPIC_ARN="+groupTopic, "TABLEFIT_FREE_TIER=false")
	week := func(number int, orders fakeaws.Table) {
		other := oversized(false)
		other.Name, other.Tags = "index", map[string]string{"team": "search"}
		orders.Tags = map[string]string{"team": "payments"}
		r.inWeek(number, orders, other).succeed(`{}`)
	}
	hot := fakeaws.Throttle{
		Events: fakeaws.During(now.Add(10*analyzer.Day), 10*time.Minute, 5), Cause: fakeaws.KeyRange, Key: "customer#7",
	}
	week(0, oversized(false))
	week(1, oversized(true))
	week(2, oversized(true, hot))
	r.wantSaved(12*24 - 1)

	told := map[string]string{"the fleet": r.wantEmails(3)[2].Body, "payments": r.groupEmails()["payments"]}
	for reader, body := range told {
		_, first, _ := strings.Cut(body, "• ")
		first, _, _ = strings.Cut(first, "\n")
		if !strings.HasPrefix(first, "orders: 3,000 requests throttled") || !strings.Contains(first, "fixed at 2,000") {
			t.Errorf("the first item for %s is not the throttling with its way back:\n%s", reader, body)
		}
	}
	if body := r.groupEmails()["search"]; strings.Contains(body, "orders") {
		t.Errorf("search was told of another team's table:\n%s", body)
	}
	for key, object := range r.delivery.Objects() {
		if strings.Contains(string(object.Body), hot.Key) {
			t.Errorf("%s holds the hot key", key)
		}
	}

	week(3, oversized(true, hot))
	r.wantSaved(19*24 - 1)
	r.wantEmails(3)
}
