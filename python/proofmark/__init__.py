"""What a spec imports: the decorators that state claims, and the constraints that narrow a domain.

This copy is for editors, type checkers and plain Python, where it checks nothing: a spec imports, and its functions
can be called. When proofmark judges a spec, it supplies a module of its own with the same signatures.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, Protocol, TypeVar, overload

__all__ = ["Between", "Built", "Finite", "Length", "Matches", "law", "spec"]

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")
_Result_co = TypeVar("_Result_co", covariant=True)
_Function = TypeVar("_Function", bound=Callable[..., object])

_UNSET: Any = object()


class _Statement:
    def requires(self, predicate: _Function) -> _Function:
        """Narrows the domain to the arguments for which the predicate holds."""
        return predicate

    def ensures(self, predicate: _Function) -> _Function:
        """Claims that the predicate holds of the arguments and the `result`."""
        return predicate

    def raises(self, kind: type[BaseException]) -> Callable[[_Function], _Function]:
        """Claims that the function raises `kind` exactly where the predicate holds."""
        return lambda predicate: predicate

    def proposes(self, helper: _Function) -> _Function:
        """Has the search also try the tuples of arguments that a helper returns. Its own annotations are generated."""
        return helper

    def example(
        self, /, *args: Any, returns: Any = _UNSET, raises: type[BaseException] | None = None, **kwargs: Any
    ) -> None:
        """Claims the outcome of one call."""


# To a type checker, a specified function is one of these. At run time it stays the function that it was.
class _Specified(_Statement, Generic[_Parameters, _Result_co]):
    __name__: str

    if TYPE_CHECKING:

        def __call__(self, *args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result_co: ...


class _Decorator(Protocol):
    def __call__(self, function: Callable[_Parameters, _Result], /) -> _Specified[_Parameters, _Result]: ...


@overload
def spec(
    function: Callable[_Parameters, _Result],
    /,
    *,
    rel_tol: float | None = None,
    abs_tol: float | None = None,
    ignore_mutation: bool | None = None,
    partial: bool | None = None,
) -> _Specified[_Parameters, _Result]: ...
@overload
def spec(
    function: None = None,
    /,
    *,
    rel_tol: float | None = None,
    abs_tol: float | None = None,
    ignore_mutation: bool | None = None,
    partial: bool | None = None,
) -> _Decorator: ...
def spec(
    function: Callable[..., Any] | None = None,
    /,
    *,
    rel_tol: float | None = None,
    abs_tol: float | None = None,
    ignore_mutation: bool | None = None,
    partial: bool | None = None,
) -> Any:
    """Specifies the candidate's function of the same name. The body is the oracle, unless it is `...`."""

    def decorate(oracle: _Function) -> _Function:
        for method in ("requires", "ensures", "raises", "proposes", "example"):
            setattr(oracle, method, getattr(_Statement(), method))
        return oracle

    return decorate if function is None else decorate(function)


def law(function: _Function) -> _Function:
    """Claims that a property of several calls holds. Its first parameter is the candidate module."""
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

    def __init__(self, pattern: str | bytes | re.Pattern[str] | re.Pattern[bytes]) -> None:
        self.pattern: re.Pattern[Any] = re.compile(pattern)


class Finite:
    """No nan and no infinity."""


class Built:
    """The results of a helper, whose own annotations are generated."""

    def __init__(self, helper: Callable[..., object]) -> None:
        self.helper = helper
