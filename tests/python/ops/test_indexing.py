"""Gathers, scatters, top-k, running sums, padding, tiling and einsum, against NumPy."""

import numpy as np
import pytest
from common_tools import fails
from gi.repository import GGML
from layouts import Inputs, normal, placeholder
from numpy.testing import assert_allclose, assert_array_equal

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

DTYPES = [np.float32, np.float16, np.int8, np.int32, np.int64, np.uint64]
REDUCERS = {
    GGML.ScatterMode.ADD: np.add,
    GGML.ScatterMode.MULTIPLY: np.multiply,
    GGML.ScatterMode.MAX: np.maximum,
    GGML.ScatterMode.MIN: np.minimum,
}


def case(seed):
    """A generator, the inputs of a run, an array with many ties, and one of its axes."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 7, rng.integers(1, 5))
    shape[rng.integers(len(shape))] = rng.choice([1, 9, 700])
    x = rng.integers(-9, 9, shape).astype(DTYPES[seed % len(DTYPES)])
    return rng, Inputs(), x, int(rng.integers(-x.ndim, x.ndim))


def scatter(x, index, updates, mode):
    out = x.copy()
    if mode in REDUCERS:
        REDUCERS[mode].at(out, index, updates)
    else:
        out[index] = updates
    return out


def assert_same(actual, expected):
    assert_array_equal(actual, expected, strict=True)


@pytest.mark.parametrize("seed", range(30))
def test_take_and_scatter_along_an_axis(run, seed):
    rng, inputs, x, axis = case(seed)
    shape = rng.integers(1, np.array(x.shape) + 1)
    shape[axis] = rng.choice([0, 3, 300])
    indices = rng.integers(-x.shape[axis], x.shape[axis], shape, np.int32)
    updates = rng.integers(-2, 3, shape).astype(x.dtype)
    index = list(np.indices(shape))
    index[axis] = indices
    source, at, new = (inputs.strided(array, rng) for array in (x, indices, updates))
    modes = [GGML.ScatterMode.REPLACE, *REDUCERS]
    scatters = [source.scatter(at, new, axis, mode) for mode in modes]
    taken, *scattered = run([source.take_along_axis(at, axis), *scatters], inputs)
    assert_same(taken, x[tuple(index)])
    for mode, actual in zip(modes, scattered, strict=True):
        assert_same(actual, scatter(x, tuple(index), updates, mode))


@pytest.mark.parametrize("seed", range(12))
def test_index_tuples(run, seed):
    rng, inputs, x, _ = case(seed)
    lengths = np.array(x.shape[: rng.integers(1, x.ndim + 1)])
    tuples = rng.integers(-lengths, lengths, (2, 3, len(lengths)))
    index = tuple(np.moveaxis(tuples, -1, 0))
    updates = rng.integers(1, 5, x[index].shape).astype(x.dtype)
    source, at, add = inputs.strided(x, rng), inputs.strided(tuples, rng), GGML.ScatterMode.ADD
    batched = inputs.dense(np.stack([x, x + 1])).gather_nd(at, 1)
    outs = run([source.gather_nd(at), source.scatter_nd(at, updates, add), batched], inputs)
    assert_same(outs[0], x[index])
    assert_same(outs[1], scatter(x, index, updates, add))
    assert_same(outs[2], np.stack([x[index][0], x[index][1] + 1]))


@pytest.mark.parametrize("index", [3, -4, 2**62])
def test_an_index_out_of_range_fails_the_run(run, index):
    for build in [
        lambda x, at: x.take_along_axis(at, 1),
        lambda x, at: x.scatter(at, [[1, 2]], 1),
        lambda x, at: x.gather_nd(at),
        lambda x, at: x.scatter_nd(at, 1),
    ]:
        inputs = Inputs()
        y = build(inputs.dense(np.zeros((9, 3), np.float32)), inputs.dense([[1, index]]))
        with fails(GGML.Error.OUT_OF_RANGE, f"index {index} is out of range"):
            run([y], inputs)


@pytest.mark.parametrize("seed", range(24))
def test_top_k_and_cumsum(run, seed):
    rng, inputs, x, axis = case(seed)
    k, source = int(rng.integers(x.shape[axis] + 1)), inputs.strided(x, rng)
    sums = [source.cumsum(axis), source.cumsum(axis, exclusive=True, reverse=True)]
    outs = run([*source.top_k(k, axis), source.top_k_indices(k, axis, False), *sums], inputs)
    # NumPy's sort of float16 is wrong on some CPUs with AVX-512.
    plain = x.astype(np.float32) if x.dtype == np.float16 else x
    ranks = np.searchsorted(np.unique(plain), plain)
    greatest = np.argsort(-ranks, axis, "stable").take(range(k), axis)
    assert_same(outs[0], np.take_along_axis(x, greatest, axis))
    assert_same(outs[1], greatest)
    assert_same(outs[2], np.argsort(ranks, axis, "stable").take(range(k), axis))
    summed = x.dtype if x.dtype.kind == "f" or x.dtype == np.uint64 else np.int64
    wide = x.astype(np.float64 if x.dtype.kind == "f" else summed)
    assert_same(outs[3], wide.cumsum(axis).astype(summed))
    assert_same(outs[4], (wide.sum(axis, keepdims=True) - wide.cumsum(axis)).astype(summed))


def test_top_k_puts_nan_above_infinity_and_keeps_zeros_in_order(run):
    x = GGML.Tensor.from_numpy(np.array([-0.0, np.inf, 0, -np.nan, -np.inf], np.float32))
    assert run([x.top_k_indices(5)])[0].tolist() == [3, 1, 0, 2, 4]


@pytest.mark.parametrize("seed", range(12))
def test_pad_tile_and_split(run, seed):
    rng, inputs, x, axis = case(seed)
    source, ends = inputs.strided(x, rng), rng.integers(0, 9, (2, x.ndim))
    names = ["reflect", "edge", "wrap"]
    padded = [source.pad(ends.T, name) for name in names]
    for name, actual in zip(names, run(padded, inputs), strict=True):
        assert_same(actual, np.pad(x, ends.T, name))

    repeats, cut = rng.integers(1, 4, rng.integers(1, 5)), int(rng.integers(x.shape[axis]))
    parts = source.split_sizes([cut, 0, x.shape[axis] - cut], axis)
    shifted = source.pad([(0, 0)] * (x.ndim - 1) + [(-1, 1)])
    outs = [source.pad(ends.T, constant_values=7), shifted, source.tile(repeats), *parts]
    expected = [
        np.pad(x, ends.T, constant_values=7),
        np.concatenate([x[..., 1:], 0 * x[..., :1]], -1),
        np.tile(x, repeats),
        *np.split(x, [cut, cut], axis),
    ]
    for actual, wanted in zip(run(outs, inputs), expected, strict=True):
        assert_same(actual, wanted)


@pytest.mark.parametrize("diagonal", [-(2**63), -2, 0, 1, 2**63 - 1])
def test_triangles(run, diagonal):
    inputs, x = Inputs(), normal(np.random.default_rng(0), (2, 4, 5))
    source = inputs.dense(x)
    lower, upper = run([source.tril(diagonal), source.triu(diagonal)], inputs)
    assert_same(lower, np.tril(x, np.clip(diagonal, -9, 9)))
    assert_same(upper, np.triu(x, np.clip(diagonal, -9, 9)))


def test_one_hot(run):
    inputs = Inputs()
    classes = inputs.dense(np.array([[1, -1], [3, -4]], np.int8))
    last, first = run([classes.one_hot(3), classes.one_hot(3, 0)], inputs)
    assert_same(last, np.array([[[0, 1, 0], [0, 0, 1]], [[0, 0, 0], [0, 0, 0]]], bool))
    assert_same(first, np.moveaxis(last, -1, 0))


@pytest.mark.parametrize(
    ("equation", "shapes"),
    [
        ("bij, bjk -> bik", [(2, 3, 4), (2, 4, 5)]),
        ("jI", [(2, 3)]),
        ("ij->", [(2, 3)]),
        ("", [()]),
        (",i", [(), (3,)]),
        ("i,j", [(2,), (3,)]),
        ("ii", [(3, 3)]),
        ("...ii->...i", [(2, 3, 3)]),
        ("ijiki->kji", [(3, 2, 3, 1, 3)]),
        ("...ij,...jk", [(5, 1, 2, 3), (4, 3, 2)]),
        ("i...j,j->...i", [(2, 3, 4), (1,)]),
        ("ab,bc,cd,ax->db", [(2, 3), (3, 4), (4, 5), (2, 6)]),
        ("ij,jk", [(2, 0), (0, 3)]),
    ],
)
def test_einsum(run, equation, shapes):
    rng, inputs = np.random.default_rng(0), Inputs()
    arrays = [normal(rng, shape) for shape in shapes]
    (out,) = run([GGML.Tensor.einsum(equation, [inputs.dense(a) for a in arrays])], inputs)
    assert_allclose(out, np.einsum(equation, *arrays), 1e-5, 1e-5, strict=True)


def test_mistakes_are_named():
    x, at = placeholder([2, 3]), placeholder([4, 3], GGML.DataType.I64)
    error, einsum = GGML.Error, GGML.Tensor.einsum
    for code, text, build in [
        (error.SHAPE, "longer than the tensor on axis 0", lambda: x.take_along_axis(at)),
        (error.SHAPE, "the indices' shape", lambda: x.scatter(at, x)),
        (error.SHAPE, "gather_nd: the tuples are longer", lambda: x.gather_nd(at)),
        (error.SHAPE, "do not add up", lambda: x.split_sizes([1, 2**63 - 1])),
        (error.SHAPE, "cut off", lambda: x.pad([-2, -2])),
        (error.SHAPE, "no elements", lambda: x[:0].pad([(1, 0), (0, 0)], GGML.PadMode.EDGE)),
        (error.SHAPE, "differs in length", lambda: einsum("ij,jk", [x, x])),
        (error.TYPE, "one_hot: it takes integers", lambda: x.one_hot(3)),
        (error.LIMIT, "repeated", lambda: x.tile(2**62)),
        (error.LIMIT, "too large", lambda: x.pad([2**63 - 1, 1])),
        (error.INVALID_ARGUMENT, "0 is not a mode", lambda: x.scatter(at, x, 0, 0)),
        (error.INVALID_ARGUMENT, "k is 4", lambda: x.top_k(4)),
        (error.INVALID_ARGUMENT, "one letter for each axis", lambda: einsum("i" * 99, [x])),
        (error.INVALID_ARGUMENT, "a term for each", lambda: einsum("ij,jk", [x])),
        (error.INVALID_ARGUMENT, "distinct labels", lambda: einsum("ij->ik", [x])),
        (error.INVALID_OBJECT, "tril", lambda: GGML.Tensor().tril()),
    ]:
        with fails(code, text):
            build()
