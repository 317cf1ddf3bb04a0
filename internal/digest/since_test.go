package digest_test

import (
	"testing"
	"time"

	"tablefit/analyzer"
	"tablefit/internal/digest"
	"tablefit/internal/report"
	"tablefit/recommender"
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
		"background":         {change("orders", from, scaling(600), 100, recommender.Finding{Severity: recommender.Info}), "nothing"},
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

func TestALaunchBeforeTheNextReminderGetsOneLastCall(t *testing.T) {
	peak := monday.Add(24 * day)
	launch := scan(keep("orders", onDemand, recommender.Finding{
		Kind: recommender.KindPrewarm, Severity: recommender.Risk,
		Plan: &recommender.PrewarmPlan{Target: 30_000, PeakAt: peak, Warm: recommender.Way{StartBy: peak.Add(-day)}},
	}), keep("carts", onDemand, idle))
	r := newReader(t)
	for _, want := range []string{"orders new, carts new", "nothing", "nothing", "orders reminder"} {
		r.gets(want, launch)
	}
	r.now = r.now.Add(-6 * day)
	r.gets("nothing", launch)
}

func TestDriftAddsUpFromWhatWasSent(t *testing.T) {
	r := newReader(t)
	r.gets("orders new", scan(change("orders", onDemand, scaling(100), 10)))
	r.gets("nothing", scan(change("orders", onDemand, scaling(130), 10)))
	r.gets("orders changed", scan(change("orders", onDemand, scaling(169), 10)))
}

func TestARiskIsKnownByWhatAndWhereNotByItsText(t *testing.T) {
	for want, edits := range map[string][]func(*recommender.Finding){
		"nothing": {func(f *recommender.Finding) { f.Summary = "Other figures." }},
		"orders changed": {
			func(f *recommender.Finding) { f.Kind = recommender.KindThrottling },
			func(f *recommender.Finding) { f.Index = "by-user" },
			func(f *recommender.Finding) { f.Replica = "eu-west-1" },
			func(f *recommender.Finding) { f.Direction = analyzer.Read },
			func(f *recommender.Finding) { f.Cause = recommender.CauseIndex },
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
	mild.Severity = recommender.Notice
	saving := func(findings ...recommender.Finding) report.Report {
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
		return scan(keep("orders", onDemand, recommender.Finding{
			Kind: recommender.KindPrewarm, Severity: recommender.Risk, Direction: analyzer.Write, Plan: &recommender.PrewarmPlan{Target: target},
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

func TestAppliedMeansThatTheSettingsMatchWhatWasSent(t *testing.T) {
	night := scaling(650)
	night.Read.Schedule = []analyzer.ScheduledAction{{Cron: "cron(55 1 * * ? *)", Min: 6200}, {Cron: "cron(35 2 * * ? *)", Min: 650}}
	duringTheJob, infrequent, warm := night.Clone(), onDemand, onDemand
	duringTheJob.Read.Min, infrequent.Class, warm.Warm.Read = 6200, analyzer.StandardIA, 50_000

	for name, c := range map[string]struct {
		from, advised, now analyzer.Settings
		want               digest.Outcome
	}{
		"exactly":                     {onDemand, scaling(612), scaling(612), digest.Applied},
		"rounded":                     {onDemand, scaling(612), scaling(650), digest.Applied},
		"on-demand":                   {fixed(900), onDemand, onDemand, digest.Applied},
		"class":                       {onDemand, infrequent, infrequent, digest.Applied},
		"warm throughput":             {onDemand, warm, warm, digest.Applied},
		"scanned during the schedule": {onDemand, night, duringTheJob, digest.Applied},
		"a small step":                {fixed(100), fixed(115), fixed(115), digest.Applied},
		"untouched":                   {onDemand, scaling(612), onDemand, digest.NoLongerNeeded},
		"not warmed":                  {onDemand, warm, onDemand, digest.NoLongerNeeded},
		"a small step not taken":      {fixed(100), fixed(115), fixed(100), digest.NoLongerNeeded},
		"a small step the wrong way":  {fixed(100), fixed(115), fixed(98), digest.NoLongerNeeded},
		"the mode, other capacity":    {onDemand, scaling(612), scaling(2000), digest.NoLongerNeeded},
		"without the schedule":        {onDemand, night, scaling(650), digest.NoLongerNeeded},
	} {
		t.Run(name, func(t *testing.T) {
			r := newReader(t)
			r.gets("orders new", scan(change("orders", c.from, c.advised, 100)))
			r.gets("orders "+string(c.want), scan(keep("orders", c.now)))
			r.gets("nothing", scan(keep("orders", c.now)))
		})
	}
}

func TestAdviceThatFollowsAppliedAdviceIsAnnouncedEvenIfItIsClose(t *testing.T) {
	r := newReader(t)
	r.gets("orders new", scan(change("orders", onDemand, scaling(600), 100)))
	r.gets("orders new, orders applied", scan(change("orders", scaling(600), scaling(750), -10)))
}

func TestARiskOutlivesItsAppliedRemedyUntilItPasses(t *testing.T) {
	r := newReader(t)
	r.gets("orders new", scan(change("orders", fixed(100), fixed(400), -30, hotKey)))
	r.gets("orders applied", scan(keep("orders", fixed(400), hotKey)))
	wantText(t, r.last.Email(), "Still at risk, as reported before: orders.", `Applied: "Raise capacity" for orders.`)
	r.gets("orders risk-passed", scan(keep("orders", fixed(400))))
}

func TestAdviceIsClosedOnlyOnEvidence(t *testing.T) {
	ireland := report.Scope{Account: account, Region: "eu-west-1", Service: analyzer.DynamoDB}
	other := keep("carts", onDemand)
	global := onDemand
	global.Replicas = []analyzer.Replica{{Region: "eu-west-1"}}
	fromIreland := keep("orders", analyzer.Settings{Mode: analyzer.OnDemand, Replicas: []analyzer.Replica{{Region: "us-east-1"}}})
	fromIreland.Region = "eu-west-1"
	here, both := []report.Scope{virginia}, []report.Scope{virginia, ireland}

	for name, c := range map[string]struct {
		next report.Report
		want string
	}{
		"unknown": {report.Report{
			Tables: []table{recommender.CannotTell(analyzer.Table{TableID: id("orders"), Settings: scaling(600)}, "denied")},
			Errors: []report.Failure{{Scope: virginia, Name: "orders", Message: "denied"}}, Scopes: here,
		}, "only the headline"},
		"unread and absent": {report.Report{Errors: []report.Failure{{Scope: virginia, Name: "orders"}}, Scopes: here}, "only the headline"},
		"listing failed":    {report.Report{Errors: []report.Failure{{Scope: virginia}}}, "only the headline"},
		"another region of its account failed": {
			report.Report{Errors: []report.Failure{{Scope: ireland}}, Scopes: here}, "only the headline",
		},
		"a replica's region failed": {
			report.Report{Tables: []table{keep("orders", global)}, Errors: []report.Failure{{Scope: ireland}}, Scopes: here}, "only the headline",
		},
		"skipped":                    {report.Report{Tables: []table{other}, Skipped: []report.Skipped{{TableID: id("orders")}}, Scopes: here}, "nothing"},
		"absent, outside the scopes": {report.Report{Tables: []table{other}, Scopes: []report.Scope{ireland}}, "nothing"},
		"kept, outside the scopes":   {report.Report{Tables: []table{keep("orders", scaling(600))}}, "nothing"},
		"a notice, outside them":     {report.Report{Tables: []table{keep("orders", onDemand, idle)}}, "orders changed"},
		"reported from its replica":  {report.Report{Tables: []table{fromIreland}, Scopes: both}, "nothing"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newReader(t)
			r.gets("orders new", scan(change("orders", onDemand, scaling(600), 100)))
			r.gets(c.want, c.next)
			r.gets("orders applied", scan(keep("orders", scaling(600))))
		})
	}
}

func TestADeletedTableIsGoneNotApplied(t *testing.T) {
	r := newReader(t)
	r.gets("orders new", scan(change("orders", onDemand, scaling(600), 100)))
	r.gets("orders gone", scan(keep("carts", onDemand)))
	wantText(t, r.last.Email(), "Table is gone: orders.")
	r.gets("nothing", scan(keep("carts", onDemand)))
}

func TestAllOpenAdviceSharesOneReminderEveryFourWeeks(t *testing.T) {
	r := newReader(t)
	orders, carts, users := change("orders", onDemand, scaling(600), 100), keep("carts", onDemand, hotKey), change("users", onDemand, scaling(5), 6)
	r.gets("orders new", scan(orders))
	r.gets("carts new", scan(orders, carts))
	wantText(t, r.last.Email(), "Still open and unchanged: advice for 1 table, which would save $100.00 a month.")
	r.gets("nothing", scan(orders, carts))
	r.gets("nothing", scan(orders, carts))
	// A scan that starts a little earlier in the day must not put the reminder off for a week.
	r.now = r.now.Add(-10 * time.Minute)
	r.gets("carts reminder, users new, orders reminder", scan(orders, carts, users))
	wantText(t, r.last.Email(), "orders: Switch to provisioned (open since 4 Jan 2027)", "users: Switch to provisioned (new)")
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
		r.Commitments = []recommender.Commitment{{Region: "us-east-1"}}
		if units > 0 {
			r.Commitments[0].Reserved = []recommender.Purchase{{Years: 1, UpfrontUSD: 150, MonthlySavingUSD: 25.6, Units: analyzer.PerDirection[int]{Write: units}}}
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
