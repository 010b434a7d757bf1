"""Products of quantized operands, beside NumPy and onnxruntime.

Without VNNI, onnxruntime saturates on large bytes of mixed signedness, so NumPy judges those.
"""

import itertools

import numpy as np
import pytest
from backend_tools import run_script
from common_tools import fails
from gi.repository import GGML
from onnx_tools import Net, agree, noise, onnx

pytestmark = pytest.mark.kernels

BYTE_PAIRS = list(itertools.product([np.uint8, np.int8], repeat=2))


def draw(rng, dtype, shape):
    """Bytes, of which half are at the ends of their range."""
    limits = np.iinfo(dtype)
    values = rng.integers(limits.min, limits.max, shape, endpoint=True)
    ends = rng.choice([limits.min, limits.max], shape)
    return np.where(rng.random(shape) < 0.5, values, ends).astype(dtype)


def compute(path, inputs):
    """The first output, which is the same on 1 and 3 threads, and the operations of its plan."""
    results = []
    for n_threads in (1, 3):
        with GGML.OnnxModel.load(path) as model:
            model.props.n_threads = n_threads
            results.append(model.compute(inputs)[0].numpy())
            nodes = model.prepare_plan(inputs).get_graph().get_nodes()
    np.testing.assert_array_equal(*results, strict=True)
    return results[0], [node.get_operation() for node in nodes]


def run_node(tmp_path, operator, operands, given=(0,), **attributes):
    """One node, whose operands are constants unless their index is in `given`."""
    inputs = {f"x{i}": operands[i] for i in given if i < len(operands) and operands[i] is not None}
    net = Net(21, **{name: (x.dtype, list(x.shape)) for name, x in inputs.items()})
    names = [
        "" if x is None else f"x{i}" if i in given else net.constant(x, x.dtype)
        for i, x in enumerate(operands)
    ]
    path = net.save(tmp_path / "m.onnx", net.op(operator, *names, **attributes))
    return path, inputs


def multiply_exactly(a, b, a_zero, b_zero):
    a_zero = 0 if a_zero is None else a_zero[:, None] if a_zero.ndim == 1 < a.ndim else a_zero
    b_zero = 0 if b_zero is None else b_zero
    # Doubles hold these sums, and have a fast product.
    return np.asarray((a.astype(float) - a_zero) @ (b.astype(float) - b_zero)).astype(np.int64)


# The shapes of a, b, and their zero points.
PRODUCTS = [
    ((1, 1), (1, 1), (), ()),
    ((1, 259), (259, 1100), (), (1100,)),
    ((7, 33), (33, 17), None, (17,)),
    ((2, 103, 130), (130, 581), (1,), (581,)),
    ((3, 1, 5, 9), (4, 9, 70), (), None),
    ((5, 66), (2, 66, 3), None, None),
    ((9,), (2, 9, 4), (), ()),
    ((2, 3, 9), (9,), (), ()),
    ((9,), (9,), (), ()),
    ((9,), (9, 20), (), (20,)),
    ((9,), (2, 9, 4), (), (2, 1, 4)),
    ((2, 3, 9), (9,), (3,), ()),
    ((3, 0), (0, 5), (), (5,)),
    ((0, 4), (4, 5), (), (5,)),
    ((6, 21), (21, 6), (6,), (6,)),
    ((2, 6, 21), (2, 21, 18), (2, 6, 1), (2, 1, 18)),
    ((50, 9001), (9001, 130), (), (130,)),
]


@pytest.mark.parametrize("shapes", PRODUCTS, ids=str)
def test_products_of_bytes_are_exact(tmp_path, shapes):
    rng = np.random.default_rng(0)
    for types, given in zip(BYTE_PAIRS, [(0,), (0, 2), (0, 1, 2, 3), ()], strict=True):
        operands = [
            None if shape is None else draw(rng, dtype, shape)
            for shape, dtype in zip(shapes, types * 2, strict=True)
        ]
        result, operations = compute(*run_node(tmp_path, "MatMulInteger", operands, given))
        expected = multiply_exactly(*operands).astype(np.int32)
        np.testing.assert_array_equal(result, expected, strict=True)
        assert "integer_matmul" in operations


