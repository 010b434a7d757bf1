"""Past each limit, a process capped at 1 GB gets an error that names it, and goes on."""

import pytest
from common_tools import fails
from gi.repository import GGML
from limit_cases import CASES, field, onnx_model, try_all, write, write_model


@pytest.fixture(scope="module")
def refusals():
    return try_all()


@pytest.mark.parametrize("name", CASES)
def test_refusal(refusals, name):
    words, expected_code, _ = CASES[name]
    assert name in refusals, "the process died at this case or before it"
    code, message, _ = refusals[name]
    assert code == getattr(GGML.Error, expected_code), message
    assert words in message


@pytest.mark.parametrize("padding", ["", "b"])
def test_a_huge_text_is_cut_between_characters(tmp_path, padding):
    model = GGML.EmbeddingModel.load(write_model(tmp_path, "bert"))
    model.props.truncate = True
    start = "ab a b " * 8 + padding
    short, huge = model.embed([start, start + "é" * 2**20]).numpy()
    assert short.any()
    assert huge == pytest.approx(short, abs=1e-6)


def test_a_huge_message_leaves_the_conversation_as_it_was(tmp_path):
    write(tmp_path / "chat_template.jinja", b"{{ messages[-1].content }}")
    session = GGML.Session(GGML.LanguageModel.load(write_model(tmp_path, "llama")))
    with fails(GGML.Error.CONTEXT_FULL, "2097152 bytes"):
        session.send("a" * 2**21)
    assert not session.get_messages()


def test_only_so_many_unknown_operators_are_named(tmp_path):
    nodes = b"".join(field(1, field(4, b"Op%d" % i)) for i in range(10000))
    with fails(GGML.Error.UNSUPPORTED, r"supported: (Op\d+, ){200}…"):
        GGML.OnnxModel.load(write(tmp_path / "model.onnx", onnx_model(nodes)))
