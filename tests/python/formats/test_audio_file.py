"""Audio files, also as recorders, pipes and broken downloads leave them."""

import asyncio
import io
import os
import struct
import subprocess
import sys
import threading

import numpy as np
import pytest
from gi.repository import GGML, Gio, GLib

soundfile = pytest.importorskip("soundfile")

pytestmark = pytest.mark.skipif(
    not GGML.AudioFile.is_supported(), reason="built without libsndfile"
)

RATE = 48000
TIMES = np.arange(3 * RATE) / RATE
CHIRPS = np.stack([np.sin(900 * TIMES**2 + 700 * TIMES), np.sin(2000 * TIMES**1.2)], 1) / 2

# The format, the encoding, and by how much it may differ.
ENCODINGS = [
    ("WAV", "PCM_16", 1e-4),
    ("WAV", "PCM_U8", 1e-2),
    ("WAV", "FLOAT", 1e-7),
    ("WAV", "ULAW", 2e-2),
    ("WAVEX", "PCM_24", 1e-6),
    ("RF64", "PCM_16", 1e-4),
    ("FLAC", "PCM_16", 1e-4),
    ("OGG", "VORBIS", 3e-2),
    ("OGG", "OPUS", 3e-2),
    ("MP3", "MPEG_LAYER_III", 3e-2),
]


def encode(container, subtype=None, samples=CHIRPS, rate=RATE):
    buffer = io.BytesIO()
    soundfile.write(buffer, samples, rate, subtype, format=container)
    return buffer.getvalue()


def distance(a, b):
    assert a.shape == b.shape
    return np.sqrt(np.mean((a - b) ** 2))


@pytest.fixture
def save(tmp_path):
    def write(data):
        path = tmp_path / "100% “récit”.dat"
        path.write_bytes(data)
        return path

    return write


@pytest.fixture
def decode(save):
    return lambda data: GGML.AudioFile.open(save(data)).read().numpy()


@pytest.mark.parametrize(("container", "subtype", "tolerance"), ENCODINGS)
def test_reads_each_format_in_pieces(save, container, subtype, tolerance):
    with GGML.AudioFile.open(save(encode(container, subtype))) as file:
        assert (file.sample_rate, file.n_channels, file.n_frames) == (RATE, 2, len(CHIRPS))
        pieces = [file.read(n).numpy() for n in (1, 50001, 10**15, 1)]
    assert [len(piece) for piece in pieces] == [1, 50001, len(CHIRPS) - 50002, 0]
    assert distance(np.concatenate(pieces), CHIRPS) < tolerance


