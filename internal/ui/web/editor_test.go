package web_test

import (
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

func TestEditorWithoutItsBundleIsATextarea(t *testing.T) {
	tab := serve(t).newTab()
	tab.expectError("codemirror.js")
	_, err := chromedp.Call(tab.ctx, network.SetBlockedURLs, network.SetBlockedURLsParams{
		URLPatterns: []*network.BlockPattern{{URLPattern: tab.url("/static/vendor/*"), Block: true}},
	})
	tab.must(err)
	tab.visit("/?token=" + token)
	tab.fill("#spec", doubleSpec)
	tab.fill("#code", "def double(n):\n    return 0 if n == 7 else n + n\n")
	tab.pressEnter(chromedp.ModifierCtrl)
	tab.waitFor("#verdict", "double(7)")
	tab.wantUnseen(".editor")
}

func TestHighlightKeepsTextAndLines(t *testing.T) {
	tab := serve(t).open("/about")
	lines := []string{`def f(): """one`, "", markup + `"""`, "return 1  # end"}
	got := evaluate[[][]string](tab, `(async () => {
		const code = document.querySelector("main").appendChild(document.createElement("code"));
		code.className = "python";
		for (const textContent of %s) code.append(Object.assign(document.createElement("span"), {className: "line", textContent}));
		await (await import("/static/editor.js")).highlight(document);
		return [...code.children].map(line => [line.textContent, line.querySelector(".tok-string")?.textContent ?? ""]);
	})()`, lines)
	if len(got) != len(lines) {
		t.Fatalf("got the lines %q", got)
	}
	for i, inString := range []string{`"""one`, "", lines[2], ""} {
		if got[i][0] != lines[i] || got[i][1] != inString {
			t.Errorf("line %d and its string are %q, want %q and %q", i+1, got[i], lines[i], inString)
		}
	}
}
