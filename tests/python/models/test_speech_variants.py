"""The shapes, files and settings of other Whispers, on small random checkpoints."""

import json
import shutil
import struct

import numpy as np
import pytest
from common_tools import fails, relative_error
from gi.repository import GGML
from whisper_tools import DATA, RATE, read_recordings, silence, write_whisper_cpp

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")
pytest.importorskip("gguf")

pytestmark = pytest.mark.skipif(not DATA.exists(), reason="needs pocketsphinx-testdata")

SMALL = {"d_model": 32, "encoder_ffn_dim": 128, "decoder_ffn_dim": 128, "init_std": 0.3}
SMALL |= {"encoder_attention_heads": 1, "decoder_attention_heads": 1}
SMALL |= {"encoder_layers": 1, "decoder_layers": 1, "max_target_positions": 40}

# The text tokens, the languages and the settings.
VARIANTS = {
    "plain": (256, 3, {}),
    "uneven": (256, 3, {"decoder_attention_heads": 2, "encoder_ffn_dim": 48, "decoder_layers": 2}),
    "untied": (256, 3, {"tie_word_embeddings": False, "scale_embedding": True}),
    "relu": (256, 3, {"activation_function": "relu"}),
    "english": (50256, 99, {}),
    "turbo": (50257, 100, {"num_mel_bins": 128, "encoder_layers": 2}),
}
TASKS = ["translate", "transcribe", "startoflm", "startofprev", "nospeech", "notimestamps"]


def write_variant(folder, n_text, n_languages, settings):
    letters = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    words = [*letters, *(f"Ġw{i}" for i in range(n_text - len(letters)))]
    codes = list(transformers.models.whisper.tokenization_whisper.LANGUAGES)[:n_languages]
    special = [f"<|{name}|>" for name in ("endoftext", "startoftranscript", *codes, *TASKS)]
    ids = {token: i for i, token in enumerate(special, n_text)}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE({w: i for i, w in enumerate(words)}, []))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = tokenizers.decoders.ByteLevel()
    tokenizer.add_special_tokens(special)

    n_tokens = n_text + len(special) + 1501
    roles = dict.fromkeys(("bos_token_id", "eos_token_id", "pad_token_id"), n_text)
    roles["decoder_start_token_id"] = n_text + 1
    torch.manual_seed(0)
    config = transformers.WhisperConfig(vocab_size=n_tokens, **(SMALL | roles | settings))
    model = transformers.WhisperForConditionalGeneration(config).eval()
    for name, parameter in model.named_parameters():
        if parameter.ndim == 1:
            parameter.data += 0.1 * torch.randn_like(parameter)
        elif "proj" in name or "fc" in name:
            parameter.data /= 2
    model.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    transformers.WhisperFeatureExtractor(config.num_mel_bins).save_pretrained(folder)

    # A random model would write special tokens, and go on for ever.
    generation = roles | {"suppress_tokens": list(range(n_text, n_tokens)), "max_new_tokens": 6}
    generation |= {"no_timestamps_token_id": ids["<|notimestamps|>"], "logprob_threshold": None}
    if n_tokens != 51864:
        generation["lang_to_id"] = {token: ids[token] for token in special[2 : 2 + n_languages]}
        generation["task_to_id"] = {task: ids[f"<|{task}|>"] for task in TASKS[:2]}
        generation["forced_decoder_ids"] = [[1, None], [2, ids["<|transcribe|>"]]]
    (folder / "generation_config.json").write_text(json.dumps(generation))
    return folder


@pytest.fixture(scope="module")
def variant(tmp_path_factory):
    folders = {}

    def get(name):
        if name not in folders:
            folders[name] = write_variant(tmp_path_factory.mktemp(name), *VARIANTS[name])
        return folders[name]

    return get


@pytest.fixture(scope="module")
def samples():
    return read_recordings()[5][0]


@pytest.fixture
def edited(variant, tmp_path):
    def edit(file, **settings):
        folder = shutil.copytree(variant("plain"), tmp_path / "model", dirs_exist_ok=True)
        (folder / file).write_text(json.dumps(json.loads((folder / file).read_text()) | settings))
        return folder

    return edit


def ask_transformers(folder, samples):
    """Its tokens, and the logits for a text of those."""
    model = transformers.WhisperForConditionalGeneration.from_pretrained(folder)
    extractor = transformers.WhisperFeatureExtractor.from_pretrained(folder)
    features = extractor(samples, sampling_rate=RATE, return_tensors="pt").input_features
    with torch.no_grad():
        encoded = model.model.encoder(features)
        tokens = model.generate(encoder_outputs=encoded)
        return tokens[0].tolist(), model(encoder_outputs=encoded, decoder_input_ids=tokens).logits[
            0
        ].numpy()


