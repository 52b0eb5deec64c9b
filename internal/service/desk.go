package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"proofmark/internal/agent"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/languages"
	"proofmark/internal/lang/python"
	"proofmark/internal/ledger"
	"proofmark/internal/project/change"
	"proofmark/internal/sandbox"
	"proofmark/internal/scratch"
	"proofmark/internal/verify"
)

// One check may take the longer of these in all, since its spec chooses the number of functions.
const (
	maxBudgets   = 5
	maxCheckTime = 5 * time.Minute
)

// Desk fills strangers' orders for as long as a process lives. No order sees the project, the ledger or another order.
// It is safe for concurrent use.
type Desk struct {
	*Service
	Options
	// Agent has the models, the research and the operator's limits, which an order can only lower.
	Agent     agent.Job
	MaxBudget time.Duration // zero is the default
	// Trusted are the keys, besides the desk's own, whose runs it replays.
	Trusted []ledger.PublicKey

	mutex       sync.Mutex
	box         *sandbox.Sandbox
	interpreter string
}

// Listener follows one order. Any of its fields may be nil.
type Listener struct {
	Events   verdict.Events
	Progress func(verify.Progress)
	// Approve is asked only by an order whose Approval is ApprovalAsk.
	Approve func(context.Context, verdict.FrozenSpec) bool
}

// NoSandboxError is Ready's error when no sandbox works.
type NoSandboxError struct{ error }

func (e NoSandboxError) Unwrap() error { return e.error }

// Ready opens the sandbox and finds Python, unless that has been done. Its error says what is missing, with the cure.
func (d *Desk) Ready(ctx context.Context) (*sandbox.Sandbox, error) {
	box, _, err := d.readyFor(ctx, true)
	return box, err
}

// readyFor looks for Python only if it is needed. Another language's toolchain is found by the check that uses it.
func (d *Desk) readyFor(ctx context.Context, needsPython bool) (box *sandbox.Sandbox, interpreter string, err error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.box == nil {
		if d.box, err = d.OpenSandbox(ctx, d.Options); err != nil {
			return nil, "", NoSandboxError{err}
		}
	}
	if needsPython && d.interpreter == "" && !d.box.UsesImage() {
		// Orders run in folders of their own, where the project's .venv would not be found.
		found, err := python.Find(ctx, d.Python, d.Root)
		if err != nil {
			return nil, "", err
		}
		d.interpreter = found.Path
	}
	return d.box, cmp.Or(d.interpreter, d.Python), nil
}

// Validate refuses at once what Fill would, with a *FieldError.
func (d *Desk) Validate(order Order) error { return order.Validate(d.MaxBudget) }

// Fill returns a report that is not yet recorded. A *FieldError is the order's fault; any other error is this machine's, or the context's.
func (d *Desk) Fill(ctx context.Context, order Order, listener Listener) (report *verdict.Report, err error) {
	defer func() { // it would take every other order with it
		if fault := recover(); fault != nil {
			report, err = nil, fmt.Errorf("proofmark failed on this run (%.200v); report it as a bug", fault)
		}
	}()
	settings, fault := order.settings(d.MaxBudget)
	if fault != nil {
		return nil, fault
	}
	codeName, specName := order.fileNames()
	request, unready := d.sealedFor(ctx, codeName, specName)
	request.Settings, request.Progress = settings, listener.Progress
	switch {
	case order.Kind == KindReplay:
		return d.replay(ctx, request, order.Of)
	case unready != nil:
		report = verify.Unattempted(request, unready.Error())
	case order.Kind == KindCheck:
		request.Submitted = &verify.Submitted{Code: order.Code, Spec: order.Spec, CodeName: codeName, SpecName: specName}
		report, err = checkWithin(ctx, request, time.Now(), "send fewer functions")
	default:
		report, err = d.generate(ctx, request, order, listener)
	}
	if err = cmp.Or(ctx.Err(), blameSource(err, request)); err != nil {
		return nil, err
	}
	report.Tools["proofmark"], report.Recipe.Sealed = d.Version, true
	return report, nil
}

// sealed begins the request for a stranger's Python. Its error is Ready's.
func (d *Desk) sealed(ctx context.Context) (verify.Request, error) {
	return d.sealedFor(ctx, python.SubmittedCode, python.SubmittedSpec)
}

func (d *Desk) sealedFor(ctx context.Context, codeName, specName string) (request verify.Request, err error) {
	request = verify.Request{Candidate: codeName, Spec: specName, Root: d.Root, Secrets: d.secrets(), Sealed: true}
	request.Sandbox, request.Python, err = d.readyFor(ctx, needsPython(codeName, specName))
	return request, err
}

