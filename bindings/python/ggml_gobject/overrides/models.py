"""Paths and keywords for language models."""

import json
import math
import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypedDict, Unpack

from gi.repository import GLib

from ggml_gobject.calls import Location, as_file, from_path, only_self, wrap_call
from ggml_gobject.classes import GGML, Releasable, expose, extend, extends, introspected
from ggml_gobject.overrides.grammar import schema_text
from ggml_gobject.overrides.templates import as_message, new_with_images
from ggml_gobject.overrides.tools import ToolLike


class GenerateKeywords(TypedDict, total=False):
    max_tokens: int | None
    stop: str | Iterable[str] | None
    template_variables: Mapping[str, Any] | None
    parse_special: bool | None
    allow_repetition: bool | None
    ignore_model_settings: bool | None
    json_schema: Any
    grammar: GGML.Grammar | None
    regex: str | None
    choices: Iterable[str] | None
    prefix: str | None
    max_reasoning_tokens: int | None
    require_call: bool | None
    forbid_call: bool | None
    required_tool: str | None
    log_probabilities: bool | None
    n_top_tokens: int | None
    sampler: GGML.Sampler | None
    temperature: float | None
    top_k: int | None
    top_p: float | None
    min_p: float | None
    repetition_penalty: float | None
    presence_penalty: float | None
    frequency_penalty: float | None
    logit_bias: Mapping[int, float] | None
    seed: int | None
    greedy: bool | None


def _check_text(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"Expected a str, not {type(text).__name__}")
    return text


def _as_count(value: float) -> int:
    """PyGObject would cut off a fraction."""
    if value % 1 != 0:
        raise TypeError(f"Expected a whole number, not {value}")
    return int(value)


def _as_top_count(value: float) -> int:
    """GObject would only warn of a number out of range."""
    limit = GGML.GenerateOptions.find_property("n-top-tokens").maximum
    if not 0 <= value <= limit:
        raise ValueError(f"n_top_tokens must be from 0 to {limit}, not {value}")
    return _as_count(value)


