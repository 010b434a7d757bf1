"""Python's operators on tensors, and numbers and arrays as operands of their methods."""

import contextlib
import math
from collections.abc import Callable
from typing import Any

from gi.repository import GLib

from ggml_gobject import arrays
from ggml_gobject.classes import GGML, extend, extends, introspected
from ggml_gobject.operands import (
    Operand,
    as_operand,
    as_operands,
    as_tensor,
    is_operand,
    is_untyped,
)

_c = introspected("Tensor")

_Binary = Callable[[GGML.Tensor, Any], GGML.Tensor]

_ARITHMETIC = {
    "add": "add",
    "sub": "subtract",
    "mul": "multiply",
    "truediv": "divide",
    "floordiv": "floor_divide",
    "mod": "remainder",
    "pow": "power",
    "matmul": "matmul",
    "and": "bitwise_and",
    "or": "bitwise_or",
    "xor": "bitwise_xor",
    "lshift": "left_shift",
    "rshift": "right_shift",
}
_COMPARISONS = {
    "eq": "equal",
    "ne": "not_equal",
    "lt": "less",
    "le": "less_equal",
    "gt": "greater",
    "ge": "greater_equal",
}
_WITHOUT_OPERATOR = ["fmod", "maximum", "minimum", "logical_and", "logical_or", "logical_xor"]
# C has a form of these that takes a double.
_WITH_SCALAR_FORM = ["add", "subtract", "multiply", "divide", "power"]

# For these, a BOOL tensor beside a numeric one counts as 0 and 1, as in NumPy.
_ON_NUMBERS = {"add", "subtract", "multiply", "divide"}

# With a float, these make F32 of an integer tensor.
_PROMOTING = {*_ON_NUMBERS, "floor_divide", "remainder", "fmod", "power"}

_NARROW_FLOATS = (GGML.DataType.F16, GGML.DataType.BF16)
# As in PyTorch, these meet a narrow float with an F32 number, and round only their result.
_SCALING = {"multiply", "divide", "floor_divide"}
# The number may itself be the result of these, so the tensor's type has to hold it.
_PICKING = {"maximum", "minimum"}


def _as_narrow_operand(name: str, value: Any, tensor: GGML.Tensor) -> GGML.Tensor:
    """A number or list for an F16 or BF16 tensor: of that type, or F32 if it would lose by it."""
    if name not in _SCALING:
        with contextlib.suppress(GLib.Error):
            return as_operand(value, tensor)
    return as_operand(value, _c.new_scalar(GGML.DataType.F32, 0))


def _as_number(tensor: GGML.Tensor, partner: GGML.Tensor) -> GGML.Tensor:
    if tensor is None or partner is None or tensor.get_data_type() != GGML.DataType.BOOL:
        return tensor
    return _c.cast(tensor, partner.get_data_type())


def _gives_floats(name: str, value: Any) -> bool:
    return name == "divide" or (name in _PROMOTING and arrays.has_floats(value))


def apply_binary(
    name: str, tensor: GGML.Tensor, other: Any, reflected: bool = False
) -> GGML.Tensor:
    if name in _ON_NUMBERS and is_untyped(other) and tensor.get_data_type() == GGML.DataType.BOOL:
        tensor = _c.cast(tensor, as_tensor(other).get_data_type())
    if is_untyped(other) and not arrays.is_real(tensor) and _gives_floats(name, other):
        tensor = _c.cast(tensor, GGML.DataType.F32)
    is_narrow = (
        is_untyped(other) and name not in _PICKING and tensor.get_data_type() in _NARROW_FLOATS
    )
    if not is_narrow:
        operand = as_operand(other, tensor)
    elif arrays.fits_double(other) and (name == "multiply" or (name == "divide" and not reflected)):
        # The same as below, in one step of the plan.
        return getattr(_c, f"{name}_scalar")(tensor, float(other))
    else:
        operand = _as_narrow_operand(name, other, tensor)

    if name in _ON_NUMBERS:
        tensor, operand = _as_number(tensor, operand), _as_number(operand, tensor)
    result = getattr(_c, name)(*((operand, tensor) if reflected else (tensor, operand)))
    if is_narrow and result.get_data_type() == GGML.DataType.F32:
        return _c.cast(result, tensor.get_data_type())
    return result


def _method(name: str) -> _Binary:
    def method(self: GGML.Tensor, other: Any) -> GGML.Tensor:
        return apply_binary(name, self, other)

    return method


def _scalar_method(name: str) -> _Binary:
    def method(self: GGML.Tensor, value: float) -> GGML.Tensor:
        if arrays.is_large_integer(value) or (
            arrays.has_floats(value) and not arrays.is_real(self)
        ):
            return apply_binary(name, self, value)
        return getattr(_c, f"{name}_scalar")(self, value)

    return method


def _operator(name: str, reflected: bool = False) -> _Binary:
    def operator(self: GGML.Tensor, other: Any) -> GGML.Tensor:
        return apply_binary(name, self, other, reflected) if is_operand(other) else NotImplemented

    return operator


extend(
    "Tensor",
    # By identity, as in PyTorch, so that tensors work as keys although == is elementwise.
    __hash__=object.__hash__,
    **{f"__{symbol}__": _operator(name) for symbol, name in (_ARITHMETIC | _COMPARISONS).items()},
    **{f"__r{symbol}__": _operator(name, reflected=True) for symbol, name in _ARITHMETIC.items()},
    **{n: _method(n) for n in [*_ARITHMETIC.values(), *_COMPARISONS.values(), *_WITHOUT_OPERATOR]},
    **{f"{name}_scalar": _scalar_method(name) for name in _WITH_SCALAR_FORM},
)


@extends("Tensor")
class _Tensor:
    def __neg__(self) -> GGML.Tensor:
        return _c.negative(self)

    def __pos__(self) -> GGML.Tensor:
        return self

    def __abs__(self) -> GGML.Tensor:
        return _c.abs(self)

    def __invert__(self: GGML.Tensor) -> GGML.Tensor:
        is_boolean = self.get_data_type() == GGML.DataType.BOOL
        return _c.logical_not(self) if is_boolean else _c.bitwise_not(self)

    def round(self: GGML.Tensor, decimals: int = 0) -> GGML.Tensor:
        """With `decimals`, it keeps that many places. Halves go to the even neighbour."""
        is_real = arrays.is_real(self)
        if decimals == 0 or (decimals > 0 and not is_real):
            return _c.round(self)
        if not is_real:
            raise TypeError("Only floats can be rounded to tens or more")

        wide, factor = _c.cast(self, GGML.DataType.F32), 10.0 ** abs(decimals)
        if decimals > 0:
            # From 2**23 on, there is nothing to round, and the product may overflow.
            scaled = wide * factor
            rounded = (abs(scaled) < 2**23).where(_c.round(scaled) / factor, wide)
        else:
            rounded = _c.round(wide / factor) * factor
        return _c.cast(rounded, self.data_type) if self.data_type in _NARROW_FLOATS else rounded

    def where(self, if_true: Any, if_false: Any) -> GGML.Tensor:
        return _c.where(self, *as_operands([if_true, if_false]))

    def clip(self, min: Operand | None = None, max: Operand | None = None) -> GGML.Tensor:
        low, high = -math.inf if min is None else min, math.inf if max is None else max
        if arrays.fits_double(low) and arrays.fits_double(high):
            return _c.clip(self, low, high)
        result = self
        for name, bound, no_bound in (("maximum", low, -math.inf), ("minimum", high, math.inf)):
            if not (arrays.fits_double(bound) and bound == no_bound):
                result = apply_binary(name, result, bound)
        return result
