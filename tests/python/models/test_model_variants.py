"""What published models have beside the plain form of their family."""

import json

import numpy as np
import pytest
from common_tools import fails, relative_error
from gi.repository import GGML, GLib
from model_families import convert_all, make_model, predict, save
from tiny_models import (
    edit_json,
    get_each_logits,
    get_logits,
    random_tokens,
    safetensors_numpy,
    write_json,
)

pytest_plugins = ["llama_tools"]

TOKENS = random_tokens(40)


def check(path, oracle):
    actual = get_logits(GGML.LanguageModel.load(path), TOKENS)
    np.testing.assert_allclose(actual, predict(oracle, TOKENS)[-1], atol=1e-3, rtol=0)


def edit_weights(folder, edit):
    path = folder / "model.safetensors"
    safetensors_numpy.save_file(edit(safetensors_numpy.load_file(path)), path)


def convert(folder, changes):
    """Our GGUF file, with other metadata. None takes a key away."""
    GGML.ModelConverter(folder).save(folder / "plain.gguf")
    source = GGML.WeightFile.load(folder / "plain.gguf")
    writer = GGML.WeightWriter.new(GGML.WeightFormat.GGUF)
    for key, value in (
        {k: source.get_metadata(k) for k in source.get_metadata_keys()} | changes
    ).items():
        if value is not None:
            writer.set_metadata(key, value)
    for name in source.get_tensor_names():
        writer.add_tensor(name, source.get_tensor(name))
    writer.save(folder / "changed.gguf")
    return folder / "changed.gguf"


def test_settings_that_llama_cpp_converts_and_then_ignores(llama, tmp_path):
    oracles = [
        make_model("phi3", sliding_window=12),
        make_model("smollm3", no_rope_layers=[0, 1, 0, 1]),
    ]
    folders = [save(oracle, tmp_path / f"model{i}") for i, oracle in enumerate(oracles)]
    for path, oracle in zip(convert_all(llama, folders), oracles, strict=True):
        check(path, oracle)


def test_long_rope_without_a_first_context_of_its_own(tmp_path):
    """transformers then takes 4096, whatever stands beside the factors."""
    oracle = make_model("phi3-long", max_position_embeddings=8192)
    config = json.loads((save(oracle, tmp_path) / "config.json").read_text())
    del config["original_max_position_embeddings"]
    config["rope_parameters"]["original_max_position_embeddings"] = 16
    write_json(tmp_path / "config.json", config)
    check(tmp_path, type(oracle).from_pretrained(tmp_path))


@pytest.mark.parametrize("family", ["lfm2", "lfm3"])
def test_the_language_half_of_an_lfm_that_sees(family, tmp_path):
    oracle = make_model(family)
    config = json.loads((save(oracle, tmp_path) / "config.json").read_text())
    write_json(tmp_path / "config.json", {"model_type": f"{family}_vl", "text_config": config})
    towers = {f"model.{name}.x": np.ones(3) for name in ("vision_tower", "multi_modal_projector")}
    edit_weights(
        tmp_path,
        lambda old: (
            {k.replace("model.", "model.language_model.", 1): v for k, v in old.items()} | towers
        ),
    )
    check(tmp_path, oracle)


def test_glm_leaves_out_the_layer_that_guesses_further_tokens(tmp_path):
    oracle = make_model("glm")
    edit_weights(
        save(oracle, tmp_path), lambda old: old | {"model.layers.3.enorm.weight": np.ones(3)}
    )
    with fails(GGML.Error.UNSUPPORTED, "layers.3.enorm"):
        GGML.LanguageModel.load(tmp_path)
    edit_json(tmp_path / "config.json", num_nextn_predict_layers=1)
    check(tmp_path, oracle)


def test_glm_is_known_by_its_size_where_gguf_names_no_routing(tmp_path):
    sizes = {"hidden_size": 8, "moe_intermediate_size": 4, "num_hidden_layers": 47}
    save(make_model("glm", **sizes, mlp_layer_types=["dense"] * 46 + ["sparse"]), tmp_path)
    unnamed = {"deepseek2.expert_gating_func": None}
    with fails(GGML.Error.UNSUPPORTED, "deepseek2.expert_gating_func"):
        GGML.LanguageModel.load(convert(tmp_path, unnamed))

    # So many layers amplify rounding too much to compare with transformers.
    known = convert(tmp_path, unnamed | {"deepseek2.vocab_size": GLib.Variant("u", 154880)})
    named, found = (GGML.LanguageModel.load(path) for path in (tmp_path / "plain.gguf", known))
    np.testing.assert_array_equal(get_logits(found, TOKENS), get_logits(named, TOKENS))


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("rope.scaling.factor", GLib.Variant("d", 4)),
        ("expert_group_count", GLib.Variant("u", 2)),
        ("attention.temperature_scale", GLib.Variant("d", 0.1)),
        ("attention.key_length_mla", None),
    ],
)
def test_the_rest_of_deepseeks_family_is_refused(key, value, tmp_path):
    path = convert(save(make_model("glm"), tmp_path), {f"deepseek2.{key}": value})
    with pytest.raises(GLib.Error, match=f"“deepseek2.{key}”"):
        GGML.LanguageModel.load(path)


def test_a_latent_cache_has_one_vector_for_each_token_and_layer(tmp_path):
    oracle = make_model("glm")
    save(oracle, tmp_path)
    config = oracle.config
    short, long = (
        GGML.ModelLoader(tmp_path, context_length=n).estimate_memory() for n in (400, 500)
    )
    assert (
        long - short
        == 100 * config.num_hidden_layers * (config.kv_lora_rank + config.qk_rope_head_dim) * 4
    )


def test_the_first_files_of_gpt_oss_do_not_name_their_ramp(tmp_path):
    oracle = make_model("gpt-oss-exact")
    unnamed = ("rope.scaling.yarn_truncate", "attention.sliding_window_pattern")
    check(convert(save(oracle, tmp_path), {f"gpt-oss.{key}": None for key in unnamed}), oracle)


@pytest.mark.parametrize("family", ["gpt-oss", "glm", "granite-hybrid-moe", "nemotron-moe", "muse"])
def test_weights_of_bf16_and_quantizing_while_loading(family, tmp_path):
    oracle = make_model(family)
    save(oracle.bfloat16(), tmp_path)
    oracle = type(oracle).from_pretrained(tmp_path, dtype="float32", attn_implementation="eager")
    check(tmp_path, oracle)

    model = GGML.ModelLoader(tmp_path, weight_type=GGML.DataType.Q8_0).load_language_model()
    GGML.ModelConverter(tmp_path, GGML.DataType.Q8_0).save(tmp_path / "model.gguf")
    for quantized in (model, GGML.LanguageModel.load(tmp_path / "model.gguf")):
        # The median, as rounding can send a token to another expert.
        pairs = zip(get_each_logits(quantized, TOKENS), predict(oracle, TOKENS), strict=True)
        assert 1e-4 < np.median([relative_error(*pair) for pair in pairs]) < 0.1


@pytest.mark.parametrize("pattern", ["-", "E-", "-M", "M", "*"])
def test_any_order_of_nemotrons_layers(pattern, tmp_path):
    oracle = make_model("nemotron-moe", hybrid_override_pattern=pattern)
    oracle.config.use_cache = False
    check(save(oracle, tmp_path), oracle)
