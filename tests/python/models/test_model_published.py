"""Models in the shape in which they are published: at full size, wrapped, fused, and real."""

import copy
import json
import math
import re
import struct

import numpy as np
import pytest
from gguf_edits import Contents
from gi.repository import GGML
from model_families import FAMILIES, make_model, predict, save, torch, transformers
from published_sizes import SIZES, VISION
from tiny_models import get_logits, random_tokens, safetensors_numpy, write_json, write_tokenizer
from transformers.core_model_loading import revert_weight_conversion

TOKENS = random_tokens(12)
BYTES = {"F32": 4, "BF16": 2, "F8_E4M3": 1, "U8": 1}
TOWERS = "vis(ion|ual)|audio|multi_modal|^mtp"


def list_tensors(settings):
    """The shapes, by the names under which transformers saves them."""
    config = transformers.AutoConfig.for_model(**copy.deepcopy(settings))
    kind = "AutoModelForImageTextToText" if "text_config" in settings else "AutoModelForCausalLM"
    with torch.device("meta"):
        model = getattr(transformers, kind).from_config(config)
    tensors = {k: v for k, v in model.state_dict().items() if k not in model.all_tied_weights_keys}
    # Qwen3.5 is published with its experts in one tensor, which also takes far less time.
    if not settings["model_type"].startswith("qwen3_5"):
        tensors = revert_weight_conversion(model, tensors)
    return {name: tuple(tensor.shape) for name, tensor in tensors.items()}


def store(name, shape, settings):
    """The tensors that hold a weight, and the bytes that it takes once it is loaded."""
    count, method = math.prod(shape), settings.get("quant_method")
    if method == "mxfp4" and re.search("experts.*proj$", name):
        blocks = shape[0], shape[2], shape[1] // 32
        parts = {f"{name}_blocks": ("U8", (*blocks, 16)), f"{name}_scales": ("U8", blocks)}
        return parts, count * 17 // 32
    if method == "fp8" and re.search("_proj(_qkv|_z)?.weight", name):
        tiles = [-(-n // 128) for n in shape] if settings["weight_block_size"] else []
        return {name: ("F8_E4M3", shape), f"{name}_scale_inv": ("BF16", tiles)}, count * 36 // 32
    return {name: ("BF16", shape)}, 2 * count


def write_sparse(path, tensors):
    header, end = {}, 0
    for name, (kind, shape) in tensors.items():
        start, end = end, end + BYTES[kind] * math.prod(shape)
        header[name] = {"dtype": kind, "shape": shape, "data_offsets": [start, end]}
    with path.open("wb") as file:
        text = json.dumps(header).encode()
        file.write(struct.pack("<Q", len(text)) + text)
        file.truncate(8 + len(text) + end)


@pytest.mark.parametrize("name", SIZES)
def test_a_dry_load_at_full_size(name, tmp_path):
    settings = dict(SIZES[name])
    quantization = settings.pop("quantization_config", {})
    tensors, size = {}, 0
    for key, shape in list_tensors(settings).items():
        parts, loaded = store(key, shape, {} if re.search(TOWERS, key) else quantization)
        tensors |= parts
        size += 0 if re.search(TOWERS, key) else loaded

    # transformers has no modules for the heads that predict further tokens.
    heads = {"Qwen3.": "mtp.fc", "GLM": "model.layers.47.eh_proj"}
    tensors |= {f"{v}.weight": ("BF16", (8, 8)) for k, v in heads.items() if name.startswith(k)}

    write_sparse(tmp_path / "model.safetensors", tensors)
    write_json(tmp_path / "config.json", SIZES[name])
    write_tokenizer(tmp_path)
    estimate = GGML.ModelLoader(tmp_path, context_length=1).estimate_memory()
    (tmp_path / "model.safetensors").unlink()

    # Beside the weights there are recurrent states, and a copy of small tied embeddings.
    assert 0.98 * size < estimate < 1.05 * size + (1 << 29)


@pytest.mark.parametrize("name", VISION)
def test_a_tower_at_full_size(name, tmp_path):
    """Detecting checks the tower's settings, and the names and shapes of its tensors."""
    settings, files = VISION[name]
    tensors = {key: ("BF16", shape) for key, shape in list_tensors(settings).items()}
    write_sparse(tmp_path / "model.safetensors", tensors)
    for file, contents in ({"config.json": settings} | files).items():
        write_json(tmp_path / file, contents)
    sees = GGML.ModelLoader(tmp_path).detect_vision()
    (tmp_path / "model.safetensors").unlink()
    assert sees


@pytest.mark.large
@pytest.mark.parametrize(
    "name",
    [
        "ibm-granite/granite-4.0-350m",
        "ibm-granite/granite-3.3-2b-instruct",
        "HuggingFaceTB/SmolLM3-3B",
    ],
)
def test_real_weights(hub_model, name):
    folder = hub_model(name, ["*.json", "*.jinja", "*.safetensors"])
    messages = [{"role": "system", "content": "Be brief. /no_think"}]
    messages += [{"role": "user", "content": "What is the capital of France?"}]
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokens = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_dict=False)

    with GGML.LanguageModel.load(folder) as model:
        template = GGML.ChatTemplate.new_for_tokenizer(model.get_tokenizer())
        assert list(template.encode(messages, variables={"add_generation_prompt": True})) == tokens
        actual = get_logits(model, tokens)
        with GGML.Session(model) as session:
            session.set_messages(messages[:1])
            assert (
                "Paris" in session.send(messages[1]["content"], max_tokens=12, temperature=0).text
            )

    # One module at a time is F32, which halves the memory.
    oracle = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.bfloat16)
    for module in oracle.modules():
        if hasattr(module, "weight"):
            module.register_forward_pre_hook(lambda m, _: m.float() and None)
            module.register_forward_hook(lambda m, *_: m.bfloat16() and None)
    np.testing.assert_allclose(actual, predict(oracle, tokens)[-1], atol=1e-3, rtol=0)


