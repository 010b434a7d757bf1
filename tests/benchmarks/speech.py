"""Whisper in 8 bits beside whisper.cpp and faster-whisper, and its cancel delays.

The peers are not among the tests' packages. Install faster-whisper, and pywhispercpp from its
source, so that it is built for this CPU.
"""

import argparse
import functools
import random
import statistics
import sys
import time
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gi
import harness
import numpy as np
from cancel import Call
from models import fetch

gi.require_version("GGML", "1.0")
from gi.repository import GGML

sys.path.append(str(Path(__file__).parents[1] / "python/support"))
from whisper_tools import RATE, join_recordings, read_recordings, word_error_rate, write_whisper_cpp

CACHE = Path.home() / ".cache/ggml-gobject/speech"

Transcriber = Callable[[Any], str]


@functools.cache
def convert(name: str) -> Path:
    path = CACHE / f"ggml-{name}-q8_0.bin"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        part = write_whisper_cpp(fetch(f"openai/whisper-{name}"), CACHE / "part", "Q8_0")
        part.rename(path)
    return path


def open_ours(name: str, n_threads: int) -> Transcriber:
    model = GGML.ModelLoader(convert(name), n_threads=n_threads).load_speech_model()
    return lambda samples: model.transcribe(samples, RATE, language="en").text


def open_whisper_cpp(name: str, n_threads: int, flash_attn: bool) -> Transcriber:
    from pywhispercpp.model import Model

    model = Model(
        str(convert(name)),
        redirect_whispercpp_logs_to=None,
        context_params={"use_gpu": False, "flash_attn": flash_attn},
        n_threads=n_threads,
        language="en",
        print_progress=False,
        # Greedy decoding with no second tries, and no text carried over, as ours is.
        greedy={"best_of": 1},
        temperature_inc=0.0,
        n_max_text_ctx=0,
    )
    return lambda samples: " ".join(segment.text for segment in model.transcribe(samples))


def open_faster_whisper(name: str, n_threads: int, batched: bool) -> Transcriber:
    folder = CACHE / f"ctranslate2-{name}"
    if not folder.exists():
        from ctranslate2.converters import TransformersConverter

        source = str(fetch(f"openai/whisper-{name}"))
        converter = TransformersConverter(source, copy_files=["tokenizer.json"])
        converter.convert(str(folder), quantization="int8")

    import faster_whisper

    model = faster_whisper.WhisperModel(
        str(folder), "cpu", compute_type="int8", cpu_threads=n_threads
    )
    transcribe = functools.partial(
        (faster_whisper.BatchedInferencePipeline(model) if batched else model).transcribe,
        language="en",
        beam_size=1,
        temperature=0,
        condition_on_previous_text=False,
    )
    return lambda samples: " ".join(segment.text for segment in transcribe(samples)[0])


PEERS: dict[str, Callable[[str, int], Transcriber]] = {
    "whisper.cpp": functools.partial(open_whisper_cpp, flash_attn=False),
    "whisper.cpp-flash": functools.partial(open_whisper_cpp, flash_attn=True),
    "faster-whisper": functools.partial(open_faster_whisper, batched=False),
    "faster-whisper-batched": functools.partial(open_faster_whisper, batched=True),
}


def report_speed(options: argparse.Namespace, samples: Any, said: str) -> None:
    openers = {"ours": open_ours} | {name: PEERS[name] for name in options.peers}
    runners = {name: opener(options.model, options.threads) for name, opener in openers.items()}
    heard = {}

    def run(name: str) -> None:
        heard[name] = runners[name](samples)

    for runner in runners.values():
        runner(samples[: 2 * RATE])
    calls = {name: functools.partial(run, name) for name in runners}
    seconds = harness.interleave(calls, options.rounds, warm_up=False)

    title = f"{len(samples) / RATE:.0f} s of speech".ljust(22)
    table = harness.Table(title, "Seconds", "Word errors, %", "Our speed over it".ljust(20))
    for name, times in seconds.items():
        errors = word_error_rate([heard[name]], [said])
        ratio = harness.speedup(seconds["ours"], times)
        table.row(name, f"{statistics.median(times):.3f}", f"{errors:.1f}", ratio)


def report_cancels(options: argparse.Namespace) -> None:
    loader = GGML.ModelLoader(convert(options.model), n_threads=options.threads)
    model, recordings = loader.load_speech_model(), read_recordings()
    clip = GGML.Tensor.from_numpy(recordings[1][0])
    hiss = np.random.default_rng(0).integers(-99, 99, (20 * 44100, 2), np.int16)
    noise = GGML.Tensor.from_numpy(hiss)
    timed = types.SimpleNamespace(
        transcribe_async=functools.partial(
            model.transcribe_async, word_times=True, prompt="Elinor"
        ),
        transcribe_finish=model.transcribe_finish,
    )

    # The call, and the part of its time in which to cancel it.
    phases = {
        "loading": (lambda: Call(loader, "load_speech_model"), 0.0, 1.0),
        "resampling": (lambda: Call(model, "transcribe", noise, 44100), 0.0, 1.0),
        "encoding": (lambda: Call(model, "transcribe", clip, RATE), 0.0, 0.7),
        "decoding, word times": (lambda: Call(timed, "transcribe", clip, RATE), 0.7, 1.0),
    }
    table = harness.Table("Phase".ljust(20), "Cancels", "p50, ms", "p99, ms", "Max, ms")
    random.seed(0)
    for name, (start, earliest, latest) in phases.items():
        duration = min(harness.time_calls(lambda start=start: start().wait()) for _ in range(2))
        delays: list[float] = []
        while len(delays) < options.cancels:
            call = start()
            time.sleep(duration * random.uniform(earliest, latest))
            cancelled_at = time.perf_counter()
            call.cancellable.cancel()
            if call.wait():
                delays.append(call.ended - cancelled_at)
        figures = np.percentile(delays, [50, 99, 100]) * 1e3
        table.row(name, len(delays), *(f"{ms:.2f}" for ms in figures))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    cases = ["long", "short", "cancel"]
    parser.add_argument("--cases", nargs="+", choices=cases, default=cases)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--model", default="base")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--seconds", type=float, default=120, help="of the long recording, at least"
    )
    parser.add_argument("--cancels", type=int, default=100)
    options = parser.parse_args()

    recordings = read_recordings()
    if "long" in options.cases:
        report_speed(options, *join_recordings(recordings, options.seconds))
    if "short" in options.cases:
        report_speed(options, *recordings[2])
    if "cancel" in options.cases:
        report_cancels(options)


if __name__ == "__main__":
    main()
