"""Operators defined in Python."""

import asyncio
import gc
import threading
import weakref

import numpy as np
import pytest
from common_tools import plan_of
from gi.repository import GGML, Gio, GLib

F32, I32 = GGML.DataType.F32, GGML.DataType.I32


class Outer(GGML.Operator):
    def do_infer(self, operands):
        a, b = operands
        if len(a.shape) != 1:
            raise ValueError("it takes vectors")
        return GGML.Tensor.new_input("like", F32, [*a.shape, *b.shape])

    def do_compute(self, inputs, cancellable):
        return np.outer(*(x.numpy() for x in inputs))


class Lambda(GGML.Operator):
    def __init__(self, body):
        super().__init__(name="lambda")
        self.body = body

    def do_compute(self, inputs, cancellable):
        return self.body(*inputs)


def compute_async(plan, *arguments):
    async def main():
        return await plan.compute_async(*arguments)

    return asyncio.run(main())


@pytest.fixture(params=[GGML.ComputePlan.compute, compute_async], ids=["blocking", "async"])
def compute(request):
    return request.param


def test_between_other_nodes(run):
    a = np.random.default_rng(1).standard_normal((5, 3), np.float32)
    x = GGML.Tensor.new_input("x", F32, a.shape)
    y = Outer().apply([x[::-1, 1], -x[0]]).relu()
    gc.collect()

    assert y.shape == (5, 3)
    np.testing.assert_array_equal(run([y], {"x": a})[0], np.outer(a[::-1, 1], -a[0]).clip(0))


def test_runs_each_time_on_the_calling_thread(compute):
    threads = []

    def note(x):
        threads.append(threading.get_ident())
        return x

    operator = Lambda(note)
    constant = GGML.Tensor.from_numpy(np.ones(2))
    plan = plan_of(operator.apply([constant]) + operator.apply([constant]), n_threads=4)
    for _ in range(2):
        assert compute(plan, {})[0].numpy().tolist() == [2, 2]

    assert threads == [threading.get_ident()] * 4
    assert not operator.props.thread_safe


def test_inputs_are_its_own(compute):
    kept = []

    def scribble(x):
        kept.append(x.numpy())
        kept[-1] += 10
        return x

    hidden = -GGML.Tensor.new_input("x", F32, [2])
    plan = plan_of(Lambda(scribble).apply([hidden]) + hidden)
    assert compute(plan, {"x": np.array([1.0, 2])})[0].numpy().tolist() == [8, 6]
    compute(plan, {"x": np.zeros(2)})
    assert kept[0].tolist() == [9, 8]


def test_not_run_in_an_unchosen_branch():
    calls = []
    x = GGML.Tensor.new_input("x", F32, [1])
    custom = Lambda(lambda value: calls.append(1) or value * 2).apply([x])
    plan = plan_of(GGML.Tensor.select(GGML.Tensor.new_input("i", I32, []), [-x, custom]))

    for index, expected in enumerate([-3, 6]):
        (y,) = plan.compute({"i": np.array(index, np.int32), "x": np.array([3.0])})
        assert (y.numpy().tolist(), len(calls)) == ([expected], index)


def test_shape_rule_refuses_at_the_call():
    matrix = GGML.Tensor.new_input("x", F32, [2, 2])
    with pytest.raises(GLib.Error, match="Outer: ValueError: it takes vectors"):
        Outer().apply([matrix, matrix])


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (lambda x: 1 / 0, "lambda: ZeroDivisionError"),
        (lambda x: None, "lambda: "),
        (lambda x: np.zeros(3), r"returned F32 \[3\]"),
        (lambda x: np.zeros(2, np.int32), r"returned I32 \[2\]"),
    ],
)
def test_faults_fail_the_run(compute, body, words):
    operator = Lambda(body)
    plan = plan_of(operator.apply([np.ones(2)]))
    with pytest.raises(GLib.Error, match=words) as caught:
        compute(plan, {})
    assert caught.value.matches(GGML.error_quark(), GGML.Error.OPERATOR)

    operator.body = lambda x: -x
    assert compute(plan, {})[0].numpy().tolist() == [-1, -1]


def test_cancel_inside():
    cancellable = Gio.Cancellable()
    plan = plan_of(Lambda(lambda x: cancellable.cancel() or x).apply([np.ones(2)]))
    with pytest.raises(GLib.Error) as caught:
        plan.compute({}, cancellable)
    assert caught.value.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED)


def test_nothing_leaks(compute):
    def double(x):
        return x.numpy() * 2

    gc.collect()
    before = GGML.get_allocated_bytes()
    plan = plan_of(Lambda(double).apply([np.ones(1000)]))
    compute(plan, {})
    alive = weakref.ref(double)
    del plan, double
    gc.collect()

    assert alive() is None
    assert GGML.get_allocated_bytes() == before
