"""Whole models on the GPU against the CPU, which other tests compare with transformers."""

import re
import threading

import numpy as np
import pytest
from common_tools import plan_of
from gi.repository import GGML, Gio, GLib
from model_families import FAMILIES, make_model, save
from tiny_models import get_each_logits, get_logits, random_tokens, write_bert, write_llama

pytest_plugins = ["gpu_tools"]
pytestmark = pytest.mark.usefixtures("gpu")

TOKENS = random_tokens(40)
DENSE_FAMILIES = {"gemma3", "gpt2", "llama", "mistral", "phi2", "phi3", "qwen2", "qwen3", "granite"}


def load(folder, backend, **settings):
    settings = {"context_length": 512, "backends": [backend]} | settings
    return GGML.ModelLoader(folder, **settings).load_language_model()


def assert_all_on_gpu(plan):
    steps = [step.props for step in plan.list_steps()]
    # Ministral 3 divides its positions, as integers, before they are uploaded.
    steps = steps[steps[0].operation == "floor_divide" :]
    assert {step.backend for step in steps} == {"vulkan"}, plan.explain()


def count_dispatches(model):
    return int(re.search(r"dispatches: (\d+)", GGML.Session(model).prepare_plan(1).explain())[1])


@pytest.mark.parametrize("family", FAMILIES)
def test_family(family, tmp_path):
    reference = make_model(family)
    save(reference, tmp_path)
    on_gpu = load(tmp_path, "vulkan")
    expected = get_each_logits(load(tmp_path, "cpu"), TOKENS, 36)
    np.testing.assert_allclose(get_each_logits(on_gpu, TOKENS, 36), expected, atol=2e-4)
    for n_tokens in (37, 1):
        assert_all_on_gpu(GGML.Session(on_gpu).prepare_plan(n_tokens))
    if family in DENSE_FAMILIES:
        assert count_dispatches(on_gpu) <= 12 * reference.config.num_hidden_layers + 6


@pytest.mark.parametrize(("cache", "tolerance"), [("F16", 2e-3), ("Q8_0", 0.1)])
def test_narrow_caches_over_several_batches(cache, tolerance, tmp_path):
    save(make_model("qwen3"), tmp_path)
    tokens, settings = random_tokens(300), {"cache_type": getattr(GGML.DataType, cache)}
    on_gpu, on_cpu = (load(tmp_path, name, **settings) for name in ("vulkan", "cpu"))
    logits = [get_each_logits(model, tokens, 297) for model in (on_gpu, on_cpu)]
    np.testing.assert_allclose(*logits, atol=tolerance)
    assert_all_on_gpu(GGML.Session(on_gpu).prepare_plan(1))


def test_embeddings(tmp_path):
    write_bert(tmp_path)
    texts = ["a", "a longer text, which the first is padded to"]
    on_gpu, on_cpu = (
        GGML.ModelLoader(tmp_path, backends=[name]).load_embedding_model()
        for name in ("vulkan", "cpu")
    )
    np.testing.assert_allclose(on_gpu.embed(texts).numpy(), on_cpu.embed(texts).numpy(), atol=1e-4)
    assert_all_on_gpu(on_gpu.prepare_plan(texts[1]))


def test_smollm2_gives_the_same_greedy_tokens(hub_model):
    folder, replies = hub_model("HuggingFaceTB/SmolLM2-135M-Instruct"), []
    for backend in ("cpu", "vulkan"):
        with load(folder, backend) as model, GGML.Session(model) as session:
            replies.append(model.generate("The capital of", temperature=0, max_tokens=8))
            if backend == "vulkan":
                assert_all_on_gpu(session.prepare_plan(1))
                assert count_dispatches(model) <= 12 * 30 + 16  # the logits take several
    assert len(replies[0].get_tokens()) == 8
    assert replies[1].get_tokens() == replies[0].get_tokens()


def call_and_cancel(call, delay):
    """The result, or None if the cancel came first."""
    cancellable = Gio.Cancellable()
    timer = threading.Timer(delay, cancellable.cancel)
    timer.start()
    try:
        return call(cancellable)
    except GLib.Error as error:
        assert error.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED), error
        return None
    finally:
        timer.cancel()


def random_delays(count):
    return 10 ** np.random.default_rng(0).uniform(-4, -0.7, count)


def test_one_large_product_is_many_submissions(switches):
    """The first cancels meet the upload, the compiler and the recording."""
    switches("discrete")
    x, weights = np.random.default_rng(0).integers(-3, 4, (2, 512, 512)).astype("f4")
    plan = plan_of(
        GGML.Tensor.new_input("x", GGML.DataType.F32, x.shape) @ weights.T.copy(),
        backends=["vulkan"],
    )
    for delay in [*random_delays(12), 600]:
        results = call_and_cancel(lambda stop: plan.compute({"x": x}, cancellable=stop), delay)
        assert results is None or (results[0].numpy() == x @ weights.T).all()
    assert results is not None
    if "llvmpipe" in plan.explain():
        assert int(re.search(r"submissions: (\d+)", plan.explain())[1]) >= 4


def test_a_session_survives_cancels_at_random_moments(tmp_path):
    folder, tokens = write_llama(tmp_path), random_tokens(200)
    on_cpu = load(folder, "cpu")
    with GGML.Session(load(folder, "vulkan")) as session:
        for i, delay in enumerate([*random_delays(24), 600]):
            part = tokens[: 8 * i + 1 + i % 2]
            logits = call_and_cancel(
                lambda stop, p=part: session.evaluate(p, cancellable=stop), delay
            )
            if logits is not None:
                np.testing.assert_allclose(logits.numpy(), get_logits(on_cpu, part), atol=2e-4)
        assert logits is not None
        assert_all_on_gpu(session.prepare_plan(1))
