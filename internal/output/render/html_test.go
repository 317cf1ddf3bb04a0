package render_test

import (
	"bytes"
	"context"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"tablefit/analyzer"
	"tablefit/internal/output/changes"
	"tablefit/internal/output/render"
	"tablefit/internal/report"
	"tablefit/test/tools"
)

const (
	rowNames  = "#fleet tbody a"
	cardNames = ".card h3"
	unfoldAll = `document.querySelectorAll("details").forEach(d => d.open = true)`
)

func TestHTMLInChromium(t *testing.T) {
	browser := startBrowser(t)
	for name, test := range map[string]func(*testing.T, context.Context){
		"sorts by value and not by spelling":   sortsByValue,
		"filters rows and cards together":      filtersRowsAndCards,
		"needs no mouse":                       needsNoMouse,
		"reaches tables beyond the first page": reachesEveryTable,
		"keeps hostile names as text":          keepsNamesAsText,
		"holds each form exactly as written":   holdsEachForm,
		"marks the demo's throttling":          marksTheDemosThrottling,
		"folds hundreds of results":            foldsManyResults,
		"fits a phone":                         fitsAPhone,
		"heads each stack with its action":     headsStacks,
		"covers no command with its button":    coversNoCommand,
		"stays legible in light and dark":      staysLegible,
		"prints the charts of folded cards":    printsCharts,
		"shows the advice without scripts":     readsWithoutScripts,
		"says when, by mouse and keyboard":     saysWhen,
		"zooms into an incident by touch":      zoomsByTouch,
		"zooms on all of a long incident":      zoomsOnAllOfAnIncident,
		"calls no replay an incident":          callsNoReplayAnIncident,
		"has totals that follow the filter":    totalsFollowTheFilter,
		"holds the filter in its address":      addressHoldsTheFilter,
		"links names, and no word like them":   linksNamesInPanels,
		"breaks no word on a phone":            breaksNoWord,
		"repeats headings on printed pages":    repeatsHeadings,
		"shows what is withheld or accepted":   showsWhatIsNotAdvised,
		"draws what a prewarm is for":          drawsThePrewarm,
		"charts a kept table":                  chartsAKeptTable,
		"keeps links when it is made again":    keepsLinks,
		"returns to the row and the filter":    returnsToTheRow,
		"sorts recorded throttling and dashes": sortsWhatHasNoFigure,
		"finds a replica's region":             findsReplicas,
		"opens when the scan found no table": func(t *testing.T, browser context.Context) {
			open(t, browser, reportOf()).wantVisible("h1", "No tables found")
		},
	} {
		t.Run(name, func(t *testing.T) { test(t, browser) })
	}
}

func sortsByValue(t *testing.T, browser context.Context) {
	b := open(t, browser, sample())
	b.wantVisible(rowNames, "payments", "tickets", "orders", "audit-log", "sessions")
	b.do(chromedp.Click(chromedp.CSS("#fleet thead th:nth-child(4) button")))
	b.wantVisible(rowNames, "orders", "payments", "tickets", "sessions", "audit-log")
	b.do(chromedp.Click(chromedp.CSS("#fleet thead th:nth-child(4) button")))
	b.wantVisible(rowNames, "tickets", "sessions", "payments", "orders", "audit-log")
	b.wantVisible(cardNames, "tickets", "sessions", "payments", "orders", "audit-log")
	b.wantVisible("[aria-sort=ascending]", "Cost now")
}

func filtersRowsAndCards(t *testing.T, browser context.Context) {
	b := open(t, browser, sample())
	b.do(chromedp.Click(chromedp.CSS("label:has([value=risk])")))
	b.wantVisible(rowNames, "payments", "tickets")
	b.do(chromedp.SendKeys(chromedp.CSS("#search"), "RAISE us-east"))
	b.wantVisible(rowNames, "payments")
	b.wantVisible(cardNames, "payments")
	b.do(chromedp.SendKeys(chromedp.CSS("#search"), "?"))
	b.wantVisible("#showing", "No table matches.")
}

