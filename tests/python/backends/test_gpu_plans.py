"""Plans and models on a GPU: what crosses over, and what works as it does on the CPU."""

import asyncio
import re
import shutil
import subprocess
from pathlib import Path

import cli_tools
import numpy as np
import pytest
from common_tools import fails, plan_of
from gi.repository import GGML
from tiny_models import edit_json, get_logits, random_tokens, write_llama

pytest_plugins = ["gpu_tools"]
pytestmark = pytest.mark.usefixtures("gpu")

F32, I32 = GGML.DataType.F32, GGML.DataType.I32
ON_GPU = {"backends": ["vulkan"]}
RANDOM = np.random.default_rng(0)
X, W = (RANDOM.integers(-4, 5, (32, 32)).astype(np.float32) for _ in range(2))


class Reverse(GGML.Operator):
    def do_compute(self, inputs, cancellable):
        return inputs[0].numpy()[::-1].copy()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_llama(tmp_path_factory.mktemp("llama"))


@pytest.fixture
def x():
    return GGML.Tensor.new_input("x", F32, X.shape)


def list_transfers(plan):
    steps = [step.props for step in plan.list_steps()]
    return [
        (step.operation, *step.node_names, step.reason)
        for step in steps
        if step.operation in ("upload", "download")
    ]


def test_devices_are_listed():
    backends = {backend.props.name: backend for backend in GGML.Backend.list()}
    device = backends["vulkan"].list_devices()[0]
    assert backends["cpu"].list_devices() == []
    assert device.props.memory_size == device.get_memory_size() >= 1 << 26
    assert (device.props.kind == GGML.DeviceKind.SOFTWARE) == ("llvmpipe" in device.props.name)
    assert device.props.name[:8] in repr(backends["vulkan"])


def test_only_when_named(x):
    plan = plan_of(x @ W)
    assert "vulkan" not in plan.explain()
    plan.props.backends = ["vulkan"]
    np.testing.assert_array_equal(plan.compute({"x": X})[0].numpy(), X @ W)
    assert plan.count_computed_nodes("vulkan") == 1
    assert list_transfers(plan)[0] == ("upload", "x", "it is an input")


@pytest.mark.parametrize("is_async", [False, True])
def test_custom_operator(x, is_async):
    y = Reverse(name="reverse").apply([(x @ W).named("first")]).named("custom") @ W
    plan = plan_of(y.named("y"), **ON_GPU)

    async def compute():
        return await plan.compute_async({"x": X})

    (result,) = asyncio.run(compute()) if is_async else plan.compute({"x": X})
    np.testing.assert_array_equal(result.numpy(), (X @ W)[::-1] @ W)
    assert plan.count_computed_nodes("vulkan") > 0
    assert any(cause.startswith("reverse runs on the CPU") for *_, cause in list_transfers(plan))


def test_select(x):
    other = GGML.Tensor.new_input("other", F32, X.shape)
    index = GGML.Tensor.new_input("i", I32, [])
    plan = plan_of(GGML.Tensor.select(index, [x @ W, (other @ W).relu()]), **ON_GPU)

    for inputs, expected, n_nodes in [
        ({"i": 0, "x": X}, X @ W, 2),
        ({"i": 1, "other": -X}, (-X @ W).clip(0), 3),
        ({"i": 0, "x": 2 * X}, 2 * X @ W, 2),
    ]:
        np.testing.assert_array_equal(plan.compute(inputs)[0].numpy(), expected)
        assert plan.count_computed_nodes("vulkan") == n_nodes


def test_observer_and_tracer(x):
    first = (x @ W).named("first")
    plan = plan_of((first.T.named("turned").relu() @ W).named("y"), **ON_GPU)
    with GGML.Tracer(plan, keep="*") as tracer:
        plan.compute({"x": X})
        np.testing.assert_array_equal(tracer["turned"].value.numpy(), (X @ W).T)
        np.testing.assert_array_equal(tracer["y"].value.numpy(), (X @ W).T.clip(0) @ W)
        assert plan.count_computed_nodes("vulkan") == 3

    plan.observe("first")
    plan.connect("node-computed", lambda *_: plan.stop())
    with fails(GGML.Error.STOPPED):
        plan.compute({"x": X})
    assert plan.count_computed_nodes("vulkan") == 1


def test_profile(x):
    plan = plan_of((x @ W).softmax(-1), profiling=True, **ON_GPU)
    (profiled,) = plan.compute({"x": X})
    entries = {entry.name: entry.nanoseconds for entry in GGML.Profile.collect(plan).operations}
    assert entries.keys() == {"upload", "matmul", "softmax", "download"}
    assert min(entries.values()) > 0

    plan.props.profiling = False
    np.testing.assert_array_equal(plan.compute({"x": X})[0].numpy(), profiled.numpy())


def test_state_is_shared_with_the_cpu(x):
    state = GGML.Tensor.new_state(F32, X.shape)
    written = state.write(state + x)
    gpu, cpu = plan_of(written, **ON_GPU), plan_of(written)

    for count, plan in enumerate([gpu, gpu, cpu, gpu, cpu, cpu, gpu], 1):
        np.testing.assert_array_equal(plan.compute({"x": X})[0].numpy(), count * X)
    assert gpu.count_computed_nodes("vulkan") == 2
    gpu.release()
    np.testing.assert_array_equal(state.numpy(), 7 * X)


