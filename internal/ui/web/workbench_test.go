package web_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"proofmark/internal/prove/z3"
	"proofmark/internal/service"
	"proofmark/internal/service/jobs"
	"proofmark/internal/testneed"
	"proofmark/internal/ui/api"
)

const (
	codeEditor = "#code + .editor .cm-content"
	specEditor = "#spec + .editor .cm-content"
	doubleSpec = "def double(n: int) -> int:\n    return 2 * n\n"
)

func (s *server) openWorkbench() *tab {
	s.Helper()
	t := s.open("/")
	t.waitFor(specEditor)
	return t
}

func (t *tab) wantSource(id, want string) {
	t.Helper()
	if got := evaluate[string](t, `document.getElementById(%s).value`, id); got != want {
		t.Fatalf("the %s is %q, want %q", id, got, want)
	}
}

func (t *tab) wantUnseen(selectors ...string) {
	t.Helper()
	for _, selector := range selectors {
		if evaluate[bool](t, `[...document.querySelectorAll(%s)].some(e => e.checkVisibility())`, selector) {
			t.Errorf("%s is shown", selector)
		}
	}
}

// pressEnter sends the key and its character as one event, as a keyboard does. press sends two, so a page cannot hold the character back.
func (t *tab) pressEnter(modifier chromedp.Modifier) {
	t.Helper()
	_, err := chromedp.Call(t.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{
		Type: input.DispatchKeyEventTypeKeyDown, Key: "Enter", Code: "Enter", Text: "\r", WindowsVirtualKeyCode: 13, Modifiers: int64(modifier),
	})
	t.must(err)
}

// checkExample holds an example to the status on its card, and returns its code.
func (t *tab) checkExample(name string) string {
	t.Helper()
	files, _ := filepath.Glob("gallery/" + name + ".*")
	code, err := os.ReadFile(files[0])
	t.must(err)
	t.click("#example-" + name)
	t.wantSource("code", string(code))
	t.click("#check")
	t.waitFor("#verdict .verdict")
	promised := t.text("#example-" + name + " .status")
	if got := evaluate[string](t, `document.querySelector(".verdict").dataset.status`); got != promised {
		t.Fatalf("the example %s promises %s, and gives:\n%s", name, promised, t.text("#verdict"))
	}
	return string(code)
}

func TestWorkbenchRefusesAndRepairs(t *testing.T) {
	tab := serve(t).openWorkbench()
	tab.waitFor(codeEditor, "insertion_point")
	tab.audit("workbench-first")

	tab.checkExample("refusal")
	tab.waitFor("#verdict", "insertion_point([0, 0], 0)")
	tab.waitFor("#code + .editor .cm-at", "return middle")
	tab.audit("workbench-refused")
	tab.click("#fix")
	tab.waitFor(`.verdict[data-accepted="true"]`)

	wrong := tab.checkExample("repair")
	tab.wantUnseen("#repair", "#aside")
	tab.click("#fix")
	tab.waitFor(`.verdict[data-accepted="true"]`)
	tab.waitFor("#repair .added", "range(")
	mended := strings.Replace(wrong, "len(sales) - days", "len(sales) - days + 1", 1)
	tab.wantSource("code", mended)
	tab.wantUnseen("#stale", "#fix", ".cm-at")
	tab.audit("workbench-repaired")

	tab.click("#undo")
	tab.reload()
	tab.waitFor(specEditor)
	tab.waitFor("#stale", "about the repaired code")
	tab.wantSource("code", wrong)
	tab.click("#apply")
	tab.wantSource("code", mended)
	tab.wantUnseen("#stale")
	tab.press("z", chromedp.ModifierCtrl)
	tab.wantSource("code", wrong)
	tab.waitFor("#stale")
}

func TestWorkbenchProves(t *testing.T) {
	if _, err := z3.Find(); err != nil {
		testneed.Missing(t, "%v", err)
	}
	tab := serve(t).openWorkbench()
	tab.checkExample("proof")
	tab.wantUnseen("#fix", "#stale")
	tab.audit("workbench-proven")
}

func TestWorkbenchShowsWhatAWeakSpecLetsThrough(t *testing.T) {
	tab := serve(t).openWorkbench()
	tab.checkExample("weak")
	tab.waitFor("#verdict", "return []")
	tab.audit("workbench-weak")

	const descending = "def sort(xs):\n    return sorted(xs, reverse=True)\n"
	tab.fill(codeEditor, descending)
	tab.click("#again")
	tab.click("#fix")
	tab.waitFor("#repair", "No repair was accepted", "SUPPORTED")
	tab.waitFor(`.verdict[data-status="FAILED"]`)
	tab.wantSource("code", descending)
}

func TestWorkbenchRepairDoesNotOverwriteLaterEdits(t *testing.T) {
	mended := "def double(n):\n    return n + n  # " + markup + "\n"
	s, model := serveWithModel(t, mended)
	tab := s.openWorkbench()
	tab.fill(specEditor, doubleSpec)
	tab.fill(codeEditor, "def double(n):\n    raise NotImplementedError\n")
	tab.do(chromedp.EmulateViewport(390, 700))
	tab.click("#check")
	tab.click("#fix")
	tab.waitFor("#steps", "asking small")
	tab.until(`(({top, bottom}) => top >= 0 && bottom <= innerHeight)(progress.getBoundingClientRect())`)
	tab.reload()
	tab.waitFor("#steps", "asking small")
	tab.audit("workbench-fixing")

	tab.fill(codeEditor, "meanwhile = True\n")
	model.allow(1)
	tab.waitFor("#repair", "Repaired by the model “small”", markup)
	tab.waitFor("#stale", "about the repaired code")
	tab.wantSource("code", "meanwhile = True\n")
	tab.click("#apply")
	tab.wantSource("code", mended)
	tab.waitFor(`.verdict[data-accepted="true"]`)
	tab.wantUnseen("#stale", ".planted")
}

