import math


def standard_deviation(xs: list[int]) -> float:
    """Return the standard deviation of a whole population."""
    if not xs:
        raise ValueError("there are no values")
    mean = sum(xs) / len(xs)
    squares = sum((x - mean) ** 2 for x in xs)
    return math.sqrt(squares / (len(xs) - 1))
