"""Resampling against SciPy, and the log-mel spectrogram against transformers."""

import itertools
import math

import numpy as np
import pytest
from gi.repository import GGML, GLib

RATES = [
    (44100, 16000),
    (48000, 16000),
    (8000, 16000),
    (11025, 16000),
    (16000, 44100),
    (4411, 1601),  # too many phases for a row each
    (1601, 4411),
]


def noise(*shape):
    return np.random.default_rng(0).uniform(-1, 1, shape).astype(np.float32)


def tensor(values):
    return GGML.Tensor.from_numpy(values)


def resample_with_scipy(x, from_rate, to_rate, axis=0):
    signal = pytest.importorskip("scipy.signal")
    up, down = (rate // math.gcd(from_rate, to_rate) for rate in (to_rate, from_rate))
    taps = signal.firwin(
        64 * max(up, down) + 1, 0.95 / max(up, down), window=("kaiser", 8), scale=False
    )
    taps[[0, -1]] = 0
    return signal.resample_poly(x.astype(np.float64), up, down, axis, window=taps)


@pytest.mark.parametrize(("from_rate", "to_rate"), RATES)
@pytest.mark.parametrize("n", [1, 50, 9001])
def test_resampling_agrees_with_scipy(run, from_rate, to_rate, n):
    x = noise(n, 2)
    (y,) = run([tensor(x).resample(from_rate, to_rate, 0)])
    np.testing.assert_allclose(y, resample_with_scipy(x, from_rate, to_rate), atol=2e-5)


@pytest.mark.parametrize(("from_rate", "to_rate"), RATES)
def test_resampling_keeps_low_tones_and_removes_those_that_would_alias(from_rate, to_rate):
    def resample_tone(hertz):
        x = np.sin(2 * np.pi * hertz / from_rate * np.arange(from_rate)).astype(np.float32)
        return tensor(x).resample(from_rate, to_rate, -1).numpy()[200:-200]

    hertz = 0.43 * min(from_rate, to_rate)
    expected = np.sin(2 * np.pi * hertz / to_rate * np.arange(to_rate))[200:-200]
    np.testing.assert_allclose(resample_tone(hertz), expected, atol=3e-4)
    if to_rate < from_rate:
        assert abs(resample_tone(0.52 * to_rate)).max() < 1e-4


@pytest.mark.parametrize(("from_rate", "to_rate"), [*RATES, (16000, 16000)])
def test_pieces_leave_no_seams(from_rate, to_rate):
    x = noise(9001)
    whole = tensor(x).resample(from_rate, to_rate, 0).numpy()
    reach = math.ceil(32 * max(1, from_rate / to_rate))

    cuts = [0, 1, 1, 700, 1313, len(whole)]
    for start, stop in itertools.pairwise(cuts):
        first = max(start * from_rate // to_rate - reach, 0)
        piece = tensor(x[first : stop * from_rate // to_rate + reach + 1])
        y = piece.resample_piece(from_rate, to_rate, 0, first, start, stop)
        np.testing.assert_array_equal(y.numpy(), whole[start:stop])


def test_a_piece_days_into_a_signal_is_as_exact_as_the_first():
    x, seconds = tensor(noise(4410)), 10**6
    late = x.resample_piece(
        44100, 16000, 0, seconds * 44100, seconds * 16000, seconds * 16000 + 1600
    )
    np.testing.assert_array_equal(late.numpy(), x.resample(44100, 16000, 0).numpy())


def test_types_strides_and_empty_signals(run):
    x = (noise(3, 400, 2) * 32767).astype(np.int16)
    same, backwards, empty, nothing = run(
        [
            tensor(x).resample(8000, 8000, 1),
            tensor(x)[:, ::-2].resample(3, 2, 1),
            tensor(x[:, :0]).resample(3, 2, 1),
            tensor(x[:, :0]).resample_piece(3, 2, 1, 0, 0, 5),
        ]
    )
    np.testing.assert_array_equal(same, x / np.float32(32768), strict=True)
    expected = resample_with_scipy(x[:, ::-2] / 32768, 3, 2, 1)
    np.testing.assert_allclose(backwards, expected, atol=2e-5)
    assert empty.shape == (3, 0, 2)
    np.testing.assert_array_equal(nothing, np.zeros((3, 5, 2), np.float32), strict=True)


@pytest.mark.parametrize(
    ("shape", "rate", "window", "hop", "n_mels"),
    [
        ((16000,), 16000, 400, 160, 80),
        ((2, 4321), 16000, 400, 160, 128),
        ((30,), 16000, 400, 160, 80),
        ((5000,), 22050, 1024, 256, 64),
        ((1001,), 1800, 50, 70, 8),
    ],
)
def test_spectrogram_agrees_with_transformers(run, shape, rate, window, hop, n_mels):
    audio = pytest.importorskip("transformers.audio_utils")
    x = noise(*shape) / 100 + np.sin(np.arange(shape[-1], dtype=np.float32) ** 1.2 / 9)
    (y,) = run([tensor(x).log_mel_spectrogram(rate, window, hop, n_mels)])

    filters = audio.mel_filter_bank(window // 2 + 1, n_mels, 0, rate / 2, rate, "slaney", "slaney")
    hann = audio.window_function(window, "hann")
    expected = [
        audio.spectrogram(row, hann, window, hop, power=2, mel_filters=filters, log_mel="log10")
        for row in x.reshape(-1, shape[-1])
    ]
    assert y.shape == (*shape[:-1], n_mels, 1 + shape[-1] // hop)
    np.testing.assert_allclose(y, np.reshape(expected, y.shape), atol=1e-3)


@pytest.mark.parametrize("n", [0, 1, 480])
def test_spectrogram_of_silence(n):
    y = tensor(np.zeros(n, np.int16)).log_mel_spectrogram(16000, 400, 160, 80).numpy()
    np.testing.assert_allclose(y, np.full((80, 1 + n // 160), -10), rtol=1e-6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: x.resample(0, 16000, 0), "positive"),
        (lambda x: x.resample(16000, 15, 0), "1024 times"),
        (lambda x: x.resample(2**23, 2**22, 0), "at most"),
        (lambda x: x.resample(2, 1, 1), "no axis 1"),
        (lambda x: x.cast(GGML.DataType.I32).resample(2, 1, 0), "floats or I16"),
        (lambda x: x[:1].broadcast_to([2**47]).resample(3, 2000, 0), "too long"),
        (lambda x: x.resample_piece(2, 1, 0, 0, 0, 2**62), "too long"),
        (lambda x: x.resample_piece(2, 1, 0, 0, 5, 4), "before the start"),
        (lambda x: x.log_mel_spectrogram(16000, 400, 0, 80), "positive"),
        (lambda x: x.log_mel_spectrogram(16000, 2**30, 160, 80), "at most 4096"),
        (lambda x: x[0].log_mel_spectrogram(16000, 400, 160, 80), "rank"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(GLib.Error, match=message):
        call(tensor(noise(100)))