def hear(path, samples, **options):
    [segment] = (
        GGML.ModelLoader(path, **options).load_speech_model().transcribe(samples, RATE).segments
    )
    return segment.tokens


def convert(folder, target, weight_type=GGML.DataType.F32):
    GGML.ModelConverter(folder, weight_type=weight_type).save(target)
    return target


@pytest.mark.parametrize("name", VARIANTS)
def test_variant(variant, samples, name, tmp_path):
    paths = [variant(name)]
    tokens, logits = ask_transformers(paths[0], samples)
    if name == "relu":
        with fails(GGML.Error.UNSUPPORTED, "activation_function"):
            convert(paths[0], tmp_path / "model.gguf")
    else:
        paths.append(convert(paths[0], tmp_path / "model.gguf"))
    assert [hear(path, samples) for path in paths] == [tokens] * len(paths)

    if name in ("english", "turbo"):
        paths.append(write_whisper_cpp(paths[0], tmp_path / "ggml.bin", "F32"))
    for path in paths:
        model = GGML.SpeechModel.load(path)
        np.testing.assert_allclose(model.build_logits(samples, tokens).numpy(), logits, atol=2e-3)
        assert model.languages[-1] == {"english": "en", "turbo": "yue"}.get(name, "de")


@pytest.mark.parametrize(
    ("kind", "error"),
    [("F16", 0.01), ("Q8_0", 0.05), ("Q5_1", 0.2), ("Q5_0", 0.2), ("Q4_1", 0.4), ("Q4_0", 0.4)],
)
def test_types_of_whisper_cpp(variant, samples, kind, error, tmp_path):
    path = write_whisper_cpp(variant("english"), tmp_path / "ggml.bin", kind)
    weights = GGML.WeightFile.load(path)
    assert weights.get_format() == GGML.WeightFormat.WHISPER_CPP
    assert weights.get_tensor("encoder.blocks.0.mlp.0.weight").get_data_type() == getattr(
        GGML.DataType, kind
    )
    actual, expected = (
        GGML.SpeechModel.load(x).build_logits(samples, [1, 2, 3]).numpy()
        for x in (path, variant("english"))
    )
    assert relative_error(actual, expected) < error


def test_damaged_files_of_whisper_cpp(variant, tmp_path):
    data = write_whisper_cpp(variant("english"), tmp_path / "ggml.bin", "Q8_0").read_bytes()

    def with_number(offset, number):
        return data[:offset] + struct.pack("<i", number) + data[offset + 4 :]

    lost_byte = data.replace(b"\1\0\0\0\xa1", b"\3\0\0\0" + "\ufffd".encode(), 1)
    for contents, code, words in (
        (lost_byte, GGML.Error.MALFORMED, "damaged this file's vocabulary"),
        (data[:1000], GGML.Error.MALFORMED, "truncated"),
        (data[:100000], GGML.Error.MALFORMED, "truncated"),
        (data[:-1], GGML.Error.MALFORMED, "truncated"),
        (data + b"\xff" * 12, GGML.Error.MALFORMED, "no tensor at byte"),
        (with_number(4, 1000), GGML.Error.UNSUPPORTED, "1000 tokens"),
        (with_number(20, 2), GGML.Error.MALFORMED, "enc.blk.1.* is missing"),
        (with_number(44, 7), GGML.Error.UNSUPPORTED, "quantize the model again"),
    ):
        (tmp_path / "damaged.bin").write_bytes(contents)
        with fails(code, words):
            GGML.SpeechModel.load(tmp_path / "damaged.bin")


@pytest.mark.parametrize(
    "settings",
    [
        {"language": "german", "task": "translate"},
        {"forced_decoder_ids": [[1, 259], [2, 261]]},
        {"max_new_tokens": 3, "begin_suppress_tokens": list(range(200))},
    ],
    ids=lambda settings: " ".join(settings),
)
def test_settings_are_obeyed(edited, variant, samples, settings, tmp_path):
    folder = edited("generation_config.json", **settings)
    tokens, _ = ask_transformers(folder, samples)
    assert hear(folder, samples) == hear(convert(folder, tmp_path / "x.gguf"), samples) == tokens
    assert tokens != hear(variant("plain"), samples)


@pytest.mark.parametrize(
    ("file", "key", "value"),
    [
        ("generation_config.json", "num_beams", 5),
        ("generation_config.json", "do_sample", True),
        ("generation_config.json", "repetition_penalty", 1.2),
        ("generation_config.json", "no_repeat_ngram_size", 3),
        ("generation_config.json", "language", "klingon"),
        ("generation_config.json", "task", "summarize"),
        ("generation_config.json", "forced_decoder_ids", [[1, 7]]),
        ("generation_config.json", "no_timestamps_token_id", 267),
        ("generation_config.json", "lang_to_id", {"<|en|>": 259}),
        ("generation_config.json", "alignment_heads", [["a", 0]]),
        ("preprocessor_config.json", "hop_length", 200),
        ("preprocessor_config.json", "feature_size", 128),
        ("preprocessor_config.json", "dither", 0.1),
        ("config.json", "max_source_positions", 750),
        ("config.json", "median_filter_width", 4),
        ("config.json", "decoder_attention_heads", 5),
    ],
)
def test_settings_are_refused_by_name(edited, file, key, value):
    with pytest.raises(Exception, match=f"“{key}”"):
        GGML.SpeechModel.load(edited(file, **{key: value}))


