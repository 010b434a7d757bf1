"""Dictation with whisper-tiny, on recordings whose words are known."""

import asyncio
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest
import whisper_tools
from example_tools import output_of
from gi.repository import GGML, Gio, GLib
from whisper_tools import RATE, WHISPER_FILES, silence, split_words, word_error_rate

pytestmark = pytest.mark.skipif(
    not whisper_tools.DATA.exists(), reason="needs pocketsphinx-testdata"
)


@pytest.fixture(scope="module")
def folder(hub_model):
    return hub_model("openai/whisper-tiny", WHISPER_FILES)


@pytest.fixture(scope="module")
def model(folder):
    with GGML.ModelLoader(folder, weight_type=GGML.DataType.Q8_0).load_speech_model() as model:
        yield model


@pytest.fixture(scope="module")
def recordings():
    return whisper_tools.read_recordings()


@pytest.fixture(scope="module")
def man(recordings):
    """“He was not an ill disposed young man.”"""
    return recordings[1][0]


@pytest.fixture(scope="module")
def himself(recordings):
    """“He might even have been made amiable himself.”"""
    return recordings[4][0]


class Listening:
    """Listens on the default main context, and notes all that happens."""

    def __init__(self, dictation, *signals):
        self.events, self.outcome, self.cancellable = [], None, Gio.Cancellable()
        self.thread = threading.current_thread()
        for name in ("final-text", *signals):
            dictation.connect(name, self.note, name)
        dictation.listen_async(self.cancellable, self.finish)

    def note(self, dictation, value, name):
        value = dictation.props.speaking if name == "notify::speaking" else value
        self.events.append((name, value, threading.current_thread()))

    def finish(self, dictation, result):
        try:
            self.outcome = dictation.listen_finish(result)
        except GLib.Error as error:
            self.outcome = error

    def values(self, wanted):
        assert {thread for *_, thread in self.events} <= {self.thread}
        return [value for name, value, _ in self.events if name == wanted]

    def wait_for(self, name, count=1):
        while len(self.values(name)) < count:
            assert self.outcome is None
            GLib.MainContext.default().iteration(True)
        return self.values(name)[count - 1]

    def end(self):
        while self.outcome is None:
            GLib.MainContext.default().iteration(True)
        return self.outcome


def test_text_is_provisional_until_a_pause(model, man, himself):
    dictation = GGML.Dictation(model, RATE, language="en")
    listening = Listening(dictation, "provisional-text", "notify::speaking")

    dictation.push(np.concatenate([silence(40), man[:24000]]))
    assert split_words(listening.wait_for("provisional-text"))[:3] == ["he", "was", "not"]
    assert dictation.props.speaking
    dictation.push(np.concatenate([man[24000:], silence(0.1)]))
    assert "young man" in listening.wait_for("provisional-text", 2).lower()
    assert not listening.values("final-text")

    dictation.push(silence(1))
    first = listening.wait_for("final-text")
    assert first == listening.values("provisional-text")[-1]
    assert listening.values("notify::speaking") == [True, False]

    dictation.push(himself[:-4000])
    dictation.close()
    transcript = listening.end()
    second = listening.wait_for("final-text", 2)
    assert second.startswith(" He might even")
    assert transcript.text == first + second == dictation.props.text
    assert transcript.duration == (41.1 * RATE + len(man) + len(himself) - 4000) / RATE
    starts = [segment.start for segment in transcript.segments]
    np.testing.assert_allclose(starts, [40.3, 44.3], atol=0.35)


def test_a_short_silence_does_not_end_an_utterance(model, man, himself):
    dictation = GGML.Dictation(model, RATE, language="en", pause=2)
    listening = Listening(dictation, "provisional-text")
    dictation.push(np.concatenate([man, silence(1)]))
    assert "young man" in listening.wait_for("provisional-text").lower()
    dictation.push(np.concatenate([himself, silence(2)]))

    assert {"young", "himself"} <= set(split_words(listening.wait_for("final-text")))
    dictation.close()
    assert listening.end().text == listening.values("final-text")[0]


def test_bytes_from_another_thread_at_another_rate(model, man):
    signal = pytest.importorskip("scipy.signal")
    mono = signal.resample_poly(man, 441, 160) * 32767
    data = np.stack([mono, -mono], 1).astype(np.int16).tobytes()
    dictation = GGML.Dictation(model, 44100, 2)

    def record():
        for start in range(0, len(data), 1764):
            dictation.push_bytes(GGML.DataType.I16, data[start : start + 1764])
        dictation.close()

    threading.Thread(target=record).start()
    transcript = dictation.listen()
    assert split_words(transcript.text)[:3] == ["he", "was", "not"]
    assert split_words(transcript.text)[-2:] == ["young", "man"]
    assert transcript.language == "en"


