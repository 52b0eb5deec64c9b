"""The edits that undo common slips."""

from __future__ import annotations

import mutations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


def edits(text: mutations.Text, statements: list[Any], lines: list[int]) -> Iterator[Any]:
    for index, statement in enumerate(statements):
        for kind, start, end, replacement in mutations.edits(text, statement):
            if (line := text.data.count(b"\n", 0, start) + 1) in lines:
                yield kind, 1, line, index, start, end, replacement
