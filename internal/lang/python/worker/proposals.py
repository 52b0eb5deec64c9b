"""Whole calls that a spec's helpers propose, beside those that are drawn from the declared domain."""

from __future__ import annotations

from marshal import dumps, loads

import failures
import revival
import values
from annotations_reader import Reader
from domains import Domain
from signatures import Signature, SpecFault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from subjects import Inputs

_RECIPE = dumps((..., "recipe", None, None), 2)[:-2]  # how the encoding of a call of a helper starts


class Proposals:
    def __init__(self, helpers: list[Any], inputs: Inputs) -> None:
        self.inputs = inputs
        self.domains = [Reader().built(helper) for helper in helpers]

    def describe(self) -> list[dict[str, Any]]:
        """Returns all that is searched. The declared domain has as large a share as each helper."""
        declared = self.inputs.generated
        return Domain(
            "union", declared[0] if len(declared) == 1 else Domain("union", *declared), *self.domains
        ).describe()

    def resolve(self, call: bytes | str) -> bytes | str | None:
        """Returns the call that a recipe proposes, or None if that is to be discarded. Any other call is itself."""
        if isinstance(call, str) or not call.startswith(_RECIPE):
            return call
        recipe = loads(call)
        helper = revival.helpers[int(recipe[2])]
        try:
            args, kwargs = revival.arguments(recipe[3])
            proposed = helper(*args, **kwargs)
        except Exception as error:
            if (
                isinstance(error, ValueError)
                or failures.is_interpreter_limit(error)
                or failures.is_out_of_memory(error)
            ):
                return None
            raise SpecFault(
                f"{helper.__name__} raises {failures.summary(error)}",
                "mend it; only a ValueError discards a proposal",
                helper,
            ) from error
        if type(proposed) is not tuple or not _fits(self.inputs.signature, proposed):
            raise SpecFault(
                f"{helper.__name__} does not propose a call of {self.inputs.signature.function.__name__}",
                "have it return a tuple of the positional arguments",
                helper,
            )
        return values.encode_arguments(proposed, {}) if self.inputs.holds(proposed, {}) else None


def _fits(signature: Signature, args: tuple[Any, ...]) -> bool:
    try:
        signature.bind(args, {})
    except TypeError:
        return False
    return True
