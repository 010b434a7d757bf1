"""NumPy's ways to make a tensor from nothing."""

import numbers
from typing import Any

from ggml_gobject import arrays
from ggml_gobject.classes import GGML, extends, introspected
from ggml_gobject.operands import AnyDataType, Integers, Operand, as_integers, as_tensor, is_untyped

_c = introspected("Tensor")


def _type_or_f32(dtype: Any) -> GGML.DataType:
    return GGML.DataType.F32 if dtype is None else arrays.as_data_type(dtype)


@extends("Tensor")
class _Tensor:
    @staticmethod
    def zeros(shape: Integers, dtype: AnyDataType = None) -> GGML.Tensor:
        """F32, unless told otherwise."""
        return _c.zeros(as_integers(shape), _type_or_f32(dtype))

    @staticmethod
    def ones(shape: Integers, dtype: AnyDataType = None) -> GGML.Tensor:
        """F32, unless told otherwise."""
        return _c.ones(as_integers(shape), _type_or_f32(dtype))

    @staticmethod
    def full(shape: Integers, fill_value: Operand, dtype: AnyDataType = None) -> GGML.Tensor:
        """Has the type of the value, unless told otherwise: F32 for a float, I64 for an int."""
        if dtype is None:
            value = as_tensor(fill_value)
        elif is_untyped(fill_value):
            value = arrays.from_python(fill_value, arrays.as_data_type(dtype))
        else:
            value = as_tensor(fill_value).astype(dtype)
        return _c.broadcast_to(value, as_integers(shape))

    @staticmethod
    def arange(
        start: float, stop: float | None = None, step: float = 1, dtype: AnyDataType = None
    ) -> GGML.Tensor:
        """With one number, it counts from 0 to that. Integers give I64, and floats F32."""
        given: Any = (0, start, step) if stop is None else (start, stop, step)
        bounds = [bound.item() if hasattr(bound, "item") else bound for bound in given]
        if any(map(arrays.is_large_integer, bounds)):
            raise OverflowError("arange() takes integers of up to 2**53")
        if dtype is None and all(isinstance(bound, numbers.Integral) for bound in bounds):
            dtype = GGML.DataType.I64
        return _c.arange(*bounds, _type_or_f32(dtype))
