"""Paths and keywords for language and embedding models."""

import json
import math
import operator
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict, Unpack

from gi.repository import GLib

from ggml_gobject.calls import Location, as_file, from_path, only_self, wrap_call
from ggml_gobject.classes import GGML, Releasable, expose, extend, extends, introspected
from ggml_gobject.overrides.templates import as_message


class GenerateKeywords(TypedDict, total=False):
    max_tokens: int | None
    stop: str | Iterable[str] | None
    template_variables: Mapping[str, Any] | None
    parse_special: bool | None
    allow_repetition: bool | None
    ignore_model_settings: bool | None
    sampler: GGML.Sampler | None
    temperature: float | None
    top_k: int | None
    top_p: float | None
    min_p: float | None
    repetition_penalty: float | None
    seed: int | None
    greedy: bool | None


def _check_text(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"Expected a str, not {type(text).__name__}")
    return text


def _as_count(value: float | None) -> int | None:
    if value is not None and value % 1 != 0:
        raise TypeError(f"Expected a whole number, not {value}")
    return value if value is None else int(value)


def _options(
    options: Any,
    *,
    max_tokens: int | None = None,
    stop: str | Iterable[str] | None = None,
    template_variables: Mapping[str, Any] | None = None,
    parse_special: bool | None = None,
    allow_repetition: bool | None = None,
    ignore_model_settings: bool | None = None,
    sampler: Any = None,
    **sampling: float | None,
) -> Any:
    if unknown := sampling.keys() - GenerateKeywords.__optional_keys__:
        raise TypeError(f"Unexpected keyword argument {unknown.pop()!r}")
    sampling = {name: value for name, value in sampling.items() if value is not None}
    # PyGObject would cut off a fraction.
    sampling |= {name: _as_count(sampling[name]) for name in sampling.keys() & {"top_k", "seed"}}
    if sampling and sampler is not None:
        raise TypeError("Give either a sampler or the keywords for one, not both")

    properties = {
        "max_tokens": GLib.MAXINT if max_tokens == math.inf else _as_count(max_tokens),
        "stop": [stop] if isinstance(stop, str) else stop and list(stop),
        "template_variables": None
        if template_variables is None
        else json.dumps(template_variables),
        "parse_special": parse_special,
        "allow_repetition": allow_repetition,
        "ignore_model_settings": ignore_model_settings,
        "sampler": GGML.StandardSampler(**sampling) if sampling else sampler,
    }
    properties = {name: value for name, value in properties.items() if value is not None}
    if properties and options is not None:
        raise TypeError("Give either options or keywords, not both")
    return options or GGML.GenerateOptions(**properties)


def _generate(
    self: Any, prompt: str, options: Any = None, **keywords: Unpack[GenerateKeywords]
) -> tuple[Any, ...]:
    """Takes a GGML.GenerateOptions, or its properties and a StandardSampler's as keywords."""
    return self, _check_text(prompt), _options(options, **keywords)


def _send(
    self: Any, message: str, options: Any = None, **keywords: Unpack[GenerateKeywords]
) -> tuple[Any, ...]:
    """Takes options as `generate()` does."""
    return _generate(self, message, options, **keywords)


def _evaluate(self: Any, tokens: Iterable[int]) -> tuple[Any, ...]:
    """Takes any sequence of ids."""
    return self, [operator.index(token) for token in tokens]


def _prepare_plan(self: Any, n_tokens: int = 1) -> tuple[Any, ...]:
    """The plan for decoding, unless told otherwise."""
    return self, n_tokens


def _embed(self: Any, texts: Iterable[str]) -> tuple[Any, ...]:
    """Takes any sequence of texts."""
    if isinstance(texts, str):
        raise TypeError("Expected a sequence of texts; put a single one in a list")
    return self, [_check_text(text) for text in texts]


def _prepare_embedding_plan(self: Any, text: str) -> tuple[Any, ...]:
    """The plan that embeds this text alone."""
    return self, _check_text(text)


def _init_loader(self: Any, file: Location | None = None, **properties: Any) -> None:
    super(GGML.ModelLoader, self).__init__(file=file and as_file(file), **properties)


def _init_session(self: Any, model: Any = None, **properties: Any) -> None:
    super(GGML.Session, self).__init__(model=model, **properties)


def _set_messages(self: Any, messages: Iterable[GGML.ChatMessage | Mapping[str, Any]]) -> Any:
    """Takes dicts or GGML.ChatMessage objects."""
    return introspected("Session").set_messages(self, [as_message(item) for item in messages])


@extends("Reply")
class _Reply:
    def __str__(self: Any) -> str:
        return str(self.text)


for _name in ("LanguageModel", "EmbeddingModel", "Session"):
    extends(_name)(Releasable)
expose("Reply", "text", "tokens", "finish_reason", "prompt_seconds", "generate_seconds")
expose("Reply", "n_prompt_tokens", "n_reused_tokens", "n_generated_tokens", "n_dropped_turns")
extend("ModelLoader", __init__=_init_loader)
extend("Session", __init__=_init_session, set_messages=_set_messages)

wrap_call("LanguageModel", "load", from_path)
wrap_call("LanguageModel", "generate", _generate)
wrap_call("Session", "send", _send)
wrap_call("Session", "generate", _generate)
wrap_call("Session", "evaluate", _evaluate)
wrap_call("Session", "prepare_plan", _prepare_plan)
wrap_call("EmbeddingModel", "load", from_path)
wrap_call("EmbeddingModel", "embed", _embed)
wrap_call("EmbeddingModel", "prepare_plan", _prepare_embedding_plan)
for _name in ("estimate_memory", "load_language_model", "load_embedding_model", "load_onnx_model"):
    wrap_call("ModelLoader", _name, only_self)
