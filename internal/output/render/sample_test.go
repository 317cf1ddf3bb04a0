package render_test

import (
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/config/owner"
	"tablefit/internal/output/render"
	"tablefit/internal/report"
)

// The reports here are built by hand, so that tuning the advice changes no test.

var now = time.Date(2027, 1, 4, 6, 0, 0, 0, time.UTC)

func written(t testing.TB, format render.Format, r report.Report, options render.Options) string {
	t.Helper()
	var out strings.Builder
	if err := render.Write(&out, format, r, options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func reportOf(tables ...advice.Recommendation) report.Report {
	r := report.Report{GeneratedAt: now, Tables: tables, Prices: []advice.PriceSource{{Name: "built-in list prices", Date: "2026-11-25"}}}
	r.Finish()
	return r
}

// sample has one of everything that a report can hold.
func sample() report.Report {
	unreadable := advice.CannotTell(analyzer.Table{TableID: idOf("audit-log")}, "The metrics query was denied.")
	r := reportOf(saving("orders"), throttled("payments"), launch("tickets"), kept("sessions"), unreadable)
	r.Demo = true
	r.Errors = []report.Failure{
		{Scope: report.Scope{Account: "111122223333", Region: "us-east-1", Service: analyzer.DynamoDB}, Name: "audit-log", Message: unreadable.Reason},
		{Scope: report.Scope{Region: "eu-west-1", Service: analyzer.Keyspaces}, Message: "Listing was denied."},
	}
	r.Skipped = []report.Skipped{{TableID: idOf("scratch"), Reason: owner.OptedOut}}
	r.Notes = []string{"A peak in the past was ignored."}
	r.Metering = report.Metering{}.Plus(report.Metering{Calls: 12, Metrics: 3000, Points: 450_000})
	r.Commitments = []advice.Commitment{{
		Region: "us-east-1", Summary: "Reserving 600 read units pays in us-east-1.", Tables: 4, TablesLeftOut: 1, HistoryDays: 400, Partial: true,
		Reserved: []advice.Purchase{{
			Years: 1, Units: analyzer.PerDirection[int]{Read: 600, Write: 200}, UpfrontUSD: 480, MonthlyFeeUSD: 29.64,
			MonthlySavingUSD: 82.2, PaybackMonths: 3.9, PlanOnTop: &advice.SavingsPlan{HourlyUSD: 0.05, MonthlySavingUSD: 5},
		}},
		SavingsPlan: &advice.SavingsPlan{HourlyUSD: 0.2, MonthlySavingUSD: 19.9},
		Owned:       analyzer.PerDirection[int]{Read: 100},
	}}
	r.Finish()
	return r
}

// largeFleet is the worst case for size: every table has advice and charts.
func largeFleet(tables int) report.Report {
	all := make([]advice.Recommendation, tables)
	for i := range all {
		all[i] = saving(fmt.Sprintf("table-%04d", i+1))
		all[i].MonthlyUSD.Saving = float64(tables - i)
	}
	return reportOf(all...)
}

func idOf(name string) analyzer.TableID {
	return analyzer.TableID{Service: analyzer.DynamoDB, Account: "111122223333", Region: "us-east-1", Name: name}
}

func settings(mode analyzer.Mode, read, write analyzer.Capacity) analyzer.Settings {
	s := analyzer.Settings{Mode: mode}
	s.Class, s.Read, s.Write = analyzer.Standard, read, write
	return s
}

func kept(name string) advice.Recommendation {
	onDemand := settings(analyzer.OnDemand, analyzer.Capacity{}, analyzer.Capacity{})
	return advice.Recommendation{
		TableID: idOf(name), Verdict: advice.Keep, Reason: "Its traffic is too spiky to provision.", Confidence: advice.High,
		Window: advice.Window{Start: now.Add(-14 * analyzer.Day), End: now, ResolutionSeconds: 60},
		Stats: analyzer.PerDirection[*analyzer.Stats]{Read: &analyzer.Stats{
			Mean: 594, P50: 500, P90: 521, P95: 529, P99: 4998, Peak: 5410, PeakAt: now.Add(-4 * time.Hour), PeakToMean: 9.1,
			SteepestRise: 4900, WeeklyTrend: new(-0.12), ThrottleEvents: new(0.0),
		}},
		Current: onDemand, Recommended: onDemand.Clone(),
		MonthlyUSD: &advice.Costs{Current: 31, Recommended: 31, OnDemand: 31, CurrentTimeWeighted: 31, RecommendedTimeWeighted: 31},
		Evidence:   &advice.Evidence{}, Findings: []advice.Finding{},
	}
}

func saving(name string) advice.Recommendation {
	table := kept(name)
	table.Verdict, table.Motive = advice.Change, advice.ForSaving
	table.Reason = "Traffic is steady but for a nightly job, which a schedule covers."
	table.Recommended = settings(analyzer.Provisioned, analyzer.Capacity{
		Min: 650, Max: 40_000, Target: 85, Units: 650,
		Schedule: []analyzer.ScheduledAction{{Cron: "cron(55 1 * * ? *)", Min: 6200}, {Cron: "cron(35 2 * * ? *)", Min: 650}},
	}, analyzer.Fixed(40))
	table.MonthlyUSD = &advice.Costs{
		Current: 244.33, Recommended: 124.62, OnDemand: 244.33, CurrentTimeWeighted: 244.33, RecommendedTimeWeighted: 98.1, Saving: 119.71,
	}
	table.Evidence = &advice.Evidence{
		Bounds:   []string{"A lower read minimum fails a sudden rise by half."},
		Rejected: []advice.Option{{Name: "Minimum 1, target 70%", MonthlyUSD: 110, Refused: 0.07, Why: "It throttles the nightly job."}},
	}
	table.Tradeoff = &advice.Tradeoff{
		Posture: advice.Balanced, OtherPosture: advice.Cautious, OtherMode: analyzer.Provisioned, OtherUSD: 151.2,
		AbsorbsRise: 2.2, MaximumUSD: 3815.38,
	}
	table.Summary.Charts = []advice.Chart{chartOf(name, analyzer.Read), chartOf(name, analyzer.Write)}
	return table
}

func throttled(name string) advice.Recommendation {
	table := kept(name)
	table.Verdict, table.Motive, table.Confidence = advice.Change, advice.ForSafety, advice.Medium
	table.Reason, table.Window.ResolutionSeconds = "Its fixed capacity is below its peaks.", 300
	table.Current = settings(analyzer.Provisioned, analyzer.Fixed(500), analyzer.Fixed(40))
	table.Recommended = settings(analyzer.Provisioned, analyzer.Fixed(900), analyzer.Fixed(40))
	table.MonthlyUSD = &advice.Costs{
		Current: 66.43, Recommended: 104.39, OnDemand: 240, CurrentTimeWeighted: 66.43, RecommendedTimeWeighted: 104.39, Recorded: 66.43, Saving: -37.96,
	}
	table.Evidence = &advice.Evidence{CurrentRefused: 0.072}
	table.Findings = []advice.Finding{{
		Kind: advice.KindThrottling, Severity: advice.Risk, Direction: analyzer.Read, Cause: advice.CauseCapacity,
		Summary: "Reads were throttled 8,200 times.", Remedy: "Raise read capacity.",
	}}
	table.Summary.Charts = []advice.Chart{chartOf(name, analyzer.Read)}
	return table
}

func launch(name string) advice.Recommendation {
	table, peak := kept(name), now.Add(3*analyzer.Day)
	table.Verdict, table.Motive, table.Reason = advice.Change, advice.ForSafety, "A sale is coming."
	table.Peak = &advice.Readiness{At: peak, Until: peak.Add(analyzer.Day), NeedsPreparing: true}
	table.Current.Warm.Write, table.Recommended.Warm.Write = 4000, 16_000
	table.Findings = []advice.Finding{{
		Kind: advice.KindPrewarm, Severity: advice.Risk, Direction: analyzer.Write,
		Summary: "The sale needs 16,000 writes a second, and the table serves 4,000 at once.",
		Plan: &advice.PrewarmPlan{
			ServesAtOnce: 4000, Target: 16_000, PeakAt: peak,
			Warm:      advice.Way{OneOffUSD: 7.8, LeadMinutes: 1440, StartBy: peak.Add(-analyzer.Day)},
			Ramp:      advice.Way{OneOffUSD: 13.5, LeadMinutes: 60, StartBy: peak.Add(-time.Hour)},
			RoundTrip: advice.Way{OneOffUSD: 10.4, LeadMinutes: 90, StartBy: peak.Add(-90 * time.Minute)},
			Timetable: []advice.RampStep{{MinutesBefore: 60, Rate: 4000}, {MinutesBefore: 30, Rate: 8000}},
		},
	}}
	return table
}

// chartOf is 14 days of a noisy daily cycle by the hour, and the hour around its peak. No two are alike.
func chartOf(name string, direction analyzer.Direction) advice.Chart {
	noise := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(name))), uint64(len(direction))))
	series := func(start time.Time, step time.Duration, steps int) (plot advice.Plot, rates analyzer.Series) {
		rates = analyzer.Series{Start: start, Step: step}
		for i := range steps {
			rates.Values = append(rates.Values, 400+200*math.Sin(float64(i)*math.Pi*step.Hours()/12)+80*noise.Float64())
		}
		advised := rates.Scaled(1.3)
		for i, units := range advised.Values {
			advised.Values[i] = max(550, units)
		}
		return advice.Plot{Consumed: advice.TraceOfRates(rates), Recommended: advice.TraceOfCounts(advised)}, rates
	}
	whole, rates := series(now.Add(-2*analyzer.Week), time.Hour, 14*24)
	closeUp, _ := series(now.Add(-270*time.Minute), time.Minute, 61)
	return advice.Chart{
		Direction: direction, Resolution: time.Minute, Peak: rates.Peak(), PeakAt: now.Add(-4 * time.Hour),
		Plots: []advice.Plot{whole, closeUp}, Heat: advice.TraceOfRates(rates.Between(rates.Start, rates.Time(7*24))),
	}
}

// hostile puts the same text wherever a report carries text from outside.
func hostile(text string) report.Report {
	table := throttled(text)
	table.Reason, table.Findings[0].Summary = text, text
	table.Current.Indexes = []analyzer.Index{{Name: text, Throughput: table.Current.Throughput}}
	table.Recommended.Indexes = []analyzer.Index{{Name: text, Throughput: table.Recommended.Throughput}}
	table.Parts = []advice.PartStats{{Part: analyzer.Part{Index: text}, Stats: table.Stats}}
	table.Evidence.Rejected, table.Evidence.Bounds = []advice.Option{{Name: advice.OptionName(text), Why: text}}, []string{text}
	table.Summary.Charts[0].Index = text
	table.Group = text
	r := reportOf(table, snoozed("plain", text))
	r.GroupBy = text
	r.Errors = []report.Failure{{Name: text, Message: text}}
	r.Skipped = []report.Skipped{{TableID: idOf(text), Reason: text}}
	r.Notes, r.Prices[0].Name = []string{text}, text
	r.Commitments = []advice.Commitment{{Region: text, Summary: text}}
	r.Finish()
	return r
}