WRAPPERS = {
    "qwen3_5": "qwen35",
    "qwen3_5_moe": "qwen35-moe",
    "gemma3": "gemma3",
    "gemma4": "gemma4",
    "gemma4_unified": "gemma4-unified",
    "mistral3": "ministral3",
    "lfm2_vl": "lfm2",
    "lfm3_vl": "lfm3",
}


@pytest.mark.parametrize("model_type", WRAPPERS)
def test_the_text_model_of_a_wrapper(model_type, tmp_path):
    oracle = make_model(WRAPPERS[model_type])
    text = json.loads((save(oracle, tmp_path) / "config.json").read_text())
    settings = {"model_type": model_type, "text_config": text}
    settings["tie_word_embeddings"] = text["tie_word_embeddings"]
    settings |= {"vision_config": {}, "audio_config": {}} if "gemma4" in model_type else {}

    weights = {name: tensor.numpy().copy() for name, tensor in oracle.state_dict().items()}
    weights, tensors = weights | safetensors_numpy.load_file(tmp_path / "model.safetensors"), {}
    for name in list_tensors(settings):
        inner = re.sub(r"^(model\.)?(language_model\.)?(model\.)?", "", name)
        if re.search(TOWERS, name):
            tensors[name] = np.ones(1, "f4")
        else:
            tensors[name] = weights[inner if inner in weights else f"model.{inner}"]
    assert any(re.search(TOWERS, name) for name in tensors)
    safetensors_numpy.save_file(tensors, tmp_path / "model.safetensors")
    write_json(tmp_path / "config.json", settings)

    expected = predict(oracle, TOKENS)[-1]
    GGML.ModelConverter(tmp_path, text_only=True).save(tmp_path / "model.gguf")
    for path in (tmp_path, tmp_path / "model.gguf"):
        actual = get_logits(GGML.LanguageModel.load(path), TOKENS)
        np.testing.assert_allclose(actual, expected, atol=1e-3, rtol=0)


def convert(family, tmp_path):
    GGML.ModelConverter(save(make_model(family), tmp_path / "model")).save(tmp_path / "a.gguf")
    expected = get_logits(GGML.LanguageModel.load(tmp_path / "a.gguf"), TOKENS)
    return Contents(tmp_path / "a.gguf"), expected


def assert_same(contents, expected, tmp_path):
    actual = get_logits(GGML.LanguageModel.load(contents.write(tmp_path / "b.gguf")), TOKENS)
    np.testing.assert_allclose(actual, expected, atol=1e-4, rtol=0)


# The others have no three matrices to fuse, or cannot be converted.
@pytest.mark.parametrize(
    "family", [f for f in FAMILIES if not re.search("options|gpt2|phi3|glm", f)]
)
def test_fused_attention_in_gguf(family, tmp_path):
    contents, expected = convert(family, tmp_path)
    tensors = contents.tensors
    values = [name for name in tensors if ".attn_v." in name]
    assert values
    for name in values:
        parts = [tensors.pop(name.replace("attn_v", f"attn_{part}")) for part in "qkv"]
        tensors[name.replace("attn_v", "attn_qkv")] = np.concatenate(parts)
    assert_same(contents, expected, tmp_path)


@pytest.mark.parametrize("family", ["qwen35", "qwen35-moe", "nemotron-moe", "glm"])
def test_a_prediction_head_in_gguf(family, tmp_path):
    contents, expected = convert(family, tmp_path)
    name = contents.keys["general.architecture"]
    n_layers = contents.keys[f"{name}.block_count"]
    for key, value in contents.keys.items():
        if isinstance(value, list) and len(value) == n_layers and "sections" not in key:
            value.append(value[-1])
    contents.keys |= {f"{name}.block_count": n_layers + 1, f"{name}.nextn_predict_layers": 1}
    for part in ("nextn.eh_proj", "attn_q"):
        contents.tensors[f"blk.{n_layers}.{part}.weight"] = np.ones((4, 4), "f4")
    assert_same(contents, expected, tmp_path)
