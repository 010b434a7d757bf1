"""Dicts for the messages of a chat template, and keywords for its options."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from ggml_gobject.calls import wrap_call
from ggml_gobject.classes import GGML, extends


def as_message(message: Any) -> Any:
    """A GGML.ChatMessage from a dict as transformers takes it."""
    if not isinstance(message, Mapping):
        return message
    fields = dict(message)
    properties = {"role": fields.pop("role")}
    if isinstance(fields.get("content"), str):
        properties["content"] = fields.pop("content")
    return GGML.ChatMessage(**properties, fields=json.dumps(fields) if fields else None)


@extends("ChatMessage")
class _ChatMessage:
    @staticmethod
    def from_dict(data: Mapping[str, Any]) -> GGML.ChatMessage:
        """Makes a message from what `to_dict()` gave, or from a dict as transformers takes it."""
        return as_message(dict(data))

    def to_dict(self: Any) -> dict[str, Any]:
        """Gives the role, the content and the further fields as plain data."""
        data: dict[str, Any] = json.loads(self.to_json())
        return data

    def __deepcopy__(self: Any, memo: object) -> Any:
        return self

    def __reduce__(self: Any) -> tuple[Any, ...]:
        return as_message, (self.to_dict(),)


def _arguments(
    self: Any,
    messages: Iterable[GGML.ChatMessage | Mapping[str, Any]],
    options: Any = None,
    *,
    add_generation_prompt: bool = True,
    variables: Mapping[str, Any] | None = None,
) -> tuple[Any, ...]:
    """Takes dicts or messages, and a GGML.TemplateOptions or else its properties as keywords."""
    if variables or not add_generation_prompt:
        if options is not None:
            raise TypeError("pass either options or keywords, not both")
        source = json.dumps(dict(variables or {}))
        options = GGML.TemplateOptions(
            add_generation_prompt=add_generation_prompt, variables=source
        )
    return self, [as_message(message) for message in messages], options


wrap_call("ChatTemplate", "render", _arguments)
wrap_call("ChatTemplate", "encode", _arguments)
