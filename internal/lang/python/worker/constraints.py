"""Narrows a domain by the marks in an `Annotated`: proofmark's own, and those of annotated-types."""

from __future__ import annotations

from proofmark import Between, Built, Finite, Length, Matches
from signatures import SpecFault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from domains import Domain

__all__ = ["Built", "apply", "bound", "flatten", "limit_length"]

_ORDERED = ("int", "float", "decimal", "fraction", "date", "datetime", "timedelta")
_SIZED = ("str", "bytes", "list", "vartuple", "set", "frozenset", "dict")
_INFINITY = float("inf")


def flatten(marks: Iterable[Any]) -> list[Any]:
    flat = []
    for mark in marks:
        if getattr(mark, "__is_annotated_types_grouped_metadata__", False) is True:
            flat += flatten(mark)
        elif type(mark).__name__ == "FieldInfo":  # pydantic keeps annotated-types' bounds in there
            flat += flatten(mark.metadata)
        else:
            flat.append(mark)
    return flat


def apply(domain: Domain, marks: list[Any], depth: int = 0) -> Domain:
    narrowed = domain.copy()
    if domain.form == "union" and domain.parts and domain.kind is None and depth < 20:
        # `Annotated[int | None, Between(0, 9)]` says nothing of None.
        narrowed.parts = [
            part if part.form == "literal" and part.value is None else apply(part, marks, depth + 1)
            for part in domain.parts
        ]
        return narrowed
    for mark in marks:
        _apply_one(narrowed, mark)
    return narrowed


def _apply_one(domain: Domain, mark: Any) -> None:
    if isinstance(mark, Between):
        _check(domain, lambda value: value == value, exact=domain.form in _ORDERED)
        bound(domain, "min", -_INFINITY if mark.low is None and domain.form == "float" else mark.low)
        bound(domain, "max", mark.high)
    elif isinstance(mark, Length):
        limit_length(domain, mark.low, mark.high)
    elif mark is Finite or isinstance(mark, Finite):
        domain.facts["finite"] = True
        _check(domain, lambda value: value == value and abs(value) != _INFINITY, exact=domain.form in _ORDERED)
    elif isinstance(mark, Matches):
        import patterns

        if domain.form in ("str", "bytes"):
            domain.facts["pattern"] = patterns.describe(mark.pattern)
        _check(domain, mark.pattern.fullmatch)
    elif mark in (Between, Length, Matches, Built):
        raise SpecFault(f"{mark.__name__} is given no arguments", f"write {mark.__name__}(...)")
    elif any(base.__module__ == "annotated_types" for base in type(mark).__mro__):
        _apply_annotated_type(domain, mark)


def _apply_annotated_type(domain: Domain, mark: Any) -> None:
    match type(mark).__name__:
        case "Ge":
            bound(domain, "min", mark.ge)
        case "Gt":
            bound(domain, "min", mark.gt, strict=True)
        case "Le":
            bound(domain, "max", mark.le)
        case "Lt":
            bound(domain, "max", mark.lt, strict=True)
        case "MinLen":
            limit_length(domain, mark.min_length, None)
        case "MaxLen":
            limit_length(domain, 0, mark.max_length)
        case "MultipleOf":
            if domain.form == "int" and type(mark.multiple_of) is int:
                domain.facts["step"] = mark.multiple_of
            _check(domain, lambda value: value % mark.multiple_of == 0)
        case "Predicate":
            _check(domain, mark.func)
        case "Timezone" if mark.tz is None:
            _check(domain, lambda value: value.tzinfo is None)
        case "Unit" | "DocInfo" | "Doc":
            pass
        case name:
            raise SpecFault(
                f"the constraint {name} cannot be generated", "state it as a requires, or use Built(helper)"
            )


def _check(domain: Domain, check: Any, *, exact: bool = False) -> None:
    domain.checks.append(check)
    domain.is_approximate |= not exact


def bound(domain: Domain, end: str, limit: Any, *, strict: bool = False) -> None:
    """Narrows one end, "min" or "max"."""
    if limit is None:
        return
    low = end == "min"
    if strict:
        _check(
            domain, (lambda value: value > limit) if low else (lambda value: value < limit), exact=domain.form == "int"
        )
    else:
        _check(
            domain,
            (lambda value: value >= limit) if low else (lambda value: value <= limit),
            exact=domain.form == "int",
        )
    if domain.form not in _ORDERED:
        return
    tight = limit
    if domain.form == "int":
        if limit != limit or abs(limit) == _INFINITY:
            domain.is_approximate = True
            return
        floor, ceiling = limit.__floor__(), limit.__ceil__()
        tight = (floor + 1 if strict else ceiling) if low else (ceiling - 1 if strict else floor)
    elif domain.form == "float":
        tight = (
            float(limit) if abs(limit) < 2**1023 or isinstance(limit, float) else _INFINITY if limit > 0 else -_INFINITY
        )
        if strict and tight == limit:
            from math import nextafter

            tight = nextafter(tight, _INFINITY if low else -_INFINITY)
    elif domain.form in ("date", "datetime", "timedelta") and not isinstance(limit, domain.kind):
        raise TypeError(f"{limit!r} is not a {domain.form}")
    domain.facts[end] = (max if low else min)(tight, domain.facts.get(end, tight))


def limit_length(domain: Domain, low: int, high: int | None) -> None:
    _check(
        domain, lambda value: low <= len(value) and (high is None or len(value) <= high), exact=domain.form in _SIZED
    )
    if domain.form in _SIZED:
        if high is not None and high < 0:
            low, high = 1, 0
        domain.facts["min_length"] = max(int(low), domain.facts.get("min_length", 0))
        if high is not None:
            domain.facts["max_length"] = min(int(high), domain.facts.get("max_length", high))
