def total_refunds(amounts: list[int]) -> int:
    return sum(max(-amount, 0) for amount in amounts)
