"""Turns type annotations into domains."""

from __future__ import annotations

import sys

import constraints
import revival
import syntax
from domains import Domain, literal, loaded
from signatures import Signature, SpecFault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Scope = dict[str, Any]

# What an unconstrained type variable stands for: in one call it is always the same.
TYPE_VARIABLE_INSTANCES = (int, str)
MAX_FLAGS = 8
REST_LENGTHS = (0, 1, 2, 3, 4, 7)  # of the `*args` that are generated

_SCALARS = {int: "int", float: "float", str: "str", bytes: "bytes"}
_STANDARD = {
    ("decimal", "Decimal"): "decimal",
    ("fractions", "Fraction"): "fraction",
    ("datetime", "date"): "date",
    ("datetime", "datetime"): "datetime",
    ("datetime", "timedelta"): "timedelta",
}
_CONTAINERS = {
    **dict.fromkeys(
        ["list", "Sequence", "MutableSequence", "Iterable", "Collection", "Container", "Reversible"], "list"
    ),
    **dict.fromkeys(["set", "Set", "MutableSet"], "set"),
    **dict.fromkeys(["dict", "Mapping", "MutableMapping"], "dict"),
    "frozenset": "frozenset",
    "tuple": "tuple",
}


def _is_special(annotation: Any, *names: str) -> bool:
    return any(annotation is loaded(home, name) for home in ("typing", "typing_extensions") for name in names)


def _is_special_instance(annotation: Any, name: str) -> bool:
    """Goes by the class's name, since `def f[T]` and `type X = ...` need no import of typing."""
    kind = type(annotation)
    return kind.__name__ == name and kind.__module__ in ("typing", "typing_extensions")


def _spell(annotation: Any) -> str:
    return annotation.__name__ if isinstance(annotation, type) else repr(annotation).replace("typing.", "")


