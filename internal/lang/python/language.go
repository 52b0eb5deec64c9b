package python

import (
	"context"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

var language = lang.Language{
	Name: "python", Title: "Python", Extensions: []string{".py"}, Family: "python", Open: open, Confirmations: 1, ReadsCalls: true, HasMutants: true,
	Accidents: []string{"builtins.AttributeError", "builtins.TypeError"}, Exits: []string{"builtins.SystemExit"},
	Words: lang.Words{
		Comment: "#", Unparsable: "does not parse", Unloadable: "dies on import", Raise: "raise", Verbs: []lang.Verb{{Present: "raises", Past: "raised"}},
		Declarations: "annotations or doctests", Declare: "annotate its functions",
		LackCure:     "define it, or list in the reference's __all__ only the functions that are to be checked",
		SlowLoadCure: "move slow work under `if __name__ == \"__main__\":`, or raise --budget",
		NoClaimCure:  "mark a function with @spec or @law; or, in a file that does not import proofmark, define a public function",
	},
	Assumptions: []string{
		"arguments are of exactly the declared types, and share no parts",
		"nothing alters the module, the builtins or the standard library once they are imported, and asserts are on",
	},
	ModelAssumptions: []string{
		"there is enough time, and memory for every int and sequence",
		"the caller has used fewer than 50 stack frames, and the oracle's stack has no limit",
	},
}

// Language describes Python.
func Language() *lang.Language { return &language }

func open(ctx context.Context, site lang.Site, origin lang.Origin) (lang.Workspace, error) {
	interpreter, err := FindFor(ctx, site.Sandbox, site.Python, site.Root)
	if err != nil {
		return nil, err
	}
	w := NewWorkspace(ctx, interpreter, site.Sandbox, site.Root, site.Secrets)
	w.UseTrees(site.Trees)
	w.Env, w.FromRoot, w.Sealed = site.Env, site.FromRoot, site.Sealed
	switch {
	case origin.Subjects != nil:
		err = w.Versions(origin.Subjects)
	case origin.Candidate.IsForeign:
		err = w.freezeSpec(origin)
	case origin.Stored != nil:
		err = w.Restore(origin.Stored)
	case origin.Candidate.Text != nil:
		err = w.Take(*origin.Candidate.Text, *origin.Spec.Text, origin.Candidate.Path, origin.Spec.Path)
	default:
		err = w.Freeze(origin.Candidate.Path, origin.Spec.Path)
	}
	if err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// Sides implements lang.Workspace.
func (w *Workspace) Sides() (lang.Candidate, lang.Program) { return w.Candidate, w.Spec }

// Paths implements lang.Workspace.
func (w *Workspace) Paths() map[string]verdict.PathKind { return w.Looked }

// Language implements lang.Program.
func (p *program) Language() *lang.Language { return Language() }

// Describe implements lang.Program. The worker has had the options already.
func (p *program) Describe(loaded value.Value, _ lang.Options) (*lang.Spec, error) {
	return lang.DecodeSpec(loaded, p)
}

// Misfit implements lang.Candidate. In Python only a call shows that.
func (p *program) Misfit(string) *lang.Problem { return nil }
