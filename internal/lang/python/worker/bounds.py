"""Reads plain bounds, such as `0 <= n <= 20` or `len(xs) > 0`, out of a function's requires.

A domain is narrowed only by what every accepted input must meet, and only by conditions that come before
any that might raise. The search then wastes less, and can tell when it has tried a whole small domain.
"""

from __future__ import annotations

import _ast

import constraints
import syntax
from domains import Domain, literal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from signatures import Predicate

    # A parameter's position, and whether its "value", its "len" or its "abs" is meant.
    Term = tuple[int, str]

MAX_MEMBERS = 1000
_HASHABLE = ("int", "float", "str", "bytes")
_ORDERED = ("str", "bytes", "date", "timedelta")
_SIZED = ("str", "bytes", "list", "vartuple", "set", "frozenset", "dict")


def narrow(arguments: Domain, preconditions: list[Predicate]) -> Domain:
    narrowed = arguments.copy()
    narrowed.parts = [part.copy() for part in arguments.parts]
    orders: list[tuple[Any, Any, bool]] = []
    for predicate in preconditions:
        conditions = _Conditions(narrowed, predicate, orders)
        if predicate.function.__closure__ or not all(map(conditions.read, syntax.demands(predicate.function))):
            break
    for _ in range(len(narrowed.parts)):  # bounds pass along a chain such as a <= b <= 9
        for low, high, strict in orders:
            _limit(narrowed, high, "min", _known(narrowed, low, "min"), strict)
            _limit(narrowed, low, "max", _known(narrowed, high, "max"), strict)
    return narrowed


