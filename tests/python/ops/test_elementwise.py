"""The elementwise operators against NumPy."""

import itertools
import math

import numpy as np
import pytest
from common_tools import fails
from gi.repository import GGML, GLib
from tensor_cases import (
    EXTREMES,
    FLOATS,
    INTEGERS,
    PLAIN,
    Cases,
    constant,
    data_type,
    dtype,
    placeholder,
    rounded,
)

pytestmark = pytest.mark.kernels

EPSILON = {"F32": 2.0**-23, "F16": 2.0**-10, "BF16": 2.0**-7}
SMALLEST = {"F32": 2.0**-149, "F16": 2.0**-24, "BF16": 2.0**-133}


def sigmoid(x):
    return np.exp(-np.logaddexp(0, -x))


def gated(x, gate):
    return np.where(gate == 0, 0, x * gate)


def integer_power(x, y):
    """NumPy refuses negative exponents; we truncate the fraction."""
    fraction = np.where((x == 1) | (x.astype(object) == -1), np.power(x, y & 1), 0)
    return np.where(y < 0, fraction, np.power(x, np.maximum(y, 0))).astype(x.dtype)


ORACLES = {
    "relu": lambda x: np.maximum(x, x.dtype.type(0)),
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "erf": np.vectorize(math.erf, [float]),
    "sigmoid": sigmoid,
    "softplus": lambda x: np.logaddexp(0, x),
    "silu": lambda x: gated(x, sigmoid(x)),
    "gelu": lambda x: gated(x, np.vectorize(math.erfc, [float])(-x / math.sqrt(2)) / 2),
    "gelu_tanh": lambda x: gated(x, sigmoid(math.sqrt(8 / math.pi) * (x + 0.044715 * x**3))),
}
INTEGER_ORACLES = {
    "floor": np.positive,
    "ceil": np.positive,
    "power": integer_power,
    "divide": lambda x, y: x.astype(np.float32) / y.astype(np.float32),
}

TRIGONOMETRY = [f"{a}{f}{h}" for a in ("", "arc") for f in ("sin", "cos", "tan") for h in ("", "h")]
ACTIVATIONS = ["sigmoid", "softplus", "silu", "gelu", "gelu_tanh"]
APPROXIMATE = ["rsqrt", "exp", "log", "erf", *TRIGONOMETRY, *ACTIVATIONS]
NUMBERS = FLOATS + INTEGERS
UNARY = {
    **dict.fromkeys(["sqrt", "reciprocal", *APPROXIMATE], FLOATS),
    **dict.fromkeys(["negative", "sign", "square", "relu", "floor", "ceil", "round"], NUMBERS),
    **dict.fromkeys(["abs", "isnan", "isinf", "logical_not"], PLAIN),
    "bitwise_not": [*INTEGERS, "BOOL"],
}
BINARY = {
    **dict.fromkeys(["add", "multiply", "divide", "maximum", "minimum"], PLAIN),
    **dict.fromkeys(["subtract", "floor_divide", "remainder", "fmod", "power"], NUMBERS),
    **dict.fromkeys(["equal", "not_equal", "less", "less_equal"], PLAIN),
    **dict.fromkeys(["greater", "greater_equal"], PLAIN),
    **dict.fromkeys(["logical_and", "logical_or", "logical_xor"], PLAIN),
    **{f"bitwise_{name}": [*INTEGERS, "BOOL"] for name in ("and", "or", "xor")},
    **dict.fromkeys(["left_shift", "right_shift"], INTEGERS),
}
FUNCTIONS = UNARY | BINARY


def oracle(function, name, *arrays):
    compute = ORACLES.get(function) or getattr(np, function, np.invert)
    with np.errstate(all="ignore"):
        if name not in FLOATS:
            return INTEGER_ORACLES.get(function, compute)(*arrays)
        precision = np.float64 if function in [*APPROXIMATE, "power"] else np.float32
        result = compute(*(array.astype(precision) for array in arrays))
    return result if result.dtype == bool else rounded(result, name)


def tolerance(function, name):
    if name not in FLOATS or function not in [*APPROXIMATE, "power"]:
        return {}
    if name != "F32":
        return {"rtol": EPSILON[name], "atol": SMALLEST[name]}
    # The cubic of gelu_tanh is rounded, and the gate of SiLU may be subnormal.
    floor = {"gelu_tanh": 1e-8, "silu": 128 * SMALLEST[name]}.get(function, 16 * SMALLEST[name])
    return {"rtol": 4 * EPSILON[name], "atol": floor}


