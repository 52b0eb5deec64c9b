package term

import (
	"hash/fnv"
	"slices"

	"proofmark/internal/core/value"
)

const (
	sampleSteps   = 60_000 // for one call of Value
	samplePasses  = 200
	sampleMaxBits = 2048
)

// Sample gives terms values, for one input. It only filters guesses: nothing is proven by it.
type Sample struct {
	input   func(f *Func, args []value.Integer) (value.Integer, bool)
	applied map[string]value.Integer // defined functions, by their arguments
	packs   map[value.Integer][]value.Integer
	scope   scope
	steps   int
}

// scope is the values of some symbols, and of the terms that were worked out from them.
type scope struct {
	values map[*Term]value.Integer
	def    *Def
	args   []value.Integer // of the application whose definition is being followed
}

// NewSample takes the values of the input's functions. Any other free function gets an arbitrary fixed meaning.
func NewSample(input func(f *Func, args []value.Integer) (value.Integer, bool)) *Sample {
	return &Sample{input: input, applied: map[string]value.Integer{}, packs: map[value.Integer][]value.Integer{}, scope: scope{values: map[*Term]value.Integer{}}}
}

// With returns a Sample in which one more symbol has a value.
func (s *Sample) With(symbol *Term, n int) *Sample {
	input := func(f *Func, args []value.Integer) (value.Integer, bool) {
		if f == symbol.Func {
			return value.Small(n), true
		}
		return s.input(f, args)
	}
	return &Sample{input: input, applied: s.applied, packs: s.packs, scope: scope{values: map[*Term]value.Integer{}}}
}

type tooCostly struct{}

// Value returns the value of a term, with 1 for true. It fails if that takes too long.
func (s *Sample) Value(t *Term) (n value.Integer, ok bool) {
	defer func() {
		if cause := recover(); cause != nil && cause != (tooCostly{}) {
			panic(cause)
		}
	}()
	s.steps = sampleSteps
	return s.value(t, &s.scope), true
}

// Holds reports whether a boolean term is known to be true.
func (s *Sample) Holds(t *Term) bool {
	n, ok := s.Value(t)
	return ok && n.Sign() != 0
}

func truth(b bool) value.Integer {
	if b {
		return one
	}
	return value.Integer{}
}

func (s *Sample) value(t *Term, in *scope) value.Integer {
	if t.Op == OpConst {
		return t.N
	}
	n, known := in.values[t]
	if !known {
		n = s.compute(t, in)
		if s.steps--; s.steps < 0 || n.BitLen() > sampleMaxBits {
			panic(tooCostly{})
		}
		in.values[t] = n
	}
	return n
}

func (s *Sample) compute(t *Term, in *scope) value.Integer {
	arg := func(i int) value.Integer { return s.value(t.Args[i], in) }
	n := t.N
	switch t.Op {
	case OpSum:
		for i, coefficient := range t.Coefficients {
			n = n.Add(coefficient.Mul(arg(i)))
		}
	case OpProduct:
		n = one
		for i := range t.Args {
			n = n.Mul(arg(i))
		}
	case OpDiv, OpMod:
		if arg(1).Sign() != 0 {
			quotient, remainder := euclid(arg(0), arg(1))
			if n = remainder; t.Op == OpDiv {
				n = quotient
			}
		}
	case OpIf:
		return arg(2 - arg(0).Sign())
	case OpWrap:
		return t.Width().Wrap(arg(0))
	case OpBitAnd, OpBitOr, OpBitXor:
		return combineBits(t.Op, arg(0), arg(1))
	case OpAtMostZero:
		return truth(arg(0).Sign() <= 0)
	case OpIsZero, OpNot:
		return truth(arg(0).Sign() == 0)
	case OpAnd:
		return truth(!slices.ContainsFunc(t.Args, func(part *Term) bool { return s.value(part, in).Sign() == 0 }))
	default:
		args := Map(t.Args, func(part *Term) value.Integer { return s.value(part, in) })
		if in.def != nil {
			if at := slices.IndexFunc(in.def.States, func(state State) bool { return state.Hole == t.Func }); at >= 0 {
				return s.apply(in.def.Funcs[at], slices.Concat(in.args[:1+len(in.def.Params)], args))
			}
		}
		return s.apply(t.Func, args)
	}
	return n
}

func keyOf(id int, args []value.Integer) []byte {
	key := appendInteger(make([]byte, 0, 32), value.Small(id))
	for _, arg := range args {
		key = appendInteger(key, arg)
	}
	return key
}

func hashOf(key []byte) uint64 {
	hash := fnv.New64a()
	hash.Write(key)
	return hash.Sum64() >> 8
}

func (s *Sample) apply(f *Func, args []value.Integer) value.Integer {
	if f.Role == Free {
		if n, isInput := s.input(f, args); isInput {
			return n
		}
		if f.Meaning != nil {
			return f.Meaning(args, s.packs[args[0]])
		}
		if f.IsBool {
			return value.Small(int(hashOf(keyOf(f.ID, args)) % 1021 % 2))
		}
		return value.Small(int(hashOf(keyOf(f.ID, args)) % 1021 % 5))
	}
	key := string(keyOf(f.ID, args))
	n, known := s.applied[key]
	if !known {
		n = s.follow(f, args)
		s.applied[key] = n
	}
	return n
}

// at evaluates part of a definition at one pass.
func (s *Sample) at(t *Term, f *Func, args []value.Integer, pass int) value.Integer {
	if pass > samplePasses {
		panic(tooCostly{})
	}
	in := scope{values: make(map[*Term]value.Integer, 16), def: f.Def, args: append([]value.Integer{value.Small(pass)}, args[1:]...)}
	symbols := append([]*Term{f.Def.Pass}, f.Def.Params...)
	if f.Role == Trace {
		symbols = append(symbols, f.Def.States[f.State].Indices...)
	}
	for i, symbol := range symbols {
		in.values[symbol] = in.args[i]
	}
	return s.value(t, &in)
}

func (s *Sample) follow(f *Func, args []value.Integer) value.Integer {
	n := args[0].Int()
	if args[0].BitLen() > 30 {
		n = args[0].Sign() << 30
	}
	switch f.Role {
	case Trace:
		if n <= 0 {
			return s.at(f.Def.States[f.State].Init, f, args, 0)
		}
		return s.at(f.Def.States[f.State].Step, f, args, n-1)
	case Pack:
		var items []value.Integer
		for k := range n {
			items = append(items, s.at(f.Def.Body, f, args, k))
		}
		code := value.Small(int64(hashOf(keyOf(0, items))))
		s.packs[code] = items
		return code
	case Ends:
		s.apply(f.Def.Funcs[0], args)
		return one
	default:
		k := 0
		for (k < n || f.Role == Exit && n != 0) && s.at(f.Def.Body, f, args, k).Sign() == 0 {
			k++
		}
		return value.Small(k)
	}
}
