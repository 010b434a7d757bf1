"""A repr that tells objects apart. It computes nothing, and works on a released object."""

from __future__ import annotations

import functools
import reprlib
from collections.abc import Callable
from typing import Any

from gi.repository import Gio, GLib, GObject

from ggml_gobject.classes import GGML, extend

# Properties, or what has a getter. A download's token must stay out of logs.
_FIELDS = {
    "AttentionOptions": "causal scale window length mask",
    "Backend": "name version devices",
    "ChatMessage": "role content",
    "ChatTemplate": "source",
    "Classification": "label score",
    "Comparison": "first_divergent difference",
    "ComputeGraph": "inputs outputs",
    "ComputePlan": "graph n_threads arena_size",
    "Device": "name kind memory_size",
    "Download": "repository revision file_name",
    "EmbeddingModel": "embedding_length context_length",
    "Function": "max_plans",
    "GenerateOptions": "max_tokens stop sampler",
    "LabeledSpan": "text start end label",
    "LanguageModel": "architecture vocabulary_size context_length",
    "ModelConverter": "file weight_type",
    "ModelLoader": "file context_length",
    "OnnxModel": "input_names output_names",
    "PlanStep": "operation backend node_names",
    "Profile": "nanoseconds",
    "ProfileEntry": "name operation nanoseconds",
    "Reply": "text finish_reason n_generated_tokens",
    "ResizeOptions": "filter coordinates antialias",
    "Session": "model n_cached_tokens",
    "StandardSampler": "temperature top_k top_p min_p repetition_penalty seed greedy",
    "TemplateOptions": "add_generation_prompt variables",
    "TextSpan": "text start end",
    "Tokenization": "ids",
    "Tokenizer": "vocabulary_size",
    "TracedNode": "name operation data_type shape",
    "Tracer": "globs",
    "WeightFile": "format byte_size",
    "WeightWriter": "format",
    "WindowOptions": "groups ceil_mode",
}


class _Short(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxstring, self.maxother = 60, 400

    def repr_instance(self, x: Any, level: int) -> str:
        if isinstance(x, GObject.GEnum):
            return str(x.value_nick).upper().replace("-", "_")
        if isinstance(x, Gio.File):
            return repr(x.get_parse_name())
        return super().repr_instance(x, level)


def _read(instance: Any, name: str) -> Any:
    if hasattr(type(instance), f"list_{name}"):
        return getattr(instance, f"list_{name}")() or None
    if hasattr(type(instance), f"get_{name}"):
        try:
            return getattr(instance, f"get_{name}")()
        except GLib.Error:
            return None
    return instance.get_property(name)


def _describe_fields(names: str, instance: Any) -> list[str]:
    values = {name: _read(instance, name) for name in names.split()}
    return [f"{name}={_Short().repr(value)}" for name, value in values.items() if value is not None]


def _add_repr(class_name: str, describe: Callable[[Any], list[str]]) -> None:
    def __repr__(self: Any) -> str:
        # Before __init__, a wrapper has no object to ask.
        plain = str(GObject.Object.__repr__(self))
        if "uninitialized" in plain:
            return plain
        is_ours = type(self) is getattr(GGML, class_name)
        title = f"GGML.{class_name}" if is_ours else type(self).__qualname__
        return f"<{' '.join([title, *describe(self)])}>"

    extend(class_name, __repr__=__repr__)


_add_repr("Tensor", lambda tensor: [tensor.to_string()])
for _name, _names in _FIELDS.items():
    _add_repr(_name, functools.partial(_describe_fields, _names))
