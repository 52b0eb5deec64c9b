package mcp_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proofmark/internal/agent/model/modeltest"
	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
	"proofmark/internal/service"
)

func TestCheckAndItsEvidence(t *testing.T) {
	c := newWorkplace(t, map[string]string{"secret.py": rightStep}).connect()
	ids := func(filter object) (ids []string, more bool) {
		var list struct {
			Runs []ledger.Summary
			More bool
		}
		c.result("evidence", filter, &list)
		for _, run := range list.Runs {
			ids = append(ids, run.ID)
		}
		return ids, list.More
	}
	if none, _ := ids(nil); none != nil {
		t.Errorf("a new project has the runs %v", none)
	}
	proven := c.expect("check", object{"code": rightStep, "spec": stepSpec, "seed": uint64(math.MaxUint64), "budget": 20, "require": "proven", "language": nil}, verdict.Proven)
	if s := proven.Settings; s.Seed != math.MaxUint64 || s.BudgetSeconds != 20 || s.Require != verdict.Proven || !proven.Ledger.Recorded {
		t.Errorf("the settings are %+v, and the ledger %+v", s, proven.Ledger)
	}
	failed := c.expect("check", object{"code": wrongStep, "spec": stepSpec}, verdict.Failed)
	unseen := c.expect("check", object{"code": "from secret import step\n", "spec": stepSpec}, verdict.Unresolved)

	var found struct{ Report verdict.Report }
	if c.result("evidence", object{"id": failed.ID[:8]}, &found); found.Report.Claims[0].Counterexample.Call != "step(0)" || found.Report.ID != failed.ID {
		t.Errorf("found %+v", found.Report)
	}
	for _, listing := range []struct {
		filter object
		ids    []string
		more   bool
	}{
		{object{"since": "2d", "subject": "step"}, []string{unseen.ID, failed.ID, proven.ID}, false},
		{object{"accepted": false}, []string{unseen.ID, failed.ID}, false},
		{object{"status": "PROVEN"}, []string{proven.ID}, false},
		{object{"limit": 1, "before": unseen.ID}, []string{failed.ID}, true},
		{object{"since": "2999-01-01"}, nil, false},
		{object{"file": "secret.py"}, nil, false},
	} {
		if got, more := ids(listing.filter); !slices.Equal(got, listing.ids) || more != listing.more {
			t.Errorf("%v lists %v and more = %t, want %v and %t", listing.filter, got, more, listing.ids, listing.more)
		}
	}
}

func TestEvidenceOfAnotherSigner(t *testing.T) {
	w := newWorkplace(t, nil)
	run := object{"id": w.connect().expect("check", object{"code": wrongStep, "spec": stepSpec}, verdict.Failed).ID}
	key, err := w.command("proofmark", "ledger", "key").Output()
	w.must(err)
	w.env = append(w.env, "HOME="+t.TempDir(), "XDG_CONFIG_HOME="+t.TempDir())
	if text, isError := w.connect().call("evidence", run); !isError || strings.HasPrefix(text, "id:") {
		t.Errorf("a stranger's run gave %s, want an error that does not blame the id", text)
	}
	if text, isError := w.connect("--key", strings.TrimSpace(string(key))).call("evidence", run); isError {
		t.Error(text)
	}
}

func TestSchemaTakesNullsAndNewFields(t *testing.T) {
	c := newWorkplace(t, nil).connect()
	full := verdict.Report{Claims: []verdict.Claim{{Counterexample: &verdict.Counterexample{}}}, Attempts: []verdict.Attempt{{}}, Agent: &verdict.Agent{}}
	for _, report := range []verdict.Report{{}, full} {
		text, err := json.Marshal(report)
		c.must(err)
		grown := json.RawMessage(strings.ReplaceAll(string(text), "{", `{"new_field":[null],`))
		c.validate("fix", grown)
		c.validate("evidence", object{"report": grown})
	}
	c.validate("evidence", object{"runs": []ledger.Summary{{}}, "more": false})
	if _, isInlined := c.tools["evidence"].OutputSchema.(object)["properties"].(object)["report"].(object)["required"]; !isInlined {
		t.Error("evidence does not describe its report")
	}
}

