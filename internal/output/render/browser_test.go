package render_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"tablefit/internal/output/render"
	"tablefit/internal/report"
	"tablefit/test/tools"
)

// startBrowser runs Chromium until the test ends.
func startBrowser(t testing.TB) context.Context {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(tools.Need(t, "chromium")), chromedp.DisableGPU, chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("hide-scrollbars", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		// Chromium refuses to start as root with its sandbox on.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	)
	// The test's own context ends before its cleanups run, which is too soon to close the browser in.
	allocator, release := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(release)
	browser, stop := chromedp.NewContext(allocator)
	t.Cleanup(stop)
	if err := chromedp.Do(browser); err != nil {
		t.Fatal(err)
	}
	return browser
}

// tab shows one report, served on loopback. The test fails if the page requests anything
// but itself, throws, or breaks its content security policy.
type tab struct {
	t   testing.TB
	ctx context.Context
	url string
}

func newTab(t testing.TB, browser context.Context, r report.Report) tab {
	t.Helper()
	page := []byte(written(t, render.HTML, r, render.Options{}))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(page) }))
	t.Cleanup(server.Close)
	ctx, closeTab := chromedp.NewContext(browser)
	t.Cleanup(closeTab)
	ctx, cancel := context.WithTimeout(ctx, 90*time.Second)
	t.Cleanup(cancel)

	var mutex sync.Mutex
	var seen []string
	self := "requested " + server.URL + "/"
	err := chromedp.Listen(ctx, func(event any) {
		mutex.Lock()
		defer mutex.Unlock()
		switch event := event.(type) {
		case *network.EventRequestWillBeSent:
			if event.Request.URL != "data:," {
				seen = append(seen, "requested "+event.Request.URL)
			}
		case *runtime.EventExceptionThrown:
			seen = append(seen, fmt.Sprintf("threw %+v", event.ExceptionDetails.Exception))
		case *log.EventEntryAdded:
			seen = append(seen, "logged "+event.Entry.Text)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		mutex.Lock()
		defer mutex.Unlock()
		if !slices.Equal(slices.Compact(seen), []string{self}) {
			t.Errorf("the page should request itself alone, but %q", seen)
		}
	})
	b := tab{t, ctx, server.URL + "/"}
	b.do(chromedp.EmulateViewport(1200, 900))
	return b
}

func open(t testing.TB, browser context.Context, r report.Report) tab {
	t.Helper()
	b := newTab(t, browser, r)
	b.do(chromedp.Navigate(b.url))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func result[T any](b tab, action chromedp.Action[T]) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

// await fails the test unless a JavaScript condition comes true.
func (b tab) await(condition string) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, chromedp.Poll[chromedp.Void](condition, chromedp.WithPollingInterval(10*time.Millisecond))); err != nil {
		b.t.Fatalf("%s: %v", condition, err)
	}
}

// visible is the text of each element that matches a selector and can be seen.
func (b tab) visible(selector string) []string {
	b.t.Helper()
	return result(b, chromedp.Evaluate[[]string](fmt.Sprintf(
		`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent)`, selector)))
}

func (b tab) wantVisible(selector string, want ...string) {
	b.t.Helper()
	if got := b.visible(selector); !slices.Equal(got, want) {
		b.t.Errorf("%s shows %q, want %q", selector, got, want)
	}
}

// awaitOnScreen fails the test unless an element with some text comes to lie wholly within the window.
func (b tab) awaitOnScreen(selector, text string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`[...document.querySelectorAll(%q)].some(e => {
		const box = e.getBoundingClientRect();
		return e.textContent === %q && e.checkVisibility({visibilityProperty: true}) &&
			box.top >= 0 && box.bottom <= innerHeight && box.left >= 0 && box.right <= innerWidth;
	})`, selector, text))
}

func (b tab) emulate(medium, scheme string) {
	b.t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: medium, Features: features}); err != nil {
		b.t.Fatal(err)
	}
}

func (b tab) disableScripts() {
	b.t.Helper()
	if _, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}); err != nil {
		b.t.Fatal(err)
	}
}
