import re

_EMAIL = re.compile(r"\b[-+%.\w]+@[-.0-9A-Za-z]+[.][A-Za-z][A-Za-z]+\b", re.ASCII)


def _digit_groups(separator: str, *sizes: int) -> re.Pattern[str]:
    return re.compile(r"\b" + separator.join("[0-9]" * size for size in sizes) + r"\b", re.ASCII)


def mask_pii(text: str) -> str:
    """Return the text with its email addresses and its card, social security and phone numbers masked."""
    if "@" in text:  # the search for an address is quadratic in a long dotted word
        text = "[EMAIL]".join(_EMAIL.split(text))
    text = "[CARD]".join(_digit_groups("-", 4, 4, 4, 4).split(text))
    text = "[SSN]".join(_digit_groups("-", 3, 2, 4).split(text))
    return "[PHONE]".join(_digit_groups("[ -]", 3, 3, 4).split(text))
