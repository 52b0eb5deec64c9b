"""Slips in which value is used: constants, initial values, variables, items and slices."""

from __future__ import annotations

import _ast as ast

import syntax
from sites import ATOM, COLLECTION, NUMBER, SIGN, SUM, TRUTH, binding, fits, literal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from sites import Site, Slip

MAX_STRING = 40
MAX_BORROWED = 16
MAX_BORROWED_BYTES = 40
_BLANKS = (b"None", b"0", b"1", b"-1", b"False", b"True", b"[]", b'""')
_COMPOUNDS = (ast.Call, ast.Subscript, ast.BinOp, ast.Attribute)


def _is_idle(site: Site, value: float) -> bool:
    """Whether a constant would leave such a thing as `x + 0`, which is better dropped."""
    binds = binding(site.parent) if isinstance(site.parent, ast.BinOp) else None
    is_neutral = isinstance(getattr(site.parent, "op", None), ast.Mult | ast.Pow | ast.FloorDiv) and value == 1
    return binds is not None and (is_neutral or (value == 0 and not isinstance(site.parent.op, ast.Mult | ast.Mod)))


def numbers(site: Site) -> Iterator[Slip]:
    value = literal(site.node)
    if type(value) not in (int, float) or not site.is_value() or not abs(value) < 1e100:
        return
    others = [(value - 1, 1.3), (value + 1, 1.3), (0, 1.6), (1, 1.6), (-value, 1.8), (-1, 2.2), (2, 2.2)]
    others += [(other, 2.4) for other in site.scope.constants(int, float)]
    others += [(value + 2, 2.8), (value - 2, 2.8), (value * 10, 3), (value * 2, 3), (10, 3.5)]
    others += [(value / part, 3) for part in (10, 2) if isinstance(value, float) or value % part == 0]
    for other, rarity in others:
        typed = round(other, 12) + 0.0 if isinstance(value, float) else int(other)
        if typed != value and not _is_idle(site, typed):
            yield site.put("constant", rarity, repr(typed).encode(), SIGN)


def _quoted(site: Site, value: str) -> bytes:
    spelled = repr(value)
    if site.text.of(site.node).endswith(b'"') and '"' not in value and "'" not in value:
        spelled = '"' + spelled[1:-1] + '"'
    return spelled.encode()


def strings(site: Site) -> Iterator[Slip]:
    value = literal(site.node)
    if type(value) is not str or not site.is_value() or len(value) > MAX_STRING:
        return
    others = [("", 2.0), (" ", 2.0), (value.strip(), 2), (value[1:], 2.5), (value[:-1], 2.5), (value + " ", 2.5)]
    others += [(other, 2.2) for other in site.scope.constants(str) if len(other) <= MAX_STRING]
    others += [(value.lower(), 2.5), (value.upper(), 2.5), (value.capitalize(), 2.8), (value[::-1], 3)]
    others += [(value + value.swapcase(), 2.8)] if value != value.swapcase() else []
    others += [(value[:i] + value[i + 1 :], 3) for i in range(1, len(value) - 1)]
    others += [(" " + value, 3.5), *((mark, 3.5) for mark in ",.-_\n")] if len(value) <= 2 else []
    for other, rarity in others:
        if other != value:
            yield site.put("constant", rarity, _quoted(site, other))


def blanks(site: Site) -> Iterator[Slip]:
    """What a variable starts from, and what is returned when there is nothing to return."""
    node, value = site.node, literal(site.node)
    if not site.is_value():
        return
    if isinstance(value, bool):
        yield site.put("constant", 1.2, repr(not value).encode())
    is_empty = isinstance(node, ast.List | ast.Tuple | ast.Dict) and not any(getattr(node, f) for f in node._fields[:1])
    is_initial = isinstance(site.parent, ast.Assign | ast.AnnAssign | ast.arguments)
    kind = "initial value" if is_initial else "constant"
    if not is_initial and not isinstance(site.parent, ast.Return):
        return
    if value is not ... or is_empty:
        for blank in _BLANKS:
            yield site.put(kind, 2.7, blank, SIGN)
    if not is_initial or site.sort() == TRUTH:
        return
    if site.sort() != COLLECTION:
        for start, rarity in ((b"0", 2.3), (b"1", 2.5), (b'float("inf")', 2.6), (b'float("-inf")', 2.6)):
            yield site.put(kind, rarity + (value is ...), start)
    elif is_empty:
        for start in (b"[0]", b"[1]", b"[[]]", b"{}", b"set()"):
            yield site.put(kind, 3, start)
    elif isinstance(node, ast.List):
        yield site.put(kind, 2.3, b"[]")
    for name in site.names() if value is not ... or is_empty else ():
        if fits(site.scope.sorts().get(name), COLLECTION):
            yield site.put(kind, 2.5, name.encode() + b"[0]")
            yield site.put(kind, 3, b"len(%s)" % name.encode())
            yield site.put(kind, 3.2, b"len(%s) - 1" % name.encode(), SUM)


