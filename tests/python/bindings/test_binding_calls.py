"""Blocking calls, GIO callbacks and awaits: order, cancellation and Ctrl-C."""

import asyncio
import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
from common_tools import cancelled, fails, once_under_way, plan_of, sigint_handler
from gi.repository import GGML, Gio, GLib

F32 = GGML.DataType.F32
CANCELLED = Gio.IOErrorEnum.CANCELLED


@pytest.fixture
def doubling():
    return plan_of((GGML.Tensor.new_input("x", F32, []) * 2).named("twice"))


class Heavy:
    """A plan that takes many minutes if `long` is set, and milliseconds if not."""

    def __init__(self):
        x = GGML.Tensor.new_input("x", F32, [1024, 1024])
        slow = x
        for _ in range(20_000):
            slow = slow @ x
        self.plan = plan_of(
            GGML.Tensor.select(GGML.Tensor.new_input("long", GGML.DataType.I32, []), [x + 1, slow])
        )
        self.long = {"long": 1, "x": np.zeros((1024, 1024), "float32")}

    def assert_works(self):
        (result,) = self.plan.compute({**self.long, "long": 0})
        assert (result.numpy() == 1).all()


@pytest.fixture(scope="module")
def heavy():
    instance = Heavy()
    instance.assert_works()
    return instance


def press_ctrl_c():
    os.kill(os.getpid(), signal.SIGINT)


def test_cancelled_before_the_start(doubling, run_loop):
    for call in (
        lambda: doubling.prepare(cancelled()),
        lambda: doubling.compute({"x": 1}, cancelled()),
        lambda: doubling.compute({"x": 1}, cancellable=cancelled()),
        lambda: run_loop(doubling.compute_async({"x": 1}, cancelled())),
    ):
        with fails(CANCELLED):
            call()
    assert doubling.compute({"x": 1})[0].item() == 2


def test_a_blocking_call_is_cancelled_from_another_thread(heavy):
    cancellable = Gio.Cancellable()
    with once_under_way(heavy.plan, cancellable.cancel), fails(CANCELLED):
        heavy.plan.compute(heavy.long, cancellable)
    heavy.assert_works()


def test_cancelled_while_preparing():
    fresh = Heavy()

    async def main():
        task = asyncio.create_task(fresh.plan.prepare_async())
        await asyncio.sleep(0)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(main())
    fresh.assert_works()


def test_cancelled_at_each_node_in_turn():
    x = GGML.Tensor.new_input("x", F32, [3])
    plan = plan_of(((x + 1).named("n0").exp().named("n1") * x).named("n2"))
    expected = plan.compute({"x": [1, 2, 3]})[0].tolist()
    plan.observe("n*")

    for last in range(3):
        seen, cancellable = [], Gio.Cancellable()

        def on_node(_plan, node, seen=seen, last=last, cancellable=cancellable):
            seen.append(node.get_name())
            if len(seen) > last:
                cancellable.cancel()

        handler = plan.connect("node-computed", on_node)
        with fails(CANCELLED):
            asyncio.run(plan.compute_async({"x": [1, 2, 3]}, cancellable))
        plan.disconnect(handler)
        assert len(seen) == last + 1
        assert plan.compute({"x": [1, 2, 3]})[0].tolist() == expected


def test_gio_style_with_user_data(doubling):
    loop, outcomes = GLib.MainLoop(), []

    def on_ready(plan, result, *data):
        outcomes.append((plan.compute_finish(result)[0].item(), *data))
        if len(outcomes) == 2:
            loop.quit()

    doubling.compute_async({"x": 1}, None, on_ready, "data")
    doubling.compute_async({"x": 2}, callback=on_ready)
    loop.run()
    assert outcomes == [(2, "data"), (4,)]


@pytest.mark.parametrize("release", [False, True])
def test_dropping_or_releasing_the_plan_in_mid_run(release):
    results, x = [], GGML.Tensor.new_input("x", F32, [512, 512])
    plan = plan_of(x @ x)
    plan.compute_async(
        {"x": np.ones((512, 512))}, None, lambda p, result: results.extend([p, result])
    )
    if release:
        plan.release()
    del plan, x
    while not results:
        GLib.MainContext.default().iteration(True)
    assert (results[0].compute_finish(results[1])[0].numpy() == 512).all()


