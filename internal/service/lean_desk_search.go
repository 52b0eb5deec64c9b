package service

import (
	"cmp"
	"context"
	"strings"

	"proofmark/internal/lean/session"
)

const (
	usualLemmas = 20
	maxLemmas   = 100
)

// LeanQuery asks for the theorems that a file can cite.
type LeanQuery struct {
	LeanWork
	File  string `json:"file"`
	Query string `json:"query"`
	Limit int    `json:"limit"`
}

// LeanLemma is a theorem that a search found.
type LeanLemma struct {
	Name   string `json:"name"`
	Type   string `json:"type"`
	Module string `json:"module"`
}

// LeanLemmas has the project's own first.
type LeanLemmas struct {
	Lemmas []LeanLemma `json:"lemmas"`
	More   bool        `json:"more"`
}

// Search matches words against names, and against the constants that a statement mentions.
func (l *LeanDesk) Search(ctx context.Context, query LeanQuery) (answer LeanLemmas, err error) {
	limit := cmp.Or(query.Limit, usualLemmas)
	switch {
	case limit < 1 || limit > maxLemmas:
		return answer, fieldError("limit", "it must be from 1 to %d; narrow the query to see others", maxLemmas)
	case strings.Trim(query.Query, " \t\n,()") == "" || len(query.Query) > 500:
		return answer, fieldError("query", "give a few parts of names, such as \"List.reverse append\"")
	}
	err = l.withPlace(ctx, LeanPlace{LeanWork: query.LeanWork, File: query.File}, func(ctx context.Context, s *session.Session, _ *loadedFile) error {
		found, err := s.Search(ctx, query.Query, limit+1)
		answer.Lemmas, answer.More = []LeanLemma{}, len(found) > limit
		found, _ = firstOf(limit, found)
		for _, lemma := range found {
			answer.Lemmas = append(answer.Lemmas, LeanLemma{lemma.Name, shorten(lemma.Type, answerRoom/len(found)), lemma.Module})
		}
		return err
	})
	return answer, err
}
