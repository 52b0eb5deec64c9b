package service

import (
	"cmp"
	"strings"

	"proofmark/internal/agent"
	"proofmark/internal/agent/model"
	"proofmark/internal/core/verdict"
	"proofmark/internal/gateway"
	"proofmark/internal/gateway/lanes"
)

const maxIntentBytes = agent.MaxTaskBytes / 2 // the task that is made of it says more

// ToolOrder asks for a tool. It has one of Lane, Contract and Intent.
type ToolOrder struct {
	Name     string // by default that of the function
	Lane     string
	Contract string
	Intent   string // from which a model drafts the contract
	// Code is judged as it is. With none, a model writes it; or else it is the lane's own.
	Code    *string
	NoModel bool
	// ByAgent says that the order is not the operator's. It then replaces no tool, and its Contract needs approval.
	ByAgent  bool
	Settings verdict.Settings // zero for the defaults
	// CodeName and ContractName are what a report calls the two texts.
	CodeName, ContractName string

	approves *gateway.Tool
}

// settle fills in what follows from the lane, and returns its rules. Its error is a *FieldError.
func (o *ToolOrder) settle(hasModel bool) (lane lanes.Lane, err error) {
	given := 0
	for _, text := range []string{o.Lane, o.Contract, o.Intent} {
		if strings.TrimSpace(text) != "" {
			given++
		}
	}
	switch {
	case given != 1:
		return lane, fieldError("lane", "a tool has one contract; give a lane, a spec or an intent, and only one of them")
	case len(o.Intent) > maxIntentBytes:
		return lane, fieldError("intent", "it is longer than the limit of %d KiB; shorten it, or give a spec", maxIntentBytes>>10)
	case len(o.Contract) > MaxSourceBytes:
		return lane, fieldError("spec", "it is larger than the limit of 1 MiB; send less")
	case o.Code != nil && len(*o.Code) > MaxSourceBytes:
		return lane, fieldError("code", "it is larger than the limit of 1 MiB; send less")
	case o.Code != nil && strings.TrimSpace(o.Intent) != "":
		return lane, fieldError("code", "the contract comes before the code; give a lane or a spec with it, and no intent")
	}
	if o.Name != "" {
		if err := gateway.CheckName(o.Name); err != nil {
			return lane, fieldError("name", "%v", err)
		}
	}
	if o.Lane = strings.TrimSpace(o.Lane); o.Lane != "" {
		if lane, err = lanes.Find(o.Lane); err != nil {
			return lane, fieldError("lane", "%v", err)
		}
		o.Lane, o.Contract, o.ContractName, o.Name = lane.Name, lane.Contract, lane.Name+"_spec.py", cmp.Or(o.Name, lane.Function)
	}
	switch isModelFree := o.NoModel || !hasModel; {
	case o.Code != nil || !isModelFree:
	case o.Lane != "":
		o.Code, o.CodeName = &lane.Code, lane.Name+".py"
	case o.NoModel:
		return lane, fieldError("code", "only a lane has code of its own; give the code, or let a model write it")
	default:
		return lane, fieldError("code", "there is no model to write it; give the code or choose a lane, or have the operator %s", model.HowToSet)
	}
	if strings.TrimSpace(o.Contract) == "" {
		o.Contract = ""
	}
	return lane, nil
}
