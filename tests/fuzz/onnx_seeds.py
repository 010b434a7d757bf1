"""Small ONNX models that between them use each kind of operator."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper

INPUTS = {"x": (TensorProto.FLOAT, ["n", 4]), "p": (TensorProto.FLOAT, [1, 4, 4, 4])}
INPUTS |= {"i": (TensorProto.INT64, [2, 2]), "b": (TensorProto.BOOL, [4])}


def ones(*shape):
    return np.ones(shape, np.float32)


def op(name, *operands, outputs=1, **attributes):
    """An operand is a name, "<" for the previous result, or a constant. "0b" is a node's second."""
    return name, operands, outputs, attributes


V = ones(4)
WINDOW = {"kernel_shape": [2, 2], "strides": [1, 2], "pads": [1, 0, 1, 1], "dilations": [2, 1]}
FILL = numpy_helper.from_array(np.int64([1]))
BYTES = np.ones((4, 4), np.int8)
BLOCKS = {"domain": "com.microsoft", "K": 4, "N": 4, "block_size": 32}
GRAPHS = {
    "math": [op("Add", "x", V), op("Pow", "<", 2), op("Clip", "<", 0.0, 6.0), op("Max", "<", "x")],
    "activations": [op("Elu", "x", alpha=0.5), op("Gelu", "<", approximate="tanh"), op("Erf", "<")],
    "integers": [op("Mod", "i", [3]), op("Div", "<", -1), op("Pow", "<", "i"), op("Neg", "<")],
    "bits": [op("Cast", "i", to=2), op("BitShift", "<", "<", direction="LEFT")],
    "logic": [op("Less", "x", V), op("Xor", "<", "b"), op("Where", "<", "x", 1.0)],
    "products": [op("Gemm", "x", ones(4, 4), V, transB=1, alpha=2.0), op("MatMul", "<", V)],
    "einsum": [op("Einsum", "x", "p", equation="ab,...cb->...ac")],
    "shapes": [op("Shape", "p", start=1), op("ConstantOfShape", "<", value=FILL), op("Size", "<")],
    "ranges": [
        op("Range", 0, 6, 2),
        op("OneHot", "<", 5, ones(2), axis=0),
        op("EyeLike", "<", k=1),
    ],
    "reshape": [op("Reshape", "p", [0, -1, 2]), op("Unsqueeze", "<", [1]), op("Squeeze", "<", [0])],
    "arrange": [op("Transpose", "p", perm=[0, 2, 3, 1]), op("Flatten", "<", axis=2)],
    "repeat": [op("Tile", "x", [2, 1]), op("Expand", "<", [2, 1, 1]), op("Trilu", "<", 1, upper=0)],
    "slice": [op("Slice", "p", [3, 0], [-9, 3], [1, 2], [-1, 2]), op("Concat", "<", "<", axis=1)],
    "split": [op("Split", "x", [1, 3], axis=1, outputs=2), op("CumSum", "<", 0, reverse=1)],
    "pad": [op("Pad", "x", [1, 2, 0, 1], mode="reflect"), op("Pad", "<", [1, -1], 2.0, [1])],
    "gather": [op("Gather", "x", "i", axis=1), op("GatherND", "<", "i", batch_dims=1)],
    "elements": [op("GatherElements", "x", "i", axis=1), op("ScatterElements", "x", "i", "<")],
    "scatter": [op("ScatterND", "x", [[0, 1]], ones(1), reduction="add")],
    "reduce": [op("ReduceMean", "p", [1, -1], keepdims=0), op("ReduceLogSumExp", "<", [0])],
    "order": [op("TopK", "x", [2], outputs=2), op("ArgMax", "<", axis=1), op("Hardmax", "x")],
    "attention": [op("MatMul", "p", "p"), op("Softmax", "<", axis=-1), op("MatMul", "<", "p")],
    "norms": [op("LayerNormalization", "x", V, V, axis=-1), op("LpNormalization", "<", p=1)],
    "channels": [
        op("BatchNormalization", "p", V, V, V, V),
        op("GroupNormalization", "<", V, V, num_groups=2),
        op("LRN", "<", size=3),
    ],
    "conv": [op("Conv", "p", ones(4, 2, 2, 2), V, group=2, **WINDOW), op("Relu", "<")],
    "conv-3x3": [op("Conv", "p", ones(2, 4, 3, 3), auto_pad="SAME_UPPER")],
    "deconv": [op("ConvTranspose", "p", ones(4, 1, 2, 2), output_padding=[0, 1], **WINDOW)],
    "pools": [op("MaxPool", "p", ceil_mode=1, **WINDOW), op("AveragePool", "<", **WINDOW)],
    "blocks": [op("DepthToSpace", "p", blocksize=2), op("SpaceToDepth", "<", blocksize=2)],
    "resize": [
        op("Resize", "p", "", [1.0, 1.0, 1.5, 0.5], mode="cubic", antialias=1),
        op("Resize", "<", "", "", [3, 2], axes=[2, 3], nearest_mode="floor"),
    ],
    "quantize": [
        op("QuantizeLinear", "x", V, np.int8([0, 1, 2, 3]), axis=1),
        op("DequantizeLinear", "<", 0.5),
        op("DynamicQuantizeLinear", "<", outputs=3),
    ],
}
NEW_GRAPHS = {
    "fused-attention": [
        op("Attention", "p", "p", "p", ones(4, 4), is_causal=1, softcap=2.0),
        op("Attention", "<", "<", "<", "", "p", "p", outputs=3, scale=0.5),
    ],
    "rotary": [
        op("Reshape", "p", [2, 2, 16]),
        op("RotaryEmbedding", "<", ones(3, 2), ones(3, 2), "i", num_heads=4, interleaved=1),
        op("Attention", "<", "<", "<", [True, False], q_num_heads=2, kv_num_heads=2),
    ],
    "integer-product": [
        op("Cast", "x", to=TensorProto.UINT8),
        op("MatMulInteger", "<", np.ones((4, 2), np.int8), np.uint8(1), np.int8([0, 1])),
    ],
    "dynamic-product": [
        op("DynamicQuantizeLinear", "x", outputs=3),
        op("MatMulInteger", "<", BYTES, "0c", BYTES[0]),
        op("Cast", "<", to=TensorProto.FLOAT),
        op("Mul", "<", "0b"),
    ],
    "qlinear": [
        op("QuantizeLinear", "p", 0.5, np.int8(1)),
        op("QLinearMatMul", "<", V, BYTES[0], "<", 0.5, np.int8(1), 2.0, np.uint8(3)),
    ],
    "qdq": [
        op("DequantizeLinear", BYTES, V, BYTES[0], axis=1),
        op("Transpose", "<", perm=[1, 0]),
        op("QuantizeLinear", "x", 0.5),
        op("DequantizeLinear", "<", 0.5),
        op("Gemm", "<", "1a", V, transB=1),
    ],
    "nbits": [
        op("MatMulNBits", "x", np.ones((4, 1, 16), np.uint8), V, "", "", V, **BLOCKS),
        op("MatMulNBits", "<", np.ones((4, 1, 8), np.uint8), V, V, bits=2, **BLOCKS),
    ],
    "nbits-rounded": [
        op("Cast", [[1, 2, 3, 4]], to=TensorProto.UINT8),
        op("MatMulNBits", "x", np.ones((4, 1, 16), np.uint8), V, "<", accuracy_level=4, **BLOCKS),
        op(
            "MatMulNBits", "<", np.ones((4, 1, 32), np.uint8), V, bits=8, accuracy_level=4, **BLOCKS
        ),
    ],
    "padded-conv": [
        op("Pad", "p", [0, 0, 1, 1, 0, 0, 1, 1]),
        op("Conv", "<", ones(4, 1, 3, 3), group=4),
        op("MaxPool", "<", outputs=2, storage_order=1, **WINDOW),
    ],
}
OLD_GRAPH = [
    op("Constant", value=helper.make_tensor("", TensorProto.FLOAT16, [2], [1, 2])),
    op("Slice", "p", starts=[1], ends=[3], axes=[2]),
    op("Pad", "<", pads=[0, 0, 1, 1, 0, 0, 1, 1], mode="edge"),
    op("Upsample", "<", [1.0, 1.0, 2.0, 2.0]),
    op("ReduceSum", "<", axes=[1]),
]