class Reader:
    """Reads the annotations of one signature, with each type variable standing for its `instance`th type."""

    def __init__(self, instance: int = 0) -> None:
        self.instance = instance
        self.instances = 1  # how many there are to choose from, once read
        self._bindings: dict[Any, Domain] = {}
        self._open: dict[Any, Domain] = {}

    def read(self, annotation: Any, scope: Scope, *, hashable: bool = False) -> Domain:
        if isinstance(annotation, str) or hasattr(annotation, "__forward_arg__"):
            text = getattr(annotation, "__forward_arg__", annotation)
            return self._recursive(
                (text, id(scope), hashable), lambda: self.read(_evaluate(text, scope), scope, hashable=hashable)
            )
        if annotation is None or annotation is type(None):
            return literal(None)
        if (
            annotation is object
            or _is_special(annotation, "Any", "Hashable")
            or annotation is loaded("collections.abc", "Hashable")
        ):
            return self._anything(hashable=hashable or "Hashable" in repr(annotation))
        if _is_special(annotation, "LiteralString"):
            return Domain("str")
        if _is_special_instance(annotation, "TypeVar"):
            return self._variable(annotation, scope)
        if hasattr(annotation, "__supertype__"):
            return self.read(annotation.__supertype__, scope, hashable=hashable)
        if hasattr(annotation, "__metadata__"):
            return self._annotated(annotation, scope, hashable)
        origin, args = getattr(annotation, "__origin__", annotation), getattr(annotation, "__args__", None)
        if _is_special(origin, "Literal"):
            return Domain("union", *map(self._constant, args or ()))
        if _is_special(origin, "Union") or type(annotation) is type(int | str):
            parts = [self.read(part, scope, hashable=hashable) for part in args or ()]
            return Domain("union", *sorted(parts, key=lambda part: part.form != "literal"))
        if _is_special(origin, "Required", "NotRequired", "ReadOnly", "Final") and args:
            return self.read(args[0], scope, hashable=hashable)
        if (
            getattr(origin, "__module__", "") in ("builtins", "collections.abc")
            and getattr(origin, "__name__", "") in _CONTAINERS
        ):
            return self._container(origin, None if annotation is loaded("typing", "Tuple") else args, scope, hashable)
        if origin is loaded("collections.abc", "Iterator"):
            return self._iterator(origin, self.read(args[0] if args else object, scope))
        return self._named(origin, args or (), scope, hashable)

    def _recursive(self, key: Any, read: Any) -> Domain:
        key = (key, *map(id, self._bindings.values()))
        if key not in self._open:
            self._open[key] = Domain("union")
            self._open[key].parts.append(read())
        found = self._open[key]
        return found.parts[0] if found.parts else found

    def _constant(self, value: Any) -> Domain:
        if isinstance(value, loaded("enum", "Enum")):
            revival.classes[type(value).__name__] = type(value)
        return literal(value)

    def _anything(self, *, hashable: bool) -> Domain:
        key = ("Any", hashable)
        if key not in self._open:
            anything = self._open[key] = Domain("union", kind=object)
            anything.parts += [
                Domain("int"),
                Domain("str"),
                literal(None),
                _booleans(),
                Domain("float"),
                Domain("bytes"),
            ]
            anything.parts.append(Domain("vartuple", anything))
            if not hashable:
                keys = self._anything(hashable=True)
                anything.parts += [Domain("list", anything), Domain("dict", keys, anything), Domain("set", keys)]
        return self._open[key]

    def _variable(self, variable: Any, scope: Scope) -> Domain:
        if variable in self._bindings:
            return self._bindings[variable]
        options = variable.__constraints__ or TYPE_VARIABLE_INSTANCES
        # A protocol as the bound, such as "comparable", is met by the usual instances or by nothing that we make.
        if variable.__bound__ is not None and not getattr(variable.__bound__, "_is_protocol", False):
            return self.read(variable.__bound__, scope, hashable=True)
        self.instances = max(self.instances, len(options))
        return self.read(options[self.instance % len(options)], scope)

    def _annotated(self, annotation: Any, scope: Scope, hashable: bool) -> Domain:
        marks = constraints.flatten(annotation.__metadata__)
        helpers = [mark.helper for mark in marks if isinstance(mark, constraints.Built)]
        if not helpers:
            return constraints.apply(self.read(annotation.__origin__, scope, hashable=hashable), marks)
        return constraints.apply(
            self._recursive((helpers[-1],), lambda: self._built(helpers[-1], annotation.__origin__, scope)), marks
        )

    def _built(self, helper: Any, base: Any, scope: Scope) -> Domain:
        built = Domain("built", self.arguments(Signature(helper), rest=2))
        built.facts["name"] = str(len(revival.helpers))
        revival.helpers.append(helper)
        try:
            built.base = self.read(base, scope)
        except SpecFault:
            built.base = None
        return built

    def _iterator(self, origin: Any, item: Domain) -> Domain:
        """An iterator is built from a list."""
        arguments = Domain("arguments", Domain("list", item))
        arguments.fields.append(("items", False, False, True))
        built = Domain("built", arguments)
        built.facts["name"], built.base = str(len(revival.helpers)), Domain("list", item, kind=origin)
        built.is_sampled = True
        revival.helpers.append(iter)
        return built

    def _container(self, origin: Any, args: tuple[Any, ...] | None, scope: Scope, hashable: bool) -> Domain:
        form = _CONTAINERS[origin.__name__]
        if form == "tuple" and args is not None and args[-1:] != (...,):
            return Domain("tuple", *[self.read(part, scope, hashable=hashable) for part in args])
        if hashable and form in ("list", "set") and origin.__module__ != "builtins":
            form = "tuple" if form == "list" else "frozenset"
        first, second = (*(args or ()), object, object)[:2]
        parts = [self.read(first, scope, hashable=form not in ("list", "tuple") or hashable)]
        if form == "dict":
            parts.append(self.read(second, scope))
        domain = Domain("vartuple" if form == "tuple" else form, *parts, kind=origin)
        domain.is_sampled = origin.__module__ != "builtins"
        return domain

    def _named(self, origin: Any, args: tuple[Any, ...], scope: Scope, hashable: bool) -> Domain:
        if origin is bool:
            return _booleans()
        if isinstance(origin, type) and origin in _SCALARS:
            return Domain(_SCALARS[origin])
        for (module, name), form in _STANDARD.items():
            if origin is loaded(module, name):
                return Domain(form, kind=origin)
        parameters = getattr(origin, "__type_params__", ()) or getattr(origin, "__parameters__", ())
        bindings = dict(zip(parameters, [self.read(arg, scope) for arg in args] if parameters else [], strict=False))
        home = {**vars(sys.modules.get(getattr(origin, "__module__", ""), sys)), **{p.__name__: p for p in parameters}}
        outer, self._bindings = self._bindings, bindings
        try:
            return self._recursive((id(origin), hashable), lambda: self._class(origin, home, hashable))
        finally:
            self._bindings = outer

    def _class(self, origin: Any, scope: Scope, hashable: bool) -> Domain:
        if _is_special_instance(origin, "TypeAliasType"):
            return self.read(origin.__value__, scope, hashable=hashable)
        if isinstance(origin, type) and issubclass(origin, loaded("enum", "Enum")):
            return Domain("union", *map(self._constant, _members(origin)))
        if isinstance(origin, type) and hasattr(origin, "__required_keys__"):
            domain, members = Domain("typeddict"), _typed_dict_members(origin, scope)
        elif hasattr(origin, "__dataclass_fields__"):
            domain, members = Domain("record", kind=origin), _dataclass_members(origin, scope)
        elif isinstance(origin, type) and issubclass(origin, tuple) and hasattr(origin, "_fields"):
            annotations = next((base.__annotations__ for base in origin.__mro__ if "_fields" in vars(base)), {})
            domain, members = (
                Domain("namedtuple", kind=origin),
                [(name, annotations.get(name, object), False) for name in origin._fields],
            )
        else:
            raise SpecFault(
                f"values of the type {_spell(origin)} cannot be generated",
                "use a type that docs/specs.md lists; to pass anything else, check a function that makes it from those",
            )
        if domain.form != "typeddict":
            revival.classes[origin.__name__] = origin
        domain.facts["name"] = origin.__name__
        for name, annotation, optional in members:
            domain.fields.append((name, optional, False, False))
            domain.parts.append(self.read(annotation, scope, hashable=hashable))
        return domain

    def arguments(self, signature: Signature, *, skip: int = 0, rest: int = 0) -> Domain:
        """`rest` is how many values any `*args` gets."""
        function = signature.function
        if signature.takes_keywords:
            raise SpecFault(
                f"{function.__name__} takes **kwargs, which cannot be generated",
                "name its parameters",
                function,
            )
        domain, scope = Domain("arguments"), scope_of(function)
        parameters = [
            (name, name in signature.defaults, index >= signature.positional, index < signature.positional_only)
            for index, name in enumerate(signature.names)
        ]
        if signature.rest:
            parameters[signature.positional : signature.positional] = [(signature.rest, False, False, True)] * rest
            domain.is_sampled = True
        for name, optional, keyword_only, positional_only in parameters[skip:]:
            if name not in function.__annotations__ and not optional:
                raise SpecFault(
                    f"the parameter {name} of {function.__name__} has no annotation",
                    "annotate it with the type of its inputs",
                    function,
                )
            domain.fields.append((name, optional, keyword_only, positional_only))
            # With no annotation it has no values, and so is always left out.
            is_annotated = name in function.__annotations__
            domain.parts.append(self.read(function.__annotations__[name], scope) if is_annotated else Domain("union"))
        return domain


