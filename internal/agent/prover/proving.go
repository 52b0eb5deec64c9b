package prover

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"proofmark/internal/agent/loop"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lean"
	"proofmark/internal/lean/draft"
)

const (
	// maxVisits is how often a goal is taken up. It is taken up again only if there is something new to prove it from.
	maxVisits = 2
	// maxLemmaGains is how many replies in a row may count as gains for lemmas alone, since lemmas are endless.
	maxLemmaGains = 3
)

// proving is the loop's work on one group of goals. Its candidates are the pieces of a reply.
type proving struct {
	*run
	goals []string // by the names of their holes
	plan  plan
	// objections has, by hole, what Lean said of the last proof. It outlasts a fresh start.
	objections map[string][]string
	isStalled  bool // a reply for these goals has settled none
	lemmaGains int  // since a goal was last done

	reader   reader // as of the last request
	most     int    // goals in one request
	isUnread bool   // the last request gave no whole reply
}

func (r *run) writeCode(ctx context.Context) {
	r.workThrough(ctx, "code", func(_ *view, g *goal) bool { return g.isCode() })
}

func (r *run) writeProofs(ctx context.Context) {
	r.workThrough(ctx, "proofs", func(v *view, g *goal) bool { return !g.isCode() && !v.lacksCode(g) && !r.isHopeless(g.Hole) })
}

// isHopeless holds for a theorem that seems false, where there is neither a route to disprove it nor code to swap.
func (r *run) isHopeless(hole draft.Hole) bool {
	_, isSuspect := r.suspect[hole.Obligation]
	return isSuspect && hole.Kind == lean.Theorem && r.draft.Base().Mode() == lean.Proof
}

// workThrough gives every goal a first visit before any has a second.
func (r *run) workThrough(ctx context.Context, what string, isWanted func(*view, *goal) bool) {
	visits, leftAt := map[string]int{}, map[string]string{}
	for r.stopped == "" && !r.isOver(ctx) {
		v := r.view()
		waiting := filter(v.goals, func(g *goal) bool { return !g.Done && isWanted(v, g) && visits[g.Name] < maxVisits })
		if waiting = preferring(waiting, func(g *goal) bool { return visits[g.Name] == 0 }); len(waiting) > 0 && visits[waiting[0].Name] > 0 {
			waiting = filter(waiting, func(g *goal) bool { return leftAt[g.Name] != v.footing(g) })
		}
		if len(waiting) == 0 {
			return
		}
		group := groupOf(waiting)
		work := &proving{run: r, goals: namesOf(group), objections: map[string][]string{}, isStalled: visits[group[0].Name] > 0, most: maxGroup}
		r.tell("asking for the %s of %s", what, listed(work.goals))
		r.route = r.route.For(complexityOf(group), len(r.Models.Tiers))
		work.carryOn(ctx, what)
		v = r.view()
		for _, g := range v.open(work.goals) {
			visits[g.Name], leftAt[g.Name] = visits[g.Name]+1, v.footing(g)
		}
	}
}

// carryOn runs one loop for each gain, so that only replies that gain nothing count against the limit, or raise the tier.
func (p *proving) carryOn(ctx context.Context, what string) {
	for len(p.view().open(p.goals)) > 0 && !p.isOver(ctx) {
		p.budget.Reserve = p.draft.Pace()
		l := &loop.Loop[[]*piece]{Name: what, Work: p, Models: p.Models, Budget: p.budget, Events: p.Events, Route: p.route, Attempts: p.attempts}
		err := l.Run(ctx)
		p.attempts, p.route, p.fault = l.Attempts, l.Route, errors.Join(p.fault, err)
		if l.Stopped != verdict.StopAccepted {
			if l.Stopped != verdict.StopAttempts {
				p.stopped, p.reason = l.Stopped, l.Reason
			}
			return
		}
		p.route.Why = "its last reply gained ground"
	}
}

func (p *proving) Read(reply string, _ loop.Turn[[]*piece]) ([]*piece, string, error) {
	p.isUnread = false
	pieces, err := p.reader.read(reply)
	var key strings.Builder
	for _, each := range pieces {
		fmt.Fprintln(&key, each.name, each.specs, each.helpers, each.text)
	}
	return pieces, verdict.Digest(key.String()), err
}

func (p *proving) Judge(ctx context.Context, pieces []*piece) (loop.Judgement, error) {
	before := p.reader.view
	if err := before.checkHelpers(pieces); err != nil {
		return loop.Judgement{}, err
	}
	whole, batch := p.plan.with(pieces)
	s := before.submissionOf(batch, p.reader.site, func(holes []string) string { return before.namespaceAt(p.draft.Site(holes)) })
	outcome, err := p.apply(ctx, s.Edit)
	if err != nil {
		return loop.Judgement{}, err
	}
	p.plan = whole.after(batch, s, outcome)
	for _, each := range filter(p.plan, func(each *piece) bool { return each.hole != nil }) {
		p.objections[each.hole.Obligation] = each.reasons
	}
	p.followUp(ctx, s.users, outcome)
	after := p.view()
	p.plan = filter(p.plan, func(each *piece) bool {
		return each.hole == nil || each.hole.Done || !after.isDone(each.hole.Obligation)
	})
	return p.judgementOf(before, after, outcome), nil
}

