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


def main() -> None:
    prefix, uses_system_packages = find_virtualenv()
    sys.prefix = prefix  # Debian's site module lays a virtualenv out differently
    packages = site.getsitepackages([prefix]) if prefix != sys.base_prefix else []
    if uses_system_packages:
        sys.prefix = sys.base_prefix
        packages += [site.getusersitepackages(), *site.getsitepackages([sys.base_prefix, sys.base_exec_prefix])]
    sources = marshal.loads(sys.stdin.buffer.read())
    facts = {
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
    }
    sys.stdout.buffer.write(marshal.dumps(facts, 2))


main()
