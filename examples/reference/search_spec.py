"""A plain reference: the slow and obvious way, with annotations that say which inputs to try."""


def insertion_point(xs: list[int], x: int) -> int:
    return sum(1 for other in xs if other < x)
