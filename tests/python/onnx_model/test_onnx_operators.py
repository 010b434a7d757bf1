"""Choices of operators that ONNX's own cases leave out, beside onnxruntime."""

import numpy as np
import pytest
from common_tools import fails
from gi.repository import GGML, GLib
from onnx_tools import Net, agree, noise, onnx


def integers(dtype, *shape):
    limits = np.iinfo(dtype)
    return np.random.default_rng(2).integers(limits.min, limits.max, shape, dtype, endpoint=True)


def check(tmp_path, operator, x, *constants, opset=17, n_outputs=1, tolerance=1e-4, **attributes):
    net = Net(opset, x=(x.dtype, list(x.shape)))
    names = ["" if c is None else net.constant(c, np.asarray(c).dtype) for c in constants]
    outputs = [f"y{i}" for i in range(n_outputs)]
    net.nodes.append(onnx.helper.make_node(operator, ["x", *names], outputs, **attributes))
    return agree(net.save(tmp_path / "m.onnx", *outputs), {"x": x}, tolerance=tolerance)


@pytest.mark.parametrize("seed", range(24))
def test_max_pool_finds_the_first_maximum(tmp_path, seed):
    rng, n = np.random.default_rng(seed), 1 + seed % 3
    size = rng.integers(2, 4, n)
    x = rng.integers(-3, 3, (2, 3, *rng.integers(5, 9, n))).astype([np.float32, np.int8][seed % 2])
    check(
        tmp_path,
        "MaxPool",
        x,
        n_outputs=2,
        kernel_shape=size.tolist(),
        strides=rng.integers(1, 4, n).tolist(),
        dilations=rng.integers(1, 3, n).tolist(),
        pads=rng.integers(0, np.tile(size, 2)).tolist(),
        ceil_mode=int(rng.integers(2)),
        storage_order=int(rng.integers(2)),
    )


@pytest.mark.parametrize("depth", [5, 256, 1700, 70000])
def test_integer_products_are_exact(tmp_path, depth):
    a, b = integers(np.uint8, 2, 3, depth) | 128, integers(np.uint8, depth, 4) | 128
    zeros = np.uint8([0, 1, 3, 255]) if depth < 2**15 else np.uint8([128, 255, 200, 190])
    net = Net(x=(np.uint8, list(a.shape)))
    y = net.op("MatMulInteger", "x", *(net.constant(c, np.uint8) for c in (b, 1, zeros)))
    (result,) = GGML.OnnxModel.load(net.save(tmp_path / "m.onnx", y)).compute({"x": a})
    expected = (a.astype(np.int32) - 1) @ (b.astype(np.int32) - zeros)
    np.testing.assert_array_equal(result.numpy(), expected, strict=True)


def test_integers_can_be_quantized_and_go_through_gemm(tmp_path):
    x = np.int32([[-7, 2], [5, 600]])
    net = Net(x=(np.int32, [2, 2]))
    steps = net.op("QuantizeLinear", "x", net.constant(3), net.constant(1, np.int8))
    product = net.op("Gemm", "x", "x", alpha=2.0, beta=0.5)
    results = GGML.OnnxModel.load(net.save(tmp_path / "m.onnx", steps, product)).compute({"x": x})
    np.testing.assert_array_equal(results[0].numpy(), np.minimum(np.rint(x / 3) + 1, 127))
    np.testing.assert_array_equal(results[1].numpy(), 2 * x @ x, strict=True)


def test_group_norm_of_opset_18_scales_whole_groups(tmp_path):
    weight, bias = np.float32([2, -3]), np.float32([1, 5])
    check(tmp_path, "GroupNormalization", noise(2, 6, 5), weight, bias, opset=18, num_groups=2)


