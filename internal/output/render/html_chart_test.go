package render_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/pricebook"
	"tablefit/recommender"
	"tablefit/recommender/explain"
)

// These charts come from the real advice, so that they cover the way from a minute to the screen.

// windowStart is Monday 21 December, 06:00.
var windowStart = now.Add(-2 * analyzer.Week)

func minutes(rate float64) analyzer.Series {
	return analyzer.Series{Start: windowStart, Step: time.Minute, Values: slices.Repeat([]float64{rate}, 14*1440)}
}

func advise(current analyzer.Settings, reads analyzer.Metrics, peaks ...recommender.Peak) advice.Recommendation {
	traffic := analyzer.Traffic{}
	traffic.Read, traffic.Write.Consumed = reads, minutes(0)
	return explain.Advise(analyzer.Observation{
		At: now, Table: analyzer.Table{TableID: idOf("orders"), Settings: current}, Traffic: []analyzer.Traffic{traffic},
	}, recommender.Request{Thresholds: recommender.DefaultThresholds(), Peaks: peaks}, pricebook.Builtin())
}

// withAnIncident has 1,234 read units. It peaks at 1,587 on 23 December at 09:17. On 28 December from
// 06:20 it consumes 1,230 for ten minutes, and refuses another 500 a second.
func withAnIncident() advice.Recommendation {
	reads := analyzer.Metrics{Consumed: minutes(300), Throttles: minutes(0), Provisioned: minutes(1234)}
	reads.Consumed.Values[2*1440+3*60+17] = 1587
	for minute := 7*1440 + 20; minute < 7*1440+30; minute++ {
		reads.Consumed.Values[minute], reads.Throttles.Values[minute] = 1230, 500
	}
	return advise(settings(analyzer.Provisioned, analyzer.Fixed(1234), analyzer.Fixed(1)), reads)
}

const (
	firstChart = "article .traffic:first-of-type "
	firstFrame = firstChart + ".chart .frame"
)

// pointAt brings the first chart into view, and gives the point at a share of its width.
func (b tab) pointAt(share float64) (x, y float64) {
	b.t.Helper()
	b.do(chromedp.ScrollIntoView(chromedp.CSS(firstFrame)))
	b.await(fmt.Sprintf(`document.querySelector(%q)`, firstFrame+" svg"))
	point := result(b, chromedp.Evaluate[[]float64](fmt.Sprintf(
		`(box => [box.left + %v * box.width, box.top + box.height / 2])(document.querySelector(%q).getBoundingClientRect())`, share, firstFrame)))
	return point[0], point[1]
}

func (b tab) wantReadout(lines ...string) {
	b.t.Helper()
	b.awaitOnScreen(".readout strong", lines[0])
	for _, line := range lines[1:] {
		if shown := b.visible(".readout span"); !slices.Contains(shown, line) {
			b.t.Errorf("the chart reads %q, without %q", shown, line)
		}
	}
}

func saysWhen(t *testing.T, browser context.Context) {
	b := open(t, browser, reportOf(withAnIncident()))
	// The middle of the hour that begins 168 of the window's 336.
	x, y := b.pointAt(168.5 / 336)
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
	b.wantReadout("Mon 28 Dec 06:00–07:00 UTC", "Consumed: 1,230/s", "Demand, with refused requests: 1,730/s",
		"Capacity recorded: 1,234/s", "Throttling recorded: 300,000 events")
	b.wantVisible(firstChart+".peak", "Peak consumed 1,587/s, 23 Dec 09:17")
	b.wantVisible(firstChart+".label.current", "Capacity recorded")

	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, 1, 1), chromedp.Focus(chromedp.CSS(firstFrame)))
	b.wantReadout("Wed 23 Dec 09:00–10:00 UTC", "Consumed: 1,587/s")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.wantReadout("Wed 23 Dec 09:17 UTC", "Consumed: 1,587/s")
	b.do(chromedp.KeyEvent(kb.ArrowRight))
	b.wantReadout("Wed 23 Dec 09:18 UTC", "Consumed: 300/s")
	b.do(chromedp.KeyEvent(kb.Escape + kb.End))
	b.wantReadout("Mon 4 Jan 05:00–06:00 UTC")

	b.do(chromedp.Click(chromedp.CSS(".fold.printed summary")))
	card := result(b, chromedp.Evaluate[string](`document.querySelector("article").innerText`))
	for _, want := range []string{"Peak\t1,587\t", "UTC\t23 Dec 09:17\t", "throttled 300,000 times,", "recorded\t300,000\t"} {
		if !strings.Contains(card, want) {
			t.Errorf("the card's text disagrees with its chart: it lacks %q", want)
		}
	}
}

