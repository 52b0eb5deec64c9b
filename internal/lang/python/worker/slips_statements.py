"""Slips in statements: one too many or too few, in the wrong order, at the wrong depth, or of the wrong kind."""

from __future__ import annotations

import _ast as ast

import syntax
from instrument import called_name
from sites import COLLECTION, LOOPS, NUMBER, TRUTH, fits, literal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from sites import Site, Slip

MAX_COPIED = 10
MAX_GUARDED = 6
_EXITS = (ast.Return, ast.Raise, ast.Break, ast.Continue)
_SIMPLE = (ast.Assign, ast.AugAssign, ast.Expr)


class Lines:
    """The whole lines of a statement, from the start of the first to before the end of the last."""

    def __init__(self, site: Site, node: Any) -> None:
        text = site.text
        self.start, self.end = text.data.rfind(b"\n", 0, text.start(node)) + 1, text.line_starts[node.end_lineno] - 1
        self.indent, self.source = text.data[self.start : text.start(node)], text.data[self.start : self.end]
        rest = text.data[text.end(node) : self.end].lstrip()
        self.are_its_own = (
            not self.indent.strip() and rest[:1] in (b"", b"#") and not self.source.lstrip().startswith(b"elif")
        )

    def moved(self, indent: bytes) -> bytes:
        lines = self.source.split(b"\n")
        return b"\n".join(indent + line[len(self.indent) :] if line.startswith(self.indent) else line for line in lines)


def _block(site: Site) -> list[Any]:
    return list(getattr(site.parent, site.field))


def _neighbour(site: Site, offset: int) -> Any:
    block = _block(site)
    at = block.index(site.node) + offset
    is_docstring = at == 0 and isinstance(site.parent, syntax.FUNCTIONS) and syntax.has_docstring(site.parent)
    return block[at] if 0 <= at < len(block) and not is_docstring else None


def _in_loop(site: Site) -> bool:
    return any(isinstance(above.node, LOOPS) and above.scope is site.scope for above in site.ancestors())


def _is_movable(site: Site) -> bool:
    return isinstance(site.node, ast.stmt) and site.above is not None and Lines(site, site.node).are_its_own


def keywords(site: Site) -> Iterator[Slip]:
    node, text = site.node, site.text
    if isinstance(node, ast.Break | ast.Continue):
        yield site.put("break or continue", 1.3, b"continue" if isinstance(node, ast.Break) else b"break")
    elif isinstance(node, ast.Return) and _in_loop(site):
        yield site.put("early return", 2.6, b"continue")
        yield site.put("early return", 2.6, b"break")
    elif isinstance(node, ast.If | ast.While):
        start = text.start(node)
        old = next(word for word in (b"if", b"elif", b"while") if text.data.startswith(word, start))
        others = [b"if"] if old != b"if" else [] if node.orelse else [b"while"]
        if old == b"if" and site.above and isinstance(_neighbour(site, -1), ast.If):
            others.append(b"elif")
        for other in others:
            yield "wrong keyword", 2, start, start + len(old), other
    elif isinstance(node, ast.Expr) and site.above:
        yield site.put("missing return", 1.5 if _neighbour(site, 1) is None else 3, b"return " + text.of(node))
        if isinstance(call := node.value, ast.Call):
            for owner in (getattr(call.func, "value", None), *call.args[:1]):
                if isinstance(owner, ast.Name):
                    yield site.put("discarded result", 2, b"%s = %s" % (text.of(owner), text.of(call)))
        elif isinstance(call, ast.Compare) and isinstance(call.ops[0], ast.Eq):
            yield site.put("operator", 1, text.of(node).replace(b"==", b"=", 1))
    elif isinstance(node, ast.Assign) and isinstance(getattr(node.value, "func", None), ast.Attribute):
        yield site.put("extra assignment", 2.5, text.of(node.value))
    if isinstance(node, ast.Return) and node.value is None:
        for name in site.names():
            yield site.put("missing return", 2, b"return " + name.encode())


