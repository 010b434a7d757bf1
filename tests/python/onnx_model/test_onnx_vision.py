"""Small convolutional networks with random weights, beside onnxruntime."""

import importlib
import struct
from pathlib import Path

import gi
import numpy as np
import pytest
from example_tools import output_of
from gi.repository import GGML, GLib
from onnx_tools import Net, agree, noise


def batch_norm(net, x, channels):
    variance = net.constant(net.random.uniform(0.5, 2, channels))
    weight, bias, mean = (net.weight(channels) for _ in range(3))
    return net.op("BatchNormalization", x, weight, bias, mean, variance)


def conv(net, x, inputs, outputs, size, stride=1, group=1):
    weight = net.weight(outputs, inputs // group, size, size)
    y = net.op("Conv", x, weight, pads=[size // 2] * 4, strides=[stride] * 2, group=group)
    return batch_norm(net, y, outputs)


def residual(net):
    x = net.op("Relu", conv(net, "x", 3, 16, 7, stride=2))
    x = net.op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    y = conv(net, net.op("Relu", conv(net, x, 16, 24, 3, stride=2)), 24, 24, 3)
    return net.op("Relu", net.op("Add", y, conv(net, x, 16, 24, 1, stride=2)))


def mobile(net):
    x = net.op("HardSwish", conv(net, "x", 3, 8, 3, stride=2))
    y = net.op("Clip", conv(net, x, 8, 32, 1), net.constant(0), net.constant(6))
    y = conv(net, y, 32, 32, 5, stride=2, group=32)
    gate = net.op("HardSigmoid", conv(net, net.op("GlobalAveragePool", y), 32, 32, 1))
    return conv(net, net.op("Mul", y, gate), 32, 24, 1)


def inception(net):
    x = net.op("LRN", conv(net, "x", 3, 8, 3), size=3)
    pooled = net.op("AveragePool", x, kernel_shape=[3, 3], pads=[1] * 4)
    branches = [conv(net, x, 8, 6, size) for size in (1, 3, 5)] + [conv(net, pooled, 8, 6, 1)]
    return net.op("Relu", net.op("Concat", *branches, axis=1))


@pytest.mark.parametrize("body", [residual, mobile, inception])
def test_classifiers(tmp_path, body):
    net = Net(x=["batch", 3, "height", "width"])
    features = body(net)
    pooled = net.op("Flatten", net.op("GlobalAveragePool", features))
    logits = net.op("Gemm", pooled, net.weight(10, 24), net.weight(10), transB=1)
    path = net.save(tmp_path / "m.onnx", logits, features)
    operations = agree(path, {"x": noise(1, 3, 32, 32)}, {"x": noise(2, 3, 37, 29)})
    # Each batch norm is folded into its convolution.
    assert not {"sqrt", "rsqrt", "batch_norm", "subtract"} & set(operations)


@pytest.mark.parametrize("auto_pad", ["SAME_UPPER", "SAME_LOWER", "VALID"])
@pytest.mark.parametrize("operator", ["Conv", "ConvTranspose", "MaxPool", "AveragePool"])
def test_automatic_padding(tmp_path, operator, auto_pad):
    net = Net(x=[1, 4, None, None])
    weights = [net.weight(4, 4, 4, 3)] if "Conv" in operator else []
    y = net.op(operator, "x", *weights, kernel_shape=[4, 3], strides=[3, 2], auto_pad=auto_pad)
    agree(net.save(tmp_path / "m.onnx", y), *({"x": noise(1, 4, n, n + 1)} for n in (7, 8, 9)))


def turned_photo(path):
    """A JPEG, red at the left and blue at the right, whose EXIF tag turns the left to the top."""
    try:
        gi.require_version("GdkPixbuf", "2.0")
    except ValueError:
        pytest.skip("GdkPixbuf is not installed")
    from gi.repository import GdkPixbuf

    photo = GdkPixbuf.Pixbuf.new(GdkPixbuf.Colorspace.RGB, False, 8, 97, 64)
    photo.fill(0x0000FFFF)
    photo.new_subpixbuf(0, 0, 48, 64).fill(0xFF0000FF)
    _, jpeg = photo.save_to_bufferv("jpeg", [], [])
    exif = b"Exif\0\0MM" + struct.pack(">HIHHHIHHI", 42, 8, 1, 0x112, 3, 1, 6, 0, 0)
    path.write_bytes(jpeg[:2] + struct.pack(">HH", 0xFFE1, len(exif) + 2) + exif + jpeg[2:])
    return path


@pytest.mark.parametrize("script", ["python/classify.py", "gjs/classify.js"])
def test_the_example_sees_a_photo_upright(tmp_path, script):
    net = Net(pixel_values=[1, 3, 224, 224])
    top = net.op("Slice", "pixel_values", net.ints([0]), net.ints([100]), net.ints([2]))
    net.save(tmp_path / "model.onnx", net.op("Flatten", net.op("GlobalAveragePool", top)))
    (tmp_path / "config.json").write_text('{"id2label": {"0": "red", "1": "green", "2": "blue"}}')

    words = output_of(script, tmp_path, turned_photo(tmp_path / "photo.jpg")).split()
    assert words[1::2] == ["red", "blue", "green"]
    weights = np.exp((np.array([1, 0, 0]) - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225])
    assert float(words[0].rstrip("%")) == pytest.approx(100 * weights[0] / weights.sum(), abs=0.3)


@pytest.mark.parametrize("number", [-1, -(2**63), 2**63 - 1])
@pytest.mark.parametrize("name", ["group", "strides", "dilations", "pads", "kernel_shape"])
@pytest.mark.parametrize("operator", ["Conv", "ConvTranspose"])
def test_senseless_windows(tmp_path, capfd, operator, name, number):
    net = Net(x=[1, 2, 5, 5])
    value = number if name == "group" else [number] * (4 if name == "pads" else 2)
    y = net.op(operator, "x", net.weight(2, 2, 3, 3), **{name: value})
    model = GGML.OnnxModel.load(net.save(tmp_path / "m.onnx", y))
    with pytest.raises(GLib.Error, match=f"{operator} “{y}”"):
        model.compute({"x": noise(1, 2, 5, 5)})
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("name", ["make_mobilenet", "make_googlenet"])
def test_whole_networks(tmp_path, monkeypatch, name):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    path = tmp_path / "m.onnx"
    path.write_bytes(
        getattr(importlib.import_module("random_networks"), name)().SerializeToString()
    )
    inputs = {"pixel_values": noise(1, 3, 224, 224)}
    agree(path, inputs)

    # Weights that let the picture fade away would make that comparison empty.
    with GGML.OnnxModel.load(path) as model:
        (first,), (second,) = (
            model.compute({"pixel_values": s * inputs["pixel_values"]}) for s in (1, 0.5)
        )
    assert np.abs(first.numpy() - second.numpy()).max() > 0.01
