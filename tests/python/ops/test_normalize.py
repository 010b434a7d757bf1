"""Softmax, the norms and RoPE."""

import numpy as np
import pytest
from common_tools import fails
from gi.repository import GGML
from layouts import Inputs, normal, placeholder

pytestmark = [pytest.mark.kernels, pytest.mark.filterwarnings("ignore::RuntimeWarning")]

HALVES, ADJACENT = GGML.RopePairing.HALVES, GGML.RopePairing.ADJACENT


def log_softmax(x, axis):
    shifted = x.astype(np.float64) - x.max(axis, keepdims=True, initial=-np.inf)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def rms_norm(x, epsilon):
    x = x.astype(np.float64)
    return x / np.sqrt((x * x).mean(-1, keepdims=True) + epsilon)


def layer_norm(x, epsilon):
    return rms_norm(x - x.mean(-1, np.float64, keepdims=True), epsilon)


def rope(x, positions, frequencies, pairing):
    n = len(frequencies)
    halves, adjacent = (np.s_[:n], np.s_[n : 2 * n]), (np.s_[: 2 * n : 2], np.s_[1 : 2 * n : 2])
    real, imaginary = halves if pairing == HALVES else adjacent
    out = x.astype(np.float64)
    turns = np.exp(1j * np.outer(positions.astype(np.float64), frequencies))
    turned = (out[..., real] + 1j * out[..., imaginary]) * turns
    out[..., real], out[..., imaginary] = turned.real, turned.imag
    return out


def assert_close(actual, expected, tolerance=1e-5, absolute=None):
    assert actual.shape == expected.shape
    np.testing.assert_allclose(actual, expected, tolerance, absolute or tolerance)


def random_shape(rng, min_rank=1):
    return rng.choice([0, 1, 2, 3, 5, 8, 19, 33, 40], rng.integers(min_rank, 4)).tolist()


def check_softmax(run, x, tensor, inputs, axis):
    probabilities, logs = run([tensor.softmax(axis), tensor.log_softmax(axis)], inputs)
    assert_close(probabilities, np.exp(log_softmax(x, axis)), absolute=1e-30)
    assert_close(logs, log_softmax(x, axis))


def test_softmax_of_random_shapes_and_strides(run):
    rng = np.random.default_rng(1)
    for _ in range(60):
        x = normal(rng, random_shape(rng)) * 5 + float(rng.choice([0, 1e4, -1e4]))
        x[rng.random(x.shape) < 0.2] = -np.inf
        inputs = Inputs()
        check_softmax(run, x, inputs.strided(x, rng), inputs, int(rng.integers(-x.ndim, x.ndim)))


