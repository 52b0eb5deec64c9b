"""Finds the source of a spec's function. `_ast` is used throughout because `ast` is slow to import."""

from __future__ import annotations

import _ast
import sys

import snapshot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

FUNCTIONS = (_ast.FunctionDef, _ast.AsyncFunctionDef)
_typing_blocks: dict[Any, list[Any]] = {}
_definitions: dict[str, dict[tuple[str, int], list[Any]]] = {}


# What starts an escape in UTF-7, the escape codecs, HZ, ISO 2022 and IDNA.
_ESCAPES = b"xn--caf-dma.+AAo- \\u000a ~\n \x1b(B"


def _refuse_hidden_code(source: bytes, file: str) -> None:
    """In some encodings what reads as a comment can end its line and go on as code."""
    if not any(b"coding" in line for line in source.split(b"\n", 2)[:2]):
        return
    from tokenize import detect_encoding

    lines = iter(source.splitlines(keepends=True))
    try:
        encoding, read = detect_encoding(lambda: next(lines, b""))
        is_plain = _ESCAPES.decode(encoding, "strict") == _ESCAPES.decode()
    except (SyntaxError, LookupError):
        return  # the compiler says so itself
    except UnicodeError:
        is_plain = False
    if not is_plain:
        reason = f"the encoding {encoding} can hide code from its reader, so save the file as UTF-8"
        raise SyntaxError(reason, (file, len(read), 1, None))


def parse(source: bytes, file: str) -> Any:
    _refuse_hidden_code(source, file)
    return compile(source, file, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)


def decode(source: bytes) -> str:
    """Decodes as Python does, with its coding line or BOM, and with \\n for every line end."""
    if any(b"coding" in line for line in source[:2000].splitlines()[:2]):
        from importlib.util import decode_source

        return decode_source(source)
    return source.decode(errors="replace").removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def walk(root: Any) -> Iterator[Any]:
    """Yields every node, in the order of the source."""
    pending = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            pending += reversed(node)
        elif isinstance(node, _ast.AST):
            yield node
            pending += [getattr(node, field, None) for field in reversed(node._fields)]


def has_docstring(node: Any) -> bool:
    first = node.body[0] if node.body else None
    return isinstance(first, _ast.Expr) and isinstance(first.value, _ast.Constant) and type(first.value.value) is str


def unwrap(function: Any) -> Any:
    for _ in range(50):
        function = getattr(function, "__wrapped__", function)
    return function


def definition(function: Any) -> Any:
    """Returns the node of a function or a lambda, or None if it cannot be told which it is."""
    code = getattr(function, "__code__", None)
    if code is None or code.co_filename not in snapshot.sources:
        return None
    file = code.co_filename
    if file not in _definitions:
        index = _definitions[file] = {}
        for node in walk(parse(snapshot.sources[file], file)):
            if isinstance(node, FUNCTIONS):
                index.setdefault((node.name, min(part.lineno for part in [node, *node.decorator_list])), []).append(
                    node
                )
            elif isinstance(node, _ast.Lambda):
                index.setdefault(("<lambda>", node.lineno), []).append(node)
    found = _definitions[file].get((code.co_name, code.co_firstlineno), [])
    return found[0] if len(found) == 1 else None


def imported_for_typing(scope: dict[str, Any]) -> dict[str, Any]:
    """Adds what a module has under `if TYPE_CHECKING:`: in a tree all that runs, else its standard imports."""
    names: dict[str, Any] = dict(scope)
    file = scope.get("__file__", "")
    if file not in snapshot.sources:
        return names
    if file not in _typing_blocks:
        _typing_blocks[file] = [
            line
            for block in parse(snapshot.sources[file], file).body
            if isinstance(block, _ast.If)
            and getattr(block.test, "id", getattr(block.test, "attr", "")) == "TYPE_CHECKING"
            for line in block.body
            if snapshot.sources.tree or _is_standard_import(line)
        ]
    for line in _typing_blocks[file]:
        try:
            exec(compile(_ast.Module([line], []), file, "exec"), names)
        except Exception:
            continue
    return {**names, **scope}


def _is_standard_import(line: Any) -> bool:
    if not (isinstance(line, _ast.Import) or (isinstance(line, _ast.ImportFrom) and not line.level)):
        return False
    modules = [line.module or ""] if isinstance(line, _ast.ImportFrom) else [alias.name for alias in line.names]
    return all(module.partition(".")[0] in sys.stdlib_module_names for module in modules)