@pytest.mark.parametrize("level", [0, 0.1])
def test_silence_and_noise_give_no_text(model, level):
    dictation = GGML.Dictation(model, RATE)
    listening = Listening(dictation, "provisional-text")
    dictation.push(np.random.default_rng(0).standard_normal(70 * RATE, np.float32) * level)
    dictation.close()
    assert (listening.end().text, listening.outcome.duration, listening.events) == ("", 70, [])


def test_a_full_backlog_refuses_samples_and_loses_none(model, recordings):
    book = recordings[:5] * 2
    samples = np.concatenate([clip[3000:-3000] for clip, _ in book])  # with no pause in 45 s
    dictation = GGML.Dictation(model, RATE, language="en", max_backlog=5, pause=2)
    listening = Listening(dictation)

    refusals = 0
    for piece in np.array_split(samples, 30):
        while True:
            try:
                dictation.push(piece)
                break
            except GLib.Error as error:
                assert error.matches(GGML.error_quark(), GGML.Error.LIMIT)
                assert 3 < dictation.backlog <= 5
                refusals += 1
                GLib.MainContext.default().iteration(True)
    dictation.close()

    transcript = listening.end()
    assert refusals > 0
    assert transcript.duration == len(samples) / RATE
    assert len(listening.values("final-text")) == 2
    assert word_error_rate([transcript.text], [" ".join(text for _, text in book)]) < 15


def test_cancelling_keeps_the_speech(model, man):
    dictation = GGML.Dictation(model, RATE, language="en")
    listening = Listening(dictation, "notify::speaking")
    dictation.push(man)  # whose end starts the model
    listening.wait_for("notify::speaking")
    with pytest.raises(GLib.Error, match="Another call is listening"):
        dictation.listen()

    listening.cancellable.cancel()
    assert listening.end().matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED)
    assert not dictation.props.speaking
    assert not listening.values("final-text")

    dictation.close()
    assert "young man" in asyncio.run(dictation.listen_async()).text.lower()


def test_a_handler_may_release_everything(folder, man):
    model = GGML.SpeechModel.load(folder)
    dictation = GGML.Dictation(model, RATE, language="en")
    dictation.connect("notify::speaking", lambda *_: (dictation.release(), model.release()))
    dictation.push(man)
    assert "young man" in dictation.listen().text.lower()
    with pytest.raises(GLib.Error, match="released"):
        dictation.listen()


def test_refusals(model):
    dictation = GGML.Dictation(model, RATE, 2)
    for call, message in [
        (lambda: GGML.Dictation(model, 16), "sample rate must be"),
        (lambda: GGML.Dictation.new(model, RATE, 0, None), "channels"),
        (lambda: GGML.Dictation(model, RATE, language="tlh"), "tlh"),
        (lambda: GGML.Dictation().listen(), "without a model"),
        (lambda: dictation.push(silence(1)), "2 for the dictation, but 1"),
        (lambda: dictation.push(np.zeros((9, 2), np.int32)), "floats or 16-bit"),
        (lambda: dictation.push_bytes(GGML.DataType.I16, bytes(6)), "whole frames of 4"),
        (lambda: dictation.push_bytes(GGML.DataType.U8, bytes(4)), "I16 or F32"),
        (lambda: dictation.close() or dictation.push(np.zeros((9, 2), np.int16)), "closed"),
    ]:
        with pytest.raises(GLib.Error, match=message):
            call()
    assert dictation.listen().duration == 0


@pytest.mark.parametrize("script", ["python/dictate.py", "gjs/dictate.js"])
def test_example(folder, man, himself, tmp_path, script):
    soundfile = pytest.importorskip("soundfile")
    path = tmp_path / "a ! b.flac"
    soundfile.write(path, np.concatenate([man, silence(20), himself]), RATE)
    assert {"young", "himself"} <= set(split_words(output_of(script, folder, path)))


def test_from_gjs(folder):
    clip = next(whisper_tools.DATA.glob("librivox/*0880.wav"))
    script = Path(__file__).parents[2] / "gjs/dictation.js"
    subprocess.run(["gjs", "-m", script, folder, clip], check=True, timeout=600)
