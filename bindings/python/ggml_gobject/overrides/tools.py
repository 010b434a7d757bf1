"""Tools from dicts and functions, and calls and results as Python's own values."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from ggml_gobject import signatures
from ggml_gobject.classes import GGML, expose, extends, introspected
from ggml_gobject.overrides.grammar import schema_text

ToolLike: TypeAlias = GGML.Tool | Mapping[str, Any] | Callable[..., Any]


def _plain(schema: Any) -> Any:
    """For json.dumps(), where a tool's dict has a model class in place of a schema."""
    return json.loads(schema_text(schema))


def as_tool(tool: Any) -> Any:
    if callable(tool):
        tool = signatures.describe(tool)
    if isinstance(tool, Mapping):
        return GGML.Tool.new_from_json(json.dumps(dict(tool), default=_plain))
    return tool


@extends("Tool")
class _Tool:
    @staticmethod
    def new(name: str, description: str | None = None, parameters: Any = None) -> GGML.Tool:
        """Takes the schema as a dict, as JSON text, or as anything with `model_json_schema()`."""
        schema = None if parameters is None else schema_text(parameters)
        return introspected("Tool").new(name, description, schema)

    @staticmethod
    def from_function(function: Callable[..., Any]) -> GGML.Tool:
        """Describes a function by its name, docstring and annotations. It is not kept or called."""
        return as_tool(signatures.describe(function))

    def to_dict(self: Any) -> dict[str, Any]:
        """Gives plain data, in the form that chat templates take."""
        data: dict[str, Any] = json.loads(self.to_json())
        return data


@extends("ToolCall")
class _ToolCall:
    @property
    def arguments(self: Any) -> dict[str, Any]:
        """The arguments as plain data, anew each time."""
        data: dict[str, Any] = json.loads(self.get_arguments_json())
        return data


@extends("Session")
class _Session:
    def set_tools(self: Any, tools: Iterable[ToolLike]) -> bool:
        """Takes GGML.Tool objects, dicts and typed functions."""
        return bool(introspected("Session").set_tools(self, [as_tool(tool) for tool in tools]))

    def add_tool_result(self: Any, call: GGML.ToolCall, result: Any) -> bool:
        """A result that is no str is given to the model as JSON."""
        text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)
        return bool(introspected("Session").add_tool_result(self, call, text))


expose("Tool", "name", "description")
expose("ToolCall", "id", "name")
expose("ChatMessage", "tool_calls")
