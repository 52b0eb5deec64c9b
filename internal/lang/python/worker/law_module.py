"""What a law gets as `impl`, and the exceptions that it sees the candidate raise."""

from __future__ import annotations

import builtins

import revival

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_CURES = {
    "variable": "have a function of the candidate return it; only immutable constants with upper-case names are read",
    "data class": "define the same class in the spec, or have both files import it from one module",
    "class": "give the candidate a function that uses it; a law cannot hold objects with methods yet",
}
_made: dict[tuple[Any, ...], type[BaseException]] = {}


class Unavailable(BaseException):
    """Ends a law that asked for something that cannot be copied."""


class Module:
    def __init__(
        self, call: Callable[..., Any], members: dict[str, Any], scope: dict[str, Any], reviver: revival.Reviver
    ) -> None:
        self.__call, self.__members, self.__scope, self.__reviver = call, members, scope, reviver

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name in revival.classes:
            return revival.classes[name]
        if name not in self.__members:
            return lambda *args, **kwargs: self.__call(name, args, kwargs)
        sort, detail = self.__members[name]
        if sort == "constant":
            return self.__reviver.revive(detail)
        if sort == "exception":
            return exception_class(detail, self.__scope)
        self.__reviver.lack(f"the {sort} {name}", _CURES[sort])
        raise Unavailable


def _loaded_subclass(base: type[BaseException], name: str) -> type[BaseException] | None:
    """Finds a class of a module that the spec has imported, such as statistics.StatisticsError."""
    found = [kind for kind in base.__subclasses__() if kind.__name__ == name and kind.__module__ != "builtins"]
    return next((kind for kind in found if kind not in _made.values()), None)


def _stand_in(name: str, bases: list[type[BaseException]]) -> type[BaseException]:
    if (name, *bases) not in _made:
        namespace = {"__str__": lambda error: vars(error).get("_message_", "")}
        try:
            kind = type(name, tuple(bases), namespace)
        except TypeError:
            kind = type(name, (bases[0],), namespace)
        _made[(name, *bases)] = kind
    return _made[(name, *bases)]


def exception_class(lineage: list[str], scope: dict[str, Any]) -> type[BaseException]:
    """Returns a class that each `except` catches as it would the candidate's, whose own name and bases are given."""
    kinds: list[type[BaseException]] = [BaseException]
    for name in reversed(lineage):
        known = getattr(builtins, name.removeprefix("builtins."), None) if "." in name else scope.get(name)
        if not (isinstance(known, type) and issubclass(known, BaseException)):
            known = next(filter(None, (_loaded_subclass(base, name) for base in reversed(kinds))), None)
        if known and issubclass(known, BaseExceptionGroup):
            continue
        kinds.append(known or _stand_in(name, _most_derived(kinds)))
    bases = _most_derived(kinds)
    kind = bases[0] if len(bases) == 1 else _stand_in(lineage[0], bases)
    return kind if issubclass(kind, Exception | SystemExit) else Exception


def _most_derived(kinds: list[type[BaseException]]) -> list[type[BaseException]]:
    distinct = list(dict.fromkeys(reversed(kinds)))
    return [kind for kind in distinct if not any(other is not kind and issubclass(other, kind) for other in distinct)]


def exception(kind: type[BaseException], args: tuple[Any, ...], state: dict[str, Any], message: str) -> BaseException:
    error = kind.__new__(kind, *args)
    built_in = next(base for base in kind.__mro__ if base.__module__ == "builtins")
    try:
        built_in.__init__(error, *args)  # type: ignore[misc]  # for the fields of such as UnicodeError
    except Exception:
        error.args = args
    vars(error).update(state, _message_=message, from_candidate=True)
    return error
