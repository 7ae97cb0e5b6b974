// Package browser drives Chromium through the web page of the built programs. It is a module
// of its own, so that the library's users do not inherit the driver. Run it with make test-browser.
package browser

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "a folder to save a picture of each view in")

// patience is how long a test waits for what should happen at once.
const patience = 60 * time.Second

var browser context.Context

func TestMain(m *testing.M) {
	flag.Parse()
	stop, err := startBrowser()
	if err != nil {
		fmt.Fprintln(os.Stderr, "these tests need chromium on the PATH:", err)
		os.Exit(1)
	}
	defer stop()
	m.Run()
}

func startBrowser() (stop func(), _ error) {
	path, err := exec.LookPath("chromium")
	if err != nil {
		return nil, err
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.StartTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium does not start as root with its sandbox
	)
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	var stopBrowser func()
	browser, stopBrowser = chromedp.NewContext(allocator)
	return func() { stopBrowser(); stopAllocator() }, chromedp.Do(browser)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A tab is one person's window on a site. It has cookies of its own.
type tab struct {
	t    *testing.T
	ctx  context.Context
	site string
}

// recordFaults notes what no page may do: break its content security policy, throw, or run a script from an ad.
const recordFaults = `
	window.faults = [];
	addEventListener("securitypolicyviolation", (e) => faults.push(e.violatedDirective + " " + e.blockedURI));
	addEventListener("error", (e) => faults.push(e.message));
	addEventListener("unhandledrejection", (e) => faults.push(String(e.reason)));
	window.alert = () => faults.push("a script from an ad ran");`

func newTab(t *testing.T, site string) *tab {
	ctx, cancel := chromedp.NewContext(browser, chromedp.WithNewBrowserContext(), chromedp.WithNewWindow(true))
	t.Cleanup(cancel)
	check(t, chromedp.Do(ctx))
	_, err := chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: recordFaults})
	check(t, err)
	b := &tab{t, ctx, site}
	b.resize(1360, 860)
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	check(b.t, chromedp.Do(ctx, steps...))
}

func (b *tab) resize(width, height int64) { b.do(chromedp.EmulateViewport(width, height)) }

func (b *tab) prefer(scheme string) {
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	check(b.t, err)
}

// script fills each %s of a script with a string as JavaScript writes it.
func script(format string, texts ...string) string {
	quoted := make([]any, len(texts))
	for i, text := range texts {
		literal, _ := json.Marshal(text) // a string always can be
		quoted[i] = literal
	}
	return fmt.Sprintf(format, quoted...)
}

func eval[T any](b *tab, format string, texts ...string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script(format, texts...)))
	check(b.t, err)
	return value
}

// await waits until a script is true, also across the loading of another page.
func (b *tab) await(format string, texts ...string) {
	b.t.Helper()
	condition := script(format, texts...)
	for start := time.Now(); time.Since(start) < patience; time.Sleep(25 * time.Millisecond) {
		if holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState == "complete" && Boolean(`+condition+`)`)); holds {
			return
		}
	}
	b.t.Fatalf("waited in vain for %s at %s", condition, eval[string](b, `location.href + ":\n" + document.body.innerText`))
}

// sees waits until an element shows a text.
func (b *tab) sees(selector, text string) {
	b.t.Helper()
	b.await(`[...document.querySelectorAll(%s)].some((e) => e.checkVisibility() && e.textContent.includes(%s))`, selector, text)
}

func (b *tab) count(selector string) int {
	b.t.Helper()
	return eval[int](b, `document.querySelectorAll(%s).length`, selector)
}

// open loads a view, by what follows /ui/ in its address.
func (b *tab) open(view string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.site + view))
	b.checkFaults()
}

func (b *tab) checkFaults() {
	b.t.Helper()
	if faults := eval[[]string](b, `faults`); len(faults) > 0 {
		b.t.Errorf("%s: %s", eval[string](b, `location.href`), strings.Join(faults, "; "))
	}
}

// leave does something that loads another page, and waits for that.
func (b *tab) leave(act func()) {
	b.t.Helper()
	b.checkFaults()
	eval[bool](b, `window.isOld = true`)
	act()
	b.await(`!window.isOld`)
	b.checkFaults()
}

// follow clicks a link or a button that leads to another page.
func (b *tab) follow(selector string) {
	b.t.Helper()
	b.leave(func() { b.do(chromedp.Click(chromedp.CSS(selector))) })
}

// followText is follow for the link that has a text.
func (b *tab) followText(text string) {
	b.t.Helper()
	b.sees("a", text)
	b.leave(func() {
		eval[bool](b, `[...document.querySelectorAll("a")].find((a) => a.textContent.includes(%s)).click(), true`, text)
	})
}

func (b *tab) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// fill replaces the text of an input, as pasting would.
func (b *tab) fill(selector, text string) {
	b.t.Helper()
	if !eval[bool](b, `{ const e = document.querySelector(%s); e.focus(); e.select(); document.execCommand("insertText", false, %s) }`, selector, text) {
		b.t.Fatalf("%s takes no text", selector)
	}
}

// submit fills an input and presses Enter.
func (b *tab) submit(selector, text string) {
	b.t.Helper()
	b.fill(selector, text)
	b.leave(func() { b.press("\r") })
}

// inspect checks the page on a wide screen and on a phone, in light and in dark.
func (b *tab) inspect(name string) {
	b.t.Helper()
	const unnamed = `[...document.querySelectorAll("a, button, input:not([type=hidden]), select, textarea")]
		.filter((e) => !(e.labels?.length || e.title || e.matches("a, button") && e.textContent.trim())).map((e) => e.outerHTML)`
	if controls := eval[[]string](b, unnamed); len(controls) > 0 || b.count("h1") != 1 {
		b.t.Errorf("%s has %d main headings, and these controls have no name: %q", name, b.count("h1"), controls)
	}
	backgrounds := map[string]bool{}
	for _, look := range []struct {
		name, scheme  string
		width, height int64
	}{{"phone", "dark", 360, 740}, {"wide", "light", 1360, 860}} {
		b.resize(look.width, look.height)
		b.prefer(look.scheme)
		if excess := eval[int](b, `document.documentElement.scrollWidth - document.documentElement.clientWidth`); excess > 0 {
			b.t.Errorf("%s is %d pixels too wide for a screen of %d", name, excess, look.width)
		}
		backgrounds[eval[string](b, `getComputedStyle(document.body).backgroundColor`)] = true
		b.shoot(name+"-"+look.name, chromedp.FullScreenshot(100))
	}
	if len(backgrounds) != 2 {
		b.t.Errorf("%s looks the same in light and dark", name)
	}
	b.checkFaults()
}

func (b *tab) shoot(name string, capture chromedp.Action[[]byte]) {
	if *screenshots != "" {
		picture, err := chromedp.Run(b.ctx, capture)
		check(b.t, err)
		check(b.t, os.MkdirAll(*screenshots, 0o750))
		check(b.t, os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o600))
	}
}
