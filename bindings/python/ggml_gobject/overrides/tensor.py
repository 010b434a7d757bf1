"""GGML.Tensor as a Python value: NumPy both ways, and conversions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from gi.repository import GLib

from ggml_gobject import arrays
from ggml_gobject.calls import only_self, wrap_call
from ggml_gobject.classes import GGML, Releasable, expose, extends, introspected

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

_c = introspected("Tensor")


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
        return bool(self.numpy())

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
