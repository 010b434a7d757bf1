"""ggml-gobject transcribe, with whisper-tiny."""

import html
import os
import re
import threading

import pytest
import whisper_tools
from cli_tools import fail, run, run_json
from gi.repository import GGML

CLIP = whisper_tools.DATA / "librivox/sense_and_sensibility_01_austen_64kb-0880.wav"
MARKUP = "<b>R&D-->{\\an8}\n\n%s"

pytestmark = [
    pytest.mark.skipif(not CLIP.exists(), reason="needs pocketsphinx-testdata"),
    pytest.mark.skipif(not GGML.AudioFile.is_supported(), reason="built without libsndfile"),
]


@pytest.fixture(scope="module")
def model(hub_model, tmp_path_factory):
    """Writes MARKUP for “young”."""
    return whisper_tools.edit_model(
        hub_model("openai/whisper-tiny", whisper_tools.WHISPER_FILES),
        tmp_path_factory.mktemp("whisper"),
        {b" young": b" " + MARKUP.encode()},
    )


def test_text_from_a_pipe(model, tmp_path):
    result = run("transcribe", model, stdin=CLIP.read_bytes(), env={"TMPDIR": str(tmp_path)})
    assert re.fullmatch(r"He was not .* <b>R&D-->{\\an8}  %s man\.?\n", result.stdout.decode())
    assert not list(tmp_path.iterdir())


def test_a_pipe_with_a_name(model, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[CLIP.read_bytes()], daemon=True).start()
    assert run("transcribe", model, pipe).stdout.startswith(b"He was not")
    assert "/dev/stdin: This is not" in fail(4, "transcribe", model, "/dev/stdin", stdin=b"text")
    assert "standard input: The file is empty" in fail(4, "transcribe", model, stdin=b"")


def test_json(model):
    document = run_json("transcribe", model, CLIP, "--word-times")
    (segment,) = document["segments"]
    assert (document["language"], document["duration"]) == ("en", 2.99)
    assert MARKUP in segment["text"] == document["text"]
    assert [word["text"] for word in segment["words"][:3]] == ["He", "was", "not"]
    assert 2 < segment["words"][-1]["start"] < segment["end"] <= 2.99


def test_vtt(model):
    output = run("transcribe", model, CLIP, "--format", "vtt").stdout.decode()
    cue = re.fullmatch(r"WEBVTT\n\n00:00:00\.\d{3} --> 00:00:0[23]\.\d{3}\n([^<>\n]+)\n\n", output)
    assert "R&amp;D" in cue[1]
    assert MARKUP.replace("\n", " ") in html.unescape(cue[1])


def test_srt_after_a_long_silence(model, tmp_path):
    soundfile = pytest.importorskip("soundfile")
    samples, rate = soundfile.read(CLIP, dtype="int16")
    with soundfile.SoundFile(tmp_path / "talk.flac", "w", rate, 1) as file:
        for part in (samples, whisper_tools.silence(120), samples):
            file.write(part)

    output = run(
        "transcribe", model, tmp_path / "talk.flac", "-f", "SRT", "-l", "en"
    ).stdout.decode()
    cues = re.fullmatch(
        r"1\n00:00:00,\d{3} --> 00:00:0[23],\d{3}\n(.+)\n\n"
        r"2\n00:02:03,\d{3} --> 00:02:0[56],\d{3}\n(.+)\n\n",
        output,
    )
    assert not re.search(r"<b|{\\|-->", cues[1])
    assert MARKUP.replace("\n", " ") in cues[2].replace("\u2060", "")


def test_the_task_in_the_models_files_is_obeyed(model, tmp_path):
    folder = whisper_tools.edit_model(model, tmp_path, task="translate", language="zh")
    assert run("transcribe", folder, CLIP).stdout.isascii()
    assert not run("transcribe", model, CLIP, "--language", "zh").stdout.isascii()


def test_mistakes(model, tmp_path):
    assert "text, srt, vtt or json" in fail(2, "transcribe", model, CLIP, "--format", "doc")
    assert "--json does not go" in fail(2, "transcribe", model, CLIP, "--json", "-f", "srt")
    assert "Only JSON" in fail(2, "transcribe", model, CLIP, "--word-times")
    assert "tlh" in fail(2, "transcribe", model, CLIP, "--language", "tlh", "-f", "vtt")
    assert "talk.mp3" in fail(3, "transcribe", model, tmp_path / "talk.mp3")
    assert "not a WAV" in fail(4, "transcribe", model, model / "config.json")