def extra_statements(site: Site) -> Iterator[Slip]:
    if not _is_movable(site) or hasattr(site.node, "name"):
        return
    node, own = site.node, Lines(site, site.node)
    if len(_block(site)) > 1:
        yield "extra statement", 2.3 if hasattr(node, "body") else 1.9, own.start, own.end + 1, b""
    elif site.field == "orelse":
        start = site.text.data.rfind(b"\n", 0, site.text.data.rfind(b"else", 0, own.start))
        yield "extra statement", 2.3, start, own.end, b""
    elif getattr(site.parent, "orelse", None):
        yield site.put("extra statement", 3, b"pass")
    if isinstance(node, ast.If) and not node.orelse and (first := Lines(site, node.body[0])).are_its_own:
        first.source = site.text.data[site.text.line_starts[node.test.end_lineno or 0] : own.end]
        yield "extra condition", 2.6, own.start, own.end, first.moved(own.indent)


def placement(site: Site) -> Iterator[Slip]:
    if not _is_movable(site):
        return
    data, own = site.text.data, Lines(site, site.node)
    before, after = _neighbour(site, -1), _neighbour(site, 1)
    if before and (other := Lines(site, before)).are_its_own:
        yield "order of statements", 2.4, other.start, own.end, own.source + data[other.end : own.start] + other.source
    inner, rarity = before, 2.0
    while isinstance(inner, (ast.If, *LOOPS)):
        inner = (inner.orelse or inner.body)[-1]
        if (other := Lines(site, inner)).are_its_own:
            yield "indentation", rarity, own.start, own.end, own.moved(other.indent)
        rarity += 0.4
    if isinstance(after, LOOPS) and (other := Lines(site, after.body[0])).are_its_own:
        header = data[own.end + 1 : other.start]
        yield "misplaced statement", 2.4, own.start, other.start, header + own.moved(other.indent) + b"\n"
    if isinstance(site.parent, LOOPS) and len(_block(site)) > 1 and (outer := Lines(site, site.parent)).are_its_own:
        kept = data[outer.start : own.start - 1]
        yield "misplaced statement", 2.6, outer.start, own.end, own.moved(outer.indent) + b"\n" + kept
    rarity = 1.8
    for above in site.ancestors():
        if not isinstance(above.node, (ast.If, *LOOPS)) or above.node.end_lineno != site.node.end_lineno:
            break
        if (outer := Lines(site, above.node)).indent.strip():
            break
        if len(_block(site)) > 1:
            yield "indentation", rarity, own.start, own.end, own.moved(outer.indent)
        elif site.field == "orelse" and isinstance(site.parent, ast.If):
            start = data.rfind(b"\n", 0, data.rfind(b"else", 0, own.start)) + 1
            yield "indentation", rarity + 0.5, start, own.end, own.moved(outer.indent)
        rarity += 0.4


def _never_advances(site: Site, name: str) -> bool:
    """Whether the statement is in a `while` that tests a variable and does not change it."""
    loop = site.parent
    if not isinstance(loop, ast.While):
        return False
    uses = [[node for node in syntax.walk(part) if getattr(node, "id", "") == name] for part in (loop.test, loop.body)]
    return bool(uses[0]) and not any(isinstance(node.ctx, ast.Store) for node in uses[1])


