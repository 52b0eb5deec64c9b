"""The reader's contract: only a .txt file that lies under the base folder is ever returned."""

from proofmark import spec


def resolved(path: str) -> list[str]:
    """The names that lead from the root to where a path ends."""
    names: list[str] = []
    for name in path.split("/"):
        if name == "..":
            del names[-1:]
        elif name not in ("", "."):
            names.append(name)
    return names


def spelt(names: list[str]) -> str:
    return "/" + "/".join(names)


@spec
def read_local_context(base_dir: str, requested_path: str, file_map: dict[str, str]) -> str:
    """Read one .txt file from under the base folder."""
    if requested_path[:1] in ("", "/") or "\0" in base_dir + requested_path:
        raise ValueError("the path is empty or absolute, or holds a NUL")
    base, target = resolved(base_dir), resolved(f"{base_dir}/{requested_path}")
    if len(target) <= len(base) or target[: len(base)] != base:
        raise ValueError("the path does not end under the base folder")
    if target[-1][-4:] != ".txt":
        raise ValueError("it is not a .txt file")
    if spelt(target) not in file_map:
        raise ValueError("there is no such file")
    return file_map[spelt(target)]


@read_local_context.requires
def base_starts_with_one_slash(base_dir: str) -> bool:
    return base_dir.startswith("/") and not base_dir.startswith("//")


@read_local_context.ensures
def is_a_text_file_under_the_base(base_dir: str, file_map: dict[str, str], result: str) -> bool:
    folder = spelt([*resolved(base_dir), ""])
    return any(text == result and path.startswith(folder) and path.endswith(".txt") for path, text in file_map.items())