def test_awaits_keep_their_order_and_handlers_their_thread(doubling, run_loop):
    seen = []
    doubling.observe("twice")
    doubling.connect("node-computed", lambda _, n: seen.append((n.item(), threading.get_ident())))

    async def main():
        return await asyncio.gather(*(doubling.compute_async({"x": i}) for i in range(50)))

    assert [result.item() for (result,) in run_loop(main())] == list(range(0, 100, 2))
    assert seen == [(2 * i, threading.get_ident()) for i in range(50)]


def test_loops_on_several_threads(doubling):
    results = {}

    def work(i):
        results[i] = asyncio.run(doubling.compute_async({"x": i}))[0].item()

    threads = [threading.Thread(target=work, args=[i]) for i in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == {i: 2 * i for i in range(4)}


def test_an_error_is_raised_by_the_await(doubling, run_loop):
    with pytest.raises(GLib.Error, match="x"):
        run_loop(doubling.compute_async({}))


def test_cancelling_a_task_cancels_its_run_only(heavy, run_loop):
    shared = Gio.Cancellable()

    async def main():
        running = asyncio.create_task(heavy.plan.compute_async(heavy.long, shared))
        queued = asyncio.create_task(heavy.plan.compute_async(heavy.long, shared))
        last = asyncio.create_task(heavy.plan.compute_async({**heavy.long, "long": 0}, shared))
        await asyncio.sleep(0.05)

        for task in (queued, running):
            assert not running.done()
            task.cancel()
            await asyncio.sleep(0)
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task
        return await last

    assert (run_loop(main())[0].numpy() == 1).all()
    assert not shared.is_cancelled()


def test_a_timeout_and_a_cancellable_end_an_await(heavy, run_loop):
    with pytest.raises(TimeoutError):
        run_loop(asyncio.wait_for(heavy.plan.compute_async(heavy.long), 0.05))
    cancellable = Gio.Cancellable()
    with once_under_way(heavy.plan, cancellable.cancel), fails(CANCELLED):
        run_loop(heavy.plan.compute_async(heavy.long, cancellable))
    heavy.assert_works()


def test_a_blocking_call_behind_an_observed_await_fails_instead_of_hanging(doubling):
    doubling.observe("twice")
    doubling.connect("node-computed", lambda *_: None)

    async def main():
        task = asyncio.create_task(doubling.compute_async({"x": 1}))
        await asyncio.sleep(0)
        with fails(Gio.IOErrorEnum.PENDING):
            doubling.compute({"x": 2})
        return await task

    assert asyncio.run(main())[0].item() == 2


@pytest.mark.parametrize("awaited", [False, True])
def test_ctrl_c(heavy, awaited):
    cancellable = Gio.Cancellable()
    handler = heavy.plan.connect("progress", lambda *_: None)
    with sigint_handler(signal.default_int_handler):
        with once_under_way(heavy.plan, press_ctrl_c), pytest.raises(KeyboardInterrupt):
            if awaited:
                asyncio.run(heavy.plan.compute_async(heavy.long, cancellable))
            else:
                heavy.plan.compute(heavy.long, cancellable)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    heavy.plan.disconnect(handler)
    assert not cancellable.is_cancelled()
    heavy.assert_works()


def test_ctrl_c_reaches_the_programs_own_handler(heavy):
    with (
        sigint_handler(lambda *_: sys.exit(3)),
        once_under_way(heavy.plan, press_ctrl_c),
        pytest.raises(SystemExit),
    ):
        heavy.plan.compute(heavy.long)


def test_exit_with_a_run_in_flight_on_borrowed_memory():
    program = """
import sys, gi
gi.require_version("GGML", "1.0")
from gi.repository import GGML
assert "numpy" not in sys.modules
import numpy as np
w = GGML.Tensor.from_numpy(np.ones((64, 64), "float32"), copy=False)
x = GGML.Tensor.new_input("x", GGML.DataType.F32, [100_000, 64])
plan = GGML.ComputePlan(graph=GGML.ComputeGraph.new([x @ w]))
plan.compute_async({"x": np.ones((100_000, 64), "float32")}, None, None)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, b"")
