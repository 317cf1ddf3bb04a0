package news_test

import (
	"strings"
	"testing"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/delivery/digest"
	"tablefit/internal/delivery/news"
)

func tooNew(name string, dollars float64) table {
	held := keep(name, fixed(40_000))
	held.WithheldUSD, held.Hold = dollars, &advice.Hold{Title: "Too new to judge", Reason: "It is early.", Until: monday.Add(5 * day)}
	return held
}

func TestWithheldMoneyIsNewsOnceAndAgainIfItDoubles(t *testing.T) {
	r := newReader(t)
	r.gets("only the headline", scan(keep("fine", onDemand)))
	r.gets("large new, small new", scan(tooNew("small", 100), tooNew("large", 22_000)))
	wantText(t, r.last.Subject(), "$22,100.00 a month withheld")
	wantText(t, r.last.Email(), "WITHHELD FOR NOW\n• Too new to judge, 2 tables, $22,100.00 a month, until 9 Jan 2027: large and small.\n\n2 tables")
	// A hold asks nothing of the owner, so not even the fourth week has a reminder.
	for range 5 {
		r.gets("nothing", scan(tooNew("small", 190), tooNew("large", 22_000)))
	}
	r.gets("small changed", scan(tooNew("small", 210), tooNew("large", 22_000)))
}

func TestWasteIsNewsOnceAndIsNoSaving(t *testing.T) {
	r := newReader(t)
	r.gets("only the headline", scan(keep("old", onDemand)))
	r.gets("old new", scan(keep("old", onDemand, idle)))
	wantText(t, r.last.Email(), "Advised: $0.00.", "• No traffic for 63 days, $80.00 a month: old.")
	r.gets("nothing", scan(keep("old", onDemand, idle)))
}

func TestAnAcceptedRiskNeitherLeadsNorIsSaidToHavePassed(t *testing.T) {
	accepted := hotKey
	accepted.AcceptedUntil = monday.Add(56 * day)
	first := news.Everything(finished(scan(keep("hot", onDemand, accepted))))
	wantText(t, first.Email(), "At risk: 0 tables.", "• Risk accepted until 1 Mar 2027: hot. One key takes most writes.")
	if first.Severity == digest.Risk || strings.Contains(first.Email(), "RISKS") {
		t.Error(first.Email())
	}
	r := newReader(t)
	r.gets("hot new", scan(keep("hot", onDemand, hotKey)))
	for range 5 {
		r.gets("nothing", scan(keep("hot", onDemand, accepted)))
	}
	r.gets("hot changed", scan(keep("hot", onDemand, hotKey)))
}

func TestADigestSaysWhenAChangeWaitsForAnotherTeam(t *testing.T) {
	first, own, waiting := change("logs", fixed(900), onDemand, 50), change("carts", fixed(900), fixed(700), 9), change("orders", onDemand, scaling(600), 100)
	first.Group, own.Group, waiting.Group = "platform", "checkout", "checkout"
	waiting.After = []*analyzer.TableID{&own.TableID, &first.TableID}
	r := newReader(t)
	r.group = "checkout"
	r.send(scan(first, own, waiting))
	wantText(t, r.last.Email(), "• Switch to provisioned, $100.00 a month (must wait for a change by platform): orders.")
}

func TestNoSmallSavingIsSpeltOutOverALargeOneAndNoOtherRowHidesThousands(t *testing.T) {
	email := news.Everything(finished(scan(change("a", onDemand, scaling(600), 1400), change("b", onDemand, scaling(600), 20),
		change("small", fixed(900), fixed(700), 8)))).Email()
	wantText(t, email, "• Lower capacity, $8.00 a month: small.\n")
	_, savings, _ := strings.Cut(news.Everything(finished(mixedFleet(4, 2500))).Email(), "SAVINGS\n")
	if savings, _, _ = strings.Cut(savings, "\n\n"); savings == "" || strings.Contains(savings, "Other") {
		t.Error(savings)
	}
}

func TestAPolicyThatIsPutAgainHasOneLineWithItsSaving(t *testing.T) {
	again := scaling(5)
	again.Read.PutAgain = true
	email := news.Everything(finished(scan(change("orders", scaling(5), again, 1300, stuck)))).Email()
	wantText(t, email, "• Put scaling policy again, $1,300.00 a month: orders.", "target 70%, with its policy put again.")
	if strings.Contains(email, "Repair") {
		t.Error(email)
	}
}

func TestAPolicyThatIsPutAgainIsAppliedOnceItActs(t *testing.T) {
	again, stalled := scaling(5), stuck
	again.Read.PutAgain, stalled.Part, stalled.Direction = true, analyzer.Part{}, analyzer.Read
	r := newReader(t)
	r.gets("orders new", scan(change("orders", scaling(5), again, 1300, stalled)))
	r.gets("nothing", scan(change("orders", scaling(5), again, 1300, stalled)))
	r.gets("orders applied", scan(keep("orders", scaling(5))))
}

func TestWasteThatIsNoNewsStillAddsUpToItsFigure(t *testing.T) {
	large, small := change("large", fixed(900), onDemand, 100), keep("small", onDemand)
	large.Waste = []advice.Waste{{Kind: advice.IdleTable, MonthlyUSD: 200, Days: 40}}
	small.Waste = []advice.Waste{{Kind: advice.IdleTable, MonthlyUSD: 4, Days: 40}}
	wantText(t, news.Everything(finished(scan(large, small))).Email(),
		"Waste: $204.00.", "$200.00 a month: large.\n• The other $4.00 a month is in the full report.")
}
