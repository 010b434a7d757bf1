"""A model through llama.cpp's converter and quantizer, then our reader and writer."""

import json
import shutil

import numpy as np
import pytest
from gi.repository import GGML
from weight_files import raw

pytest_plugins = ["llama_tools"]


def write_checkpoint(folder, tokenizer_folder):
    """A Llama of one layer with random weights, and a real vocabulary."""
    rng = np.random.default_rng(0)
    layer = {f"self_attn.{x}_proj": (64, 64) for x in "qkvo"}
    layer |= {"mlp.gate_proj": (256, 64), "mlp.up_proj": (256, 64), "mlp.down_proj": (64, 256)}
    layer |= {"input_layernorm": (64,), "post_attention_layernorm": (64,)}
    shapes = {"embed_tokens": (49152, 64), "norm": (64,)}
    shapes |= {f"layers.0.{name}": shape for name, shape in layer.items()}

    writer = GGML.WeightWriter.new(GGML.WeightFormat.SAFETENSORS)
    for name, shape in shapes.items():
        writer.add_tensor(f"model.{name}.weight", rng.normal(0, 0.5, shape))
    writer.save(folder / "model.safetensors")

    config = json.loads((tokenizer_folder / "config.json").read_text())
    config |= {"hidden_size": 64, "intermediate_size": 256, "num_hidden_layers": 1}
    config |= {"num_attention_heads": 2, "num_key_value_heads": 2}
    (folder / "config.json").write_text(json.dumps(config))
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copy(tokenizer_folder / name, folder)


@pytest.fixture
def quantized(llama, hub_model, tmp_path):
    write_checkpoint(tmp_path, hub_model("HuggingFaceTB/SmolLM2-135M-Instruct"))
    converted = llama.convert(tmp_path, tmp_path / "f16.gguf", "f16")
    return llama.quantize_file(converted, tmp_path / "q4_k_m.gguf", "Q4_K_M")


def test_a_copy_has_the_same_bytes_and_a_split_the_same_logits(llama, quantized):
    weights = GGML.WeightFile.load(quantized)
    assert weights["blk.0.ffn_down.weight"].shape == (64, 256)
    assert {name: raw(weights[name]) for name in weights} == llama.read_tensors(quantized)

    writer = GGML.WeightWriter.new(GGML.WeightFormat.GGUF)
    writer.copy_metadata(weights)
    for name in weights:
        writer.add_tensor(name, weights[name])
    copy = quantized.with_name("copy.gguf")
    writer.save(copy)
    is_identical = copy.read_bytes() == quantized.read_bytes()
    assert is_identical

    writer.props.split_size = weights.props.byte_size - 1
    writer.save(copy)
    tokens = [1, 504, 3575, 282]
    expected = llama.logits(quantized, tokens)
    assert expected.std() > 1
    split = llama.logits(copy.with_name("copy-00001-of-00002.gguf"), tokens)
    np.testing.assert_array_equal(split, expected)
