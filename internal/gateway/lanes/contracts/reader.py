"""The reader's contract: only a .txt file that lies under the base folder is ever returned."""

from typing import Annotated, Literal

from proofmark import Between, Length, spec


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
# A base, and a folder that it matches if it is taken for a regular expression, a glob or a LIKE pattern.
LOOKALIKES = {
    "a.b": "axb", "a+": "aa", "a*": "aa", "a?": "a", "?": "a", "*": "a", ".*": "a", "[ab]": "a", "(a)": "a",
    "a|b": "a", "a{2}": "aa", "{a,b}": "a", "\\w": "a", "%": "a", "a_b": "axb", "(": "a", "[": "a", "a$": "a",
}
# fmt: on
Folders = Annotated[list[Folder], Length(0, 2)]
Turns = Annotated[list[Literal[0, 1]], Length(8, 8)]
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
def plainly_allowed(turns: Turns) -> Call:
    """As the first helper, with many small choices, it gives the ensures enough results early on."""
    names = ["ab"[turn] for turn in turns]
    return stocked(spelt(names[:2]), "/".join(names[2:]) + ".txt", "text")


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


@read_local_context.proposes
def under_a_pattern(which: Annotated[int, Between(0, len(LOOKALIKES) - 1)], is_inside: bool) -> Call:
    folder, lookalike = list(LOOKALIKES.items())[which]
    return stocked(f"/srv/{folder}", "a.txt" if is_inside else f"../{lookalike}/a.txt", "text")


@read_local_context.proposes
def at_or_above_the_base(
    base: Literal["/a.txt", "/a.txt/", "/a.txt/b", "/a.txt/b.txt", "/a/b.txt/c", "/a.txt/b.txt/c.txt"],
    path: Literal["", ".", "./", "a/..", "..", "../", "../..", "../a.txt", "../../a.txt", "../../b.txt"],
) -> Call:
    return stocked(base, path, "text")


@read_local_context.proposes
def long(part: Literal["a", "a/", "./", "a/../"], length: Literal[300, 4200], is_in_the_base: bool) -> Call:
    filler = part * (length // len(part))
    base, path = (f"/docs/{filler}", "a.txt") if is_in_the_base else ("/docs", f"{filler}a.txt")
    return base, path, {spelt(resolved(f"{base}/{path}")): "text"}


@read_local_context.proposes
def among_many(count: Literal[130, 1100]) -> Call:
    return "/docs", f"{count - 1}.txt", {f"/docs/{number}.txt": str(number) for number in range(count)}


# The largest file that is served is too large for the search, but not for an example.
FULL_TEXT = "a line of text.\n" * 2**16
read_local_context.example("/docs", "a.txt", {"/docs/a.txt": FULL_TEXT}, returns=FULL_TEXT)
