def best_streak(sales: list[int], days: int) -> int:
    """Return the largest total of so many days in a row."""
    best = sum(sales[:days])
    for start in range(1, len(sales) - days):
        best = max(best, sum(sales[start : start + days]))
    return best
