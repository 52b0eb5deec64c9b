"""Runs a batch of calls within their limits, and records the outcome of each."""

from __future__ import annotations

import builtins
from marshal import dumps, loads
from time import monotonic

import channel
import failures
import meter
import revival
import values
from meter import clock, fuel, ran, reached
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
TAGGED = b"."  # as the sixth byte, marks arguments that are not a tuple of plain values

# What the worker's own machinery costs, in steps, so that the search can pace itself without a clock.
AWAIT_STEPS = 600
RAISE_STEPS = 80
REVIVAL_STEPS = 2000  # at most; otherwise one for each byte
PREDICATE_STEPS = 20

FRAME_BYTES = 256 << 10
BATCH_BYTES = 4 << 20
BATCH_SECONDS = 0.25


class Batch:
    """What the calls of the current request share."""

    in_detail = False
    scope: dict[str, Any] = {}  # noqa: RUF012  # in which calls that arrive as text are evaluated
    loop: Any = None
    wants_traits = False
    result: Any = None  # of the current call, once awaited, if its traits are wanted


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


def read_result(result: Any, yielded: list[Any]) -> Any:
    kind = type(result)
    if kind is COROUTINE:
        return (..., "awaited", "", read_result(wait_for(result), yielded))
    if kind is ASYNC_GENERATOR:
        return (..., "awaited", "", read_result(_synchronous(result), yielded))
    if kind is not list and hasattr(kind, "__next__"):
        values.begin()
        return values.drain(result, yielded)
    if Batch.wants_traits:
        Batch.result = result
    return values.inert(result)


