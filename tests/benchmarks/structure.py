"""Chains, wide graphs, select, priorities, a busy machine and very large graphs.

Graphs have run-time inputs and distinct weights, and run without fusion or folding.
"""

import argparse
import contextlib
import resource
import statistics
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import gi
import numpy as np
from harness import Table, interleave, speedup
from machine import one_core_taken
from peers import GgmlGraph

gi.require_version("GGML", "1.0")
from gi.repository import GGML, Gio, GLib

RANDOM = np.random.default_rng(0)


def normal(*shape: int) -> Any:
    return RANDOM.standard_normal(shape, np.float32) / np.float32(shape[-1] ** 0.5)


def new_input(name: str, *shape: int) -> Any:
    return GGML.Tensor.new_input(name, GGML.DataType.F32, shape)


def make_run(outputs: list[Any], inputs: dict[str, Any], n_nodes: int, **properties: Any) -> Any:
    plan = GGML.ComputePlan(
        graph=GGML.ComputeGraph.new(outputs), fusion=False, folding=False, **properties
    )
    tensors = {name: GGML.Tensor.from_numpy(value) for name, value in inputs.items()}
    plan.compute(tensors)
    assert plan.count_computed_nodes(None) == n_nodes, plan.count_computed_nodes(None)
    return lambda cancellable=None: plan.compute(tensors, cancellable)


def chain(table: Table) -> None:
    length, data = 10_000, normal(16)
    y = x = new_input("x", 16)
    with GgmlGraph(length + 16) as ggml:
        theirs = start = ggml.tensor(data)
        for _ in range(length):
            y, theirs = y + x, ggml.apply("add", theirs, start)
        ggml.prepare([theirs], 1)
        calls = {str(n): make_run([y], {"x": data}, length, n_threads=n) for n in (1, 2)}
        times = interleave({**calls, "ggml": ggml.compute})

    for n in calls:
        each = f"{statistics.median(times[n]) / length * 1e9:.0f} ns a node"
        table.row(
            f"Chain, {n} threads: time over ggml's on 1", speedup(times["ggml"], times[n]), each
        )


def arena(table: Table) -> None:
    y = x = new_input("x", 512, 512)
    for _ in range(100):
        y = y.softmax(-1)
    plan = GGML.ComputePlan(graph=GGML.ComputeGraph.new([y]), fusion=False, folding=False)
    plan.prepare()
    table.row("Arena for a chain of 100, in tensors", plan.props.arena_size / x.get_byte_size(), "")


def wide(table: Table) -> None:
    data = normal(32, 64)
    weights = [[normal(64, 64) for _ in range(8)] for _ in range(64)]

    def build(start: Any, step: Callable[[Any, Any], Any]) -> list[Any]:
        ends = [start] * len(weights)
        for i, row in enumerate(weights):
            for w in row:
                ends[i] = step(ends[i], w)
        return ends

    ends = build(
        new_input("x", 32, 64), lambda y, w: (y @ GGML.Tensor.from_numpy(w).T).silu().relu()
    )
    calls = {f"ours {n}": make_run(ends, {"x": data}, 64 * 24, n_threads=n) for n in (1, 2)}
    with contextlib.ExitStack() as stack:
        for n in (1, 2):
            g = stack.enter_context(GgmlGraph())

            def step(y: int, w: Any, g: GgmlGraph = g) -> int:
                return g.apply("relu", g.apply("silu", g.apply("mul_mat", g.tensor(w), y)))

            g.prepare(build(g.tensor(data), step), n)
            calls[f"ggml {n}"] = g.compute
        times = interleave(calls, rounds=15)

    best = min(times["ggml 1"], times["ggml 2"], key=statistics.median)
    each = f"{statistics.median(times['ours 2']) * 1e3:.2f} ms"
    table.row("Wide graph: 2 threads over 1", speedup(times["ours 2"], times["ours 1"]), each)
    table.row("Wide graph: speed over ggml's best", speedup(times["ours 2"], best), "")


