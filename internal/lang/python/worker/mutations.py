"""The small bugs that can be planted in a statement, each as an edit of its text."""

from __future__ import annotations

import _ast as ast
from itertools import pairwise

import syntax
from instrument import called_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    # A kind of bug, the offsets of the text to replace, and what replaces it.
    Edit = tuple[str, int, int, bytes]

_OTHER_OPERATORS = {
    ast.Add: ("+", "-"),
    ast.Sub: ("-", "+"),
    ast.Mult: ("*", "+"),
    ast.Div: ("/", "//", "*"),
    ast.FloorDiv: ("//", "/", "%"),
    ast.Mod: ("%", "//"),
    ast.Pow: ("**", "*"),
    ast.LShift: ("<<", ">>"),
    ast.RShift: (">>", "<<"),
    ast.BitAnd: ("&", "|"),
    ast.BitOr: ("|", "&"),
    ast.BitXor: ("^", "|"),
    ast.And: ("and", "or"),
    ast.Or: ("or", "and"),
    ast.Eq: ("==", "!="),
    ast.NotEq: ("!=", "=="),
    ast.Lt: ("<", ">"),
    ast.LtE: ("<=", ">="),
    ast.Gt: (">", "<"),
    ast.GtE: (">=", "<="),
    ast.Is: ("is", "is not"),
    ast.IsNot: ("is not", "is"),
    ast.In: ("in", "not in"),
    ast.NotIn: ("not in", "in"),
}
_OTHER_BOUNDS = {ast.Lt: "<=", ast.LtE: "<", ast.Gt: ">=", ast.GtE: ">"}
_ORDERED = (ast.Sub, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.LShift, ast.RShift)
_PAIRS = "min max, any all, floor ceil, lower upper, startswith endswith, lstrip rstrip, find rfind, ljust rjust"
_OPPOSITES = {a: b for pair in _PAIRS.split(", ") for a, b in (pair.split(), pair.split()[::-1])}
_DROPPED_FUNCTIONS = {"abs", "sorted", "reversed", "set", "list", "dict", "round", "int", "deepcopy"}
_DROPPED_METHODS = {"strip", "lstrip", "rstrip", "lower", "upper", "casefold", "title", "copy"}
_SYMMETRIC = {"min", "max", "gcd", "lcm", "isinstance", "issubclass", "getattr", "hasattr"}
# Output and the words of an error are not behaviour.
_OUTPUT = {"print", "debug", "info", "warning", "warn", "error", "exception"}
_LEFT_ALONE = (ast.Raise, ast.Assert, ast.JoinedStr)
UNTOUCHED_FIELDS = {"annotation", "returns", "decorator_list", "bases", "type_params"}
_ATOMS = (ast.Name, ast.Call, ast.Subscript, ast.Attribute, ast.List, ast.ListComp, ast.Constant)


class Text:
    """A source in UTF-8, which is what the positions of its nodes count."""

    def __init__(self, text: str) -> None:
        self.data = text.encode(errors="replace")
        self.line_starts: list[int] = [0]
        for line in self.data.split(b"\n"):
            self.line_starts.append(self.line_starts[-1] + len(line) + 1)

    def start(self, node: Any) -> int:
        if decorators := getattr(node, "decorator_list", None):
            return self.data.rfind(b"@", 0, self.start(decorators[0]))
        return self.line_starts[int(node.lineno) - 1] + int(node.col_offset)

    def end(self, node: Any) -> int:
        return self.line_starts[int(node.end_lineno) - 1] + int(node.end_col_offset)

    def of(self, node: Any) -> bytes:
        return self.data[self.start(node) : self.end(node)]

    def atom(self, node: Any) -> bytes:
        """Returns a node's text, in brackets if it could otherwise bind to its neighbours."""
        return self.of(node) if isinstance(node, _ATOMS) else b"(" + self.of(node) + b")"

    def replace(self, kind: str, node: Any, replacement: bytes) -> Edit:
        return kind, self.start(node), self.end(node), replacement

    def joined(self, spans: list[tuple[int, int, bytes]]) -> tuple[int, int, bytes]:
        """Makes one replacement of several that are in order."""
        gaps = [self.data[a[1] : b[0]] for a, b in pairwise(spans)]
        return spans[0][0], spans[-1][1], b"".join(span[2] + gap for span, gap in zip(spans, [*gaps, b""], strict=True))

    def between(self, kind: str, left: Any, right: Any, old: str, new: str) -> Iterator[Edit]:
        at = self.data.find(old.encode(), self.end(left), self.start(right))
        if at >= 0 and b"#" not in self.data[self.end(left) : at]:
            yield kind, at, at + len(old), new.encode()

    def swap(self, first: Any, second: Any, are_operands: bool = False) -> Iterator[Edit]:
        """Each takes its own brackets along, which the positions of a node leave out."""
        start, end = self.start(first), self.end(second)
        gap = self.data[self.end(first) : self.start(second)]
        if b"#" in gap:
            return
        for _ in range(gap.count(b")")):
            start = self.data.rfind(b"(", 0, start)
        for _ in range(gap.count(b"(")):
            end = self.data.find(b")", end) + 1
        middle = gap[gap.rfind(b")") + 1 :].partition(b"(")[0]
        middle_start = self.end(first) + gap.rfind(b")") + 1
        left, right = self.data[start:middle_start], self.data[middle_start + len(middle) : end]
        if are_operands:
            left, right = left if b")" in gap else self.atom(first), right if b"(" in gap else self.atom(second)
        yield "swapped arguments", start, end, right + middle + left


def is_inert(node: Any) -> bool:
    return isinstance(node, ast.Expr) and (isinstance(node.value, ast.Constant) or called_name(node.value) in _OUTPUT)


