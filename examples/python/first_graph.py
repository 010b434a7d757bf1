"""Tensors, a graph, a plan, a run, and a mistake that costs only an exception."""

import gi
import numpy as np

gi.require_version("GGML", "1.0")
from gi.repository import GGML, GLib

x = GGML.Tensor.new_input("x", GGML.DataType.F32, [2, 3])
w = GGML.Tensor.from_numpy(np.array([[1.0, 0, -1], [0.5, 0.5, 0.5]]))
y = (x @ w.T + 1).relu()

plan = GGML.ComputePlan(graph=GGML.ComputeGraph.new([y]))
(result,) = plan.compute({"x": np.array([[1.0, 2, 3], [6, 5, 4]])})
print("relu(x @ w.T + 1) =", result.tolist())

try:
    x @ w
except GLib.Error as error:
    print("x @ w fails:", error.message)
