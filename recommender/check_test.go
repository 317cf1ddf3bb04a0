package recommender_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/pricebook"
	"tablefit/recommender/review"
)

type proposal func(*analyzer.Settings)

func (s *scenario) check(edits ...proposal) advice.Review {
	proposed := s.Table.Settings.Clone()
	for _, edit := range edits {
		edit(&proposed)
	}
	return review.Change(s.Observation, s.request, pricebook.Builtin(), proposed, s.recommend())
}

func readsAt(capacity analyzer.Capacity) proposal {
	return func(s *analyzer.Settings) { s.Read = capacity }
}

func toOnDemand(s *analyzer.Settings) { *s = s.InMode(analyzer.OnDemand) }

func fixedAt(reads, writes int) proposal {
	return func(s *analyzer.Settings) {
		*s = s.InMode(analyzer.Provisioned)
		for _, part := range s.Parts() {
			s.Of(part).Read, s.Of(part).Write = analyzer.Fixed(reads), analyzer.Fixed(writes)
		}
	}
}

func ranged(lowest, highest int, target float64) analyzer.Capacity {
	return analyzer.Capacity{Min: lowest, Max: highest, Target: target}
}

func (s *scenario) edited(edit func(*scenario)) *scenario {
	edit(s)
	return s
}

// wantResult checks the gravest result, and that a remark of that result has some words.
func wantResult(t *testing.T, name string, review advice.Review, want advice.Result, words string) {
	t.Helper()
	got, said := advice.Pass, words == ""
	for _, remark := range review.Remarks {
		if remark.Result.Gravity() > got.Gravity() {
			got = remark.Result
		}
		said = said || remark.Result == want && strings.Contains(remark.Message, words)
	}
	if got != want || !said {
		t.Errorf("%s: got %s, want %s with %q: %+v", name, got, want, words, review.Remarks)
	}
}

func TestCheckSaysWhenAndHowMuchACutWouldRefuse(t *testing.T) {
	review := tableWith(flat(100).once(400, 600, 15), flat(0)).fixed(1000, 1).check(fixedAt(200, 1))
	wantResult(t, "cut", review, advice.Fail, "of reads, against 0% today")
	// A read unit is $0.0949 a month, and a write unit $0.4745.
	wantDollars(t, "current", *review.MonthlyUSD.Current, 95.37)
	wantDollars(t, "proposed", *review.MonthlyUSD.Proposed, 19.45)
	// Burst credit covers five of the 15 minutes, and the other ten refuse 200 a second.
	want := analyzer.Episode{Start: windowStart.Add(605 * time.Minute), Minutes: 10, RefusedUnits: 120_000, Depth: 0.5}
	if len(review.Episodes) != 1 || review.Episodes[0].Episode != want {
		t.Errorf("episodes %+v, want %+v", review.Episodes, want)
	}
	if got := *review.Refused.Read; math.Abs(got-2000.0/(100*fortnight+300*15)) > 1e-12 || *review.Refused.Write != 0 {
		t.Errorf("throttled %v and %v", got, *review.Refused.Write)
	}
}

