"""GGML.Grammar: schemas as Python has them, and any iterable of choices."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, Protocol, TypeAlias

from ggml_gobject.calls import call_blocking, wrap_call
from ggml_gobject.classes import GGML, extends, introspected

_raw = introspected("Grammar")


class SchemaModel(Protocol):
    """Such as a model class of pydantic."""

    def model_json_schema(self) -> Mapping[str, Any]: ...


Schema: TypeAlias = str | bool | Mapping[str, Any] | SchemaModel


def _as_dict(value: object) -> dict[Any, Any]:
    if not isinstance(value, Mapping):
        raise TypeError(f"A schema cannot contain a {type(value).__name__}")
    return dict(value)


def schema_text(schema: Schema) -> str:
    """The JSON text of a dict, or of anything with `model_json_schema()`. A str is such a text."""
    if isinstance(schema, str):
        return schema
    if hasattr(schema, "model_json_schema"):
        schema = schema.model_json_schema()
    if not isinstance(schema, Mapping | bool):
        raise TypeError(
            "Expected a dict, JSON text or something with model_json_schema(), "
            f"not {type(schema).__name__}"
        )
    return json.dumps(schema, default=_as_dict, allow_nan=False)


def _compile_arguments(format: int, source: Schema) -> tuple[int, Any]:
    """Makes a grammar. A JSON schema may also be a dict, or have `model_json_schema()`."""
    return format, schema_text(source) if format == GGML.GrammarFormat.JSON_SCHEMA else source


def _match_arguments(self: Any, text: str) -> tuple[Any, str]:
    """Tells whether a reply under this grammar could be `text`."""
    return self, text


def _compile(format: int, source: Schema) -> Any:
    return call_blocking(_raw.compile, *_compile_arguments(format, source))


wrap_call("Grammar", "compile", _compile_arguments)
wrap_call("Grammar", "matches", _match_arguments, "matches_full")


@extends("Grammar")
class _Grammar:
    @staticmethod
    def new_from_json_schema(schema: Schema) -> "GGML.Grammar":
        """Takes a dict, JSON text, or anything with `model_json_schema()`."""
        return _compile(GGML.GrammarFormat.JSON_SCHEMA, schema)

    @staticmethod
    def new_from_regex(pattern: str) -> "GGML.Grammar":
        return _compile(GGML.GrammarFormat.REGEX, pattern)

    @staticmethod
    def new_from_gbnf(rules: str) -> "GGML.Grammar":
        return _compile(GGML.GrammarFormat.GBNF, rules)

    @staticmethod
    def new_from_choices(choices: Iterable[str]) -> "GGML.Grammar":
        if isinstance(choices, str):
            raise TypeError("Expected several choices, not one str")
        return _raw.new_from_choices(list(choices))
