package render_test

import (
	"context"
	"flag"
	"os"
	"testing"

	"github.com/chromedp/chromedp"

	"tablefit/internal/demo"
	"tablefit/internal/pricebook"
	"tablefit/internal/scan"
	"tablefit/recommender"
)

var screenshot = flag.Bool("screenshot", false, "remake docs/images/report.png")

func marksTheDemosThrottling(t *testing.T, browser context.Context) {
	r, err := scan.Run(t.Context(), demo.Fleet(now), scan.Options{
		Request: recommender.Request{Thresholds: recommender.DefaultThresholds()}, Prices: pricebook.Builtin(), Now: now, Demo: true,
	})
	if err != nil {
		t.Fatal(err)
	}
	b := open(t, browser, r)
	b.emulate("screen", "light")
	b.do(chromedp.Click(chromedp.CSS("label:has([value=risk])")), chromedp.Click(chromedp.CSS("#fleet thead th:last-child button")))
	b.await(`["path.throttled", "path.present", "path.advised"].every(path => document.querySelector("article").querySelector(path))`)
	if !*screenshot {
		return
	}
	bottom := result(b, chromedp.Evaluate[int64](
		`Math.round(document.querySelector("article .traffic:has(.throttled)").getBoundingClientRect().bottom + scrollY) + 16`))
	b.do(chromedp.EmulateViewport(1100, bottom), chromedp.Evaluate[chromedp.Void](`scrollTo(0, 0)`))
	if err := os.WriteFile("../../docs/images/report.png", result(b, chromedp.CaptureScreenshot()), 0o644); err != nil {
		t.Fatal(err)
	}
}
