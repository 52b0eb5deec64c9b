package agent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"proofmark/internal/agent/loop"
	"proofmark/internal/agent/model"
	"proofmark/internal/agent/reply"
	"proofmark/internal/core/verdict"
	"proofmark/internal/project/draft"
	"proofmark/internal/project/patch"
	"proofmark/internal/verify"
)

// shortFile is in lines.
const shortFile = 40

// coding has a model write patches. It shows briefs of the specs, and never the specs.
type coding struct {
	*run
	context  []shown
	blank    patch.Patch // what a fresh start begins from
	suspects []verdict.Position
	lessons  lessons
	// wasMet says that a task's specs held before it, so that they cannot tell whether it was done.
	wasMet bool
}

// candidate is a patch to the project as it was, and later its verdict.
type candidate struct {
	patch  patch.Patch
	edit   string // a diff from the attempt that it repairs, if any
	judged *draft.Judged
}

type (
	codeLoop = loop.Loop[*candidate]
	codeTry  = loop.Try[*candidate]
)

// writeCode judges the code that is there, tries to mend it for nothing, and only then asks a model.
func (r *run) writeCode(ctx context.Context) (*Result, error) {
	work := &coding{run: r}
	l := &codeLoop{Name: "code", Work: work, Models: r.Models, Budget: r.budget, Events: r.Events}
	if err := work.begin(ctx, l); err != nil {
		return nil, err
	}
	if l.Stopped == "" && r.Models == nil {
		l.Stopped, l.Reason = verdict.StopNoModel, r.withoutModel()
	}
	if l.Stopped == "" {
		if err := work.prepare(ctx, l); err != nil && len(l.Tries) > 0 && ctx.Err() == nil {
			l.Stopped, l.Reason = verdict.StopNoModel, err.Error()
		} else if err != nil {
			return nil, err
		}
		if err := l.Run(ctx); err != nil {
			return nil, err
		}
	}
	r.stop(l.Stopped, l.Reason)
	return r.resultOf(l), nil
}

// begin judges the code as it is. That is a repair's first try; a task may ask for more than its spec says, so there it settles nothing.
func (c *coding) begin(ctx context.Context, l *codeLoop) error {
	words := wordsOf(strings.ToLower(c.Task))
	c.draft.IsAskedFor = func(name string) bool {
		return c.wasMet || name != "main" && slices.Contains(words, strings.ToLower(name))
	}
	if slices.ContainsFunc(c.specs, func(spec *draft.Spec) bool { return c.draft.Original(spec.File) == nil }) {
		return nil
	}
	c.tell(verdict.StageChecking, "checking the code as it is")
	limited, cancel := c.budget.Context(ctx)
	defer cancel()
	first := &candidate{}
	judgement, err := c.Judge(limited, first)
	if err != nil {
		return err
	}
	c.Events.Send(verdict.Event{
		Kind: verdict.EventStage, Stage: verdict.StageChecked, Text: fmt.Sprintf("%s: %s", judgement.Status, judgement.Reason),
		Status: judgement.Status, Objections: judgement.Objections,
	})
	if !c.isFix() {
		c.wasMet = first.judged.MeetsSpecs
		return nil
	}
	l.Tries, l.Stopped = []*codeTry{{Candidate: first, Key: c.keyOf(nil), Judgement: judgement}}, judgement.Ends
	if judgement.Status != verdict.Failed || !draft.IsPython(c.specs[0].File) {
		return nil
	}
	return c.mend(ctx, l)
}