def variables(site: Site) -> Iterator[Slip]:
    node, scope = site.node, site.scope
    is_target = isinstance(node, ast.Name) and isinstance(site.parent, ast.Assign | ast.AugAssign | ast.Tuple)
    if isinstance(node, ast.Attribute) and site.field != "func":
        for other in scope.shared.attributes(node.value):
            yield (
                "wrong attribute",
                2,
                site.text.end(node) - len(node.attr.encode()),
                site.text.end(node),
                other.encode(),
            )
    if not site.is_value() and not is_target:
        return
    if isinstance(node, ast.Name):
        rarity = 1.8 if site.is_value() else 2.3
    else:
        rarity = 2.6 if literal(node) is not ... else 3.2 if isinstance(node, _COMPOUNDS) else 0
    names = site.names() + scope.shared.constants[:8] if rarity else []
    for place, name in enumerate(names):
        sort = scope.sorts().get(name)
        if fits(site.expected_sort(), sort):
            yield site.put("wrong variable", rarity + place / 50 + 1.5 * (not fits(site.sort(), sort)), name.encode())
    if (
        site.is_value()
        and isinstance(node, (ast.Name, *_COMPOUNDS))
        and fits(site.sort(), NUMBER)
        and not site.is_test()
    ):
        for constant in (0, 1):
            if not _is_idle(site, constant):
                yield site.put("constant", 3.2, b"%d" % constant)


def exchanged_variables(site: Site) -> Iterator[Slip]:
    """Two variables that are each in the other's place, or one that is wrong throughout a statement."""
    if not isinstance(site.node, ast.stmt) or hasattr(site.node, "name"):
        return
    text, known = site.text, site.names()
    uses = [
        each.node
        for each in site.scope.sites
        if each.statement is site and isinstance(each.node, ast.Name) and each.node.id in known
    ]
    uses.sort(key=text.start)
    used = list(dict.fromkeys(use.id for use in uses))
    renamings = [{a: b, b: a} for i, a in enumerate(used) for b in used[:i]]
    renamings += [{a: b} for a in used if sum(use.id == a for use in uses) > 1 for b in known if b != a]
    for renaming in renamings:
        if fits(*(site.scope.sorts().get(name) for name in next(iter(renaming.items())))):
            spans = [(text.start(use), text.end(use), renaming[use.id].encode()) for use in uses if use.id in renaming]
            yield "wrong variable", 2.8, *text.joined(spans)


def borrowed(site: Site) -> Iterator[Slip]:
    """An expression that the same function has elsewhere, in place of this one or as a bound on it."""
    if not site.is_value() or site.is_test() or not isinstance(site.node, (ast.Name, ast.Constant, *_COMPOUNDS)):
        return
    others: dict[bytes, Any] = {}
    for each in sorted(site.scope.sites, key=lambda each: abs(each.statement.node.lineno - site.node.lineno)):
        if isinstance(each.node, _COMPOUNDS) and each.is_value() and fits(each.sort(), site.sort()):
            others.setdefault(site.text.of(each.node), each.node)
        if len(others) == MAX_BORROWED:
            break
    hidden = set(site.scope.sorts()) - set(site.names())
    for source, other in others.items():
        is_bound = not any(getattr(part, "id", None) in hidden for part in syntax.walk(other))
        if len(source) <= MAX_BORROWED_BYTES and is_bound:
            yield site.put_node("wrong expression", 4.2 if type(other) is type(site.node) else 5.2, other)
            is_stored = isinstance(site.parent, ast.Assign | ast.Tuple) and fits(site.sort(), NUMBER)
            for extreme in (b"max", b"min") if is_stored and other is not site.node else ():
                yield site.put("missing call", 4.2, b"%s(%s, %s)" % (extreme, source, site.spell(site.node)))


def items(site: Site) -> Iterator[Slip]:
    node, text = site.node, site.text
    if isinstance(node, ast.Subscript) and site.is_value():
        yield site.put_node("extra slice", 1.8 if isinstance(node.slice, ast.Slice) else 2.8, node.value)
    if isinstance(node, ast.Slice):
        lower, upper, step = (text.of(part) if part else b"" for part in (node.lower, node.upper, node.step))
        forms = [(b"", upper, step), (lower, b"", step), (lower, upper, b""), (upper, lower, step)]
        forms += [(lower or b"1", upper, step), (lower, upper or b"-1", step)]
        forms += [(lower, upper, step or b"2"), (lower, upper, step or b"-1")]
        for form in forms:
            yield site.put("slice", 2, b":".join(form if form[2] else form[:2]))
        for name in site.names():
            if fits(site.scope.sorts().get(name), NUMBER):
                for form in ((lower or name.encode(), upper, step), (lower, upper or name.encode(), step)):
                    yield site.put("slice", 3, b":".join(form if form[2] else form[:2]))
    elif site.field == "slice" and site.is_value():
        for form_ in (b"%s:", b":%s"):
            yield site.put("slice", 3, form_ % text.of(node))
    if site.is_value() and literal(node) is ... and fits(site.sort(), COLLECTION) and not site.is_test():
        whole = site.spell(node, ATOM)
        for suffix, rarity in ((b"[::-1]", 3), (b"[1:]", 3), (b"[:-1]", 3), (b"[0]", 3.8), (b"[-1]", 3.8)):
            yield site.put("slice", rarity + (site.sort() is None), whole + suffix)
        for name in site.names() if isinstance(node, ast.Name) else ():
            if name != node.id and fits(site.scope.sorts().get(name), NUMBER):
                for cut in (b"[%s:]", b"[:%s]"):
                    yield site.put("slice", 3.6 + (site.sort() is None), whole + cut % name.encode())
    if isinstance(node, ast.Name) and site.is_value():
        for name in site.names():
            if name != node.id and site.scope.sorts().get(name) == COLLECTION and site.sort() != COLLECTION:
                yield site.put("missing subscript", 3.6, b"%s[%s]" % (name.encode(), text.of(node)))


CATALOGUE = (numbers, strings, blanks, variables, exchanged_variables, borrowed, items)
