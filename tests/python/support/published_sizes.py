"""The settings of published models, in the spelling of their own config.json.

Where a comment says so, they are those of the class in transformers, which describes that model.
The others are from the model's config.json on the hub, or from copies of it in public repositories.
"""

BLOCK_FP8 = {"quant_method": "fp8", "activation_scheme": "dynamic", "weight_block_size": [128, 128]}
TENSOR_FP8 = {"quant_method": "fp8", "activation_scheme": "static", "weight_block_size": None}
FULL, SLIDING = "full_attention", "sliding_attention"


def sizes(layers, width, inner, heads, key_heads, vocabulary, context, **more):
    names = ["num_hidden_layers", "hidden_size", "intermediate_size", "num_attention_heads"]
    names += ["num_key_value_heads", "vocab_size", "max_position_embeddings"]
    values = layers, width, inner, heads, key_heads, vocabulary, context
    return {k: v for k, v in zip(names, values, strict=True) if v is not None} | more


def every(period, layers, other):
    return [FULL if (i + 1) % period == 0 else other for i in range(layers)]


def wrap(model_type, text_type, text, **outer):
    return {"model_type": model_type, "text_config": {"model_type": text_type} | text} | outer


def qwen35(layers, width, inner, heads, key_heads, value_heads, tied=False, **more):
    rope = {"rope_type": "default", "rope_theta": 10000000, "partial_rotary_factor": 0.25}
    rope |= {"mrope_interleaved": True, "mrope_section": [11, 11, 10]}
    text = sizes(layers, width, inner, heads, key_heads, 248320, 262144, head_dim=256, **more)
    text |= {"layer_types": every(4, layers, "linear_attention"), "full_attention_interval": 4}
    text |= {"linear_num_key_heads": 16, "linear_num_value_heads": value_heads}
    text |= {"attn_output_gate": True, "mlp_only_layers": [], "mtp_num_hidden_layers": 1}
    text |= {"mamba_ssm_dtype": "float32", "rope_parameters": rope}
    name = "qwen3_5" if inner else "qwen3_5_moe"
    return wrap(name, f"{name}_text", text, tie_word_embeddings=tied)


def qwen35_experts(width):
    counts = {"num_experts": 256, "num_experts_per_tok": 8}
    return counts | {"moe_intermediate_size": width, "shared_expert_intermediate_size": width}


def gemma4(layers, width, inner, heads, key_heads, *, period=6, name="gemma4", **more):
    is_small = "num_kv_shared_layers" in more
    full = {"rope_type": "proportional", "rope_theta": 1e6, "partial_rotary_factor": 0.25}
    text = sizes(layers, width, inner, heads, key_heads, 262144, 131072 if is_small else 262144)
    text |= {"head_dim": 256, "global_head_dim": 512, "final_logit_softcapping": 30.0}
    text |= {"rope_parameters": {FULL: full, SLIDING: {"rope_type": "default", "rope_theta": 1e4}}}
    text |= {"layer_types": every(period, layers, SLIDING), "attention_k_eq_v": not is_small}
    text |= {"sliding_window": 512 if is_small else 1024, "num_kv_shared_layers": 0}
    text |= {"hidden_size_per_layer_input": 256 * is_small, "vocab_size_per_layer_input": 262144}
    text |= {"use_bidirectional_attention": None if is_small else "vision"}
    text |= {"num_experts": None, "top_k_experts": None, "num_global_key_value_heads": None}
    towers = {"vision_config": {}, "audio_config": {} if is_small else None}
    return wrap(name, f"{name}_text", text | more, tie_word_embeddings=True, **towers)


def granite(model_type, *numbers, **more):
    settings = {"model_type": model_type, "embedding_multiplier": 12, "rms_norm_eps": 1e-5}
    settings |= {"attention_multiplier": 0.015625, "rope_scaling": None}
    return settings | sizes(*numbers, tie_word_embeddings=True, **more)


YARN = {"rope_type": "yarn", "beta_fast": 32.0, "beta_slow": 1.0}
GPT_OSS = sizes(24, 2880, 2880, 64, 8, 201088, 131072, head_dim=64, sliding_window=128)
GPT_OSS |= {"rope_scaling": YARN | {"factor": 32.0, "original_max_position_embeddings": 4096}}
GPT_OSS["rope_scaling"]["truncate"] = False
GPT_OSS |= {"model_type": "gpt_oss", "rope_theta": 150000, "layer_types": every(2, 24, SLIDING)}
GPT_OSS |= {"num_local_experts": 32, "num_experts_per_tok": 4, "experts_per_token": 4}
GPT_OSS |= {"swiglu_limit": 7.0, "initial_context_length": 4096, "attention_bias": True}

