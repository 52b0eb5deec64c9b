"""Slips in how expressions are joined: operators, comparisons, negations, order, brackets and missing terms."""

from __future__ import annotations

import _ast as ast
from itertools import pairwise

from sites import AND, ATOM, COLLECTION, NOT, NUMBER, OPERATORS, OR, PRODUCT, SIGN, SUM, TRUTH, binding, fits, literal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from sites import Site, Slip

# What may have been meant by each, the likeliest first.
_MEANT = {
    ast.Add: "- * | //",
    ast.Sub: "+ * // / %",
    ast.Mult: "+ // / ** - %",
    ast.Div: "// * % -",
    ast.FloorDiv: "/ % * -",
    ast.Mod: "// / * - &",
    ast.Pow: "* +",
    ast.LShift: ">> **",
    ast.RShift: "<< //",
    ast.BitAnd: "| ^ - %",
    ast.BitOr: "& ^ - +",
    ast.BitXor: "| & ** -",
}
_COMPARISONS = {
    ast.Lt: ("<", "<=", ">", ">=", "!=", "=="),
    ast.LtE: ("<=", "<", ">=", ">", "==", "!="),
    ast.Gt: (">", ">=", "<", "<=", "!=", "=="),
    ast.GtE: (">=", ">", "<=", "<", "==", "!="),
    ast.Eq: ("==", "!=", "<=", ">=", "<", ">", "in", "is"),
    ast.NotEq: ("!=", "==", "<", ">", "<=", ">=", "not in", "is not"),
    ast.Is: ("is", "is not", "=="),
    ast.IsNot: ("is not", "is", "!="),
    ast.In: ("in", "not in", "=="),
    ast.NotIn: ("not in", "in", "!="),
}
_SYMMETRIC = (ast.Mult, ast.BitAnd, ast.BitXor)


def _between(site: Site, kind: str, rarity: float, pair: tuple[Any, Any], old: str, new: str) -> Iterator[Slip]:
    for _, start, end, replacement in site.text.between(kind, *pair, old, new):
        yield kind, rarity, start, end, replacement


def swapped(
    site: Site, kind: str, rarity: float, first: Any, second: Any, are_operands: bool = False
) -> Iterator[Slip]:
    for _, start, end, replacement in site.text.swap(first, second, are_operands):
        yield kind, rarity, start, end, replacement


def operators(site: Site) -> Iterator[Slip]:
    node = site.node
    if isinstance(node, ast.BinOp | ast.AugAssign):
        pair, tail = ((node.left, node.right), "") if isinstance(node, ast.BinOp) else ((node.target, node.value), "=")
        old = OPERATORS[type(node.op)][0].decode() + tail
        for place, new in enumerate(_MEANT.get(type(node.op), "").split()):
            yield from _between(site, "operator", min(1.2 + place / 2, 2.5), pair, old, new + tail)
        if tail:
            yield from _between(site, "operator", 1.3, pair, old, "=")
    elif isinstance(node, ast.Assign) and _is_update(site):
        for new, rarity in (("+=", 1.5), ("-=", 2.5), ("*=", 2.5)):
            yield from _between(site, "operator", rarity, (node.targets[-1], node.value), "=", new)
    elif isinstance(node, ast.BoolOp):
        old, new = ("and", "or") if isinstance(node.op, ast.And) else ("or", "and")
        for pair in zip(node.values, node.values[1:], strict=False):
            yield from _between(site, "operator", 1, pair, old, new)
    elif isinstance(node, ast.Compare):
        for left, operator, right in zip([node.left, *node.comparators], node.ops, node.comparators, strict=False):
            old, *others = _COMPARISONS[type(operator)]
            for place, new in enumerate(others):
                yield from _between(site, "comparison", min(1 + place / 4, 2.5), (left, right), old, new)


def _is_update(site: Site) -> bool:
    target = site.node.targets[0]
    if isinstance(target, ast.Name):
        return bool(site.scope.variables().get(target.id) != site.node.lineno)
    return isinstance(target, ast.Subscript | ast.Attribute)


def negations(site: Site) -> Iterator[Slip]:
    node = site.node
    if not site.is_value() or literal(node) is not ...:
        return
    if isinstance(node, ast.UnaryOp):
        yield site.put_node("negation", 1.2, node.operand)
        if isinstance(node.op, ast.Not) and isinstance(node.operand, ast.Name | ast.Attribute):
            yield site.put("test for None", 2, site.spell(node.operand) + b" is None", NOT)
    elif site.is_test() or (isinstance(site.parent, ast.Return) and fits(site.sort(), TRUTH)):
        yield site.put("negation", 3 if isinstance(node, ast.Compare) else 1.5, b"not " + site.spell(node, NOT), NOT)
        if isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
            yield site.put("test for None", 2, site.spell(node) + b" is not None", NOT)
    if fits(site.sort(), NUMBER) and not site.is_test():
        yield site.put("sign", 3, b"-" + site.spell(node, SIGN), SIGN)