func TestBadArguments(t *testing.T) {
	w := newWorkplace(t, map[string]string{"a.py": wrongStep, "reference.py": stepSpec, "linked.py": wrongStep, ".env": "KEY=hidden\n"})
	w.write("../outside.py", stepSpec)
	outside := filepath.Join(w.root, "..", "outside.py")
	w.must(os.Symlink(outside, filepath.Join(w.root, "linked_spec.py")))
	c := w.connect("--max-budget", "20s")
	for _, bad := range []struct{ tool, arguments, start string }{
		{"check", `{"spec": "x"}`, "code: it is missing"},
		{"check", `{"code": "x", "spec": null}`, "spec: it is missing"},
		{"check", `{"code": 1, "spec": "x"}`, "code: 1 will not do; send a string"},
		{"check", `{"code": "x", "spec": " "}`, "spec: it is empty"},
		{"check", `{"code": "x", "spec": "def f(:"}`, "spec: it does not parse (line 1"},
		{"check", `{"code": "` + strings.Repeat("x", service.MaxSourceBytes+1) + `", "spec": "x"}`, "code: it is larger"},
		{"check", `{"code": "x", "spec": "x", "Require": "proven"}`, "Require: this tool has no such parameter"},
		{"check", `{"code": "x", "spec": "x", "require": "failed"}`, "require: "},
		{"check", `{"code": "x", "spec": "x", "language": "cobol"}`, "language: "},
		{"check", `{"code": "x", "spec": "x", "seed": -1}`, "seed: -1 will not do"},
		{"check", `{"code": "x", "spec": "x", "budget": "21s"}`, "budget: 21s is more than the limit of 20s"},
		{"diff", `{"base": "nowhere"}`, "base: "},
		{"diff", `{"base": "--all"}`, "base: "},
		{"diff", `{"budget": "21s"}`, "budget: 21s is more"},
		{"diff", `{"budget": "soon"}`, "budget: "},
		{"diff", `{"require": "failed"}`, "require: "},
		{"diff", `{"refactor": "yes"}`, `refactor: "yes" will not do; send true or false`},
		{"diff", `{"allow": ["."]}`, `allow: "." names nothing`},
		{"diff", `{"allow": ["../outside.py"]}`, `allow: "../outside.py" is absolute or leaves`},
		{"fix", `{}`, "code: it is missing"},
		{"fix", `{"code": "x"}`, "spec: it is empty"},
		{"fix", `{"code": "x", "spec": "x", "model_url": "x"}`, "model_url: this tool has no such parameter"},
		{"fix", `{"code": "x", "spec": "x", "allow": ["f"]}`, "allow: it goes only with file"},
		{"fix", `{"code": "x", "spec_file": "reference.py"}`, "spec_file: it goes only with file"},
		{"fix", `{"file": "a.py", "spec": "x"}`, "spec: a text cannot judge a file"},
		{"fix", `{"file": "a.py", "code": "x"}`, "code: it cannot go with file"},
		{"fix", `{"file": "../outside.py"}`, "file: ../outside.py leaves the project"},
		{"fix", `{"file": "absent.py"}`, "file: there is no file absent.py"},
		{"fix", `{"file": "a.py"}`, "spec_file: a.py has no NAME_spec.py"},
		{"fix", `{"file": "linked.py"}`, "spec_file: linked_spec.py leaves the project"},
		{"fix", `{"file": "a.py", "spec_file": "` + filepath.ToSlash(outside) + `"}`, "spec_file: " + filepath.ToSlash(outside) + " leaves the project"},
		{"fix", `{"file": "a.py", "spec_file": ".env"}`, "spec_file: .env is not a source file"},
		{"fix", `{"file": "a.py", "spec_file": "./a.py"}`, "spec_file: a.py cannot be its own spec"},
		{"fix", `{"file": "a.py", "spec_file": "reference.py", "attempts": 99}`, "attempts: "},
		{"fix", `{"file": "a.py", "spec_file": "reference.py", "max_cost": -1}`, "max_cost: "},
		{"evidence", `{"id": "abcdef"}`, "id: "},
		{"evidence", `{"id": "abcdef", "limit": 1}`, "id: it names one run"},
		{"evidence", `{"before": "' OR 1=1"}`, "before: "},
		{"evidence", `{"status": "fine"}`, "status: "},
		{"evidence", `{"since": "lately"}`, "since: "},
		{"evidence", `{"limit": 201}`, "limit: "},
		{"evidence", `{"file": "../outside.py"}`, "file: ../outside.py leaves the project"},
	} {
		var arguments object
		c.must(json.Unmarshal([]byte(bad.arguments), &arguments))
		c.refuses(bad.tool, arguments, bad.start)
	}
	c.refuses("check", object{"code": json.RawMessage(`"'\ud800'"`), "spec": "x"}, "code: it has a stray byte")
}

