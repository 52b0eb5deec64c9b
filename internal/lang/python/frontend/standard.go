package frontend

import (
	"math"
	"strings"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
)

type wordSet map[string]bool

func words(text string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(text) {
		set[word] = true
	}
	return set
}

// quietModules do nothing on import but define things.
var quietModules = words(`__future__ abc array bisect cmath collections collections.abc copy dataclasses datetime
	decimal enum fractions functools hashlib heapq itertools json math numbers operator os os.path random re statistics
	string sys textwrap time typing unicodedata`)

// specModules are quiet too, and are there only for a spec.
var specModules = words(`proofmark annotated_types`)

// fieldMarkers change what a dataclass makes of an annotation, even one that is only text.
var fieldMarkers = []string{"ClassVar", "InitVar", "KW_ONLY"}

var standardConstants = map[string]value.Value{
	"math.pi": value.OfFloat(math.Pi), "math.e": value.OfFloat(math.E), "math.tau": value.OfFloat(2 * math.Pi),
	"math.inf":               value.OfFloat(math.Inf(1)),
	"string.digits":          value.OfStr(digits),
	"string.octdigits":       value.OfStr(digits[:8]),
	"string.hexdigits":       value.OfStr(digits + "abcdefABCDEF"),
	"string.ascii_lowercase": value.OfStr(lowercase),
	"string.ascii_uppercase": value.OfStr(strings.ToUpper(lowercase)),
	"string.ascii_letters":   value.OfStr(lowercase + strings.ToUpper(lowercase)),
	"string.punctuation":     value.OfStr("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"),
	"string.whitespace":      value.OfStr(" \t\n\r\v\f"),
}

const digits, lowercase = "0123456789", "abcdefghijklmnopqrstuvwxyz"

// exceptionBases has the built-in exceptions that take any arguments and end no iteration.
var exceptionBases = map[string]string{
	"BaseException": "", "Exception": "BaseException",
	"ArithmeticError": "Exception", "ZeroDivisionError": "ArithmeticError", "OverflowError": "ArithmeticError",
	"LookupError": "Exception", "IndexError": "LookupError", "KeyError": "LookupError",
	"RuntimeError": "Exception", "NotImplementedError": "RuntimeError",
	"AssertionError": "Exception", "AttributeError": "Exception", "TypeError": "Exception", "ValueError": "Exception",
}

// builtInException is nil for a name that is not in exceptionBases.
func builtInException(name string) ir.Exception {
	var lineage ir.Exception
	for {
		base, known := exceptionBases[name]
		if !known {
			return lineage
		}
		lineage, name = append(lineage, "builtins."+name), base
	}
}

// plainTypes are the builtins that ir.HasType knows, besides NoneType.
var plainTypes = []string{"bool", "int", "float", "str", "list", "tuple", "set", "frozenset", "dict"}

// Pure functions, by what they give. Those that take a function call only what they are given.
var (
	scalarFunctions = words(`abs all any ascii bin bool chr divmod float format hex int isinstance len oct ord pow
		range repr round str bytes int.from_bytes
		math.ceil math.comb math.copysign math.exp math.fabs math.factorial math.floor math.fmod math.fsum math.gcd
		math.hypot math.isclose math.isfinite math.isinf math.isnan math.isqrt math.lcm math.log math.log10 math.log2
		math.perm math.pow math.sqrt math.trunc math.sin math.cos math.tan math.atan math.atan2 math.radians math.degrees`)
	containerFunctions = words(`list tuple dict sorted min max sum math.prod dict.fromkeys statistics.median`)
	setFunctions       = words(`set frozenset`)
	lazyFunctions      = words(`enumerate filter map reversed zip itertools.chain itertools.combinations
		itertools.pairwise itertools.permutations itertools.product`)
)

// consumers read their first argument to its end, or as far as they need, and do not keep it.
var consumers = words(`all any bytes dict dict.fromkeys frozenset list math.fsum math.prod max min next set sorted
	statistics.median sum tuple`)

// inspectors look at their arguments and keep nothing of them.
var inspectors = words(`bool isinstance len repr str type`)

// Pure methods of standard values, by what they do.
var (
	scalarMethods = words(`bit_count bit_length capitalize casefold center count decode encode endswith expandtabs find
		hex index is_integer isalnum isalpha isascii isdecimal isdigit isidentifier islower isnumeric isprintable isspace
		istitle isupper join ljust lower lstrip partition removeprefix removesuffix replace rfind rindex rjust rpartition
		rstrip startswith strip swapcase title to_bytes upper zfill as_integer_ratio weekday isoweekday toordinal`)
	splittingMethods = words(`split rsplit splitlines`)
	readingMethods   = words(`get copy`)
	viewMethods      = words(`keys values items`)
	changingMethods  = words(`append clear extend insert pop remove reverse sort popitem setdefault update`)
)

// declarations build a type or an immutable value, and call nothing that they are given.
var declarations = words(`typing.TypeVar typing.NewType re.compile decimal.Decimal fractions.Fraction datetime.date
	datetime.datetime datetime.timedelta enum.auto
	proofmark.Between proofmark.Built proofmark.Finite proofmark.Length proofmark.Matches
	annotated_types.Ge annotated_types.Gt annotated_types.Interval annotated_types.Le annotated_types.Len
	annotated_types.Lt annotated_types.MaxLen annotated_types.MinLen annotated_types.MultipleOf annotated_types.Predicate`)
