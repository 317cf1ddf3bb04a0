package recommender_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
)

func TestAPolicyThatIsNotActingIsPutAgainWithItsSaving(t *testing.T) {
	table := tableWith(flat(0), flat(100)).writingUnder(ranged(115, 4000, 90))
	table.Table.Settings.Write.Units, table.writes().Provisioned = 3000, flat(3000).recorded()
	got := table.advice(t)
	// 2,885 WCU are $1,368.93.
	if wantDollars(t, "saving", got.Saving(), 1368.93); !got.Recommended.Write.PutAgain || got.Recommended.Write.Min != 115 {
		t.Errorf("%s: %+v", got.Reason, got.Recommended.Write)
	}
	table.writes().Consumed = flat(2).with(2500, 100, 5, 317).series()
	wantAdvice(t, table.advice(t), advice.Change, analyzer.OnDemand)
}

func TestWhatAHoldKeepsBackIsShownWithTheDayItLifts(t *testing.T) {
	oversized := func() *scenario { return tableWith(flat(0), flat(0)).fixed(40_000, 40_000) }
	for name, test := range map[string]struct {
		table *scenario
		until time.Time
	}{
		"too-new":     {oversized().lastDays(2), today.AddDate(0, 0, 5)},
		"tags-unread": {table: oversized().edited(func(s *scenario) { s.Table.TagsUnknown = true })},
		"peak-ahead":  {oversized().announcing(peakOf(100, 0, launch)), launch.Add(analyzer.Day)},
		"just-changed": {
			oversized().edited(func(s *scenario) { s.reads().Provisioned = flat(5).then(12, flat(40_000)).recorded() }), today.AddDate(0, 0, 5),
		},
	} {
		got := test.table.advice(t)
		// 40,000 RCU are $3,796, and as many WCU $18,980.
		if wantDollars(t, name, got.WithheldUSD, 22_776); got.Hold == nil || got.Hold.Name != name || !got.Hold.Until.Equal(test.until) {
			t.Errorf("%s: held by %+v", name, got.Hold)
		}
	}
	if got := oversized().advice(t); got.WithheldUSD != 0 || got.Hold != nil {
		t.Errorf("nothing holds it, but $%v is withheld", got.WithheldUSD)
	}
}

func TestABlipHoldsBackNoSaving(t *testing.T) {
	table := tableWith(flat(900), flat(0)).fixed(30_000, 1)
	table.reads().Throttles, table.reads().Causes.Partition = flat(0).once(40.0/60, daysAgo(11), 1).series(), 40
	got := table.advice(t)
	if wantFinding(t, got, advice.KindHotKey, advice.CausePartition); got.AtRisk() || got.Saving() < 2700 || got.WithheldUSD != 0 {
		t.Errorf("saves $%v: %s", got.Saving(), got.Reason)
	}
}

func TestWasteIsListedWithItsCostAndAge(t *testing.T) {
	stored := func(s *scenario) { s.Traffic[len(s.Traffic)-1].SizeBytes = 1000 << 30 }
	for name, test := range map[string]struct {
		table *scenario
		want  []advice.Waste
	}{
		// 1,000 GB are $250, and 10 writes a second $16.43.
		"idle":          {tableWith(flat(0), flat(0)).edited(stored), []advice.Waste{{Kind: advice.IdleTable, MonthlyUSD: 250, Days: 14}}},
		"never read":    {tableWith(flat(0), flat(20)).edited(stored), []advice.Waste{{Kind: advice.UnreadTable, MonthlyUSD: 282.85, Days: 14}}},
		"small, unread": {table: tableWith(flat(0), flat(20))},
		"an index": {
			tableWith(flat(5), flat(20)).withIndex(flat(0), flat(20)).edited(stored),
			[]advice.Waste{{Index: "by-user", Kind: advice.UnreadIndex, MonthlyUSD: 282.85, Days: 14}},
		},
		"read through its index": {table: tableWith(flat(0), flat(20)).withIndex(flat(5), flat(20)).edited(stored)},
		"a monthly job":          {table: scanning(monthlyJob(0, 60, 25))},
		"idle for 40 days": {
			scanning(flat(5).then(14-40, flat(0))).edited(func(s *scenario) { lookingBack(s.reads(), flat(0)) }),
			[]advice.Waste{{Kind: advice.IdleTable, Days: 40}},
		},
	} {
		for i := range test.want {
			test.want[i].TableID = test.table.Table.TableID
		}
		if got := test.table.recommend().Waste; !slices.Equal(got, test.want) {
			t.Errorf("%s: %#v", name, got)
		}
	}
}

