"""Python's operators, subscripts and keywords, against NumPy's."""

import operator

import numpy as np
import pytest
from gi.repository import GGML, GLib

tensor = GGML.Tensor.from_numpy

REALS = np.array([[1.5, 2, 3], [0.25, 5, 2]], "float32")
INTEGERS = np.array([[1, 2, 3], [7, 5, 2]], "int32")
CUBE = np.arange(120, dtype="float32").reshape(2, 3, 4, 5)


def assert_same(actual, expected):
    assert isinstance(actual, GGML.Tensor)
    np.testing.assert_allclose(actual.numpy(), expected, rtol=1e-5, strict=True)


@pytest.mark.parametrize(
    ("name", "array"),
    [
        *((name, REALS) for name in ["add", "sub", "mul", "truediv", "pow", "floordiv", "mod"]),
        *((name, REALS) for name in ["lt", "le", "gt", "ge", "eq", "ne"]),
        *((name, INTEGERS) for name in ["sub", "mod", "and_", "or_", "xor", "lshift", "rshift"]),
    ],
)
def test_any_operand_on_either_side(name, array):
    apply, row = getattr(operator, name), array[1]
    for other, plain in [(tensor(row), row), (row, row), (row.tolist(), row), (2, 2), (row[2], 2)]:
        assert_same(apply(tensor(array), other), apply(array, plain))
        assert_same(apply(other, tensor(array)), apply(plain, array))


def test_matmul_and_unary_operators():
    assert_same(tensor(REALS) @ REALS.T, REALS @ REALS.T)
    assert_same(REALS @ tensor(REALS).T, REALS @ REALS.T)
    assert_same(abs(-tensor(REALS)), REALS)
    assert_same(~tensor(INTEGERS), ~INTEGERS)
    assert_same(~(tensor(REALS) > 2) & (REALS > 1), ~(REALS > 2) & (REALS > 1))


def test_scalars_take_the_tensors_type():
    assert_same(tensor(REALS.astype("float16")) * 0.5, REALS.astype("float16") * 0.5)
    assert (tensor(np.int64(1)) + (2**62 + 1)).item() == 2**62 + 2
    with pytest.raises(GLib.Error):
        tensor(INTEGERS) + 2**40
    with pytest.raises(TypeError):
        tensor(REALS) + "1"


def test_equality_is_elementwise_and_hashing_is_by_identity():
    a, b = tensor(REALS), tensor(REALS[0])
    assert_same(a * (a == b), REALS * (REALS[0] == REALS))
    assert_same((a != b) - a, (REALS[0] != REALS) - REALS)
    assert {a: 1, tensor(REALS): 2}[a] == 1
    assert tensor(REALS) not in {a}
    assert (a == None, a != None, a == "a") == (False, True, False)  # noqa: E711
    assert [None, a].index(a) == 1
    assert (5 in a, 6 in a) == (True, False)


def test_only_one_element_has_a_truth_value():
    a, b = tensor(REALS), tensor(REALS)
    assert (bool(a[0, 1] == b[1, 2]), bool(a[:1, :1] == 2)) == (True, False)
    unknown = GGML.Tensor.new_input("x", a.data_type, [2])
    for ask in [lambda: bool(a == b), lambda: b in [a, b], lambda: bool(unknown), a[:0].__bool__]:
        with pytest.raises(ValueError, match="`is`"):
            ask()


def random_subscript(rng):
    def bound():
        return None if rng.random() < 0.3 else int(rng.integers(-7, 8))

    items = [
        int(rng.integers(-2, 2))
        if rng.random() < 0.35
        else slice(bound(), bound(), [None, 1, 2, -1, -3][rng.integers(5)])
        for _ in range(rng.integers(1, 5))
    ]
    if rng.random() < 0.5:
        items[rng.integers(len(items))] = rng.integers(-2, 2, (2, 3)[: rng.integers(1, 3)])
    for extra in (None, None, ...):
        if rng.random() < 0.3:
            items.insert(rng.integers(len(items) + 1), extra)
    return tuple(items)


def test_random_subscripts():
    rng = np.random.default_rng(0)
    for _ in range(400):
        key = random_subscript(rng)
        np.testing.assert_array_equal(tensor(CUBE)[key].numpy(), CUBE[key], str(key), strict=True)


def test_lists_tensors_and_huge_bounds_as_subscripts():
    assert_same(tensor(CUBE)[:, [2, 0]], CUBE[:, [2, 0]])
    assert_same(tensor(CUBE)[..., tensor(INTEGERS % 5)], CUBE[..., INTEGERS % 5])
    assert_same(tensor(CUBE)[-(10**30) : 10**30], CUBE)
    assert [row.tolist() for row in tensor(REALS)] == REALS.tolist()


@pytest.mark.parametrize("key", [2, -3, (0, 0, 0), (..., ...), ([0], [True]), True, [True, False]])
def test_a_bad_subscript_is_an_index_error_and_a_glib_error(key):
    with pytest.raises(IndexError) as caught:
        tensor(REALS)[key]
    assert isinstance(caught.value, GLib.Error)
    assert GLib.quark_from_string(caught.value.domain) == GGML.error_quark()


@pytest.mark.parametrize("name", ["sum", "mean", "max", "min", "argmax", "argmin"])
@pytest.mark.parametrize("axis", [None, 0, -1])
@pytest.mark.parametrize("keepdims", [False, True])
def test_reduction_keywords(name, axis, keepdims):
    reduce = operator.methodcaller(name, axis=axis, keepdims=keepdims)
    assert_same(reduce(tensor(CUBE)), reduce(CUBE))


@pytest.mark.parametrize(
    "expression",
    [
        lambda a: a.sum((0, 2)),
        lambda a: a.reshape(6, -1),
        lambda a: a.reshape((6, -1)),
        lambda a: a.take([3, 100]),
        lambda a: a.take([2, 0], axis=1),
        lambda a: a.clip(None, 50),
    ],
)
def test_methods_that_read_as_numpys(expression):
    assert_same(expression(tensor(CUBE)), expression(CUBE))


def test_other_defaults():
    x = tensor(REALS)
    assert_same(x.softmax(), np.exp(REALS) / np.exp(REALS).sum(-1, keepdims=True))
    assert_same(x.permute(1, 0), REALS.T)
    assert_same((x > 2).where(x, 0), np.where(REALS > 2, REALS, 0))
    assert_same(GGML.Tensor.concat([x, REALS]), np.concatenate([REALS, REALS]))
    assert_same(x.rms_norm(), REALS / np.sqrt((REALS**2).mean(-1, keepdims=True) + 1e-5))


def test_attention_keywords():
    query, key, value = np.random.default_rng(0).random((3, 2, 4, 8), "float32")
    scores = query[:, :2] @ key[:, :3].swapaxes(1, 2) * 0.5
    weights = np.exp(scores) * np.tri(2, 3, 1, "float32")
    expected = weights / weights.sum(-1, keepdims=True) @ value[:, :3]
    actual = tensor(query[:, :2]).attention(key, value, causal=True, scale=0.5, length=3)
    assert_same(actual, expected)