// blameSource makes a *FieldError of the error of a source that cannot be parsed.
func blameSource(err error, request verify.Request) error {
	if unreadable, is := errors.AsType[*lang.UnreadableSpec](err); is {
		spec := languages.Of(request.Spec)
		fault := spec.Unparsable
		if !needsPython(request.Candidate) { // the spec may have been meant as the other language
			fault += " as " + spec.Title
		}
		return fieldError("spec", "it %s (line %d: %s); mend it", fault, unreadable.At.Line, unreadable.Reason)
	}
	if unparsable, is := errors.AsType[*lang.UnparsableSource](err); is {
		return fieldError(map[bool]string{true: "spec", false: "code"}[unparsable.Name == request.Spec], "%v", unparsable)
	}
	return err
}

// Record puts a report in the ledger, or says in it why not. Only an interruption is an error.
func (d *Desk) Record(ctx context.Context, report *verdict.Report) error {
	return d.record(ctx, report, d.Options)
}

// checkWithin gives up, undecided, once the order that began then has had its time.
func checkWithin(ctx context.Context, request verify.Request, began time.Time, cure string) (*verdict.Report, error) {
	whole := max(time.Duration(maxBudgets*request.Settings.BudgetSeconds*float64(time.Second)), maxCheckTime)
	limited, cancel := context.WithDeadline(ctx, began.Add(whole))
	defer cancel()
	report, err := verify.Check(limited, request)
	if limited.Err() != nil && ctx.Err() == nil {
		report, err = verify.Unattempted(request, fmt.Sprintf("the check did not end within the limit of %s for one request; %s", whole, cure)), nil
		report.Claims[0].Status, report.Sandbox = verdict.Unresolved, request.Sandbox.Name()
		report.Conclude()
	}
	return report, err
}

func (d *Desk) generate(ctx context.Context, request verify.Request, order Order, listener Listener) (*verdict.Report, error) {
	job, err := d.JobFor(order, listener)
	if err != nil {
		return nil, err
	}
	if order.Kind != KindFix && order.Code == "" {
		return generate(ctx, request, job, nil, order.Spec)
	}
	return generate(ctx, request, job, &order.Code, order.Spec)
}

// generate makes a project of the code to start from and the spec, where there are such.
func generate(ctx context.Context, request verify.Request, job agent.Job, code *string, spec string) (*verdict.Report, error) {
	folder, err := scratch.New()
	if err != nil {
		return nil, err
	}
	defer folder.Remove()
	request.Root = filepath.Join(folder.Path, "project")
	err = os.Mkdir(request.Root, 0o700)
	if code != nil {
		err = errors.Join(err, os.WriteFile(filepath.Join(request.Root, request.Candidate), []byte(*code), 0o600))
	}
	if job.Targets = []agent.Target{{File: request.Candidate}}; strings.TrimSpace(spec) != "" {
		job.Targets[0].Spec = request.Spec
		err = errors.Join(err, os.WriteFile(filepath.Join(request.Root, request.Spec), []byte(spec), 0o600))
	}
	if err != nil {
		return nil, err
	}
	result, err := agent.Run(ctx, change.Request{Request: request, Folder: ".", Offline: true}, job)
	if err != nil {
		return nil, err
	}
	return result.Report, nil
}

// JobFor has the operator's models and limits, as far as an order lowers them.
func (d *Desk) JobFor(order Order, listener Listener) (agent.Job, error) {
	job := d.Agent
	if order.Kind == KindSolve && job.Models == nil {
		return job, fieldError("task", "this server has no model to write code with; its operator must set one")
	}
	if job.Task, job.Events = order.Task, listener.Events; order.NoModel {
		job.Models, job.NoModel = nil, "no_model was set"
	}
	if order.Attempts > 0 {
		job.Limits.Attempts = min(order.Attempts, cmp.Or(job.Limits.Attempts, MaxOrderAttempts))
	}
	if order.MaxCost != nil && (job.Limits.Cost == nil || *order.MaxCost < *job.Limits.Cost) {
		job.Limits.Cost = order.MaxCost
	}
	switch order.Approval {
	case ApprovalGiven:
		job.Approve = func(context.Context, verdict.FrozenSpec) bool { return true }
	case ApprovalAsk:
		job.Approve = listener.Approve
	default:
	}
	return job, nil
}
