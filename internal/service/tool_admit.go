package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"proofmark/internal/agent"
	"proofmark/internal/core/verdict"
	"proofmark/internal/gateway"
	"proofmark/internal/gateway/broker"
	"proofmark/internal/gateway/lanes"
	"proofmark/internal/ledger"
	"proofmark/internal/verify"
)

// admission is one order on its way to a report.
type admission struct {
	*Toolroom
	order   ToolOrder
	lane    lanes.Lane
	request verify.Request
	tool    verdict.Tool
}

// Admit judges a tool, after having it written if need be, records that, and registers it if it may be called or approved.
// The report's Tool says which. An error with a report means that it could not be registered.
func (t *Toolroom) Admit(ctx context.Context, order ToolOrder, listener Listener) (*verdict.Report, error) {
	a, report, err := t.judge(ctx, order, listener)
	if err != nil {
		return nil, err
	}
	t.registering.Lock()
	defer t.registering.Unlock()
	if a.tool.State != verdict.ToolRefused { // the operator may have acted meanwhile
		if err := a.permitted(ctx); err != nil {
			a.refuse(err.Error())
		}
	}
	if ctx.Err() != nil {
		a.refuse("the request was interrupted")
	}
	// A run that was interrupted may have cost money, so it is recorded too.
	if err := t.Desk.record(context.WithoutCancel(ctx), report, Options{}); err != nil || a.tool.State == verdict.ToolRefused {
		return report, cmp.Or(err, ctx.Err())
	}
	if !report.Ledger.Recorded {
		err = errors.New("a tool is pinned by its ledger entry, and " + report.Ledger.Reason)
	} else {
		err = t.Register(report)
	}
	if err != nil {
		a.refuse(err.Error())
	}
	return report, err
}

// Try is Admit with nothing recorded or registered.
func (t *Toolroom) Try(ctx context.Context, order ToolOrder, listener Listener) (*verdict.Report, error) {
	_, report, err := t.judge(ctx, order, listener)
	return report, err
}

// Approve judges a pending tool again, now on the operator's word that its contract is right. The digest may be empty.
func (t *Toolroom) Approve(ctx context.Context, name, contractSHA256 string, listener Listener) (*verdict.Report, error) {
	tool, err := t.Find(ctx, name)
	switch {
	case err != nil:
		return nil, fieldError("name", "%v", err)
	case tool.State != verdict.ToolPending:
		return nil, fieldError("name", "%s is %s, so it waits for no approval", name, tool.State)
	case contractSHA256 != "" && contractSHA256 != tool.ContractSHA256:
		return nil, fieldError("sha256", "%s has another contract now; read it again", name)
	}
	return t.Admit(ctx, ToolOrder{Name: name, Contract: tool.Contract(), Code: new(tool.Code()), Settings: tool.Report.Settings, approves: tool}, listener)
}

// Existing returns a tool that already is what an order for a lane asks for, or nil.
func (t *Toolroom) Existing(ctx context.Context, order ToolOrder) *gateway.Tool {
	lane, err := lanes.Find(order.Lane)
	if err != nil || order.Code != nil || order.Contract != "" || order.Intent != "" {
		return nil
	}
	if tool, err := t.Find(ctx, cmp.Or(order.Name, lane.Function)); err == nil && tool.State == verdict.ToolAdmitted && tool.Lane == lane.Name && !t.isOutdated(tool) {
		return tool
	}
	return nil
}

func (t *Toolroom) judge(ctx context.Context, order ToolOrder, listener Listener) (a *admission, report *verdict.Report, err error) {
	a = &admission{Toolroom: t, order: order}
	if a.lane, err = a.order.settle(t.Desk.Agent.Models != nil); err != nil {
		return nil, nil, err
	}
	a.tool = verdict.Tool{Name: a.order.Name, Lane: a.lane.Name, Grants: t.Policy.Grants.For(a.lane.Name), ByAgent: order.ByAgent}
	a.request, err = t.Desk.sealed(ctx)
	a.request.Settings, a.request.Progress = a.settings(), listener.Progress
	if err != nil {
		report, err = verify.Unattempted(a.request, err.Error()), ctx.Err()
	} else {
		report, err = a.run(ctx, listener)
	}
	if err != nil {
		return nil, nil, blameSource(err, a.request)
	}
	report.Tools["proofmark"], report.Recipe.Sealed, report.Tool = t.Desk.Version, true, &a.tool
	return a, report, a.decide(ctx, report)
}

// settings never ask for less than VERIFIED.
func (a *admission) settings() verdict.Settings {
	settings := a.order.Settings
	if settings.BudgetSeconds == 0 {
		settings = verify.DefaultSettings()
	}
	if !settings.Require.Reaches(verdict.Verified) {
		settings.Require = verdict.Verified
	}
	if pending := a.order.approves; pending != nil {
		a.tool.Approves, a.tool.Function, a.tool.ByAgent = pending.Run, pending.Function, pending.ByAgent
	} else {
		settings.Invariants = a.Policy.Invariants()
	}
	return settings
}

