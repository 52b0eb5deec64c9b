"""The original, which its ports must agree with."""

from typing import Annotated

from proofmark import Between, spec


@spec
def shift_weekday(weekday: Annotated[int, Between(0, 6)], days: int) -> int:
    return (weekday + days) % 7
