"""A chain of six elementwise operators on 64 MB, and data movement, beside NumPy."""

import statistics
from collections.abc import Callable
from typing import Any

import gi
import harness
import numpy as np
from numpy.typing import NDArray

gi.require_version("GGML", "1.0")
from gi.repository import GGML

SHAPE = (4096, 4096)
THREAD_COUNTS = (1, 2)
ROUNDS = 7

# Takes a tensor or an array, and gives the same.
Expression = Callable[[Any], Any]


def relu(x: Any) -> Any:
    return x.relu() if isinstance(x, GGML.Tensor) else np.maximum(x, 0)


def tanh(x: Any) -> Any:
    return x.tanh() if isinstance(x, GGML.Tensor) else np.tanh(x)


def cast_to_f16(x: Any) -> Any:
    return x.cast(GGML.DataType.F16) if isinstance(x, GGML.Tensor) else x.astype(np.float16)


def dense(x: Any) -> Any:
    return x if isinstance(x, GGML.Tensor) else np.ascontiguousarray(x)


CHAINS: dict[str, Expression] = {
    "relu((x * 2 + 1) * x - 3) * 0.5": lambda x: relu((x * 2 + 1) * x - 3) * 0.5,
    "(tanh(x * 2 + 1) + 1) * x * 0.5": lambda x: (tanh(x * 2 + 1) + 1) * x * 0.5,
}
MOVES: dict[str, Expression] = {
    "transpose": lambda x: dense(x.T),
    "every other column": lambda x: dense(x[:, ::2]),
    "4 channels to planes": lambda x: dense(x.reshape([-1, 4]).T),
    "cast to F16": cast_to_f16,
    "x + x[0]": lambda x: x + x[0],
    "x + x.T": lambda x: x + x.T,
}


def make_call(
    expression: Expression, array: NDArray[np.float32], n_threads: int, fusion: bool
) -> Callable[[], object]:
    output = expression(GGML.Tensor.new_input("x", GGML.DataType.F32, list(SHAPE)))
    graph = GGML.ComputeGraph.new([output])
    plan = GGML.ComputePlan(graph=graph, n_threads=n_threads, fusion=fusion)
    inputs = {"x": GGML.Tensor.from_numpy(array, copy=False)}
    np.testing.assert_allclose(
        plan.compute(inputs)[0].numpy()[-2:], expression(array)[-2:], 0, 1e-5
    )
    return lambda: plan.compute(inputs)


def compare(
    expression: Expression, array: NDArray[np.float32], n_threads: int, with_unfused: bool
) -> list[object]:
    calls = {"ours": make_call(expression, array, n_threads, fusion=True)}
    if with_unfused:
        calls["unfused"] = make_call(expression, array, n_threads, fusion=False)
    calls["numpy"] = lambda: expression(array)

    samples = harness.interleave(calls, rounds=ROUNDS)
    ours = samples.pop("ours")
    speedups = [harness.speedup(ours, theirs) for theirs in samples.values()]
    return [n_threads, f"{statistics.median(ours) * 1e3:.1f}", *speedups]


def main() -> None:
    array = np.random.default_rng(1).standard_normal(SHAPE, np.float32)
    print(f"{harness.get_cpu_name()}; F32 {list(SHAPE)}; NumPy {np.__version__}, on one thread")

    over_numpy = "Over NumPy".ljust(20)
    table = harness.Table(
        "Chain".ljust(31), "Threads", "ms  ", "Over unfused".ljust(20), over_numpy
    )
    for name, expression in CHAINS.items():
        for n_threads in THREAD_COUNTS:
            table.row(name, *compare(expression, array, n_threads, with_unfused=True))

    table = harness.Table("Operation".ljust(20), "Threads", "ms  ", over_numpy)
    for name, expression in MOVES.items():
        table.row(name, *compare(expression, array, 1, with_unfused=False))


if __name__ == "__main__":
    main()
