package news_test

import (
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/delivery/digest"
	"tablefit/internal/report"
)

func TestOnlyAMaterialChangeIsAnnouncedAgain(t *testing.T) {
	infrequent, indexed, scheduled := scaling(600), scaling(600), scaling(600)
	infrequent.Class = analyzer.StandardIA
	indexed.Indexes = []analyzer.Index{{Name: "by-user", Throughput: fixed(50).Throughput}}
	scheduled.Read.Schedule = []analyzer.ScheduledAction{{Cron: "cron(55 1 * * ? *)", Min: 6200}, {Cron: "cron(35 2 * * ? *)", Min: 600}}
	from := fixed(9000)

	for name, c := range map[string]struct {
		next table
		want string
	}{
		"other dollars":      {change("orders", from, scaling(600), 900), "nothing"},
		"a third more":       {change("orders", from, scaling(800), 100), "nothing"},
		"target and maximum": {change("orders", from, reading(analyzer.Capacity{Min: 600, Max: 20_000, Target: 80}), 100), "nothing"},
		"background":         {change("orders", from, scaling(600), 100, advice.Finding{Severity: advice.Info}), "nothing"},
		"twice the capacity": {change("orders", from, scaling(1200), 100), "orders changed"},
		"half the capacity":  {change("orders", from, scaling(300), 100), "orders changed"},
		"another mode":       {change("orders", from, onDemand, 100), "orders changed"},
		"another class":      {change("orders", from, infrequent, 100), "orders changed"},
		"no auto scaling":    {change("orders", from, fixed(600), 100), "orders changed"},
		"a schedule":         {change("orders", from, scheduled, 100), "orders changed"},
		"an index to change": {change("orders", from, indexed, 100), "orders changed"},
		"a risk":             {change("orders", from, scaling(600), 100, hotKey), "orders changed"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newReader(t)
			r.gets("orders new", scan(change("orders", from, scaling(600), 100)))
			r.gets(c.want, scan(c.next))
		})
	}
}

func TestAFewUnitsAreDriftEvenIfTheyAreManyTimesMore(t *testing.T) {
	r := newReader(t)
	r.gets("orders new", scan(change("orders", onDemand, scaling(1), 10)))
	r.gets("nothing", scan(change("orders", onDemand, scaling(8), 10)))
}

func TestAScheduleIsNewsWhenItsJobMovesButNotWhenItDriftsOverMidnight(t *testing.T) {
	raised := func(from, to string) analyzer.Settings {
		settings := scaling(600)
		settings.Read.Schedule = []analyzer.ScheduledAction{{Cron: "cron(" + from + " *)", Min: 6200}, {Cron: "cron(" + to + " *)", Min: 600}}
		return settings
	}
	r, afternoon := newReader(t), raised("0 14 ? * MON", "40 14 ? * MON")
	r.gets("orders new", scan(change("orders", onDemand, raised("0 0 ? * MON", "40 0 ? * MON"), 100)))
	r.gets("nothing", scan(change("orders", onDemand, raised("50 23 ? * SUN", "30 0 ? * MON"), 100)))
	r.gets("orders changed", scan(change("orders", onDemand, afternoon, 100)))
	r.gets("orders no-longer-needed", scan(keep("orders", raised("0 14 ? * TUE", "40 14 ? * TUE"))))
}

func TestDriftAddsUpFromWhatWasSent(t *testing.T) {
	r := newReader(t)
	r.gets("orders new", scan(change("orders", onDemand, scaling(100), 10)))
	r.gets("nothing", scan(change("orders", onDemand, scaling(130), 10)))
	r.gets("orders changed", scan(change("orders", onDemand, scaling(169), 10)))
}

func TestARiskIsKnownByWhatAndWhereNotByItsText(t *testing.T) {
	for want, edits := range map[string][]func(*advice.Finding){
		"nothing": {func(f *advice.Finding) { f.Summary = "Other figures." }},
		"orders changed": {
			func(f *advice.Finding) { f.Kind = advice.KindThrottling },
			func(f *advice.Finding) { f.Index = "by-user" },
			func(f *advice.Finding) { f.Replica = "eu-west-1" },
			func(f *advice.Finding) { f.Direction = analyzer.Read },
			func(f *advice.Finding) { f.Cause = advice.CauseIndex },
		},
	} {
		for _, edit := range edits {
			r, next := newReader(t), hotKey
			edit(&next)
			r.gets("orders new", scan(keep("orders", onDemand, hotKey)))
			r.gets(want, scan(keep("orders", onDemand, next)))
		}
	}
}

func TestARiskThatReturnsOrGrowsFromANoticeIsAnnounced(t *testing.T) {
	r, mild := newReader(t), hotKey
	mild.Severity = advice.Notice
	saving := func(findings ...advice.Finding) report.Report {
		return scan(change("orders", onDemand, scaling(600), 100, findings...))
	}
	r.gets("orders new", saving(mild))
	r.gets("orders changed", saving(hotKey))
	r.gets("nothing", saving())
	r.gets("nothing", saving(mild))
	r.gets("orders changed", saving(hotKey))
}

func TestPrewarmingIsNewsForALargerPeakAndAppliedOnceWarm(t *testing.T) {
	launch := func(target int) report.Report {
		return scan(keep("orders", onDemand, advice.Finding{
			Kind: advice.KindPrewarm, Severity: advice.Risk, Direction: analyzer.Write, Plan: &advice.PrewarmPlan{Target: target},
		}))
	}
	r, warm := newReader(t), onDemand
	warm.Warm.Write = 40_000
	r.gets("orders new", launch(10_000))
	r.gets("nothing", launch(11_000))
	r.gets("orders changed", launch(40_000))
	r.gets("orders applied", scan(keep("orders", warm)))
	r.gets("nothing", scan(keep("orders", warm)))
}

