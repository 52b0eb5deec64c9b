"""Cuts predicates and classes out of a spec, with all that they need and nothing of proofmark's."""

from __future__ import annotations

import ast
import builtins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CLAIMS = {"requires", "ensures", "raises", "proposes", "example"}
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def _is_ours(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Import):
        return any(alias.name == "proofmark" for alias in statement.names)
    return isinstance(statement, ast.ImportFrom) and statement.module in ("proofmark", "__future__")


def _bound(statement: ast.AST) -> set[str]:
    """Returns the names that a top-level statement defines or may change."""
    if isinstance(statement, (*_FUNCTIONS, ast.ClassDef)):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {alias.asname or alias.name.partition(".")[0] for alias in statement.names}
    if isinstance(statement, ast.Name):
        return {statement.id} if isinstance(statement.ctx, ast.Store) else set()
    if isinstance(statement, ast.Subscript | ast.Attribute) and isinstance(statement.ctx, ast.Store):
        return _read(statement.value)
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        method = statement.value.func
        return _read(method.value) if isinstance(method, ast.Attribute) else set()
    if isinstance(statement, ast.comprehension):
        return set()
    return {name for child in ast.iter_child_nodes(statement) for name in _bound(child)}


def _read(root: ast.AST) -> set[str]:
    nodes = list(ast.walk(root))
    local = {node.arg for node in nodes if isinstance(node, ast.arg)}
    if isinstance(root, _FUNCTIONS):
        local |= {name for node in nodes[1:] if not isinstance(node, ast.Expr) for name in _own(node)}
        local -= {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)} - local


def _own(node: ast.AST) -> set[str]:
    if isinstance(node, (*_FUNCTIONS, ast.ClassDef, ast.Import, ast.ImportFrom, ast.Name)):
        return _bound(node)
    name = getattr(node, "name", None)  # of an exception handler or a pattern
    return {name} if isinstance(name, str) else set()


def _is_claim(node: ast.expr, ours: set[str]) -> bool:
    while isinstance(node, ast.Call):
        node = node.func
    if isinstance(node, ast.Attribute):
        return node.attr in _CLAIMS or getattr(node.value, "id", None) in ours
    return getattr(node, "id", None) in ours


def _strip(tree: ast.Module, ours: set[str]) -> None:
    """Takes out what only describes a domain or registers a claim."""
    for node in ast.walk(tree):
        if isinstance(node, _FUNCTIONS):
            node.decorator_list = [each for each in node.decorator_list if not _is_claim(each, ours)]
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.AnnAssign) and "ClassVar" not in (written := ast.unparse(node.annotation)):
            is_marker = "KW_ONLY" in written or "InitVar" in written
            node.annotation = node.annotation if is_marker else ast.Name("object", ast.Load())


def _predicate_at(tree: ast.Module, line: int) -> Any:
    """Returns a copy of the function at a line, which the caller may rename."""
    found = [node for node in ast.walk(tree) if isinstance(node, (*_FUNCTIONS, ast.Lambda)) and node.lineno == line]
    if not found:
        return None
    node = found[0]
    source = (
        f"def predicate({ast.unparse(node.args)}): return {ast.unparse(node.body)}"
        if isinstance(node, ast.Lambda)
        else ast.unparse(node)
    )
    return ast.parse(source).body[0]


def _rename(statements: list[ast.stmt], names: dict[str, str]) -> None:
    for statement in statements:
        free = _read(statement) | _bound(statement)
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and node.id in free:
                node.id = names.get(node.id, node.id)
        if isinstance(statement, (*_FUNCTIONS, ast.ClassDef)):
            statement.name = names.get(statement.name, statement.name)
        elif isinstance(statement, ast.Import | ast.ImportFrom):
            for alias in statement.names:
                alias.asname = names.get(alias.asname or alias.name, alias.asname)


def _needed(body: list[ast.stmt], wanted: set[str], given: set[str]) -> list[ast.stmt]:
    """Returns the statements that define some names, and adds to those whatever they read."""
    chosen: set[int] = set()
    while more := [i for i, each in enumerate(body) if i not in chosen and _bound(each) & (wanted - given | {"*"})]:
        chosen.update(more)
        wanted.update(*[_read(body[i]) for i in more])
    statements = [body[i] for i in sorted(chosen)]
    for statement in statements:
        if isinstance(statement, ast.ImportFrom):
            statement.names = [a for a in statement.names if (a.asname or a.name) in wanted - given | {"*"}]
    return statements


def _make_absolute(statement: ast.stmt, package: str) -> None:
    if isinstance(statement, ast.ImportFrom) and statement.level:
        base = package.rsplit(".", statement.level - 1)[0]
        statement.module, statement.level = f"{base}.{statement.module}" if statement.module else base, 0


def cut(request: dict[str, Any]) -> list[Any]:
    """`predicates` gives a name to the function at each line. The test file already has the names that are `taken`,
    and imports those that are `given` from the candidate.
    """
    tree = ast.parse(request["text"])
    ours = {name for statement in tree.body if _is_ours(statement) for name in _bound(statement)} | {"spec", "law"}
    _strip(tree, ours)
    body = [s for s in tree.body if not (_is_ours(s) or (isinstance(s, ast.Expr) and _is_claim(s.value, ours)))]
    given = set(request["given"])
    known = {name for statement in body for name in _bound(statement)} | given | set(vars(builtins))
    predicates: list[ast.stmt] = []
    lacking = []
    for name, line in request["predicates"].items():
        node = _predicate_at(tree, line)
        if node is None or not (_read(node) <= known or "*" in known):  # it is a closure
            lacking.append(name)
        else:
            node.name = name
            predicates.append(node)
    wanted = set(request["classes"]).union(*map(_read, predicates))
    statements = _needed(body, wanted, given)
    defined = {name for statement in statements for name in _bound(statement)}
    taken = {*request["taken"], *request["predicates"]}
    clashes = {name: f"spec_{name}" for name in defined if name in taken or name.startswith("test")}
    _rename(statements, clashes)
    _rename(predicates, {old: new for old, new in clashes.items() if old not in request["predicates"]})
    for statement in statements:
        _make_absolute(statement, request["package"])
    imports = [each for each in statements if isinstance(each, ast.Import | ast.ImportFrom)]
    return [
        {
            "imports": [ast.unparse(each) for each in imports],
            "definitions": [ast.unparse(each) for each in [*statements, *predicates] if each not in imports],
            "given": sorted(wanted & given),
            "lacking": lacking,
        }
    ]
