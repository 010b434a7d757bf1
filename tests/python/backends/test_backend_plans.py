"""Plans on each back end: choice, explanations, fusion, packing, select, observers, cancels."""

import asyncio
import gc
import importlib
import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from backend_tools import LIBRARIES, plan_for, require, run_script, step_of
from gi.repository import GGML, Gio, GLib
from layouts import Inputs, normal, placeholder

TESTS = Path(__file__).parents[1]
F32, I32 = GGML.DataType.F32, GGML.DataType.I32


@pytest.fixture(params=["cpu", *LIBRARIES])
def backend(request):
    return require(request.param)


@pytest.fixture
def rng():
    return np.random.default_rng(5)


def constant(rng, *shape):
    return GGML.Tensor.from_numpy(normal(rng, shape) / 8)


def test_each_back_end_tells_its_version_and_features(backend):
    (found,) = [each for each in GGML.Backend.list() if each.get_name() == backend]
    assert re.match(r"\d+\.\d+\.\d+", found.get_version())
    assert found.get_features()


def test_an_unknown_name_lists_the_available_ones():
    names = ", ".join(each.get_name() for each in GGML.Backend.list())
    with pytest.raises(GLib.Error, match=f"“cuda”.*Available: {names}"):
        plan_for([placeholder([2]).relu()], "cuda").prepare()


@pytest.mark.parametrize("order", [LIBRARIES, LIBRARIES[::-1]], ids=str)
def test_one_plan_spreads_over_the_listed_back_ends(rng, order):
    y = (placeholder([2, 2]) @ constant(rng, 2, 2)).softmax(-1).exp()
    plan = GGML.ComputePlan(graph=GGML.ComputeGraph.new([y]), backends=[*map(require, order)])
    plan.compute({"x": normal(rng, (2, 2))})

    chosen = [step_of(plan, name).get_backend() for name in ("matmul", "softmax", "exp")]
    assert chosen == [order[0], "onednn", "cpu"]
    assert f"{order[1]} would take" in step_of(plan, "matmul").get_reason()


def test_explain_says_why_a_library_never_ran(rng):
    plan = plan_for([(placeholder([4, 64]) @ constant(rng, 64, 64)).named("scores")], None)
    plan.prepare()
    (line,) = [line for line in plan.explain().splitlines() if "matmul" in line]
    assert "scores" in line
    assert step_of(plan, "matmul").get_reason() in line
    for name in LIBRARIES:
        assert re.search(f"cheapest, .*{require(name)} would take \\d+ .s", line)


def test_the_debug_variable_prints_the_explanation(backend):
    script = f"plan = make_plan(['{backend}']); plan.prepare(); print(plan.explain())"
    done = run_script(script, GGML_GOBJECT_DEBUG="plan")
    (line,) = [line for line in done.stdout.splitlines() if "matmul" in line]
    assert backend in line
    assert line in done.stderr
    assert run_script(script).stderr == ""


def linear_block(rng, x):
    return (x @ constant(rng, 300, 300) + constant(rng, 300)).gelu() + x


def norm_block(rng, x):
    return x.layer_norm(None, None, 1e-5) * constant(rng, 300) + constant(rng, 300)


def gated_block(rng, x):
    return (x @ constant(rng, 300, 520)).silu() * (x @ constant(rng, 300, 520))


@pytest.mark.parametrize(
    ("build", "groups"),
    [
        (linear_block, [["matmul", "add", "gelu", "add"]]),
        (norm_block, [["layer_norm", "multiply", "add"]]),
        (gated_block, [["matmul"], ["matmul", "silu", "multiply"]]),
    ],
)
def test_fusion(backend, rng, build, groups):
    inputs = Inputs()
    y = build(rng, inputs.dense(normal(rng, (70, 300))))
    fused, unfused = (plan_for([y], backend, fusion=fusion) for fusion in (True, False))
    actual, expected = (plan.compute(inputs)[0].numpy() for plan in (fused, unfused))

    def list_groups(plan):
        return [step.get_node_operations() for step in plan.list_steps() if not step.get_added()]

    assert sorted(list_groups(fused)) == groups
    assert [len(group) for group in list_groups(unfused)] == [1] * sum(map(len, groups))
    if backend == "onednn" and build is not norm_block:
        # Its post-ops have their own approximations.
        np.testing.assert_allclose(actual, expected, 1e-5, 1e-5)
    else:
        assert actual.tobytes() == expected.tobytes()