def _with_traits(
    outcome: Outcome, error: BaseException | None, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Outcome:
    import traits

    result, Batch.result, arguments = Batch.result, None, (*args, *kwargs.values())
    if outcome[0] == OVERRAN:
        return outcome
    try:
        found = traits.of_arguments(arguments)
        if error:
            found += traits.of_exception(error)
        elif type(result) not in SCALARS:
            found += traits.of_result(result, arguments)
        encoded = traits.encode(found)
    except (Exception, values.TooLarge):  # a method of the candidate's
        return outcome
    return (outcome[0], outcome[1], {**(outcome[2] or {}), "traits": encoded}) if encoded else outcome


def _has_code(call: bytes | str, args: tuple[Any, ...]) -> bool:
    return b"\4\0\0\0code" in call if isinstance(call, bytes) else not SCALARS.issuperset(map(type, args))


def invoke(function: Callable[..., Any], name: str, is_watched: bool, call: bytes | str) -> Outcome:
    """Makes one call. This runs for every input on both sides, so the usual case stays within one frame."""
    before = kwargs = None
    yielded: list[Any] | None = None
    if type(call) is bytes and call[5:6] != TAGGED:
        args = loads(call)
    else:
        args, kwargs = read_arguments(call, name)
        if is_watched:  # reading an instance may run its properties, so a copy is read
            before = (
                values.encode_arguments(*read_arguments(call, name), drains=False) if _has_code(call, args) else None
            )
            before = before or values.encode_arguments(args, kwargs, drains=False)
    outcome: Outcome
    try:
        result = function(*args, **kwargs) if kwargs else function(*args)
        if type(result) not in SCALARS:
            yielded = []
            result = read_result(result, yielded)
        outcome = RETURNED, dumps(result, 2), None
        if Batch.wants_traits and (yielded is not None or kwargs is not None):
            outcome = _with_traits(outcome, None, args, kwargs or {})
    except BaseException as error:
        outcome = failed(error, yielded)
        if Batch.wants_traits:
            outcome = _with_traits(outcome, error, args, kwargs or {})
    if not is_watched:
        return outcome
    try:
        if dumps(args, 2) == call:
            return outcome
    except ValueError:
        pass
    before = before or values.encode_arguments(loads(call), {})  # type: ignore[arg-type]
    after = values.encode_arguments(args, kwargs or {}, drains=False)
    return (
        outcome
        if after == before
        else (outcome[0], outcome[1], {**(outcome[2] or {}), "before": before, "after": after})
    )


def failed(error: BaseException, yielded: list[Any] | None = None) -> Outcome:
    if isinstance(error, values.TooLarge):
        return OVERRAN, NOTHING, {"limit": "size"}
    if failures.is_out_of_memory(error):
        if isinstance(error, OverflowError):
            return OVERRAN, NOTHING, {"limit": "allocation", "how": failures.summary(error)}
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
    if call[5:6] != TAGGED:
        return loads(call), {}
    fuel[0] -= min(len(call), REVIVAL_STEPS)
    return revival.arguments(loads(call))


def prepare_scope(names: dict[str, Any], request: dict[str, Any]) -> None:
    """Makes the scope for calls that arrive as text."""
    if request["in_detail"]:
        Batch.scope = {"__name__": "__main__", **names, "__builtins__": vars(builtins)}
        for statement in request["setup"]:
            exec(statement, Batch.scope)


def _finish(
    kind: int, result: bytes, details: dict[str, Any], max_bytes: int, *, is_traced: bool
) -> tuple[int, bytes, dict[str, Any], int]:
    """Applies the limits to an outcome and adds its hints. Also returns about how large it is."""
    size = (
        len(result) + len(details.get("after", "")) + len(details.get("before", "")) + len(details.get("arguments", ""))
    )
    if fuel[0] < 0 or size > max_bytes:
        limit = "time" if clock.expired else "steps" if fuel[0] < 0 else "size"
        kind, result, size, details = OVERRAN, NOTHING, 0, {"limit": limit, "at": details.get("at")}
    size += len(details.get("traits", ""))
    if reached:
        details["reached"] = reached[:]
        if kind == OVERRAN:
            meter.forget_reached()
        reached.clear()
    if ran:
        details["ran"] = ran[:]
        ran.clear()
    if is_traced:
        details["trace"] = meter.stop_tracing()
        size += 100 * len(details["trace"])
    return kind, result, details, size


def _returned(result: Any) -> Outcome:
    yielded: list[Any] = []
    try:
        return RETURNED, dumps(read_result(result, yielded), 2), None
    except BaseException as error:
        return failed(error, yielded)


def run_batch(
    request: dict[str, Any],
    run_one: Callable[[Any], Outcome],
    direct: Callable[..., Any] | None = None,
    review: Callable[[Any, Outcome], Outcome] | None = None,
) -> list[Any]:
    """Stops early after an overrun, so that proofmark can think again about the calls that remain.

    Where `run_one` would only call a function and `review` what it raised, that function may be given as
    `direct`. Calling it from here halves the worker's own share of a short call.
    """
    steps, max_bytes, traced = request["steps"], request["bytes"], request["traced"]
    one_by_one, records, unsent, total = request["one_by_one"], [], 0, 0
    hand_back = monotonic() + BATCH_SECONDS
    Batch.in_detail = request["in_detail"]
    Batch.wants_traits = request.get("traits", False)
    if Batch.in_detail or Batch.wants_traits or not meter.unreached:  # a plain worker must count frames exactly
        direct = None
    clock.wind(request["seconds"])
    for index, call in enumerate(request["calls"]):
        if is_traced := index in traced:
            meter.start_tracing()
        clock.call, fuel[0] = index, steps
        try:
            if direct is None or call[5:6] == TAGGED:
                kind, result, details = run_one(call)
            elif type(result := direct(*loads(call))) in SCALARS:
                kind, result, details = RETURNED, dumps(result, 2), None
            else:
                kind, result, details = _returned(result)
                if review and kind == RAISED:
                    kind, result, details = review(call, (kind, result, details))
        except BaseException as error:
            clock.call = None
            kind, result, details = failed(error)
            if direct and review and kind == RAISED:
                kind, result, details = review(call, (kind, result, details))
        size = len(result)
        if details or reached or ran or is_traced or fuel[0] < 0 or size > max_bytes:
            clock.call = None
            kind, result, details, size = _finish(kind, result, details or {}, max_bytes, is_traced=is_traced)
        records.append((kind, steps - fuel[0], result, details))
        unsent += size
        if kind == OVERRAN:
            break
        if one_by_one or clock.ticked or unsent > FRAME_BYTES:
            clock.call = None
            channel.send(channel.MORE, records)
            records, total, unsent, clock.ticked = [], total + unsent, 0, False
            if total > BATCH_BYTES or monotonic() > hand_back:
                break
    clock.call, fuel[0] = None, meter.UNLIMITED
    return records
