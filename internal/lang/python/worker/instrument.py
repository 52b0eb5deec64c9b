"""Adds counters to a syntax tree: steps, first visits to branches, and compared values when they are asked for.

All of it is a hint to the search. The names that it adds are provided by meter.py.
"""

from __future__ import annotations

import _ast as ast

import syntax

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

NODES_PER_STEP = 16
# A traced expression holds its operands twice, so nesting multiplies the size of the code.
MAX_TRACED_NESTING = 3
MAX_MARKED_LINES = 4000

_UNTOUCHED_FIELDS = {"annotation", "returns", "pattern", "type_params"}
_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_BULK_CONSUMERS = {"sum", "list", "tuple", "set", "frozenset", "sorted", "max", "min", "prod", "reduce"}
_EXITS = (ast.Return, ast.Raise, ast.Continue, ast.Break)
_COUNTING_STATEMENTS = 2  # that start the body of a loop
_LOAD, _STORE = ast.Load(), ast.Store()


def _at(node: Any, model: Any) -> Any:
    node.lineno, node.col_offset = model.lineno, model.col_offset
    node.end_lineno, node.end_col_offset = model.end_lineno, model.end_col_offset
    return node


def _expression(value: Any, model: Any) -> Any:
    return value if isinstance(value, ast.AST) else _at(ast.Constant(value), model)


def _name(name: str, model: Any) -> Any:
    return _at(ast.Name(f"_pm_{name}_", _LOAD), model)


def _hook(name: str, model: Any, *args: Any) -> Any:
    return _at(ast.Call(_name(name, model), [_expression(arg, model) for arg in args], []), model)


def _item(name: str, index: int, model: Any, context: Any = _LOAD) -> Any:
    return _at(ast.Subscript(_name(name, model), _expression(index, model), context), model)


def called_name(node: Any) -> str:
    return getattr(node.func, "id", None) or getattr(node.func, "attr", "") if isinstance(node, ast.Call) else ""


def _link_early_exits(block: list[Any]) -> None:
    """What follows an `if` that always leaves is its `else` in all but name."""
    for index, node in enumerate(block[:-1]):
        if isinstance(node, ast.If) and not node.orelse and isinstance(node.body[-1], _EXITS):
            node.otherwise = block[index + 1]  # type: ignore[attr-defined]


def _blocks_of_functions(node: Any, is_inside: bool = False) -> Iterator[list[Any]]:
    """Gives each block before those that it holds."""
    is_inside = isinstance(node, syntax.FUNCTIONS) or (is_inside and not isinstance(node, ast.ClassDef))
    for field in ("body", "handlers", "cases", "orelse", "finalbody"):
        block = getattr(node, field, [])
        if is_inside and block and isinstance(block[0], ast.stmt):
            yield block
        for child in block:
            if hasattr(child, "body") or hasattr(child, "cases"):
                yield from _blocks_of_functions(child, is_inside)


def statements_by_line(tree: Any) -> dict[int, Any]:
    """Returns the first statement of each line of the functions, unless there are too many to mark."""
    found: dict[int, Any] = {}
    for block in _blocks_of_functions(tree):
        for node in block:
            is_prose = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            if not is_prose and not isinstance(node, ast.Global | ast.Nonlocal):
                found.setdefault(node.lineno, node)
    return found if len(found) <= MAX_MARKED_LINES else {}


def mark_lines(tree: Any, statements: dict[int, Any]) -> None:
    """Comes after the Instrumenter and takes no site or step, so the search goes as it would without."""
    for block in list(_blocks_of_functions(tree)):
        marked = []
        for node in block:
            if node.lineno in statements and statements[node.lineno] is node:
                note = _at(ast.Expr(_hook("run", node, node.lineno)), node)
                marked.append(_at(ast.If(_item("unrun", node.lineno, node), [note], []), node))
            marked.append(node)
        block[:] = marked


