"""GGML.Tensor as a Python value: NumPy both ways, and conversions."""

from __future__ import annotations

import builtins
import numbers
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from gi.repository import GLib, GObject

from ggml_gobject import arrays
from ggml_gobject.calls import only_self, wrap_call
from ggml_gobject.causes import call_with_cause
from ggml_gobject.classes import GGML, Releasable, expose, extends, introspected
from ggml_gobject.operands import AnyDataType

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike, NDArray

_c = introspected("Tensor")

# These hold integers that a double does not, so those must not pass through one.
_WIDE_INTEGERS = (GGML.DataType.I64, GGML.DataType.U64)


def _listed(values: Sequence[float] | None) -> Sequence[float]:
    return () if values is None else values


def _as_type(type: Any) -> Any:
    """PyGObject itself takes the number of a member, and refuses None."""
    return type if type is None or isinstance(type, int) else arrays.as_data_type(type)


def _as_bytes(data: Any) -> GLib.Bytes:
    return data if isinstance(data, GLib.Bytes) else GLib.Bytes.new(memoryview(data).tobytes())


@extends("Tensor")
class _Tensor(Releasable):
    # Makes `other + tensor` call our __radd__, where the other has no regard for __array_ufunc__.
    __array_priority__ = 1000

    from_numpy = staticmethod(arrays.from_numpy)
    numpy = arrays.to_numpy

    def __new__(cls, values: ArrayLike | None = None, **properties: Any) -> GGML.Tensor:
        return GObject.Object.__new__(cls) if values is None else arrays.from_numpy(values)

    def __init__(self: Any, values: ArrayLike | None = None, **properties: Any) -> None:
        """With values, this is as `from_numpy()`."""
        if values is None:
            super(GGML.Tensor, self).__init__(**properties)
        else:
            self.set_properties(**properties)

    @staticmethod
    def new_input(name: str, type: AnyDataType, shape: Sequence[int] | None = None) -> GGML.Tensor:
        return _c.new_input(name, _as_type(type), shape)

    @staticmethod
    def new_state(type: AnyDataType, shape: Sequence[int] | None = None) -> GGML.Tensor:
        return _c.new_state(_as_type(type), shape)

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

    @property
    def dtype(self: GGML.Tensor) -> AnyDataType:
        """NumPy's dtype. For BF16 and quantized types, which NumPy lacks, it is `data_type`."""
        return arrays.as_dtype(self.get_data_type())

    def astype(self, dtype: AnyDataType, *, copy: bool = True) -> GGML.Tensor:
        """As `cast()`, also for NumPy's types. float64 becomes F32."""
        return _c.cast(self, arrays.as_data_type(dtype))

    def get_bytes(self) -> GLib.Bytes:
        return call_with_cause(_c.get_bytes, self)

    def to_doubles(self) -> list[float]:
        return call_with_cause(_c.to_doubles, self)

    def to_ints(self) -> list[int]:
        return call_with_cause(_c.to_ints, self)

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
                "Use all() or any() for the values, and `is` to tell tensors apart"
            )
        return bool(self.item())

    def __contains__(self: GGML.Tensor, value: object) -> bool:
        return bool(self.equal(value).numpy().any())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __index__(self: GGML.Tensor) -> int:
        if self.ndim != 0 or getattr(self.dtype, "kind", "f") not in "iu":
            raise TypeError("Only a tensor of one integer, with no axes, can stand for an integer")
        return int(self.item())

    def __str__(self: GGML.Tensor) -> str:
        """The values of a result, and otherwise the repr."""
        is_readable = self.is_result() and self.get_operation() is not None
        return str(self.numpy()) if is_readable else repr(self)

    def __format__(self, specification: str) -> str:
        return format(self.numpy()[()], specification) if specification else str(self)

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("A tensor of rank 0 has no length")
        return self.shape[0]

    def __iter__(self: GGML.Tensor) -> Iterator[GGML.Tensor]:
        return (self[i] for i in range(len(self)))


expose("Tensor", "data_type")
wrap_call("Tensor", "evaluate", only_self)
