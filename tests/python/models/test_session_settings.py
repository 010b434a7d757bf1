"""A model's own generation settings, beside transformers, and the default where it has none."""

import functools
import shutil

import numpy as np
import pytest
from cli_tools import run_json
from common_tools import fails
from gi.repository import GGML, GLib
from tiny_models import BOS, VOCABULARY_SIZE, edit_json, get_logits, write_json, write_llama

PROMPT = "Once upon"
IDS = [BOS, *PROMPT.encode()]
DEFAULT = {"temperature": 0.7, "top_k": 40, "top_p": 0.9, "min_p": 0, "repetition_penalty": 1}
OWN = {"temperature": 1.3, "top_k": 7, "top_p": 0.95, "min_p": 0.02, "repetition_penalty": 1.2}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = write_llama(tmp_path_factory.mktemp("llama"))
    edit_json(folder / "config.json", vocab_size=VOCABULARY_SIZE)
    edit_json(folder / "config.json", bos_token_id=BOS, eos_token_id=None)
    return folder


def load(folder, **settings):
    write_json(folder / "generation_config.json", settings)
    return GGML.ModelLoader(folder, n_threads=1).load_language_model()


def read_settings(model):
    sampler = model.create_sampler()
    return {name: sampler.get_property(name) for name in DEFAULT}


def say(model, **keywords):
    return list(model.generate(PROMPT, **{"seed": 1, "max_tokens": 40} | keywords).tokens)


def save_gguf(folder, path, **metadata):
    GGML.ModelConverter(folder, GGML.DataType.F32).save(path)
    if metadata:
        source, writer = GGML.WeightFile.load(path), GGML.WeightWriter.new(GGML.WeightFormat.GGUF)
        writer.copy_metadata(source)
        for name in source.get_tensor_names():
            writer.add_tensor(name, source.get_tensor(name))
        for key, value in metadata.items():
            kind = {int: "i", float: "d", str: "s"}[type(value)]
            writer.set_metadata(f"general.sampling.{key}", GLib.Variant(kind, value))
        writer.save(path := path.with_name("edited.gguf"))
    return GGML.LanguageModel.load(path)


@pytest.mark.parametrize(("stated", "expected"), [({}, DEFAULT), (OWN, OWN)])
def test_a_keyword_changes_one_setting(folder, stated, expected):
    model = load(folder, do_sample=True, **stated)
    assert read_settings(model) == expected
    for change in ({}, {"temperature": 3}, {"top_k": 2}, {"top_p": 0.3}, {"min_p": 0.5}):
        assert say(model, **change) == say(model, **expected | change)
        assert (say(model, **change) == say(model)) == (not change)
    assert say(model, ignore_model_settings=True) == say(model, **DEFAULT)
    assert run_json("generate", folder, PROMPT, "--seed", 1, "-n", 40)["tokens"] == say(model)


def test_a_greedy_model_samples_when_told_to(folder):
    model = load(folder, do_sample=False)
    assert say(model) == say(model, seed=2) == say(model, temperature=0)
    assert list(model.generate(PROMPT, max_tokens=40).tokens) == say(model)
    assert say(model, temperature=0.7) == say(model, greedy=False) == say(load(folder))
    assert say(model, temperature=0.7) != say(model)


def test_older_models_keep_their_settings_in_config_json(folder, tmp_path):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    edit_json(tmp_path / "config.json", do_sample=True, max_length=20, **OWN)
    assert read_settings(load(tmp_path)) == DEFAULT
    (tmp_path / "generation_config.json").unlink()
    model = GGML.LanguageModel.load(tmp_path)
    assert read_settings(model) == OWN
    assert len(model.generate(PROMPT, seed=1).tokens) > 20


def test_max_length_bounds_a_conversation(folder):
    model = load(folder, max_length=60, do_sample=False)
    session = GGML.Session(model)
    reply = session.send("Hi")
    assert reply.n_prompt_tokens + reply.n_generated_tokens == 60
    assert reply.finish_reason == GGML.FinishReason.MAX_TOKENS
    with fails(GGML.Error.CONTEXT_FULL, "max_length.*max-tokens"):
        session.send("More")
    assert session.send("More", max_tokens=70).n_generated_tokens == 70


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("temperature", "hot"),
        ("top_p", 2),
        ("top_k", 1.5),
        ("suppress_tokens", 3),
        ("num_beams", 4),
    ],
)
def test_a_bad_setting_is_refused_until_it_is_ignored(folder, key, value):
    expected = say(load(folder))
    model = load(folder, **{key: value})
    with pytest.raises(GLib.Error, match=f"“{key}” in generation_config.json.*ignore-model-set"):
        say(model)
    assert say(model, ignore_model_settings=True) == expected


