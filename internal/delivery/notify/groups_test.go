package notify_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/internal/delivery/notify"
	"tablefit/internal/report"
	"tablefit/test/fakedelivery"
)

const groupTopic = "arn:aws:sns:us-east-1:111122223333:groups"

// groupRig follows what the topic for groups gets.
type groupRig struct {
	rig
	seen int
}

func newGroupRig(t *testing.T) *groupRig {
	options := allTopics
	options.GroupTextTopic = groupTopic
	return &groupRig{rig: newRig(t, options)}
}

// wantTold checks which groups have had a digest since it was last called, and returns those.
func (r *groupRig) wantTold(want ...string) map[string]fakedelivery.Message {
	r.t.Helper()
	var got []string
	messages := map[string]fakedelivery.Message{}
	for _, message := range r.fake.Messages(groupTopic)[r.seen:] {
		group := message.Attributes["group"]
		got, messages[group] = append(got, group), message
	}
	r.seen += len(got)
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		r.t.Fatal(diff)
	}
	return messages
}

func (r *groupRig) nextWeek(scan func() report.Report) {
	r.t.Helper()
	time.Sleep(week)
	r.mustInvoke(time.Now(), scan)
}

// teams gives each group one table at risk: t0, t1 and so on.
func teams(groups ...string) func() report.Report {
	return func() report.Report {
		result := risky()
		for i, group := range groups {
			table := risky(fmt.Sprint("t", i)).Tables[0]
			table.Group = group
			result.Tables = append(result.Tables, table)
		}
		result.GroupBy = "team"
		result.Finish()
		return result
	}
}

func partly(scan func() report.Report) func() report.Report {
	return func() report.Report {
		result := scan()
		result.Errors = incomplete().Errors
		return result
	}
}

func TestEachGroupHearsItsOwnNewsAndTheFleetsTopicsGetNothingExtra(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newGroupRig(t)
		r.nextWeek(teams("shop", "search"))
		r.wantMessages(1, 1, 1)
		if group, has := r.lastEmail().Attributes["group"]; has {
			t.Errorf("the fleet's digest has the group %q", group)
		}
		shop := r.wantTold("shop", "search")["shop"]
		if shop.Subject != "tablefit shop: 1 table at risk" || shop.Attributes["at_risk"] != "1" ||
			!strings.Contains(shop.Body, "t0") || strings.Contains(shop.Body, "t1") {
			t.Errorf("got %+v", shop)
		}
		r.nextWeek(teams("Shop", "search", "search"))
		r.wantTold("search")
	})
}

func TestAnyTagValueIsAGroupWithAMemoryOfItsOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		long := strings.Repeat("注", 255)
		groups := []string{
			"a/b", "a b", "..", "../../lease", "R+D @ Zürich: ops=1", "012345678901", "(untagged)", long + "1", long + "2",
		}
		r := newGroupRig(t)
		r.nextWeek(teams(groups...))
		for _, message := range r.wantTold(groups...) {
			wantText(t, message.Subject, "1 table at risk")
		}
		r.nextWeek(teams(groups...))
		r.wantTold()
		for key := range r.fake.Objects() {
			if len(key) > 200 || strings.Contains(key, "..") {
				t.Errorf("the key %q", key)
			}
		}
	})
}

func TestARetrySendsOnlyToTheGroupThatFailed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// More groups than the lease keeps deliveries for topics.
		var groups []string
		for i := range 160 {
			groups = append(groups, fmt.Sprint("team", i))
		}
		r, tick, scan := newGroupRig(t), time.Now(), partly(teams(groups...))
		r.fake.Fail(fakedelivery.Fault{Action: "sns:Publish", Resource: groupTopic, Times: 1})
		_, err := r.invoke(tick, 0, scan)
		wantError(t, err, "sns:Publish to "+groupTopic+" for team")
		if sent := len(r.fake.Messages(groupTopic)); sent != 159 {
			t.Errorf("%d groups were told, want all the other 159", sent)
		}
		r.mustInvoke(tick, scan)
		r.wantTold(groups...)
		r.wantMessages(1, 1, 1)
		if _, err := r.invoke(tick, 0, scan); !errors.Is(err, notify.ErrDelivered) {
			t.Errorf("a third try gives %v", err)
		}
		if lease := string(r.fake.Objects()[leasePath].Body); strings.Contains(lease, "team") {
			t.Errorf("the lease still lists groups: %s", lease)
		}
	})
}

