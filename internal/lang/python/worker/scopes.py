"""Says what each name in a syntax tree refers to, by Python's rules of scope."""

from __future__ import annotations

import _ast as ast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

DEFS = (ast.FunctionDef, ast.AsyncFunctionDef)
FUNCTIONS = (*DEFS, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Scope:
    def __init__(self, node: Any, outer: Scope | None) -> None:
        self.node, self.outer = node, outer
        self.bindings: dict[str, list[Any]] = {}  # the nodes that bind each name
        self.nonlocals: set[str] = set()
        self.is_class = isinstance(node, ast.ClassDef)
        # The innermost function around it. With none, its code runs on import.
        self.function: Scope | None = self if isinstance(node, FUNCTIONS) else outer and outer.function


def _children(node: Any) -> Iterator[tuple[str, Any]]:
    for field in node._fields:
        value = getattr(node, field, None)
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and not isinstance(child, ast.expr_context):
                yield field, child


def _bound_name(node: Any) -> str | None:
    if isinstance(node, ast.Name):
        return None if isinstance(node.ctx, ast.Load) else node.id
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    if isinstance(node, ast.arg):
        return node.arg
    if isinstance(node, ast.MatchMapping):
        return node.rest
    if isinstance(node, (*DEFS, ast.ClassDef, ast.ExceptHandler, ast.MatchAs, ast.MatchStar)):
        return node.name
    return None


class Names:
    def __init__(self, tree: Any) -> None:
        self.module = Scope(tree, None)
        self.nodes: list[Any] = []
        self.parent: dict[Any, Any] = {}
        self.field: dict[Any, str] = {}  # of its parent, that holds a node
        self.scope: dict[Any, Scope] = {tree: self.module}  # in which a node is evaluated, or its name bound
        self.inner: dict[Any, Scope] = {}  # that a node opens
        self.loads: dict[str, list[Any]] = {}
        self.binders: list[tuple[str, Any]] = []
        pending = [tree]
        while pending:
            node = pending.pop()
            self._note(node)
            for field, child in reversed(list(_children(node))):
                self.parent[child], self.field[child] = node, field
                self.scope[child] = self._scope_within(node, field)
                pending.append(child)
        for name, node in self.binders:
            self.scope[node].bindings.setdefault(name, [])
        for name, node in self.binders:
            (self.owner(name, self.scope[node]) or self.scope[node]).bindings[name].append(node)

    def _note(self, node: Any) -> None:
        self.nodes.append(node)
        if isinstance(node, (*FUNCTIONS, ast.ClassDef, *_COMPREHENSIONS)):
            self.inner[node] = Scope(node, self.scope[node])
        if isinstance(node, ast.Nonlocal):
            self.scope[node].nonlocals.update(node.names)
        if name := _bound_name(node):
            self.binders.append((name, node))
        elif isinstance(node, ast.Name):
            self.loads.setdefault(node.id, []).append(node)

    def _scope_within(self, node: Any, field: str) -> Scope:
        scope = self.scope[node]
        if isinstance(node, _COMPREHENSIONS) or (node in self.inner and field == "body"):
            return self.inner[node]
        if isinstance(node, ast.arguments) and field not in ("defaults", "kw_defaults"):
            return self.inner[self.parent[node]]
        is_first_iterable = (
            isinstance(node, ast.comprehension) and field == "iter" and self.parent[node].generators[0] is node
        )
        if isinstance(node, ast.arg) or is_first_iterable:
            return scope.outer or scope
        if isinstance(node, ast.NamedExpr) and field == "target":
            while scope.outer and isinstance(scope.node, _COMPREHENSIONS):
                scope = scope.outer
        return scope

    def owner(self, name: str, start: Scope) -> Scope | None:
        """Returns the scope that binds a name, or None for a builtin."""
        scope: Scope | None = start
        while scope:
            if name in scope.bindings and name not in scope.nonlocals and (scope is start or not scope.is_class):
                return scope
            scope = scope.outer
        return None

    def bindings(self, name: Any) -> list[Any]:
        """Returns the nodes that may have bound a Name. A class's body falls back on the module's names."""
        owner = self.owner(name.id, self.scope[name])
        if owner is None:
            return []
        return owner.bindings[name.id] + (self.module.bindings.get(name.id, []) if owner.is_class else [])

    def references(self, definition: Any) -> list[Any]:
        return [name for name in self.loads.get(definition.name, ()) if definition in self.bindings(name)]

    def assigned(self, binder: Any) -> Any:
        """Returns the expression that a plain assignment gives its target, or None."""
        parent = self.parent[binder]
        if isinstance(parent, ast.Tuple | ast.List) and isinstance(
            whole := self.assigned(parent), ast.Tuple | ast.List
        ):
            return whole.elts[parent.elts.index(binder)] if len(whole.elts) == len(parent.elts) else None
        is_plain = isinstance(parent, ast.Assign | ast.AnnAssign | ast.NamedExpr) and parent.value is not binder
        return parent.value if is_plain else None

    def call_of(self, node: Any) -> Any:
        """Returns the call in which a node is what is called, or None."""
        return self.parent[node] if self.field[node] == "func" else None

    def ancestors(self, node: Any) -> Iterator[Any]:
        """Yields a node, and then those around it."""
        while node is not None:
            yield node
            node = self.parent.get(node)

    def imported(self, alias: Any) -> str:
        """Returns the dotted path of what an import binds."""
        statement = self.parent[alias]
        if isinstance(statement, ast.ImportFrom):
            return f"{statement.module}.{alias.name}"
        return str(alias.name if alias.asname else alias.name.partition(".")[0])

    def paths(self, node: Any) -> list[str]:
        """Returns the dotted paths of the imported things that a name, or an attribute of one, may be."""
        suffix = ""
        while isinstance(node, ast.Attribute):
            node, suffix = node.value, f".{node.attr}{suffix}"
        binders = self.bindings(node) if isinstance(node, ast.Name) else []
        return list(dict.fromkeys(self.imported(each) + suffix for each in binders if isinstance(each, ast.alias)))

    def may_be_builtin(self, name: Any) -> bool:
        """A module's or a class's own name hides a builtin only once it is bound, and until it is deleted."""
        owner = self.owner(name.id, self.scope[name])
        if owner is None or not (owner.is_class or owner is self.module):
            return owner is None
        binders, body = owner.bindings[name.id], owner.node.body
        if any(isinstance(getattr(each, "ctx", each), ast.Del | ast.ExceptHandler) for each in binders):
            return True
        statements = [each if isinstance(each, ast.stmt) else self.parent[each] for each in binders]
        certain = [body.index(each) for each in statements if each in body and _always_binds(each)]
        if not certain:
            return True
        used = next(body.index(each) for each in self.ancestors(name) if self.parent[each] is owner.node)
        if used > min(certain):
            return False
        between = set(body[used : min(certain) + 1])
        return self.scope[name].function is owner.function or any(
            (isinstance(node, ast.Call | ast.ClassDef) or self.field[node] == "decorator_list")
            and self.scope[node].function is None
            and not (isinstance(node, ast.Call) and self.paths(node.func))
            and not between.isdisjoint(self.ancestors(node))
            for node in self.nodes[1:]
        )


def _always_binds(statement: Any) -> bool:
    if isinstance(statement, ast.AnnAssign):
        return statement.value is not None
    return isinstance(statement, (*DEFS, ast.ClassDef, ast.Assign, ast.Import, ast.ImportFrom))
