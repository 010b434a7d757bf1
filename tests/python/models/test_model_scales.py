"""Weights with scales in other tensors: FP8 and MXFP4 folders, and GGUF's factors."""

import math
import re

import numpy as np
import pytest
from common_tools import fails, relative_error
from gguf_edits import Contents, read_types
from gi.repository import GGML
from model_families import make_model, predict, save, torch, transformers
from safetensors.torch import load_file, save_file
from tiny_models import edit_json, get_each_logits, get_logits, random_tokens

pytest_plugins = ["llama_tools"]

TOKENS = random_tokens(20)
E4M3 = torch.float8_e4m3fn


def compressed(strategy, **more):
    weights = {"num_bits": 8, "type": "float", "strategy": strategy, "symmetric": True, **more}
    config = {"quant_method": "compressed-tensors", "format": "float-quantized"}
    return config | {"config_groups": {"group_0": {"weights": weights}}, "transform_config": {}}


def blocks(*sizes):
    return {"quant_method": "fp8", "activation_scheme": "dynamic", "weight_block_size": sizes}


# The settings, the name and type of the scales, and the height and width of what each scales.
SCHEMES = {
    "blocks": (blocks(32, 32), "_scale_inv", torch.float32, (32, 32)),
    "partial blocks": (blocks(64, 64), "_scale_inv", torch.bfloat16, (64, 64)),
    "narrow blocks": (blocks(16, 16), "_scale_inv", torch.float32, (16, 16)),
    "exponents": (blocks(1, 32), "_scale_inv", torch.uint8, (1, 32)),
    "e8m0": (blocks(1, 32), "_scale_inv", torch.float8_e8m0fnu, (1, 32)),
    "tensor": (blocks() | {"weight_block_size": None}, "_scale_inv", torch.bfloat16, None),
    "channel": (compressed("channel"), "_scale", torch.float16, (1, 4096)),
    "compressed": (
        compressed("block", block_structure=[64, 64]),
        "_scale",
        torch.float32,
        (64, 64),
    ),
    "no settings": (None, "_scale", torch.float32, None),
}


def quantize(weight, scale_type, tile):
    """Its FP8 values, their scales, and what those stand for. No two scales are alike."""
    height, width = tile or weight.shape[-2:]
    counts = math.ceil(weight.shape[-2] / height), math.ceil(weight.shape[-1] / width)
    scales = weight.abs().max() / 440 * (1 + 7 * torch.rand(*weight.shape[:-2], *counts))
    if scale_type.itemsize == 1:
        scales = scales.log2().ceil().exp2()
        stored = scales.to(torch.float8_e8m0fnu).view(scale_type)
    else:
        scales = (stored := scales.to(scale_type)).float()
    each = scales.repeat_interleave(height, -2).repeat_interleave(width, -1)
    each = each[..., : weight.shape[-2], : weight.shape[-1]]
    values = (weight / each).to(E4M3)
    return values, stored if tile else stored[..., 0, 0].clone(), values.float() * each


def write_fp8(family, scheme, root, **options):
    """The folder, and the logits of transformers with the weights that it stands for."""
    settings, suffix, scale_type, tile = SCHEMES[scheme]
    torch.manual_seed(0)
    folder = save(make_model(family), root / "model", **options)
    plain, tensors = load_file(folder / "model.safetensors"), {}
    for name, weight in plain.items():
        tensors[name] = weight
        if weight.dim() >= 2 and re.search("_proj|experts", name):
            tensors[name], tensors[name + suffix], plain[name] = quantize(weight, scale_type, tile)
            if tile is None:
                tensors[name.removesuffix(".weight") + ".activation_scale"] = torch.tensor(0.1)

    save_file(plain, folder / "model.safetensors")
    expected = predict(transformers.AutoModelForCausalLM.from_pretrained(folder), TOKENS)
    save_file(tensors, folder / "model.safetensors")
    edit_json(folder / "config.json", quantization_config=settings)
    return folder, expected


def assert_logits(model, expected, bound=1e-3):
    np.testing.assert_allclose(get_logits(model, TOKENS), expected[-1], atol=bound, rtol=0)
    np.testing.assert_allclose(get_each_logits(model, TOKENS), expected, atol=bound, rtol=0)


@pytest.mark.parametrize(
    ("family", "scheme"),
    [("qwen3", scheme) for scheme in SCHEMES]
    + [("qwen35-moe", "blocks"), ("ministral3", "tensor"), ("gemma4", "channel")],
)
def test_fp8_folders(family, scheme, tmp_path):
    folder, expected = write_fp8(family, scheme, tmp_path)
    assert_logits(GGML.LanguageModel.load(folder), expected)


