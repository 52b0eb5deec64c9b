"""Runs the code under test. It is told what to call, and never what to expect."""

from __future__ import annotations

import sys
from marshal import dumps

import calls
import failures
import meter
import revival
import snapshot
import values
from calls import Batch, invoke

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

    from calls import Outcome

MAX_MEMBERS = 1000
MAX_CONSTANT_BYTES = 4000
MUTANT_IMPORT_STEPS = 20_000_000
RELOAD_STEPS = 500_000
FIRST_ARC = 1 << 24  # past every branch


class Candidate:
    module: Any = None
    load_request: dict[str, Any]
    sequences: dict[str, str] = {}  # noqa: RUF012  # for each subject that takes scripts, the class that they observe


_arcs: dict[tuple[str, int, int], int] = {}


def _line_of(function: Any) -> int:
    for _ in range(20):
        function = getattr(function, "__wrapped__", function)
    code = getattr(function, "__code__", None)
    return int(code.co_firstlineno) if code and code.co_filename == Candidate.module.__file__ else 0


def _provide_class(name: str, statements: list[str]) -> str | None:
    """Returns the statement that makes a class of the spec known: none if the candidate has its own."""
    own = getattr(Candidate.module, name, None)
    if (isinstance(own, type) or name in Candidate.sequences) and not values.Mode.exact:
        revival.classes[name] = own
        return ""
    for statement in statements:
        scope: dict[str, Any] = {"__name__": "__main__"}
        try:
            exec(statement, scope)
        except ImportError:
            continue
        revival.classes[name] = scope[name]
        return statement
    return None


def _members(names: dict[str, Any]) -> dict[str, tuple[str, Any]]:
    """Describes, for the laws, all that a module holds besides functions."""
    found: dict[str, tuple[str, Any]] = {}
    for name, item in list(names.items())[:MAX_MEMBERS]:
        if name.startswith("__") or type(item) is type(sys) or (callable(item) and not isinstance(item, type)):
            continue
        if not isinstance(item, type):
            found[name] = _constant(item) if name.isupper() else ("variable", None)
        elif issubclass(item, BaseException):
            found[name] = "exception", failures.lineage(item)
        else:
            is_data = any(hasattr(item, mark) for mark in ("__dataclass_fields__", "_fields", "__members__"))
            found[name] = "data class" if is_data else "class", None
    return found


def _constant(item: Any) -> tuple[str, Any]:
    try:
        hash(item)  # a call might change what is not hashable
        flat = values.inert(item, drains=False)
        encoded = dumps(flat, 2)
    except (Exception, values.TooLarge):
        return "variable", None
    return (
        ("variable", None)
        if len(encoded) > MAX_CONSTANT_BYTES or values.holds_iterator(encoded)
        else ("constant", flat)
    )


def load(request: dict[str, Any]) -> list[Any]:
    snapshot.prepare(request)
    Candidate.load_request, Candidate.sequences = request, request.get("sequences", {})
    if request.get("tree"):
        import instances

        values.Mode.exact, instances.Reading.changed = True, frozenset(request["changed"])
    return _import(request)


def become(request: dict[str, Any]) -> list[Any]:
    """Loads a mutant in the candidate's place."""
    snapshot.replace(request["file"], request["code"], request["sites"])
    return _import_again(MUTANT_IMPORT_STEPS)


def reload(_request: dict[str, Any]) -> list[Any]:
    """Has the candidate forget its calls, so that the next runs the lines that it would in a new worker."""
    snapshot.unload()
    return _import_again(RELOAD_STEPS)


def _import_again(steps: int) -> list[Any]:
    meter.fuel[0] = steps
    try:
        return _import(Candidate.load_request)
    finally:
        meter.fuel[0] = meter.UNLIMITED


def _import(request: dict[str, Any]) -> list[Any]:
    try:
        module = Candidate.module = snapshot.load(request["entry"])
        found = {name: getattr(module, name) for name in request["functions"] if hasattr(module, name)}
    except BaseException as error:
        if (
            values.Mode.exact
            and isinstance(error, ModuleNotFoundError)
            and f"{request['entry']}.".startswith(f"{error.name}.")
        ):
            return [{"functions": {}}]  # the module is gone, and so are its names
        return [{"error": failures.describe(error, in_detail=True)}]
    names = vars(module)
    if Candidate.sequences:
        import module_state

        module_state.keep(item for name, item in found.items() if Candidate.sequences.get(name) == module_state.MARK)
    return [
        {
            "functions": {
                name: _line_of(item) if callable(item) or name in Candidate.sequences else None
                for name, item in found.items()
            },
            "classes": {name: _provide_class(name, statements) for name, statements in request["classes"].items()},
            "members": _members(names) if request.get("members") else {},
            "branches": dict(meter.places.get(module.__name__, ())),
            "taken": [
                name
                for name, home in request["standard"].items()
                if (name in revival.classes if values.Mode.exact else name in names)
                and {**names, **revival.classes}[name] is not getattr(sys.modules.get(home), name, ...)
            ],
        }
    ]


