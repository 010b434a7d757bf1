"""What a warm call of a tiny plan costs from Python, in each of its forms."""

import asyncio
import statistics

import gi
import numpy as np
from harness import Table, get_cpu_name, interleave

gi.require_version("GGML", "1.0")
from gi.repository import GGML

AWAITS = 100

x = GGML.Tensor.new_input("x", GGML.DataType.F32, [4])
plan = GGML.ComputePlan(graph=GGML.ComputeGraph.new([(x + 1).relu()]))
array = np.ones(4, np.float32)
tensor = GGML.Tensor.from_numpy(array)


async def await_many() -> None:
    for _ in range(AWAITS):
        await plan.compute_async({"x": array})


def main() -> None:
    with asyncio.Runner() as runner:
        samples = interleave(
            {
                "tensor in, tensor out": lambda: plan.compute({"x": tensor}),
                "array in, array out": lambda: plan.compute({"x": array})[0].numpy(),
                "awaited": lambda: runner.run(await_many()),
            }
        )
    samples["awaited"] = [seconds / AWAITS for seconds in samples["awaited"]]

    print(get_cpu_name())
    table = Table("Call".ljust(21), "µs, median", "µs, range")
    for name, seconds in samples.items():
        us = [s * 1e6 for s in seconds]
        table.row(name, f"{statistics.median(us):.1f}", f"{min(us):.1f}–{max(us):.1f}")


if __name__ == "__main__":
    main()
