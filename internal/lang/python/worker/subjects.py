"""One function of a spec: which inputs it admits, and what it expects of each."""

from __future__ import annotations

from marshal import dumps, loads

import annotations_reader
import failures
import meter
import revival
import syntax
import values
from calls import (
    DISCARDED,
    FAULT,
    NOTHING,
    OVERRAN,
    PREDICATE_STEPS,
    RAISED,
    RETURNED,
    UNSTATED,
    Batch,
    invoke,
    read_arguments,
    run_batch,
)
from domains import Domain
from signatures import Predicate, Signature, SpecFault, non_answer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from annotations_reader import Reader
    from calls import Outcome
    from proofmark import Statement
    from revival import Arguments

OUTSIDE: Outcome = (DISCARDED, NOTHING, None)
_CONSTRUCTED = ("record", "namedtuple", "code")  # by code that may refuse its arguments
_MUTABLE = ("list", "set", "dict", "record", "typeddict", "built", "code")


class Skipped(BaseException):
    """Part of the spec ran out of stack or memory, or met an obstacle."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


def skip_if_limited(error: Exception) -> None:
    if failures.is_interpreter_limit(error) or failures.is_out_of_memory(error):
        raise Skipped((OVERRAN, NOTHING, {"limit": "stack" if isinstance(error, RecursionError) else "size"}))


def decide(predicate: Predicate, offered: tuple[Any, ...]) -> bool:
    meter.fuel[0] -= PREDICATE_STEPS
    answer = predicate.ask(offered)
    if type(answer) is not bool and (what := non_answer(answer)):
        raise predicate.fault(what, "have it return True or False")
    return bool(answer)


class After(dict):  # type: ignore[type-arg]
    """The arguments as the call left them: `after["xs"]` or `after.xs`."""

    def __getattribute__(self, name: str) -> Any:
        return self[name] if name in self else super().__getattribute__(name)


class Inputs:
    """The domain of a subject's or a law's arguments."""

    def __init__(
        self, signature: Signature, preconditions: list[Predicate], *, skip: int = 0, reader: Reader | None = None
    ) -> None:
        self.signature, self.skip, self.reader = signature, skip, reader or annotations_reader.Reader()
        self.declared = annotations_reader.read_arguments(signature, self.reader, skip=skip)
        self.generated = self.declared
        if preconditions and not signature.is_variadic:
            import bounds

            self.generated = [bounds.narrow(domain, preconditions) for domain in self.declared]
        parts = [part for domain in self.declared for part in domain.reachable()]
        self.is_approximate = any(part.is_approximate for part in parts)
        self.is_built = any(part.form == "built" for part in parts)
        self.may_stray = self.is_approximate or self.is_built or any(part.form in _CONSTRUCTED for part in parts)
        self.is_mutable = any(part.form in _MUTABLE for part in parts)
        self.is_sampled = any(part.is_sampled for part in parts)
        self.may_be_iterators = self.is_sampled or any(part.kind is object or part.form == "built" for part in parts)

    def describe(self) -> dict[str, Any]:
        domain = self.generated[0] if len(self.generated) == 1 else Domain("union", *self.generated)
        function = self.signature.function
        node = syntax.definition(function)
        written = [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs][self.skip :] if node else []
        if node and node.args.vararg:
            written.append(node.args.vararg)
        if node and node.args.kwarg:
            written.append(node.args.kwarg)
        types = [(arg.arg, syntax.text(function, arg.annotation)) for arg in written if arg.annotation]
        is_single = len(written) == len(types) == 1 and not self.signature.is_variadic
        stars = {self.signature.rest: "*", self.signature.keywords: "**"}
        named = [f"{stars.get(name, '')}{name}: {text}" for name, text in types]
        unknown = {
            field[0]
            for each in self.declared
            for field, part in zip(each.fields, each.parts, strict=True)
            if part.is_empty()
        }
        named += [arg.arg + " always left out" * (arg.arg in unknown) for arg in written if not arg.annotation]
        scope = (types[0][1] if is_single else ", ".join(named)) or (
            "its annotations" if domain.parts else "no arguments"
        )
        is_inferred = values.Mode.exact and bool(unknown or self.reader.provenance())
        return {
            "domain": domain.describe(),
            "scope": scope + self.reader.provenance(),
            "sampled": self.is_sampled or is_inferred,
        }

    def holds(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
        given, rest = dict(zip(self.signature.names[self.skip :], args, strict=False)), args[:0]
        if self.signature.rest:
            named = self.signature.positional - self.skip
            given, rest = dict(list(given.items())[:named]), args[named:]
        given.update(kwargs)
        try:
            return any(
                all(
                    all(map(part.holds, rest))
                    if name == self.signature.rest
                    else name not in given or part.holds(given[name])
                    for (name, *_), part in zip(domain.fields, domain.parts, strict=True)
                )
                for domain in self.declared
                if not rest or any(field[0] == self.signature.rest for field in domain.fields)
            )
        except Exception as error:
            skip_if_limited(error)
            raise SpecFault(
                f"a constraint raises {failures.summary(error)}",
                "use it only on a type that it fits",
                self.signature.function,
            ) from error

    def admit(self, call: bytes | str, name: str) -> tuple[bytes | str, Arguments | None]:
        """Returns the call with its built values in place, and its arguments if they are in the domain."""
        try:
            args, kwargs = read_arguments(call, name)
        except Exception as error:  # a constructor or a helper refused them
            skip_if_limited(error)
            if failures.is_unfinished_code(error):
                raise SpecFault(
                    f"a helper or a constructor raises {failures.summary(error)}",
                    "define, import or install what it needs",
                ) from error
            return call, None
        if self.is_built and isinstance(call, bytes):
            has_code = b"\4\0\0\0code" in call
            call = (
                dumps(revival.with_recipes_built(loads(call)), 2) if has_code else values.encode_arguments(args, kwargs)
            )
            reviver = revival.Reviver(constructs=True)
            args, kwargs = reviver.revive(loads(call))
            if reviver.met_unreadable:
                raise SpecFault(
                    "a Built helper returns an object that cannot be sent to the candidate",
                    "have it return a type that docs/specs.md lists, and check a function that takes that",
                )
        if self.is_approximate and not self.holds(args, kwargs):
            return call, None
        return call, (args, kwargs)


class Subject:
    def __init__(
        self, statement: Statement, defaults: dict[str, Any], *, is_oracle: bool = True, reader: Reader | None = None
    ) -> None:
        self.statement, self.name, self.function = statement, statement.name, statement.function
        self.options = {**defaults, **statement.options}
        self.is_partial: bool = self.options["partial"]
        self.has_oracle = is_oracle and (values.Mode.exact or not syntax.is_stub(self.function))
        signature = self.signature = Signature(self.function)
        self.preconditions = [Predicate(function, "requires", signature) for function in statement.preconditions]
        self.postconditions = [Predicate(function, "ensures", signature) for function in statement.postconditions]
        self.exceptions = [(kind, Predicate(function, "raises", signature)) for kind, function in statement.exceptions]
        self.inputs = Inputs(signature, self.preconditions, reader=reader)
        self.proposals = None
        if statement.proposers:
            from proposals import Proposals

            self.proposals = Proposals(statement.proposers, self.inputs)
        self._screens = bool(self.preconditions or self.exceptions) or self.inputs.may_stray
        self.result = None if self.has_oracle and not self.postconditions else self.declared_result()
        self.wants_traits = self.has_oracle and bool(self.postconditions)
        self.is_watched = self.inputs.is_mutable and (
            not self.options["ignore_mutation"] or any(predicate.takes_after for predicate in self.postconditions)
        )

    def declared_result(self) -> Domain | None:
        function = self.signature.function
        try:
            return annotations_reader.Reader().read(
                function.__annotations__["return"], annotations_reader.scope_of(function)
            )
        except Exception:
            return None

    def describe(self) -> dict[str, Any]:
        returns = str(self.signature.function.__annotations__.get("return", ""))
        return {
            **self.inputs.describe(),
            **self.options,
            "searched": self.proposals.describe() if self.proposals else None,
            "parameters": self.signature.bound_names,
            "positional": self.signature.positional,
            "rest": bool(self.signature.rest),
            "keywords": bool(self.signature.keywords),
            "defaults": {name: _readable(default) for name, default in self.signature.defaults.items()},
            "oracle": self.has_oracle,
            "constant": syntax.ignores(self.signature.function, self.signature.bound_names),
            "watch": self.is_watched,
            "async": self.signature.is_async,
            "yields": self.signature.yields or "Iterator" in returns or "Generator" in returns,
            "requires": [predicate.describe() for predicate in self.preconditions],
            "ensures": [predicate.describe() for predicate in self.postconditions],
            "raises": [
                {**predicate.describe(), "class": failures.class_name(kind)} for kind, predicate in self.exceptions
            ],
            "examples": [
                {**example, "raises": example["raises"] and failures.class_name(example["raises"])}
                for example in self.statement.examples
            ],
        }

    def holds(self, predicate: Predicate, offered: tuple[Any, ...]) -> bool:
        """Asks a predicate of the arguments, which has no right to raise."""
        try:
            return decide(predicate, tuple(map(values.copied, offered)) if self.inputs.may_be_iterators else offered)
        except SpecFault:
            raise
        except Exception as error:
            skip_if_limited(error)
            raise predicate.fault(
                f"raises {failures.summary(error)}", "have it return False there, or put a requires before it"
            ) from error

    def declared_exceptions(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[int] | None:
        """Returns the raises whose predicates hold, or None if a requires does not."""
        offered = self.signature.bind(args, kwargs)
        for predicate in self.preconditions:
            if not self.holds(predicate, offered):
                return None
        return (
            [index for index, (_, predicate) in enumerate(self.exceptions) if self.holds(predicate, offered)]
            if self.exceptions
            else []
        )

    def expect(self, generated: bytes | str) -> Outcome:
        call = generated
        try:
            declared = None
            if self.proposals:
                if (proposed := self.proposals.resolve(generated)) is None:
                    return OUTSIDE
                call = proposed
            if self._screens:
                call, arguments = self.inputs.admit(call, self.name)
                declared = arguments and self.declared_exceptions(*arguments)
                if declared is None:
                    return OUTSIDE
            if declared or not self.has_oracle:
                outcome: Outcome = UNSTATED, NOTHING, {"declared": declared} if declared else None
            else:
                Batch.wants_traits = self.wants_traits
                outcome = invoke(self.function, self.name, self.is_watched, call)
                if outcome[0] != RETURNED or self.postconditions:
                    outcome = self._review(call, outcome)
        except SpecFault as fault:
            outcome = FAULT, NOTHING, dict(fault.details)
        except Skipped as skipped:
            outcome = skipped.outcome
        return outcome if call is generated else noting_arguments(outcome, call)

    def expect_all(self, request: dict[str, Any]) -> list[Any]:
        needs_more = self._screens or self.proposals or self.postconditions or self.is_watched or self.wants_traits
        direct = self.function if self.has_oracle and not needs_more else None
        return run_batch(request, self.expect, direct, self._review_alone)

    def _review_alone(self, call: bytes | str, outcome: Outcome) -> Outcome:
        try:
            return self._review(call, outcome)
        except SpecFault as fault:
            return FAULT, NOTHING, dict(fault.details)

    def _review(self, call: bytes | str, outcome: Outcome) -> Outcome:
        """Holds the oracle to the rest of its spec."""
        kind, result, details = outcome
        if kind == RAISED and details:
            return self._oracle_raised(outcome, details)
        if kind == RETURNED and meter.fuel[0] >= 0:
            details = details or {}
            for index, _ in self.ensure(call, result, details.get("after"), details.get("traits")).get("broken", ()):
                raise self.postconditions[index].fault(
                    "does not hold of the oracle's own result", "mend one of them, or narrow the domain"
                )
        return outcome

    def _oracle_raised(self, outcome: Outcome, details: dict[str, Any]) -> Outcome:
        if settled := review_exception(outcome, details):
            return settled
        if details.get("accident") and self.inputs.reader.is_loose:
            return OUTSIDE
        if "builtins.NameError" in details["classes"] and not details["deliberate"] and not values.Mode.exact:
            raise SpecFault("the oracle uses a name that is not defined", "define or import it", self.function)
        if self.is_partial:
            return OUTSIDE
        for kind, predicate in self.exceptions:
            if failures.class_name(kind) in details["classes"]:
                raise predicate.fault(f"does not hold, yet the oracle raises {kind.__name__}", "make the two agree")
        return outcome

    def ensure(self, call: bytes | str, result: bytes, after: bytes | None, traits: bytes | None) -> dict[str, Any]:
        """Returns an outcome's details: each false ensures, with what it raised; or that copies cannot tell."""
        broken = []
        reviver = revival.Reviver(constructs=False)
        for index, predicate in enumerate(self.postconditions):
            meter.fuel[0] -= 2 * PREDICATE_STEPS
            args, kwargs = left = read_arguments(call, self.name)
            try:
                if after and (traits or predicate.takes_after):
                    left = reviver.revive(loads(after))
                revived = reviver.revive(loads(result))
                if traits:
                    from traits import restore

                    revived = restore(revived, (*left[0], *left[1].values()), traits, reviver)
                named = (
                    After(zip(self.signature.bound_names, self.signature.bind(*left), strict=True))
                    if predicate.takes_after
                    else None
                )
                if not decide(predicate, (*self.signature.bind(args, kwargs), revived, named)):
                    broken.append((index, ""))
            except SpecFault:
                raise
            except Exception as error:
                skip_if_limited(error)
                if failures.is_unfinished_code(error):
                    raise predicate.fault(
                        f"raises {failures.summary(error)}", "import or install what it needs"
                    ) from error
                reviver.excuse(error)
                broken.append((index, failures.summary(error)))
            if reviver.lacked and not reviver.met_unreadable:
                return reviver.shortfall(f"the ensures {predicate.name}")
        # Against a declared plain type an unknown object is simply wrong; otherwise the stand-in may be to blame.
        if reviver.met_unreadable and not (broken and self.result and self.result.kind is not object):
            return {"unreadable": True}
        return {"broken": broken} if broken else {}


def review_exception(outcome: Outcome, details: dict[str, Any]) -> Outcome | None:
    """Returns what an oracle's exception counts as, if that is not for its spec to say."""
    if details.get("exhausted"):
        return OVERRAN, NOTHING, {"limit": "stack" if "builtins.RecursionError" in details["classes"] else "size"}
    return outcome if "missing" in details or "denied" in details or "absent" in details else None


def _readable(default: Any) -> Any:
    try:
        flat = values.inert(default, drains=False)
    except (Exception, values.TooLarge):
        flat = None
    return flat if flat is not None or default is None else (..., "opaque", "object")


def noting_arguments(outcome: Outcome, call: bytes | str) -> Outcome:
    """Tells proofmark what the helpers built, which is what the candidate must be called with."""
    return outcome[0], outcome[1], {**(outcome[2] or {}), "arguments": call}
