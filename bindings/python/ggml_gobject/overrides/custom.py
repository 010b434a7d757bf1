"""GGML.Operator: a subclass may return arrays, and its exceptions become the call's error."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any

from ggml_gobject.classes import GGML, extends, introspected
from ggml_gobject.operands import as_tensor

_c = introspected("Operator")


def _reporting(vfunc: Callable[..., Any]) -> Callable[..., GGML.Tensor | None]:
    @functools.wraps(vfunc)
    def call(self: GGML.Operator, *arguments: Any) -> GGML.Tensor | None:
        try:
            return as_tensor(vfunc(self, *arguments))
        except Exception as exception:
            self.fail(f"{type(exception).__name__}: {exception}")
            return None

    return call


@extends("Operator")
class _Operator:
    def __init_subclass__(cls) -> None:
        # The classes that PyGObject makes for subclasses in C have an __info__ of their own.
        for name in () if "__info__" in vars(cls) else ("do_infer", "do_compute"):
            if name in vars(cls):
                setattr(cls, name, _reporting(vars(cls)[name]))

    def apply(self, operands: Iterable[Any]) -> GGML.Tensor:
        return _c.apply(self, [as_tensor(operand) for operand in operands])