class _Conditions:
    def __init__(self, arguments: Domain, predicate: Predicate, orders: list[tuple[Any, Any, bool]]) -> None:
        self.arguments, self.orders, self.function = arguments, orders, predicate.function
        self.positions = dict(zip(predicate.names, predicate.picks, strict=False))

    def read(self, node: Any) -> bool:
        """Returns False at the first condition that might raise: a later bound would hide that fault."""
        if isinstance(node, _ast.BoolOp) and isinstance(node.op, _ast.And):
            return all(self.read(part) for part in node.values)
        if self._is_type_test(node):
            return True
        if not isinstance(node, _ast.Compare):
            return isinstance(node, _ast.Name | _ast.Constant)
        operands = [node.left, *node.comparators]
        for left, operator, right in zip(operands, node.ops, operands[1:], strict=False):
            if not self._cannot_raise(left, operator, right):
                return False
            if isinstance(operator, _ast.In):
                self._among(left, self._constant(right))
                continue
            a, b = self._operand(left), self._operand(right)
            if a is None or b is None:
                continue
            if isinstance(operator, _ast.Lt | _ast.LtE | _ast.Eq):
                self.orders.append((a, b, isinstance(operator, _ast.Lt)))
            if isinstance(operator, _ast.Gt | _ast.GtE | _ast.Eq):
                self.orders.append((b, a, isinstance(operator, _ast.Gt)))
        return True

    def _is_type_test(self, node: Any) -> bool:
        """Whether a node is `type(x) == T` or `isinstance(x, T)`, which neither raise nor bound anything."""
        if isinstance(node, _ast.Compare) and len(node.ops) == 1 and isinstance(node.ops[0], _ast.Eq | _ast.Is):
            call, name, kinds = node.left, "type", node.comparators
        else:
            call, name, kinds = node, "isinstance", getattr(node, "args", [])[1:]
        if not isinstance(call, _ast.Call) or getattr(call.func, "id", "") != name or name in self.function.__globals__:
            return False
        is_of_parameter = bool(call.args) and getattr(call.args[0], "id", "") in self.positions
        return is_of_parameter and len(kinds) == 1 and isinstance(self._constant(kinds[0]), type)

    def _cannot_raise(self, left: Any, operator: Any, right: Any) -> bool:
        if isinstance(operator, _ast.In | _ast.NotIn):
            members, form = type(self._constant(right)), self._form(left)
            if members in (list, tuple, range):
                return form is not None
            return (members in (set, frozenset, dict) and form in _HASHABLE) or (members is str and form == "str")
        forms = {self._form(left), self._form(right)}
        if isinstance(operator, _ast.Eq | _ast.NotEq | _ast.Is | _ast.IsNot):
            return None not in forms
        return forms <= {"int", "float"} or (len(forms) == 1 and forms <= set(_ORDERED))

    def _form(self, node: Any) -> str | None:
        """Returns the form of an expression's values, or None if evaluating it might raise."""
        if isinstance(node, _ast.Name) and node.id in self.positions:
            return self.arguments.parts[self.positions[node.id]].form
        if isinstance(term := self._operand(node), tuple):
            return "int" if term[1] == "len" else self.arguments.parts[term[0]].form
        if isinstance(node, _ast.Constant) or self._constant(node) is not None:
            return type(self._constant(node)).__name__
        if isinstance(node, _ast.UnaryOp) and isinstance(node.op, _ast.USub):
            return form if (form := self._form(node.operand)) in ("int", "float") else None
        if isinstance(node, _ast.BinOp) and (form := self._form(node.left)) == self._form(node.right):
            is_total = isinstance(node.op, _ast.Add | _ast.Sub | _ast.Mult)
            divides = isinstance(node.op, _ast.Mod | _ast.FloorDiv) and self._constant(node.right)
            return form if form in ("int", "float") and (is_total or divides) else None
        return None

    def _operand(self, node: Any) -> Term | int | float | None:
        measure = "value"
        if isinstance(node, _ast.Call) and len(node.args) == 1 and getattr(node.func, "id", "") in ("len", "abs"):
            if node.func.id in self.function.__globals__ or node.func.id in self.function.__code__.co_varnames:  # type: ignore[attr-defined]
                return None
            if getattr(node.args[0], "id", None) in self.positions:
                measure, node = node.func.id, node.args[0]  # type: ignore[attr-defined]
        if isinstance(node, _ast.Name) and node.id in self.positions:
            position = self.positions[node.id]
            forms = _SIZED if measure == "len" else ("int", "float")
            return (position, measure) if self.arguments.parts[position].form in forms else None
        constant = self._constant(node)
        return constant if type(constant) in (int, float) and abs(constant) < 2**20000 else None

    def _constant(self, node: Any) -> Any:
        for part in syntax.walk(node):
            if isinstance(part, _ast.Name) and part.id in self.function.__code__.co_varnames:
                return None
            if isinstance(part, _ast.Call) and getattr(part.func, "id", "") not in ("range", "len"):
                return None
        try:
            return eval(compile(_ast.Expression(node), "<bound>", "eval"), self.function.__globals__)
        except Exception:
            return None

    def _among(self, node: Any, members: Any) -> None:
        term, position = self._operand(node), self.positions.get(getattr(node, "id", ""))
        if type(members) is range and members and isinstance(term, tuple):
            self.orders += [(min(members[0], members[-1]), term, False), (term, max(members[0], members[-1]), False)]
        elif type(members) in (list, tuple, set, frozenset, dict) and position is not None:
            domain = self.arguments.parts[position]
            is_listable = domain.form in ("int", "str", "bytes") and len(members) <= MAX_MEMBERS
            if is_listable and all(type(member) is domain.kind for member in members):
                self.arguments.parts[position] = Domain("union", *map(literal, filter(domain.holds, sorted(members))))


def _known(arguments: Domain, operand: Any, end: str) -> Any:
    if not isinstance(operand, tuple):
        return operand
    position, measure = operand
    if arguments.fields[position][1]:  # a default may lie outside the annotation
        return None
    facts = arguments.parts[position].facts
    if measure == "value":
        return facts.get(end)
    return facts.get(f"{end}_length", 0 if end == "min" else None) if measure == "len" else None


def _limit(arguments: Domain, operand: Any, end: str, limit: Any, strict: bool) -> None:
    if not isinstance(operand, tuple) or limit is None or abs(limit) == float("inf"):
        return
    domain, measure = arguments.parts[operand[0]], operand[1]
    if domain.form == "union":
        return
    if measure == "value":
        constraints.bound(domain, end, limit, strict=strict)
    elif measure == "abs" and end == "max":
        constraints.bound(domain, "max", limit, strict=strict)
        constraints.bound(domain, "min", -limit, strict=strict)
    elif measure == "len" and type(limit) is int:
        constraints.limit_length(domain, *((limit + strict, None) if end == "min" else (0, limit - strict)))
