"""Subscripts, and NumPy's defaults for the operations that rearrange a tensor."""

import functools
import numbers
import operator
from collections.abc import Iterable
from typing import Any

from gi.repository import GLib

from ggml_gobject.arrays import from_python, is_real
from ggml_gobject.classes import GGML, extends, introspected
from ggml_gobject.errors import TensorIndexError, error
from ggml_gobject.operands import (
    Integers,
    as_indices,
    as_integers,
    as_operand,
    as_operands,
    as_tensor,
    is_untyped,
)

_c = introspected("Tensor")


@extends("Tensor")
class _Tensor:
    @property
    def T(self) -> GGML.Tensor:
        return _c.transpose(self)

    @property
    def mT(self) -> GGML.Tensor:
        """With the last two axes swapped."""
        return _c.swapaxes(self, -1, -2)

    def copy(self) -> GGML.Tensor:
        """As `contiguous()`, since a tensor never changes."""
        return _c.contiguous(self)

    def reshape(self, *dimensions: Integers, shape: Integers | None = None) -> GGML.Tensor:
        return _c.reshape(self, as_integers(*dimensions) if shape is None else as_integers(shape))

    def permute(self, *order: Integers, axes: Integers | None = None) -> GGML.Tensor:
        return _c.permute(self, as_integers(*order) if axes is None else as_integers(axes))

    def transpose(self, *axes: Any) -> GGML.Tensor:
        """Reverses the axes, or puts them in the given order."""
        return _c.transpose(self) if not axes or axes[0] is None else self.permute(*axes)

    def squeeze(self: GGML.Tensor, axis: Integers | None = None) -> GGML.Tensor:
        """Without an axis, drops all those of length 1."""
        if axis is None:
            return _c.reshape(self, [length for length in self.shape if length != 1])
        result = self
        for each in reversed(_sorted_axes(axis, self.ndim)):
            result = _c.squeeze(result, each)
        return result

    def expand_dims(self: GGML.Tensor, axis: Integers) -> GGML.Tensor:
        axes = as_integers(axis)
        result = self
        for each in _sorted_axes(axes, self.ndim + len(axes)):
            result = _c.expand_dims(result, each)
        return result

    def ravel(self) -> GGML.Tensor:
        """As `flatten()`."""
        return _c.flatten(self)

    def slice(
        self, axis: int, start: int | None = None, stop: int | None = None, step: int = 1
    ) -> GGML.Tensor:
        return _slice(self, axis, slice(start, stop, step))

    def take(self, indices: Any, axis: int | None = None) -> GGML.Tensor:
        """Without an axis, the indices count through all elements."""
        source = _c.reshape(self, [-1]) if axis is None else self
        return _c.take(source, as_indices(indices), axis or 0)

    def write(self, value: Any, position: Any = 0, axis: int = 0) -> GGML.Tensor:
        return _c.write(self, as_operand(value, self), as_indices(position), axis)

    def write_ring(self, value: Any, position: Any = 0, axis: int = 0) -> GGML.Tensor:
        return _c.write_ring(self, as_operand(value, self), as_indices(position), axis)

    @staticmethod
    def concat(tensors: Iterable[Any], axis: int = 0) -> GGML.Tensor:
        return _c.concat(as_operands(tensors), axis)

    @staticmethod
    def stack(tensors: Iterable[Any], axis: int = 0) -> GGML.Tensor:
        """Joins tensors of one shape along a new axis."""
        return _c.concat([_c.expand_dims(tensor, axis) for tensor in as_operands(tensors)], axis)

    @staticmethod
    def select(index: Any, branches: Iterable[Any]) -> GGML.Tensor:
        index = from_python(index, GGML.DataType.I32) if is_untyped(index) else as_tensor(index)
        return _c.select(index, as_operands(branches))

    def __getitem__(self: GGML.Tensor, key: Any) -> GGML.Tensor:
        items = list(key) if isinstance(key, tuple) else [key]
        result, axis = self, 0
        lookups: dict[int, GGML.Tensor] = {}

        for item in _without_ellipsis(items, self.ndim):
            if item is None:
                result = _c.expand_dims(result, axis)
            elif isinstance(item, slice):
                result = result if item == slice(None) else _slice(result, axis, item)
            elif isinstance(item, numbers.Integral):
                result = _pick(result, axis, item)
                continue
            else:
                lookups[axis] = as_indices(item)
            axis += 1

        if not lookups:
            return result
        place = min(lookups) if _lookups_are_adjacent(items) else 0
        return _look_up(result, lookups, place)

    def __setitem__(self, key: Any, value: Any) -> None:
        raise TypeError("A tensor never changes; use where() or scatter(), or numpy() for an array")


