"""Runs a law, first on the oracles and then on the candidate, whose calls proofmark relays."""

from __future__ import annotations

import _ast
import builtins
import sys
from marshal import loads

import calls
import channel
import failures
import meter
import revival
import syntax
import values
from calls import FAULT, NOTHING, RAISED, RETURNED, read_arguments
from signatures import Signature, SpecFault
from subjects import OUTSIDE, Inputs, Skipped, Subject, noting_arguments, skip_if_limited

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from calls import Outcome


class Module:
    """What a law gets as `impl`."""

    def __init__(self, call: Callable[[str, tuple[Any, ...], dict[str, Any]], Any]) -> None:
        self.__call = call

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return revival.classes.get(name) or (lambda *args, **kwargs: self.__call(name, args, kwargs))


class Law:
    def __init__(self, function: Any, subjects: dict[str, Subject]) -> None:
        self.function, self.name, self.subjects = function, function.__name__, subjects
        self.signature = Signature(function)
        if not self.signature.positional or self.signature.yields:
            raise self._fault(
                "is not a plain function of the candidate module", "write def law(impl, ...) and return True or False"
            )
        self.inputs = Inputs(self.signature, [], skip=1)
        self.functions = self._functions_used()
        self.has_oracles = all(name in subjects and subjects[name].has_oracle for name in self.functions)
        self._calls = 0
        self._abandoned: Skipped | None = None
        self._reviver = revival.Reviver(constructs=False)

    def _functions_used(self) -> list[str]:
        used = [
            node.attr
            for node in syntax.walk(syntax.definition(self.signature.function))
            if isinstance(node, _ast.Attribute) and getattr(node.value, "id", None) == self.signature.names[0]
        ]
        # A law that hands `impl` to a helper may call anything.
        return [name for name in dict.fromkeys(used) if name not in revival.classes] or list(self.subjects)

    def _fault(self, what: str, cure: str) -> SpecFault:
        return SpecFault(f"the law {self.name} {what}", cure, self.function)

    def describe(self) -> dict[str, Any]:
        expression = syntax.sole_expression(self.function)
        text = syntax.text(self.function, expression) if expression else f"{self.name} to hold"
        return {**self.inputs.describe(), "functions": self.functions, "text": text}

    def check(self, generated: bytes, *, on_candidate: bool) -> Outcome:
        call: bytes | str = generated
        try:
            call, arguments = self.inputs.admit(generated, self.name)
            outcome = OUTSIDE if arguments is None else self._check(call, on_candidate)
        except SpecFault as fault:
            outcome = FAULT, NOTHING, dict(fault.details)
        except Skipped as skipped:
            outcome = skipped.outcome
        return outcome if call is generated else noting_arguments(outcome, call)

    def _check(self, call: bytes | str, on_candidate: bool) -> Outcome:
        if self.has_oracles and (why := self._run(call, self._call_oracle)) is not None:
            raise self._fault(
                f"does not hold of the oracle{why and f' ({why})'}", "mend one of them, or narrow the law's domain"
            )
        if not on_candidate:
            return (RETURNED, NOTHING, None) if self.has_oracles else OUTSIDE
        why = self._run(call, self._call_candidate)
        if self._reviver.met_unreadable:
            return RETURNED, NOTHING, {"unreadable": True}
        if not self._calls:
            if why is not None:
                raise self._fault("is false before it calls the candidate", "mend it, or narrow its domain")
            return OUTSIDE
        return RETURNED, NOTHING, None if why is None else {"broken": [(0, why)]}

    def _run(self, call: bytes | str, perform: Callable[..., Any]) -> str | None:
        """Returns None if the law holds, and otherwise what it raised, if anything."""

        def guarded(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
            try:
                self._calls += 1
                return perform(name, args, kwargs)
            except Skipped as skipped:  # noted, since the law may swallow it
                self._abandoned = skipped
                raise

        args, kwargs = read_arguments(call, self.name)
        if "random" in sys.modules:  # so that a law that shuffles fails the same way when it is confirmed
            sys.modules["random"].seed(call)
        self._calls, self._abandoned, self._reviver.met_unreadable = 0, None, False
        try:
            answer = self.function(Module(guarded), *args, **kwargs)
            if self.signature.is_async:
                answer = calls.wait_for(answer)
            if answer is None:
                raise self._fault("returns None", "have it return True or False")
            return None if answer else ""
        except SpecFault:
            raise
        except (Exception, SystemExit) as error:
            if not getattr(error, "from_candidate", False) and isinstance(error, Exception):
                skip_if_limited(error)
                if failures.obstacle(error) or type(error) is NameError:
                    raise self._fault(f"raises {failures.summary(error)}", "import or install what it needs") from error
            return failures.summary(error)
        finally:
            if self._abandoned:
                raise self._abandoned

    def _admit(self, subject: Subject, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[int]:
        try:
            subject.signature.bind(args, kwargs)
        except TypeError as error:
            raise self._fault(
                f"calls {subject.name} with arguments that do not fit its signature", "mend the call"
            ) from error
        declared = subject.declared_exceptions(args, kwargs) if subject.inputs.holds(args, kwargs) else None
        if declared is None:
            raise Skipped(OUTSIDE)
        return declared

    def _call_oracle(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        subject = self.subjects.get(name)
        if subject is None or not subject.has_oracle:
            self.has_oracles = False
            raise Skipped(OUTSIDE)
        for index in self._admit(subject, args, kwargs):
            kind = subject.exceptions[index][0]
            raise kind.__new__(kind)
        try:
            return subject.function(*args, **kwargs)
        except Exception as error:
            skip_if_limited(error)
            if subject.is_partial:
                raise Skipped(OUTSIDE) from error
            raise

    def _call_candidate(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        encoded = values.encode_arguments(args, kwargs)
        if subject := self.subjects.get(name):
            self._admit(subject, args, kwargs)
            if subject.is_partial and subject.has_oracle:
                self._call_oracle(name, *read_arguments(encoded, name))
        channel.send(channel.ASK, [(meter.clock.call, (name, encoded))])
        answer = channel.receive()
        if answer is None:
            raise Skipped(OUTSIDE)
        kind, result, after, classes, message = answer
        if after:
            left_args, left_kwargs = self._reviver.revive(loads(after))
            for original, left in zip((*args, *kwargs.values()), (*left_args, *left_kwargs.values()), strict=False):
                _update(original, left)
        data = loads(result)
        if kind == RAISED:
            error = _exception(classes, message, self.signature.function.__globals__)
            if subject and subject.signature.is_async:
                return _finished(None, error)
            raise error
        revived = self._reviver.revive(data)
        return _finished(revived, None) if type(data) is tuple and data[:2] == (..., "awaited") else revived


async def _finished(result: Any, error: BaseException | None) -> Any:
    if error:
        raise error
    return result


def _update(original: Any, left: Any) -> None:
    """Makes the law's own object look as the candidate left its copy."""
    if isinstance(original, list):
        original[:] = left
    elif isinstance(original, dict | set):
        original.clear()
        original.update(left)
    elif isinstance(original, tuple):
        for item, other in zip(original, left, strict=False):
            _update(item, other)
    elif hasattr(original, "__dataclass_fields__"):
        for name in original.__dataclass_fields__:
            if hasattr(left, name):
                object.__setattr__(original, name, getattr(left, name))


def _exception(classes: list[str], message: str, scope: dict[str, Any]) -> BaseException:
    """Makes the nearest exception that the spec knows by name."""
    kind: type[BaseException] = Exception
    for name in reversed(classes):
        known = getattr(builtins, name.removeprefix("builtins."), None) if "." in name else scope.get(name)
        if (
            isinstance(known, type)
            and issubclass(known, Exception | SystemExit)
            and not issubclass(known, BaseExceptionGroup)
        ):
            kind = known
    error = kind.__new__(kind)
    error.args = (message,) if message else ()
    vars(error)["from_candidate"] = True
    return error
