"""Tells an edit that undoes a slip from one that only cancels it, by what a linter would say of the result."""

from __future__ import annotations

import _ast as ast
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sites import Site

UNREAD_VARIABLE = 1.0
READ_AT_LAST = -0.4
REPETITION = 1.5
_WORD = re.compile(rb"(?<![\w.])[A-Za-z_]\w*")


def _of_variables(site: Site, old: bytes, new: bytes) -> float:
    reads, removed, added = site.scope.reads(), _WORD.findall(old), _WORD.findall(new)
    if any(reads.get(name) == removed.count(name) and name not in added for name in removed):
        return UNREAD_VARIABLE
    return READ_AT_LAST if any(reads.get(name) == 0 and name not in removed for name in added) else 0


def _repeats_itself(site: Site, start: int, end: int, replacement: bytes) -> bool:
    """As in `a and a`, `a < a`, `a = a` or `(1, 1, 3)`."""
    text = site.text
    for part in (site, *site.ancestors()):
        parent = part.parent
        if not isinstance(part.node, ast.expr):
            break
        if isinstance(parent, ast.Compare):
            peers = [parent.left, *parent.comparators]
        elif isinstance(parent, ast.Assign):
            peers = [*parent.targets, parent.value]
        elif isinstance(parent, ast.BoolOp):
            peers = parent.values
        else:
            peers = parent.elts if part.field == "elts" and len(parent.elts) > 2 else []
        if peers:
            changed = text.data[text.start(part.node) : start] + replacement + text.data[end : text.end(part.node)]
            if any(peer is not part.node and text.of(peer) == changed for peer in peers[:20]):
                return True
    return False


def of(site: Site, start: int, end: int, replacement: bytes) -> float:
    """Returns what to add to an edit's rarity."""
    if not isinstance(site.node, ast.expr) or not isinstance(getattr(site.node, "ctx", ast.Load()), ast.Load):
        return 0
    oddity = _of_variables(site, site.text.data[start:end], replacement)
    return oddity + REPETITION * _repeats_itself(site, start, end, replacement)
