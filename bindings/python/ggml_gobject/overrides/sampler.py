"""GGML.Sampler: optional arguments, and exceptions that become the call's error."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from gi.repository import Gio

from ggml_gobject.causes import call_with_cause, reporting
from ggml_gobject.classes import extends, introspected, wrap_vfunc
from ggml_gobject.operands import as_integers, as_tensor

_c = introspected("Sampler")


@extends("Sampler")
class _Sampler:
    def __init_subclass__(cls) -> None:
        wrap_vfunc(cls, "do_adjust", reporting, as_tensor)
        wrap_vfunc(cls, "do_choose", reporting, lambda choice: choice, (False, 0))

    def sample(
        self,
        logits: Any,
        tokens: Iterable[int] = (),
        cancellable: Gio.Cancellable | None = None,
    ) -> int:
        return call_with_cause(_c.sample, self, as_tensor(logits), as_integers(tokens), cancellable)
