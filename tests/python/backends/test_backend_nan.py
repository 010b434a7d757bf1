"""oneDNN hides no NaN, and computes in F32 whatever the environment asks of it."""

import pytest
from backend_tools import require, run_script

COMPARE = """
import numpy as np

def compare(build, x, tolerance=1e-4):
    source = GGML.Tensor.new_input("x", GGML.DataType.F32, x.shape)
    graph = GGML.ComputeGraph.new([build(source)])
    theirs, own = (GGML.ComputePlan(graph=graph, backends=[name]) for name in ("onednn", "cpu"))
    actual, expected = (plan.compute({"x": x})[0].numpy() for plan in (theirs, own))
    assert theirs.count_computed_nodes("onednn") > 0
    np.testing.assert_allclose(actual, expected, tolerance, tolerance)
    return actual

def normal(*shape):
    return np.random.default_rng(0).normal(size=shape).astype("float32")
"""

SPREAD = """
for length in (5, 64, 1001):
    x = normal(6, length)
    x[0, 0], x[1, -1], x[2, 1], x[3], x[4, 2] = np.nan, np.nan, np.inf, -np.inf, -np.inf
    # The product lets the softmax work in place.
    rows = compare(lambda x: (x * 1).softmax(), x)
    assert np.isnan(rows[:4]).all() and np.isfinite(rows[4:]).all()
    assert np.isnan(compare(lambda x: x.layer_norm(), x)[:5]).all()

x, picture = normal(40, 64), normal(1, 16, 12, 12)
x[0, 3] = picture[0, 5, 6, 6] = np.nan
for name in "relu gelu gelu_tanh silu sigmoid tanh".split():
    product = compare(lambda x: getattr(x @ normal(64, 48) + normal(48), name)(), x)
    assert np.isnan(product[0]).all(), name
    filtered = compare(lambda x: getattr(x.conv(normal(16, 16, 3, 3)), name)(), picture)
    assert np.isnan(filtered[0, :, 4:7, 4:7]).all(), name
"""


@pytest.mark.parametrize("isa", ["AVX2", "ALL"])
def test_nan_spreads_as_on_the_cpu(isa):
    require("onednn")
    run_script(COMPARE + SPREAD, ONEDNN_MAX_CPU_ISA=isa)


def test_the_environment_cannot_lower_the_precision():
    require("onednn")
    script = """
compare(lambda x: x @ normal(512, 256), normal(300, 512), 1e-3)
compare(lambda x: x.conv(normal(64, 64, 3, 3)), normal(1, 64, 20, 20), 1e-3)
"""
    done = run_script(COMPARE + script, ONEDNN_DEFAULT_FPMATH_MODE="BF16", ONEDNN_VERBOSE="1")
    # Only some CPUs would act on the mode, but the log names it on all.
    calls = [line for line in done.stdout.splitlines() if ",exec," in line]
    assert calls
    assert [line for line in calls if "fpmath" in line and "bf16" in line] == []
