"""The logger's contract: a log only ever grows, by one record, and never past its cap."""

from proofmark import spec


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
