"""LoRA adapters against PEFT, in both formats and on models of both."""

import asyncio
import functools
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from cli_tools import run_json
from common_tools import fails
from gi.repository import GGML, GLib
from model_families import FAMILIES, make_model, predict, save, torch
from safetensors.numpy import load_file, save_file
from tiny_models import edit_json, get_logits, random_tokens

peft = pytest.importorskip("peft")
pytest_plugins = ["llama_tools"]
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TOKENS = random_tokens(30)
# We refuse the first, and PEFT the second.
FIXED = ("kv_b_proj", "mixer.out_proj")
# One for each way of naming, fusing and ordering modules.
ADAPTED = ["gpt2", "phi2", "llama", "qwen35", "qwen35-moe", "gemma4", "ministral3", "phi3"]
ADAPTED += ["smollm3", "lfm2", "lfm3", "granite"]
ADAPTED += [name for name in FAMILIES if name.startswith(("granite-", "gpt-oss", "glm", "muse"))]
ADAPTED += ["nemotron-latent"]

CONVERT = """
import pathlib, runpy, sys
script, *paths = sys.argv[1:]
sys.path[:0] = [str(pathlib.Path(script).parent / part) for part in ("", "gguf-py")]
for base, adapter in zip(paths[::2], paths[1::2]):
    sys.argv = [script, adapter, "--base", base, "--outfile", adapter + ".gguf", "--outtype", "f32"]
    runpy.run_path(script, run_name="__main__")
"""


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, atol=1e-3, rtol=0)


def train(model, folder, seed=0, **settings):
    linear = [name for name, module in model.named_modules() if is_linear(name, module)]
    settings = {"r": 4, "lora_alpha": 6, "target_modules": linear} | settings
    adapted = peft.get_peft_model(model, peft.LoraConfig(**settings)).eval()
    generator = torch.Generator().manual_seed(seed)
    for name, parameter in adapted.named_parameters():
        if "lora_" in name:
            parameter.data = torch.randn(parameter.shape, generator=generator) / 12
    adapted.save_pretrained(folder)
    return adapted


def is_linear(name, module):
    return type(module).__name__ in ("Linear", "Conv1D") and not name.endswith(("lm_head", *FIXED))


def apply(model, path, scale=1):
    session = GGML.Session(model)
    session.add_adapter(GGML.Adapter.load(model, path), scale)
    return session.evaluate(TOKENS).numpy()


def quantize(folder):
    path = folder.with_suffix(".gguf")
    GGML.ModelConverter(folder, weight_type=GGML.DataType.F32).save(path)
    return path


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """trained(family) gives the folders of the model and an adapter, and PEFT's logits."""

    @functools.cache
    def write(family):
        folder, model = tmp_path_factory.mktemp("model"), make_model(family)
        plain = predict(model, TOKENS)[-1]
        base = save(model, folder / "base")
        expected = predict(train(model, folder / "adapter"), TOKENS)[-1]
        assert np.abs(expected - plain).max() > 0.05
        return base, folder / "adapter", expected

    return write


@pytest.mark.parametrize("family", ADAPTED)
def test_peft_on_a_folder_and_on_gguf(trained, family):
    base, adapter, expected = trained(family)
    assert_close(apply(GGML.LanguageModel.load(base), adapter), expected)
    if "options" not in family:  # GGUF has no room for those.
        assert_close(apply(GGML.LanguageModel.load(quantize(base)), adapter), expected)


def convert(llama, cases):
    """Puts its GGUF file beside each adapter. The converter is slow, so its results are kept."""
    script, kept = llama.source / "convert_lora_to_gguf.py", {}
    for base, adapter, _ in cases:
        inputs = [script, base / "config.json", adapter / "adapter_model.safetensors"]
        alpha = json.loads((adapter / "adapter_config.json").read_text())["lora_alpha"]
        digest = hashlib.sha256(
            f"{CONVERT}{alpha}".encode() + b"".join(map(Path.read_bytes, inputs))
        )
        kept[base, adapter] = llama.cache / "converted" / f"{digest.hexdigest()[:24]}-lora.gguf"

    if missing := [path for case in kept if not kept[case].exists() for path in case]:
        command = [sys.executable, "-c", CONVERT, script, *missing]
        subprocess.run(command, check=True, capture_output=True)
    for (_, adapter), path in kept.items():
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            Path(shutil.copy(f"{adapter}.gguf", f"{path}.{os.getpid()}")).rename(path)
        shutil.copy(path, f"{adapter}.gguf")


