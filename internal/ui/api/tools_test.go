package api

import (
	"net/http"
	"strings"
	"testing"

	"proofmark/internal/core/verdict"
)

// callMCP sends one request, as a client of an older revision does when there is no session.
func (f *fixture) callMCP(method string, parameters fields) answer {
	f.Helper()
	return f.post(mcpPath, fields{"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters},
		"Content-Type", jsonType, "Accept", jsonType+", text/event-stream").is(http.StatusOK)
}

func TestAToolIsRequestedApprovedAndRevoked(t *testing.T) {
	t.Parallel()
	f := start(t, working)
	isListed := func() bool { return strings.Contains(f.callMCP("tools/list", fields{}).body, `"name":"negate"`) }
	call := fields{"name": "negate", "arguments": fields{"flag": true}}
	approval := fields{"sha256": verdict.Digest(negateSpec)}

	f.get(toolsPath).is(http.StatusOK).has(nil, "tools", 0)
	f.get(toolsPath+"/negate").refuses(http.StatusNotFound, "name")
	f.post(toolsPath+"/negate/approve", approval).refuses(http.StatusNotFound, "name")
	f.post(toolsPath+"/negate/revoke", fields{}).refuses(http.StatusNotFound, "name")

	f.callMCP("tools/call", fields{"name": "request_tool", "arguments": right()}).says(`"state":"pending"`)
	f.get(toolsPath).has("pending", "tools", 0, "state").has(approval["sha256"], "tools", 0, "contract_sha256")
	f.get(toolsPath+"/negate").has(negateSpec, "contract").has(negate, "code")
	f.post(toolsPath+"/negate/approve", fields{}).refuses(http.StatusUnprocessableEntity, "sha256")
	f.post(toolsPath+"/negate/approve", fields{"sha256": ""}).refuses(http.StatusUnprocessableEntity, "sha256")
	f.post(toolsPath+"/negate/approve", fields{"sha256": verdict.Digest("another")}).refuses(http.StatusConflict, "sha256")
	if isListed() {
		t.Error("it is listed before its approval")
	}

	f.post(toolsPath+"/negate/approve", approval).is(http.StatusOK).has("admitted", "tool", "state")
	f.post(toolsPath+"/negate/approve", approval).refuses(http.StatusConflict, "name")
	if f.callMCP("tools/call", call).says(`{"result":false}`); !isListed() {
		t.Error("it is not listed after its approval")
	}

	f.post(toolsPath+"/negate/revoke", fields{"reason": strings.Repeat("é", maxReasonLength+1)}).refuses(http.StatusUnprocessableEntity, "reason")
	f.post(toolsPath+"/negate/revoke", fields{"reason": "not needed"}).is(http.StatusOK).has("revoked", "state")
	if f.callMCP("tools/call", call).says("not needed", `"isError":true`); isListed() {
		t.Error("it is listed after its revocation")
	}
}
