"""Carries an exception from a virtual function, through C, to the error of the call it failed.

C takes only a message. So the exception waits under that message, on the thread that raised it,
which is also where the call ends.
"""

import collections
import functools
import threading
from collections.abc import Callable
from typing import Any

from gi.repository import GLib

# The engine cuts long messages off.
_MATCHED_LENGTH = 100


class _Waiting(threading.local):
    def __init__(self) -> None:
        # Bounded, since a call that was cancelled meanwhile never asks.
        self.causes: collections.deque[tuple[str, Exception]] = collections.deque(maxlen=16)


_waiting = _Waiting()


def reporting(
    vfunc: Callable[..., Any], convert: Callable[[Any], Any], failure: Any = None
) -> Callable[..., Any]:
    """Wraps a virtual function of a class that has `fail()`, to return `failure` if it raises."""

    @functools.wraps(vfunc)
    def call(self: Any, *arguments: Any) -> Any:
        try:
            return convert(vfunc(self, *arguments))
        except Exception as exception:
            message = f"{type(exception).__name__}: {exception}".replace("\0", "\\0")
            message = message.encode(errors="backslashreplace").decode()
            _waiting.causes.append((message[:_MATCHED_LENGTH], exception))
            self.fail(message)
            return failure

    return call


def call_with_cause(function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls a function of the library that may run the user's virtual functions."""
    try:
        return function(*arguments)
    except GLib.Error as error:
        for entry in reversed(_waiting.causes):
            if entry[0] in error.message:
                _waiting.causes.remove(entry)
                error.__cause__ = entry[1]
                break
        raise