func TestAllOpenAdviceSharesOneReminderEveryFourWeeks(t *testing.T) {
	r := newReader(t)
	orders, carts, users := change("orders", onDemand, scaling(600), 100), keep("carts", onDemand, hotKey), change("users", onDemand, scaling(5), 6)
	r.gets("orders new", scan(orders))
	r.gets("carts new", scan(orders, carts))
	wantText(t, r.last.Email(), "Still open, as reported before: 1 table, $100.00 a month.")
	r.gets("nothing", scan(orders, carts))
	r.gets("nothing", scan(orders, carts))
	// A scan that starts a little earlier in the day must not put the reminder off for a week.
	r.now = r.now.Add(-10 * time.Minute)
	r.gets("carts reminder, users new, orders reminder", scan(orders, carts, users))
	wantText(t, r.last.Email(), "Spread a hot key (reminder): carts.",
		"Switch to provisioned, 2 tables, $106.00 a month (1 reported before): orders and users.")
	for range 3 {
		r.gets("nothing", scan(orders, carts, users))
	}
	r.gets("carts reminder, orders reminder, users reminder", scan(orders, carts, users))
}

func TestAHealthyFleetIsReportedOnceAndAnIncompleteScanEveryTime(t *testing.T) {
	r, healthy, partial := newReader(t), scan(keep("orders", onDemand)), scan(keep("orders", onDemand))
	partial.Errors = []report.Failure{{Scope: report.Scope{Region: "eu-west-1"}, Message: "denied"}}
	r.gets("only the headline", healthy)
	for range 6 {
		r.gets("nothing", healthy)
	}
	r.gets("only the headline", partial)
	r.gets("only the headline", partial)
	r.gets("only the headline", healthy)
	wantText(t, r.last.Email(), "Since the last digest: scan complete again.")
}

func TestFindingNoTablesIsReportedAndThenMonthly(t *testing.T) {
	r := newReader(t)
	r.gets("only the headline", scan(keep("orders", onDemand)))
	for _, want := range []string{"only the headline", "nothing", "nothing", "nothing", "only the headline"} {
		r.gets(want, scan())
	}
}

func TestSeverityGoesByWhatIsAnnounced(t *testing.T) {
	r, carts, orders := newReader(t), keep("carts", onDemand, hotKey), change("orders", onDemand, scaling(600), 100)
	partial := scan(carts, orders)
	partial.Errors = []report.Failure{{Scope: report.Scope{Region: "eu-west-1"}}}
	for _, step := range []struct {
		news     string
		next     report.Report
		severity digest.Severity
		icon     string
	}{
		{"carts new", scan(carts), digest.Risk, ":rotating_light:"},
		{"orders new", scan(carts, orders), digest.Notice, ":warning:"},
		{"only the headline", partial, digest.Warning, ":warning:"},
		{"orders applied, carts gone", scan(keep("orders", scaling(600))), digest.Info, ":white_check_mark:"},
	} {
		r.gets(step.news, step.next)
		if r.last.Severity != step.severity || r.last.Icon() != step.icon {
			t.Errorf("%s: got %s and %s, want %s and %s", step.news, r.last.Severity, r.last.Icon(), step.severity, step.icon)
		}
	}
}

func TestCommitmentsAreAnnouncedRemindedAndWithdrawn(t *testing.T) {
	reserve := func(units int, errors ...report.Failure) report.Report {
		r := scan(keep("orders", fixed(900)))
		r.Errors = errors
		r.Commitments = []advice.Commitment{{Region: "us-east-1"}}
		if units > 0 {
			r.Commitments[0].Reserved = []advice.Purchase{{Years: 1, UpfrontUSD: 150, MonthlySavingUSD: 25.6, Units: analyzer.PerDirection[int]{Write: units}}}
		}
		return r
	}
	r, failure := newReader(t), report.Failure{Scope: virginia, Name: "carts"}
	r.gets("us-east-1 new", reserve(100))
	wantText(t, r.last.Email(), "us-east-1: reserving capacity for 1 year would save a further $25.60 a month, for $150.00 upfront.")
	r.gets("nothing", reserve(200))
	r.gets("us-east-1 changed", reserve(900))
	r.gets("only the headline", reserve(100, failure))
	r.gets("only the headline", reserve(0, failure))
	r.gets("only the headline", reserve(900))
	r.gets("us-east-1 reminder", reserve(900))
	r.gets("us-east-1 withdrawn", reserve(0))
	r.gets("nothing", reserve(0))
}

func TestAnotherTradeoffForTheSameSettingsIsNoNews(t *testing.T) {
	r, advised := newReader(t), change("orders", onDemand, scaling(600), 100)
	r.gets("orders new", scan(advised))
	for _, tradeoff := range []advice.Tradeoff{
		{Posture: advice.Balanced, OtherMode: analyzer.Provisioned, OtherUSD: 80, AbsorbsRise: 2.2, MaximumUSD: 400},
		{Posture: advice.Cautious, OtherMode: analyzer.OnDemand, OtherUSD: 800, AbsorbsRise: 9, MaximumUSD: 4000},
	} {
		advised.Tradeoff = &tradeoff
		r.gets("nothing", scan(advised))
	}
}
