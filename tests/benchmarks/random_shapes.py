"""The settings and tensors of GGUF files that are shaped like published models."""

from dataclasses import dataclass, field
from typing import Any

Tensors = dict[str, tuple[int, ...]]


@dataclass
class Shape:
    architecture: str
    vocabulary_size: int
    settings: dict[str, Any]
    layers: list[Tensors]
    others: Tensors = field(default_factory=dict)
    can_go_back: bool = True


def _attention(width: int, n_heads: int, n_kv_heads: int, size: int) -> Tensors:
    return {
        "attn_q": (n_heads * size, width),
        "attn_k": (n_kv_heads * size, width),
        "attn_v": (n_kv_heads * size, width),
        "attn_output": (width, n_heads * size),
    }


def _mlp(width: int, inner: int, suffix: str = "", *stack: int) -> Tensors:
    up, down = (*stack, inner, width), (*stack, width, inner)
    return {f"ffn_gate{suffix}": up, f"ffn_up{suffix}": up, f"ffn_down{suffix}": down}


def _norms(width: int, *names: str) -> Tensors:
    return {f"{name}_norm": (width,) for name in names}


def _sizes(width: int, inner: Any, n_heads: int, n_kv_heads: Any) -> dict[str, Any]:
    return {
        "embedding_length": width,
        "feed_forward_length": inner,
        "attention.head_count": n_heads,
        "attention.head_count_kv": n_kv_heads,
    }


def _llama(
    width: int, n_layers: int, n_heads: int, n_kv_heads: int, inner: int, size: int
) -> Shape:
    layer = _attention(width, n_heads, n_kv_heads, width // n_heads) | _mlp(width, inner)
    layer |= _norms(width, "attn", "ffn")
    sizes = _sizes(width, inner, n_heads, n_kv_heads)
    return Shape("llama", size, sizes, [layer] * n_layers, _norms(width, "output"))


def _qwen35() -> Shape:
    """Qwen3.5-0.8B."""
    common = _mlp(1024, 3584) | _norms(1024, "attn", "post_attention")
    full = _attention(1024, 8, 2, 256) | {"attn_q": (4096, 1024)} | _norms(256, "attn_q", "attn_k")
    delta: Tensors = {"attn_qkv": (6144, 1024), "attn_gate": (2048, 1024), "ssm_out": (1024, 2048)}
    delta |= {"ssm_alpha": (16, 1024), "ssm_beta": (16, 1024), "ssm_conv1d": (6144, 4)}
    delta |= {"ssm_a": (16,), "ssm_dt.bias": (16,), "ssm_norm": (128,)}

    settings = _sizes(1024, 3584, 8, 2) | {"full_attention_interval": 4}
    settings |= {"attention.key_length": 256, "attention.value_length": 256}
    settings |= {"rope.dimension_count": 64, "rope.dimension_sections": [11, 11, 10, 0]}
    settings |= {"ssm.conv_kernel": 4, "ssm.state_size": 128, "ssm.inner_size": 2048}
    settings |= {"ssm.group_count": 16, "ssm.time_step_rank": 16}
    layers = [common | kind for kind in [delta, delta, delta, full] * 6]
    return Shape("qwen35", 248320, settings, layers, _norms(1024, "output"), can_go_back=False)


def _gemma4() -> Shape:
    """Gemma 4 E2B."""
    slides, inner = [True, True, True, True, False] * 7, [6144] * 15 + [12288] * 20
    common = _norms(1536, "attn", "post_attention", "ffn", "post_ffw", "post")
    common |= {"inp_gate": (256, 1536), "proj": (1536, 256), "layer_output_scale": (1,)}
    layers = [
        common | _mlp(1536, width) | _attention(1536, 8, 1, size) | _norms(size, "attn_q", "attn_k")
        for width, size in zip(inner, (256 if s else 512 for s in slides), strict=True)
    ]
    others = _norms(1536, "output") | _norms(256, "per_layer_proj") | {"rope_freqs": (256,)}
    others |= {"per_layer_token_embd": (262144, 35 * 256), "per_layer_model_proj": (35 * 256, 1536)}

    settings = _sizes(1536, inner, 8, 1) | {"embedding_length_per_layer_input": 256}
    settings |= {"attention.sliding_window": 512, "attention.sliding_window_pattern": slides}
    settings |= {"attention.shared_kv_layers": 20, "final_logit_softcapping": 30.0}
    for key in ("attention.key_length", "attention.value_length", "rope.dimension_count"):
        settings |= {key: 512, f"{key}_swa": 256}
    return Shape("gemma4", 262144, settings, layers, others)


def _lfm2_moe() -> Shape:
    """LFM2-8B-A1B."""
    n_kv_heads = [8 * (i in (2, 6, 10, 14, 18, 21)) for i in range(24)]
    full = _attention(2048, 32, 8, 64) | _norms(64, "attn_q", "attn_k")
    short: Tensors = {"shortconv.in_proj": (6144, 2048), "shortconv.out_proj": (2048, 2048)}
    short |= {"shortconv.conv": (2048, 3)}
    experts = _mlp(2048, 1792, "_exps", 32) | {
        "ffn_gate_inp": (32, 2048),
        "exp_probs_b.bias": (32,),
    }
    layers = [
        _norms(2048, "attn", "ffn")
        | (full if n else short)
        | (experts if i > 1 else _mlp(2048, 7168))
        for i, n in enumerate(n_kv_heads)
    ]

    settings = _sizes(2048, 7168, 32, n_kv_heads) | {"shortconv.l_cache": 3}
    settings |= {"expert_count": 32, "expert_used_count": 4, "expert_feed_forward_length": 1792}
    settings |= {"leading_dense_block_count": 2, "expert_gating_func": 2}
    return Shape("lfm2moe", 65536, settings, layers, _norms(2048, "token_embd"), can_go_back=False)


SHAPES = {
    "small": _llama(576, 30, 9, 3, 1536, 49152),
    "medium": _llama(960, 32, 15, 5, 2560, 49152),
    "large": _llama(2048, 16, 32, 8, 8192, 128256),
    "8b": _llama(4096, 32, 32, 8, 14336, 128256),
    "tiny": _llama(256, 2, 4, 2, 512, 40960),
    "qwen35": _qwen35(),
    "gemma4": _gemma4(),
    "moe": _lfm2_moe(),
}
