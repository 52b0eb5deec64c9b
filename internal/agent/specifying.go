package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"proofmark/internal/agent/loop"
	"proofmark/internal/agent/model"
	"proofmark/internal/agent/reply"
	"proofmark/internal/core/verdict"
	"proofmark/internal/project"
	"proofmark/internal/project/draft"
	"proofmark/internal/project/patch"
)

const maxDraftedSpecs = 4

// specifying has a model write the specs that the user did not, in a conversation that the code's author never sees.
type specifying struct {
	*run
	wanted  []Target // empty if the model is to choose the files
	context []shown
}

// proposedSpecs is the candidate of that work.
type proposedSpecs struct {
	texts    map[Target]string
	examined []*draft.Spec
	problems []string
}

// draftSpecs returns a result if no sound spec came of it.
func (r *run) draftSpecs(ctx context.Context) (*Result, error) {
	if r.Models == nil {
		return nil, errors.New("there is no spec, and " + r.noModel())
	}
	work := &specifying{run: r}
	var files []string
	for _, target := range r.Targets {
		if target.Spec == "" {
			work.wanted, files = append(work.wanted, Target{File: target.File, Spec: specFor(target.File)}), append(files, target.File)
		}
	}
	var err error
	if work.context, err = r.gather(ctx, files, nil, nil); err != nil {
		return nil, err
	}
	r.tell(verdict.StageDrafting, "asking for a spec")
	l := &loop.Loop[*proposedSpecs]{Name: "spec", Work: work, Models: r.Models, Budget: r.budget, Events: r.Events}
	l.Route = loop.RouteFor(r.complexity(work.context), len(r.Models.Tiers))
	err = l.Run(ctx)
	if r.record.SpecAttempts = l.Attempts; err != nil {
		return nil, err
	}
	if l.Stopped == verdict.StopAccepted {
		r.specs = append(r.specs, l.Tries[len(l.Tries)-1].Candidate.examined...)
		return nil, r.draft.Freeze(r.specs)
	}
	if r.stop(l.Stopped, l.Reason); l.Stopped == verdict.StopAttempts {
		r.stop(verdict.StopSpec, "no sound spec was written; write one and name it with --spec, or raise --attempts")
	}
	return r.withoutCandidate(l.Attempts), nil
}

func specFor(file string) string {
	names := project.SpecNames(file)
	return names[len(names)-1]
}

func (s *specifying) Ask(_ context.Context, turn loop.Turn[*proposedSpecs]) ([]model.Message, error) {
	data := map[string]any{"Task": s.Task, "Wanted": s.wanted, "Context": s.context, "Sources": s.sources, "Mishap": turn.Mishap}
	if data["Extension"] = s.extensionFor(""); s.titles() != pythonTitle {
		data["Port"] = s.titles()
	}
	if turn.Repair != nil {
		var failed []shown
		for _, target := range turn.Repair.Candidate.targets() {
			failed = append(failed, shown{Path: target.Spec, Text: turn.Repair.Candidate.texts[target]})
		}
		data["Failed"], data["Problems"] = failed, turn.Repair.Candidate.problems
	}
	return s.conversation("spec", data)
}

func (p *proposedSpecs) targets() []Target {
	return slices.SortedFunc(maps.Keys(p.texts), func(a, b Target) int { return cmp.Compare(a.File, b.File) })
}

func (s *specifying) Read(text string, _ loop.Turn[*proposedSpecs]) (*proposedSpecs, string, error) {
	unnamed := specFor(s.defaultFile(""))
	if len(s.wanted) > 0 {
		unnamed = s.wanted[0].Spec
	}
	files, err := reply.Parse(text, reply.Context{Default: unnamed})
	if err != nil {
		return nil, "", err
	}
	proposed := &proposedSpecs{texts: map[Target]string{}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		// One block for one file is that file's spec, whatever the model called it.
		if len(files) == 1 && len(s.wanted) == 1 {
			proposed.texts[s.wanted[0]] = files[name]
		} else if target, err := s.targetOf(name, len(files) == 1); err != nil {
			return nil, "", err
		} else if target.File != "" {
			proposed.texts[target] = files[name]
		}
	}
	for _, target := range s.wanted {
		if _, isThere := proposed.texts[target]; !isThere {
			return nil, "", fmt.Errorf("the reply has no block named %s", target.Spec)
		}
	}
	if len(proposed.texts) == 0 || len(proposed.texts) > max(maxDraftedSpecs, len(s.wanted)) {
		return nil, "", fmt.Errorf("the reply must hold from 1 to %d specs, each named NAME%s", maxDraftedSpecs, project.SpecSuffix)
	}
	var key strings.Builder
	for _, target := range proposed.targets() {
		key.WriteString(keyOf(target.Spec, proposed.texts[target]))
	}
	return proposed, key.String(), nil
}

