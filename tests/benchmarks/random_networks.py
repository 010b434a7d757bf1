"""MobileNetV2 and GoogLeNet as ONNX models with random weights, for 224 × 224 pictures."""

from typing import Any, NamedTuple

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

N_CLASSES = 1000

# Expansion, channels, repeats and first stride, from the MobileNetV2 paper's table 2.
BOTTLENECKS = [
    (1, 16, 1, 1),
    (6, 24, 2, 2),
    (6, 32, 3, 2),
    (6, 64, 4, 2),
    (6, 96, 3, 1),
    (6, 160, 3, 2),
    (6, 320, 1, 1),
]

# The channels of each module: 1×1; before and after 3×3; before and after 5×5; after pooling.
INCEPTION_STAGES = [
    [(64, 96, 128, 16, 32, 32), (128, 128, 192, 32, 96, 64)],
    [
        (192, 96, 208, 16, 48, 64),
        (160, 112, 224, 24, 64, 64),
        (128, 128, 256, 24, 64, 64),
        (112, 144, 288, 32, 64, 64),
        (256, 160, 320, 32, 128, 128),
    ],
    [(256, 160, 320, 32, 128, 128), (384, 192, 384, 48, 128, 128)],
]


class Value(NamedTuple):
    name: str
    channels: int


PICTURE = Value("pixel_values", 3)


class Network:
    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._weights: list[TensorProto] = []
        self._rng = np.random.default_rng(0)

    def constant(self, values: Any) -> str:
        name = f"weight{len(self._weights)}"
        self._weights.append(numpy_helper.from_array(np.asarray(values, np.float32), name))
        return name

    def weight(self, *shape: int) -> str:
        return self.constant(self._rng.normal(size=shape) * (1.5 / np.prod(shape[1:])) ** 0.5)

    def apply(self, operator: str, x: Value, *others: str, **attributes: Any) -> Value:
        name = f"{operator}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, [x.name, *others], [name], **attributes))
        return Value(name, x.channels)

    def conv(self, x: Value, filters: int, size: int, stride: int = 1, group: int = 1) -> Value:
        """A convolution and its batch norm."""
        weight = self.weight(filters, x.channels // group, size, size)
        y = self.apply("Conv", x, weight, pads=[size // 2] * 4, strides=[stride] * 2, group=group)
        ranges = [(0.9, 1.1), (-0.1, 0.1)]
        norm = [self.constant(self._rng.uniform(*ranges[i], filters)) for i in (0, 1, 1, 0)]
        return self.apply("BatchNormalization", Value(y.name, filters), *norm)

    def classify(self, x: Value) -> ModelProto:
        pooled = self.apply("Flatten", self.apply("GlobalAveragePool", x))
        weights = self.weight(N_CLASSES, x.channels), self.weight(N_CLASSES)
        logits = self.apply("Gemm", pooled, *weights, transB=1)
        source = helper.make_tensor_value_info(PICTURE.name, TensorProto.FLOAT, [1, 3, 224, 224])
        result = helper.make_tensor_value_info(logits.name, TensorProto.FLOAT, [1, N_CLASSES])
        graph = helper.make_graph(self._nodes, "network", [source], [result], self._weights)
        return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])


def make_mobilenet() -> ModelProto:
    net = Network()

    def conv(x: Value, filters: int, size: int, stride: int = 1, group: int = 1) -> Value:
        y = net.conv(x, filters, size, stride, group)
        return net.apply("Clip", y, net.constant(0), net.constant(6))

    x = conv(PICTURE, 32, 3, 2)
    for expansion, channels, repeats, stride in BOTTLENECKS:
        for i in range(repeats):
            y = conv(x, expansion * x.channels, 1) if expansion > 1 else x
            y = net.conv(conv(y, y.channels, 3, 1 if i else stride, y.channels), channels, 1)
            x = net.apply("Add", y, x.name) if i else y
    return net.classify(conv(x, 1280, 1))


def make_googlenet() -> ModelProto:
    net = Network()

    def conv(x: Value, filters: int, size: int, stride: int = 1) -> Value:
        return net.apply("Relu", net.conv(x, filters, size, stride))

    def pool(x: Value, stride: int) -> Value:
        return net.apply("MaxPool", x, kernel_shape=[3, 3], strides=[stride] * 2, pads=[1] * 4)

    x = conv(conv(pool(conv(PICTURE, 64, 7, 2), 2), 64, 1), 192, 3)
    for stage in INCEPTION_STAGES:
        x = pool(x, 2)
        for one, to_three, three, to_five, five, pooled in stage:
            first = conv(x, one, 1)
            others = [
                conv(conv(x, to_three, 1), three, 3),
                conv(conv(x, to_five, 1), five, 5),
                conv(pool(x, 1), pooled, 1),
            ]
            joined = net.apply("Concat", first, *(other.name for other in others), axis=1)
            x = Value(joined.name, one + three + five + pooled)
    return net.classify(x)
