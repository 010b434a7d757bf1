"""Nearest resizing picks the very elements that onnxruntime and PyTorch pick."""

import numpy as np
import pytest
from gi.repository import GGML
from numpy.testing import assert_array_equal
from onnx_tools import Net, agree

SCALES = [1 / 3, 2 / 3, 1 / 6, 1 / 7, 0.1, 0.3, 0.6, 0.7, 0.9, 1.1, 1.2, 4 / 3, 5 / 3, 2, 10 / 3]
COORDINATES = "half_pixel half_pixel_symmetric pytorch_half_pixel align_corners asymmetric"
COORDINATES += " tf_half_pixel_for_nn tf_crop_and_resize"


def ramp(length):
    return np.arange(length, dtype="float32").reshape(1, 1, 1, length)


def sweep(count):
    """A length, and either a scale or a size. Common factors make ties for rounding to decide."""
    rng = np.random.default_rng(0)
    yield 224, 1 / 3, None
    for _ in range(count):
        factor = int(rng.integers(1, 13))
        length = factor * int(rng.integers(10, 40))
        yield length, float(rng.choice(SCALES)), None
        yield length, None, factor * int(rng.integers(1, 60))


@pytest.mark.parametrize("coordinates", COORDINATES.split())
def test_onnx_picks_as_onnxruntime(tmp_path, coordinates):
    net, outputs = Net(19, x=[1]), []
    for length, scale, size in sweep(30):
        x = net.op("Add", "x", net.constant(ramp(length)))
        region = net.constant([0, 0, 0, -0.2, 1, 1, 1, 1.1]) if "crop" in coordinates else ""
        target = ["", net.ints([1, 1, 1, size])] if size else [net.constant([1, 1, 1, scale])]
        for mode in ("round_prefer_floor", "round_prefer_ceil", "floor", "ceil"):
            options = {"coordinate_transformation_mode": coordinates, "nearest_mode": mode}
            outputs.append(net.op("Resize", x, region, *target, **options))
    agree(net.save(tmp_path / "m.onnx", *outputs), {"x": np.float32([1])}, tolerance=0)


@pytest.mark.parametrize(("length", "scale"), [(5, 1.1), (10, 0.7), (3, 10 / 3)])
def test_scales_that_barely_change_a_length_or_reach_one(tmp_path, length, scale):
    net = Net(19, x=[1, 1, 1, length])
    scales = net.constant([1, 1, 1, scale])
    outputs = [net.op("Resize", "x", "", scales, mode=mode) for mode in ("nearest", "linear")]
    agree(net.save(tmp_path / "m.onnx", *outputs), {"x": ramp(length)})


@pytest.mark.parametrize("policy", ["not_larger", "not_smaller"])
def test_keeping_the_aspect_ratio(tmp_path, policy):
    net, outputs, rng = Net(19, x=[1]), [], np.random.default_rng(0)
    for height, width, *sizes in rng.integers(10, 40, (40, 4)):
        x = net.op("Add", "x", net.constant(np.arange(height * width).reshape(height, width)))
        outputs.append(
            net.op("Resize", x, "", "", net.ints(sizes), keep_aspect_ratio_policy=policy)
        )
    agree(net.save(tmp_path / "m.onnx", *outputs), {"x": np.float32([1])}, tolerance=0)


@pytest.mark.parametrize(
    ("mode", "filter", "coordinates"),
    [
        ("nearest", GGML.ResizeFilter.NEAREST_FLOOR, GGML.ResizeCoordinates.ASYMMETRIC),
        ("nearest-exact", GGML.ResizeFilter.NEAREST_UP, GGML.ResizeCoordinates.HALF_PIXEL),
    ],
)
def test_tensors_pick_as_pytorch(mode, filter, coordinates):
    torch = pytest.importorskip("torch")
    for length, scale, size in sweep(150):
        x = ramp(length)[0]
        expected = torch.nn.functional.interpolate(torch.from_numpy(x), size, scale, mode)
        actual = GGML.Tensor.from_numpy(x).resize(
            expected.shape[-1],
            filter=filter,
            coordinates=coordinates,
            scales=[scale] if scale else [],
        )
        assert_array_equal(actual.numpy(), expected, f"{length} by {scale} to {size}")
