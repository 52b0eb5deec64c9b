package gateway

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/gateway/broker"
	"proofmark/internal/ledger"
)

const (
	toolsFolder  = "tools"
	pinFile      = "pin.json"
	codeFile     = "tool.py"
	contractFile = "contract.py"
	pinSchema    = "proofmark.tool/v1"
)

// Pin ties a name to one run of the ledger, and to the two sources that it judged.
type Pin struct {
	Run            string `json:"run"`
	CodeSHA256     string `json:"code_sha256"`
	ContractSHA256 string `json:"contract_sha256"`
}

type storedPin struct {
	stamp
	Pin
}

// Tool is a registered tool as it stands now.
type Tool struct {
	verdict.Tool
	Pin
	Status     verdict.Status `json:"status,omitempty"`
	Registered time.Time      `json:"registered_at,omitzero"`
	Revocation *Revocation    `json:"revocation,omitempty"`
	// Report is the signed run. It is nil for a broken tool, and is not to be changed.
	Report *verdict.Report `json:"-"`
}

// Code is the tool's source, as it was signed.
func (t *Tool) Code() string { return t.Report.Named(verdict.RoleCandidate).Content }

// Contract is its spec, as it was signed.
func (t *Tool) Contract() string { return t.Report.Named(verdict.RoleSpec).Content }

// PinOf is zero for a run that judged no code against a spec.
func PinOf(report *verdict.Report) Pin {
	code, contract := report.Named(verdict.RoleCandidate), report.Named(verdict.RoleSpec)
	if code == nil || contract == nil {
		return Pin{}
	}
	return Pin{report.ID, code.SHA256, contract.SHA256}
}

// Register keeps the tool of a recorded run, in place of any of its name. The pin is written last, so one that is cut short does not run.
func (g *Gateway) Register(report *verdict.Report) error {
	name := report.Tool.Name
	if err := CheckName(name); err != nil {
		return err
	}
	for file, role := range map[string]verdict.Role{codeFile: verdict.RoleCandidate, contractFile: verdict.RoleSpec} {
		if err := g.writeFile(g.path(toolsFolder, name, file), []byte(report.Named(role).Content)); err != nil {
			return err
		}
	}
	return g.writeJSON(g.path(toolsFolder, name, pinFile), storedPin{stamp{pinSchema}, PinOf(report)})
}

// Names reads no tool.
func (g *Gateway) Names() (names []string, err error) {
	entries, err := os.ReadDir(g.path(toolsFolder))
	if err != nil && !isAbsent(err) {
		return nil, fmt.Errorf("cannot read %s (%w); check that it is a folder, and its permissions", g.path(toolsFolder), ledger.Cause(err))
	}
	for _, entry := range entries {
		if entry.IsDir() && CheckName(entry.Name()) == nil {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}

// List has every tool, in whatever state, by name.
func (g *Gateway) List(ctx context.Context) ([]*Tool, error) {
	names, err := g.Names()
	tools := []*Tool{}
	for _, name := range names {
		if tool, err := g.Find(ctx, name); err == nil {
			tools = append(tools, tool)
		} else if !errors.As(err, new(broker.Refusal)) {
			return nil, err
		}
	}
	return tools, err
}

// Find reads a tool's files afresh, and holds them to its signed run. An unknown name is a broker.Refusal.
func (g *Gateway) Find(ctx context.Context, name string) (*Tool, error) {
	var pin storedPin
	err := os.ErrNotExist
	if CheckName(name) == nil {
		err = readJSON(g.path(toolsFolder, name, pinFile), pinSchema, &pin)
	}
	if isAbsent(err) {
		return nil, broker.Refusal(fmt.Sprintf("there is no tool named %.60q; list the tools to see which there are", name))
	}
	if !isHex(pin.Run) || !isHex(pin.CodeSHA256) || !isHex(pin.ContractSHA256) { // anyone may have written it, and it is shown and audited
		pin.Pin = Pin{}
	}
	tool := &Tool{Tool: verdict.Tool{Name: name}, Pin: pin.Pin}
	if err == nil {
		err = g.checkPin(ctx, tool)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		tool.State, tool.Reason = verdict.ToolBroken, err.Error()
	}
	if tool.Revocation = g.revocationOf(tool); tool.Revocation != nil {
		tool.State, tool.Reason = verdict.ToolRevoked, tool.Revocation.Reason
	}
	return tool, nil
}

func isHex(text string) bool { return len(text) <= 64 && strings.Trim(text, "0123456789abcdef") == "" }

func (g *Gateway) checkPin(ctx context.Context, tool *Tool) error {
	report, err := g.admission(ctx, tool.Name, tool.Run)
	switch {
	case err != nil:
		return fmt.Errorf("its ledger entry cannot be had: %w", err)
	case report.Tool == nil || report.Tool.Name != tool.Name || report.Settings.Invariants == nil || tool.Pin != PinOf(report):
		return errors.New(pinFile + " is not what the ledger has for it")
	case report.Tool.State != verdict.ToolPending && (report.Tool.State != verdict.ToolAdmitted || !report.Accepted):
		return errors.New("the run that " + pinFile + " names did not admit it")
	}
	for _, file := range [][2]string{{codeFile, tool.CodeSHA256}, {contractFile, tool.ContractSHA256}} {
		content, err := readFile(g.path(toolsFolder, tool.Name, file[0]))
		if err != nil {
			return err
		}
		if verdict.Digest(string(content)) != file[1] {
			return errors.New(file[0] + " was edited after it was judged")
		}
	}
	tool.Tool, tool.Status, tool.Registered, tool.Report = *report.Tool, report.Status, report.Started, report
	return nil
}

func (g *Gateway) admission(ctx context.Context, name, run string) (report *verdict.Report, err error) {
	g.mutex.Lock()
	report = g.admissions[name]
	g.mutex.Unlock()
	if report != nil && report.ID == run {
		return report, nil
	}
	if !ledger.IsIDPrefix(run) {
		return nil, errors.New(pinFile + " names no run")
	}
	if report, err = g.Signed(ctx, run); err == nil {
		g.mutex.Lock()
		g.admissions[name] = report
		g.mutex.Unlock()
	}
	return report, err
}
