"""Run-time operands in random memory layouts, for the tests of the neural operators."""

import numpy as np
from gi.repository import GGML


class Inputs(dict):
    """The inputs of a run. They are not constants, so that nothing is folded away."""

    def dense(self, array):
        name = f"input{len(self)}"
        self[name] = GGML.Tensor.from_numpy(np.asarray(array))
        return GGML.Tensor.new_input(name, self[name].get_data_type(), list(np.shape(array)))

    def strided(self, array, rng, whole_rows=False):
        """A view with the values of `array`: permuted, reversed or with gaps on any axis."""
        n_free = array.ndim - whole_rows
        steps = [int(rng.choice([1, 1, 1, 2, -1])) for _ in range(n_free)] + [1] * whole_rows
        order = [*rng.permutation(n_free).tolist(), *range(n_free, array.ndim)]
        index = tuple(slice(None, None, step) for step in steps)
        shape = [n * abs(step) for n, step in zip(array.shape, steps, strict=True)]
        memory = np.full(shape, np.nan if array.dtype.kind == "f" else 1, array.dtype)
        memory[index] = array
        stored = self.dense(memory.transpose(order).copy())
        return stored.permute(np.argsort(order).tolist())[index] if array.ndim else stored


def placeholder(shape, data_type=GGML.DataType.F32):
    return GGML.Tensor.new_input("x", data_type, shape)


def normal(rng, shape, dtype=np.float32):
    return rng.standard_normal(shape).astype(dtype)
