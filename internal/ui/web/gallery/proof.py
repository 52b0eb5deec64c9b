def total_refunds(amounts: list[int]) -> int:
    """Add up the negative amounts, as a positive number."""
    total = 0
    for amount in amounts:
        if amount < 0:
            total -= amount
    return total