class Instrumenter:
    """Numbers its sites across all the files that it is given."""

    def __init__(self) -> None:
        self.sites = 1
        self._places: list[tuple[int, int]] = []  # each site that starts a block, with the block's first line
        self.wanted: dict[int, int] = {}  # lines whose statements are to be marked, each with its site once it is
        self.arms: list[tuple[int, int]] = []  # each such line, with the site of each arm of a conditional in it
        self._line = 0  # of the statement that is being visited
        self._nodes = 0  # visited so far, less those whose cost a loop or a function has taken on
        self._nesting = 0  # of traced expressions in the node last visited

    def _site(self) -> int:
        self.sites += 1
        return self.sites - 1

    def visit(self, node: Any) -> Any:
        if type(node).__name__ == "TypeAlias":
            return node
        if isinstance(node, ast.Module):
            return self._visit_module(node)
        if isinstance(node, ast.stmt):
            self._line = node.lineno
        first, outer_nesting, self._nesting = self._nodes, self._nesting, 0
        self._nodes += 5 if isinstance(node, ast.Call) else isinstance(node, ast.expr)
        for field in node._fields:
            child = getattr(node, field, None)
            if field in _UNTOUCHED_FIELDS:
                continue
            if isinstance(child, list):
                _link_early_exits(child)
                visited = [self.visit(item) if isinstance(item, ast.AST) else item for item in child]
                setattr(node, field, self._with_wanted_marked(visited) if self.wanted else visited)
            elif isinstance(child, ast.AST):
                setattr(node, field, self.visit(child))
        if isinstance(node, (*_LOOPS, *syntax.FUNCTIONS)):
            self._count_steps(node, 1 + (self._nodes - first) // NODES_PER_STEP)
            self._nodes = first
        node = self._rewrite_expression(node) if isinstance(node, ast.expr) else self._rewrite_block(node)
        self._nesting = max(outer_nesting, self._nesting if isinstance(node, ast.expr | ast.comprehension) else 0)
        return node

    def _with_wanted_marked(self, block: list[Any]) -> list[Any]:
        marked = []
        for item in block:
            if isinstance(item, ast.stmt) and self.wanted.get(item.lineno) == 0:
                self.wanted[item.lineno] = self.sites
                marked.append(_at(ast.Expr(self._first_visit(item)), item))
            marked.append(item)
        return marked

    def _visit_module(self, module: Any) -> Any:
        """Ends the module with a statement that tells where the branches of each function are."""
        places = {}
        for index, statement in enumerate(module.body):
            self._places = []
            module.body[index] = self.visit(statement)
            if isinstance(statement, syntax.FUNCTIONS):
                places[statement.name] = tuple(self._places)
        if any(places.values()):
            last = module.body[-1]
            name = _at(ast.Name("__name__", _LOAD), last)
            module.body.append(_at(ast.Expr(_hook("map", last, name, tuple(places.items()))), last))
        return module

    def _count_steps(self, node: Any, steps: int) -> None:
        start = int(isinstance(node, syntax.FUNCTIONS) and syntax.has_docstring(node))
        model = getattr(node, "test", None) or getattr(node, "iter", node)
        spend = ast.AugAssign(_item("fuel", 0, model, _STORE), ast.Sub(), _expression(steps, model))
        is_spent = _at(ast.Compare(_item("fuel", 0, model), [ast.Lt()], [_expression(0, model)]), model)
        stop = ast.If(is_spent, [_at(ast.Expr(_hook("stop", model)), model)], [])
        node.body[start:start] = [_at(spend, model), _at(stop, model)]

    def _first_visit(self, model: Any) -> Any:
        site = self._site()
        return _at(ast.BoolOp(ast.And(), [_item("unreached", site, model), _hook("reach", model, site)]), model)

    def _marked(self, block: list[Any], model: Any, first: Any = None) -> list[Any]:
        """`first` is the statement that the branch leads to, if that is not the block's own."""
        first = first or (block[0] if block else None)
        if first and not isinstance(first, ast.Raise):
            self._places.append((self.sites, first.lineno))
        return [_at(ast.Expr(self._first_visit(model)), model), *block]

    def _marked_expression(self, node: Any) -> Any:
        return _at(ast.BoolOp(ast.Or(), [self._first_visit(node), node]), node)

    def _rewrite_block(self, node: Any) -> Any:
        if isinstance(node, ast.If):
            node.test = self._traced_truth(node.test)
            node.body = self._marked(node.body, node.test)
            node.orelse = self._marked(node.orelse, node.test, getattr(node, "otherwise", None))
        elif isinstance(node, ast.While):
            node.test = self._traced_truth(node.test)
            node.body = self._marked(node.body, node.test, node.body[_COUNTING_STATEMENTS])
        elif isinstance(node, ast.ExceptHandler | ast.match_case):
            node.body = self._marked(node.body, node.body[0])
        elif isinstance(node, ast.comprehension):
            node.ifs = [*map(self._traced_truth, node.ifs)]
            if node.is_async:
                node.ifs.insert(0, _hook("spend", node.iter))
            else:
                node.iter = _hook("each", node.iter, node.iter)
        return node

    def _rewrite_expression(self, node: Any) -> Any:
        if isinstance(node, ast.Compare):
            return self._traced_comparison(node)
        if isinstance(node, ast.BinOp):
            return self._rewrite_arithmetic(node)
        if isinstance(node, ast.IfExp):
            node.test = self._traced_truth(node.test)
            if self._line in self.wanted:
                self.arms += [(self._line, self.sites), (self._line, self.sites + 1)]
            node.body, node.orelse = self._marked_expression(node.body), self._marked_expression(node.orelse)
        elif isinstance(node, ast.BoolOp):
            tested = [*map(self._traced_truth, node.values[:-1]), node.values[-1]]
            node.values = [tested[0], *map(self._marked_expression, tested[1:])]
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            node.operand = self._traced_truth(node.operand)
        elif isinstance(node, ast.Lambda):
            node.body = _at(ast.BoolOp(ast.And(), [_hook("spend", node, 2), node.body]), node.body)
        elif called_name(node) in _BULK_CONSUMERS:
            node.args = [_hook("bulk", arg, arg) if called_name(arg) == "range" else arg for arg in node.args]
        return node

    def _rewrite_arithmetic(self, node: Any) -> Any:
        is_constant = isinstance(node.right, ast.Constant)
        if isinstance(node.op, ast.Mod) and not isinstance(getattr(node.left, "value", None), str):
            if not (is_constant and type(node.right.value) is int and node.right.value < 16):
                node.right = self._when_tracing(_hook("modulus", node, self._site(), node.right), node.right)
        elif isinstance(node.op, ast.Pow) and not is_constant:
            return _hook("power", node, node.left, node.right)
        elif isinstance(node.op, ast.Mult) and not is_constant:
            if isinstance(node.left, ast.List) or (
                isinstance(node.left, ast.Constant) and isinstance(node.left.value, str | bytes)
            ):
                node.right = _hook("bulk", node, node.right)
        elif isinstance(node.op, ast.LShift) and not is_constant:
            node.right = _hook("bulk", node, node.right)
        return node

    def _when_tracing(self, traced: Any, plain: Any) -> Any:
        if self._nesting >= MAX_TRACED_NESTING:
            return plain
        self._nesting += 1
        return _at(ast.IfExp(_name("tracing", plain), traced, plain), plain)

    def _traced_truth(self, node: Any) -> Any:
        if not isinstance(node, ast.Name | ast.BinOp | ast.Subscript | ast.Attribute):
            return node
        nesting = self._nesting  # siblings do not nest in each other
        self._nesting = min(nesting, MAX_TRACED_NESTING - 1) if isinstance(node, ast.Name) else nesting
        return self._when_tracing(_hook("truth", node, self._site(), node), node)

    def _traced_comparison(self, node: Any) -> Any:
        operands = [node.left, *node.comparators]
        for index, operator in enumerate(node.ops):
            if isinstance(operator, ast.Is | ast.IsNot) and isinstance(operands[index + 1], ast.Constant):
                return node
            site, right = self._site(), "within" if isinstance(operator, ast.In | ast.NotIn) else "right"
            operands[index] = _hook("left", node, site, operands[index])
            operands[index + 1] = _hook(right, node, site, operands[index + 1])
        return self._when_tracing(_at(ast.Compare(operands[0], node.ops, operands[1:]), node), node)


class StepCounter(Instrumenter):
    """Adds only what ends an endless call, which is much quicker to compile."""

    def _marked(self, block: list[Any], model: Any, first: Any = None) -> list[Any]:
        return block

    def _marked_expression(self, node: Any) -> Any:
        return node

    def _when_tracing(self, traced: Any, plain: Any) -> Any:
        return plain

    def _traced_truth(self, node: Any) -> Any:
        return node

    def _traced_comparison(self, node: Any) -> Any:
        return node
