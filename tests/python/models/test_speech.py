"""whisper-tiny on real recordings, beside transformers."""

import asyncio
import re
import shutil
import subprocess
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from common_tools import fails
from gi.repository import GGML, Gio
from whisper_tools import (
    DATA,
    RATE,
    WHISPER_FILES,
    edit_model,
    join_recordings,
    read_recordings,
    silence,
    split_words,
    word_error_rate,
    write_whisper_cpp,
)

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
signal = pytest.importorskip("scipy.signal")

pytestmark = pytest.mark.skipif(not DATA.exists(), reason="needs pocketsphinx-testdata")

# Indices of recordings, and the file of the second.
DASHWOOD, YOUNG_MAN, TEN_OF_CLUBS = 0, 1, 5
YOUNG_MAN_FILE = DATA / "librivox/sense_and_sensibility_01_austen_64kb-0880.wav"


class Reference:
    def __init__(self, folder, recordings):
        self.processor = transformers.WhisperProcessor.from_pretrained(folder)
        self.tokenizer = self.processor.tokenizer
        self.model = transformers.WhisperForConditionalGeneration.from_pretrained(folder).eval()
        self.features = self.extract([samples for samples, _ in recordings]).input_features
        with torch.no_grad():
            self.encoded = self.model.model.encoder(self.features).last_hidden_state
        self.tokens = self.generate(slice(None))
        self.texts = [self.tokenizer.decode(tokens).strip() for tokens in self.tokens]

    def extract(self, samples, **options):
        return self.processor(samples, sampling_rate=RATE, return_tensors="pt", **options)

    def generate(self, chosen, **options):
        encoded = transformers.modeling_outputs.BaseModelOutput(self.encoded[chosen])
        return [
            self.keep_text(row) for row in self.model.generate(encoder_outputs=encoded, **options)
        ]

    def keep_text(self, tokens):
        return [int(token) for token in tokens if token < self.tokenizer.eos_token_id]


@pytest.fixture(scope="module")
def folder(hub_model):
    return hub_model("openai/whisper-tiny", WHISPER_FILES)


@pytest.fixture(scope="module")
def recordings():
    return read_recordings()


@pytest.fixture(scope="module")
def reference(folder, recordings):
    return Reference(folder, recordings)


@pytest.fixture(scope="module")
def exact(folder):
    with GGML.SpeechModel.load(folder) as model:
        yield model


@pytest.fixture(scope="module")
def quick(folder):
    with GGML.ModelLoader(folder, weight_type=GGML.DataType.Q8_0).load_speech_model() as model:
        yield model


def tokens_of(transcript):
    return [token for segment in transcript.segments for token in segment.tokens]


def check_order(transcript):
    times = [time for segment in transcript.segments for time in (segment.start, segment.end)]
    assert times == sorted(times) and times[0] >= 0 and times[-1] <= transcript.duration


def test_features_and_logits(exact, reference, recordings):
    start = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]
    tokens = reference.tokenizer.convert_tokens_to_ids(start) + reference.tokens[YOUNG_MAN]
    logits = features = exact.build_logits(recordings[YOUNG_MAN][0], tokens)
    waiting, seen = [logits], set()
    while features.get_name() != "input_features":
        features = waiting.pop()
        waiting += [x for x in features.get_operands() if x.get_id() not in seen]
        seen |= {x.get_id() for x in waiting}

    with torch.no_grad():
        encoded = (reference.encoded[[YOUNG_MAN]],)
        expected = reference.model(
            encoder_outputs=encoded, decoder_input_ids=torch.tensor([tokens])
        )
    np.testing.assert_allclose(features.numpy(), reference.features[YOUNG_MAN], atol=2e-4)
    np.testing.assert_allclose(logits.numpy(), expected.logits[0], atol=2e-3)


def test_greedy_tokens(exact, reference, recordings):
    for (samples, _), tokens, text in zip(
        recordings, reference.tokens, reference.texts, strict=True
    ):
        transcript = exact.transcribe(samples, sample_rate=RATE)
        assert (tokens_of(transcript), transcript.text) == (tokens, text)
        assert (transcript.language, transcript.duration) == ("en", len(samples) / RATE)


