package api

import (
	"strings"
	"testing"

	"github.com/xeipuuv/gojsonschema"

	"proofmark/internal/ledger"
)

// ended waits for the run that an order starts.
func (f *fixture) ended(order fields) answer {
	f.Helper()
	id := f.post("/v1/runs", order).is(202).id()
	f.get(runPath(id) + "/events")
	return f.get(runPath(id))
}

func replayOf(id string) fields { return fields{"kind": "replay", "of": id} }

func TestStrengthIsMeasuredAndReplayed(t *testing.T) {
	t.Parallel()
	f := start(t, working)
	f.post("/v1/check", right()).is(200).has(nil, "strength")
	first := f.post("/v1/check", with(right(), "strength", true)).is(200).has(true, "settings", "strength").says(`"survivors"`).id()
	again := f.ended(replayOf(first[:8])).has("replay", "kind").has(true, "accepted").says(`"survivors"`).
		has(first, "report", "replay", "of").has(true, "report", "replay", "reproduced").id()
	f.get("/v1/runs?kind=replay").has(again, "runs", 0, "id")
	f.get("/v1/ledger/"+again).is(200).has(true, "replay", "authenticated")
}

func TestAFixIsReplayedIfItsSignerIsTrusted(t *testing.T) {
	t.Parallel()
	f := start(t, working)
	fix := f.ended(with(wrong(), "kind", "fix")).has(true, "accepted").id()
	f.stop()
	keys, err := f.Desk.Keys.Trusted(nil)
	f.must(err)
	withAnotherKey := func(c *Config) { c.Desk.Root = f.Desk.Root }
	start(t, withAnotherKey).post("/v1/runs", replayOf(fix)).refuses(409, "")
	trusting := start(t, working, withAnotherKey, func(c *Config) { c.Keys = []ledger.PublicKey{keys[0]} })
	trusting.ended(replayOf(fix)).has(true, "report", "replay", "reproduced").says("+++ b/candidate.py")
}

func TestTheDocumentSaysWhichOrdersAreTaken(t *testing.T) {
	t.Parallel()
	f := start(t)
	schema := gojsonschema.NewGoLoader(dig(f.document, "paths", "/v1/runs", "post", "requestBody", "content", jsonType, "schema"))
	unknown := strings.Repeat("0", 32)
	for _, c := range []struct {
		order  fields
		status int
		field  string
	}{
		{with(right(), "strength", true), 202, ""},
		{with(with(right(), "kind", "fix"), "strength", false), 202, ""},
		{with(with(right(), "kind", "fix"), "strength", true), 422, "strength"},
		{with(task(negateSpec), "strength", true), 422, "strength"},
		{with(right(), "strength", "yes"), 422, "strength"},
		{with(right(), "of", unknown), 422, "of"},
		{replayOf(unknown), 404, "of"},
		{with(replayOf(unknown), "seed", nil), 404, "of"},
		{fields{"kind": "replay"}, 422, "of"},
		{replayOf("run.intoto.json"), 422, "of"},
		{with(replayOf(unknown), "code", negate), 422, "code"},
		{with(replayOf(unknown), "require", "proven"), 422, "require"},
		{with(replayOf(unknown), "seed", 0), 422, "seed"},
	} {
		if got := f.post("/v1/runs", c.order).is(c.status); c.field != "" {
			got.refuses(c.status, c.field)
		}
		result, err := gojsonschema.Validate(schema, gojsonschema.NewGoLoader(c.order))
		if f.must(err); result.Valid() == (c.status == 422) {
			t.Errorf("%v gets %d, but the document finds %v", c.order, c.status, result.Errors())
		}
	}
}

func TestTheFirstEventHasTheTaskWithoutKeys(t *testing.T) {
	t.Parallel()
	f := start(t, func(c *Config) { c.Desk.Agent.Redact = strings.NewReplacer("sesame", "[key]").Replace })
	id := f.post("/v1/runs", fields{"kind": "solve", "task": "Open sesame", "attempts": 2}).id()
	f.post(runPath(id)+"/cancel", nil)
	f.get(runPath(id) + "/events").says(`"order":{"task":"Open [key]","attempts":2}`)
}
