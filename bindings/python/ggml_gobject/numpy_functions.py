"""The nodes that stand for NumPy's functions, by name.

Each has NumPy's parameters, as far as it obeys them. A call that does not fit them, or for which
it returns NotImplemented, is left to NumPy.
"""

import math
import numbers
import operator
from collections.abc import Callable
from typing import Any

from ggml_gobject.classes import GGML
from ggml_gobject.numpy_ufuncs import as_boolean, as_real
from ggml_gobject.operands import as_integers, as_operands, as_tensor

Tensor = GGML.Tensor


def _reduction(name: str) -> Callable[..., Any]:
    def reduce(a: Any, axis: Any = None, *, keepdims: bool = False, dtype: Any = None) -> Any:
        return getattr(a, name)(axis, keepdims=keepdims, dtype=dtype)

    return reduce


def _spread(name: str) -> Callable[..., Any]:
    def spread(a: Any, axis: Any = None, *, ddof: float = 0, keepdims: bool = False) -> Any:
        return getattr(a, name)(axis, ddof=ddof, keepdims=keepdims)

    return spread


def _axes(axes: Any, rank: int) -> list[int]:
    found = as_integers(axes)
    if not all(-rank <= axis < rank for axis in found):
        raise ValueError(f"The axis {axes} is out of range for rank {rank}")
    return [axis % rank for axis in found]


def _element_type(x: GGML.Tensor) -> GGML.DataType:
    """Its type, or F32 if that is quantized."""
    return x.scalar_like(0).data_type


def _at_least(rank: int, x: GGML.Tensor) -> GGML.Tensor:
    return x if x.ndim >= rank else x.reshape([1] * (rank - x.ndim) + list(x.shape))


def _concatenate(arrays: Any, axis: int | None = 0) -> GGML.Tensor:
    parts = as_operands(arrays)
    return Tensor.concat([part.flatten() for part in parts] if axis is None else parts, axis or 0)


def _hstack(tup: Any) -> GGML.Tensor:
    parts = [_at_least(1, part) for part in as_operands(tup)]
    return Tensor.concat(parts, 0 if parts[0].ndim == 1 else 1)


def _moveaxis(a: GGML.Tensor, source: Any, destination: Any) -> GGML.Tensor:
    moved = dict(zip(_axes(destination, a.ndim), _axes(source, a.ndim), strict=True))
    others = iter([axis for axis in range(a.ndim) if axis not in moved.values()])
    return a.permute([moved[axis] if axis in moved else next(others) for axis in range(a.ndim)])


def _flip(m: GGML.Tensor, axis: Any = None) -> GGML.Tensor:
    for each in range(m.ndim) if axis is None else as_integers(axis):
        m = m.slice(each, step=-1)
    return m


def _roll(a: GGML.Tensor, shift: Any, axis: Any = None) -> Any:
    if not isinstance(shift, numbers.Integral) or not isinstance(axis, numbers.Integral | None):
        return NotImplemented
    if axis is None:
        return _roll(a.flatten(), shift, 0).reshape(a.shape)
    cut = -int(shift) % max(a.slice(axis).shape[axis], 1)
    return Tensor.concat([a.slice(axis, cut), a.slice(axis, 0, cut)], axis)


def _diff(a: GGML.Tensor, n: int = 1, axis: int = -1) -> Any:
    if n < 0:
        return NotImplemented
    difference = operator.ne if a.data_type == GGML.DataType.BOOL else operator.sub
    for _ in range(n):
        a = difference(a.slice(axis, 1), a.slice(axis, 0, -1))
        if a.shape[axis] == 0:
            break
    return a


def _take_along_axis(arr: Any, indices: Any, axis: int | None = -1) -> GGML.Tensor:
    x, at = as_tensor(arr).flatten() if axis is None else as_tensor(arr), as_tensor(indices)
    (axis,) = _axes(axis or 0, x.ndim)
    if x.ndim != at.ndim:
        raise ValueError("The indices must have the rank of the tensor")
    # NumPy broadcasts on the other axes, which the operation does not.
    common = [m if n == 1 else n for m, n in zip(x.shape, at.shape, strict=True)]
    x, at = (t.broadcast_to([*common[:axis], t.shape[axis], *common[axis + 1 :]]) for t in (x, at))
    return x.take_along_axis(at, axis)


def _pad(
    array: GGML.Tensor, pad_width: Any, mode: Any = "constant", *, constant_values: Any = None
) -> Any:
    if isinstance(constant_values, list | tuple) or getattr(constant_values, "ndim", 0) > 0:
        return NotImplemented
    if mode not in ("constant", "reflect", "edge", "wrap"):
        return NotImplemented
    return array.pad(pad_width, mode, constant_values=constant_values)


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    return as_tensor(a).clip(min if a_min is None else a_min, max if a_max is None else a_max)


