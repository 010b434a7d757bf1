"""What Python passes where the library wants a tensor, a shape or axes."""

import numbers
import operator
from collections.abc import Iterable
from typing import Any, TypeAlias

from gi.repository import GLib

from ggml_gobject import arrays
from ggml_gobject.classes import GGML, introspected

_c = introspected("Tensor")

Integers: TypeAlias = int | Iterable[int]
# A tensor, an array, a number or a list.
Operand: TypeAlias = Any
# A GGML.DataType, or whatever NumPy takes for a dtype.
AnyDataType: TypeAlias = Any


def is_untyped(value: object) -> bool:
    """Numbers and lists take the type of the tensor that they meet. Arrays keep their own."""
    return isinstance(value, numbers.Real | list | tuple | range)


def is_operand(value: object) -> bool:
    return is_untyped(value) or hasattr(value, "__array__")


def as_tensor(value: Any) -> GGML.Tensor:
    """None passes, for the library to accept or report."""
    return value if value is None or isinstance(value, GGML.Tensor) else arrays.from_numpy(value)


def as_operand(value: Any, partner: GGML.Tensor) -> GGML.Tensor:
    if not is_untyped(value):
        return as_tensor(value)
    try:
        return _in_type_of(partner, value)
    except GLib.Error as error:
        if error.matches(GGML.error_quark(), GGML.Error.TYPE) and not arrays.is_real(partner):
            error.message += (
                ". A number takes the type of the tensor that it meets, so convert the tensor "
                "first, with astype()"
            )
        raise


def _in_type_of(partner: GGML.Tensor, value: Any) -> GGML.Tensor:
    """Numbers and lists must not become zero or infinite in the partner's type."""
    if arrays.fits_double(value):
        return _c.scalar_like(partner, float(value))

    import numpy as np

    operand = arrays.from_python(value, partner.get_data_type())
    if np.count_nonzero(operand.numpy()) != np.count_nonzero(value):
        raise arrays.fail_to_hold(operand.numpy().dtype.name)
    return operand


def as_operands(values: Iterable[Any]) -> list[GGML.Tensor]:
    """Values that must agree in type: the untyped ones follow the first typed one."""
    items = [value if is_untyped(value) else as_tensor(value) for value in values]
    partner = next((item for item in items if isinstance(item, GGML.Tensor)), None)
    if partner is None:
        # Then a float makes floats of all, and an integer makes integers of booleans.
        kinds = [as_tensor(item) for item in items if item is not None]
        order = [GGML.DataType.F32, GGML.DataType.I64]
        partner = next((k for t in order for k in kinds if k.get_data_type() == t), None)
    return [as_tensor(item) if partner is None else as_operand(item, partner) for item in items]


def as_indices(value: Any) -> GGML.Tensor:
    return arrays.from_python(value, GGML.DataType.I64) if is_untyped(value) else as_tensor(value)


def as_integers(*values: Integers) -> list[int]:
    """Reads both `f(2, 3)` and `f([2, 3])`."""
    first = values[0] if len(values) == 1 else None
    is_list = isinstance(first, Iterable) and getattr(first, "ndim", 1) > 0
    items: Any = first if is_list else values
    return [operator.index(item) for item in items]


def refuse_numpy_extras(dtype: object, out: object) -> None:
    """np.sum(tensor) and the like call the tensor's method with these two."""
    if dtype is not None or out is not None:
        raise TypeError("A tensor takes no dtype or out; use astype(), or numpy() for an array")
