"""How the values of a domain are written in JSON: whether they can be, their schema, and reading one."""

from __future__ import annotations

from domains import loaded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from domains import Domain

_SCALARS = {"int": ("integer", int), "float": ("number", float), "str": ("string", str)}
_ARRAYS = {"list": list, "vartuple": tuple, "set": set, "frozenset": frozenset}
_RECORDS = ("typeddict", "record", "namedtuple", "arguments")
_FORMS = (*_SCALARS, *_ARRAYS, *_RECORDS, "tuple", "dict", "union", "literal")
_INFINITY = float("inf")
MAX_ALTERNATIVES_NAMED = 20


class Misfit(Exception):
    """Says where a value leaves its domain and what was wanted there. It never quotes a value or a key."""

    def __init__(self, complaint: str) -> None:
        self.complaint, self.path = complaint, ""

    def __str__(self) -> str:
        return f"{self.path.removeprefix('.') or 'the call'} {self.complaint}"


def _is_anything(domain: Domain) -> bool:
    return domain.form == "union" and domain.kind is object


def _spelling(domain: Domain) -> Any:
    """Returns a literal as JSON has it. An enum's member goes by its name."""
    return domain.value.name if isinstance(domain.value, loaded("enum", "Enum")) else domain.value


def _is_key(domain: Domain) -> bool:
    if domain.form == "union":
        return _is_anything(domain) or all(map(_is_key, domain.parts))
    return domain.form == "str" or (domain.form == "literal" and type(domain.value) is str)


def obstacle(domain: Domain) -> str | None:
    """Names something in a domain that JSON has no form for."""
    parts = [domain]
    for part in parts:
        if part.form not in _FORMS:
            return {"built": "an iterator", "code": "an object"}.get(part.form, f"a {part.form} value")
        if part.form == "dict" and not _is_key(part.parts[0]):
            return "a dict whose keys are not strings"
        if part.form == "literal" and isinstance(part.value, loaded("enum", "Flag")):
            return "a flag"
        if part.form == "literal" and type(_spelling(part)) not in (type(None), bool, int, float, str):
            return f"a {type(part.value).__name__} value"
        if not _is_anything(part):
            parts += [each for each in part.parts if each not in parts]
    return None


def _bounds(domain: Domain) -> tuple[Any, Any]:
    low, high = domain.facts.get("min"), domain.facts.get("max")
    return None if low == -_INFINITY else low, None if high == _INFINITY else high


def _patterns(domain: Domain) -> list[str]:
    return [check.__self__.pattern for check in domain.checks if getattr(check, "__name__", "") == "fullmatch"]  # type: ignore[attr-defined]


def _alternatives(domain: Domain) -> list[Domain]:
    parts = list(domain.parts)
    for part in parts:
        if part.form == "union" and not _is_anything(part):
            parts += [each for each in part.parts if each not in parts]
    return [part for part in parts if part.form != "union" or _is_anything(part)]


def _is_boolean(parts: list[Domain]) -> bool:
    return len(parts) == 2 and {part.value for part in parts if type(part.value) is bool} == {False, True}


def schema(domain: Domain, around: tuple[Domain, ...] = ()) -> dict[str, Any]:
    """Where a type holds itself the schema allows anything, and `convert` has the last word."""
    if _is_anything(domain) or domain in around:
        return {}
    form, around = domain.form, (*around, domain)
    if form == "literal":
        return {"type": "null"} if domain.value is None else {"enum": [_spelling(domain)]}
    if form == "union":
        parts = _alternatives(domain)
        if _is_boolean(parts):
            return {"type": "boolean"}
        if all(part.form == "literal" for part in parts):
            return {"enum": list(map(_spelling, parts))}
        return schema(parts[0], around) if len(parts) == 1 else {"anyOf": [schema(part, around) for part in parts]}
    inner = [schema(part, around) for part in domain.parts]
    if form in _RECORDS:
        members = zip(domain.fields, domain.parts, inner, strict=True)
        return {
            "type": "object",
            "properties": {field[0]: each for field, part, each in members if not part.is_empty()},
            "required": [name for name, is_optional, *_ in domain.fields if not is_optional],
            "additionalProperties": False,
        }
    if form == "tuple":
        return {"type": "array", "minItems": len(inner), "maxItems": len(inner)} | (
            {"prefixItems": inner} if inner else {}
        )
    found: dict[str, Any]
    if form == "dict":
        found, unit = {"type": "object", "additionalProperties": inner[1]}, "Properties"
        found["propertyNames"] = inner[0] if inner[0] not in ({}, {"type": "string"}) else None
    elif form in _ARRAYS:
        found, unit = {"type": "array", "items": inner[0], "uniqueItems": "set" in form or None}, "Items"
    else:
        found, unit = {"type": _SCALARS[form][0]}, "Length"
        found["minimum"], found["maximum"] = _bounds(domain)
        found["multipleOf"] = abs(domain.facts.get("step", 0)) or None
        # JSON Schema's regular expressions are another dialect.
        found["description"] = _wanted(domain) if _patterns(domain) else None
    found["min" + unit], found["max" + unit] = domain.facts.get("min_length") or None, domain.facts.get("max_length")
    return {key: item for key, item in found.items() if item is not None}


