def median(xs: list[int]) -> float:
    """Return the middle value of xs."""
    ordered = sorted(xs)
    return ordered[len(ordered) // 2]
