"""Gathers what a new spec needs from a function's source: its header, the types in that, and its doctests."""

from __future__ import annotations

import ast
import doctest
from contextlib import suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def top_level(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Gives each imported name a statement of its own, wherever a top-level `if` or `try` has it."""
    for node in statements:
        if isinstance(node, ast.If | ast.Try):
            yield from top_level(node.body)
        elif isinstance(node, ast.Import):
            yield from (ast.Import([alias]) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (ast.ImportFrom(node.module, [alias], node.level) for alias in node.names)
        else:
            yield node


def bound_by(node: Any) -> set[str]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        return {alias.asname or alias.name.partition(".")[0] for alias in node.names}
    if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
        return {node.name}
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}


def used_by(node: ast.AST) -> set[str]:
    names = [part for part in ast.walk(node) if isinstance(part, ast.Name)]
    found = {name.id for name in names if not isinstance(getattr(name, "ctx", None), ast.Store)}
    for part in ast.walk(node):
        hint = getattr(part, "annotation", None) or getattr(part, "returns", None)
        for quoted in ast.walk(hint) if hint else ():
            if isinstance(quoted, ast.Constant) and isinstance(quoted.value, str):
                with suppress(SyntaxError, ValueError):
                    found |= used_by(ast.parse(quoted.value))
    return found


def _examples(function: Any) -> list[str]:
    found = []
    with suppress(ValueError):
        for example in doctest.DocTestParser().get_examples(ast.get_docstring(function) or ""):
            with suppress(SyntaxError, ValueError, TypeError, AttributeError):
                call: Any = ast.parse(example.source, mode="eval").body
                given = [*call.args, *[keyword.value for keyword in call.keywords]]
                if call.func.id == function.name and not example.options.get(doctest.SKIP):
                    [*map(ast.literal_eval, [*given, example.want])]
                    found.append(
                        ", ".join([*map(ast.unparse, call.args + call.keywords), f"returns={example.want.strip()}"])
                    )
    return found


def _defaults(arguments: ast.arguments) -> dict[ast.arg, ast.expr]:
    positional = [*arguments.posonlyargs, *arguments.args]
    found = dict(zip(positional[::-1], arguments.defaults[::-1], strict=False))
    return found | {key: node for key, node in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True) if node}


def _header(function: Any) -> str:
    header = ast.unparse(function).removesuffix("pass").rstrip()
    for parameter, default in _defaults(function.args).items():
        before, after = ast.unparse(parameter), ast.unparse(default)
        header = header.replace(f"{before}={after}", f"{before} = {after}", 1)
    return header


def _annotate(arguments: ast.arguments) -> list[str]:
    """Returns the parameters whose type not even a default shows."""
    defaults, guessed = _defaults(arguments), []
    for parameter in (
        *arguments.posonlyargs,
        *arguments.args,
        arguments.vararg,
        *arguments.kwonlyargs,
        arguments.kwarg,
    ):
        if parameter and not parameter.annotation:
            default = getattr(defaults.get(parameter), "value", None)
            is_known = type(default) in (bool, int, float, str, bytes)
            parameter.annotation = ast.Name(type(default).__name__ if is_known else "int")
            guessed += [] if is_known else [parameter.arg]
    return guessed


def _needed(function: Any, statements: list[ast.stmt], known: set[str]) -> list[ast.stmt]:
    """A spec may not import the file that it judges, so it gets copies."""
    wanted, chosen = used_by(function) - known - {function.name}, set()
    while more := {node for node in statements if node not in chosen and bound_by(node) & wanted}:
        chosen |= more
        wanted |= {name for node in more for name in used_by(node)} - known - {function.name}
    return [node for node in statements if node in chosen]


def outline(source: bytes, name: str, spec: bytes) -> dict[str, Any]:
    trees = []
    for text, what in ((source, "that file"), (spec, "its spec")):
        try:
            trees.append(list(top_level(ast.parse(text).body)))
        except (SyntaxError, ValueError) as error:
            return {"problem": f"{what} does not parse ({error}); mend it"}
    statements, existing = trees
    known = {each for node in existing for each in bound_by(node)}
    found = [node for node in statements if isinstance(node, _FUNCTIONS) and node.name == name]
    if not found:
        return {"problem": "it is no top-level function there; check its spelling"}
    is_reference = not any(getattr(node, "module", "") == "proofmark" for node in existing)
    if name in known:
        decorated = [node.name for node in existing if isinstance(node, _FUNCTIONS) and node.decorator_list]
        is_stated = is_reference or name in decorated
        return {"present": True} if is_stated else {"problem": f"its spec has a helper named {name}; rename that"}
    if existing and is_reference:
        return {"problem": f"its spec is a plain reference; add a plainly right {name} to that"}
    function: Any = found[-1]
    examples, guessed = _examples(function), _annotate(function.args)
    function.body, function.decorator_list = [ast.Pass()], []
    needed = _needed(function, statements, known)
    imports = [ast.unparse(node) for node in needed if isinstance(node, ast.Import | ast.ImportFrom)]
    types = [ast.unparse(node) for node in needed if not isinstance(node, ast.Import | ast.ImportFrom)]
    if types and not existing and any(getattr(node, "module", "") == "__future__" for node in statements):
        imports[:0] = ["from __future__ import annotations", *[""] * bool(imports)]
    if "spec" not in known:
        imports += [*[""] * bool(imports), "from proofmark import spec"]
    arguments = function.args
    return {
        "imports": imports,
        "types": types,
        "header": _header(function),
        "parameters": [each.arg for each in (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)],
        "examples": examples,
        "guessed": guessed,
    }
