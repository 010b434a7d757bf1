"""A NUL character never cuts a text off."""

import pytest
from gi.repository import GGML
from tiny_models import write_llama

CUT = "a\0b"


def plan():
    x = GGML.Tensor.new_input("a", GGML.DataType.F32, [])
    return GGML.ComputePlan(graph=GGML.ComputeGraph.new([x]))


@pytest.mark.parametrize(
    "use",
    [
        lambda text: GGML.Tensor.new_input(text, GGML.DataType.F32, []),
        lambda text: GGML.Tensor.new_scalar(GGML.DataType.F32, 0).named(name=text),
        lambda text: GGML.ChatMessage.new("user", text),
        lambda text: GGML.ChatMessage(role="user", content=text),
        lambda text: GGML.GenerateOptions(stop=["a", text]),
        lambda text: GGML.GenerateOptions().set_stop([text]),
        lambda text: GGML.GenerateOptions().set_property("stop", [text]),
        lambda text: GGML.GenerateOptions().set_properties(stop=[text]),
        lambda text: setattr(GGML.GenerateOptions().props, "stop", [text]),
        lambda text: plan().compute({text: 1}),
    ],
)
def test_arguments_and_properties_refuse_it(use):
    use("a")
    with pytest.raises(ValueError, match="NUL"):
        use(CUT)


def test_a_tokenizer_encodes_it_or_refuses(tmp_path):
    write_llama(tmp_path)
    tokenizer = GGML.Tokenizer.load(tmp_path)
    assert len(tokenizer.encode(CUT)) == 3
    with pytest.raises(ValueError, match="NUL"):
        tokenizer.encode_full(CUT, GGML.EncodeFlags.NONE, None)