@pytest.mark.parametrize(
    ("pads", "value", "mode", "absorbed"),
    [
        ([0, 0, 0, 2, 0, 0, 1, 3], 0, "constant", True),
        ([0, 0, 0, 2, 0, 0, 1, 3], 1, "constant", False),
        ([0, 0, 0, 2, 0, 0, 1, 3], 0, "edge", False),
        ([0, 0, -1, 2, 0, 0, 1, 3], 0, "constant", False),
        ([1, 0, 0, 0, 0, 0, 1, 1], 0, "constant", False),
    ],
)
@pytest.mark.parametrize("window", [{"pads": [1, 0, 2, 1]}, {"auto_pad": "SAME_UPPER"}])
def test_zero_padding_joins_the_convolution(tmp_path, pads, value, mode, absorbed, window):
    net = Net(x=[1, 2, 6, 7])
    padded = net.op("Pad", "x", net.ints(pads), net.constant(value), mode=mode)
    y = net.op("Conv", padded, net.weight(3, 2, 3, 3), strides=[2, 2], **window)
    operations = agree(net.save(tmp_path / "m.onnx", y), {"x": noise(1, 2, 6, 7)})
    assert (not {"concat", "take"} & set(operations)) == absorbed


HALF = noise(2, 4, 5, 6).astype(np.float16)
CHANNELS = np.abs(noise(4, 4))
FEW = np.float32([1, 1, 1.7, 0.6])

CASES = {
    "a smaller gather": ("GatherElements", noise(3, 4), [[[2, 0]]], {"axis": 1}),
    "a smaller scatter": ("ScatterElements", noise(3, 4), [[[2, 0]], noise(1, 2)], {"axis": 1}),
    "batch norm of rows": ("BatchNormalization", noise(3, 4), CHANNELS, {}),
    "batch norm of F16": ("BatchNormalization", HALF, CHANNELS, {}),
    "conv of F16": ("Conv", HALF, [HALF[..., :2, :2], HALF[:, 0, 0, 0]], {}),
    "instance norm of F16": ("InstanceNormalization", HALF, np.float16(CHANNELS[:2]), {}),
    "layer norm of F16": ("LayerNormalization", HALF, [HALF[0, 0]], {"axis": 2}),
    "global pool of F16": ("GlobalAveragePool", HALF, [], {}),
    "resize of F16": ("Resize", HALF, [None, FEW], {"mode": "linear"}),
    "nearest of large integers": ("Resize", integers(np.int32, 1, 2, 5, 6), [None, FEW], {}),
    "clip of integers": ("Clip", integers(np.int64, 9), [None, 2**60 + 1], {}),
    "clip between crossed bounds": ("Clip", noise(9), [np.float32(1), np.float32(-1)], {}),
    "cube": ("Pow", noise(9), [3], {}),
    "square that adds an axis": ("Pow", noise(9), [np.float32([[2]])], {}),
    "power of integers": ("Pow", np.int64([-3, 7]), [np.float32(2)], {}),
    "division of integers": ("Div", integers(np.int32, 9), [np.int32(-7)], {}),
    "mean of integers": ("ReduceMean", np.int32([[-7, 2], [5, 6]]), [], {"axes": [1]}),
    "old softmax": ("Softmax", noise(2, 3, 4), [], {"opset": 11}),
    "old squeeze": ("Squeeze", noise(1, 3, 1), [], {"opset": 11, "axes": [-1]}),
    "old split": ("Split", noise(5), [], {"opset": 11, "split": [0, 5], "n_outputs": 2}),
    "resize of opset 11": ("Resize", noise(1, 1, 4, 5), [np.float32([]), FEW], {"opset": 11}),
    "slice backwards": ("Slice", noise(5), [[-1], [-(2**63)], [0], [-2]], {}),
    "slice of I32": ("Slice", noise(5, 4), np.int32([[1], [2**31 - 1]]), {}),
    "flatten from the end": ("Flatten", noise(2, 3, 4), [], {"axis": -1}),
    "pad of booleans": ("Pad", noise(3) > 0, [[1, 2], True], {}),
    "cast to booleans": ("Cast", np.float32([0, -0.0, 0.3, np.nan]), [], {"to": 9}),
    "cast that wraps": ("Cast", np.int64([300, -200, 2**40 + 5]), [], {"to": 3}),
    "dropout that is off": ("Dropout", noise(4), [np.float32(0.5), False], {"n_outputs": 2}),
    "top of ties": ("TopK", np.float32([1, 3, 1, 3]), [[3]], {"largest": 0, "n_outputs": 2}),
}