def test_timestamps_and_word_times(exact, reference, recordings):
    samples = np.concatenate([recordings[i][0] for i in (DASHWOOD, YOUNG_MAN, 4)])
    transcript = exact.transcribe(samples, RATE, word_times=True)
    inputs = reference.extract(samples, return_attention_mask=True)
    expected = reference.model.generate(
        **inputs,
        language="en",
        return_timestamps=True,
        return_token_timestamps=True,
        force_unique_generate_call=True,
    )
    tokens, times = expected["sequences"][0].tolist(), expected["token_timestamps"][0].tolist()
    assert tokens_of(transcript) == reference.keep_text(tokens)
    assert len(transcript.segments) > 1
    check_order(transcript)

    places = [i for i, token in enumerate(tokens) if token < reference.tokenizer.eos_token_id]
    words = [word for segment in transcript.segments for word in segment.words]
    assert [word.text for word in words] == transcript.text.split()
    errors = []
    for word in words:
        own, places = places[: len(word.tokens)], places[len(word.tokens) :]
        start, end = times[own[0] - 1], times[own[-1]]
        # Ours leave out most of a pause, and are otherwise the same.
        assert start - 0.03 < word.start <= word.end < end + 0.03
        errors += [abs(word.start - start), abs(word.end - end)]
    assert np.percentile(errors, 85) < 1e-3


@pytest.mark.parametrize("options", [{"language": "de"}, {"language": "fr", "translate": True}])
def test_language_and_translation(exact, reference, recordings, options):
    task = "translate" if options.get("translate") else "transcribe"
    [tokens] = reference.generate([YOUNG_MAN], language=options["language"], task=task)
    transcript = exact.transcribe(recordings[YOUNG_MAN][0], RATE, **options)
    assert (tokens_of(transcript), transcript.language) == (tokens, options["language"])


@pytest.mark.parametrize("language", ["ja", "th"])
def test_words_of_a_language_without_spaces(quick, reference, recordings, language):
    transcript = quick.transcribe(
        recordings[YOUNG_MAN][0], RATE, language=language, word_times=True
    )
    words = [word.text for segment in transcript.segments for word in segment.words]
    assert transcript.text == reference.tokenizer.decode(tokens_of(transcript)).strip()
    assert len(words) > 3 and "".join(words) == transcript.text.replace(" ", "")
    assert {unicodedata.category(word[0]) for word in words} <= {"Lo", "Lm"}


def hear_respelled(folder, tmp_path, samples, spellings):
    loader = GGML.ModelLoader(
        edit_model(folder, tmp_path, spellings), weight_type=GGML.DataType.Q8_0
    )
    return loader.load_speech_model().transcribe(samples, RATE, word_times=True)


def test_words_with_split_characters_and_lone_punctuation(folder, recordings, tmp_path):
    spellings = {b" He": " «\xa0Il".encode(), b" was": b" qq\xf0\x9f", b" not": b"\x98\x80"}
    spellings |= {b" young": " ?!\u2026".encode(), b".": b".\xe4\xb8"}
    [segment] = hear_respelled(folder, tmp_path, recordings[YOUNG_MAN][0], spellings).segments
    words = [word.text for word in segment.words]
    assert words[:2] == ["«\xa0Il", "qq😀"] and words[-2].endswith(" ?!…") and words[-1] == "man."
    assert " ".join(words) == segment.text


def test_a_character_across_a_timestamp(folder, quick, recordings, tmp_path):
    samples = np.concatenate([recordings[YOUNG_MAN][0], silence(3), recordings[DASHWOOD][0]])
    first, second, *_ = segments = quick.transcribe(samples, RATE).segments
    tokenizer = GGML.Tokenizer.load(folder)
    last, following = (tokenizer.decode([x]).encode() for x in (first.tokens[-1], second.tokens[0]))
    transcript = hear_respelled(
        folder, tmp_path, samples, {last: b"qq\xe4", following: b"\xb8\xadqq"}
    )
    assert len(transcript.segments) == len(segments) - 1
    assert "qq中qq" in transcript.segments[0].text
    assert transcript.segments[0].tokens == first.tokens + second.tokens
    check_order(transcript)


def test_prompt(exact, reference, recordings):
    prompt = "we call out cards in small letters, one by one: nine of hearts, six of clubs,"
    ids = reference.processor.get_prompt_ids(prompt, return_tensors="pt")
    [tokens] = reference.generate([TEN_OF_CLUBS], prompt_ids=ids, language="en")
    assert len(ids) > 17 and tokens != reference.tokens[TEN_OF_CLUBS]
    assert tokens_of(exact.transcribe(recordings[TEN_OF_CLUBS][0], RATE, prompt=prompt)) == tokens


