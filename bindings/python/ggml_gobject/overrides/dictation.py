"""GGML.Dictation: keywords for its options, and arrays and bytes for its samples."""

import operator
from typing import Any

from gi.repository import GLib

from ggml_gobject.calls import only_self, wrap_call
from ggml_gobject.classes import GGML, Releasable, expose, extend, extends, introspected
from ggml_gobject.operands import as_tensor
from ggml_gobject.overrides.speech import SpeechKeywords, as_speech_options

_c = introspected("Dictation")


def _init(
    self: Any, model: Any = None, sample_rate: int = 0, n_channels: int = 1, **keywords: Any
) -> None:
    """Also takes the properties of a GGML.SpeechOptions as keywords."""
    names = keywords.keys() & SpeechKeywords.__optional_keys__
    super(GGML.Dictation, self).__init__(
        model=model,
        sample_rate=operator.index(sample_rate),
        n_channels=operator.index(n_channels),
        options=as_speech_options(**{name: keywords[name] for name in names}),
        **{name: keywords[name] for name in keywords.keys() - names},
    )
    if model is not None:  # so that a mistake raises here
        self.push_bytes(GGML.DataType.F32, b"")


@extends("Dictation")
class _Dictation(Releasable):
    def push(self, samples: Any) -> None:
        """Takes a tensor or an array."""
        _c.push(self, as_tensor(samples))

    def push_bytes(self, type: GGML.DataType, data: GLib.Bytes | bytes | memoryview) -> None:
        if not isinstance(data, GLib.Bytes):
            data = GLib.Bytes.new(memoryview(data).tobytes())
        _c.push_bytes(self, type, data)


extend("Dictation", __init__=_init)
expose("Dictation", "backlog")
wrap_call("Dictation", "listen", only_self)
