"""A function of a spec as a tool: the JSON schema of its arguments, and the call that some JSON stands for."""

from __future__ import annotations

from marshal import dumps, loads

import annotations_reader
import constraints
import values
from calls import DISCARDED, FAULT, NOTHING, RETURNED, read_arguments
from json_forms import Misfit, convert, obstacle, schema
from signatures import SpecFault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from calls import Outcome
    from domains import Domain
    from subjects import Subject

_CURE = "use None, bool, int, float, str, and lists, tuples, sets, dataclasses and dicts with str keys of those"
_declared: dict[str, list[Domain]] = {}


class DeclaredReader(annotations_reader.Reader):
    """Reads types that a value can be held to. Nothing tells whether a `Built` helper could have made one."""

    def _annotated(self, annotation: Any, scope: dict[str, Any], hashable: bool) -> Domain:
        if any(isinstance(mark, constraints.Built) for mark in constraints.flatten(annotation.__metadata__)):
            raise SpecFault(
                "a caller's argument cannot be held to a Built type",
                "say what is allowed with a requires, and make such inputs with a proposes",
            )
        return super()._annotated(annotation, scope, hashable)


def _domains(subject: Subject) -> list[Domain]:
    """Returns the domain of the arguments, once for each choice of type variables."""
    if subject.name not in _declared:
        if subject.signature.is_variadic:
            raise SpecFault(f"{subject.name} takes *args or **kwargs, which have no names", "take a list or a dict")
        _declared[subject.name] = annotations_reader.read_arguments(subject.signature, DeclaredReader())
        subject.inputs.is_built = False  # no recipe will come, so no call needs to be sent back with its values
    return _declared[subject.name]


def _describe(subject: Subject, _call: bytes) -> Outcome:
    function, domains = subject.signature.function, _domains(subject)
    parts = [
        (f"the parameter {field[0]}", part)
        for domain in domains
        for field, part in zip(domain.fields, domain.parts, strict=True)
    ]
    if subject.signature.yields:
        raise SpecFault(f"{subject.name} yields, and an iterator cannot travel as JSON", "return a list")
    if "return" in function.__annotations__:
        try:
            result = DeclaredReader().read(function.__annotations__["return"], annotations_reader.scope_of(function))
        except SpecFault as fault:
            raise SpecFault(f"the result of {subject.name} cannot travel as JSON", _CURE) from fault
        parts.append(("the result", result))
    for name, part in parts:
        if what := obstacle(part):
            raise SpecFault(f"{name} of {subject.name} cannot travel as JSON, as it may hold {what}", _CURE)
    choices = [schema(domain) for domain in domains]
    whole = choices[0]
    for name in whole["properties"]:
        if any(choice["properties"][name] != whole["properties"][name] for choice in choices):
            whole["properties"][name] = {"anyOf": [choice["properties"][name] for choice in choices]}
        default = subject.signature.defaults.get(name, ...)
        if default is None or type(default) in (bool, int, str):
            whole["properties"][name]["default"] = default
    return RETURNED, dumps({"description": _docstring(function), "schema": whole}, 2), None


def _docstring(function: Any) -> str:
    first, *rest = (function.__doc__ or "").expandtabs().split("\n")
    margin = min((len(line) - len(line.lstrip()) for line in rest if line.strip()), default=0)
    return "\n".join([first, *[line[margin:] for line in rest]]).strip()


def _fit(subject: Subject, call: bytes) -> Outcome:
    misfits = []
    for domain in _domains(subject):
        try:
            named = convert(domain, loads(call))
        except Misfit as misfit:
            misfits.append(misfit)
            continue
        args = []
        for name in subject.signature.names[: subject.signature.positional]:
            if name in named:
                args.append(named.pop(name))
            elif named.keys() & subject.signature.names[: subject.signature.positional_only]:
                return DISCARDED, NOTHING, {"reason": f"{name} must be given if a later argument is"}
            else:
                break
        return RETURNED, values.encode_arguments(args, named), None
    return DISCARDED, NOTHING, {"reason": str(misfits[0])}


def _unmet(subject: Subject, call: bytes) -> Outcome:
    offered = subject.signature.bind(*read_arguments(call, subject.name))
    for predicate in subject.preconditions:
        if not subject.holds(predicate, offered):
            text = predicate.describe()["text"]
            reason = f"the arguments do not meet the contract's requires {predicate.name}: {text[:300]}"
            return DISCARDED, NOTHING, {"reason": reason}
    return DISCARDED, NOTHING, None


def answer(operation: str, subject: Subject, call: bytes) -> Outcome:
    try:
        return {"interface": _describe, "fit": _fit, "unmet": _unmet}[operation](subject, call)
    except SpecFault as fault:
        return FAULT, NOTHING, dict(fault.details)