@pytest.mark.parametrize("case", CASES)
def test_corner(tmp_path, case):
    operator, x, constants, options = CASES[case]
    tolerance = {np.float16: 1e-2, np.float32: 1e-4}.get(x.dtype.type, 0)
    check(tmp_path, operator, x, *constants, tolerance=tolerance, **options)


def test_a_type_is_all_that_cast_like_takes_of_an_input(tmp_path):
    net = Net(x=[300, 300])
    scales = net.op("CastLike", net.ints([1, 2]), "x")
    path = net.save(tmp_path / "m.onnx", net.op("Resize", "x", "", scales))
    agree(path, {"x": noise(300, 300)})


def test_what_only_a_call_could_show_is_refused_at_load(tmp_path):
    net = Net(x=None, w=None)
    training = net.op("Constant", value=onnx.numpy_helper.from_array(np.array(True)))
    net.op("Dropout", "x", "", training)
    net.op("Conv", "x", net.weight(1, 1, 2, 2, 2))
    net.op("ConvTranspose", "x", "w", kernel_shape=[2] * 3)
    net.op("MaxPool", "x", kernel_shape=[2] * 4)
    net.op("AveragePool", "x", kernel_shape=[2], pads=[1, 0], auto_pad="VALID")
    y = net.op("Resize", "x", "", "w", extrapolation_value=np.inf)
    with pytest.raises(GLib.Error) as caught:
        GGML.OnnxModel.load(net.save(tmp_path / "m.onnx", y))
    assert caught.value.message.split("supported: ")[1].split(", ") == [
        "AveragePool with both auto_pad and pads",
        "Conv over more than 2 axes",
        "ConvTranspose over more than 2 axes",
        "Dropout in training mode",
        "MaxPool over more than 3 axes",
        "Resize with a number that is not finite",
    ]


def quantized(net, *shape):
    return net.op("DequantizeLinear", net.constant(np.ones(shape), np.int8), net.constant(0.5))


def negated(net, flag):
    return net.op("Not", net.constant(flag, bool))


NINE = [1] * 8 + [2]
HIDDEN_LACKS = [
    ("Conv over", lambda net: net.op("Conv", "open", quantized(net, 1, 1, 2, 2, 2))),
    ("Conv over", lambda net: net.op("Conv", "cube", "open")),
    ("Conv over", lambda net: net.op("Conv", "open", "cube")),
    (
        "ConvTranspose over",
        lambda net: net.op("ConvTranspose", "open", "open", output_shape=[3] * 3),
    ),
    (
        "ConvTranspose over",
        lambda net: net.op("ConvTranspose", "open", "open", output_padding=[0] * 3),
    ),
    ("Dropout in training", lambda net: net.op("Dropout", "open", "", negated(net, False))),
    (
        "Dropout in training",
        lambda net: net.op(
            "Dropout", "open", net.op("Constant", value_float=0.1), net.constant(True, bool)
        ),
    ),
    ("Gemm of integers", lambda net: net.op("Gemm", "counts", "counts", alpha=0.5)),
    ("Reshape to more than 8", lambda net: net.op("Reshape", "open", net.ints(NINE))),
    (
        "Expand to more than 8",
        lambda net: net.op("Expand", "open", net.op("Constant", value_ints=NINE)),
    ),
    ("ConstantOfShape to more than 8", lambda net: net.op("ConstantOfShape", net.ints(NINE))),
    ("Transpose to more than 8", lambda net: net.op("Transpose", "open", perm=range(9))),
    ("Unsqueeze to more than 8", lambda net: net.op("Unsqueeze", "cube", net.ints(range(4)))),
    ("a shape that depends", lambda net: net.op("Expand", "open", net.op("ArgMax", "large"))),
]


