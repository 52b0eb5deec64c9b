package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/gateway"
)

// maxTools stops an agent from filling the disk and every client's list.
const maxTools = 200

// permitted keeps an order from undoing what the operator has decided. A name or a contract that is not known yet passes.
func (a *admission) permitted(ctx context.Context) error {
	if pending := a.order.approves; pending != nil {
		if now, err := a.Find(ctx, pending.Name); err != nil || now.Run != pending.Run || now.State != verdict.ToolPending {
			return fieldError("name", "%s was revoked or replaced meanwhile; look at it again", pending.Name)
		}
	}
	if !a.order.ByAgent {
		return nil
	}
	if code := a.order.Code; code != nil && *code != a.lane.Code {
		// Whether code of its own passes them would tell an agent what they hold, a bit at a time.
		if kept, err := a.Counterexamples(a.lane.Name, a.order.Contract); err != nil || len(kept) > 0 {
			return cmp.Or(err, error(fieldError("code", "a tool has broken this contract in a real call, so only the operator may now give its code; leave it out")))
		}
	}
	tools, err := a.List(ctx)
	if err != nil {
		return err
	}
	others := 0
	for _, tool := range tools {
		isSameKind := a.lane.Name != "" && tool.Lane == a.lane.Name || tool.ContractSHA256 == verdict.Digest(a.order.Contract)
		switch {
		case isSameKind && tool.Revocation != nil && !tool.Revocation.IsBreach:
			return fmt.Errorf("the operator revoked %s, which has this contract; only the operator can admit another", tool.Name)
		case !strings.EqualFold(tool.Name, a.tool.Name): // some file systems take such names for one
			others++
		case tool.Name != a.tool.Name || !a.isOutdated(tool):
			return fieldError("name", "a tool named %s is %s already, and only the operator can replace it; give another name", tool.Name, tool.State)
		}
	}
	if others >= maxTools {
		return fmt.Errorf("this project has its limit of %d tools; use one of them, or have the operator delete some", maxTools)
	}
	return nil
}

// Revoke waits for a tool that is being registered, which would otherwise take the revoked one's place.
func (t *Toolroom) Revoke(ctx context.Context, name, reason string) (*gateway.Tool, error) {
	t.registering.Lock()
	defer t.registering.Unlock()
	return t.Gateway.Revoke(ctx, name, reason)
}

// isOutdated is true of an agent's tool that a breach revoked, or whose grants are no longer this server's.
func (t *Toolroom) isOutdated(tool *gateway.Tool) bool {
	if tool.Revocation != nil {
		return tool.ByAgent && tool.Revocation.IsBreach
	}
	return tool.ByAgent && !slices.Equal(tool.GrantList(), verdict.Tool{Grants: t.Policy.Grants.For(tool.Lane)}.GrantList())
}
