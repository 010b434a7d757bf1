"""GGML.Function: a plan for each set of shapes, from one piece of code."""

import collections
import copy
import gc
import threading
import traceback
import weakref

import numpy as np
import pytest
from gi.repository import GGML, Gio, GLib

Tensor = GGML.Tensor
W = np.random.default_rng(0).normal(size=(512, 512)).astype("f4")


def rows(n, width=4):
    return np.arange(n * width, dtype="f4").reshape(n, width) / width


def doubling(**properties):
    built = []

    @GGML.Function(**properties)
    def double(x):
        built.append(x.shape)
        return x * 2

    return double, built


def fails(code, words):
    return pytest.raises(
        GLib.Error, match=words, check=lambda error: error.matches(GGML.error_quark(), code)
    )


def test_it_builds_once_for_each_shape_and_type():
    double, built = doubling()
    for x in (rows(1), rows(3), rows(1) + 1, rows(0), rows(3).astype("i4"), rows(3)):
        np.testing.assert_array_equal(double(x).numpy(), x * 2, strict=True)
    assert built == [(1, 4), (3, 4), (0, 4), (3, 4)]
    assert double.__name__ == "double"
    assert isinstance(double, GGML.Function)


def test_only_the_latest_plans_are_kept():
    double, built = doubling(max_plans=2)
    for n in (1, 2, 1, 3, 1, 2):
        double(rows(n))
    assert [shape[0] for shape in built] == [1, 2, 3, 2]


def test_arguments_and_outputs_keep_their_structure():
    Pair = collections.namedtuple("Pair", "low high")

    @GGML.Function
    def describe(x, parameters, *, axis=0, unused=None):
        y = x * parameters["scale"] + parameters["offsets"][1]
        return {"sum": y.sum(axis), "range": Pair(y.min(), y.max()), "shape": x.shape}

    x, parameters = rows(3), {"scale": np.float32(2), "offsets": (rows(1), [1.0, 2, 3, 4])}
    y = x * 2 + [1, 2, 3, 4]
    for axis in (0, 1, (0, 1), 0):
        found = describe(x, parameters, axis=axis, unused=rows(2))
        np.testing.assert_array_equal(found["sum"], y.sum(axis))
        assert (found["range"].high.item(), found["shape"]) == (y.max(), (3, 4))


def test_plain_arguments_that_compare_equal_are_told_apart():
    fill = GGML.Function(lambda value: Tensor.full(1, value))
    assert [fill(value).dtype.kind for value in (1, 1.0, True)] == ["i", "f", "b"]
    assert [np.signbit(fill(value).item()) for value in (0.0, -0.0)] == [False, True]
    with pytest.raises(TypeError, match="but no object"):
        fill(object())


WAYS_TO_MAKE_WEIGHTS = {
    "array": lambda: W.T,
    "float64": lambda: W.astype("f8").T,
    "tensor": lambda: Tensor.from_numpy(W).T,
    "folded": lambda: (Tensor.from_numpy(W) * 0.5 * 2).T,
    "result": lambda: (Tensor.from_numpy(W) + 0).evaluate().T,
}


@pytest.mark.parametrize("make", WAYS_TO_MAKE_WEIGHTS.values(), ids=WAYS_TO_MAKE_WEIGHTS)
def test_plans_share_weights_that_are_made_anew(make):
    gc.collect()
    before, sizes = GGML.get_allocated_bytes(), []
    with GGML.Function(lambda x: x @ make(), backends=["cpu"]) as layer:
        for n in range(8, 14):
            x = rows(n, 512) / 100
            np.testing.assert_allclose(layer(x), x @ W.T, atol=1e-3)
            sizes.append(GGML.get_allocated_bytes())
    assert sizes[-1] - sizes[0] < W.nbytes
    assert GGML.get_allocated_bytes() <= before


def test_weights_that_differ_are_not_shared_and_go_with_their_plan():
    @GGML.Function(max_plans=2)
    def layer(x):
        weights = W.copy()
        weights[-1, -1] = len(x)
        return x @ weights

    sizes = []
    for n in range(1, 9):
        assert layer(np.eye(512, dtype="f4")[-n:])[-1, -1].item() == n
        sizes.append(GGML.get_allocated_bytes())
    assert max(sizes[3:]) - sizes[2] < W.nbytes


def test_an_exception_comes_out_as_it_is_and_nothing_is_kept():
    @GGML.Function
    def picky(x):
        if len(x) == 2:
            raise KeyError("two")
        return x @ x

    for _ in range(2):
        with pytest.raises(KeyError) as caught:
            picky(rows(2))
        assert traceback.extract_tb(caught.tb)[-1].name == "picky"
        with fails(GGML.Error.SHAPE, "matmul"):
            picky(rows(3))
    assert picky(rows(4)).shape == (4, 4)