def _behaviour(root: Any) -> Iterator[Any]:
    """Yields the nodes that decide what a statement does."""
    pending = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            pending += reversed(node)
        elif isinstance(node, ast.AST) and not is_inert(node):
            yield node
            if not isinstance(node, _LEFT_ALONE):
                pending += [getattr(node, f, None) for f in reversed(node._fields) if f not in UNTOUCHED_FIELDS]


def _operators(text: Text, node: Any) -> Iterator[Edit]:
    gaps: list[tuple[Any, Any, Any]] = []
    if isinstance(node, ast.BinOp):
        gaps = [(node.left, node.op, node.right)]
        if isinstance(node.op, _ORDERED):
            yield from text.swap(node.left, node.right, are_operands=True)
    elif isinstance(node, ast.AugAssign):
        gaps = [(node.target, node.op, node.value)]
        if spelled := _OTHER_OPERATORS.get(type(node.op)):
            yield from text.between("operator", node.target, node.value, spelled[0] + "=", "=")
    elif isinstance(node, ast.BoolOp):
        gaps = [(left, node.op, right) for left, right in zip(node.values, node.values[1:], strict=False)]
    elif isinstance(node, ast.Compare):
        gaps = list(zip([node.left, *node.comparators], node.ops, node.comparators, strict=False))
    elif isinstance(node, ast.UnaryOp) and not isinstance(node.op, ast.UAdd):
        yield text.replace("operator", node, text.atom(node.operand))
    elif isinstance(node, ast.Break | ast.Continue):
        yield text.replace("operator", node, b"continue" if isinstance(node, ast.Break) else b"break")
    elif isinstance(node, ast.If | ast.IfExp) and isinstance(node.test, _ATOMS):
        yield text.replace("operator", node.test, b"not " + text.of(node.test))
    for left, operator, right in gaps:
        old, *others = _OTHER_OPERATORS.get(type(operator), ("",))
        if bound := _OTHER_BOUNDS.get(type(operator)):
            yield from text.between("boundary", left, right, old, bound)
        for other in others:
            yield from text.between("operator", left, right, old, other)


def _constants(text: Text, node: Any) -> Iterator[Edit]:
    value = node.value if isinstance(node, ast.Constant) else None
    others: list[Any] = []
    if isinstance(value, bool):
        others = [not value]
    elif isinstance(value, int | float) and abs(value) < 1e100:
        others = [value + 1, value - 1]
    elif isinstance(value, str):
        others = [value[:-1] if value else "x"]
    for other in others:
        yield text.replace("constant", node, repr(other).encode())


def _off_by_one(text: Text, bound: Any, change: bytes) -> Iterator[Edit]:
    # The constant in `n + 1` is changed anyway.
    if bound and not any(isinstance(part, ast.Constant) for part in (bound, getattr(bound, "right", None))):
        yield text.replace("boundary", bound, text.atom(bound) + change)


def _boundaries(text: Text, node: Any) -> Iterator[Edit]:
    if isinstance(node, ast.Slice):
        yield from _off_by_one(text, node.lower, b" + 1")
        yield from _off_by_one(text, node.upper, b" - 1")
    elif called_name(node) == "range" and node.args:
        if len(node.args) == 1:
            yield text.replace("boundary", node.args[0], b"1, " + text.of(node.args[0]))
        else:
            yield from _off_by_one(text, node.args[0], b" + 1")
        yield from _off_by_one(text, node.args[:2][-1], b" - 1")
    elif isinstance(node, ast.For | ast.comprehension) and called_name(node.iter) != "range":
        for cut in (b"[1:]", b"[:-1]"):
            yield text.replace("boundary", node.iter, b"list(" + text.atom(node.iter) + b")" + cut)


def _calls(text: Text, node: Any) -> Iterator[Edit]:
    name = called_name(node)
    if not name:
        return
    if name in _OPPOSITES:
        yield "operator", text.end(node.func) - len(name), text.end(node.func), _OPPOSITES[name].encode()
    if name in _DROPPED_FUNCTIONS and node.args:
        yield text.replace("dropped call", node, text.atom(node.args[0]))
    elif name in _DROPPED_METHODS and isinstance(node.func, ast.Attribute):
        yield text.replace("dropped call", node, text.atom(node.func.value))
    if name not in _SYMMETRIC:
        for first, second in zip(node.args, node.args[1:], strict=False):
            yield from text.swap(first, second)


def _dropped_statements(text: Text, function: Any) -> Iterator[Edit]:
    """Keeps the first binding of each name and the last statement, as any spec notices a NameError or a None."""
    bound = {node.arg for node in syntax.walk(function.args) if isinstance(node, ast.arg)}
    for node in _behaviour(function.body):
        if isinstance(node, ast.stmt):
            names = {part.id for part in syntax.walk(getattr(node, "targets", [])) if isinstance(part, ast.Name)}
            is_droppable = (
                isinstance(node, ast.Expr | ast.AugAssign | ast.Raise | ast.Break | ast.Continue | ast.Delete)
                or (isinstance(node, ast.Return) and node is not function.body[-1])
                or (isinstance(node, ast.Assign) and (names <= bound or isinstance(node.targets[0], ast.Subscript)))
            )
            if is_droppable:
                yield text.replace("dropped statement", node, b"pass")
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bound.add(node.id)


def edits(text: Text, statement: Any) -> Iterator[Edit]:
    for node in _behaviour(statement):
        for mutations in (_operators, _constants, _boundaries, _calls):
            yield from mutations(text, node)
        if isinstance(node, syntax.FUNCTIONS):
            yield from _dropped_statements(text, node)