func foldsManyResults(t *testing.T, browser context.Context) {
	r := largeFleet(100)
	for _, table := range r.Tables {
		r.Results = append(r.Results, report.Result{TableID: table.TableID, Status: report.Open})
	}
	r.Finish()
	b := open(t, browser, r)
	b.awaitOnScreen("summary span", "Earlier advice: 100 open.")
	b.awaitOnScreen(rowNames, "table-0001")
}

func needsNoMouse(t *testing.T, browser context.Context) {
	b := open(t, browser, sample())
	// From the search box: the choice of tables, then the Status and Table headings.
	b.do(chromedp.Focus(chromedp.CSS("#search")), chromedp.KeyEvent(kb.Tab+kb.ArrowRight+kb.Tab+kb.Tab+kb.Enter))
	b.wantVisible(rowNames, "payments", "tickets")
	b.do(chromedp.KeyEvent(strings.Repeat(kb.Tab, 5) + kb.Enter))
	b.await(`document.activeElement.querySelector(":scope > h3")?.textContent === "payments"`)
}

func reachesEveryTable(t *testing.T, browser context.Context) {
	b := newTab(t, browser, largeFleet(60))
	b.do(chromedp.Navigate(b.url + linkTo("table-0060")))
	b.awaitOnScreen("article:last-child h3", "table-0060")
	b.await(`document.querySelector("article:last-child path.advised")?.checkVisibility()`)
	b.wantVisible("#showing", "Advice for 51 to 60 of 60 is below.")
	b.do(chromedp.EmulateViewport(390, 700), chromedp.Click(chromedp.CSS("#previous")))
	b.awaitOnScreen(rowNames, "table-0026")
	b.await(`document.querySelector("article h3").textContent === "table-0026"`)
	if rows := b.visible(rowNames); len(rows) != 25 || rows[0] != "table-0026" {
		t.Errorf("the second page has %q", rows)
	}
	b.do(chromedp.SendKeys(chromedp.CSS("#search"), "table-0007"))
	b.wantVisible(cardNames, "table-0007")
}

func keepsNamesAsText(t *testing.T, browser context.Context) {
	const name = `"'></title></script></svg></code><img src=/leak onerror="hacked=1"><script>hacked=1</script>{{.}}`
	r := hostile(name)
	// The same table again beyond the first page, where its card is packed.
	again := r.Tables[0]
	again.Findings, again.Recommended.Mode = nil, analyzer.OnDemand
	r.Tables = append(append(r.Tables[:1], largeFleet(25).Tables...), again)
	b := open(t, browser, r)
	b.do(chromedp.ScrollIntoView(chromedp.CSS("#fleet tbody tr:first-child")))
	b.awaitOnScreen(rowNames, name)
	b.do(chromedp.Click(chromedp.CSS("#next")), chromedp.Click(chromedp.CSS("#fleet tbody tr:last-child a")))
	b.awaitOnScreen("article:last-child h3", name)
	b.await(`document.querySelector("article:last-child path.consumed") && location.hash.endsWith("~~2")`)
	b.do(chromedp.Click(chromedp.CSS("#previous")), chromedp.Click(chromedp.CSS("#fleet tbody a")))
	b.awaitOnScreen("article:first-child h3", name)
	b.await(`document.images.length === 0 && document.scripts.length === 1 && !window.hacked`)
}

func holdsEachForm(t *testing.T, browser context.Context) {
	table := saving("shop.orders")
	table.Service = analyzer.Keyspaces
	b := open(t, browser, reportOf(table))
	b.wantVisible(".forms summary", "AWS CLI", "CQL", "CloudFormation", "Terraform")
	b.do(chromedp.Click(chromedp.CSS(".forms summary")))
	plan := changes.For(table)
	b.wantVisible("pre", plan.Apply.Shell(), plan.Back.Shell())
	b.do(chromedp.Click(chromedp.CSS(".copy")))
	b.await(`document.querySelector(".copy").textContent !== "Copy"`)
}

