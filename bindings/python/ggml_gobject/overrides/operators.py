"""Python's operators on tensors, and numbers and arrays as operands of their methods."""

import math
from collections.abc import Callable
from typing import Any

from ggml_gobject.classes import GGML, extend, extends, introspected
from ggml_gobject.operands import as_operand, as_operands, is_operand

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
# == and != keep their meaning of identity, so that tensors work in lists and as keys.
_ORDERINGS = {"lt": "less", "le": "less_equal", "gt": "greater", "ge": "greater_equal"}
_WITHOUT_OPERATOR = [
    "equal",
    "not_equal",
    "fmod",
    "maximum",
    "minimum",
    "logical_and",
    "logical_or",
    "logical_xor",
]


def _method(name: str) -> _Binary:
    def method(self: GGML.Tensor, other: Any) -> GGML.Tensor:
        return getattr(_c, name)(self, as_operand(other, self))

    method.__name__ = name
    return method


def _operator(name: str, reflected: bool = False) -> _Binary:
    def operator(self: GGML.Tensor, other: Any) -> GGML.Tensor:
        if not is_operand(other):
            return NotImplemented
        operand = as_operand(other, self)
        return getattr(_c, name)(operand, self) if reflected else getattr(_c, name)(self, operand)

    return operator


extend(
    "Tensor",
    **{f"__{symbol}__": _operator(name) for symbol, name in (_ARITHMETIC | _ORDERINGS).items()},
    **{f"__r{symbol}__": _operator(name, reflected=True) for symbol, name in _ARITHMETIC.items()},
    **{n: _method(n) for n in [*_ARITHMETIC.values(), *_ORDERINGS.values(), *_WITHOUT_OPERATOR]},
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

    def where(self, a: Any, b: Any) -> GGML.Tensor:
        return _c.where(self, *as_operands([a, b]))

    def clip(self, low: float | None = None, high: float | None = None) -> GGML.Tensor:
        return _c.clip(self, -math.inf if low is None else low, math.inf if high is None else high)