def make_model(steps, opset=21):
    nodes, constants, inputs, previous = [], [], {}, ""
    for name, operands, n_outputs, attributes in steps:
        names = []
        for operand in operands:
            if isinstance(operand, str):
                names.append(previous if operand == "<" else operand)
                if operand in INPUTS:
                    inputs[operand] = helper.make_tensor_value_info(operand, *INPUTS[operand])
                continue
            array = np.asarray(operand)
            array = array.astype(np.float32) if array.dtype == np.float64 else array
            names.append(f"c{len(constants)}")
            constants.append(numpy_helper.from_array(array, names[-1]))
        results = [f"{len(nodes)}{'abc'[i]}" for i in range(n_outputs)]
        nodes.append(helper.make_node(name, names, results, **attributes))
        previous = results[0]

    used = {name for node in nodes for name in node.input}
    ends = [node.output[0] for node in nodes if node.output[0] not in used]
    outputs = [helper.make_empty_tensor_value_info(name) for name in ends]
    graph = helper.make_graph(nodes, "g", list(inputs.values()), outputs, constants)
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", opset)])


def make_onnx_seeds():
    for name, steps in GRAPHS.items():
        yield name, make_model(steps).SerializeToString()
    for name, steps in NEW_GRAPHS.items():
        yield name, make_model(steps, 23).SerializeToString()
    yield "old", make_model(OLD_GRAPH, 9).SerializeToString()

    model = make_model([op("Mul", "x", V)])
    weight = model.graph.initializer[0]
    weight.ClearField("raw_data")
    weight.data_location = TensorProto.EXTERNAL
    for key, value in {"location": "model.data", "offset": "16", "length": "16"}.items():
        weight.external_data.add(key=key, value=value)
    yield "external", model.SerializeToString()