func TestCheckResults(t *testing.T) {
	steady := func() *scenario { return tableWith(flat(100), flat(10)) }
	short := func() *scenario { return tableWith(flat(100).with(400, 600, 60, dayMinutes), flat(10)).fixed(200, 20) }
	scripted := func() *scenario {
		s := short()
		s.reads().Provisioned = flat(200).with(900, 570, 120, dayMinutes).series()
		return s
	}
	sale := today.Add(10 * analyzer.Day)
	forSale := ranged(200, 9000, 70)
	forSale.Schedule = []analyzer.ScheduledAction{{At: sale.Add(-time.Hour), Min: 6000}}
	readsCapped := func(units int) proposal { return func(s *analyzer.Settings) { s.OnDemandMax.Read = units } }
	warmed := func(units int) proposal { return func(s *analyzer.Settings) { s.Warm.Read = units } }
	withNewIndex := func(writes int) proposal {
		return func(s *analyzer.Settings) {
			index := analyzer.Index{Name: "new"}
			index.Read, index.Write = analyzer.Fixed(1), analyzer.Fixed(writes)
			s.Indexes = append(s.Indexes, index)
		}
	}
	withNewReplica := func(s *analyzer.Settings) {
		s.Replicas = []analyzer.Replica{{Region: "us-west-2", Regional: s.Regional}}
	}
	wentOnDemand := func(s *scenario) { s.Table.LastWentOnDemand = today.Add(-time.Hour) }
	noWrites := func(s *scenario) { s.writes().Consumed = analyzer.Series{} }
	const pass, warn, fail, unknown = advice.Pass, advice.Warn, advice.Fail, advice.NotKnown

	for name, c := range map[string]struct {
		review advice.Review
		want   advice.Result
		words  string
	}{
		"roomy cut":        {steady().fixed(1000, 20).check(fixedAt(200, 20)), pass, ""},
		"tight cut":        {steady().fixed(1000, 20).check(fixedAt(110, 20)), warn, "would not survive"},
		"tight to tighter": {steady().fixed(120, 20).check(fixedAt(110, 20)), warn, "would not survive"},
		"tight to less so": {steady().fixed(110, 20).check(fixedAt(120, 20)), pass, "do no better"},
		"half a cure":      {short().check(fixedAt(220, 20)), pass, "% of reads, against "},
		"no cure":          {short().check(fixedAt(200, 21)), pass, "% of reads, the same as today."},
		"dearer cure": {tableWith(flat(1000), flat(10)).fixed(900, 20).check(fixedAt(1100, 20)),
			pass, "ends the risk"},
		"far dearer":         {steady().fixed(200, 20).check(fixedAt(2000, 20)), warn, "$170.82 a month more"},
		"harm beside a cure": {short().check(fixedAt(800, 9)), fail, "of writes"},

		"a script's capacity taken for the setting": {scripted().check(fixedAt(220, 20)), fail, "against 0% today"},
		"a script's capacity left alone":            {scripted().check(fixedAt(200, 21)), pass, ""},

		"maximum under the traffic": {steady().check(readsCapped(50)), fail, "50% of reads"},
		"maximum near the traffic":  {steady().check(readsCapped(110)), warn, "would not survive"},
		"maximum far above":         {steady().check(readsCapped(1000)), pass, ""},

		"dated peak unmet": {
			steady().fixed(200, 20).announcing(peakOf(5000, 0, sale)).check(fixedAt(210, 20)),
			warn, "announced peak of 5,000",
		},
		"dated peak met": {steady().fixed(200, 20).announcing(peakOf(5000, 0, sale)).check(readsAt(forSale)), pass, ""},
		"owner's action dropped": {
			steady().provisioned(forSale, analyzer.Fixed(20)).check(readsAt(ranged(200, 9000, 70))),
			warn, "drops a scheduled",
		},
		"peak above warm throughput": {
			steady().warm(12_000, 4000).announcing(peakOf(30_000, 0, sale)).check(), warn, "Prewarm",
		},
		"peak prewarmed": {steady().warm(12_000, 4000).announcing(peakOf(30_000, 0, sale)).check(warmed(30_000)),
			pass, ""},
		"peak above the quota": {
			steady().warm(12_000, 4000).announcing(peakOf(50_000, 0, sale)).check(warmed(40_000)), warn, "not ready",
		},
		"against the pin": {
			steady().edited(func(s *scenario) { s.request.PinnedMode = analyzer.OnDemand }).check(fixedAt(200, 20)),
			warn, "pins",
		},

		"new index too small": {steady().fixed(200, 20).check(withNewIndex(5)), warn, "50% of them"},
		"new replica":         {steady().check(withNewReplica), warn, "$16.42 a month more"},

		"thin history":            {steady().lastDays(3).check(fixedAt(200, 20)), unknown, "3 days"},
		"refusal in thin history": {steady().lastDays(3).check(fixedAt(50, 20)), fail, "throttled"},
		"unobserved changed": {steady().fixed(200, 20).edited(noWrites).check(fixedAt(200, 1)),
			unknown, "no metrics"},
		"unobserved left alone": {steady().fixed(900, 20).edited(noWrites).check(fixedAt(200, 20)), pass, ""},
		"hidden tags": {
			steady().edited(func(s *scenario) { s.Table.TagsUnknown = true }).check(fixedAt(200, 20)), unknown, "tags",
		},
		"hourly sums": {
			steady().edited(func(s *scenario) { s.reads().Consumed = s.reads().Consumed.Means(time.Hour) }).
				check(fixedAt(200, 20)), unknown, "hide bursts",
		},

		"no capacity":       {steady().check(fixedAt(200, 0)), fail, "at least 1"},
		"upside-down range": {steady().fixed(200, 20).check(readsAt(ranged(900, 300, 70))), fail, "above the maximum"},
		"target too high":   {steady().fixed(200, 20).check(readsAt(ranged(200, 900, 91))), fail, "outside 20 to 90"},
		"target too low":    {steady().fixed(200, 20).check(readsAt(ranged(200, 900, 9))), fail, "outside 20 to 90"},
		"target seen taken": {steady().fixed(200, 20).check(readsAt(ranged(200, 900, 10))), warn, "may reject"},
		"over the quota":    {steady().check(fixedAt(40_001, 20)), fail, "default table quota of 40,000"},
		"over a raised quota": {
			steady().edited(func(s *scenario) { s.Quotas.Table.Read = 90_000 }).check(fixedAt(40_001, 20)),
			warn, "more",
		},
		"maximum over the quota": {steady().fixed(200, 20).check(readsAt(ranged(200, 50_000, 70))),
			warn, "cannot scale"},
		"capacity on-demand":       {steady().check(readsAt(analyzer.Fixed(5))), fail, "is on-demand"},
		"maximum when provisioned": {steady().fixed(200, 20).check(readsCapped(900)), fail, "is provisioned"},
		"lower warm throughput":    {steady().warm(20_000, 4000).check(warmed(15_000)), fail, "cannot be lowered"},
		"vector index": {
			steady().edited(func(s *scenario) { s.Table.VectorIndex = true }).check(fixedAt(200, 20)), fail, "vector",
		},
		"replica of fixed writes": {steady().fixed(200, 20).check(withNewReplica), fail, "need auto scaling"},
		"second Keyspaces switch": {
			steady().on(analyzer.Keyspaces).fixed(2000, 200).edited(wentOnDemand).check(toOnDemand),
			fail, "before 16 Mar 2026 23:00",
		},
		"second DynamoDB switch": {
			steady().fixed(2000, 200).edited(wentOnDemand).check(toOnDemand), warn, "allows 4",
		},
	} {
		wantResult(t, name, c.review, c.want, c.words)
	}
}

