"""The masker's contract: its output matches none of four patterns. Other personal data is left as it is."""

import re

from proofmark import spec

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
