"""What a predicate can see of a result that its plain copy lacks: shared parts, and the classes of dicts.

Traits never enter a comparison. They are noted beside a result and put back before an ensures or a law looks at it.
A path is the steps to a part from the pair of the result and the arguments.
"""

from __future__ import annotations

import builtins
from marshal import dumps, loads
from sys import modules

import failures
import values
from values import SCALARS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from revival import Reviver

    Path = tuple[Any, ...]

MAX_TRAITS = 10_000
MAX_BYTES = 1 << 20
RESULTS_KEPT = 4

_RESULT, _ARGUMENTS = 0, 1
_PLAIN = frozenset({list, dict, set, tuple, frozenset})
_FACTORIES = (list, dict, set, int, float, str, bytes, tuple, bool, frozenset)
_all_scalar = SCALARS.issuperset
_attributes: dict[type, list[str]] = {}
_earlier: list[dict[int, Any]] = []  # the mutable parts of the last few results


def _is_record(value: Any) -> bool:
    return hasattr(type(value), "__dataclass_fields__")


def _parts(value: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(value, list | tuple):
        return () if _all_scalar(map(type, value)) else enumerate(value)
    if isinstance(value, dict):
        if _all_scalar(map(type, value.values())):
            return ()
        return [
            (key, item) for key, item in value.items() if _all_scalar(map(type, key if type(key) is tuple else [key]))
        ]
    if _is_record(value):
        return [(name, getattr(value, name, None)) for name in value.__dataclass_fields__]
    return ()


class _Survey:
    def __init__(self) -> None:
        self.found: list[tuple[Any, ...]] = []
        self.paths: dict[int, Path] = {}
        self.mutable: dict[int, Any] = {}
        self._lacked: set[str] = set()

    def visit(self, value: Any, path: Path) -> None:
        if len(self.found) >= MAX_TRAITS:
            return
        is_of_result = path[0] == _RESULT
        if isinstance(value, list | dict | set) or _is_record(value):
            if (first := self.paths.setdefault(id(value), path)) is not path:
                if is_of_result:
                    self.found.append(("same", path, first))
                return
            if is_of_result:
                self.mutable[id(value)] = value
        if is_of_result and type(value) not in _PLAIN:
            self._note_class(value, path)
        for step, part in _parts(value):
            if type(part) not in SCALARS:
                self.visit(part, (*path, step))

    def _note_class(self, value: Any, path: Path) -> None:
        kind = type(value)
        for name in ("Counter", "OrderedDict", "defaultdict"):
            if getattr(modules.get("collections"), name, None) in kind.__mro__:
                factory: Any = value.default_factory if name == "defaultdict" else None
                self.found.append((name, path, factory and (factory.__name__ if factory in _FACTORIES else "?")))
                break
        else:
            if isinstance(value, dict) and hasattr(kind, "__missing__"):
                self.found.append(("defaultdict", path, "?"))
        if kind not in _attributes:
            _attributes[kind] = [name for name in dir(kind) if not name.startswith("__")]
        if names := {*_attributes[kind], *getattr(value, "__dict__", ())} - self._lacked:
            self._lacked |= names
            self.found.append(("attributes", (), sorted(map(str, names))))


def of_result(result: Any, arguments: tuple[Any, ...]) -> list[tuple[Any, ...]]:
    survey = _Survey()
    survey.visit(arguments, (_ARGUMENTS,))
    survey.visit(result, (_RESULT,))
    if any(not kept.keys().isdisjoint(survey.mutable) for kept in _earlier):
        survey.found.append(("kept", (), None))
    _earlier[:] = [*_earlier[1 - RESULTS_KEPT :], survey.mutable]
    return survey.found


def of_exception(error: BaseException) -> list[tuple[Any, ...]]:
    names = [name for name in dir(error) if not name.startswith("__")]
    state = values.inert((error.args, vars(error), failures.message(error)), drains=False)
    return [("exception", (), state), ("attributes", (), names)]


def of_arguments(arguments: tuple[Any, ...]) -> list[tuple[Any, ...]]:
    is_unfinished = any(type(each) is values.LIST_ITERATOR and each.__length_hint__() for each in arguments)
    return [("unfinished", (), None)] if is_unfinished else []


def encode(found: list[tuple[Any, ...]]) -> bytes | None:
    encoded = dumps(found, 2) if found else None
    return encoded if encoded and len(encoded) <= MAX_BYTES else None


def read(encoded: bytes | None, name: str) -> Any:
    """Returns a trait that is not of any one part, in a list, or an empty list."""
    return [detail for each, _, detail in loads(encoded) if each == name] if encoded else []


def _step(value: Any, step: Any) -> Any:
    return (
        value[step]
        if isinstance(value, list | tuple | dict)
        else vars(value)[step]
        if hasattr(value, "__dict__")
        else getattr(value, step)
    )


def _find(value: Any, path: Path) -> Any:
    for step in path:
        value = _step(value, step)
    return value


def _replaced(value: Any, path: Path, new: Any) -> Any:
    if not path:
        return new
    step, old = path[0], _step(value, path[0])
    part = _replaced(old, path[1:], new)
    if part is old:
        return value
    if isinstance(value, tuple):
        return tuple.__new__(type(value), (*value[:step], part, *value[step + 1 :]))
    if isinstance(value, list | dict):
        value[step] = part
    else:
        object.__setattr__(value, step, part)
    return value


def _special_dict(name: str, plain: dict[Any, Any], factory: str | None, reviver: Reviver) -> Any:
    import collections

    if name != "defaultdict":
        return getattr(collections, name)(plain)

    def unknown() -> None:
        reviver.lack("the default for a key that a result lacks", "use only the keys that it has, or .get()")

    known = getattr(builtins, factory or "", None)
    return collections.defaultdict(None if factory is None else known if known in _FACTORIES else unknown, plain)


def restore(result: Any, arguments: tuple[Any, ...], encoded: bytes, reviver: Reviver) -> Any:
    """Returns a revived result as the candidate had it. Traits are untrusted, so none may change its value."""
    roots = [result, arguments]
    for name, path, detail in loads(encoded):
        try:
            if name == "attributes":
                reviver.attributes.update(detail)
            elif path[:1] != (_RESULT,):
                continue
            elif name == "same":
                shared = _find(roots, detail)
                if values.encode(shared) == values.encode(_find(roots, path)) or shared == _find(roots, path):
                    _replaced(roots, path, shared)
            elif name in ("Counter", "OrderedDict", "defaultdict") and type(plain := _find(roots, path)) is dict:
                _replaced(roots, path, _special_dict(name, plain, detail, reviver))
        except (LookupError, AttributeError, TypeError):
            continue
    return roots[_RESULT]