def _as_texts(texts: str | Iterable[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


_CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "max_tokens": lambda value: GLib.MAXINT if value == math.inf else _as_count(value),
    "max_reasoning_tokens": lambda value: GLib.MAXINT if value == math.inf else _as_count(value),
    "n_top_tokens": _as_top_count,
    "top_k": _as_count,
    "seed": _as_count,
    "stop": _as_texts,
    "template_variables": json.dumps,
    "json_schema": schema_text,
    "regex": lambda pattern: GGML.Grammar.new_from_regex(pattern),
    "choices": lambda texts: GGML.Grammar.new_from_choices(_as_texts(texts)),
}


def _options(options: Any, keywords: Mapping[str, Any]) -> Any:
    if unknown := keywords.keys() - GenerateKeywords.__optional_keys__:
        raise TypeError(f"Unexpected keyword argument {unknown.pop()!r}")
    given = {
        name: _CONVERSIONS[name](value) if name in _CONVERSIONS else value
        for name, value in keywords.items()
        if value is not None
    }
    if given and options is not None:
        raise TypeError("Give either options or keywords, not both")
    if len(given.keys() & {"json_schema", "grammar", "regex", "choices"}) > 1:
        raise TypeError("Give only one of json_schema, grammar, regex and choices")
    for name in given.keys() & {"regex", "choices"}:
        given["grammar"] = given.pop(name)

    own = {spec.name.replace("-", "_") for spec in GGML.GenerateOptions.list_properties()}
    sampling = {name: given.pop(name) for name in given.keys() - own}
    if sampling and "sampler" in given:
        raise TypeError("Give either a sampler or the keywords for one, not both")
    if sampling:
        biases = sampling.pop("logit_bias", {})
        given["sampler"] = GGML.StandardSampler(**sampling)
        for token, bias in biases.items():
            given["sampler"].set_logit_bias(operator.index(token), bias)
    return options or GGML.GenerateOptions(**given)


def _generate(
    self: Any, prompt: str, options: Any = None, **keywords: Unpack[GenerateKeywords]
) -> tuple[Any, ...]:
    """Takes a GGML.GenerateOptions, or its properties and a StandardSampler's as keywords."""
    return self, _check_text(prompt), _options(options, keywords)


def _send(
    self: Any,
    message: str,
    options: Any = None,
    *,
    images: Iterable[Any] | None = None,
    **keywords: Unpack[GenerateKeywords],
) -> tuple[Any, ...]:
    """Takes options as `generate()` does, and images as `ChatMessage.new_with_images()` does."""
    sent = new_with_images("user", _check_text(message), () if images is None else images)
    return self, sent, _options(options, keywords)


def _send_message(
    self: Any,
    message: GGML.ChatMessage | Mapping[str, Any],
    options: Any = None,
    **keywords: Unpack[GenerateKeywords],
) -> tuple[Any, ...]:
    """Takes a dict or a GGML.ChatMessage, and options as `generate()` does."""
    return self, as_message(message), _options(options, keywords)


def _respond(
    self: Any, options: Any = None, **keywords: Unpack[GenerateKeywords]
) -> tuple[Any, ...]:
    """Takes options as `generate()` does."""
    return self, _options(options, keywords)


def _generate_from_tokens(
    self: Any, tokens: Iterable[int], options: Any = None, **keywords: Unpack[GenerateKeywords]
) -> tuple[Any, ...]:
    """Takes any sequence of ids, and options as `generate()` does."""
    return *_evaluate(self, tokens), _options(options, keywords)


def _evaluate(self: Any, tokens: Iterable[int]) -> tuple[Any, ...]:
    """Takes any sequence of ids."""
    return self, [operator.index(token) for token in tokens]


def _prepare_plan(self: Any, n_tokens: int = 1) -> tuple[Any, ...]:
    """The plan for decoding, unless told otherwise."""
    return self, n_tokens


def _init_loader(self: Any, file: Location | None = None, **properties: Any) -> None:
    if isinstance(properties.get("weight_type"), GGML.WeightMix):
        properties["weight_mix"] = properties.pop("weight_type")
    super(GGML.ModelLoader, self).__init__(file=file and as_file(file), **properties)


def _init_session(
    self: Any, model: Any = None, *, tools: Iterable[ToolLike] | None = None, **properties: Any
) -> None:
    super(GGML.Session, self).__init__(model=model, **properties)
    self.set_tools(tools or ())


def _set_messages(self: Any, messages: Iterable[GGML.ChatMessage | Mapping[str, Any]]) -> Any:
    """Takes dicts or GGML.ChatMessage objects."""
    return introspected("Session").set_messages(self, [as_message(item) for item in messages])


@extends("Reply")
class _Reply:
    def __str__(self: Any) -> str:
        return str(self.text)

    @property
    def value(self: Any) -> Any:
        """The answer, parsed. This raises unless it is whole and was held to a JSON schema."""
        return json.loads(self.get_json())

    @property
    def top_tokens(self: Any) -> list[dict[int, float]]:
        """For each generated token, the likeliest ids at its place and their log probabilities."""
        return [
            dict(zip(self.get_top_tokens(i), self.get_top_log_probabilities(i), strict=True))
            for i in range(len(self.log_probabilities))
        ]


for _name in ("LanguageModel", "Session"):
    extends(_name)(Releasable)
expose("Reply", "text", "tokens", "finish_reason", "prompt_seconds", "generate_seconds")
expose("Reply", "n_prompt_tokens", "n_reused_tokens", "n_generated_tokens", "n_dropped_turns")
expose("Reply", "n_guessed_tokens", "reasoning", "tool_calls", "log_probabilities")
expose("LanguageModel", "has_vision")
extend("ModelLoader", __init__=_init_loader)
extend("Session", __init__=_init_session, set_messages=_set_messages)

wrap_call("LanguageModel", "load", from_path)
wrap_call("Session", "send", _send, "send_message")
wrap_call("Session", "send_message", _send_message)
wrap_call("Session", "respond", _respond)
for _name in ("LanguageModel", "Session"):
    wrap_call(_name, "generate_from_tokens", _generate_from_tokens)
    wrap_call(_name, "generate", _generate)
wrap_call("Session", "evaluate", _evaluate)
wrap_call("Session", "prepare_plan", _prepare_plan)
for _name in ("estimate_memory", "load_language_model", "load_onnx_model"):
    wrap_call("ModelLoader", _name, only_self)