func fitsAPhone(t *testing.T, browser context.Context) {
	r := sample()
	r.Tables = append(r.Tables, hostile(strings.Repeat("n", 255)).Tables...)
	r.Finish()
	b := open(t, browser, r)
	b.do(chromedp.EmulateViewport(360, 740), chromedp.Evaluate[chromedp.Void](unfoldAll))
	if width := result(b, chromedp.Evaluate[int](`document.documentElement.scrollWidth`)); width > 360 {
		t.Errorf("the page is %d pixels wide", width)
	}
	cutOff := result(b, chromedp.Evaluate[[]string](`[...document.querySelectorAll(".scroll")].filter(grid => grid.scrollWidth > grid.clientWidth).map(grid => grid.textContent)`))
	if len(cutOff) > 0 {
		t.Errorf("these tables are cut off: %q", cutOff)
	}
	b.await(`[...document.querySelectorAll("#fleet tbody tr")].every(row => {
		const boxes = [...row.cells].map(cell => cell.getBoundingClientRect());
		return boxes.every(a => boxes.every(b => a === b || a.right <= b.left || b.right <= a.left || a.bottom <= b.top || b.bottom <= a.top));
	})`)
}

// brokenWords lists the words that are drawn on two lines.
const brokenWords = `{
	const [broken, texts, range] = [[], document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), new Range()];
	for (let text; (text = texts.nextNode()); ) {
		if (text.parentElement.closest("pre, script, svg")) continue;
		for (const word of text.data.matchAll(text.parentElement.matches("a.table") ? /\S+/g : /[\w$.,%]+/g)) {
			range.setStart(text, word.index);
			range.setEnd(text, word.index + word[0].length);
			if (new Set([...range.getClientRects()].map(box => box.top)).size > 1) broken.push(word[0]);
		}
	}
	broken;
}`

func breaksNoWord(t *testing.T, browser context.Context) {
	for _, r := range []report.Report{demoByTeam(t), sample(), reportOf(saving("CustomerNotificationPreferences"))} {
		b := open(t, browser, r)
		b.do(chromedp.EmulateViewport(390, 740), chromedp.Evaluate[chromedp.Void](unfoldAll))
		if broken := result(b, chromedp.Evaluate[[]string](brokenWords)); len(broken) > 0 {
			t.Errorf("these words are broken: %q", broken)
		}
		b.await(`[document.documentElement, ...document.querySelectorAll(".scroll")].every(e => e.scrollWidth <= e.clientWidth)`)
	}
}

func headsStacks(t *testing.T, browser context.Context) {
	b := open(t, browser, sample())
	b.do(chromedp.EmulateViewport(390, 740))
	b.await(`(() => {
		const rows = [...document.querySelectorAll(".panel[open] .stacks tbody tr")]
			.filter(row => row.cells[0].textContent === "!");
		const top = cell => cell.getBoundingClientRect().top;
		return rows.length > 0 && rows.every(({cells}) => top(cells[0]) === top(cells[1]) && top(cells[2]) > top(cells[1])) &&
			![...document.querySelectorAll(".stacks td:empty")].some(cell => cell.checkVisibility())
	})()`)
}

func coversNoCommand(t *testing.T, browser context.Context) {
	b := open(t, browser, sample())
	b.do(chromedp.Evaluate[chromedp.Void](unfoldAll))
	b.await(`(() => {
		const buttons = [...document.querySelectorAll(".copy")].filter(button => button.checkVisibility());
		return buttons.length > 0 &&
			buttons.every(b => b.getBoundingClientRect().bottom <= b.nextElementSibling.getBoundingClientRect().top)
	})()`)
}

// faintText lists text whose contrast with what is behind it is under WCAG's 4.5.
const faintText = `{
	const pen = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
	const luminance = colour => {
		pen.fillStyle = colour; pen.fillRect(0, 0, 1, 1);
		const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map(c => ((c / 255 + 0.055) / 1.055) ** 2.4);
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	const behind = e => (c => c === "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : c)(getComputedStyle(e).backgroundColor);
	[...document.querySelectorAll("h1, p, a, td, th, dd, small, strong, label, code, .badge")].filter(e => {
		const [ink, paper] = [getComputedStyle(e).color, behind(e)].map(luminance);
		return Math.max(ink / paper, paper / ink) < 4.5;
	}).map(e => e.textContent);
}`

