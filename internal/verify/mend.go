package verify

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// Repair is a new version of one of the candidate's files.
type Repair struct {
	File    string // the Path of one of the candidate's sources, never one that the spec imports too
	Content string // the file's whole new bytes
	Line    int    // of the first edit
	Kind    string // in words, such as "operator"
}

// Mending is one search for a repair that needs no model.
type Mending struct {
	Request               // as for Check; Earlier has the known counterexamples
	Within  time.Duration // for the search, including the time that Judge takes
	// MayEdit may be nil.
	MayEdit func(file string) bool
	// Judge verifies in full. If it refuses, broke has its counterexamples, which then filter later edits.
	Judge func(Repair) (isAccepted bool, broke []verdict.Witness, err error)
}

// Mended says how the search went. Only Judge knows whether it succeeded.
type Mended struct {
	Tried, Judged int
	Suspects      []verdict.Position // a few lines, the most suspicious first
}

// errMended ends the search from any depth.
var errMended = errors.New("a repair was accepted")

// mender tries the edits of one candidate in one worker. It only proposes, so that worker need not be clean.
type mender struct {
	*session
	Mended
	judge    func(Repair) (bool, []verdict.Witness, error)
	judgeErr error
	offered  map[Repair]bool
	patience time.Duration // for a version to load

	grounds []*ground
	pool    []*probe // for each ground in turn, the smallest first
	panel   []*probe // the part of the pool by which edits are compared
	lessons []*probe // that have stopped an edit which passed the panel
}

// Mend looks for small edits that make a candidate meet its spec, and hands each to Judge until that accepts one.
// It does nothing without a spec, if either side does not load, or if the candidate breaks the invariants.
func Mend(ctx context.Context, m Mending) (Mended, error) {
	if m.Spec == "" {
		return Mended{}, nil
	}
	limited, cancel := context.WithTimeout(ctx, m.Within)
	defer cancel()
	r := &mender{judge: m.Judge, offered: map[Repair]bool{}}
	switch err := r.mend(limited, m); {
	case errors.Is(err, errMended):
		return r.Mended, nil
	case r.judgeErr != nil:
		return r.Mended, r.judgeErr
	case ctx.Err() != nil:
		return r.Mended, ctx.Err()
	case err == nil || limited.Err() != nil || errors.Is(err, lang.ErrBudget) || r.session != nil && r.asUndecided(err) != nil:
		return r.Mended, nil
	default:
		return r.Mended, err
	}
}

func (m *mender) mend(ctx context.Context, mending Mending) error {
	workspace, err := openWorkspace(ctx, mending.Request)
	if err != nil {
		return err
	}
	defer workspace.Close()
	m.session = newSession(ctx, mending.Request, workspace)
	m.clock = lang.NewClock(mending.Within)
	defer m.close()

	if claim, err := m.invariantsClaim(); err != nil || claim != nil && claim.Status == verdict.Failed {
		return err
	}
	began := time.Now()
	if problem, err := m.loadSpec(true); problem != nil || err != nil {
		return err
	}
	if err := m.loadCandidate(); m.unusable != nil || err != nil {
		return err
	}
	m.patience = time.Second + 3*time.Since(began)
	m.searching.candidate.KeepsHistory = false

	drafts := slices.DeleteFunc(m.candidate.Drafts(), func(d lang.Draft) bool { return mending.MayEdit != nil && !mending.MayEdit(d.File()) })
	if len(drafts) == 0 {
		return nil
	}
	if err := m.gatherProbes(); err != nil {
		return err
	}
	first, err := m.open(nil, nil, drafts)
	if first == nil || err != nil {
		return err
	}
	m.Suspects = first.suspects
	return m.explore(first)
}

// offer hands the judge a version that passes every probe. It returns those that the judge broke it with.
func (m *mender) offer(s *stage, o *option) ([]*probe, error) {
	draft, err := o.draft.With(o.Tweak)
	if draft == nil || err != nil {
		return nil, err
	}
	repair := Repair{File: draft.File(), Content: draft.Content()}
	if m.offered[repair] {
		return nil, nil
	}
	m.offered[repair] = true
	repair.Line, repair.Kind = describeEdits(append(slices.Clip(s.edits), o.Tweak))
	if err := m.ctx.Err(); err != nil {
		return nil, err
	}
	m.Judged++
	isAccepted, broke, err := m.judge(repair)
	if m.judgeErr = err; err != nil {
		return nil, err
	}
	if isAccepted {
		return nil, errMended
	}
	return m.learn(broke)
}

func describeEdits(edits []lang.Tweak) (line int, kind string) {
	var kinds []string
	line = edits[0].Line
	for _, edit := range edits {
		line, kinds = min(line, edit.Line), appendNew(kinds, edit.Kind)
	}
	return line, strings.Join(kinds, " and ")
}
