"""Convolutions of ResNet-18, MobileNetV2 and others, with bias and ReLU, beside onnxruntime.

Each row is a chain of layers, so that onnxruntime keeps its own memory layout between them.
"""

import statistics
from typing import Any, NamedTuple

import gi
import harness
import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

gi.require_version("GGML", "1.0")
from gi.repository import GGML

N_THREADS = 2


class Layer(NamedTuple):
    filters: int
    size: int
    stride: int = 1
    groups: int = 1
    transposed: bool = False


def inverted_residuals(channels: int) -> list[Layer]:
    wide = 6 * channels
    return [Layer(wide, 1), Layer(wide, 3, groups=wide), Layer(channels, 1)] * 3


# The channels and the side of the input, and the layers.
CHAINS = {
    "7×7 stride 2, 3 → 64 at 224²": (3, 224, [Layer(64, 7, 2)]),
    "4 of 3×3, 64 at 56²": (64, 56, [Layer(64, 3)] * 4),
    "4 of 3×3, 128 at 28²": (128, 28, [Layer(128, 3)] * 4),
    "4 of 3×3, 256 at 14²": (256, 14, [Layer(256, 3)] * 4),
    "4 of 3×3, 512 at 7²": (512, 7, [Layer(512, 3)] * 4),
    "3×3 stride 2, 64 → 128 → 256 → 512": (64, 56, [Layer(n, 3, 2) for n in (128, 256, 512)]),
    "3 MobileNet blocks, 24 at 56²": (24, 56, inverted_residuals(24)),
    "3 MobileNet blocks, 96 at 14²": (96, 14, inverted_residuals(96)),
    "4 of 5×5 depthwise, 240 at 28²": (240, 28, [Layer(240, 5, groups=240)] * 4),
    "4 of 3×3 in 32 groups, 128 at 56²": (128, 56, [Layer(128, 3, groups=32)] * 4),
    "Transposed 4×4 stride 2, 256 → 32": (
        256,
        16,
        [Layer(n, 4, 2, 1, True) for n in (128, 64, 32)],
    ),
}


def build(shape: list[int], layers: list[Layer], rng: np.random.Generator) -> tuple[Any, Any]:
    """Our plan and onnxruntime's session for the same layers."""
    y = GGML.Tensor.new_input("x0", GGML.DataType.F32, shape)
    nodes = []
    constants: list[TensorProto] = []
    for i, (filters, size, stride, groups, transposed) in enumerate(layers):
        sides = (y.shape[1], filters // groups) if transposed else (filters, y.shape[1] // groups)
        weight = rng.standard_normal((*sides, size, size), np.float32)
        weight *= (2 / weight[0].size) ** 0.5
        bias = rng.standard_normal(filters, np.float32)
        strides, pads = [stride] * 2, [(size - 1) // 2] * 4
        operator, conv = ("ConvTranspose", y.conv_transpose) if transposed else ("Conv", y.conv)
        y = conv(weight, bias, strides=strides, padding=pads, groups=groups).relu()

        operands = [f"x{i}", f"w{i}", f"b{i}"]
        constants += map(numpy_helper.from_array, (weight, bias), operands[1:])
        nodes += [
            helper.make_node(
                operator, operands, [f"y{i}"], strides=strides, pads=pads, group=groups
            ),
            helper.make_node("Relu", [f"y{i}"], [f"x{i + 1}"]),
        ]

    source = helper.make_tensor_value_info("x0", TensorProto.FLOAT, shape)
    result = helper.make_tensor_value_info(f"x{len(layers)}", TensorProto.FLOAT, y.shape)
    graph = helper.make_graph(nodes, "chain", [source], [result], constants)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = N_THREADS
    plan = GGML.ComputePlan(graph=GGML.ComputeGraph.new([y]), n_threads=N_THREADS)
    return plan, onnxruntime.InferenceSession(model.SerializeToString(), options)


def measure(shape: list[int], layers: list[Layer]) -> tuple[str, str, harness.Ratio]:
    rng = np.random.default_rng(0)
    plan, session = build(shape, layers, rng)
    inputs = {"x0": rng.standard_normal(shape, np.float32)}
    np.testing.assert_allclose(plan.compute(inputs)[0], session.run(None, inputs)[0], 0, 1e-3)

    calls = {"ours": lambda: plan.compute(inputs), "theirs": lambda: session.run(None, inputs)}
    ours, theirs = harness.interleave(calls, rounds=15, warm_seconds=0.02).values()
    milliseconds = [f"{1000 * statistics.median(samples):.2f}" for samples in (ours, theirs)]
    return milliseconds[0], milliseconds[1], harness.speedup(ours, theirs)


def main() -> None:
    print(f"{harness.get_cpu_name()}, {N_THREADS} threads, onnxruntime {onnxruntime.__version__}")
    table = harness.Table("Layers".ljust(35), "Ours, ms", "onnxruntime, ms", "Speedup".ljust(17))
    for name, (channels, side, layers) in CHAINS.items():
        table.row(name, *measure([1, channels, side, side], layers))


if __name__ == "__main__":
    main()
