package soak

// The grammar is a set of templates, in which these holes are filled at random:
//
//	<int>      an expression of that type; <int x c> may also use the variables x and c
//	<=int>     a variable of that type that has a value
//	<+int>     the same, or a new one
//	<block>    statements; in <loop> they may break or continue
//	<op>       one of the choices of that name
//	#          a number that no enclosing statement has
//
// A variable's first letter gives its type.
var typeOfLetter = map[byte]string{
	'n': "int", 'x': "int", 'y': "int", 'k': "int", 'b': "bool", 's': "str", 'c': "str", 'l': "ints", 'w': "strs",
	't': "tuple", 'p': "pair", 'o': "maybe", 'e': "colour", 'r': "point", 'g': "grid",
}

// variableLetters has a letter as often as its type should come up.
const variableLetters = "nnnnnnnbbsssllllwtpoerg"

var choices = map[string][]string{
	"tiny":   {"0", "1", "2", "3", "4", "(-1)", "(-2)"},
	"step":   {"1", "2", "3", "-1", "-1", "-2", "-3", "0"},
	"op":     {"+", "+", "-", "-", "*", "//", "%"},
	"bitop":  {"&", "|", "^"},
	"cmp":    {"<", "<=", ">", ">=", "==", "!="},
	"eq":     {"==", "!="},
	"in":     {"in", "not in"},
	"logic":  {"and", "or"},
	"best":   {"min", "max"},
	"all":    {"all", "any"},
	"error":  {"ValueError", "IndexError", "ZeroDivisionError", "KeyError", "Refusal"},
	"catch":  {"ValueError", "IndexError", "ZeroDivisionError", "ArithmeticError", "LookupError", "Exception", "Refusal", "(ValueError, IndexError)"},
	"edit":   {"lower", "upper", "strip", "lstrip", "rstrip", "swapcase", "capitalize", "title", "casefold"},
	"test":   {"isalpha", "isdigit", "isalnum", "islower", "isupper", "isspace", "isascii", "isdecimal", "isnumeric"},
	"class":  {"int", "bool", "str", "list", "tuple", "(int, str)", "Point", "Colour"},
	"cut":    {"<at>:", ":<at>", "<at>:<at>", "::<step>", "<at>::<step>", ":<at>:<step>", "<at>:<at>:<step>", "<maybe>:<maybe>", "::<small>"},
	"at":     {"<tiny>", "<tiny>", "<small>", "<int>"},
	"small":  {"<tiny>", "<tiny>", "(<int> % 5)", "(<int> % 7 - 2)", "len(<ints>)"},
	"range":  {"range(<small>)", "range(<small>)", "range(<small>, <small>)", "range(<small>, <small>, <step>)", "range(len(<ints>))"},
	"each":   {"<ints>", "<ints>", "<ints>", "<range>", "<range>", "<tuple>", "reversed(<ints>)", "reversed(<range>)"},
	"both":   {"enumerate(<each>)", "enumerate(<ints>, <tiny>)", "zip(<each>, <each>)"},
	"text":   {"<str>", "<str>", "<strs>", "reversed(<str>)"},
	"seq":    {"<ints>", "<ints>", "<str>", "<strs>", "<tuple>"},
	"shared": {"<=ints>", "<=ints>", "<=ints>", "(<=ints> <logic> <=ints>)", "(<=ints> if <cond> else [])", "<best>(<=ints>, <=ints>)", "<=grid>[0]", "(<=ints>, 0)[0]", "<ints>"},
	"change": {"<=ints>.append(<int>)", "<=ints>.append(<int>)", "<=ints>[0] = <int>", "<=ints> += [<int>]", "<=ints> *= 2", "<=ints>.pop()", "<=ints>.pop(0)", "<=ints>.reverse()", "<=ints>.insert(<tiny>, <int>)"},
	"seen":   {"<int>", "<int>", "<bool>", "<str>", "list(<ints>)"},
	"update": {"<change>", "<change>", "<=ints>[-1] += <int>", "<=ints>.sort()", "<=int> += <int>", "<=int> = <int>", "<=str> += <str>", "<=str> = <str>"},
	"lazy":   {"reversed(<=ints>)", "(<int x> for x in <=ints>)", "map(abs, <=ints>)", "range(len(<=ints>))"},
	"cond":   {"<bool>", "<bool>", "<int> <cmp> <int>", "<int> <cmp> <int>", "<any>"},
	"any":    {"<int>", "<int>", "<bool>", "<str>", "<ints>", "<strs>", "<tuple>", "<pair>", "<maybe>", "<colour>", "<point>"},
}

