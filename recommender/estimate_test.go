package recommender_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tablefit/analyzer"
	"tablefit/internal/pricebook"
	"tablefit/recommender"
	"tablefit/recommender/estimate"
)

func estimated(t *testing.T, workload estimate.Workload) estimate.Estimation {
	t.Helper()
	workload.Region = "us-east-1"
	estimation, err := estimate.Of(workload, recommender.DefaultThresholds(), pricebook.Builtin())
	if err != nil {
		t.Fatal(err)
	}
	return estimation
}

func TestEstimateAgreesWithWhatSixUnitsCarry(t *testing.T) {
	for _, workload := range []estimate.Workload{
		{ItemBytes: 24 * 1024, Reads: 1, Consistency: "strong"},
		{ItemBytes: 48 * 1024, Reads: 1, Consistency: "eventual"},
		{ItemBytes: 48 * 1024, Reads: 1},
		{ItemBytes: 12 * 1024, Reads: 1, Consistency: "Transactional"},
		{ItemBytes: 1024, Writes: 6},
		{ItemBytes: 1024, Writes: 3, TransactionalWrites: true},
		{Service: analyzer.Keyspaces, ItemBytes: 4096, Reads: 6, Consistency: "LOCAL_QUORUM"},
		{Service: analyzer.Keyspaces, ItemBytes: 4096, Reads: 12, Consistency: "local-one"},
		{Service: analyzer.Keyspaces, ItemBytes: 1024, Writes: 6, TransactionalWrites: true},
	} {
		if e := estimated(t, workload); e.ReadUnits+e.WriteUnits != 6 {
			t.Errorf("%+v needs %v and %v units, want 6", workload, e.ReadUnits, e.WriteUnits)
		}
	}
}

func TestEstimateUsesTodaysPricesInBothServices(t *testing.T) {
	for _, service := range []analyzer.Service{analyzer.DynamoDB, analyzer.Keyspaces} {
		e := estimated(t, estimate.Workload{Service: service, ItemBytes: 900, Writes: 100})
		// A WCU is $0.4745 a month and the obligatory RCU $0.0949. At 70% there are 143 WCU and 8 alarms.
		want := estimate.EstimatedCosts{OnDemand: 164.25, Provisioned: 47.54, ProvisionedWithHeadroom: 68.75}
		if e.MonthlyUSD != want || e.BreakEvenUtilisation != 0.2889 {
			t.Errorf("%s: %+v, break-even %v", service, e.MonthlyUSD, e.BreakEvenUtilisation)
		}
		document, err := json.Marshal(e)
		if err != nil || !strings.Contains(string(document), `"read_units":0,"write_units":100,`) {
			t.Errorf("%v: %s", err, document)
		}
	}
}

func TestEstimateDoesNotRoundFloatErrorUpToAUnit(t *testing.T) {
	if e := estimated(t, estimate.Workload{ItemBytes: 100 * 1024, Writes: 1.1}); e.WriteUnits != 110 || e.Capacity.Write != 110 {
		t.Errorf("%v units, capacity %d; want 110", e.WriteUnits, e.Capacity.Write)
	}
}

func TestNewTableStartsProvisionedOnlyOnSteadyLoadThatPays(t *testing.T) {
	for _, service := range []analyzer.Service{analyzer.DynamoDB, analyzer.Keyspaces} {
		for workload, want := range map[estimate.Workload]analyzer.Mode{
			{Writes: 100}:               analyzer.OnDemand,
			{Writes: 100, Steady: true}: analyzer.Provisioned,
			{Writes: 1, Steady: true}:   analyzer.OnDemand,
		} {
			workload.Service, workload.ItemBytes = service, 1024
			if e := estimated(t, workload); e.StartingMode != want {
				t.Errorf("%+v starts %s: %s", workload, e.StartingMode, e.Reason)
			}
		}
	}
}

func TestEstimateWarnsOnlyPastWhatANewTableServesAndQuotasComeFirst(t *testing.T) {
	for _, service := range []analyzer.Service{analyzer.DynamoDB, analyzer.Keyspaces} {
		for workload, want := range map[estimate.Workload][]string{
			{Reads: 24_000, Writes: 4_000}: nil,
			{Reads: 24_002, Writes: 4_000}: {"read prewarm "},
			{Writes: 4_001}:                {"write prewarm "},
			{Writes: 90_000}:               {"write quota table-quota", "write prewarm "},
			{Writes: 60_000, Steady: true}: {"write quota table-quota", "write quota account-quota"},
			{Writes: 5_000, Steady: true}:  nil,
		} {
			workload.Service, workload.ItemBytes = service, 1024
			e := estimated(t, workload)
			var got []string
			for _, finding := range e.Findings {
				got = append(got, fmt.Sprintf("%s %s %s", finding.Direction, finding.Kind, finding.Cause))
			}
			if diff := cmp.Diff(want, got); diff != "" || e.NeedsPrewarm != strings.Contains(fmt.Sprint(want), "prewarm") {
				t.Errorf("%+v: needs prewarming %v\n%s", workload, e.NeedsPrewarm, diff)
			}
		}
	}
}

func TestEstimatePricesPrewarmingOnTheIncreaseAlone(t *testing.T) {
	// 36,000 more units at $0.00065, or four doublings from 4,000.
	remedy := estimated(t, estimate.Workload{ItemBytes: 1024, Writes: 40_000}).Findings[0].Remedy
	if !strings.Contains(remedy, "estimated $23.40") || !strings.Contains(remedy, "120 minutes") {
		t.Error(remedy)
	}
}

func TestImpossibleWorkloadIsRefused(t *testing.T) {
	for want, workload := range map[string]estimate.Workload{
		"the most is 400 KB":                   {ItemBytes: 401 * 1024, Reads: 1},
		"the most is 1 MB":                     {Service: analyzer.Keyspaces, ItemBytes: 1025 * 1024, Reads: 1},
		`DynamoDB has no consistency "local-o`: {ItemBytes: 1, Reads: 1, Consistency: "local-one"},
		"use local-one or local-quorum":        {Service: analyzer.Keyspaces, ItemBytes: 1, Reads: 1, Consistency: "strong"},
		"dynamodb or keyspaces":                {Service: "redis", ItemBytes: 1, Reads: 1},
		"-1 reads a second":                    {ItemBytes: 1, Reads: -1},
		"NaN writes a second":                  {ItemBytes: 1, Writes: math.NaN()},
		"+Inf reads a second":                  {ItemBytes: 1, Reads: math.Inf(1)},
		"0 bytes cannot be written":            {Writes: 1},
		"prices-file":                          {ItemBytes: 1, Reads: 1, Region: "xx-north-9"},
	} {
		if _, err := estimate.Of(workload, recommender.DefaultThresholds(), pricebook.Builtin()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want it to say %q", err, want)
		}
	}
}
