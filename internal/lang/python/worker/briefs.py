"""Tells what a spec asks for without telling how its oracle does it. Nothing is run."""

from __future__ import annotations

import ast
import copy

import syntax
from starter import bound_by, top_level, used_by

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

_IMPORTS = (ast.Import, ast.ImportFrom)
_WORDING = {
    "requires": "{} is only called where",
    "ensures": "with `result` as what {} returns, this must hold",
    "raises": "{} must raise {} exactly where",
}
_CONSTRAINTS = {
    ("Between", 1): "from {} up",
    ("Between", 2): "from {} to {}",
    ("Length", 1): "of length {} or more",
    ("Length", 2): "of length from {} to {}",
    ("Matches", 1): "matching {}",
    ("Finite", 0): "finite",
    ("Built", 1): "as {} makes them",
}
_EMPTY = {
    "bool": ["False", "True"],
    "int": ["0", "1"],
    "float": ["0.0", "1.0"],
    "str": ["''"],
    "bytes": ["b''"],
    "list": ["[]"],
    "tuple": ["()"],
    "set": ["set()"],
    "dict": ["{}"],
}


def _last_name(node: Any) -> str:
    node = node.func if isinstance(node, ast.Call) else node
    return str(getattr(node, "id", None) or getattr(node, "attr", ""))


def _hollow(definition: Any) -> Any:
    """Returns a copy in which every function has only its docstring."""
    definition = copy.deepcopy(definition)
    for node in ast.walk(definition):
        if isinstance(node, syntax.FUNCTIONS):
            node.body = [*node.body[: syntax.has_docstring(node)], ast.Expr(ast.Constant(...))]
        elif isinstance(node, ast.Lambda):
            node.body = ast.Constant(...)
    return definition


class _Plain(ast.NodeTransformer):
    """Writes a type without the spec's aliases and constraints, which a candidate cannot import."""

    def __init__(self, aliases: dict[str, Any]) -> None:
        self.aliases = aliases

    def visit_Name(self, node: ast.Name) -> Any:
        if node.id not in self.aliases:
            return node
        meaning = self.aliases.pop(node.id)  # it may mention itself
        plain = self.visit(copy.deepcopy(meaning))
        self.aliases[node.id] = meaning
        return plain

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        if _last_name(node.value) == "Annotated" and isinstance(node.slice, ast.Tuple):
            return self.visit(node.slice.elts[0])
        return self.generic_visit(node)

    def annotations(self, definition: Any) -> Any:
        for node in ast.walk(definition):
            for field in ("annotation", "returns"):
                if hint := getattr(node, field, None):
                    setattr(node, field, self.visit(hint))
        return definition


class _Worded(_Plain):
    """Puts a type's constraints in words, since a model copies whatever looks like code."""

    def __init__(self, aliases: dict[str, Any]) -> None:
        super().__init__(aliases)
        self.mentioned: list[Any] = []

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        if _last_name(node.value) != "Annotated" or not isinstance(node.slice, ast.Tuple):
            return self.generic_visit(node)
        base, *constraints = node.slice.elts
        words = ", ".join(self._words(constraint) for constraint in constraints)
        return ast.Name(f"{ast.unparse(self.visit(base))} ({words})")

    def _words(self, constraint: Any) -> str:
        arguments, keywords = getattr(constraint, "args", []), getattr(constraint, "keywords", [])
        self.mentioned += [*arguments, *keywords]
        form = _CONSTRAINTS.get((_last_name(constraint), len(arguments)))
        if form is None or keywords:
            return ast.unparse(constraint)
        return form.format(*map(ast.unparse, arguments)).replace("from None ", "up ").replace(" to None", " up")


