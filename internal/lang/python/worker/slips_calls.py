"""Slips in calls: the wrong function, one too many or too few, and wrong arguments."""

from __future__ import annotations

import _ast as ast

from instrument import called_name
from sites import ATOM, COLLECTION, LOOSE, NUMBER, SUM, TRUTH, fits, literal
from slips_operators import swapped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sites import Site, Slip

_SIBLINGS = (
    "min max sum len, any all, floor ceil trunc, int round float abs, sorted reversed list set tuple, ord chr, "
    "str repr int, bin hex oct, lower upper swapcase title capitalize casefold, startswith endswith, "
    "strip lstrip rstrip, find rfind index rindex count, ljust rjust center, split rsplit splitlines, "
    "partition rpartition, removeprefix removesuffix, isdigit isalpha isalnum isupper islower isspace, "
    "append extend add update appendleft, pop popleft, remove discard pop, sort reverse, keys values items, "
    "get pop setdefault, union intersection difference symmetric_difference, issubset issuperset isdisjoint, "
    "match search fullmatch, bisect_left bisect_right, nlargest nsmallest, gcd lcm, sin cos tan, log log2 log10, "
    "sqrt isqrt, copy deepcopy, permutations combinations combinations_with_replacement, mean median, "
    "stdev pstdev, variance pvariance, map filter"
)
_FAMILIES = [family.split() for family in _SIBLINGS.split(", ")]
_EXCEPTIONS = ("ValueError", "TypeError", "KeyError", "IndexError", "ZeroDivisionError", "RuntimeError")
_WRAPPERS: dict[str, dict[str, float]] = {
    NUMBER: {"abs": 2.2, "int": 2.8, "round": 3.2, "float": 3.6, "str": 3.6},
    COLLECTION: {"sorted": 2.4, "list": 2.8, "set": 3, "len": 3, "reversed": 3.2, "tuple": 3.6, "sum": 3.8, "int": 3.8},
    TRUTH: {"int": 4},
}
_METHODS = {"lower": 2.6, "strip": 3, "upper": 3.4, "split": 4, "values": 4, "items": 4}
_KEYWORDS = {
    "sorted": (b"reverse=True", b"key=len", b"key=abs"),
    "sort": (b"reverse=True", b"key=len", b"key=abs"),
    "min": (b"key=len", b"key=abs", b"default=0", b"default=None"),
    "max": (b"key=len", b"key=abs", b"default=0", b"default=None"),
    "enumerate": (b"1",),
    "round": (b"1", b"2"),
    "pop": (b"0",),
    "get": (b"0",),
    "split": (b"1", b'" "'),
    "replace": (b"1",),
    "int": (b"2",),
}


def siblings(site: Site) -> Iterator[Slip]:
    node, text = site.node, site.text
    if isinstance(node, ast.Raise | ast.ExceptHandler):
        raised = node.exc if isinstance(node, ast.Raise) else node.type
        if isinstance(named := getattr(raised, "func", raised), ast.Name):
            for other in _EXCEPTIONS:
                yield "exception class", 2, text.start(named), text.end(named), other.encode()
    if not (name := called_name(node)):
        return
    others = [(other, 1.4 + family.index(other) / 8) for family in _FAMILIES if name in family for other in family]
    # To sort what was only copied would make a wrong algorithm idle, and not right.
    others = [(other, 3.2 if other == "sorted" else rarity) for other, rarity in others]
    if name in (functions := site.scope.shared.functions):
        others += [(other, 2.2) for other, count in functions.items() if count == functions[name]][:12]
    for other, rarity in others:
        yield "wrong function", rarity, text.end(node.func) - len(name.encode()), text.end(node.func), other.encode()


def extra_calls(site: Site) -> Iterator[Slip]:
    node = site.node
    if isinstance(node, ast.Call) and site.is_value():
        for argument in node.args[:2]:
            if not isinstance(argument, ast.Starred):
                yield site.put_node("extra call", 1.7 if len(node.args) == 1 else 2.4, argument)
        if isinstance(node.func, ast.Attribute):
            yield site.put_node("extra call", 1.7, node.func.value)
    elif isinstance(node, ast.ListComp | ast.SetComp):
        inside = site.text.of(node)[1:-1]
        yield site.put("wrong container", 3, b"{%s}" % inside if isinstance(node, ast.ListComp) else b"[%s]" % inside)
    elif isinstance(node, ast.List | ast.Tuple) and node.elts and isinstance(site.parent, ast.Return):
        inside = b", ".join(map(site.spell, node.elts))
        yield site.put("wrong container", 2.5, b"(%s)" % inside if isinstance(node, ast.List) else b"[%s]" % inside)


