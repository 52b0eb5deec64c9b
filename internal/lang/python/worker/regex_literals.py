"""Finds the regular expressions that a source spells out, so that the search can draw strings from them."""

from __future__ import annotations

import _ast as ast
import re

import patterns
import syntax
from instrument import called_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_EXPRESSIONS = 32  # in one file
MAX_LENGTH = 2000
MAX_GRAMMAR_ITEMS = 50_000  # in one file
MAX_GRAMMAR_DEPTH = 40
LAST_CHARACTER = 0x7FF  # takes in digits and letters of other scripts, and is quick to scan

_FUNCTIONS = {"compile", "match", "fullmatch", "search", "sub", "subn", "findall", "finditer", "split"}
_TELLTALES = ("\\d", "\\w", "\\s", "]+", "]*", "]{")


class Finder:
    def __init__(self, tree: Any) -> None:
        self._left = MAX_EXPRESSIONS
        self._room = MAX_GRAMMAR_ITEMS
        self._names: dict[str, str] = {}
        self._modules = {"re", "regex"}
        for node in syntax.walk(tree):
            if isinstance(node, ast.alias) and node.name in self._modules and node.asname:
                self._modules.add(node.asname)
            elif isinstance(node, ast.Assign | ast.AnnAssign) and (text := self._text(node.value)):
                targets = node.targets if isinstance(node, ast.Assign) else [node.target]
                self._names |= {target.id: text for target in targets if isinstance(target, ast.Name)}

    def domains(self, nodes: list[Any], constants: list[Any]) -> list[Any]:
        """Returns a domain of strings for each expression that is passed to `re` or that looks like one."""
        found = {text: _flags(node) for node in nodes if self._is_call(node) and (text := self._text(node.args[0]))}
        for constant in constants:
            if isinstance(constant, str) and any(sign in constant for sign in _TELLTALES):
                found.setdefault(constant, 0)
        expressions = list(found.items())[: self._left]
        self._left -= len(expressions)
        grammars = [_grammar(text, flags) for text, flags in expressions]
        return [{"form": "str", "pattern": grammar} for grammar in grammars if grammar and self._admit(grammar)]

    def _admit(self, grammar: Any) -> bool:
        """Counts the values in a grammar as sending it would: a shared part each time that it appears."""
        pending, items = [(grammar, 0)], 0
        while pending:
            part, depth = pending.pop()
            items += 7 + 3 * len(part.get("ranges", ()))
            if items > self._room // 2 or depth > MAX_GRAMMAR_DEPTH:
                return False
            pending += [(inner, depth + 1) for inner in part.get("either") or part.get("sequence") or ()]
        self._room -= items
        return True

    def _is_call(self, node: Any) -> bool:
        if called_name(node) not in _FUNCTIONS or not node.args:
            return False
        return isinstance(node.func, ast.Name) or getattr(node.func.value, "id", None) in self._modules

    def _text(self, node: Any, depth: int = 0) -> str | None:
        """Returns the value of a string that is made of literals and of names for them."""
        if isinstance(node, ast.Constant):
            text = node.value.decode("latin-1") if isinstance(node.value, bytes) else node.value
            return text if isinstance(text, str) and len(text) <= MAX_LENGTH else None
        if isinstance(node, ast.Name):
            return self._names.get(node.id)
        if isinstance(node, ast.FormattedValue):
            parts = [node.value]
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            parts = [node.left, node.right]
        else:
            parts = node.values if isinstance(node, ast.JoinedStr) else []
        texts = [self._text(part, depth + 1) for part in parts if depth < MAX_GRAMMAR_DEPTH]
        joined = "".join(text or "" for text in texts)
        return joined if texts and None not in texts and len(joined) <= MAX_LENGTH else None


def _flags(call: Any) -> int:
    names = {
        getattr(node, "attr", None) or getattr(node, "id", "") for node in syntax.walk([call.args[1:], call.keywords])
    }
    return sum({int(flag) for name, flag in re.RegexFlag.__members__.items() if name in names and name != "DEBUG"})


def _grammar(text: str, flags: int) -> Any:
    try:
        return patterns.describe_source(text, flags, LAST_CHARACTER)
    except (re.error, ValueError, OverflowError, RecursionError):
        return None
