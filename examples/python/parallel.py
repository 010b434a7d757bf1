"""An urgent plan with an operator of our own overtakes a long one on the shared pool."""

import asyncio
from typing import Any

import gi
import numpy as np

gi.require_version("GGML", "1.0")
from gi.repository import GGML, Gio, GLib


class RunningSum(GGML.Operator):
    def do_infer(self, operands: list[GGML.Tensor]) -> GGML.Tensor:
        return operands[0]  # Any tensor with the result's type and shape.

    def do_compute(self, inputs: list[GGML.Tensor], cancellable: Gio.Cancellable) -> Any:
        return inputs[0].numpy().cumsum()


async def main() -> None:
    # The eight chains do not depend on each other, so they run at the same time.
    matrix = GGML.Tensor.new_input("matrix", GGML.DataType.F32, [1024, 1024])
    chains = [matrix + i for i in range(8)]
    for _ in range(100):
        chains = [(chain @ matrix).tanh() for chain in chains]
    background = GGML.ComputePlan(graph=GGML.ComputeGraph.new(chains), priority=GLib.PRIORITY_LOW)

    x = GGML.Tensor.new_input("x", GGML.DataType.F32, [4])
    graph = GGML.ComputeGraph.new([RunningSum().apply([x * 2])])
    urgent = GGML.ComputePlan(graph=graph, priority=GLib.PRIORITY_HIGH)

    work = asyncio.create_task(background.compute_async({"matrix": np.eye(1024)}))
    await asyncio.sleep(0.1)
    (result,) = await urgent.compute_async({"x": [1, 2, 3, 4]})
    print("The urgent run gave", result.tolist())

    work.cancel()
    try:
        await work
    except asyncio.CancelledError:
        print("The background run was still going, and is now cancelled")


asyncio.run(main())
