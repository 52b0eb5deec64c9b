"""Describes a regular expression as a grammar for the generator.

The grammar may allow too much, as it does for a look-ahead, since the expression itself has the last word.
"""

from __future__ import annotations

import re
import re._parser as parser  # type: ignore[import-not-found]
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Grammar = dict[str, Any]

_SURROGATES = (0xD800, 0xDFFF)
_PRINTABLE = (0x20, 0x7E)
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w", "NOT_DIGIT": r"\D", "NOT_SPACE": r"\S", "NOT_WORD": r"\W"}
_FLAGS = re.IGNORECASE | re.ASCII | re.DOTALL


def describe(pattern: re.Pattern[Any]) -> Grammar:
    return describe_source(pattern.pattern, pattern.flags, sys.maxunicode)


def describe_source(source: str | bytes, flags: int, last: int) -> Grammar:
    """Negated classes and categories hold no character past `last`."""
    is_bytes = isinstance(source, bytes)
    parsed = parser.parse(source, flags)
    return _Translator(0xFF if is_bytes else last).sequence(parsed, parsed.state.flags | (re.ASCII if is_bytes else 0))


def _once(key: str, parts: list[Any]) -> Grammar:
    return {key: parts, "min": 1, "max": 1}


class _Translator:
    def __init__(self, last: int) -> None:
        self.last = last
        self.groups: dict[int, Grammar] = {}

    def sequence(self, items: Any, flags: int) -> Grammar:
        return _once("sequence", [self._item(str(code), argument, flags) for code, argument in items])

    def _item(self, code: str, argument: Any, flags: int) -> Grammar:
        match code:
            case "LITERAL" if not flags & re.IGNORECASE:
                return _once("ranges", [(argument, argument)])
            case "LITERAL" | "NOT_LITERAL":
                return self._characters(f"[{'^' * (code == 'NOT_LITERAL')}{_escape(argument)}]", flags)
            case "ANY":
                return self._characters(".", flags)
            case "IN":
                return self._class(argument, flags)
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                low, high, body = argument
                return {**self.sequence(body, flags), "min": low, "max": None if high == parser.MAXREPEAT else high}
            case "BRANCH":
                return _once("either", [self.sequence(branch, flags) for branch in argument[1]])
            case "SUBPATTERN":
                group, added, removed, body = argument
                self.groups[group] = self.sequence(body, (flags | added) & ~removed)
                return self.groups[group]
            case "ATOMIC_GROUP":
                return self.sequence(argument, flags)
            case "GROUPREF":
                return self._repetition(argument, flags)
            case "GROUPREF_EXISTS":
                return _once("either", [self.sequence(branch or [], flags) for branch in argument[1:]])
            case _:  # an anchor or a look-around, which takes no characters
                return _once("sequence", [])

    def _repetition(self, group: int, flags: int) -> Grammar:
        anything = {**self._characters(".", re.DOTALL), "min": 0, "max": None}
        if group not in self.groups:  # it is inside a look-around
            return anything
        # Without regard to case, it may match what the group itself does not.
        return _once("either", [self.groups[group]] * 7 + [anything]) if flags & re.IGNORECASE else self.groups[group]

    def _class(self, members: Any, flags: int) -> Grammar:
        spans = [
            (item, item) if str(code) == "LITERAL" else item
            for code, item in members
            if str(code) in ("LITERAL", "RANGE")
        ]
        is_plain = len(spans) == len(members) and not flags & re.IGNORECASE
        if is_plain and all(high < _SURROGATES[0] or low > _SURROGATES[1] for low, high in spans):
            return _once("ranges", spans)
        text = "".join(f"{_escape(low)}-{_escape(high)}" for low, high in spans)
        text += "".join(
            _CATEGORIES[str(item).removeprefix("CATEGORY_")] for code, item in members if str(code) == "CATEGORY"
        )
        return self._characters(f"[{'^' * (str(members[0][0]) == 'NEGATE')}{text}]", flags)

    def _characters(self, expression: str, flags: int) -> Grammar:
        """Asks `re` itself which characters match. Printable ones are offered again, to be drawn more often."""
        runs = re.compile(f"{expression}+", flags & _FLAGS).finditer(_all_characters(self.last))
        spans = [part for run in runs for part in _without_surrogates(run.start(), run.end() - 1)]
        printable = [
            (max(low, _PRINTABLE[0]), min(high, _PRINTABLE[1]))
            for low, high in spans
            if low <= _PRINTABLE[1] and high >= _PRINTABLE[0]
        ]
        if printable in ([], spans):
            return _once("ranges", spans)
        return _once("either", [_once("ranges", printable)] * 7 + [_once("ranges", spans)])


def _escape(character: int) -> str:
    return f"\\U{character:08x}"


def _without_surrogates(low: int, high: int) -> list[tuple[int, int]]:
    parts = [(low, min(high, _SURROGATES[0] - 1)), (max(low, _SURROGATES[1] + 1), high)]
    # A run of nothing else stays, so that the grammar never passes for a complete list without it.
    return [(start, end) for start, end in parts if start <= end] or [(low, high)]


_characters_up_to: dict[int, str] = {}


def _all_characters(last: int) -> str:
    if last not in _characters_up_to:
        from array import array

        codec = "utf-32-le" if sys.byteorder == "little" else "utf-32-be"
        _characters_up_to[last] = array("I", range(last + 1)).tobytes().decode(codec, "surrogatepass")
    return _characters_up_to[last]