// The server outlives edits to the settings, and must judge each time as a new command would.
func TestDiffAgreesWithTheCommandLine(t *testing.T) {
	w := newWorkplace(t, map[string]string{"a.py": stepSpec, "proofmark.toml": "require = 'verified'\nseed = 7\n"})
	w.write("proofmark.toml", "require = 'supported'\nseed = 7\npython = 'absent/python'\n")
	c := w.connect()
	compare := func(arguments object, flags string, status verdict.Status) {
		t.Helper()
		got := c.expect("diff", arguments, status)
		var want verdict.Report
		output, _ := w.command("proofmark", strings.Fields("diff --json --no-ledger "+flags)...).Output() // a refusal exits with a code
		if c.must(json.Unmarshal(output, &want)); got.Fingerprint != want.Fingerprint || got.Settings != want.Settings || got.Runtime != want.Runtime || got.Runtime == "" {
			t.Errorf("diff(%v) is\n%+v, and the command's\n%+v", arguments, got, want)
		}
	}
	w.write("a.py", wrongStep)
	compare(object{"refactor": true}, "--refactor", verdict.Failed)
	w.write("proofmark.toml", "require = 'proven'\nseed = 7\n")
	compare(object{"base": "HEAD", "allow": []string{"step"}, "seed": 3}, "HEAD --allow step --seed 3", verdict.Unresolved)
	w.write("proofmark.toml", "require = 'verified'\nseed = 7\n")
	w.write("a.py", rightStep)
	compare(object{"require": "supported", "budget": "15s"}, "--require supported --budget 15s", verdict.Verified)
}

func TestFixWritesNothing(t *testing.T) {
	c := newWorkplace(t, map[string]string{"shop/a.py": wrongStep, "shop/a_spec.py": stepSpec}).connect()
	for file, arguments := range map[string]object{"shop/a.py": {"file": "shop/a.py"}, "candidate.py": {"code": wrongStep, "spec": stepSpec}} {
		report := c.expect("fix", arguments, verdict.Proven)
		if patch := *report.Patch; !report.Ledger.Recorded || !strings.Contains(patch, "+++ b/"+file) || !strings.Contains(patch, "+    return x + 1") {
			t.Errorf("the patch is %q, and the ledger %+v", patch, report.Ledger)
		}
	}
	if changes, err := c.command("git", "status", "--porcelain").Output(); err != nil || len(changes) > 0 {
		t.Errorf("the project has changed (%v): %s", err, changes)
	}
	var list struct{ Runs []ledger.Summary }
	if c.result("evidence", object{"file": "shop/a.py"}, &list); len(list.Runs) != 1 {
		t.Errorf("the runs of the file are %+v, want one", list.Runs)
	}
}

func TestFixKeepsToTheOperatorsLimits(t *testing.T) {
	const unwritten = "def other():\n    pass\n"
	w := newWorkplace(t, map[string]string{"a.py": unwritten, "reference.py": stepSpec, "proofmark.toml": "[agent]\nattempts = 2\n"})
	useless := modeltest.Reply{Text: "I would rather not."}
	model := modeltest.New(t, useless, useless, useless, modeltest.Reply{Text: "```python\n" + unwritten + "\n\n" + rightStep + "```"})
	w.env = append(w.env, "PROOFMARK_MODEL_URL="+model.URL, "PROOFMARK_MODELS=small")
	c := w.connect()
	for _, step := range []struct {
		name     string
		value    any
		status   verdict.Status
		requests int
	}{{"no_model", true, verdict.Failed, 0}, {"attempts", 1, verdict.Failed, 1}, {"attempts", 9, verdict.Failed, 3}, {"attempts", 1, verdict.Proven, 4}} {
		c.expect("fix", object{"file": "a.py", "spec_file": "reference.py", step.name: step.value}, step.status)
		if asked := len(model.Requests()); asked != step.requests {
			t.Fatalf("after %s = %v the model has had %d requests, want %d", step.name, step.value, asked, step.requests)
		}
	}
}