// literals have no variables, so they also serve as inputs.
var literals = map[string][]string{
	"int": {
		"0", "0", "1", "1", "2", "2", "3", "3", "4", "5", "7", "8", "10", "97", "255", "(-1)", "(-1)", "(-2)", "(-3)", "(-7)", "(-256)",
		"2147483648", "9223372036854775807", "(-9223372036854775809)", "1000000000000000000000000000057",
	},
	"bool": {"True", "False"},
	"str": {
		`""`, `""`, `"a"`, `"a"`, `"b"`, `"ab"`, `"aba"`, `"aaa"`, `"Ab c"`, `" "`, `" a\t"`, `"7"`, `"-12"`, `"1_0"`, `"a,b"`,
		`"\xe9"`, `"\xdf\u0130"`, `"\U0001f600a"`, `"\x00"`,
	},
	"ints":   {"[]", "[<int>]", "[<int>, <int>]", "[<int>, <int>, <int>]", "[<tiny>, <tiny>, <tiny>, <tiny>]"},
	"strs":   {"[]", "[<str>]", "[<str>, <str>]", "[<str>, <str>, <str>]"},
	"tuple":  {"()", "(<int>,)", "(<int>, <int>)", "(<int>, <int>, <int>)"},
	"pair":   {"(<int>, <str>)"},
	"grid":   {"[]", "[<ints>]", "[<ints>, <ints>]"},
	"maybe":  {"None", "<int>"},
	"colour": {"Colour.RED", "Colour.GREEN", "Colour.BLUE"},
	"point":  {"Point(<int>, <int>)", "Point(y=<int>, x=<int>)", "Point(<int>)"},
}