@pytest.mark.parametrize("scheme", ["blocks", "tensor", "channel"])
def test_fp8_experts_in_one_tensor(scheme, tmp_path):
    folder, expected = write_fp8("qwen3-moe", scheme, tmp_path, save_original_format=False)
    assert (
        load_file(folder / "model.safetensors")["model.layers.0.mlp.experts.down_proj"].dim() == 3
    )
    for way in ({}, {"mapped": True}, {"unmapped": True}):
        assert_logits(GGML.ModelLoader(folder, **way).load_language_model(), expected)


def test_transformers_reads_the_same_fp8(tmp_path):
    folder, _ = write_fp8("qwen3", "blocks", tmp_path)
    oracle = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    assert_logits(GGML.LanguageModel.load(folder), predict(oracle, TOKENS))


def test_fp8_is_not_expanded(tmp_path):
    folder, _ = write_fp8("llama", "blocks", tmp_path)
    tensors = load_file(folder / "model.safetensors").values()
    count = sum(tensor.numel() for tensor in tensors if tensor.dtype == E4M3)
    plain = save(make_model("llama"), tmp_path / "plain")
    sizes = [GGML.ModelLoader(path).estimate_memory() for path in (plain, folder)]
    assert sizes[0] - sizes[1] == 4 * count - count * 36 // 32


@pytest.mark.parametrize("family", ["ministral3", "qwen35-moe"])
def test_fp8_converts(llama, family, tmp_path):
    folder, expected = write_fp8(family, "blocks", tmp_path)
    GGML.ModelConverter(folder, GGML.DataType.F32).save(path := tmp_path / "a.gguf")
    assert_logits(GGML.LanguageModel.load(path), expected)
    GGML.ModelConverter(folder).save(path)
    assert (
        read_types(path)["blk.1.attn_gate.weight" if "35" in family else "blk.1.attn_q.weight"]
        == "F16"
    )
    assert np.median(np.abs(llama.logits(path, TOKENS) - expected)) < 0.005


def test_fp8_is_quantized_on_load(tmp_path):
    folder, expected = write_fp8("qwen3", "blocks", tmp_path)
    model = GGML.ModelLoader(folder, weight_type=GGML.DataType.Q8_0).load_language_model()
    assert 1e-3 < np.median(np.abs(get_each_logits(model, TOKENS) - expected)) < 0.08


WEIGHT = "model.layers.1.mlp.up_proj.weight"


@pytest.mark.parametrize(
    ("code", "changes"),
    [
        ("MALFORMED", {"_scale_inv": None}),
        ("MALFORMED", {"_scale_inv": torch.ones(5, 2)}),
        ("MALFORMED", {"_scale_inv": torch.ones(0, 2)}),
        ("MALFORMED", {"_scale_inv": torch.ones(1, 3, 2)}),
        ("MALFORMED", {"_scale_inv": torch.ones(3, 2, dtype=torch.int32)}),
        ("UNSUPPORTED", {"_zero_point": torch.ones(3, 2)}),
        ("UNSUPPORTED", {"": torch.ones(96, 64)}),
        ("UNSUPPORTED", {"": torch.ones(96, 64).to(torch.float8_e5m2)}),
    ],
)
def test_scales_that_do_not_fit(code, changes, tmp_path):
    folder, _ = write_fp8("qwen3", "blocks", tmp_path)
    tensors = load_file(path := folder / "model.safetensors")
    tensors |= {WEIGHT + suffix: tensor for suffix, tensor in changes.items()}
    save_file({name: tensor for name, tensor in tensors.items() if tensor is not None}, path)
    with fails(getattr(GGML.Error, code), WEIGHT):
        GGML.LanguageModel.load(folder)


def test_other_quantizations_are_refused_by_name(tmp_path):
    folder = save(make_model("qwen3"), tmp_path)
    for settings, word in [
        *(({"quant_method": name}, name) for name in ("gptq", "awq", "bitsandbytes", "quark")),
        ({"group_size": 64, "bits": 4}, "quant_method"),
        ("fp8", "quant_method"),
        ({"quant_method": "modelopt", "quant_algo": "NVFP4"}, "NVFP4"),
        (compressed("group") | {"format": "pack-quantized"}, "pack-quantized"),
        (compressed("channel", type="int"), "“int”"),
        (compressed("channel", num_bits=4), "num_bits"),
        (compressed("channel") | {"transform_config": {"config_groups": 1}}, "transform_config"),
        (compressed("channel") | {"sparsity_config": {"format": "sparse-24"}}, "sparse-24"),
    ]:
        edit_json(folder / "config.json", quantization_config=settings)
        with fails(GGML.Error.UNSUPPORTED, word) as caught:
            GGML.LanguageModel.load(folder)
        assert "quantization_config" in caught.value.message


