"""Writes the seeds for audio files. Needs NumPy and soundfile."""

import io

import numpy as np
import soundfile
from make_corpus import HERE, write


def encode(container, subtype, rate=8000, n_channels=1, seconds=0.2):
    times = np.arange(round(rate * seconds)) / rate
    glide = np.sin(900 * times + 2000 * times**2) * (times > seconds / 4) / 2
    buffer = io.BytesIO()
    channels = np.stack([glide * (-1) ** i for i in range(n_channels)], 1)
    soundfile.write(buffer, channels, rate, subtype, format=container)
    return buffer.getvalue()


def make_seeds():
    wav, mp3 = encode("WAV", "PCM_U8"), encode("MP3", "MPEG_LAYER_III", seconds=0.6)
    yield "wav", wav
    yield "wav-unfinished", wav[:4] + bytes(4) + wav[8:40] + bytes(4) + wav[44:]
    yield "wav-float", encode("WAV", "FLOAT", 1001, 2)
    yield "flac", encode("FLAC", "PCM_16", 16000, 2, 0.1)
    yield "vorbis", encode("OGG", "VORBIS")
    yield "opus-joined", encode("OGG", "OPUS") + encode("OGG", "OPUS", seconds=0.1)
    yield "mp3-joined", mp3 + b"ID3\3\0\0\0\0\0\x10" + bytes(16) + mp3
    yield "mp3-without-length", mp3[mp3.index(b"\xff\xe3", mp3.index(b"LAME")) :]


if __name__ == "__main__":
    for name, contents in make_seeds():
        write(HERE / "corpus/audio" / f"seed-{name}", contents)