def test_the_published_files_of_turbo(hub_model, variant, samples, tmp_path):
    """With small random weights. large-v3 and its distilled models have the same vocabulary."""
    folder = shutil.copytree(
        hub_model("openai/whisper-large-v3-turbo", ["*.json"]),
        tmp_path / "m",
        ignore=shutil.ignore_patterns("*.safetensors"),
    )
    shutil.copy(variant("turbo") / "model.safetensors", folder)
    config = json.loads((folder / "config.json").read_text()) | SMALL | VARIANTS["turbo"][2]
    (folder / "config.json").write_text(json.dumps(config))

    model = GGML.SpeechModel.load(folder)
    assert (len(model.languages), model.languages[-1]) == (100, "yue")
    # The alignment heads are in layers that this model lacks, as a teacher's are.
    transcript = model.transcribe(samples[:RATE], RATE, language="yue", word_times=True)
    assert transcript.language == "yue" and transcript.segments[0].words


def test_the_published_settings_of_english_models(variant, samples, tmp_path):
    folder = shutil.copytree(variant("english"), tmp_path / "model")
    path = folder / "generation_config.json"
    settings = {"forced_decoder_ids": [[1, 50362]], "is_multilingual": False, "max_length": 448}
    settings |= {"prev_sot_token_id": 50360, "return_timestamps": False, "language": None}
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))
    assert hear(folder, samples) == ask_transformers(folder, samples)[0]


def test_a_model_that_never_ends_is_stopped(edited, samples):
    only_one = [token for token in range(1768) if token != 70]
    folder = edited("generation_config.json", suppress_tokens=only_one, max_new_tokens=None)
    assert hear(folder, samples) == [70]


@pytest.mark.parametrize(("threshold", "n_segments"), [(None, 0), (-20, 1)])
def test_one_unlikely_token_for_a_long_sound_is_no_text(edited, threshold, n_segments):
    folder = edited("generation_config.json", max_new_tokens=1, logprob_threshold=threshold)
    transcript = GGML.SpeechModel.load(folder).transcribe(read_recordings()[1][0][: 2 * RATE], RATE)
    assert len(transcript.segments) == n_segments


def test_options_of_the_loader(variant, samples):
    folder, F16, Q8_0 = variant("plain"), GGML.DataType.F16, GGML.DataType.Q8_0
    tokens = hear(folder, samples)
    for options in ({"cache_type": F16}, {"cache_type": Q8_0}, {"n_threads": 3}, {"mapped": True}):
        assert hear(folder, samples, **options)[:2] == tokens[:2]
    with fails(GGML.Error.INVALID_ARGUMENT, "context length"):
        hear(folder, samples, context_length=10)
    with fails(GGML.Error.INVALID_ARGUMENT, "cache-type"):
        hear(variant("uneven"), samples, cache_type=Q8_0)


def test_memory_is_estimated_and_released(variant, samples):
    before = GGML.get_allocated_bytes()
    loader = GGML.ModelLoader(variant("turbo"))
    with loader.load_speech_model() as model:
        model.transcribe(samples, RATE)
        used = GGML.get_allocated_bytes() - before
        assert 0.6 * used < loader.estimate_memory() < 1.6 * used
    assert GGML.get_allocated_bytes() - before < used / 20
    with fails(GGML.Error.INVALID_OBJECT, "released"):
        model.transcribe(samples, RATE)


def test_bad_arguments(variant, samples):
    model = GGML.SpeechModel.load(variant("english"))
    for code, words, options in (
        (GGML.Error.INVALID_ARGUMENT, "“de”. It knows: en", {"language": "de"}),
        (GGML.Error.UNSUPPORTED, "cannot translate", {"translate": True}),
        (GGML.Error.LIMIT, "bytes", {"prompt": "a" * 20000}),
    ):
        with fails(code, words):
            model.transcribe(samples, RATE, **options)
    for bad, rate in ((samples, 0), (samples.reshape(2, 1, -1), RATE), (samples > 0, RATE)):
        with pytest.raises(Exception, match="rate|shape|Samples"):
            model.transcribe(bad, rate)
    with fails(GGML.Error.SHAPE, "at most 30 s"):
        model.build_logits(silence(31), [1])