@pytest.mark.parametrize("level", ["avx2", "avx512bw", "portable"])
def test_large_weights_among_small_ones_do_not_saturate(tmp_path, level):
    """Each 16 columns get the faster kernel of AVX2 if it is exact for them."""
    rng = np.random.default_rng(0)
    a, b = draw(rng, np.uint8, (50, 9001)), draw(rng, np.int8, (9001, 100)).clip(-64, 64)
    a[0], b[-3:, 20], b[:2, 70] = 255, 65, -65
    path, _ = run_node(tmp_path, "MatMulInteger", [a, b, np.uint8(3)])
    np.savez(tmp_path / "case", a=a, expected=multiply_exactly(a, b, np.uint8(3), None))
    script = f"""
    import numpy
    case, model = numpy.load({str(tmp_path / "case.npz")!r}), GGML.OnnxModel.load({str(path)!r})
    (y,) = model.compute({{"x0": case["a"]}})
    numpy.testing.assert_array_equal(y.numpy(), case["expected"])
    """
    run_script(script, GGML_GOBJECT_CPU=level)


def test_sums_wrap_at_32_bits(tmp_path):
    depth = 1_100_003
    operands = [np.full((2, depth), 255, np.uint8), np.full((depth, 2), -128, np.int8)]
    result, _ = compute(*run_node(tmp_path, "MatMulInteger", operands))
    np.testing.assert_array_equal(result, np.full((2, 2), -255 * 128 * depth).astype(np.int32))


def test_operands_can_be_views(tmp_path):
    rng = np.random.default_rng(0)
    a, b = draw(rng, np.uint8, (40, 9)), draw(rng, np.int8, (1, 20, 40))
    net = Net(a=(np.uint8, list(a.shape)), b=(np.int8, list(b.shape)))
    columns = net.op("Expand", net.op("Transpose", "b", perm=[0, 2, 1]), net.ints([3, 1, 1]))
    y = net.op("MatMulInteger", net.op("Transpose", "a"), columns)
    result, _ = compute(net.save(tmp_path / "m.onnx", y), {"a": a, "b": b})
    np.testing.assert_array_equal(result, [multiply_exactly(a.T, b[0].T, None, None)] * 3)


U8, I8 = np.ones((3, 3), np.uint8), np.ones((3, 3), np.int8)


@pytest.mark.parametrize(
    ("operands", "code"),
    [
        ([U8, U8.astype(np.float32)], GGML.Error.TYPE),
        ([U8, I8, np.int8(1)], GGML.Error.TYPE),
        ([U8, I8[:2]], GGML.Error.SHAPE),
        ([U8, I8, None, I8[0, :2]], GGML.Error.SHAPE),
        ([U8, I8, U8], GGML.Error.SHAPE),
        ([U8[0], I8, U8[0]], GGML.Error.SHAPE),
        ([U8, I8[0], None, I8[0]], GGML.Error.SHAPE),
        ([U8[0, 0], I8, U8[0]], GGML.Error.SHAPE),
        ([U8, I8[0, 0], U8[0]], GGML.Error.SHAPE),
    ],
)
def test_operands_that_do_not_fit_are_refused(tmp_path, operands, code):
    with fails(code, "MatMulInteger"):
        compute(*run_node(tmp_path, "MatMulInteger", operands))


@pytest.mark.parametrize("dtype", [np.uint8, np.int8])
def test_quantizing_rounds_to_even_and_saturates(tmp_path, dtype):
    x = np.float32([*np.arange(-300, 300, 0.25), np.inf, -np.inf, 1e30, -0.0])
    limits = np.iinfo(dtype)
    result, operations = compute(
        *run_node(tmp_path, "QuantizeLinear", [x, np.float32(0.5), dtype(7)])
    )
    expected = np.clip(np.rint(x / 0.5) + 7, limits.min, limits.max).astype(dtype)
    np.testing.assert_array_equal(result, expected, strict=True)
    assert "quantize" in operations


