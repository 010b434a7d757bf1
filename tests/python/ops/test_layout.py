"""Views, casts, concat, take and writes into state, against NumPy."""

import itertools
import math

import numpy as np
import pytest
from common_tools import fails
from gi.repository import GGML, GLib
from tensor_cases import (
    EXTREMES,
    FLOATS,
    PLAIN,
    Cases,
    constant,
    data_type,
    dtype,
    placeholder,
    rounded,
)

pytestmark = pytest.mark.kernels

ONE_OF_EACH_SIZE = ["U8", "F16", "F32", "I64"]


def random_factors(rng, count):
    shape = [1] * rng.integers(1, 6)
    for prime in (2, 3, 5, 7, 11):
        while count > 0 and count % prime == 0:
            shape[rng.integers(len(shape))] *= prime
            count //= prime
    shape[rng.integers(len(shape))] *= count
    return shape


def random_view(rng, tensor, array):
    rank = array.ndim
    axis, other = rng.integers(-rank, rank, 2).tolist() if rank else (0, 0)
    match rng.integers(7) if rank else 5:
        case 0:
            order = rng.permutation(rank).tolist()
            return tensor.permute([a - rank * (a % 2) for a in order]), array.transpose(order)
        case 1:
            return tensor.swapaxes(axis, other), array.swapaxes(axis, other)
        case 2:
            start, step = int(rng.integers(2)), int(rng.choice([1, 2, -1]))
            key = (slice(None),) * (axis % rank) + (slice(start or None, None, step),)
            return tensor[key], array[key]
        case 3 if rank < 8:
            shape = (2, *(3 if n == 1 else n for n in array.shape))
            return tensor.broadcast_to(shape), np.broadcast_to(array, shape)
        case 4 if array.shape[axis] == 1:
            return tensor.squeeze(axis), array.squeeze(axis)
        case 5 if rank < 8:
            return tensor.expand_dims(axis), np.expand_dims(array, axis)
    shape = random_factors(rng, array.size)
    if array.size > 0:
        shape[rng.integers(len(shape))] = -1
    return tensor.reshape(shape), array.reshape(shape)


@pytest.mark.parametrize("name", ONE_OF_EACH_SIZE)
def test_chains_of_views(run, name):
    cases = Cases("views", name)
    for _ in range(80):
        tensor, array = cases.operand(name, cases.shape())
        for _ in range(4):
            tensor, array = random_view(cases.rng, tensor, array)
        cases.expect(tensor, array)
    cases.check(run)


def test_slices_clamp_as_in_python(run):
    cases = Cases("slices")
    array = np.arange(10, dtype=np.int32).reshape(5, 2)
    tensor = cases.input(array, "I32")
    bounds = [GLib.MININT64, -6, -5, -1, 0, 2, 5, GLib.MAXINT64]
    steps = [GLib.MININT64, -2, -1, 1, 3, GLib.MAXINT64]
    for start, stop, step in itertools.product(bounds, bounds, steps):
        cases.expect(tensor.slice(0, start, stop, step), array[list(range(5))[start:stop:step]])
    cases.check(run)


@pytest.mark.parametrize("name", ONE_OF_EACH_SIZE)
@pytest.mark.parametrize(
    "shape", [(517, 389), (50_001, 3), (3, 50_001), (17, 65, 130), (9001, 2, 2)]
)
def test_large_transposes(run, name, shape):
    cases = Cases("transposes", name, shape)
    array = cases.values(name, shape)
    tensor = cases.input(array, name)
    for order in itertools.permutations(range(len(shape))):
        cases.expect(tensor.permute(order).contiguous(), array.transpose(order))
    cases.expect(tensor[::-1].T.cast(data_type("F32")), array[::-1].T.astype(np.float32))
    cases.check(run)


def cast_oracle(array, name):
    if name in FLOATS or name == "BOOL" or array.dtype.kind != "f":
        return rounded(array, name)
    limits = np.iinfo(dtype(name))
    clamped = [
        0 if math.isnan(x) else int(min(max(x, limits.min), limits.max))
        for x in array.ravel().tolist()
    ]
    return np.array(clamped, dtype(name)).reshape(array.shape)


@pytest.mark.parametrize("source", PLAIN)
def test_casts(run, source):
    cases = Cases("casts", source)
    edges = [sign * 2.0**bits for sign in (1, -1) for bits in (7, 8, 15, 16, 31, 32, 63, 64)]
    ties = [1 + 2.0**-8, 1 + 3 * 2.0**-8, 1 + 2.0**-11, 1 + 3 * 2.0**-11, 65519, 65520, 2.0**-25]
    for target in PLAIN:
        arrays = [cases.values(source, shape) for shape in (cases.shape(), (23, 70))]
        if source in FLOATS:
            arrays.append(rounded(EXTREMES + edges + ties, source))
        for array in arrays:
            tensor = cases.scattered(array, source)
            cases.expect(tensor.cast(data_type(target)), cast_oracle(array, target))
    cases.check(run)


