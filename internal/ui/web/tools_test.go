package web_test

import (
	"os"
	"path/filepath"
	"testing"

	"proofmark/internal/core/verdict"
	"proofmark/internal/gateway/broker"
	"proofmark/internal/ledger"
	"proofmark/internal/service"
	"proofmark/internal/verify"
)

func TestToolsAreReadApprovedAndRevoked(t *testing.T) {
	const (
		contract = "from proofmark import spec\n\n@spec\ndef tagged(n: int) -> str:\n    '''Tags a number. " + markup + "'''\n    return '" + markup + "' + str(abs(n) % 10)\n"
		wrong    = "def tagged(n):\n    return '" + markup + "' + str(n % 10)\n"
		right    = "def tagged(n):\n    return '" + markup + "' + str(max(n, -n) % 10)\n"
	)
	s, models := serveWithModel(t, contract, wrong, right)
	models.allow(3)
	tab := s.open("/tools")
	tab.waitFor("#no-tools", "proofmark tool admit")
	tab.audit("tools-none")

	grants, err := broker.ParseGrants([]string{"log=" + filepath.Join(t.TempDir(), "<img class=planted>.log")})
	s.must(err)
	room := s.Desk.OpenToolroom(service.ToolPolicy{Grants: grants})
	defer room.Close()
	for _, order := range []service.ToolOrder{
		{Intent: "tagged(n) " + markup},
		{Lane: "logger", NoModel: true},
		{Name: "unwanted", Contract: contract, Code: new(right)},
		{Name: "edited", Contract: contract, Code: new(right)},
	} {
		order.ByAgent, order.Settings = true, verify.DefaultSettings()
		order.Settings.BudgetSeconds, order.Settings.NoProofs = 5, true
		report, err := room.Admit(t.Context(), order, service.Listener{})
		if s.must(err); report.Tool.State == verdict.ToolRefused {
			t.Fatalf("%+v was refused: %+v", report.Tool, report.Claims)
		}
	}
	s.must(os.WriteFile(filepath.Join(ledger.OwnFolder(s.Desk.Root), "tools", "edited", "tool.py"), []byte(wrong), 0o600))
	_, err = room.Call(t.Context(), "append_only_log", []byte(`{"new_entry": "one"}`))
	s.must(err)
	if _, err := room.Call(t.Context(), "tagged", []byte(`{"n": 1}`)); err == nil {
		t.Error("a tool that waits was called")
	}

	tab.visit("/tools/unwanted")
	tab.waitFor("#contract", "An agent wrote")
	tab.click("#decline")
	tab.waitFor("#reason", "declined")
	tab.visit("/tools/edited")
	tab.waitFor("#reason", "tool.py was edited")
	tab.visit("/tools")
	tab.waitFor("#tool-append_only_log", "admitted", "logger", "<img class=planted>.log")
	tab.waitFor("#calls", "answered", "unavailable")
	tab.audit("tools")

	tab.click("#approvals a")
	tab.waitFor("#contract", "A model wrote", markup)
	tab.waitFor("#examples", "tagged(", markup)
	tab.waitFor("#history", "FAILED", "expected:", "Attempt 2")
	tab.audit("tool-pending")

	shown := evaluate[string](tab, `{ const data = document.getElementById("approve").dataset, shown = data.sha256; data.sha256 = "another"; shown }`)
	tab.expectError("status of 409")
	tab.click("#approve")
	tab.waitFor("#problem", "another contract")
	evaluate[string](tab, `document.getElementById("approve").dataset.sha256 = %s`, shown)
	tab.click("#approve")
	tab.waitFor("h1 + .state", "admitted")
	tab.waitFor("#history", "FAILED")
	_, err = room.Call(t.Context(), "tagged", []byte(`{"n": 1}`))
	s.must(err)

	tab.fill("#why", markup)
	tab.click("#revoke")
	tab.waitFor("#reason", markup)
	tab.audit("tool-revoked")
	tab.click("#pin a")
	tab.waitFor("h1", "Tool approval")
	tab.click(".heading p a")
	tab.waitFor("h1", "Tool admission")
	tab.visit("/ledger")
	tab.waitFor(".hits", "tool tagged", "tool append_only_log")
}