func (c *coding) prepare(ctx context.Context, l *codeLoop) (err error) {
	var targets, imported, mentioned []string
	for _, spec := range c.specs {
		targets = append(targets, spec.File)
		if !c.isFix() {
			mentioned = append(mentioned, spec.Brief.Signatures)
		} else if emptied, err := c.draft.Emptied(ctx, spec); err != nil {
			return err
		} else {
			c.blank = c.over(c.blank, map[string]string{spec.File: *emptied})
		}
		files, err := c.draft.Imported(ctx, spec)
		if err != nil {
			return err
		}
		imported = append(imported, files...)
	}
	if c.context, err = c.gather(ctx, targets, imported, mentioned); err != nil {
		return err
	}
	c.record.Complexity = new(c.complexity(c.context))
	l.Route = loop.RouteFor(*c.record.Complexity, len(c.Models.Tiers))
	return nil
}

// baseOf is the version of the project that a turn shows, and that its reply's edits apply to.
func (c *coding) baseOf(turn loop.Turn[*candidate]) patch.Patch {
	if turn.Repair != nil {
		return turn.Repair.Candidate.patch
	}
	return c.blank
}

func (c *coding) contentOf(base patch.Patch, file string) *string {
	if at := slices.IndexFunc(base, func(each patch.File) bool { return each.Path == file }); at >= 0 {
		return &base[at].New
	}
	return c.draft.Original(file)
}

// over returns a patch with some files given other contents.
func (c *coding) over(base patch.Patch, contents map[string]string) (result patch.Patch) {
	contents = maps.Clone(contents)
	for _, file := range base {
		if _, isReplaced := contents[file.Path]; !isReplaced {
			contents[file.Path] = file.New
		}
	}
	for _, file := range slices.Sorted(maps.Keys(contents)) {
		if old := c.draft.Original(file); old == nil || *old != contents[file] {
			result = append(result, patch.File{Path: file, Old: old, New: contents[file]})
		}
	}
	return result
}

func (c *coding) Ask(_ context.Context, turn loop.Turn[*candidate]) ([]model.Message, error) {
	base := c.baseOf(turn)
	var others, current []shown
	for _, file := range base {
		current = append(current, shown{Path: file.Path, Text: file.New})
	}
	for _, file := range c.context {
		switch {
		case slices.ContainsFunc(base, func(each patch.File) bool { return each.Path == file.Path }):
		case slices.ContainsFunc(c.specs, func(spec *draft.Spec) bool { return spec.File == file.Path }):
			current = append(current, file)
		default:
			others = append(others, file)
		}
	}
	data := map[string]any{
		"Task": c.Task, "Languages": c.titles(), "Specs": c.wantedFiles(), "Context": others, "Current": current, "Sources": c.sources, "Mishap": turn.Mishap,
		"Earlier": c.lessons.besides(nil),
		// Small models garble edits, and a short file is as cheap to write whole.
		"MayEdit": slices.ContainsFunc(slices.Concat(current, others), func(file shown) bool { return strings.Count(file.Text, "\n") > shortFile }),
	}
	if c.settings.Invariants != nil {
		data["Invariants"] = verify.DescribeInvariants(c.settings.Invariants)
	}
	if try := turn.Repair; try != nil {
		findings := findingsOf(try.Candidate.judged.Report)
		data["Findings"], data["Earlier"] = findings, c.lessons.besides(findings)
		if try.Number == 0 {
			data["Suspects"] = c.suspects
		}
	}
	return c.conversation("code", data)
}

