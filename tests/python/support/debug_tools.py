"""What the tests of tracers, profiles and DOT share."""

from gi.repository import GGML

ODD_NAMES = ['say "hi"', "back\\slash\\", "two\nlines", "\\N &lt; <b>%s%n", 'é漢"]; x -> y; //']


def new_input(shape, type=GGML.DataType.F32, name="x"):
    return GGML.Tensor.new_input(name, type, list(shape))


def oddly_named_chain():
    y = new_input([2])
    for name in ODD_NAMES:
        y = y.tanh().named(name)
    return y