@pytest.mark.parametrize("dtype", [np.uint8, np.int8])
def test_dequantizing_takes_an_epilogue(tmp_path, dtype):
    x = draw(np.random.default_rng(0), dtype, (701, 99))
    net = Net(x=(dtype, list(x.shape)))
    y = net.op("DequantizeLinear", "x", net.constant(0.3), net.constant(7, dtype))
    path = net.save(tmp_path / "m.onnx", net.op("Add", y, net.weight(99)))
    agree(path, {"x": x}, tolerance=0)
    assert "fused dequantize + add" in GGML.OnnxModel.load(path).prepare_plan({"x": x}).explain()


def test_the_dynamic_pattern_is_one_step(tmp_path):
    rng = np.random.default_rng(0)
    net = Net(x=[2, 37, 96])
    net.nodes.append(onnx.helper.make_node("DynamicQuantizeLinear", ["x"], ["q", "scale", "zero"]))
    weight, zeros = (net.constant(draw(rng, np.uint8, s), np.uint8) for s in ((96, 300), 300))
    sums = net.op("Cast", net.op("MatMulInteger", "q", weight, "zero", zeros), to=1)
    scaled = net.op("Mul", sums, net.op("Mul", "scale", net.constant(rng.random(300) / 500)))
    path = net.save(tmp_path / "m.onnx", net.op("Relu", net.op("Add", scaled, net.weight(300))))

    inputs = {"x": noise(2, 37, 96)}
    agree(path, inputs, {"x": np.zeros((2, 37, 96), np.float32)}, tolerance=1e-6)
    explanation = GGML.OnnxModel.load(path).prepare_plan(inputs).explain()
    assert "fused integer_matmul + multiply + add + relu" in explanation


@pytest.mark.parametrize("types", BYTE_PAIRS)
@pytest.mark.parametrize(("rows", "columns"), [((), ()), ((), (21,)), ((5,), (21,))])
def test_qlinear_matmul(tmp_path, types, rows, columns):
    rng = np.random.default_rng(0)
    a, b = draw(rng, types[0], (2, 5, 40)), draw(rng, types[1], (40, 21))
    a_zero, b_zero = draw(rng, types[0], rows), draw(rng, types[1], columns)
    a_scale, b_scale = (np.asarray(0.5 + rng.random(s), np.float32) for s in (rows, columns))
    scale, zero = np.float32(5000), types[0](9)
    operands = [a, a_scale, a_zero, b, b_scale, b_zero, scale, zero]
    result, _ = compute(*run_node(tmp_path, "QLinearMatMul", operands))

    factor = a_scale.reshape(-1, 1) * b_scale / scale
    steps = np.rint(multiply_exactly(a, b, a_zero, b_zero).astype(np.float32) * factor)
    limits = np.iinfo(types[0])
    expected = np.clip(steps + 9, limits.min, limits.max).astype(types[0])
    np.testing.assert_array_equal(result, expected, strict=True)
    assert len(np.unique(expected)) > 20


def test_a_vector_by_weights_with_parameters_for_each_column(tmp_path):
    rng = np.random.default_rng(0)
    a, b, b_zero = (draw(rng, np.uint8, shape) for shape in (40, (40, 21), 21))
    b_scale = rng.choice(np.float32([0.5, 1, 2]), 21)
    a_parameters, y_parameters = (np.float32(1), np.uint8(99)), (np.float32(4096), np.uint8(128))
    operands = [a, *a_parameters, b, b_scale, b_zero, *y_parameters]
    agree(*run_node(tmp_path, "QLinearMatMul", operands), tolerance=0)
    agree(*run_node(tmp_path, "MatMulInteger", [a, b, np.uint8(99), b_zero]), tolerance=0)


