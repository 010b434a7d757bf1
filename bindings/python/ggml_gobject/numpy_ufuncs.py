"""The nodes that stand for NumPy's ufuncs, by name."""

import functools
import math
from collections.abc import Callable
from typing import Any

from ggml_gobject.arrays import is_real
from ggml_gobject.classes import GGML
from ggml_gobject.operands import as_tensor, is_untyped
from ggml_gobject.overrides.operators import apply_binary

# What Python's operators on an array call.
OPERATORS = (
    "add subtract multiply divide floor_divide remainder power matmul "
    "bitwise_and bitwise_or bitwise_xor left_shift right_shift "
    "equal not_equal less less_equal greater greater_equal"
)


def as_real(x: GGML.Tensor) -> GGML.Tensor:
    return x if is_real(x) else x.cast(GGML.DataType.F32)


def as_boolean(value: Any) -> GGML.Tensor:
    x = as_tensor(value)
    return x if x.data_type == GGML.DataType.BOOL else x != 0


def _binary(name: str, a: Any, b: Any) -> GGML.Tensor:
    if isinstance(a, GGML.Tensor):
        return apply_binary(name, a, b)
    # To compare with one of its scalars, NumPy makes an array of it.
    if name.startswith(("equal", "not_", "less", "greater")) and not is_untyped(a):
        a = a.item() if getattr(a, "ndim", None) == 0 else a
    return apply_binary(name, b, a, reflected=True)


def _logical(name: str, *operands: Any) -> GGML.Tensor:
    return getattr(GGML.Tensor, name)(*map(as_boolean, operands))


def _plain(name: str, x: GGML.Tensor) -> GGML.Tensor:
    return getattr(x, name)()


def _on_reals(name: str, x: GGML.Tensor) -> GGML.Tensor:
    return getattr(as_real(x), name)()


# Near zero, these two go through functions that keep their relative precision there.
def _log1p(x: GGML.Tensor) -> GGML.Tensor:
    return (abs(x) < 0.5).where(2 * (x / (2 + x)).arctanh(), (1 + x).log())


def _expm1(x: GGML.Tensor) -> GGML.Tensor:
    half = (x / 2).tanh()
    return (abs(x) < 0.5).where(2 * half / (1 - half), x.exp() - 1)


_FAMILIES: list[tuple[Callable[..., GGML.Tensor], str]] = [
    (_binary, f"{OPERATORS} maximum minimum fmod"),
    (_logical, "logical_and logical_or logical_xor logical_not"),
    (_plain, "negative reciprocal sign square floor ceil"),
    (_on_reals, "sqrt exp log isnan isinf erf"),
    (_on_reals, "sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arccosh arctanh"),
]

UFUNCS: dict[str, Callable[..., GGML.Tensor]] = {
    **{name: functools.partial(f, name) for f, names in _FAMILIES for name in names.split()},
    "absolute": abs,
    "fabs": lambda x: abs(as_real(x)),
    "positive": lambda x: x,
    "invert": lambda x: ~x,
    "rint": lambda x: as_real(x).round(),
    "trunc": lambda x: (x < 0).where(x.ceil(), x.floor()),
    "isfinite": lambda x: abs(as_real(x)) < math.inf,
    "exp2": lambda x: 2 ** as_real(x),
    "log2": lambda x: as_real(x).log() / math.log(2),
    "log10": lambda x: as_real(x).log() / math.log(10),
    "log1p": lambda x: _log1p(as_real(x)),
    "expm1": lambda x: _expm1(as_real(x)),
}
