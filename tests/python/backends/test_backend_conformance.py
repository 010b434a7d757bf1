"""Each back end computes all that it claims, as NumPy and the engine's own kernels do.

The `kernels` mark repeats this beside the portable kernels.
"""

import itertools
import math

import numpy as np
import pytest
from backend_tools import LIBRARIES, plan_for, require, step_of
from gi.repository import GGML, GLib
from layouts import Inputs, normal

pytestmark = pytest.mark.kernels

T = GGML.DataType
QUANTIZED = [T.Q4_0, T.Q5_0, T.Q8_0, T.Q4_K, T.Q6_K]

ACTIVATIONS = {
    "relu": lambda x: np.maximum(x, 0),
    "gelu": lambda x: x * (1 + np.vectorize(math.erf)(x / math.sqrt(2))) / 2,
    "gelu_tanh": lambda x: x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2,
    "silu": lambda x: x / (1 + np.exp(-x)),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "tanh": np.tanh,
    "abs": np.abs,
}

# The larger ones have shorter last blocks and several slabs.
SHAPES = [
    ((1, 1), (1, 1)),
    ((7,), (7,)),
    ((9000,), (9000,)),
    ((5, 1), (1, 6)),
    ((300,), (300, 1100)),
    ((1100, 300), (300,)),
    ((3, 700), (700, 515)),
    ((33, 17), (17, 9)),
    ((530, 800), (800, 290)),
    ((20, 1500), (1500, 1100)),
    ((33, 9000), (9000, 2)),
    ((3, 20, 40), (3, 40, 30)),
    ((2, 3, 20, 40), (40, 30)),
    ((2, 1, 5, 300), (3, 300, 270)),
    ((40,), (5, 40, 30)),
    ((700, 2, 3), (700, 3, 2)),
]


@pytest.fixture(params=LIBRARIES)
def backend(request):
    return require(request.param)


@pytest.fixture
def rng():
    return np.random.default_rng(4)


@pytest.fixture
def check(run):
    def check_result(backend, output, inputs, expected, *, operation="matmul", tolerance=2e-5):
        with plan_for([output], backend) as plan:
            plan.compute(inputs)
            step = step_of(plan, operation)
            assert (step.get_backend(), step.get_ran()) == (backend, True), plan.explain()

        (actual,) = run([output], inputs, backends=[backend])
        np.testing.assert_allclose(actual, expected, tolerance, tolerance)
        assert actual.shape == np.shape(expected)
        if not any(node.get_data_type() in QUANTIZED for node in output.get_operands()):
            with plan_for([output], "cpu") as plan:
                own = plan.compute(inputs)[0].numpy()
            np.testing.assert_allclose(actual, own, tolerance, tolerance)

    return check_result


def operands(rng, a_shape, b_shape):
    return normal(rng, a_shape), normal(rng, b_shape) / np.float32(math.sqrt(a_shape[-1]))


def product(a, b):
    return np.matmul(a.astype(np.float64), b.astype(np.float64))


def stored(make, array, transposed):
    if transposed and array.ndim > 1:
        return make(np.ascontiguousarray(array.swapaxes(-1, -2))).swapaxes(-1, -2)
    return make(array)


@pytest.mark.parametrize("shapes", SHAPES, ids=str)
def test_matmul_plain_and_transposed(backend, check, rng, shapes):
    a, b = operands(rng, *shapes)
    expected = product(a, b)
    for a_transposed, b_transposed, constant in itertools.product([False, True], repeat=3):
        inputs = Inputs()
        y = stored(inputs.dense, a, a_transposed) @ stored(
            GGML.Tensor.from_numpy if constant else inputs.dense, b, b_transposed
        )
        check(backend, y, inputs, expected)


@pytest.mark.parametrize("shapes", SHAPES, ids=str)
def test_matmul_with_gaps_and_reversed_axes(backend, check, rng, shapes):
    a, b = operands(rng, *shapes)
    for _ in range(3):
        inputs = Inputs()
        check(backend, inputs.strided(a, rng) @ inputs.strided(b, rng), inputs, product(a, b))


@pytest.mark.parametrize("shape", [(1, 1), (40, 1), (1, 300)])
def test_matmul_of_broadcast_views(backend, check, rng, shape):
    a, b, inputs = normal(rng, (1, 40)), normal(rng, shape), Inputs()
    y = inputs.dense(a).broadcast_to([9, 40]) @ GGML.Tensor.from_numpy(b).broadcast_to([40, 300])
    check(backend, y, inputs, product(np.broadcast_to(a, (9, 40)), np.broadcast_to(b, (40, 300))))


