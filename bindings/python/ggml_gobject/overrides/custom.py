"""GGML.Operator: a subclass may return arrays, and its exceptions become the call's error."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ggml_gobject.causes import call_with_cause, reporting
from ggml_gobject.classes import GGML, extends, introspected, wrap_vfunc
from ggml_gobject.operands import as_tensor

_c = introspected("Operator")


@extends("Operator")
class _Operator:
    def __init_subclass__(cls) -> None:
        for name in ("do_infer", "do_compute"):
            wrap_vfunc(cls, name, reporting, as_tensor)

    def apply(self, operands: Iterable[Any]) -> GGML.Tensor:
        return call_with_cause(_c.apply, self, [as_tensor(operand) for operand in operands])
