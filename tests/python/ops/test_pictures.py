"""Pixels, resizing and the operations on channels."""

import numpy as np
import pytest
from common_tools import fails
from gi.repository import GGML, GLib
from layouts import Inputs, normal, placeholder
from numpy.testing import assert_allclose, assert_array_equal

FILTERS = {
    "NEAREST": {"mode": "nearest", "nearest_mode": "round_prefer_floor"},
    "NEAREST_UP": {"mode": "nearest", "nearest_mode": "round_prefer_ceil"},
    "NEAREST_FLOOR": {"mode": "nearest", "nearest_mode": "floor"},
    "NEAREST_CEIL": {"mode": "nearest", "nearest_mode": "ceil"},
    "LINEAR": {"mode": "linear"},
    "CUBIC": {"mode": "cubic"},
}
COORDINATES = [
    "half_pixel",
    "half_pixel_symmetric",
    "pytorch_half_pixel",
    "align_corners",
    "asymmetric",
    "tf_crop_and_resize",
]


def onnx_reference(operator, inputs, **attributes):
    helper = pytest.importorskip("onnx.helper")
    reference = pytest.importorskip("onnx.reference")
    node = helper.make_node(operator, list(inputs), ["y"], **attributes)
    return reference.ReferenceEvaluator(node).run(None, inputs)[0]


@pytest.mark.parametrize("coordinates", COORDINATES)
@pytest.mark.parametrize("name", FILTERS)
def test_resize_agrees_with_onnx(run, name, coordinates):
    rng, inputs = np.random.default_rng(0), Inputs()
    x = normal(rng, (2, 11, 6))
    scales, region = np.float32([1, 0.43, 1.72]), np.float32([0, 0.13, -0.21, 1, 0.92, 1.17])
    for flags in range(1 if FILTERS[name]["mode"] == "nearest" else 4):
        shared = {"antialias": flags & 1, "exclude_outside": flags >> 1}
        expected = onnx_reference(
            "Resize",
            {"x": x, "roi": region, "scales": scales},
            coordinate_transformation_mode=coordinates,
            extrapolation_value=7.0,
            cubic_coeff_a=-0.5,
            **FILTERS[name],
            **shared,
        )
        y = inputs.strided(x, rng).resize(
            expected.shape,
            filter=getattr(GGML.ResizeFilter, name),
            coordinates=getattr(GGML.ResizeCoordinates, coordinates.upper()),
            scales=scales,
            region=region,
            extrapolation=7,
            cubic_coefficient=-0.5,
            **shared,
        )
        assert_allclose(run([y], inputs)[0], expected, 0, 2e-5)
        inputs.clear()


@pytest.mark.parametrize("size", [(7, 9), (40, 100), (90, 20)])
def test_lanczos_agrees_with_pillow(run, size):
    image = pytest.importorskip("PIL.Image")
    inputs, x = Inputs(), normal(np.random.default_rng(0), (45, 61))
    expected = image.fromarray(x).resize(size[::-1], image.Resampling.LANCZOS)
    options = {"filter": GGML.ResizeFilter.LANCZOS, "antialias": True, "exclude_outside": True}
    assert_allclose(run([inputs.dense(x).resize(size, **options)], inputs)[0], expected, 0, 2e-5)


@pytest.mark.parametrize("mode", ["linear", "cubic"])
def test_shrinking_a_photo_agrees_with_onnx_and_copies_no_taps(run, mode):
    inputs, x = Inputs(), normal(np.random.default_rng(0), (2, 45, 61))
    expected = onnx_reference(
        "Resize",
        {"x": x, "roi": np.float32([]), "scales": np.float32([1, 0.4, 0.3])},
        mode=mode,
        antialias=1,
    )
    options = {"filter": getattr(GGML.ResizeFilter, mode.upper()), "antialias": True}
    y = inputs.dense(x).resize(expected.shape[1:], scales=np.float32([0.4, 0.3]), **options)
    assert_allclose(run([y], inputs)[0], expected, 0, 2e-5)

    photo = placeholder([3, 3000, 4000]).resize([224, 224], **options)
    with GGML.ComputePlan(graph=GGML.ComputeGraph.new([photo])) as plan:
        plan.prepare()
        assert plan.props.arena_size < 3000 * 4000 * 4


@pytest.mark.parametrize(
    ("length", "size", "options"),
    [
        (4, 2**22, {"filter": "nearest"}),
        (4, 2**20, {"filter": "cubic"}),
        (2**20, 1, {"filter": "cubic", "antialias": True}),
        (2**15, 2**14, {"filter": "cubic", "antialias": True}),
        (4, 2**21, {"coordinates": GGML.ResizeCoordinates.TF_CROP_AND_RESIZE, "region": [-1, 2]}),
    ],
)
def test_resize_leaves_its_tables_to_the_plan_which_can_be_cancelled(length, size, options):
    nodes = GGML.ComputeGraph.new([placeholder([length]).resize(size, **options)]).get_nodes()
    constants = [node for node in nodes if node.get_operation() == "constant"]
    assert sum(node.get_byte_size() for node in constants) < 100
    assert len(nodes) < 1100


@pytest.mark.parametrize(
    ("length", "size"), [(7, 30000), (9001, 4100), (30000, 3), (40000, 3), (40000, 9000)]
)
def test_resize_of_long_axes(run, length, size):
    inputs, x = Inputs(), normal(np.random.default_rng(0), (length,))
    stretch = max(length / size, 1)
    centres = (np.arange(size)[:, None] + 0.5) * length / size - 0.5
    taps = centres.astype(int) + np.arange(-int(stretch) - 1, int(stretch) + 3)
    weights = np.maximum(1 - np.abs(taps - centres) / stretch, 0) * (taps >= 0) * (taps < length)
    expected = (x[taps.clip(0, length - 1)] * weights).sum(1) / weights.sum(1)
    assert_allclose(run([inputs.dense(x).resize(size)], inputs)[0], expected, 0, 1e-5)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16, np.uint16])
