package service

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"proofmark/internal/agent/model"
	"proofmark/internal/agent/research"
	"proofmark/internal/lang/python"
	"proofmark/internal/prove/z3"
)

// Component is one thing that runs depend on.
type Component struct {
	Name   string `json:"name"`
	Works  *bool  `json:"works"` // nil where this process cannot tell
	Detail string `json:"detail"`
	Cure   string `json:"cure,omitempty"`
}

// Working makes a component that needs no cure.
func Working(name, detail string) Component {
	return Component{Name: name, Works: new(true), Detail: detail}
}

// Broken makes one that is missing or does not work.
func Broken(name, detail, cure string) Component {
	return Component{Name: name, Works: new(false), Detail: detail, Cure: cure}
}

// IsBroken is false of a part that nothing is known about.
func (p Component) IsBroken() bool { return p.Works != nil && !*p.Works }

// Status tells what a desk has to work with. Asking starts no process and makes no request.
type Status struct {
	Desk *Desk
	// IsDelegated says that other processes fill the orders, with parts of their own.
	IsDelegated bool

	found atomic.Pointer[findings]
}

type findings struct {
	sandbox, python Component
	toolchains      []Toolchain
}

// Examine makes the desk ready and keeps the outcome. Once every part has been found, it does nothing.
func (s *Status) Examine(ctx context.Context) error {
	if old := s.found.Load(); old != nil && !old.sandbox.IsBroken() && !old.python.IsBroken() && !slices.ContainsFunc(old.toolchains, Toolchain.IsBroken) {
		return nil
	}
	const cure = "run `proofmark doctor` on this machine, and mend what it names"
	var found findings
	box, _, err := s.Desk.readyFor(ctx, false)
	if err != nil {
		found.sandbox = Broken("sandbox", err.Error(), cure)
	} else {
		found.sandbox = Working("sandbox", box.Name())
	}
	if err == nil && box.UsesImage() {
		found.python = Working("python", "that of the sandbox's image")
	} else if interpreter, err := python.Find(ctx, s.Desk.Python, s.Desk.Root); err != nil {
		found.python = Broken("python", err.Error(), cure)
	} else {
		found.python = Working("python", interpreter.Version)
	}
	found.toolchains = FindToolchains(ctx, s.Desk.Root, box)
	s.found.Store(&found)
	if err != nil {
		return err
	}
	return s.Desk.ReadyForAny(ctx)
}

// Parts has the sandbox, Python, Z3, the models, research and the other languages' toolchains.
func (s *Status) Parts() []Component {
	parts := []Component{{Name: "sandbox", Detail: "not tried yet"}, {Name: "python", Detail: "not tried yet"}, solverPart(), s.modelsPart(), s.researchPart()}
	if found := s.found.Load(); found != nil {
		parts[0], parts[1] = found.sandbox, found.python
		for _, each := range found.toolchains {
			parts = append(parts, each.Component)
		}
	} else {
		for _, name := range ToolchainNames() {
			parts = append(parts, Component{Name: name, Detail: "not tried yet"})
		}
	}
	if s.IsDelegated {
		for i, part := range parts {
			parts[i] = Component{Name: part.Name, Detail: "each worker has its own", Cure: "to see it, run `proofmark doctor` on a worker"}
		}
	}
	return parts
}

func solverPart() Component {
	if _, err := z3.Find(); err == nil {
		return Working("z3", "found")
	}
	cure := "run `proofmark setup`"
	if os.Getenv(z3.Override) != "" {
		cure = "unset " + z3.Override + ", and " + cure
	}
	return Broken("z3", "not found; checks run, but the solver's proofs are left out", cure)
}

func (s *Status) modelsPart() Component {
	models := s.Desk.Agent.Models
	if models == nil {
		return Broken("models", "none is set; checks and small repairs run, but nothing is generated", model.HowToSet)
	}
	var ids []string
	for _, tier := range models.Tiers {
		ids = append(ids, tier.ID)
	}
	return Working("models", "set, and not tried here: "+strings.Join(ids, ", "))
}

func (s *Status) researchPart() Component {
	if s.Desk.Agent.Research == nil {
		return Broken("research", "no key is set; tasks run, but look up no documentation", research.HowToSet)
	}
	return Working("research", "set, and not tried here")
}
