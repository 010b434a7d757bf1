"""Seeded random operands, each as a tensor and as the array that it must equal."""

import zlib

import numpy as np
from gi.repository import GGML, GLib

FLOATS = ["F32", "F16", "BF16"]
INTEGERS = ["I8", "I16", "I32", "I64", "U8", "U16", "U32", "U64"]
PLAIN = [*FLOATS, *INTEGERS, "BOOL"]
EXTREMES = [0.0, -0.0, 1, -1, 0.5, -2.5, 2, 3, 1e-30, -1e-40, 88.5, -100, 3e38, -3e38]
EXTREMES += [np.inf, -np.inf, np.nan]


def data_type(name):
    return getattr(GGML.DataType, name)


def dtype(name):
    """That of numpy(), which gives BF16 as float32."""
    return np.dtype(
        {"BF16": "float32", "BOOL": "bool"}.get(name) or f"{name[0].lower()}{int(name[1:]) // 8}"
    )


def rounded(array, name):
    """The nearest values that the type can hold."""
    with np.errstate(all="ignore"):
        array = np.asarray(array).astype(dtype(name))
        if name != "BF16":
            return array
        step = np.exp2(np.maximum(np.frexp(array)[1], -125) - 8.0)
        return np.asarray(np.rint(array / step) * step).astype(np.float32)


def constant(array, name):
    """Made from the bits, so that no operator under test takes part."""
    array = np.asarray(array, dtype(name))
    bits = (array.view(np.uint32) >> 16).astype(np.uint16) if name == "BF16" else array
    return GGML.Tensor.new_from_bytes(data_type(name), array.shape, GLib.Bytes.new(bits.tobytes()))


def placeholder(name, *shape):
    return GGML.Tensor.new_input("x", data_type(name), shape)


class Cases:
    """Collects tensors with their expected values, and checks them all in one graph."""

    def __init__(self, *seed):
        self.rng = np.random.default_rng(zlib.crc32(repr(seed).encode()))
        self.inputs = {}
        self.outputs = []
        self.expected = []

    def shape(self, lowest_rank=0):
        """Axes that are empty, single, short, long, or longer than a block."""
        lengths = [0, 1, 2, 3, 5, 8, 33, 70, 300]
        odds = np.array([1, 6, 6, 6, 4, 4, 5, 3, 3]) / 38
        while True:
            shape = self.rng.choice(lengths, self.rng.integers(lowest_rank, 6), p=odds)
            if np.prod(np.maximum(shape, 1)) < 12000:
                return tuple(shape.tolist())

    def part_of(self, shape):
        """A shape that broadcasts to the given one."""
        if self.rng.random() < 0.4:
            return shape
        tail = shape[self.rng.integers(len(shape) + 1) :]
        return tuple(length if self.rng.random() < 0.6 else 1 for length in tail)

    def values(self, name, shape):
        if name in FLOATS:
            return rounded(self.rng.normal(0, 3, shape), name)
        if name == "BOOL":
            return np.asarray(self.rng.random(shape) < 0.5)
        limits = np.iinfo(dtype(name))
        wide = self.rng.integers(limits.min, limits.max, shape, dtype(name), endpoint=True)
        small = np.asarray(self.rng.integers(-9, 10, shape)).astype(dtype(name))
        return np.where(self.rng.random(shape) < 0.5, wide, small)

    def input(self, array, name):
        key = f"input{len(self.inputs)}"
        self.inputs[key] = constant(array, name)
        return GGML.Tensor.new_input(key, data_type(name), np.shape(array))

    def scattered(self, array, name):
        """A tensor equal to `array`: an input, or a permuted, reversed or gapped view of one."""
        if array.ndim == 0 or self.rng.random() < 0.4:
            return self.input(array, name)
        order = self.rng.permutation(array.ndim) if self.rng.random() < 0.5 else range(array.ndim)
        key = tuple(
            slice(None, None, int(s)) for s in self.rng.choice([1, 1, 1, -1, 2], array.ndim)
        )
        moved = array.transpose(order)
        stored = self.values(name, [n * abs(s.step) for n, s in zip(moved.shape, key, strict=True)])
        stored[key] = moved
        return self.input(stored, name)[key].permute(np.argsort(order).tolist())

    def operand(self, name, shape):
        array = self.values(name, shape)
        return self.scattered(array, name), array

    def expect(self, tensor, array):
        self.outputs.append(tensor)
        self.expected.append(np.asarray(array))

    def check(self, run, rtol=0.0, atol=0.0, **properties):
        results = run(self.outputs, self.inputs, **properties)
        for tensor, actual, expected in zip(self.outputs, results, self.expected, strict=True):
            label = " of ".join(t.to_string() for t in [tensor, *tensor.get_operands()])
            assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype), label
            if np.array_equal(actual, expected, equal_nan=expected.dtype.kind == "f"):
                continue
            if rtol == 0 or expected.dtype.kind != "f":
                np.testing.assert_array_equal(actual, expected, label)
            np.testing.assert_allclose(actual, expected, rtol, atol, err_msg=label)
