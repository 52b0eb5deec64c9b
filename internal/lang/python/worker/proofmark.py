"""What a spec imports: the decorators that state claims, and the constraints that narrow a domain."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Function = Callable[..., Any]

__all__ = ["Between", "Built", "Finite", "Length", "Matches", "law", "spec"]

_UNSET: Any = object()


def _require_exception_class(kind: object, use: str) -> None:
    if not (isinstance(kind, type) and issubclass(kind, BaseException)):
        raise TypeError(f"{use} takes an exception class, such as ValueError")


class Statement:
    """All that a spec says about one function."""

    def __init__(self, function: Function, name: str, options: dict[str, Any]) -> None:
        self.function, self.name, self.options = function, name, options
        self.preconditions: list[Function] = []
        self.postconditions: list[Function] = []
        self.exceptions: list[tuple[type[BaseException], Function]] = []
        self.examples: list[dict[str, Any]] = []
        self.proposers: list[Function] = []

    def requires(self, predicate: Function) -> Function:
        """Narrows the domain to the arguments for which the predicate holds."""
        self.preconditions.append(predicate)
        return predicate

    def ensures(self, predicate: Function) -> Function:
        """Claims that the predicate holds of the arguments and the `result`."""
        self.postconditions.append(predicate)
        return predicate

    def raises(self, kind: type[BaseException]) -> Callable[[Function], Function]:
        """Claims that the function raises `kind` exactly where the predicate holds."""
        _require_exception_class(kind, f"{self.name}.raises(...)")

        def register(predicate: Function) -> Function:
            self.exceptions.append((kind, predicate))
            return predicate

        return register

    def proposes(self, helper: Function) -> Function:
        """Has the search also try the tuples of arguments that a helper returns. Its own annotations are generated."""
        self.proposers.append(helper)
        return helper

    def example(self, /, *args: Any, returns: Any = _UNSET, raises: Any = None, **kwargs: Any) -> None:
        """Claims the outcome of one call."""
        import values

        if (returns is _UNSET) == (raises is None):
            raise TypeError(f"{self.name}.example(...) takes either returns= or raises=")
        if raises is not None:
            _require_exception_class(raises, "raises=")
        caller = sys._getframe(1)
        self.examples.append(
            {
                "arguments": values.encode_arguments(args, kwargs),
                "returns": None if returns is _UNSET else values.encode(returns),
                "raises": raises,
                "at": (caller.f_code.co_filename, caller.f_lineno),
            }
        )


statements: list[Statement] = []
laws: list[Function] = []


def spec(
    function: Function | None = None,
    /,
    *,
    rel_tol: float | None = None,
    abs_tol: float | None = None,
    ignore_mutation: bool | None = None,
    partial: bool | None = None,
) -> Any:
    """Specifies the candidate's function of the same name. The body is the oracle, unless it is `...`."""
    options: dict[str, Any] = {}
    for name, tolerance in (("rel_tol", rel_tol), ("abs_tol", abs_tol)):
        if tolerance is not None:
            options[name] = float(tolerance)
            if not 0 <= options[name] < float("inf"):
                raise ValueError(f"{name} must be a finite number that is not negative")
    for name, switch in (("ignore_mutation", ignore_mutation), ("partial", partial)):
        if switch is not None:
            options[name] = bool(switch)

    # The function itself is returned, so an oracle that calls itself uses no extra frames.
    def register(oracle: Function) -> Function:
        statement = Statement(oracle, oracle.__name__, options)
        statements.append(statement)
        for method in ("requires", "ensures", "raises", "proposes", "example"):
            setattr(oracle, method, getattr(statement, method))
        return oracle

    return register if function is None else register(function)


def law(function: Function) -> Function:
    """Claims that a property of several calls holds. Its first parameter is the candidate module."""
    laws.append(function)
    return function


class Between:
    """From `low` to `high`, both included. None leaves an end open. Never nan."""

    def __init__(self, low: Any = None, high: Any = None) -> None:
        self.low, self.high = low, high


class Length:
    """From `low` to `high` items or characters, both included."""

    def __init__(self, low: int = 0, high: int | None = None) -> None:
        self.low, self.high = low, high


class Matches:
    """Strings that a regular expression matches in full."""

    def __init__(self, pattern: Any) -> None:
        import re

        self.pattern = re.compile(pattern)


class Finite:
    """No nan and no infinity."""


class Built:
    """The results of a helper, whose own annotations are generated."""

    def __init__(self, helper: Function) -> None:
        self.helper = helper
