package news_test

import (
	"testing"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/delivery/digest"
	"tablefit/internal/report"
)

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
	wantText(t, r.last.Email(), "Still at risk, as reported before: orders.", `Applied: orders. The advice was "Raise capacity".`)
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
			Tables: []table{advice.CannotTell(analyzer.Table{TableID: id("orders"), Settings: scaling(600)}, "denied")},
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

func TestARiskIsNotForgottenWhileItsTableIsSeenInPart(t *testing.T) {
	for want, next := range map[string]table{"nothing": keep("orders", onDemand, hotKey, idle), "orders risk-passed": keep("orders", onDemand, idle)} {
		r := newReader(t)
		r.gets("orders new", scan(keep("orders", onDemand, hotKey)))
		r.gets("orders changed", report.Report{Tables: []table{keep("orders", onDemand, idle)}})
		r.gets(want, scan(next))
	}
}

func TestACommitmentIsNotWithdrawnForAnAccountThatWasNotScanned(t *testing.T) {
	both := scan(keep("orders", onDemand))
	both.Commitments = []advice.Commitment{{
		Region: "us-east-1", Account: "444455556666", SavingsPlan: &advice.SavingsPlan{HourlyUSD: 1, MonthlySavingUSD: 100},
	}}
	r := newReader(t)
	r.gets("us-east-1 new", both)
	r.gets("nothing", scan(keep("orders", onDemand)))
}