// run finds what it can that is wrong with the order before anything is spent on it.
func (a *admission) run(ctx context.Context, listener Listener) (*verdict.Report, error) {
	if a.order.Contract != "" {
		if err := a.describe(ctx, a.order.Contract); err != nil {
			return nil, err
		}
	}
	if a.order.Code != nil && !a.order.ByAgent { // a real call's input is not for a model, nor for another agent
		earlier, err := a.Counterexamples(a.lane.Name, a.order.Contract)
		if err != nil {
			return nil, err
		}
		a.request.Earlier = ledger.Bounded(earlier)
	}
	if err := a.permitted(ctx); err != nil {
		return nil, err
	}
	if a.order.Code != nil {
		a.request.Submitted = &verify.Submitted{Code: *a.order.Code, Spec: a.order.Contract, CodeName: a.order.CodeName, SpecName: a.order.ContractName}
		return checkWithin(ctx, a.request, time.Now(), "give a contract with fewer functions")
	}
	task, err := agent.ToolTask(a.order.Intent, a.lane.Rules)
	if err != nil {
		return nil, err
	}
	job := a.Desk.Agent
	job.Task, job.Events, job.Approve, job.Research = task, listener.Events, listener.Approve, nil
	if a.Policy.ApprovesPure {
		job.Approve = func(context.Context, verdict.FrozenSpec) bool { return true }
	}
	return generate(ctx, a.request, job, nil, a.order.Contract)
}

// describe reads what an agent is told of the tool from its contract.
func (a *admission) describe(ctx context.Context, contract string) error {
	if a.lane.Name != "" {
		a.tool.Function, a.tool.Schema = a.lane.Function, broker.Schema(a.lane.Name)
		a.tool.Description = a.lane.Summary + " " + broker.Describe(a.lane.Name, a.tool.Grants)
		return nil
	}
	request := a.request
	request.Submitted = &verify.Submitted{Spec: contract, SpecName: a.order.ContractName}
	monitor, err := verify.OpenMonitor(ctx, request, a.tool.Function)
	if err != nil && a.tool.Function == "" && a.tool.Name != "" { // the name may choose one function of several
		if named, namedErr := verify.OpenMonitor(ctx, request, a.tool.Name); namedErr == nil {
			monitor, err = named, nil
		}
	}
	if err != nil {
		return cmp.Or(ctx.Err(), error(fieldError("spec", "%v", err)))
	}
	defer monitor.Close()
	a.tool.Function, a.tool.Description, a.tool.Schema = monitor.Function(), monitor.Description(), monitor.Schema()
	a.tool.Name = cmp.Or(a.tool.Name, a.tool.Function)
	if err := gateway.CheckName(a.tool.Name); err != nil {
		return fieldError("name", "%v", err)
	}
	return nil
}

func (a *admission) refuse(reason string) {
	a.tool.State, a.tool.Reason = verdict.ToolRefused, cmp.Or(a.tool.Reason, reason)
}

// decide admits only what was accepted on a contract that is the operator's, or that the operator lets pass.
func (a *admission) decide(ctx context.Context, report *verdict.Report) error {
	pin := gateway.PinOf(report)
	lacksApproval := report.Agent != nil && slices.ContainsFunc(report.Agent.Specs, func(spec verdict.FrozenSpec) bool { return !spec.Approved })
	if a.tool.State = verdict.ToolRefused; pin.Run == "" || !report.Accepted && (!lacksApproval || report.Status != verdict.Supported) {
		return nil
	}
	if a.order.Contract == "" {
		a.order.Contract = report.Named(verdict.RoleSpec).Content
		if err := a.describe(ctx, a.order.Contract); err != nil {
			a.refuse(err.Error())
			return nil
		}
	}
	if breach := a.BreachOf(a.lane.Name, pin); breach != nil {
		a.refuse("this very code was revoked, as " + breach.Reason)
		return nil
	}
	if repeats, err := a.RepeatsBreach(ctx, report); repeats || err != nil {
		a.refuse("it fails on an input that was kept from a real call, which only the operator may see")
		return err
	}
	if a.tool.State = verdict.ToolAdmitted; lacksApproval || a.order.ByAgent && a.lane.Name == "" && !a.Policy.ApprovesPure {
		a.tool.State = verdict.ToolPending
	}
	if old, err := a.Find(ctx, a.tool.Name); err == nil && old.State == verdict.ToolAdmitted && a.tool.State == verdict.ToolPending {
		a.refuse("nobody approved its contract, so it does not replace the admitted tool of that name")
	}
	return nil
}