def test_weights_are_uploaded_once(x):
    w = GGML.Tensor.from_numpy(np.ones((8192, 32), np.float32))
    plans = [plan_of((x[:n] @ w.T).sum(), **ON_GPU) for n in (1, 2)]
    sizes = [GGML.get_allocated_bytes()]
    for plan in plans:
        plan.prepare()
        sizes.append(GGML.get_allocated_bytes())
    assert (np.diff(sizes) // w.get_byte_size()).tolist() == [1, 0]


def count_dispatches(plan):
    return int(re.search(r"dispatches: (\d+)", plan.explain())[1])


def test_decoding_step(folder, tmp_path, switches):
    shorter = shutil.copytree(folder, tmp_path / "shorter")
    drop_last_layer(shorter)
    counts = []
    for path in (shorter, folder):
        model = GGML.ModelLoader(path, **ON_GPU).load_language_model()
        session = GGML.Session(model)
        plan = session.prepare_plan(1)
        counts.append(count_dispatches(plan))

    assert 0 < counts[1] - counts[0] <= 12
    assert {step.props.backend for step in plan.list_steps()} == {"vulkan"}
    *uploads, download = list_transfers(plan)
    assert {(kind, cause) for kind, _, cause in uploads} == {("upload", "it is an input")}
    assert download == ("download", "logits", "it is an output")

    # Recording allocates too, so a step that did either would fail.
    tokens = random_tokens(8)
    session.evaluate(tokens[:1])
    switches("fail=1")
    logits = [session.evaluate(tokens[:end]).numpy() for end in range(2, 9)]
    expected = get_logits(GGML.LanguageModel.load(folder), tokens)
    np.testing.assert_allclose(logits[-1], expected, atol=1e-3)
    assert plan.count_computed_nodes("cpu") == 0 < plan.count_computed_nodes("vulkan")


def test_session_is_copied_and_saved(folder, tmp_path):
    tokens, on_cpu = random_tokens(3), GGML.LanguageModel.load(folder)
    model = GGML.ModelLoader(folder, context_length=64, **ON_GPU).load_language_model()
    session = GGML.Session(model)
    for end in (1, 2):
        session.evaluate(tokens[:end])
    session.save(tmp_path / "session")

    for each in (session.copy(), GGML.Session.load(model, tmp_path / "session"), session):
        assert each.props.n_cached_tokens == 2
        np.testing.assert_allclose(
            each.evaluate(tokens).numpy(), get_logits(on_cpu, tokens), atol=1e-3
        )


def drop_last_layer(folder):
    safetensors = pytest.importorskip("safetensors.numpy")
    weights = safetensors.load_file(folder / "model.safetensors")
    kept = {name: value.copy() for name, value in weights.items() if "layers.1." not in name}
    safetensors.save_file(kept, folder / "model.safetensors")
    edit_json(folder / "config.json", num_hidden_layers=1)


def test_as_many_layers_as_fit(folder, switches):
    """A layer's cache takes 8 MiB, and all else little."""
    tokens = random_tokens(20)
    expected = get_logits(GGML.LanguageModel.load(folder), tokens)

    for budget, n_layers in [(4, 0), (14, 1), (28, 2)]:
        switches(f"budget={budget << 20}")
        with (
            GGML.ModelLoader(folder, context_length=32768, **ON_GPU).load_language_model() as model,
            GGML.Session(model) as session,
        ):
            session.evaluate(tokens[:-1])
            np.testing.assert_allclose(session.evaluate(tokens).numpy(), expected, atol=1e-3)
            for n_tokens in (1, 19):
                with session.prepare_plan(n_tokens) as plan:
                    steps = [s.props for s in plan.list_steps() if s.props.operation == "attention"]
                assert [s.backend for s in steps] == ["cpu"] * (2 - n_layers) + [
                    "vulkan"
                ] * n_layers
                assert ("the device's memory" in steps[0].reason) == (n_layers < 2)


@pytest.mark.parametrize(("budget", "length"), [(4, 4096), (14, 8192), (40, 32768)])
def test_the_default_context_leaves_room_for_all_layers(folder, switches, budget, length):
    """A token takes 512 bytes of cache."""
    switches(f"budget={budget << 20}")
    with (
        GGML.ModelLoader(folder, **ON_GPU).load_language_model() as model,
        GGML.Session(model) as session,
    ):
        assert model.props.context_length == length
        assert session.prepare_plan(1).count_computed_nodes("cpu") == 0


def test_command(tmp_path):
    net = pytest.importorskip("onnx_tools").Net(x=list(X.shape))
    path = net.save(tmp_path / "net.onnx", net.op("MatMul", "x", net.constant(W)))
    steps = cli_tools.run_json("explain", path, "--backend", "vulkan")["steps"]
    assert [(step["backend"], step["operation"]) for step in steps] == [
        ("vulkan", operation) for operation in ("upload", "matmul", "download")
    ]


@pytest.mark.skipif(not shutil.which("gjs"), reason="gjs is not installed")
def test_from_gjs():
    script = Path(__file__).parents[2] / "gjs/gpu.js"
    done = subprocess.run(["gjs", "-m", script], capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    assert "\nok 2 " in done.stdout
