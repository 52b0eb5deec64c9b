package verify_test

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"proofmark/internal/core/verdict"
	"proofmark/internal/prove/z3/z3test"
	"proofmark/internal/testneed"
	"proofmark/internal/verify"
)

// TestCases checks every candidate under testdata/cases. The README there gives the format.
func TestCases(t *testing.T) {
	t.Parallel()
	archives, _ := filepath.Glob("testdata/cases/*/*.txtar")
	if len(archives) == 0 {
		t.Fatal("found no cases")
	}
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files, candidates := map[string]string{}, 0
		for _, file := range archive.Files {
			files[file.Name] = string(file.Data)
		}
		title := path.Join(filepath.Base(filepath.Dir(name)), strings.TrimSuffix(filepath.Base(name), ".txtar"))
		for _, file := range archive.Files {
			if first := commentLine.FindStringSubmatch(files[file.Name]); first != nil && first[1] == "want" {
				candidates++
				t.Run(path.Join(title, strings.TrimSuffix(file.Name, ".py")), func(t *testing.T) {
					t.Parallel()
					runCase(t, files, file.Name, strings.HasPrefix(title, "proofs/"))
				})
			}
		}
		if candidates == 0 {
			t.Errorf("%s has no file that starts with # want:", name)
		}
	}
}

func runCase(t *testing.T, files map[string]string, candidate string, withProofs bool) {
	options, pins := readComments(t, files[candidate])
	request := newRequest(t, files)
	request.Candidate, request.Spec = filepath.Join(request.Root, candidate), ""
	for folder := candidate; folder != "." && request.Spec == ""; {
		folder = path.Dir(folder)
		if _, present := files[path.Join(folder, "spec.py")]; present {
			request.Spec = filepath.Join(request.Root, folder, "spec.py")
		}
	}
	applyOptions(t, &request, options)
	if request.Settings.NoProofs = !withProofs; withProofs {
		z3test.Path(t)
	}

	if options["want"] == "ERROR" {
		_, err := verify.Check(t.Context(), request)
		if err == nil || options["error"] == "" || !strings.Contains(err.Error(), options["error"]) {
			t.Fatalf("got the error %v, want one with %q", err, options["error"])
		}
		return
	}
	report := check(t, request, verdict.Status(options["want"]))
	checkStatuses(t, report, pins)
	for _, p := range pins {
		if !slices.ContainsFunc(report.Claims, p.matches) {
			t.Errorf("no claim has %q", p)
		}
	}
	for _, claim := range report.Claims {
		checkEvidence(t, request, claim, pins)
	}
	if t.Failed() {
		t.Log("the claims were:\n" + listClaims(report))
	}
}

// checkStatuses holds each subject to the run's status, so that one refusal cannot hide a missed bug beside it.
func checkStatuses(t *testing.T, report *verdict.Report, pins []pin) {
	t.Helper()
	for _, subject := range report.Subjects {
		excepted := slices.ContainsFunc(pins, func(p pin) bool { return p["subject"] == subject.Name && p["status"] == string(subject.Status) })
		if subject.Status != report.Status && !excepted {
			t.Errorf("%s is %s, want %s", subject.Name, subject.Status, report.Status)
		}
	}
}

func checkEvidence(t *testing.T, request verify.Request, claim verdict.Claim, pins []pin) {
	t.Helper()
	switch claim.Status {
	case verdict.Proven:
		if len(claim.Assumptions) == 0 || claim.Inputs.Returned == 0 {
			t.Errorf("%s is proven with no assumptions, or with no call that returned", claim.Subject)
		}
	case verdict.Verified:
		if claim.InputsChecked < 100 && !claim.WholeDomain {
			t.Errorf("%s is verified on %d inputs of a larger domain", claim.Subject, claim.InputsChecked)
		}
	case verdict.Failed, verdict.Unresolved:
		if !slices.ContainsFunc(pins, func(p pin) bool { return p["reason"] != "" && p.matches(claim) }) {
			t.Errorf("the case does not pin why %s is %s", claim.Subject, claim.Status)
		}
		if claim.Status == verdict.Failed && claim.Kind != verdict.KindLoads && claim.Counterexample == nil {
			t.Errorf("%s failed with no counterexample", claim.Subject)
		}
	default:
	}
	if claim.Counterexample != nil && filepath.Ext(request.Candidate) == ".py" {
		replay(t, request, claim)
	}
}

// pin is one block of comments. A single claim must meet all of it.
type pin map[string]string

var (
	factKeys    = []string{"subject", "claim", "status", "method", "reason", "cure", "scope", "inputs", "setup", "before", "call", "expected", "got"}
	phraseKeys  = []string{"reason", "cure", "scope"} // matched in part
	optionKeys  = []string{"want", "error", "why", "needs", "budget", "rel_tol", "abs_tol", "ignore_mutation", "partial"}
	commentLine = regexp.MustCompile(`^(?:#|//) ([a-z_]+): (.*)`)
)

func factsOf(claim verdict.Claim) map[string]string {
	facts := map[string]string{
		"method": string(claim.Method), "subject": claim.Subject, "claim": claim.Name, "status": string(claim.Status), "reason": claim.Reason, "cure": claim.Cure, "scope": claim.Scope,
	}
	if claim.WholeDomain {
		facts["inputs"] = "all " + strconv.Itoa(claim.InputsChecked)
	}
	if c := claim.Counterexample; c != nil {
		facts["setup"], facts["before"] = strings.Join(c.Setup, "; "), strings.Join(c.Before, "; ")
		facts["call"], facts["expected"], facts["got"] = c.Call, c.Expected, c.Got
	}
	return facts
}

func (p pin) matches(claim verdict.Claim) bool {
	facts := factsOf(claim)
	for key, want := range p {
		if facts[key] != want && (!slices.Contains(phraseKeys, key) || !strings.Contains(facts[key], want)) {
			return false
		}
	}
	return true
}

func readComments(t *testing.T, source string) (options map[string]string, pins []pin) {
	t.Helper()
	options = map[string]string{}
	block := pin{}
	for line := range strings.SplitSeq(source+"\n", "\n") {
		switch match := commentLine.FindStringSubmatch(line); {
		case match == nil && len(block) > 0:
			pins, block = append(pins, block), pin{}
		case match == nil:
		case slices.Contains(optionKeys, match[1]):
			options[match[1]] = match[2]
		case slices.Contains(factKeys, match[1]) && block[match[1]] == "":
			block[match[1]] = match[2]
		default:
			t.Fatalf("an unknown or repeated key in %q", line)
		}
	}
	return options, pins
}

func applyOptions(t *testing.T, request *verify.Request, options map[string]string) {
	t.Helper()
	s := &request.Settings
	s.IgnoreMutation, s.Partial = options["ignore_mutation"] == "true", options["partial"] == "true"
	for key, setting := range map[string]*float64{"budget": &s.BudgetSeconds, "rel_tol": &s.RelTol, "abs_tol": &s.AbsTol} {
		if text, given := options[key]; given {
			var err error
			if *setting, err = strconv.ParseFloat(text, 64); err != nil {
				t.Fatal(err)
			}
		}
	}
	if packages := options["needs"]; packages != "" {
		venv := os.Getenv("PROOFMARK_TEST_VENV")
		if venv == "" {
			testneed.Missing(t, "PROOFMARK_TEST_VENV names no virtualenv with %s; run `make test`", packages)
		}
		request.Python = filepath.Join(venv, "bin", "python")
	}
}
