package gotest_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/golang"
	"proofmark/internal/lang/golang/toolchain"
	"proofmark/internal/sandbox"
	"proofmark/internal/testneed"
	"proofmark/internal/verify"
)

const (
	rightText = "package p\n\nfunc F(b bool) bool { return b }\n"
	wrongText = "package p\n\nfunc F(b bool) bool { return false }\n"
)

func TestAStoredRunNeedsNoFiles(t *testing.T) {
	t.Parallel()
	request := newRequest(t, map[string]string{
		"go.work":       "go 1.22\n\nuse ./app\nuse ./lib\n",
		"app/go.mod":    "module example.com/app\n\ngo 1.22\n",
		"app/p/f.go":    "package p\n\nimport \"example.com/lib\"\n\nfunc F(b bool) bool { return b && lib.Word == \"\" }\n",
		"app/p/spec.go": "//go:build ignore\n\n" + rightText,
		"lib/go.mod":    "module example.com/lib\n\ngo 1.22\n",
		"lib/lib.go":    "package lib\n\nimport _ \"embed\"\n\n//go:embed *.txt\nvar Word string\n",
		"lib/word.txt":  "word",
	})
	request.Candidate, request.Spec = filepath.Join(request.Root, "app/p/f.go"), filepath.Join(request.Root, "app/p/spec.go")
	report, lines := summaries(t, request)
	expect(t, lines, "F FAILED ... F(true) | got false")
	if err := os.RemoveAll(request.Root); err != nil || t.Failed() {
		t.Fatal(err)
	}
	request.Stored = report
	_, lines = summaries(t, request)
	expect(t, lines, "F FAILED ... F(true) | got false")
}

func TestSubmittedTextsBuildAlone(t *testing.T) {
	t.Parallel()
	request := newRequest(t, nil)
	request.Submitted = &verify.Submitted{Code: wrongText, CodeName: "candidate.go", Spec: rightText, SpecName: "spec.go"}
	report, lines := summaries(t, request)
	expect(t, lines, "F FAILED ... candidate.go:3 | F(true) | got false")
	if ran := report.Sources[0].Lines; ran == nil || !slices.Equal(ran.Reached, []int{3}) {
		t.Errorf("the lines that ran are %v", ran)
	}
}

func TestEachCopyOfTheOtherSidesFileIsWithheld(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	for _, tree := range []string{"old/", "new/"} {
		files[tree+"go.mod"], files[tree+"f.go"], files[tree+"oracle.go"] = "module m\n", wrongText, rightText
	}
	request := newRequest(t, files)
	request.Trees = &lang.Trees{Old: filepath.Join(request.Root, "old"), New: filepath.Join(request.Root, "new")}
	request.Candidate, request.Spec = filepath.Join(request.Trees.New, "f.go"), filepath.Join(request.Trees.Old, "oracle.go")
	_, lines := summaries(t, request)
	expect(t, lines, "F FAILED ... F(true) | got false")
}

func TestAChangeMarksItsLinesInAFileThatMoved(t *testing.T) {
	t.Parallel()
	const source = "package p\n\nfunc half(n int) int {\n\tif n < 0 {\n\t\treturn 0\n\t} else if n > 9 {\n\t\treturn n /\n\t\t\t2\n\t}\n\treturn 1\n}\n"
	request := newRequest(t, map[string]string{"old/go.mod": "module m\n", "new/go.mod": "module m\n", "old/a.go": source, "new/b.go": source})
	trees := &lang.Trees{Old: filepath.Join(request.Root, "old"), New: filepath.Join(request.Root, "new")}
	edited := []lang.Line{{File: "b.go", Number: 6}, {File: "b.go", Number: 8}, {File: "b.go", Number: 10}}
	workspace, err := golang.Language().Open(t.Context(), lang.Site{Sandbox: request.Sandbox, Root: request.Root, Trees: trees}, lang.Origin{
		Candidate: lang.Entry{Path: filepath.Join(trees.New, "a.go")}, Spec: lang.Entry{Path: filepath.Join(trees.Old, "a.go")},
		Subjects: []*lang.Affected{{Name: "half", Edits: []*lang.Edit{{Lines: edited}}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer workspace.Close()
	candidate, _ := workspace.Sides()
	marked := slices.SortedFunc(maps.Values(candidate.Marks()), func(a, b lang.Line) int { return a.Number - b.Number })
	if !slices.Equal(marked, edited) || candidate.Line("half") != 3 {
		t.Errorf("the marks are %v, and half is at line %d", marked, candidate.Line("half"))
	}
}

func TestLandlockAloneCanBuild(t *testing.T) {
	t.Parallel()
	request := newRequest(t, map[string]string{"spec.go": rightText})
	testneed.Write(t, request.Candidate, wrongText+"// not in the cache: "+request.Root)
	var err error
	if request.Sandbox, err = sandbox.Open(t.Context(), "landlock"); err != nil {
		testneed.Missing(t, "%v", err)
	}
	_, lines := summaries(t, request)
	expect(t, lines, "F FAILED ... F(true) | got false ... at line 3")
}

func TestAMissingToolchainNeverPasses(t *testing.T) {
	request := newRequest(t, map[string]string{"candidate.go": rightText, "spec.go": rightText})
	t.Setenv(toolchain.Variable, filepath.Join(request.Root, "go"))
	_, lines := summaries(t, request)
	expect(t, lines, "candidate.go "+string(verdict.NotRun)+" ... PROOFMARK_GO names")
	for _, name := range []string{toolchain.Variable, "PATH", "GOROOT"} {
		t.Setenv(name, "")
	}
	_, lines = summaries(t, request)
	expect(t, lines, "candidate.go "+string(verdict.NotRun)+" ... there is no go command; install Go")
}

func TestNeitherSideReachesTheOthersTree(t *testing.T) {
	t.Parallel()
	request := newRequest(t, map[string]string{
		"old/go.mod": "module m\n", "old/f.go": rightText, "old/lib/go.mod": "module example.com/lib\n", "old/lib/f.go": rightText,
		"new/go.mod": "module m\n\nrequire example.com/lib v1.0.0\n\nreplace example.com/lib => ../old/lib\n",
		"new/f.go":   "package p\n\nimport lib \"example.com/lib\"\n\nfunc F(b bool) bool { return lib.F(b) }\n",
	})
	request.Trees = &lang.Trees{Old: filepath.Join(request.Root, "old"), New: filepath.Join(request.Root, "new")}
	request.Candidate, request.Spec = filepath.Join(request.Trees.New, "f.go"), filepath.Join(request.Trees.Old, "f.go")
	_, lines := summaries(t, request)
	expect(t, lines, "F UNRESOLVED ... example.com/lib, which is not installed")
}

func TestNotesNameWhatIsExportedAndNotChecked(t *testing.T) {
	t.Parallel()
	const shared = rightText + "type Stack struct{ items []int }\nconst Same = 1\nfunc (s Stack) Len() int { return 0 }\n"
	report, lines := summaries(t, newRequest(t, map[string]string{
		"spec.go":      shared + "type Size int\nconst Word = \"a\"\nvar Names []string\nfunc (Size) Half() {}\nfunc (Size) Error() string { return \"a\" }\n",
		"candidate.go": shared,
	}))
	expect(t, lines, "F VERIFIED")
	expect(t, report.Notes, "not checked ... : Stack.Len", "not checked ... no such method: Size.Half", "not compared ... : Word", "variables ... : Names")
}
