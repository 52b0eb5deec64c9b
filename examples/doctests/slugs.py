import re


def slug(title: str) -> str:
    """Return a title as lower-case ASCII words joined by hyphens.

    >>> slug("Hello, World!")
    'hello-world'
    >>> slug("  ")
    ''
    """
    return "-".join(re.findall(r"[a-z0-9]+", title.lower()))
