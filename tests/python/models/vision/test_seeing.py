"""Replies to pictures, against transformers."""

import numpy as np
import pytest
from gi.repository import GGML
from model_families import torch, transformers
from vision_families import GEMMA3, IDEFICS, QWEN3, SEEING, Image, Oracle, make_picture

ImageDraw = pytest.importorskip("PIL.ImageDraw")
pytest_plugins = ["vision_families"]

N_TOKENS = 6


def compare(session, oracle, turns, tolerance, count=N_TOKENS, **options):
    """Sends the last of the turns to a session that has had the others."""
    inputs = oracle.prepare_chat(turns, **options)
    tokens, expected = oracle.generate(inputs, count)
    text, pictures = turns[-1]
    reply = session.send(
        text,
        images=pictures,
        max_tokens=count,
        temperature=0,
        n_top_tokens=10,
        log_probabilities=True,
    )

    assert reply.n_prompt_tokens == inputs["input_ids"].shape[1]
    assert list(reply.tokens) == tokens[: len(reply.tokens)] != []
    for top, wanted in zip(reply.top_tokens, expected, strict=False):
        np.testing.assert_allclose(list(top.values()), wanted[list(top)], atol=tolerance, rtol=0)
    return reply


def make_pictures(oracle):
    """Of sizes that the processor keeps, so that only a tile of the whole is rounded."""
    sizes = [(84, 120), (60, 168), (120, 84)]
    if oracle.kind is IDEFICS:
        sizes = [(52, 78), (78, 26), (26, 78)]
    elif oracle.kind is QWEN3:
        sizes = [(48, 64), (72, 16), (16, 40)]
    elif oracle.kind is GEMMA3:
        sizes = [(32, 32)] * 3
    return [make_picture(*size, seed=i) for i, size in enumerate(sizes)]


@pytest.mark.parametrize("converts", [False, True], ids=["folder", "gguf"])
@pytest.mark.parametrize("family", SEEING)
def test_a_conversation(family, converts, seeing, tmp_path):
    """The second turn is far enough on for the windows of Gemma to have gone round their rings."""
    oracle = seeing(family)
    path, pictures = oracle.folder, make_pictures(oracle)
    tolerance = 0.02 if oracle.kind is IDEFICS else 2e-3
    if converts:
        GGML.ModelConverter(path).save(path := tmp_path / "tiny.gguf")

    with GGML.LanguageModel.load(path) as model, GGML.Session(model) as session:
        turns = [("What differs?", pictures[:2])]
        compare(session, oracle, turns, tolerance)

        turns += [("Much. " * 22, []), ("And here?", pictures[2:])]
        answer = GGML.ChatMessage.new("assistant", turns[1][0])
        session.set_messages([session.get_messages()[0], answer])
        compare(session, oracle, turns, tolerance)


@pytest.fixture(scope="module")
def smolvlm(hub_model):
    folder = hub_model("HuggingFaceTB/SmolVLM-256M-Instruct", ["*.json", "model.safetensors"])
    model = transformers.AutoModelForImageTextToText.from_pretrained(folder, dtype=torch.float32)
    return Oracle(folder, IDEFICS, model, transformers.AutoProcessor.from_pretrained(folder))


def draw_sign():
    image = Image.new("RGB", (640, 300), "white")
    ImageDraw.Draw(image).text((90, 60), "OPEN", fill="red", font_size=160)
    return np.array(image)


@pytest.mark.parametrize(
    ("max_tokens", "edge"), [(100, 512), pytest.param(250, 1024, marks=pytest.mark.large)]
)
def test_smolvlm_reads_a_sign(smolvlm, max_tokens, edge):
    turns = [("What is written here?", [draw_sign()])]
    with (
        GGML.LanguageModel.load(smolvlm.folder) as model,
        GGML.Session(model, max_image_tokens=max_tokens) as session,
    ):
        reply = compare(session, smolvlm, turns, 0.05, 10, size={"longest_edge": edge})
    assert "open" in reply.text.lower()
