"""Rings and recurrent state stay right when a session goes back, and little is read again."""

import numpy as np
import pytest
from common_tools import fails, relative_error
from gi.repository import GGML, Gio
from model_families import make_model, predict, save
from tiny_models import get_each_logits, random_tokens

LENGTH = 500


@pytest.fixture(
    scope="module",
    params=["gemma3-options", "gemma4", "lfm2", "qwen35", "lfm3", "gpt-oss", "nemotron-moe"],
)
def pair(request, tmp_path_factory):
    """Our model, and that of transformers."""
    oracle = make_model(request.param)
    return GGML.LanguageModel.load(save(oracle, tmp_path_factory.mktemp("model"))), oracle


def check(session, oracle, tokens):
    expected = predict(oracle, tokens)[-1]
    np.testing.assert_allclose(session.evaluate(tokens).numpy(), expected, atol=1e-3, rtol=0)


def test_random_edits(pair):
    model, oracle = pair
    rng, session, tokens = np.random.default_rng(0), GGML.Session(model), []
    for _ in range(25):
        kept = max(len(tokens) - int(rng.choice([0, 0, 0, 1, 10, 60, 300, LENGTH])), 0)
        added = rng.integers(0, 256, rng.choice([1, 1, 20, 70, 290])).tolist()
        tokens = (tokens[:kept] + added)[:LENGTH]
        check(session, oracle, tokens)


def test_a_step_that_is_stopped_halfway_counts_for_nothing(pair):
    model, oracle = pair
    session, tokens = GGML.Session(model), list(random_tokens(330))
    session.evaluate(tokens[:320])

    stop, plan = Gio.Cancellable(), session.prepare_plan(1)
    plan.observe("logits")
    handler = plan.connect("node-computed", lambda *_: stop.cancel())
    with fails(Gio.IOErrorEnum.CANCELLED):
        session.evaluate([*tokens[:320], 7], cancellable=stop)
    plan.disconnect(handler)

    assert session.props.n_cached_tokens == 320
    check(session, oracle, tokens)


def test_going_back_reads_only_the_turn_again(pair):
    model, _ = pair
    session = GGML.Session(model)

    def count_read(text, max_tokens=1):
        reply = session.generate(text, max_tokens=max_tokens, seed=0, allow_repetition=True)
        return reply.props.n_prompt_tokens - reply.props.n_reused_tokens

    first, second = "a" * 90 + "<think>", "a" * 90 + "b" * 50
    assert count_read(first) > 90
    count_read(first + "c" * 380)
    # The template strips the thinking; the same is sent again; an old turn is edited.
    assert count_read(second) <= 50 + 16
    assert count_read(second) <= 16
    count_read(second + "d" * 330)
    assert count_read(second + "e") <= 1 + 16


def test_a_window_bounds_the_memory(tmp_path):
    def estimate(length):
        return GGML.ModelLoader(tmp_path, context_length=length).estimate_memory()

    oracle = make_model("mistral")
    oracle.config.max_position_embeddings = 100_000
    save(oracle, tmp_path)
    assert estimate(100_000) == estimate(1000)
    assert GGML.LanguageModel.load(tmp_path).props.context_length == 32768


@pytest.mark.parametrize("family", ["qwen3", "gemma3-options", "glm"])
def test_a_cache_of_q8_0(family, tmp_path):
    oracle, tokens = make_model(family), random_tokens(300)
    loader = GGML.ModelLoader(save(oracle, tmp_path), cache_type=GGML.DataType.Q8_0)
    actual = get_each_logits(loader.load_language_model(), tokens, 280)
    assert 1e-4 < relative_error(actual, predict(oracle, tokens)[280:]) < 0.03


def test_heads_that_do_not_fill_its_blocks(tmp_path):
    loader = GGML.ModelLoader(save(make_model("mistral"), tmp_path), cache_type=GGML.DataType.Q8_0)
    with fails(GGML.Error.INVALID_ARGUMENT, "heads of 16 elements .* “cache-type” Q8_0"):
        loader.load_language_model()