func TestOnePastEventThatMakesAdviceDearSuggestsItsTag(t *testing.T) {
	usual := scanning(flat(500)).advice(t)
	for _, ago := range []int{3, 20} {
		table := scanning(flat(500).once(8000, daysAgo(ago)+23*60, 120))
		first := today.AddDate(0, 0, -ago)
		dear := table.advice(t)
		if dear.Hold == nil || dear.WithheldUSD < 500 {
			t.Fatalf("%d days ago: $%v withheld by %+v", ago, dear.WithheldUSD, dear.Hold)
		}
		wantSaid(t, dear.Hold.Reason, "tablefit:ignore-traffic="+first.Format(time.DateOnly)+"/"+first.AddDate(0, 0, 1).Format(time.DateOnly))
		table.request.Ignored = analyzer.Spans{{From: first, To: first.AddDate(0, 0, 2)}}
		got := table.advice(t)
		if wantDollars(t, "with the tag", got.Saving(), dear.WithheldUSD); !got.Recommended.SameThroughput(usual.Recommended) {
			t.Errorf("%d days ago, with the tag: %+v", ago, got.Recommended.Write)
		}
	}
	if got := scanning(monthlyJob(500, 120, 20)).advice(t); got.Hold != nil {
		t.Errorf("a monthly job is no one-off: %+v", got.Hold)
	}
}

func TestTheSafetyCaseSetsBothSettingsAgainstEachScenario(t *testing.T) {
	got := tableWith(flat(500), flat(0)).fixed(400, 1).advice(t)
	outcomes := map[string]advice.Scenario{}
	for _, s := range got.Evidence.Scenarios {
		if outcomes[s.Name] = s; s.Recommended != nil && !s.Recommended.Survives {
			t.Errorf("the advice fails %s", s.Name)
		}
	}
	if now := outcomes["history"].Current; now.Survives || now.Of != "reads" || math.Abs(now.Refused-0.2) > 0.001 {
		t.Errorf("400 units refuse a fifth of 500, but got %+v", now)
	}
	if outage := outcomes["outage"]; outage.Current != nil || outage.Recommended == nil {
		t.Errorf("only auto scaling can be caught at its minimum, but got %+v", outage)
	}
	wantSaid(t, strings.Join(got.Evidence.Why, " "), "minimum for reads is 500", "maximum is 6,000", "target is 90%")
	wantSaid(t, got.ConfidenceReason, "14 days")
}

func TestAScenarioIsTitledWithTheFiguresOfThePartWhoseResultItShows(t *testing.T) {
	// Both fail, the writes by more. Their throttling adds a quarter to the quarter of headroom.
	table := tableWith(flat(500), flat(200)).fixed(800, 200)
	table.writes().Throttles = flat(0).with(20, 600, 60, dayMinutes).series()
	scenarios := map[string]advice.Scenario{}
	for _, s := range table.advice(t).Evidence.Scenarios {
		scenarios[s.Name] = s
	}
	rise := scenarios["rise-without-scaling"]
	wantSaid(t, rise.Current.Of+": "+rise.Title, "writes: 56% more traffic (the metrics may hide some) and a sudden 50% rise")
	if harder := scenarios["harder-week"]; harder.Allowed != 0.0005 || rise.Allowed != 0 {
		t.Errorf("a harder week allows %v, and a rise %v", harder.Allowed, rise.Allowed)
	}
}

func TestASavingTooNarrowToLeaveOnDemandIsShownAsWithheld(t *testing.T) {
	// On-demand is $1,642.50, and 1,112 to 1,150 units about $535: two thirds less. Twice over, 50% is 75%.
	for percent, withheld := range map[float64]bool{50: true, 70: false} {
		table := tableWith(flat(0), flat(1000))
		saving := table.advice(t).Saving()
		table.request.Thresholds.MinSavingPercent = percent
		got := table.advice(t)
		if wantAdvice(t, got, advice.Keep, analyzer.OnDemand); (got.Hold != nil) != withheld {
			t.Errorf("at %v%%, it is held by %+v", percent, got.Hold)
		} else if withheld {
			wantDollars(t, "withheld", got.WithheldUSD, saving)
		}
	}
}

func TestANarrowSavingDoesNotHideThePastEventThatNarrowedIt(t *testing.T) {
	// As the event grows, the saving on $821.25 of requests falls from over 19%, through 10 to 19%, to less.
	whole := scanning(flat(500)).advice(t).Saving()
	for rate := 2200.0; rate <= 2600; rate += 100 {
		got := scanning(flat(500).once(rate, daysAgo(20)+600, 120)).advice(t)
		if got.Hold == nil || !strings.Contains(got.Hold.Reason, "tablefit:ignore-traffic=") {
			t.Errorf("an event of %v/s: held by %+v", rate, got.Hold)
		}
		if got.Verdict == advice.Keep {
			wantDollars(t, "withheld", got.WithheldUSD, whole)
		}
	}
}
