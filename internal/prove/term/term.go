// Package term is the logic that proofs are written in: integers, booleans and functions, with loops
// as functions of their pass number. Terms are shared, so equal ones are the same pointer.
//
// It is trusted: a constructor may simplify only in ways that hold for every value of its symbols.
package term

import (
	"encoding/binary"
	"errors"
	"slices"

	"proofmark/internal/core/value"
)

// Op is the outermost operation of a Term.
type Op uint8

// The operations. Div and Mod are SMT-LIB's: the remainder is never negative, and a zero divisor gives anything.
const (
	OpConst Op = iota // N; a boolean is 0 or 1
	OpApply           // Func on Args
	OpSum             // N plus each of Args times its Coefficient
	OpProduct
	OpDiv
	OpMod
	OpIf
	OpAtMostZero
	OpIsZero
	OpNot
	OpAnd
	OpWrap   // to N bits, or to -N with a sign
	OpBitAnd // as if on an endless two's complement
	OpBitOr
	OpBitXor
)

// Term is an integer or a boolean.
type Term struct {
	ID           int
	Op           Op
	IsBool       bool
	N            value.Integer
	Args         []*Term
	Coefficients []value.Integer
	Func         *Func

	natural bool   // it cannot be negative
	bounds  *Range // once it has been asked for
}

// Func is a function from integers and booleans. One with no arguments is a symbol.
type Func struct {
	ID      int
	Name    string
	IsBool  bool
	Natural bool  // its values are never negative
	Range   Range // of its values, where more is known
	Local   bool  // it stands for something inside a loop, and means nothing outside

	Role  Role
	Def   *Def // of any Role but Free
	State int  // which of the Def's States a Trace follows

	// Facts returns what is true of one application of a Free function, and Relate of two of its applications.
	Facts  func(application *Term) []Fact
	Relate func(a, b *Term) *Term
	// Meaning gives a Free function's real values, where they are known, for trying guesses on samples.
	// If its first argument is a Pack, items is what that stands for.
	Meaning func(args, items []value.Integer) value.Integer
}

// Fact is true for every value of its Variables.
type Fact struct {
	Variables []*Term
	Body      *Term
	Triggers  []*Term // terms whose instances call for an instance of the fact; by default those in Body
}

// ErrTooLarge is the panic of a Builder that has made too many terms.
var ErrTooLarge = errors.New("code that is too large to encode")

// ErrNotClosed is the panic of a Builder that is asked for a Def that reads an outer loop's array,
// which no parameter can stand for.
var ErrNotClosed = errors.New("a loop that goes through a list that an outer loop changes")

const (
	maxTerms = 400_000
	// maxWork bounds an encoding that makes the same few terms again and again. It is a few seconds.
	maxWork = 40_000_000
	// maxScriptBytes is far more than Z3 could settle.
	maxScriptBytes = 32 << 20
)

// Builder makes terms.
type Builder struct {
	True, False, Zero, One *Term

	terms map[string]*Term
	funcs map[string]*Func
	defs  map[string]*Def
	count int // of functions
	work  int // terms and operands that have been looked at
	key   []byte

	congruents map[sized]*Term
}

// NewBuilder returns an empty Builder.
func NewBuilder() *Builder {
	b := &Builder{terms: map[string]*Term{}, funcs: map[string]*Func{}, defs: map[string]*Def{}, congruents: map[sized]*Term{}}
	b.False, b.True = b.intern(Term{IsBool: true}), b.intern(Term{IsBool: true, N: value.Small(1)})
	b.Zero, b.One = b.Int(0), b.Int(1)
	return b
}

func appendInteger(key []byte, n value.Integer) []byte {
	v := value.OfInteger(n)
	return v.Append(key)
}

func (b *Builder) spend(work int) {
	if b.work += work; b.work > maxWork {
		panic(ErrTooLarge)
	}
}

func (b *Builder) intern(t Term) *Term {
	b.spend(1 + len(t.Args))
	key := appendInteger(append(b.key[:0], byte(t.Op), 0), t.N)
	if t.IsBool {
		key[1] = 1
	}
	if t.Func != nil {
		key = binary.AppendUvarint(key, uint64(t.Func.ID))
	}
	for i, arg := range t.Args {
		if key = binary.AppendUvarint(key, uint64(arg.ID)); t.Op == OpSum {
			key = appendInteger(key, t.Coefficients[i])
		}
	}
	if b.key = key; b.terms[string(key)] != nil {
		return b.terms[string(key)]
	}
	if len(b.terms) >= maxTerms {
		panic(ErrTooLarge)
	}
	made := t
	made.ID, made.natural = len(b.terms), t.isNatural()
	b.terms[string(key)] = &made
	return &made
}

func (t *Term) isNatural() bool {
	all := func(terms []*Term) bool {
		return !slices.ContainsFunc(terms, func(arg *Term) bool { return !arg.natural })
	}
	switch t.Op {
	case OpConst:
		return t.N.Sign() >= 0
	case OpApply:
		return t.Func.Natural
	case OpSum:
		return t.N.Sign() >= 0 && all(t.Args) && !slices.ContainsFunc(t.Coefficients, func(c value.Integer) bool { return c.Sign() < 0 })
	case OpProduct:
		return all(t.Args)
	case OpDiv, OpMod:
		return t.Args[1].Op == OpConst && t.Args[1].N.Sign() > 0 && (t.Op == OpMod || t.Args[0].natural)
	case OpIf:
		// max(x, 0), as Max writes it.
		isClamp := t.Args[0].Op == OpAtMostZero && t.Args[0].Args[0] == t.Args[2] && t.Args[1].natural
		return isClamp || all(t.Args[1:])
	case OpWrap:
		return !t.Width().Signed
	default:
		return false
	}
}