def _sorted_axes(axes: Integers, rank: int) -> list[int]:
    """One that is out of range stays as it is, for C to report."""
    found = sorted(axis + rank if -rank <= axis < 0 else axis for axis in as_integers(axes))
    if len(set(found)) < len(found):
        raise error(GGML.Error.INVALID_ARGUMENT, f"The axes {axes} name one axis twice")
    return found


def _move_axes(tensor: GGML.Tensor, axes: Iterable[int], place: int) -> GGML.Tensor:
    moved = list(axes)
    others = [axis for axis in range(tensor.ndim) if axis not in moved]
    order = others[:place] + moved + others[place:]
    return tensor if order == sorted(order) else _c.permute(tensor, order)


def _look_up(tensor: GGML.Tensor, lookups: dict[int, GGML.Tensor], place: int) -> GGML.Tensor:
    """Indexes each axis with its tensor, and puts the axes of those at `place`."""
    first, indices = min(lookups), list(lookups.values())
    if len(lookups) == 1:
        picked = _c.take(tensor, indices[0], first)
        return _move_axes(picked, range(first, first + indices[0].ndim), place)

    if any(map(is_real, indices)):
        raise _index_error("The tensors of a subscript must hold integers", GGML.Error.TYPE)
    indices = [_c.cast(each, GGML.DataType.I64) for each in indices]
    shape = functools.reduce(_c.add, indices).shape
    tuples = GGML.Tensor.stack([_c.broadcast_to(each, shape) for each in indices], -1)
    picked = _c.gather_nd(_move_axes(tensor, lookups, 0), tuples, 0)
    return _move_axes(picked, range(len(shape)), place)


def _index_error(message: str, code: GGML.Error = GGML.Error.INVALID_ARGUMENT) -> GLib.Error:
    return error(code, message, TensorIndexError)


def _without_ellipsis(items: list[Any], rank: int) -> list[Any]:
    if any(_is_mask(item) for item in items):
        raise _index_error("A boolean subscript gives no fixed shape; use where()")
    ellipses = [i for i, item in enumerate(items) if item is Ellipsis]
    used = sum(item is not None for item in items) - len(ellipses)
    if len(ellipses) > 1:
        raise _index_error("A subscript takes one ellipsis at most")
    if used > rank:
        raise _index_error(f"{used} indices are too many for a tensor of rank {rank}")
    if not ellipses:
        return items
    return items[: ellipses[0]] + [slice(None)] * (rank - used) + items[ellipses[0] + 1 :]


def _is_mask(item: object) -> bool:
    while isinstance(item, list | tuple) and item:
        item = item[0]
    return isinstance(item, bool) or str(getattr(item, "dtype", "")) == "bool"


def _lookups_are_adjacent(items: list[Any]) -> bool:
    """NumPy puts the index tensor's axes first if a slice parts it from an integer."""
    places = [
        i
        for i, item in enumerate(items)
        if not (item is None or item is Ellipsis or isinstance(item, slice))
    ]
    return places[-1] - places[0] == len(places) - 1


def _slice(tensor: GGML.Tensor, axis: int, bounds: slice) -> GGML.Tensor:
    def clamp(value: Any, default: int) -> int:
        if value is None:
            return default
        return max(GLib.MININT64, min(operator.index(value), GLib.MAXINT64))

    step = clamp(bounds.step, 1)
    first, last = (GLib.MININT64, GLib.MAXINT64)[:: -1 if step < 0 else 1]
    return _c.slice(tensor, axis, clamp(bounds.start, first), clamp(bounds.stop, last), step)


def _pick(tensor: GGML.Tensor, axis: int, item: numbers.Integral) -> GGML.Tensor:
    index, length = int(item), tensor.shape[axis]
    if not -length <= index < length:
        message = f"Index {index} is out of range for an axis of length {length}"
        raise _index_error(message, GGML.Error.OUT_OF_RANGE)
    start = index % length
    return _c.squeeze(_c.slice(tensor, axis, start, start + 1, 1), axis)