MINISTRAL_ROPE = YARN | {"type": "yarn", "mscale": 1.0, "mscale_all_dim": 1.0, "rope_theta": 1e6}
MINISTRAL_ROPE |= {"factor": 16.0, "original_max_position_embeddings": 16384}
MINISTRAL = sizes(34, 4096, 14336, 32, 8, 131072, 262144, head_dim=128, sliding_window=None)
MINISTRAL |= {"rope_parameters": MINISTRAL_ROPE | {"llama_4_scaling_beta": 0.1}}

NEMOTRON = sizes(52, 2688, 1856, 32, 2, 131072, 262144, head_dim=128, sliding_window=None)
NEMOTRON |= {"hybrid_override_pattern": "MEMEM*E" * 4 + "MEMEM*EMEMEMEM*EMEMEMEME"}
NEMOTRON |= {"model_type": "nemotron_h", "mamba_num_heads": 64, "mamba_head_dim": 64, "expand": 2}
NEMOTRON |= {"ssm_state_size": 128, "n_groups": 8, "conv_kernel": 4, "mlp_hidden_act": "relu2"}
NEMOTRON |= {"n_routed_experts": 128, "n_shared_experts": 1, "num_experts_per_tok": 6}
NEMOTRON |= {"moe_intermediate_size": 1856, "moe_shared_expert_intermediate_size": 3712}
NEMOTRON |= {"routed_scaling_factor": 2.5, "norm_topk_prob": True, "n_group": 1, "topk_group": 1}
NEMOTRON |= {"time_step_floor": 1e-4, "time_step_min": 0.001, "time_step_max": 0.1}
NEMOTRON |= {"rope_theta": 10000, "partial_rotary_factor": 1.0, "norm_eps": 1e-5}
NEMOTRON |= {"residual_in_fp32": False, "use_conv_bias": True, "tie_word_embeddings": False}

GLM = sizes(47, 2048, 10240, 20, 20, 154880, 202752, first_k_dense_replace=1, q_lora_rank=768)
GLM |= {"model_type": "glm4_moe_lite", "kv_lora_rank": 512, "v_head_dim": 256}
GLM |= {"qk_nope_head_dim": 192, "qk_rope_head_dim": 64, "routed_scaling_factor": 1.8}
GLM |= {"n_routed_experts": 64, "n_shared_experts": 1, "num_experts_per_tok": 4}
GLM |= {"moe_intermediate_size": 1536, "num_nextn_predict_layers": 1, "tie_word_embeddings": False}

LFM = {"conv_L_cache": 3, "conv_bias": False, "norm_eps": 1e-5, "rope_theta": 1e6}
LFM2 = sizes(16, 1024, None, 16, 8, 65536, 128000, block_ff_dim=6656, block_multiple_of=256)
LFM2 |= LFM | {"block_auto_adjust_ff_dim": True, "block_ffn_dim_multiplier": 1.0}
LFM2 |= {"model_type": "lfm2", "full_attn_idxs": [2, 5, 8, 10, 12, 14]}
LFM2_MOE = sizes(24, 2048, 7168, 32, 8, 65536, 128000, moe_intermediate_size=1792) | LFM
LFM2_MOE |= {"layer_types": [FULL if i in (2, 6, 10, 14, 18, 21) else "conv" for i in range(24)]}
LFM3 = sizes(24, 2048, 7680, 16, 4, 128000, 262144, head_dim=128, sliding_window=256)
LFM3 |= {"layer_types": ["conv", "conv", *[FULL, "conv", SLIDING, "conv"] * 5, FULL, "conv"]}
LFM3 |= {"model_type": "lfm3", "conv_L_cache": 7, "use_sandwich_norm": True}
LFM3["rope_parameters"] = {
    FULL: {"rope_type": "default", "rope_theta": 1e6, "partial_rotary_factor": 0.5},
    SLIDING: {"rope_type": "default", "rope_theta": 10000},
}

# The factors themselves are not the model's.
PHI4 = sizes(32, 3072, 8192, 24, 8, 200064, 131072, partial_rotary_factor=0.75, full_attn_mod=1)
PHI4 |= {"rope_scaling": {"type": "longrope", "short_factor": [1] * 48, "long_factor": [2] * 48}}
PHI4 |= {"model_type": "phi3", "original_max_position_embeddings": 4096, "interpolate_factor": 1}
PHI4 |= {"sliding_window": 262144, "lm_head_bias": False, "tie_word_embeddings": True}