func TestOurOwnAdvicePassesItsCheck(t *testing.T) {
	for name, s := range map[string]*scenario{
		"cycle":     tableWith(dailyCycle(900, 500).noisy(0.05, 1), flat(200)).withIndex(flat(300), flat(200)),
		"batch":     tableWith(nightlyBatch, flat(30)),
		"spikes":    tableWith(unscheduledSpikes, flat(5)).fixed(6000, 500),
		"throttled": tableWith(dailyCycle(900, 500), flat(20)).fixed(1000, 40),
		"global":    tableWith(flat(900), flat(200)).withReplica(flat(500), flat(200)),
		"sale": tableWith(flat(500), flat(50)).fixed(1000, 100).
			announcing(peakOf(20_000, 0, today.Add(10*analyzer.Day))),
	} {
		advised := s.recommend()
		if advised.Verdict != advice.Change {
			t.Fatalf("%s: nothing was advised", name)
		}
		review := s.check(func(proposed *analyzer.Settings) { *proposed = advised.Recommended })
		wantResult(t, name, review, advice.Pass, "")
		wantDollars(t, name, *review.MonthlyUSD.Proposed, advised.MonthlyUSD.Recommended)
	}
}

func TestRemovalFailsOnlyForWhatIsInUse(t *testing.T) {
	remove := func(s *scenario, parts ...analyzer.Part) advice.Review {
		return review.Removal(s.Observation, s.request, pricebook.Builtin(), parts...)
	}
	idle := func() *scenario { return tableWith(flat(0), flat(0)) }
	usedLastMonth := idle()
	usedLastMonth.reads().LookBack = flat(0).once(50, daysAgo(40), 60).
		between(daysAgo(63), fortnight).Means(time.Hour)
	wantResult(t, "written to", remove(tableWith(flat(0), flat(1))), advice.Fail, "in use")
	wantResult(t, "idle", remove(idle()), advice.Warn, "14 days")
	wantResult(t, "young", remove(idle().lastDays(2)), advice.NotKnown, "2 days")
	wantResult(t, "used last month", remove(usedLastMonth), advice.Warn, "idle now")
	wantResult(t, "a monthly job", remove(scanning(monthlyJob(0, 60, 20))), advice.Fail, "in use")
	wantResult(t, "index read", remove(idle().withIndex(flat(1), flat(1)), byUser), advice.Fail, "index by-user")
	wantResult(t, "index unread", remove(tableWith(flat(9), flat(9)).withIndex(flat(0), flat(9)), byUser),
		advice.Pass, "")
	wantResult(t, "replica read", remove(idle().withReplica(flat(1), flat(0)), inOregon), advice.Fail, "us-west-2")
}

