package ir

// Op is a primitive operation. Each means what its Python spelling means, on the types that are listed
// and no others. An "int" may be a Bool; a "number" is an int or a Float; a "sequence" is a Str, a List or
// a Tuple. An operation that involves a Float has a fixed result that this package does not define,
// as for Opaque. The order of a Set may differ each time that it is asked for.
type Op string

// Numbers.
const (
	Add      Op = "add"      // a + b: numbers, or two sequences of one kind
	AddFresh Op = "addfresh" // a += b where a may have aliases: as Add, but stuck on a List
	AddInts  Op = "addints"  // a step of sum(): as Add, on ints only, since sum() rounds floats in its own way
	Sub      Op = "sub"      // a - b: numbers
	Mul      Op = "mul"      // a * b: numbers, or a sequence and an int in either order (OverflowError outside 64 bits)
	MulFresh Op = "mulfresh" // a *= b: as Mul, but stuck if a is a List
	Div      Op = "div"      // a / b: numbers
	FloorDiv Op = "floordiv" // a // b: numbers
	Mod      Op = "mod"      // a % b: numbers
	Pow      Op = "pow"      // a ** b: ints with b >= 0
	Neg      Op = "neg"      // -a: a number
	Abs      Op = "abs"      // abs(a): a number
	Invert   Op = "invert"   // ~a: an int
	And      Op = "and"      // a & b: ints; a Bool if both are
	Or       Op = "or"       // a | b: likewise
	Xor      Op = "xor"      // a ^ b: likewise
	Shl      Op = "shl"      // a << b: ints
	Shr      Op = "shr"      // a >> b: ints
	ToInt    Op = "int"      // int(a): a number or a Str
)

// What languages with integers of a fixed width need. Python has no spelling for these.
const (
	Wrap  Op = "wrap"  // the number of the Width that Name spells with the same low bits as a: an int
	Quo   Op = "quo"   // a / b, rounded towards zero: ints; stuck if b is 0
	Rem   Op = "rem"   // what Quo leaves over
	Below Op = "below" // the Bool 0 <= a < b: ints
)

// Tests. Each gives a Bool.
const (
	Truth Op = "truth" // bool(a)
	Not   Op = "not"   // not a
	Eq    Op = "eq"    // a == b; stuck if Floats meet inside containers, where identity would count
	Lt    Op = "lt"    // a < b: numbers, or two sequences of one kind that hold no Float
	Le    Op = "le"    // a <= b: likewise
	Gt    Op = "gt"    // a > b: likewise
	Ge    Op = "ge"    // a >= b: likewise
	Is    Op = "is"    // a is b, where at least one is None, a Bool or an Enum
	// In is a in b: b is a sequence, or a Set or Dict and a is hashable. As for Eq, no Float may meet an item.
	In         Op = "in"
	StartsWith Op = "startswith" // a.startswith(b): two Str
	EndsWith   Op = "endswith"   // a.endswith(b): two Str
	// HasType is type(a) is T, where Name is "NoneType", "bool", "int", "float", "str", "list", "tuple",
	// "set", "frozenset" or "dict", or "class:" and the name of a Class.
	HasType Op = "hastype"
)

// Containers.
const (
	MakeList  Op = "list"    // [a, b, ...]
	MakeTuple Op = "tuple"   // (a, b, ...)
	Items     Op = "items"   // list(a): a sequence, a Set, or the keys of a Dict
	ToTuple   Op = "totuple" // tuple(a): a List
	ToSet     Op = "toset"   // set(a): a List of ints, Strs or Tuples of those
	Len       Op = "len"     // len(a): a sequence, a Set or a Dict
	Index     Op = "index"   // a[b]: a sequence and an int, or a Dict and a key as for In
	Slice     Op = "slice"   // a[b:c:d]: a sequence, and each of the others an int or None
	Range     Op = "range"   // list(range(a, b, c)): ints
	Zip       Op = "zip"     // list(zip(a, b, ...)): Lists
	Count     Op = "count"   // a.count(b): a List or Tuple and an item as for In, or two Str
	Find      Op = "find"    // the first position of b in a, or -1: a List or Tuple and an item as for In, or two Str
	Join      Op = "join"    // a.join(b): a Str and a List of Str
	Ord       Op = "ord"     // ord(a): a Str of one character
	Chr       Op = "chr"     // chr(a): an int (ValueError outside Unicode; stuck outside 32 bits)
	ToStr     Op = "str"     // str(a): a Str or an Int (ValueError past 4,300 digits); stuck on a Bool

	// These give the List that a would be afterwards.
	Append   Op = "append"   // a.append(b)
	Extend   Op = "extend"   // a += b where a has no aliases: as Add, but a List takes any sequence
	SetIndex Op = "setindex" // a[b] = c, where b is an int
)

