package impact_test

import (
	"strings"
	"testing"

	"proofmark/internal/lang/javascript/impact"
	"proofmark/internal/lang/reach/reachtest"
)

var base = map[string]string{
	"package.json": `{"name": "p", "version": "1.0.0", "main": "old.js", "dependencies": {"x": "1"}}`,
	"a.ts": `import { split } from "./ab.test.js";
const quote = /["'{]/, table = new Map<string, number>();
table.set("a", 1);
export function look(key: string): number {
  return table.get(key.replace(quote, "")) ??
    0;
}
export const half = (n: number) => n / 2 / split;
export class Box {
  private hide() {}
  open() {
    return ` + "`a\nexport const b = ${half(1)}`" + `;
  }
}
export default function main() {}
`,
	"ab.test.ts": "export const split = 1;\n",
	"index.ts":   "export * from \"./a.js\";\n",
	"kind.ts":    "export type Kind = 1 | 2;\n",
	"kinds.ts":   "export { Kind } from \"./kind\";\n",
	"use.ts":     "import { look as find } from \"@/a\";\nexport function twice(key: string) {\n  return 2 * find(key);\n}\n",
	"old.js": `const rates = require("./rates");
function rate(name) { return rates[name]; }
module.exports = { rate, both(a) { return [a, this.rate(a)]; }, renamed: rate };
`,
	"state.mjs": `import app from "x";
const rates = {};
function register(name, n) { rates[name] = n; }
const ready = register("eur", 2);
const server = app.listen(80);
const idle = { run() { app.listen(1); }, stop: () => app.close(), all: new Set([1]) };
export function rate(name) { return rates[name]; }
export function reset() { register("usd", 4); }
`,
	"rates.json": `{"a": 1}`,
	"page.js":    "function show() {\n  document.title = 1;\n}\n",
}

func TestImpact(t *testing.T) {
	reachtest.Run(t, impact.Analyse, base, []reachtest.Case{
		{Name: "layout", File: "old.js", Old: "{ return [a, this.rate(a)]; }", New: "{\n return [ // two\n a,\n this.rate(a),\n ]\n}", Want: "reworded [old.js]"},
		{Name: "types", File: "a.ts", Old: "key: string", New: "key: any", Want: "reworded [a.ts]"},
		{Name: "path to a type", File: "kinds.ts", Old: "./kind", New: "./kind.js", Want: "reworded [kinds.ts]"},
		{Name: "later line of a statement", File: "a.ts", Old: "    0;", New: "    1;", Want: "look[5 6]; look*; look same; twice"},
		{Name: "second declarator", File: "a.ts", Old: "Map<", New: "WeakMap<", Want: "table[3 5] runs; look*; look same; twice"},
		{Name: "statement that fills a table", File: "a.ts", Old: `"a", 1`, New: `"a", 2`, Want: "a.ts[3] runs; look*; look same; twice"},
		{Name: "call in a template", File: "a.ts", Old: "n / 2", New: "n / 3", Want: "half[8]; half*; Box; half same; Box"},
		{Name: "async", File: "use.ts", Old: "function", New: "async function", Want: "twice[2]; twice* was a plain function, and is now async, which a caller that does not await it would notice"},
		{Name: "default export", File: "a.ts", Old: "main() {}", New: "main() { return 1 }", Want: "main[16m]; main*"},
		{Name: "method goes", File: "a.ts", Old: "open()", New: "shut()", Want: "Box[11]; Box* no longer has `open`; Box no longer has `open`"},
		{Name: "private method goes", File: "a.ts", Old: "private hide() {}", Want: "Box[11m]; Box*; Box"},
		{Name: "star export goes", File: "index.ts", Old: "*", New: "{ look, Box }", Want: "half[]; half* gone"},
		{Name: "code named like a test", File: "ab.test.ts", Old: "1", New: "2", Want: "split[8]; split* was `1`, and is now `2`; half; Box; half same; Box"},
		{Name: "data", File: "rates.json", Old: "1", New: "2", Want: "rates[2]; rate*; both; renamed"},
		{Name: "form of exports", File: "old.js", Old: ", renamed: rate };", New: "};\nexports.renamed = rate;", Want: "reworded [old.js]"},
		{Name: "page", File: "page.js", Old: "1", New: "2", Want: "show[2o] runs"},
		{Name: "initialiser that fills a table", File: "state.mjs", Old: "2", New: "3", Want: "ready[] runs; rate*; reset*"},
		{Name: "initialiser with an effect", File: "state.mjs", Old: "80", New: "81", Want: "server[5] runs"},
		{Name: "initialiser with none", File: "state.mjs", Old: "[1]", New: "[2]", Want: "idle[6m]"},
		{Name: "write by a helper", File: "state.mjs", Old: "4", New: "5", Want: "reset[8o]; reset*; rate"},
		{Name: "endless negation", File: "page.js", New: strings.Repeat("!", 3<<20) + "1", Want: "broken page.js:1"},
		{Name: "version", File: "package.json", Old: "1.0.0", New: "1.0.1", Want: "reworded [package.json]"},
		{Name: "entry", File: "package.json", Old: "old.js", New: "page.js", Want: "package.json[] runs"},
		{Name: "dependency", File: "package.json", Old: `"1"`, New: `"2"`, Want: "package.json[] setting"},
		{Name: "syntax error", File: "use.ts", Old: "2 *", New: "2 * *", Want: "broken use.ts:3"},
	})
}
