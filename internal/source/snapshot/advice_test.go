package snapshot

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/pricebook"
	"tablefit/internal/report"
	"tablefit/internal/scan"
	"tablefit/internal/source/demo"
	"tablefit/recommender"
)

func advise(ctx context.Context, source scan.Source) (report.Report, error) {
	return scan.Run(ctx, source, scan.Options{
		Request: recommender.Request{Thresholds: recommender.DefaultThresholds()}, Prices: pricebook.Builtin(), Now: march2(10, 30),
	})
}

func mustAdvise(t *testing.T, source scan.Source) report.Report {
	t.Helper()
	advice, err := advise(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	return advice
}

// decision is a table's advice without any name.
type decision struct {
	Verdict  advice.Verdict
	Costs    *advice.Costs
	Findings int
}

func decisions(advice report.Report) []decision {
	var all []decision
	for _, table := range advice.Tables {
		all = append(all, decision{table.Verdict, table.MonthlyUSD, len(table.Findings)})
	}
	slices.SortFunc(all, func(a, b decision) int { return int(100 * (a.Costs.Current - b.Costs.Current)) })
	return all
}

func TestSnapshotGivesTheSameAdvice(t *testing.T) {
	var fleet contents
	if err := demo.Fleet(march2(10, 30)).Observe(t.Context(), &fleet); err != nil {
		t.Fatal(err)
	}
	// The search takes too long for the whole fleet. These tables have the most names.
	fleet.Tables = slices.DeleteFunc(fleet.Tables,
		func(table analyzer.Observation) bool { return len(table.Traffic) == 1 })
	var plain, anonymous bytes.Buffer
	live := mustAdvise(t, Recording{To: &plain, Source: Recording{To: &anonymous, Anonymize: true, Source: &fleet}})
	replayed := func(file bytes.Buffer) report.Report {
		replay, err := open(file.Bytes())
		if err != nil {
			t.Fatal(err)
		}
		return mustAdvise(t, replay)
	}
	if live.Totals.Tables == 0 || live.Totals.Unknown > 0 {
		t.Fatal("the fleet has no advice to compare")
	}
	if diff := cmp.Diff(live, replayed(plain)); diff != "" {
		t.Errorf("(-live +replayed):\n%s", diff)
	}
	if diff := cmp.Diff(decisions(live), decisions(replayed(anonymous))); diff != "" {
		t.Errorf("(-live +anonymous):\n%s", diff)
	}
}

// FuzzReplay changes the unpacked content, since gzip's checksum would catch anything else.
func FuzzReplay(f *testing.F) {
	text := unpack(f, stored(f, 1))
	f.Add(text)
	// Without its obstacles, the first table gets as far as the search.
	const traffic = `"read":{"consumed":{"start":"2026-02-20T00:00:00Z","step":86400000000000,"values":[90,90,80,900,70,80,90,80,70,60]}}`
	f.Add(strings.NewReplacer(`"updating":true,`, "", `"vector_index":true,`, "",
		`"failure":"denied"`, traffic, `"failure":"no answer for by-customer"`, traffic).Replace(text))
	f.Fuzz(func(t *testing.T, text string) {
		replay, err := open(pack(text))
		if err != nil {
			return
		}
		if advice, err := advise(t.Context(), replay); err == nil {
			if err := advice.WriteJSON(&bytes.Buffer{}); err != nil {
				t.Errorf("a snapshot that passed its checks gave no report: %v", err)
			}
		}
	})
}

func TestStoredPricesAreRestoredUnlessImplausible(t *testing.T) {
	header, rest, _ := strings.Cut(unpack(t, stored(t, 1)), "\n")
	restore := func(rate string) (*pricebook.Book, error) {
		replay, err := open(pack(header + `
{"prices":{"service":"dynamodb","region":"us-east-1","date":"2026-03-01","rates":{"wru":` + rate + "}}}\n" + rest))
		if err != nil {
			t.Fatal(err)
		}
		replay.Prices = pricebook.Builtin()
		return replay.Prices, replay.Observe(t.Context(), &contents{})
	}
	book, err := restore("5e-7")
	if err != nil {
		t.Fatal(err)
	}
	if prices, err := book.Prices(analyzer.DynamoDB, "us-east-1", analyzer.Standard); err != nil ||
		prices.RequestUnit.Write != 5e-7 || prices.Source.Date != "2026-03-01" {
		t.Errorf("got %+v, %v", prices, err)
	}
	if _, err := restore("-1"); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a negative price gave %v", err)
	}
}

type owning advice.AccountPlans

func (o owning) Observe(_ context.Context, sink scan.Sink) error {
	sink.Own(advice.AccountPlans(o))
	return nil
}

func TestOwnedPlansSurviveASnapshotWithoutTheirAccount(t *testing.T) {
	plans := []advice.OwnedPlan{{HourlyUSD: 2.5, End: march2(0, 0).AddDate(0, 6, 0)}}
	var file bytes.Buffer
	mustAdvise(t, Recording{Source: owning{Account: "444455556666", Plans: plans}, To: &file, Anonymize: true})
	replay, err := open(file.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	want := []advice.AccountPlans{{Account: "000000000001", Plans: plans}}
	if diff := cmp.Diff(want, mustAdvise(t, replay).SavingsPlans); diff != "" {
		t.Error(diff)
	}
}

func TestSnapshotKeepsTheHistoryBeforeTheWindow(t *testing.T) {
	var live contents
	var file bytes.Buffer
	if err := (Recording{To: &file, Source: demo.Fleet(march2(10, 30))}).Observe(t.Context(), &live); err != nil {
		t.Fatal(err)
	}
	replay, err := open(file.Bytes())
	var saved contents
	if err != nil || replay.Observe(t.Context(), &saved) != nil || len(saved.Tables) != len(live.Tables) {
		t.Fatalf("%d of %d tables came back: %v", len(saved.Tables), len(live.Tables), err)
	}
	for _, got := range saved.Tables {
		i := slices.IndexFunc(live.Tables, func(o analyzer.Observation) bool { return o.Table.TableID == got.Table.TableID })
		want := live.Tables[i].Traffic[0].Write
		if diff := cmp.Diff(want, got.Traffic[0].Write, cmp.Comparer(slices.Equal[[]float64])); diff != "" || want.Details == nil {
			t.Errorf("%s has %d details: %.2000s", got.Table.Name, len(want.Details), diff)
		}
	}
}
