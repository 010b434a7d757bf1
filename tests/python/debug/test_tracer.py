"""What a tracer records, against NumPy."""

import asyncio
import gc
import re

import numpy as np
import pytest
from common_tools import fails, plan_of
from debug_tools import ODD_NAMES, new_input, oddly_named_chain
from gi.repository import GGML, Gio, GLib

PLAIN = ["bool", "float16", "float32", *(f"{u}int{n}" for u in ("", "u") for n in (8, 16, 32, 64))]
PACKED = ["BF16", "Q4_0", "Q4_1", "Q5_0", "Q5_1", "Q8_0", "IQ4_NL", "IQ4_XS"]
PACKED += [f"Q{bits}_K" for bits in range(2, 7)]
RANDOM = np.random.default_rng(0).normal(size=(70, 512)).astype(np.float32)


def trace(array, build=lambda x: x.contiguous()):
    value = GGML.Tensor.from_numpy(array) if isinstance(array, np.ndarray) else array
    plan = plan_of(build(new_input(value.shape, value.get_data_type())).named("y"))
    tracer = GGML.Tracer(plan, "y", keep="y")
    plan.compute({"x": value})
    return tracer["y"]


def assert_statistics(node, array):
    array = array.astype(np.float64)
    np.testing.assert_allclose(node.sum, array.sum(), rtol=1e-10)
    np.testing.assert_equal([node.minimum, node.maximum], [array.min(), array.max()])


def names(tracer):
    return [node.name for node in tracer]


def test_nodes_as_objects_and_as_text():
    x, w = new_input([2, 3]), GGML.Tensor.from_numpy(np.ones((3, 1), np.float32)).named("w")
    plan = plan_of((x @ w).named("sums").gelu())
    tracer = GGML.Tracer(plan)
    plan.compute({"x": [[1, 2, 7.5], [-20, 0, 0]]})

    sums, gelu = tracer
    assert (sums.operation, sums.data_type, sums.shape) == ("matmul", GGML.DataType.F32, (2, 1))
    assert sums.inputs == [("x", (2, 3)), ("w", (3, 1))]
    assert (gelu.name, gelu.operation, gelu.value) == ("gelu#3", "gelu", None)
    assert str(tracer).splitlines()[:5] == [
        "sums: F32 [2, 1] = matmul(x: F32 [2, 3], w: F32 [3, 1])",
        "  [[10.5],",
        "   [-20]]",
        "  sum -9.5, min -20, max 10.5",
        "gelu#3: F32 [2, 1] = gelu(sums: F32 [2, 1])",
    ]
    with fails(GGML.Error.OUT_OF_RANGE):
        gelu.get_input_shape(1)
    with pytest.raises(KeyError):
        tracer["x"]


@pytest.mark.parametrize("dtype", PLAIN)
def test_plain_types_through_a_strided_view(dtype):
    array = (RANDOM * 20).astype(np.int32).astype(dtype)
    node = trace(array, lambda x: x.T[::2, 1:])
    assert_statistics(node, array.T[::2, 1:])
    np.testing.assert_array_equal(node.value.numpy(), array.T[::2, 1:])