// targetOf returns no target for a block that is no wanted spec, such as an implementation beside one.
func (s *specifying) targetOf(name string, isAlone bool) (Target, error) {
	if isAlone && !strings.HasSuffix(name, project.SpecSuffix) && path.Ext(name) == ".py" {
		name = specFor(name)
	}
	root := s.draft.Root()
	spec, err := patch.Confine(root, name)
	if err != nil || !strings.HasSuffix(spec, project.SpecSuffix) {
		return Target{}, err
	}
	if at := slices.IndexFunc(s.wanted, func(target Target) bool { return target.Spec == spec }); at >= 0 {
		return s.wanted[at], nil
	} else if len(s.wanted) > 0 {
		return Target{}, nil
	}
	file, err := patch.Confine(root, s.judgedBy(spec))
	if err != nil {
		return Target{}, err
	}
	if _, err := os.Lstat(filepath.Join(root, spec)); err == nil {
		return Target{}, fmt.Errorf("%s has a spec already, which is not to be replaced; choose a new file, or have the user name that one with --out", file)
	}
	return Target{File: file, Spec: spec}, s.draft.Guard(file)
}

func (s *specifying) Judge(ctx context.Context, proposed *proposedSpecs) (loop.Judgement, error) {
	var written patch.Patch
	for _, target := range proposed.targets() {
		text := proposed.texts[target]
		written = append(written, patch.File{Path: target.Spec, New: text})
		spec, err := s.draft.Examine(ctx, target, &text)
		if ctx.Err() != nil {
			return loop.Judgement{}, ctx.Err()
		}
		if err != nil { // it does not parse, or imports too much
			proposed.problems = append(proposed.problems, err.Error())
			continue
		}
		proposed.examined, proposed.problems = append(proposed.examined, spec), append(proposed.problems, problemsOf(spec)...)
		for _, source := range spec.Sources()[1:] {
			if slices.ContainsFunc(slices.Concat(s.Targets, proposed.targets()), func(other Target) bool { return other.File == source.ProjectPath }) {
				proposed.problems = append(proposed.problems, fmt.Sprintf("%s imports %s, which is itself to be written; copy what it needs", target.Spec, source.ProjectPath))
			}
		}
	}
	if len(proposed.problems) == 0 {
		return loop.Judgement{Status: verdict.Supported, Reason: "no fault was found in it, and no lazy function meets it", Merit: 1, Ends: verdict.StopAccepted, Patch: written.Diff()}, nil
	}
	merit := float64(len(proposed.examined)) / float64(len(proposed.texts)) / float64(1+len(proposed.problems))
	judgement := loop.Judgement{Status: verdict.Unresolved, Reason: proposed.problems[0], Merit: merit, Patch: written.Diff()}
	for _, problem := range proposed.problems[:min(len(proposed.problems), maxFindings)] {
		judgement.Objections = append(judgement.Objections, verdict.Objection{Problem: problem})
	}
	return judgement, nil
}

func problemsOf(spec *draft.Spec) (problems []string) {
	for _, claim := range spec.Report.Claims {
		problem := claim.Reason
		if claim.Spec != nil {
			problem = fmt.Sprintf("%s, line %d: %s", claim.Spec.File, claim.Spec.Line, problem)
		}
		if claim.Cure != "" && claim.Cure != "mend the spec" {
			problem += "; " + claim.Cure
		}
		problems = append(problems, problem)
	}
	for _, lazy := range spec.Lazy {
		problems = append(problems, fmt.Sprintf("the spec is too weak: `%s` meets it as %s, where args are its arguments", lazy.Body, lazy.Function))
	}
	return problems
}
