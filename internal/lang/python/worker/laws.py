"""Runs a law, first on the oracles and then on the candidate, whose calls proofmark relays."""

from __future__ import annotations

import _ast
import sys
from itertools import islice
from marshal import loads

import calls
import channel
import failures
import law_module
import meter
import revival
import syntax
import traits
import values
from calls import DISCARDED, FAULT, NOTHING, RAISED, RETURNED, read_arguments
from signatures import Signature, SpecFault, non_answer
from subjects import OUTSIDE, Inputs, Skipped, Subject, noting_arguments, skip_if_limited

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from calls import Outcome
    from revival import Arguments

ESCAPED: Outcome = (DISCARDED, NOTHING, {"escaped": True})
ANY = ["builtins.Exception"]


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
        self.members: dict[str, Any] = {}  # of the candidate, besides its functions
        self._calls = 0
        self._abandoned: Skipped | None = None
        self._reviver = revival.Reviver(constructs=False)
        self._results: list[tuple[Any, bytes]] = []  # that the law has been given, and how they were then
        self._oddities: set[str] = set()  # traits of the calls so far that no copy shows
        self._asks_identity = _asks_identity(syntax.definition(self.signature.function))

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
        return {**self.inputs.describe(), "functions": self.functions, "text": text, "async": self.signature.is_async}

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
        self._note_oddities(holds=why is None)
        if self._reviver.met_unreadable or self._reviver.lacked:
            return RETURNED, NOTHING, self._reviver.shortfall(f"the law {self.name}")
        if not self._calls:
            if why is not None:
                raise self._fault("is false before it calls the candidate", "mend it, or narrow its domain")
            return OUTSIDE
        return RETURNED, NOTHING, None if why is None else {"broken": [(0, why)]}

    def _note_oddities(self, *, holds: bool) -> None:
        if "unfinished" in self._oddities and not holds:
            self._reviver.lack("to know how far the candidate read an iterator", "pass a list")
        if "kept" in self._oddities and (
            self._asks_identity or any(values.encode(result) != sent for result, sent in self._results)
        ):
            self._reviver.lack(
                "an object that the candidate keeps between calls and returns again",
                "have the candidate return a new one each time, or have the law neither change a result nor use `is`",
            )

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
        self._calls, self._abandoned, self._results, self._oddities = 0, None, [], set()
        self._reviver = revival.Reviver(constructs=False)
        members = {name: member for name, member in self.members.items() if name not in self.subjects}
        module = law_module.Module(guarded, members, self.signature.function.__globals__, self._reviver)
        try:
            answer = self.function(module, *args, **kwargs)
            if self.signature.is_async:
                answer = calls.wait_for(answer)
            if what := non_answer(answer):
                raise self._fault(what, "have it return True or False")
            return None if answer else ""
        except SpecFault:
            raise
        except law_module.Unavailable:
            return None
        except (Exception, SystemExit) as error:
            self._reviver.excuse(error)
            if not getattr(error, "from_candidate", False) and isinstance(error, Exception):
                skip_if_limited(error)
                if failures.is_unfinished_code(error):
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
            raise Skipped(ESCAPED)
        return declared

    def _call_oracle(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        subject = self.subjects.get(name)
        if subject is None or not subject.has_oracle:
            self.has_oracles = False
            raise Skipped(OUTSIDE)
        args, kwargs = _replayable(args, kwargs)
        for index in self._admit(subject, args, kwargs):
            kind = subject.exceptions[index][0]
            raise kind.__new__(kind)
        try:
            return subject.function(*args, **kwargs)
        except Exception as error:
            skip_if_limited(error)
            if subject.is_partial and not failures.is_unfinished_code(error):
                raise Skipped(ESCAPED) from error
            raise

    def _call_candidate(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        encoded = values.encode_arguments(args, kwargs)
        if subject := self.subjects.get(name):
            self._admit(subject, *(read_arguments(encoded, name) if values.holds_iterator(encoded) else (args, kwargs)))
            if subject.is_partial and subject.has_oracle:
                self._call_oracle(name, *read_arguments(encoded, name))
        channel.send(channel.ASK, [(meter.clock.call, (name, encoded))])
        answer = channel.receive()
        if answer is None:
            raise Skipped(OUTSIDE)
        kind, result, after, classes, noted = answer
        arguments = (*args, *kwargs.values())
        if after:
            left_args, left_kwargs = self._reviver.revive(loads(after))
            for original, left in zip(arguments, (*left_args, *left_kwargs.values()), strict=False):
                revival.update(original, left)
        data = loads(result)
        revived = self._reviver.revive(data) if kind == RETURNED else None
        if noted:
            revived = traits.restore(revived, arguments, noted, self._reviver)
            self._oddities.update(name for name in ("kept", "unfinished") if traits.read(noted, name))
        if kind == RAISED:
            error = self._exception(classes or self._expected_classes(name, encoded), noted)
            if subject and subject.signature.is_async:
                return _finished(None, error)
            raise error
        if type(revived) not in values.SCALARS and not values.holds_iterator(result):
            self._results.append((revived, values.encode(revived)))
        return _finished(revived, None) if type(data) is tuple and data[:2] == (..., "awaited") else revived

    def _expected_classes(self, name: str, encoded: bytes) -> list[str]:
        """A port's exception has no class, so it gets what the spec raises there, else all that the law catches."""
        subject = self.subjects.get(name)
        if subject is None:
            handlers = [
                node.type
                for node in syntax.walk(syntax.definition(self.signature.function))
                if isinstance(node, _ast.ExceptHandler) and node.type
            ]
            caught = [part.id for each in handlers for part in syntax.walk(each) if isinstance(part, _ast.Name)]
            return [
                each if each in self.signature.function.__globals__ else f"builtins.{each}" for each in caught
            ] or ANY
        for index in self._admit(subject, *read_arguments(encoded, name)):
            return failures.lineage(subject.exceptions[index][0])
        try:
            if subject.has_oracle:
                calls.read_result(self._call_oracle(name, *read_arguments(encoded, name)), [])
        except Exception as error:
            return failures.lineage(type(error))
        return ANY

    def _exception(self, classes: list[str], noted: bytes | None) -> BaseException:
        # What cannot be read of an exception matters only if the law looks, which a reviver cannot tell.
        states = [revival.Reviver(constructs=False).revive(state) for state in traits.read(noted, "exception")]
        kind = law_module.exception_class(classes, self.signature.function.__globals__)
        return law_module.exception(kind, *(states[0] if states else ((), {}, "")))


def _asks_identity(definition: Any) -> bool:
    return any(
        getattr(node, "id", None) == "id"
        or (
            isinstance(node, _ast.Compare)
            and any(isinstance(operator, _ast.Is | _ast.IsNot) for operator in node.ops)
            and not isinstance(node.comparators[-1], _ast.Constant)
        )
        for node in syntax.walk(definition)
    )


def _replayable(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Arguments:
    """Swaps each iterator for one that a requires can read without using it up."""

    def swap(value: Any) -> Any:
        return iter(list(islice(value, values.MAX_YIELDED))) if hasattr(value, "__next__") else value

    return tuple(map(swap, args)), {name: swap(value) for name, value in kwargs.items()}


async def _finished(result: Any, error: BaseException | None) -> Any:
    if error:
        raise error
    return result
