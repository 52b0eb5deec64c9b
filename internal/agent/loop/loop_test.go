package loop_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"proofmark/internal/agent/loop"
	"proofmark/internal/agent/model"
	"proofmark/internal/core/verdict"
)

// guessing is a work whose candidates are their own merit, in hundredths. It notes what each turn starts from.
type guessing struct{ turns []string }

func (g *guessing) Ask(_ context.Context, turn loop.Turn[int]) ([]model.Message, error) {
	from := map[bool]string{true: "afresh", false: "nothing"}[turn.Afresh]
	if turn.Repair != nil {
		from = strconv.Itoa(turn.Repair.Candidate)
	}
	g.turns = append(g.turns, from)
	return []model.Message{{Role: "user", Content: strings.Repeat("word ", 60)}}, nil
}

func (g *guessing) Read(reply string, _ loop.Turn[int]) (int, string, error) {
	guess, err := strconv.Atoi(reply)
	return guess, reply, err
}

func (g *guessing) Judge(_ context.Context, guess int) (loop.Judgement, error) {
	if guess == 100 {
		return loop.Judgement{Status: verdict.Verified, Merit: 1, Ends: verdict.StopAccepted}, nil
	}
	return loop.Judgement{Status: verdict.Failed, Merit: float64(guess) / 100}, nil
}

// scripted uses every token that it is allowed.
type scripted struct{ replies []string }

func (s *scripted) Complete(_ context.Context, request model.Request) (model.Reply, error) {
	reply := model.Reply{Text: s.replies[0], Usage: &model.Usage{Prompt: 70, Completion: request.MaxTokens}}
	switch s.replies = s.replies[1:]; reply.Text {
	case "cut":
		return model.Reply{}, model.ErrCut
	case "retired":
		return model.Reply{}, &model.UnavailableError{Model: request.Model}
	default:
		return reply, nil
	}
}

func play(replies []string, limits loop.Limits, tiers ...model.Tier) (*loop.Loop[int], *guessing, error) {
	work := &guessing{}
	limits.Attempts = len(replies)
	l := &loop.Loop[int]{Work: work, Budget: loop.NewBudget(limits), Models: &model.Models{Provider: &scripted{replies}, Tiers: tiers, MaxTokens: 1000}}
	return l, work, l.Run(context.Background())
}

func TestWhatEachTurnStartsFrom(t *testing.T) {
	for replies, want := range map[string]string{
		"10 20 30 100":         "nothing 10 20 30; a b c c; accepted",
		"50 51 40 10 20 100":   "nothing 50 51 afresh 10 20; a b c c c c; accepted",
		"50 40 60 30 100":      "nothing 50 40 60 30; a b c c c; accepted",
		"50 50 prose 50 100":   "nothing 50 50 afresh afresh; a b c c c; accepted",
		"cut 10 cut cut 20":    "nothing nothing 10 10 10; a a b b b; attempts",
		"10 20 retired 30 100": "nothing 10 20 20 30; a b c b b; accepted",

		"retired retired retired 100": "nothing nothing nothing; a b c; provider",
	} {
		l, work, err := play(strings.Fields(replies), loop.Limits{}, model.Tier{ID: "a"}, model.Tier{ID: "b"}, model.Tier{ID: "c"})
		var asked []string
		for _, attempt := range l.Attempts {
			asked = append(asked, attempt.Model)
		}
		if got := fmt.Sprintf("%s; %s; %s", strings.Join(work.turns, " "), strings.Join(asked, " "), l.Stopped); got != want || err != nil {
			t.Errorf("%s: got %s and %v, want %s", replies, got, err, want)
		}
	}
}

func TestNothingIsAskedThatThereIsNoTimeToJudge(t *testing.T) {
	l := &loop.Loop[int]{Work: &guessing{}, Budget: loop.NewBudget(loop.Limits{})}
	l.Budget.Reserve = l.Budget.Time + 1
	if err := l.Run(t.Context()); err != nil || l.Stopped != verdict.StopTime || len(l.Attempts) > 0 {
		t.Errorf("%d attempts stopped for %s, with %v", len(l.Attempts), l.Stopped, err)
	}
}

func TestALaterTaskKeepsClearOfARetiredTier(t *testing.T) {
	l, _, err := play([]string{"retired", "100"}, loop.Limits{}, model.Tier{ID: "a"}, model.Tier{ID: "b"}, model.Tier{ID: "c"})
	if easy, hard := l.Route.For(verdict.Complexity{}, 3), l.Route.For(verdict.Complexity{Score: 99}, 3); err != nil || easy.Tier != 1 || hard.Tier != 2 {
		t.Errorf("the tiers are %d and %d, with %v", easy.Tier, hard.Tier, err)
	}
}

func TestTheCostNeverPassesItsLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.Float64Range(0, 0.05).Draw(t, "limit")
		price := func(name string) model.Tier {
			return model.Tier{ID: name, Price: &model.Price{Input: rapid.Float64Range(0, 20).Draw(t, "in"), Output: rapid.Float64Range(0, 20).Draw(t, "out")}}
		}
		l, _, err := play(strings.Fields("1 2 3 4 5 6 7 8"), loop.Limits{Cost: &limit}, price("a"), price("b"))
		if spent := *l.Budget.Spent.Cost; err != nil || spent > limit || l.Stopped != verdict.StopCost && len(l.Attempts) != 8 {
			t.Fatal(errors.Join(err, fmt.Errorf("%d attempts cost %g, and stopped for %s", len(l.Attempts), spent, l.Stopped)))
		}
	})
}
