"""Finds the examples in docstrings, and judges their output by doctest's own rules."""

from __future__ import annotations

import ast
import doctest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

examples: list[doctest.Example] = []


def read(node: Any, name: str = "") -> list[dict[str, Any]]:
    """Returns a record for each docstring that has examples."""
    found = []
    docstring = ast.get_docstring(node, clean=False) or ""
    if ">>>" in docstring:
        found.append(
            {"owner": name, "line": getattr(node, "lineno", 1), **_parse(docstring, node.body[0].lineno, name)}
        )
    for child in node.body if isinstance(node, ast.Module | ast.ClassDef) else []:
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            found += read(child, f"{name}.{child.name}".lstrip("."))
    return found


def _parse(docstring: str, first_line: int, name: str) -> dict[str, Any]:
    try:
        parsed = [
            each for each in doctest.DocTestParser().get_examples(docstring, name) if not each.options.get(doctest.SKIP)
        ]
    except ValueError as error:
        return {"error": str(error)}
    first = len(examples)
    examples.extend(parsed)
    return {
        "examples": [
            (first + index, each.source, each.exc_msg or each.want, first_line + each.lineno)
            for index, each in enumerate(parsed)
        ]
    }


def passes(index: int, output: str, *, raised: bool) -> bool:
    example = examples[index]
    flags = sum(flag for flag, is_set in example.options.items() if is_set)
    if raised != (example.exc_msg is not None):
        return False
    want = example.exc_msg or example.want
    if raised and flags & doctest.IGNORE_EXCEPTION_DETAIL:
        want, output = (text.partition(":")[0].strip().rpartition(".")[2] for text in (want, output))
    elif output and not output.endswith("\n"):
        output += "\n"
    return doctest.OutputChecker().check_output(want, output, flags)
