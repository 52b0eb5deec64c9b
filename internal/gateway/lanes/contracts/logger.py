"""The logger's contract: a log only ever grows, by one record, and never past its cap."""

from typing import Annotated, Literal

from proofmark import Length, spec


def appended(existing: str, new_entry: str) -> str:
    return existing + ("" if existing[-1:] in ("", "\n") else "\n") + new_entry


def size(text: str) -> int:
    return len(text.encode("utf-8"))


@spec
def append_only_log(existing: str, new_entry: str, max_bytes: int = 4096) -> str:
    """Append one line to a log whose size is capped."""
    if "\0" in new_entry or "\r" in new_entry or "\n" in new_entry:
        raise ValueError("the entry holds a NUL, a CR or an LF")
    log = appended(existing, new_entry)
    if size(log) > max_bytes:
        raise ValueError("the log would be too large")
    return log


@append_only_log.ensures
def keeps_the_log_and_the_cap(existing: str, max_bytes: int, result: str) -> bool:
    return result.startswith(existing) and size(result) <= max_bytes


# The rest only steers the search, towards calls that are allowed or nearly so.

DEFAULT_CAP = 4096
# fmt: off
Piece = Literal[
    "a", " ", "\t", "é", "€", "😀", "e\u0301", "\\n", "\v", "\f", "\x1b", "\x1c", "\x7f", "\x85", "\u2028", "\ufeff",
]
# fmt: on
Break = Literal["\n", "\r", "\r\n", "\0"]
Log = Annotated[list[Piece | Break], Length(0, 3)]
Entry = Annotated[list[Piece], Length(0, 3)]
Turns = Annotated[list[Literal[0, 1]], Length(8, 8)]
Slack = Literal[0, -1, 1, -2, 100]


@append_only_log.proposes
def plainly_allowed(turns: Turns) -> tuple[str, str]:
    """As the first helper, with many small choices, it gives the ensures enough results early on."""
    letters = ["ab"[turn] for turn in turns]
    return "\n".join(letters[2:]), "".join(letters[:2])


@append_only_log.proposes
def near_the_cap(log: Log, entry: Entry, slack: Slack) -> tuple[str, str, int]:
    return any_text_near_the_cap("".join(log), "".join(entry), slack)


@append_only_log.proposes
def any_text_near_the_cap(existing: str, new_entry: str, slack: Slack) -> tuple[str, str, int]:
    return existing, new_entry, size(appended(existing, new_entry)) + slack


@append_only_log.proposes
def near_the_default_cap(log: Log, entry: Entry, slack: Slack, is_log_long: bool) -> tuple[str, str]:
    existing, new_entry = "a" + "".join(log), "".join(entry)
    padding = "a" * (DEFAULT_CAP - slack - size(appended(existing, new_entry)))
    return (padding + existing, new_entry) if is_log_long else (existing, padding + new_entry)


@append_only_log.proposes
def forging(log: Log, before: Entry, forged: Break, after: Literal["", "a"]) -> tuple[str, str]:
    return "".join(log), "".join(before) + forged + after


@append_only_log.proposes
def repeating(entry: Entry, end: Literal["", "\n"], times: Literal[1, 2, 1000]) -> tuple[str, str, int]:
    line = "".join(entry)
    return any_text_near_the_cap("\n".join([line] * times) + end, line, 0)


@append_only_log.proposes
def long(piece: Literal["a", "é"], is_log_long: bool, slack: Literal[0, -1, 1_000_000]) -> tuple[str, str, int]:
    existing, new_entry = (f"{piece}\n" * 10_100, piece) if is_log_long else (piece, piece * 20_100)
    return existing, new_entry, size(appended(existing, new_entry)) + slack


# The largest log that is served is too large for the search, but not for an example.
LARGEST_CAP = 2**20
HALF_A_LOG, HALF_AN_ENTRY = "a line of text.\n" * (LARGEST_CAP // 32), "a" * (LARGEST_CAP // 2)
append_only_log.example(HALF_A_LOG, HALF_AN_ENTRY, LARGEST_CAP, returns=HALF_A_LOG + HALF_AN_ENTRY)
