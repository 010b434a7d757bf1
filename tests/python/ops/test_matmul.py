import numpy as np
import pytest
from gi.repository import GGML, GLib

pytestmark = pytest.mark.kernels

QUANTIZED = {
    # The offsets of each block's F16 scales.
    "Q4_0": [0],
    "Q4_1": [0, 2],
    "Q5_0": [0],
    "Q5_1": [0, 2],
    "Q8_0": [0],
    "Q2_K": [80, 82],
    "Q3_K": [108],
    "Q4_K": [0, 2],
    "Q5_K": [0, 2],
    "Q6_K": [208],
    "IQ4_NL": [0],
    "IQ4_XS": [0],
    "IQ2_XXS": [0],
    "IQ2_XS": [0],
    "IQ2_S": [0],
    "IQ3_XXS": [0],
    "IQ3_S": [0],
    "IQ1_S": [0],
    "IQ1_M": [],
    "TQ1_0": [52],
    "TQ2_0": [64],
    "MXFP4": [],
    "NVFP4": [],
}


def normal(rng, *shape):
    return rng.standard_normal(shape, np.float32)


def from_bytes(type_name, shape, data):
    kind = getattr(GGML.DataType, type_name)
    return GGML.Tensor.new_from_bytes(kind, list(shape), GLib.Bytes.new(data.tobytes()))


def as_input(name, array, inputs):
    inputs[name] = array
    kind = GGML.Tensor.from_numpy(array).get_data_type()
    return GGML.Tensor.new_input(name, kind, list(array.shape))


