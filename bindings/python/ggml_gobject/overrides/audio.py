"""Defaults for the operations on sound, and paths for audio files."""

import operator
from typing import Any

from ggml_gobject.calls import from_path, wrap_call
from ggml_gobject.classes import GGML, Releasable, expose, extends, introspected

_c = introspected("Tensor")


@extends("Tensor")
class _Tensor:
    def resample(self, from_rate: int, to_rate: int, axis: int = 0) -> GGML.Tensor:
        return _c.resample(self, *map(operator.index, (from_rate, to_rate, axis)))

    def log_mel_spectrogram(
        self, sample_rate: int, window: int = 400, hop: int = 160, n_mels: int = 80
    ) -> GGML.Tensor:
        sizes = map(operator.index, (sample_rate, window, hop, n_mels))
        return _c.log_mel_spectrogram(self, *sizes)


def _read(self: Any, max_frames: int = -1) -> tuple[Any, ...]:
    """Reads all that is left, unless told how many frames."""
    return self, operator.index(max_frames)


extends("AudioFile")(Releasable)
expose("AudioFile", "sample_rate", "n_channels", "n_frames")
wrap_call("AudioFile", "open", from_path)
wrap_call("AudioFile", "read", _read)
