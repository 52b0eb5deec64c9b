"""Applies the catalogue of slips to the suspect lines of a file. All that an edit is made of comes from that file."""

from __future__ import annotations

import _ast as ast

import oddities
import slips_calls
import slips_operators
import slips_statements
import slips_values
import syntax
from sites import Shared, Site

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from mutations import Text
    from sites import Slip

MAX_SITES = 1500
MAX_REPEATS = 4
REPEATED_RARITY = 2.5  # up to which a slip may have been copied along with its code
_CATALOGUE = (*slips_operators.CATALOGUE, *slips_values.CATALOGUE, *slips_calls.CATALOGUE, *slips_statements.CATALOGUE)


def _own_lines(statement: Any) -> range:
    """Leaves out the lines of the statements inside it."""
    body = getattr(statement, "body", None)
    return range(statement.lineno, max(body[0].lineno, statement.lineno + 1) if body else statement.end_lineno + 1)


def _readers(statements: list[Any], ranks: dict[int, int]) -> dict[str, list[int]]:
    """Returns the suspect lines that read each name."""
    readers: dict[str, list[int]] = {}
    for node in syntax.walk(statements):
        if isinstance(node, ast.Name | ast.Attribute) and node.lineno in ranks:
            readers.setdefault(getattr(node, "id", None) or getattr(node, "attr", ""), []).append(node.lineno)
    return readers


def _lines_affected(site: Site, readers: dict[str, list[int]]) -> list[int]:
    """What runs on import, and so in no call, answers for the lines that read it."""
    statement = site.statement.node
    if isinstance(site.scope.root.node, syntax.FUNCTIONS):
        return list(_own_lines(statement))
    targets = getattr(statement, "targets", None) or getattr(statement, "target", None)
    return [line for node in syntax.walk(targets) for line in readers.get(getattr(node, "id", ""), ())]


def _slips_at(site: Site) -> Iterator[Slip]:
    for slips in _CATALOGUE:
        for kind, rarity, start, end, replacement in slips(site):
            yield kind, rarity + oddities.of(site, start, end, replacement), start, end, replacement


def _repeated(text: Text, found: list[tuple[Slip, int]]) -> Iterator[tuple[Slip, int]]:
    """Makes one edit of the same change in several places."""
    alike: dict[tuple[str, bytes, bytes], dict[int, tuple[Slip, int]]] = {}
    for slip, line in found:
        kind, rarity, start, end, replacement = slip
        if rarity <= REPEATED_RARITY and b"\n" not in replacement and text.data[start:end] != replacement:
            alike.setdefault((kind, text.data[start:end], replacement), {}).setdefault(start, (slip, line))
    for places in alike.values():
        if 1 < len(places) <= MAX_REPEATS:
            (kind, rarity, *_), line = next(iter(places.values()))
            yield (kind, rarity + 1.5, *text.joined(sorted(slip[2:] for slip, _ in places.values()))), line


def edits(
    text: Text, statements: list[Any], lines: list[int]
) -> Iterator[tuple[str, float, int, int, int, int, bytes]]:
    """Yields each edit's kind, rarity, suspect line, top-level statement, offsets and replacement."""
    ranks = {line: rank for rank, line in enumerate(lines)}
    shared, readers = Shared(statements), _readers(statements, ranks)
    suspects: list[tuple[int, int, Site]] = []
    for index, statement in enumerate(statements):
        was_run = any(statement.lineno <= line <= statement.end_lineno for line in lines)
        if not was_run and not isinstance(statement, ast.Assign | ast.AnnAssign | ast.ClassDef):
            continue
        root = Site(text, statement, None)
        root.scope.shared = shared
        for site in root.walk():
            if affected := [ranks[line] for line in _lines_affected(site, readers) if line in ranks]:
                suspects.append((min(affected), index, site))
    found: dict[int, list[tuple[Slip, int]]] = {}
    for rank, index, site in sorted(suspects, key=lambda suspect: suspect[0])[:MAX_SITES]:
        found.setdefault(index, []).extend((slip, lines[rank]) for slip in _slips_at(site))
    for index, own in found.items():
        for (kind, rarity, start, end, replacement), line in [*own, *_repeated(text, own)]:
            yield kind, rarity, line, index, start, end, replacement
