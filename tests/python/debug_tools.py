"""What the tests of tracers, profiles and DOT share."""

import contextlib

import pytest
from gi.repository import GGML, Gio, GLib

ODD_NAMES = ['say "hi"', "back\\slash\\", "two\nlines", "\\N &lt; <b>%s%n", 'é漢"]; x -> y; //']


def new_input(shape, type=GGML.DataType.F32, name="x"):
    return GGML.Tensor.new_input(name, type, list(shape))


def plan_of(*outputs, **properties):
    return GGML.ComputePlan(graph=GGML.ComputeGraph.new(list(outputs)), **properties)


def oddly_named_chain():
    y = new_input([2])
    for name in ODD_NAMES:
        y = y.tanh().named(name)
    return y


def cancelled():
    cancellable = Gio.Cancellable()
    cancellable.cancel()
    return cancellable


@contextlib.contextmanager
def fails(code, words=""):
    with pytest.raises(GLib.Error) as caught:
        yield
    domain = GGML.error_quark() if isinstance(code, GGML.Error) else Gio.io_error_quark()
    assert caught.value.matches(domain, code), caught.value
    assert words in caught.value.message
