"""Runs the spec: says which inputs are in the domain, what is expected of them, and whether a result will do."""

from __future__ import annotations

import sys
from marshal import loads

import calls
import expressions
import failures
import proofmark
import revival
import snapshot
import syntax
from calls import FAULT, NOTHING, RETURNED
from domains import loaded
from signatures import Signature, SpecFault
from subjects import Skipped, Subject

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

    from calls import Outcome
    from laws import Law

GENEROUS_STEPS = 1 << 50
GENEROUS_STACK = 3  # times the usual

subjects: dict[str, Any] = {}  # each a Subject, or a Sequence
laws: dict[int, Law] = {}


def _public_functions(module: ModuleType) -> list[proofmark.Statement]:
    listed = getattr(module, "__all__", None)
    found = []
    for name in vars(module) if listed is None else listed:
        item = getattr(module, name)
        is_own = getattr(item, "__module__", None) == module.__name__ and not name.startswith("_")
        if (
            callable(item)
            and not isinstance(item, type)
            and (listed is not None or (is_own and hasattr(syntax.unwrap(item), "__code__")))
        ):
            found.append(proofmark.Statement(item, name, {}))
    return found


def _is_bare(function: Any) -> bool:
    function = syntax.unwrap(function)
    code = getattr(function, "__code__", None)
    has_parameters = code and (code.co_argcount or code.co_kwonlyargcount or Signature(function).is_variadic)
    return bool(has_parameters) and not function.__annotations__


def _classes_with_methods(module: ModuleType) -> list[type]:
    listed = getattr(module, "__all__", None)
    public = [
        item
        for name, item in vars(module).items()
        if isinstance(item, type)
        and (name in listed if listed is not None else item.__module__ == module.__name__ and not name.startswith("_"))
        and not issubclass(item, BaseException)
        and item.__name__ == name
    ]
    if not public:
        return []
    import stand_ins

    is_concrete = [
        not getattr(kind, "__abstractmethods__", None) and not getattr(kind, "_is_protocol", False) for kind in public
    ]
    return [
        kind for kind, is_made in zip(public, is_concrete, strict=True) if is_made and stand_ins.has_behaviour(kind)
    ]


def _add_sequence(name: str, item: Any, observed: type, options: dict[str, Any]) -> dict[str, Any]:
    from annotations_reader import Reader
    from sequences import Sequence

    sequence = subjects[name] = Sequence(name, item, observed, options, Reader())
    for member, fault in sequence.steps.unused.items() if sequence.steps and sequence.is_class else ():
        if member != "__init__":  # a method that is left out could be as wrong as it likes
            raise fault
    return sequence.describe()


def _observed_class(function: Any, classes: list[type]) -> type | None:
    if not classes:
        return None
    import sequences

    kind = sequences.returned_class(function)
    return kind if kind in classes else None


def described(name: str, function: Any, describe: Callable[[Any], dict[str, Any]], what: Any) -> dict[str, Any]:
    try:
        facts = describe(what)
    except SpecFault as fault:
        facts = {"fault": fault.details}
    except Exception as error:
        facts = {
            "fault": SpecFault(f"its domain cannot be read ({failures.summary(error)})", "mend its annotations").details
        }
    return {"name": name, "at": syntax.location(function), **facts}


def load(request: dict[str, Any]) -> list[Any]:
    """`mode` is "spec", "reference", or "annotations" for a candidate that has only itself to go by."""
    mode = request["mode"]
    snapshot.prepare(request)
    sys.modules["proofmark"] = proofmark
    try:
        module = snapshot.load(request["entry"])
        statements = proofmark.statements if mode == "spec" else _public_functions(module)
    except BaseException as error:
        return [{"error": failures.describe(error, in_detail=True)}]
    for name, item in vars(module).items():  # so that a result of one of these classes is restored as one
        if isinstance(item, type) and (
            hasattr(item, "__dataclass_fields__")
            or hasattr(item, "_fields")
            or hasattr(item, "model_fields")
            or getattr(item, "__members__", None)
        ):
            revival.classes.setdefault(name, item)

    classes = _classes_with_methods(module) if mode == "reference" else []

    def add_class(kind: type) -> dict[str, Any]:
        return _add_sequence(kind.__name__, kind, kind, request["options"])

    def add_subject(statement: proofmark.Statement) -> dict[str, Any]:
        if statement.name in subjects or (
            mode == "spec" and "." in statement.function.__qualname__.rpartition("<locals>.")[2]
        ):
            raise SpecFault(
                f"{statement.name} is specified twice, or inside a class", "give each module-level function one @spec"
            )
        if mode == "annotations" and _is_bare(statement.function):
            raise SpecFault(f"{statement.name} has no annotations", "annotate it")
        if observed := _observed_class(statement.function, classes):
            return _add_sequence(statement.name, statement.function, observed, request["options"])
        subject = subjects[statement.name] = Subject(statement, request["options"], is_oracle=mode != "annotations")
        if request.get("results") and (result := subject.declared_result()):
            return subject.describe() | {"result": result.describe()}
        return subject.describe() | (_return_annotation(subject) if mode == "annotations" else {})

    def add_law(index: int) -> dict[str, Any]:
        from laws import Law

        laws[index] = Law(proofmark.laws[index], subjects)
        return laws[index].describe()

    return [
        {
            "subjects": [
                {**described(each.name, each.function, add_subject, each), "bare": _is_bare(each.function)}
                for each in statements
            ]
            + [described(kind.__name__, kind.__init__, add_class, kind) for kind in classes],  # type: ignore[misc]
            "reference": mode == "reference",
            "laws": [described(law.__name__, law, add_law, index) for index, law in enumerate(proofmark.laws)],
            "classes": _class_statements(module.__name__),
        }
    ]