@pytest.mark.parametrize("name", ["cpu", "onednn"])
@pytest.mark.parametrize("dtype", ["f4", "f2"])
def test_plans_share_packed_weights(rng, name, dtype):
    values = normal(rng, (1024, 1024), dtype)
    weights = GGML.Tensor.from_numpy(values)
    first, second = (plan_for([placeholder([m, 1024]) @ weights.T], require(name)) for m in (32, 1))

    gc.collect()
    before = GGML.get_allocated_bytes()
    first.prepare()
    packed = step_of(first, "matmul").get_packed_size()
    between = GGML.get_allocated_bytes()
    second.prepare()
    assert values.nbytes <= packed <= between - before
    assert GGML.get_allocated_bytes() - between < packed / 4
    assert step_of(second, "matmul").get_packing() in second.explain()

    first.release()
    x = normal(rng, (1, 1024))
    np.testing.assert_allclose(second.compute({"x": x})[0].numpy(), x @ values.T, atol=1e-3)
    np.testing.assert_array_equal(weights.numpy(), values)


def test_select_runs_one_branch(backend, rng):
    x, weights = normal(rng, (9, 40)), [normal(rng, (40, 30)) for _ in range(3)]
    source = placeholder([9, 40])
    branches = [(source @ w).named(f"branch{i}") for i, w in enumerate(weights)]
    plan = plan_for([GGML.Tensor.select(GGML.Tensor.new_input("i", I32, []), branches)], backend)

    for i, w in enumerate(weights):
        np.testing.assert_allclose(plan.compute({"x": x, "i": i})[0].numpy(), x @ w, atol=1e-4)
        ran = [s for s in plan.list_steps() if s.get_ran() and s.get_operation() == "matmul"]
        assert [(s.get_node_names(), s.get_backend()) for s in ran] == [([f"branch{i}"], backend)]


def test_an_observer_sees_what_a_post_op_would_hide(backend, rng):
    x, w, bias = normal(rng, (9, 40)), normal(rng, (40, 30)), normal(rng, 30)
    plan = plan_for([((placeholder([9, 40]) @ w).named("raw") + bias).relu()], backend)
    seen = []
    plan.connect("node-computed", lambda _, tensor: seen.append(tensor.numpy()))
    plan.prepare()
    plan.observe("raw")

    (y,) = plan.compute({"x": x})
    np.testing.assert_allclose(seen, [x @ w], atol=1e-4)
    np.testing.assert_allclose(y.numpy(), np.maximum(x @ w + bias, 0), atol=1e-4)
    assert step_of(plan, "matmul").get_backend() == backend


def test_a_cancel_ends_a_product_that_would_take_hours(backend):
    one = GGML.Tensor.new_input("x", F32, [])
    y = one.broadcast_to([512, 1 << 30]) @ one.broadcast_to([1 << 30, 512])
    plan, cancellable = plan_for([y], backend), Gio.Cancellable()
    plan.prepare()
    assert step_of(plan, "matmul").get_backend() == backend

    threading.Timer(0.05, cancellable.cancel).start()
    with pytest.raises(GLib.Error) as caught:
        plan.compute({"x": np.float32(1)}, cancellable)
    assert caught.value.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED)


def test_many_threads_at_once(backend, rng):
    x, weights = normal(rng, (200, 2, 300)), normal(rng, (200, 300, 40))
    y = placeholder(x.shape) @ weights

    def compute(n_threads):
        with plan_for([y], backend, n_threads=n_threads) as plan:
            return {plan.compute({"x": x})[0].numpy().tobytes() for _ in range(3)}

    with ThreadPoolExecutor(4) as pool:
        (result,) = set().union(*pool.map(compute, [1, 2, 3, 16]))
    np.testing.assert_allclose(np.frombuffer(result, "f4"), (x @ weights).ravel(), atol=1e-3)


def test_gpt2_gives_the_same_greedy_tokens(backend, hub_model, monkeypatch):
    reference = json.loads((TESTS / "support/references/gpt2.json").read_text())
    folder, case = hub_model(reference["model"]), reference["short"]
    monkeypatch.syspath_prepend(TESTS.parents[1] / "examples/python")
    model = importlib.import_module("gpt2").GPT2(folder, GGML.WeightFile.load(folder))
    model.plans = {
        n_tokens: GGML.ComputePlan(graph=plan.props.graph, backends=[backend])
        for n_tokens, plan in model.plans.items()
    }

    async def generate():
        return [token async for token in model.generate(case["ids"], 16)]

    assert asyncio.run(generate()) == case["tokens"][:16]
    for plan in model.plans.values():
        products = [step for step in plan.list_steps() if step.get_operation() == "matmul"]
        assert [(s.get_backend(), s.get_ran()) for s in products] == [(backend, True)] * 49
        plan.release()
