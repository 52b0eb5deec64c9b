from itertools import groupby


def encode(text: str) -> list[tuple[str, int]]:
    """Return each run of equal characters as the character and the run's length."""
    return [(character, len(list(run))) for character, run in groupby(text)]


def decode(runs: list[tuple[str, int]]) -> str:
    """Return the text that the runs stand for."""
    return "".join(character * length for character, length in runs)