def test_a_prompt_stays_text(quick):
    # As special tokens, these would fit.
    for spelling in ("<|endoftext|>", "<|0.00|>"):
        with fails(GGML.Error.LIMIT, "takes at most 223"):
            quick.transcribe(silence(0.1), RATE, prompt=spelling * 100)


def test_error_rate_at_another_rate_in_stereo(exact, reference, recordings):
    heard, said = [], [text for _, text in recordings]
    for samples, _ in recordings:
        channel = signal.resample_poly(samples, 441, 160) * 30000
        stereo = np.stack([channel, channel / 2], 1).astype(np.int16)
        heard.append(exact.transcribe(stereo, 44100).text)
    assert word_error_rate(heard, said) <= word_error_rate(reference.texts, said) + 1


@pytest.mark.large
def test_error_rate_of_long_recordings(exact, reference, recordings):
    """Three of three minutes each. In a shorter one, a point is too few words to tell by."""
    ours, theirs, said = [], [], []
    for seed in range(3):
        samples, text = join_recordings(recordings, 170, seed)
        inputs = reference.extract(
            samples, truncation=False, padding="longest", return_attention_mask=True
        )
        [tokens] = reference.model.generate(**inputs, language="en", return_timestamps=True)
        theirs.append(reference.tokenizer.decode(reference.keep_text(tokens)))
        ours.append(exact.transcribe(samples, RATE).text)
        said.append(text)
    assert word_error_rate(ours, said) <= word_error_rate(theirs, said) + 1


def test_a_long_recording_is_heard_as_well_as_its_parts(quick, reference, recordings):
    samples, said = join_recordings(recordings, 80)
    events = []
    handlers = [
        quick.connect(name, lambda _, x: events.append(x)) for name in ("segment", "progress")
    ]
    transcript = quick.transcribe(samples, RATE)
    for handler in handlers:
        quick.disconnect(handler)

    parts = reference.generate(slice(None), return_timestamps=True, force_unique_generate_call=True)
    theirs = word_error_rate(
        reference.tokenizer.batch_decode(parts), [text for _, text in recordings]
    )
    assert word_error_rate([transcript.text], [said]) <= theirs + 1
    check_order(transcript)

    fractions = [event for event in events if isinstance(event, float)]
    assert [event for event in events if not isinstance(event, float)] == transcript.segments
    assert fractions == sorted(fractions) and fractions[0] < 0.5 and events[-1] == 1
    assert events.index(fractions[0]) < events.index(transcript.segments[-1])


