"""Turns type annotations into domains."""

from __future__ import annotations

import sys

import constraints
import expressions
import revival
import snapshot
import syntax
from domains import Domain, code, literal, loaded
from signatures import Signature, SpecFault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Scope = dict[str, Any]

# What an unconstrained type variable stands for: in one call it is always the same.
TYPE_VARIABLE_INSTANCES = (int, str)
MAX_FLAGS = 8
REST_LENGTHS = (0, 1, 2, 3, 4, 7)  # of the `*args` that are generated
KEYWORDS = ("a", "b", "key")  # that `**kwargs` get, besides the strings that the function uses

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

    is_loose = False  # some types are only guessed, so inputs may be of types that the code was never meant for

    def __init__(self, instance: int = 0) -> None:
        self.owner: Any = None  # the class that `Self` stands for
        self.function: Any = None  # whose parameters are being read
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
        if _is_special(annotation, "Self") and self.owner:
            return self.read(self.owner, scope, hashable=hashable)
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
            parts = self.alternatives(args or (), scope, hashable)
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

    def alternatives(self, annotations: tuple[Any, ...], scope: Scope, hashable: bool) -> list[Domain]:
        return [self.read(part, scope, hashable=hashable) for part in annotations]

    def read_or_nothing(self, annotation: Any, scope: Scope) -> Domain | None:
        try:
            return self.read(annotation, scope)
        except SpecFault:
            return None

    def read_or_anything(self, annotation: Any, scope: Scope) -> Domain:
        return self.read_or_nothing(annotation, scope) or code("object()")

    def heirs(self, made: Domain) -> list[Domain]:
        """Returns the same calls of a class on a subclass of it, if those are to be tried too."""
        return []

    def strangers(self) -> list[Domain]:
        """Returns values of other types to test an instance for equality with, if those are to be tried too."""
        return []

    def provenance(self) -> str:
        """Says, for a scope, where types came from besides annotations."""
        return ""

    def column_names(self) -> list[str]:
        """Returns the strings that the function uses as keys or passes on, the keys first."""
        return syntax.labels(self.function)

    def _recursive(self, key: Any, read: Any) -> Domain:
        key = (key, *map(id, self._bindings.values()))
        if key not in self._open:
            self._open[key] = Domain("union")
            try:
                self._open[key].parts.append(read())
            except SpecFault:
                del self._open[key]
                raise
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

    def built(self, helper: Any) -> Domain:
        """The results of a helper, whose own annotations are generated."""
        built = Domain("built", self.arguments(Signature(helper), rest=2))
        built.facts["name"] = str(len(revival.helpers))
        revival.helpers.append(helper)
        return built

    def _built(self, helper: Any, base: Any, scope: Scope) -> Domain:
        built = self.built(helper)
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
        if not snapshot.file_of(origin) and not _is_special_instance(origin, "TypeVar"):
            import constructions

            if found := constructions.library_class(self, origin, args, scope):
                return found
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
        elif isinstance(origin, type) and snapshot.file_of(origin):
            import constructions

            return constructions.instances(self, origin, scope)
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

    def fields(self, kind: Any, scope: Scope) -> Domain:
        """Returns the arguments of a dataclass's constructor."""
        domain, missing = Domain("arguments"), loaded("dataclasses", "MISSING")
        for name, annotation, _ in _dataclass_members(kind, scope):
            field = kind.__dataclass_fields__[name]
            is_optional = field.default is not missing or field.default_factory is not missing
            part = self.read_or_nothing(annotation, scope) if is_optional else self.read(annotation, scope)
            domain.fields.append((name, is_optional, True, False))
            domain.parts.append(part or Domain("union"))
        return domain

    def guarded(self, text: str, arguments: Domain, kind: Any = None) -> Domain:
        """Returns the results of a call, which is refused where its arguments stray from their annotations."""
        if any(part.is_approximate for part in arguments.reachable()):
            expressions.guards[text] = arguments.admits
        return code(text, arguments, kind)

    def calls(
        self, text: str, signature: Signature, *, skip: int, kind: Any = None, scope: Scope | None = None
    ) -> Domain:
        """Returns the results of calling something with a signature, less the first parameters."""
        spellings = [
            self.arguments(signature, skip=skip, rest=rest, scope=scope) for rest in self.rest_lengths(signature)
        ]
        if len(spellings) == 1:
            return self.guarded(text, spellings[0], kind)
        return Domain("union", *[code(text, each, kind) for each in spellings])

    def rest_lengths(self, signature: Signature) -> tuple[int, ...]:
        return REST_LENGTHS if signature.rest else (0,)

    def keyword_names(self, signature: Signature) -> list[str]:
        used = [name for name in syntax.labels(signature.function) if name.isidentifier()]
        return [name for name in dict.fromkeys([*used[:4], *KEYWORDS]) if name not in signature.names][:5]

    def parameter(self, signature: Signature, name: str, scope: Scope) -> Domain | None:
        """Returns None if nothing says what a parameter takes. Any other name is a keyword for `**kwargs`."""
        annotations = signature.function.__annotations__
        name = name if name in signature.bound_names else signature.keywords or name
        return self.read(annotations[name], scope) if name in annotations else None

    def arguments(self, signature: Signature, *, skip: int = 0, rest: int = 0, scope: Scope | None = None) -> Domain:
        """`rest` is how many values any `*args` gets. `scope` is for a constructor that a library wrote."""
        function = signature.function
        domain = Domain("arguments")
        scope = scope if scope and not snapshot.file_of(function) else scope_of(function)
        parameters = [
            (name, name in signature.defaults, index >= signature.positional, index < signature.positional_only)
            for index, name in enumerate(signature.names)
        ]
        if signature.rest:
            parameters[signature.positional : signature.positional] = [(signature.rest, False, False, True)] * rest
        if signature.keywords:
            parameters += [(name, True, True, False) for name in self.keyword_names(signature)]
        domain.is_sampled = signature.is_variadic
        outer, self.function = self.function, function
        for name, optional, keyword_only, positional_only in parameters[skip:]:
            part = self.parameter(signature, name, scope)
            if part is None and not optional:
                raise self.unknown(signature, name)
            domain.fields.append((name, optional, keyword_only, positional_only))
            domain.parts.append(part or Domain("union"))  # which has no values, and so is always left out
        self.function = outer
        return domain

    def unknown(self, signature: Signature, name: str) -> SpecFault:
        return SpecFault(
            f"the parameter {name} of {signature.function.__qualname__.rpartition('<locals>.')[2]} has no annotation",
            "annotate it with the type of its inputs",
            signature.function,
        )


