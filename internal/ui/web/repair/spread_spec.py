import statistics
from typing import Annotated

from proofmark import Between, spec

Reading = Annotated[int, Between(-(10**6), 10**6)]


@spec(abs_tol=1e-6)
def standard_deviation(xs: list[Reading]) -> float:
    return statistics.pstdev(xs)


@standard_deviation.raises(ValueError)
def empty(xs: list[Reading]) -> bool:
    return not xs


standard_deviation.example([2, 4, 4, 4, 5, 5, 7, 9], returns=2.0)
