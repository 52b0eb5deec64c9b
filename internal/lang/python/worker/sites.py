"""What an edit needs to know of its place: the nodes around it, the names in scope, and where brackets are needed."""

from __future__ import annotations

import _ast as ast

import syntax
from instrument import called_name
from mutations import UNTOUCHED_FIELDS, is_inert

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from mutations import Text

    # A kind of slip, how rare it is, the offsets of the text to replace, and what replaces it.
    Slip = tuple[str, float, int, int, bytes]

MAX_NAMES = 12

# How tightly an expression binds.
LOOSE, OR, AND, NOT, COMPARISON, BIT_OR, BIT_XOR, BIT_AND, SHIFT, SUM, PRODUCT, SIGN, POWER, ATOM = range(14)
OPERATORS = {
    ast.Or: (b"or", OR),
    ast.And: (b"and", AND),
    ast.BitOr: (b"|", BIT_OR),
    ast.BitXor: (b"^", BIT_XOR),
    ast.BitAnd: (b"&", BIT_AND),
    ast.LShift: (b"<<", SHIFT),
    ast.RShift: (b">>", SHIFT),
    ast.Add: (b"+", SUM),
    ast.Sub: (b"-", SUM),
    ast.Mult: (b"*", PRODUCT),
    ast.MatMult: (b"@", PRODUCT),
    ast.Div: (b"/", PRODUCT),
    ast.FloorDiv: (b"//", PRODUCT),
    ast.Mod: (b"%", PRODUCT),
    ast.Pow: (b"**", POWER),
}
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
LOOPS = (ast.For, ast.While)

# A guess at a value's type, which spares most of the edits that could only raise. None is for any type.
NUMBER, COLLECTION, TRUTH = "number", "collection", "truth"
_SORT_OF_NAME = {
    **dict.fromkeys(("int", "float", "len", "abs", "round", "sum", "ord", "count", "index", "find"), NUMBER),
    **dict.fromkeys(("floor", "ceil", "sqrt", "pow", "gcd"), NUMBER),
    **dict.fromkeys(("str", "list", "List", "tuple", "set", "dict", "sorted", "reversed", "range", "zip"), COLLECTION),
    **dict.fromkeys(("enumerate", "split", "join", "lower", "upper", "strip", "replace", "chr", "bin"), COLLECTION),
    **dict.fromkeys(("bool", "all", "any", "isinstance", "startswith", "endswith", "isdigit", "isalpha"), TRUTH),
}
_COLLECTIONS = (ast.List, ast.Tuple, ast.Set, ast.Dict, ast.JoinedStr, *COMPREHENSIONS)


def binding(node: Any) -> int:
    if isinstance(node, ast.BinOp | ast.BoolOp):
        return OPERATORS[type(node.op)][1]
    if isinstance(node, ast.UnaryOp):
        return NOT if isinstance(node.op, ast.Not) else SIGN
    if isinstance(node, ast.Compare):
        return COMPARISON
    is_loose = isinstance(node, ast.IfExp | ast.Lambda | ast.NamedExpr | ast.Yield | ast.YieldFrom | ast.Await)
    return LOOSE if is_loose else ATOM


