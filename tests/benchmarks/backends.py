"""The back ends beside direct calls of their libraries, and the default choice among them.

The direct calls are cblas_sgemm() of the system's shared OpenBLAS, and oneDNN's dnnl_sgemm().
"""

import argparse
import ctypes
import ctypes.util
import statistics
import time
from collections.abc import Callable, Iterator

import gi
import harness
import numpy as np
from numpy.typing import NDArray

gi.require_version("GGML", "1.0")
from gi.repository import GGML

T = GGML.DataType
Floats = NDArray[np.float32]
Case = tuple[GGML.Tensor, dict[str, GGML.Tensor]]
ROW_MAJOR, NO_TRANSPOSE = 101, 111


def random_floats(*shape: int) -> Floats:
    return np.random.default_rng(1).random(shape, np.float32)


def make_input(inputs: dict[str, GGML.Tensor], *shape: int) -> GGML.Tensor:
    name = f"x{len(inputs)}"
    inputs[name] = GGML.Tensor.from_numpy(random_floats(*shape))
    return GGML.Tensor.new_input(name, T.F32, list(shape))


def make_product(m: int, k: int, n: int, weights: str) -> Case:
    inputs: dict[str, GGML.Tensor] = {}
    x = make_input(inputs, m, k)
    if weights == "input":
        return x @ make_input(inputs, k, n), inputs
    if weights == "input.T":
        return x @ make_input(inputs, n, k).T, inputs
    if weights == "BF16 by BF16":
        x, weights = x.cast(T.BF16), "BF16"
    if weights == "BF16 inputs":
        return x.cast(T.BF16) @ make_input(inputs, k, n).cast(T.BF16), inputs
    values = GGML.Tensor.from_numpy(random_floats(n, k))
    return x @ values.cast(getattr(T, weights)).evaluate().T, inputs


def make_plan(case: Case, backend: str | None, n_threads: int) -> GGML.ComputePlan:
    graph = GGML.ComputeGraph.new([case[0]])
    plan = GGML.ComputePlan(graph=graph, n_threads=n_threads, backends=[backend] if backend else [])
    plan.compute(case[1])
    return plan


def bind(plan: GGML.ComputePlan, case: Case) -> Callable[[], object]:
    return lambda: plan.compute(case[1])


def make_direct_call(backend: str, a: Floats, b: Floats, n_threads: int) -> Callable[[], object]:
    (m, k), n = a.shape, b.shape[1]
    c = np.empty((m, n), np.float32)
    index = ctypes.c_int if backend == "openblas" else ctypes.c_int64
    arguments = [
        *(index(m), index(n), index(k), ctypes.c_float(1)),
        *(a.ctypes, index(k), b.ctypes, index(n), ctypes.c_float(0), c.ctypes, index(n)),
    ]
    library = ctypes.CDLL(ctypes.util.find_library("openblas" if backend == "openblas" else "dnnl"))

    def call() -> None:
        if backend == "openblas":
            library.cblas_sgemm(ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, *arguments)
        else:
            library.dnnl_sgemm(ord("N"), ord("N"), *arguments)

    getattr(library, f"{'openblas' if backend == 'openblas' else 'omp'}_set_num_threads")(n_threads)
    call()
    np.testing.assert_allclose(c[-1], a[-1] @ b, 1e-4)
    return call


def report_direct(names: list[str], n_threads: int) -> None:
    table = harness.Table(
        "Back end", "M × K × N".ljust(17), "GFLOP/s", "Direct", "Over the direct call"
    )
    for name in names[1:]:
        for m, k, n in [(512, 2048, 2048), (512, 768, 3072), (512, 768, 768)]:
            inputs: dict[str, GGML.Tensor] = {}
            a, b = random_floats(m, k), random_floats(k, n)
            case = make_input(inputs, m, k) @ GGML.Tensor.from_numpy(b), inputs
            with make_plan(case, name, n_threads) as plan:
                calls = {
                    "ours": bind(plan, case),
                    "direct": make_direct_call(name, a, b, n_threads),
                }
                ours, direct = harness.interleave(calls).values()
            rates = (f"{2e-9 * m * k * n / statistics.median(s):.0f}" for s in (ours, direct))
            table.row(name, f"{m} × {k} × {n}", *rates, harness.speedup(ours, direct))


