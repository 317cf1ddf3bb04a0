package describe_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/output/describe"
	"tablefit/internal/report"
)

func TestNamesCarryOnlyWhatTellsTablesApart(t *testing.T) {
	orders := analyzer.TableID{Service: analyzer.DynamoDB, Account: "111", Region: "us-east-1", Name: "shop.orders"}
	for want, other := range map[string]analyzer.TableID{
		"shop.orders":                  {Service: analyzer.Keyspaces, Account: "111", Region: "us-east-1", Name: "shop.carts"},
		"shop.orders (DynamoDB)":       {Service: analyzer.Keyspaces, Account: "111", Region: "us-east-1", Name: "shop.orders"},
		"shop.orders (us-east-1)":      {Service: analyzer.DynamoDB, Account: "111", Region: "eu-west-1", Name: "shop.orders"},
		"shop.orders (111)":            {Service: analyzer.DynamoDB, Account: "222", Region: "us-east-1", Name: "shop.orders"},
		"shop.orders (111, us-east-1)": {Service: analyzer.Keyspaces, Account: "222", Region: "eu-west-1", Name: "shop.orders"},
	} {
		names := describe.NamesIn(report.Report{Tables: []advice.Recommendation{{TableID: orders}, {TableID: other}}})
		if got := names.Of(orders); got != want {
			t.Errorf("beside %v: got %q, want %q", other, got, want)
		}
	}
}