def layers(x: Any, count: int) -> Any:
    width = x.shape[-1]
    for _ in range(count):
        x = (x @ GGML.Tensor.from_numpy(normal(width, width)).T).relu()
    return x


def select(table: Table) -> None:
    x, data = new_input("x", 64, 256), normal(64, 256)
    branches = [layers(x, 8) for _ in range(8)]
    chosen = GGML.Tensor.select(GGML.Tensor.new_input("i", GGML.DataType.I32, []), branches)
    calls = {
        "select": make_run([chosen], {"x": data, "i": np.array(5, np.int32)}, 17),
        "alone": make_run([branches[5]], {"x": data}, 16),
    }
    times = interleave(calls, rounds=21)
    each = f"{statistics.median(times['alone']) * 1e3:.2f} ms"
    table.row("Select of 8: time over one branch", speedup(times["alone"], times["select"]), each)


def urgent(table: Table) -> None:
    small = make_run([layers(new_input("x", 64, 256), 8)], {"x": normal(64, 256)}, 16, priority=-1)
    large = make_run([layers(new_input("x", 4096, 4096), 1)], {"x": normal(4096, 4096)}, 2)

    def sample() -> list[float]:
        seconds = []
        for _ in range(300):
            time.sleep(RANDOM.uniform(0.002, 0.008))
            start = time.perf_counter()
            small()
            seconds.append(time.perf_counter() - start)
        return seconds

    def work() -> None:
        with contextlib.suppress(GLib.Error):
            while True:
                large(stop)

    alone, stop = statistics.median(sample()), Gio.Cancellable()
    thread = threading.Thread(target=work)
    thread.start()
    delays = (np.array(sample()) - alone) * 1e3
    stop.cancel()
    thread.join()
    p50, p99 = np.percentile(delays, [50, 99])
    table.row("Urgent run beside 4096³: delay, p99", f"{p99:.2f} ms", f"median {p50:.2f} ms")


def busy(table: Table) -> None:
    for rows, width, count in ((1, 1024, 48), (128, 512, 16)):
        y, inputs = layers(new_input("x", rows, width), count), {"x": normal(rows, width)}
        calls = {str(n): make_run([y], inputs, 2 * count, n_threads=n) for n in (1, 2)}
        with one_core_taken():
            times = interleave(calls, seconds=0.1)
        name = f"One core taken, {rows} rows: 2 threads over 1"
        table.row(name, speedup(times["2"], times["1"]), "")


def build_and_plan(n_nodes: int) -> tuple[float, float]:
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    start = time.perf_counter()
    y = x = new_input("x", 4)
    for _ in range(n_nodes):
        y = y.add(x)
    GGML.ComputePlan(graph=GGML.ComputeGraph.new([y]), fusion=False, folding=False).prepare()
    seconds = time.perf_counter() - start
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before


def scale(table: Table) -> None:
    samples = []
    for n_nodes in (100_000, 1_000_000) * 3:
        with ProcessPoolExecutor(1) as process:
            samples.append(process.submit(build_and_plan, n_nodes).result())
    for column, (name, unit, factor) in enumerate((("time", "s", 1), ("memory", "MB", 1e-3))):
        small, large = ([sample[column] for sample in samples[i::2]] for i in (0, 1))
        total = f"{statistics.median(large) * factor:.1f} {unit}"
        table.row(f"1,000,000 nodes over 100,000: {name}", speedup(small, large), total)


def main() -> None:
    cases = {case.__name__: case for case in (scale, chain, arena, wide, select, urgent, busy)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of: {', '.join(cases)}")
    table = Table("Case".ljust(48), "Result".ljust(22), "Ours".ljust(16))
    for name in parser.parse_args().cases or cases:
        cases[name](table)


if __name__ == "__main__":
    main()
