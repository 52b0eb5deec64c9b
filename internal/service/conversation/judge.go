package conversation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang/languages"
	"proofmark/internal/project"
	"proofmark/internal/project/git"
	"proofmark/internal/project/static"
)

// The time that a whole judgement gets, and that its tests get. An agent must wait longer than these.
const (
	EditTime  = 2 * time.Minute
	StopTime  = 8 * time.Minute
	editTests = 10 * time.Second
	stopTests = 30 * time.Second
)

// maxRepeats is how often a stop is refused to an agent that changes nothing in answer.
const maxRepeats = 3

func (t *turn) judge(w *watched, now map[string]string, limit time.Duration, haste verdict.Haste) (*verdict.Report, error) {
	ctx, cancel := context.WithTimeout(t.ctx, limit)
	defer cancel()
	allowed := slices.Concat(t.Allowed, w.stillTheirs(now))
	report, err := t.Judge(ctx, Change{Folder: w.Folder, Base: w.Base, Amended: w.overwritten(now), Allow: allowed, Haste: haste, IsBrief: limit == EditTime})
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return nil, fmt.Errorf("the change took more than %s to judge; run `proofmark diff %.12s`", limit, w.Base)
	}
	return report, err
}

// edited goes by what has changed on the disk, which needs no tool's own account of an edit.
func (t *turn) edited() (Reply, error) {
	var said message
	for _, w := range t.Projects {
		w.Idle = ""
		now, err := t.digests(w)
		if err != nil {
			return Reply{}, t.once(err)
		}
		files := slices.DeleteFunc(differing(w.Seen, now), func(file string) bool { return now[file] == "" })
		if w.Seen = now; !slices.ContainsFunc(files, isSource) {
			continue
		}
		report, err := t.judge(w, now, EditTime, verdict.Haste{OnlyFiles: files, TestSeconds: editTests.Seconds()})
		if err != nil {
			return Reply{}, t.once(err)
		}
		said.add(report, func(claim verdict.Claim) bool {
			weight := weigh(report, claim)
			return weight == broken || weight >= doubtful && t.isNew(Edited, claim.File, claim.Subject, claim.Reason, claim.Cause)
		})
	}
	return Reply{ToAgent: said.afterEdit(), IsFailure: said.has[broken]}, nil
}

func isSource(file string) bool { return languages.Known(file) != nil }

// once keeps one cause from being reported after every edit.
func (t *turn) once(err error) error {
	if t.isNew(err) {
		return err
	}
	return nil
}

func (t *turn) stopping() (Reply, error) {
	if len(t.Projects) == 0 {
		return Reply{}, t.once(cmp.Or(errors.Join(t.unwatched...), errors.New("the agent names no folder that it works in")))
	}
	var said, aside message
	var progress []any
	var failures []error
	judged := map[*watched]map[string]string{}
	for _, w := range t.Projects {
		now, err := t.digests(w)
		head, _ := git.Head(t.ctx, w.Root)
		if err == nil {
			w.Idle, w.Left = head, now
		}
		if progress = append(progress, head, now); err == nil && w.needsJudging(now) {
			err = t.judgeAtStop(w, now, &said, &aside)
		}
		if err != nil {
			failures = append(failures, err)
		} else {
			judged[w] = now
		}
	}
	if reply, isRefused := t.refuse(&said, verdict.Digest(fmt.Sprint(progress))); isRefused {
		return reply, nil
	}
	reply := Reply{ToUser: cmp.Or(said.givenUp(t.Blocks), aside.unchecked())}
	t.Blocks, t.Repeats = 0, 0
	for w, now := range judged {
		w.Seen, w.Settled = now, now
	}
	if reply.ToUser == "" {
		return reply, errors.Join(failures...)
	}
	return reply, nil
}

// needsJudging includes a work tree that is as it was, if the user has since added a spec or a test and the agent has taken it away.
func (w *watched) needsJudging(now map[string]string) bool {
	isUndone := len(w.overwritten(now)) > 0 && !maps.Equal(now, w.Prompted)
	return isUndone || len(now) > 0 && !maps.Equal(now, w.Settled)
}

func (t *turn) judgeAtStop(w *watched, now map[string]string, said, aside *message) error {
	if _, err := project.Open(w.Folder); err != nil && w.HadSettings {
		said.addProblem(err.Error())
		return nil
	}
	report, err := t.judge(w, now, StopTime, verdict.Haste{TestSeconds: stopTests.Seconds()})
	if err != nil {
		return err
	}
	said.add(report, func(claim verdict.Claim) bool {
		weight := weigh(report, claim)
		return weight > doubtful || weight == doubtful && t.isNew(Stopping, claim.File, claim.Subject, claim.Reason, claim.Cause)
	})
	if said.isEmpty() {
		aside.add(report, func(claim verdict.Claim) bool {
			return weigh(report, claim) == unchecked && t.isNew(Stopping, claim.File, claim.Subject, claim.Kind)
		})
		for _, note := range report.Notes {
			if static.IsCaution(note) && t.isNew(note) {
				aside.addNote(note)
			}
		}
	}
	return nil
}

// refuse decides whether the agent must go on, and counts that.
func (t *turn) refuse(said *message, progress string) (Reply, bool) {
	if progress != t.Blocked {
		t.Repeats = 0
	}
	if said.isEmpty() || t.Blocks >= t.MaxBlocks || t.Repeats >= maxRepeats {
		return Reply{}, false
	}
	t.Blocks, t.Repeats, t.Blocked = t.Blocks+1, t.Repeats+1, progress
	for _, w := range t.Projects {
		w.Idle = ""
	}
	return Reply{ToAgent: said.atStop(), IsFailure: said.isBlocking()}, true
}
