package awssource_test

import (
	"io"
	"slices"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/config"
	"tablefit/internal/pricebook"
	"tablefit/internal/report"
	"tablefit/internal/scan"
	"tablefit/recommender"
	"tablefit/test/fakeaws"
)

// advise runs the whole pipeline on a fake that holds one table.
func advise(t *testing.T, table fakeaws.Table, faults ...fakeaws.Fault) (advice.Recommendation, report.Report) {
	t.Helper()
	fake := start(t, fakeaws.World{}, table)
	for _, fault := range faults {
		fake.Inject(fault)
	}
	result, err := scan.Run(t.Context(), source(fake, config.Source{}), scan.Options{
		Request: recommender.Request{Thresholds: recommender.DefaultThresholds()}, Prices: pricebook.Builtin(), Now: now,
	})
	if err != nil || len(result.Tables) != 1 {
		t.Fatalf("%d tables, %v", len(result.Tables), err)
	}
	return result.Tables[0], result
}

func calledIdle(advised advice.Recommendation) bool {
	return slices.ContainsFunc(advised.Findings, func(f advice.Finding) bool { return f.Kind == "idle" })
}

func TestTableWhoseTrafficIsAllInItsIndexIsNotIdle(t *testing.T) {
	advice, _ := advise(t, withIndex(fakeaws.Simple("orders", nil, nil), analyzer.Index{Name: "by-user"}, reading(fakeaws.Steady(500))))
	if calledIdle(advice) {
		t.Errorf("the findings are %v", advice.Findings)
	}
	near(t, "the on-demand cost", advice.MonthlyUSD.OnDemand, 164.25)
}

func TestOnDemandTablesZeroCapacityIsPricedByItsTraffic(t *testing.T) {
	advice, result := advise(t, fakeaws.Simple("orders", fakeaws.Steady(0), fakeaws.Steady(100)))
	near(t, "the present cost", advice.MonthlyUSD.Current, 164.25)
	// JSON has no NaN, so one anywhere would fail here.
	if err := result.WriteJSON(io.Discard); err != nil || !result.Complete() {
		t.Errorf("%v, with errors %v", err, result.Errors)
	}
}

func TestMetricsThatFailAreUnknownAndNeverIdle(t *testing.T) {
	for cause, fault := range map[string]fakeaws.Fault{
		"cloudwatch:GetMetricData": {Kind: fakeaws.Denied, Operation: "GetMetricData"},
		"InternalError": {Kind: fakeaws.InternalError, Series: func(q fakeaws.Query) bool {
			return q.Metric == "ConsumedWriteCapacityUnits"
		}},
	} {
		advised, result := advise(t, provisioned(fakeaws.Simple("orders", nil, nil), analyzer.Fixed(900), analyzer.Fixed(900)), fault)
		mentions(t, advised.Reason, cause)
		if advised.Verdict != advice.Unknown || calledIdle(advised) || result.Complete() {
			t.Errorf("%s: the verdict is %s, with findings %v and errors %v", cause, advised.Verdict, advised.Findings, result.Errors)
		}
	}
}

func TestGlobalTableKeepsItsModeWhileAReplicaIsUnreadable(t *testing.T) {
	table := replicated(fakeaws.Simple("orders", fakeaws.Steady(2000), fakeaws.Steady(500)), map[string]float64{"eu-west-1": 1000})
	if advice, _ := advise(t, table); advice.Recommended.Mode != analyzer.Provisioned {
		t.Fatalf("with both regions readable: %s", advice.Reason)
	}
	advice, result := advise(t, table, fakeaws.Fault{Kind: fakeaws.Denied, Region: "eu-west-1"})
	if advice.Recommended.Mode != analyzer.OnDemand || result.Complete() {
		t.Errorf("the advice is %s, with errors %v", advice.Recommended.Mode, result.Errors)
	}
}

func TestCapacityIsNotCutOnANewIndexsFirstDay(t *testing.T) {
	late := reading(fakeaws.Steady(5))
	late.Since = end.Add(-20 * time.Hour)
	roomy := capacities{Read: analyzer.Fixed(5000), Write: analyzer.Fixed(5000)}
	advice, _ := advise(t, withIndex(scaled(busy("orders")),
		analyzer.Index{Name: "new", Throughput: analyzer.Throughput{PerDirection: roomy}}, late))
	if advised := advice.Recommended; advised.Mode == analyzer.Provisioned && advised.Indexes[0].Read.Min < 5000 {
		t.Errorf("the index is cut to %+v: %s", advised.Indexes[0].Read, advice.Reason)
	}
}

func TestShortJobWeeksAgoIsNotThrottledByTheAdvice(t *testing.T) {
	if advised, _ := advise(t, withJobs()); advised.Verdict != advice.Change {
		t.Fatalf("without the job, the verdict is %s", advised.Verdict)
	}
	advised, _ := advise(t, withJobs(20, 50))
	// Burst credit of 300 seconds can at most double what a capacity serves for five minutes.
	if advised.Verdict == advice.Change && advised.Recommended.Write.Min < 4000 {
		t.Errorf("advised %+v", advised.Recommended.Write)
	}
}

func TestUnreadTagsBarACutAndLeaveTheScanIncomplete(t *testing.T) {
	table := provisioned(busy("orders"), analyzer.Fixed(5000), analyzer.Fixed(5000))
	if advised, _ := advise(t, table); advised.Saving() <= 0 {
		t.Fatalf("with its tags, the saving is %v", advised.Saving())
	}
	advised, result := advise(t, table, fakeaws.Fault{Kind: fakeaws.Denied, Operation: "ListTagsOfResource"},
		fakeaws.Fault{Kind: fakeaws.Denied, Operation: "GetResources"})
	if advised.Verdict != advice.Keep || len(result.Errors) != 1 {
		t.Errorf("the verdict is %s, with errors %v", advised.Verdict, result.Errors)
	}
}

func TestSaleThatHasYetToStartIsKeptWithItsDates(t *testing.T) {
	sale := analyzer.ScheduledAction{
		Name: "sale", Cron: "cron(0 8 * * ? *)", Start: end.Add(3 * day), End: end.Add(8 * day), Min: 20_000, Max: 40_000,
	}
	table := scaled(busy("orders"))
	table.Settings.Read.Schedule = []analyzer.ScheduledAction{sale}
	advised, _ := advise(t, table)
	if advised.Verdict != advice.Keep && !slices.ContainsFunc(advised.Recommended.Read.Schedule, sale.Equal) {
		t.Errorf("the verdict is %s, with reads of %+v", advised.Verdict, advised.Recommended.Read)
	}
}