@pytest.mark.parametrize("name", PACKED)
def test_packed_types(name):
    gguf = pytest.importorskip("gguf")
    type = getattr(GGML.DataType, name)
    length, size = gguf.GGML_QUANT_SIZES[gguf.GGMLQuantizationType[name]]
    # Bytes below 64 make finite scales.
    raw = np.random.default_rng(1).integers(0, 64, (70, 512 // length * size), np.uint8)
    value = GGML.Tensor.new_from_bytes(type, [70, 512], GLib.Bytes(raw.tobytes()))
    expected = gguf.dequantize(raw, gguf.GGMLQuantizationType[name])[1:]
    node = trace(value, lambda x: x[1:])
    assert node.data_type == type
    np.testing.assert_allclose(
        [node.sum, node.minimum, node.maximum],
        [expected.sum(dtype=np.float64), expected.min(), expected.max()],
        rtol=1e-5,
    )


@pytest.mark.parametrize("shape", [(0,), (3, 0, 2), (2**40, 0)])
def test_empty_nodes(shape):
    node = trace(np.zeros(shape, np.float32), lambda x: x.relu())
    assert (node.shape, node.elided_values, node.sum, node.n_non_finite) == (shape, "[]", 0, 0)
    assert np.isnan([node.minimum, node.maximum]).all()


@pytest.mark.parametrize("shape", [(), (6,), (7,), (9, 300), (2, 7, 7)])
def test_values_are_elided_as_by_numpy(shape):
    array = np.arange(np.prod(shape, dtype=int), dtype=np.int32).reshape(shape)
    expected = np.array2string(array, threshold=0, separator=",")
    assert "".join(trace(array).elided_values.split()) == "".join(expected.split())


def test_text_stays_short_at_any_rank_and_exact_for_wide_integers():
    assert len(trace(np.zeros((5,) * 8, np.int8)).elided_values) < 20_000
    assert trace(np.array([2**64 - 1], np.uint64)).elided_values == f"[{2**64 - 1}]"
    assert trace(np.array([1 - 2**63], np.int64)).elided_values == f"[{1 - 2**63}]"


@pytest.mark.parametrize(("bad", "words"), [(np.nan, "a NaN"), (-np.inf, "an infinity")])
def test_it_stops_at_the_first_value_that_is_not_finite(bad, words):
    offsets = np.zeros_like(RANDOM)
    offsets[40, 200] = bad
    y = (new_input(RANDOM.shape).relu().named("fine") + offsets).named("culprit")
    plan = plan_of(y.negative().named("victim"))

    with GGML.Tracer(plan, stop_on_non_finite=True) as tracer:
        with fails(GGML.Error.STOPPED, re.escape(f"“culprit” (add) holds {words}")):
            plan.compute({"x": RANDOM})
        assert names(tracer) == ["fine", "culprit"]
        assert tracer["culprit"].n_non_finite == 1
        assert_statistics(tracer["culprit"], np.maximum(RANDOM, 0) + offsets)

    with GGML.Tracer(plan) as tracer:
        plan.compute({"x": RANDOM})
        assert names(tracer) == ["fine", "culprit", "victim"]
        assert tracer.find_non_finite().name == "culprit"


def test_each_run_replaces_the_record():
    x, index = new_input([1]), new_input([], GGML.DataType.I32, "index")
    plan = plan_of(GGML.Tensor.select(index, [(x + 1).named("b.0"), (x + 2).named("b.1")]))
    tracer = GGML.Tracer(plan, "b.*", keep="b.0")
    plan.compute({"x": [10], "index": 0})
    (first,) = tracer
    plan.compute({"x": [20], "index": 1})
    assert [(node.name, node.sum) for node in tracer] == [("b.1", 22)]
    plan.compute({"x": [30], "index": 0})
    assert first.value.tolist() == [11]


def test_tracers_and_observers_leave_each_other_alone():
    plan = plan_of(new_input([1]).exp().named("a").tanh().named("b").relu().named("c"))
    seen = []
    plan.observe("a")
    plan.connect("node-computed", lambda _plan, node: seen.append(node.get_name()))
    first, second = GGML.Tracer(plan, ["a", "b", "c"]), GGML.Tracer(plan, ["x", "b"])
    plan.compute({"x": [1]})
    assert (names(first), names(second)) == (["a", "b", "c"], ["x", "b"])

    first.release()
    plan.compute({"x": [1]})
    assert names(second) == ["x", "b"]

    del second
    gc.collect()
    seen.clear()
    plan.compute({"x": [1]})
    assert seen == ["a"]


@pytest.mark.parametrize(("keep", "n_copies"), [(None, 0), ("*", 20)])
def test_memory_is_held_only_for_kept_values(keep, n_copies):
    y = new_input(RANDOM.shape)
    for _ in range(20):
        y = y.tanh()
    plan = plan_of(y)
    tracer = GGML.Tracer(plan, keep=keep)
    for _ in range(3):
        plan.compute({"x": RANDOM})
    gc.collect()
    held = GGML.get_allocated_bytes()
    tracer.release()
    assert round((held - GGML.get_allocated_bytes()) / RANDOM.nbytes) == n_copies


def test_an_async_run_is_recorded_before_each_signal_and_survives_a_release():
    plan = plan_of(new_input([1]).negative().named("a").relu().named("b").exp().named("c"))
    tracer = GGML.Tracer(plan)
    sums = []

    def on_node(_plan, node):
        if len(sums) < 2:
            sums.append(tracer[node.get_name()].sum)
        if len(sums) == 2:
            tracer.release()

    plan.connect("node-computed", on_node)
    (result,) = asyncio.run(plan.compute_async({"x": [3]}))
    assert (sums, result.tolist()) == ([-3, 0], [1])


def test_an_async_run_reads_values_without_the_main_context():
    plan = plan_of(new_input([2]).negative().named("a"))
    tracer = GGML.Tracer(plan)
    cancellable, results = Gio.Cancellable(), []
    plan.compute_async({"x": [1, 2]}, cancellable, lambda _plan, result: results.append(result))
    deadline = GLib.get_monotonic_time() + 60_000_000
    while "a" not in tracer and GLib.get_monotonic_time() < deadline:
        GLib.usleep(1000)
    assert tracer["a"].sum == -3

    cancellable.cancel()
    while not results:
        GLib.MainContext.default().iteration(True)
    with fails(Gio.IOErrorEnum.CANCELLED):
        plan.compute_finish(results[0])


def test_names_stay_on_their_lines():
    plan = plan_of(oddly_named_chain())
    tracer = GGML.Tracer(plan)
    plan.compute({"x": [0, 0]})
    assert names(tracer) == ODD_NAMES
    assert len(str(tracer).splitlines()) == 3 * len(ODD_NAMES)


def test_a_plan_whose_graph_was_released():
    plan = plan_of(new_input([1]).relu())
    plan.get_graph().release()
    tracer = GGML.Tracer(plan)
    plan.compute({"x": np.ones(1, np.float32)})
    assert [(node.name, node.inputs) for node in tracer] == [("relu", [("x", (1,))])]


def test_bare_and_released_objects(tmp_path):
    released = GGML.Tracer(plan_of(new_input([1]).relu()))
    released.release()
    released.release()
    for tracer in (GGML.Tracer(), released):
        assert str(tracer) == ""
        with fails(GGML.Error.INVALID_OBJECT):
            tracer.get_nodes()
        with fails(GGML.Error.INVALID_OBJECT):
            tracer.save(tmp_path / "a")
        with fails(GGML.Error.INVALID_OBJECT):
            tracer.compare(tmp_path / "a")

    node = GGML.TracedNode()
    assert (node.name, node.shape, node.inputs, node.value, str(node)) == (None, (), [], None, "")
    assert GGML.Comparison().compared == []