@pytest.mark.parametrize("name", ["F32", "BF16", "I64"])
def test_constants_at_odd_addresses(run, name):
    cases = Cases("unaligned", name)
    array = cases.values(name, (40, 33))
    data = constant(array, name).get_bytes().get_data()
    shifted = GLib.Bytes.new_from_bytes(GLib.Bytes.new(b"\0" + data), 1, len(data))
    tensor = GGML.Tensor.new_borrowing_bytes(data_type(name), array.shape, shifted)
    cases.expect(tensor.T.contiguous(), array.T)
    cases.expect(tensor.cast(data_type("F16")), rounded(array, "F16"))
    cases.expect(tensor.take([3, -1], 0), array[[3, -1]])
    cases.expect(tensor.maximum(tensor), array)
    cases.check(run, folding=False)


@pytest.mark.parametrize("name", ONE_OF_EACH_SIZE)
def test_concat(run, name):
    cases = Cases("concat", name)
    for shape in [(301, 299), *(cases.shape(1) for _ in range(25))]:
        axis = int(cases.rng.integers(len(shape)))
        lengths = [shape[axis], *cases.rng.choice([0, 1, 3], cases.rng.integers(5)).tolist()]
        parts = [
            cases.operand(name, (*shape[:axis], int(length), *shape[axis + 1 :]))
            for length in cases.rng.permutation(lengths)
        ]
        tensors, arrays = zip(*parts, strict=True)
        cases.expect(GGML.Tensor.concat(tensors, axis - len(shape)), np.concatenate(arrays, axis))
    cases.check(run)


def test_concat_of_mixed_floats_is_f32(run):
    cases = Cases("mixed concat")
    tensors, arrays = zip(*(cases.operand(name, (5, 9)) for name in FLOATS[::-1]), strict=True)
    cases.expect(GGML.Tensor.concat(tensors, 1), np.concatenate(arrays, 1))
    cases.check(run)


@pytest.mark.parametrize("name", ONE_OF_EACH_SIZE)
def test_take(run, name):
    cases = Cases("take", name)
    trials = [((50, 777), 0, (300,)), ((40, 5000), 1, (3001,)), ((3, 100_003), 0, (2,))]
    while len(trials) < 30:
        shape = cases.shape(1)
        axis = int(cases.rng.integers(-len(shape), len(shape)))
        if shape[axis] > 0:
            trials.append((shape, axis, [(), (0,), (1,), (5,), (2, 3)][cases.rng.integers(5)]))
    for shape, axis, index_shape in trials:
        tensor, array = cases.operand(name, shape)
        index_type = str(cases.rng.choice(["I32", "I64", "U32"]))
        lowest = 0 if index_type == "U32" else -shape[axis]
        indices = np.asarray(cases.rng.integers(lowest, shape[axis], index_shape))
        taken = tensor.take(cases.scattered(indices, index_type), axis)
        cases.expect(taken, array.take(indices, axis))
    cases.check(run)


@pytest.mark.parametrize(
    ("name", "index"), [("I32", 4), ("I32", -5), ("I64", -(2**63)), ("U64", 2**64 - 1)]
)
def test_an_index_out_of_range_fails_the_run(name, index):
    table = constant(np.arange(12).reshape(4, 3), "F32")
    plan = GGML.ComputePlan(graph=GGML.ComputeGraph.new([table.take(placeholder(name, 2), 0)]))
    with fails(GGML.Error.OUT_OF_RANGE, rf"take: index {index} .* axis 0 of \[4, 3\]"):
        plan.compute({"x": constant([0, index], name)})
    (rows,) = plan.compute({"x": constant([3, 0], name)})
    assert rows.numpy().tolist() == [[9, 10, 11], [0, 1, 2]]


def writer(state, value, axis):
    position = GGML.Tensor.new_input("position", data_type("I32"), [])
    return GGML.ComputePlan(graph=GGML.ComputeGraph.new([state.write(value, position, axis)]))


@pytest.mark.parametrize(
    ("name", "value_type"), [("F32", "F32"), ("F16", "F32"), ("BF16", "F32"), ("I64", "I64")]
)
def test_write(name, value_type):
    cases = Cases("write", name)
    for shape in [(4, 700, 64), *(cases.shape(1) for _ in range(15))]:
        axis = int(cases.rng.integers(len(shape)))
        length = int(cases.rng.integers(shape[axis] + 1))
        state = GGML.Tensor.new_state(data_type(name), shape)
        expected = np.zeros(shape, dtype(name))
        cases.inputs.clear()
        value, array = cases.operand(value_type, (*shape[:axis], length, *shape[axis + 1 :]))
        plan = writer(state, value, axis)
        for position in (shape[axis] - length, int(cases.rng.integers(shape[axis] - length + 1))):
            key = (slice(None),) * axis + (slice(position, position + length),)
            expected[key] = rounded(array, name)
            (written,) = plan.compute({**cases.inputs, "position": np.int32(position)})
            np.testing.assert_array_equal(written.numpy(), expected)
        np.testing.assert_array_equal(state.numpy(), expected)


