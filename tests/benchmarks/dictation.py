"""How soon after its last word a dictated sentence is final, beside whisper.cpp on that clip.

The clip is pushed in real time, with guesses on. Both sides run whisper-base as Q8_0, greedily, and
are told the language. The peer is pywhispercpp, which should be built for this machine.
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import gi
import harness
import numpy as np

gi.require_version("GGML", "1.0")
from gi.repository import GGML, Gio, GLib

sys.path.append(str(Path(__file__).parents[1] / "python/support"))
import whisper_tools
from whisper_tools import RATE

CLIP = 2
LAST_WORD_END = 5.0  # seconds into it
PERIOD = 0.01


def dictate(model: GGML.SpeechModel, clip: Any) -> float:
    """The seconds from the last word to the final text."""
    samples = np.concatenate([clip, np.tile(clip[-3200:], 50)])  # the room goes on
    dictation = GGML.Dictation(model, RATE, language="en")
    loop, times, pushed = GLib.MainLoop(), [], 0

    def record() -> bool:
        nonlocal pushed
        due = int((time.perf_counter() - start) * RATE)
        dictation.push_bytes(GGML.DataType.F32, samples[pushed:due].tobytes())
        pushed = due
        return GLib.SOURCE_CONTINUE

    def note(_dictation: GGML.Dictation, text: str) -> None:
        times.append(time.perf_counter() - start - LAST_WORD_END)
        assert "selfish" in text and "disposed" in text, text
        GLib.source_remove(timer)
        dictation.close()

    dictation.connect("provisional-text", lambda *_: None)
    dictation.connect("final-text", note)
    dictation.listen_async(None, lambda *_: loop.quit())
    start = time.perf_counter()
    timer = GLib.timeout_add(round(1000 * PERIOD), record)
    loop.run()
    return times[0]


def finish(model: GGML.SpeechModel, clip: Any) -> None:
    """As when the user lets go of a button with the last word."""
    dictation = GGML.Dictation(model, RATE, language="en")
    dictation.push(clip)
    dictation.close()
    dictation.listen()


def cancel(model: GGML.SpeechModel, clip: Any, delay: float) -> float:
    dictation = GGML.Dictation(model, RATE, language="en")
    loop, cancellable, times = GLib.MainLoop(), Gio.Cancellable(), []

    def stop() -> None:
        times.append(time.perf_counter())
        cancellable.cancel()

    dictation.push(clip)
    dictation.listen_async(cancellable, lambda *_: loop.quit())
    GLib.timeout_add(round(1000 * delay), stop)
    loop.run()
    return time.perf_counter() - times[0]


def compare(model: GGML.SpeechModel, folder: Path, clip: Any, arguments: Any) -> None:
    from pywhispercpp.model import Model

    with tempfile.TemporaryDirectory() as scratch:
        path = whisper_tools.write_whisper_cpp(folder, Path(scratch) / "base.bin", "Q8_0")
        peers = [
            Model(
                str(path),
                redirect_whispercpp_logs_to=None,
                context_params={"flash_attn": flash},
                n_threads=arguments.threads,
                language="en",
                temperature_inc=0.0,
                print_progress=False,
            )
            for flash in (False, True)
        ]
    peer = min(peers, key=lambda peer: harness.time_calls(lambda: peer.transcribe(clip)))

    rounds = []
    for _ in range(arguments.rounds):
        theirs = harness.time_calls(lambda: peer.transcribe(clip))
        harness.settle()
        rounds.append(
            (theirs, dictate(model, clip), harness.time_calls(lambda: finish(model, clip)))
        )

    theirs_all, *ours = zip(*rounds, strict=True)
    table = harness.Table(
        "From the last word to    ", "Seconds", "whisper.cpp", "Our share of that"
    )
    names = ("final text, by a pause", "final text, by close()")
    for name, seconds in zip(names, ours, strict=True):
        medians = (f"{statistics.median(values):.2f}" for values in (seconds, theirs_all))
        table.row(name, *medians, harness.speedup(theirs_all, seconds))


def main() -> None:
    from huggingface_hub import snapshot_download

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--cancels", type=int, default=300)
    arguments = parser.parse_args()

    folder = Path(
        snapshot_download("openai/whisper-base", allow_patterns=whisper_tools.WHISPER_FILES)
    )
    loader = GGML.ModelLoader(folder, weight_type=GGML.DataType.Q8_0, n_threads=arguments.threads)
    model, clip = loader.load_speech_model(), whisper_tools.read_recordings()[CLIP][0]
    finish(model, clip)
    if arguments.rounds:
        compare(model, folder, clip, arguments)
    if arguments.cancels:
        span, rng = harness.time_calls(lambda: finish(model, clip)), random.Random(0)
        times = [cancel(model, clip, rng.uniform(0, span)) for _ in range(arguments.cancels)]
        print(
            "\nCancel: median {:.1f} ms, p99 {:.1f} ms".format(
                *np.quantile(times, [0.5, 0.99]) * 1e3
            )
        )


if __name__ == "__main__":
    main()
