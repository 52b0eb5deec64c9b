from itertools import pairwise

from proofmark import spec


@spec
def sort(xs: list[int]) -> list[int]: ...


@sort.ensures
def ordered(result: list[int]) -> bool:
    return all(a <= b for a, b in pairwise(result))
