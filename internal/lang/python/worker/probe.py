"""Describes an interpreter, and compiles the worker for it. It runs nothing from site-packages."""

import sys

if sys.version_info[:2] < (3, 11):  # noqa: UP036
    sys.exit("too old: " + ".".join(map(str, sys.version_info[:3])))

import marshal
import os
import site


def find_virtualenv() -> "tuple[str, bool]":
    """Returns the prefix of the installed packages, and whether the base interpreter's count too."""
    folder = os.path.dirname(sys.executable)
    for prefix in (folder, os.path.dirname(folder)):
        try:
            with open(os.path.join(prefix, "pyvenv.cfg"), encoding="utf-8") as file:
                settings = file.read().lower().replace(" ", "")
        except OSError:
            continue
        return prefix, "include-system-site-packages=true" in settings
    return sys.base_prefix, True


def read_lines(*path: str) -> "list[str]":
    try:
        with open(os.path.join(*path), encoding="utf-8", errors="replace") as file:
            return [line.strip() for line in file]
    except OSError:
        return []


def list_folder(folder: str) -> "list[str]":
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def module_names(paths: "list[str]") -> "list[str]":
    tops = {path.partition("/")[0] for path in paths}
    return sorted({top.partition(".")[0] for top in tops if top.isidentifier() or top.endswith((".py", ".so"))})


def survey_image(sites: "list[str]") -> "dict[str, object]":
    """Lists what is installed. As on a host, a .pth file counts only for the folders of packages that it names."""
    folders = []
    for folder in filter(os.path.isabs, sites):
        folders.append(folder)
        lines = [line for name in list_folder(folder) if name.endswith(".pth") for line in read_lines(folder, name)]
        named = [os.path.normpath(os.path.join(folder, line)) for line in lines]
        folders += [path for path in named if path.startswith(folder) or path.endswith("-packages")]
    folders = [folder for folder in dict.fromkeys(folders) if list_folder(folder)]
    modules, distributions = [], {}
    for folder in reversed(folders):  # so that the first on the path wins
        entries = list_folder(folder)
        modules += module_names(entries)
        for entry in entries:
            if entry.endswith(".dist-info"):
                name, _, version = entry[: -len(".dist-info")].partition("-")
                files = [line.partition(",")[0] for line in read_lines(folder, entry, "RECORD")]
                distributions[name.lower()] = [name.lower(), version, module_names(files)]
    return {"packages": folders, "modules": modules, "distributions": list(distributions.values())}


def imports_of(text: str) -> "set[str]":
    """Returns all that running a module could import. Ruff keeps each import on a line of its own."""
    names, is_for_types = set(), False
    for line in filter(None, text.split("\n")):
        is_for_types = line == "if TYPE_CHECKING:" or (is_for_types and line[0] == " ")
        if not is_for_types and line.lstrip().startswith(("import ", "from ")):
            names.update(line.split()[1:2])
    return names


def main() -> None:
    prefix, uses_system_packages = find_virtualenv()
    sys.prefix = prefix  # Debian's site module lays a virtualenv out differently
    packages = site.getsitepackages([prefix]) if prefix != sys.base_prefix else []
    if uses_system_packages:
        sys.prefix = sys.base_prefix
        packages += [site.getusersitepackages(), *site.getsitepackages([sys.base_prefix, sys.base_exec_prefix])]
    sources = marshal.loads(sys.stdin.buffer.read())
    facts: dict[str, object] = {
        "executable": os.path.realpath(getattr(sys, "_base_executable", sys.executable)),
        "version": ".".join(map(str, sys.version_info[:3])),
        "prefix": prefix,
        "base": sys.base_prefix,
        "path": sys.path,
        "packages": list(dict.fromkeys(packages)),
        "standard": sorted(sys.stdlib_module_names),
        "programs": {
            name: marshal.dumps(compile(text, f"<{name}>", "exec", optimize=2)) for name, text in sources.items()
        },
        "imports": {name: sorted(imports_of(text) & sources.keys()) for name, text in sources.items()},
    }
    if len(sys.argv) > 1:  # the PYTHONPATH of an image, whose files proofmark cannot read itself
        facts.update(survey_image(sys.argv[1].split(":") + packages))
    sys.stdout.buffer.write(marshal.dumps(facts, 2))


main()