class _Spec:
    def __init__(self, source: bytes, subjects: list[str]) -> None:
        self.statements = list(top_level(ast.parse(source).body))
        self.defining = {name: node for node in self.statements for name in bound_by(node)}
        self.subjects = {name: self.defining.get(name) for name in subjects}
        oracles = [node for node in self.subjects.values() if isinstance(node, syntax.FUNCTIONS)]
        bodies = [line for oracle in oracles for line in [*oracle.body, *oracle.decorator_list]]
        # A subject that is no plain function is its own oracle, however it is made.
        self.secret = {*subjects, *self._reach([*bodies, *filter(None, self.subjects.values())], lambda node: node)}
        aliases = [
            node for node in self.statements if isinstance(getattr(node, "value", None), ast.Subscript | ast.BinOp)
        ]
        self.plain = _Plain({name: node.value for node in aliases for name in bound_by(node)})  # type: ignore[attr-defined]
        self.worded = _Worded(self.plain.aliases)

    def _reach(self, roots: Iterable[Any], view: Any) -> set[str]:
        found: set[str] = set()
        pending = list(roots)
        while pending:
            for name in used_by(pending.pop()) & self.defining.keys() - found:
                found.add(name)
                pending.append(view(self.defining[name]))
        return found

    def view(self, node: Any) -> Any:
        if not bound_by(node) & self.secret or isinstance(node, _IMPORTS):
            return node
        if isinstance(node, (*syntax.FUNCTIONS, ast.ClassDef, ast.Assign, ast.AnnAssign)):
            return _hollow(node)
        return node if type(node).__name__ == "TypeAlias" else ast.Pass()

    def needed_by(self, roots: Iterable[Any], view: Any) -> list[Any]:
        names = self._reach(roots, view) - self.subjects.keys()
        nodes = [node for node in self.statements if any(self.defining[name] is node for name in names)]
        return [view(node) for node in nodes if getattr(node, "module", "") != "proofmark"]

    def header(self, name: str) -> Any:
        node = self.subjects[name]
        if isinstance(node, ast.ClassDef):
            return _hollow(node)
        if not isinstance(node, syntax.FUNCTIONS):
            return ast.parse(f"def {name}(*args, **kwargs): ...").body[0]
        header = _hollow(node)
        header.decorator_list = []
        return header

    def signatures(self) -> str:
        def view(node: Any) -> Any:
            return self.plain.annotations(copy.deepcopy(self.view(node)))

        headers = [self.plain.annotations(self.header(name)) for name in self.subjects]
        headers.sort(key=lambda header: not isinstance(header, ast.ClassDef))
        return _source([*self.needed_by(headers, self.sealed(view)), *headers])

    def sealed(self, view: Any) -> Any:
        return lambda node: ast.Pass() if bound_by(node) & self.subjects.keys() else view(node)

    def rules(self) -> Iterator[tuple[str, Any]]:
        """Yields the words of each requirement, and the syntax that follows them."""
        for name in self.subjects:
            for parameter in (node for node in ast.walk(self.header(name)) if isinstance(node, ast.arg)):
                hint = parameter.annotation
                if hint and ast.dump(self.plain.visit(copy.deepcopy(hint))) != ast.dump(hint):
                    yield f"the `{parameter.arg}` of {name} is always", self.worded.visit(copy.deepcopy(hint))
        for node in self.statements:
            if isinstance(node, syntax.FUNCTIONS) and node.name not in self.subjects:
                for mark in node.decorator_list:
                    yield from self._marked(mark, node)
            elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
                if _last_name(call) == "example":
                    yield from self._example(call)
                elif len(call.args) == 1:
                    yield from self._marked(call.func, call.args[0])

    def _owner(self, mark: Any) -> str:
        mark = mark.func if isinstance(mark, ast.Call) else mark
        owner = str(getattr(getattr(mark, "value", None), "id", ""))
        return owner if owner in self.subjects else ""

    def _marked(self, mark: Any, predicate: Any) -> Iterator[tuple[str, Any]]:
        if isinstance(predicate, syntax.FUNCTIONS):
            predicate = self.plain.annotations(copy.deepcopy(predicate))
            predicate.decorator_list = []
        if _last_name(mark) == "law":
            yield "with `impl` as your module, this must return True", predicate
        elif self._owner(mark) and _last_name(mark) in _WORDING:
            raised = [ast.unparse(argument) for argument in getattr(mark, "args", ())] or ["its error"]
            yield _WORDING[_last_name(mark)].format(self._owner(mark), *raised), _essence(predicate)

    def _example(self, call: ast.Call) -> Iterator[tuple[str, Any]]:
        named = [word for word in call.keywords if word.arg not in ("returns", "raises")]
        text = ast.unparse(ast.Call(ast.Name(self._owner(call)), call.args, named))
        for word in call.keywords:
            if self._owner(call) and word not in named:
                yield f"{text} {word.arg}", word.value

    def lazy_results(self, name: str) -> list[str]:
        header = self.plain.annotations(self.header(name))
        if isinstance(header, ast.ClassDef):
            return []
        hints = {_last_name(node).lower() for node in ast.walk(header.returns or ast.Pass())}
        constants = [text for kind, texts in _EMPTY.items() if kind in hints or not hints for text in texts]
        count = len(header.args.posonlyargs) + len(header.args.args)
        arguments = [f"args[{index}]" for index in range(min(count, 3))] + ["args[0][0]"] * bool(count)
        returns_nothing = isinstance(header.returns, ast.Constant) and header.returns.value is None
        return ["None"] if returns_nothing else ["None", *constants, *arguments]


