package render_test

import (
	"context"
	"flag"
	"os"
	"testing"

	"github.com/chromedp/chromedp"

	"tablefit/internal/pricebook"
	"tablefit/internal/report"
	"tablefit/internal/scan"
	"tablefit/internal/source/demo"
	"tablefit/recommender"
)

var screenshot = flag.Bool("screenshot", false, "remake docs/images/report.png")

func demoByTeam(t *testing.T) report.Report {
	t.Helper()
	r, err := scan.Run(t.Context(), demo.Fleet(now), scan.Options{
		Request: recommender.Request{Thresholds: recommender.DefaultThresholds()}, Prices: pricebook.Builtin(), Now: now, Demo: true,
		GroupBy: "team",
	})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func marksTheDemosThrottling(t *testing.T, browser context.Context) {
	b := open(t, browser, demoByTeam(t))
	b.emulate("screen", "light")
	b.do(chromedp.Click(chromedp.CSS("label:has([value=risk])")), chromedp.Click(chromedp.CSS("#fleet thead th:last-child button")))
	b.do(chromedp.ScrollIntoView(chromedp.CSS("article .traffic:has(.key.throttled)")))
	b.await(`["path.throttled", "path.current", "path.advised"].every(path => document.querySelector("article").querySelector(path))`)
	if !*screenshot {
		return
	}
	// The summary and the throttled table's chart do not share one screen, so the picture leaves out what lies between them.
	bottom := result(b, chromedp.Evaluate[int64](`{
		const chart = document.querySelector("article .traffic:has(.throttled)");
		for (const part of document.querySelectorAll(".scope, #totals, .panel.printed, #summary .note, #cards-title, article .card > :not(summary)")) part.hidden = part !== chart;
		Math.round(chart.getBoundingClientRect().bottom + scrollY) + 10
	}`))
	b.do(chromedp.EmulateViewport(1280, bottom), chromedp.Click(chromedp.CSS(".masthead")), chromedp.Evaluate[chromedp.Void](`scrollTo(0, 0)`))
	if err := os.WriteFile("../../../docs/images/report.png", result(b, chromedp.CaptureScreenshot()), 0o644); err != nil {
		t.Fatal(err)
	}
}