def test_max_pool_of_integers(run, dtype):
    inputs, x = Inputs(), np.random.default_rng(0).integers(0, 2**16, (2, 3, 8)).astype(dtype)
    (out,) = run([inputs.dense(x).max_pool(2, strides=2)], inputs)
    assert_array_equal(out, x.reshape(2, 3, 4, 2).max(-1), strict=True)


def test_resize_antialiases_by_default_and_rounds_integers(run):
    stripes = GGML.Tensor.from_numpy(np.tile(np.uint8([0, 0, 0, 203]), (8, 4)))
    (out,) = run([stripes.resize([2, 4])])
    assert_array_equal(out[:, 1:3], np.full((2, 2), 51, np.uint8), strict=True)


@pytest.mark.parametrize("layout", ["RGB", "RGBA", "BGRa", "XRGB", "ABGR", "GRB", "L", "LA"])
def test_pixels(layout):
    height, width, stride = 3, 5, 23
    rows = np.random.default_rng(0).integers(0, 256, (height, stride), np.uint8)
    pixels = rows[:, : width * len(layout)].reshape(height, width, -1) / 255
    planes = dict(zip(layout, np.moveaxis(pixels, -1, 0), strict=True))
    colors = np.stack([planes.get(letter, planes.get("L")) for letter in "RGB"])
    expected = colors * planes.get("A", 1) + 1 - planes.get("A", planes.get("a", 1))

    data = rows.tobytes()[: (height - 1) * stride + width * len(layout)]
    picture = GGML.Tensor.new_from_pixels(GLib.Bytes.new(data), width, height, stride, layout)
    assert_allclose(picture.numpy(), expected, 0, 1e-6)
    with fails(GGML.Error.SHAPE, "too few for 3 rows"):
        GGML.Tensor.new_from_pixels(GLib.Bytes.new(data[:-1]), width, height, stride, layout)


@pytest.mark.parametrize("shape", [(2, 6, 5), (2, 6, 4, 5), (1, 6, 2, 3, 4)])
def test_norms(run, shape):
    rng, inputs = np.random.default_rng(0), Inputs()
    x, vectors = normal(rng, shape), np.abs(normal(rng, (4, 6)))
    mean, variance, weight, bias = vectors.reshape(4, 6, *[1] * (x.ndim - 2))

    def grouped(n_groups):
        rows = x.reshape(len(x), n_groups, -1)
        spread = np.sqrt(rows.var(-1, keepdims=True) + 1e-5)
        return ((rows - rows.mean(-1, keepdims=True)) / spread).reshape(shape)

    squares = np.stack([(x[:, max(c - 1, 0) : c + 3] ** 2).sum(1) for c in range(6)], 1)
    source = inputs.strided(x, rng)
    cases = [
        (source.batch_norm(*vectors, 0.1), (x - mean) / np.sqrt(variance + 0.1) * weight + bias),
        (source.group_norm(3, *vectors[2:]), grouped(3) * weight + bias),
        (source.instance_norm(), grouped(6)),
        (source.local_response_norm(4, 0.3, 0.7, 2), x / (2 + 0.3 * squares / 4) ** 0.7),
    ]
    for tensor, expected in cases:
        assert_allclose(run([tensor], inputs)[0], expected, 1e-5, 1e-5)


def test_local_response_norm_of_f16_whose_squares_overflow():
    x = GGML.Tensor.from_numpy(np.full((1, 1, 2), 300, np.float16))
    assert_allclose(x.local_response_norm(1, 1, 0.5, 0).numpy(), np.ones((1, 1, 2)), 1e-3)


@pytest.mark.parametrize("mode", ["DCR", "CRD"])
def test_depth_to_space_and_back(run, mode):
    inputs, x = Inputs(), normal(np.random.default_rng(0), (2, 18, 4, 5))
    y = inputs.dense(x).depth_to_space(3, mode == "CRD")
    spread, back = run([y, y.space_to_depth(3, mode == "CRD")], inputs)
    assert_array_equal(spread, onnx_reference("DepthToSpace", {"x": x}, blocksize=3, mode=mode))
    assert_array_equal(back, x)


def test_mistakes_are_named():
    x, error, data = placeholder([1, 6, 4, 5]), GGML.Error, GLib.Bytes.new(bytes(64))
    from_pixels = GGML.Tensor.new_from_pixels
    for code, text, build in [
        (error.SHAPE, r"mean must have the shape \[6\]", lambda: x.batch_norm(x, x[0, :, 0, 0])),
        (error.SHAPE, "into 4 groups", lambda: x.group_norm(4)),
        (error.SHAPE, "whole blocks", lambda: x.space_to_depth(2)),
        (error.SHAPE, "cannot become -1 long", lambda: x.resize(-1)),
        (error.SHAPE, "rank of at least 9", lambda: x.resize([1] * 9)),
        (error.LIMIT, "taps", lambda: x.resize(2**62)),
        (error.LIMIT, "taps", lambda: x.resize(1, scales=[1e-300], antialias=True)),
        (error.INVALID_ARGUMENT, "a scale is not", lambda: x.resize(2, scales=[np.nan])),
        (error.INVALID_ARGUMENT, "layout", lambda: from_pixels(data, 1, 1, 4, "RGGB")),
        (error.INVALID_ARGUMENT, "row stride", lambda: from_pixels(data, 2**62, 1, 4, "RGBA")),
    ]:
        with fails(code, text):
            build()