def test_converted_by_llama_cpp(llama, trained, tmp_path):
    model = make_model("llama")
    base = save(model, tmp_path / "base")
    ends = train(model, tmp_path / "ends", target_modules=["embed_tokens", "lm_head"])
    cases = [*map(trained, ["llama", "phi3", "gemma3"])]
    cases.append((base, tmp_path / "ends", predict(ends, TOKENS)[-1]))
    cases.append(adapt_each_expert("qwen3-moe", tmp_path / "experts"))
    convert(llama, cases)

    for base, adapter, expected in cases:
        for model in map(GGML.LanguageModel.load, (base, quantize(base))):
            assert_close(apply(model, f"{adapter}.gguf"), expected)
    with fails(GGML.Error.INVALID_ARGUMENT, "for a “phi3” model, but this is a “qwen3moe” one"):
        GGML.Adapter.load(model, f"{cases[1][1]}.gguf")
    with fails(GGML.Error.UNSUPPORTED, "Adapter.load"):
        GGML.LanguageModel.load(f"{adapter}.gguf")


STACKS = ["experts.gate_up_proj", "experts.down_proj"]
WITH_EXPERTS = ["qwen3-moe", "gemma4-moe", "lfm2-moe", "gpt-oss", "granite-hybrid-moe"]


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        *[(family, {"target_parameters": STACKS}) for family in WITH_EXPERTS],
        ("nemotron-latent", {"target_parameters": ["experts.down_proj", "experts.up_proj"]}),
        ("gpt-oss", {"target_parameters": ["0.mlp." + STACKS[0], "1.mlp." + STACKS[1]]}),
        ("glm", {"target_parameters": STACKS, "use_rslora": True, "rank_pattern": {STACKS[1]: 3}}),
        ("qwen3-moe", {"target_parameters": ["gate.weight"], "alpha_pattern": {"gate.weight": 30}}),
        # PEFT makes parameters of these, with a rank and an alpha of their own.
        ("qwen3-moe", {"target_modules": ["q_proj", "gate_proj", "up_proj", "down_proj"]}),
    ],
)
def test_experts(family, settings, tmp_path):
    model = make_model(family)
    base, plain = save(model, tmp_path / "base"), predict(model, TOKENS)[-1]
    fused = save(model, tmp_path / "fused", save_original_format=False)
    adapted = train(model, tmp_path / "adapter", **{"target_modules": []} | settings)
    expected = predict(adapted, TOKENS)[-1]
    assert np.abs(expected - plain).max() > 0.02
    for path in (base, fused, quantize(base)):
        assert_close(apply(GGML.LanguageModel.load(path), tmp_path / "adapter"), expected)


def adapt_each_expert(family, folder):
    """As PEFT did while each expert was a module. transformers runs the merged weights."""
    model, rng, pairs = make_model(family), np.random.default_rng(0), {}
    base, merged = save(model, folder / "base"), save(model, folder / "merged")
    weights = load_file(base / "model.safetensors")
    for name in filter(re.compile(r"experts\.\d").search, sorted(weights)):
        a, b = (rng.normal(size=(4, n)).astype("f4") / 8 for n in weights[name].shape[::-1])
        weights[name] += 1.5 * b.T @ a
        module = "base_model.model." + name.removesuffix(".weight")
        pairs |= {f"{module}.lora_A.weight": a, f"{module}.lora_B.weight": b.T.copy()}
    save_file(weights, merged / "model.safetensors")
    peft.LoraConfig(r=4, lora_alpha=6).save_pretrained(folder / "adapter")
    save_file(pairs, folder / "adapter/adapter_model.safetensors")

    expected = predict(type(model).from_pretrained(merged), TOKENS)[-1]
    assert np.abs(expected - predict(model, TOKENS)[-1]).max() > 0.02
    return base, folder / "adapter", expected


