def sort(xs: list[int]) -> list[int]:
    return sorted(xs)
