package verify

import (
	"cmp"
	"context"
	"fmt"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/languages"
)

func (r *Request) site() lang.Site {
	return lang.Site{
		Sandbox: r.Sandbox, Root: r.Root, Python: r.Python, Secrets: r.Secrets, Env: r.Env, Trees: r.Trees,
		FromRoot: r.InProject, Sealed: r.Sealed || r.Submitted != nil && r.Stored == nil,
	}
}

func (r *Request) origin() lang.Origin {
	origin := lang.Origin{Candidate: lang.Entry{Path: r.Candidate}, Spec: lang.Entry{Path: r.Spec}, Stored: r.Stored}
	if r.Stored != nil {
		for role, entry := range map[verdict.Role]*lang.Entry{verdict.RoleCandidate: &origin.Candidate, verdict.RoleSpec: &origin.Spec} {
			if source := r.Stored.Named(role); source != nil {
				entry.Path = source.Path
			}
		}
	} else if texts := r.Submitted; texts != nil {
		origin.Candidate = lang.Entry{Path: cmp.Or(texts.CodeName, "candidate.py"), Text: &texts.Code}
		origin.Spec = lang.Entry{Path: cmp.Or(texts.SpecName, "spec.py"), Text: &texts.Spec}
	}
	return origin
}

func openWorkspace(ctx context.Context, request Request) (lang.Workspace, error) {
	origin := request.origin()
	if language := languages.Of(origin.Candidate.Path); request.plantsBugs() && !language.HasMutants {
		return nil, fmt.Errorf("bugs cannot be planted in %s, nor tests written for it; leave out --strength and --emit-tests", language.Title)
	}
	return languages.Open(ctx, request.site(), origin)
}

// nameSides gives a request the names by which its report knows the two files.
func (r *Request) nameSides(workspace lang.Workspace) {
	candidate, spec := workspace.Sides()
	r.Candidate, r.Spec = candidate.Sources()[0].Path, ""
	if sources := spec.Sources(); len(sources) > 0 {
		r.Spec = sources[0].Path
	}
}

func newSession(ctx context.Context, request Request, workspace lang.Workspace) *session {
	s := &session{ctx: ctx, request: request, clock: lang.NewClock(request.budget())}
	s.candidate, s.spec = workspace.Sides()
	s.language = s.candidate.Language()
	return s
}