// Classes.
const (
	New       Op = "new"       // an instance of Class from one argument for each field
	Field     Op = "field"     // the field Name of a Record
	EnumValue Op = "enumvalue" // a.value, for a member of Class
	EnumName  Op = "enumname"  // a.name, likewise
)

// Opaque calls the pure function Name from Builtins. A proof knows only that equal arguments give equal
// outcomes, and the few facts that docs/proofs.md lists.
const Opaque Op = "opaque"

// Type is a type in the signature of a Builtin.
type Type string

// The types of Builtins.
const (
	IntType     Type = "int" // as an argument, not a Bool
	BoolType    Type = "bool"
	FloatType   Type = "float"
	NumberType  Type = "number"
	StrType     Type = "str"
	StrListType Type = "list[str]"
	// OrderedListType is a List of ints, of Strs, or of equally long Tuples of those. As a result it is
	// a List like the first argument.
	OrderedListType Type = "list[ordered]"
	ListType        Type = "list"
)

// Builtin is the signature of a pure function. On arguments of other types it is stuck.
type Builtin struct {
	Params []Type
	Result Type
	Raises []Exception // all that it can
}

// Builtins are the functions that Opaque may call. A method's receiver is its first argument, and a
// number after a slash tells apart forms that take that many arguments.
var Builtins = map[string]Builtin{
	"sorted":    {[]Type{OrderedListType}, OrderedListType, nil},                     // sorted(a)
	"sorted_by": {[]Type{ListType, OrderedListType, BoolType}, OrderedListType, nil}, // a by its keys b, reversed if c

	"str.lower": strToStr, "str.upper": strToStr, "str.casefold": strToStr, "str.swapcase": strToStr,
	"str.title": strToStr, "str.capitalize": strToStr, "str.strip": strToStr, "str.lstrip": strToStr, "str.rstrip": strToStr,
	"str.strip/2": strsToStr, "str.lstrip/2": strsToStr, "str.rstrip/2": strsToStr,
	"str.isalpha": strTest, "str.isdigit": strTest, "str.isalnum": strTest, "str.isdecimal": strTest, "str.isnumeric": strTest,
	"str.islower": strTest, "str.isupper": strTest, "str.isspace": strTest, "str.isascii": strTest,
	"str.replace":    {[]Type{StrType, StrType, StrType}, StrType, nil},
	"str.split":      {[]Type{StrType}, StrListType, nil},
	"str.split/2":    {[]Type{StrType, StrType}, StrListType, []Exception{ValueError}},
	"str.splitlines": {[]Type{StrType}, StrListType, nil},

	"bin": intToStr, "hex": intToStr, "oct": intToStr,
	"int.bit_length": {[]Type{IntType}, IntType, nil},
	"int.bit_count":  {[]Type{IntType}, IntType, nil},
	"float":          {[]Type{NumberType}, FloatType, []Exception{OverflowError}},
	"round":          toWhole, "math.floor": toWhole, "math.ceil": toWhole,
	"round/2":    {[]Type{FloatType, IntType}, FloatType, []Exception{OverflowError}},
	"math.sqrt":  {[]Type{NumberType}, FloatType, []Exception{ValueError, OverflowError}},
	"math.isqrt": {[]Type{IntType}, IntType, []Exception{ValueError}},
	"math.gcd":   {[]Type{IntType, IntType}, IntType, nil},
	"math.isnan": floatTest, "math.isinf": floatTest, "math.isfinite": floatTest,
}

var (
	strToStr  = Builtin{[]Type{StrType}, StrType, nil}
	strsToStr = Builtin{[]Type{StrType, StrType}, StrType, nil}
	strTest   = Builtin{[]Type{StrType}, BoolType, nil}
	intToStr  = Builtin{[]Type{IntType}, StrType, nil}
	floatTest = Builtin{[]Type{FloatType}, BoolType, nil}
	toWhole   = Builtin{[]Type{NumberType}, IntType, []Exception{ValueError, OverflowError}}
)
