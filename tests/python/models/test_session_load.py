"""Many sessions at once, and a cache that cannot hold what the model gives it."""

import asyncio
import os
import threading
from pathlib import Path

import numpy as np
import pytest
from common_tools import fails
from gi.repository import GGML, Gio
from tiny_models import VOCABULARY_SIZE, edit_json, safetensors_numpy, write_llama


def count_threads():
    return len(os.listdir("/proc/self/task"))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """It never ends a reply, and each token is a letter."""
    folder = write_llama(tmp_path_factory.mktemp("llama"))
    others = [token for token in range(VOCABULARY_SIZE) if not ord("a") <= token <= ord("z")]
    edit_json(folder / "generation_config.json", suppress_tokens=others)
    return GGML.ModelLoader(folder, context_length=131072).load_language_model()


def test_a_reply_stopped_from_another_thread_has_exactly_the_chunks(model):
    async def talk(count):
        session, cancellable, chunks = GGML.Session(model), Gio.Cancellable(), []
        stopper = threading.Thread(target=cancellable.cancel)
        session.connect("chunk", lambda _, text: chunks.append(text))
        session.connect("chunk", lambda *_: len(chunks) == count and stopper.start())
        with fails(Gio.IOErrorEnum.CANCELLED):
            await session.send_async("Hi", cancellable=cancellable)
        stopper.join()
        assert session.dup_last_reply().text == "".join(chunks)
        assert session.get_messages()[1].get_content() == "".join(chunks)

    for count in range(1, 30):
        asyncio.run(talk(count))


def test_many_sessions_take_turns_on_few_threads(model):
    expected = model.generate("Hi", max_tokens=50, seed=1).text
    n_threads, n_bytes = count_threads(), GGML.get_allocated_bytes()
    sessions = [GGML.Session(model) for _ in range(200)]
    cancellables = [Gio.Cancellable() for _ in sessions]

    async def talk():
        speaking = [asyncio.Event() for _ in sessions]
        tasks = []
        for session, cancellable, event in zip(sessions, cancellables, speaking, strict=True):
            session.connect("chunk", lambda *_, event=event: event.set())
            call = session.generate_async("Hi", cancellable=cancellable, seed=1)
            tasks.append(asyncio.create_task(call))
        for event in speaking:
            await event.wait()
        assert count_threads() <= n_threads + min(4 * os.cpu_count() + 4, 100)

        cancellables[100].cancel()
        with fails(Gio.IOErrorEnum.CANCELLED):
            await tasks[100]
        assert sum(task.done() for task in tasks) == 1

        for cancellable in cancellables:
            cancellable.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    asyncio.run(talk())
    for session in sessions:
        assert expected.startswith(session.dup_last_reply().text[:50])
        session.release()
    assert GGML.get_allocated_bytes() <= n_bytes + (1 << 20)


@pytest.mark.parametrize("weight_type", [GGML.DataType.F32, GGML.DataType.Q8_0])
@pytest.mark.parametrize("projection", ["k_proj", "v_proj"])
def test_an_overflow_of_the_f16_cache_names_the_remedy(tmp_path, weight_type, projection):
    path = write_llama(tmp_path) / "model.safetensors"
    weights = safetensors_numpy.load_file(path)
    weights[f"model.layers.0.self_attn.{projection}.weight"][:2] *= 3e5
    safetensors_numpy.save_file(weights, path)

    def evaluate(cache_type):
        loader = GGML.ModelLoader(tmp_path, weight_type=weight_type, cache_type=cache_type)
        return GGML.Session(loader.load_language_model()).evaluate(b"Hello").numpy()

    with fails(GGML.Error.LIMIT, "cache-type"):
        evaluate(GGML.DataType.F16)
    assert np.isfinite(evaluate(GGML.DataType.BF16)).all()


def test_a_prompt_whose_cache_cannot_fit_fails_before_it_is_read(tmp_path):
    """Each token takes half a megabyte of cache."""
    path = write_llama(tmp_path) / "model.safetensors"
    weights = safetensors_numpy.load_file(path)
    for name in weights:
        if "self_attn" in name:
            weights[name] = np.zeros((64, 32768) if "o_proj" in name else (32768, 64), np.float16)
    safetensors_numpy.save_file(weights, path)
    heads = {"head_dim": 256, "num_attention_heads": 128, "num_key_value_heads": 128}
    edit_json(tmp_path / "config.json", max_position_embeddings=1 << 24, **heads)

    sizes = dict(line.split()[:2] for line in Path("/proc/meminfo").read_text().splitlines())
    n_tokens = (int(sizes["MemTotal:"]) + int(sizes["SwapTotal:"])) // 256
    session = GGML.Session(GGML.LanguageModel.load(tmp_path), context_length=n_tokens)
    session.evaluate(b"Hi")
    with fails(GGML.Error.NO_MEMORY, r"KV cache.*\d.*\d"):
        session.evaluate(bytes(n_tokens))
    assert session.props.n_cached_tokens == 2
    assert np.isfinite(session.evaluate(b"Hi!").numpy()).all()
