package lean

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
)

// A trial is the judging of one submission.
type trial struct {
	*Base
	*submission
	built *Build
	now   *environment // nil if the build could not be trusted or read
	// refused says why an obligation's own declaration is not the base's.
	refused map[place]change
	passed  []string // rules
}

// CheckFolder is Check on what ReadFiles finds.
func (b *Base) CheckFolder(ctx context.Context, folder string) (*verdict.Report, error) {
	files, err := ReadFiles(folder)
	if err != nil {
		return nil, err
	}
	return b.Check(ctx, files)
}

// Check judges a whole tree. An error is a fault of this machine's, or the end of ctx.
func (b *Base) Check(ctx context.Context, files Files) (*verdict.Report, error) {
	survey, err := b.Survey(ctx, files)
	if err != nil {
		return nil, err
	}
	return survey.Report, nil
}

// Survey is Check for one who goes on to edit the tree.
func (b *Base) Survey(ctx context.Context, files Files) (*Survey, error) {
	report := newReport(b.given, files)
	t := &trial{Base: b, submission: b.admit(files), refused: map[place]change{}}
	var err error
	if t.built, err = b.buildModules(ctx, t.submission.files, b.targets(t.submission.files)); err != nil {
		return nil, err
	}
	defer t.built.Close()
	t.judgeBuild(t.built, ruleBuild)
	if err := t.examine(ctx); err != nil {
		return nil, err
	}
	results := t.results()
	if err := t.runTests(ctx, results); err != nil {
		return nil, err
	}
	t.fill(report, results)
	return t.survey(report, results), nil
}

func (t *trial) judgeBuild(build *Build, rule string) {
	for _, s := range build.steps {
		if s.artifact == nil || rule == ruleTests && t.built.byName[s.name] != nil {
			continue
		}
		for _, m := range s.artifact.messages {
			if m.IsError() {
				at := verdict.Position{File: m.File, Line: m.Line, Column: m.Column}
				t.faults = append(t.faults, fault{rule: rule, at: at, reason: m.Text, undecided: s.artifact.limit != ""})
			}
		}
		if strays := s.artifact.strays; len(strays) > 0 && t.isChanged(s.name) {
			t.faults = append(t.faults, fault{
				rule: ruleWrites, at: verdict.Position{File: s.file, Line: 1}, cure: "remove the code that runs while it is compiled",
				reason: fmt.Sprintf("%s wrote %s while it was compiled", s.name, strings.Join(strays[:min(len(strays), 5)], ", ")),
			})
		}
	}
	t.passed = append(t.passed, rule)
}

// isChanged reports whether a module of the submission, or anything that it imports, is not the base's.
func (t *trial) isChanged(module string) bool {
	was, now := t.build.byName[module], t.built.byName[module]
	return now.isBuilt() && (was == nil || was.artifact != now.artifact)
}

// examine replays and reads what was built, and holds it to the base.
func (t *trial) examine(ctx context.Context) error {
	t.passed = append(t.passed, ruleSources, ruleWrites)
	changed := slices.DeleteFunc(t.built.builtModules(), func(name string) bool { return !t.isChanged(name) })
	t.say("replaying in the kernel")
	rejection, err := t.replay(ctx, t.built, changed)
	if rejection != nil {
		t.faults = append(t.faults, *rejection)
	}
	if err != nil || rejection != nil {
		return err
	}
	t.passed = append(t.passed, ruleKernel)
	t.say("reading the submission")
	var unreadable *unreadableError
	if t.now, err = t.inspect(ctx, t.built); errors.As(err, &unreadable) {
		t.faults = append(t.faults, fault{rule: ruleFrozen, reason: err.Error(), undecided: unreadable.limit != ""})
		return nil
	} else if err != nil {
		return err
	}
	was, err := t.reference(ctx)
	if err != nil {
		return err
	}
	t.holdTo(was)
	t.passed = append(t.passed, ruleFrozen)
	return nil
}

