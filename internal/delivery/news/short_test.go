package news_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/delivery/news"
	"tablefit/internal/report"
)

var stuck = advice.Finding{
	Kind: advice.KindScaling, Severity: advice.Notice, Summary: "Its policy is not acting.",
}

// mixedFleet has every kind of advice, with findings as long as real ones. The same seed gives
// the same first tables at any size.
func mixedFleet(seed uint64, size int) report.Report {
	random, r := rand.New(rand.NewPCG(seed, 0)), scan()
	wordy, infrequent := hotKey, onDemand
	wordy.Summary, wordy.Remedy = strings.Repeat("It was throttled. ", 10), strings.Repeat("Spread the key. ", 8)
	infrequent.Class = analyzer.StandardIA
	moves := [][2]analyzer.Settings{
		{onDemand, scaling(600)}, {fixed(900), onDemand}, {fixed(900), fixed(700)}, {fixed(900), scaling(600)},
		{scaling(900), scaling(600)}, {scaling(900), fixed(600)}, {onDemand, infrequent}, {fixed(100), fixed(400)},
	}
	findings := [][]advice.Finding{nil, nil, nil, nil, {wordy}, {idle}, {stuck}}
	for i := range size {
		name, found := fmt.Sprint("table-", i), findings[random.IntN(len(findings))]
		if move := moves[random.IntN(len(moves))]; random.IntN(3) > 0 {
			r.Tables = append(r.Tables, change(name, move[0], move[1], float64(random.IntN(90_000)-9_000)/100, found...))
		} else {
			r.Tables = append(r.Tables, keep(name, onDemand, found...))
		}
	}
	for i := range int(seed % 5) {
		r.Notes = append(r.Notes, fmt.Sprint(i, strings.Repeat(" A note.", 20)))
		r.Errors = append(r.Errors, report.Failure{Scope: virginia, Name: "x", Message: fmt.Sprint(i, strings.Repeat(" denied", 60))})
		r.Commitments = append(r.Commitments, advice.Commitment{
			Region: fmt.Sprint("region-", i), SavingsPlan: &advice.SavingsPlan{HourlyUSD: 1, MonthlySavingUSD: 100},
		})
	}
	return r
}

// sumIn adds up what a pattern captures in one section of an email, with dollars as cents.
func sumIn(email, title, pattern string) (sum int) {
	_, section, _ := strings.Cut(email, "\n"+title+"\n")
	section, _, _ = strings.Cut(section, "\n\n")
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(section, -1) {
		number, _ := strconv.Atoi(strings.NewReplacer(",", "", ".", "").Replace(match[1]))
		sum += number
	}
	return sum
}

func TestAnyFleetIsReadInHalfAMinuteAndItsRowsAddUpToTheHeadline(t *testing.T) {
	for seed := range uint64(15) {
		r := newReader(t)
		// Each fleet holds the one before it, so the later digests have advice that is still open.
		for _, size := range []int{3, 14, 300} {
			r.send(mixedFleet(seed, size))
			email := r.last.Email()
			if words := len(strings.Fields(email)); words > 300 {
				t.Errorf("seed %d: %d words:\n%s", seed, words, email)
			}
			if got := sumIn(email, "SAVINGS", `\$([\d,.]+) a month`); float64(got)/100 != r.last.Totals.SavingUSD {
				t.Errorf("seed %d: the savings add up to %d cents:\n%s", seed, got, email)
			}
		}
	}
}

func TestLikeItemsShareOneLineAndARiskIsNeverKept(t *testing.T) {
	r := scan(keep("hot", onDemand, hotKey), change("tight", onDemand, scaling(600), 7, hotKey))
	for i := range 298 {
		if name := fmt.Sprintf("t%03d", i); i < 42 {
			r.Tables = append(r.Tables, change(name, fixed(900), onDemand, 20.01))
		} else {
			r.Tables = append(r.Tables, keep(name, onDemand))
		}
	}
	wantText(t, news.Everything(finished(r)).Email(),
		"2 tables at risk, 43 changes would save $847.42 a month.",
		"SAVINGS\n• Switch to on-demand, 42 tables, $840.42 a month: t000, t001, t002, t003, t004 and 37 more.\n"+
			"• Changes listed under risks, $7.00 a month: tight.\n",
		"At risk: 2 tables.", `No full report was stored`, `"tablefit scan --details"`)
}

func TestAPolicyThatIsNotActingHasALineWhateverElseIsAdvised(t *testing.T) {
	crowded := mixedFleet(4, 300)
	wantText(t, news.Everything(finished(crowded)).Email(), "ALSO WORTH A LOOK\n• Repair auto scaling, ")
	for _, orders := range []table{
		keep("orders", scaling(5), idle, stuck), keep("orders", scaling(5), hotKey, stuck),
		change("orders", scaling(5), scaling(600), 900, stuck),
	} {
		email := news.Everything(finished(scan(orders))).Email()
		if strings.Count(email, "• Repair auto scaling") != 1 {
			t.Error(email)
		}
		wantText(t, email, "• Repair auto scaling: orders. Its policy is not acting.")
	}
}

func snoozed(findings ...advice.Finding) report.Report {
	orders := keep("orders", fixed(900), findings...)
	orders.Snooze = &advice.Snooze{Until: monday.Add(90 * day), SavingUSD: 123}
	return scan(orders)
}

func TestASnoozedSavingIsSilentUntilItsDateAndThenNews(t *testing.T) {
	r, advice := newReader(t), scan(change("orders", fixed(900), onDemand, 123, idle))
	r.gets("orders new", advice)
	r.gets("nothing", snoozed(idle))
	r.gets("orders new", advice)
	for range 6 {
		r.gets("nothing", snoozed(idle))
	}
	r.gets("orders new", snoozed(hotKey, idle))
	if email := r.last.Email(); strings.Contains(email, "123") || !strings.Contains(email, hotKey.Summary) {
		t.Error(email)
	}
	r.gets("orders changed", scan(change("orders", fixed(900), onDemand, 123, hotKey)))
}

func TestAGroupHearsOfItsOwnTablesAndIsNotToldThatAMovedOneIsGone(t *testing.T) {
	inGroup := func(group string) report.Report {
		r := scan(keep("orders", onDemand, hotKey), keep("carts", onDemand), keep("index", onDemand, hotKey))
		r.GroupBy, r.Tables[0].Group, r.Tables[1].Group, r.Tables[2].Group = "team", group, "shop", "search"
		return r
	}
	r := newReader(t)
	r.group = "shop"
	r.gets("orders new", inGroup("shop"))
	wantText(t, r.last.Subject(), "tablefit shop: 1 table at risk")
	r.gets("nothing", inGroup("(unknown)"))
	r.gets("nothing", inGroup("shop"))
	r.gets("orders moved", inGroup("search"))
	r.gets("orders new", inGroup("shop"))

	renamed := inGroup("store")
	renamed.Tables[1].Group = "store"
	r.gets("orders moved", renamed)
	wantText(t, r.last.Email(), "No table is in this group now. If it was renamed, subscribe to the new name.")
}
