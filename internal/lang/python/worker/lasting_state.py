"""Finds where a file changes a value that outlives a call."""

from __future__ import annotations

import _ast as ast

from scopes import DEFS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from scopes import Names, Scope

_MUTATORS = frozenset(
    """append extend insert pop remove clear sort reverse update setdefault popitem add discard difference_update
    intersection_update symmetric_difference_update appendleft extendleft popleft rotate subtract move_to_end send
    __init__ __next__ __setitem__ __delitem__""".split()  # noqa: SIM905
)
# These change their first argument.
_MUTATING_FUNCTIONS = frozenset(
    """operator.setitem operator.delitem operator.iconcat heapq.heappush heapq.heappop heapq.heapify
    heapq.heapreplace heapq.heappushpop bisect.insort bisect.insort_left bisect.insort_right""".split()  # noqa: SIM905
)
_CONTAINERS = ("list", "dict", "set", "bytearray", "deque", "defaultdict", "OrderedDict", "Counter")
_DISPLAYS = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp)
_ACCESSORS = ("get", "setdefault", "values", "items")  # which give what a container holds, and no copy


def _last_name(node: Any) -> str:
    return str(getattr(node, "id", getattr(node, "attr", "")))


def _is_container(node: Any) -> bool:
    if isinstance(node, ast.BinOp):
        return isinstance(node.left, _DISPLAYS)
    return isinstance(node, _DISPLAYS) or (isinstance(node, ast.Call) and _last_name(node.func) in _CONTAINERS)


def _parameters(function: Any) -> list[Any]:
    return [*function.args.posonlyargs, *function.args.args]


