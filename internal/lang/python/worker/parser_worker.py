"""Reads source files and never runs them: their imports, constants, doctests and instrumented code."""

from __future__ import annotations

import _ast as ast
import sys
from marshal import dumps

import syntax
from instrument import Instrumenter, called_name, mark_lines, statements_by_line
from syntax_export import export

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_CONSTANTS = 300  # for each top-level name
MAX_CONSTANT_LENGTH = 200
MAX_OUTLINE_ITEMS = 100_000
MAX_TRANSLATED_BYTES = 128 << 10
MAX_CODE_BYTES = 4 << 20
_DEFINITIONS = (*syntax.FUNCTIONS, ast.ClassDef)

instrumenter = Instrumenter()


def _imports(nodes: list[Any]) -> list[tuple[int, str, list[str]]]:
    """Returns each import's count of leading dots, its module, and the names taken from it."""
    found: list[tuple[int, str, list[str]]] = []
    for node in nodes:
        if isinstance(node, ast.Import):
            found += [(0, alias.name, []) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            found.append((node.level, node.module or "", [alias.name for alias in node.names]))
        elif called_name(node) in ("import_module", "__import__") and node.args:
            name = getattr(node.args[0], "value", None)
            if isinstance(name, str):
                found.append((len(name) - len(name.lstrip(".")), name.lstrip("."), []))
    return found


def _folded(node: Any, depth: int = 0) -> Any:
    """Returns the value of a constant, or of arithmetic on constants such as 2**53 - 1; otherwise None."""
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        operand = _folded(node.operand, depth + 1)
        return -operand if type(operand) in (int, float) else None
    if isinstance(node, ast.BinOp) and depth < 8:
        a, b = _folded(node.left, depth + 1), _folded(node.right, depth + 1)
        if type(a) is int and type(b) is int and a.bit_length() <= 2000:
            results = {ast.Add: a + b, ast.Sub: a - b, ast.Mult: a * b}
            if 0 <= b <= 1100 and a.bit_length() <= 8:
                results |= {ast.Pow: a**b, ast.LShift: a << b}
            return results.get(type(node.op))
    return None


def _outline(statement: Any, expressions: Any) -> tuple[list[str], int, list[Any], list[str]]:
    """Returns the names that a top-level statement binds, its line, its constants and the names that it uses.

    A regular expression is a constant in the form of a domain of strings.
    """
    nodes = list(syntax.walk(statement))
    # Docstrings and error messages say nothing about which inputs matter.
    prose = {id(part) for node in nodes if isinstance(node, ast.Raise) for part in syntax.walk(node)}
    prose |= {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
    constants = [
        _folded(node)
        for node in nodes
        if isinstance(node, ast.Constant | ast.UnaryOp | ast.BinOp) and id(node) not in prose
    ]
    usable = [
        value
        for value in constants
        if type(value) is float
        or (type(value) is int and value.bit_length() <= 15_000)
        or (type(value) in (str, bytes) and len(value) <= MAX_CONSTANT_LENGTH)
    ]
    used = [
        node.id if isinstance(node, ast.Name) else node.attr
        for node in nodes
        if isinstance(node, ast.Name | ast.Attribute)
    ]
    if isinstance(statement, _DEFINITIONS):
        # A predicate belongs to the function in its decorator.
        owners = [
            part.value.id
            for part in syntax.walk(statement.decorator_list)
            if isinstance(part, ast.Attribute) and isinstance(part.value, ast.Name)
        ]
        bound = [statement.name, *owners]
    else:
        renamed = [node for node in nodes if isinstance(node, ast.alias) and node.asname]
        used += [alias.name for alias in renamed]
        bound = [str(alias.asname) for alias in renamed]
        bound += [node.name for node in nodes if isinstance(node, _DEFINITIONS)]
        bound += [
            node.id
            for node in nodes
            if isinstance(node, ast.Name) and (isinstance(node.ctx, ast.Store) or isinstance(statement, ast.Expr))
        ]
    line = statement.lineno if isinstance(statement, _DEFINITIONS) else 0
    patterns = expressions.domains(nodes, usable) if expressions else []
    return bound, line, list(dict.fromkeys(usable))[:MAX_CONSTANTS] + patterns, list(dict.fromkeys(used))


def _outlines(tree: Any, imports: list[tuple[int, str, list[str]]]) -> list[Any]:
    expressions = None
    if any(module in ("re", "regex") for _, module, _ in imports):
        import regex_literals  # which imports `re`, and that is too slow to do for every source

        expressions = regex_literals.Finder(tree)
    outlines, room = [], MAX_OUTLINE_ITEMS
    for statement in tree.body:
        bound, line, constants, used = _outline(statement, expressions)
        room -= 5 + len(bound) + len(constants) + len(used)
        if room > 0:
            outlines.append((bound, line, constants, used, isinstance(statement, ast.ClassDef)))
    return outlines


def _exported(tree: Any) -> bytes:
    try:
        return dumps(export(tree), 2)
    except (ValueError, RecursionError):
        return b""


def parse(request: dict[str, Any]) -> list[Any]:
    source, file = request["source"], request["file"]
    try:
        text = syntax.decode(source)
    except (SyntaxError, ValueError, LookupError):
        text = source.decode(errors="replace")
    try:
        tree = syntax.parse(source, file)
        compile(source, file, "exec", dont_inherit=True)  # some errors are found only after parsing
    except SyntaxError as error:
        return [{"text": text, "error": (error.msg, error.lineno or 1, error.offset or 0)}]
    except (ValueError, RecursionError, MemoryError) as error:
        return [{"text": text, "error": (str(error) or "it is nested too deeply", 1, 0)}]
    imports = _imports(list(syntax.walk(tree)))
    facts = {"text": text, "imports": imports, "outline": _outlines(tree, imports)}
    facts["tree"] = _exported(tree) if len(source) <= MAX_TRANSLATED_BYTES else b""
    usual = sys.getrecursionlimit()
    try:
        sys.setrecursionlimit(5 * usual)
        statements = statements_by_line(tree) if request.get("marks_lines") else {}
        tree = instrumenter.visit(tree)
        if statements:
            mark_lines(tree, statements)
        code = dumps(compile(tree, file, "exec", dont_inherit=True))
        facts["statements"] = sorted(statements)
    except (SyntaxError, ValueError, RecursionError):
        code = b""  # it then runs without hints, under the clock alone
    finally:
        sys.setrecursionlimit(usual)
    return [{**facts, "code": code if len(code) <= MAX_CODE_BYTES else b"", "sites": instrumenter.sites}]


def _focused(tree: Any, names: list[str], lines: list[int]) -> list[int]:
    """Returns the positions of the top-level statements that hold some lines, or that some names can lead to."""
    defining: dict[str, list[int]] = {}
    for index, statement in enumerate(tree.body):
        parts = [statement] if isinstance(statement, _DEFINITIONS) else syntax.walk(statement)
        for part in parts:
            if isinstance(part, _DEFINITIONS) or isinstance(getattr(part, "ctx", None), ast.Store):
                defining.setdefault(getattr(part, "name", getattr(part, "id", "")), []).append(index)
    found = [
        i
        for i, statement in enumerate(tree.body)
        if any(statement.lineno <= line <= statement.end_lineno for line in lines)
    ]
    found = list(dict.fromkeys(found + [index for name in names for index in defining.get(name, ())]))
    for index in found:
        used = {node.id for node in syntax.walk(tree.body[index]) if isinstance(node, ast.Name)}
        found += [other for name in sorted(used) for other in defining.get(name, ()) if other not in found]
    return found


def parse_part(request: dict[str, Any]) -> list[Any]:
    """Like `parse`, but pays only for the part of a file that a change concerns, and marks the changed lines."""
    source, file = request["source"], request["file"]
    try:
        text, tree = syntax.decode(source), syntax.parse(source, file)
    except (SyntaxError, ValueError, LookupError, RecursionError, MemoryError):
        return parse(request)
    chosen = _focused(tree, request["focus"], request["lines"])
    imported = [each for each in tree.body if isinstance(each, ast.Import | ast.ImportFrom)]
    part = ast.Module([*imported, *[tree.body[index] for index in chosen]], [])
    imports = _imports(list(syntax.walk(part)))
    facts = {"text": text, "imports": imports, "outline": _outlines(part, imports)}
    facts["tree"] = _exported(tree) if len(source) <= MAX_TRANSLATED_BYTES // 4 else b""
    instrumenter.wanted, instrumenter.arms = dict.fromkeys(request["lines"], 0), []
    try:
        for index in chosen:
            tree.body[index] = instrumenter.visit(tree.body[index])
        code = dumps(compile(tree, file, "exec", dont_inherit=True))
    except (SyntaxError, ValueError, RecursionError):
        code, instrumenter.wanted, instrumenter.arms = b"", {}, []
    marks, instrumenter.wanted = [mark for mark in instrumenter.wanted.items() if mark[1]] + instrumenter.arms, {}
    return [
        {**facts, "code": code if len(code) <= MAX_CODE_BYTES else b"", "sites": instrumenter.sites, "marks": marks}
    ]


def outline_spec(request: dict[str, Any]) -> list[Any]:
    import starter

    return [starter.outline(request["source"], request["function"], request["spec"])]


def brief(request: dict[str, Any]) -> list[Any]:
    import briefs

    return briefs.answer(request)


def same_meaning(request: dict[str, Any]) -> list[Any]:
    from ast import dump

    meanings = set()
    for source in request["sources"]:
        try:
            tree = syntax.parse(source, "")
        except (SyntaxError, ValueError, RecursionError):
            return [False]
        for node in syntax.walk(tree):
            if isinstance(node, (*_DEFINITIONS, ast.Module)) and syntax.has_docstring(node):
                del node.body[0]
        meanings.add(dump(tree))
    return [len(meanings) == 1]


def read_doctests(request: dict[str, Any]) -> list[Any]:
    import doctests

    return doctests.read(syntax.parse(request["source"], request["file"]))


def judge_doctest(request: dict[str, Any]) -> list[Any]:
    import doctests

    return [doctests.passes(request["example"], request["output"], raised=request["raised"])]


def list_edits(request: dict[str, Any]) -> list[Any]:
    import mutants

    return mutants.list_edits(request)


def compile_mutant(request: dict[str, Any]) -> list[Any]:
    import mutants

    return mutants.compile_mutant(request)


def edit_draft(request: dict[str, Any]) -> list[Any]:
    import drafts

    return drafts.OPERATIONS[request["op"]](request)


def cut_excerpt(request: dict[str, Any]) -> list[Any]:
    import excerpts

    return excerpts.cut(request)


def check_invariants(request: dict[str, Any]) -> list[Any]:
    import invariants

    return invariants.violations(syntax.parse(request["source"], request["file"]), request["imports"])


OPERATIONS = {
    "invariants": check_invariants,
    "parse": parse,
    "parse_part": parse_part,
    "same_meaning": same_meaning,
    "outline_spec": outline_spec,
    "brief": brief,
    "doctests": read_doctests,
    "judge_doctest": judge_doctest,
    "list_edits": list_edits,
    "compile_mutant": compile_mutant,
    "list_repairs": edit_draft,
    "compile_repairs": edit_draft,
    "apply_repair": edit_draft,
    "excerpt": cut_excerpt,
}
