package render_test

import (
	"context"
	"fmt"
	"regexp"
	"testing"

	"github.com/chromedp/chromedp"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/report"
)

// twoTeams has a team whose name is part of another's, and of one of that one's tables.
func twoTeams() report.Report {
	orders, reads, carts, logs := saving("orders"), throttled("reads"), saving("pay-carts"), kept("logs")
	orders.Group, reads.Group, carts.Group, logs.Group = "pay", "pay", "pay & ship", "pay & ship"
	reads.Region, orders.MonthlyUSD.CurrentStorage, orders.MonthlyUSD.RecommendedStorage = "eu-west-1", 1000, 1000
	logs.Current.Replicas = []analyzer.Replica{{Region: "eu-west-1"}}
	logs.WithheldUSD, logs.Hold = 12.5, &advice.Hold{Name: "young", Title: "Too new", Reason: "It is new."}
	logs.Waste = []advice.Waste{{TableID: logs.TableID, Kind: advice.UnreadTable, MonthlyUSD: 31, Days: 35}}
	r := reportOf(orders, reads, carts, logs)
	r.GroupBy = "team"
	return r
}

func (b tab) choose(filter, value string) {
	b.t.Helper()
	b.do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf(`{
		const select = document.querySelector("select[name=%s]");
		select.value = %q;
		select.dispatchEvent(new Event("change"));
	}`, filter, value)))
}

const (
	fourFigures = ".totals dt + dd"
	costs       = "#cost [data-sum$=USD]"
)

func totalsFollowTheFilter(t *testing.T, browser context.Context) {
	b := open(t, browser, twoTeams())
	wantAll := func() {
		t.Helper()
		b.wantVisible(fourFigures, "1", "$239.42", "$12.50", "$31.00")
		b.wantVisible(costs, "$1,586.09", "$586.09", "$1,000.00")
		b.wantVisible("#narrowed")
		b.await(`document.querySelector(".of-all").open && !location.href.includes("#")`)
	}
	wantAll()
	b.choose("group", "pay")
	b.wantVisible(rowNames, "reads", "orders")
	b.wantVisible(fourFigures, "1", "$119.71", "$0.00", "$0.00")
	b.wantVisible(costs, "$1,310.76", "$310.76", "$1,000.00")
	b.wantVisible("#narrowed strong", "Totals of 2 of 4 tables: pay")
	b.wantVisible(".of-all[open]")
	b.wantVisible("[data-sum=extraUSD]", "$37.96")

	b.choose("group", "")
	b.choose("region", "eu-west-1")
	b.wantVisible(rowNames, "reads", "logs")
	b.do(chromedp.Click(chromedp.CSS("label:has([value=waste])")))
	b.wantVisible(fourFigures, "0", "$0.00", "$12.50", "$31.00")
	b.wantVisible("[data-sum=extraUSD]")
	b.wantVisible("fieldset label", "All", "At risk 1", "Change 1", "Keep 1", "Withheld 1", "Waste 1")
	b.do(chromedp.Click(chromedp.CSS("#clear")))
	wantAll()

	b = newTab(t, browser, twoTeams())
	b.disableScripts()
	b.do(chromedp.Navigate(b.url))
	b.wantVisible(fourFigures, "1", "$239.42", "$12.50", "$31.00")
	b.wantVisible(costs, "$1,586.09", "$586.09", "$1,000.00")

	b = open(t, browser, sample())
	b.do(chromedp.Click(chromedp.CSS("label:has([value=unknown])")))
	b.wantVisible(fourFigures, "–", "–", "–", "–")
}

func addressHoldsTheFilter(t *testing.T, browser context.Context) {
	b := open(t, browser, twoTeams())
	b.choose("group", "pay & ship")
	b.do(chromedp.SendKeys(chromedp.CSS("#search"), "carts"))
	const address = "#group=pay+%26+ship&search=carts"
	b.await(fmt.Sprintf("location.hash === %q", address))
	b.do(chromedp.Click(chromedp.CSS(`#fleet a[href$=carts]`)))
	b.awaitOnScreen(".card small", "Team: pay & ship · DynamoDB, us-east-1, account 111122223333")
	b.do(chromedp.Click(chromedp.CSS(".back")))
	b.await(fmt.Sprintf("location.hash === %q", address))

	b = newTab(t, browser, twoTeams())
	b.do(chromedp.Navigate(b.url + address))
	b.wantVisible(rowNames, "pay-carts")
	b.wantVisible("#missing")
	b.do(chromedp.Evaluate[chromedp.Void](`location.hash = "group=PAY&show=risk"`))
	b.awaitOnScreen("#narrowed strong", "Totals of 1 of 4 tables: PAY, At risk")
	// A team that has gone must not be shown the fleet's totals as its own.
	b.do(chromedp.Evaluate[chromedp.Void](`location.hash = "group=<b>gone"`))
	b.awaitOnScreen("#narrowed strong", "Totals of 0 of 4 tables: <b>gone")
}

func linksNamesInPanels(t *testing.T, browser context.Context) {
	r := twoTeams()
	for i := range r.Tables {
		if table := &r.Tables[i]; table.AtRisk() {
			table.Findings[0].Summary = "Its reads were throttled, unlike its orders."
		}
		r.Tables[i].Region = "us-east-1"
	}
	b := open(t, browser, r)
	b.wantVisible(".of-all li:has([href$=reads]) a", "reads")
	if token := regexp.MustCompile(`[A-Z2-7]{20}`).FindString(b.visible("body main")[0]); token != "" {
		t.Errorf("the page shows %s in the place of a name", token)
	}
	b.do(chromedp.Click(chromedp.CSS(`.of-all a[href$="pay-carts"]`)))
	b.awaitOnScreen(cardNames, "pay-carts")
	b.do(chromedp.Evaluate[chromedp.Void](`history.back()`))
	b.awaitOnScreen(".of-all a", "pay-carts")
}

func showsWhatIsNotAdvised(t *testing.T, browser context.Context) {
	r := twoTeams()
	r.Tables[0].Findings[0].AcceptedUntil = now.Add(analyzer.Week)
	r.Notes = []string{advice.UndeclaredReservations}
	r.Finish()
	b := open(t, browser, r)
	b.awaitOnScreen("#totals .note", advice.UndeclaredReservations)
	b.wantVisible(".of-all tr:has([href$=logs]) .figure", "$12.50", "$31.00")
	b.wantVisible(".finding.risk")
	b.await(`/accepted until 11 Jan/i.test(document.querySelector(".finding strong").textContent)`)
	b.await(`document.querySelector("article[id$=logs]").innerText.includes("Withheld: a saving of $12.50")`)
	b.do(chromedp.Click(chromedp.CSS("label:has([value=accepted])")))
	b.wantVisible(rowNames, "reads")
}
