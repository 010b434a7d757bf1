"""GGUF files with random weights, since speed does not depend on them."""

import functools
import math
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from llama_build import CACHE
from peers import quantize
from random_shapes import SHAPES, Shape


def _choose_type(mix: str, name: str, layer: int, n_layers: int, row_length: int) -> str:
    """The types that llama.cpp's quantizer gives a model with tied embeddings."""
    eighth = n_layers // 8
    important = layer < eighth or layer >= 7 * n_layers // 8 or (layer - eighth) % 3 == 2
    kind = mix
    if mix == "Q4_K_M":
        kind = (
            "Q6_K"
            if important and name in ("attn_v", "attn_qkv", "ffn_down", "ffn_down_exps")
            else "Q4_K"
        )
    if name.endswith("token_embd") and mix.startswith("Q4"):
        kind = "Q6_K"
    return {"Q4_K": "Q5_0", "Q6_K": "Q8_0"}.get(kind, kind) if row_length % 256 else kind


@functools.cache
def _make_matrix(kind: str, n_rows: int, row_length: int) -> Any:
    """Its rows repeat, but late enough for tokens to choose among all experts."""
    values = np.random.default_rng(0).standard_normal((1021, row_length), np.float32)
    rows = quantize(values / np.float32(row_length**0.5), kind)
    return np.resize(rows, (n_rows, rows.shape[1]))


def _add_vocabulary(writer: gguf.GGUFWriter, size: int) -> None:
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    tokens = [chr(code) for code in [*printable, *range(256, 512 - len(printable))]]
    merges = [(left, right) for left in tokens for right in tokens]
    merges += [(left + right, tail) for left, right in merges for tail in "abc"]
    merges = merges[: size - len(tokens) - 1]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list([*tokens, *(left + right for left, right in merges), "<|endoftext|>"])
    writer.add_token_types([gguf.TokenType.NORMAL] * (size - 1) + [gguf.TokenType.CONTROL])
    writer.add_token_merges([" ".join(merge) for merge in merges])
    writer.add_bos_token_id(size - 1)
    writer.add_eos_token_id(size - 1)


def _add_weights(writer: gguf.GGUFWriter, shape: Shape, mix: str) -> None:
    random = np.random.default_rng(0)

    def add(prefix: str, name: str, layer: int, size: tuple[int, ...]) -> None:
        full = prefix + name + ("" if name.endswith((".bias", "ssm_a")) else ".weight")
        if len(size) == 1:
            writer.add_tensor(full, np.full(size, -1 if name == "ssm_a" else 1, np.float32))
        elif name.endswith(("conv", "conv1d", "ffn_gate_inp")):
            writer.add_tensor(full, random.normal(0, size[1] ** -0.5, size).astype(np.float32))
        else:
            kind = _choose_type(mix, name, layer, len(shape.layers), size[-1])
            data = _make_matrix(kind, math.prod(size[:-1]), size[-1]).reshape(*size[:-1], -1)
            writer.add_tensor(full, data, raw_dtype=gguf.GGMLQuantizationType[kind])

    add("", "token_embd", 0, (shape.vocabulary_size, shape.settings["embedding_length"]))
    for name, size in shape.others.items():
        add("", name, 0, size)
    for layer, tensors in enumerate(shape.layers):
        for name, size in tensors.items():
            add(f"blk.{layer}.", name, layer, size)


def get_model(size: str, mix: str) -> Path:
    """The file, which is written to the cache folder the first time."""
    path = CACHE / "random-models" / f"{size}-{mix}.gguf"
    if path.exists():
        return path

    shape = SHAPES[size]
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = gguf.GGUFWriter(path.with_suffix(".partial"), shape.architecture)
    writer.add_context_length(8192)
    writer.add_block_count(len(shape.layers))
    adders = {int: writer.add_uint32, float: writer.add_float32, list: writer.add_array}
    for key, value in shape.settings.items():
        adders[type(value)](f"{shape.architecture}.{key}", value)
    writer.add_layer_norm_rms_eps(1e-5)
    _add_vocabulary(writer, shape.vocabulary_size)
    _add_weights(writer, shape, mix)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    _make_matrix.cache_clear()
    return path.with_suffix(".partial").rename(path)
