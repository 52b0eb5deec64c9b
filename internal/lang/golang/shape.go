package golang

import (
	"go/constant"
	"go/types"
	"math/big"
	"slices"
	"strings"

	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

// kind sorts types by how their values are made and written.
type kind uint8

const (
	opaque kind = iota // no value of it can be made
	boolean
	integer
	bigInteger // a big.Int
	float
	text
	moment     // a time.Time
	background // a context.Context, which is never cancelled
	slice
	array
	table // a map
	pointer
	structure
	anything // an interface with no methods
)

const maxArrayLength = 4096

// shape is a type. Its parts may lead back to it.
type shape struct {
	kind      kind
	typ       types.Type
	name      string // bare, if it has one
	bits      int
	isSigned  bool
	length    int
	key, elem *shape
	fields    []field
	constants []namedConstant
	// isClosed says that no call in this package could spell a value of it.
	isClosed bool
}

type field struct {
	name string
	*shape
	isExported bool
}

type namedConstant struct {
	object *types.Const
	value  value.Value
}

// shaper makes the shapes of one package's types.
type shaper struct {
	own   *types.Package
	named map[string]*shape
}

func (m *shaper) of(t types.Type) *shape {
	s := &shape{typ: t}
	if named, isNamed := types.Unalias(t).(*types.Named); isNamed {
		key := types.TypeString(named, nil)
		if known := m.named[key]; known != nil {
			return known
		}
		m.named[key], s.typ, s.name, s.isClosed = s, named, named.Obj().Name(), !m.canName(named.Obj())
		switch key {
		case "math/big.Int":
			s.kind = bigInteger
			return s
		case "context.Context":
			s.kind = background
			return s
		case "time.Time":
			s.kind = moment
			return s
		}
		s.constants = constantsOf(named)
	} else if alias, isAlias := t.(*types.Alias); isAlias && !m.canName(alias.Obj()) {
		s.typ = types.Unalias(t)
	}
	switch under := t.Underlying().(type) {
	case *types.Basic:
		s.setBasic(under)
	case *types.Slice:
		s.kind, s.elem = slice, m.of(under.Elem())
	case *types.Array:
		s.kind, s.elem, s.length = array, m.of(under.Elem()), int(under.Len())
	case *types.Map:
		s.kind, s.key, s.elem = table, m.of(under.Key()), m.of(under.Elem())
	case *types.Pointer:
		s.kind, s.elem = pointer, m.of(under.Elem())
	case *types.Struct:
		s.kind = structure
		m.addFields(s, under)
	case *types.Interface:
		if under.Empty() {
			s.kind = anything
		}
	}
	return s
}

func (m *shaper) canName(object types.Object) bool {
	home := object.Pkg()
	if home == nil || home == m.own {
		return true
	}
	at := strings.LastIndex("/"+home.Path()+"/", "/internal/")
	return object.Exported() && (at < 0 || at > 0 && strings.HasPrefix(m.own.Path()+"/", home.Path()[:at]))
}

func (s *shape) setBasic(basic *types.Basic) {
	switch info := basic.Info(); {
	case info&types.IsBoolean != 0:
		s.kind = boolean
	case info&types.IsString != 0:
		s.kind = text
	case info&types.IsInteger != 0:
		s.kind, s.isSigned, s.bits = integer, info&types.IsUnsigned == 0, 8*int(types.SizesFor("gc", "amd64").Sizeof(basic))
	case info&types.IsFloat != 0:
		s.kind, s.bits = float, 8*int(types.SizesFor("gc", "amd64").Sizeof(basic))
	}
}

// addFields leaves out blank ones and locks, which a caller leaves as they are.
func (m *shaper) addFields(s *shape, fields *types.Struct) {
	for each := range fields.Fields() {
		if name := types.TypeString(each.Type(), nil); each.Name() == "_" || name == "sync.Mutex" || name == "sync.RWMutex" {
			continue
		}
		s.fields = append(s.fields, field{each.Name(), m.of(each.Type()), each.Exported()})
		s.isClosed = s.isClosed || !each.Exported() && each.Pkg() != m.own
	}
}

func constantsOf(named *types.Named) (all []namedConstant) {
	home := named.Obj().Pkg()
	if _, isBasic := named.Underlying().(*types.Basic); !isBasic || home == nil {
		return nil
	}
	for _, name := range home.Scope().Names() {
		if each, isConstant := home.Scope().Lookup(name).(*types.Const); isConstant && types.Identical(each.Type(), named) {
			all = append(all, namedConstant{each, valueOf(each.Val())})
		}
	}
	return all
}

// valueOf gives None for a constant that is no number and no string.
func valueOf(c constant.Value) value.Value {
	switch c.Kind() {
	case constant.String:
		return value.OfStr(constant.StringVal(c))
	case constant.Float:
		f, _ := constant.Float64Val(c)
		return value.OfFloat(f)
	case constant.Int:
		n, _ := new(big.Int).SetString(c.ExactString(), 10)
		return value.OfInteger(value.Large(n))
	default:
		return value.Value{}
	}
}

func (s *shape) bounds() (least, greatest value.Integer) {
	if s.isSigned {
		return value.Power(2, s.bits-1).Neg(), value.Power(2, s.bits-1).Sub(value.Small(1))
	}
	return value.Integer{}, value.Power(2, s.bits).Sub(value.Small(1))
}

func (s *shape) holds(n value.Integer) bool {
	switch length := n.BitLen(); {
	case !s.isSigned:
		return n.Sign() >= 0 && length <= s.bits
	case length == s.bits:
		least, _ := s.bounds()
		return n.Cmp(least) == 0
	default:
		return length < s.bits
	}
}

func (s *shape) isBytes() bool {
	return (s.kind == slice || s.kind == array) && s.elem.kind == integer && s.elem.bits == 8 && !s.elem.isSigned
}

func (s *shape) isSet() bool {
	if s.kind != table {
		return false
	}
	item, isStruct := s.elem.typ.Underlying().(*types.Struct)
	return isStruct && item.NumFields() == 0
}

// fieldFor returns the field that stands for a name of the other side's, or nil.
func (s *shape) fieldFor(name string) *field {
	names := make([]string, len(s.fields))
	for i, each := range s.fields {
		names[i] = each.name
	}
	if alike := lang.Namesakes(name, names); len(alike) == 1 {
		return &s.fields[slices.Index(names, alike[0])]
	}
	return nil
}

// find returns the first part that passes a test, or nil. The shape is a part of itself.
func (s *shape) find(seen map[*shape]bool, test func(*shape) bool) *shape {
	if s == nil || seen[s] {
		return nil
	}
	if seen[s] = true; test(s) {
		return s
	}
	parts := []*shape{s.key, s.elem}
	for _, each := range s.fields {
		parts = append(parts, each.shape)
	}
	for _, part := range parts {
		if found := part.find(seen, test); found != nil {
			return found
		}
	}
	return nil
}

// unmakeable returns a part of which no value can be generated, or nil.
func (s *shape) unmakeable() *shape {
	return s.find(map[*shape]bool{}, func(part *shape) bool { return part.kind == opaque || part.isClosed || part.length > maxArrayLength })
}
