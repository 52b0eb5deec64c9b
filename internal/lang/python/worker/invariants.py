"""Holds a syntax tree to the global invariants. It imports standard modules to list their names, and runs no source."""

from __future__ import annotations

import _ast as ast
import sys
from _string import formatter_field_name_split, formatter_parser  # type: ignore[import-not-found]

from lasting_state import State
from scopes import DEFS, Names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    Rule = tuple[str, str]  # what it forbids, and the cure

MAX_VIOLATIONS = 200

IMPORTS = "allowed imports only", "import only allowed modules, by name and outside class bodies"
MODULES = "a module may be used only as module.name, for its own public names", "name what is needed directly"
IO = "no I/O", "take what is needed as arguments, and return the result"
DYNAMIC = "no dynamic code or look-up", "write out the names, or use a dict of functions"
INTERNALS = "no dunder, private or frame attributes", "use public attributes"
FORMAT = "str.format only on a constant, as its fields can walk attributes", "use an f-string"
STATE = "no global state", "keep what changes in local variables, and copy a constant before changing it"


def _each(words: str, rule: Rule, prefix: str = "") -> dict[str, Rule]:
    return {prefix + word: rule for word in words.split()}


def _dunders(words: str) -> frozenset[str]:
    return frozenset(f"__{word}__" for word in words.split())


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_BUILTINS = {
    **_each("open print input breakpoint help exit quit copyright credits license", IO),
    **_each("eval exec compile __import__ getattr setattr delattr globals locals vars", DYNAMIC),
}
_MEMBERS = {
    **_each("ast.main re.DEBUG", IO),
    **_each("operator.attrgetter operator.methodcaller string.Formatter dataclasses.make_dataclass", DYNAMIC),
    **_each("singledispatch singledispatchmethod update_wrapper", DYNAMIC, "functools."),
    **_each("get_type_hints get_args ForwardRef evaluate_forward_ref", DYNAMIC, "typing."),
    **_each("decimal.getcontext decimal.setcontext enum.global_enum", STATE),
}
_PURE_PATHS = _words(
    """altsep basename commonpath commonprefix curdir dirname extsep isabs join normcase normpath pardir pathsep relpath
    sep split splitdrive splitext splitroot"""
)
_UNLISTED = ("re.Scanner",)  # public, though missing from its module's __all__
# With any other count of arguments, relpath reads the working directory and wraps copies attributes by name.
_ARGUMENT_COUNTS = {"posixpath.relpath": (2, IO), "functools.wraps": (1, DYNAMIC)}
_CACHES = ("functools.cache", "functools.lru_cache")

_METHODS = _dunders(
    """init post_init new str repr format hash bool len iter next reversed contains getitem setitem delitem missing call
    eq ne lt le gt ge neg pos abs invert add sub mul truediv floordiv mod pow and or xor radd rsub rmul
    int float index"""
)
_READABLE = _METHODS | _dunders("name qualname doc class cause context members")
_SETTABLE = _METHODS | _dunders("all slots doc version author")
_NAMED_TUPLE = _words("_fields _field_defaults _asdict _replace _make")
_FRAMES = _words(
    """gi_frame gi_code gi_yieldfrom cr_frame cr_code cr_await cr_origin ag_frame ag_code ag_await tb_frame tb_next
    tb_lasti tb_lineno f_back f_builtins f_code f_globals f_locals f_trace co_code co_consts co_names cell_contents"""
)
_WALKED = ("_fields", "_attributes")  # the ast module looks up whatever names these list


def _is_dunder(name: str) -> bool:
    return len(name) > 4 and name.startswith("__") and name.endswith("__")


def _is_main_guard(statement: Any) -> bool:
    test = statement.test if isinstance(statement, ast.If) else None
    if not (isinstance(test, ast.Compare) and len(test.ops) == 1 and isinstance(test.ops[0], ast.Eq)):
        return False
    sides = [test.left, *test.comparators]
    return any(isinstance(side, ast.Name) and side.id == "__name__" for side in sides) and any(
        isinstance(side, ast.Constant) and side.value == "__main__" for side in sides
    )


def _walked_attributes(template: str, depth: int = 0) -> Iterator[str]:
    try:
        for _, field, form, _ in formatter_parser(template):
            if field:
                yield from (name for is_attribute, name in formatter_field_name_split(field)[1] if is_attribute)
            if form and depth < 2:
                yield from _walked_attributes(form, depth + 1)
    except ValueError:
        return  # formatting stops there too