@pytest.mark.parametrize("kind", [E4M3, torch.float8_e5m2, torch.float8_e8m0fnu])
def test_a_weight_file_widens_floats_of_one_byte(kind, tmp_path):
    stored = torch.arange(256 * 301).to(torch.uint8).reshape(301, 256).view(kind)
    save_file({"x": stored}, tmp_path / "a.safetensors")
    tensor = GGML.WeightFile.load(tmp_path / "a.safetensors")["x"].cast(GGML.DataType.F32)
    np.testing.assert_array_equal(tensor.numpy(), stored.float().numpy())


def test_mxfp4_folders(llama, tmp_path):
    from transformers.integrations.mxfp4 import convert_moe_packed_tensors

    torch.manual_seed(0)
    folder = save(make_model("gpt-oss-exact"), tmp_path / "model")
    plain, tensors = load_file(path := folder / "model.safetensors"), {}
    for name, weight in plain.items():
        if not re.search("experts.*proj$", name):
            tensors[name] = weight
            continue
        shape = len(weight), weight.shape[2], weight.shape[1] // 32
        pairs = tensors[f"{name}_blocks"] = torch.randint(256, (*shape, 16), dtype=torch.uint8)
        exponents = tensors[f"{name}_scales"] = torch.randint(120, 124, shape, dtype=torch.uint8)
        plain[name] = convert_moe_packed_tensors(pairs, exponents, dtype=torch.float32)
    save_file(plain, path)
    expected = predict(transformers.AutoModelForCausalLM.from_pretrained(folder), TOKENS)
    plain_size = GGML.ModelLoader(folder).estimate_memory()
    save_file(tensors, path)
    edit_json(folder / "config.json", quantization_config={"quant_method": "mxfp4"})

    # The products round activations to 8 bits, unless the weights are decoded first.
    loader = GGML.ModelLoader(folder, cache_type=GGML.DataType.F32)
    count = sum(2 * tensor.numel() for name, tensor in tensors.items() if "_blocks" in name)
    assert plain_size - loader.estimate_memory() == 4 * count - count * 17 // 32
    assert (
        np.median(np.abs(get_each_logits(loader.load_language_model(), TOKENS) - expected)) < 0.02
    )
    GGML.ModelConverter(folder, GGML.DataType.F32).save(converted := tmp_path / "a.gguf")
    assert_logits(GGML.LanguageModel.load(converted), expected)

    GGML.ModelConverter(folder, GGML.DataType.Q8_0).save(converted)
    assert {kind for name, kind in read_types(converted).items() if "exps.w" in name} == {"MXFP4"}
    assert np.median(np.abs(llama.logits(converted, TOKENS) - expected)) < 0.08

    name = next(name for name in tensors if name.endswith("_scales"))
    save_file(tensors | {name: tensors[name][:, 1:].clone()}, path)
    with fails(GGML.Error.MALFORMED, name.replace("_scales", "_blocks")):
        GGML.LanguageModel.load(folder)


@pytest.mark.parametrize("family", ["qwen3", "qwen35-moe", "gemma4-moe"])
def test_factors_and_fp8_in_gguf(llama, family, tmp_path):
    GGML.ModelConverter(save(make_model(family), tmp_path / "model")).save(tmp_path / "a.gguf")
    plain, scaled = Contents(tmp_path / "a.gguf"), Contents(tmp_path / "a.gguf")
    rng = np.random.default_rng(0)
    for name, weight in plain.tensors.items():
        module = name.removesuffix(".weight")
        is_product = re.search(r"(attn_(q|v|qkv|output)|ffn_(up|down)\w*|ssm_out|^output)$", module)
        if is_product and f"{module}.scale" not in plain.tensors:
            factors = rng.uniform(0.002, 0.02, (*weight.shape[:-2], 1, 1)).astype("f4")
            values = torch.from_numpy(weight / factors).to(E4M3)
            plain.tensors[name] = values.float().numpy() * factors
            scaled.tensors[name], scaled.kinds[name] = values.view(torch.uint8).numpy(), 43
            scaled.tensors[f"{module}.scale"] = factors.ravel()
            scaled.tensors[f"{module}.input_scale"] = np.ones(factors.size, "f4")

    expected = get_each_logits(GGML.LanguageModel.load(plain.write(tmp_path / "b.gguf")), TOKENS)
    assert_logits(GGML.LanguageModel.load(path := scaled.write(tmp_path / "c.gguf")), expected)
    assert relative_error(llama.logits(path, TOKENS), expected) < 0.01