@pytest.mark.parametrize("family", ["qwen3-moe", "lfm2-moe", "nemotron-moe"])
def test_a_module_for_each_expert(family, tmp_path):
    base, adapter, expected = adapt_each_expert(family, tmp_path)
    fused = save(make_model(family), tmp_path / "fused", save_original_format=False)
    for path in (base, fused, quantize(base)):
        assert_close(apply(GGML.LanguageModel.load(path), adapter), expected)


def test_experts_that_are_adapted_unevenly(tmp_path):
    base, adapter, _ = adapt_each_expert("qwen3-moe", tmp_path)
    model, path = GGML.LanguageModel.load(base), adapter / "adapter_model.safetensors"
    weights = load_file(path)
    for absent in (0, 2, 5):
        save_file({k: v for k, v in weights.items() if f"experts.{absent}." not in k}, path)
        with pytest.raises(GLib.Error, match="“.*mlp.experts.*”"):
            GGML.Adapter.load(model, adapter)

    save_file(weights, path)
    edit_json(adapter / "adapter_config.json", alpha_pattern={"experts.3.up_proj": 1})
    with fails(GGML.Error.UNSUPPORTED, "experts.3.up_proj"):
        GGML.Adapter.load(model, adapter)


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("llama", {"use_rslora": True}),
        ("llama", {"rank_pattern": {"q_proj": 2}, "alpha_pattern": {"1.mlp.(up|down)_proj": 20}}),
        ("llama", {"target_modules": ["v_proj"], "layers_to_transform": [1]}),
        ("llama", {"target_modules": ["embed_tokens", "lm_head"]}),
        ("gemma3", {"target_modules": ["embed_tokens", "lm_head"]}),
        ("muse", {"target_modules": ["embed_tokens", "lm_head"]}),
    ],
)
def test_settings(family, settings, tmp_path):
    model = make_model(family)
    ours = GGML.LanguageModel.load(save(model, tmp_path / "base"))
    expected = predict(train(model, tmp_path / "adapter", **settings), TOKENS)[-1]
    assert_close(apply(ours, tmp_path / "adapter"), expected)


def test_keys_and_values_that_gemma_does_without(trained, tmp_path):
    """transformers used to have these modules in the layers that share another's cache."""
    base, adapter, expected = trained("gemma4")
    path = shutil.copytree(adapter, tmp_path, dirs_exist_ok=True) / "adapter_model.safetensors"
    weights = load_file(path)
    unused = {
        k.replace(".0.", ".2."): v
        for k, v in weights.items()
        if re.search(r"\.0\..*\.[kv]_proj", k)
    }
    assert len(unused.keys() - weights.keys()) == 4
    save_file(weights | unused, path)
    for model in map(GGML.LanguageModel.load, (base, quantize(base))):
        assert_close(apply(model, tmp_path), expected)


def test_an_adapter_is_no_model(trained, tmp_path):
    base, adapter, _ = trained("llama")
    for folder in (adapter, base):
        with fails(GGML.Error.UNSUPPORTED, "Adapter.load"):
            GGML.LanguageModel.load(shutil.copytree(folder, tmp_path, dirs_exist_ok=True))


def test_adding_scaling_and_removing(trained, tmp_path):
    base, first, expected = trained("qwen35")
    model = GGML.LanguageModel.load(base)
    oracle = train(make_model("qwen35"), tmp_path, seed=1, lora_alpha=3)
    edit_json(tmp_path / "adapter_config.json", lora_alpha=6)
    oracle.load_adapter(first, "first")
    oracle.base_model.set_adapter(["default", "first"])
    adapters = [asyncio.run(GGML.Adapter.load_async(model, path)) for path in (first, tmp_path)]

    session = GGML.Session(model)
    plain = session.evaluate(TOKENS).numpy()
    session.add_adapter(adapters[0], 3)
    session.add_adapter(adapters[0])
    assert_close(session.evaluate(TOKENS).numpy(), expected)
    assert_close(get_logits(model, TOKENS), plain)

    session.add_adapter(adapters[1], 0.5)
    adapters[1].release()
    assert_close(session.copy().evaluate(TOKENS).numpy(), predict(oracle, TOKENS)[-1])
    for adapter in adapters:
        session.remove_adapter(adapter)
    assert_close(session.evaluate(TOKENS).numpy(), plain)