def list_grid() -> Iterator[tuple[str, Case]]:
    for weights in ("F32", "F16", "input", "input.T", "BF16 by BF16", "BF16 inputs"):
        for size in (64, 768, 2048):
            for m in (1, 8, 32, 512):
                yield f"{m} × {size} × {size}, {weights}", make_product(m, size, size, weights)
    for m in (1, 512):
        yield f"{m} × 2048 × 2048, Q4_0", make_product(m, 2048, 2048, "Q4_0")
    for m, k, n in [(2048, 2048, 1), (2048, 2048, 8), (8, 65536, 8), (1024, 16, 1024)]:
        yield f"{m} × {k} × {n}, input", make_product(m, k, n, "input")
    for m, k, n in [(512, 2048, 2048), (2048, 2048, 32)]:
        inputs: dict[str, GGML.Tensor] = {}
        y = make_input(inputs, k, m).T @ make_input(inputs, k, n)
        yield f"{m} × {k} × {n}, input, A transposed", (y, inputs)
    for shape in [(8, 768), (512, 768), (4096, 64), (64, 32768)]:
        inputs = {}
        x = make_input(inputs, *shape)
        yield f"softmax {list(shape)}", (x.softmax(-1), inputs)
        yield f"layer_norm {list(shape)}", (x.layer_norm(None, None, 1e-5), inputs)


def report_choice(names: list[str], n_threads: int, pattern: str) -> None:
    """The default plan is the forced one of the back end that it chooses, so that is timed."""
    table = harness.Table(
        "Case".ljust(40), *(f"{name}, µs" for name in names), "Default ", "Over the best".ljust(17)
    )
    for label, case in list_grid():
        if pattern not in label:
            continue
        with make_plan(case, None, n_threads) as plan:
            chosen = next(name for name in reversed(names) if plan.count_computed_nodes(name))
        plans = {name: make_plan(case, name, n_threads) for name in names}
        calls = {n: bind(plan, case) for n, plan in plans.items() if plan.count_computed_nodes(n)}
        samples = harness.interleave(calls, rounds=5, seconds=0.005)
        medians = {name: statistics.median(seconds) for name, seconds in samples.items()}
        best = min(medians, key=medians.__getitem__)
        times = (f"{medians[name] * 1e6:.0f}" if name in medians else "" for name in names)
        table.row(label, *times, chosen, harness.speedup(samples[chosen], samples[best]))
        for plan in plans.values():
            plan.release()


def report_planning(names: list[str], n_threads: int) -> None:
    """Times what cannot be interrupted. The weights are inputs, so that nothing is packed."""
    table = harness.Table("Back end", "Loading and first plan, ms", "12 layers, ms")
    for name in names:
        times = []
        for n_layers in (1, 12):
            x = GGML.Tensor.new_input("x", T.F32, [64, 768])
            for i in range(n_layers):
                up = GGML.Tensor.new_input(f"up{i}", T.F32, [768, 3072])
                down = GGML.Tensor.new_input(f"down{i}", T.F32, [3072, 768])
                x += (x.layer_norm(None, None, 1e-5) @ up).gelu() @ down
            graph = GGML.ComputeGraph.new([x])
            with GGML.ComputePlan(graph=graph, n_threads=n_threads, backends=[name]) as plan:
                start = time.perf_counter()
                plan.prepare()
                times.append(time.perf_counter() - start)
        table.row(name, *(f"{seconds * 1e3:.1f}" for seconds in times))


def list_without_loading() -> list[str]:
    plan = make_plan(make_product(1, 1, 1, "input"), None, 1)
    return ["cpu", *(name for name in ("openblas", "onednn") if name in plan.explain())]


def main() -> None:
    parts = ["planning", "direct", "choice"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--only", default="", help="the cases of the grid that contain this text")
    options = parser.parse_args()

    names = list_without_loading()
    print(f"{harness.get_cpu_name()}, {options.threads} threads")
    if options.part in (None, "planning"):
        report_planning(names, options.threads)
    if options.part in (None, "direct"):
        report_direct(names, options.threads)
    if options.part in (None, "choice"):
        report_choice(names, options.threads, options.only)
    print()
    for backend in GGML.Backend.list():
        print(backend.get_name(), backend.get_version(), backend.get_features())


if __name__ == "__main__":
    main()