def _statements_to_add(site: Site) -> Iterator[tuple[str, bytes, float]]:
    """Those that could follow a statement. The end of a block is the likeliest to lack one."""
    sorts, names, is_last = site.scope.sorts(), site.names(), _neighbour(site, 1) is None
    if is_last and isinstance(site.parent, syntax.FUNCTIONS):
        later = [name for name in reversed(site.scope.variables()) if name not in names]
        for source in [*later, *names, "True", "False", "-1", "0"]:
            yield "missing return", b"return " + source.encode(), 1.8
        return
    kind, in_loop = "missing statement", _in_loop(site)
    if is_last and in_loop and isinstance(site.parent, ast.If):
        yield kind, b"break", 2.2
        yield kind, b"continue", 2.6
    base = 3 if is_last else 4.2
    simple = [each.node for each in site.scope.sites if isinstance(each.node, _SIMPLE) and each.node is not site.node]
    for copied in sorted(simple, key=lambda each: abs(each.lineno - site.node.lineno))[:MAX_COPIED]:
        is_reset = isinstance(copied, ast.Assign) and (
            literal(copied.value) is not ... or isinstance(copied.value, ast.List)
        )
        if copied.lineno == copied.end_lineno:
            yield kind, site.text.of(copied), base + (0 if is_reset else 0.4)
    methods = {
        (site.text.of(each.node.func.value), called_name(each.node))
        for each in site.scope.sites
        if called_name(each.node) in ("append", "add") and isinstance(each.node.func, ast.Attribute)
    }
    for name in names:
        sort, spelled = sorts.get(name), name.encode()
        if sort == NUMBER or (sort is None and in_loop):
            rarity = 1.5 if is_last and _never_advances(site, name) else base
            yield kind, spelled + b" += 1", rarity
            yield kind, spelled + b" -= 1", rarity
        if sort == TRUTH:
            yield kind, spelled + b" = True", base
            yield kind, spelled + b" = False", base
            yield kind, b"%s = not %s" % (spelled, spelled), base + 0.3
        if fits(sort, COLLECTION):
            for method in (b".pop()", b".clear()") if in_loop else (b".sort()", b".reverse()"):
                yield kind, spelled + method, 3.6 if sort else 4.4
        own = [method for owner, method in sorted(methods) if owner == spelled] or ["append", "add"][
            : 2 * (sort == COLLECTION)
        ]
        for other in [other for other in names if other != name] if is_last or in_loop else ():
            for method_name in own:
                yield kind, b"%s.%s(%s)" % (spelled, method_name.encode(), other.encode()), base + 0.8
            if fits(sort, sorts.get(other)) and in_loop:
                yield kind, b"%s = %s" % (spelled, other.encode()), base + 0.6
                yield kind, b"%s += %s" % (spelled, other.encode()), base + 1.2


def missing_statements(site: Site) -> Iterator[Slip]:
    if not _is_movable(site):
        return
    own = Lines(site, site.node)
    if not isinstance(site.node, _EXITS):
        for kind, source, rarity in _statements_to_add(site):
            yield kind, rarity, own.end, own.end, b"\n" + own.indent + source
    if isinstance(site.parent, syntax.FUNCTIONS) and _neighbour(site, -1) is None:
        for name in [name.encode() for name in site.names() if name in [each.arg for each in site.parent.args.args]]:
            for form in (b"abs(%s)", b"sorted(%s)", b"list(%s)", b"%s.lower()", b"%s.strip()"):
                yield "missing statement", 3.7, own.start, own.start, b"%s%s = %s\n" % (own.indent, name, form % name)


def missing_guards(site: Site) -> Iterator[Slip]:
    """A loop's statement that should not always run. Guards compare variables, never a variable and a value."""
    if not isinstance(site.node, _SIMPLE) or not _is_movable(site) or not _in_loop(site):
        return
    own, sorts = Lines(site, site.node), site.scope.sorts()
    unit = own.indent[len(Lines(site, site.parent).indent) :]
    used = {getattr(node, "id", "") for node in syntax.walk(site.node)}
    names = site.names()[:MAX_GUARDED]
    for name in [name for name in names if name in used and sorts.get(name) != COLLECTION]:
        guards = [name]
        for other in [other for other in names if other != name]:
            tests = ("not in", "in") if sorts.get(other) == COLLECTION else ("==", "!=", "<", ">")
            guards += [f"{name} {test} {other}" for test in tests]
        for guard in guards:
            source = b"%sif %s:\n%s" % (own.indent, guard.encode(), own.moved(own.indent + unit))
            yield "missing condition", 4.4, own.start, own.end, source


CATALOGUE = (keywords, extra_statements, placement, missing_statements, missing_guards)
