"""GGML.Sampler: optional arguments."""

from __future__ import annotations

from collections.abc import Iterable

from gi.repository import Gio

from ggml_gobject.classes import GGML, extends, introspected
from ggml_gobject.operands import as_integers

_c = introspected("Sampler")


@extends("Sampler")
class _Sampler:
    def sample(
        self,
        logits: GGML.Tensor,
        tokens: Iterable[int] = (),
        cancellable: Gio.Cancellable | None = None,
    ) -> int:
        return _c.sample(self, logits, as_integers(tokens), cancellable)