def make_weights(rng, type_name, *shape):
    """A constant of any real type, and its values."""
    values = normal(rng, *shape)
    if type_name == "F32":
        return GGML.Tensor.from_numpy(values), values

    gguf = pytest.importorskip("gguf")
    kind = gguf.GGMLQuantizationType[type_name]
    if type_name in QUANTIZED:
        length, size = gguf.GGML_QUANT_SIZES[kind]
        data = rng.integers(0, 256, (values.size // length, size), np.uint8)
        for at in QUANTIZED[type_name]:
            data[:, at : at + 2] = (
                (normal(rng, len(data), 1) / 64).astype(np.float16).view(np.uint8)
            )
        if type_name == "MXFP4":
            data[:, 0] = rng.integers(115, 125, len(data))
        if type_name == "IQ1_M":
            data[:, -1] &= 0xBF  # keeps the F16 scale below 2
    else:
        data = gguf.quantize(values, kind)
    return from_bytes(type_name, shape, data), gguf.dequantize(data, kind).reshape(shape)


def round_to_8_bits(x):
    """What the quantized kernels see of x."""
    groups = x.reshape(*x.shape[:-1], -1, 32)
    largest = np.abs(groups).max(axis=-1, keepdims=True)
    return (np.rint(groups * (127 / largest)) * (largest / 127)).reshape(x.shape)


def assert_product(actual, a, b, tolerance=2e-6):
    a, b = a.astype(np.float64), b.astype(np.float64)
    expected = a @ b
    assert actual.shape == expected.shape
    np.testing.assert_array_less(np.abs(actual - expected), tolerance * (abs(a) @ abs(b)) + 1e-30)


def make_strided(rng, name, shape, inputs, dtype=np.float32):
    """A random view with this shape, of an input or a constant, and its values."""
    order = rng.permutation(len(shape)) if rng.random() < 0.6 else np.arange(len(shape))
    steps = rng.choice([1, 1, 1, 1, 2, -1], len(shape))
    is_broadcast = rng.random(len(shape)) < 0.08
    base = [1 if is_broadcast[i] else shape[i] * abs(steps[i]) for i in order]
    array = normal(rng, *base).astype(dtype)
    tensor = as_input(name, array, inputs) if rng.random() < 0.6 else GGML.Tensor.from_numpy(array)

    axes = np.argsort(order).tolist()
    index = tuple(slice(None, None, int(step)) for step in steps)
    return (
        tensor.permute(axes)[index].broadcast_to(list(shape)),
        np.broadcast_to(array.transpose(axes)[index], shape),
    )


@pytest.mark.parametrize("seed", range(12))
def test_random_shapes_and_strides(run, seed):
    rng = np.random.default_rng(seed)
    inputs, outputs, operands = {}, [], []
    for i in range(25):
        m, n, k = (int(rng.choice([0, 1, 1, 2, 3, 5, 8, 13, 16, 17, 33, 64, 70])) for _ in range(3))
        batch = rng.integers(1, 4, rng.integers(0, 4)).tolist()
        shapes = []
        for matrix in ([m, k], [k, n]):
            own = [d if rng.random() < 0.6 else 1 for d in batch[rng.integers(len(batch) + 1) :]]
            shapes.append([k] if rng.random() < 0.15 else own + matrix)
        narrow = rng.integers(6)
        a, a_values = make_strided(rng, f"a{i}", shapes[0], inputs, "f2" if narrow == 0 else "f4")
        b, b_values = make_strided(rng, f"b{i}", shapes[1], inputs, "f2" if narrow == 1 else "f4")
        outputs.append(a @ b)
        operands.append((a_values, b_values))

    for actual, (a, b) in zip(run(outputs, inputs), operands, strict=True):
        assert_product(actual, a, b)


@pytest.mark.parametrize(
    ("m", "n", "k"),
    [
        (1, 1100, 600),
        (3, 530, 300),
        (8, 100, 4500),
        (140, 300, 1100),
        (20, 40, 700),
        (700, 5, 600),
        (300, 1, 900),
    ],
)
@pytest.mark.parametrize("constant", [False, True])
def test_many_tiles(run, m, n, k, constant):
    rng = np.random.default_rng(1)
    a, b, inputs = normal(rng, m, k), normal(rng, k, n), {}

    def make(name, array):
        array = np.ascontiguousarray(array)
        return GGML.Tensor.from_numpy(array) if constant else as_input(name, array, inputs)

    sides = [as_input("a", a, inputs), as_input("at", a.T.copy(), inputs).T]
    weights = [make("b", b), make("bt", b.T).T]
    for actual in run([x @ w for x in sides for w in weights], inputs):
        assert_product(actual, a, b)


def test_long_dot_product(run):
    rng = np.random.default_rng(2)
    a, b, inputs = rng.random(3_000_001, np.float32), rng.random(3_000_001, np.float32), {}
    (actual,) = run([as_input("a", a, inputs) @ as_input("b", b, inputs)], inputs)
    assert_product(actual, a, b)


@pytest.mark.parametrize("type_name", ["F16", "BF16", *QUANTIZED])
def test_weights(run, type_name):
    rng = np.random.default_rng(3)
    w, values = make_weights(rng, type_name, 83, 1280)
    inputs = {}
    arrays = [normal(rng, *shape, 1280) for shape in ([], [2], [7], [2, 70])]
    outputs = [as_input(f"x{i}", x, inputs) @ w.T for i, x in enumerate(arrays)]
    for actual, x in zip(run(outputs, inputs), arrays, strict=True):
        assert_product(actual, round_to_8_bits(x) if type_name in QUANTIZED else x, values.T)


@pytest.mark.parametrize("type_name", ["F16", "BF16", "Q5_1", "Q6_K"])
def test_weights_on_either_side_and_either_way(run, type_name):
    rng = np.random.default_rng(4)
    w, values = make_weights(rng, type_name, 37, 512)
    x, y, inputs = normal(rng, 512, 19), normal(rng, 19, 37), {}
    x_input, y_input = as_input("x", x, inputs), as_input("y", y, inputs)
    results = run([w @ x_input, y_input @ w, w.T @ y_input.T, w @ x_input[:, 0]], inputs)
    assert_product(results[0], values, x)
    assert_product(results[1], y, values)
    assert_product(results[2], values.T, y.T)
    assert_product(
        results[3], values, round_to_8_bits(x[:, 0]) if type_name in QUANTIZED else x[:, 0]
    )


@pytest.mark.parametrize("type_name", ["F32", "F16", "Q5_0", "Q4_K"])
@pytest.mark.parametrize("source", ["unaligned", "input"])
def test_weights_at_an_odd_address_or_given_in_each_run(run, type_name, source):
    rng = np.random.default_rng(11)
    constant, values = make_weights(rng, type_name, 600, 768)
    kind, data, inputs = constant.get_data_type(), constant.get_bytes().get_data(), {}
    if source == "input":
        w, inputs["w"] = GGML.Tensor.new_input("w", kind, [600, 768]), constant
    else:
        odd = GLib.Bytes.new(b"\0" + data).new_from_bytes(1, len(data))
        w = GGML.Tensor.new_borrowing_bytes(kind, [600, 768], odd)

    x = normal(rng, 30, 768)
    x_input = as_input("x", x, inputs)
    one, many, few_columns, left = run(
        [x_input[0] @ w.T, x_input @ w.T, x_input @ w[:3].T, w @ x_input.T], inputs
    )
    seen = round_to_8_bits(x) if type_name in QUANTIZED else x
    assert_product(one, seen[0], values.T)
    assert_product(many, seen, values.T)
    assert_product(few_columns, seen, values[:3].T)
    assert_product(left, values, x.T)


def test_views_and_batches_of_quantized_weights(run):
    rng = np.random.default_rng(5)
    w, values = make_weights(rng, "Q4_0", 3, 40, 128)
    x, inputs = normal(rng, 2, 1, 5, 128), {}
    x_input, rounded = as_input("x", x, inputs), round_to_8_bits(x)
    results = run(
        [
            x_input @ w.swapaxes(1, 2),
            x_input[..., 32:96] @ w[1, ::-2, 64:].T,
            x_input[::-1, :, ::2] @ w[2, 7],
            w[0] @ w[1].T,
        ],
        inputs,
    )
    assert_product(results[0], rounded, values.swapaxes(1, 2))
    assert_product(results[1], rounded[..., 32:96], values[1, ::-2, 64:].T)
    assert_product(results[2], x[::-1, :, ::2], values[2, 7], 0.01)
    assert_product(results[3], values[0], values[1].T, 0.01)


@pytest.mark.parametrize("type_name", ["F32", "F16", "Q4_0", "Q8_0", "Q4_K", "Q6_K"])
def test_a_row_does_not_depend_on_the_others(run, type_name):
    rng = np.random.default_rng(6)
    w, _ = make_weights(rng, type_name, 90, 2304)
    inputs = {}
    x = as_input("x", normal(rng, 150, 2304), inputs)
    whole, *parts = run([x[:m] @ w.T for m in (150, 1, 2, 3, 8, 13)], inputs)
    for part in parts:
        np.testing.assert_array_equal(part, whole[: len(part)])


@pytest.mark.parametrize("type_name", ["F32", "BF16", "Q5_0", "Q4_K"])
def test_plans_share_one_packed_copy_as_large_as_the_weights(type_name):
    w, _ = make_weights(np.random.default_rng(7), type_name, 2048, 1024)
    before = GGML.get_allocated_bytes()
    plans = []
    for shape in ([1024], [1, 1024], [2, 4, 1024]):
        x = GGML.Tensor.new_input("x", GGML.DataType.F32, shape)
        plans.append(GGML.ComputePlan(graph=GGML.ComputeGraph.new([x @ w.T]), backends=["cpu"]))
        plans[-1].prepare()
    assert GGML.get_allocated_bytes() - before < 1.2 * w.get_byte_size()


@pytest.mark.parametrize("type_name", ["F32", "Q4_0", "Q8_0"])
def test_nan_and_infinity_stay_in_their_rows(run, type_name):
    rng = np.random.default_rng(8)
    w, _ = make_weights(rng, type_name, 20, 64)
    x, inputs = normal(rng, 4, 64), {}
    x[0, 3], x[2, 40], x[3] = np.nan, np.inf, 0
    (actual,) = run([as_input("x", x, inputs) @ w.T], inputs)
    assert np.isnan(actual[0]).all()
    assert np.isfinite(actual[1]).all()
    assert not np.isfinite(actual[2]).any()
    assert not actual[3].any()


@pytest.mark.parametrize(("m", "n", "k"), [(1, 700, 256), (150, 290, 96), (40, 1, 64), (3, 20, 0)])
def test_fused_bias_and_activation(run, m, n, k):
    rng = np.random.default_rng(9)
    x, w, bias, inputs = normal(rng, 2, m, k), normal(rng, k, n), normal(rng, n), {}
    y = (as_input("x", x, inputs) @ GGML.Tensor.from_numpy(w) + bias).relu()
    (fused,) = run([y], inputs)
    np.testing.assert_allclose(fused, np.maximum(x @ w + bias, 0), atol=1e-4)
    np.testing.assert_array_equal(fused, run([y], inputs, fusion=False)[0])


def test_narrow_floats_are_summed_in_32_bits(run):
    ones, inputs = np.ones((3, 4000), np.float16), {}
    x = as_input("x", ones, inputs)
    (actual,) = run([x @ x.T], inputs)
    assert actual.dtype == np.float16
    np.testing.assert_array_equal(actual, np.full((3, 3), 4000))


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "i4", "u4", "i8", "u8", "?"])
@pytest.mark.parametrize(
    "shapes", [((2, 1, 3, 150), (4, 150, 131)), ((7,), (7,)), ((2, 0), (0, 3))]
)
def test_integers_wrap(run, dtype, shapes):
    rng = np.random.default_rng(10)
    a, b = (
        rng.random(shape) < 0.07
        if dtype == "?"
        else rng.integers(1 << 62, size=shape).astype(dtype)
        for shape in shapes
    )
    inputs = {}
    (actual,) = run([as_input("a", a, inputs) @ GGML.Tensor.from_numpy(b.T.copy()).T], inputs)
    np.testing.assert_array_equal(actual, a @ b, strict=True)


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        ([2, 3], [4, 5], r"matmul: the inner dimensions, 3 and 4, differ.*\[2, 3\].*\[4, 5\]"),
        ([3], [4], "inner dimensions"),
        ([], [3], "scalar"),
        ([2, 3, 4], [3, 4, 5], "batch dimensions"),
        ([1 << 40, 1], [1, 1 << 40], "matmul"),
    ],
)
def test_wrong_shapes(a, b, message):
    x, y = (GGML.Tensor.new_input(n, GGML.DataType.F32, s) for n, s in (("a", a), ("b", b)))
    with pytest.raises(GLib.Error, match=message):
        x.matmul(y)


def test_wrong_types_and_bare_operands():
    x = GGML.Tensor.new_input("x", GGML.DataType.F32, [2, 2])
    with pytest.raises(GLib.Error, match=r"types do not match.*F32.*I32"):
        x.matmul(GGML.Tensor.new_input("y", GGML.DataType.I32, [2, 2]))
    with pytest.raises(GLib.Error):
        x.matmul(GGML.Tensor())
