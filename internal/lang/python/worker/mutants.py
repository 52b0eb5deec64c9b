"""Lists and compiles the mutants of a file. Like the rest of the parser, it never runs the source."""

from __future__ import annotations
import __future__

import _ast as ast
from marshal import dumps, loads

import mutations
import shortcuts
import syntax
from instrument import Instrumenter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_EDITS = 20_000
_MUTATED = (*syntax.FUNCTIONS, ast.ClassDef, ast.Assign, ast.AnnAssign)


class File:
    """Each top-level statement is compiled by itself, so that a mutant costs only its own."""

    def __init__(self, name: str, text: str, first_site: int, instrumenter: type[Instrumenter] = Instrumenter) -> None:
        self.name, self.text, self.instrumenter = name, mutations.Text(text), instrumenter
        self.statements = self._parse(text)
        self.flags = 0
        for statement in self.statements:
            if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
                self.flags |= sum(getattr(__future__, alias.name).compiler_flag for alias in statement.names)
        self.pieces, self.sites = self._compile(self._parse(text), first_site)

    def _parse(self, text: str) -> list[Any]:
        tree: Any = compile(text, self.name, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
        return list(tree.body)

    def _compile(self, statements: list[Any], first_site: int) -> tuple[list[Any], int]:
        instrumenter = self.instrumenter()
        instrumenter.sites = first_site
        modules = [ast.Module([instrumenter.visit(statement)], []) for statement in statements]
        pieces = [compile(module, self.name, "exec", self.flags, dont_inherit=True) for module in modules]
        return pieces, instrumenter.sites

    def mutant(self, index: int, start: int, end: int, replacement: bytes) -> tuple[bytes, int]:
        text, statement = self.text, self.statements[index]
        first = text.start(statement)
        source = b"\n" * text.data.count(b"\n", 0, first)
        source += text.data[first:start] + replacement + text.data[end : text.end(statement)]
        changed, sites = self._compile(self._parse(source.decode()), self.sites)
        return dumps([*self.pieces[:index], *changed, *self.pieces[index + 1 :]]), sites

    def tripwire(self, index: int, start: int, end: int, _replacement: bytes) -> tuple[bytes, int]:
        """Has the innermost statement around an edit fail instead."""
        text = self.text
        around = [
            node
            for node in syntax.walk(self.statements[index])
            if isinstance(node, ast.stmt) and text.start(node) <= start and end <= text.end(node)
        ]
        statement = max(around, key=text.start)
        keyword = b"else: " if isinstance(statement, ast.If) and text.of(statement).startswith(b"elif") else b""
        return self.mutant(index, text.start(statement), text.end(statement), keyword + b"raise SystemExit")


files: dict[str, File] = {}


def list_edits(request: dict[str, Any]) -> list[Any]:
    """Returns each edit after the position of its statement, and the code of the file with none."""
    try:
        file = files[request["file"]] = File(request["file"], request["text"], request["sites"])
    except (SyntaxError, ValueError, RecursionError):
        return [{}]
    found: dict[tuple[int, int, int, bytes], str] = {}
    for index in request["statements"]:
        statement = file.statements[index]
        if not isinstance(statement, _MUTATED):
            continue
        edits = list(mutations.edits(file.text, statement))
        if isinstance(statement, syntax.FUNCTIONS) and (samples := request["samples"].get(statement.name)):
            edits[:0] = shortcuts.edits(file.text, statement, loads(samples))
        for kind, start, end, replacement in edits:
            if file.text.data[start:end] != replacement and len(found) < MAX_EDITS:
                found.setdefault((index, start, end, replacement), kind)
    listed = [(kind, *edit) for edit, kind in found.items()]
    return [{"edits": listed, "code": dumps(file.pieces), "sites": file.sites}]


def compile_mutant(request: dict[str, Any]) -> list[Any]:
    file = files[request["file"]]
    try:
        code, sites = (file.tripwire if request["tripwire"] else file.mutant)(*request["edit"][1:])
    except (SyntaxError, ValueError, RecursionError):
        return [{}]
    return [{"code": code, "sites": sites}]