def _span(low: Any, high: Any) -> str:
    if low is not None and high is not None:
        return f"exactly {low}" if low == high else f"{low} to {high}"
    return f"at least {low}" if low is not None else f"at most {high}" if high is not None else ""


def _wanted(domain: Domain) -> str:
    form = domain.form
    if _is_anything(domain):
        return "a value"
    if form == "literal":
        value = _spelling(domain)
        return "null" if value is None else f'"{value}"' if type(value) is str else str(value).lower()
    if form == "union":
        words = list(dict.fromkeys(map(_wanted, _alternatives(domain))))
        return " or ".join(words[:MAX_ALTERNATIVES_NAMED] + ["the like"] * (len(words) > MAX_ALTERNATIVES_NAMED))
    if form == "tuple":
        return f"an array of exactly {len(domain.parts)} items"
    if form in ("int", "float"):
        text, span = "an integer" if form == "int" else "a number", _span(*_bounds(domain))
        step = domain.facts.get("step")
        return text + (f" of {span}" if span else "") + (f" that is a multiple of {step}" if step else "")
    text, unit = ("a string", "characters") if form == "str" else ("an object", "members")
    if form in _ARRAYS:
        text, unit = "an array", "items"
    if span := _span(domain.facts.get("min_length") or None, domain.facts.get("max_length")):
        text += f" of {span} {unit}"
    return text + "".join(f" that matches the Python regex {pattern} in full" for pattern in _patterns(domain))


def _unlike(domain: Domain) -> Misfit:
    return Misfit(f"must be {_wanted(domain)}")


def _within(step: str | int, domain: Domain, data: Any) -> Any:
    try:
        return convert(domain, data)
    except Misfit as misfit:
        misfit.path = (f"[{step}]" if isinstance(step, int) else step) + misfit.path
        raise


def convert(domain: Domain, data: Any) -> Any:
    """Returns the member of a domain that some JSON stands for, or raises Misfit."""
    value = _shaped(domain, data)
    for check in domain.checks:
        if not check(value):
            # What bounds, lengths and patterns say is in words; a predicate is not.
            is_told = getattr(check, "__module__", None) == "constraints" or _patterns(domain)
            raise _unlike(domain) if is_told else Misfit(f"must be {_wanted(domain)} that meets its type's predicate")
    return value


def _shaped(domain: Domain, data: Any) -> Any:
    form, kind = domain.form, type(data)
    if form in _SCALARS:
        if kind is _SCALARS[form][1]:
            return data
        if form == "float" and kind is int and data.bit_length() < 1024:
            return float(data)
    elif form == "literal":
        if kind is type(_spelling(domain)) and data == _spelling(domain):
            return domain.value
    elif form == "union":
        return data if _is_anything(domain) else _chosen(domain, data)
    elif kind is list and form in _ARRAYS:
        items = [_within(index, domain.parts[0], item) for index, item in enumerate(data)]
        try:
            collection = _ARRAYS[form](items)
        except TypeError:
            raise Misfit("must hold no arrays or objects, as it is a set") from None
        if len(collection) < len(items):
            raise Misfit("must hold no item twice, as it is a set")
        return collection
    elif kind is list and form == "tuple" and len(data) == len(domain.parts):
        return tuple(map(_within, range(len(data)), domain.parts, data))
    elif kind is dict and form == "dict":
        keys, items_domain = domain.parts
        return {_within("[a key]", keys, key): _within("[...]", items_domain, item) for key, item in data.items()}
    elif kind is dict and form in _RECORDS:
        return _record(domain, data)
    raise _unlike(domain)


def _chosen(domain: Domain, data: Any) -> Any:
    deeper = []
    for part in sorted(_alternatives(domain), key=lambda part: part.form == "float"):  # an integer stays one if it may
        try:
            return convert(part, data)
        except Misfit as misfit:
            if misfit.path or not misfit.complaint.startswith("must be "):
                deeper.append(misfit)
    raise deeper[0] if len(deeper) == 1 else _unlike(domain)


def _record(domain: Domain, data: dict[str, Any]) -> Any:
    parts = {field[0]: part for field, part in zip(domain.fields, domain.parts, strict=True) if not part.is_empty()}
    noun = "argument" if domain.form == "arguments" else "member"
    if unknown := [name for name in data if name not in parts]:
        raise Misfit(f"has no {noun} {unknown[0][:40]!r}; it takes {', '.join(parts) or 'none'}")
    for name, is_optional, *_ in domain.fields:
        if not is_optional and name not in data:
            raise Misfit(f"lacks the {noun} {name}, which must be {_wanted(parts[name])}")
    members = {name: _within("." + name, parts[name], item) for name, item in data.items()}
    if domain.form in ("typeddict", "arguments"):
        return members
    try:
        return domain.kind(**members)
    except Exception as error:
        raise Misfit(f"is refused by {domain.kind.__name__} with {type(error).__name__}") from error
