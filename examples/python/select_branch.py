"""One plan with three branches, of which each run computes one."""

import gi

gi.require_version("GGML", "1.0")
from gi.repository import GGML

mode = GGML.Tensor.new_input("mode", GGML.DataType.I32, [])
x = GGML.Tensor.new_input("x", GGML.DataType.F32, [3])
gain = GGML.Tensor.new_input("gain", GGML.DataType.F32, [])
branches = [
    x.relu().named("branch.relu"),
    (-x).named("branch.negate"),
    (x * gain).named("branch.gain"),
]

plan = GGML.ComputePlan(graph=GGML.ComputeGraph.new([GGML.Tensor.select(mode, branches)]))
plan.observe("branch.*")
plan.connect("node-computed", lambda _plan, node: print("computed", node.get_name()))

# Only the last branch needs a gain.
for inputs in ({"mode": 0}, {"mode": 1}, {"mode": 2, "gain": 10}):
    (result,) = plan.compute({"x": [-1, 2, 3], **inputs})
    print(result.tolist())
