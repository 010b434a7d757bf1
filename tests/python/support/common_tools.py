"""What tests of every topic share."""

import contextlib
import signal
import threading

import numpy as np
import pytest
from gi.repository import GGML, Gio, GLib


def plan_of(*outputs, **properties):
    return GGML.ComputePlan(graph=GGML.ComputeGraph.new(list(outputs)), **properties)


def cancelled():
    cancellable = Gio.Cancellable()
    cancellable.cancel()
    return cancellable


@contextlib.contextmanager
def fails(code, pattern=None):
    """Expects a GGML.Error or Gio.IOErrorEnum `code`, with `pattern` somewhere in its message."""
    domain = Gio.io_error_quark() if isinstance(code, Gio.IOErrorEnum) else GGML.error_quark()
    with pytest.raises(GLib.Error, match=pattern) as caught:
        yield caught
    assert caught.value.matches(domain, code), caught.value


@contextlib.contextmanager
def once_under_way(plan, action):
    """Calls `action` on another thread, when a run of `plan` has first reported progress."""
    thread = threading.Thread(target=action)

    def on_progress(*_):
        plan.disconnect(handler)
        thread.start()

    handler = plan.connect("progress", on_progress)
    yield
    thread.join()


@contextlib.contextmanager
def sigint_handler(handler):
    """A shell starts its background jobs with Ctrl-C ignored, so none is taken for granted."""
    previous = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def relative_error(actual, expected):
    return np.sqrt(np.mean((actual - expected) ** 2)) / expected.std()