func TestHeadlineIsNeverAFalseAllClear(t *testing.T) {
	type tables = []advice.Recommendation
	keep := advice.Recommendation{Verdict: advice.Keep}
	unknown := advice.Recommendation{Verdict: advice.Unknown}
	saves := advice.Recommendation{Verdict: advice.Change, MonthlyUSD: &advice.Costs{Saving: 600.25}}
	pinned := advice.Recommendation{Verdict: advice.Change, MonthlyUSD: &advice.Costs{Saving: -3}}
	risky := pinned
	risky.Findings = []advice.Finding{{Severity: advice.Risk}}
	held, idle, unsure, stuck, accepted := keep, keep, keep, keep, keep
	held.WithheldUSD, idle.Waste, unsure.Confidence = 900, []advice.Waste{{MonthlyUSD: 70}}, advice.Low
	stuck.Findings = []advice.Finding{{Kind: advice.KindScaling, Severity: advice.Notice}}
	accepted.Findings = []advice.Finding{{Severity: advice.Risk, AcceptedUntil: time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)}}
	failed := []report.Failure{{Message: "denied"}}

	for want, r := range map[string]report.Report{
		"No tables found":              {},
		"No tables checked, 1 skipped": {Skipped: []report.Skipped{{}}},
		"2 tables checked, no risks found and no changes advised":                  {Tables: tables{keep, keep}},
		"1 table checked, no risks found, $900.00 a month withheld":                {Tables: tables{held}},
		"1 table checked, no risks found, $70.00 a month of waste":                 {Tables: tables{idle}},
		"1 table checked, no risks found, 1 kept with low confidence":              {Tables: tables{unsure}},
		"1 table checked, no risks found, 1 with a notice":                         {Tables: tables{stuck}},
		"1 table checked, 1 with an accepted risk and no changes advised":          {Tables: tables{accepted}},
		"Scan incomplete: no table could be advised on":                            {Tables: tables{unknown}, Errors: failed},
		"Scan incomplete: 1 error, and only 1 table checked":                       {Tables: tables{keep, unknown}, Errors: failed},
		"Demo, scan incomplete: 1 table at risk, 1 change would add $3.00 a month": {Tables: tables{risky}, Errors: failed, Demo: true},
		"Demo: 1 change would add $3.00 a month":                                   {Tables: tables{pinned}, Demo: true},
		"1 table at risk, 4 changes would save $1,200.50 a month and add $6.00":    {Tables: tables{saves, risky, saves, pinned}},
	} {
		r.Finish()
		if got := describe.Headline(r); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func provisioned(read, write analyzer.Capacity) analyzer.Settings {
	settings := analyzer.Settings{Mode: analyzer.Provisioned}
	settings.Read, settings.Write = read, write
	return settings
}

func TestDiffSaysSharedSettingsOnceAndReadsPerRegion(t *testing.T) {
	current := provisioned(analyzer.Fixed(500), analyzer.Capacity{Min: 1, Max: 100, Target: 70, Units: 20})
	current.Indexes = []analyzer.Index{{Name: "by-user", Throughput: current.Throughput}}
	current.Replicas = []analyzer.Replica{{Region: "eu-west-1", Regional: current.Regional}}
	advised := current.Clone()
	for _, replica := range []string{"", "eu-west-1"} {
		advised.In(replica).Write = analyzer.Capacity{Min: 40, Max: 4000, Target: 62.5}
		advised.In(replica).Warm.Read = 15000
		advised.In(replica).Indexes[0].Write.Units = 90
	}
	advised.Replicas[0].Class = analyzer.StandardIA
	advised.Replicas[0].Indexes[0].Read = analyzer.Fixed(5)

	var got []string
	for _, difference := range describe.Diff(current, advised) {
		got = append(got, difference.String())
	}
	want := []string{
		"Warm read throughput in every region: not reported → 15,000/s",
		"Writes in every region: auto scaling 1–100, target 70% → auto scaling 40–4,000, target 62.5%",
		"Table class in eu-west-1: Standard → Standard-IA",
		"Reads of index by-user in eu-west-1: fixed at 500 → fixed at 5",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestScheduleIsPutInWordsOnlyWhereItCannotBeMisread(t *testing.T) {
	for want, action := range map[string]analyzer.ScheduledAction{
		"minimum 6,200 daily at 01:55 UTC":                       {Cron: "cron(55 1 * * ? *)", Min: 6200},
		"minimum 5 on Mon to Wed and Sat at 00:05 and 12:05 UTC": {Cron: "cron(5 0,12 ? * MON-WED,SAT *)", Min: 5},
		"maximum 9 daily every hour at :00 Europe/Paris":         {Cron: "cron(0 * * * ? *)", Max: 9, Timezone: "Europe/Paris"},
		"minimum 5 on the last day of each month at 23:00 UTC":   {Cron: "cron(0 23 L * ? *)", Min: 5},
		"minimum 5 at cron(0 9 ? * 2 *) UTC":                     {Cron: "cron(0 9 ? * 2 *)", Min: 5},
		"minimum 5 at cron(0 9 * 12 ? *) UTC":                    {Cron: "cron(0 9 * 12 ? *)", Min: 5},
		"minimum 5 daily at 08:00 Asia/Tokyo from 4 Jan 2027 00:00 UTC until 9 Jan 2027 12:30 UTC": {
			Cron: "cron(0 8 * * ? *)", Timezone: "Asia/Tokyo", Min: 5,
			Start: time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC), End: time.Date(2027, 1, 9, 12, 30, 0, 0, time.UTC),
		},
		"minimum 5 and maximum 9 once, on Tue 5 Jan 2027 14:00 UTC": {
			At: time.Date(2027, 1, 5, 15, 0, 0, 0, time.FixedZone("", 3600)), Min: 5, Max: 9,
		},
	} {
		if got := describe.Schedule([]analyzer.ScheduledAction{action}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestActionNamesTheWeightiestChange(t *testing.T) {
	fixed, scaled := analyzer.Fixed(100), analyzer.Capacity{Min: 10, Max: 900, Target: 70}
	scheduled := scaled
	scheduled.Schedule = []analyzer.ScheduledAction{{Cron: "cron(0 1 * * ? *)", Min: 500}}
	warmed, infrequent := provisioned(fixed, scaled), provisioned(fixed, fixed)
	warmed.Warm.Write, infrequent.Class = 9000, analyzer.StandardIA

	for want, advised := range map[string]analyzer.Settings{
		"Switch to on-demand":   {Mode: analyzer.OnDemand},
		"Switch to Standard-IA": infrequent,
		"Prewarm":               warmed,
		"Add a schedule":        provisioned(scaled, scheduled),
		"Turn on auto scaling":  provisioned(analyzer.Fixed(5), scaled),
		"Raise capacity":        provisioned(fixed, analyzer.Fixed(200)),
		"Lower capacity":        provisioned(analyzer.Fixed(5), fixed),
		"Resize capacity":       provisioned(analyzer.Fixed(5), analyzer.Fixed(200)),
	} {
		table := advice.Recommendation{Verdict: advice.Change, Current: provisioned(fixed, fixed), Recommended: advised}
		if got := describe.Action(table); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestATableAtRiskIsNeverLabelledKeep(t *testing.T) {
	for want, finding := range map[string]advice.Finding{
		"Spread a hot key":        {Kind: advice.KindHotKey, Severity: advice.Risk},
		"Raise on-demand maximum": {Kind: advice.KindQuota, Cause: advice.CauseOnDemandMax, Severity: advice.Risk},
		"Review the risk":         {Kind: advice.KindTrend, Severity: advice.Risk},
		"Review idle table":       {Kind: advice.KindIdle, Severity: advice.Notice},
		"Keep":                    {Kind: advice.KindHotKey, Severity: advice.Info},
	} {
		table := advice.Recommendation{Verdict: advice.Keep, Findings: []advice.Finding{finding}}
		if got := describe.Action(table); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestScheduleChangesWithItsDatesButNotWithItsOrder(t *testing.T) {
	up := analyzer.ScheduledAction{Cron: "cron(0 8 * * ? *)", Min: 500}
	down := analyzer.ScheduledAction{Cron: "cron(0 9 * * ? *)", Min: 10}
	ending := up
	ending.End = time.Date(2027, 1, 9, 0, 0, 0, 0, time.UTC)
	with := func(highest int, schedule ...analyzer.ScheduledAction) analyzer.Settings {
		return provisioned(analyzer.Capacity{Min: 10, Max: highest, Target: 70, Schedule: schedule}, analyzer.Fixed(5))
	}
	for want, advised := range map[string]analyzer.Settings{
		"Retune auto scaling": with(2000, down, up), "Change the schedule": with(900, ending, down),
	} {
		table := advice.Recommendation{Verdict: advice.Change, Current: with(900, up, down), Recommended: advised}
		if got := describe.Action(table); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
