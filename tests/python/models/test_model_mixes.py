"""Q4_K_M and Q5_K_M, against the types that llama.cpp chooses."""

import numpy as np
import pytest
from cli_tools import run_json
from common_tools import fails, relative_error
from gguf_edits import read_types
from gi.repository import GGML
from model_families import FAMILIES, make_model, save
from tiny_models import get_logits, random_tokens, write_llama

pytest_plugins = ["llama_tools"]

TOKENS = random_tokens(12)
WIDE = {"hidden_size": 256, "intermediate_size": 256}
# What the choice depends on: the depth, 8 experts, 80 layers, layers without attention, and rows
# that fill no blocks.
VARIANTS = {
    "deep": ("qwen3", {"num_hidden_layers": 17}),
    "wide": ("qwen3", WIDE | {"num_hidden_layers": 3}),
    "70b": ("qwen2", {"num_hidden_layers": 80, "hidden_size": 32, "intermediate_size": 32}),
    "8-experts": ("qwen3-moe", {"num_experts": 8}),
    "hybrid": ("qwen35-moe", {"num_hidden_layers": 9, "linear_num_value_heads": 2}),
    "odd": ("qwen3", {"intermediate_size": 40}),
}


def write(name, folder, monkeypatch):
    if name in VARIANTS:
        model_type, settings = FAMILIES[VARIANTS[name][0]]
        monkeypatch.setitem(FAMILIES, name, (model_type, settings | VARIANTS[name][1]))
    return save(make_model(name), folder)


def convert(source, target, mix):
    GGML.ModelConverter(source, weight_mix=getattr(GGML.WeightMix, mix)).save(target)
    return target


@pytest.mark.parametrize("name", [*(f for f in FAMILIES if "options" not in f), *VARIANTS])
def test_each_tensor_has_the_type_of_llama_cpp(llama, name, tmp_path, monkeypatch):
    folder = write(name, tmp_path / "model", monkeypatch)
    GGML.ModelConverter(folder).save(plain := tmp_path / "plain.gguf")
    for mix in ("Q4_K_M", "Q5_K_M") if name in VARIANTS else ("Q4_K_M",):
        theirs = llama.quantize_file(plain, tmp_path / "theirs.gguf", mix)
        ours = convert(folder, tmp_path / "ours.gguf", mix)
        assert read_types(ours) == read_types(theirs)
        assert convert(plain, tmp_path / "again.gguf", mix).read_bytes() == ours.read_bytes()

        numbers = [GGML.WeightFile.load(p).metadata["general.file_type"] for p in (ours, theirs)]
        assert numbers[0] == numbers[1]

    # The median, as rounding can send a token to another expert.
    if name != "70b":
        exact = llama.logits(plain, TOKENS)
        errors = [np.median(np.abs(llama.logits(p, TOKENS) - exact)) for p in (ours, theirs)]
        assert errors[0] < 2 * errors[1]


@pytest.mark.parametrize("name", ["deep", "wide", "8-experts", "hybrid", "phi3", "lfm2-moe"])
def test_loading_chooses_as_converting_does(name, tmp_path, monkeypatch):
    folder = write(name, tmp_path / "model", monkeypatch)
    GGML.ModelConverter(folder).save(plain := tmp_path / "plain.gguf")
    converted = GGML.LanguageModel.load(convert(folder, tmp_path / "mix.gguf", "Q4_K_M"))
    expected = get_logits(converted, TOKENS)
    for source in (folder, plain):
        loader = GGML.ModelLoader(source, weight_mix=GGML.WeightMix.Q4_K_M)
        assert relative_error(get_logits(loader.load_language_model(), TOKENS), expected) < 1e-4
        assert loader.estimate_memory() < GGML.ModelLoader(source).estimate_memory()


def test_the_command(tmp_path):
    folder = write_llama(tmp_path)
    expected = convert(folder, tmp_path / "expected.gguf", "Q5_K_M")
    assert run_json("quantize", folder, tmp_path / "a.gguf", "--type", "q5_k_m")["type"] == "Q5_K_M"
    assert (tmp_path / "a.gguf").read_bytes() == expected.read_bytes()

    def get_sizes(*arguments):
        return [step["packed_bytes"] for step in run_json("explain", *arguments)["steps"]]

    assert sum(get_sizes(folder, "--weight-type", "Q5_K_M")) == sum(get_sizes(expected))


def test_a_type_and_a_mix_exclude_each_other(tmp_path):
    both = {"weight_type": GGML.DataType.Q8_0, "weight_mix": GGML.WeightMix.Q4_K_M}
    with fails(GGML.Error.INVALID_ARGUMENT, "either"):
        GGML.ModelLoader(write_llama(tmp_path), **both).load_language_model()
    with fails(GGML.Error.INVALID_ARGUMENT, "either"):
        GGML.ModelConverter(tmp_path, **both).save(tmp_path / "a.gguf")


@pytest.mark.parametrize("kind", [GGML.ModelConverter, GGML.ModelLoader])
def test_python_takes_a_mix_in_the_place_of_a_type(kind, tmp_path):
    props = kind(tmp_path, weight_type=GGML.WeightMix.Q4_K_M).props
    assert (props.weight_type, props.weight_mix) == (GGML.DataType.INVALID, GGML.WeightMix.Q4_K_M)
