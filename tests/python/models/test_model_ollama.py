"""Models as Ollama's converters spell them. Each is made from a file for llama.cpp."""

import numpy as np
import pytest
from common_tools import fails
from gguf_edits import Contents
from gi.repository import GGML
from model_families import FAMILIES, gemma_rope, make_model, predict, save
from tiny_models import END, EOS, MERGED, get_logits, random_tokens

pytest_plugins = ["llama_tools"]

TOKENS = random_tokens(100)
BLOB = "sha256-" + "ab" * 32


def convert(family, tmp_path, monkeypatch, **changes):
    model_type, settings = FAMILIES[family]
    monkeypatch.setitem(FAMILIES, family, (model_type, settings | changes))
    oracle = make_model(family)
    GGML.ModelConverter(save(oracle, tmp_path / "model")).save(tmp_path / "a.gguf")
    return Contents(tmp_path / "a.gguf"), predict(oracle, TOKENS)[-1]


def check(blob, expected, tmp_path, llama=None):
    path = blob.write(tmp_path / BLOB)
    model = GGML.LanguageModel.load(path)
    np.testing.assert_allclose(get_logits(model, TOKENS), expected, atol=1e-3, rtol=0)
    if llama:
        GGML.ModelConverter(path).save(path := tmp_path / "b.gguf")
        np.testing.assert_allclose(llama.logits(path, TOKENS)[-1], expected, atol=0.02, rtol=0)
    return model


def add_towers(blob):
    names = ["v.blk.0.attn_v.weight", "v.patch_embedding.weight", "mm.mm_input_projection.weight"]
    blob.tensors |= dict.fromkeys(names, np.ones((32, 32), "f2"))


def gemma3_rope(base, **scaling):
    rope = gemma_rope(10000.0)
    rope["rope_parameters"]["full_attention"] = {
        "rope_theta": base,
        "rope_type": "default",
    } | scaling
    return rope


@pytest.mark.parametrize("sign", ["vision", "layers", "context"])
def test_a_large_gemma3_leaves_out_its_scaling(sign, tmp_path, monkeypatch):
    changes = gemma3_rope(1e6, rope_type="linear", factor=8.0) | {"rms_norm_eps": 1e-6}
    changes |= {"num_hidden_layers": 34} if sign == "layers" else {}
    changes |= {"max_position_embeddings": 131072} if sign == "context" else {}
    blob, expected = convert("gemma3", tmp_path, monkeypatch, **changes)
    blob.drop_keys(".rope.", "epsilon")
    if sign == "vision":
        add_towers(blob)
        # Its list of tokens has one for pictures, beyond the embeddings.
        blob.keys["tokenizer.ggml.tokens"].append("<image_soft_token>")
        blob.keys["tokenizer.ggml.token_type"].append(3)
    check(blob, expected, tmp_path)


def test_a_small_gemma3_has_no_scaling_and_no_cap(llama, tmp_path, monkeypatch):
    rope = gemma3_rope(5000.0)
    rope["rope_parameters"]["sliding_attention"]["rope_theta"] = 300.0
    blob, expected = convert("gemma3", tmp_path, monkeypatch, **rope)
    blob.drop_keys(".rope.")
    blob.keys |= {"gemma3.rope.global.freq_base": 5000.0, "gemma3.rope.local.freq_base": 300.0}
    blob.keys["gemma3.final_logit_softcapping"] = 30.0
    check(blob, expected, tmp_path, llama)

    # A weight file shows what is stored.
    assert "gemma3.rope.local.freq_base" in GGML.WeightFile.load(tmp_path / BLOB).metadata


def test_another_converters_gemma3_is_taken_at_its_word(tmp_path, monkeypatch):
    changes = gemma3_rope(1e6) | {"max_position_embeddings": 131072, "num_hidden_layers": 34}
    check(*convert("gemma3", tmp_path, monkeypatch, **changes), tmp_path)


def test_gemma4(tmp_path, monkeypatch):
    blob, expected = convert("gemma4-moe", tmp_path, monkeypatch)
    blob.rename_tensors("ffn_down_exps.scale", "ffn_gate_inp.per_expert_scale")
    add_towers(blob)
    blob.tensors |= dict.fromkeys(["a.conv1d.0.weight", "model.vision_tower.x"], np.ones(3, "f4"))
    check(blob, expected, tmp_path)


def test_the_vocabulary_of_gemma4(llama, tmp_path):
    source = llama.source / "models" / "ggml-vocab-gemma-4.gguf"
    writer = GGML.WeightWriter.new(GGML.WeightFormat.GGUF)
    writer.copy_metadata(GGML.WeightFile.load(source))
    writer.set_metadata("tokenizer.ggml.model", "llama")
    writer.save(tmp_path / BLOB)
    text = source.with_suffix(".gguf.inp").read_text()
    assert GGML.Tokenizer.load(tmp_path / BLOB).encode(text) == GGML.Tokenizer.load(source).encode(
        text
    )


