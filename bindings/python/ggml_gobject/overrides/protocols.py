"""NumPy's functions on tensors: they build a node where there is one, and else read the values."""

import inspect
from collections.abc import Callable
from typing import Any

from gi.repository import GLib

from ggml_gobject.classes import GGML, extends
from ggml_gobject.numpy_functions import FUNCTIONS
from ggml_gobject.numpy_ufuncs import OPERATORS, UFUNCS
from ggml_gobject.operands import Operand


def _list_tensors(value: Any) -> list[GGML.Tensor]:
    if isinstance(value, list | tuple):
        return [tensor for item in value for tensor in _list_tensors(item)]
    return [value] if isinstance(value, GGML.Tensor) else []


def _are_results(*values: Any) -> bool:
    return all(tensor.is_result() for tensor in _list_tensors(values))


def _read(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_read, value))
    if not isinstance(value, GGML.Tensor):
        return value
    array = value.numpy()
    if not value.is_result():
        # A function that writes to its argument would write to a copy.
        array.flags.writeable = False
    return array


def _call_on_values(function: Any, name: str, arguments: Any, keywords: dict[str, Any]) -> Any:
    if _list_tensors(keywords.get("out")):
        raise TypeError("A tensor never changes, so it cannot be given as out")
    try:
        arguments = _read(arguments)
        keywords = {key: _read(value) for key, value in keywords.items()}
    except GLib.Error as error:
        if not error.matches(GGML.error_quark(), GGML.Error.INPUT):
            raise
        reason = "cannot write to an array" if "out" in keywords else "has no operation for this"
        raise TypeError(
            f"numpy.{name}: a graph {reason}, and a tensor that needs an input has no values to "
            "give to NumPy"
        ) from error
    return function(*arguments, **keywords)


def _build(builder: Callable[..., Any] | None, arguments: Any, keywords: dict[str, Any]) -> Any:
    if builder is None:
        return NotImplemented
    try:
        inspect.signature(builder).bind(*arguments, **keywords)
    except TypeError:
        return NotImplemented
    return builder(*arguments, **keywords)


@extends("Tensor")
class _Tensor:
    def dot(self, b: Operand) -> GGML.Tensor:
        """As numpy.dot."""
        return FUNCTIONS["dot"](self, b)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **keywords: Any) -> Any:
        name = ufunc.__name__
        # `array + result` comes this way, and must give a tensor as `result + array` does.
        is_operator = name in OPERATORS.split() and not isinstance(inputs[0], GGML.Tensor)
        if method != "__call__":
            name += f".{method}"
        elif name in UFUNCS and not keywords and (is_operator or not _are_results(inputs)):
            return UFUNCS[name](*inputs)
        return _call_on_values(getattr(ufunc, method), name, inputs, keywords)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        name = f"{function.__module__}.{function.__name__}".removeprefix("numpy.")
        if not _are_results(args, *kwargs.values()):
            built = _build(FUNCTIONS.get(name), args, kwargs)
            if built is not NotImplemented:
                return built
        if not _list_tensors([args, *kwargs.values()]):
            # The tensor is in a container that only NumPy itself looks into.
            return getattr(function, "_implementation", function)(*args, **kwargs)
        return _call_on_values(function, name, args, kwargs)
