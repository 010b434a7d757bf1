"""Watches one node, and then has a tracer find where a NaN comes from."""

import gi

gi.require_version("GGML", "1.0")
from gi.repository import GGML, GLib

x = GGML.Tensor.new_input("x", GGML.DataType.F32, [4])
shifted = (x - 1).named("shifted")
y = (shifted.sqrt().named("root") * 2).named("scaled")
plan = GGML.ComputePlan(graph=GGML.ComputeGraph.new([y]))

plan.observe("root")
handler = plan.connect("node-computed", lambda _plan, node: print("observed", node.tolist()))
plan.compute({"x": [1, 2, 5, 10]})
plan.disconnect(handler)

with GGML.Tracer(plan, stop_on_non_finite=True) as tracer:
    try:
        plan.compute({"x": [1, 0, 5, 10]})
    except GLib.Error as error:
        print(error.message)
    print(tracer)
