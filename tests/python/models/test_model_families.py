"""Each architecture against transformers, and as GGUF against llama.cpp."""

import functools
import json
import shutil
import sys

import numpy as np
import pytest
from common_tools import relative_error
from gi.repository import GGML
from model_families import (
    FAMILIES,
    UNLIKE_LLAMA_CPP,
    YARN,
    convert_all,
    make_model,
    predict,
    save,
    spell_as_published,
    torch,
)
from tiny_models import Script, edit_json, get_each_logits, get_logits, random_tokens, write_json

pytest_plugins = ["llama_tools"]
pytestmark = pytest.mark.kernels

TOLERANCE = 1e-3
TOKENS = random_tokens(300)
SHORT = TOKENS[:40]
# The others have no RoPE, a function of their own for it, or no older spelling.
OTHERS = ("gpt2", "gemma4", "granite-hybrid", "nemotron", "glm", "lfm3", "muse")
ROTARY = [family for family in FAMILIES if not family.startswith(OTHERS)]
CONVERTED = ["gpt2", "phi2", "llama", "llama3", "mistral", "qwen2", "qwen3", "gemma3"]
CONVERTED += ["qwen3-moe", "qwen35", "qwen35-moe", "gemma4", "gemma4-moe"]
CONVERTED += ["ministral3", "phi3", "smollm3", "granite", "lfm2", "lfm2-moe", "lfm3"]
CONVERTED += ["gpt-oss", "granite-hybrid", "granite-hybrid-moe", "granite-unmixed", "glm", "muse"]
CONVERTED += ["nemotron", "nemotron-moe", "nemotron-latent", "gpt-oss-exact"]
# These amplify rounding little, so all their quantized logits are close to llama.cpp's own.
STEADY = {"gpt2", "phi2", "llama", "llama3", "mistral", "qwen2", "qwen3", "gemma3", "qwen3-moe"}


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, atol=TOLERANCE, rtol=0)


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    """checkpoint(family) gives its folder, and the logits of transformers after each of TOKENS."""

    @functools.cache
    def write(family):
        model = make_model(family)
        # llama.cpp goes by the name of the folder, and expects real tokens of a "phi3".
        return save(model, tmp_path_factory.mktemp("model")), predict(model, TOKENS)

    return write


@pytest.fixture(scope="module")
def converted(llama, checkpoint, tmp_path_factory):
    def copy(family):
        return shutil.copytree(checkpoint(family)[0], tmp_path_factory.mktemp("copy") / "model")

    paths = convert_all(llama, [spell_as_published(copy(family)) for family in CONVERTED])
    return dict(zip(CONVERTED, paths, strict=True))


@pytest.mark.parametrize("family", FAMILIES)
def test_prompts_and_decoding(checkpoint, family):
    folder, expected = checkpoint(family)
    assert 0.5 < expected.std() < 3
    model = GGML.LanguageModel.load(folder)
    for length in (2, 37, 256, 257, 300):
        assert_close(get_logits(model, TOKENS[:length]), expected[length - 1])
    assert_close(get_each_logits(model, SHORT), expected[: len(SHORT)])
    assert_close(get_each_logits(model, TOKENS, 290), expected[290:])


@pytest.mark.parametrize("family", ROTARY)
def test_the_wrong_rope_pairing_would_fail(checkpoint, family, monkeypatch):
    ours = get_logits(GGML.LanguageModel.load(checkpoint(family)[0]), SHORT)
    model = make_model(family)
    module = sys.modules[type(model).__module__]
    rotate = module.apply_rotary_pos_emb

    def rotate_adjacent(*arguments, **options):
        heads = [torch.cat([x[..., ::2], x[..., 1::2]], -1) for x in arguments[:2]]
        return rotate(*heads, *arguments[2:], **options)

    monkeypatch.setattr(module, "apply_rotary_pos_emb", rotate_adjacent)
    assert np.abs(ours - predict(model, SHORT)[-1]).max() > 50 * TOLERANCE