func TestWorkbenchByKeyboard(t *testing.T) {
	tab := serve(t).openWorkbench()
	tab.fill(specEditor, doubleSpec)
	tab.click(codeEditor)
	tab.press("a", chromedp.ModifierCtrl)
	for _, line := range []string{"def double(n):", "if n == 7:", "return 0"} {
		tab.press(line)
		tab.pressEnter(0)
	}
	tab.press(kb.Backspace + "return n + n")
	const typed = "def double(n):\n    if n == 7:\n        return 0\n    return n + n"
	tab.wantSource("code", typed)
	tab.pressEnter(chromedp.ModifierCtrl)
	tab.waitFor("#verdict", "double(7)")
	tab.waitFor(".cm-at", "return 0")
	tab.wantSource("code", typed)
	tab.wantUnseen("#stale")

	tab.press(kb.Tab)
	tab.wantSource("code", strings.Replace(typed, "return n", "    return n", 1))
	tab.waitFor("#stale", "changed the code")
	tab.waitFor("#stale-legend")
	tab.wantUnseen("#fix", "#legend")
	tab.audit("workbench-stale")
	tab.press("z", chromedp.ModifierCtrl)
	tab.waitFor("#fix")
	tab.wantUnseen("#stale")

	tab.waitFor(".editor-keys", "Esc, then Tab")
	tab.press(kb.Escape + kb.Tab)
	tab.until(`document.activeElement.ariaLabel === "Language of the spec"`)
	tab.press(kb.Tab)
	tab.until(`document.activeElement.ariaLabel === "Spec"`)
	tab.press("#")
	tab.waitFor("#stale", "changed the spec")
}

func TestWorkbenchKeepsWhatWasTyped(t *testing.T) {
	tab := serve(t).openWorkbench()
	code := "def double(n):\n    raise ValueError('" + markup + "')\n"
	broken := "# " + markup + "\ndef double(:\n"
	tab.fill(codeEditor, code)
	tab.fill(specEditor, broken)
	tab.click("#check")
	tab.waitFor("#spec-problem", "does not parse")
	tab.waitFor(specEditor+`[aria-invalid="true"] .cm-at`, "def double(:")
	tab.audit("workbench-bad-spec")

	tab.reload()
	tab.waitFor(specEditor)
	tab.waitFor(codeEditor, markup)
	tab.click("#example-proof")
	tab.click("#example-weak")
	tab.reload()
	tab.waitFor(specEditor)
	tab.click("#bring-back")
	tab.wantSource("code", code)
	tab.wantSource("spec", broken)

	tab.fill(specEditor, doubleSpec)
	tab.click("#check")
	tab.waitFor("#verdict", markup)
	tab.click("#fix")
	tab.waitFor("#repair", "No repair was found", "give the server a model")
	tab.waitFor(`.verdict[data-status="FAILED"]`)
	tab.wantSource("code", code)
	tab.audit("workbench-no-repair")
}

func TestWorkbenchFollowsARunThroughTrouble(t *testing.T) {
	s := serve(t, func(config *api.Config) { config.Slots, config.MaxQueue = 0, 1 })
	tab := s.openWorkbench()
	tab.expectError("status of 413", "status of 429", "status of 401", "net::ERR_")
	tab.click("#check")
	tab.waitFor("#progress", "Waiting for a free slot")
	tab.click("#cancel")
	tab.waitFor("#cancelled")

	other, _, err := s.Queue.Submit(t.Context(), service.Order{Kind: service.KindCheck, Submission: service.Submission{Spec: doubleSpec}}, "")
	s.must(err)
	tab.click("#check")
	tab.waitFor("#problem", "queue is full; try again")
	_, err = s.Queue.Cancel(t.Context(), other.ID)
	s.must(err)

	tab.click("#check")
	tab.waitFor("#progress", "Waiting for a free slot")
	tab.reload()
	tab.waitFor(specEditor)
	tab.waitFor("#progress", "Waiting for a free slot")
	s.stop()
	tab.waitFor("#offline")
	tab.audit("workbench-waiting")
	tab.fill(codeEditor, "edited = True\n")
	s.Slots = 1
	s.start()
	tab.waitFor(`.verdict[data-status="FAILED"]`)
	tab.waitFor("#stale", "changed the code")
	tab.wantUnseen(".cm-at", ".cm-ran", "#fix")
	runs, err := s.Queue.List(t.Context(), jobs.Filter{Limit: 10})
	if s.must(err); len(runs) != 3 || runs[2].State != jobs.StateCancelled {
		t.Errorf("want two cancelled runs and one that was resumed, got %+v", runs)
	}

	evaluate[bool](tab, `code.value = "# a long file\n".repeat(80000); code.dispatchEvent(new Event("input", {bubbles: true}))`)
	tab.click("#check")
	tab.waitFor("#code-problem", "send less")

	tab.fill(codeEditor, "kept = True\n")
	evaluate[string](tab, `fetch("/signout", {method: "POST", redirect: "manual"}).then(answer => answer.type)`)
	tab.click("#check")
	tab.waitFor("#problem", "signed out")
	s.stop()
	tab.click("#check")
	tab.waitFor("#problem", "cannot be reached")
	tab.wantSource("code", "kept = True\n")
}