def scope_of(function: Any) -> Scope:
    parameters = {parameter.__name__: parameter for parameter in getattr(function, "__type_params__", ())}
    return {**function.__globals__, **parameters} if parameters else function.__globals__


def _evaluate(text: str, scope: Scope) -> Any:
    try:
        try:
            return eval(text, scope)
        except NameError:
            return eval(text, syntax.imported_for_typing(scope))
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


def resolved(annotation: Any, scope: Scope) -> Any:
    text = getattr(annotation, "__forward_arg__", annotation)
    return _evaluate(text, scope) if isinstance(text, str) else annotation


def _typed_dict_members(origin: Any, scope: Scope) -> list[tuple[str, Any, bool]]:
    members = []
    for name, annotation in origin.__annotations__.items():
        # Python misreads Required and NotRequired when annotations are strings.
        marker = getattr(resolved(annotation, scope), "__origin__", None)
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
            members.append((field.name, resolved(field.type, scope).type if is_init_only else field.type, False))
    return members


def read_arguments(signature: Signature, first: Reader, *, skip: int = 0) -> list[Domain]:
    """Returns the domain of a call's arguments, once for each choice of type variables and length of `*args`."""
    found = []
    for rest in first.rest_lengths(signature):
        found.append(first.arguments(signature, skip=skip, rest=rest))
        found += [
            type(first)(instance).arguments(signature, skip=skip, rest=rest) for instance in range(1, first.instances)
        ]
    return found
