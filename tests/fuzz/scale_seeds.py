"""Writes the seeds for weights with scales apart, for the newer types, and for Ollama's names."""

import itertools
import math

from make_corpus import (
    HERE,
    bundle,
    describe_weights,
    gguf_header,
    gguf_metadata,
    make_configs,
    write,
)

SIZES = {"F32": 4, "BF16": 2}
WIDE = {"hidden_size": 32, "intermediate_size": 32, "head_dim": 16}
F8_E4M3 = 43


def make_header(tensors):
    header, end = {}, 0
    for name, (kind, shape) in tensors.items():
        start, end = end, end + SIZES.get(kind, 1) * math.prod(shape)
        header[name] = {"dtype": kind, "shape": shape, "data_offsets": [start, end]}
    return header


def get_llama(*sizes):
    return {name: ("F32", shape) for name, _, shape in describe_weights("llama", *sizes)}


def make_fp8(settings, suffix, scales, *sizes):
    tensors = get_llama(*sizes)
    for name in [name for name in tensors if "_proj" in name]:
        shape = tensors[name][1]
        tensors |= {name: ("F8_E4M3", shape), name + suffix: scales(shape)}
    tensors |= {"a.input_scale": ("F8_E5M2", [2]), "b.input_scale": ("F8_E8M0", [])}
    config = make_configs()["llama"] | (WIDE if sizes else {}) | {"quantization_config": settings}
    return bundle(make_header(tensors), {"config.json": config})


def make_mxfp4():
    tensors = {name: value for name, value in get_llama(32, 32).items() if "mlp" not in name}
    layer = {"self_attn.sinks": [2], "mlp.router.weight": [2, 32], "mlp.router.bias": [2]}
    tensors |= {f"layers.0.{name}": ("F32", shape) for name, shape in layer.items()}
    for name, n_rows in (("gate_up", 64), ("down", 32)):
        start = f"layers.0.mlp.experts.{name}_proj"
        tensors[f"{start}_bias"] = "F32", [2, n_rows]
        tensors[f"{start}_blocks"] = "U8", [2, n_rows, 1, 16]
        tensors[f"{start}_scales"] = "U8", [2, n_rows, 1]

    config = make_configs()["llama"] | WIDE | {"model_type": "gpt_oss", "attention_bias": False}
    config |= {"num_local_experts": 2, "num_experts_per_tok": 1}
    config |= {"rope_scaling": {"rope_type": "default"}}
    config |= {"quantization_config": {"quant_method": "mxfp4"}}
    return bundle(make_header(tensors), {"config.json": config})


def make_safetensors_seeds():
    blocks = {"quant_method": "fp8", "weight_block_size": [24, 32]}
    weights = {"type": "float", "num_bits": 8, "block_structure": None}
    rows = {"quant_method": "compressed-tensors", "format": "float-quantized"}
    rows |= {"config_groups": {"a": {"weights": weights}}, "sparsity_config": {"format": "dense"}}
    whole = {"quant_method": "modelopt", "quant_algo": "FP8"}
    yield "fp8-blocks", make_fp8(blocks, "_scale_inv", lambda s: ("F32", [s[0] // 16, 1]), 32, 32)
    yield "fp8-rows", make_fp8(rows, "_scale", lambda shape: ("BF16", [shape[0], 1]))
    yield "fp8-whole", make_fp8(whole, "_scale", lambda _: ("F32", []), 32, 32)
    yield "mxfp4", make_mxfp4()


def make_gguf_seeds():
    weights = list(describe_weights("llama", 32, 32))
    types = {name: F8_E4M3 for _, name, shape in weights if "blk" in name and len(shape) == 2}
    factors = [(None, name.replace("weight", "scale"), [1]) for name in types]
    codes = itertools.chain(range(16, 20), [21, 22, 29, 34, 35], range(39, 43))
    others = {f"t{code}.inv_freq": code for code in codes}
    unused = [(None, name, [1, 256]) for name in others]
    metadata = gguf_metadata("llama", "llama", 32, 32)
    yield "factors", gguf_header(metadata, weights + factors + unused, types | others)

    keys = {"rope.global.freq_base": 50.0, "rope.local.freq_base": 5.0, "vision.block_count": 1}
    metadata = {k: v for k, v in gguf_metadata("gemma3", "llama").items() if ".rope." not in k}
    metadata |= {f"gemma3.{key}": value for key, value in keys.items()}
    metadata |= {"tokenizer.ggml.eos_token_ids": [2, 1, 0]}
    yield "ollama-gemma3", gguf_header(metadata, list(describe_weights("gemma3")))

    keys = {"rope.scaling.type": "", "rope.scaling.mscale": 1.0, "rope.scaling_beta": 0.5}
    metadata = gguf_metadata("mistral3", "gpt2") | {"tokenizer.ggml.pre": "default"}
    metadata |= {f"mistral3.{key}": value for key, value in keys.items()}
    yield "ollama-mistral3", gguf_header(metadata, list(describe_weights("llama")))


def main():
    for target, seeds in {"gguf": make_gguf_seeds, "safetensors": make_safetensors_seeds}.items():
        for name, contents in seeds():
            write(HERE / "corpus" / target / f"seed-{name}", contents)


if __name__ == "__main__":
    main()
