"""NumPy arrays to tensors and back. NumPy is imported on first use, and is optional until then."""

from __future__ import annotations

import functools
import math
import numbers
from typing import TYPE_CHECKING, Any

from gi.overrides import pygobject_new_full

import _ggml_gobject
from ggml_gobject.classes import GGML, introspected
from ggml_gobject.errors import error

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

_c = introspected("Tensor")

_EXACT_IN_DOUBLE = 2**53
# Halfway from the largest BF16 number to 2**128.
_BF16_OVERFLOW = 2.0**128 - 2.0**119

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


def as_data_type(dtype: Any) -> GGML.DataType:
    """Takes a GGML.DataType, or whatever NumPy takes for a dtype."""
    if isinstance(dtype, GGML.DataType):
        return dtype
    if isinstance(dtype, str) and dtype == "bfloat16":
        return GGML.DataType.BF16

    import numpy as np

    return _storage_for(np.dtype(dtype))[0]


def is_real(tensor: GGML.Tensor) -> bool:
    """Whether it holds floats or quantized values."""
    return _NUMPY_NAMES.get(tensor.get_data_type(), "float").startswith("float")


def as_dtype(data_type: GGML.DataType) -> Any:
    """NumPy's dtype, or `data_type` itself if NumPy has none."""
    import numpy as np

    return np.dtype(_NUMPY_NAMES[data_type]) if data_type in _NUMPY_NAMES else data_type


def fail_to_hold(name: str) -> Exception:
    return error(GGML.Error.TYPE, f"The values do not fit in a tensor of {name}")


def _convert(given: NDArray[Any], name: str) -> NDArray[Any]:
    """A dense copy. Floats are rounded, but never to infinity."""
    import numpy as np

    try:
        with np.errstate(over="raise"):
            return given.astype(name, order="C")
    except (FloatingPointError, OverflowError):
        raise fail_to_hold(name) from None


def from_numpy(array: ArrayLike, copy: bool = True) -> GGML.Tensor:
    """A constant with the array's values. float64 becomes F32, and must fit its range.

    With `copy=False` the tensor shares the array's memory, if that is contiguous and of a tensor
    type, and the caller promises not to write to it.
    """
    import numpy as np

    given = np.asarray(array)
    data_type, dtype = _storage_for(given.dtype)
    dense = np.asarray(given, order="C") if given.dtype == dtype else _convert(given, dtype)
    # A conversion has made a private copy already.
    must_copy = copy and (dense is given or dense.base is not None)
    memory = dense.view("uint16") if data_type is GGML.DataType.BF16 else dense
    return from_bits(data_type, memory, must_copy)


def from_bits(data_type: GGML.DataType, array: NDArray[Any], copy: bool) -> GGML.Tensor:
    """A constant from a contiguous array whose elements have the size of `data_type`."""
    return pygobject_new_full(_ggml_gobject.new_tensor(data_type, array, copy), True)


def is_large_integer(value: Any) -> bool:
    """Whether `value` may be rounded if it goes to C as a double."""
    return isinstance(value, numbers.Integral) and abs(int(value)) > _EXACT_IN_DOUBLE


def fits_double(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not is_large_integer(value)


def has_floats(value: Any) -> bool:
    """Whether a number, or any in nested lists, is written as a float, however whole."""
    if isinstance(value, list | tuple):
        return any(map(has_floats, value))
    return isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral)


def _as_integers(value: Any, given: NDArray[Any], name: str) -> NDArray[Any]:
    """The array of `value`, which NumPy has read as `given`, if the type holds all of it."""
    import numpy as np

    if given.dtype.kind in "fO":
        # NumPy makes floats of all numbers if one is, which rounds large integers.
        given = np.array(value, object)
        if not all(abs(number) < math.inf and int(number) == number for number in given.flat):
            raise fail_to_hold(name)
    low, high = (0, 1) if name == "bool" else (np.iinfo(name).min, np.iinfo(name).max)
    if given.size > 0 and not low <= int(given.min()) <= int(given.max()) <= high:
        raise fail_to_hold(name)
    return given.astype(name)


def from_python(value: Any, data_type: GGML.DataType) -> GGML.Tensor:
    """A constant of `data_type` from a number or nested lists, which have no type of their own."""
    if fits_double(value) and (data_type in _NUMPY_NAMES or data_type == GGML.DataType.BF16):
        return _c.new_scalar(data_type, float(value))

    import numpy as np

    given = np.asarray(value)
    # NumPy would parse text, and take None for NaN.
    if given.dtype.kind not in "biufV" and not all(isinstance(v, numbers.Real) for v in given.flat):
        raise TypeError("A tensor holds only real numbers")

    name = _NUMPY_NAMES.get(data_type, "float32")
    if not name.startswith("float"):
        return from_numpy(_as_integers(value, given, name), copy=False)

    reals = _convert(given, name)
    if data_type != GGML.DataType.BF16:
        return from_numpy(reals, copy=False)
    if (np.isfinite(reals) & (abs(reals) >= _BF16_OVERFLOW)).any():
        raise fail_to_hold("bfloat16")
    return from_numpy(reals, copy=False).cast(data_type)


def to_numpy(tensor: GGML.Tensor) -> NDArray[Any]:
    """The values: a view of a result, a read-only view of a constant, or else a new array.

    BF16 and quantized values come as float32.
    """
    import numpy as np

    name = _NUMPY_NAMES.get(tensor.get_data_type())
    if name is None:
        name, tensor = "float32", tensor.cast(GGML.DataType.F32)
    if tensor.get_operation() != "constant":
        # peek() could do this too, but would be deaf to Ctrl-C.
        tensor = tensor.evaluate()
    return np.ndarray(tensor.get_shape(), name, _ggml_gobject.peek(tensor))