def test_conversion_keeps_the_settings(folder, tmp_path):
    gguf = pytest.importorskip("gguf")
    first = say(load(folder, do_sample=True, **OWN))
    limits = {"max_new_tokens": 30, "suppress_tokens": first[:3], "no_repeat_ngram_size": 1}
    model = load(folder, do_sample=True, stop_strings="never", **OWN, **limits)
    converted = save_gguf(folder, tmp_path / "model.gguf")
    assert read_settings(converted) == OWN
    assert say(converted, max_tokens=None) == say(model, max_tokens=None) != first[:30]

    fields, keys = gguf.GGUFReader(tmp_path / "model.gguf").fields, gguf.Keys.General
    assert fields[keys.SAMPLING_TEMP].contents() == pytest.approx(1.3)
    assert fields[keys.SAMPLING_TOP_K].contents() == 7
    assert fields[keys.SAMPLING_PENALTY_REPEAT].contents() == pytest.approx(1.2)

    load(folder, num_beams=4)
    with fails(GGML.Error.UNSUPPORTED, "num_beams"):
        save_gguf(folder, tmp_path / "beams.gguf")


def test_each_sampling_key_of_gguf_is_obeyed_or_refused(folder, tmp_path):
    keys = vars(pytest.importorskip("gguf").Keys.General)
    names = {key.split(".")[-1] for name, key in keys.items() if name.startswith("SAMPLING_")}
    obeyed = {"temp": 1.3, "top_k": 7, "top_p": 0.95, "min_p": 0.02, "penalty_repeat": 1.2}
    refused = {"sequence": "top_k;temperature", "xtc_probability": 0.5, "mirostat": 2}
    inert = {"xtc_threshold": 0.2, "mirostat_tau": 4.0, "mirostat_eta": 0.2}
    assert names == {*obeyed, *refused, *inert, "penalty_last_n"}

    load(folder)
    path = tmp_path / "model.gguf"
    model = save_gguf(folder, path, **obeyed, **inert, mirostat=0)
    assert say(model) == say(model, **OWN) != say(model, **DEFAULT)
    for key, value in refused.items():
        with fails(GGML.Error.UNSUPPORTED, f"general.sampling.{key}"):
            say(save_gguf(folder, path, **{key: value}))

    sampler = save_gguf(
        folder, path, temp=1.0, penalty_repeat=2.0, penalty_last_n=2
    ).create_sampler()
    actual = sampler.compute_probabilities(GGML.Tensor.from_numpy(np.ones(4, "f")), [0, 1, 2])
    expected = np.exp([1, 0.5, 0.5, 1])
    np.testing.assert_allclose(actual.numpy(), expected / expected.sum(), rtol=1e-6)


def make_probes(plain):
    """A value for each field that is not a flag. `plain` are the tokens without any."""
    probes = {"max_length": len(IDS) + 3, "max_new_tokens": 2, "min_length": len(IDS) + 19}
    probes |= {"min_new_tokens": 19, "max_time": 1e-9, "num_beams": 2, "max_cache_len": 99}
    probes |= {"temperature": 0.5, "top_k": 5, "top_p": 0.6, "min_p": 0.2, "top_h": 0.4}
    probes |= {"typical_p": 0.5, "epsilon_cutoff": 0.02, "eta_cutoff": 0.02, "penalty_alpha": 0.6}
    probes |= {"repetition_penalty": 0.7, "encoder_repetition_penalty": 2.0, "length_penalty": 2.0}
    probes |= {"no_repeat_ngram_size": 1, "encoder_no_repeat_ngram_size": 1, "guidance_scale": 2.0}
    probes |= {"bad_words_ids": [plain[:1]], "sequence_bias": [[plain[:1], -9.0]]}
    probes |= {"suppress_tokens": plain[1:3], "begin_suppress_tokens": plain[:1]}
    probes |= {"forced_bos_token_id": 5, "forced_eos_token_id": 5, "force_words_ids": [[5]]}
    probes |= {"pad_token_id": 5, "bos_token_id": 5, "eos_token_id": plain[2]}
    probes |= {"decoder_start_token_id": 5, "num_return_sequences": 2, "dola_layers": "low"}
    probes |= {"exponential_decay_length_penalty": [1, 2.0], "watermarking_config": {"bias": 2.0}}
    probes |= {"cache_implementation": "static", "cache_config": {}, "constraints": [[5]]}
    probes |= {"diversity_penalty": 1.0, "num_beam_groups": 2, "prefill_chunk_size": 4}
    probes |= {"num_assistant_tokens": 3, "num_assistant_tokens_schedule": "heuristic"}
    probes |= {"assistant_confidence_threshold": 0.9, "assistant_ensemble_weight": 0.5}
    probes |= {"assistant_lookbehind": 3, "target_lookbehind": 3, "transformers_version": "4.0"}
    return probes | {"prompt_lookup_num_tokens": 3, "max_matching_ngram_size": 3}


