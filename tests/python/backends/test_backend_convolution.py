"""Convolution on oneDNN, against NumPy loops over the taps."""

import numpy as np
import pytest
from backend_tools import plan_for, require, step_of
from convolution_tools import assert_close, conv, per_channel, random_window
from gi.repository import GGML
from layouts import Inputs, normal, placeholder

pytestmark = pytest.mark.kernels


@pytest.fixture
def on_onednn(run):
    def compute(output, inputs, **properties):
        with plan_for([output], require("onednn"), **properties) as plan:
            plan.compute(inputs)
            assert step_of(plan, "conv").get_backend() == "onednn", plan.explain()
        return run([output], inputs, backends=["onednn"], **properties)[0]

    return compute


@pytest.mark.parametrize("seed", range(40))
def test_random_windows(on_onednn, seed):
    rng, inputs = np.random.default_rng(seed), Inputs()
    size, lengths, options = random_window(rng, 1 + (seed % 3 > 0))
    groups, channels, filters = (int(rng.choice(c)) for c in ([1, 3], [1, 1, 5, 70], [1, 2, 37]))
    x = normal(rng, (2, groups * channels, *lengths))
    w = normal(rng, (groups * filters, channels, *size))
    y = inputs.strided(x, rng).conv(
        inputs.strided(w, rng) if seed % 2 else w, None, groups=groups, **options
    )
    assert_close(on_onednn(y, inputs), conv(x, w, groups=groups, **options))


@pytest.mark.parametrize(
    ("shape", "filters", "size", "groups", "padding"),
    [
        ((2, 300, 23, 9), 101, 3, 1, [0, 2, 1, 0]),
        ((1, 256, 3, 301), 80, 3, 2, [1, 1, 1, 1]),
        ((1, 3, 61, 67), 20, 7, 1, [3, 3, 3, 3]),
        ((2, 300, 11, 12), 290, 1, 1, [0, 0, 0, 0]),
        ((1, 45, 5, 1100), 45, 5, 45, [2, 2, 2, 2]),
        ((1, 700, 1, 1), 40, 1, 1, [0, 300, 0, 300]),
    ],
    ids=["blocks", "wide", "few channels", "pointwise", "depthwise", "only padding"],
)
def test_bias_residual_and_activation_are_fused(on_onednn, shape, filters, size, groups, padding):
    rng, inputs = np.random.default_rng(0), Inputs()
    x, b = normal(rng, shape), normal(rng, filters)
    w = normal(rng, (filters, shape[1] // groups, size, size))
    expected = conv(x, w, [1, 1], [1, 1], padding, groups) + per_channel(b, x)
    residual = normal(rng, expected.shape)
    y = inputs.dense(x).conv(w, b, groups=groups, padding=padding)
    y = (y + inputs.dense(residual)).relu()

    fused = on_onednn(y, inputs)
    assert_close(fused, np.maximum(expected + residual, 0))
    np.testing.assert_array_equal(fused, on_onednn(y, inputs, fusion=False))
    with plan_for([y], "onednn") as plan:
        plan.prepare()
        assert "fused conv + add + relu" in plan.explain()


def test_plans_for_two_sizes_share_the_reordered_weights():
    weight = GGML.Tensor.from_numpy(np.ones((256, 256, 3, 3), np.float32))
    # oneDNN 3 has kernels for some widths that need a layout of their own.
    first, second = (
        plan_for([placeholder([1, 256, height, 16]).conv(weight)], require("onednn"))
        for height in (16, 30)
    )
    first.prepare()
    assert "packed oneDNN's filter layout" in first.explain()
    before = GGML.get_allocated_bytes()
    second.prepare()
    assert GGML.get_allocated_bytes() - before < 256 * 256 * 9 * 4


@pytest.mark.parametrize(
    ("shape", "size", "options", "reason"),
    [
        ([1, 0, 5], 1, {}, "the input is empty"),
        ([1, 20000, 3], 3, {}, "a filter is too large"),
        ([1, 2, 5], 1, {"strides": 2**30}, "a stride is too long"),
        ([1, 2, 2**20], 2, {"dilations": 2**19}, "a window is too wide"),
    ],
)
def test_what_is_declined_goes_to_the_cpu(shape, size, options, reason):
    y = placeholder(shape).conv(np.ones((2, shape[1], size), np.float32), **options)
    with plan_for([y], require("onednn")) as plan:
        plan.prepare()
        assert step_of(plan, "conv").get_backend() == "cpu"
        assert f"onednn declined: {reason}" in step_of(plan, "conv").get_reason()
