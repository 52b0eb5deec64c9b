"""Imports project modules from the sources that proofmark sent, never from the disk."""

from __future__ import annotations

import _imp
import builtins
import sys
from _frozen_importlib import ModuleSpec
from marshal import dumps, loads

import meter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any


class Sources(dict):  # type: ignore[type-arg]
    """The project's sources by file name: those that were sent, and those of a tree that the worker may read."""

    tree = ""

    def __contains__(self, file: object) -> bool:
        return super().__contains__(file) or bool(self.tree and isinstance(file, str) and file.startswith(self.tree))

    def __missing__(self, file: str) -> bytes:
        with open(file, "rb") as source:
            self[file] = source.read()
        return bytes(self[file])


sources = Sources()

# Instrumented code calls hooks, which need frames of their own; it must never overflow sooner than plain code.
HOOK_FRAMES = 4
# From an operation down to a callee: run_batch, the operation's function for one call, and invoke.
CALL_FRAMES = 3
MAX_SHARED_BYTES = 3_800_000  # what one reply can hold


class Finder:
    """Holds, for each module name: its file, whether it is a package, its source, and its instrumented code."""

    def __init__(self, modules: dict[str, tuple[str, bool, bytes, bytes]]) -> None:
        self.modules = modules
        self.variants: dict[str, bytes] = {}  # by file: a list of code to run in place of its own

    def find_spec(self, name: str, _path: object = None, _target: object = None) -> ModuleSpec | None:
        if name not in self.modules:
            return None
        file, is_package, _, _ = self.modules[name]
        spec = ModuleSpec(name, self, origin=file or None, is_package=is_package)  # type: ignore[arg-type]
        spec.has_location = bool(file)
        return spec

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        file, _, source, code = self.modules[module.__name__]
        vars(module)["__builtins__"] = vars(builtins)
        if file in self.variants:
            for piece in loads(self.variants[file]):
                exec(piece, vars(module))
            return
        exec(loads(code) if code else compile(source, file, "exec", dont_inherit=True), vars(module))

    def get_source(self, name: str) -> str:
        from importlib.util import decode_source

        return decode_source(self.modules[name][2])


_shared: dict[bytes, bytes] = {}  # bytecode, by the hash of its source
_compiled: dict[str, Any] = {}  # by file


def _code_of(file: str) -> Any:
    if shared := _shared.get(_imp.source_hash(0, sources[file])):
        code = loads(shared)
        _imp._fix_co_filename(code, file)  # type: ignore[attr-defined]
        return code
    _compiled[file] = compile(sources[file], file, "exec", dont_inherit=True)
    return _compiled[file]


def share_code(request: dict[str, Any]) -> list[Any]:
    """Leaves out the old text of a changed file, under whatever name a link gives it."""
    from os.path import realpath

    changed = {realpath(sources.tree + name) for name in request["changed"]}
    shared, room = {}, MAX_SHARED_BYTES
    for file, code in _compiled.items():
        if realpath(file) not in changed and (room := room - len(written := dumps(code))) > 0:
            shared[_imp.source_hash(0, sources[file])] = written
    return [shared]


def take_code(request: dict[str, Any]) -> list[Any]:
    _shared.update(request["code"])
    return []


class TreeFinder:
    """Finds a whole project as Python would, and has instrumented code stand in for some of its files."""

    def __init__(self, code: dict[str, bytes], restored: list[list[str]], standard: Any) -> None:
        self.code, self.restored, self.standard = code, restored, standard

    def find_spec(self, name: str, path: object = None, target: object = None) -> Any:
        spec = self.standard.find_spec(name, path, target)
        if spec and (code := self.code.get(spec.origin)):
            spec.loader.get_code = lambda _: loads(code)
        elif spec and spec.origin in sources and spec.origin.endswith(".py"):  # a tree's bytecode is never run
            spec.loader.get_code = lambda _: _code_of(spec.origin)
        if spec and (edits := [edit for file, *edit in self.restored if file == spec.origin]):
            import restoration

            spec.loader.exec_module = lambda module: restoration.run(spec.loader.get_code(name), module, edits)
        return spec


finder = Finder({})


def file_of(item: Any) -> str | None:
    """Returns the project's file that defines a class or a function, if one does."""
    if isinstance(item, type):
        file = getattr(sys.modules.get(item.__module__), "__file__", None)
    else:
        file = getattr(getattr(item, "__code__", None), "co_filename", None)
    return file if file in sources else None


def _leave(code: object = None) -> None:
    raise SystemExit(code)


def prepare(request: dict[str, Any]) -> None:
    """Sets up what a script would find, without running anything from site-packages."""
    sys.path += [*request.get("roots", ()), *request["packages"]]
    if tree := request.get("tree"):
        sources.tree = tree
        sys.meta_path.insert(
            len(sys.meta_path) - 1, TreeFinder(request["instrumented"], request["restored"], sys.meta_path[-1])
        )
    if request["prefix"]:
        sys.prefix = sys.exec_prefix = request["prefix"]
    vars(builtins).update(exit=_leave, quit=_leave)
    sources.update({file: source for file, _, source, _ in request["modules"].values()})
    finder.modules = request["modules"]
    sys.meta_path.insert(len(sys.meta_path) - 1, finder)
    meter.install(request["sites"], request.get("last_line", 0))
    # This function's frame stands in for the one of the script that would make the call.
    meter.allow_usual_frames(CALL_FRAMES - 2 + (HOOK_FRAMES if request["sites"] else 0))


def load(name: str) -> ModuleType:
    __import__(name, None, None, ["__name__"])
    meter.forget_reached()
    meter.forget_ran()
    return sys.modules[name]


def unload() -> None:
    for name in finder.modules:
        sys.modules.pop(name, None)


def replace(file: str, code: bytes, sites: int) -> None:
    """Has every project module loaded anew, one of them from other code."""
    finder.variants = {file: code}
    unload()
    meter.unreached[:] = b"\1" * sites


def position(code: Any, instruction: int) -> tuple[str, int, int, int]:
    """Returns the file, the line, and the offsets in UTF-8 of an instruction's span if it is on one line."""
    for index, (line, end_line, start, end) in enumerate(code.co_positions()):
        if index == instruction // 2 and line:
            return code.co_filename, line, *((start, end) if line == end_line and end else (0, 0))
    return code.co_filename, code.co_firstlineno, 0, 0
