package prove

import (
	"math/big"
	"math/bits"
	"slices"

	"proofmark/internal/core/value"
	"proofmark/internal/prove/term"
)

// Equations are guessed by linear algebra: a column of values that earlier columns add up to, in every row.

const (
	prime          = 1<<61 - 1
	maxCoefficient = 1 << 12
	maxColumns     = 60
)

func times(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	_, rest := bits.Div64(high, low, prime)
	return rest
}

func inverse(a uint64) uint64 {
	return new(big.Int).ModInverse(new(big.Int).SetUint64(a), big.NewInt(prime)).Uint64()
}

// smallMultiple finds a small multiplier that makes all the residues small integers, and returns those.
func smallMultiple(residues []uint64) []value.Integer {
	for _, multiplier := range []uint64{1, 2, 3, 4, 5, 6, 8, 9, 10, 12, 24} {
		coefficients := term.Map(residues, func(residue uint64) value.Integer {
			n := int64(times(residue, multiplier))
			if n > prime/2 {
				n -= prime
			}
			return value.Small(n)
		})
		if !slices.ContainsFunc(coefficients, func(c value.Integer) bool { return c.Abs().Cmp(value.Small(maxCoefficient)) > 0 }) {
			return coefficients
		}
	}
	return nil
}

// dependencies returns sums that are zero in every row, one for each column from firstWanted on that earlier ones determine.
func (g *guesser) dependencies(columns []*term.Term, firstWanted int, rows []*term.Sample) []*term.Term {
	var table [][]uint64
	for _, row := range rows {
		cells, complete := make([]uint64, len(columns)), true
		for i := 0; i < len(columns) && complete; i++ {
			var n value.Integer
			n, complete = row.Value(columns[i])
			cells[i] = uint64(n.Mod(value.Small(int64(prime))).Int())
		}
		if complete {
			table = append(table, cells)
		}
	}
	type reduced struct {
		cells, mix []uint64 // the column after elimination, and which columns it is made of
		pivot      int
	}
	var basis []reduced
	var sums []*term.Term
	for i := range columns {
		column := reduced{cells: term.Map(table, func(cells []uint64) uint64 { return cells[i] }), mix: make([]uint64, len(columns))}
		column.mix[i] = 1
		for _, other := range basis {
			factor := prime - column.cells[other.pivot]
			for at, cell := range other.cells {
				column.cells[at] = (column.cells[at] + times(factor, cell)) % prime
			}
			for at, share := range other.mix {
				column.mix[at] = (column.mix[at] + times(factor, share)) % prime
			}
		}
		if column.pivot = slices.IndexFunc(column.cells, func(cell uint64) bool { return cell != 0 }); column.pivot >= 0 {
			scale := inverse(column.cells[column.pivot])
			normal := func(cell uint64) uint64 { return times(cell, scale) }
			basis = append(basis, reduced{term.Map(column.cells, normal), term.Map(column.mix, normal), column.pivot})
		} else if coefficients := smallMultiple(column.mix); coefficients != nil && i >= firstWanted && len(table) > len(basis)+1 {
			sums = append(sums, g.Linear(value.Integer{}, coefficients, term.Map(columns, g.Number)))
		}
	}
	return sums
}

// equations proposes the linear relations among a view's variables, and at a later stage the quadratic ones.
func (g *guesser) equations(v *view, extra ...*term.Term) {
	if len(v.variables) == 0 || g.effort.TimeLeft() <= 0 {
		return
	}
	constants := g.constants(v)
	given := slices.Concat([]*term.Term{g.One, g.k}, extra, constants)
	wanted := slices.Clone(v.variables)
	flags := slices.DeleteFunc(slices.Clone(v.variables), func(t *term.Term) bool { return !t.IsBool })
	if len(flags) > 0 {
		// A flag often says whether the loop has started, has passed some place, or has counted anything.
		given = append(given, g.Lt(g.Zero, g.k))
		for _, position := range g.positions() {
			given = append(given, g.Lt(position, g.k))
		}
		for _, x := range integers(v.variables) {
			given = append(given, g.Lt(g.Zero, x))
		}
	}
	if g.stage >= secondStage && len(v.variables) <= 3 {
		given, wanted = g.withProducts(given, wanted, constants)
	}
	if len(given)+len(wanted) > maxColumns {
		return
	}
	columns := slices.Concat(given, wanted)
	always := g.dependencies(columns, len(given), v.rows)
	for _, sum := range always {
		g.propose(v, g.Eq(sum, g.Zero))
	}
	conditions := []*term.Term{g.Lt(g.Zero, g.k)}
	for _, flag := range flags[:min(len(flags), 2)] {
		conditions = append(conditions, flag, g.Not(flag))
	}
	for _, condition := range conditions {
		rows := slices.DeleteFunc(slices.Clone(v.rows), func(row *term.Sample) bool { return !row.Holds(condition) })
		for _, sum := range g.dependencies(columns, len(given), rows) {
			if !slices.Contains(always, sum) && !slices.ContainsFunc(flags, func(flag *term.Term) bool {
				return condition != conditions[0] && slices.Contains(sum.Args, g.Number(flag)) || sum == g.Number(flag)
			}) {
				g.propose(v, g.Implies(condition, g.Eq(sum, g.Zero)))
			}
		}
	}
}

func (g *guesser) withProducts(given, wanted, constants []*term.Term) ([]*term.Term, []*term.Term) {
	square, variables := g.Mul(g.k, g.k), integers(wanted)
	constants = constants[:min(len(constants), 3)]
	given = append(given, square, g.Mul(square, g.k), g.Mul(square, square))
	for i, c := range constants {
		given = append(given, g.Mul(c, g.k))
		for _, d := range constants[:i+1] {
			given = append(given, g.Mul(c, d))
		}
	}
	for i, x := range variables {
		for _, y := range slices.Concat(constants, variables[:i]) {
			wanted = append(wanted, g.Mul(x, y))
		}
	}
	return given, wanted
}