def test_mistakes_are_named():
    other = Tensor.new_input("other", np.float32, [])
    with fails(GGML.Error.INPUT, "“other”"):
        GGML.Function(lambda x: x + other)(rows(1))
    with fails(GGML.Error.STATE, "outside the function"):
        GGML.Function(lambda x: Tensor.new_state(x.dtype, x.shape).write(x))(rows(1))
    with fails(GGML.Error.INPUT, "shapes but no values"):
        GGML.Function(lambda x: x if x.sum() > 0 else -x)(rows(1))
    with fails(GGML.Error.INVALID_ARGUMENT, "output"):
        GGML.Function(lambda x: None)(rows(1))
    with fails(GGML.Error.INVALID_OBJECT, "without code"):
        GGML.Function().compute(rows(1))

    again = GGML.Function(lambda x: again.compute(rows(2)))
    with pytest.raises(GLib.Error, check=lambda error: error.code == Gio.IOErrorEnum.PENDING):
        again(rows(1))
    again.release()
    with fails(GGML.Error.INVALID_OBJECT, "released"):
        again(rows(1))


def test_one_function_inside_another_joins_its_graph():
    double, built = doubling()
    both = GGML.Function(lambda x: double(double(x)) + double(np.ones(4, "f4")))
    np.testing.assert_array_equal(both(rows(2)), rows(2) * 4 + 2)
    assert built == [(2, 4), (2, 4), (4,)]


def test_each_instance_has_plans_of_its_own():
    class Scale:
        def __init__(self, factor):
            self.factor = factor

        @GGML.Function
        def forward(self, x):
            return x * self.factor

    two, three = Scale(2), Scale(3)
    assert [s.forward([1.0]).item() for s in (two, three, two)] == [2, 3, 2]
    five = copy.copy(two)
    five.factor = 5
    assert (five.forward([1.0]).item(), two.forward([1.0]).item()) == (5, 2)

    alive = weakref.ref(three)
    del three
    gc.collect()
    assert alive() is None


def test_a_subclass_builds_a_graph():
    class Power(GGML.Function):
        def do_build(self, inputs, variant):
            return GGML.ComputeGraph([inputs[0] ** int(variant)])

    power = Power()
    assert [power.compute([3.0], variant=v)[0].item() for v in "232"] == [9, 27, 9]


def test_the_plan_can_be_prepared_and_observed():
    f = GGML.Function(lambda x: (x + 1).named("inner") * 2, n_threads=3)
    plan, seen = f.get_plan(Tensor.new_input("any", "float32", [1])), []
    plan.observe("inner")
    plan.connect("node-computed", lambda _, tensor: seen.append(tensor.item()))
    plan.prepare()
    assert (f([4.0]).item(), seen, plan.props.n_threads) == (10, [5], 3)


def test_threads_build_a_shape_once():
    double, built = doubling()
    results = {}

    def work(i):
        results[i] = double(rows(1 + i % 2) + i).numpy()

    threads = [threading.Thread(target=work, args=(i,)) for i in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    for i in range(8):
        np.testing.assert_array_equal(results[i], (rows(1 + i % 2) + i) * 2)
    assert sorted(built) == [(1, 4), (2, 4)]


def test_await_builds_on_the_callers_thread(run_loop):
    threads = []

    @GGML.Function
    def f(x):
        threads.append(threading.current_thread())
        return x + 1, x.reshape(2, 2)

    async def main():
        with fails(GGML.Error.SHAPE, "reshape"):
            await f.compute_async(rows(2))
        return await f.compute_async(rows(1))

    np.testing.assert_array_equal(run_loop(main())[0], rows(1) + 1)
    assert threads == [threading.current_thread()] * 2


def test_runs_keep_their_order_among_plans_that_share_state():
    total = Tensor.new_state(GGML.DataType.F32, [1])
    add = GGML.Function(lambda x: total.write(total * 10 + x.sum()))
    results = []
    for n in (1, 2, 3):
        add.compute_async(
            [1.0] * n, None, lambda f, result: results.append(f.compute_finish(result))
        )
    assert add([1.0] * 4).item() == 1234
    while len(results) < 3:
        GLib.MainContext.default().iteration(True)
    assert [result.item() for result in results] == [1, 12, 123]


def test_a_cancelled_call_leaves_it_working(run_loop):
    cancellable = Gio.Cancellable()

    class Cancel(GGML.Operator):
        def do_compute(self, inputs, _):
            cancellable.cancel()
            return inputs[0]

    f = GGML.Function(lambda x: Cancel().apply([x]) + 1)
    for call in (
        lambda: f([1.0], cancellable=cancellable),
        lambda: f([1.0], cancellable),
        lambda: run_loop(f.compute_async([1.0], cancellable=cancellable)),
    ):
        cancellable.reset()
        with pytest.raises(GLib.Error, check=lambda error: error.code == Gio.IOErrorEnum.CANCELLED):
            call()
    assert f([1.0]).item() == 2