@pytest.mark.parametrize("position", [-1, 501, 2**31 - 1])
def test_a_position_out_of_range_writes_nothing(position):
    state = GGML.Tensor.new_state(data_type("F32"), [1000, 300])
    plan = writer(state, constant(np.ones((500, 300)), "F32"), 0)
    with fails(GGML.Error.OUT_OF_RANGE, f"write: position {position} with length 500"):
        plan.compute({"position": np.int32(position)})
    assert not state.numpy().any()


@pytest.mark.parametrize(("key", "position"), [(np.s_[:-1], 1), (np.s_[1:], 0), (np.s_[::-1], 0)])
def test_state_can_be_written_from_itself(key, position):
    expected = np.arange(400_000, dtype=np.int32).reshape(-1, 4)
    state = GGML.Tensor.new_state(data_type("I32"), expected.shape)
    writer(state, constant(expected, "I32"), 0).compute({"position": np.int32(0)})
    writer(state, state[key], 0).compute({"position": np.int32(position)})
    moved = expected[key].copy()
    expected[position : position + len(moved)] = moved
    np.testing.assert_array_equal(state.numpy(), expected)


def new_state(name="F32"):
    return GGML.Tensor.new_state(data_type(name), [4, 3])


@pytest.mark.parametrize(
    ("code", "pattern", "build"),
    [
        ("SHAPE", r"reshape: .*\[4\].*\[2, 3\]", lambda x: x.reshape([4])),
        ("SHAPE", "reshape", lambda x: x.reshape([-1, -1])),
        ("SHAPE", "reshape", lambda x: x.reshape([-2, -3])),
        ("SHAPE", "reshape", lambda x: x.reshape([4, -1])),
        ("SHAPE", "reshape", lambda x: x[:0].reshape([0, -1])),
        ("SHAPE", "reshape", lambda x: x.reshape([2**62, 2**62, 6])),
        ("LIMIT", "reshape", lambda x: x[:0].reshape([0, 2**62, 2**62])),
        ("SHAPE", "at most 8 axes", lambda x: x.reshape([1] * 8 + [6])),
        ("SHAPE", "at most 8 axes", lambda x: x.reshape([1] * 7 + [6]).expand_dims(0)),
        ("INVALID_ARGUMENT", "permute: 1 axes", lambda x: x.permute([0])),
        ("INVALID_ARGUMENT", "permute: 99 axes", lambda x: x.permute([0] * 99)),
        ("INVALID_ARGUMENT", "axis 1 is given twice", lambda x: x.permute([1, -1])),
        ("INVALID_ARGUMENT", "permute: axis 2", lambda x: x.permute([0, 2])),
        ("INVALID_ARGUMENT", "swapaxes: axis -3", lambda x: x.swapaxes(0, -3)),
        ("INVALID_ARGUMENT", "slice: the step", lambda x: x.slice(0, 0, 1, 0)),
        ("INVALID_ARGUMENT", "slice: axis 2", lambda x: x.slice(2, 0, 1, 1)),
        ("SHAPE", "broadcast_to", lambda x: x.broadcast_to([3])),
        ("SHAPE", "broadcast_to", lambda x: x.broadcast_to([-1, 2, 3])),
        ("LIMIT", "broadcast_to", lambda x: x.broadcast_to([2**62, 2, 3])),
        ("SHAPE", "squeeze: axis 1", lambda x: x.squeeze(-1)),
        ("INVALID_ARGUMENT", "expand_dims: axis 3", lambda x: x.expand_dims(3)),
        ("TYPE", "cast: 0 is not", lambda x: x.cast(GGML.DataType.INVALID)),
        ("SHAPE", "cast", lambda x: x.cast(GGML.DataType.Q8_0)),
        ("INVALID_ARGUMENT", "at least one", lambda _: GGML.Tensor.concat([], 0)),
        ("SHAPE", r"concat: tensor 1.*\[3, 2\]", lambda x: GGML.Tensor.concat([x, x.T], 0)),
        ("SHAPE", "concat: tensor 1", lambda x: GGML.Tensor.concat([x, x[0]], 1)),
        ("TYPE", "concat", lambda x: GGML.Tensor.concat([x, x.isnan()], 0)),
        ("TYPE", "indices must be integers", lambda x: x.take(x, 0)),
        ("INVALID_ARGUMENT", "take: axis 2", lambda x: x.take([0], 2)),
        ("SHAPE", "take: .* 8 axes", lambda x: x.take(np.zeros([1] * 8, np.int32), 0)),
        ("INVALID_ARGUMENT", "only state", lambda x: x.write(x, 0, 0)),
        ("INVALID_ARGUMENT", "only state", lambda x: new_state()[:2].write(x, 0, 0)),
        ("SHAPE", "write: the value", lambda x: new_state().write(x, 0, 1)),
        ("SHAPE", "write: the value", lambda _: new_state().write(np.zeros((5, 3)), 0, 0)),
        ("SHAPE", "write: the position", lambda x: new_state().write(x, [0], 0)),
        ("TYPE", "write: the position", lambda x: new_state().write(x, x[0, 0], 0)),
        ("TYPE", "cast to I32", lambda x: new_state("I32").write(x, 0, 0)),
    ],
)
def test_errors(code, pattern, build):
    with fails(getattr(GGML.Error, code), pattern):
        build(placeholder("F32", 2, 3))
