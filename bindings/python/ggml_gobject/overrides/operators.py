"""Python's operators on tensors, and numbers and arrays as operands of their methods."""

import math
from collections.abc import Callable
from operator import is_, is_not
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


def _equality(name: str, identity: Callable[[object, object], bool]) -> Callable[..., Any]:
    """Two tensors compare by identity, so that they work in lists and as keys."""
    compare = _operator(name)

    def equality(self: GGML.Tensor, other: Any) -> Any:
        return identity(self, other) if isinstance(other, GGML.Tensor) else compare(self, other)

    return equality


extend(
    "Tensor",
    __eq__=_equality("equal", is_),
    __ne__=_equality("not_equal", is_not),
    __hash__=object.__hash__,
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

    def where(self, if_true: Any, if_false: Any) -> GGML.Tensor:
        return _c.where(self, *as_operands([if_true, if_false]))

    def clip(self, min: float | None = None, max: float | None = None) -> GGML.Tensor:
        return _c.clip(self, -math.inf if min is None else min, math.inf if max is None else max)