func (c *coding) Read(text string, turn loop.Turn[*candidate]) (*candidate, string, error) {
	base, first := c.baseOf(turn), c.specs[0]
	locate := func(name string) (string, error) {
		file, err := patch.Confine(c.draft.Root(), c.resolve(name))
		if err != nil {
			return "", err
		}
		return file, c.draft.Guard(file)
	}
	named, err := reply.Parse(text, reply.Context{Default: first.File, Defines: first.Functions, Read: func(name string) (string, bool, error) {
		file, err := locate(name)
		if content := c.contentOf(base, file); err == nil && content != nil {
			return *content, true, nil
		}
		return "", false, err
	}})
	if err != nil {
		return nil, "", err
	}
	contents := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		file, err := locate(name)
		if err != nil {
			return nil, "", err
		}
		if old := c.contentOf(base, file); old != nil && c.Redact(*old) != *old && c.Redact(named[name]) == named[name] {
			return nil, "", fmt.Errorf("%s holds a key that was not shown, so it cannot be written whole; use SEARCH and REPLACE", file)
		}
		if old := c.draft.Original(file); old != nil && !utf8.ValidString(*old) {
			return nil, "", fmt.Errorf("%s is not in UTF-8, so it cannot be edited", file)
		}
		contents[file] = named[name]
	}
	proposed := c.over(base, contents)
	for _, spec := range c.specs {
		if c.contentOf(proposed, spec.File) == nil {
			return nil, "", fmt.Errorf("the reply does not write %s", spec.File)
		}
	}
	if c.wasMet && len(proposed) == 0 {
		return nil, "", errors.New("the reply changes nothing")
	}
	read := &candidate{patch: proposed}
	if turn.Repair != nil && turn.Repair.Number > 0 {
		read.edit = c.editOf(base, contents)
	}
	return read, c.keyOf(proposed), nil
}

func (c *coding) editOf(base patch.Patch, contents map[string]string) string {
	var edit patch.Patch
	for _, file := range slices.Sorted(maps.Keys(contents)) {
		edit = append(edit, patch.File{Path: file, Old: c.contentOf(base, file), New: contents[file]})
	}
	return edit.Diff()
}

// resolve takes a bare name for the target that it ends, since models drop folders.
func (c *coding) resolve(name string) string {
	at := slices.IndexFunc(c.specs, func(spec *draft.Spec) bool { return strings.HasSuffix(spec.File, "/"+name) })
	if at >= 0 && c.draft.Original(name) == nil {
		return c.specs[at].File
	}
	return name
}

func (c *coding) Judge(ctx context.Context, proposed *candidate) (judgement loop.Judgement, err error) {
	if proposed.judged, err = c.draft.Judge(ctx, proposed.patch); errors.Is(err, draft.ErrThawed) {
		return judgement, loop.Halted(verdict.StopSpec, err)
	} else if err != nil {
		return judgement, err
	}
	report := proposed.judged.Report
	findings := findingsOf(report)
	c.lessons.add(findings)
	judgement = loop.Judgement{
		Status: report.Status, Reason: gistOf(report, findings), Objections: objectionsOf(findings),
		Patch: proposed.patch.Diff(), Edit: proposed.edit, Merit: report.Grade,
	}
	if proposed.judged.MeetsSpecs {
		judgement.Merit += 1 / float64(1+len(findings))
	}
	if c.wasMet {
		report.Notes = append(report.Notes, "the code met the spec before this patch too, so the verdict does not say that the task was done")
	}
	if report.Accepted {
		judgement.Merit, judgement.Ends = judgement.Merit+1, verdict.StopAccepted
	} else if !c.isMendable(report) {
		judgement.Ends = verdict.StopSettled
	}
	return judgement, nil
}

// isMendable reports whether other code could get further. It could not where the spec, a tool or an approval is wanting.
func (c *coding) isMendable(report *verdict.Report) bool {
	if slices.ContainsFunc(report.Claims, func(claim verdict.Claim) bool { return claim.Kind == verdict.KindSpec }) {
		return false
	}
	if report.Status == verdict.Verified { // a proof is required
		return !slices.ContainsFunc(report.Claims, func(claim verdict.Claim) bool {
			return claim.Kind.General() && claim.Status == verdict.Verified && !isObstructedByCandidate(report, claim)
		})
	}
	// A suite that cannot be run says nothing about the code.
	isOfSuite := func(claim verdict.Claim) bool {
		return claim.Kind == verdict.KindTests && claim.Status == verdict.Unresolved
	}
	rest := *report
	rest.Claims = slices.DeleteFunc(slices.Clone(report.Claims), isOfSuite)
	return len(findingsOf(&rest)) > 0
}
