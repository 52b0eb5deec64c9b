package golang

import (
	"cmp"
	"context"
	"strings"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/frozen"
	"proofmark/internal/lang/golang/toolchain"
)

// workspace holds the two sides of one check.
type workspace struct {
	site      lang.Site
	origin    lang.Origin
	reader    *frozen.Reader
	toolchain *toolchain.Toolchain
	builders  []*toolchain.Builder

	candidate, spec *program // spec is nil if there is none, or it is foreign
}

func open(ctx context.Context, site lang.Site, origin lang.Origin) (lang.Workspace, error) {
	found, err := toolchain.Find(ctx)
	if err != nil {
		return nil, err
	}
	if !site.Sandbox.HasWorkshops() {
		return nil, &lang.Unavailable{Reason: "the " + site.Sandbox.Name() + " sandbox cannot run Go's compiler; use namespaces or landlock, on Linux"}
	}
	w := &workspace{site: site, origin: origin, reader: frozen.NewReader(site), toolchain: found}
	if err := w.openSides(ctx); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func (w *workspace) openSides(ctx context.Context) (err error) {
	if w.candidate, err = w.openSide(ctx, verdict.RoleCandidate, w.origin.Candidate, w.origin.Spec); err != nil {
		return err
	}
	switch {
	case w.origin.Spec.IsForeign:
		for _, f := range w.candidate.functions {
			if f.declaration.Recv == nil {
				w.candidate.wanted = append(w.candidate.wanted, f.name)
			}
		}
		return nil
	case w.origin.Spec.Path == "":
		w.candidate.chooseOracles(w.candidate)
		return nil
	}
	if w.spec, err = w.openSide(ctx, verdict.RoleSpec, w.origin.Spec, w.origin.Candidate); err != nil {
		return err
	}
	if problem := w.spec.problem; problem != nil && !problem.IsObstacle {
		unreadable := &lang.UnreadableSpec{Name: w.spec.Files[0].Path, Fault: language.Unparsable, Problem: *problem}
		unreadable.At = cmp.Or(problem.At, &verdict.Position{File: unreadable.Name, Line: 1})
		unreadable.Name = unreadable.At.File
		return unreadable
	}
	w.spec.chooseOracles(w.candidate)
	w.candidate.fitTo(w.spec)
	return nil
}

// Sides implements lang.Workspace.
func (w *workspace) Sides() (lang.Candidate, lang.Program) {
	switch {
	case w.origin.Spec.IsForeign:
		return w.candidate, nil
	case w.spec == nil:
		return w.candidate, declaredTypes{w.candidate}
	default:
		return w.candidate, w.spec
	}
}

// Runtime implements lang.Workspace.
func (w *workspace) Runtime() string { return "Go " + strings.TrimPrefix(w.toolchain.Version, "go") }

// Packages implements lang.Workspace.
func (w *workspace) Packages() map[string]string {
	var versions map[string]string
	for _, side := range []*program{w.candidate, cmp.Or(w.spec, w.candidate)} {
		for _, u := range side.units {
			if u.module.isOwn {
				continue
			}
			if versions == nil {
				versions = map[string]string{}
			}
			versions[u.module.path] = u.module.version
		}
	}
	return versions
}

// Paths implements lang.Workspace.
func (w *workspace) Paths() map[string]verdict.PathKind { return w.reader.Looked }

// Close implements lang.Workspace.
func (w *workspace) Close() {
	for _, builder := range w.builders {
		builder.Close()
	}
}

// declaredTypes is the spec of a candidate that has none. Its worker calls nothing.
type declaredTypes struct{ *program }

// Sources implements lang.Program.
func (declaredTypes) Sources() []verdict.Source { return nil }

// LoadRequest implements lang.Program.
func (declaredTypes) LoadRequest(bool) lang.Request {
	return lang.Request{"op": value.OfStr("load"), "mute": value.OfBool(true)}
}