def missing_calls(site: Site) -> Iterator[Slip]:
    node, sort = site.node, site.sort()
    if not site.is_value() or literal(node) is not ... or isinstance(node, ast.Lambda):
        return
    source = site.text.of(node)[1:-1] if isinstance(node, ast.GeneratorExp) else site.spell(node)
    # The whole of a result, an assigned value or a loop's items is the likeliest to lack a call.
    unlikeliness = 0.4 * (sort is None) + 0.4 * (
        not isinstance(site.parent, ast.stmt | ast.Compare | ast.comprehension)
    )
    for each, wrappers in _WRAPPERS.items():
        for name, rarity in wrappers.items() if fits(sort, each) and not site.is_test() else ():
            if name not in (called_name(node), called_name(site.parent), *site.scope.sorts()):
                yield site.put("missing call", rarity + unlikeliness, b"%s(%s)" % (name.encode(), source))
    if fits(sort, COLLECTION) and isinstance(node, ast.Name | ast.Subscript | ast.Attribute | ast.Call):
        for name, rarity in _METHODS.items():
            yield site.put("missing call", rarity + unlikeliness, b"%s.%s()" % (site.spell(node, ATOM), name.encode()))
    if isinstance(site.parent, ast.stmt) and not site.is_test():
        if fits(sort, NUMBER):
            yield site.put("missing call", 3.8, b"max(0, %s)" % source)
        if fits(sort, COLLECTION):
            yield site.put("missing call", 3.6, b"sorted(set(%s))" % source)
            yield site.put("missing call", 4, b'"".join(%s)' % source)
        if isinstance(site.parent, ast.Return) and sort is None:
            yield site.put("missing call", 3.6, b"bool(%s)" % source)
        for name in [name for name, count in site.scope.shared.functions.items() if count == 1][:6]:
            yield site.put("missing call", 4.2, b"%s(%s)" % (name.encode(), source))


def both_sides(site: Site) -> Iterator[Slip]:
    """Two values that are compared as they are, and should be in some form."""
    node = site.node
    if isinstance(node, ast.Compare) and len(node.ops) == 1:
        sides = node.left, node.comparators[0]
        if all(literal(side) is ... for side in sides):
            for form in (b"%s.lower()", b"abs(%s)", b"len(%s)", b"set(%s)", b"sorted(%s)", b"int(%s)"):
                room = ATOM if form.startswith(b"%") else LOOSE
                spans = [(site.text.start(side), site.text.end(side), form % site.spell(side, room)) for side in sides]
                yield "missing call", 3.2, *site.text.joined(spans)


def arguments(site: Site) -> Iterator[Slip]:
    node, text = site.node, site.text
    if not isinstance(node, ast.Call):
        return
    name = called_name(node)
    for first, second in zip(node.args, node.args[1:], strict=False):
        yield from swapped(site, "swapped arguments", 1.6, first, second)
    given = sorted([*node.args, *node.keywords], key=text.start)
    for index, argument in enumerate(given):
        start, end = text.start(argument), text.end(argument)
        if index + 1 < len(given):
            end = text.start(given[index + 1])
        elif index:
            start = text.end(given[index - 1])
        yield "extra argument", 2 if index + 1 == len(given) else 2.4, start, end, b""
    for more in _KEYWORDS.get(name, ()):
        if len(given) == 1 and isinstance(given[0], ast.GeneratorExp):
            yield (
                "missing argument",
                2.3,
                text.start(given[0]),
                text.end(given[0]),
                b"(%s, %s)" % (text.of(given[0]), more),
            )
        else:
            at = text.end(given[-1]) if given else text.end(node) - 1
            yield "missing argument", 2.3, at, at, b", " + more if given else more


def ranges(site: Site) -> Iterator[Slip]:
    node = site.node
    if called_name(node) != "range" or not 1 <= len(node.args) <= 3:
        return
    given = [site.spell(each, SUM) for each in node.args]
    if len(given) == 1:
        stop = given[0]
        forms = [(b"1, " + stop, 1.6), (b"1, %s + 1" % stop, 2), (b"2, " + stop, 3), (b"0, %s, 2" % stop, 3)]
        forms.append((b"%s - 1, -1, -1" % stop, 3))
        for name in site.names():
            if fits(site.scope.sorts().get(name), NUMBER):
                forms += [(b"%s, %s" % (name.encode(), stop), 2.8), (b"%s + 1, %s" % (name.encode(), stop), 2.8)]
    else:
        forms = [(b"%s, %s, %s" % (*given[:2], step), 2.6) for step in (b"-1", b"2")]
    for form, rarity in forms:
        yield site.put("range", rarity, b"range(%s)" % form)


CATALOGUE = (siblings, extra_calls, missing_calls, both_sides, arguments, ranges)
