package verify

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"proofmark/internal/core/plainjson"
	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// monitorLimits bound each side's part of a call. Nothing is instrumented, so it is the clock that ends a hang.
var monitorLimits = lang.Limits{Steps: 1 << 40, Time: 2 * time.Second, Bytes: value.MaxBytes + encodingSlack}

const (
	encodingSlack = 1 << 10
	// monitorBudget bounds all of a call, with the workers that it may have to start.
	monitorBudget = 20 * time.Second
)

// Monitor holds each call of one function to its contract. The two stay warm, each in its own sandbox.
type Monitor struct {
	target      *subjectTarget
	life        context.Context
	endWorkers  context.CancelFunc
	isClosed    bool
	description string
	schema      json.RawMessage
}

// OpenMonitor loads a contract, and none of the code until the first call. An empty function means the
// contract's only one. The monitor works until ctx ends.
func OpenMonitor(ctx context.Context, request Request, function string) (*Monitor, error) {
	workers, endWorkers := context.WithCancel(ctx)
	request.Sealed = true
	workspace, err := openWorkspace(workers, request)
	if err != nil {
		endWorkers()
		return nil, err
	}
	defer workspace.Close()
	request.nameSides(workspace)
	request.Settings.BudgetSeconds = monitorBudget.Seconds()
	m := &Monitor{target: &subjectTarget{session: newSession(workers, request, workspace)}, life: ctx, endWorkers: endWorkers}
	if err := m.open(function); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

func (m *Monitor) open(function string) error {
	x := m.target
	if !x.hasSpec() {
		return errors.New("a tool needs a contract; name a spec")
	}
	if problem := x.candidate.Problem(); problem != nil {
		return fmt.Errorf("the tool does not parse (line %d: %s); mend it", problem.At.Line, problem.Reason)
	}
	if claim, err := x.invariantsClaim(); err != nil {
		return err
	} else if claim != nil && claim.Status == verdict.Failed {
		return fmt.Errorf("the tool breaks the invariants: %s", claim.Reason)
	}
	x.ran = newLineSet(x.candidate)
	problem, err := x.loadSpec(false)
	if err != nil {
		return err
	}
	if problem == nil {
		x.Subject, problem = x.chooseSubject(function)
	}
	if problem == nil {
		if problem, err = m.readInterface(); err != nil {
			return err
		}
	}
	if problem != nil {
		return fmt.Errorf("the contract cannot serve a tool: %s; %s", problem.Reason, problem.Cure)
	}
	m.prepareCandidate()
	return nil
}

func (s *session) chooseSubject(function string) (*lang.Subject, *lang.Problem) {
	var names []string
	for _, subject := range s.described.Subjects {
		names = append(names, subject.Name)
	}
	at := slices.Index(names, function)
	switch {
	case len(names) == 0:
		return nil, &lang.Problem{Reason: "it specifies no function", Cure: "mark one with @spec"}
	case function == "" && len(names) > 1:
		return nil, &lang.Problem{Reason: "it specifies several functions, " + strings.Join(names, ", "), Cure: "keep to one, or say which is the tool"}
	case function != "" && at < 0:
		return nil, &lang.Problem{Reason: "it has no function " + function, Cure: "name one of " + strings.Join(names, ", ")}
	}
	subject := s.described.Subjects[max(at, 0)]
	if subject.IsSequence {
		return nil, &lang.Problem{Reason: subject.Name + " makes an object, which cannot travel as JSON", Cure: "specify a function of plain values"}
	}
	return subject, s.staticFault(subject)
}

func (m *Monitor) readInterface() (*lang.Problem, error) {
	said, err := m.ask(&m.target.searching, "interface", value.Value{}.Encode())
	if err != nil {
		return nil, err
	}
	if said.Kind != lang.Returned {
		return &lang.Problem{Reason: cmp.Or(said.Reason, "its types cannot be read"), Cure: cmp.Or(said.Cure, "simplify them")}, nil
	}
	described, err := said.Result.DecodeInert()
	if err == nil {
		m.description = described.Get("description").Text
		m.schema, err = plainjson.Write(described.Get("schema"))
	}
	if err != nil {
		return &lang.Problem{Reason: "its types cannot be written as a JSON schema, as " + err.Error(), Cure: "simplify them"}, nil
	}
	return nil, nil
}

// prepareCandidate makes runners that keep no history, so that memory does not grow with the calls.
func (m *Monitor) prepareCandidate() {
	x := m.target
	for _, p := range []*pair{&x.searching, &x.fresh} {
		p.candidate, p.inDetail = lang.NewRunner(x.ctx, x.candidate, false, x.candidateNeeds(), x.clock), true
	}
}

// replaceWorkers follows a call that was cancelled, which ended them all.
func (m *Monitor) replaceWorkers() {
	x := m.target
	x.close()
	x.ctx, m.endWorkers = context.WithCancel(m.life)
	for _, p := range []*pair{&x.searching, &x.fresh} {
		p.judge = lang.NewRunner(x.ctx, x.spec, false, x.specOptions(), x.clock)
	}
	m.prepareCandidate()
}

func (m *Monitor) ask(p *pair, operation string, arguments value.Encoded) (*lang.Outcome, error) {
	outcomes, err := m.target.askJudge(p, operation, []lang.Call{{Function: m.target.Name, Arguments: arguments}}, monitorLimits)
	if err != nil {
		return nil, err
	}
	return &outcomes[0], nil
}

// Function is the name of the function that is served.
func (m *Monitor) Function() string { return m.target.Name }

// Description is its docstring in the contract.
func (m *Monitor) Description() string { return m.description }

// Schema is the JSON Schema of its arguments, by name.
func (m *Monitor) Schema() json.RawMessage { return slices.Clone(m.schema) }

// Close ends the workers. It must not overlap a Call.
func (m *Monitor) Close() {
	m.isClosed = true
	m.endWorkers()
	m.target.close()
}