func TestAGroupWhoseStateIsDeniedIsToldOnceAndStopsNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, tick := newGroupRig(t), time.Now()
		r.fake.Fail(fakedelivery.Fault{Resource: "/groups/shop-"})
		_, err := r.invoke(tick, 0, teams("shop", "search"))
		wantError(t, err, "/groups/shop-")
		_, _ = r.invoke(tick, 0, teams("shop", "search"))
		wantText(t, r.wantTold("shop", "search")["shop"].Body, "could not be read")
	})
}

func TestAGroupWhoseTablesAreUnreadableOrGoneIsNotLeftInSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newGroupRig(t)
		r.nextWeek(teams("shop", "search"))
		r.wantTold("shop", "search")
		r.nextWeek(partly(teams("shop")))
		wantText(t, r.wantTold("shop", "search")["search"].Subject, "Scan incomplete")
		r.nextWeek(teams("shop"))
		wantText(t, r.wantTold("shop", "search")["search"].Body, "Table is gone: t1.")
		r.nextWeek(partly(teams("shop")))
		r.wantTold("shop")
	})
}

func TestATeamThatSubscribesLateHearsItsAdviceAndNoOtherTeamHearsTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, scan := newGroupRig(t), teams("shop", "Search")
		r.fake.SetFilterPolicy(groupTopic, "shop", `{"group": ["shop"], "severity": ["risk"]}`)
		r.fake.SetFilterPolicy(groupTopic, "search", `{"group": [{"equals-ignore-case": "search"}]}`)
		r.fake.SetFilterPolicy(groupTopic, "both", `{"group": [{"anything-but": "ads"}]}`)
		r.fake.SetSubscriptions(groupTopic)
		r.nextWeek(scan)
		r.wantTold()
		r.fake.SetSubscriptions(groupTopic, "shop")
		r.nextWeek(scan)
		r.wantTold("shop", "Search")
		r.fake.SetSubscriptions(groupTopic, "shop", "search")
		r.nextWeek(scan)
		r.wantTold("Search")
		r.nextWeek(scan)
		r.wantTold()
		r.fake.SetSubscriptions(groupTopic, "shop", "search", "both")
		r.nextWeek(scan)
		r.wantTold("shop", "Search")
	})
}

func TestAdviceThatWasOnlyCountedStaysNewsUntilThereIsAReportToFindItIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, scan := newGroupRig(t), teams(slices.Repeat([]string{"shop"}, 40)...)
		r.fake.Fail(fakedelivery.Fault{Resource: "bucket/reports/"})
		_, err := r.invoke(time.Now(), 0, scan)
		wantError(t, err, "bucket/reports/")
		wantText(t, r.wantTold("shop")["shop"].Body, "and 35 more", "tablefit scan")
		r.fake.Heal()
		r.nextWeek(scan)
		r.wantMessages(2, 2, 2)
		wantText(t, r.wantTold("shop")["shop"].Body, "and 35 more", "report.html")
	})
}

func TestAGroupsLinkLeadsToItsOwnTablesOrElseToTheFleets(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newGroupRig(t)
		r.fake.Fail(fakedelivery.Fault{Resource: "search-2419329067823cab/report.html"})
		r.nextWeek(teams("Shop & Co", "Shop & Co", "search"))
		told := r.wantTold("Shop & Co", "search")
		for group, want := range map[string]string{"Shop & Co": "<p>2 at risk", "search": "<p>3 at risk"} {
			_, link, _ := strings.Cut(told[group].Body, "&prefix=")
			key, _, _ := strings.Cut(link, "\n")
			wantText(t, string(r.fake.Objects()["bucket/"+key].Body), want)
		}
		wantText(t, told["search"].Body, "page could not be stored")
	})
}

func TestAFilterThatCannotBeReadRepeatsNothingAndWarns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, scan := newGroupRig(t), teams("shop", "search", "ads")
		for id, group := range map[string]string{"shop": "shop", "search": "search", "ads": "ads", "late": "ads"} {
			r.fake.SetFilterPolicy(groupTopic, id, `{"group": ["`+group+`"]}`)
		}
		r.fake.SetSubscriptions(groupTopic, "shop", "search", "ads")
		r.nextWeek(scan)
		r.wantTold("shop", "search", "ads")

		r.fake.Fail(fakedelivery.Fault{Action: "sns:GetSubscriptionAttributes", Times: 1})
		wantText(t, strings.Join(r.mustInvoke(time.Time{}, scan).Warnings, " "), "sns:GetSubscriptionAttributes")
		r.nextWeek(scan)
		r.wantTold()

		r.fake.SetSubscriptions(groupTopic, "shop", "search", "ads", "late")
		r.fake.Fail(fakedelivery.Fault{Action: "sns:GetSubscriptionAttributes"})
		r.nextWeek(scan)
		r.wantTold()
		r.fake.Heal()
		r.nextWeek(scan)
		r.wantTold("ads")
	})
}
