"""Convolution and pooling, against NumPy loops over the taps."""

import numpy as np
import pytest
from common_tools import fails
from convolution_tools import (
    assert_close,
    conv,
    conv_transpose,
    per_channel,
    random_window,
    windows,
)
from gi.repository import GGML, GLib
from layouts import Inputs, normal, placeholder

pytestmark = [pytest.mark.kernels, pytest.mark.filterwarnings("ignore::RuntimeWarning")]


@pytest.mark.parametrize("seed", range(60))
def test_conv(run, seed):
    rng, inputs = np.random.default_rng(seed), Inputs()
    size, lengths, options = random_window(rng, 1 + (seed % 3 > 0))
    groups, channels, filters = (int(rng.choice(c)) for c in ([1, 3], [1, 1, 5, 70], [1, 2, 37]))
    x = normal(rng, (2, groups * channels, *lengths))
    w, b = normal(rng, (groups * filters, channels, *size)), normal(rng, groups * filters)
    weight = inputs.strided(w, rng) if seed % 2 else w
    (out,) = run([inputs.strided(x, rng).conv(weight, b, groups=groups, **options)], inputs)
    assert_close(out, conv(x, w, groups=groups, **options) + per_channel(b, x))


@pytest.mark.parametrize(
    ("shape", "filters", "size", "groups", "padding"),
    [
        ((2, 19, 7, 7), 35, 3, 1, [1, 1, 1, 1]),
        ((1, 300, 13, 9), 16, 3, 1, [0, 2, 1, 0]),
        ((2, 32, 29, 31), 40, 3, 2, [1, 1, 1, 1]),
        ((1, 16, 9, 150), 17, 3, 1, [2, 0, 0, 1]),
        ((2, 300, 11, 12), 290, 1, 1, [0, 0, 0, 0]),
        ((2, 300, 7, 7), 290, 1, 1, [0, 0, 0, 0]),
        ((2, 20, 33, 35), 200, 1, 2, [0, 0, 0, 0]),
        ((2, 3, 9, 610), 19, 5, 1, [2, 2, 2, 2]),
        ((1, 3, 20, 1100), 3, 5, 3, [2, 2, 2, 2]),
        ((2, 9, 50, 45), 18, 3, 9, [1, 1, 1, 1]),
    ],
    ids=[
        *("small patches", "deep", "large patches", "wide", "deep pointwise", "small pointwise"),
        *("shallow pointwise", "stem", "depthwise", "depthwise 3x3"),
    ],
)
def test_each_route_fuses_a_residual_and_an_activation(run, shape, filters, size, groups, padding):
    rng, inputs = np.random.default_rng(0), Inputs()
    x, b = normal(rng, shape), normal(rng, filters)
    w = normal(rng, (filters, shape[1] // groups, size, size))
    expected = conv(x, w, [1, 1], [1, 1], padding, groups) + per_channel(b, x)
    residual = normal(rng, expected.shape)
    # As in most ONNX files, the weight lies at an odd address.
    odd = GLib.Bytes.new(b"\0" + w.tobytes()).new_from_bytes(1, w.nbytes)
    weight = GGML.Tensor.new_borrowing_bytes(GGML.DataType.F32, list(w.shape), odd)
    y = inputs.dense(x).conv(weight, b, groups=groups, padding=padding)
    y = (y + inputs.dense(residual)).relu()

    (fused,) = run([y], inputs)
    assert_close(fused, np.maximum(expected + residual, 0))
    np.testing.assert_array_equal(fused, run([y], inputs, fusion=False)[0])
    plan = GGML.ComputePlan(graph=GGML.ComputeGraph.new([y]))
    plan.prepare()
    assert len(plan.list_steps()) == 1


@pytest.mark.parametrize("seed", range(20))
def test_depthwise_three_by_three(run, seed):
    rng, inputs = np.random.default_rng(seed), Inputs()
    strides, padding = [1 + seed % 2] * 2, rng.integers(0, 3, 4).tolist()
    x = normal(rng, (2, 11, *rng.integers(3, [70, 40] if seed % 4 < 2 else 9, 2)))
    w, b = normal(rng, (11, 1, 3, 3)), normal(rng, 11)
    # Each lies next to a row of another plane.
    x[0, 3, -1, -1], x[1, 5, 0, 0] = np.nan, np.nan
    (out,) = run([inputs.dense(x).conv(w, b, groups=11, strides=strides, padding=padding)], inputs)
    assert_close(out, conv(x, w, strides, [1, 1], padding, 11) + per_channel(b, x))


@pytest.mark.parametrize(("size", "groups"), [(1, 1), (3, 1), (3, 8)])
@pytest.mark.parametrize(
    ("low", "high"), [(0, 6), (-0.0, 1), (-1, 0), (2, 1), (np.nan, 1), (0, np.nan), (-np.inf, 1)]
)
def test_clipping_in_the_kernel_gives_the_same_bits(run, size, groups, low, high):
    rng, inputs = np.random.default_rng(0), Inputs()
    x, w = 3 * normal(rng, (1, 8, 20, 34)), normal(rng, (8, 8 // groups, size, size))
    x[..., :5, :], x[0, 2, 9, 9] = -0.0, np.nan
    w, b = np.abs(w), np.full(8, -0.0, np.float32)
    bounds = [inputs.dense(np.array(bound, np.float32)) for bound in (low, high)]
    y = inputs.dense(x).conv(w, b, groups=groups).maximum(bounds[0]).minimum(bounds[1])

    (fused,), (apart,) = run([y], inputs), run([y], inputs, fusion=False)
    expected = conv(x, w, [1, 1], [1, 1], [0] * 4, groups)
    assert_close(fused, np.minimum(np.maximum(expected, low), high))
    assert fused.tobytes() == apart.tobytes()


@pytest.mark.parametrize(
    "shapes", [[(37,), (37,)], [(37,), (30, 37)], [(30, 37), ()], [(5, 1, 1), (37,)]]
)
def test_epilogues_with_operands_that_repeat(run, shapes):
    rng, inputs = np.random.default_rng(0), Inputs()
    x, w = normal(rng, (2, 3, 30, 37)), normal(rng, (5, 3, 1, 1))
    first, second = (np.asarray(normal(rng, shape)) for shape in shapes)
    (out,) = run([inputs.dense(second) - inputs.dense(x).conv(w) * inputs.dense(first)], inputs)
    assert_close(out, second - conv(x, w, [1, 1], [1, 1], [0] * 4) * first)


def test_slices_of_one_weight_are_packed_apart(run):
    rng, inputs = np.random.default_rng(0), Inputs()
    x, w = normal(rng, (1, 4, 9)), normal(rng, (6, 4, 3))
    source, weight = inputs.dense(x), GGML.Tensor.from_numpy(w)
    halves = run([source.conv(weight[:3]), source.conv(weight[3:])], inputs)
    assert_close(np.concatenate(halves, 1), conv(x, w, [1], [1], [0, 0]))


def test_halves_and_empty_operands(run):
    rng, inputs = np.random.default_rng(0), Inputs()
    x, w = normal(rng, (1, 4, 9), np.float16), normal(rng, (6, 4, 3), np.float16)
    halves, no_channels, no_batch = run(
        [
            inputs.dense(x).conv(w),
            inputs.dense(x[:, :0]).conv(w[:, :0], np.ones(6, np.float16)),
            inputs.dense(x[:0]).conv(w),
        ],
        inputs,
    )
    assert halves.dtype == np.float16
    assert_close(halves, conv(x, w, [1], [1], [0, 0]), 1e-3)
    assert_close(no_channels, np.ones((1, 6, 7)))
    assert no_batch.shape == (0, 6, 7)


@pytest.mark.parametrize("seed", range(40))
def test_conv_transpose(run, seed):
    rng, inputs = np.random.default_rng(seed), Inputs()
    size, lengths, options = random_window(rng, 1 + seed % 2, largest_stride=3 + seed // 20 * 2)
    options["output_padding"] = rng.integers(0, options["strides"]).tolist()
    groups, channels, filters = (int(rng.choice(c)) for c in ([1, 2], [1, 5, 33], [1, 18]))
    x = normal(rng, (2, groups * channels, *lengths))
    w, b = normal(rng, (groups * channels, filters, *size)), normal(rng, groups * filters)
    (out,) = run([inputs.strided(x, rng).conv_transpose(w, b, groups=groups, **options)], inputs)
    assert_close(out, conv_transpose(x, w, groups=groups, **options) + per_channel(b, x))


@pytest.mark.parametrize("seed", range(24))
def test_depthwise_conv_transpose_packs_no_panels(run, seed):
    rng, inputs = np.random.default_rng(seed), Inputs()
    size, lengths, options = random_window(rng, 1 + seed % 2)
    options["output_padding"] = rng.integers(0, options["strides"]).tolist()
    x = normal(rng, (2, 5, *lengths[:-1], lengths[-1] + seed % 3 * 300))
    w, b = normal(rng, (5, 1, *size)), normal(rng, 5)
    y = inputs.strided(x, rng).conv_transpose(w, b, groups=5, **options).relu()
    expected = conv_transpose(x, w, groups=5, **options) + per_channel(b, x)
    assert_close(run([y], inputs)[0], np.maximum(expected, 0))

    with GGML.ComputePlan(graph=GGML.ComputeGraph.new([y])) as plan:
        assert not any(step.get_packed_size() for step in plan.list_steps())


@pytest.mark.parametrize(
    ("shape", "size", "strides", "dilations"),
    [
        ((1, 300, 9, 13), [4, 4], [2, 2], [1, 1]),
        ((2, 5, 6, 7), [5, 7], [4, 6], [6, 4]),
        ((1, 5, 3, 4), [2, 3], [7, 35], [5, 8]),
        ((1, 9, 110), [100], [37], [1]),
        ((1, 2, 1, 1), [3, 20], [50, 50], [1, 1]),
    ],
)
def test_conv_transpose_with_odd_classes_of_taps(run, shape, size, strides, dilations):
    rng, inputs = np.random.default_rng(0), Inputs()
    x, w = normal(rng, shape), normal(rng, (shape[1], 19, *size))
    options = {"strides": strides, "dilations": dilations, "output_padding": [1] * len(size)}
    options["padding"] = [1] * len(size) + [0] * len(size)
    (out,) = run([inputs.dense(x).conv_transpose(w, **options).relu()], inputs)
    expected = np.maximum(conv_transpose(x, w, groups=1, **options), 0)
    assert_close(out, expected)


@pytest.mark.parametrize("seed", range(60))
def test_pooling(run, seed):
    rng, inputs = np.random.default_rng(seed), Inputs()
    size, lengths, options = random_window(rng, 1 + seed % 3)
    options["ceil_mode"] = bool(seed % 2)
    x = normal(rng, (2, 3, *lengths)) - 2
    x.flat[rng.integers(x.size)] = np.nan
    source = inputs.strided(x, rng)
    greatest, mean, padded_mean = run(
        [
            source.max_pool(size, **options),
            source.average_pool(size, **options) * 2,
            source.average_pool(size, count_padding=True, **options),
        ],
        inputs,
    )
    sums = windows(x, size, fill=0, **options).sum(0)
    ones = np.ones_like(x)
    np.testing.assert_array_equal(greatest, windows(x, size, fill=-np.inf, **options).max(0))
    assert_close(mean, 2 * sums / windows(ones, size, fill=0, **options).sum(0))
    assert_close(padded_mean, sums / windows(ones, size, fill=1, beyond=0, **options).sum(0))


def test_vast_padding_and_strides_cost_nothing(run):
    inputs, vast = Inputs(), {"strides": 1 << 30, "padding": 1 << 30}
    x = inputs.dense(np.full((1, 1, 1, 1), 3, np.float32))
    convolved, pooled = run([x.conv(x, **vast), x.max_pool(1 << 30, **vast)], inputs)
    np.testing.assert_array_equal(convolved[0, 0], np.diag([0, 9, 0]))
    np.testing.assert_array_equal(pooled[0, 0], [[-np.inf, -np.inf], [-np.inf, 3]])


def test_mistakes_are_named():
    x, w = placeholder([1, 4, 8, 8]), placeholder([6, 4, 3, 3])
    error = GGML.Error
    for code, text, build in [
        (error.SHAPE, "does not fit 4 channels", lambda: x.conv(w, groups=2)),
        (error.SHAPE, "into 0 groups", lambda: x.conv(w, groups=0)),
        (error.SHAPE, r"bias must have the shape \[6\]", lambda: x.conv(w, placeholder([4]))),
        (error.SHAPE, "larger than the padded input", lambda: x.conv(w, dilations=4)),
        (error.SHAPE, "a batch, channels", lambda: placeholder([8, 8]).max_pool(2)),
        (error.SHAPE, "leaves no result", lambda: x.conv_transpose(w[:4], padding=5)),
        (error.TYPE, "floats", lambda: x.cast(GGML.DataType.I32).max_pool(2)),
        (error.INVALID_ARGUMENT, "stride is 0", lambda: x.conv(w, strides=0)),
        (error.INVALID_ARGUMENT, "9 values of padding", lambda: x.conv(w, padding=[1] * 9)),
        (error.INVALID_ARGUMENT, "for pooling", lambda: x.conv(w, ceil_mode=True)),
        (error.INVALID_ARGUMENT, "window of 0 axes", lambda: x.max_pool([])),
        (error.LIMIT, "dilation", lambda: x.conv(w, dilations=2**63 - 1)),
        (error.INVALID_OBJECT, "conv", lambda: GGML.Tensor().conv(w)),
    ]:
        with fails(code, text):
            build()