def _is_public(module: Any, name: str) -> bool:
    item = getattr(module, name, module)
    if isinstance(item, type(sys)):
        return False
    if hasattr(module, "__all__"):
        return name in module.__all__
    home: str = module.__name__
    return str(getattr(item, "__module__", None) or home).lstrip("_") == home


class Judge:
    def __init__(self, tree: Any, allowed: list[str]) -> None:
        self.names, self.allowed = Names(tree), allowed
        self.state = State(self.names)
        self.packages = {name[:at] for name in allowed for at, char in enumerate(name) if char == "."}
        self.found: dict[tuple[int, str], Rule] = {}
        self.own = self.state.set_on_instances | {
            name for name, node in self.names.binders if self.names.scope[node].is_class
        }

    def refuse(self, node: Any, deed: str, rule: Rule) -> None:
        self.found.setdefault((node.lineno, deed[:120]), rule)

    def run(self) -> None:
        for node in self.names.nodes:
            if isinstance(node, ast.alias):
                self._import(node, self.names.parent[node])
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                self._name(node)
            elif isinstance(node, ast.Attribute):
                self._attribute(node)
            elif isinstance(node, ast.MatchClass):
                for name in node.kwd_attrs:
                    if self._is_internal(name) or name in ("format", "format_map"):
                        self.refuse(node, f"matches on .{name}", INTERNALS)
            elif isinstance(node, ast.Global):
                self.refuse(node, f"declares {', '.join(node.names)} global", STATE)
            elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
                self._name(node.target)  # which is read first
        for name, node in self.names.binders:
            scope = self.names.scope[node]
            is_method = scope.is_class and isinstance(node, DEFS)
            if (_is_dunder(name) and name not in _SETTABLE and not is_method) or (scope.is_class and name in _WALKED):
                self.refuse(node, f"binds {name}", INTERNALS)
        for node, what in self.state.changes():
            self.refuse(node, f"changes {what}", STATE)

    def _is_module(self, path: str) -> bool:
        return path in self.allowed or path in self.packages

    def _import(self, alias: Any, statement: Any) -> None:
        is_from = isinstance(statement, ast.ImportFrom)
        module = statement.module if is_from else alias.name
        if is_from and statement.level:
            self.refuse(alias, "has a relative import", IMPORTS)
        elif alias.name == "*":
            self.refuse(alias, f"imports * from {module}", IMPORTS)
        elif self.names.scope[alias].is_class:
            self.refuse(alias, "imports in a class body", IMPORTS)
        elif is_from and f"{module}.{alias.name}" in self.allowed:
            return
        elif module not in self.allowed:
            self.refuse(
                alias, f"imports {module}" + (f".{alias.name}" if module in self.packages and is_from else ""), IMPORTS
            )
        elif is_from and (rule := self._member_rule(module, alias.name)):
            self.refuse(alias, f"imports {module}.{alias.name}", rule)

    def _member_rule(self, module: str, name: str) -> Rule | None:
        path = f"{module}.{name}"
        if module not in self.allowed:
            return IMPORTS
        if path in _MEMBERS or path in _UNLISTED:
            return _MEMBERS.get(path)
        if name.startswith("_"):
            return MODULES
        if module.partition(".")[0] in sys.stdlib_module_names:
            try:
                __import__(module)
            except ImportError:
                return None  # loading the file will say so
            if not _is_public(sys.modules[module], name):
                return MODULES
        return IO if module == "posixpath" and name not in _PURE_PATHS else None

    def _name(self, node: Any) -> None:
        if node.id in _BUILTINS and self.names.may_be_builtin(node):
            self.refuse(node, f"uses {node.id}", _BUILTINS[node.id])
        elif _is_dunder(node.id) and node.id not in _READABLE | _SETTABLE | {"__debug__"}:
            self.refuse(node, f"uses {node.id}", INTERNALS)
        elif node.id == "type" and (call := self.names.call_of(node)) and self.names.may_be_builtin(node):  # noqa: SIM102
            if not _has_arguments(call, 1):
                self.refuse(node, "makes a class with type()", DYNAMIC)
        for path in self.names.paths(node):
            self._imported(node, path)

    def _imported(self, node: Any, path: str) -> None:
        """Follows an imported name through its attributes, as far as the first that is no module."""
        while self._is_module(path):
            outer = self.names.parent[node]
            if not isinstance(outer, ast.Attribute):
                self.refuse(node, f"uses the module {path} as a value", MODULES)
                return
            module, node, path = path, outer, f"{path}.{outer.attr}"
            if not self._is_module(path) and (rule := self._member_rule(module, outer.attr)):
                self.refuse(node, f"uses {path}", rule)
                return
        if path in _ARGUMENT_COUNTS:
            count, rule = _ARGUMENT_COUNTS[path]
            if not _has_arguments(self.names.call_of(node), count):
                self.refuse(node, f"uses {path} other than in a call with {count} plain arguments", rule)
        elif path in _CACHES and self.names.scope[node].function is None:
            self.refuse(node, f"keeps a cache with {path}", STATE)

    def _is_internal(self, name: str) -> bool:
        if _is_dunder(name):
            return name not in _READABLE
        return name in _FRAMES or (name.startswith("_") and name not in self.own and name not in _NAMED_TUPLE)

    def _attribute(self, node: Any) -> None:
        name, is_read = node.attr, isinstance(node.ctx, ast.Load)
        is_foreign = name.startswith("_") and not _is_dunder(name) and name not in _NAMED_TUPLE
        if any(map(self._is_module, self.names.paths(node.value))):
            return  # it has been followed from the module's name
        if self._is_internal(name) or (is_foreign and self.names.paths(node.value)):
            self.refuse(node, f"uses .{name}", INTERNALS)
        elif not is_read and (name in _WALKED or name == "__class__"):
            self.refuse(node, f"sets .{name}", INTERNALS)
        elif is_read and name in ("format", "format_map") and not self._is_own_member(node):
            templates = self._templates(node.value, 0)
            if templates is None:
                self.refuse(node, f"uses .{name} on what is not a constant string", FORMAT)
            for walked in (each for template in templates or () for each in _walked_attributes(template)):
                if self._is_internal(walked):
                    self.refuse(node, f"reads .{walked} in a format string", INTERNALS)

    def _is_own_member(self, attribute: Any) -> bool:
        is_field = attribute.attr in self.own and self.names.call_of(attribute) is None
        return bool(self.state.own_methods(attribute)) or (is_field and self.state.is_of_own_class(attribute.value))

    def _templates(self, node: Any, depth: int) -> list[str] | None:
        """Returns every string that an expression may be or hold, or None if those are not all literals."""
        if isinstance(node, ast.Constant):
            return [node.value] if isinstance(node.value, str) else []
        parts: list[Any] = []
        if isinstance(node, ast.Name):
            parts = list(map(self.names.assigned, self.names.bindings(node)))
        elif isinstance(node, ast.IfExp):
            parts = [node.body, node.orelse]
        elif isinstance(node, ast.Subscript) and isinstance(node.value, ast.Name):
            is_constant = self.names.owner(node.value.id, self.names.scope[node]) is self.names.module
            parts = [node.value] if is_constant and not isinstance(node.slice, ast.Slice) else []
        elif isinstance(node, ast.Dict | ast.Tuple | ast.List):
            parts = node.values if isinstance(node, ast.Dict) else node.elts
        found = [self._templates(part, depth + 1) for part in parts] if depth < 5 else []
        return [text for each in found for text in each or ()] if found and None not in found else None


def _has_arguments(call: Any, count: int) -> bool:
    return (
        call is not None
        and len(call.args) + len(call.keywords) == count
        and not any(isinstance(each, ast.Starred) for each in call.args)
        and all(each.arg for each in call.keywords)
    )


def violations(tree: Any, allowed: list[str]) -> list[tuple[int, str, str, str]]:
    """Returns each one's line, what is done there, the rule and the cure."""
    for statement in filter(_is_main_guard, tree.body):
        statement.body = []  # a tool is only ever imported, and may not rebind __name__
    judge = Judge(tree, allowed)
    judge.run()
    found = sorted(judge.found.items(), key=lambda item: item[0][0])[:MAX_VIOLATIONS]
    modules = f"{IMPORTS[1]} ({', '.join(allowed) or 'there are none'})"
    return [(line, deed, rule[0], modules if rule is IMPORTS else rule[1]) for (line, deed), rule in found]