def test_matmul_with_constants_at_odd_addresses(backend, check, rng):
    def misaligned(array):
        memory = GLib.Bytes.new(b"\0" + array.tobytes())
        part = GLib.Bytes.new_from_bytes(memory, 1, array.nbytes)
        return GGML.Tensor.new_borrowing_bytes(T.F32, list(array.shape), part)

    (a, b), bias, inputs = operands(rng, (20, 300), (300, 70)), normal(rng, 70), Inputs()
    y = inputs.dense(a) @ misaligned(b) + misaligned(bias)
    check(backend, y, inputs, product(a, b) + bias)


@pytest.mark.parametrize("m", [1, 70])
@pytest.mark.parametrize("data_type", [T.F16, T.BF16, *QUANTIZED], ids=lambda t: t.value_nick)
def test_narrow_weights(backend, check, rng, data_type, m):
    a, b = operands(rng, (m, 768), (290, 768))
    weights, inputs = GGML.Tensor.from_numpy(b).cast(data_type).evaluate(), Inputs()
    values = weights.cast(T.F32).evaluate().numpy().copy()
    y = inputs.dense(a) @ weights.T

    if backend == "onednn" and data_type in QUANTIZED:
        with plan_for([y], backend) as plan:
            plan.compute(inputs)
            assert step_of(plan, "matmul").get_backend() == "cpu"
            assert "onednn declined: it has no kernel for block-quantized" in plan.explain()
        return

    check(backend, y, inputs, product(a, values.T))
    inputs = Inputs()
    check(backend, inputs.dense(a[:, :290]) @ weights, inputs, product(a[:, :290], values))
    inputs = Inputs()
    check(backend, weights @ inputs.dense(a).T, inputs, product(values, a.T))
    np.testing.assert_array_equal(weights.cast(T.F32).evaluate().numpy(), values)


def test_matmul_of_two_narrow_operands(backend, check, rng):
    a, b = (x.astype(np.float16) for x in operands(rng, (30, 300), (300, 280)))
    inputs = Inputs()
    check(backend, inputs.dense(a) @ inputs.dense(b), inputs, product(a, b), tolerance=2e-3)


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("shapes", [((1, 30), (30, 20)), ((70, 600), (600, 290))], ids=str)
def test_bias_activation_and_residual(backend, check, rng, shapes, activation):
    a, b = operands(rng, *shapes)
    z = product(a, b)
    bias, residual = normal(rng, z.shape[-1]), normal(rng, z.shape)
    function = ACTIVATIONS[activation]
    for has_bias, has_residual in itertools.product([False, True], repeat=2):
        inputs = Inputs()
        y = inputs.dense(a) @ GGML.Tensor.from_numpy(b)
        y = getattr(y + bias if has_bias else y, activation)()
        y = y + inputs.dense(residual) if has_residual else y
        check(backend, y, inputs, function(z + bias * has_bias) + residual * has_residual)


@pytest.mark.parametrize(
    "epilogue",
    [
        lambda z, v, f: v + z,
        lambda z, v, f: z + v[:, None],
        lambda z, v, f: z + v[::-1],
        lambda z, v, f: z + v[:1],
        lambda z, v, f: z + z,
        lambda z, v, f: z - v,
        lambda z, v, f: (z + v) * z,
        lambda z, v, f: f(z) * z,
        lambda z, v, f: (lambda s: f(s) * s)(z + v),
        lambda z, v, f: (lambda s: (s * 2 + v) * s - f(s))(f(z + v)),
    ],
)
def test_epilogues_that_only_resemble_post_ops(backend, check, rng, epilogue):
    (a, b), v, inputs = operands(rng, (24, 50), (50, 24)), normal(rng, 24), Inputs()
    y = epilogue(inputs.dense(a) @ inputs.dense(b), GGML.Tensor.from_numpy(v), GGML.Tensor.tanh)
    check(backend, y, inputs, epilogue(product(a, b), v, np.tanh))


