package jstest_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/javascript"
	"proofmark/internal/verify"
)

const negation = "export const negate = (flag: boolean) => !flag;\n"

func readFile(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestStoredRunNeedsOnlyItsSourcesAndPackages(t *testing.T) {
	t.Parallel()
	request := newRequest(t, map[string]string{
		"app/spec.ts":       negation,
		"app/tsconfig.json": `{"compilerOptions": {"baseUrl": ".."}}`,
		"app/code.ts":       "import { same } from 'shared/same';\nexport function negate(flag: boolean) {\n  if (flag === null)\n    return 0;\n  return same(flag);\n}\n",
		"shared/same.js":    "exports.same = require('tiny');",

		"node_modules/tiny/package.json": `{"version": "3.1.4"}`,
		"node_modules/tiny/index.js":     "module.exports = (x) => x;",
	}, "app/code.ts", "app/spec.ts")
	first := check(t, request, verdict.Failed)
	if lines := first.Sources[0].Lines; lines == nil || !slices.Equal(lines.Reached, []int{3, 5}) || !slices.Equal(lines.Missed, []int{4}) {
		t.Errorf("the lines are %+v, want 3 and 5 reached and 4 missed", lines)
	}
	if err := errors.Join(os.RemoveAll(filepath.Join(request.Root, "app")), os.RemoveAll(filepath.Join(request.Root, "shared"))); err != nil {
		t.Fatal(err)
	}
	request.Stored = first
	again := check(t, request, verdict.Failed)
	if listClaims(again) != listClaims(first) || !maps.Equal(again.Packages, map[string]string{"tiny": "3.1.4"}) {
		t.Errorf("the replay, with the packages %v, says\n%sand the run said\n%s", again.Packages, listClaims(again), listClaims(first))
	}
}

func TestSubmittedTextsSeeNoFiles(t *testing.T) {
	t.Parallel()
	for code, want := range map[string]string{
		"exports.negate = (flag) => flag === false;": "negate VERIFIED",
		"export * from './helper.ts';":               "not among its frozen files",
		"export * from './spec.js';":                 "imports its spec",
	} {
		request := newRequest(t, map[string]string{"helper.ts": negation}, "", "")
		request.Submitted = &verify.Submitted{Code: code, CodeName: "code.js", Spec: negation, SpecName: "spec.ts"}
		if report, err := verify.Check(t.Context(), request); err != nil {
			t.Error(err)
		} else if !strings.Contains(listClaims(report), want) {
			t.Errorf("%s gave %s, want %q", code, listClaims(report), want)
		}
	}
}

func TestVersionsAreComparedEachWithItsOwnImports(t *testing.T) {
	t.Parallel()
	const main = "import { limit } from './limit';\nfunction isSmall(n: 1 | 2 | 3) {\n  if (n > 3) {\n    return null;\n  }\n  return n <\n    limit;\n}\nexport class Unused {}\n"
	request := newRequest(t, map[string]string{
		"old/main.ts": main, "old/limit.ts": "export const limit = 2;", "new/main.ts": main, "new/limit.ts": "export const limit = 3;",
	}, "", "")
	request.Trees = &lang.Trees{Old: filepath.Join(request.Root, "old"), New: filepath.Join(request.Root, "new")}
	place, edit := &lang.Place{File: "main.ts"}, &lang.Edit{Lines: []lang.Line{{File: "limit.ts", Number: 1}, {File: "main.ts", Number: 4}, {File: "main.ts", Number: 7}}}
	function, class := &lang.Affected{Name: "isSmall", Old: place, New: place, Edits: []*lang.Edit{edit}}, &lang.Affected{Name: "Unused", Old: place, New: place}
	versions, err := verify.Compare(t.Context(), verify.Comparison{Request: request, Subjects: []*lang.Affected{function, class}})
	if err != nil {
		t.Fatal(err)
	}
	if claim := versions.Subjects[function].Claim; claim == nil || claim.Counterexample == nil || claim.Counterexample.Call != "isSmall(2)" {
		t.Errorf("got %+v, want a difference at isSmall(2)", versions.Subjects[function])
	}
	if got := versions.Subjects[class].Obstacle; !strings.Contains(got, "only functions") {
		t.Errorf("the class was left out because %q", got)
	}
	slices.SortFunc(versions.Reached, func(a, b lang.Line) int { return a.Number - b.Number })
	if want := []lang.Line{edit.Lines[0], edit.Lines[2]}; !slices.Equal(versions.Reached, want) {
		t.Errorf("reached %v, want %v", versions.Reached, want)
	}
}

func TestNothingIsFrozenFromOutOfBounds(t *testing.T) {
	t.Parallel()
	for _, specifier := range []string{"../outside.json", "./link.json", "./keys/secret.json"} {
		request := newRequest(t, map[string]string{
			"outside.json": "true", "app/link.json": "-> ../outside.json", "app/keys/secret.json": "true", "app/.git": "", "app/spec.ts": negation,
			"app/code.js": "const yes = require('" + specifier + "');\nexports.negate = (flag) => flag !== yes;",
		}, "app/code.js", "app/spec.ts")
		request.Root = filepath.Join(request.Root, "app")
		request.Secrets = []string{filepath.Join(request.Root, "keys")}
		if report := check(t, request, verdict.Unresolved); len(report.Sources) != 2 || !strings.Contains(listClaims(report), "not among its frozen files") {
			t.Errorf("%s gave %d sources and %s", specifier, len(report.Sources), listClaims(report))
		}
	}
}

func TestNewVersionCannotImportTheOld(t *testing.T) {
	t.Parallel()
	request := newRequest(t, map[string]string{
		"old/main.ts": negation, "new/link.ts": "-> ../old/main.ts",
		"new/main.ts": `let f = (flag: boolean) => flag;
			try { f = require("../old/main.ts").negate } catch {}
			try { f = require("./link.ts").negate } catch {}
			export const negate = (flag: boolean) => f(flag);`,
	}, "", "")
	request.Trees = &lang.Trees{Old: filepath.Join(request.Root, "old"), New: filepath.Join(request.Root, "new")}
	function := &lang.Affected{Name: "negate", Old: &lang.Place{File: "main.ts"}, New: &lang.Place{File: "main.ts"}}
	versions, err := verify.Compare(t.Context(), verify.Comparison{Request: request, Subjects: []*lang.Affected{function}})
	if err != nil {
		t.Fatal(err)
	}
	if claim := versions.Subjects[function].Claim; claim == nil || claim.Counterexample == nil {
		t.Errorf("got %+v, want a difference", versions.Subjects[function])
	}
}

func TestConstantIsNoFunctionToBeWritten(t *testing.T) {
	t.Parallel()
	survey, err := verify.SurveySpec(t.Context(), newRequest(t, map[string]string{"code.ts": "", "spec.ts": "export const LIMIT = 1;\n" + negation}, "code.ts", "spec.ts"))
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(survey.Functions, []string{"negate"}) {
		t.Errorf("the functions are %q", survey.Functions)
	}
}

func TestWordsOfAFunctionAreTriedTogether(t *testing.T) {
	t.Parallel()
	const code = `export const run = (steps: string[]) => steps.every((step) => ["north", "south"].includes(step)) && new Set(steps).size * steps.length > %d;`
	check(t, newRequest(t, map[string]string{"code.ts": fmt.Sprintf(code, 12), "spec.ts": fmt.Sprintf(code, 14)}, "code.ts", "spec.ts"), verdict.Failed)
}

func TestUnusableSourcesAreNamed(t *testing.T) {
	t.Parallel()
	request := newRequest(t, map[string]string{"spec.ts": negation, "broken.ts": "\nlet = ;", "deep.js": strings.Repeat("[", 900_000)}, "spec.ts", "broken.ts")
	if _, err := verify.Check(t.Context(), request); err == nil || !strings.Contains(err.Error(), "broken.ts does not parse (line 2") {
		t.Errorf("a spec that does not parse gave %v", err)
	}
	request.Candidate, request.Spec = filepath.Join(request.Root, "deep.js"), request.Candidate
	if _, err := verify.Check(t.Context(), request); err == nil || !strings.Contains(err.Error(), "more than the parser can take") {
		t.Errorf("a file that nests without end gave %v", err)
	}
}

func TestMissingToolsNeverPass(t *testing.T) {
	request := newRequest(t, map[string]string{
		"spec.ts": negation, "code.ts": negation, "old-node": "#!/bin/sh\necho '{\"Path\": \"/opt/node\", \"Version\": \"16.1.0\"}'",
		"node_modules/typescript/package.json": `{"version": "7.0.2"}`, "node_modules/typescript/lib/typescript.js": "",
	}, "code.ts", "spec.ts")
	old := filepath.Join(request.Root, "old-node")
	if err := os.Chmod(old, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	for node, want := range map[string]string{"": "run `proofmark setup`", old: "is Node 16.1.0, which is too old", "/no/such/node": "there is no program at"} {
		t.Setenv(javascript.NodeOverride, node)
		if claims := listClaims(check(t, request, verdict.NotRun)); !strings.Contains(claims, want) {
			t.Errorf("with the Node %q: %s, want %q", node, claims, want)
		}
	}
}

func TestShimIsSeenThrough(t *testing.T) {
	request := newRequest(t, map[string]string{"spec.ts": negation, "code.ts": negation, "shim": "#!/bin/sh\n[ \"$PWD\" = / ] && exec node \"$@\""}, "code.ts", "spec.ts")
	if err := os.Chmod(filepath.Join(request.Root, "shim"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv(javascript.NodeOverride, filepath.Join(request.Root, "shim"))
	check(t, request, verdict.Verified)
}

func TestScriptsHaveSoundTypes(t *testing.T) {
	t.Parallel()
	newRequest(t, nil, "", "")
	node, _ := javascript.FindNode(t.Context())
	compiler, _ := javascript.FindCompiler("")
	if output, err := exec.CommandContext(t.Context(), node.Path, filepath.Join(compiler.Folder, "lib", "tsc.js"), "-p", "../../lang/javascript/testdata/tsconfig.json").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
