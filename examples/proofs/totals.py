def double(a: int) -> int:
    return a + a


def total_refunds(amounts: list[int]) -> int:
    """Refunds are the negative amounts. Returns their total as a positive number."""
    total = 0
    for amount in amounts:
        if amount < 0:
            total -= amount
    return total