MAMBA = {"mamba_d_conv": 4, "mamba_d_state": 128, "mamba_n_groups": 1, "mamba_conv_bias": True}
MAMBA |= {"position_embedding_type": "nope", "num_local_experts": 0, "num_experts_per_tok": 0}
MAMBA |= {"mamba_n_heads": 64, "mamba_d_head": 64, "mamba_expand": 2}
MAMBA |= {"layer_types": ["attention" if i % 10 == 5 else "mamba" for i in range(40)]}

MUSE = sizes(52, 6656, 19968, 32, 2, 202048, None, head_dim=128, sliding_window=2048)
MUSE |= {"layer_types": every(4, 52, SLIDING), "qk_scale_factor": 3.87}

SIZES = {
    "Qwen3.5-0.8B": qwen35(24, 1024, 3584, 8, 2, 16, tied=True),
    "Qwen3.5-9B": qwen35(32, 4096, 12288, 16, 4, 32),  # the class
    "Qwen3.8-27B": qwen35(64, 5120, 17408, 24, 4, 48, output_gate_type="swish")
    | {"quantization_config": BLOCK_FP8},
    "Qwen3.5-122B-A10B": qwen35(48, 3072, None, 32, 2, 64, **qwen35_experts(1024)),
    "Qwen3-30B-A3B": {"model_type": "qwen3_moe", "quantization_config": BLOCK_FP8}  # the class
    | sizes(48, 2048, 6144, 32, 4, 151936, 40960, head_dim=128, num_experts=128),
    "gemma-4-E2B": gemma4(
        35, 1536, 6144, 8, 1, period=5, num_kv_shared_layers=20, use_double_wide_mlp=True
    ),
    "gemma-4-E4B": gemma4(42, 2560, 10240, 8, 2, num_kv_shared_layers=18),
    "gemma-4-12B": gemma4(
        48, 3840, 15360, 16, 8, name="gemma4_unified", num_global_key_value_heads=1
    ),
    "gemma-4-26B-A4B": gemma4(
        *(30, 2816, 2112, 16, 8),
        num_global_key_value_heads=2,
        enable_moe_block=True,
        num_experts=128,
        top_k_experts=8,
        moe_intermediate_size=704,
    ),
    "gemma-4-31B": gemma4(60, 5376, 21504, 32, 16, num_global_key_value_heads=4),
    "gpt-oss-20b": GPT_OSS | {"quantization_config": {"quant_method": "mxfp4"}},
    "LFM2-350M": LFM2,
    "LFM2-8B-A1B": LFM2_MOE | {"model_type": "lfm2_moe"},
    "LFM3-1.7B": LFM3,
    "Ministral-3-8B": wrap(  # the class
        "mistral3", "ministral3", MINISTRAL, tie_word_embeddings=False
    )
    | {"quantization_config": TENSOR_FP8},
    "Phi-4-mini": PHI4,
    "SmolLM3-3B": {"model_type": "smollm3", "no_rope_layers": [1, 1, 1, 0] * 9}
    | sizes(36, 2048, 11008, 16, 4, 128256, 65536, rope_theta=5e6, sliding_window=None),
    "granite-3.3-2b": granite("granite", 40, 2048, 8192, 32, 8, 49159, 131072, logits_scaling=8.0),
    "granite-4.0-h-micro": granite(
        *("granitemoehybrid", 40, 2048, 8192, 32, 8, 100352, 131072),
        shared_intermediate_size=8192,
        **MAMBA,
    ),
    "granite-4.0-h-tiny": granite(
        *("granitemoehybrid", 40, 1536, 512, 12, 4, 100352, 131072),
        shared_intermediate_size=1024,
        **MAMBA | {"mamba_n_heads": 48, "num_local_experts": 64, "num_experts_per_tok": 6},
    ),
    "Muse-Glimmer-30B": wrap("muse_glimmer", "muse_glimmer_text", MUSE),
    "Nemotron-3-Nano-30B-A3B": NEMOTRON,
    "GLM-4.7-Flash": GLM,
}