var compounds = map[string][]string{
	"int": {
		"<int> <op> <int>", "<int> <op> <int>", "<int> <op> <int>", "<int> <op> <int>", "<int> <op> <int>", "<int> <op> <int>",
		"<int> <op> <tiny>", "<int> // <int>", "<int> % <int>", "<int> <op> <bool>", "<bool> <op> <bool>",
		"<int> <bitop> <int>", "<int> <bitop> <tiny>", "<int> & 255", "<int> << <small>", "<int> >> <small>", "<int> >> <int>", "<int> ** <small>",
		"-<int>", "+<int>", "~<int>", "-<bool>", "abs(<int>)", "int(<bool>)", "int(<str>)", "divmod(<int>, <int>)[<tiny>]", "pow(<int>, 2)",
		"<int> <logic> <int>", "<maybe> or <int>", "len(<seq>)", "len(<seq>)", "len(set(<ints>))",
		"<ints>[<at>]", "<ints>[<at>]", "<tuple>[<at>]", "<pair>[0]", "{0: 5, 1: -5, 2: 0}[<small>]", "{'a': 1, 'b': 2}[<str>]",
		"sum(<each>)", "sum(<ints>, <int>)", "sum(<int x> for x in <each>)", "sum(1 for x in <each> if <cond x>)", "sum(<bool c> for c in <text>)",
		"<best>(<int>, <int>)", "<best>(<int>, <int>, <bool>)", "<best>(<each>)", "<best>(<ints>, default=<int>)",
		"<best>(<int x> for x in <each>)", "<best>(<ints>, key=abs)", "<best>(<ints>, key=lambda x: <int x>)",
		"<ints>.count(<int>)", "<ints>.index(<int>)", "<str>.count(<str>)", "<str>.find(<str>)", "<str>.index(<str>)", "ord(<str>[<tiny>])",
		"<point>.x", "<point>.y", "<colour>.value", "(<int>).bit_length()", "(<int>).bit_count()", "math.gcd(<int>, <int>)", "math.isqrt(<int>)",
	},
	"bool": {
		"<int> <cmp> <int>", "<int> <cmp> <int>", "<int> <cmp> <int>", "<int> <cmp> <int> <cmp> <int>", "<int> % 2 == 0", "<int> <cmp> <bool>",
		"<str> <cmp> <str>", "<ints> <cmp> <ints>", "<strs> <cmp> <strs>", "<tuple> <cmp> <tuple>", "<pair> <cmp> <pair>",
		"<any> <eq> <any>", "<maybe> <eq> <maybe>", "<point> <eq> <point>", "<colour> <eq> <colour>", "<colour> is <colour>",
		"<maybe> is None", "<any> is not None", "<any> is True", "not <any>", "bool(<any>)",
		"<bool> <logic> <bool>", "<bool> <logic> <bool>", "<bool> <bitop> <bool>",
		"<int> <in> <ints>", "<int> <in> <tuple>", "<int> <in> <range>", "<int> <in> {1, 2, 5}", "<str> <in> <str>", "<str> <in> <strs>", "<any> <in> <pair>",
		"<int> <in> set(<ints>)", "<all>(<ints>)", "<all>(<cond x> for x in <each>)", "<all>([<cond c> for c in <text>])", "<all>(<cond x y> for x, y in <both>)",
		"<str>.startswith(<str>)", "<str>.endswith(<str>)", "<str>.<test>()", "isinstance(<any>, <class>)",
	},
	"str": {
		"<str> + <str>", "<str> + <str>", "<str> * <small>", "<str>[<at>]", "<str>[<cut>]", "<str>[<cut>]", "<str> <logic> <str>", "<strs>[<at>]", "<pair>[1]",
		"str(<int>)", "chr(<int>)", "chr(97 + <small>)", "chr(0xd800 + <small>)", "f'{<=int>}:{<=str>}'", "bin(<int>)", "hex(<int>)", "<colour>.name", "<best>(<str>, <str>)", "<best>(<text>)",
		"<str>.join(<text>)", "''.join(<str c> for c in <text> if <cond c>)", "<str>.<edit>()", "<str>.strip(<str>)", "<str>.replace(<str>, <str>)",
	},
	"ints": {
		"<ints> + <ints>", "<ints> + [<int>]", "<ints> * <small>", "<small> * [<int>]", "<ints>[<cut>]", "<ints>[<cut>]", "<ints>[<cut>]", "list(<each>)", "<ints>.copy()", "<grid>[<at>]",
		"[<int x> for x in <each>]", "[<int x> for x in <each> if <cond x>]", "[x for x in <each> if <cond x>]", "[<int x y> for x, y in <both>]",
		"[<int x y> for x in <each> for y in <each x>]", "[<int c> for c in <text>]", "[*<ints>, <int>]", "list(map(abs, <ints>))", "list(filter(lambda x: <cond x>, <ints>))",
		"sorted(<each>)", "sorted(<ints>, reverse=<bool>)", "sorted(<ints>, key=lambda x: <int x>, reverse=<bool>)", "sorted(set(<ints>))",
	},
	"strs": {
		"<strs> + <strs>", "<strs>[<cut>]", "list(<text>)", "[<str c> for c in <text>]", "[<str x> for x in <each>]",
		"<str>.split()", "<str>.split(<str>)", "sorted(<text>)", "sorted(<strs>, key=len)",
	},
	"tuple":  {"<tuple> + <tuple>", "<tuple> * <small>", "<tuple>[<cut>]", "tuple(<each>)", "divmod(<int>, <int>)"},
	"pair":   {"<best>(<pair>, <pair>)", "list(enumerate(<text>))[<at>]"},
	"maybe":  {"<int> if <cond> else None", "<maybe> <logic> <maybe>", "next((x for x in <each> if <cond x>), None)"},
	"grid":   {"<grid> + <grid>", "<grid>[<cut>]", "[<ints>] * <small>", "[<ints x> for x in <each>]", "[l for l in <grid> if <cond l>]"},
	"colour": {"Colour(<small>)"},
	"point":  {"Point(<point>.y, <int>)"},
}

