"""Defaults and plain operands for gathers, scatters, padding and einsum."""

from typing import Any

from ggml_gobject.classes import GGML, extends, introspected
from ggml_gobject.operands import Integers, as_indices, as_integers, as_operand, as_operands

_c = introspected("Tensor")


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

    def cumsum(self, axis: int, exclusive: bool = False, reverse: bool = False) -> GGML.Tensor:
        return _c.cumsum(self, axis, exclusive, reverse)

    def pad(self, padding: Integers, mode: Any = GGML.PadMode.CONSTANT, value: Any = None) -> Any:
        return _c.pad(self, as_integers(padding), mode, as_operand(value, self))

    def split(self, sizes: Integers, axis: int = 0) -> list[GGML.Tensor]:
        return list(_c.split(self, as_integers(sizes), axis))

    def tile(self, *repeats: Integers) -> GGML.Tensor:
        return _c.tile(self, as_integers(*repeats))

    def tril(self, diagonal: int = 0) -> GGML.Tensor:
        return _c.tril(self, diagonal)

    def triu(self, diagonal: int = 0) -> GGML.Tensor:
        return _c.triu(self, diagonal)

    def one_hot(self, depth: int, axis: int = -1) -> GGML.Tensor:
        return _c.one_hot(self, depth, axis)

    @staticmethod
    def einsum(equation: str, operands: Any) -> GGML.Tensor:
        return _c.einsum(equation, as_operands(operands))