HALVES = {"image_mean": [0.5] * 3, "image_std": [0.5] * 3}
STEPS = {"do_resize": True, "do_rescale": True, "rescale_factor": 0.00392156862745098}
QWEN_IMAGES = HALVES | {"size": {"longest_edge": 16777216, "shortest_edge": 65536}}
QWEN_IMAGES |= {"patch_size": 16, "temporal_patch_size": 2, "merge_size": 2}
QWEN_TOWER = {"deepstack_visual_indexes": [], "depth": 27, "hidden_act": "gelu_pytorch_tanh"}
QWEN_TOWER |= {"hidden_size": 1152, "in_channels": 3, "intermediate_size": 4304, "num_heads": 16}
QWEN_TOWER |= {"num_position_embeddings": 2304, "out_hidden_size": 5120, "patch_size": 16}
QWEN_TOWER |= {"spatial_merge_size": 2, "temporal_patch_size": 2}
GEMMA3_IMAGES = STEPS | HALVES | {"do_convert_rgb": None, "do_pan_and_scan": None, "resample": 2}
GEMMA3_IMAGES |= {"do_normalize": True, "size": {"height": 896, "width": 896}}
GEMMA3_TOWER = {"hidden_size": 1152, "image_size": 896, "intermediate_size": 4304, "patch_size": 14}
GEMMA3_TOWER |= {"num_attention_heads": 16, "num_hidden_layers": 27, "vision_use_head": False}
GEMMA4_IMAGES = STEPS | {"do_normalize": False, "image_mean": [0.0] * 3, "image_std": [1.0] * 3}
GEMMA4_IMAGES |= {"max_soft_tokens": 280, "patch_size": 16, "pooling_kernel_size": 3, "resample": 3}
GEMMA4_TOWER = sizes(27, 1152, 4304, 16, 16, None, 131072, head_dim=72, global_head_dim=72)
GEMMA4_TOWER |= {"patch_size": 16, "pooling_kernel_size": 3, "position_embedding_size": 10240}
GEMMA4_TOWER |= {"rope_parameters": {"rope_theta": 100.0, "rope_type": "default"}}
GEMMA4_TOWER |= {"standardize": True, "use_clipped_linears": False, "attention_bias": False}
SMOL_TEXT = sizes(32, 960, 2560, 15, 5, 49280, 8192, head_dim=64, rope_theta=100000)
SMOL_TEXT |= {"rope_interleaved": False, "qk_layer_norms": False, "pixel_shuffle_factor": 4}
SMOL_TOWER = {"hidden_size": 768, "image_size": 512, "num_attention_heads": 12, "patch_size": 16}
SMOL_IMAGES = STEPS | HALVES | {"do_image_splitting": True, "do_pad": True, "resample": 1}
SMOL_IMAGES |= {"size": {"longest_edge": 2048}, "max_image_size": {"longest_edge": 512}}

# config.json, at times with fewer layers for text, and the files of the processor.
VISION = {
    "SmolVLM2-500M": (
        wrap("smolvlm", "llama", SMOL_TEXT, scale_factor=4, vision_config=SMOL_TOWER),
        {"preprocessor_config.json": SMOL_IMAGES, "processor_config.json": {"image_seq_len": 64}},
    ),
    "Qwen3-VL": (  # the class
        wrap("qwen3_vl", "qwen3_vl_text", sizes(3, 3584, 128, 32, 8, 8, 8), vision_config={}),
        {"preprocessor_config.json": QWEN_IMAGES},
    ),
    "Qwen3.8-27B": (
        qwen35(4, 5120, 17408, 24, 4, 48) | {"vision_config": QWEN_TOWER},
        {"processor_config.json": {"image_processor": QWEN_IMAGES}},
    ),
    "gemma-3-4b": (
        wrap("gemma3", "gemma3_text", sizes(6, 2560, 10240, *[None] * 4))
        | {"vision_config": GEMMA3_TOWER, "mm_tokens_per_image": 256},
        {"preprocessor_config.json": GEMMA3_IMAGES},
    ),
    "gemma-4-31B": (
        gemma4(6, 5376, 21504, 32, 16, num_global_key_value_heads=4)
        | {"vision_config": GEMMA4_TOWER},
        {"processor_config.json": {"image_processor": GEMMA4_IMAGES}},
    ),
    "gemma-4-E2B": (  # the class, and a tower for sound
        SIZES["gemma-4-E2B"] | {"vision_config": {"use_clipped_linears": True}},
        {"processor_config.json": {"image_processor": GEMMA4_IMAGES}},
    ),
    "gemma-4-12B": (  # the class
        SIZES["gemma-4-12B"],
        {"processor_config.json": {"image_processor": GEMMA4_IMAGES}},
    ),
}
