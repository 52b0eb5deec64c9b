"""Holds on to an oracle's results, to see whether its later calls change them."""

from __future__ import annotations

from marshal import dumps

import values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_kept: list[tuple[Any, bytes]] = []


def _read(result: Any) -> bytes:
    return b"" if hasattr(result, "__next__") else dumps(values.inert(result), 2)


def keeping(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        _kept.append((result, _read(result)))
        return result

    return call


def recall() -> dict[str, Any]:
    """Tells of the first result that no longer reads as it did."""
    kept = _kept[:]
    _kept.clear()
    for call, (result, was) in enumerate(kept):
        if (now := _read(result)) != was:
            return {"call": call, "was": was, "now": now}
    return {}
