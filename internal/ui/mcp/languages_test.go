package mcp_test

import (
	"testing"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang/languages/languagestest"
)

func TestCheckAndFixTakeOtherLanguages(t *testing.T) {
	const reference = "export const keep = (on: boolean): boolean => on;\n"
	w := newWorkplace(t, map[string]string{"keep.ts": "export const keep = (on: boolean): boolean => true;\n", "keep_spec.ts": reference})
	w.env = append(w.env, languagestest.Env(t)...)
	c := w.connect()
	failed := c.expect("check", object{"language": "js", "spec_language": "ts", "code": "exports.keep = () => true;", "spec": reference}, verdict.Failed)
	if call := failed.Claims[0].Counterexample.Call; call != "keep(false)" {
		t.Errorf("the call is %s", call)
	}
	c.expect("fix", object{"file": "keep.ts", "no_model": true}, verdict.Failed)
	c.refuses("fix", object{"file": "keep.ts", "language": "go"}, "language: it goes only with code")
}
