"""Real language models against transformers and llama.cpp."""

import numpy as np
import pytest
from gi.repository import GGML
from model_families import convert_all, predict, torch, transformers
from tiny_models import get_each_logits, get_logits

pytest_plugins = ["llama_tools"]

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROMPT = "The café on the corner opens at seven, and the first thing I order is"
QUESTION = "What is the capital of France?"


def load_reference(folder):
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    return model.eval(), transformers.AutoTokenizer.from_pretrained(folder)


def assert_greedy(reference, prompt, reply):
    """One pass over the whole text tells what greedy decoding picks at each step."""
    tokens = list(reply.get_tokens())
    picks = predict(reference, prompt + tokens)[len(prompt) - 1 :].argmax(-1).tolist()
    assert reply.props.n_prompt_tokens == len(prompt)
    assert tokens == picks[:-1]
    return picks[-1]


@pytest.fixture(scope="module")
def smol(hub_model):
    return hub_model(SMOL), *load_reference(hub_model(SMOL))


@pytest.fixture(scope="module")
def smol_gguf(llama, smol):
    return convert_all(llama, [smol[0]], "bf16")[0]


def check_completion(path, reference, tokenizer):
    ids = tokenizer.encode(PROMPT)
    with GGML.LanguageModel.load(path) as model:
        actual = get_each_logits(model, ids, len(ids) - 3)
        reply = model.generate(PROMPT, max_tokens=8, temperature=0)
    np.testing.assert_allclose(actual, predict(reference, ids)[-3:], atol=1e-3, rtol=0)
    assert_greedy(reference, ids, reply)
    assert reply.text == tokenizer.decode(list(reply.get_tokens()))


def test_gpt2(hub_model):
    folder = hub_model("openai-community/gpt2")
    check_completion(folder, *load_reference(folder))


def test_smollm2(smol):
    check_completion(*smol)


def test_smollm2_converted_by_llama_cpp(smol, smol_gguf):
    check_completion(smol_gguf, *smol[1:])


def test_chat_with_smollm2(smol):
    folder, reference, tokenizer = smol
    with GGML.Session(GGML.LanguageModel.load(folder)) as session:
        reply = session.send(QUESTION, temperature=0, max_tokens=64)
        again = session.send("And of Italy?", temperature=0, max_tokens=12)

    messages = [{"role": "user", "content": QUESTION}]
    prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True)["input_ids"]
    assert assert_greedy(reference, prompt, reply) == tokenizer.eos_token_id
    assert reply.finish_reason == GGML.FinishReason.END_TOKEN
    assert "Rome" in again.text
    assert again.props.n_reused_tokens == len(prompt) + len(reply.get_tokens())


def test_smollm2_quantized_by_llama_cpp(llama, smol, smol_gguf):
    path = smol_gguf.with_suffix(".q4_k_m.gguf")
    if not path.exists():
        llama.quantize_file(smol_gguf, path.with_suffix(".part"), "Q4_K_M").rename(path)
    ids = smol[2].encode(PROMPT)
    exact, theirs = predict(smol[1], ids), llama.logits(path, ids)

    def distance(a, b):
        return (a - b).std(axis=-1).mean()

    with GGML.LanguageModel.load(path) as model, GGML.Session(model) as session:
        ours = get_each_logits(model, ids)
        batched = get_logits(model, ids)
        assert "Paris" in session.send(QUESTION, temperature=0, max_tokens=12).text
    assert distance(ours, theirs) < 0.5 * distance(theirs, exact)
    assert distance(ours, exact) < 1.1 * distance(theirs, exact)
    assert distance(batched, ours[-1]) < 0.1 * batched.std()
