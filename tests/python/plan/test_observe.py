"""Watching the nodes of a run."""

import asyncio
import threading

import numpy as np
import pytest
from gi.repository import GGML, Gio, GLib

F32, I32 = GGML.DataType.F32, GGML.DataType.I32


def observed(outputs, glob, **properties):
    plan = GGML.ComputePlan(graph=GGML.ComputeGraph.new(outputs), **properties)
    seen = []
    plan.connect("node-computed", lambda _, tensor: seen.append(tensor))
    plan.observe(glob)
    return plan, seen


def names(tensors):
    return [tensor.props.name for tensor in tensors]


@pytest.mark.parametrize("dtype", ["f4", "f2", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "?"])
def test_views_of_every_type(dtype):
    array = np.random.default_rng(0).integers(0, 3, (4, 6)).astype(dtype)
    x = GGML.Tensor.new_input("x", GGML.Tensor.from_numpy(array).get_data_type(), array.shape)
    views = [lambda a: a.T, lambda a: a[::-1, 1::2], lambda a: a[2:2], lambda a: a[1, 2]]
    plan, seen = observed([view(x).named(f"v{i}") for i, view in enumerate(views)], "v*")
    plan.compute({"x": array})
    plan.compute({"x": np.zeros_like(array)})

    assert names(seen) == ["v0", "v1", "v2", "v3"] * 2
    for view, tensor in zip(views, seen[:4], strict=True):
        np.testing.assert_array_equal(tensor.numpy(), view(array), strict=True)


@pytest.mark.parametrize("data_type", [GGML.DataType.BF16, GGML.DataType.Q8_0])
def test_types_that_numpy_lacks(data_type):
    array = np.random.default_rng(0).integers(-127, 127, (3, 32)).astype(np.float32)
    array[:, 0] = 127  # gives Q8_0 a scale of 1, so that both types are exact
    narrow = GGML.Tensor.new_input("x", F32, array.shape).cast(data_type).named("n.plain")
    plan, seen = observed([narrow.T.named("n.transposed").cast(F32)], "n.*")
    plan.compute({"x": array})

    assert seen[0].get_data_type() == data_type
    np.testing.assert_array_equal(seen[0].numpy(), array)
    np.testing.assert_array_equal(seen[1].numpy(), array.T)


def test_not_fused_folded_or_merged_away():
    rng = np.random.default_rng(2)
    a, w = rng.integers(-4, 4, (2, 32, 32)).astype(np.float32)
    x = GGML.Tensor.new_input("x", F32, a.shape)
    weight = (-GGML.Tensor.from_numpy(w)).named("n.folded")
    product = (x @ weight).named("n.product")
    y = (product + 1).named("n.first").relu() + (product + 1).named("n.second")
    plan, seen = observed([y], "none")
    (plain,) = plan.compute({"x": a})
    plan.observe("n.*")
    (watched,) = plan.compute({"x": a})

    assert names(seen) == ["n.folded", "n.product", "n.first", "n.second"]
    for tensor, expected in zip(seen, [-w, a @ -w, a @ -w + 1, a @ -w + 1], strict=True):
        np.testing.assert_array_equal(tensor.numpy(), expected)
    np.testing.assert_array_equal(watched.numpy(), plain.numpy())


def test_order_of_making_on_a_wide_graph():
    x = GGML.Tensor.new_input("x", F32, [128, 128])
    layers = [[x] * 6]
    for depth in range(3):
        layers.append([(y @ x).named(f"n{depth}{i}") for i, y in enumerate(layers[-1])])
    plan, seen = observed(layers[-1][::-1], "n*", n_threads=7, folding=False)
    threads = set()
    plan.connect("node-computed", lambda *_: threads.add(threading.get_ident()))

    async def main():
        await plan.compute_async({"x": np.eye(128)})

    asyncio.run(main())
    assert names(seen) == [f"n{depth}{i}" for depth in range(3) for i in range(6)]
    assert threads == {threading.get_ident()}


def test_writing_to_the_value_leaves_the_run_alone():
    x = GGML.Tensor.new_input("x", F32, [2])
    plan, _ = observed([(-x).named("hidden") * 2], "hidden")
    plan.connect("node-computed", lambda _, tensor: tensor.numpy().fill(0))
    assert plan.compute({"x": np.array([1.0, 2])})[0].numpy().tolist() == [-2, -4]


def test_only_the_chosen_branch():
    x = GGML.Tensor.new_input("x", F32, [1])
    branches = [x.exp().named("b0"), (-x).named("b1")]
    plan, seen = observed([GGML.Tensor.select(GGML.Tensor.new_input("i", I32, []), branches)], "b?")
    for index in (1, 0):
        plan.compute({"i": np.array(index, np.int32), "x": np.zeros(1)})
    assert names(seen) == ["b1", "b0"]


def test_only_stop_stops():
    x = GGML.Tensor.new_input("x", F32, [1])
    plan, seen = observed([x.exp().named("a").tanh().named("b")], "?")
    plan.connect("node-computed", lambda *_: True)
    plan.compute({"x": np.zeros(1)})
    assert names(seen) == ["a", "b"]

    plan.connect("node-computed", lambda emitter, _: emitter.stop())
    with pytest.raises(GLib.Error) as caught:
        plan.compute({"x": np.zeros(1)})
    assert caught.value.matches(GGML.error_quark(), GGML.Error.STOPPED)
    assert names(seen) == ["a", "b", "a"]


def test_blocking_call_behind_an_observed_run():
    plan, _ = observed([-GGML.Tensor.from_numpy(np.ones(1))], "*")

    async def main():
        running = asyncio.ensure_future(plan.compute_async({}))
        await asyncio.sleep(0)
        with pytest.raises(GLib.Error) as caught:
            plan.compute({})
        assert caught.value.matches(Gio.io_error_quark(), Gio.IOErrorEnum.PENDING)
        return await running

    assert asyncio.run(main())[0].numpy().tolist() == [-1]
