"""A tiny random checkpoint of each family, written by transformers, and its GGUF twin."""

import copy
import hashlib
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from tiny_models import BOS, END, VOCABULARY_SIZE, write_json, write_tokenizer

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
# Tiny models gain nothing from threads, whose spinning slows the tests beside them.
torch.set_num_threads(1)

COMMON = {"vocab_size": VOCABULARY_SIZE, "bos_token_id": BOS, "eos_token_id": END}
SIZES = {"hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 2}
SIZES |= {"num_attention_heads": 4, "num_key_value_heads": 2, "max_position_embeddings": 512}
RMS = SIZES | {"rms_norm_eps": 0.01}
GPT2 = {"n_embd": 64, "n_layer": 2, "n_head": 4, "n_positions": 512, "layer_norm_epsilon": 0.01}
LLAMA_3 = {"rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.5, "high_freq_factor": 5.0}
LLAMA_3 |= {"original_max_position_embeddings": 128}
GEMMA = RMS | {"num_hidden_layers": 7, "head_dim": 32, "sliding_window": 12, "pad_token_id": None}
DELTA = {"linear_num_key_heads": 2, "linear_num_value_heads": 4, "linear_conv_kernel_dim": 4}
DELTA |= {"linear_key_head_dim": 32, "linear_value_head_dim": 32}
QWEN35 = SIZES | DELTA | {"num_hidden_layers": 4, "head_dim": 32}
EXPERTS = {"num_experts": 6, "num_experts_per_tok": 2, "moe_intermediate_size": 32}
GEMMA4 = GEMMA | {"global_head_dim": 64, "final_logit_softcapping": 6.0, "num_hidden_layers": 4}
GEMMA4 |= {"layer_types": ["sliding_attention", "full_attention"] * 2}
GEMMA4_KEYS = {"attention_k_eq_v": True, "num_global_key_value_heads": 1}
YARN = {"rope_type": "yarn", "factor": 8.0, "original_max_position_embeddings": 64}
LONG = {"short_factor": [1.0, 1.5, 2.0, 1.0, 2.0, 3.0], "long_factor": [1.0, 2, 3, 4, 5, 6]}
LFM2 = SIZES | {"num_hidden_layers": 3, "layer_types": ["conv", "full_attention", "conv"]}
GRANITE = {"embedding_multiplier": 3.0, "attention_multiplier": 0.1}
GRANITE |= {"residual_multiplier": 0.6, "logits_scaling": 1.5}
GPT_OSS = RMS | {"head_dim": 32, "sliding_window": 12, "num_local_experts": 6}
GPT_OSS |= {"num_experts_per_tok": 2}
MAMBA = "linear_attention"
# The converter pads the tokens of these to a multiple of 8, but not their embeddings.
PADDED = {"vocab_size": -(-VOCABULARY_SIZE // 8) * 8}
HYBRID = (
    RMS
    | PADDED
    | GRANITE
    | {"num_hidden_layers": 3, "layer_types": [MAMBA, "full_attention", MAMBA]}
)
HYBRID |= {"mamba_n_heads": 4, "mamba_d_state": 16, "mamba_chunk_size": 32}
HYBRID |= {"shared_intermediate_size": 96, "num_local_experts": 0, "num_experts_per_tok": 0}
NEMOTRON = {key: value for key, value in SIZES.items() if key != "num_hidden_layers"}
NEMOTRON |= {"head_dim": 32, "layer_norm_epsilon": 0.01, "ssm_state_size": 16, "chunk_size": 32}
NEMOTRON |= PADDED | {"mamba_num_heads": 4, "mamba_head_dim": 48, "n_groups": 2}
ROUTED = {"n_routed_experts": 6, "num_experts_per_tok": 2, "moe_intermediate_size": 32}
NEMOTRON_MOE = NEMOTRON | ROUTED | {"hybrid_override_pattern": "ME*ME"}
NEMOTRON_MOE |= {"moe_shared_expert_intermediate_size": 64, "routed_scaling_factor": 1.5}
# llama.cpp knows the routing of the published model by its size, and must be told that of others.
GLM = SIZES | ROUTED | {"num_key_value_heads": 4, "scoring_func": "sigmoid", "q_lora_rank": 32}
GLM |= {"kv_lora_rank": 64, "qk_rope_head_dim": 32, "qk_nope_head_dim": 32, "v_head_dim": 64}
GLM |= {"num_hidden_layers": 3, "first_k_dense_replace": 1}
LFM3 = SIZES | {"num_hidden_layers": 5, "head_dim": 32, "sliding_window": 12, "norm_eps": 0.01}
LFM3 |= {"pad_token_id": None}
MUSE = RMS | {"num_hidden_layers": 5, "head_dim": 32, "sliding_window": 12}
MUSE |= {"qk_scale_factor": 1.5, "output_multiplier": 0.8, "final_logit_softcapping": 5.0}
MUSE_TOWER = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
MUSE_TOWER |= {"num_attention_heads": 1, "pos_emb_height": 2, "pos_emb_width": 2, "patch_size": 2}


def rope(base, **more):
    return {"rope_parameters": {"rope_type": "default", "rope_theta": base, **more}}


def gemma_rope(local_base):
    full = rope(5000.0, rope_type="linear", factor=8.0)["rope_parameters"]
    sliding = rope(local_base)["rope_parameters"]
    return {"rope_parameters": {"full_attention": full, "sliding_attention": sliding}}


FAMILIES = {
    "gpt2": ("gpt2", GPT2 | {"n_ctx": 512}),
    "gpt2-options": (
        "gpt2",
        GPT2
        | {"n_inner": 80, "scale_attn_by_inverse_layer_idx": True, "tie_word_embeddings": False}
        | {"activation_function": "relu"},
    ),
    "phi2": (
        "phi",
        SIZES
        | {"num_key_value_heads": 4, "layer_norm_eps": 0.01, "partial_rotary_factor": 0.25}
        | {"intermediate_size": 256}
        | rope(10000.0, partial_rotary_factor=0.25),
    ),
    "llama": ("llama", RMS | rope(700.0) | {"hidden_size": 256, "intermediate_size": 256}),
    "llama-options": (
        "llama",
        RMS
        | rope(700.0, rope_type="linear", factor=2.0)
        | {"head_dim": 24, "attention_bias": True, "mlp_bias": True},
    ),
    "llama3": ("llama", RMS | rope(5000.0, **LLAMA_3) | {"tie_word_embeddings": True}),
    "mistral": ("mistral", RMS | rope(700.0) | {"sliding_window": 12}),
    "qwen2": ("qwen2", RMS | rope(700.0) | {"tie_word_embeddings": True}),
    "qwen2-window": (
        "qwen2",
        RMS | {"use_sliding_window": True, "sliding_window": 12, "max_window_layers": 1},
    ),
    "qwen3": ("qwen3", RMS | rope(700.0) | {"head_dim": 32}),
    "qwen3-moe": ("qwen3_moe", RMS | EXPERTS | {"head_dim": 32, "norm_topk_prob": True}),
    "qwen3-moe-options": ("qwen3_moe", RMS | EXPERTS | {"mlp_only_layers": [0]}),
    "qwen35": ("qwen3_5_text", QWEN35 | rope(700.0, partial_rotary_factor=0.25)),
    "qwen35-options": (
        "qwen3_5_text",
        QWEN35
        | {"linear_num_value_heads": 2, "linear_value_head_dim": 40, "linear_conv_kernel_dim": 3}
        | {"num_hidden_layers": 2, "layer_types": ["full_attention", "linear_attention"]}
        | {"tie_word_embeddings": True, "rms_norm_eps": 0.01},
    ),
    "qwen35-moe": ("qwen3_5_moe_text", QWEN35 | EXPERTS | {"shared_expert_intermediate_size": 64}),
    "gemma4": (
        "gemma4_text",
        GEMMA4
        | {"hidden_size_per_layer_input": 32, "vocab_size_per_layer_input": VOCABULARY_SIZE}
        | {"num_kv_shared_layers": 2, "use_double_wide_mlp": True},
    ),
    "gemma4-moe": (
        "gemma4_text",
        GEMMA4
        | GEMMA4_KEYS
        | {"hidden_size_per_layer_input": 0, "enable_moe_block": True}
        | {"num_experts": 6, "top_k_experts": 2, "moe_intermediate_size": 32},
    ),
    "gemma4-unified": ("gemma4_unified_text", GEMMA4 | GEMMA4_KEYS),
    "ministral3": (
        "ministral3",
        RMS
        | rope(700.0, **YARN, mscale=1.0, mscale_all_dim=1.0, llama_4_scaling_beta=0.3)
        | {"head_dim": 32},
    ),
    "phi3": ("phi3", RMS | {"pad_token_id": None, "original_max_position_embeddings": 512}),
    "smollm3": ("smollm3", RMS | rope(700.0) | {"num_hidden_layers": 4, "pad_token_id": None}),
    "granite": ("granite", RMS | rope(700.0) | GRANITE),
    "lfm2": ("lfm2", LFM2 | {"block_multiple_of": 32, "block_ffn_dim_multiplier": 1.5}),
    "lfm2-options": (
        "lfm2",
        LFM2 | {"conv_bias": True, "conv_L_cache": 4, "block_auto_adjust_ff_dim": False},
    ),
    "lfm2-moe": ("lfm2_moe", LFM2 | EXPERTS | {"num_dense_layers": 1}),
    "lfm3": ("lfm3", LFM3),
    "lfm3-options": (
        "lfm3",
        LFM3
        | {"use_sandwich_norm": False, "use_attention_gate": False, "conv_L_cache": 3}
        | {"num_hidden_layers": 3, "layer_types": ["full_attention", "conv", "sliding_attention"]},
    ),
    "gpt-oss": ("gpt_oss", GPT_OSS | rope(700.0, **YARN, truncate=True)),
    "gpt-oss-exact": ("gpt_oss", GPT_OSS | rope(700.0, **YARN, truncate=False)),
    "granite-hybrid": ("granitemoehybrid", HYBRID | {"tie_word_embeddings": True}),
    "granite-hybrid-moe": (
        "granitemoehybrid",
        HYBRID | {"num_local_experts": 6, "num_experts_per_tok": 2, "intermediate_size": 32},
    ),
    "granite-unmixed": (
        "granitemoehybrid",
        HYBRID
        | rope(700.0)
        | {"layer_types": ["full_attention"] * 3, "position_embedding_type": "rope"},
    ),
    "granite-hybrid-options": (
        "granitemoehybrid",
        HYBRID
        | {"time_step_limit": [0.3, 1.0], "mamba_proj_bias": True, "mamba_conv_bias": False}
        | {"mamba_n_groups": 2, "mamba_expand": 1, "position_embedding_type": "rope"},
    ),
    "nemotron": ("nemotron_h", NEMOTRON | {"hybrid_override_pattern": "M-M*--"}),
    "nemotron-moe": ("nemotron_h", NEMOTRON_MOE),
    "nemotron-latent": ("nemotron_h", NEMOTRON_MOE | {"moe_latent_size": 32}),
    "glm": ("glm4_moe_lite", GLM | rope(700.0)),
    "glm-options": (
        "glm4_moe_lite",
        GLM
        | rope(700.0, **YARN, mscale=1.0, mscale_all_dim=0.7)
        | {"q_lora_rank": None, "rope_interleave": False, "n_shared_experts": 2}
        | {"mlp_layer_types": ["sparse", "dense", "sparse"], "qk_nope_head_dim": 24},
    ),
    "muse": ("muse_glimmer", MUSE | rope(700.0)),
    "gemma3": ("gemma3_text", GEMMA | gemma_rope(10000.0) | {"query_pre_attn_scalar": 32}),
    "gemma3-options": (
        "gemma3_text",
        GEMMA
        | gemma_rope(300.0)
        | {"num_hidden_layers": 3, "sliding_window_pattern": 2, "query_pre_attn_scalar": 20}
        | {"final_logit_softcapping": 3.0},
    ),
}

# llama.cpp rounds the ends of YaRN's ramp to whole pairs, whatever the file says.
UNLIKE_LLAMA_CPP = {"gpt-oss-exact"}

# Its logits depend on the length of the whole text, so it has tests of its own.
LONG_PHI = RMS | {"pad_token_id": None, "original_max_position_embeddings": 256}
LONG_PHI |= rope(700.0, rope_type="longrope", partial_rotary_factor=0.75, **LONG)

# These scale by one more than their weights.
CENTERED_NORMS = "gemma3|qwen3_5(?!.*linear_attn)|muse_glimmer.*layernorm"

# The converter knows a pre-tokenizer by the ids of real vocabularies, so it has to be told.
CONVERT = """
import json, pathlib, runpy, sys
script, *paths = sys.argv[1:]
sys.path[:0] = [str(pathlib.Path(script).parent / part) for part in ("", "gguf-py")]
main = runpy.run_path(script)["main"]
from conversion.base import TextModel
identify = TextModel.get_vocab_base_pre
from conversion import gemma, glm, llama, phi
for model in (gemma.Gemma4Model, glm.Glm4MoeLiteModel, llama.LlamaModel, phi.Phi3MiniModel):
    def set_vocab(self, own=model.set_vocab):
        is_tiny = self.hparams["vocab_size"] < 1000
        return self._set_vocab_gpt2() if is_tiny else own(self)
    model.set_vocab = set_vocab
TextModel.get_vocab_base_pre = lambda self, t: "gpt-2" if len(t) < 1000 else identify(self, t)
# With the defaults that transformers adds, it would take any Nemotron for one with experts.
from conversion.base import ModelBase
def load_hparams(folder, *rest, own=ModelBase.load_hparams, **options):
    config = json.loads((folder / "config.json").read_text())
    return config if config["model_type"] == "nemotron_h" else own(folder, *rest, **options)
ModelBase.load_hparams = staticmethod(load_hparams)
for folder, target, outtype in zip(paths[::3], paths[1::3], paths[2::3]):
    sys.argv = [script, folder, "--outfile", target, "--outtype", outtype]
    sys.argv += ["--no-mtp"] * ("qwen3_5" in pathlib.Path(folder, "config.json").read_text())
    main()
"""


@torch.no_grad()
def randomize(model):
    """Fresh models have norms of 1, biases of 0 and flat attention, which hide most mistakes."""
    generator = torch.Generator().manual_seed(0)
    width = model.config.get_text_config().hidden_size
    for name, parameter in model.named_parameters():
        noise = torch.randn(parameter.shape, generator=generator)
        is_scale = parameter.dim() == 1 and name.endswith(("weight", "scale"))
        centre = is_scale and not re.search(CENTERED_NORMS, f"{model.config.model_type} {name}")
        is_matrix = parameter.dim() >= 2 and "conv" not in name.split(".")[-2]
        parameter.copy_(noise * 1.2 / width**0.5 if is_matrix else centre + noise / 4)
        if "gemma4" in model.config.model_type and "q_norm" in name:
            parameter /= 4  # Its scores are not scaled.
        if name.endswith("experts.gate_up_proj_bias"):
            parameter *= 30  # Some reach the limit of gpt-oss.
        if name.endswith(("mamba.A_log", "mixer.A_log")):
            parameter -= 2  # The state lasts for many tokens.
    for name, buffer in model.named_buffers():
        if name.endswith("layer_scalar"):
            buffer.fill_(0.8)
        elif name.endswith(("expert_bias", "correction_bias")):
            buffer.copy_(torch.randn(buffer.shape, generator=generator) / 4)
    return model.eval()


def get_class(model_type):
    classes = {"bert": "AutoModel", "muse_glimmer": "AutoModelForImageTextToText"}
    return getattr(transformers, classes.get(model_type, "AutoModelForCausalLM"))


def make_config(model_type, settings):
    settings = copy.deepcopy(COMMON | settings)  # transformers writes into them.
    if model_type == "muse_glimmer":  # Its text model has no class with logits.
        settings = {"text_config": settings, "vision_config": MUSE_TOWER}
        settings |= {"out_hidden_size": 8, "projector_hidden_size": 8}
    return transformers.AutoConfig.for_model(model_type, **settings)


def make_model(family, **changes):
    model_type, settings = ("phi3", LONG_PHI) if family == "phi3-long" else FAMILIES[family]
    config = make_config(model_type, settings | changes)
    return randomize(get_class(model_type).from_config(config, attn_implementation="eager"))


def spell_as_published(folder):
    """The hybrids came out before transformers renamed their layers' types."""
    config = json.loads((folder / "config.json").read_text())
    if config["model_type"] == "granitemoehybrid":
        config["layer_types"] = [
            "mamba" if t == MAMBA else "attention" for t in config["layer_types"]
        ]
    elif config["model_type"] == "nemotron_h":
        letters = {MAMBA: "M", "moe": "E", "full_attention": "*", "mlp": "-"}
        pattern = "".join(letters[name] for name in config.pop("layers_block_type"))
        config |= {"hybrid_override_pattern": pattern, "num_hidden_layers": len(pattern)}
        config["time_step_limit"] = [0.0, float("inf")]
        if "E" not in pattern:
            config = {k: v for k, v in config.items() if not re.search("expert|moe|_group$", k)}
    else:
        return folder
    write_json(folder / "config.json", config)
    return folder


def save(model, folder, **options):
    model.save_pretrained(folder, **options)
    write_tokenizer(folder)
    return folder


@torch.no_grad()
def predict(model, tokens):
    return model(torch.tensor([tokens])).logits[0].numpy()


def convert_all(llama, folders, outtype="f32", mmproj=False):
    """The GGUF file of each folder. The converter is slow, so its results are kept by content."""
    cache = llama.cache / "converted"
    cache.mkdir(parents=True, exist_ok=True)
    script = re.sub(r'\["--no-mtp"\].*', '["--mmproj"]', CONVERT) if mmproj else CONVERT
    targets = {}
    for folder in folders:
        digest = hashlib.sha256(CONVERT.encode())
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        targets[folder] = cache / f"{digest.hexdigest()[:24]}-{outtype}{'-tower' * mmproj}.gguf"

    if missing := {folder: path for folder, path in targets.items() if not path.exists()}:
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            command = [sys.executable, "-c", script, llama.get_converter()]
            for folder, path in missing.items():
                command += [folder, Path(scratch, path.name), outtype]
            result = subprocess.run(command, capture_output=True, text=True, check=False)
            assert result.returncode == 0, result.stderr[-3000:]
            for path in missing.values():
                Path(scratch, path.name).rename(path)
    return list(targets.values())
