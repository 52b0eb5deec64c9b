package service

import (
	"errors"
	"strings"
	"testing"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang/languages/languagestest"
)

const (
	goNegation = "package negate\n\nfunc Negate(on bool) bool { return !on }\n"
	goIdentity = "package negate\n\nfunc Negate(on bool) bool { return on }\n"
	tsNegation = "export function negate(on: boolean): boolean { return !on; }\n"
)

func TestASubmissionsLanguages(t *testing.T) {
	for _, c := range []struct {
		Submission
		want string // the two names, or the start of the error
	}{
		{Submission{Spec: negation}, "candidate.py spec.py"},
		{Submission{Spec: goNegation}, "candidate.py spec.py"},
		{Submission{Language: "Go", Spec: goNegation}, "candidate.go spec.go"},
		{Submission{Language: "go", Spec: negation}, "candidate.go spec.py"},
		{Submission{Language: "mjs", Spec: tsNegation, SpecLanguage: "typescript"}, "candidate.mjs spec.ts"},
		{Submission{Language: "ts", Spec: "x = 1", SpecLanguage: "py"}, "candidate.ts spec.py"},
		{Submission{Language: "../go", Spec: negation}, `language: "../go" is not a language that can be checked; use python, go, javascript or typescript`},
		{Submission{Spec: negation, SpecLanguage: "cobol"}, "spec_language: "},
		{Submission{Language: "js", Spec: goNegation, SpecLanguage: "go"}, "spec_language: a reference in Go cannot judge code in JavaScript"},
		{Submission{Language: "go", Spec: negation, Strength: true}, "strength: bugs cannot be planted in Go"},
	} {
		code, spec := c.fileNames()
		got := code + " " + spec
		if err := (&Order{Kind: KindCheck, Submission: c.Submission}).Validate(0); errors.As(err, new(*FieldError)) {
			got = err.Error()
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%+v gives %q, want %q", c.Submission, got, c.want)
		}
	}
}

func TestBatchTakesEveryLanguage(t *testing.T) {
	languagestest.Require(t)
	var lines strings.Builder
	for _, s := range []Submission{
		{Language: "go", Code: goIdentity, Spec: negation},
		{Language: "js", Code: "exports.negate = (on) => !on;", Spec: tsNegation, SpecLanguage: "ts"},
		{Language: "go", Code: goNegation, Spec: "package negate\n\nfunc Negate(on bool) bool { return 1 }\n"},
		{Language: "go", Code: "package negate\n\nfunc Negate(on bool) bool { return 1 }\n", Spec: goNegation},
	} {
		line, _ := jsonLine(s)
		lines.Write(line)
	}
	answers, _ := runBatch(t, readyDesk(t, &Service{Root: t.TempDir()}, "auto"), 1, lines.String())
	if port := answers[0]; port.Status != verdict.Failed || !strings.HasPrefix(port.Claims[0].Counterexample.Call, "Negate(") {
		t.Errorf("a wrong port gets %s", port.text)
	}
	if !answers[1].Accepted {
		t.Errorf("right JavaScript gets %s", answers[1].text)
	}
	if faulty := answers[2]; faulty.Field != "spec" || !strings.Contains(faulty.Error, "does not compile as Go (line 3") {
		t.Errorf("a reference that does not compile gets %s", faulty.text)
	}
	if answers[3].Status != verdict.Failed {
		t.Errorf("code that does not compile gets %s", answers[3].text)
	}
}