def extremes(name):
    if name in FLOATS:
        return rounded(EXTREMES, name)
    if name == "BOOL":
        return np.array([False, True])
    limits = np.iinfo(dtype(name))
    small = np.array([0, 1, 2, 7, 8, 31, 32, 63, 64, -1, -2, -7]).astype(dtype(name))
    return np.append(small, np.array([limits.min, limits.min + 1, limits.max], dtype(name)))


@pytest.mark.parametrize("function", FUNCTIONS)
def test_function_matches_numpy(run, function):
    arity = 1 if function in UNARY else 2
    for name in FUNCTIONS[function]:
        cases = Cases(function, name)
        trials = [[extremes(name), extremes(name)[:, None]][:arity]]
        for _ in range(5 if name == "F32" else 1):
            shape = cases.shape()
            trials.append([cases.values(name, cases.part_of(shape)) for _ in range(arity)])
        for arrays in trials:
            first, *rest = (cases.scattered(array, name) for array in arrays)
            cases.expect(getattr(first, function)(*rest), oracle(function, name, *arrays))
        assert cases.outputs[0].get_operation() == function
        cases.check(run, **tolerance(function, name))


@pytest.mark.parametrize("function", ["exp", "log", "tanh", "erf", *ACTIVATIONS])
def test_accuracy_over_the_whole_range(run, function):
    cases = Cases(function)
    magnitudes = np.concatenate([np.geomspace(1e-45, 3e38, 5000), np.linspace(0, 110, 5000)])
    x = np.concatenate([magnitudes, -magnitudes, np.linspace(-6, 6, 20000)]).astype(np.float32)
    cases.expect(getattr(cases.input(x, "F32"), function)(), oracle(function, "F32", x))
    cases.check(run, **tolerance(function, "F32"))


@pytest.mark.parametrize("name", ["F32", "F16", "I32"])
def test_broadcasts_and_strides(run, name):
    cases = Cases("broadcasts", name)
    for _ in range(80):
        shape = cases.shape()
        (x, a), (y, b) = (cases.operand(name, cases.part_of(shape)) for _ in range(2))
        cases.expect(
            x.broadcast_to(shape) - y, oracle("subtract", name, np.broadcast_to(a, shape), b)
        )
    cases.check(run)


@pytest.mark.parametrize("name", ["F32", "BF16", "I64"])
@pytest.mark.parametrize("shape", [(300_007,), (601, 499), (100_003, 3)])
def test_many_tiles(run, name, shape):
    cases = Cases("tiles", name, shape)
    x, a = cases.operand(name, shape)
    for other in (shape, shape[-1:], (*shape[:-1], 1), ()):
        y, b = cases.operand(name, other)
        cases.expect(y - x, oracle("subtract", name, b, a))
    cases.check(run)


@pytest.mark.parametrize("name", PLAIN)
def test_where(run, name):
    cases = Cases("where", name)
    for shape in [(301, 299), *(cases.shape() for _ in range(10))]:
        condition, mask = cases.operand("BOOL", cases.part_of(shape))
        (x, a), (y, b) = (cases.operand(name, cases.part_of(shape)) for _ in range(2))
        cases.expect(condition.where(x, y), np.where(mask, a, b))
    cases.check(run)


@pytest.mark.parametrize("narrow", ["F16", "BF16"])
def test_f32_absorbs_narrow_floats(run, narrow):
    cases = Cases("mixed", narrow)
    (x, a), (y, b) = cases.operand(narrow, (7, 40)), cases.operand("F32", (40,))
    cases.expect(x * y, a.astype(np.float32) * b)
    cases.expect(y - x, b - a.astype(np.float32))
    cases.expect((x < y).where(x, y), np.minimum(a, b))
    cases.check(run)


def test_any_nonzero_byte_is_true(run):
    x = GGML.Tensor.new_from_bytes(data_type("BOOL"), [4], GLib.Bytes.new(bytes([0, 1, 2, 255])))
    truth = np.array([False, True, True, True])
    cases = Cases()
    cases.expect(x.equal(constant(True, "BOOL")), truth)
    cases.expect(x.bitwise_not(), ~truth)
    cases.expect(x.cast(data_type("F32")), truth.astype(np.float32))
    cases.expect(x.where(constant(5, "I8"), constant(2, "I8")), np.int8([2, 5, 5, 5]))
    cases.check(run)