// Int makes a constant.
func (b *Builder) Int(n int) *Term { return b.Integer(value.Small(n)) }

// Integer makes a constant.
func (b *Builder) Integer(n value.Integer) *Term { return b.intern(Term{N: n}) }

// Bool makes a constant.
func (b *Builder) Bool(truth bool) *Term {
	if truth {
		return b.True
	}
	return b.False
}

// Small returns the value of a constant of at most 30 bits.
func (t *Term) Small() (int, bool) { return t.N.Int(), t.Op == OpConst && t.N.BitLen() <= 30 }

// NewFunc makes a function that is unlike any other.
func (b *Builder) NewFunc(f Func) *Func {
	b.count++
	f.ID = b.count
	return &f
}

// Named returns the one function of that Name, making it from f the first time.
func (b *Builder) Named(f Func) *Func {
	if b.funcs[f.Name] == nil {
		b.funcs[f.Name] = b.NewFunc(f)
	}
	return b.funcs[f.Name]
}

// Apply applies a function.
func (b *Builder) Apply(f *Func, args ...*Term) *Term {
	if f.Role != Free {
		if simpler := b.simplifyDefined(f, args); simpler != nil {
			return simpler
		}
	}
	return b.intern(Term{Op: OpApply, IsBool: f.IsBool, Func: f, Args: slices.Clone(args)})
}

// Symbol makes a new integer symbol.
func (b *Builder) Symbol(name string) *Term { return b.Apply(b.NewFunc(Func{Name: name})) }

// Counter makes a new symbol that is never negative.
func (b *Builder) Counter(name string) *Term {
	return b.Apply(b.NewFunc(Func{Name: name, Natural: true}))
}

// Walk calls visit once on each term under the roots, parents first, and goes below a term only if it returns true.
func Walk(roots []*Term, visit func(*Term) bool) {
	seen := map[*Term]bool{}
	var walk func(*Term)
	walk = func(t *Term) {
		if !seen[t] {
			if seen[t] = true; visit(t) {
				for _, arg := range t.Args {
					walk(arg)
				}
			}
		}
	}
	for _, root := range roots {
		walk(root)
	}
}

// Mentions returns a test, with a memory, of whether a term applies a function that is wanted.
func Mentions(wanted func(*Func) bool) func(*Term) bool {
	known := map[*Term]bool{}
	var mentions func(*Term) bool
	mentions = func(t *Term) bool {
		found, done := known[t]
		if !done {
			found = t.Op == OpApply && wanted(t.Func) || slices.ContainsFunc(t.Args, mentions)
			known[t] = found
		}
		return found
	}
	return mentions
}

// MentionsAny is Mentions for some symbols.
func MentionsAny(symbols ...*Term) func(*Term) bool {
	return Mentions(func(f *Func) bool { return slices.ContainsFunc(symbols, func(s *Term) bool { return s.Func == f }) })
}

// Rewriter returns a function that rebuilds terms. replace is asked about each term first, and returns nil to go below it.
func (b *Builder) Rewriter(replace func(t *Term, rewrite func(*Term) *Term) *Term) func(*Term) *Term {
	done := map[*Term]*Term{}
	var rewrite func(*Term) *Term
	rewrite = func(t *Term) *Term {
		if b.spend(1); done[t] == nil {
			result := replace(t, rewrite)
			if result == nil {
				result = b.rebuild(t, Map(t.Args, rewrite))
			}
			done[t] = result
		}
		return done[t]
	}
	return rewrite
}

// Substitution returns a function that replaces each of from by the same of to, all at once.
func (b *Builder) Substitution(from, to []*Term) func(*Term) *Term {
	return b.Rewriter(func(t *Term, _ func(*Term) *Term) *Term {
		if at := slices.Index(from, t); at >= 0 {
			return to[at]
		}
		return nil
	})
}

// Replace replaces one term by another.
func (b *Builder) Replace(t, from, to *Term) *Term {
	return b.Substitution([]*Term{from}, []*Term{to})(t)
}

// Map applies f to each item.
func Map[T, U any](items []T, f func(T) U) []U {
	mapped := make([]U, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

func (b *Builder) rebuild(t *Term, args []*Term) *Term {
	if slices.Equal(args, t.Args) {
		return t
	}
	switch t.Op {
	case OpApply:
		return b.Apply(t.Func, args...)
	case OpSum:
		return b.Linear(t.N, t.Coefficients, args)
	case OpProduct:
		product := b.One
		for _, arg := range args {
			product = b.Mul(product, arg)
		}
		return product
	case OpDiv:
		return b.Div(args[0], args[1])
	case OpMod:
		return b.Mod(args[0], args[1])
	case OpIf:
		return b.If(args[0], args[1], args[2])
	case OpAtMostZero:
		return b.Le(args[0], b.Zero)
	case OpIsZero:
		return b.Eq(args[0], b.Zero)
	case OpNot:
		return b.Not(args[0])
	case OpWrap:
		return b.Wrap(args[0], t.Width())
	case OpBitAnd, OpBitOr, OpBitXor:
		return b.Bitwise(t.Op, args[0], args[1])
	default:
		return b.And(args...)
	}
}