// reference is the base's environment. A joint claim joins it, stated where the submission has no say.
func (t *trial) reference(ctx context.Context) (*environment, error) {
	if t.joint == nil {
		return t.env, nil
	}
	files := t.Files()
	if err := files.SetSlot(t.Joint().Proof, "  sorry"); err != nil {
		return nil, err
	}
	t.stateJoint(files, t.joint)
	build, err := t.buildModules(ctx, files, t.targets(files))
	if err != nil {
		return nil, err
	}
	defer build.Close()
	if !build.OK() {
		return nil, fmt.Errorf("the joint claim cannot be stated in the base: %v", build.Errors())
	}
	return t.inspect(ctx, build)
}

func (t *trial) holdTo(was *environment) {
	holes := map[place]freedom{}
	for _, o := range t.obligations {
		holes[o.constant.place()] = atSorries
		if o.Kind != Definition || t.vero != nil || o.constant.isAllHole() {
			holes[o.constant.place()] = free
		}
	}
	for _, c := range changesBetween(was, t.now, holes, t.isChanged) {
		if _, isHole := holes[c.was.place()]; isHole {
			t.refused[c.was.place()] = c
		} else {
			t.object(c.at(), shownName(c.was.Name)+" "+c.reason, restoreCure)
		}
	}
	for _, c := range t.impostors(t.now) {
		t.object(c.position(), shownName(c.Name)+" takes the place of other compiled code", "remove it")
	}
	for _, u := range t.now.units {
		if before := was.byModule[u.Module]; !slices.Contains(u.Imports, "Init") && (before == nil || slices.Contains(before.Imports, "Init")) {
			t.object(verdict.Position{File: u.file, Line: 1}, u.Module+" is a prelude, which may redefine what the kernel takes for granted", "remove `prelude`")
		}
	}
	for _, c := range was.constants() {
		if now := t.now.counterpart(c); now != nil && c.Kind == "theorem" && c.isWritten() && t.isChanged(c.unit.Module) && !c.hasHole() {
			t.keepProved(c, now)
		}
	}
}

const restoreCure = "restore it, and remove any notation, instance or import that changes its meaning"

func (c change) at() verdict.Position {
	if c.now != nil && len(c.now.Place) > 0 {
		return c.now.position()
	}
	return c.was.position()
}

// keepProved objects if a theorem that the base had proved now rests on more.
func (t *trial) keepProved(was, now *constant) {
	before := was.axioms()
	for _, a := range now.axioms() {
		if !t.permits(a) && !slices.Contains(before, a) {
			t.object(now.position(), shownName(now.Name)+" was proved in the base, and now rests on "+shownName(a.name), "restore its proof")
			return
		}
	}
}

func (b *Base) permits(a axiom) bool { return a.isStandard() || b.trusted[a] }

func (t *trial) object(at verdict.Position, reason, cure string) {
	t.faults = append(t.faults, fault{rule: ruleFrozen, at: at, reason: reason, cure: cure})
}

// runTests builds a Vero project's tests, once its code is whole. In any other project they are among the modules.
func (t *trial) runTests(ctx context.Context, results []result) error {
	if t.vero == nil || t.mode != CodeProof || !exists(t.built.sources()+"/"+t.vero.Files.Test) {
		return nil
	}
	if slices.ContainsFunc(results, func(r result) bool { return r.Kind == Definition && r.claim.Status != verdict.Proven }) {
		t.submission.notes = append(t.submission.notes, "the tests were not built, since some code is not filled")
		return nil
	}
	tests, err := t.buildModules(ctx, t.submission.files, []string{moduleOf(t.vero.Files.Test)})
	if err != nil {
		return err
	}
	defer tests.Close()
	if len(tests.steps) == 0 {
		t.submission.notes = append(t.submission.notes, "the tests were not built, since "+t.vero.Files.Test+" is in no library of the lakefile")
		return nil
	}
	t.judgeBuild(tests, ruleTests)
	return nil
}