def _dot(a: Any, b: Any) -> GGML.Tensor:
    a, b = as_operands([a, b])
    if a.ndim == 0 or b.ndim == 0:
        return a * b
    if b.ndim <= 2:
        return a @ b
    # Unlike matmul, it pairs each row of `a` with each matrix of `b`.
    columns = _moveaxis(b, -2, 0)
    rest = columns.shape[1:]
    return (a @ columns.reshape(len(columns), math.prod(rest))).reshape(a.shape[:-1] + rest)


def _outer(a: Any, b: Any) -> GGML.Tensor:
    a, b = as_operands([a, b])
    return a.flatten()[:, None] * b.flatten()


def _norm(x: GGML.Tensor, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    n_axes = x.ndim if axis is None else len(as_integers(axis))
    if ord is None or (ord, n_axes) in ((2, 1), ("fro", 2)):
        # The squares would overflow F16.
        kind = _element_type(as_real(x))
        return x.cast(GGML.DataType.F32).square().sum(axis, keepdims=keepdims).sqrt().cast(kind)
    name = {1: "sum", math.inf: "max", -math.inf: "min"}.get(ord)
    if name is None or n_axes != 1:
        return NotImplemented
    return getattr(abs(as_real(x)), name)(axis, keepdims=keepdims)


def _full_like(a: Any, fill_value: Any, dtype: Any = None) -> GGML.Tensor:
    like = as_tensor(a)
    return Tensor.full(like.shape, fill_value, _element_type(like) if dtype is None else dtype)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: _reduction(name) for name in ("sum", "mean", "prod", "max", "min", "any", "all")},
    **{name: _spread(name) for name in ("var", "std")},
    "amax": _reduction("max"),
    "amin": _reduction("min"),
    "argmax": lambda a, axis=None, *, keepdims=False: a.argmax(axis, keepdims=keepdims),
    "argmin": lambda a, axis=None, *, keepdims=False: a.argmin(axis, keepdims=keepdims),
    "cumsum": lambda a, axis=None: a.cumsum(axis),
    "count_nonzero": lambda a, axis=None: as_boolean(a).sum(axis),
    "ptp": lambda a, axis=None: a.max(axis) - a.min(axis),
    "diff": _diff,
    "linalg.norm": _norm,
    "sort": lambda a, axis=-1, kind=None, *, stable=None: a.sort(axis),
    "argsort": lambda a, axis=-1, kind=None, *, stable=None: a.argsort(axis),
    "shape": lambda a: a.shape,
    "ndim": lambda a: a.ndim,
    "size": lambda a, axis=None: a.size if axis is None else a.shape[axis],
    "astype": lambda x, dtype, *, copy=True: x.astype(dtype),
    "reshape": lambda a, shape: a.reshape(shape),
    "ravel": lambda a: a.flatten(),
    "transpose": lambda a, axes=None: a.transpose(axes),
    "swapaxes": lambda a, axis1, axis2: a.swapaxes(axis1, axis2),
    "moveaxis": _moveaxis,
    "squeeze": lambda a, axis=None: a.squeeze(axis),
    "expand_dims": lambda a, axis: a.expand_dims(axis),
    "broadcast_to": lambda array, shape: array.broadcast_to(as_integers(shape)),
    "atleast_1d": lambda x: _at_least(1, x),
    "atleast_2d": lambda x: _at_least(2, x),
    "flip": _flip,
    "roll": _roll,
    "concatenate": _concatenate,
    "append": lambda arr, values, axis=None: _concatenate([arr, values], axis),
    "stack": lambda arrays, axis=0: Tensor.stack(arrays, axis),
    "vstack": lambda tup: Tensor.concat([_at_least(2, part) for part in as_operands(tup)]),
    "hstack": _hstack,
    "split": lambda ary, indices_or_sections, axis=0: as_tensor(ary).split(
        indices_or_sections, axis
    ),
    "tile": lambda A, reps: as_tensor(A).tile(reps),
    "repeat": lambda a, repeats, axis=None: as_tensor(a).repeat(repeats, axis),
    "pad": _pad,
    "take": lambda a, indices, axis=None: as_tensor(a).take(indices, axis),
    "take_along_axis": _take_along_axis,
    "tril": lambda m, k=0: m.tril(k),
    "triu": lambda m, k=0: m.triu(k),
    "where": lambda condition, x, y: as_boolean(condition).where(x, y),
    "clip": _clip,
    **dict.fromkeys(("round", "round_", "around"), lambda a, decimals=0: a.round(decimals)),
    "dot": _dot,
    "outer": _outer,
    "einsum": lambda subscripts, *operands, optimize=False: Tensor.einsum(subscripts, *operands),
    "zeros_like": lambda a, dtype=None: _full_like(a, 0, dtype),
    "ones_like": lambda a, dtype=None: _full_like(a, 1, dtype),
    "full_like": _full_like,
}