@pytest.mark.parametrize("family", ["qwen35", "qwen35-moe"])
def test_qwen35(family, tmp_path, monkeypatch):
    kinds = ["linear_attention", "full_attention", "linear_attention", "linear_attention"]
    blob, expected = convert(family, tmp_path, monkeypatch, layer_types=kinds)
    name = blob.keys["general.architecture"]
    blob.drop_keys("recurrent_layers", "full_attention_interval")
    blob.keys |= {f"{name}.attention.head_count_kv": [0, 2, 0, 0]}
    blob.keys |= {f"{name}.ssm.v_head_reordered": True}
    if "moe" in family:
        blob.keys[f"{name}.feed_forward_length"] = 0
    blob.rename_tensors("ssm_dt.bias", "ssm_dt")
    add_towers(blob)
    blob.tensors["mtp.layers.0.attn_q.weight"] = np.ones((4, 4), "f4")
    check(blob, expected, tmp_path)

    blob.keys[f"{name}.ssm.v_head_reordered"] = False
    with fails(GGML.Error.UNSUPPORTED, "Ollama.*v_head_reordered"):
        check(blob, expected, tmp_path)


@pytest.mark.parametrize("betas", [{}, {"beta_fast": 4.0, "beta_slow": 2.0}])
def test_ministral3(llama, betas, tmp_path, monkeypatch):
    rope = FAMILIES["ministral3"][1]["rope_parameters"] | betas
    blob, expected = convert("ministral3", tmp_path, monkeypatch, rope_parameters=rope)
    blob.drop_keys("attn_factor", "yarn_log_multiplier")
    blob.keys |= {"mistral3.rope.scaling.mscale": 1.0, "mistral3.rope.scaling.mscale_all_dim": 1.0}
    blob.rename_keys("yarn_beta", "beta")
    blob.rename_keys("attention.temperature_scale", "rope.scaling_beta")
    # llama_cpp overrules a file's betas with the usual ones.
    check(blob, expected, tmp_path, None if betas else llama)

    blob.keys["mistral3.rope.scaling.mscale"] = 0.5
    with fails(GGML.Error.UNSUPPORTED, "Ollama.*mscale"):
        check(blob, expected, tmp_path)


def test_gpt_oss(tmp_path, monkeypatch):
    rope = {"rope_type": "yarn", "rope_theta": 150000.0, "factor": 32.0, "truncate": False}
    changes = {"rope_parameters": rope | {"original_max_position_embeddings": 4096}}
    blob, expected = convert("gpt-oss", tmp_path, monkeypatch, **changes)
    blob.drop_keys("scaling.type", "expert_feed_forward_length", "yarn_")
    blob.keys["general.architecture"] = "gptoss"
    blob.rename_keys("gpt-oss.", "gptoss.")
    blob.rename_tensors("attn_output", "attn_out")
    blob.rename_tensors("attn_sinks.weight", "attn_sinks")
    blob.rename_tensors("post_attention_norm", "ffn_norm")
    check(blob, expected, tmp_path)

    blob.rename_tensors("ffn_up_exps", "ffn_gate_up_exps")
    with fails(GGML.Error.UNSUPPORTED, "Ollama.*ffn_gate_up_exps"):
        check(blob, expected, tmp_path)


def test_glm(llama, tmp_path, monkeypatch):
    blob, expected = convert("glm", tmp_path, monkeypatch)
    blob.keys["general.architecture"] = "glm4moelite"
    blob.rename_keys("deepseek2.", "glm4moelite.")
    blob.keys["glm4moelite.attention.head_count_kv"] = 4
    for name in ("key", "value"):
        key = f"glm4moelite.attention.{name}_length"
        blob.keys[key], blob.keys[f"{key}_mla"] = blob.keys[f"{key}_mla"], blob.keys[key]
    check(blob, expected, tmp_path, llama)


def test_lfm2(llama, tmp_path, monkeypatch):
    blob, expected = convert("lfm2", tmp_path, monkeypatch)
    blob.rename_tensors("token_embd_norm", "output_norm")
    blob.keys["lfm2.feed_forward_length"] *= 2
    check(blob, expected, tmp_path, llama)


def test_the_pre_tokenizer_and_the_ends_of_a_reply(tmp_path, monkeypatch):
    blob, expected = convert("qwen3", tmp_path, monkeypatch)
    blob.drop_keys("eot_token_id", "eom_token_id")
    blob.keys |= {"tokenizer.ggml.pre": "default", "tokenizer.ggml.eos_token_ids": [END, 7, 9]}
    tokenizer = check(blob, expected, tmp_path).get_tokenizer()
    assert {END, EOS, 7, 9} <= set(tokenizer.get_end_ids())

    # Qwen's pattern joins a sign to the word after it, which the default one does not.
    blob.keys["tokenizer.ggml.tokens"][MERGED], blob.keys["tokenizer.ggml.merges"] = "!a", ["! a"]
    assert GGML.Tokenizer.load(blob.write(tmp_path / BLOB)).encode("!a") == [MERGED]