@pytest.mark.parametrize("name", ["F32", "F16", "I16", "U8"])
def test_scalars_take_the_type_of_the_tensor(run, name):
    cases = Cases("scalars", name)
    x, a = cases.operand(name, (9, 11))
    for function in ("add", "subtract", "multiply", "divide", "power"):
        expected = oracle(function, name, a, rounded(2, name))
        cases.expect(getattr(x, f"{function}_scalar")(2), expected)
    for low, high in itertools.product([-math.inf, 1, 7], [5, math.inf]):
        cases.expect(x.clip(low, high), np.clip(a.astype(float), low, high).astype(a.dtype))
    cases.check(run)


def random_expression(cases, shape):
    """Reuses its operands and partial results at random, so that some are needed again late."""
    types = ["F32", "F32", "F32", "F16", "BF16"]
    leaves = [
        cases.operand(str(cases.rng.choice(types)), cases.part_of(shape))[0]
        for _ in range(cases.rng.integers(1, 12))
    ]
    results = [cases.operand("F32", cases.part_of(shape))[0].negative()]
    for _ in range(cases.rng.integers(2, 30)):
        if cases.rng.random() < 0.4:
            function = cases.rng.choice(["tanh", "gelu", "silu", "relu", "erf", "sin", "sigmoid"])
            results.append(getattr(results[-1], function)())
            continue
        pool = leaves if cases.rng.random() < 0.7 else results
        a, b = [results[-1], pool[cases.rng.integers(len(pool))]][:: cases.rng.choice([1, -1])]
        results.append(getattr(a, cases.rng.choice(["add", "subtract", "multiply", "minimum"]))(b))
    return results[-1]


@pytest.mark.parametrize("seed", range(4))
def test_fusion_changes_no_bit(run, seed):
    cases = Cases("fusion", seed)
    shapes = [(211, 307), *(cases.shape() for _ in range(15))]
    outputs = [random_expression(cases, shape) for shape in shapes]
    used = [tensor.get_name() for tensor in GGML.ComputeGraph.new(outputs).get_inputs()]
    inputs = {name: cases.inputs[name] for name in used}
    fused, unfused = (run(outputs, inputs, fusion=fusion) for fusion in (True, False))
    for a, b in zip(fused, unfused, strict=True):
        assert a.tobytes() == b.tobytes()


@pytest.mark.parametrize("fusion", [True, False])
def test_results_may_reuse_the_memory_of_their_operands(run, fusion):
    cases = Cases("in place")
    a = cases.values("F32", (300, 300))
    x = cases.input(a, "F32")
    for scale, expression in enumerate(
        [
            lambda t: (t * t + 1) * 2 - t,
            lambda t: t + t.T,
            lambda t: t - t[0],
            lambda t: t[::-1] * t,
            lambda t: t - t[3, 5],
        ],
        start=2,
    ):
        tensor = expression((x * scale).contiguous()).contiguous()
        cases.expect(-tensor, -expression(a * np.float32(scale)))
    cases.check(run, fusion=fusion)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_other_types_are_refused_with_advice(function):
    for name in PLAIN:
        first, *rest = [placeholder(name, 2)] * (1 if function in UNARY else 2)
        if name in FUNCTIONS[function]:
            assert getattr(first, function)(*rest).shape == (2,)
        else:
            with fails(GGML.Error.TYPE, f"{function}: not defined for {name}; cast"):
                getattr(first, function)(*rest)


@pytest.mark.parametrize(
    ("a", "b"), [("F32", "I32"), ("F16", "BF16"), ("I32", "I64"), ("U8", "I8")]
)
def test_types_that_do_not_mix(a, b):
    with fails(GGML.Error.TYPE, f"add: {a} and {b} do not mix"):
        placeholder(a, 2) + placeholder(b, 2)
    with fails(GGML.Error.TYPE, "where: .* do not mix"):
        placeholder("BOOL", 2).where(placeholder(a, 2), placeholder(b, 2))


def test_errors_name_their_cause():
    x = placeholder("F32", 2, 3)
    with fails(GGML.Error.SHAPE, r"multiply: .*F32 \[2, 3\], F32 \[2\]"):
        x * placeholder("F32", 2)
    with fails(GGML.Error.SHAPE, "where: .*broadcast"):
        placeholder("BOOL", 4).where(x, x)
    with fails(GGML.Error.TYPE, "condition must be BOOL"):
        x.where(x, x)
    with fails(GGML.Error.LIMIT, "add"):
        placeholder("F32", 2**40, 1) + placeholder("F32", 2**40)
    with fails(GGML.Error.TYPE, "add: .*300"):
        placeholder("U8", 2).add_scalar(300)
    x.release()
    for use in (x.exp, x.transpose, lambda: x.clip(0, 1), lambda: x.squeeze(0)):
        with fails(GGML.Error.INVALID_OBJECT, "released"):
            use()
