"""Holds a spec's examples to its own raises and ensures."""

from __future__ import annotations

from marshal import loads

from signatures import SpecFault
from values import SCALARS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from subjects import Subject


def review(subject: Subject, call: bytes | str, example: dict[str, Any]) -> None:
    """Raises a SpecFault if no candidate could meet both an example and the predicates."""
    _, arguments = subject.inputs.admit(call, subject.name)
    declared = subject.declared_exceptions(*arguments) if arguments and subject.inputs.holds(*arguments) else None
    if declared is None:
        return
    raised, due = example["raises"], [subject.exceptions[index] for index in declared]
    if due:
        if not (raised and any(issubclass(raised, kind) or issubclass(kind, raised) for kind, _ in due)):
            raise due[0][1].fault("contradicts an example", "mend one of them")
    elif raised:
        for kind, predicate in subject.exceptions:
            if issubclass(raised, kind):
                raise predicate.fault("contradicts an example", "mend one of them")
        if not subject.has_oracle:
            raise SpecFault(
                f"an example raises {raised.__name__}, which no raises declares there", "add a raises or a requires"
            )
    elif not subject.has_oracle and not subject.signature.yields and _is_exact(loads(example["returns"])):
        for index, error in subject.ensure(call, example["returns"], None, None).get("broken", ()):
            # An example says nothing of the arguments afterwards, nor of the result's class.
            if not error and not subject.postconditions[index].takes_after:
                raise subject.postconditions[index].fault("contradicts an example", "mend one of them")


def _is_exact(result: Any) -> bool:
    """Whether the example pins the result: a float may be rounded, and a container may stand for another kind."""
    return type(result) in SCALARS - {float}
