"""Replies to pictures, against transformers."""

import numpy as np
import pytest
from gi.repository import GGML
from model_families import torch, transformers
from vision_families import IDEFICS, SEEING, Image, Oracle, compare, make_pictures

ImageDraw = pytest.importorskip("PIL.ImageDraw")
pytest_plugins = ["vision_families"]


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
