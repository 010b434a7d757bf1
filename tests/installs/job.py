"""The main job of an installed library: job.py MODEL BACKEND..."""

import asyncio
import sys

import gi
import numpy as np

gi.require_version("GGML", "1.0")
from gi.repository import GGML

path, *backends = sys.argv[1:]

x = GGML.Tensor.new_input("x", GGML.DataType.F32, [1, 2])
graph = GGML.ComputeGraph.new([x @ np.array([[1.0, 2.0], [3.0, 4.0]])])
for backend in backends:
    plan = GGML.ComputePlan(graph=graph, backends=[backend])
    (out,) = asyncio.run(plan.compute_async({"x": np.ones((1, 2))}))
    assert out.tolist() == [[4, 6]]
    assert plan.count_computed_nodes(backend) == 1

with GGML.LanguageModel.load(path) as model:
    assert model.generate("abc", max_tokens=4).text == "defg"
