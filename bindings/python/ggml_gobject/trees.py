"""Takes the tensors out of nested tuples, lists and dicts, and puts others in their places."""

import enum
import numbers
from collections.abc import Iterator
from typing import Any

from ggml_gobject import arrays
from ggml_gobject.classes import GGML

# Two values of these kinds that differ have different reprs.
_PLAIN = (type(None), type(...), bool, int, float, str, bytes, slice, range, enum.Enum)


class _Slot:
    def __repr__(self) -> str:
        return "<tensor>"


_SLOT = _Slot()


def _names_a_type(value: object) -> bool:
    if isinstance(value, type):
        return value.__module__ in ("builtins", "numpy")
    return any(base.__name__ == "dtype" for base in type(value).__mro__)


def _is_list_of_numbers(value: object) -> bool:
    first = value
    while isinstance(first, list) and first:
        first = first[0]
    return first is not value and isinstance(first, numbers.Real)


def _like(container: Any, items: list[Any]) -> Any:
    if isinstance(container, dict):
        return dict(zip(container, items, strict=True))
    if isinstance(container, list):
        return items
    return getattr(container, "_make", tuple)(items)


def _items(container: Any) -> Any:
    return container.values() if isinstance(container, dict) else container


def take_tensors(value: Any, tensors: list[GGML.Tensor], copy: bool) -> Any:
    """Appends to `tensors`, and gives the outline: `value` with a slot in place of each.

    Arrays and lists of numbers count as tensors. The repr of an outline tells it from any other.
    """
    if isinstance(value, GGML.Tensor):
        tensors.append(value)
    elif not isinstance(value, type) and (
        hasattr(value, "__array__") or _is_list_of_numbers(value)
    ):
        tensors.append(arrays.from_numpy(value, copy))
    elif isinstance(value, tuple | list | dict):
        return _like(value, [take_tensors(item, tensors, copy) for item in _items(value)])
    elif isinstance(value, _PLAIN) or _names_a_type(value):
        return value
    else:
        raise TypeError(
            "A GGML.Function takes and returns tensors, arrays, plain values, and tuples, lists "
            f"and dicts of those, but no {type(value).__name__}"
        )
    return _SLOT


def put_tensors(outline: Any, tensors: Iterator[GGML.Tensor]) -> Any:
    if outline is _SLOT:
        return next(tensors)
    if isinstance(outline, tuple | list | dict):
        return _like(outline, [put_tensors(item, tensors) for item in _items(outline)])
    return outline