def literal(node: Any) -> Any:
    """Returns the value of a constant, with its sign; or Ellipsis."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        value = getattr(node.operand, "value", None)
        return -value if isinstance(value, int | float) else ...
    return node.value if isinstance(node, ast.Constant) else ...


def _bound(targets: Any) -> list[str]:
    return [
        node.arg if isinstance(node, ast.arg) else node.id
        for node in syntax.walk(targets)
        if isinstance(node, ast.arg) or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
    ]


class Site:
    """A node that decides what a program does."""

    def __init__(self, text: Text, node: Any, above: Site | None, field: str = "") -> None:
        self.text, self.node, self.above, self.field = text, node, above, field
        self.parent: Any = above.node if above else None
        self.statement: Site = above.statement if above and not isinstance(node, ast.stmt) else self
        self.scope: Scope = above.scope if above and not isinstance(node, syntax.FUNCTIONS) else Scope(self)
        self.scope.sites.append(self)

    def walk(self) -> Iterator[Site]:
        yield self
        for field in () if isinstance(self.node, ast.Assert | ast.Raise) else self.node._fields:
            child = getattr(self.node, field, None)
            for node in () if field in UNTOUCHED_FIELDS else child if isinstance(child, list) else [child]:
                if isinstance(node, ast.AST) and (node._fields or isinstance(node, ast.stmt)) and not is_inert(node):
                    yield from Site(self.text, node, self, field).walk()

    def ancestors(self) -> Iterator[Site]:
        site = self.above
        while site:
            yield site
            site = site.above

    def is_value(self) -> bool:
        """Whether another expression could stand here."""
        node = self.node
        return (
            isinstance(node, ast.expr)
            and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
            and not isinstance(node, ast.Slice | ast.Starred | ast.FormattedValue)
            and not isinstance(self.parent, ast.Expr | ast.JoinedStr)
            and self.field not in ("func", "format_spec", "type")
            and not (isinstance(node, ast.Constant) and literal(self.parent) is not ...)
            and not (isinstance(node, ast.Name) and self.field == "value" and node.id not in self.scope.known())
        )

    def is_test(self) -> bool:
        return self.field in ("test", "ifs") or isinstance(self.parent, ast.BoolOp)

    def is_bracketed(self) -> bool:
        data, start, end = self.text.data, self.text.start(self.node), self.text.end(self.node)
        before, after = data[max(start - 80, 0) : start].rstrip(), data[end : end + 80].lstrip()
        return before.endswith(b"(") and after.startswith(b")")

    def room(self) -> int:
        """How loosely an expression may bind and stand here without new brackets."""
        parent = self.parent
        if self.is_bracketed():
            return LOOSE
        if isinstance(parent, ast.BinOp):
            return binding(parent) + ((self.field == "right") != isinstance(parent.op, ast.Pow))
        if isinstance(parent, ast.BoolOp | ast.UnaryOp):
            return binding(parent)
        if isinstance(parent, ast.Compare | ast.Starred):
            return BIT_OR
        if isinstance(parent, ast.Attribute | ast.Subscript | ast.Await) and self.field == "value":
            return ATOM
        return OR if isinstance(parent, ast.IfExp | ast.comprehension) else LOOSE

    def spell(self, node: Any, room: int = LOOSE) -> bytes:
        source = self.text.of(node)
        is_bare = isinstance(node, ast.Tuple) and not source.startswith(b"(")
        return b"(" + source + b")" if binding(node) < room or is_bare else source

    def put(self, kind: str, rarity: float, source: bytes, binds: int = ATOM) -> Slip:
        # A generator that is a call's only argument has the call's brackets for its own.
        shares_brackets = isinstance(self.node, ast.GeneratorExp) and self.field == "args" and not self.is_bracketed()
        if shares_brackets or binds < self.room():
            source = b"(" + source + b")"
        return kind, rarity, self.text.start(self.node), self.text.end(self.node), source

    def put_node(self, kind: str, rarity: float, node: Any) -> Slip:
        """Brackets that only the old expression needed go with it."""
        slip = self.put(kind, rarity, self.text.of(node), binding(node))
        _, _, start, end, source = slip
        if (
            binding(node) == ATOM
            and self.field != "args"
            and self.text.data[start - 1 : end + 1 : end - start + 1] == b"()"
        ):
            return (kind, rarity, start - 1, end + 1, source) if self.text.data[start - 2 : start - 1] == b" " else slip
        return slip

    def names(self) -> list[str]:
        """Returns the variables that may be bound here, the nearest first."""
        found: list[str] = []
        line = self.statement.node.lineno
        for site in self.ancestors():
            if isinstance(site.node, COMPREHENSIONS):
                found += _bound([each.target for each in site.node.generators])
            elif isinstance(site.node, ast.Lambda):
                found += _bound(site.node.args)
            elif isinstance(site.node, LOOPS):
                line = max(line, site.node.end_lineno or 0)
        for site in (self, *self.ancestors()):
            if site.scope.root is site:
                found += [name for name, first in reversed(site.scope.variables().items()) if first <= line]
        return list(dict.fromkeys(found))[:MAX_NAMES]

    def sort(self) -> str | None:
        return self.scope.sort(self.node) or self.expected_sort()

    def expected_sort(self) -> str | None:
        parent, field = self.parent, self.field
        if field == "iter" or (field == "value" and isinstance(parent, ast.Subscript | ast.Attribute)):
            return COLLECTION
        if field == "args":
            return {"len": COLLECTION, "sorted": COLLECTION, "range": NUMBER, "abs": NUMBER}.get(called_name(parent))
        is_arithmetic = isinstance(getattr(parent, "op", None), ast.Div | ast.FloorDiv | ast.Pow | ast.USub)
        return NUMBER if is_arithmetic or isinstance(parent, ast.Slice) else None


class Scope:
    """A function, or a top-level statement. Its sites are all there once the walk is over."""

    def __init__(self, root: Site) -> None:
        self.root = root
        self.sites: list[Site] = []
        self.shared: Shared = root.above.scope.shared if root.above else Shared([])
        self._variables: dict[str, int] | None = None
        self._reads: dict[bytes, int] | None = None
        self._sorts: dict[str, str | None] | None = None

    def variables(self) -> dict[str, int]:
        """Each with the line of its first binding."""
        if self._variables is None:
            self._variables = {}
            for site in self.sites:
                is_own = isinstance(site.node, ast.arg | ast.Name) and not any(
                    isinstance(above.node, (*COMPREHENSIONS, ast.Lambda)) for above in site.ancestors()
                )
                for name in _bound(site.node) if is_own else ():
                    self._variables.setdefault(name, site.node.lineno)
        return self._variables

    def reads(self) -> dict[bytes, int]:
        """How often each variable is read."""
        if self._reads is None:
            read = [
                node.id
                for node in syntax.walk(self.root.node)
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
            ]
            self._reads = {name.encode(): read.count(name) for name in _bound(self.root.node) if name[0] != "_"}
        return self._reads

    def known(self) -> set[str]:
        return {*self.sorts(), *self.shared.constants}

    def sorts(self) -> dict[str, str | None]:
        if self._sorts is None:
            outer = self.root.above.scope.sorts() if self.root.above else {}
            sorts = self._sorts = {**outer, **dict.fromkeys(_bound(self.root.node))}
            for site in self.sites:
                name = getattr(site.node, "id", None) or getattr(site.node, "arg", None)
                if name in sorts and not isinstance(site.node, ast.keyword):
                    sorts[name] = sorts[name] or self._evident_sort(site)
        return self._sorts

    def _evident_sort(self, site: Site) -> str | None:
        if isinstance(site.node, ast.arg):
            annotation = getattr(site.node.annotation, "value", site.node.annotation)
            return _SORT_OF_NAME.get(getattr(annotation, "id", ""))
        if isinstance(site.parent, ast.Assign | ast.AnnAssign) and site.field != "value":
            return self.sort(site.parent.value)
        if site.field == "target":
            return NUMBER if called_name(getattr(site.parent, "iter", None)) == "range" else None
        return site.expected_sort()

    def sort(self, node: Any) -> str | None:
        if isinstance(node, ast.Name):
            return self.sorts().get(node.id)
        if (value := literal(node)) is not ...:
            return {bool: TRUTH, int: NUMBER, float: NUMBER, str: COLLECTION}.get(type(value))
        if isinstance(node, ast.Compare) or binding(node) == NOT:
            return TRUTH
        if isinstance(node, _COLLECTIONS) or isinstance(getattr(node, "slice", None), ast.Slice):
            return COLLECTION
        if isinstance(node, ast.BinOp | ast.BoolOp):
            sorts = [*map(self.sort, getattr(node, "values", None) or (node.left, node.right))]  # type: ignore[union-attr]
            return next((each for each in (COLLECTION, NUMBER, TRUTH) if each in sorts), None)
        return _SORT_OF_NAME.get(called_name(node))

    def constants(self, *types: type) -> list[Any]:
        values = [literal(site.node) for site in self.sites if site.is_value()]
        return list(dict.fromkeys(value for value in values if type(value) in types))[:MAX_NAMES]


class Shared:
    """The names that a file's top level gives to all its functions."""

    def __init__(self, statements: list[Any]) -> None:
        self.constants = _bound([each for each in statements if isinstance(each, ast.Assign | ast.AnnAssign)])
        self.functions = {each.name: len(each.args.args) for each in statements if isinstance(each, syntax.FUNCTIONS)}
        self._attributes: dict[str, dict[str, None]] = {}
        for node in syntax.walk(statements):
            if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
                self._attributes.setdefault(node.value.id, {})[node.attr] = None

    def attributes(self, owner: Any) -> list[str]:
        """Returns those that the file uses of a variable."""
        return list(self._attributes.get(getattr(owner, "id", ""), ()))[:MAX_NAMES]


def fits(sort: str | None, other: str | None) -> bool:
    return sort is None or other is None or sort == other
