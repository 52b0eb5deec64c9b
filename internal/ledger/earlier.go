package ledger

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"proofmark/internal/core/verdict"
)

// A run stores the counterexamples that it started from, so these bound an entry's size too.
const (
	maxEarlier             = 10_000
	maxEarlierPerStatement = 100
	maxEarlierBytes        = 256 << 10
)

type datedWitness struct {
	verdict.Witness
	position int64
}

// Earlier returns the distinct counterexamples, newest first, of the runs that had this candidate or
// this spec. The paths are the project's, or as typed for a file outside it.
func (l *Ledger) Earlier(ctx context.Context, candidate, spec string) (witnesses []verdict.Witness, err error) {
	err = l.read(ctx, func(tx *transaction) error {
		witnesses, err = tx.earlier(candidate, spec)
		return err
	})
	if errors.Is(err, errAbsent) {
		return nil, nil
	}
	return witnesses, err
}

func (t *transaction) earlier(candidate, spec string) ([]verdict.Witness, error) {
	ofCandidate, err := t.newestCounterexamples(roleAndPath(verdict.RoleCandidate, candidate))
	if err != nil {
		return nil, err
	}
	ofSpec, err := t.newestCounterexamples(roleAndPath(verdict.RoleSpec, spec))
	if err != nil {
		return nil, err
	}
	all := slices.Concat(ofCandidate, ofSpec)
	slices.SortStableFunc(all, func(a, b datedWitness) int { return cmp.Compare(b.position, a.position) })

	witnesses := make([]verdict.Witness, len(all))
	for i, dated := range all {
		witnesses[i] = dated.Witness
	}
	return Bounded(witnesses), nil
}

// Bounded returns the first distinct counterexamples, as many as a run may start from.
func Bounded(all []verdict.Witness) (chosen []verdict.Witness) {
	taken, room := map[string][]string{}, maxEarlierBytes
	for _, witness := range all {
		others, arguments := taken[witness.Statement], string(witness.Arguments)
		if len(chosen) < maxEarlier && len(others) < maxEarlierPerStatement && len(arguments) <= room && !slices.Contains(others, arguments) {
			taken[witness.Statement], room = append(others, arguments), room-len(arguments)
			chosen = append(chosen, witness)
		}
	}
	return chosen
}

// newestCounterexamples hops from one statement to the next in the index, so it never reads the old ones.
func (t *transaction) newestCounterexamples(file string) ([]datedWitness, error) {
	var newest []datedWitness
	var next datedWitness
	for {
		previous := next.Statement
		found, err := t.query("SELECT statement FROM counterexamples WHERE file = $1 AND statement > $2 ORDER BY statement LIMIT 1",
			t.key(file), t.key(previous)).first(&next.Statement)
		if err != nil || !found {
			return newest, err
		}
		if next.Statement <= previous { // an index out of order must not hang every check
			return nil, damaged()
		}
		err = t.query(`SELECT position, arguments FROM counterexamples WHERE file = $1 AND statement = $2 AND position > 0
			ORDER BY position DESC, sha256 DESC LIMIT $3`, t.key(file), t.key(next.Statement), maxEarlierPerStatement).each(func() (bool, error) {
			newest = append(newest, next)
			return true, nil
		}, &next.position, &next.Arguments)
		if err != nil {
			return nil, err
		}
	}
}
