"""Vision towers and their rows on the GPU, against transformers."""

import pytest
from gi.repository import GGML
from vision_families import compare, make_pictures

pytest_plugins = ["gpu_tools", "vision_families"]
pytestmark = pytest.mark.usefixtures("gpu")


@pytest.mark.parametrize("family", ["qwen3-vl", "gemma3", "gemma4"])
def test_a_reply_to_a_picture(family, seeing):
    oracle = seeing(family)
    loader = GGML.ModelLoader(oracle.folder, backends=["vulkan"], context_length=512)
    with loader.load_language_model() as model, GGML.Session(model) as session:
        turns = [("What?", make_pictures(oracle)[:1])]
        compare(session, oracle, turns, 2e-3, 2)