@pytest.mark.parametrize(
    ("family", "changes"),
    [
        ("mistral", {"sliding_window": 13}),
        ("mistral", {"sliding_window": None}),
        ("qwen2-window", {"use_sliding_window": False}),
        ("gemma3", {"sliding_window": 13}),
        ("llama3", {"rope_parameters": {"rope_theta": 5000}}),
        ("gpt-oss", {"swiglu_limit": 70.0}),
        ("gpt-oss-exact", {"rope_parameters": YARN | {"rope_theta": 700.0}}),
        ("granite-hybrid-options", {"time_step_limit": None}),
        ("glm", {"rope_interleave": False}),
        ("qwen3", {"rms_norm_eps": 1e-6}),
    ],
)
def test_a_wrong_setting_would_fail(checkpoint, family, changes, tmp_path):
    folder, expected = checkpoint(family)
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    edit_json(tmp_path / "config.json", **changes)
    ours = get_logits(GGML.LanguageModel.load(tmp_path), TOKENS)
    assert np.abs(ours - expected[-1]).max() > 10 * TOLERANCE


def spell_as_version_4(config):
    rope = config.pop("rope_parameters")
    is_hybrid = {"linear_attention", "conv"} & set(
        config.get("layer_types") or []
    ) or "mamba_expand" in config
    if not is_hybrid and config.pop("layer_types", None) and "full_attention" in rope:
        config["rope_local_base_freq"] = rope["sliding_attention"]["rope_theta"]
        config["sliding_window_pattern"] = config.pop("_sliding_window_pattern")
        rope = rope["full_attention"]
    for key in {"rope_theta", "partial_rotary_factor"} & rope.keys():
        config[key] = rope.pop(key)
    if rope["rope_type"] == "linear":
        rope["type"] = rope.pop("rope_type")
    config["rope_scaling"] = None if rope.get("rope_type") == "default" else rope
    if config.get("head_dim") == config["hidden_size"] // config["num_attention_heads"]:
        del config["head_dim"]
    del config["tie_word_embeddings"]
    return config


@pytest.mark.parametrize("family", ROTARY)
def test_older_spellings(checkpoint, family, tmp_path):
    folder, expected = checkpoint(family)
    path = shutil.copytree(folder, tmp_path, dirs_exist_ok=True) / "config.json"
    write_json(path, spell_as_version_4(json.loads(path.read_text())))
    assert_close(get_logits(GGML.LanguageModel.load(tmp_path), TOKENS), expected[-1])


@pytest.mark.parametrize(
    "family", ["granite-hybrid-moe", "granite-unmixed", "nemotron", "nemotron-moe"]
)
def test_published_spellings(checkpoint, family, tmp_path):
    folder, expected = checkpoint(family)
    spell_as_published(shutil.copytree(folder, tmp_path, dirs_exist_ok=True))
    assert_close(get_logits(GGML.LanguageModel.load(tmp_path), TOKENS), expected[-1])


@pytest.mark.parametrize("family", ["granite-hybrid-moe", "nemotron-moe", "glm", "lfm3"])
def test_weights_as_transformers_names_them(checkpoint, family, tmp_path):
    save(make_model(family), tmp_path, save_original_format=False)
    assert_close(get_logits(GGML.LanguageModel.load(tmp_path), TOKENS), checkpoint(family)[1][-1])


def test_the_language_half_of_a_gemma_that_sees(checkpoint, tmp_path):
    from safetensors.numpy import load_file, save_file

    folder, expected = checkpoint("gemma3")
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    weights = {f"language_model.{k}": v for k, v in load_file(folder / "model.safetensors").items()}
    save_file(weights | {"vision_tower.x": np.ones(3)}, tmp_path / "model.safetensors")
    config = json.loads((folder / "config.json").read_text())
    write_json(tmp_path / "config.json", {"model_type": "gemma3", "text_config": config})
    assert_close(get_logits(GGML.LanguageModel.load(tmp_path), SHORT), expected[len(SHORT) - 1])


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
@pytest.mark.parametrize("family", ["gpt2", "phi2", "qwen3", "gemma3"])
def test_narrow_floats_in_shards(family, dtype, tmp_path):
    model = make_model(family)
    for parameter in model.parameters():
        parameter.data = parameter.data.to(dtype).float()
    expected = predict(model, SHORT)
    save(model.to(dtype), tmp_path, max_shard_size="60KB")
    assert len(list(tmp_path.glob("*.safetensors"))) > 2

    ours = GGML.LanguageModel.load(tmp_path)
    assert_close(get_logits(ours, SHORT), expected[-1])
    assert_close(get_each_logits(ours, SHORT), expected)