func zoomsByTouch(t *testing.T, browser context.Context) {
	b := open(t, browser, reportOf(withAnIncident()))
	b.do(chromedp.EmulateViewport(390, 800, chromedp.EmulateTouch))
	b.pointAt(0)
	b.awaitOnScreen(".peak", "Peak consumed 1,587/s, 23 Dec 09:17")
	b.wantVisible(firstChart+".zooms button", "Whole window", "Peak", "28 Dec 06:20")
	b.do(chromedp.Click(chromedp.CSS(firstChart + ".zooms button:last-of-type")))
	// The close-up runs for 70 minutes from 05:50.
	x, y := b.pointAt(34.5 / 70)
	for _, touch := range []input.DispatchTouchEventParams{
		{Type: input.DispatchTouchEventTypeTouchStart, TouchPoints: []*input.TouchPoint{{X: x, Y: y}}},
		{Type: input.DispatchTouchEventTypeTouchEnd, TouchPoints: []*input.TouchPoint{}},
	} {
		if _, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, touch); err != nil {
			t.Fatal(err)
		}
	}
	b.wantReadout("Mon 28 Dec 06:24 UTC", "Consumed: 1,230/s", "Throttling recorded: 30,000 events")
}

func zoomsOnAllOfAnIncident(t *testing.T, browser context.Context) {
	// It throttles for two days from 28 December, 06:00.
	reads := analyzer.Metrics{Consumed: minutes(300), Throttles: minutes(0), Provisioned: minutes(1234)}
	for minute := 7 * 1440; minute < 9*1440; minute++ {
		reads.Consumed.Values[minute], reads.Throttles.Values[minute] = 1230, 500
	}
	b := open(t, browser, reportOf(advise(settings(analyzer.Provisioned, analyzer.Fixed(1234), analyzer.Fixed(1)), reads)))
	b.pointAt(0)
	b.wantVisible(firstChart+".zooms small", "1 incident of throttling.")
	b.do(chromedp.Click(chromedp.CSS(firstChart+".zooms button:last-of-type")),
		chromedp.Focus(chromedp.CSS(firstFrame)), chromedp.KeyEvent(kb.Home))
	b.wantReadout("Mon 28 Dec 05:30–05:35 UTC", "Consumed: 300/s")
	b.do(chromedp.KeyEvent(kb.End))
	b.wantReadout("Wed 30 Dec 06:25–06:30 UTC", "Consumed: 300/s")
}

func callsNoReplayAnIncident(t *testing.T, browser context.Context) {
	reads := analyzer.Metrics{Consumed: minutes(50)}
	for minute := 7 * 1440; minute < 7*1440+60; minute++ {
		reads.Consumed.Values[minute] = 5000
	}
	b := open(t, browser, reportOf(advise(settings(analyzer.Provisioned, analyzer.Fixed(100), analyzer.Fixed(1)), reads)))
	b.wantVisible(firstChart+".zooms button", "Whole window", "Peak", "Replay, 28 Dec 06:00")
	b.wantVisible(firstChart+".zooms small", "1 period of simulated throttling.")
	b.await(`!/incident/i.test(document.querySelector("main").textContent)`)
}

func drawsThePrewarm(t *testing.T, browser context.Context) {
	current := settings(analyzer.OnDemand, analyzer.Capacity{}, analyzer.Capacity{})
	current.Warm.Read, current.Warm.Write = 12_000, 4000
	sale := recommender.Peak{Rate: analyzer.PerDirection[float64]{Read: 30_000}, At: now.Add(3 * analyzer.Day)}
	b := open(t, browser, reportOf(advise(current, analyzer.Metrics{Consumed: minutes(1)}, sale)))
	b.do(chromedp.EmulateViewport(390, 800))
	b.pointAt(0)
	for _, label := range []string{
		"Announced peak 30,000/s, 7 Jan 06:00", "Advised warm throughput 30,000/s", "Warm throughput now 12,000/s",
	} {
		b.awaitOnScreen(".label", label)
	}
	x, y := b.pointAt(0.96)
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
	b.wantReadout("Announced peak 30,000/s, 7 Jan 06:00")
	b.wantVisible(".readout span")
	b.do(chromedp.Focus(chromedp.CSS(firstFrame)), chromedp.KeyEvent(kb.End+kb.ArrowLeft))
	b.wantReadout("Mon 4 Jan 05:00–06:00 UTC", "Consumed: 1/s")
	// The peak stands two and a half times as high as what is served now, and no label hides another.
	b.await(`(() => {
		const box = selector => document.querySelector(selector).getBoundingClientRect();
		const [floor, labels] = [box(".chart .frame").bottom, [...document.querySelectorAll(".label")].map(e => e.getBoundingClientRect())];
		return Math.abs((floor - box("path.outside").top) / (floor - box("path.warm").top) - 2.5) < 0.1 &&
			labels.every(a => labels.every(b => a === b || a.bottom <= b.top || b.bottom <= a.top))
	})()`)
}

func chartsAKeptTable(t *testing.T, browser context.Context) {
	table := advise(settings(analyzer.OnDemand, analyzer.Capacity{}, analyzer.Capacity{}), analyzer.Metrics{Consumed: minutes(0.05)})
	b := open(t, browser, reportOf(table))
	b.wantVisible(".card .badge", "Keep")
	b.pointAt(0)
	b.do(chromedp.Focus(chromedp.CSS(firstFrame)), chromedp.KeyEvent(kb.ArrowRight))
	b.wantReadout("Mon 21 Dec 07:00–08:00 UTC", "Consumed: 0.05/s")
	// The heat map's first row is Monday, though the window begins at 06:00.
	b.wantVisible(`.heat rect[x="0"][y="0"]`, "Mon 00:00 UTC: 0.05/s")
}
