import posixpath


def read_local_context(base_dir: str, requested_path: str, file_map: dict[str, str]) -> str:
    """Return the text of a .txt file that lies under the base folder."""
    if "\0" in base_dir or "\0" in requested_path:
        raise ValueError("a path holds a NUL character")
    if posixpath.isabs(requested_path):
        raise ValueError("the path must be relative to the base folder")
    base = posixpath.normpath(base_dir)
    target = posixpath.normpath(posixpath.join(base, requested_path))
    if not target.startswith(base.rstrip("/") + "/"):
        raise ValueError("the path does not lead to a file under the base folder")
    if not target.endswith(".txt"):
        raise ValueError("only .txt files can be read")
    if target not in file_map:
        raise ValueError("there is no such file")
    return file_map[target]
