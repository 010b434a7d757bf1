"""GGUF files of Llama's architecture with random weights, since speed does not depend on them."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from llama_build import CACHE
from peers import quantize


@dataclass(frozen=True)
class Shape:
    width: int
    n_layers: int
    n_heads: int
    n_kv_heads: int
    inner_width: int
    vocabulary_size: int


SHAPES = {
    "small": Shape(576, 30, 9, 3, 1536, 49152),
    "large": Shape(2048, 16, 32, 8, 8192, 128256),
}


def _choose_type(mix: str, name: str, layer: int, n_layers: int, row_length: int) -> str:
    """The types that llama.cpp's quantizer gives a model with tied embeddings."""
    eighth = n_layers // 8
    important = layer < eighth or layer >= 7 * n_layers // 8 or (layer - eighth) % 3 == 2
    kind = mix
    if mix == "Q4_K_M":
        kind = "Q6_K" if important and name in ("attn_v", "ffn_down") else "Q4_K"
    if name == "token_embd" and mix.startswith("Q4"):
        kind = "Q6_K"
    return {"Q4_K": "Q5_0", "Q6_K": "Q8_0"}.get(kind, kind) if row_length % 256 else kind


@functools.cache
def _make_matrix(kind: str, n_rows: int, row_length: int) -> Any:
    values = np.random.default_rng(0).standard_normal((61, row_length), np.float32)
    rows = quantize(values / np.float32(row_length**0.5), kind)
    return np.resize(rows, (n_rows, rows.shape[1]))


def _add_vocabulary(writer: gguf.GGUFWriter, size: int) -> None:
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    tokens = [chr(code) for code in [*printable, *range(256, 512 - len(printable))]]
    merges = [(left, right) for left in tokens for right in tokens]
    merges += [(left + right, tail) for left, right in merges for tail in "ab"]
    merges = merges[: size - len(tokens) - 1]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list([*tokens, *(left + right for left, right in merges), "<|endoftext|>"])
    writer.add_token_types([gguf.TokenType.NORMAL] * (size - 1) + [gguf.TokenType.CONTROL])
    writer.add_token_merges([" ".join(merge) for merge in merges])
    writer.add_bos_token_id(size - 1)
    writer.add_eos_token_id(size - 1)


def _add_weights(writer: gguf.GGUFWriter, shape: Shape, mix: str) -> None:
    width, inner = shape.width, shape.inner_width
    kv_width = width // shape.n_heads * shape.n_kv_heads
    matrices = {
        "attn_q": (width, width),
        "attn_k": (kv_width, width),
        "attn_v": (kv_width, width),
        "attn_output": (width, width),
        "ffn_gate": (inner, width),
        "ffn_up": (inner, width),
        "ffn_down": (width, inner),
    }

    def add(prefix: str, name: str, layer: int, n_rows: int, row_length: int) -> None:
        kind = _choose_type(mix, name, layer, shape.n_layers, row_length)
        data = _make_matrix(kind, n_rows, row_length)
        writer.add_tensor(f"{prefix}{name}.weight", data, raw_dtype=gguf.GGMLQuantizationType[kind])

    add("", "token_embd", 0, shape.vocabulary_size, width)
    writer.add_tensor("output_norm.weight", np.ones(width, np.float32))
    for layer in range(shape.n_layers):
        for name in ("attn_norm", "ffn_norm"):
            writer.add_tensor(f"blk.{layer}.{name}.weight", np.ones(width, np.float32))
        for name, size in matrices.items():
            add(f"blk.{layer}.", name, layer, *size)


def get_model(size: str, mix: str) -> Path:
    """The file, which is written to the cache folder the first time."""
    path = CACHE / "random-models" / f"{size}-{mix}.gguf"
    if path.exists():
        return path

    shape = SHAPES[size]
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = gguf.GGUFWriter(path.with_suffix(".partial"), "llama")
    writer.add_context_length(8192)
    writer.add_embedding_length(shape.width)
    writer.add_block_count(shape.n_layers)
    writer.add_feed_forward_length(shape.inner_width)
    writer.add_head_count(shape.n_heads)
    writer.add_head_count_kv(shape.n_kv_heads)
    writer.add_layer_norm_rms_eps(1e-5)
    _add_vocabulary(writer, shape.vocabulary_size)
    _add_weights(writer, shape, mix)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    _make_matrix.cache_clear()
    return path.with_suffix(".partial").rename(path)
