def insertion_point(xs: list[int], x: int) -> int:
    """Return the first index at which x could go in sorted(xs)."""
    ordered = sorted(xs)
    low, high = 0, len(ordered)
    while low < high:
        middle = (low + high) // 2
        if ordered[middle] == x:
            return middle
        if ordered[middle] < x:
            low = middle + 1
        else:
            high = middle
    return low