func TestUnobservedTrafficGetsNoFigure(t *testing.T) {
	s := tableWith(flat(100), flat(10)).fixed(200, 20)
	s.writes().Consumed = analyzer.Series{}
	review := s.check(toOnDemand)
	if review.Refused.Write != nil || review.MonthlyUSD.Proposed != nil || review.Refused.Read == nil ||
		!slices.ContainsFunc(review.Remarks,
			func(r advice.Remark) bool { return r.Result == advice.NotKnown }) {
		t.Errorf("%+v", review)
	}
}

func TestCheckKeepsStorageApartFromThroughputAsAdviceDoes(t *testing.T) {
	s := tableWith(flat(100), flat(0)).fixed(1000, 1)
	s.Traffic[0].SizeBytes = 1000 << 30
	review := s.check(func(s *analyzer.Settings) { s.Class = analyzer.StandardIA })
	wantResult(t, "to Standard-IA", review, advice.Pass, "")
	// 1,000 GB cost $0.25 each, or $0.10 in Standard-IA.
	wantDollars(t, "current", *review.MonthlyUSD.Current, 95.37)
	wantDollars(t, "as advice has it", s.recommend().MonthlyUSD.Current, 95.37)
	wantDollars(t, "storage now", review.MonthlyUSD.CurrentStorage, 250)
	wantDollars(t, "storage then", review.MonthlyUSD.ProposedStorage, 100)
}

func TestCheckReplaysAScheduledCutThatIsStillToCome(t *testing.T) {
	s := tableWith(flat(100), flat(0)).fixed(200, 1)
	with := func(schedule ...analyzer.ScheduledAction) advice.Review {
		capacity := ranged(150, 1000, 70)
		capacity.Schedule = schedule
		return s.check(readsAt(capacity))
	}
	day := s.At.AddDate(0, 1, 0)
	cut := analyzer.ScheduledAction{At: day, Min: 1, Max: 20}
	wantResult(t, "once", with(cut), advice.Fail, "1 to 20, which would have throttled 80%")
	wantResult(t, "daily from then on",
		with(analyzer.ScheduledAction{Cron: "cron(0 0 * * ? *)", Start: day, Min: 1, Max: 20}), advice.Fail, "80%")
	wantResult(t, "for a day", with(cut, analyzer.ScheduledAction{At: day.AddDate(0, 0, 1), Min: 150, Max: 1000}),
		advice.Warn, "80%")
	wantResult(t, "with room", with(analyzer.ScheduledAction{At: day, Max: 500}), advice.Pass, "")
}

func TestCheckSeesACutThatComesBeforeAnAnnouncedPeak(t *testing.T) {
	roomy := ranged(10_000, 20_000, 70)
	s := tableWith(flat(500), flat(0)).provisioned(roomy, analyzer.Fixed(1)).announcing(peakOf(8000, 0, launch))
	roomy.Schedule = []analyzer.ScheduledAction{{At: launch.Add(-analyzer.Day), Min: 1000, Max: 4000}}
	wantResult(t, "the day before", s.check(readsAt(roomy)), advice.Warn, "announced")
}
