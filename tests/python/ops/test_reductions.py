import numpy as np
import pytest
from common_tools import fails
from gi.repository import GGML
from layouts import Inputs, normal, placeholder

pytestmark = [pytest.mark.kernels, pytest.mark.filterwarnings("ignore::RuntimeWarning")]

DTYPES = [
    "float32",
    "float16",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "bool",
]
REDUCTIONS = ["sum", "mean", "prod", "max", "min"]


def random_values(rng, shape, dtype):
    if dtype.kind == "f":
        return (rng.choice([-1, 1], shape) * rng.uniform(0.9, 1.1, shape)).astype(dtype)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.8)
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def reference(name, x, axes, keep):
    """NumPy's result, in the type that ours should have."""
    options = {"axis": tuple(axes) or None, "keepdims": keep}
    if x.dtype.kind == "f" or name == "mean":
        result = getattr(np, name)(x.astype(np.float64), **options)
        return np.asarray(result, x.dtype if x.dtype.kind == "f" else np.float32)
    if name in ("sum", "prod") and x.dtype != np.uint64:
        options["dtype"] = np.int64
    return np.asarray(getattr(np, name)(x, **options))


def assert_same(actual, expected):
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if expected.dtype.kind == "f":
        tolerance = 1e-3 if expected.dtype == np.float16 else 2e-5
        np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)
    else:
        np.testing.assert_array_equal(actual, expected)


def check(run, x, tensor, inputs, axes, keep=False, names=REDUCTIONS):
    outputs = [getattr(tensor, name)(axes or None, keepdims=keep) for name in names]
    expected = [reference(name, x, axes, keep) for name in names]
    if len(axes) == 1 and x.shape[axes[0]] > 0:
        outputs += [tensor.argmax(axes[0], keepdims=keep), tensor.argmin(axes[0], keepdims=keep)]
        expected += [np.asarray(f(x, axes[0], keepdims=keep)) for f in (np.argmax, np.argmin)]
    for actual, wanted in zip(run(outputs, inputs), expected, strict=True):
        assert_same(actual, wanted)


@pytest.mark.parametrize("dtype", DTYPES)
def test_random_shapes_axes_and_strides(run, dtype):
    rng = np.random.default_rng(DTYPES.index(dtype))
    for _ in range(25):
        rank = int(rng.integers(0, 5))
        shape = rng.choice([1, 2, 3, 7, 20, 37][: 6 if rank < 4 else 5], rank).tolist()
        chosen = rng.permutation(rank)[: rng.integers(0, rank + 1)]
        axes = [int(axis - rank * rng.integers(2)) for axis in chosen]
        x = random_values(rng, shape, np.dtype(dtype))
        inputs = Inputs()
        check(run, x, inputs.strided(x, rng), inputs, axes, bool(rng.integers(2)))


@pytest.mark.parametrize("dtype", ["float32", "int8"])
@pytest.mark.parametrize(
    ("shape", "axes"),
    [
        ([400_003], [0]),
        ([2, 200_001], [1]),
        ([300, 1100], [0]),
        ([90_000, 3], [0]),
        ([70, 5, 2000], [0, 2]),
    ],
)
def test_reductions_that_are_cut_into_parts(run, dtype, shape, axes):
    # Few distinct values: sums are exact, and each extreme recurs in many parts.
    x = np.random.default_rng(1).integers(-100, 100, shape).astype(dtype)
    x[len(x) // 2 :] += 5
    inputs = Inputs()
    check(run, x, inputs.dense(x), inputs, axes, names=["sum", "mean", "max", "min"])


@pytest.mark.parametrize("shape", [[40, 50], [2, 300_000]])
@pytest.mark.parametrize("axis", [0, 1])
def test_nan_and_infinities(run, shape, axis):
    rng = np.random.default_rng(2)
    x = rng.integers(-9, 9, shape).astype(np.float32)
    x.flat[rng.integers(x.size, size=30)] = rng.choice([np.nan, np.inf, -np.inf], 30)
    x[0] = -np.inf
    inputs = Inputs()
    check(run, x, inputs.dense(x), inputs, [axis], names=["sum", "mean", "max", "min"])


@pytest.mark.parametrize("dtype", ["float32", "int32"])
def test_empty_tensors(run, dtype):
    x = np.zeros([3, 0, 20], dtype)
    inputs = Inputs()
    tensor = inputs.dense(x)
    check(run, x, tensor, inputs, [2])
    for axes in ([], [1], [0, 1], [1, 2]):
        check(run, x, tensor, inputs, axes, names=["sum", "mean", "prod"])


@pytest.mark.parametrize(("shape", "axis"), [([3_000_000], 0), ([100_000, 20], 0)])
def test_long_sums_do_not_drift(run, shape, axis):
    x = np.full(shape, 0.1, np.float32)
    inputs = Inputs()
    (total,) = run([inputs.dense(x).sum([axis])], inputs)
    np.testing.assert_allclose(total, x.sum(axis, np.float64), rtol=5e-7)


def test_broadcast_and_bf16_operands(run):
    x = normal(np.random.default_rng(3), [1, 40])
    inputs = Inputs()
    tensor = inputs.dense(x)
    for axis in (0, 1):
        check(
            run,
            np.broadcast_to(x, [30, 40]),
            tensor.broadcast_to([30, 40]),
            inputs,
            [axis],
            names=["sum", "max"],
        )

    narrow = tensor.cast(GGML.DataType.BF16)
    assert narrow.sum().get_data_type() == GGML.DataType.BF16
    values, total, largest = run([narrow, narrow.sum(), narrow.max()], inputs)
    np.testing.assert_allclose(total, values.sum(), rtol=2**-8)
    assert largest == values.max()


def test_errors():
    x = placeholder([2, 0, 3])
    with fails(GGML.Error.INVALID_ARGUMENT, r"sum: .*axis 3"):
        x.sum([3])
    with fails(GGML.Error.INVALID_ARGUMENT, "axis 2 is given twice"):
        x.mean([2, -1])
    with fails(GGML.Error.INVALID_ARGUMENT, "more axes"):
        x.prod([0] * 100)
    with fails(GGML.Error.INVALID_ARGUMENT, "argmin: .*axis"):
        placeholder([]).argmin(0)
    with fails(GGML.Error.SHAPE, r"max: axis 1 is empty.*\[2, 0, 3\]"):
        x.max()
    with fails(GGML.Error.SHAPE, "argmax: axis 1 is empty"):
        x.argmax(1)
    with fails(GGML.Error.INVALID_OBJECT, "min"):
        GGML.Tensor().min()