def _invoker(name: str, is_watched: bool) -> Callable[[bytes | str], Outcome]:
    if name not in Candidate.sequences:
        return lambda one: invoke(getattr(Candidate.module, name), name, is_watched, one)
    from scripts import Script

    return lambda one: Script(one).run(revival.classes.get(Candidate.sequences[name]), is_watched=is_watched)


def call(request: dict[str, Any]) -> list[Any]:
    """In a tree a call is written to run by itself, after its imports; otherwise, among the candidate's own names."""
    name, is_watched, module = request["function"], request["watch"], Candidate.module
    calls.prepare_scope({} if values.Mode.exact else vars(module), request)
    direct = None if is_watched or name in Candidate.sequences else getattr(module, name, None)
    return calls.run_batch(request, _invoker(name, is_watched), direct)


def locate(request: dict[str, Any]) -> list[Any]:
    """Like `call`, but also finds the line that returned, for the report."""
    name = request["function"]
    places: list[tuple[Any, int]] = []

    def note_return(frame: FrameType, event: str, _result: object) -> None:
        if (
            event == "return"
            and frame.f_code.co_name == name
            and name not in Candidate.sequences
            and frame.f_code.co_filename in snapshot.sources
        ):
            places[:] = [(frame.f_code, frame.f_lasti)]

    def run_one(one: bytes | str) -> Outcome:
        sys.setprofile(note_return)
        try:
            kind, result, details = _invoker(name, False)(one)
        finally:
            sys.setprofile(None)
        return kind, result, {"at": snapshot.position(*places[0])} if places and kind == calls.RETURNED else details

    return calls.run_batch(request, run_one)


def cover(request: dict[str, Any]) -> list[Any]:
    """Like `call`, but reports all the branches that each call takes, and each move from one line to the next."""
    name = request["function"]
    taken: set[int] = set()

    def follow(frame: FrameType, _event: str, _argument: object) -> Any:
        file, last = frame.f_code.co_filename, -frame.f_code.co_firstlineno

        def note(frame: FrameType, event: str, _argument: object) -> Any:
            nonlocal last
            line = 0 if event == "return" else frame.f_lineno
            if line != last:
                taken.add(_arcs.setdefault((file, last, line), FIRST_ARC + len(_arcs)))
            last = line
            return note

        return note if file in snapshot.sources else None

    def run_one(one: bytes | str) -> Outcome:
        meter.unreached[:] = b"\1" * len(meter.unreached)
        taken.clear()
        sys.settrace(follow)
        try:
            return _invoker(name, False)(one)
        finally:
            sys.settrace(None)
            meter.reached.extend(sorted(taken))

    return calls.run_batch(request, run_one)


def trace_lines(request: dict[str, Any]) -> list[Any]:
    """Like `call`, but reports the lines of one file that each call runs, in place of its branches."""
    name, file = request["function"], request["file"]
    lines: set[int] = set()

    def note(frame: FrameType, _event: str, _argument: object) -> Any:
        if frame.f_code.co_filename != file:
            return None
        lines.add(frame.f_lineno or 0)
        return note

    def run_one(one: bytes | str) -> Outcome:
        lines.clear()
        sys.settrace(note)
        try:
            return _invoker(name, False)(one)
        finally:
            sys.settrace(None)
            meter.reached[:] = sorted(lines)

    return calls.run_batch(request, run_one)


def run_statements(request: dict[str, Any]) -> list[Any]:
    """Runs lines as the interactive prompt would, and gives what each printed."""
    from io import StringIO

    if request["afresh"]:
        Batch.scope = dict(vars(Candidate.module))

    def run_one(source: str) -> Outcome:
        output, saved = StringIO(), sys.stdout
        sys.stdout = output
        try:
            exec(compile(source, "<doctest>", "single", dont_inherit=True), Batch.scope)
        except Exception as error:
            from traceback import format_exception_only

            kind, _, details = calls.failed(error)
            lines = [line for line in format_exception_only(error) if not line.startswith("  ")]
            return kind, dumps("".join(lines), 2), details
        finally:
            sys.stdout = saved
        return calls.RETURNED, dumps(output.getvalue(), 2), None

    return calls.run_batch(request, run_one)


OPERATIONS = {
    "load": load,
    "take_code": snapshot.take_code,
    "become": become,
    "reload": reload,
    "call": call,
    "cover": cover,
    "lines": trace_lines,
    "locate": locate,
    "statements": run_statements,
}
