"""Describes a typed function as a tool: its docstring as text, its parameters as a JSON schema."""

import contextlib
import enum
import inspect
import json
import re
import types
import typing
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

_SCALARS = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    types.NoneType: "null",
}
# The attributes by which annotated_types and pydantic state limits.
_LIMITS = {
    "ge": "minimum",
    "gt": "exclusiveMinimum",
    "le": "maximum",
    "lt": "exclusiveMaximum",
    "multiple_of": "multipleOf",
    "pattern": "pattern",
    "description": "description",
}
_SIZES = {"string": "Length", "array": "Items", "object": "Properties"}
_SECTION = re.compile(r"^(?:(?:Args|Arguments|Parameters|Returns|Raises):$|:\w+[ :])", re.M)


def _one_of(values: Sequence[Any]) -> dict[str, Any]:
    kinds = {_SCALARS[type(value)] for value in values}
    return ({"type": kinds.pop()} if len(kinds) == 1 else {}) | {"enum": list(values)}


def _record(hint: Any, outer: tuple[Any, ...]) -> dict[str, Any]:
    hints = typing.get_type_hints(hint, include_extras=True)
    # Under postponed annotations, __required_keys__ overlooks these two wrappers.
    wrapped = {typing.Required: True, typing.NotRequired: False}
    return {
        "type": "object",
        "properties": {name: _schema(item, (*outer, hint)) for name, item in hints.items()},
        "required": [
            name
            for name, item in hints.items()
            if wrapped.get(typing.get_origin(item), name in hint.__required_keys__)
        ],
        "additionalProperties": False,
    }


def _annotate(schema: dict[str, Any], notes: Iterable[Any]) -> dict[str, Any]:
    """Adds the description and the limits of `Annotated`, such as `Field(ge=1)`."""
    kinds = {branch.get("type") for branch in schema.get("anyOf", [schema])}
    keywords = [*_LIMITS.items()] + [
        (f"{end}_length", end + size)
        for kind, size in _SIZES.items()
        for end in ("min", "max")
        if kinds & {kind, None}
    ]
    for note in notes:
        if isinstance(note, str):
            schema.setdefault("description", note)
        for attribute, keyword in keywords:
            if (value := getattr(note, attribute, None)) is not None:
                schema[keyword] = getattr(value, "pattern", value)
        _annotate(schema, getattr(note, "metadata", ()))
    return schema


def _schema(hint: Any, outer: tuple[Any, ...] = ()) -> dict[str, Any]:
    origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
    if origin is typing.Annotated:
        return _annotate(_schema(arguments[0], outer), arguments[1:])
    if origin in (typing.Required, typing.NotRequired):
        return _schema(arguments[0], outer)
    if origin is typing.Literal:
        return _one_of(arguments)
    if origin in (typing.Union, types.UnionType):
        return {"anyOf": [_schema(argument, outer) for argument in arguments]}
    if origin in (list, Sequence):
        return {"type": "array", "items": _schema(arguments[0], outer) if arguments else {}}
    if origin in (dict, Mapping) and (not arguments or arguments[0] is str):
        values = _schema(arguments[1], outer) if arguments else True
        return {"type": "object", "additionalProperties": values}
    if typing.is_typeddict(hint) and hint not in outer:
        return _record(hint, outer)
    if isinstance(hint, enum.EnumType):
        return _one_of([member.value for member in typing.cast(Any, hint)])
    return {} if hint is Any else {"type": _SCALARS[hint]}


def _find_note(details: str, name: str) -> str | None:
    """What a docstring in Google's or Sphinx's style says of a parameter."""
    start = rf"^( *)(?::param (?:\S+ )?)?{name}(?: \(.*?\))?:"
    found = re.search(rf"{start}(.*(?:\n\1 +\S.*)*)", details, re.M)
    return " ".join(found[2].split()) if found else None


def describe(function: Callable[..., Any]) -> dict[str, Any]:
    """Gives the name, the description and the parameters."""
    if hasattr(function, "model_json_schema"):
        schema = dict(function.model_json_schema())
        summary = schema.pop("description", "")
        return {"name": function.__name__, "description": summary, "parameters": schema}

    name, doc = function.__name__, inspect.getdoc(function) or ""
    summary = _SECTION.split(doc)[0]
    hints = typing.get_type_hints(function, include_extras=True)
    properties, required = {}, []

    for key, parameter in inspect.signature(function).parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise TypeError(f"The parameter {key!r} of {name}() cannot be passed by its name")
        try:
            properties[key] = _schema(hints[key])
        except KeyError:
            raise TypeError(
                f"The parameter {key!r} of {name}() needs an annotation of types that JSON has"
            ) from None

        if note := _find_note(doc[len(summary) :], key):
            properties[key].setdefault("description", note)
        if parameter.default is parameter.empty:
            required.append(key)
        else:
            with contextlib.suppress(TypeError, ValueError):
                default = json.dumps(parameter.default, allow_nan=False)
                properties[key]["default"] = json.loads(default)

    parameters = {"type": "object", "properties": properties, "required": required}
    return {"name": name, "description": summary.strip(), "parameters": parameters}
