"""Defaults and keywords for reductions, norms and attention."""

from collections.abc import Callable
from typing import Any

from ggml_gobject.arrays import from_python
from ggml_gobject.classes import GGML, extend, extends, introspected
from ggml_gobject.operands import (
    AnyDataType,
    Integers,
    as_indices,
    as_integers,
    as_tensor,
    is_untyped,
    refuse_numpy_extras,
)

_c = introspected("Tensor")


def _is_f32(dtype: Any) -> bool:
    import numpy as np

    return dtype is GGML.DataType.F32 or (not isinstance(dtype, int) and np.dtype(dtype) == "f4")


def _reduce(
    name: str, tensor: GGML.Tensor, axis: Integers | None, keepdims: bool, *rest: float
) -> GGML.Tensor:
    axes = [] if axis is None else as_integers(axis)
    if axis is not None and not axes:
        # NumPy reduces nothing here, and C everything.
        return getattr(_c, name)(tensor[..., None], [-1], False, *rest)
    return getattr(_c, name)(tensor, axes, keepdims, *rest)


def _spread(name: str) -> Callable[..., GGML.Tensor]:
    def spread(
        self: GGML.Tensor,
        axis: Integers | None = None,
        *,
        ddof: float = 0,
        keepdims: bool = False,
        dtype: None = None,
        out: None = None,
    ) -> GGML.Tensor:
        refuse_numpy_extras(dtype, out)
        return _reduce(name, self, axis, keepdims, ddof)

    return spread


def _reduction(name: str) -> Callable[..., GGML.Tensor]:
    def reduce(
        self: GGML.Tensor,
        axis: Integers | None = None,
        *,
        keepdims: bool = False,
        dtype: AnyDataType = None,
        out: None = None,
    ) -> GGML.Tensor:
        # To ask for float32 is the usual way to keep a sum of narrow floats from overflowing.
        widens = dtype is not None and _is_f32(dtype)
        refuse_numpy_extras(None if widens else dtype, out)
        return _reduce(name, self.astype(dtype) if widens else self, axis, keepdims)

    return reduce


def _search(name: str) -> Callable[..., GGML.Tensor]:
    def search(
        self: GGML.Tensor, axis: int | None = None, *, keepdims: bool = False, out: None = None
    ) -> GGML.Tensor:
        refuse_numpy_extras(None, out)
        if axis is not None:
            return getattr(_c, name)(self, axis, keepdims)
        found = getattr(_c, name)(self.reshape(-1), 0, False)
        return found.reshape([1] * self.ndim) if keepdims else found

    return search


extend(
    "Tensor",
    **{name: _reduction(name) for name in ("sum", "mean", "prod", "max", "min", "any", "all")},
    **{name: _spread(name) for name in ("var", "std")},
    **{name: _search(name) for name in ("argmax", "argmin")},
)


@extends("Tensor")
class _Tensor:
    def softmax(self, axis: int = -1) -> GGML.Tensor:
        return _c.softmax(self, axis)

    def log_softmax(self, axis: int = -1) -> GGML.Tensor:
        return _c.log_softmax(self, axis)

    def layer_norm(self, weight: Any = None, bias: Any = None, epsilon: float = 1e-5) -> Any:
        return _c.layer_norm(self, as_tensor(weight), as_tensor(bias), epsilon)

    def rms_norm(self, weight: Any = None, epsilon: float = 1e-5) -> GGML.Tensor:
        return _c.rms_norm(self, as_tensor(weight), epsilon)

    def rope(self, positions: Any, frequencies: Any, pairing: Any = None) -> GGML.Tensor:
        pairing = GGML.RopePairing.HALVES if pairing is None else pairing
        return _c.rope(self, as_indices(positions), as_tensor(frequencies), pairing)

    def attention(
        self,
        key: Any,
        value: Any,
        options: Any = None,
        *,
        length: Any = None,
        mask: Any = None,
        sinks: Any = None,
        **properties: Any,
    ) -> GGML.Tensor:
        """Takes a GGML.AttentionOptions, or its properties as keywords."""
        if length is not None:
            untyped = is_untyped(length)
            length = from_python(length, GGML.DataType.I32) if untyped else as_tensor(length)
            properties["length"] = length
        if mask is not None:
            properties["mask"] = as_tensor(mask)
        if sinks is not None:
            properties["sinks"] = as_tensor(sinks)
        if properties:
            if options is not None:
                raise TypeError("attention() takes options or keywords, not both")
            options = GGML.AttentionOptions(**properties)
        return _c.attention(self, as_tensor(key), as_tensor(value), options)

    def linear_attention(
        self, key: Any, value: Any, state: Any, log_decay: Any, beta: Any = None
    ) -> list[GGML.Tensor]:
        operands = map(as_tensor, (key, value, state, log_decay))
        return _c.linear_attention(self, *operands, None if beta is None else as_tensor(beta))

    def indexed_matmul(self, weights: Any, indices: Any) -> GGML.Tensor:
        untyped = is_untyped(indices)
        indices = from_python(indices, GGML.DataType.I64) if untyped else as_tensor(indices)
        return _c.indexed_matmul(self, as_tensor(weights), indices)
