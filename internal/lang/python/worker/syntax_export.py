"""Turns a syntax tree into plain data for the prover's front end. It imports no other worker module.

A node is a dict: its class under "", its line under "@", and its fields under their own names. Fields that
are None or an empty list are left out, as is a context of Load. Operators and other contexts are their names.
"""

from __future__ import annotations

import _ast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_DEPTH = 900

_NAMED = (_ast.operator, _ast.unaryop, _ast.boolop, _ast.cmpop, _ast.expr_context)
_PLAIN = frozenset({type(None), bool, int, float, str, bytes})


def _fields(node: Any) -> dict[str, Any]:
    fields: dict[str, Any] = {"": type(node).__name__}
    if hasattr(node, "lineno"):
        fields["@"] = node.lineno
    if isinstance(node, _ast.Constant) and type(node.value) not in _PLAIN:
        return {**fields, "": "Ellipsis" if node.value is ... else "Complex"}
    for name in node._fields:
        field = getattr(node, name, None)
        if field is not None and not isinstance(field, _ast.Load) and (type(field) is not list or field):
            fields[name] = field
    return fields


def export(tree: Any) -> Any:
    """Does not recurse, so that the limit on depth is this module's and not the interpreter's."""
    root = [tree]
    pending: list[tuple[Any, Any, int]] = [(root, 0, 1)]
    while pending:
        holder, key, depth = pending.pop()
        item = holder[key]
        if depth > MAX_DEPTH:
            raise ValueError("the code is nested too deeply")
        if isinstance(item, _NAMED):
            holder[key] = type(item).__name__
        elif isinstance(item, _ast.AST):
            holder[key] = fields = _fields(item)
            pending += [(fields, name, depth + 1) for name, field in fields.items() if type(field) not in _PLAIN]
        elif isinstance(item, list):
            holder[key] = items = item[:]
            pending += [(items, index, depth + 1) for index in range(len(items))]
    return root[0]