@pytest.mark.parametrize("types", BYTE_PAIRS)
@pytest.mark.parametrize(
    ("form", "axis", "is_integer"),
    [
        ("MatMul", None, True),
        ("MatMul", 1, True),
        ("MatMul", -1, True),
        ("MatMul", 0, False),
        ("Gemm", 0, True),
        ("Gemm", 1, False),
        ("Transpose", 0, True),
        ("Transpose", -1, False),
    ],
)
def test_dequantized_operands_are_multiplied_as_bytes(tmp_path, types, form, axis, is_integer):
    """The weights are square, so that only the axis tells whether their scales leave the sums."""
    rng, shape = np.random.default_rng(0), () if axis is None else (24,)
    net = Net(x=[7, 24])
    parameters = net.constant(0.02), net.constant(100, types[0])
    x = net.op("DequantizeLinear", net.op("QuantizeLinear", "x", *parameters), *parameters)
    weight = net.op(
        "DequantizeLinear",
        net.constant(draw(rng, types[1], (24, 24)), types[1]),
        net.constant(rng.random(shape) / 100),
        net.constant(draw(rng, types[1], shape), types[1]),
        axis=axis,
    )
    if form == "Gemm":
        y = net.op("Gemm", x, weight, net.weight(24), transB=1, alpha=0.5)
    else:
        y = net.op("MatMul", x, net.op("Transpose", weight) if form == "Transpose" else weight)
    operations = agree(net.save(tmp_path / "m.onnx", y), {"x": noise(7, 24)})
    assert ("integer_matmul" in operations) == is_integer


def test_dequantized_operands_do_not_wrap(tmp_path):
    x = np.full((1, 40000), 255, np.uint8)
    net = Net(x=(np.uint8, list(x.shape)))
    a, b = (
        net.op("DequantizeLinear", name, net.constant(1 / 255))
        for name in ("x", net.constant(x.T, np.uint8))
    )
    result, _ = compute(net.save(tmp_path / "m.onnx", net.op("MatMul", a, b)), {"x": x})
    np.testing.assert_allclose(result, 40000, 1e-4)


def pack(codes, bits):
    per_byte = 8 // bits
    codes = np.pad(codes, [(0, 0)] * (codes.ndim - 1) + [(0, -codes.shape[-1] % per_byte)])
    shifted = codes.reshape(*codes.shape[:-1], -1, per_byte) << np.arange(0, 8, bits)
    return shifted.sum(-1).astype(np.uint8)


