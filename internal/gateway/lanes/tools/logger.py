def append_only_log(existing: str, new_entry: str, max_bytes: int = 4096) -> str:
    """Return the log with one more entry at its end."""
    if any(character in new_entry for character in "\0\r\n"):
        raise ValueError("an entry may hold no NUL, CR or LF")
    log = existing
    if log and not log.endswith("\n"):
        log += "\n"
    log += new_entry
    if len(log.encode()) > max_bytes:
        raise ValueError("the log would grow past its cap")
    return log
