package term_test

import (
	"math/big"
	"math/rand/v2"
	"testing"
	"time"

	"proofmark/internal/core/value"
	"proofmark/internal/prove/term"
	"proofmark/internal/prove/z3"
	"proofmark/internal/prove/z3/z3test"
)

// known is a term with the value that it must have, worked out with no help from the package.
type known struct {
	*term.Term
	n *big.Int
}

type grower struct {
	*term.Builder
	*rand.Rand
	pinned []*term.Term
}

func (g *grower) width() term.Width { return term.Width{Bits: 1 + g.IntN(9), Signed: g.IntN(2) == 0} }

func (g *grower) leaf() known {
	r := term.RangeOf(g.width())
	n := []value.Integer{r.Low, r.High, r.Low.Add(value.Small(g.IntN(r.High.Sub(r.Low).Int() + 1)))}[g.IntN(3)]
	switch g.IntN(8) {
	case 0, 1:
		return known{g.Integer(n), n.Big()}
	case 2:
		places := g.IntN(6)
		return known{g.PowerOfTwo(places), big.NewInt(1 << places)}
	case 3:
		r = term.Range{}
	}
	symbol := g.Apply(g.NewFunc(term.Func{Range: r, Natural: r.IsNatural()}))
	g.pinned = append(g.pinned, g.Eq(symbol, g.Integer(n)))
	return known{symbol, n.Big()}
}

func (g *grower) grow(depth int) known {
	if depth == 0 {
		return g.leaf()
	}
	x, y, n := g.grow(depth-1), g.grow(g.IntN(depth)), new(big.Int)
	switch op := g.IntN(11); {
	case op == 0:
		return known{g.Add(x.Term, y.Term), n.Add(x.n, y.n)}
	case op == 1:
		return known{g.Sub(x.Term, y.Term), n.Sub(x.n, y.n)}
	case op == 2:
		return known{g.Mul(x.Term, y.Term), n.Mul(x.n, y.n)}
	case op == 3 && y.n.Sign() != 0:
		return known{g.Div(x.Term, y.Term), n.Div(x.n, y.n)}
	case op == 4 && y.n.Sign() != 0:
		return known{g.Mod(x.Term, y.Term), n.Mod(x.n, y.n)}
	case op == 5:
		return known{g.Bitwise(term.OpBitAnd, x.Term, y.Term), n.And(x.n, y.n)}
	case op == 6:
		return known{g.Bitwise(term.OpBitOr, x.Term, y.Term), n.Or(x.n, y.n)}
	case op == 7:
		return known{g.Bitwise(term.OpBitXor, x.Term, y.Term), n.Xor(x.n, y.n)}
	case op == 8:
		return known{g.Max(x.Term, y.Term), map[bool]*big.Int{true: x.n, false: y.n}[x.n.Cmp(y.n) > 0]}
	default:
		width := g.width()
		if n.Mod(x.n, big.NewInt(1<<width.Bits)); width.Signed && n.Bit(width.Bits-1) == 1 {
			n.Sub(n, big.NewInt(1<<width.Bits))
		}
		return known{g.Wrap(x.Term, width), n}
	}
}

func TestRangesAndBothScriptsAgreeWithArithmetic(t *testing.T) {
	solver, decided := z3test.Start(t), 0
	const terms = 200
	for seed := range uint64(terms) {
		g := &grower{Builder: term.NewBuilder(), Rand: rand.New(rand.NewPCG(seed, 0))}
		grown := g.grow(3)
		n, r := value.Large(grown.n), grown.Range()
		if r.HasLow && n.Cmp(r.Low) < 0 || r.HasHigh && n.Cmp(r.High) > 0 {
			t.Errorf("seed %d: %v is outside %v", seed, n, r)
		}
		ask := func(claim *term.Term, withVectors bool) z3.Answer {
			all, script := append([]*term.Term{claim}, g.pinned...), term.NewScript()
			if withVectors {
				script = term.NewVectorScript(term.NewSurvey(all))
			}
			for _, fact := range all {
				script.Assert(fact)
			}
			answer, err := solver.Check(script.String(), z3.Limits{Resources: 200_000, Time: time.Second, Blast: script.IsAllVectors()})
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			return answer
		}
		isRight := g.Eq(grown.Term, g.Integer(n))
		if ask(isRight, false) == z3.Unsat || ask(isRight, true) == z3.Unsat {
			t.Errorf("seed %d: Z3 rules out the real value %v", seed, n)
		}
		if ask(g.Not(isRight), true) == z3.Unsat {
			decided++
		}
	}
	if decided < terms*9/10 {
		t.Errorf("vectors pinned down only %d values of %d", decided, terms)
	}
}

// Each square holds the last one twice, so a walk with no memory would never end.
func TestRepeatedSquaresAreWrappedOnceEach(t *testing.T) {
	b := term.NewBuilder()
	x, want := b.Symbol("x"), uint32(3)
	square := x
	for range 200 {
		square, want = b.Wrap(b.Plus(b.Mul(square, square), 1), term.Width{Bits: 32}), want*want+1
	}
	if got := b.Replace(square, x, b.Int(3)); got != b.Int(int(want)) {
		t.Errorf("got %v, want %d", got.N, want)
	}
}

func TestRemakingTheSameTermsEndsToo(t *testing.T) {
	b := term.NewBuilder()
	symbols := make([]*term.Term, 1000)
	for i := range symbols {
		symbols[i] = b.Symbol("x")
	}
	defer func() {
		if cause := recover(); cause != term.ErrTooLarge { //nolint:errorlint // it is the very value
			t.Errorf("it ended with %v", cause)
		}
	}()
	for f := b.NewFunc(term.Func{}); ; {
		b.Apply(f, symbols...)
	}
}