def order(site: Site) -> Iterator[Slip]:
    node = site.node
    if isinstance(node, ast.BinOp) and not isinstance(node.op, _SYMMETRIC):
        if not (isinstance(node.op, ast.Add) and site.sort() == NUMBER):
            yield from swapped(site, "swapped operands", 1.7, node.left, node.right, are_operands=True)
    elif isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.In | ast.NotIn):
        yield from swapped(site, "swapped operands", 2, node.left, node.comparators[0])
    elif isinstance(node, ast.BoolOp):
        for first, second in zip(node.values, node.values[1:], strict=False):
            yield from swapped(site, "swapped operands", 2.5, first, second)
    elif isinstance(node, ast.IfExp):
        arms = site.spell(node.orelse, OR), site.spell(node.test, OR), site.spell(node.body)
        yield site.put("swapped branches", 2, b"%s if %s else %s" % arms, binding(node))
    elif isinstance(node, ast.Tuple | ast.List) and len(node.elts) <= 4:
        for first, second in zip(node.elts, node.elts[1:], strict=False):
            yield from swapped(site, "swapped items", 1.7, first, second)


def brackets(site: Site) -> Iterator[Slip]:
    """Turns (a + b) * c into a + b * c, and the other way about."""
    node = site.node
    if not isinstance(node, ast.BinOp | ast.BoolOp) or len(operands := _operands(node)) != 2:
        return
    left, right = operands
    if type(left) is type(node) and len(inner := _operands(left)) == 2:
        yield site.put(
            "brackets",
            2,
            _joined(left, (site.text.of(inner[0]), binding(inner[0])), _group(site, node, inner[1], right)),
            binding(left),
        )
    if type(right) is type(node) and len(inner := _operands(right)) == 2:
        yield site.put(
            "brackets",
            2,
            _joined(right, _group(site, node, left, inner[0]), (site.text.of(inner[1]), binding(inner[1]))),
            binding(right),
        )


def _operands(node: Any) -> list[Any]:
    return [node.left, node.right] if isinstance(node, ast.BinOp) else list(node.values)


def _group(site: Site, model: Any, left: Any, right: Any) -> tuple[bytes, int]:
    return _joined(model, (site.text.of(left), binding(left)), (site.text.of(right), binding(right))), binding(model)


def _joined(model: Any, left: tuple[bytes, int], right: tuple[bytes, int]) -> bytes:
    spelled, binds = OPERATORS[type(model.op)]
    leans_right = isinstance(model.op, ast.Pow)
    first = b"(%s)" % left[0] if left[1] < binds + leans_right else left[0]
    second = b"(%s)" % right[0] if right[1] <= binds - leans_right else right[0]
    return b" ".join((first, spelled, second))


def extra_terms(site: Site) -> Iterator[Slip]:
    node = site.node
    if isinstance(node, ast.BinOp):
        yield site.put_node("extra term", 1.2 if literal(node.right) is not ... else 1.5, node.left)
        yield site.put_node("extra term", 1.2 if literal(node.left) is not ... else 1.6, node.right)
        if isinstance(inner := node.left, ast.BinOp):
            yield site.put("extra term", 2.2, *_group(site, inner, inner.left, node.right))
    elif isinstance(node, ast.BoolOp):
        for dropped in node.values:
            kept = [each for each in node.values if each is not dropped]
            joint = b" %s " % OPERATORS[type(node.op)][0]
            if len(kept) == 1:
                yield site.put_node("extra condition", 1.4, kept[0])
            else:
                source = joint.join(site.spell(each, binding(node)) for each in kept)
                yield site.put("extra condition", 1.4, source, binding(node))
    elif isinstance(node, ast.IfExp):
        yield site.put_node("extra condition", 2, node.body)
        yield site.put_node("extra condition", 2, node.orelse)
    elif isinstance(node, ast.comprehension) and len(node.ifs) == 1:
        start = site.text.data.rfind(b"if", 0, site.text.start(node.ifs[0]))
        yield "extra condition", 2, len(site.text.data[:start].rstrip()), site.text.end(node.ifs[0]), b""
    elif isinstance(node, ast.Tuple | ast.List | ast.Set) and 1 < len(node.elts) <= 12:
        starts, ends = [*map(site.text.start, node.elts)], [*map(site.text.end, node.elts)]
        for start, end in [*pairwise(starts), (ends[-2], ends[-1])]:
            yield "extra item", 1.5, start, end, b""


