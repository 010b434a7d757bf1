"""Tensors and settings as checkpoints really have them, and as they must not."""

import os
import subprocess
import sys

import numpy as np
import pytest
from common_tools import fails
from gi.repository import GGML, GLib
from tiny_models import (
    VOCABULARY_SIZE,
    edit_json,
    get_logits,
    safetensors_numpy,
    write_bert,
    write_json,
    write_llama,
)

Error, DataType = GGML.Error, GGML.DataType
TOKENS = list(b"Some tokens")
EMBEDDINGS, OUTPUT = "model.embed_tokens.weight", "lm_head.weight"


@pytest.fixture
def folder(tmp_path):
    return write_llama(tmp_path)


def read_weights(folder):
    return safetensors_numpy.load_file(folder / "model.safetensors")


def edit_weights(folder, changes):
    weights = {k: v for k, v in (read_weights(folder) | changes).items() if v is not None}
    (folder / "model.safetensors").unlink()
    safetensors_numpy.save_file(weights, folder / "model.safetensors")


def logits_of(path, **options):
    return get_logits(GGML.ModelLoader(path, **options).load_language_model(), TOKENS)


def convert(source, target, weight_type=DataType.INVALID):
    GGML.ModelConverter(source, weight_type).save(target)
    return target


@pytest.mark.parametrize(
    ("changes", "code", "words"),
    [
        ({"model_type": "mamba"}, Error.UNSUPPORTED, "“mamba”.* llama"),
        ({"model_type": None}, Error.MALFORMED, "model_type"),
        ({"hidden_size": None}, Error.MALFORMED, "“hidden_size” in config.json is missing"),
        ({"hidden_size": "64"}, Error.MALFORMED, "hidden_size"),
        ({"hidden_size": 128}, Error.MALFORMED, r"embed_tokens.*\[n, 128\]"),
        ({"num_attention_heads": 0}, Error.MALFORMED, "num_attention_heads"),
        ({"num_attention_heads": True}, Error.MALFORMED, "num_attention_heads"),
        ({"num_key_value_heads": 3}, Error.MALFORMED, "evenly"),
        ({"num_hidden_layers": 1}, Error.UNSUPPORTED, r"layers\.1.* of 1 layer"),
        ({"num_hidden_layers": 3}, Error.MALFORMED, "layers.2.* is missing"),
        ({"num_hidden_layers": 10**6}, Error.LIMIT, "layers"),
        ({"intermediate_size": 2**62}, Error.MALFORMED, "intermediate_size"),
        ({"head_dim": 4096}, Error.MALFORMED, "q_proj"),
        ({"head_dim": 2**24}, Error.LIMIT, "heads"),
        ({"rms_norm_eps": -1}, Error.MALFORMED, "rms_norm_eps"),
        ({"rope_theta": "big"}, Error.MALFORMED, "“rope_theta”"),
        ({"rope_theta": 0}, Error.MALFORMED, "“rope_theta”"),
        ({"rope_scaling": {"type": "longrope"}}, Error.UNSUPPORTED, "rope_scaling.type.*longrope"),
        ({"rope_scaling": {"type": "linear"}}, Error.MALFORMED, "factor"),
        ({"hidden_act": "mish"}, Error.UNSUPPORTED, "hidden_act.*mish"),
        ({"is_causal": False}, Error.UNSUPPORTED, "is_causal"),
        ({"tie_word_embeddings": False}, Error.MALFORMED, "tie_word.*lm_head.* is missing"),
        ({"quantization_config": {"bits": 4}}, Error.UNSUPPORTED, "quantization_config"),
        ({"quantization_config": {}, "text_config": {}}, Error.UNSUPPORTED, "quantization_config"),
    ],
)
def test_a_bad_setting_is_named(folder, changes, code, words):
    edit_json(folder / "config.json", **changes)
    with fails(code, words):
        GGML.LanguageModel.load(folder)


def test_an_adapter_is_refused(folder):
    write_json(folder / "adapter_config.json", {"peft_type": "LORA"})
    with fails(Error.UNSUPPORTED, "adapter_config.json"):
        GGML.LanguageModel.load(folder)


@pytest.mark.parametrize(
    ("name", "code", "words"),
    [
        ("model.layers.0.self_attn.q_norm.weight", Error.UNSUPPORTED, ""),
        ("model.layers.1.mlp.up_proj.lora_A.weight", Error.UNSUPPORTED, ""),
        ("lm_head.bias", Error.UNSUPPORTED, ""),
        ("score.weight", Error.UNSUPPORTED, ""),
        ("model.layers.0.self_attn.o_proj.bias", Error.MALFORMED, "attention_bias.*"),
    ],
)
def test_an_unused_tensor_is_named(folder, name, code, words):
    edit_weights(folder, {name: np.ones(64, np.float32)})
    with fails(code, words + name):
        GGML.LanguageModel.load(folder)
    with fails(code, words + name):
        convert(folder, folder / "model.gguf")


def test_an_unused_tensor_in_gguf_and_in_an_encoder(folder):
    source = GGML.WeightFile.load(convert(folder, folder / "model.gguf"))
    writer = GGML.WeightWriter.new(GGML.WeightFormat.GGUF)
    writer.copy_metadata(source)
    for name in source.get_tensor_names():
        writer.add_tensor(name, source.get_tensor(name))
    writer.add_tensor("blk.0.attn_v.shift", GGML.Tensor.from_numpy(np.float32([2])))
    writer.save(folder / "scaled.gguf")
    with fails(Error.UNSUPPORTED, "blk.0.attn_v.shift"):
        GGML.LanguageModel.load(folder / "scaled.gguf")

    (folder / "bert").mkdir()
    edit_weights(write_bert(folder / "bert"), {"linear.weight": np.ones((4, 16), np.float32)})
    with fails(Error.UNSUPPORTED, "linear.weight"):
        GGML.EmbeddingModel.load(folder / "bert")


