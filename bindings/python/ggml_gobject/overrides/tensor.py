"""GGML.Tensor as a Python value: NumPy both ways, and conversions."""

from __future__ import annotations

import builtins
import numbers
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from gi.repository import GLib

from ggml_gobject import arrays
from ggml_gobject.calls import only_self, wrap_call
from ggml_gobject.classes import GGML, Releasable, expose, extends, introspected

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

_c = introspected("Tensor")

# These hold integers that a double does not, so those must not pass through one.
_WIDE_INTEGERS = (GGML.DataType.I64, GGML.DataType.U64)


def _listed(values: Sequence[float] | None) -> Sequence[float]:
    return () if values is None else values


def _as_bytes(data: Any) -> GLib.Bytes:
    return data if isinstance(data, GLib.Bytes) else GLib.Bytes.new(memoryview(data).tobytes())


@extends("Tensor")
class _Tensor(Releasable):
    # Makes `array + tensor` call our __radd__, while np.exp(result) still reads the values.
    __array_priority__ = 1000

    from_numpy = staticmethod(arrays.from_numpy)
    numpy = arrays.to_numpy

    @staticmethod
    def new_from_bytes(type: GGML.DataType, shape: Sequence[int], bytes: Any) -> GGML.Tensor:
        """A constant that copies a GLib.Bytes or any object with the buffer protocol."""
        return _c.new_from_bytes(type, shape, _as_bytes(bytes))

    @staticmethod
    def new_scalar(type: GGML.DataType, value: float) -> GGML.Tensor:
        if type in _WIDE_INTEGERS and arrays.is_large_integer(value):
            return arrays.from_python(value, type)
        return _c.new_scalar(type, value)

    @staticmethod
    def new_from_doubles(
        type: GGML.DataType,
        shape: Sequence[int] | None = None,
        values: Sequence[float] | None = None,
    ) -> GGML.Tensor:
        if type in _WIDE_INTEGERS and any(map(arrays.is_large_integer, _listed(values))):
            return _c.new_from_bytes(type, shape, arrays.from_python(values, type).get_bytes())
        return _c.new_from_doubles(type, shape, values)

    @staticmethod
    def new_from_ints(
        type: GGML.DataType,
        shape: Sequence[int] | None = None,
        values: Sequence[int] | None = None,
    ) -> GGML.Tensor:
        # PyGObject would cut off fractions.
        kinds = set(map(builtins.type, _listed(values)))
        if not all(issubclass(kind, numbers.Integral) for kind in kinds):
            return GGML.Tensor.new_from_doubles(type, shape, values)
        return _c.new_from_ints(type, shape, values)

    def scalar_like(self: GGML.Tensor, value: float) -> GGML.Tensor:
        if self.get_data_type() in _WIDE_INTEGERS:
            return GGML.Tensor.new_scalar(self.get_data_type(), value)
        return _c.scalar_like(self, value)

    @staticmethod
    def new_from_pixels(
        pixels: Any, width: int, height: int, row_stride: int, layout: str
    ) -> GGML.Tensor:
        """Takes a GLib.Bytes or any object with the buffer protocol."""
        return _c.new_from_pixels(_as_bytes(pixels), width, height, row_stride, layout)

    @property
    def shape(self: GGML.Tensor) -> tuple[int, ...]:
        return tuple(self.get_shape())

    @property
    def ndim(self: GGML.Tensor) -> int:
        return self.get_rank()

    @property
    def size(self: GGML.Tensor) -> int:
        return self.get_n_elements()

    @property
    def nbytes(self: GGML.Tensor) -> int:
        return self.get_byte_size()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        values = self.numpy()
        if copy is False and dtype is not None and values.dtype != dtype:
            raise ValueError(f"Converting {values.dtype} to {dtype} needs a copy")
        return values.astype(values.dtype if dtype is None else dtype, copy=bool(copy))

    def item(self) -> float | int | bool:
        return self.numpy().item()

    def tolist(self) -> Any:
        return self.numpy().tolist()

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(
                f"The truth value of a tensor of {self.size} elements is ambiguous. "
                "Use numpy().all() or any() for the values, and `is` to tell tensors apart"
            )
        return bool(self.item())

    def __contains__(self: GGML.Tensor, value: object) -> bool:
        return bool(self.equal(value).numpy().any())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("A tensor of rank 0 has no length")
        return self.shape[0]

    def __iter__(self: GGML.Tensor) -> Iterator[GGML.Tensor]:
        return (self[i] for i in range(len(self)))


expose("Tensor", "data_type")
wrap_call("Tensor", "evaluate", only_self)
