"""The scan of Mamba2 and gated delta nets, against its twin of one step for each token."""

import numpy as np
import pytest
from common_tools import fails
from gi.repository import GGML
from layouts import Inputs, normal, placeholder

pytestmark = pytest.mark.kernels


def twin(q, k, v, state, log_decay, beta=None):
    """Works on arrays and on tensors, whose heads are not grouped."""
    outputs = []
    for t in range(v.shape[-2]):
        gate = log_decay[..., t, None, None]
        state = state * (np.exp(gate) if isinstance(gate, np.ndarray) else gate.exp())
        update = v[..., t, None, :]
        if beta is not None:
            update = beta[..., t, None, None] * (update - k[..., t, None, :] @ state)
        state = state + k[..., t, :, None] * update
        outputs.append(q[..., t, None, :] @ state)
    return outputs, state


def operands(rng, heads, group, tokens, size, value_size, delta, batch=()):
    q, k = (normal(rng, (*batch, heads, tokens, size)) / max(size, 1) ** 0.5 for _ in range(2))
    outer = (*batch, heads * group)
    v, state = (normal(rng, (*outer, rows, value_size)) for rows in (tokens, size))
    gates = [-rng.random((*outer, tokens), np.float32), rng.random((*outer, tokens), np.float32)]
    return [q, k / 2, v, state, *gates[: 1 + delta]]


@pytest.mark.parametrize("seed", range(40))
def test_random_shapes_and_strides(run, seed):
    rng, inputs = np.random.default_rng(seed), Inputs()
    choices = ([1, 2], [1, 3], [0, 1, 2, 70], [0, 1, 16, 128], [1, 32, 75])
    sizes = [int(rng.choice(each)) for each in choices]
    arrays = operands(rng, *sizes, seed % 2, (2,) * (seed % 3 == 0))
    q, *rest = (inputs.strided(array, rng) for array in arrays)
    outputs, state = run(q.linear_attention(*rest), inputs)

    arrays[:2] = (np.repeat(array, sizes[1], -3) for array in arrays[:2])
    steps, expected = twin(*(array.astype(np.float64) for array in arrays))
    np.testing.assert_allclose(state, expected, atol=2e-5)
    np.testing.assert_allclose(
        outputs, np.concatenate([arrays[2][..., :0, :], *steps], -2), atol=2e-5
    )


@pytest.mark.parametrize("delta", [False, True])
def test_it_agrees_with_composed_operations(run, delta):
    inputs = Inputs()
    q, *rest = map(inputs.dense, operands(np.random.default_rng(0), 2, 1, 5, 8, 40, delta))
    steps, last = twin(q, *rest)
    results = run([*q.linear_attention(*rest), GGML.Tensor.concat(steps, -2), last], inputs)
    for actual, expected in zip(results[:2], results[2:], strict=True):
        np.testing.assert_allclose(actual, expected, atol=1e-5)


@pytest.mark.parametrize("delta", [False, True])
def test_cutting_a_sequence_changes_no_bit(delta):
    arrays = operands(np.random.default_rng(0), 2, 2, 20, 64, 48, delta)
    q, k, v, state, *gates = map(GGML.Tensor.from_numpy, arrays)
    whole, last = q.linear_attention(k, v, state, *gates)
    for part in (slice(0, 1), slice(1, 13), slice(13, 20)):
        cut = (gate[:, part] for gate in gates)
        outputs, state = q[:, part].linear_attention(k[:, part], v[:, part], state, *cut)
        np.testing.assert_array_equal(outputs.numpy(), whole.numpy()[:, part])
    np.testing.assert_array_equal(state.numpy(), last.numpy())


@pytest.mark.parametrize(
    ("index", "shape", "message"),
    [
        (0, [3, 4], "need the axes"),
        (1, [2, 3, 5], r"key must have the shape \[2, 3, 4\]"),
        (2, [3, 3, 5], "no multiple"),
        (3, [2, 5, 4], r"state must have the shape \[2, 4, 5\]"),
        (4, [3, 2], "decay must"),
        (5, [2], "beta must"),
    ],
)
def test_mistakes_fail_at_the_call(index, shape, message):
    shapes = [[2, 3, 4], [2, 3, 4], [2, 3, 5], [2, 4, 5], [2, 3], [2, 3]]
    shapes[index] = shape
    q, *rest = map(placeholder, shapes)
    with fails(GGML.Error.SHAPE, message):
        q.linear_attention(*rest)