def missing_terms(site: Site) -> Iterator[Slip]:
    node, sort = site.node, site.sort()
    if not site.is_value() or site.is_test() or literal(node) is not ... or sort == TRUTH:
        return
    summand, factor = site.spell(node, SUM), site.spell(node, PRODUCT)
    is_whole = not isinstance(site.parent, ast.BinOp)
    # Where there is a constant to add already, that is changed.
    has_offset = any(binding(each) == SUM and literal(each.right) is not ... for each in (node, site.parent))
    if fits(sort, NUMBER) and not has_offset:
        is_bound = site.field in ("slice", "lower", "upper") or site.expected_sort() == NUMBER
        for offset in (b" + 1", b" - 1"):
            yield site.put(
                "off by one", 1.1 if is_bound and is_whole else 2.2 if is_whole else 2.6, summand + offset, SUM
            )
    if fits(sort, NUMBER):
        for scale in (b" * 2", b" // 2", b" / 2", b" % 2", b" % 10"):
            yield site.put("missing term", 4, factor + scale, PRODUCT)
        yield site.put("missing term", 4, site.spell(node, ATOM) + b" ** 2", SIGN)
    if not is_whole and binding(node) == ATOM:
        return
    rarity = 3.5 if isinstance(site.parent, ast.stmt) else 5
    for name in site.names():
        other, spelled = site.scope.sorts().get(name), name.encode()
        if other == COLLECTION and fits(sort, NUMBER):
            for operator in (b"/", b"%"):
                yield site.put("missing term", rarity, b"%s %s len(%s)" % (factor, operator, spelled), PRODUCT)
        if not fits(sort, other) or other == TRUTH:
            continue
        yield site.put("missing term", rarity, summand + b" + " + spelled, SUM)
        if COLLECTION in (sort, other):
            yield site.put("missing term", rarity, spelled + b" + " + site.spell(node, PRODUCT), SUM)
            continue
        yield site.put("missing term", rarity, summand + b" - " + spelled, SUM)
        for operator in (b" * ", b" % ", b" // "):
            yield site.put("missing term", rarity + 0.3, factor + operator + spelled, PRODUCT)
        for extreme in (b"max", b"min") if isinstance(site.parent, ast.stmt) else ():
            yield site.put("missing call", rarity, b"%s(%s, %s)" % (extreme, spelled, site.spell(node)))


def missing_conditions(site: Site) -> Iterator[Slip]:
    """Guards by emptiness, a bound or a flag. None names a value, as that would single out an input."""
    is_answer = isinstance(site.parent, ast.Return) and site.sort() == TRUTH and literal(site.node) is ...
    if site.field not in ("test", "ifs") and not is_answer:
        return
    sorts, names = site.scope.sorts(), site.names()
    used = site.text.of(site.node)
    indexed = [
        (site.spell(each.node.slice, SUM), site.spell(each.node.value))
        for each in site.scope.sites
        if isinstance(each.node, ast.Subscript)
        and isinstance(each.node.slice, ast.Name | ast.BinOp)
        and site.text.of(each.node) in used
    ]
    guards = [(b"%s < len(%s)" % pair, 3.0) for pair in indexed] + [(b"%s >= 0" % index, 3.0) for index, _ in indexed]
    guards += [(b"%s in %s" % pair, 3.5) for pair in indexed]
    for name in names:
        rarity = 3.2 if name.encode() in used else 4.2
        guards += [(name.encode(), rarity), (b"not " + name.encode(), rarity + 0.5)]
        if sorts.get(name) != COLLECTION:
            yield site.put(
                "missing condition", rarity, b"%s is None or %s" % (name.encode(), site.spell(site.node, OR)), OR
            )
        if sorts.get(name) != NUMBER:
            yield site.put(
                "missing condition", rarity, b"not %s or %s" % (name.encode(), site.spell(site.node, OR)), OR
            )
    numbers = [name.encode() for name in names if sorts.get(name) == NUMBER][:4]
    guards += [(b"%s > 0" % name, 4.5) for name in numbers]
    guards += [(b"%s %s %s" % (a, test, b), 5.0) for a in numbers for b in numbers if a != b for test in (b"<", b"!=")]
    for guard, rarity in guards:
        yield site.put("missing condition", rarity, guard + b" and " + site.spell(site.node, AND), AND)


CATALOGUE = (operators, negations, order, brackets, extra_terms, missing_terms, missing_conditions)
