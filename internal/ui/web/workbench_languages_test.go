package web_test

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"proofmark/internal/lang/languages/languagestest"
)

func TestWorkbenchChecksAPortAndTypeScript(t *testing.T) {
	languagestest.Require(t)
	tab := serve(t).openWorkbench()
	tab.checkExample("port")
	tab.waitFor("#verdict code.go", "TimeOfDay(-1)")
	tab.waitFor(codeEditor+" .tok-keyword", "package")
	tab.waitFor(specEditor+" .tok-keyword", "def")
	tab.waitFor("#strength:disabled")
	tab.audit("workbench-port")
	results := "/runs/" + evaluate[string](tab, `document.querySelector(".verdict").dataset.run`)

	// Go is indented with tabs, and a reload keeps the languages.
	tab.fill(codeEditor, "x")
	tab.press(kb.Tab)
	tab.reload()
	tab.waitFor(specEditor)
	tab.wantSource("code", "\tx")
	tab.wantSource("language", "go")

	tab.checkExample("typed")
	tab.waitFor(specEditor+" .tok-keyword", "export")

	// A reference in TypeScript cannot judge Go, and a verdict is of one language.
	evaluate[bool](tab, `language.value = "go"; language.dispatchEvent(new Event("input", {bubbles: true}))`)
	tab.wantSource("spec_language", "go")
	tab.waitFor("#stale", "the language")

	tab.visit(results)
	tab.waitFor(".listing code.go .tok-keyword", "func")
	tab.audit("results-port")
}
