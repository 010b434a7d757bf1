"""No number changes silently on its way into a tensor's type."""

import math
import operator
from fractions import Fraction

import numpy as np
import pytest
from common_tools import fails
from gi.repository import GGML
from numpy.testing import assert_array_equal

T, Tensor = GGML.DataType, GGML.Tensor
tensor = Tensor.from_numpy

ODD = 2**62 + 1


def halves(*values):
    return tensor(np.array(values, "float16"))


def run_with(data_type, value):
    x = Tensor.new_input("x", data_type, np.shape(value))
    return GGML.ComputePlan(graph=GGML.ComputeGraph.new([x])).compute({"x": value})[0]


def ways_in(data_type, value):
    """Each makes a tensor whose last element is `value`."""
    zero = Tensor.new_from_ints(data_type, [1], [0])
    return {
        "new_scalar": lambda: Tensor.new_scalar(data_type, value),
        "new_from_doubles": lambda: Tensor.new_from_doubles(data_type, [2], [1.0, value]),
        "new_from_ints": lambda: Tensor.new_from_ints(data_type, [2], [1.0, value]),
        "scalar_like": lambda: zero.scalar_like(value),
        "maximum": lambda: zero.maximum(value),
        "clip": lambda: zero.clip(value),
        "where": lambda: (zero > 0).where(zero, value),
        "pad": lambda: zero.pad(1, constant_values=value),
        "concat": lambda: Tensor.concat([zero, [1.0, value]]),
        "scatter": lambda: zero.scatter([0], [value]),
        "write": lambda: Tensor.new_state(data_type, [1]).write([value]),
        "a number as input": lambda: run_with(data_type, value),
        "a list as input": lambda: run_with(data_type, [1.0, value]),
    }


@pytest.mark.parametrize(
    ("data_type", "value"),
    [(T.I64, ODD), (T.U64, 2**64 - 1), (T.U8, 255.0), (T.F16, 65504), (T.BF16, math.inf)],
)
def test_a_number_that_fits_arrives_whole(data_type, value):
    for name, make in ways_in(data_type, value).items():
        assert make().numpy().flat[-1].item() == value, name


@pytest.mark.parametrize(
    ("data_type", "value"),
    [
        *((T.I32, value) for value in [1.5, 2**31, math.nan, Fraction(1, 2)]),
        *((T.I64, value) for value in [2**63, 2.0**63]),
        *((T.U64, value) for value in [-1, 2**64]),
        *[(T.U8, 256), (T.BOOL, 2), (T.F16, 65520), (T.F16, -1e9), (T.BF16, 3.4e38), (T.F32, 1e39)],
    ],
)
def test_a_number_that_does_not_fit_is_refused(data_type, value):
    for make in ways_in(data_type, value).values():
        with fails(GGML.Error.TYPE, "cannot hold|do not fit"):
            make()


def test_arithmetic_keeps_large_integers():
    one = tensor(np.int64([1]))
    assert one.add_scalar(ODD).tolist() == one.add([ODD]).tolist() == [ODD + 1]
    assert one.multiply_scalar(ODD).clip(None, ODD - 2).tolist() == [ODD - 2]
    assert (one * ODD == ODD - 1).tolist() == [False]


def test_a_bound_or_fill_never_becomes_zero_but_data_may():
    x = halves(0)
    for make in [lambda: x.clip(1e-9), lambda: (x > 0).where(x, [1e-9]), lambda: x.maximum(1e-9)]:
        with fails(GGML.Error.TYPE, "cannot hold|do not fit"):
            make()
    assert run_with(T.F16, [1e-9, 1]).tolist() == [0, 1]


def test_float64_arrays_must_fit_f32():
    assert tensor(np.float64([-np.inf, 1e-60])).tolist() == [-np.inf, 0]
    for make in [tensor, lambda a: halves(1) + a, lambda a: run_with(T.F32, a)]:
        with fails(GGML.Error.TYPE, "float32"):
            make(np.float64([1e39]))


@pytest.mark.parametrize("values", [["1"], [None], [1j]])
def test_a_list_holds_only_numbers(values):
    with pytest.raises(TypeError, match="real numbers"):
        halves(1) + values


def test_a_tiny_scale_of_attention_is_not_taken_for_the_default():
    x = tensor(np.ones((1, 2, 1)))
    with fails(GGML.Error.INVALID_ARGUMENT, "too small"):
        x.attention(x, x, scale=1e-60)


def test_the_fill_of_a_crop_must_fit():
    options = {"coordinates": GGML.ResizeCoordinates.TF_CROP_AND_RESIZE, "region": [-1, 1]}
    x = tensor(np.uint8([1, 2]))
    assert x.resize(3, extrapolation=255, **options).tolist() == [255, 1, 2]
    with fails(GGML.Error.TYPE, "U8 cannot hold 300"):
        x.resize(3, extrapolation=300, **options)


@pytest.mark.parametrize("wrap", [float, lambda number: [number]], ids=["number", "list"])
def test_numbers_beyond_f16_still_compute(wrap):
    for result, expected in [
        ((1 - halves(1, 0)) * wrap(-1e9), [-0.0, -np.inf]),
        (halves(1000) / wrap(1e5), [0.01]),
        (wrap(1e5) / halves(1000), [100]),
        (halves(60000) * wrap(1e-9), [6e-5]),
        (halves(60000) - wrap(70000), [-10000]),
        (wrap(70000) - halves(60000), [10000]),
        (halves(-1) % wrap(65521), [np.inf]),
        (halves(0) ** wrap(1e-9), [0]),
        (halves(60000).subtract_scalar(70000), [-10000]),
    ]:
        assert result.numpy().tobytes() == np.float16(expected).tobytes()
    assert (halves(np.inf) > wrap(1e5)).tolist() == (halves(0) < wrap(1e-9)).tolist() == [True]


@pytest.mark.parametrize(("data_type", "name"), [(T.F16, "float16"), (T.BF16, "bfloat16")])
def test_narrow_floats_and_numbers_give_the_bits_of_pytorch(data_type, name):
    torch = pytest.importorskip("torch")
    rng = np.random.default_rng(0)
    theirs = torch.tensor(rng.normal(size=500) * 10.0 ** rng.integers(-3, 4, 500))
    theirs = torch.cat([theirs, torch.tensor([0.1])]).to(getattr(torch, name))
    ours = tensor(theirs.float().numpy()).cast(data_type)

    cases = [(f, n) for f in (operator.mul, operator.truediv) for n in (0.1, 2049, -1e9, 1e-9)]
    cases += [(f, n) for f in (operator.add, operator.sub) for n in (0.1, 2049)]
    cases += [(operator.eq, 0.1), (operator.ge, 0.1), (lambda x, n: n - x, 0.1)]
    for apply, number in cases:
        result = apply(ours, number)
        assert result.data_type in (data_type, T.BOOL)
        assert_array_equal(result.numpy(), apply(theirs, number).float(), f"{apply} {number}")
    for method, apply in [("add_scalar", operator.add), ("divide_scalar", operator.truediv)]:
        assert_array_equal(getattr(ours, method)(0.1).numpy(), apply(theirs, 0.1).float())