@pytest.mark.parametrize(("words", "build"), HIDDEN_LACKS)
def test_what_follows_from_weights_and_declared_shapes_is_refused_at_load(tmp_path, words, build):
    net = Net(open=None, cube=[1, 1, "d", "h", "w"], large=[2**16 + 1], counts=(np.int32, [2, 2]))
    with fails(GGML.Error.UNSUPPORTED, f"not supported: {words}"):
        GGML.OnnxModel.load(net.save(tmp_path / "m.onnx", build(net)))


def test_what_comes_close_to_a_lack_still_runs(tmp_path):
    net = Net(x=[1, 1, 4, 4], large=[2**16])
    outputs = [
        net.op("Conv", "x", quantized(net, 1, 1, 2, 2)),
        net.op("Dropout", "x", "", negated(net, True)),
        net.op("Dropout", "x", net.op("Constant", value_float=0.0), negated(net, False)),
        net.op("Reshape", "x", net.ints([1] * 7 + [16])),
        net.op("Unsqueeze", "x", net.ints(range(4))),
        net.op("Expand", net.constant(1), net.op("ArgMax", "large")),
    ]
    agree(net.save(tmp_path / "m.onnx", *outputs), {"x": noise(1, 1, 4, 4), "large": noise(2**16)})


def count_of_a_product(net, side):
    """`side` ** 3, the long way."""
    ones = net.op("Expand", net.constant(1), net.ints([side, side]))
    return net.op("ReduceSum", net.op("MatMul", ones, ones), keepdims=0)


def as_shape(net, count):
    return net.op("Reshape", net.op("Cast", count, to=onnx.TensorProto.INT64), net.ints([1]))


USES_OF_A_COUNT = [
    lambda net, n: net.op("Reshape", "x", as_shape(net, n)),
    lambda net, n: net.op("Add", "x", net.op("Expand", net.constant(1), as_shape(net, n))),
    lambda net, n: net.op("Mul", "x", net.op("Pow", net.constant(1.01), n)),
    lambda net, n: net.op("Dropout", "x", "", net.op("Less", n, net.constant(0))),
]


@pytest.mark.parametrize("use", USES_OF_A_COUNT)
def test_loading_leaves_long_computations_to_the_call(tmp_path, use):
    def save(side):
        net = Net(x=[125])
        return net.save(tmp_path / f"{side}.onnx", use(net, count_of_a_product(net, side)))

    agree(save(5), {"x": noise(125)})
    # No machine has the memory for this product.
    assert GGML.OnnxModel.load(save(2**23)).get_input_names() == ["x"]


def test_what_an_input_decides_is_refused_only_by_the_call_that_needs_it(tmp_path):
    net = Net(x=None, w=None, training=(bool, []), shape=(np.int64, ["n"]))
    y = net.op("Reshape", net.op("Dropout", net.op("Conv", "x", "w"), "", "training"), "shape")
    path = net.save(tmp_path / "m.onnx", y)
    flat, cube = noise(1, 1, 2, 2), noise(1, 1, 2, 2, 2)
    inputs = {"x": flat, "w": flat, "training": np.array(False), "shape": np.int64([1])}
    agree(path, inputs)
    for change, code, words in [
        ({"training": np.array(True)}, GGML.Error.UNSUPPORTED, "Dropout.*Training mode"),
        ({"x": cube, "w": cube}, GGML.Error.UNSUPPORTED, "Conv.*rank 5"),
        ({"shape": np.ones(9, np.int64)}, GGML.Error.LIMIT, "Reshape.*at most 8 axes"),
    ]:
        with fails(code, words):
            GGML.OnnxModel.load(path).compute(inputs | change)


