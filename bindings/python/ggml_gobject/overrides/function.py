"""GGML.Function as a decorator."""

from __future__ import annotations

import functools
import threading
import types
from collections.abc import Callable
from typing import Any, TypeAlias

from gi.repository import Gio, GLib, GObject

from ggml_gobject.calls import AWAIT, call_blocking, check_cancellable
from ggml_gobject.causes import call_with_cause
from ggml_gobject.classes import GGML, Releasable, extends, introspected, wrap_vfunc
from ggml_gobject.errors import error
from ggml_gobject.trees import put_tensors, take_tensors

_c = introspected("Function")

# Whatever the decorated function returns, with results in place of its tensors.
Outputs: TypeAlias = Any


class _Thread(threading.local):
    """C builds a graph on the calling thread, before the call returns."""

    call: _Call | None = None
    is_building = False


_thread = _Thread()


class _Call:
    """The arguments of one call, as C takes them."""

    def __init__(self, function: Any, arguments: Any, keywords: dict[str, Any]) -> None:
        self.function = function
        self.inputs: list[GGML.Tensor] = []
        self.variant = None if _code_of(function) else keywords.pop("variant", None)
        self.outline = take_tensors((arguments, keywords), self.inputs, copy=False)
        if _code_of(function):
            self.variant = repr(self.outline)
        self.exception: BaseException | None = None

    def apply_code(self, inputs: list[GGML.Tensor]) -> Any:
        arguments, keywords = put_tensors(self.outline, iter(inputs))
        return _code_of(self.function)(*arguments, **keywords)

    def make(self, method: Callable[..., Any], *rest: Any) -> Any:
        """Calls a method in C. An exception of the user's code takes the place of its error."""
        outer, _thread.call = _thread.call, self
        try:
            return method(self.function, self.inputs, self.variant, *rest)
        except GLib.Error:
            if self.exception is None:
                raise
        finally:
            _thread.call = outer
        try:
            raise self.exception
        finally:
            self.exception = None

    def find_packer(self) -> Callable[[list[GGML.Tensor]], Any]:
        """Gives what arranges the results as the user's code has arranged its outputs."""
        graph = self.make(_c.get_plan).get_graph()
        outline = getattr(graph, "_outline", None)
        return list if outline is None else lambda results: put_tensors(outline, iter(results))

    def start(self, cancellable: Any, callback: Any, *user_data: Any) -> None:
        def on_ready(_source: object, result: Any) -> None:
            result._outcome = outcome
            if callback is not None:
                callback(self.function, result, *user_data)

        outcome: Any
        try:
            outcome = self.find_packer()
        except Exception as exception:
            outcome = exception
            Gio.Task.new(self.function, None, on_ready).return_boolean(False)
        else:
            self.make(_c.compute_async, cancellable, on_ready)


def _code_of(function: GGML.Function) -> Any:
    return vars(function).get("__wrapped__")


def _is_code(value: object) -> bool:
    return callable(value) and not isinstance(value, type)


def _with_code(model: GGML.Function, code: Callable[..., Any]) -> GGML.Function:
    names = [spec.name for spec in GGML.Function.list_properties()]
    return GGML.Function(code, **{name: model.get_property(name) for name in names})


def _split_off_call_arguments(arguments: tuple[Any, ...]) -> tuple[Any, Any]:
    """As in GIO, a cancellable, a callback and its data may follow the function's own arguments."""
    for i, argument in enumerate(arguments):
        has_callback = i + 1 < len(arguments) and _is_code(arguments[i + 1])
        if isinstance(argument, Gio.Cancellable) or (argument is None and has_callback):
            return arguments[:i], arguments[i:]
    return arguments, ()


