"""Each setting that transformers or llama.cpp act on is obeyed, or refused by name."""

import inspect
import json
import re
import sys

import numpy as np
import pytest
from field_changes import attempt, list_fields, vary
from gi.repository import GGML, GLib
from model_families import (
    COMMON,
    FAMILIES,
    get_class,
    make_config,
    randomize,
    save,
    torch,
    transformers,
)
from tiny_models import BOS, edit_json, get_logits, write_json

gguf = pytest.importorskip("gguf")
pytest_plugins = ["llama_tools"]

TEXT = "Obeyed or refused."
TOKENS = [BOS, *TEXT.encode()]

SIZES = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2}
SIZES |= {"num_attention_heads": 2, "max_position_embeddings": 64}
RMS = SIZES | {"num_key_value_heads": 1, "rms_norm_eps": 0.05}
WINDOW = {"sliding_window": 6}
QWEN = RMS | WINDOW | {"use_sliding_window": True, "max_window_layers": 1}
GEMMA = {"head_dim": 16, "query_pre_attn_scalar": 16, "sliding_window_pattern": 2}
EXPERTS = {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 32}
QWEN35 = RMS | {"rms_norm_eps": 1e-6, "head_dim": 16, "num_hidden_layers": 4}
QWEN35 |= {"linear_num_key_heads": 1, "linear_num_value_heads": 2}
QWEN35 |= {"linear_key_head_dim": 16, "linear_value_head_dim": 16}
GEMMA4 = {"head_dim": 16, "global_head_dim": 32, "hidden_size_per_layer_input": 16}
GEMMA4 |= {"vocab_size_per_layer_input": COMMON["vocab_size"]}
LFM2 = SIZES | {"num_key_value_heads": 1, "norm_eps": 0.05}
MAMBA = {"mamba_n_heads": 4, "mamba_d_state": 8, "mamba_chunk_size": 8, "mamba_n_groups": 2}
MAMBA |= {"layer_types": ["linear_attention", "full_attention"], "position_embedding_type": "rope"}
ROUTED = {"n_routed_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 32}
NEMOTRON = {"hidden_size": 32, "num_attention_heads": 2, "num_key_value_heads": 1, "head_dim": 16}
NEMOTRON |= {"mamba_num_heads": 4, "mamba_head_dim": 8, "n_groups": 2, "ssm_state_size": 8}
NEMOTRON |= {"hybrid_override_pattern": "M*E", "moe_shared_expert_intermediate_size": 32}
LATENT = {"q_lora_rank": 16, "kv_lora_rank": 16, "qk_rope_head_dim": 16, "qk_nope_head_dim": 8}
LFM3 = {"layer_types": ["sliding_attention", "full_attention"], "pad_token_id": None}
BASES = {
    "gpt_oss": RMS | WINDOW | {"head_dim": 16, "num_local_experts": 4, "num_experts_per_tok": 2},
    "granitemoehybrid": RMS | MAMBA | {"num_local_experts": 4, "shared_intermediate_size": 32},
    "nemotron_h": NEMOTRON | ROUTED | {"layer_norm_epsilon": 0.05, "chunk_size": 8},
    "glm4_moe_lite": SIZES | ROUTED | LATENT | {"num_key_value_heads": 2, "v_head_dim": 8},
    "lfm3": LFM2 | WINDOW | LFM3 | {"head_dim": 16},
    "muse_glimmer": RMS | WINDOW | {"head_dim": 16, "output_multiplier": 0.8},
    "bert": SIZES | {"layer_norm_eps": 0.05},
    "gemma3_text": RMS | WINDOW | GEMMA,
    "gpt2": SIZES | {"layer_norm_epsilon": 0.05},
    "llama": RMS | {"attention_bias": True},
    "mistral": RMS | WINDOW,
    "phi": SIZES | {"layer_norm_eps": 0.05},
    "qwen2": QWEN,
    "qwen3": QWEN | {"head_dim": 16},
    "qwen3_moe": RMS | EXPERTS | {"norm_topk_prob": True},
    "qwen3_5_text": QWEN35,
    "qwen3_5_moe_text": QWEN35 | EXPERTS | {"shared_expert_intermediate_size": 32},
    "gemma4_text": RMS | WINDOW | GEMMA4,
    "ministral3": RMS | {"head_dim": 16},
    "phi3": RMS | {"pad_token_id": None},
    "smollm3": RMS | {"pad_token_id": None, "num_hidden_layers": 4},
    "granite": RMS,
    "lfm2": LFM2 | {"block_multiple_of": 16, "full_attn_idxs": [1]},
    "lfm2_moe": LFM2 | EXPERTS | {"num_dense_layers": 1, "layer_types": ["conv", "full_attention"]},
}

YARN = {"rope_type": "yarn", "factor": 4.0, "original_max_position_embeddings": 16}
LLAMA_3 = {"rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0}
LINEAR = {"type": "linear", "factor": 2.0}
SCALINGS = [
    {"rope_type": "default", "rope_theta": 50.0},
    {"rope_type": "default", "partial_rotary_factor": 0.25},
    {"rope_type": "dynamic", "factor": 2.0},
    {"rope_type": "longrope", "short_factor": [2.0] * 8, "long_factor": [3.0] * 8},
    LINEAR,
    LLAMA_3,
    YARN,
    YARN | {"attention_factor": 1.5},
    YARN | {"mscale": 3.0, "mscale_all_dim": 1.0},
    YARN | {"original_max_position_embeddings": 48, "beta_fast": 2.0, "beta_slow": 0.1},
]

# Where a field's type does not tell useful values, and what only the config classes read.
VALUES = {
    "hidden_act": ["relu", "gelu", "gelu_fast", "quick_gelu"],
    "layer_types": [["sliding_attention", "full_attention"], ["full_attention"] * 2],
    "head_dim": [8],
    "is_causal": [True, False],
    "per_layer_config": [{"1": {"sliding_window": 3}}],
    "rope_theta": [50.0],
    "rope_local_base_freq": [50.0],
    "partial_rotary_factor": [0.25],
    "sliding_window_pattern": [1, 3],
    "rope_scaling": [LINEAR, YARN],
    "rope_parameters": SCALINGS,
    "time_step_limit": [[0.3, 1.0]],
    "mlp_layer_types": [["sparse", "dense"]],
    "layer_rope_theta": [[0, 10000.0], [50.0, 0]],
}
VALUES |= dict.fromkeys(
    ["hidden_activation", "activation_function", "mamba_hidden_act", "mlp_hidden_act"],
    VALUES["hidden_act"],
)

# No published model of these families needs one of these. Anything else must be obeyed.
REFUSED = re.compile(
    "“(is_causal|is_decoder|per_layer_config|qk_layernorm|use_bidirectional_attention)”"
    "|“(quick_gelu|longrope|n_group|topk_group)”"
)


def write_base(model_type, folder):
    config = make_config(model_type, BASES[model_type])
    model = randomize(get_class(model_type).from_config(config))
    return save(model, folder), model


def list_changes(model, saved):
    """Each field, and the config.json in which it has another value."""
    if "text_config" in saved:
        for field, value, config in list_changes(model.model.language_model, saved["text_config"]):
            yield field, value, saved | {"text_config": config}
        return

    fields = list_fields(model.config, sys.modules[type(model).__module__])
    for field in sorted(fields.keys() | VALUES.keys()):
        if "rope" in field and "rope_parameters" not in saved:
            continue
        # What transformers works out must not hide the field that it is worked out from.
        derived = {"layer_types", "rope_parameters" if field != "rope_scaling" else None}
        if saved["model_type"] in ("ministral3", "gpt_oss", "lfm3"):
            derived.discard("rope_parameters")  # They have no older spelling.
        if saved["model_type"] in ("lfm2_moe", "lfm3", "granitemoehybrid"):
            derived.discard("layer_types")
        base = {key: value for key, value in saved.items() if key not in derived}
        base |= {"sliding_window_pattern": 2}
        for value in VALUES.get(field) or vary(saved.get(field), fields[field]):
            if field == "rope_parameters" and "full_attention" in saved[field]:
                for section in ("sliding_attention", "full_attention"):
                    sections = base.get(field, {}) | {section: value}
                    yield field, sections, base | {field: sections}
            else:
                yield field, value, base | {field: value}


@torch.no_grad()
def ask_transformers(model_type, folder, weights):
    """The results after each token, or None; and whether the settings call for just `weights`."""
    try:
        config = transformers.AutoConfig.from_pretrained(folder)
        with transformers.initialization.no_init_weights():
            model = get_class(model_type).from_config(config, dtype=torch.float32).eval()
        for parameter in model.parameters():
            parameter.zero_()
        report = model.load_state_dict(weights, strict=False)
        output = model(torch.tensor([TOKENS]), return_dict=True, use_cache=False)
    except Exception:
        return None, False
    result = output.get("logits", output[0])[0]
    return result.numpy(), not report.missing_keys and not report.unexpected_keys


def ask_us(model_type, path):
    """Our result, and how many of the tokens it is for."""
    if model_type == "bert":
        return GGML.EmbeddingModel.load(path).embed([TEXT]).numpy()[0], len(TOKENS)
    model = GGML.LanguageModel.load(path)
    tokens = TOKENS[: model.props.max_context_length]
    return get_logits(model, tokens), len(tokens)


def measure_error(model_type, ours, expected):
    actual, length = ours
    wanted = expected.mean(0) if model_type == "bert" else expected[length - 1]
    return np.abs(actual - wanted).max()


def convert_and_ask(model_type, folder):
    GGML.ModelConverter(folder).save(folder / "model.gguf")
    return ask_us(model_type, folder / "model.gguf")


def test_no_family_is_left_out():
    # The unified Gemma 4 differs from the other only in its defaults.
    assert {name for name, _ in FAMILIES.values()} - BASES.keys() == {"gemma4_unified_text"}


@pytest.mark.parametrize("model_type", BASES)
def test_each_field_of_the_config_class(model_type, tmp_path):
    folder, model = write_base(model_type, tmp_path / "model")
    weights = model.state_dict()
    saved = json.loads((folder / "config.json").read_text())
    original, _ = ask_transformers(model_type, folder, weights)
    assert original is not None
    faults, n_effective = [], 0

    for field, value, config in list_changes(model, saved):
        (folder / "model.gguf").unlink(missing_ok=True)
        write_json(folder / "config.json", config)
        ours, refusal = attempt(lambda: ask_us(model_type, folder))
        if refusal and field in refusal and REFUSED.search(refusal):
            continue

        expected, fits = ask_transformers(model_type, folder, weights)
        if expected is None or (refusal and (not fits or "lm_head.weight” is missing" in refusal)):
            continue
        if refusal or not measure_error(model_type, ours, expected) < 1e-3:
            faults.append((field, value, refusal or "wrong"))
        elif np.abs(expected - original).max() > 0.01:
            n_effective += 1
            ours, refusal = attempt(lambda: convert_and_ask(model_type, folder))
            if (
                field not in refusal
                if refusal
                else measure_error(model_type, ours, expected) > 1e-3
            ):
                faults.append((field, value, refusal or "wrong as GGUF"))

    assert not faults
    assert n_effective >= 3


def list_gguf_changes(architecture):
    """Each key of one value that the gguf package writes for an architecture, with new values."""
    values = {"uint32": ("u", [4]), "float32": ("d", [0.5]), "bool": ("b", [True, False])}
    source = inspect.getsource(gguf.GGUFWriter)
    found = re.findall(
        r"add_(uint32|float32|bool)\(Keys\.(\w+)\.(\w+)\.format\(arch=self.arch\)", source
    )
    for kind, group, name in found:
        key = getattr(getattr(gguf.Keys, group), name).format(arch=architecture)
        for value in values[kind][1]:
            yield {key: GLib.Variant(values[kind][0], value)}

    pattern = f"{architecture}.attention.sliding_window_pattern"
    yield {pattern: GLib.Variant("u", 3)}
    yield {pattern: GLib.Variant("ab", [False, True])}
    factor = {f"{architecture}.rope.scaling.factor": GLib.Variant("d", 4)}
    factor |= {f"{architecture}.rope.scaling.original_context_length": GLib.Variant("u", 16)}
    for scaling in ("none", "linear", "yarn", "longrope"):
        yield {f"{architecture}.rope.scaling.type": GLib.Variant("s", scaling)} | factor


def amend(source, target, metadata):
    writer = GGML.WeightWriter.new(GGML.WeightFormat.GGUF)
    writer.copy_metadata(source)
    for key, value in metadata.items():
        writer.set_metadata(key, value)
    for name in source.get_tensor_names():
        writer.add_tensor(name, source.get_tensor(name))
    writer.save(target)
    return target


def test_a_gemma_without_sliding_layers_loads_in_llama_cpp(llama, tmp_path):
    folder, model = write_base("gemma3_text", tmp_path)
    edit_json(folder / "config.json", layer_types=["full_attention"] * 2)
    expected, _ = ask_transformers("gemma3_text", folder, model.state_dict())
    convert_and_ask("gemma3_text", folder)
    np.testing.assert_allclose(llama.logits(folder / "model.gguf", TOKENS), expected, atol=0.02)


# llama.cpp ends the process over these, or needs them to fit the tensors.
NOT_COMPARED = re.compile(
    r"expert_(used|group)_count|\.(vocab_size|context_length|embedding_length|block_count)$"
    r"|feed_forward_length$|head_count(_kv)?$|key_length$|dimension_count$|pooling_type"
)


@pytest.mark.parametrize(
    "model_type", ["gemma3_text", "gpt2", "llama", "phi", "qwen2", "qwen3", "qwen3_moe"]
)
def test_each_key_of_gguf(llama, model_type, tmp_path):
    folder, _ = write_base(model_type, tmp_path / "model")
    edit_json(folder / "config.json", use_sliding_window=False)
    original, _ = convert_and_ask(model_type, folder)
    source = GGML.WeightFile.load(folder / "model.gguf")
    # llama.cpp looks GELU up in a table of half floats.
    bound = 0.02 if model_type in ("gpt2", "phi", "gemma3_text") else 1e-3
    faults, ignored, n_effective = [], [{}], 0

    def differs(path, ours):
        return not np.abs(llama.logits(path, TOKENS)[-1] - ours).max() < bound

    for change in list_gguf_changes(source.get_metadata("general.architecture").unpack()):
        key = next(iter(change))
        if NOT_COMPARED.search(key):
            continue
        path = amend(source, tmp_path / "changed.gguf", change)
        ours, refusal = attempt(lambda path=path: ask_us(model_type, path)[0])
        if refusal:
            faults += [] if key in refusal else [(change, refusal)]
        elif np.array_equal(ours, original):
            # These are shown to llama.cpp all at once, as loading there takes long.
            if all(key in group for group in ignored):
                ignored.append({})
            next(group for group in ignored if key not in group).update(change)
        else:
            n_effective += 1
            faults += [(change, "wrong")] if differs(path, ours) else []

    for group in ignored:
        if differs(amend(source, tmp_path / "changed.gguf", group), original):
            faults.append((group, "not ignored by llama.cpp"))
    assert not faults
    assert n_effective >= 1