var simpleStatements = []string{
	"<+int> = <int>", "<+int> = <int>", "<+int> = <int>", "<+bool> = <bool>", "<+str> = <str>", "<+ints> = <ints>", "<+ints> = list(<each>)",
	"<+strs> = <strs>", "<+tuple> = <tuple>", "<+pair> = <pair>", "<+maybe> = <maybe>", "<+colour> = <colour>", "<+point> = <point>",
	"<=int> <op>= <int>", "<=int> <op>= <int>", "<=int> += <int>", "<=int> += 1", "<=int> <bitop>= <int>", "<=int> >>= <small>",
	"<=str> += <str>", "<=tuple> += <tuple>", "<+int>, <+int> = <int>, <int>", "<+int>, <+str> = <pair>", "<+int>, <+int> = <each>",
	"<+int>, *<+ints> = <ints>", "<+int> = <+int> = <int>", "<+bool> = (<+int> := <int>) <cmp> <int>",
	"<=ints>.append(<int>)", "<=ints>.append(<int>)", "<=strs>.append(<str>)", "<=ints>.extend(<each>)", "<=ints> += <ints>", "<=ints> *= <small>",
	"<=ints>[<at>] = <int>", "<=ints>[<at>] <op>= <int>", "<=ints>[<at>], <=ints>[<at>] = <int>, <int>", "<=ints>.insert(<at>, <int>)",
	"<+int> = <=ints>.pop()", "<+int> = <=ints>.pop(<at>)", "<=ints>.remove(<int>)", "<=ints>.reverse()", "<=ints>.sort()", "<=ints>.clear()", "del <=ints>[<at>]",
	"assert <cond>", "if <cond>: raise <error>('why')", "if <cond>: return <result>", "if <cond>: return <result>",
}

// sharingStatements make aliases and change lists, which the front end must follow exactly or refuse.
var sharingStatements = []string{
	"<+ints> = <shared>", "<+ints> = <shared>", "<+ints> = <=ints>[:]", "<+ints> = <+ints> = [<int>]", "<+ints>, <+ints> = <shared>, <shared>",
	"<+grid> = [<shared>]", "<+grid> = [[<int>]] * 2", "<+grid> = list(<=grid>)", "<=grid>.append(<shared>)", "<=grid>[0] = <shared>", "<+ints> = <=grid>.pop()",
	"<=grid>[0].append(<int>)", "<=grid>[-1][0] = <int>", "<=grid>[0] += <ints>", "for l in <=grid>: <change l>",
	"<change>", "<change>", "<change>", "<change>", "<change>", "<change>", "if <cond>: <change>",
	"for x in <each>: <change x>", "for x, y in <both>: <change x y>", "for k# in range(2):\n    <change k#>\n    <=ints> = <shared>",
	"<+int> = len(<=ints>) + <=ints>.pop() + len(<=ints>)", "<+bool> = <=ints> == [<=ints>.pop()]", "<+ints> = <=ints> + [<=ints>.pop()]",
	"<+ints> = [<=ints>.pop() for x in <each>]", "<=ints>.append(<=ints>.pop())", "<=ints>[<=ints>.pop()] = <=ints>.pop()", "<=ints>[-1] += <=ints>.pop()",
	"try:\n    <=ints>.extend(6 // x for x in <each>)\nexcept ZeroDivisionError:\n    <change>",
	"try:\n    <=ints>.sort(key=lambda x: <int x>)\nexcept Exception:\n    pass",
	"z = <lazy>\n<change>\n<+ints> = list(z)",
}

