"""Defaults and plain operands for gathers, scatters, padding and einsum."""

import itertools
from collections.abc import Iterable
from typing import Any

from ggml_gobject.classes import GGML, extends, introspected
from ggml_gobject.errors import error
from ggml_gobject.operands import (
    Integers,
    as_indices,
    as_integers,
    as_operand,
    as_operands,
    refuse_numpy_extras,
)

_c = introspected("Tensor")

_PAD_MODES = ("constant", "reflect", "edge", "wrap")


@extends("Tensor")
class _Tensor:
    def take_along_axis(self, indices: Any, axis: int = -1) -> GGML.Tensor:
        return _c.take_along_axis(self, as_indices(indices), axis)

    def scatter(
        self, indices: Any, updates: Any, axis: int = 0, mode: Any = GGML.ScatterMode.REPLACE
    ) -> GGML.Tensor:
        return _c.scatter(self, as_indices(indices), as_operand(updates, self), axis, mode)

    def gather_nd(self, indices: Any, n_batch_axes: int = 0) -> GGML.Tensor:
        return _c.gather_nd(self, as_indices(indices), n_batch_axes)

    def scatter_nd(self, indices: Any, updates: Any, mode: Any = GGML.ScatterMode.REPLACE) -> Any:
        return _c.scatter_nd(self, as_indices(indices), as_operand(updates, self), mode)

    def top_k(self, k: int, axis: int = -1, largest: bool = True) -> list[GGML.Tensor]:
        return list(_c.top_k(self, k, axis, largest))

    def top_k_indices(self, k: int, axis: int = -1, largest: bool = True) -> GGML.Tensor:
        return _c.top_k_indices(self, k, axis, largest)

    def sort(
        self, axis: int | None = -1, kind: str | None = None, *, descending: bool = False
    ) -> GGML.Tensor:
        """Gives a new tensor, as numpy.sort does. It is stable, which is right for any `kind`."""
        return _c.sort(_c.flatten(self) if axis is None else self, axis or 0, descending)

    def argsort(
        self, axis: int | None = -1, kind: str | None = None, *, descending: bool = False
    ) -> GGML.Tensor:
        return _c.argsort(_c.flatten(self) if axis is None else self, axis or 0, descending)

    def cumsum(
        self,
        axis: int | None = None,
        *,
        exclusive: bool = False,
        reverse: bool = False,
        dtype: None = None,
        out: None = None,
    ) -> GGML.Tensor:
        """Without an axis, the sums run through all elements."""
        refuse_numpy_extras(dtype, out)
        flags = GGML.CumsumFlags.EXCLUSIVE if exclusive else GGML.CumsumFlags.NONE
        if reverse:
            flags |= GGML.CumsumFlags.REVERSE
        return _c.cumsum(_c.reshape(self, [-1]) if axis is None else self, axis or 0, flags)

    def pad(
        self: GGML.Tensor,
        pad_width: Any,
        mode: GGML.PadMode | str = "constant",
        *,
        constant_values: Any = None,
    ) -> GGML.Tensor:
        """As numpy.pad, with one constant. A negative width cuts elements off."""
        import numpy as np

        if isinstance(mode, str):
            if mode not in _PAD_MODES:
                raise ValueError(f"The mode is one of {', '.join(_PAD_MODES)}, not {mode!r}")
            mode = getattr(GGML.PadMode, mode.upper())
        starts, ends = np.broadcast_to(pad_width, (self.ndim, 2)).T
        value = as_operand(constant_values, self)
        return _c.pad(self, as_integers(starts), as_integers(ends), mode, value)

    def split_sizes(self, sizes: Integers, axis: int = 0) -> list[GGML.Tensor]:
        return list(_c.split_sizes(self, as_integers(sizes), axis))

    def split(self: GGML.Tensor, indices_or_sections: Integers, axis: int = 0) -> list[GGML.Tensor]:
        """As numpy.split: into that many equal parts, or at those places."""
        if isinstance(indices_or_sections, Iterable):
            cuts = [None, *indices_or_sections, None]
            return [self.slice(axis, start, stop) for start, stop in itertools.pairwise(cuts)]
        count, length = indices_or_sections, self.slice(axis).shape[axis]
        if not 0 < count <= max(length, 1) or length % count:
            raise error(GGML.Error.SHAPE, f"split: {length} elements make no {count} equal parts")
        return self.split_sizes([length // count] * count, axis)

    def tile(self, *counts: Integers, repeats: Integers | None = None) -> GGML.Tensor:
        return _c.tile(self, as_integers(*counts) if repeats is None else as_integers(repeats))

    def repeat(self: GGML.Tensor, repeats: Integers, axis: int | None = None) -> GGML.Tensor:
        """As numpy.repeat: each element that often."""
        import numpy as np

        source, axis = (self.flatten(), 0) if axis is None else (self, axis)
        return source.take(
            np.arange(source.slice(axis).shape[axis]).repeat(np.asarray(repeats)), axis
        )

    def tril(self, k: int = 0) -> GGML.Tensor:
        return _c.tril(self, k)

    def triu(self, k: int = 0) -> GGML.Tensor:
        return _c.triu(self, k)

    def one_hot(self, depth: int, axis: int = -1) -> GGML.Tensor:
        return _c.one_hot(self, depth, axis)

    @staticmethod
    def einsum(equation: str, *tensors: Any, operands: Iterable[Any] = ()) -> GGML.Tensor:
        """Takes the operands one by one, or as one list of tensors."""
        first = tensors[0] if len(tensors) == 1 else None
        if isinstance(first, list | tuple) and any(hasattr(item, "__array__") for item in first):
            tensors = tuple(first)
        return _c.einsum(equation, as_operands([*tensors, *operands]))
