"""NumPy arrays to tensors and back. NumPy is imported on first use, and is optional until then."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

from gi.overrides import pygobject_new_full

import _ggml_gobject
from ggml_gobject.classes import GGML
from ggml_gobject.errors import error

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

_NUMPY_NAMES = {
    GGML.DataType.F32: "float32",
    GGML.DataType.F16: "float16",
    GGML.DataType.I8: "int8",
    GGML.DataType.I16: "int16",
    GGML.DataType.I32: "int32",
    GGML.DataType.I64: "int64",
    GGML.DataType.U8: "uint8",
    GGML.DataType.U16: "uint16",
    GGML.DataType.U32: "uint32",
    GGML.DataType.U64: "uint64",
    GGML.DataType.BOOL: "bool",
}


def numpy_name(data_type: GGML.DataType) -> str | None:
    """The dtype with the same bits, if NumPy has one."""
    return _NUMPY_NAMES.get(data_type)


@functools.cache
def _storage_for(dtype: Any) -> tuple[GGML.DataType, Any]:
    """The data type for arrays of `dtype`, and the dtype that their memory must have for it."""
    if dtype.name == "bfloat16":
        return GGML.DataType.BF16, dtype
    name = "float32" if dtype.name == "float64" else dtype.name
    for data_type, candidate in _NUMPY_NAMES.items():
        if candidate == name:
            return data_type, name
    raise TypeError(f"No tensor type holds an array of {dtype}")


def from_numpy(array: ArrayLike, copy: bool = True) -> GGML.Tensor:
    """A constant with the array's values. float64 becomes F32.

    With `copy=False` the tensor shares the array's memory, if that is contiguous and of a tensor
    type, and the caller promises not to write to it.
    """
    import numpy as np

    given = np.asarray(array)
    data_type, dtype = _storage_for(given.dtype)
    dense = np.asarray(given, dtype, order="C")
    # A conversion has made a private copy already.
    must_copy = copy and (dense is given or dense.base is not None)
    memory = dense.view("uint16") if data_type is GGML.DataType.BF16 else dense
    return pygobject_new_full(_ggml_gobject.new_tensor(data_type, memory, must_copy), True)


def from_python(value: Any, data_type: GGML.DataType) -> GGML.Tensor:
    """A constant of `data_type` from a number or nested lists, which have no type of their own."""
    import numpy as np

    given = np.asarray(value)
    name = numpy_name(data_type)
    if name is None or name.startswith("float"):
        tensor = from_numpy(given.astype(name or "float32", casting="same_kind"), copy=False)
        return tensor.cast(data_type) if data_type is GGML.DataType.BF16 else tensor

    with np.errstate(invalid="ignore"):
        converted = given.astype(name)
    if not np.array_equal(given, converted):
        message = f"The values do not fit in a tensor of {name}"
        raise error(GGML.Error.TYPE, message)
    return from_numpy(converted, copy=False)


def to_numpy(tensor: GGML.Tensor) -> NDArray[Any]:
    """The values: a view of a result, a read-only view of a constant, or else a new array.

    BF16 and quantized values come as float32.
    """
    import numpy as np

    name = numpy_name(tensor.get_data_type())
    if name is None:
        name, tensor = "float32", tensor.cast(GGML.DataType.F32)
    if tensor.get_operands():
        # peek() would compute it too, but deaf to Ctrl-C.
        tensor = tensor.evaluate()
    return np.ndarray(tensor.get_shape(), name, _ggml_gobject.peek(tensor))