@pytest.mark.parametrize("is_input", [False, True])
def test_the_limit_on_values_that_decide_a_shape(tmp_path, is_input):
    ones = np.ones(2**16 + 1, np.int64)
    net = Net(x=[1], shape=(np.int64, ["n"]))
    y = net.op("Tile", "x", "shape" if is_input else net.ints(ones))
    with fails(GGML.Error.LIMIT, "65536 elements"):
        model = GGML.OnnxModel.load(net.save(tmp_path / "m.onnx", y))
        model.compute({"x": noise(1), "shape": ones})


def test_the_limit_on_a_range(tmp_path):
    net = Net()
    y = net.op("Range", net.ints(0), net.ints(2**24 + 1), net.ints(1))
    with fails(GGML.Error.LIMIT, "16777216 elements"):
        GGML.OnnxModel.load(net.save(tmp_path / "m.onnx", y)).compute({})


def test_a_range_is_left_to_the_plan_which_can_be_cancelled(tmp_path):
    net = Net(x=["n"])
    path = net.save(tmp_path / "m.onnx", net.op("Hardmax", "x"))
    agree(path, {"x": noise(5000)})
    nodes = GGML.OnnxModel.load(path).prepare_plan({"x": noise(5000)}).get_graph().get_nodes()
    assert sum(node.get_byte_size() for node in nodes if node.get_operation() == "constant") < 100


@pytest.mark.parametrize("value", [{"value_floats": [1.5, -2.0, 1e-3]}, {"value_float": 0.25}])
def test_a_constant_from_numbers(tmp_path, value):
    net = Net(x=[2, 3])
    y = net.op("Mul", "x", net.op("Constant", **value))
    agree(net.save(tmp_path / "m.onnx", y), {"x": noise(2, 3)})


@pytest.mark.parametrize(
    ("operator", "constants", "n_outputs", "code", "words"),
    [
        ("Slice", [[0, 0], [1]], 1, "SHAPE", "Starts, ends"),
        ("Split", [[1, 1]], 3, "SHAPE", "one output for each"),
        ("Split", [[1, 1]], 2, "SHAPE", "do not add up to 4"),
        ("EyeLike", [], 1, "SHAPE", "must be a matrix"),
        ("CumSum", [[0, 1]], 1, "SHAPE", "one number"),
    ],
)
def test_operands_that_do_not_fit_name_the_node(
    tmp_path, operator, constants, n_outputs, code, words
):
    net = Net(x=[4, 3, 2])
    outputs = [f"y{i}" for i in range(n_outputs)]
    net.nodes.append(onnx.helper.make_node(operator, ["x", *map(net.ints, constants)], outputs))
    with fails(getattr(GGML.Error, code), f"{operator}.*{words}"):
        GGML.OnnxModel.load(net.save(tmp_path / "m.onnx", *outputs)).compute({"x": noise(4, 3, 2)})


def test_a_value_that_is_defined_twice(tmp_path):
    net = Net(x=[1])
    net.nodes += [onnx.helper.make_node(name, ["x"], ["y"]) for name in ("Neg", "Abs")]
    with fails(GGML.Error.MALFORMED, "“y” is defined twice"):
        GGML.OnnxModel.load(net.save(tmp_path / "m.onnx", "y"))


@pytest.mark.parametrize("bounds", [(2**62, 2**62 + 7, 3), (2**62 + 2, 2**62, -1), (5, 2, 1)])
def test_a_range_of_integers_is_exact(tmp_path, bounds):
    net = Net(x=[1])
    path = net.save(tmp_path / "m.onnx", net.op("Range", *map(net.ints, bounds)))
    (result,) = GGML.OnnxModel.load(path).compute({"x": [0]})
    assert result.tolist() == list(range(*bounds))


def test_clip_of_f16_takes_bounds_beyond_its_range(tmp_path):
    net = Net(6, x=(np.float16, [2]))
    path = net.save(tmp_path / "m.onnx", net.op("Clip", "x", min=0.0, max=3.4e38))
    assert GGML.OnnxModel.load(path).compute({"x": [-1, 2]})[0].tolist() == [0, 2]
