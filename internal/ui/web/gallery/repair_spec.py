from proofmark import spec


@spec
def best_streak(sales: list[int], days: int) -> int:
    ends = range(days, len(sales) + 1)
    return max(sum(sales[end - days : end]) for end in ends)


@best_streak.requires
def fits(sales, days):
    return 1 <= days <= len(sales)
