def insertion_point(xs: list[int], x: int) -> int:
    """The slow and obvious way."""
    return sum(1 for other in xs if other < x)
