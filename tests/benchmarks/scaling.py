"""How runs speed up with threads, and that their results and cancels do not depend on them."""

import argparse
import functools
import os
import random
import statistics
import threading
import time
from collections.abc import Callable

import gi
import numpy as np
from harness import Table, get_cpu_name, interleave, speedup

gi.require_version("GGML", "1.0")
from gi.repository import GGML, Gio, GLib

RANDOM = np.random.default_rng(0)


def weights(*shape: int) -> GGML.Tensor:
    return GGML.Tensor.from_numpy(RANDOM.standard_normal(shape, np.float32) / shape[-1] ** 0.5)


def branches(x: GGML.Tensor) -> GGML.Tensor:
    ends = [
        functools.reduce(lambda y, _: (y @ weights(64, 64)).silu(), range(8), x) for _ in range(64)
    ]
    return GGML.Tensor.concat(ends)


def convolutions(x: GGML.Tensor) -> GGML.Tensor:
    return functools.reduce(
        lambda y, _: y.conv(weights(64, 64, 3, 3) / 14, padding=1).relu(), range(4), x
    )


def quantized(x: GGML.Tensor) -> GGML.Tensor:
    return x @ weights(2048, 2048).cast(GGML.DataType.Q4_0).evaluate().T


CASES: dict[str, tuple[list[int], Callable[[GGML.Tensor], GGML.Tensor]]] = {
    "F32 matmul, 512 × 2048 × 2048": ([512, 2048], lambda x: x @ weights(2048, 2048).T),
    "Q4_0 matmul, the same": ([512, 2048], quantized),
    "Causal attention, 12 × 1024 × 64": ([12, 1024, 64], lambda x: x.attention(x, x, causal=True)),
    "4 convolutions, 64 × 56 × 56": ([1, 64, 56, 56], convolutions),
    "64 chains of 8 small matmuls": ([32, 64], branches),
}


def time_cancels(run: Callable[..., object], seconds: float, count: int = 300) -> float:
    """The 99th percentile of the time from a cancel, at a random moment, to the return."""
    delays: list[float] = []

    def cancel(cancellable: Gio.Cancellable, moments: list[float]) -> None:
        moments.append(time.perf_counter())
        cancellable.cancel()

    while len(delays) < count:
        cancellable, moments = Gio.Cancellable(), list[float]()
        timer = threading.Timer(random.uniform(0, seconds), cancel, (cancellable, moments))
        timer.start()
        try:
            while True:
                run(cancellable)
        except GLib.Error:
            delays.append(time.perf_counter() - moments[0])
        timer.join()
    return statistics.quantiles(delays, n=100)[-1]


def main() -> None:
    n_cores = len(os.sched_getaffinity(0))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--threads", nargs="+", type=int, default=[2**i for i in range(1, n_cores.bit_length())]
    )
    parser.add_argument("--backend", default="cpu")
    args = parser.parse_args()

    print(get_cpu_name())
    table = Table(
        "Case".ljust(32), "1 thread", *(str(n).ljust(6) for n in args.threads), "Cancel p99"
    )
    for name, (shape, build) in CASES.items():
        graph = GGML.ComputeGraph.new([build(GGML.Tensor.new_input("x", GGML.DataType.F32, shape))])
        inputs = {"x": weights(*shape)}
        calls = {
            str(n): functools.partial(
                GGML.ComputePlan(graph=graph, n_threads=n, backends=[args.backend]).compute, inputs
            )
            for n in (1, *args.threads)
        }
        assert len({call()[0].numpy().tobytes() for call in calls.values()}) == 1

        alone, *others = interleave(calls, 7, 0.05).values()
        gains = [f"{speedup(seconds, alone).median:.1f}×" for seconds in others]
        cancel = time_cancels(calls[str(args.threads[-1])], statistics.median(others[-1]))
        table.row(
            name, f"{statistics.median(alone) * 1e3:.1f} ms", *gains, f"{cancel * 1e3:.1f} ms"
        )


if __name__ == "__main__":
    main()
