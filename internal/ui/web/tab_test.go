package web_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"proofmark/internal/testneed"
)

// tab is a real Chromium with a profile of its own. Any error on its console fails the test.
type tab struct {
	*server
	ctx context.Context

	mutex    sync.Mutex
	errors   []string
	expected []string
}

// open signs in by the printed link, and goes to a page.
func (s *server) open(path string) *tab {
	s.Helper()
	t := s.newTab()
	if t.visit("/?token=" + token); path != "/" {
		t.visit(path)
	}
	return t
}

func (s *server) newTab() *tab {
	s.Helper()
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(s.findChromium()), chromedp.DisableGPU, chromedp.WindowSize(1360, 900), chromedp.Flag("no-sandbox", os.Getuid() == 0),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.WSURLReadTimeout(patience))
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	t, heard := &tab{server: s, ctx: ctx}, make(chan struct{})
	s.Cleanup(release)
	s.must(chromedp.Do(ctx))
	messages := chromedp.Console(ctx)
	go func() {
		defer close(heard)
		for message, err := range messages {
			if err == nil && (message.Type == chromedp.ConsoleError || message.IsException()) {
				t.mutex.Lock()
				t.errors = append(t.errors, message.String()+" at "+message.URL)
				t.mutex.Unlock()
			}
		}
	}()
	s.Cleanup(func() {
		closeTab()
		<-heard
		for _, message := range t.errors {
			if !slices.ContainsFunc(t.expected, func(phrase string) bool { return strings.Contains(message, phrase) }) {
				s.Errorf("the console has %s", message)
			}
		}
	})
	return t
}

func (s *server) findChromium() string {
	for _, name := range []string{os.Getenv("PROOFMARK_TEST_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	testneed.Missing(s, "Chromium is missing; run scripts/setup-browser-tests.sh")
	return ""
}

// expectError allows what Chromium itself logs of a request that the test makes fail, such as "status of 422".
func (t *tab) expectError(phrases ...string) { t.expected = append(t.expected, phrases...) }

func (t *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.ctx, patience)
	defer cancel()
	t.must(chromedp.Do(ctx, steps...))
}

func (t *tab) visit(path string) { t.Helper(); t.do(chromedp.Navigate(t.url(path))) }
func (t *tab) reload()           { t.Helper(); t.do(chromedp.Reload()) }

// evaluate runs JavaScript in the page, and awaits what it gives.
func evaluate[T any](t *tab, expression string, values ...any) T {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, chromedp.Evaluate[T](js(expression, values...), chromedp.EvalAwaitPromise))
	t.must(err)
	return result
}

// until waits for a condition in JavaScript. An error counts as false, since the page may be loading.
func (t *tab) until(condition string, values ...any) {
	t.Helper()
	condition = js(condition, values...)
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		holds, err := chromedp.Run(t.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")"))
		if holds {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("never: %s (%v)\n%s", condition, err, t.text("body"))
		}
	}
}

// waitFor waits until a visible element matches the selector and shows all the phrases.
func (t *tab) waitFor(selector string, phrases ...string) {
	t.Helper()
	t.until(`document.readyState === "complete" && [...document.querySelectorAll(%s)].some(e => e.checkVisibility() && %s.every(p => (e.innerText ?? e.textContent).includes(p)))`,
		selector, append([]string{}, phrases...))
}

func (t *tab) text(selector string) string {
	t.Helper()
	return evaluate[string](t, `[...document.querySelectorAll(%s)].map(e => e.innerText).join("\n")`, selector)
}

func (t *tab) count(selector string) int {
	t.Helper()
	return evaluate[int](t, `document.querySelectorAll(%s).length`, selector)
}

// click uses the mouse, so it misses what is covered.
func (t *tab) click(selector string) {
	t.Helper()
	t.waitFor(selector)
	at := evaluate[[2]float64](t, `{
		const e = [...document.querySelectorAll(%s)].find(e => e.checkVisibility());
		e.scrollIntoView({block: "center", behavior: "instant"});
		const box = e.getClientRects()[0];
		[box.x + box.width / 2, box.y + box.height / 2] }`, selector)
	t.do(chromedp.MouseClickXY(at[0], at[1]))
}

// press sends keys to whatever has the focus.
func (t *tab) press(keys string, modifiers ...chromedp.Modifier) {
	t.Helper()
	t.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

// fill replaces the text of an input, a textarea or an editor's .cm-content, as pasting would.
func (t *tab) fill(selector, text string) {
	t.Helper()
	t.click(selector)
	t.press("a", chromedp.ModifierCtrl)
	_, err := chromedp.Call(t.ctx, input.InsertText, input.InsertTextParams{Text: text})
	t.must(err)
}

// download clicks a link, and returns the name and the content of the file that arrives.
func (t *tab) download(selector string) (name, content string) {
	t.Helper()
	folder := t.TempDir()
	_, err := chromedp.CallBrowser(t.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: folder})
	t.must(err)
	t.click(selector)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if found, _ := os.ReadDir(folder); len(found) == 1 && !strings.HasSuffix(found[0].Name(), ".crdownload") && !strings.HasPrefix(found[0].Name(), ".") {
			data, err := os.ReadFile(filepath.Join(folder, found[0].Name()))
			t.must(err)
			return found[0].Name(), string(data)
		}
	}
	t.Fatalf("%s gave no file", selector)
	return "", ""
}

// audit holds the page as it now stands to axe-core in both themes and at both widths. It also fails
// if the page scrolls sideways, or if markup became an element. With PROOFMARK_TEST_SHOTS=FOLDER it tries all four pairs, and saves screenshots.
func (t *tab) audit(name string) {
	t.Helper()
	axe, err := os.ReadFile("../../../.tools/axe-core/axe.min.js")
	if err != nil {
		testneed.Missing(t, "axe-core is missing; run scripts/setup-browser-tests.sh")
	}
	if t.count(".planted") > 0 {
		t.Errorf("%s: a user's text became an element", name)
	}
	if evaluate[bool](t, `typeof axe === "undefined"`) {
		evaluate[bool](t, string(axe)+";true")
	}
	for _, width := range []int64{390, 1360} {
		for _, theme := range []string{"dark", "light"} {
			if (width == 390) != (theme == "dark") && os.Getenv("PROOFMARK_TEST_SHOTS") == "" {
				continue // colours do not depend on the width, nor the layout on the theme
			}
			look := fmt.Sprintf("%s-%s-%d", name, theme, width)
			t.do(chromedp.EmulateViewport(width, 900))
			_, err := chromedp.Call(t.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}}})
			t.must(err)
			for _, finding := range evaluate[[]string](t, findings) {
				t.Errorf("%s: %s", look, finding)
			}
			if folder := os.Getenv("PROOFMARK_TEST_SHOTS"); folder != "" {
				picture, err := chromedp.Run(t.ctx, chromedp.FullScreenshot(100))
				t.must(err)
				t.must(os.MkdirAll(folder, 0o755))
				t.must(os.WriteFile(filepath.Join(folder, look+".png"), picture, 0o644))
			}
		}
	}
}

const findings = `(async () => {
	await new Promise(painted => requestAnimationFrame(() => requestAnimationFrame(painted)));
	const {violations} = await axe.run({resultTypes: ["violations"], preload: false});
	const root = document.documentElement;
	return violations.filter(v => ["serious", "critical"].includes(v.impact))
		.flatMap(v => v.nodes.slice(0, 3).map(n => v.id + " at " + n.target + ": " + n.failureSummary))
		.concat(root.scrollWidth > root.clientWidth ? ["the page scrolls sideways"] : []);
})()`