# Ways to run faster, with which transformers needs another kind of model or another package.
SPEED_ONLY = {"use_mtp", "assistant_early_exit", "speculation_type", "compile_config"}
SPEED_ONLY |= {"continuous_batching_config", "low_memory"}
# These act within a reply, and not in a sampler that is used by itself.
BANS = {"suppress_tokens", "begin_suppress_tokens", "no_repeat_ngram_size"}
BANS |= {"min_length", "min_new_tokens"}
OBEYED = {*BANS, *OWN, "max_length", "max_new_tokens", "eos_token_id"}


@pytest.mark.filterwarnings("ignore")
def test_each_field_of_generation_config_is_obeyed_or_refused(folder, request):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    request.addfinalizer(functools.partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(1)
    oracle = transformers.AutoModelForCausalLM.from_pretrained(folder)

    def generate(settings, **options):
        oracle.generation_config = transformers.GenerationConfig(**settings)
        ids = torch.tensor([IDS])
        options |= {"return_dict_in_generate": True, "output_scores": True}
        return oracle.generate(ids, attention_mask=torch.ones_like(ids), **options)

    def greedy_tokens(settings):
        return generate(settings).sequences[0, len(IDS) :].tolist()

    greedy = {"do_sample": False, "repetition_penalty": 1.1, "max_length": 30}
    plain = greedy_tokens(greedy)
    greedy["eos_token_id"] = next(t for i, t in enumerate(plain) if i > 5 and t not in plain[:i])
    probes = make_probes(plain)
    baseline = greedy_tokens(greedy)
    sampling = {"do_sample": True, "top_p": 0.99}
    logits = GGML.Tensor.from_numpy(get_logits(load(folder), IDS))
    effective = set()

    def check(field, base):
        settings = base | {field: probes.get(field, True)}
        model = load(folder, **settings)
        try:
            reply = model.generate(PROMPT, max_tokens=1 if base is sampling else None)
        except GLib.Error as error:
            assert error.matches(GGML.error_quark(), GGML.Error.UNSUPPORTED)
            assert f"“{field}”" in error.message
            return

        settings = base if field in SPEED_ONLY else settings
        if base is greedy:
            ended = reply.finish_reason == GGML.FinishReason.END_TOKEN
            expected = greedy_tokens(settings)
            assert [*reply.tokens, *[settings["eos_token_id"]] * ended] == expected, field
            effective.update([field] * (expected != baseline))
        elif field not in BANS:
            expected = generate(settings, max_new_tokens=1).scores[0][0].softmax(0)
            actual = model.create_sampler().compute_probabilities(logits, IDS).numpy()
            np.testing.assert_allclose(actual, expected, atol=1e-4, err_msg=field)
            effective.update([field] * (field in OWN))

    for field in vars(transformers.GenerationConfig()).keys() - {"do_sample", "stop_strings"}:
        check(field, greedy)
        check(field, sampling)
    assert effective == OBEYED


def test_the_models_stop_strings_hold_until_others_are_given(folder):
    text = load(folder).generate(PROMPT, seed=1, max_tokens=40).text
    stop = next(character for character in text[5:] if character.isalpha())
    model = load(folder, stop_strings=[stop])
    assert model.generate(PROMPT, seed=1, max_tokens=40).text == text[: text.index(stop)]
    assert model.generate(PROMPT, seed=1, max_tokens=40, stop="never").text == text