def _class_statements(spec_module: str) -> dict[str, list[str]]:
    if not revival.classes:
        return {}
    import stand_ins

    return {
        name: expressions.imports.get(name)
        or (stand_ins.statements(kind, spec_module) if isinstance(kind, type) else [])
        for name, kind in revival.classes.items()
        if name in expressions.imports or kind.__name__ == name
    }


def _return_annotation(subject: Subject) -> dict[str, Any]:
    function = subject.signature.function
    node = syntax.definition(function)
    is_generic = len(subject.inputs.declared) > 1 or isinstance(
        function.__annotations__.get("return"), loaded("typing", "TypeVar")
    )
    if subject.result is None or node is None or is_generic or subject.signature.yields:
        return {}
    text = syntax.text(function, node.returns)
    if "Iterable" in text:  # an iterator will do, and has been drained
        return {}
    return {
        "ensures": [{"name": "annotations", "text": f"a result of the type {text}", "at": syntax.location(function)}]
    }


def expect(request: dict[str, Any]) -> list[Any]:
    calls.prepare_scope(revival.classes, request)
    records: list[Any] = subjects[request["function"]].expect_all(request)
    return records


def consult(request: dict[str, Any]) -> list[Any]:
    """Calls the oracle with no questions asked, as for an example."""
    subject = subjects[request["function"]]
    calls.prepare_scope(revival.classes, request)
    function = subject.function
    if request.get("keep"):
        import keeping

        function = keeping.keeping(function)
    return calls.run_batch(request, lambda call: calls.invoke(function, subject.name, False, call))


def recall(_request: dict[str, Any]) -> list[Any]:
    import keeping

    return [keeping.recall()]


def ensure(request: dict[str, Any]) -> list[Any]:
    subject = subjects[request["function"]]
    calls.prepare_scope(revival.classes, request)

    def judge(call: bytes | str, result: bytes, after: bytes | None, traits: bytes | None) -> dict[str, Any]:
        if subject.postconditions:
            return dict(subject.ensure(call, result, after, traits))
        return {"broken": broken} if (broken := _mistyped(subject, result)) else {}

    return _run_predicates(request, lambda item: _settled(judge, item))


def review_example(request: dict[str, Any]) -> list[Any]:
    import examples

    subject = subjects[request["function"]]

    def review(call: bytes | str, index: int) -> None:
        examples.review(subject, call, subject.statement.examples[index])

    return calls.run_batch(request, lambda item: _settled(review, item))


def _settled(ask: Callable[..., dict[str, Any] | None], item: tuple[Any, ...]) -> Outcome:
    try:
        return RETURNED, NOTHING, ask(*item) or None
    except SpecFault as fault:
        return FAULT, NOTHING, dict(fault.details)
    except Skipped as skipped:
        return skipped.outcome


def _run_predicates(request: dict[str, Any], run_one: Callable[[Any], Outcome]) -> list[Any]:
    """Where the limits are generous so is the stack, which tells deep recursion from endless."""
    usual = sys.getrecursionlimit()
    if request["steps"] >= GENEROUS_STEPS:
        sys.setrecursionlimit(usual * GENEROUS_STACK)
    try:
        return calls.run_batch(request, run_one)
    finally:
        sys.setrecursionlimit(usual)


def _mistyped(subject: Subject, result: bytes) -> list[tuple[int, str]]:
    reviver = revival.Reviver(constructs=False)
    revived = reviver.revive(loads(result))
    if subject.result is None or reviver.met_unreadable or subject.result.holds(revived):
        return []
    # To a type checker a bool is an int.
    return [] if isinstance(revived, bool) and subject.result.holds(int(revived)) else [(0, "")]


def check_law(request: dict[str, Any]) -> list[Any]:
    law, on_candidate = laws[request["law"]], request["on_candidate"]
    law.members = request["members"] or {}
    return _run_predicates(request, lambda call: law.check(call, on_candidate=on_candidate))


def serve_as_tool(request: dict[str, Any]) -> list[Any]:
    import interfaces

    subject = subjects[request["function"]]
    return calls.run_batch(request, lambda call: interfaces.answer(request["op"], subject, call))


OPERATIONS = {
    **dict.fromkeys(("interface", "fit", "unmet"), serve_as_tool),
    "load": load,
    "example": review_example,
    "expect": expect,
    "consult": consult,
    "recall": recall,
    "ensure": ensure,
    "law": check_law,
}
