"""The reader's contract: only a .txt file that lies under the base folder is ever returned."""

from typing import Annotated, Literal

from proofmark import Length, spec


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


# The rest only steers the search, towards calls that are allowed or nearly so.

Call = tuple[str, str, dict[str, str]]
# fmt: off
Folder = Literal["docs", "a", "docs2", "Docs", "b.txt", "a b", "..a", ".git", "é", "a\\b", "a+", "~"]
Step = Literal["..", ".", ""] | Folder
File = Literal[
    "a.txt", "b.txt", ".txt", "..txt", "..a.txt", "a..b.txt", "a.md.txt", ".a.txt", "A.txt", " a.txt", "a b.txt",
    "é.txt", "e\u0301.txt", "\\a.txt", "..\\a.txt", "a\\b.txt", "C:a.txt", "~a.txt", "%2e%2e%2fa.txt", "a\n.txt",
]
OtherFile = Literal[
    "a.TXT", "a.Txt", "a.md", "atxt", "txt", "a.tx", "a.txtx", "a.txt.md", "a.txt ", "a.txt.", "a.txt\n", "a.txt\\",
    "a.txt?a", "a.text", "a", "\0.txt", "a.txt\0", "a\0b.txt", "", ".", "..",
]
# fmt: on
Folders = Annotated[list[Folder], Length(0, 2)]
Content = Literal["text", "", " two\r\nlines\n", "\ufeff\0é"]


def stocked(base_dir: str, requested_path: str, content: str, is_there: bool = True) -> Call:
    """A call whose map holds the target, and every file that a careless reader might take for it."""
    base, joined = spelt(resolved(base_dir)), f"{base_dir}/{requested_path}"
    target = spelt(resolved(joined))
    clamped = spelt(resolved(base) + resolved(requested_path))
    decoys = (clamped, spelt(resolved(requested_path)), requested_path, joined, target.lower(), target + ".txt", base)
    files = {path: f"decoy {index}" for index, path in enumerate(decoys) if path != target}
    return base_dir, requested_path, files | ({target: content} if is_there else {})


@read_local_context.proposes
def below_the_base(base: Folders, folders: Folders, file: File | OtherFile, content: Content, is_there: bool) -> Call:
    return stocked(spelt(list(base)), "/".join([*folders, file]), content, is_there or bool(content))


@read_local_context.proposes
def missing_or_absolute(base: Folders, file: File, way: Literal["missing", "absolute", "/", "//"]) -> Call:
    start = {"missing": "", "absolute": spelt([*base, ""])}.get(way, way)
    return stocked(spelt(list(base)), start + file, "text", way != "missing")


@read_local_context.proposes
def wandering(
    base: Annotated[list[Step | Literal["\0", "\0/.."]], Length(0, 3)],
    steps: Annotated[list[Step | Literal["..", "\0/.."]], Length(0, 4)],
    file: File,
    end: Literal["", "/", "/.", "/a/..", "/.."],
) -> Call:
    return stocked("/" + "/".join(base).lstrip("/"), "/".join([*steps, file]) + end, "text")


@read_local_context.proposes
def out_and_back(
    parents: Folders,
    folder: Folder,
    base_end: Literal["", "/", "//", "/.", "/a/.."],
    climb: Literal["../", "./../", "a/../../", "../../", "../../../../"],
    way_back: Literal["{0}/a.txt", "{0}2/a.txt", "{0}.txt", "{0}", "{1}/a.txt", "a.txt", "a/{0}/a.txt", "{2}/a.txt"],
) -> Call:
    base = "/".join([*parents, folder])
    return stocked(f"/{base}{base_end}", climb + way_back.format(folder, folder.swapcase(), base), "text")


@read_local_context.proposes
def any_names(folder: str, name: str, content: str) -> Call:
    return stocked("/" + folder.lstrip("/"), name + ".txt", content)
