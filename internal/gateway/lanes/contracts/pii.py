"""The masker's contract: its output matches none of four patterns. Other personal data is left as it is."""

import re
from typing import Annotated, Literal

from proofmark import Length, spec

MAX_CHARACTERS = 10_000
# Each pass: a character that every match holds, the pattern, and its mask.
PASSES = (
    ("@", re.compile(r"\b[\w.%+-]+@[A-Za-z0-9.-]+\.[A-Za-z]{2,}\b", re.ASCII), "[EMAIL]"),
    ("-", re.compile(r"\b\d{4}-\d{4}-\d{4}-\d{4}\b", re.ASCII), "[CARD]"),
    ("-", re.compile(r"\b\d{3}-\d{2}-\d{4}\b", re.ASCII), "[SSN]"),
    ("", re.compile(r"\b\d{3}[- ]\d{3}[- ]\d{4}\b", re.ASCII), "[PHONE]"),
)


@spec
def mask_pii(text: str) -> str:
    """Mask the email addresses and the card, social security and phone numbers in at most 10,000 characters."""
    for needed, pattern, mask in PASSES:
        if needed in text:
            text = pattern.sub(mask, text)
    return text


@mask_pii.requires
def is_short_enough(text: str) -> bool:
    return len(text) <= MAX_CHARACTERS


@mask_pii.ensures
def leaves_nothing_to_mask(result: str) -> bool:
    return not any(needed in result and pattern.search(result) for needed, pattern, _ in PASSES)


# The rest only steers the search, towards calls that are allowed or nearly so.

# fmt: off
Match = Literal[
    "a@b.cc", "A_1.b%c+d-e@F-2.g.HHHHHHH", "1@2.cc", "..a@-..cc", "1234-5678-9012-3456", "0000-0000-0000-0000",
    "123-45-6789", "000-00-0000", "987-654-3210", "123 456 7890", "000-000 0000", "123 456-7890",
]
Odd = Literal[
    "", " ", "-", ".", "_", "+", "%", "@", "0", "a", "Z", "\t", "\n", "\xa0", "é", "\u0663", "\uff11", "\u212a",
    "\u017f", "|", "/", ",", "'", "(", ")", "[", "\u2013", "  ", "--",
]
Glue = Literal[" ", "", "-", ".", "@", "\n", "+", "_", "é", "1", "a", ", ", "@b.cc", "[EMAIL]"]
Group = Literal["123", "1234", "12", "12345", "1"]
# fmt: on


@mask_pii.proposes
def side_by_side(parts: Annotated[list[tuple[Glue, Match]], Length(1, 4)], end: Glue) -> tuple[str]:
    return ("".join(glue + match for glue, match in parts) + end,)


@mask_pii.proposes
def nearly_a_match(match: Match, odd: Odd, cut: Literal[1, 0]) -> tuple[str]:
    """A character in each place of a match, as a replacement or as an addition."""
    return (" ; ".join(match[:at] + odd + match[at + cut :] for at in range(len(match) + 1)),)


@mask_pii.proposes
def with_odd_separators(match: Match, odd: Odd) -> tuple[str]:
    return (odd + re.sub("[-. ]", lambda _: odd, match) + f" ; {odd}{match}{odd}",)


@mask_pii.proposes
def overlapping(first: Match, second: Match, shared: Literal[2, 3, 4], glue: Literal["", "-", " "]) -> tuple[str]:
    """Where one match's last group starts another, the order of the passes shows."""
    return (first + glue + second[shared:],)


@mask_pii.proposes
def digit_groups(groups: Annotated[list[tuple[Group, Literal["-", " "]]], Length(2, 8)]) -> tuple[str]:
    return ("".join(group + separator for group, separator in groups),)


@mask_pii.proposes
def among_any_text(before: str, match: Match, after: str) -> tuple[str]:
    return (before + match + after,)


@mask_pii.proposes
def long(match: Match, length: Literal[100, 300, 1100, 10_000], is_repeated: bool) -> tuple[str]:
    return (((" " + match) * (length // 7 if is_repeated else 1))[-length:].rjust(length),)
