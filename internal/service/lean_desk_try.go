package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"proofmark/internal/lean/session"
)

const (
	maxTactics   = 16
	usualTryTime = 10 * time.Second
)

// LeanTrial is some scripts to try at the first hole of a place.
type LeanTrial struct {
	LeanPlace
	Tactics []string `json:"tactics"`
	Timeout Duration `json:"timeout"` // of each
}

// LeanAttempt is what one script did. It is no evidence.
type LeanAttempt struct {
	Closed bool     `json:"closed"`
	Goals  []string `json:"goals,omitempty"`
	Error  string   `json:"error,omitempty"`
}

// LeanAttempts are in the order of the scripts.
type LeanAttempts struct {
	Hole     LeanHole      `json:"hole"`
	Attempts []LeanAttempt `json:"attempts"`
}

// Try changes no file.
func (l *LeanDesk) Try(ctx context.Context, trial LeanTrial) (answer LeanAttempts, err error) {
	limit, err := limitOf("timeout", trial.Timeout, usualTryTime, cmp.Or(l.desk.MaxBudget, DefaultMaxBudget))
	switch {
	case err != nil:
		return answer, err
	case len(trial.Tactics) == 0 || len(trial.Tactics) > maxTactics || slices.ContainsFunc(trial.Tactics, func(t string) bool { return strings.TrimSpace(t) == "" }):
		return answer, fieldError("tactics", "send from 1 to %d scripts, none of them empty", maxTactics)
	case trial.Line == 0 && trial.Declaration == "":
		return answer, fieldError("line", "it is missing; give the line of a sorry, or name its declaration")
	}
	err = l.withPlace(ctx, trial.LeanPlace, func(ctx context.Context, s *session.Session, file *loadedFile) error {
		holes := file.holesAt(trial.LeanPlace)
		if len(holes) == 0 {
			return file.noHoleAt(trial.LeanPlace)
		}
		first := holes[0]
		holes = slices.DeleteFunc(holes, func(h session.Hole) bool { return h.Line != first.Line || h.Column != first.Column })
		answer.Hole = shownHole(first, answerRoom/4)
		for i, script := range trial.Tactics {
			if trial.Say != nil {
				trial.Say(fmt.Sprintf("trying script %d of %d", i+1, len(trial.Tactics)))
			}
			attempt, err := tryOnEach(ctx, s, holes, script, limit, answerRoom/len(trial.Tactics))
			if err != nil {
				return err
			}
			answer.Attempts = append(answer.Attempts, attempt)
		}
		return nil
	})
	return answer, err
}

// tryOnEach allows for a sorry that stands for several goals, as after `<;>`.
func tryOnEach(ctx context.Context, s *session.Session, holes []session.Hole, script string, limit time.Duration, room int) (LeanAttempt, error) {
	var left []string
	for _, hole := range holes {
		tried, err := s.Try(ctx, hole.ID, []string{script}, limit)
		if err != nil {
			return LeanAttempt{}, err
		}
		if tried[0].Error != "" {
			return LeanAttempt{Error: shorten(tried[0].Error, room)}, nil
		}
		left = append(left, tried[0].Goals...)
	}
	return LeanAttempt{Closed: len(left) == 0, Goals: shortenGoals(left, room)}, nil
}
