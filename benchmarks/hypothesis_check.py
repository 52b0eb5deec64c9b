"""Check candidate.py against spec.py in the working directory, as a user of Hypothesis would.

The test draws from the spec's annotations, assumes its preconditions and compares with its oracle.
It does less than proofmark, and is spared the cost: no pytest, no sandbox, no postconditions or
laws, no comparison of the arguments after the call, and no phase that explains a failure.

Prints one JSON object: the number of distinct inputs, and the shrunk call if there is one.
"""

import argparse
import json
import math
import runpy
import sys
import typing
from collections.abc import Callable
from types import ModuleType

from hypothesis import HealthCheck, Phase, assume, given, seed, settings, strategies

Function = Callable[..., object]
HYPOTHESIS_DEFAULT_EXAMPLES = 100


class Spec:
    """As much of proofmark's @spec as a comparison with the oracle needs."""

    def __init__(self, oracle: Function) -> None:
        self.oracle = oracle
        self.preconditions: list[Function] = []

    def requires(self, predicate: Function) -> None:
        self.preconditions.append(predicate)

    def ensures(self, predicate: Function) -> None:
        """Left out: the oracle decides every case of the benchmark."""

    def raises(self, exception: type[Exception]) -> Callable[[Function], None]:
        return self.ensures

    def example(self, *arguments: object, **outcome: object) -> None:
        """Left out, so that the search alone is measured."""


def load_spec() -> Spec:
    stand_in = ModuleType("proofmark")
    vars(stand_in).update(spec=Spec, law=lambda function: None)
    sys.modules["proofmark"] = stand_in
    defined = [value for name, value in runpy.run_path("spec.py").items() if not name.startswith("_")]
    specs = [value for value in defined if isinstance(value, Spec)]
    (only,) = specs or [Spec(value) for value in defined if callable(value)]
    return only


def outcome(function: Function, arguments: tuple[object, ...]) -> object:
    """Return the result of a call on copies of the arguments, or the class of its exception."""
    try:
        return function(*(value.copy() if isinstance(value, list) else value for value in arguments))
    except Exception as error:
        return type(error)


def agree(got: object, expected: object) -> bool:
    if isinstance(expected, float) and isinstance(got, int | float):
        return math.isclose(got, expected)
    return got == expected


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--examples", type=int, default=HYPOTHESIS_DEFAULT_EXAMPLES)
    options = parser.parse_args()

    spec = load_spec()
    name = spec.oracle.__name__
    candidate = runpy.run_path("candidate.py")[name]
    domain = [hint for parameter, hint in typing.get_type_hints(spec.oracle).items() if parameter != "return"]
    seen: set[str] = set()

    @seed(options.seed)
    @settings(
        max_examples=options.examples,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    @given(strategies.tuples(*map(strategies.from_type, domain)))
    def matches_the_oracle(arguments: tuple[object, ...]) -> None:
        assume(all(holds(*arguments) for holds in spec.preconditions))
        call = f"{name}({', '.join(map(repr, arguments))})"
        seen.add(call)
        assert agree(outcome(candidate, arguments), outcome(spec.oracle, arguments)), call

    call = ""
    try:
        matches_the_oracle()
    except AssertionError as failure:
        call = failure.args[0]
    print(json.dumps({"inputs": len(seen), "call": call}))
    return 1 if call else 0


if __name__ == "__main__":
    sys.exit(main())