def make_noises():
    time = np.arange(6 * RATE) / RATE
    hiss = np.random.default_rng(0).standard_normal(len(time))
    pitch = np.repeat([220, 330, 247, 392, 294, 220, 440, 262], len(time) // 8)
    phase = 2 * np.pi * np.cumsum(pitch) / RATE
    return {
        "nothing": silence(0),
        "one sample": np.ones(1),
        "zeros": silence(70),
        "hiss": 0.1 * hiss,
        "hum": 0.3 * np.sin(2 * np.pi * 50 * time) + 0.2,
        "typing": 0.3 * hiss * np.exp(-100 * (time % 0.23)),
        "cough": 0.3 * hiss[: 3 * RATE] * np.exp(-8 * abs(time[: 3 * RATE] - 1.2)),
        "tune": sum(0.2 / k * np.sin(k * phase) for k in range(1, 6)) * np.exp(-5 * (time % 0.75)),
    }


@pytest.mark.parametrize("name", make_noises())
def test_noise_gives_no_text(quick, name):
    transcript = quick.transcribe(make_noises()[name], RATE)
    assert (transcript.text, transcript.segments, transcript.language) == ("", [], None)


@pytest.mark.large
def test_noise_gives_no_text_with_turbo(hub_model, recordings):
    """Unlike the small models, it never tells that a sound is no speech."""
    folder = hub_model("openai/whisper-large-v3-turbo", WHISPER_FILES)
    with GGML.ModelLoader(folder, weight_type=GGML.DataType.Q8_0).load_speech_model() as model:
        for name in ("cough", "tune"):
            assert model.transcribe(make_noises()[name], RATE).text == ""
        samples, said = recordings[YOUNG_MAN]
        assert split_words(model.transcribe(samples, RATE).text) == split_words(said)


def test_speech_across_a_window_and_after_long_silence(quick, reference, recordings):
    first, second = recordings[DASHWOOD][0], recordings[YOUNG_MAN][0]
    transcript = quick.transcribe(np.concatenate([silence(29), first, silence(70), second]), RATE)
    starts = [29, 99 + len(first) / RATE]
    assert [segment.text for segment in transcript.segments] == reference.texts[:2]
    assert [segment.start for segment in transcript.segments] == pytest.approx(starts, abs=0.3)


@pytest.mark.parametrize("order", [1, -1])
def test_a_faint_voice_beside_a_loud_one(quick, recordings, order):
    (loud, first), (faint, second) = recordings[YOUNG_MAN], recordings[2]
    samples = np.concatenate([loud, silence(0.5), faint / 20][::order])
    said = " ".join([first, second][::order])
    assert word_error_rate([quick.transcribe(samples, RATE).text], [said]) < 20


def test_a_repeated_sentence_is_written_as_often_as_it_is_said(quick, recordings):
    samples, said = recordings[YOUNG_MAN]
    transcript = quick.transcribe(np.tile(samples, 4), RATE)
    assert split_words(transcript.text) == split_words(said) * 4


def test_files_of_whisper_cpp_and_of_the_converter(folder, quick, reference, recordings, tmp_path):
    original = write_whisper_cpp(folder, tmp_path / "ggml-tiny.bin")
    paths = [original, tmp_path / "from-folder.gguf", tmp_path / "from-file.gguf"]
    for source, target in zip((folder, original), paths[1:], strict=True):
        GGML.ModelConverter(source, weight_type=GGML.DataType.Q8_0).save(target)

    options = {"word_times": True, "prompt": "Élinor, 中文, naïveté."}
    [expected] = quick.transcribe(recordings[YOUNG_MAN][0], RATE, **options).segments
    for path in paths:
        assert GGML.ModelLoader(path).detect_kind() == GGML.ModelKind.SPEECH_MODEL
        assert list(
            GGML.Tokenizer.load(path).encode(options["prompt"])
        ) == reference.tokenizer.encode(options["prompt"], add_special_tokens=False)
        with GGML.SpeechModel.load(path) as model:
            [segment] = model.transcribe(recordings[YOUNG_MAN][0], RATE, **options).segments
            assert model.languages == quick.languages
        assert segment.tokens == expected.tokens
        assert segment.probability == pytest.approx(expected.probability, abs=0.03)
        ends = [word.end for word in expected.words]
        assert [word.end for word in segment.words] == pytest.approx(ends, abs=0.1)

    suppressed = GGML.WeightFile.load(original).get_metadata("tokenizer.ggml.suppress_tokens")
    assert list(suppressed) == reference.keep_text(
        reference.model.generation_config.suppress_tokens
    )


@pytest.mark.skipif(not GGML.AudioFile.is_supported(), reason="built without libsndfile")
def test_file_awaited_and_cancelled(quick, reference, recordings, tmp_path):
    async def main():
        cancellable = Gio.Cancellable()
        handler = quick.connect("segment", lambda *_: cancellable.cancel())
        samples = np.tile(np.concatenate([recordings[TEN_OF_CLUBS][0], silence(6)]), 500)
        with fails(Gio.IOErrorEnum.CANCELLED):
            await quick.transcribe_async(samples, RATE, cancellable)
        quick.disconnect(handler)
        return await quick.transcribe_file_async(YOUNG_MAN_FILE, language="en_GB.UTF-8")

    assert asyncio.run(main()).text == reference.texts[YOUNG_MAN]
    with fails(Gio.IOErrorEnum.NOT_FOUND):
        quick.transcribe_file(tmp_path / "missing.wav")


@pytest.mark.skipif(not shutil.which("gjs"), reason="gjs is not installed")
def test_from_gjs(folder, reference):
    script = Path(__file__).parents[2] / "gjs/speech.js"
    command = ["gjs", "-m", script, folder, YOUNG_MAN_FILE, reference.texts[YOUNG_MAN]]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    assert re.search("^ok 2 ", done.stdout, re.M)