def test_a_bias_along_the_rows_of_a_matrix_times_a_vector(backend, check, rng):
    (a, b), bias, inputs = operands(rng, (24, 50), (50,)), normal(rng, 24), Inputs()
    check(backend, inputs.dense(a) @ inputs.dense(b) + bias, inputs, product(a, b) + bias)


@pytest.mark.parametrize("activation", ["relu", "gelu", "gelu_tanh", "silu", "sigmoid", "tanh"])
def test_activations_pass_on_nan_and_saturate(backend, run, activation):
    a, inputs = np.float32([[np.nan], [1e10], [-1e10], [0]]), Inputs()
    y = getattr(inputs.dense(a) @ GGML.Tensor.from_numpy(np.ones((1, 32), "f4")), activation)()
    (actual,), (own,) = (run([y], inputs, backends=[name]) for name in (backend, "cpu"))
    assert np.isnan(actual[0]).all()
    np.testing.assert_allclose(actual, own, 1e-6, 1e-6)


@pytest.mark.parametrize("m", [1, 8])
def test_a_run_ignores_what_the_last_one_left(backend, m):
    x = GGML.Tensor.new_input("x", T.F32, [m, 600])
    with plan_for([x @ GGML.Tensor.from_numpy(np.ones((600, 300), "f4"))], backend) as plan:
        for value in [np.nan, np.nan, 1, 1]:
            result = plan.compute({"x": np.full((m, 600), value, "f4")})[0].numpy().copy()
            np.testing.assert_array_equal(result, np.full((m, 300), 600 * value))


ROW_SHAPES = [(1,), (5, 1), (3, 7), (2, 3, 768), (1001, 130), (2, 1 << 18)]


@pytest.mark.parametrize("shape", ROW_SHAPES, ids=str)
def test_softmax(check, rng, shape):
    x = normal(rng, shape) * 3 + 500
    x[..., 1::3] = -np.inf
    powers, inputs = np.exp(x.astype(np.float64) - x.max(-1, keepdims=True)), Inputs()
    # Relative to a uniform distribution. The first product lets the softmax work in place.
    y = (inputs.dense(x) * 1).softmax(-1)
    expected = powers / powers.sum(-1, keepdims=True)
    check(
        require("onednn"),
        y * shape[-1],
        inputs,
        expected * shape[-1],
        operation="softmax",
        tolerance=2e-4,
    )


@pytest.mark.parametrize("shape", ROW_SHAPES, ids=str)
def test_layer_norm(check, rng, shape):
    x, weight, bias = normal(rng, shape) + 5, normal(rng, shape[-1]), normal(rng, shape[-1])
    wide = x.astype(np.float64)
    expected = (wide - wide.mean(-1, keepdims=True)) / np.sqrt(wide.var(-1, keepdims=True) + 0.01)
    for affine in (False, True):
        inputs = Inputs()
        rest = (inputs.dense(weight), inputs.dense(bias)) if affine else (None, None)
        y = inputs.dense(x).layer_norm(*rest, 0.01)
        result = expected * weight + bias if affine else expected
        check(require("onednn"), y, inputs, result, operation="layer_norm", tolerance=2e-4)


@pytest.mark.parametrize(
    ("name", "operation", "build", "reason"),
    [
        ("openblas", "softmax", lambda x: x.softmax(-1), "it computes only matmul"),
        (
            "openblas",
            "matmul",
            lambda x: x.cast(T.I32) @ x.cast(T.I32),
            "the operands are not floats",
        ),
        ("onednn", "matmul", lambda x: x[:, :0] @ x[:0], "the inner dimension is 0"),
        ("onednn", "softmax", lambda x: x.softmax(0), "the axis is not the last"),
        ("onednn", "softmax", lambda x: x.T.softmax(-1), "the operand is not contiguous"),
        ("onednn", "softmax", lambda x: x.cast(T.F16).softmax(-1), "the operand is not F32"),
        ("onednn", "softmax", lambda x: x.reshape([-1]).softmax(0), "a row is too long"),
        ("onednn", "rms_norm", lambda x: x.rms_norm(None, 1e-5), "it computes only"),
    ],
)
def test_what_is_declined_goes_to_the_cpu(name, operation, build, reason):
    x = GGML.Tensor.new_input("x", T.F32, [600, 600])
    with plan_for([build(x)], require(name)) as plan:
        plan.prepare()
        step = step_of(plan, operation)
        assert step.get_backend() == "cpu"
        assert f"{name} declined: {reason}" in step.get_reason()
