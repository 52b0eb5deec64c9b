package api

import (
	"testing"

	"proofmark/internal/lang/languages/languagestest"
)

func TestAPortIsCheckedAndReplayed(t *testing.T) {
	t.Parallel()
	languagestest.Require(t)
	f := start(t, working)
	port := fields{"language": "Go", "code": "package negate\n\nfunc Negate(on bool) bool { return true }\n", "spec": negateSpec}
	first := f.post("/v1/check", port).is(200).has("FAILED", "status").has("Negate(true)", "claims", 0, "counterexample", "call").
		has("candidate.go", "sources", 0, "path").id()
	f.ended(replayOf(first)).has(true, "report", "replay", "reproduced")
	f.post("/v1/check", with(port, "spec_language", "ts")).refuses(422, "spec_language")
	f.get("/v1/status").has("go", "parts", 5, "name").has(true, "parts", 5, "works")
}