@pytest.mark.parametrize(("container", "subtype", "tolerance"), ENCODINGS)
def test_a_file_that_was_cut_off_gives_what_it_has(decode, container, subtype, tolerance):
    data = encode(container, subtype)
    samples = decode(data[: len(data) * 4 // 5 + 1])
    assert len(CHIRPS) / 4 < len(samples) < len(CHIRPS)
    assert distance(samples, CHIRPS[: len(samples)]) < tolerance


@pytest.mark.parametrize(
    ("riff_size", "data_size"),
    [
        (0, 0),
        (8, 0),
        (36, 0),
        (4036, 4000),
        (2**32 - 1, 2**32 - 1),
        (2**31 + 36, 2**31),
        (0x7FFF0024, 0x7FFF0000),
    ],
)
def test_a_wav_file_whose_sizes_were_never_filled_in(decode, riff_size, data_size):
    data = bytearray(encode("WAV"))
    struct.pack_into("<I", data, 4, riff_size)
    struct.pack_into("<I", data, data.index(b"data") + 4, data_size)
    assert distance(decode(data), CHIRPS) < 1e-4


def test_an_rf64_file_whose_sizes_were_never_filled_in(decode):
    data = bytearray(encode("RF64"))
    data[20:44] = bytes(24)
    assert distance(decode(data), CHIRPS) < 1e-4


@pytest.mark.parametrize("stated", [2**32 - 1, 2**31, 2**20], ids=["piped", "signed", "wrapped"])
def test_a_wav_file_that_is_too_long_for_its_sizes(save, stated):
    data = bytearray(encode("WAV", samples=CHIRPS[:0]))
    struct.pack_into("<I", data, 4, min(stated + 36, 2**32 - 1))
    struct.pack_into("<I", data, 40, stated)
    os.truncate(path := save(data), len(data) + 2**32 + 2**20)
    with open(path, "r+b") as file:
        file.seek(len(data) + stated)
        file.write(b"loud" * 2)
    assert GGML.AudioFile.open(path).n_frames == (2**32 + 2**20) // 4


@pytest.mark.parametrize(
    "trailer",
    [
        bytes(500),
        b"ID3\3" + bytes(9000),
        b"APETAGEX" + bytes(9000),
        b"id3 \0\x20\0\0" + bytes(8192),
    ],
    ids=len,
)
def test_what_was_appended_to_a_wav_file_is_no_samples(decode, trailer):
    assert distance(decode(encode("WAV") + trailer), CHIRPS) < 1e-4


def test_tags_after_an_empty_recording_are_no_samples(decode):
    data = bytearray(encode("WAV", samples=CHIRPS[:0]) + b"LIST\x10\0\0\0INFOINAM\4\0\0\0abc\0")
    struct.pack_into("<I", data, 4, len(data) - 8)
    assert decode(data).shape == (0, 2)


def test_a_flac_file_that_does_not_state_its_length(save):
    data = bytearray(encode("FLAC"))
    data[22:26] = bytes(4)
    file = GGML.AudioFile.open(save(data))
    assert file.n_frames == -1
    assert distance(file.read().numpy(), CHIRPS) < 1e-4


def tag(payload):
    return b"ID3\3\0\0" + bytes(len(payload) >> shift & 127 for shift in (21, 14, 7, 0)) + payload


@pytest.mark.parametrize("container", ["MP3", "FLAC"])
def test_tags_around_the_audio(decode, container):
    cover = np.random.default_rng(0).bytes(300_000)
    picture = b"APIC" + struct.pack(">IH", len(cover), 0) + cover
    data = tag(picture) + encode(container) + b"TAG" + bytes(125)
    assert distance(decode(data), CHIRPS) < 3e-2


def test_zeros_before_an_mp3_file(decode):
    tagged = tag(np.random.default_rng(0).bytes(300_000)) + bytes(3000) + encode("MP3")
    assert distance(decode(bytes(417) + encode("MP3")), CHIRPS) < 3e-2
    assert distance(decode(tagged * 2), np.tile(CHIRPS, (2, 1))) < 3e-2


@pytest.mark.parametrize("rate", [8000, 22050, 44100, 48000])
def test_an_mp3_file_that_begins_within_a_frame(decode, rate):
    data = encode("MP3", rate=rate)
    whole, cut = decode(data), decode(data[len(data) // 3 :])
    assert len(whole) / 2 < len(cut) < len(whole)

    # Nothing tells it any more how much of the end is padding.
    part = whole[-20000:-19000]
    ends = range(len(cut) - 19000 - 2304, len(cut) - 19000)
    assert min(distance(cut[end - 1000 : end], part) for end in ends) < 1e-4


def test_a_picture_after_an_mp3_file_is_not_sound(decode):
    data = encode("MP3") + np.random.default_rng(0).bytes(100_000)
    assert distance(decode(data), CHIRPS) < 3e-2


@pytest.mark.parametrize(("container", "subtype"), [e[:2] for e in ENCODINGS[-3:]])
def test_joined_recordings_are_all_read(decode, container, subtype):
    parts = [CHIRPS, CHIRPS[::-1], CHIRPS[:9000], CHIRPS[9000:]]
    data = b"".join(encode(container, subtype, part) for part in parts)
    assert distance(decode(data), np.concatenate(parts)) < 3e-2

    with pytest.raises(GLib.Error, match="changes within the file"):
        decode(data + encode(container, subtype, rate=24000))


@pytest.mark.parametrize("trailer", [b"", b"TAG" + bytes(125), b"APETAGEX" + b"x" * 9000], ids=len)
def test_an_mp3_file_that_does_not_state_its_length(decode, trailer):
    """The noise has the highest bit rate, by which the file would be much shorter."""
    samples = np.concatenate([np.random.default_rng(0).uniform(-0.5, 0.5, (9000, 2)), CHIRPS / 9])
    data = encode("MP3", samples=samples)
    decoded = decode(data[data.index(b"\xff\xfb", data.index(b"LAME")) :] + trailer)
    delay = 1105  # of LAME and the decoder, which the missing header would have told
    assert distance(decoded[delay + 12000 : delay + len(samples)], samples[12000:]) < 3e-3


def test_damage_in_the_middle_is_an_error(save):
    data = bytearray(encode("FLAC"))
    data[20000:21000] = bytes(1000)
    file = GGML.AudioFile.open(save(data))
    for _ in range(2):
        with pytest.raises(GLib.Error, match="récit.*damaged"):
            file.read()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"\0\0\0\x20ftypM4A " + bytes(999), "M4A file must be converted"),
        pytest.param(encode("RAW", "PCM_16", CHIRPS[1:] / 20), "not a WAV", id="raw"),
        (b"<!DOCTYPE html>" * 99, "not a WAV"),
        (b"RIFF\x24\0\0\0WAVEfmt ", "damaged"),
    ],
)
def test_refuses_what_is_no_audio(save, data, message):
    with pytest.raises(GLib.Error, match=f"récit.*{message}"):
        GGML.AudioFile.open(save(data))


def test_refuses_what_is_no_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, code in [("pipe", "NOT_REGULAR_FILE"), ("", "IS_DIRECTORY"), ("no", "NOT_FOUND")]:
        with pytest.raises(GLib.Error) as caught:
            GGML.AudioFile.open(tmp_path / name)
        assert caught.value.matches(Gio.io_error_quark(), getattr(Gio.IOErrorEnum, code))


def test_a_file_that_shrinks_is_an_error(save):
    path = save(encode("WAV"))
    file = GGML.AudioFile.open(path)
    os.truncate(path, 100_000)
    with pytest.raises(GLib.Error, match="cut short"):
        file.read()


def test_cancelled_reads_lose_nothing(save):
    samples = np.tile(CHIRPS, (10, 1))
    file = GGML.AudioFile.open(save(encode("FLAC", samples=samples)))
    pieces = []
    for delay in np.linspace(0, 0.004, 10):
        cancellable = Gio.Cancellable()
        threading.Timer(delay, cancellable.cancel).start()
        try:
            pieces.append(file.read(cancellable=cancellable).numpy())
        except GLib.Error as error:
            assert error.code == Gio.IOErrorEnum.CANCELLED
        pieces.append(file.read(10).numpy())
    assert distance(np.concatenate([*pieces, file.read().numpy()]), samples) < 1e-4


def test_asynchronous_reads_keep_their_order_and_outlast_a_release(save):
    async def read():
        file = await GGML.AudioFile.open_async(save(encode("WAV")))
        reads = [asyncio.ensure_future(file.read_async(RATE)) for _ in range(3)]
        await asyncio.sleep(0)
        file.release()
        with pytest.raises(GLib.Error, match="released"):
            file.read(1)
        return [piece.numpy() for piece in await asyncio.gather(*reads)]

    assert distance(np.concatenate(asyncio.run(read())), CHIRPS) < 1e-4


def test_libsndfile_is_optional_and_loaded_on_first_use(save, tmp_path):
    script = """import sys, gi
gi.require_version("GGML", "1.0")
from gi.repository import GGML
print(GGML.AudioFile.is_supported(), "sndfile" in open("/proc/self/maps").read())
print(GGML.AudioFile.open(sys.argv[1]).sample_rate)"""

    def run(**variables):
        command = [sys.executable, "-c", script, save(encode("WAV"))]
        return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)

    assert run().stdout == "True False\n48000\n"
    without = run(GGML_GOBJECT_BACKEND_DIR=str(tmp_path))
    assert without.stdout == "False False\n"
    assert "without libsndfile" in without.stderr
