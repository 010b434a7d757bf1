"""What the tests of the back ends share."""

import os
import subprocess
import sys
import textwrap

import pytest
from gi.repository import GGML

LIBRARIES = ["openblas", "onednn"]

PRELUDE = """
import ctypes, os, time
import gi
gi.require_version("GGML", "1.0")
from gi.repository import GGML, GLib

def make_plan(backends, m=64, k=64, n=64, **properties):
    x = GGML.Tensor.new_input("x", GGML.DataType.F32, [m, k])
    graph = GGML.ComputeGraph.new([x @ ones(k, n)])
    return GGML.ComputePlan(graph=graph, backends=backends, **properties)

def ones(*shape):
    one = GGML.Tensor.new_scalar(GGML.DataType.F32, 1)
    return one.broadcast_to(list(shape)).contiguous().evaluate()

def multiply(backend, size=64, **properties):
    plan = make_plan([backend], size, size, size, **properties)
    assert plan.compute({"x": ones(size, size)})[0].to_doubles()[-1] == size
    assert plan.count_computed_nodes(backend) == 1

def is_mapped(name):
    return name in open("/proc/self/maps").read()
"""


def require(backend):
    if backend not in [found.get_name() for found in GGML.Backend.list()]:
        pytest.skip(f"the {backend} back end is not built")
    return backend


def plan_for(outputs, backend, **properties):
    backends = [backend] if backend else []
    return GGML.ComputePlan(graph=GGML.ComputeGraph.new(outputs), backends=backends, **properties)


def step_of(plan, operation):
    (step,) = [step for step in plan.list_steps() if step.get_operation() == operation]
    return step


def run_script(script, *, python=sys.executable, **environment):
    """Runs PRELUDE and `script` in a fresh process, which must succeed."""
    done = subprocess.run(
        [python, "-c", PRELUDE + textwrap.dedent(script)],
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done