def make_blocks(bits, block_size, zero_kind, depth, dtype=np.float32, magnitude=1.0):
    """The operands of a MatMulNBits, its attributes, and its result in doubles."""
    rng, n, n_blocks = np.random.default_rng(0), 19, -(-depth // block_size)
    codes = rng.integers(0, 1 << bits, (n, n_blocks, block_size))
    scales = (rng.normal(size=(n, n_blocks)) * magnitude / 2**bits).astype(dtype)
    scales[3] = 0
    zeros = rng.integers(0, 1 << bits, (n, n_blocks))
    if zero_kind == "float":
        given = zeros = (zeros + 0.25).astype(dtype)
    elif zero_kind == "packed":
        given = pack(zeros, bits)
    else:
        given, zeros = None, np.full_like(zeros, 1 << bits - 1)

    x, bias = noise(2, 3, depth).astype(dtype), (noise(n) * magnitude).astype(dtype)
    weights = ((codes - zeros[..., None]) * scales[..., None].astype(float)).reshape(n, -1)
    attributes = {"K": depth, "N": n, "bits": bits, "block_size": block_size}
    operands = [x, pack(codes, bits), scales, given, None, bias]
    return operands, attributes | {"domain": "com.microsoft"}, x @ weights[:, :depth].T + bias


def get_error(result, expected):
    return np.abs(result - expected).max() / np.abs(expected).max()


@pytest.mark.parametrize("zero_kind", [None, "packed", "float"])
@pytest.mark.parametrize(("block_size", "depth"), [(16, 48), (32, 160), (128, 300)])
@pytest.mark.parametrize("bits", [2, 4, 8])
def test_blocks_of_few_bits(tmp_path, bits, block_size, depth, zero_kind):
    operands, attributes, expected = make_blocks(bits, block_size, zero_kind, depth)
    for level, tolerance in [(0, 1e-6), (4, 1e-2)]:
        case = run_node(tmp_path, "MatMulNBits", operands, accuracy_level=level, **attributes)
        result, _ = compute(*case)
        assert (result.dtype, result.shape) == (np.float32, expected.shape)
        assert get_error(result, expected) < tolerance


@pytest.mark.parametrize("zero_kind", [None, "packed", "float"])
def test_blocks_agree_with_onnxruntime(tmp_path, zero_kind):
    operands, attributes, _ = make_blocks(4, 32, zero_kind, 150)
    agree(*run_node(tmp_path, "MatMulNBits", operands, **attributes), tolerance=1e-5)


@pytest.mark.parametrize(
    ("bits", "zero_kind", "level", "name"),
    [(4, None, 4, "Q4_0"), (4, "packed", 4, "Q5_0"), (8, None, 4, "Q8_0"), (4, "packed", 1, "FP8")],
)
@pytest.mark.parametrize("magnitude", [1e-9, 1e9])
def test_blocks_stay_small_whatever_their_scales(tmp_path, bits, zero_kind, level, name, magnitude):
    operands, attributes, expected = make_blocks(bits, 32, zero_kind, 64, magnitude=magnitude)
    path, inputs = run_node(tmp_path, "MatMulNBits", operands, accuracy_level=level, **attributes)
    with GGML.OnnxModel.load(path) as model:
        assert get_error(model.compute(inputs)[0].numpy(), expected) < 1e-2
        nodes = model.prepare_plan(inputs).get_graph().get_nodes()
        assert getattr(GGML.DataType, name) in {node.get_data_type() for node in nodes}


@pytest.mark.parametrize("given", [(0,), (0, 1, 2, 3), ()])
@pytest.mark.parametrize("level", [0, 4])
def test_blocks_of_half_precision_from_anywhere(tmp_path, level, given):
    operands, attributes, expected = make_blocks(4, 32, "packed", 96, np.float16)
    case = run_node(tmp_path, "MatMulNBits", operands, given, accuracy_level=level, **attributes)
    result, _ = compute(*case)
    assert result.dtype == np.float16
    assert get_error(result, expected) < (1e-2 if level else 1e-3)


@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        ({"bits": 3}, GGML.Error.UNSUPPORTED, "MatMulNBits with bits=3"),
        ({"weight_prepacked": 1}, GGML.Error.UNSUPPORTED, "weight_prepacked=1"),
        ({4: np.zeros(64, np.int32)}, GGML.Error.UNSUPPORTED, "g_idx"),
        ({1: np.zeros((0, 2, 16), np.uint8)}, GGML.Error.UNSUPPORTED, "without weights"),
        ({"block_size": 48}, GGML.Error.MALFORMED, "power of two"),
        ({"N": -1}, GGML.Error.MALFORMED, "positive"),
        ({"K": 63}, GGML.Error.SHAPE, "63 elements"),
        ({"N": 20}, GGML.Error.SHAPE, "MatMulNBits"),
        ({3: np.zeros(5, np.uint8)}, GGML.Error.SHAPE, "MatMulNBits"),
        ({1: np.zeros((19, 2, 16), np.int8)}, GGML.Error.TYPE, "U8"),
    ],
)
def test_blocks_that_make_no_sense_are_refused(tmp_path, change, code, words):
    operands, attributes, _ = make_blocks(4, 32, None, 64)
    for key, value in change.items():
        (operands if isinstance(key, int) else attributes)[key] = value
    with fails(code, words):
        compute(*run_node(tmp_path, "MatMulNBits", operands, **attributes))
