"""Gives a blocking function and its _async/_finish pair their Python forms."""

import inspect
import os
import threading
import types
from collections.abc import Callable
from typing import Any, TypeAlias

from gi.repository import Gio

import _ggml_gobject
from ggml_gobject.causes import call_with_cause
from ggml_gobject.classes import extend, introspected

Location: TypeAlias = str | bytes | os.PathLike[str] | Gio.File

AWAIT: Any = ...

_Parameter = inspect.Parameter
_BLOCKING = [_Parameter("cancellable", _Parameter.POSITIONAL_OR_KEYWORD, default=None)]
_ASYNCHRONOUS = [
    *_BLOCKING,
    _Parameter("callback", _Parameter.POSITIONAL_OR_KEYWORD, default=AWAIT),
    _Parameter("user_data", _Parameter.VAR_POSITIONAL),
]


def call_blocking(function: Callable[..., Any], *arguments: Any, cancellable: Any = None) -> Any:
    """Calls `function(*arguments, cancellable)` so that Ctrl-C cancels it."""
    check_cancellable(cancellable)
    if threading.current_thread() is not threading.main_thread():
        return call_with_cause(function, *arguments, cancellable)
    inner = Gio.Cancellable()
    return call_with_cause(
        _ggml_gobject.call_interruptibly, function, (*arguments, inner), inner, cancellable
    )


def wrap_call(
    class_name: str, name: str, convert: Callable[..., tuple[Any, ...]], c_name: str = ""
) -> None:
    """Gives a class `name`, `name_async` and `name_finish`, over C's of that name or `c_name`.

    `convert` declares the Python parameters, `self` included, and returns the C function's
    arguments up to the cancellable. Both forms take a cancellable after its positional
    parameters. The async form then takes a callback and its data, or else gives a coroutine.
    """
    functions = introspected(class_name)
    c_name = c_name or name
    run, start, finish = (getattr(functions, c_name + end) for end in ("", "_async", "_finish"))
    parameters = inspect.signature(convert).parameters
    count = sum(p.kind is p.POSITIONAL_OR_KEYWORD for p in parameters.values())
    is_method = "self" in parameters
    convert_blocking = _renamed(convert, f"{class_name}.{name}")
    convert_async = _renamed(convert, f"{class_name}.{name}_async")

    def blocking(*args: Any, cancellable: Any = None, **options: Any) -> Any:
        if len(args) == count + 1:
            args, cancellable = args[:count], args[count]
        return call_blocking(run, *convert_blocking(*args, **options), cancellable=cancellable)

    def asynchronous(
        *args: Any, cancellable: Any = None, callback: Any = AWAIT, **options: Any
    ) -> Any:
        arguments = convert_async(*args[:count], **options)
        if len(args) > count:
            cancellable = args[count]
        if len(args) > count + 1:
            callback = args[count + 1]
        check_cancellable(cancellable)
        if callback is not AWAIT:
            return start(*arguments, cancellable, callback, *args[count + 2 :])

        # Importing asyncio takes longer than loading the library, so only its users pay.
        from ggml_gobject.awaiting import await_call

        source = arguments[:1] if is_method else ()
        return await_call(
            start, arguments, lambda result: call_with_cause(finish, *source, result), cancellable
        )

    declared = list(parameters.values())
    for wrapper, end, added in ((blocking, "", _BLOCKING), (asynchronous, "_async", _ASYNCHRONOUS)):
        wrapper.__doc__ = convert.__doc__
        # For help(), and for the stubs.
        signature = inspect.Signature([*declared[:count], *added, *declared[count:]])
        vars(wrapper).update(__signature__=signature, convert=convert, c_name=c_name)
        extend(class_name, **{name + end: wrapper if is_method else staticmethod(wrapper)})
    _add_finish(class_name, f"{name}_finish", f"{c_name}_finish", is_method)


def _renamed(function: Any, name: str) -> Callable[..., Any]:
    """A copy, whose errors about its arguments name the call that the user has made."""
    copy = types.FunctionType(
        function.__code__, function.__globals__, name, function.__defaults__, function.__closure__
    )
    copy.__qualname__, copy.__kwdefaults__ = name, function.__kwdefaults__
    return copy


def _add_finish(class_name: str, name: str, c_name: str, is_method: bool) -> None:
    """Gives the function `c_name` the name that matches its async form's in Python."""
    function = getattr(introspected(class_name), c_name)

    def finish(self: Any, result: Gio.AsyncResult) -> Any:
        return call_with_cause(function, self, result)

    def finish_static(result: Gio.AsyncResult) -> Any:
        return function(result)

    vars(finish).update(c_name=c_name)
    vars(finish_static).update(c_name=c_name)
    extend(class_name, **{name: finish if is_method else staticmethod(finish_static)})


def as_file(location: Location) -> Gio.File:
    """A path is always a path, never a URI."""
    if isinstance(location, Gio.File):
        return location
    return Gio.File.new_for_path(os.fsdecode(location))


def from_path(path: Location) -> tuple[Gio.File]:
    """Takes a path or a Gio.File."""
    return (as_file(path),)


def only_self(self: Any) -> tuple[Any]:
    return (self,)


def check_cancellable(cancellable: object) -> None:
    if cancellable is not None and not isinstance(cancellable, Gio.Cancellable):
        raise TypeError(f"Expected a Gio.Cancellable or None, not {type(cancellable).__name__}")
