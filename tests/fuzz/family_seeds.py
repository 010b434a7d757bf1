"""Writes a folder's seed and a GGUF one for each of the newer families of language models.

transformers names the weights, and our converter the rest, so this needs `./dev run`.
"""

import math
import struct
import sys
import tempfile
from pathlib import Path

import gi
from make_corpus import (
    CONTEXT,
    HERE,
    TOKENS,
    WIDTH,
    bundle,
    gguf_header,
    gguf_metadata,
    safetensors_header,
    write,
)

gi.require_version("GGML", "1.0")
sys.path.append(str(HERE.parent / "python" / "support"))

from gi.repository import GGML
from model_families import MAMBA, VOCABULARY_SIZE, get_class, make_config, save

SIZES = {"hidden_size": WIDTH, "intermediate_size": 4, "num_hidden_layers": 1, "head_dim": 4}
SIZES |= {"num_attention_heads": 2, "num_key_value_heads": 1, "max_position_embeddings": CONTEXT}
SIZES |= {"pad_token_id": None}
EXPERTS = {"num_experts_per_tok": 2, "moe_intermediate_size": 4}
YARN = {"rope_type": "yarn", "rope_theta": 100.0, "factor": 4.0}
YARN |= {"original_max_position_embeddings": 4}
LONG = {"rope_type": "longrope", "short_factor": [1.0, 2.0], "long_factor": [2.0, 4.0]}
SECTIONS = {"full_attention": {"rope_type": "proportional", "rope_theta": 100.0}}
SECTIONS |= {"sliding_attention": {"rope_type": "default", "rope_theta": 10.0}}
DELTA = {"linear_num_key_heads": 1, "linear_num_value_heads": 2, "linear_conv_kernel_dim": 2}
DELTA |= {"linear_key_head_dim": 2, "linear_value_head_dim": 2, "partial_rotary_factor": 0.5}
SLIDING, FULL = "sliding_attention", "full_attention"


def stack(*types):
    return {"layer_types": list(types), "num_hidden_layers": len(types), "sliding_window": 2}


FAMILIES = {
    "qwen3_moe": EXPERTS | {"num_experts": 2, "norm_topk_prob": True},
    "qwen3_5_text": DELTA | stack(MAMBA, FULL),
    "qwen3_5_moe_text": DELTA
    | EXPERTS
    | stack(MAMBA)
    | {"num_experts": 2, "shared_expert_intermediate_size": 4},
    "gemma4_text": stack(SLIDING, FULL, FULL)
    | {"global_head_dim": 8, "num_kv_shared_layers": 1, "hidden_size_per_layer_input": 2}
    | {"vocab_size_per_layer_input": VOCABULARY_SIZE},
    "gemma4_unified_text": stack(FULL) | {"global_head_dim": 8, "attention_k_eq_v": True},
    "ministral3": {"rope_parameters": YARN | {"llama_4_scaling_beta": 0.5}},
    "phi3": {"rope_parameters": LONG, "original_max_position_embeddings": 4},
    "smollm3": {"no_rope_layers": [1], "use_sliding_window": False},
    "granite": {"attention_multiplier": 0.5, "logits_scaling": 2.0},
    "granitemoehybrid": stack(MAMBA, FULL)
    | {
        "mamba_n_heads": 2,
        "mamba_d_state": 2,
        "mamba_d_conv": 2,
        "time_step_limit": [0.0, math.inf],
    }
    | {"num_local_experts": 2, "shared_intermediate_size": 4},
    "nemotron_h": EXPERTS
    | {"hybrid_override_pattern": "M*E", "num_hidden_layers": 3, "n_routed_experts": 2}
    | {"mamba_num_heads": 2, "mamba_head_dim": 2, "n_groups": 2, "ssm_state_size": 2}
    | {"moe_shared_expert_intermediate_size": 4, "moe_latent_size": 4},
    "glm4_moe_lite": EXPERTS
    | {"mlp_layer_types": ["sparse"], "n_routed_experts": 2, "q_lora_rank": 4, "kv_lora_rank": 4}
    | {"qk_rope_head_dim": 4, "qk_nope_head_dim": 2, "v_head_dim": 2},
    "gpt_oss": stack(SLIDING)
    | {
        "num_local_experts": 2,
        "num_experts_per_tok": 2,
        "rope_parameters": YARN | {"truncate": False},
    },
    "lfm2": stack("conv", FULL) | {"block_multiple_of": 4},
    "lfm2_moe": EXPERTS | stack("conv") | {"num_experts": 2, "num_dense_layers": 0},
    "lfm3": stack("conv", SLIDING, FULL) | {"conv_L_cache": 2, "rope_parameters": SECTIONS},
    "muse_glimmer": stack(SLIDING) | {"layer_rope_theta": [100.0], "qk_scale_factor": 2.0},
}


def list_shapes(weights):
    """Without towers, and for the tokens of the other seeds."""
    return {
        name: [len(TOKENS) if n == VOCABULARY_SIZE else n for n in weights.get_tensor(name).shape]
        for name in weights.get_tensor_names()
        if "vision" not in name
    }


def make_config_seed(model_type, settings, folder):
    config = {"text_config": settings} if model_type == "muse_glimmer" else settings
    header = safetensors_header(list_shapes(GGML.WeightFile.load(folder)))
    return bundle({"model_type": model_type} | config, {"model.safetensors": header})


def make_gguf_seed(folder):
    GGML.ModelConverter(folder).save(folder / "model.gguf")
    weights = GGML.WeightFile.load(folder / "model.gguf")
    name = weights.get_metadata("general.architecture").unpack()
    metadata = {k: v for k, v in gguf_metadata(name, "gpt2").items() if not k.startswith(name)}
    metadata |= {
        key: weights.get_metadata(key).unpack()
        for key in weights.get_metadata_keys()
        if key.startswith(name)
    }

    # RoPE's divisors come first and have data, since the filler has zeros.
    shapes = sorted(list_shapes(weights).items(), key=lambda item: not item[0].startswith("rope"))
    divisors = struct.pack("<8f", *[2] * 8) * sum(name.startswith("rope") for name, _ in shapes)
    return gguf_header(metadata, [(None, *item) for item in shapes]) + divisors


def main():
    for model_type, own in FAMILIES.items():
        settings = SIZES | own
        with tempfile.TemporaryDirectory() as scratch:
            config = make_config(model_type, settings)
            folder = save(get_class(model_type).from_config(config), Path(scratch))
            name = f"seed-{model_type}"
            write(HERE / "corpus/config" / name, make_config_seed(model_type, settings, folder))
            write(HERE / "corpus/gguf" / name, make_gguf_seed(folder))


if __name__ == "__main__":
    main()