// checkHelpers keeps code from changing through a helper alone, which the report would not list as a swap.
func (v *view) checkHelpers(pieces []*piece) error {
	carriers := v.carriersOf(pieces)
	for _, helper := range filter(pieces, func(each *piece) bool { return each.isLemma() && !each.isTheorem && carriers[each] == nil }) {
		for _, g := range filter(v.goals, (*goal).isCode) {
			if slices.ContainsFunc(g.reach, func(e *entry) bool { return e.isAdded && endsWith(e.full, helper.name) }) {
				return fmt.Errorf("%s is a part of %s; to change it, write %[2]s again too, with any helpers between them", helper.name, g.Name)
			}
		}
	}
	return nil
}

// apply ends the run on an error that no other reply could get round.
func (p *proving) apply(ctx context.Context, edit draft.Edit) (draft.Outcome, error) {
	outcome, err := p.draft.Apply(ctx, edit)
	if isOfFolder(err) && ctx.Err() == nil {
		p.fault, err = err, loop.Halted(verdict.StopInterrupted, err)
	}
	return outcome, err
}

func isOfFolder(err error) bool {
	_, isEdited := errors.AsType[*draft.EditedError](err)
	_, isOfDisk := errors.AsType[*fs.PathError](err)
	return isEdited || isOfDisk
}

// followUp gives the tactics another go at the goals that have new lemmas or new code.
func (p *proving) followUp(ctx context.Context, users []string, outcome draft.Outcome) {
	v := p.view()
	var again []string
	for _, g := range filter(v.goals, func(g *goal) bool { return !g.Done && !g.isCode() && !v.lacksCode(g) }) {
		isSwapped := slices.ContainsFunc(g.reach, func(e *entry) bool { return slices.Contains(outcome.Swapped, e.full) })
		if isSwapped {
			delete(p.stuck, g.Obligation)
			delete(p.suspect, g.Obligation)
		}
		if isSwapped || len(outcome.Lemmas) > 0 && slices.Contains(users, g.Name) {
			again = append(again, g.Obligation)
		}
	}
	if !p.reader.asked[0].isCode() { // else a full round is next
		p.retryTactics(ctx, again)
	}
}

// judgementOf gives a reply that gained something the status of the whole draft.
func (p *proving) judgementOf(before, after *view, outcome draft.Outcome) loop.Judgement {
	var closed, defective, parts []string
	for i, g := range after.goals {
		switch {
		case !g.Done || before.goals[i].Done || g.isCode():
		case lean.HasWord(g.Text, "sorry"): // another route settled it
			defective = append(defective, g.Obligation)
		default:
			closed = append(closed, g.Obligation)
		}
	}
	say := func(verb string, names []string) {
		if len(names) > 0 {
			parts = append(parts, verb+" "+listed(names))
		}
	}
	say("closed", closed)
	say("showed a defect at", defective)
	say("filled", outcome.Filled)
	say("swapped", outcome.Swapped)
	say("added", outcome.Lemmas)
	settled := len(closed) + len(defective)
	judgement := loop.Judgement{Status: verdict.Failed}
	switch isDone := settled+len(outcome.Filled) > 0; {
	case isDone:
		judgement.Status, judgement.Ends, p.lemmaGains = p.draft.Report().Status, verdict.StopAccepted, 0
	case len(parts) > 0:
		if judgement.Status, p.lemmaGains = p.draft.Report().Status, p.lemmaGains+1; p.lemmaGains <= maxLemmaGains {
			judgement.Ends = verdict.StopAccepted
		}
	}
	p.isStalled = p.isStalled || settled == 0
	for _, refusal := range outcome.Refusals {
		judgement.Objections = append(judgement.Objections, verdict.Objection{Problem: clipped(refusal.Reasons[0], reasonRoom), Where: refusal.Name})
	}
	if len(outcome.Refusals) > 0 {
		first, _, _ := strings.Cut(outcome.Refusals[0].Reasons[0], "\n")
		refused := fmt.Sprintf("refused %s (%s)", outcome.Refusals[0].Name, clipped(first, 200))
		if more := len(outcome.Refusals) - 1; more > 0 {
			refused += fmt.Sprintf(" and %d more", more)
		}
		parts = append(parts, refused)
	}
	if judgement.Reason = strings.Join(parts, "; "); len(parts) == 0 {
		judgement.Reason = "it changes nothing"
	}
	return judgement
}

func listed(names []string) string {
	if len(names) > maxGroup {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxGroup], ", "), len(names)-maxGroup)
	}
	return strings.Join(names, ", ")
}