@pytest.mark.parametrize(
    ("name", "bound"), [("F16", 0.005), ("Q8_0", 0.05), ("Q6_K", 0.12), ("Q4_K", 0.4)]
)
@pytest.mark.parametrize("family", ["gpt2", "llama"])
def test_quantizing_on_load(checkpoint, family, name, bound):
    folder, expected = checkpoint(family)
    loader = GGML.ModelLoader(folder, weight_type=getattr(GGML.DataType, name))
    actual = get_each_logits(loader.load_language_model(), SHORT)
    assert 1e-4 < relative_error(actual, expected[: len(SHORT)]) < bound
    assert name == "F16" or loader.estimate_memory() < GGML.ModelLoader(folder).estimate_memory()


@pytest.mark.parametrize("family", CONVERTED)
def test_converted_by_llama_cpp(llama, checkpoint, converted, family):
    model = GGML.LanguageModel.load(converted[family])
    actual = get_each_logits(model, SHORT)
    # llama.cpp looks GELU up in a table of half floats.
    bound = 0.02 if family in ("gpt2", "phi2") or "gemma" in family else TOLERANCE
    if family not in UNLIKE_LLAMA_CPP:
        np.testing.assert_allclose(
            actual, llama.logits(converted[family], SHORT), atol=bound, rtol=0
        )

    # The converter leaves Mistral's window out.
    length = 12 if family == "mistral" else len(TOKENS)
    assert_close(get_logits(model, TOKENS[:length]), checkpoint(family)[1][length - 1])


@pytest.mark.parametrize(
    ("family", "file_type"),
    [
        (family, kind)
        for family in CONVERTED
        for kind in ("Q8_0", "Q4_0")
        if family not in UNLIKE_LLAMA_CPP
    ]
    + [("llama", kind) for kind in ("Q2_K", "Q3_K_M", "Q4_K_M", "Q5_K_M", "Q5_1", "IQ4_XS")],
)
def test_quantized_by_llama_cpp(llama, converted, family, file_type, tmp_path):
    path = llama.quantize_file(converted[family], tmp_path / "model.gguf", file_type)
    exact = llama.logits(llama.quantize_file(path, tmp_path / "decoded.gguf", "F32"), SHORT)
    model = GGML.LanguageModel.load(path)

    def get_error(logits):
        # The median, as rounding can send a token to another expert.
        return np.median([relative_error(*pair) for pair in zip(logits, exact, strict=True)])

    # Both round activations to 8 bits, each in its own way.
    bound = 1.5 * get_error(llama.logits(path, SHORT))
    assert get_error(get_each_logits(model, SHORT)) < bound < 0.3
    assert get_error([get_logits(model, SHORT[: n + 1]) for n in range(len(SHORT))]) < bound

    if family in STEADY:
        expected = llama.logits(path, SHORT)
        assert relative_error(get_each_logits(model, SHORT), expected) < 0.05
        assert relative_error(get_logits(model, SHORT), expected[-1]) < 0.05


@pytest.mark.parametrize("family", [*CONVERTED[8:], "gemma4-unified"])
def test_converted_by_us(llama, checkpoint, family, tmp_path):
    folder, expected = checkpoint(family)
    GGML.ModelConverter(folder).save(path := tmp_path / "model.gguf")
    assert_close(get_logits(GGML.LanguageModel.load(path), TOKENS), expected[-1])
    if family not in UNLIKE_LLAMA_CPP:
        np.testing.assert_allclose(
            llama.logits(path, SHORT), expected[: len(SHORT)], atol=0.02, rtol=0
        )


def test_long_rope_goes_by_the_length_of_the_whole_text(llama, tmp_path):
    oracle = make_model("phi3-long")
    folder = save(oracle, tmp_path / "model")
    expected = {length: predict(oracle, TOKENS[:length])[-1] for length in (256, 257, 300)}
    GGML.ModelConverter(folder).save(tmp_path / "model.gguf")
    for path in (folder, tmp_path / "model.gguf", *convert_all(llama, [folder])):
        session = GGML.Session(GGML.LanguageModel.load(path))
        for length in (256, 257, 300, 256):
            assert_close(session.evaluate(TOKENS[:length]).numpy(), expected[length])
    assert_close(llama.logits(tmp_path / "model.gguf", TOKENS)[-1], expected[300])

    script = Script("abc")
    session.generate("x" * 254, sampler=script)
    for n, logits in enumerate(script.logits):
        assert_close(logits, predict(oracle, [*script.prompt, *script.script[:n]])[-1])
