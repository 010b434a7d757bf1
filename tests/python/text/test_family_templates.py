"""The chat templates and vocabularies of the families, as far as llama.cpp's source has them."""

import ctypes

import pytest
from chat_tools import CONVERSATIONS, TOOLS, VARIABLES, render, render_by_transformers
from gi.repository import GGML, GLib

jinja2 = pytest.importorskip("jinja2")
pytest_plugins = ["llama_tools"]

TEMPLATES = [
    "GLM-4.7-Flash",
    "HuggingFaceTB-SmolLM3-3B",
    "LFM2-8B-A1B",
    "LFM2.5-8B-A1B",
    "LFM2.5-Instruct",
    "LFM2.5-VL",
    "LFM3",
    "NVIDIA-Nemotron-3-Nano-30B-A3B-BF16",
    "NVIDIA-Nemotron-Nano-v2",
    "Qwen3-Coder",
    "Qwen3.5-4B",
    "google-gemma-4-31B-it",
    "ibm-granite-granite-3.3-2B-Instruct",
    "ibm-granite-granite-4.0",
    "ibm-granite-granite-4.1",
    "microsoft-Phi-3.5-mini-instruct",
    "mistralai-Ministral-3-14B-Reasoning-2512",
    "muse-glimmer",
    "openai-gpt-oss-120b",
]
THINKING = {"add_generation_prompt": True, "enable_thinking": True, "tools": TOOLS}


def read(llama, name):
    # Midnight may come between two renderings.
    source = (llama.source / "models" / "templates" / f"{name}.jinja").read_text()
    return source.replace("strftime_now(", "''.join(")


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template_renders_as_in_transformers(llama, name):
    source, count = read(llama, name), 0
    for conversation in CONVERSATIONS:
        for variables in [*VARIABLES, THINKING]:
            try:
                expected = render_by_transformers(source, conversation, **variables)
            except (jinja2.TemplateError, TypeError):
                with pytest.raises(GLib.Error):
                    render(source, conversation, **variables)
            else:
                assert render(source, conversation, **variables) == expected
                count += 1
    assert count >= 16


@pytest.mark.parametrize(
    ("vocabulary", "name"),
    [("qwen35", "Qwen3.5-4B"), ("gemma-4", "google-gemma-4-31B-it"), ("qwen2", "Qwen3-Coder")],
)
def test_a_conversation_has_the_ids_of_llama_cpp(llama, vocabulary, name):
    path = llama.source / "models" / f"ggml-vocab-{vocabulary}.gguf"
    template = GGML.ChatTemplate.new(read(llama, name), GGML.Tokenizer.load(path))
    api, room = llama.module, (ctypes.c_int32 * 2048)()
    params = api.llama_model_default_params()
    params.vocab_only = True
    model = api.llama_model_load_from_file(bytes(path), params)

    # The others have a picture, or spell a control token in a message, which stays text here.
    for conversation in (CONVERSATIONS[0], CONVERSATIONS[3], CONVERSATIONS[6]):
        text = template.render(conversation, variables=THINKING).encode()
        words = api.llama_model_get_vocab(model)
        count = api.llama_tokenize(words, text, len(text), room, len(room), False, True)
        assert list(template.encode(conversation, variables=THINKING)) == room[:count]
    api.llama_model_free(model)
