"""Arrays, paths and keywords for speech models."""

import operator
from typing import Any, TypedDict, Unpack

from ggml_gobject.calls import Location, as_file, from_path, only_self, wrap_call
from ggml_gobject.classes import GGML, Releasable, expose, extends, introspected
from ggml_gobject.operands import as_indices, as_tensor

_c = introspected("SpeechModel")


class SpeechKeywords(TypedDict, total=False):
    options: GGML.SpeechOptions | None
    language: str | None
    translate: bool | None
    prompt: str | None
    word_times: bool | None
    priority: int | None


def as_speech_options(options: Any = None, **keywords: Any) -> Any:
    if unknown := keywords.keys() - SpeechKeywords.__optional_keys__:
        raise TypeError(f"Unexpected keyword argument {unknown.pop()!r}")
    given = {name: value for name, value in keywords.items() if value is not None}
    if given and options is not None:
        raise TypeError("Give either options or keywords, not both")
    return GGML.SpeechOptions(**given) if given else options


def _transcribe(
    self: Any, samples: Any, sample_rate: int, **keywords: Unpack[SpeechKeywords]
) -> tuple[Any, ...]:
    """Takes a tensor or an array, and the properties of a GGML.SpeechOptions as keywords."""
    return self, as_tensor(samples), operator.index(sample_rate), as_speech_options(**keywords)


def _transcribe_file(
    self: Any, path: Location, **keywords: Unpack[SpeechKeywords]
) -> tuple[Any, ...]:
    """Takes a path or a Gio.File, and the properties of a GGML.SpeechOptions as keywords."""
    return self, as_file(path), as_speech_options(**keywords)


@extends("SpeechModel")
class _SpeechModel(Releasable):
    def build_logits(self, samples: Any, tokens: Any) -> GGML.Tensor:
        """Takes tensors, arrays or lists."""
        return _c.build_logits(self, as_tensor(samples), as_indices(tokens))


expose("SpeechModel", "languages")
expose("SpeechSegment", "text", "start", "end", "probability", "tokens", "words")
expose("Transcript", "text", "language", "duration", "segments")

wrap_call("SpeechModel", "load", from_path)
wrap_call("SpeechModel", "transcribe", _transcribe)
wrap_call("SpeechModel", "transcribe_file", _transcribe_file)
wrap_call("ModelLoader", "load_speech_model", only_self)