class State:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.passed: dict[Any, list[Any]] = {}  # for a parameter, what the file's own calls give it
        self.set_on_instances = {
            node.attr for node in names.nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        }
        for node in names.nodes:
            if isinstance(node, ast.Call):
                self._note_call(node)

    def _note_call(self, call: Any) -> None:
        callees: list[tuple[Any, list[Any]]] = []
        if isinstance(call.func, ast.Name):
            callees = [(each, call.args) for each in self.names.bindings(call.func) if isinstance(each, DEFS)]
        elif isinstance(call.func, ast.Attribute):
            for method in self.own_methods(call.func):
                is_static = "staticmethod" in map(_last_name, method.decorator_list)
                callees.append((method, call.args if is_static else [call.func.value, *call.args]))
        for function, args in callees:
            by_name = {each.arg: each for each in (*function.args.args, *function.args.kwonlyargs)}
            named = [(by_name[each.arg], each.value) for each in call.keywords if each.arg in by_name]
            for parameter, argument in (*zip(_parameters(function), args, strict=False), *named):
                self.passed.setdefault(parameter, []).append(argument)

    def _class_of_self(self, binder: Any) -> Any:
        if isinstance(binder, ast.arg):
            function = self.names.scope[binder].node
            home = self.names.scope[function]
            is_static = "staticmethod" in map(_last_name, getattr(function, "decorator_list", ()))
            if home.is_class and _parameters(function)[:1] == [binder] and not is_static:
                return home.node
        return None

    def _classes_of(self, node: Any) -> list[Any]:
        """Returns the file's classes that an expression evidently is, or is an instance of."""
        found = []
        for binder in self.names.bindings(node) if isinstance(node, ast.Name) else [None]:
            made = node if binder is None else self.names.assigned(binder)
            found += [binder, self._class_of_self(binder)]
            if isinstance(made, ast.Call) and isinstance(made.func, ast.Name):
                found += self.names.bindings(made.func)
        return [each for each in found if isinstance(each, ast.ClassDef)]

    def is_of_own_class(self, node: Any) -> bool:
        return any(not kind.bases for kind in self._classes_of(node))

    def _members(self, attribute: Any) -> list[Any]:
        kinds = self._classes_of(attribute.value)
        return [each for kind in kinds for each in self.names.inner[kind].bindings.get(attribute.attr, ())]

    def own_methods(self, attribute: Any) -> list[Any]:
        return [each for each in self._members(attribute) if isinstance(each, DEFS)]

    def _uses(self, function: Any) -> list[Any]:
        """Returns each call of a function, or else the bare reference."""
        references = self.names.references(function) if isinstance(function, DEFS) else []
        return [self.names.call_of(each) or each for each in references]

    def _is_decorator_call(self, use: Any) -> bool:
        return isinstance(use, ast.Call) and self.names.field[use] == "decorator_list"

    def _is_on_import(self, use: Any) -> bool:
        is_run = isinstance(use, ast.Call) or self.names.field[use] == "decorator_list"
        return is_run and self.names.scope[use].function is None

    def _runs_on_import(self, function: Scope) -> bool:
        maker = function.outer and function.outer.function
        made = [use for use in self._uses(maker.node) if self._is_decorator_call(use)] if maker else []
        return any(map(self._is_on_import, self._uses(function.node) + made))

    def _runs_only_on_import(self, function: Scope | None) -> bool:
        """Is true of the module's own code, and of the decorators and private helpers that fill its tables."""
        if function is None:
            return True
        maker = function.outer and function.outer.function
        if maker and not all(map(self._is_decorator_call, self._uses(maker.node))):
            return False
        top = maker or function
        uses = self._uses(top.node)
        return (
            top.outer is self.names.module
            and bool(uses)
            and all(map(self._is_on_import, uses))
            and (top.node.name.startswith("_") or all(self.names.field[use] == "decorator_list" for use in uses))
        )

    def _is_returned(self, function: Any) -> bool:
        uses = self.names.references(function) if isinstance(function, DEFS) else [function]
        return any(isinstance(self.names.parent[use], ast.Return) for use in uses)

    def outlives(self, owner: Scope, user: Scope | None) -> bool:
        """Reports whether the variables of a scope are kept from one call of a function to the next."""
        if owner.function is None:
            return True
        while user and user is not owner.function:
            if self._is_returned(user.node) and self._runs_on_import(owner.function):
                return True
            user = user.outer and user.outer.function
        return False

    def _reaching(self, name: Any, binders: list[Any]) -> list[Any]:
        """Leaves out the bindings that a later assignment has certainly replaced, and those that come later."""
        names = self.names
        if any(names.scope[each].function is not names.scope[name].function for each in binders):
            return binders
        around = list(names.ancestors(name))
        blocks = {(names.parent[each], names.field[each]) for each in around[:-1]}
        found = []
        for binder in reversed(binders):
            statement = names.parent[binder]
            is_plain = isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value is not None
            is_later = (binder.lineno, binder.col_offset) > (name.lineno, name.col_offset)
            if (is_later and not isinstance(statement, ast.comprehension)) or (is_plain and statement in around):
                continue
            found.append(binder)
            is_loop = isinstance(statement, ast.For) and (statement, "body") in blocks
            if is_loop or (is_plain and (names.parent[statement], names.field[statement]) in blocks):
                break
        return found

    def _default(self, parameter: Any) -> Any:
        arguments = self.names.parent[parameter]
        positional = [*arguments.posonlyargs, *arguments.args]
        pairs = (
            *zip(positional[::-1], arguments.defaults[::-1], strict=False),
            *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
        )
        return dict(pairs).get(parameter)

    def _sources(self, binder: Any) -> list[tuple[Any, bool]]:
        """Returns the expressions that a local variable gets its value from, and whether it gets them whole."""
        if isinstance(binder, ast.arg):
            return [(each, True) for each in (*self.passed.get(binder, ()), self._default(binder)) if each]
        if value := self.names.assigned(binder):
            return [(value, True)]
        while isinstance(self.names.parent[binder], ast.Tuple | ast.List):
            binder = self.names.parent[binder]
        statement = self.names.parent[binder]
        whole = statement.iter if isinstance(statement, ast.For | ast.comprehension) else self.names.assigned(binder)
        return [(whole, False)] if whole else []

    def _lasting(self, start: Any) -> Iterator[tuple[str, bool, bool]]:
        """Yields each lasting value that an expression may be or be part of.

        That is its description, whether it is imported, and whether the expression is evidently a whole container.
        """
        names, pending, seen = self.names, [(start, True)], set()
        while pending:
            node, is_whole = item = pending.pop()
            if item in seen:
                continue
            seen.add(item)
            if isinstance(node, ast.Attribute):
                shared = [each for each in self._members(node) if _is_container(names.assigned(each))]
                if node.attr == "__class__":
                    yield "a class", False, False
                elif shared and node.attr not in self.set_on_instances and not names.scope[shared[0]].function:
                    yield f"the class attribute {node.attr}", False, is_whole
                pending.append((node.value, False))
            elif isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice):
                pending.append((node.value, False))
            elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in _ACCESSORS:
                pending.append((node.func.value, False))
            elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "type":
                yield "a class", False, False
            elif isinstance(node, ast.IfExp):
                pending += [(node.body, is_whole), (node.orelse, is_whole)]
            elif isinstance(node, ast.BoolOp | ast.NamedExpr):
                pending += [(each, is_whole) for each in getattr(node, "values", None) or [node.value]]  # type: ignore[union-attr]
            elif isinstance(node, ast.Name) and (owner := names.owner(node.id, names.scope[node])):
                binders = owner.bindings[node.id]
                if any(isinstance(each, ast.alias) for each in binders):
                    yield f"the imported {node.id}", True, False
                elif self.outlives(owner, names.scope[node].function):
                    is_container = is_whole and any(_is_container(names.assigned(each)) for each in binders)
                    yield f"{node.id}, which outlives the call", False, is_container
                    pending += [(value, False) for each in binders for value, _ in self._sources(each)]
                else:
                    for binder in self._reaching(node, binders):
                        yield from self._lasting_parameter(binder, is_whole)
                        pending += [(value, is_whole and whole) for value, whole in self._sources(binder)]

    def _lasting_parameter(self, binder: Any, is_whole: bool) -> Iterator[tuple[str, bool, bool]]:
        if isinstance(binder, ast.arg):
            function, default = self.names.scope[binder].node, self._default(binder)
            if self.names.scope[function].function is None:
                if _is_container(default) or isinstance(default, ast.Call):
                    yield f"the default value of {binder.arg}", False, is_whole and _is_container(default)
                if self._class_of_self(binder) and "classmethod" in map(_last_name, function.decorator_list):
                    yield "a class", False, False

    def _changed(self, node: Any) -> Any:
        """Returns the expression whose value a node changes, or None."""
        names = self.names
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            return node.value
        if isinstance(node, ast.Attribute) and node.attr in _MUTATORS and not self.own_methods(node):
            is_of_class = _last_name(node.value) in _CONTAINERS or node.attr == "__init__"
            if is_of_class and (call := names.call_of(node)) and call.args and not self._is_instance(node.value):
                return call.args[0]
            return None if names.paths(node) == ["operator.add"] else node.value
        if isinstance(node, ast.Call) and node.args:
            is_next = isinstance(node.func, ast.Name) and node.func.id == "next" and not names.bindings(node.func)
            if is_next or _MUTATING_FUNCTIONS.intersection(names.paths(node.func)):
                return node.args[0]
        return None

    def _is_instance(self, node: Any) -> bool:
        return isinstance(node, ast.Call) or (
            isinstance(node, ast.Name) and any(map(self.names.assigned, self.names.bindings(node)))
        )

    def changes(self) -> Iterator[tuple[Any, str]]:
        """Yields each node that changes a lasting value, with the value's description."""
        names = self.names
        for node in names.nodes:
            function = names.scope[node].function
            if isinstance(node, ast.Nonlocal):
                for name in node.names:
                    if (owner := names.owner(name, names.scope[node])) and self.outlives(owner, function):
                        yield node, f"{name}, which outlives the call"
            # `total += 1` makes a new number, and `items += [1]` changes a list.
            is_augmented = isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name)
            if changed := node.target if is_augmented else self._changed(node):
                for what, is_imported, is_container in self._lasting(changed):
                    if (is_container or not is_augmented) and (is_imported or not self._runs_only_on_import(function)):
                        yield node, what
                        break