const background = `getComputedStyle(document.body).backgroundColor`

func staysLegible(t *testing.T, browser context.Context) {
	b := open(t, browser, sample())
	backgrounds := map[string]bool{}
	for _, scheme := range []string{"light", "dark"} {
		b.emulate("screen", scheme)
		backgrounds[result(b, chromedp.Evaluate[string](background))] = true
		if faint := result(b, chromedp.Evaluate[[]string](faintText)); len(faint) > 0 {
			t.Errorf("hard to read in %s: %q", scheme, faint)
		}
	}
	if len(backgrounds) != 2 {
		t.Errorf("light and dark share the background %v", backgrounds)
	}
}

func printsCharts(t *testing.T, browser context.Context) {
	b := open(t, browser, sample())
	b.do(chromedp.Evaluate[chromedp.Void](`
		document.querySelectorAll(".card").forEach(card => card.open = false);
		addEventListener("beforeprint", () => window.printed = [...document.querySelectorAll(".frame > svg")].filter(e => e.checkVisibility()).length)`))
	result(b, chromedp.PrintToPDF())
	// Three charts, each with its heat map.
	b.await(`window.printed === 6 && !document.querySelector(".card[open]")`)
	b.emulate("print", "dark")
	b.await(background + ` === "rgb(255, 255, 255)"`)
	b.wantVisible(".controls")
}

func repeatsHeadings(t *testing.T, browser context.Context) {
	r := largeFleet(80)
	for i := range r.Tables {
		r.Tables[i].Group = "team-" + r.Tables[i].Name
	}
	r.GroupBy = "team"
	r.Finish()
	b := open(t, browser, r)
	b.do(chromedp.Evaluate[chromedp.Void](`cards.remove()`))
	convert := exec.CommandContext(t.Context(), tools.Need(t, "pdftotext"), "-", "-")
	convert.Stdin = bytes.NewReader(result(b, chromedp.PrintToPDF()))
	text, err := convert.Output()
	if err != nil {
		t.Fatal(err)
	}
	// Each of the two tables takes several pages, and no page may have its rows without its heading.
	for row, heading := range map[string]string{"$244.33": "Cost now", "0% → 0%": "Status"} {
		pages := 0
		for i, page := range strings.Split(string(text), "\f") {
			if strings.Contains(page, row) {
				if pages++; !strings.Contains(page, heading) {
					t.Errorf("page %d lacks the heading %q", i+1, heading)
				}
			}
		}
		if pages < 2 {
			t.Errorf("%q is on %d pages", row, pages)
		}
	}
}

func readsWithoutScripts(t *testing.T, browser context.Context) {
	b := newTab(t, browser, largeFleet(26))
	b.disableScripts()
	b.do(chromedp.Navigate(b.url))
	if rows, cards := len(b.visible(rowNames)), len(b.visible(cardNames)); rows != 26 || cards != 25 {
		t.Errorf("%d rows and %d cards, want 26 and 25", rows, cards)
	}
}

func TestThePageOf2500TablesStaysUnder16MB(t *testing.T) {
	size := func(tables int) int { return len(written(t, render.HTML, largeFleet(tables), render.Options{})) }
	if each := (size(75) - size(25)) / 50; each > 16_000_000/2500 {
		t.Errorf("each further table takes %d bytes", each)
	}
}

type byteCount int

func (c *byteCount) Write(p []byte) (int, error) {
	*c += byteCount(len(p))
	return len(p), nil
}

func BenchmarkWriteHTML2500(b *testing.B) {
	r := largeFleet(2500)
	var size byteCount
	b.ReportAllocs()
	for b.Loop() {
		size = 0
		if err := render.Write(&size, render.HTML, r, render.Options{}); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(size)/1e6, "MB/file")
}
