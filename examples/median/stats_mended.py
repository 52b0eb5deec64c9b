def median(xs: list[int]) -> float:
    """Return the middle value of xs, or the mean of the two middle values."""
    ordered = sorted(xs)
    middle = len(ordered) // 2
    if len(ordered) % 2 == 1:
        return ordered[middle]
    return (ordered[middle - 1] + ordered[middle]) / 2