def location(function: Any) -> tuple[str, int] | None:
    function = unwrap(function)
    code, node = getattr(function, "__code__", None), definition(function)
    return (code.co_filename, node.lineno if node else code.co_firstlineno) if code else None


def _statements(node: Any) -> list[Any]:
    return node.body[has_docstring(node) :] if isinstance(node, FUNCTIONS) else []


def is_stub(function: Any) -> bool:
    node = definition(unwrap(function))
    if not isinstance(node, FUNCTIONS):
        return False
    return all(
        isinstance(line, _ast.Expr) and isinstance(line.value, _ast.Constant) and line.value.value is ...
        for line in _statements(node)
    )


def ignores(function: Any, parameters: tuple[str, ...]) -> bool:
    node = definition(function)
    return node is not None and not any(getattr(part, "id", None) in parameters for part in walk(node.body))


def labels(function: Any) -> list[str]:
    """Returns the short strings that a function uses as subscripts, and then those that it passes first to a method."""
    nodes = list(walk(definition(function)))
    places = [node.slice for node in nodes if isinstance(node, _ast.Subscript)]
    places += [
        node.args[0] for node in nodes if isinstance(node, _ast.Call) and node.args and hasattr(node.func, "attr")
    ]
    found = [part.value for part in walk(places) if isinstance(part, _ast.Constant) and type(part.value) is str]
    return [text for text in dict.fromkeys(found) if 0 < len(text) < 30 and text.replace(" ", "").isidentifier()]


def sole_expression(function: Any) -> Any:
    """Returns what a function that does nothing else returns, or None."""
    node = definition(function)
    if isinstance(node, _ast.Lambda):
        return node.body
    body = _statements(node)
    return body[0].value if len(body) == 1 and isinstance(body[0], _ast.Return) else None


def _is_new_container(node: Any) -> bool:
    if isinstance(node, _ast.Call):
        return (
            getattr(node.func, "id", "") in ("list", "dict", "set", "sorted")
            or getattr(node.func, "attr", "") == "copy"
        )
    return isinstance(node, _ast.List | _ast.Dict | _ast.Set | _ast.ListComp | _ast.DictComp | _ast.SetComp)


def returns_new_container(function: Any) -> bool:
    """Whether all that an undecorated function returns is seen to be a list, dict or set that it has just made."""
    node = definition(function)
    if not isinstance(node, _ast.FunctionDef):
        return False
    parts = list(walk(node.body))
    assigned: dict[str, list[Any]] = {}
    for part in parts:
        if isinstance(part, _ast.Assign | _ast.AnnAssign):
            for target in getattr(part, "targets", None) or [part.target]:  # type: ignore[union-attr]
                assigned.setdefault(getattr(target, "id", ""), []).append(part.value)
    results = [part.value for part in parts if isinstance(part, _ast.Return)]
    made = [each for result in results for each in assigned.get(getattr(result, "id", "?"), [result])]
    return bool(made) and all(map(_is_new_container, made))


def demands(function: Any) -> list[Any]:
    """Returns, in order, what must be true for a predicate to hold. None ends the list if there is more to it."""
    if expression := sole_expression(function):
        return [expression]
    found: list[Any] = []
    for line in _statements(definition(function)):
        if isinstance(line, _ast.Return):
            return [*found, line.value]
        if not (isinstance(line, _ast.If) and isinstance(line.test, _ast.UnaryOp) and not line.orelse):
            break
        answer = line.body[0].value if isinstance(line.body[0], _ast.Return) else None
        if not (isinstance(line.test.op, _ast.Not) and isinstance(answer, _ast.Constant) and answer.value is False):
            break
        found.append(line.test.operand)
    return [*found, None]


def text(function: Any, node: Any) -> str:
    """Returns the source of a node of a function, on one line."""
    lines = decode(snapshot.sources[function.__code__.co_filename]).encode().split(b"\n")
    lines = lines[node.lineno - 1 : node.end_lineno]
    lines[-1] = lines[-1][: node.end_col_offset]
    lines[0] = lines[0][node.col_offset :]
    return " ".join(line.strip().decode(errors="replace") for line in lines)