def test_harmless_tensors_change_nothing(folder):
    expected = logits_of(folder)
    names = ["model.layers.0.self_attn.rotary_emb.inv_freq", "v_head.summary.weight"]
    edit_weights(folder, {name: np.ones(8, np.float32) for name in names})
    np.testing.assert_array_equal(logits_of(folder), expected)

    (bert := folder / "bert").mkdir()
    expected = GGML.EmbeddingModel.load(write_bert(bert)).embed(["A cat"]).numpy()
    names = ["embeddings.position_ids", "pooler.dense.weight", "bert.pooler.dense.bias"]
    names += ["cls.predictions.transform.dense.weight", "cls.seq_relationship.bias"]
    edit_weights(bert, {name: np.ones(8, np.int64) for name in names})
    np.testing.assert_array_equal(GGML.EmbeddingModel.load(bert).embed(["A cat"]).numpy(), expected)


@pytest.mark.parametrize("case", ["copy", "different", "one-row-differs", "only-the-output"])
def test_tying_as_transformers_resolves_it(folder, case):
    from model_families import predict, torch, transformers

    # So many rows that they are compared in several parts.
    embeddings = np.resize(read_weights(folder)[EMBEDDINGS], (70 * VOCABULARY_SIZE, 64))
    output = embeddings.copy()
    output[{"different": slice(None), "one-row-differs": -1}.get(case, slice(0))] *= -1
    edit_json(folder / "config.json", vocab_size=len(output))
    edit_weights(folder, {EMBEDDINGS: embeddings})
    tied_size = GGML.ModelLoader(folder).estimate_memory()
    edit_weights(folder, {OUTPUT: output})
    if case == "only-the-output":
        edit_weights(folder, {EMBEDDINGS: None})

    reference = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    expected = predict(reference, TOKENS)[-1]
    path = convert(folder, folder / "model.gguf")
    np.testing.assert_allclose(logits_of(folder), expected, atol=1e-3)
    np.testing.assert_allclose(logits_of(path), expected, atol=1e-3)
    assert GGML.WeightFile.load(path).has_tensor("output.weight") == ("differ" in case)
    assert "differ" in case or GGML.ModelLoader(folder).estimate_memory() == tied_size


@pytest.mark.parametrize("weight_type", [DataType.Q8_0, DataType.Q4_K, DataType.Q4_0])
@pytest.mark.parametrize("tied", [True, False])
def test_loading_quantizes_as_converting_does(folder, weight_type, tied):
    if not tied:
        edit_weights(folder, {OUTPUT: read_weights(folder)[EMBEDDINGS][::-1].copy()})
    # In a GGUF file, so that both have the rows of the query and key in the same order.
    plain = convert(folder, folder / "plain.gguf")
    path = convert(plain, folder / "small.gguf", weight_type)
    output = GGML.WeightFile.load(path).get_tensor("token_embd.weight" if tied else "output.weight")
    assert output.props.data_type == DataType.Q8_0
    np.testing.assert_array_equal(logits_of(plain, weight_type=weight_type), logits_of(path))


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core starts no helper anyway")
def test_quantizing_on_load_keeps_to_n_threads(folder):
    edit_weights(folder, {EMBEDDINGS: np.ones((1 << 16, 64), np.float32)})
    program = """if True:
        import gi, pathlib, sys, time
        gi.require_version("GGML", "1.0")
        from gi.repository import GGML

        def load(n_threads):
            options = {"weight_type": GGML.DataType.Q8_0, "n_threads": n_threads}
            GGML.ModelLoader(sys.argv[1], **options).load_language_model()

        def has_workers():
            tasks = pathlib.Path("/proc/self/task")
            return any("ggml-worker" in path.read_text() for path in tasks.glob("*/comm"))

        load(1)
        assert not has_workers()
        load(2)
        while not has_workers():
            time.sleep(0.01)
    """
    subprocess.run([sys.executable, "-c", program, folder], check=True, timeout=120)


@pytest.mark.parametrize("weight_type", [DataType.INVALID, DataType.Q8_0])
@pytest.mark.parametrize(("part", "sign"), [("k", 1), ("k", -1), ("v", 1)])
def test_an_overflow_of_the_cache_is_named(folder, part, sign, weight_type):
    # The last element of a head hardly rotates, so it has one sign in all queries and keys.
    biases = {"q": np.zeros(64, np.float32), part: np.zeros(32, np.float32)}
    biases["q"][15::16], biases[part][15::16] = 50, sign * 1e5
    biases["q"][7::16] = 50 * sign
    edit_json(folder / "config.json", attention_bias=True, rope_theta=1e12)
    edit_weights(folder, {f"model.layers.0.self_attn.{k}_proj.bias": b for k, b in biases.items()})

    assert np.isfinite(logits_of(folder, weight_type=weight_type, cache_type=DataType.F32)).all()
    with pytest.raises(GLib.Error, match="cache-type"):
        logits_of(folder, weight_type=weight_type, cache_type=DataType.F16)