def _keeping_exceptions(vfunc: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(vfunc)
    def build(self: GGML.Function, inputs: list[GGML.Tensor], variant: str | None) -> Any:
        call, was_building = _thread.call, _thread.is_building
        _thread.is_building = True
        try:
            return vfunc(self, inputs, variant)
        except BaseException as exception:
            if call is None:
                raise
            if isinstance(exception, GLib.Error) and exception.matches(
                GGML.error_quark(), GGML.Error.INPUT
            ):
                exception.add_note("In a GGML.Function, arguments have shapes but no values yet")
            call.exception = exception
            return None
        finally:
            _thread.is_building = was_building

    return build


@extends("Function")
class _Function(Releasable):
    def __init_subclass__(cls) -> None:
        wrap_vfunc(cls, "do_build", _keeping_exceptions)

    def __new__(cls, *arguments: Any, **properties: Any) -> GGML.Function:
        return GObject.Object.__new__(_Decorated if cls is GGML.Function else cls)

    def __init__(self: Any, function: Callable[..., Any] | None = None, **properties: Any) -> None:
        """`function` builds outputs from its arguments, once for each new set of shapes.

        Without it, this is a decorator that passes its properties on.
        """
        if function is not None and not callable(function):
            raise TypeError(f"Expected a function, not {type(function).__name__}")
        super(GGML.Function, self).__init__(**properties)
        if function is not None:
            functools.update_wrapper(self, function, updated=())
            # PyGObject's repr() fails on the None of code that belongs to no module.
            self.__module__ = self.__module__ or __name__

    def __get__(self, instance: object, owner: type | None = None) -> GGML.Function:
        """As a method, it has plans of its own for each instance."""
        if instance is None or not _code_of(self):
            return self
        # Not by name, which an override has in common with its super(). A copy of the instance
        # starts with the original's.
        bound = vars(instance).get("_ggml_functions", {})
        if self not in bound or _code_of(bound[self]).__self__ is not instance:
            method = _with_code(self, types.MethodType(_code_of(self), instance))
            bound = vars(instance)["_ggml_functions"] = bound | {self: method}
        return bound[self]

    def __call__(
        self: Any, *arguments: Any, cancellable: Gio.Cancellable | None = None, **keywords: Any
    ) -> Outputs:
        """As `compute()`. Inside another function, it becomes a part of that one's graph."""
        if not _code_of(self) and len(arguments) == 1 and _is_code(arguments[0]):
            return _with_code(self, arguments[0])
        if not _code_of(self) or not _thread.is_building:
            return self.compute(*arguments, cancellable=cancellable, **keywords)

        inputs: list[GGML.Tensor] = []
        outline = take_tensors((arguments, keywords), inputs, copy=True)
        arguments, keywords = put_tensors(outline, iter(inputs))
        return _code_of(self)(*arguments, **keywords)

    def get_plan(self, *arguments: Any, **keywords: Any) -> GGML.ComputePlan:
        """Takes the arguments of a call."""
        return _Call(self, arguments, keywords).make(_c.get_plan)

    def compute(
        self, *arguments: Any, cancellable: Gio.Cancellable | None = None, **keywords: Any
    ) -> Outputs:
        """Takes the decorated function's arguments, and gives results in place of its outputs.

        Tensors, arrays and lists of numbers are inputs, and arrays are borrowed until the run ends.
        Any other argument reaches the function as it is, and has plans of its own.
        """
        if arguments and isinstance(arguments[-1], Gio.Cancellable):
            arguments, cancellable = arguments[:-1], arguments[-1]
        check_cancellable(cancellable)
        call = _Call(self, arguments, keywords)
        pack = call.find_packer()
        return pack(call_blocking(call.make, _c.compute, cancellable=cancellable))

    def compute_async(
        self: Any,
        *arguments: Any,
        cancellable: Gio.Cancellable | None = None,
        callback: Callable[..., object] | None = AWAIT,
        **keywords: Any,
    ) -> Outputs:
        """Without a callback this gives a coroutine, and cancelling its task cancels the call."""
        arguments, rest = _split_off_call_arguments(arguments)
        cancellable, callback = (*rest, *(cancellable, callback)[len(rest) :])[:2]
        check_cancellable(cancellable)
        call = _Call(self, arguments, keywords)
        if callback is not AWAIT:
            return call.start(cancellable, callback, *rest[2:])

        from ggml_gobject.awaiting import await_call

        return await_call(call.start, (), self.compute_finish, cancellable)

    def compute_finish(self, result: Gio.AsyncResult) -> Outputs:
        outcome = getattr(result, "_outcome", list)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome(call_with_cause(_c.compute_finish, self, result))


class _Decorated(GGML.Function):
    __gtype_name__ = "GgoPythonFunction"

    def do_build(self, inputs: list[GGML.Tensor], variant: str | None) -> GGML.ComputeGraph:
        call = _thread.call
        if not _code_of(self) or call is None or call.function is not self:
            raise error(GGML.Error.INVALID_OBJECT, "The function was made without code")

        outputs: list[GGML.Tensor] = []
        outline = take_tensors(call.apply_code(inputs), outputs, copy=True)
        graph = GGML.ComputeGraph.new(outputs)
        graph._outline = outline
        return graph


_Decorated.__name__, _Decorated.__qualname__ = "Function", "GGML.Function"