def _essence(predicate: Any) -> Any:
    if isinstance(predicate, ast.Lambda):
        return predicate.body
    body = predicate.body[syntax.has_docstring(predicate) :] if isinstance(predicate, syntax.FUNCTIONS) else []
    return body[0].value if len(body) == 1 and isinstance(body[0], ast.Return) and body[0].value else predicate


def _source(nodes: list[Any]) -> str:
    return ast.unparse(ast.fix_missing_locations(ast.Module([n for n in nodes if not isinstance(n, ast.Pass)], [])))


def of_spec(source: bytes, subjects: list[str]) -> dict[str, Any]:
    spec = _Spec(source, [name for name in subjects if name.isidentifier()])
    rules = list(spec.rules())
    return {
        "signatures": spec.signatures(),
        "rules": [(words, ast.unparse(node)) for words, node in rules],
        "definitions": _source(
            spec.needed_by([node for _, node in rules] + spec.worded.mentioned, spec.sealed(spec.view))
        ),
        "lazy": {name: spec.lazy_results(name) for name in spec.subjects},
    }


def of_module(source: bytes) -> str:
    """Returns a module's imports, and its classes and functions without their bodies."""
    kept = (*syntax.FUNCTIONS, *_IMPORTS, ast.ClassDef)
    return _source([_hollow(node) for node in ast.parse(source).body if isinstance(node, kept)])


def without_bodies(text: str, functions: list[str]) -> str:
    """Empties some functions and classes' methods, and leaves the rest of the text as it is."""
    lines = text.encode().split(b"\n")
    named = [node for node in ast.parse(text).body if getattr(node, "name", "") in functions]
    members = [member for node in named for member in (node.body if isinstance(node, ast.ClassDef) else [node])]
    for node in reversed(members):
        if isinstance(node, syntax.FUNCTIONS):
            for first in node.body[syntax.has_docstring(node) :][:1]:
                start = min(part.lineno for part in [first, *getattr(first, "decorator_list", ())]) - 1
                lines[start : node.end_lineno] = [lines[first.lineno - 1][: first.col_offset] + b"..."]
    return b"\n".join(lines).decode()


def answer(request: dict[str, Any]) -> list[Any]:
    source, names = request["source"], request["functions"]
    try:
        if request["of"] == "spec":
            return [of_spec(source, names)]
        return [of_module(source) if request["of"] == "module" else without_bodies(syntax.decode(source), names)]
    except (SyntaxError, ValueError, LookupError, RecursionError):
        return [None]
