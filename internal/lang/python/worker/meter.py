"""Counts the steps and time of a call, and gathers the hints that instrumented code drops."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # signal would import enum, which is slow
import builtins
import sys
from itertools import compress, repeat

import channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

TICK_SECONDS = 0.02
UNLIMITED = 1 << 60
MAX_COMPARISONS = 96
PASSES_KEPT = 3  # of each comparison in a loop, besides the last
MEMBERS_KEPT = 6  # of a container on the right of `in`
COMPREHENSION_STEPS = 2
SHORT_RANGE = 100  # a longer one may well be left early

_HELD = frozenset({str, list, tuple, bytes, dict, set, frozenset})


class Overrun(BaseException):
    """Ends a call that has used its allowance. A call may swallow it, so `fuel` is what counts."""


class Clock:
    """Counts ticks of CPU time, which leaves out time spent waiting for a core."""

    __slots__ = ("_allowed", "_ticks", "_watched", "call", "expired", "ticked")

    def __init__(self) -> None:
        self.call: int | None = None  # the position in its batch of the call that is running
        self.ticked = False  # since results were last sent
        self.wind(0)

    def wind(self, seconds: float) -> None:
        """Sets the allowance of each call in a new batch."""
        self._allowed = max(2, round(seconds / TICK_SECONDS))
        self._watched: int | None = None
        self._ticks = 0
        self.expired = False

    def tick(self, _signal_number: int, frame: FrameType | None) -> None:
        self.ticked = True
        if self.call is None or self._watched != self.call:
            self._watched, self._ticks = self.call, 0
        elif _is_importing(frame):
            channel.send(channel.MORE, [])  # a lazy import is slow only once
        else:
            self._ticks += 1
            if self._ticks >= self._allowed:
                self.expired = True
                stop()


def _is_importing(frame: FrameType | None) -> bool:
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None


clock = Clock()
fuel = [UNLIMITED]
unreached = bytearray()
reached: list[int] = []
unrun: list[bool] = []  # by line of the candidate's own file
ran: list[int] = []
places: dict[str, Any] = {}  # for each module, each function with its branches and their lines
_left_sides: dict[int, Any] = {}
_passes: dict[int, int] = {}
_comparisons: dict[tuple[int, int], tuple[bool, Any, Any]] = {}
_hooks = vars(builtins)


def stop() -> None:
    fuel[0] = -1
    raise Overrun


def spend(steps: int = 1) -> bool:
    fuel[0] -= steps
    if fuel[0] < 0:
        raise Overrun
    return True


def _reach(branch: int) -> None:
    unreached[branch] = 0
    reached.append(branch)


def _run(line: int) -> None:
    unrun[line] = False
    ran.append(line)


def forget_ran() -> None:
    """Has every line reported again by the next call that runs it."""
    unrun[:] = [True] * len(unrun)
    ran.clear()


def forget_reached() -> None:
    """Has the branches of a call that does not count reported again by the next that runs them."""
    for branch in reached:
        if branch < len(unreached):
            unreached[branch] = 1
    reached.clear()


def _bulk(amount: Any) -> Any:
    """Charges for work that C is about to do on a range or a count."""
    if type(amount) is range:
        spend(min(max(0, (amount.stop - amount.start) // amount.step) // 2, UNLIMITED // 2))
    elif type(amount) is int and amount > 0:
        spend(min(amount // 8, UNLIMITED // 2))
    return amount


def _each(items: Any) -> Any:
    """Charges for a comprehension: in advance if its items are at hand, and otherwise as they are made."""
    kind = type(items)
    if kind in _HELD or (kind is range and not items[SHORT_RANGE:]):
        fuel[0] -= len(items) * COMPREHENSION_STEPS
        if fuel[0] < 0:
            raise Overrun
        return items
    return compress(items, map(spend, repeat(COMPREHENSION_STEPS + 1)))


def _power(base: Any, exponent: Any) -> Any:
    if type(base) is int and type(exponent) is int and exponent > 64 and not -1 <= base <= 1:
        words = min(exponent * base.bit_length() // 64, 1 << 30)
        spend(words + words * words // 200)
    return base**exponent


def _is_small(value: Any) -> bool:
    kind = type(value)
    if kind is int:
        return bool(value.bit_length() <= 2048)
    return kind is float or ((kind is str or kind is bytes) and len(value) <= 100)


def _note(site: int, left: Any, right: Any, is_modulo: bool = False) -> None:
    if _is_small(left) and _is_small(right) and len(_comparisons) < MAX_COMPARISONS:
        count = _passes[site] = _passes.get(site, -1) + 1
        _comparisons[site, min(count, PASSES_KEPT)] = (is_modulo, left, right)


def _left(site: int, value: Any) -> Any:
    _left_sides[site] = value
    return value


def _right(site: int, value: Any) -> Any:
    left = _left_sides.pop(site, None)
    if type(value) in (list, tuple) and type(left) is type(value):
        for a, b in zip(left[:MEMBERS_KEPT], value, strict=False):
            _note(site, a, b)
    else:
        _note(site, left, value)
    return value


def _within(site: int, container: Any) -> Any:
    item, kind = _left_sides.pop(site, None), type(container)
    if kind in (list, tuple, set, frozenset, dict):
        for _, member in zip(range(MEMBERS_KEPT), container, strict=False):
            _note(site, item, member)
    elif kind is range:
        _note(site, item, container.start)
        _note(site, item, container.stop)
    else:
        _note(site, item, container)
    return container


def _modulus(site: int, value: Any) -> Any:
    if type(value) is int:
        _note(site, 0, value, is_modulo=True)
    return value


def _truth(site: int, value: Any) -> Any:
    if type(value) in (int, float):
        _note(site, value, 0)
    return value


def start_tracing() -> None:
    _hooks["_pm_tracing_"] = True


def stop_tracing() -> list[tuple[Any, ...]]:
    _hooks["_pm_tracing_"] = False
    trace = [key + comparison for key, comparison in _comparisons.items()]
    for table in (_left_sides, _passes, _comparisons):
        table.clear()
    return trace


def install(sites: int, last_line: int) -> None:
    """Starts the clock and, if the code is instrumented, provides the names that it uses."""
    _signal.signal(_signal.SIGPROF, clock.tick)
    _signal.setitimer(_signal.ITIMER_PROF, TICK_SECONDS, TICK_SECONDS)
    if sites:
        unreached.extend(b"\1" * sites)
        unrun.extend([True] * (last_line + 1))
        _hooks.update(
            _pm_fuel_=fuel,
            _pm_unreached_=unreached,
            _pm_unrun_=unrun,
            _pm_tracing_=False,
            _pm_stop_=stop,
            _pm_spend_=spend,
            _pm_reach_=_reach,
            _pm_run_=_run,
            _pm_map_=places.__setitem__,
            _pm_bulk_=_bulk,
            _pm_each_=_each,
            _pm_power_=_power,
            _pm_left_=_left,
            _pm_right_=_right,
            _pm_within_=_within,
            _pm_modulus_=_modulus,
            _pm_truth_=_truth,
        )


def allow_usual_frames(frames_below: int) -> None:
    """Gives a callee the frames that it would have if a script called it."""

    def frames_left() -> int:
        try:
            return frames_left() + 1
        except RecursionError:
            return 1

    # Measuring is the only way that holds in every version, as each counts frames in C differently.
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(50)
    used = 50 - frames_left() - 1
    sys.setrecursionlimit(usual + used + frames_below)