def scope_of(function: Any) -> Scope:
    parameters = {parameter.__name__: parameter for parameter in getattr(function, "__type_params__", ())}
    return {**function.__globals__, **parameters} if parameters else function.__globals__


def _evaluate(text: str, scope: Scope) -> Any:
    try:
        try:
            return eval(text, scope)
        except NameError:
            return eval(text, {**syntax.imported_for_typing(scope.get("__file__")), **scope})
    except Exception as error:
        raise SpecFault(
            f"the annotation {text} cannot be evaluated ({error})", "import or define what it names"
        ) from error


def _booleans() -> Domain:
    return Domain("union", literal(False), literal(True))


def _members(enum: Any) -> list[Any]:
    members = list(enum)
    if issubclass(enum, loaded("enum", "Flag")):
        if len(members) > MAX_FLAGS:
            raise SpecFault(f"{enum.__name__} has more than {MAX_FLAGS} flags", "use Built(helper) to combine them")
        combinations = [enum(0)]
        for member in members:
            combinations += [other | member for other in combinations]
        return combinations
    return members


def _resolved(annotation: Any, scope: Scope) -> Any:
    text = getattr(annotation, "__forward_arg__", annotation)
    return _evaluate(text, scope) if isinstance(text, str) else annotation


def _typed_dict_members(origin: Any, scope: Scope) -> list[tuple[str, Any, bool]]:
    members = []
    for name, annotation in origin.__annotations__.items():
        # Python misreads Required and NotRequired when annotations are strings.
        marker = getattr(_resolved(annotation, scope), "__origin__", None)
        optional = _is_special(marker, "NotRequired") or not (
            name in origin.__required_keys__ or _is_special(marker, "Required")
        )
        members.append((name, annotation, optional))
    return members


def _dataclass_members(origin: Any, scope: Scope) -> list[tuple[str, Any, bool]]:
    members = []
    for field in origin.__dataclass_fields__.values():
        if field.init and field._field_type.name != "_FIELD_CLASSVAR":
            is_init_only = field._field_type.name == "_FIELD_INITVAR"
            members.append((field.name, _resolved(field.type, scope).type if is_init_only else field.type, False))
    return members


def read_arguments(signature: Signature, *, skip: int = 0) -> list[Domain]:
    """Returns the domain of a call's arguments, once for each choice of type variables and length of `*args`."""
    found = []
    for rest in REST_LENGTHS if signature.rest else (0,):
        first = Reader()
        found.append(first.arguments(signature, skip=skip, rest=rest))
        found += [Reader(instance).arguments(signature, skip=skip, rest=rest) for instance in range(1, first.instances)]
    return found