def test_the_weights_are_shared(trained):
    base, adapter, _ = trained("llama")
    model = GGML.LanguageModel.load(base)
    session = GGML.Session(model, context_length=1)
    before = GGML.get_allocated_bytes()
    session.add_adapter(GGML.Adapter.load(model, adapter))
    session.evaluate([1])
    assert GGML.get_allocated_bytes() - before < (base / "model.safetensors").stat().st_size / 4


def test_a_saved_cache_serves_only_the_same_adapters(trained, tmp_path):
    base, path, _ = trained("llama")
    model = GGML.LanguageModel.load(base)
    session = GGML.Session(model)
    session.add_adapter(GGML.Adapter.load(model, path))
    session.generate("abc" * 9, max_tokens=1)
    session.save(tmp_path / "saved")

    for scale, is_reused in ((1, True), (0.5, False), (0, False)):
        session = GGML.Session.load(model, tmp_path / "saved")
        session.add_adapter(GGML.Adapter.load(model, path), scale)
        assert (session.generate("abc" * 10, max_tokens=1).n_reused_tokens > 0) == is_reused


def test_the_command(trained):
    base, adapter, _ = trained("llama")
    oracle = peft.PeftModel.from_pretrained(make_model("llama"), adapter)
    tokens = list(GGML.Tokenizer.load(base).encode("Hello", add_special=True))
    actual = run_json("generate", base, "Hello", "--adapter", adapter, "--temperature", 0, "-n", 6)[
        "tokens"
    ]
    assert actual == predict(oracle, tokens + actual)[len(tokens) - 1 : -1].argmax(-1).tolist()


@pytest.mark.parametrize(
    "setting",
    [
        {"use_dora": True},
        {"peft_type": "IA3"},
        {"init_lora_weights": "pissa"},
        {"alora_invocation_tokens": [1]},
        {"layer_replication": [[0, 1]]},
        {"a_setting_of_next_year": 1},
    ],
)
def test_settings_that_are_refused(trained, setting, tmp_path):
    base, adapter, _ = trained("llama")
    shutil.copytree(adapter, tmp_path, dirs_exist_ok=True)
    edit_json(tmp_path / "adapter_config.json", **setting)
    with fails(GGML.Error.UNSUPPORTED, next(iter(setting))):
        GGML.Adapter.load(GGML.LanguageModel.load(base), tmp_path)


def test_adapters_that_do_not_fit(trained, tmp_path):
    base, adapter, _ = trained("llama")
    model = GGML.LanguageModel.load(base)
    with fails(GGML.Error.SHAPE, "made for another model"):
        GGML.Adapter.load(model, trained("qwen2")[1])
    with fails(GGML.Error.INVALID_ARGUMENT, "another model"):
        GGML.Session(GGML.LanguageModel.load(base)).add_adapter(GGML.Adapter.load(model, adapter))
    with fails(GGML.Error.INVALID_ARGUMENT, "finite"):
        GGML.Session(model).add_adapter(GGML.Adapter.load(model, adapter), np.nan)

    path = shutil.copytree(adapter, tmp_path, dirs_exist_ok=True) / "adapter_model.safetensors"
    weights = load_file(path)
    for changed, code, message in (
        ({k.replace(".1.", ".2."): v for k, v in weights.items()}, "UNSUPPORTED", "layers.2"),
        (weights | {"lm_head.weight": np.ones((2, 2), "f4")}, "UNSUPPORTED", "lm_head.weight"),
        (dict(list(weights.items())[1:]), "MALFORMED", "two matrices"),
    ):
        save_file(changed, path)
        with fails(getattr(GGML.Error, code), message):
            GGML.Adapter.load(model, tmp_path)