@pytest.mark.parametrize("length", [30, 5000, 70_001])
@pytest.mark.parametrize("axis", [0, 1])
def test_softmax_of_long_and_extreme_rows(run, length, axis):
    x = normal(np.random.default_rng(2), [6, length]) * 3
    x[1, : length // 2] = x[2, length // 3 :] = x[3] = -np.inf
    x[4, -1], x[5, 1] = np.nan, np.inf
    x = np.ascontiguousarray(x if axis == 1 else x.T)
    inputs = Inputs()
    # The negation gives softmax an intermediate, which it may overwrite.
    check_softmax(run, x, -inputs.dense(-x), inputs, axis)


def check_norms(run, rng, x, tensor, inputs, tolerance=1e-5):
    weight, bias = normal(rng, [2, x.shape[-1]])
    w, b = inputs.dense(weight), inputs.dense(bias)
    cases = [
        (tensor.layer_norm(None, None, 0.25), layer_norm(x, 0.25)),
        (tensor.layer_norm(None, b, 0.01), layer_norm(x, 0.01) + bias),
        (tensor.layer_norm(w, b, 0.02), layer_norm(x, 0.02) * weight + bias),
        (tensor.rms_norm(None, 0.25), rms_norm(x, 0.25)),
        (tensor.rms_norm(w, 1e-6), rms_norm(x, 1e-6) * weight),
    ]
    outputs = [output for output, _ in cases]
    fused, apart = run(outputs, inputs), run(outputs, inputs, fusion=False)
    for actual, unfused, (_, expected) in zip(fused, apart, cases, strict=True):
        assert_close(actual, expected, tolerance)
        np.testing.assert_array_equal(actual, unfused)


def test_norms_of_random_shapes_and_strides(run):
    rng = np.random.default_rng(3)
    for _ in range(30):
        x = normal(rng, random_shape(rng)) + 1
        inputs = Inputs()
        check_norms(run, rng, x, inputs.strided(x, rng), inputs)


@pytest.mark.parametrize("shape", [[300, 384], [3, 5000], [2, 70_001]])
def test_norms_of_long_rows_far_from_zero(run, shape):
    rng = np.random.default_rng(4)
    # The mean of squares less the squared mean would lose all digits here.
    x = normal(rng, shape) + np.linspace(1000, 1005, shape[1], dtype=np.float32)
    inputs = Inputs()
    check_norms(run, rng, x, inputs.dense(x), inputs, tolerance=1e-3)


@pytest.mark.parametrize("pairing", [HALVES, ADJACENT])
def test_rope_of_random_shapes_and_strides(run, pairing):
    rng = np.random.default_rng(5)
    for trial in range(50):
        size = int(rng.choice([1, 2, 7, 20, 64, 80]))
        x = normal(rng, [*random_shape(rng)[:2], int(rng.choice([0, 1, 5, 30])), size])
        n_pairs = size // 2 if trial % 3 else int(rng.integers(0, size // 2 + 1))
        frequencies = (10000 ** -(np.arange(n_pairs) / max(n_pairs, 1))).astype(np.float32)
        limit = rng.choice([100, 2**31])
        positions = rng.integers(-5, limit, x.shape[-2]).astype(rng.choice([np.int32, np.int64]))
        inputs = Inputs()
        tensor = inputs.strided(x, rng, whole_rows=trial % 4 > 0)
        turned = tensor.rope(
            inputs.strided(positions, rng), inputs.strided(frequencies, rng), pairing
        )
        assert_close(run([turned], inputs)[0], rope(x, positions, frequencies, pairing), 1e-6)


def test_narrow_floats_keep_their_type(run):
    x = normal(np.random.default_rng(6), [4, 24], np.float16)
    positions, frequencies = np.arange(4), np.linspace(0, 1, 12, dtype=np.float32)
    inputs = Inputs()
    tensor = inputs.dense(x)
    turned = tensor.rope(inputs.dense(positions), inputs.dense(frequencies), HALVES)
    results = run([tensor.log_softmax(0), tensor.layer_norm(None, None, 0), turned], inputs)
    expected = [log_softmax(x, 0), layer_norm(x, 0), rope(x, positions, frequencies, HALVES)]
    for actual, wanted in zip(results, expected, strict=True):
        assert actual.dtype == np.float16
        assert_close(actual, wanted, 1e-3)


def test_softmax_and_norm_errors():
    x = placeholder([2, 3])
    with fails(GGML.Error.INVALID_ARGUMENT, "softmax: .*axis -3"):
        x.softmax(-3)
    with fails(GGML.Error.TYPE, "log_softmax: .*float.*I32"):
        placeholder([3], GGML.DataType.I32).log_softmax(0)
    with fails(GGML.Error.INVALID_ARGUMENT, "rms_norm: .*axis"):
        placeholder([]).rms_norm(None, 0)
    for epsilon in (-1, np.nan, 1e300):
        with fails(GGML.Error.INVALID_ARGUMENT, "layer_norm: epsilon"):
            x.layer_norm(None, None, epsilon)
    with fails(GGML.Error.SHAPE, r"rms_norm, weight: .*\[4\]"):
        x.rms_norm(placeholder([4]), 0)
    with fails(GGML.Error.SHAPE, "layer_norm, bias: .*does not broadcast"):
        x.layer_norm(None, placeholder([5, 1, 3]), 0)
    with fails(GGML.Error.INVALID_OBJECT, "layer_norm, weight"):
        x.layer_norm(GGML.Tensor(), None, 0)


def test_rope_errors():
    x, frequencies = placeholder([2, 3, 8]), placeholder([4])
    positions = placeholder([3], GGML.DataType.I32)
    with fails(GGML.Error.INVALID_ARGUMENT, "rope: 0 is no pairing"):
        x.rope(positions, frequencies, GGML.RopePairing.INVALID)
    with fails(GGML.Error.TYPE, "positions must be I32 or I64"):
        x.rope(placeholder([3]), frequencies, HALVES)
    with fails(GGML.Error.TYPE, "float types"):
        x.rope(positions, positions, HALVES)
    with fails(GGML.Error.SHAPE, "each token"):
        placeholder([3, 2, 8]).rope(positions, frequencies, HALVES)
    with fails(GGML.Error.SHAPE, "half the head size"):
        x.rope(positions, placeholder([5]), HALVES)
    with fails(GGML.Error.SHAPE, "needs the axes"):
        placeholder([8]).rope(positions, frequencies, HALVES)
    with fails(GGML.Error.LIMIT, "more than 4096"):
        placeholder([3, 4098]).rope(positions, frequencies, HALVES)
