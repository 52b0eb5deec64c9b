"""Runs a batch of calls within their limits, and records the outcome of each."""

from __future__ import annotations

from marshal import dumps, loads
from time import monotonic

import channel
import failures
import meter
import revival
import values
from meter import clock, fuel, reached
from values import SCALARS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from revival import Arguments

    # A kind, the encoded result, and details if there are any.
    Outcome = tuple[int, bytes, dict[str, Any] | None]

RETURNED, RAISED, OVERRAN, CRASHED, DISCARDED, FAULT, UNSTATED = range(7)

NOTHING = dumps(None, 2)
AWAIT_STEPS = 600  # what a turn of the event loop costs
RAISE_STEPS = 50
FRAME_BYTES = 256 << 10
BATCH_BYTES = 4 << 20
BATCH_SECONDS = 0.25


class Batch:
    """What the calls of the current request share."""

    in_detail = False
    scope: dict[str, Any] = {}  # noqa: RUF012  # in which calls that arrive as text are evaluated
    loop: Any = None


async def _coroutine() -> None:
    """Its type is what is wanted."""


async def _async_generator() -> Any:
    yield


_sample = _coroutine()
_sample.close()
COROUTINE, ASYNC_GENERATOR = type(_sample), type(_async_generator())


def wait_for(awaitable: Any) -> Any:
    if Batch.loop is None or Batch.loop.is_closed():
        import asyncio

        Batch.loop = asyncio.new_event_loop()
    fuel[0] -= AWAIT_STEPS
    try:
        return Batch.loop.run_until_complete(awaitable)
    except meter.Overrun:
        Batch.loop = None  # it may hold tasks that never end
        raise


def _synchronous(generator: Any) -> Any:
    while True:
        try:
            yield wait_for(generator.__anext__())
        except StopAsyncIteration:
            return


def _read_result(result: Any, yielded: list[Any]) -> Any:
    kind = type(result)
    if kind is COROUTINE:
        return (..., "awaited", "", _read_result(wait_for(result), yielded))
    if kind is ASYNC_GENERATOR:
        return (..., "awaited", "", _read_result(_synchronous(result), yielded))
    if kind is not list and hasattr(kind, "__next__"):
        values.begin()
        return values.drain(result, yielded)
    return values.inert(result)


def perform(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Outcome:
    yielded: list[Any] = []
    try:
        result = function(*args, **kwargs)
        return RETURNED, dumps(result if type(result) in SCALARS else _read_result(result, yielded), 2), None
    except BaseException as error:
        return failed(error, yielded)


def failed(error: BaseException, yielded: list[Any] | None = None) -> Outcome:
    if isinstance(error, values.TooLarge):
        return OVERRAN, NOTHING, {"limit": "size"}
    if failures.is_out_of_memory(error):
        return OVERRAN, NOTHING, {"limit": "memory"}
    if fuel[0] < 0:
        return OVERRAN, NOTHING, {"at": failures.position(error)} if Batch.in_detail else None
    fuel[0] -= min(fuel[0], RAISE_STEPS)
    details = failures.describe(error, in_detail=Batch.in_detail)
    if failures.is_interpreter_limit(error):
        details["exhausted"] = True
    return RAISED, dumps(yielded, 2) if yielded else NOTHING, details


def _capture(*args: Any, **kwargs: Any) -> Arguments:
    return args, kwargs


def read_arguments(call: bytes | str, name: str) -> Arguments:
    """Makes a fresh copy of the arguments, from their encoding or from the text of the whole call."""
    if isinstance(call, str):
        return eval(compile(call, "<call>", "eval", dont_inherit=True), Batch.scope, {name: _capture})  # type: ignore[no-any-return]
    return revival.arguments(loads(call))


def watching(outcome: Outcome, before: bytes | str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Outcome:
    """Adds the arguments to an outcome if the call changed them. `before` is from `remember`."""
    try:
        if dumps(args, 2) == before:
            return outcome
    except ValueError:
        pass
    after = values.encode_arguments(args, kwargs)
    original = values.encode_arguments(loads(before), {}) if isinstance(before, bytes) and is_plain(before) else before
    if after == original:
        return outcome
    return outcome[0], outcome[1], {**(outcome[2] or {}), "before": original, "after": after}


def is_plain(call: bytes | str) -> bool:
    return call[5:6] != b"." and isinstance(call, bytes)


def remember(call: bytes | str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bytes | str:
    return call if is_plain(call) else values.encode_arguments(args, kwargs)


def run_batch(request: dict[str, Any], run_one: Callable[[Any], Outcome]) -> list[Any]:
    """Stops early after an overrun, so that proofmark can think again about the calls that remain."""
    steps, max_bytes, traced = request["steps"], request["bytes"], request["traced"]
    one_by_one, records, unsent, total = request["one_by_one"], [], 0, 0
    hand_back = monotonic() + BATCH_SECONDS
    Batch.in_detail = request["in_detail"]
    clock.expired, clock.allowed = False, max(2, round(request["seconds"] / meter.TICK_SECONDS))
    for index, call in enumerate(request["calls"]):
        if is_traced := index in traced:
            meter.start_tracing()
        clock.call += 1
        fuel[0] = steps
        try:
            kind, result, details = run_one(call)
        except BaseException as error:
            clock.call += 1
            kind, result, details = failed(error)
        clock.call += 1
        size = len(result)
        if details or reached or is_traced or fuel[0] < 0 or size > max_bytes:
            details = details or {}
            size += len(details.get("after", "")) + len(details.get("before", "")) + len(details.get("arguments", ""))
            if fuel[0] < 0 or size > max_bytes:
                limit = "time" if clock.expired else "steps" if fuel[0] < 0 else "size"
                kind, result, size, details = OVERRAN, NOTHING, 0, {"limit": limit, "at": details.get("at")}
            if reached:
                details["reached"] = reached[:]
                reached.clear()
            if is_traced:
                details["trace"] = meter.stop_tracing()
                size += 100 * len(details["trace"])
        records.append((kind, steps - fuel[0], result, details))
        unsent += size
        if kind == OVERRAN:
            break
        if one_by_one or clock.ticked or unsent > FRAME_BYTES:
            channel.send(channel.MORE, records)
            records, total, unsent, clock.ticked = [], total + unsent, 0, False
            if total > BATCH_BYTES or monotonic() > hand_back:
                break
    fuel[0] = clock.allowed = meter.UNLIMITED
    return records