// tangledLoops read and change the same few variables for several passes, and record what each pass saw.
var tangledLoops = []string{
	"for x in range(2 + n_1 % 2):\n    log.append(<seen x>)\n    <update x>",
	"for x in l_0[:3]:\n    <update x>\n    <update x>\n    log.append(<seen x>)",
	"while len(log) < 2 + n_1 % 2:\n    <update>\n    log.append(<seen>)",
	"for x in range(2 + n_1 % 2):\n    for y in range(x + n_1 % 2):\n        <update x y>\n    log.append(<seen x>)",
}

var jumps = []string{"if <cond>: break", "if <cond>: continue"}

var compoundStatements = []string{
	"if <cond>:<block>", "if <cond>:<block>\nelse:<block>", "if <cond>:<block>\nelif <cond>:<block>\nelse:<block>",
	"for x in <each>:<loop x>", "for x in <each>:<loop x>", "for c in <text>:<loop c>", "for x, y in <both>:<loop x y>", "for x in <each>:<loop x>\nelse:<block>",
	"k# = <small>\nwhile k# > 0:\n    k# -= 1<loop k#>",
	"k# = 0\nwhile k# < 3 and <cond k#>:\n    k# += 1<loop k#>\nelse:<block>",
	"k# = <int> % 100\nwhile True:\n    k# //= 4\n    if not k#: break<loop k#>",
	"try:<block>\nexcept <catch>:<block>",
	"try:\n    return <result>\nexcept <catch>:<block>",
	"try:<block>\nexcept <catch>:<block>\nexcept <catch>:\n    raise <error>\nelse:<block>",
	"match <int>:\n    case 0 | 1:<case>\n    case -1:<case>\n    case x if <cond x>:<case x>",
	"match <maybe>:\n    case None:<case>\n    case True:<case>\n    case int(x):<case x>",
	"match <colour>:\n    case Colour.RED:<case>\n    case _:<case>",
	"match <pair>:\n    case (0, c):<case c>\n    case (x, 'a' | ''):<case x>",
	"match <ints>:\n    case []:<case>\n    case [x]:<case x>\n    case [x, *_, y]:<case x y>",
	"match <point>:\n    case Point(0, y):<case y>\n    case Point(x=x, y=1):<case x>",
}

// helpers are functions that the entry function may call, each with the call.
var helpers = []struct{ result, definition, call string }{
	{"int", "def helper(x, y=3):<body x y>", "helper(<int>)"},
	{"int", "def helper(x, y):<body x y>", "helper(y=<int>, x=<int>)"},
	{"bool", "def helper(x, c):<body x c>", "helper(<int>, <str>)"},
	{"ints", "def helper(l):\n    return l", "helper(<ints>)"},
	{"ints", "def helper(l, x):<body l x>", "helper(<ints>, <int>)"},
	{"int", "def helper(k, x):\n    if k <= 0:\n        return <int x>\n    return <int k x> <op> helper(k - 1, <int k x>)", "helper(<small>, <int>)"},
	{"int", "def helper(l):\n    if not l:\n        return <int>\n    x = l[0]\n    return helper(l[1:]) <op> <int x>", "helper(<ints>)"},
	{"str", "def helper(s):\n    return helper(s[:-1]) + <str s> if s else <str>", "helper(<str>)"},
}

// preludes are put before a program that mentions their names.
var preludes = []struct{ name, source string }{
	{"math.", "import math\n"},
	{"Colour", "from enum import Enum\nclass Colour(Enum):\n    RED = 0\n    GREEN = 1\n    BLUE = 3\n"},
	{"Point", "from dataclasses import dataclass\n@dataclass(frozen=True)\nclass Point:\n    x: int\n    y: int = 1\n"},
	{"Refusal", "class Refusal(ValueError):\n    pass\n"},
}
