"""A language model's cancel delays and peak memory."""

import argparse
import functools
import random
import re
import subprocess
import sys
import time
from pathlib import Path

import gi
import harness
import numpy as np
from cancel import Call

gi.require_version("GGML", "1.0")
from gi.repository import GGML, Gio, GLib

CHAT = "HuggingFaceTB/SmolLM2-135M-Instruct"
WORDS = ("the", "old", "ship", "sailed", "on", "while", "rain", "fell", "over", "green", "hills")


def fetch(name: str, *files: str) -> Path:
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(name, allow_patterns=[*files] or ["*.json", "model.safetensors"]))


def make_text(n_words: int, seed: int = 0) -> str:
    return " ".join(random.Random(seed).choices(WORDS, k=n_words))


class Phases:
    """Each method starts a call, and returns it with the span in which to cancel it."""

    def __init__(self, path: Path, n_threads: int) -> None:
        self.loader = functools.partial(GGML.ModelLoader, path, n_threads=n_threads)
        self.session = GGML.Session(self.loader().load_language_model())
        self.count = 0

        moments = []
        loader = self.loader()
        loader.connect("progress", lambda *_: moments.append(time.perf_counter()))
        start = time.perf_counter()
        loader.load_language_model().release()
        self.packing_span = (moments[0] - start, moments[-1] - start)

    def generate(self, prompt: str) -> Call:
        # A new first word, so that nothing is cached.
        self.count += 1
        options = GGML.GenerateOptions(sampler=GGML.StandardSampler(temperature=0))
        return Call(self.session, "generate", f"{WORDS[self.count % 2]} {prompt}", options)

    def loading(self) -> tuple[Call, float, float]:
        return Call(self.loader(), "load_language_model"), 0, self.packing_span[0]

    def packing(self) -> tuple[Call, float, float]:
        return Call(self.loader(), "load_language_model"), *self.packing_span

    def quantizing(self) -> tuple[Call, float, float]:
        loader = self.loader(weight_type=GGML.DataType.Q4_0)
        return Call(loader, "load_language_model"), *self.packing_span

    @functools.cached_property
    def book(self) -> str:
        return make_text(1_000_000)

    def tokenizing(self) -> tuple[Call, float, float]:
        return self.generate(self.book), 0, 0.04

    def prompt(self) -> tuple[Call, float, float]:
        return self.generate(make_text(random.randrange(100, 400))), 0, 0.06

    def decoding(self) -> tuple[Call, float, float]:
        chunks = []
        handler = self.session.connect("chunk", lambda _, text: chunks.append(text))
        call = Call(self.session, "generate", "1, 2, 3, 4,", None)
        while not chunks and call.ended == call.started:
            GLib.MainContext.default().iteration(True)
        self.session.disconnect(handler)
        return call, 0, 0.03


PHASES = ("loading", "packing", "quantizing", "tokenizing", "prompt", "decoding")


def report_cancels(options: argparse.Namespace, names: list[str]) -> None:
    phases = Phases(options.model or fetch(CHAT), options.threads)
    table = harness.Table("Phase".ljust(10), "Cancels", "p50, ms", "p99, ms", "Max, ms")
    random.seed(0)
    for name in names:
        delays = []
        while len(delays) < options.cancels:
            call, earliest, latest = getattr(phases, name)()
            time.sleep(random.uniform(earliest, latest))
            cancelled_at = time.perf_counter()
            call.cancellable.cancel()
            if call.wait():
                delays.append(call.ended - cancelled_at)
        figures = np.percentile(delays, [50, 99, 100]) * 1e3
        table.row(name, len(delays), *(f"{ms:.2f}" for ms in figures))


def read_status(field: str) -> int:
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) << 10


def print_peak(path: Path, n_threads: int) -> None:
    """Runs in a process of its own. Prints the peak, the weights, and what else is allowed."""
    Gio.File.new_for_path(".").query_exists()
    idle = read_status("VmRSS")
    loader = GGML.ModelLoader(path, context_length=512, n_threads=n_threads)
    model = loader.load_language_model()
    session = GGML.Session(model)
    plans = [session.prepare_plan(n_tokens) for n_tokens in (1, 255, 256)]
    tokens = np.random.default_rng(0).integers(model.props.vocabulary_size, size=512)
    for length in (511, 512):
        session.evaluate(tokens[:length])
    peak = read_status("VmHWM") - idle

    # The estimate grows by the cache alone, once the context holds a whole batch.
    longer = GGML.ModelLoader(path, context_length=1024)
    cache = longer.estimate_memory() - loader.estimate_memory()
    rest = cache + sum(plan.props.arena_size for plan in plans)
    rest += model.props.tokenizer.get_byte_size()
    weights = GGML.WeightFile.load(path)
    # Tied embeddings may be in memory both as a table and packed.
    rest += max(weights[name].get_byte_size() for name in weights)
    print(peak, weights.props.byte_size, rest, loader.estimate_memory())


def report_memory(options: argparse.Namespace) -> None:
    table = harness.Table("Model".ljust(21), "Tensors, MB", "Peak, MB", "Bound, MB", "Estimate, MB")
    names = (CHAT, "openai-community/gpt2")
    paths = {options.model.name: options.model} if options.model else {n: fetch(n) for n in names}
    for name, path in paths.items():
        command = [sys.executable, __file__, "--peak-of", path, f"--threads={options.threads}"]
        peak, tensors, rest, estimate = map(int, subprocess.check_output(command).split())
        sizes = (tensors, peak, 1.15 * tensors + rest, estimate)
        table.row(name.split("/")[-1], *(f"{size / 1e6:.0f}" for size in sizes))


def main() -> None:
    known = [*PHASES, "memory"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(known)}")
    parser.add_argument("--model", type=Path, help="a language model in place of SmolLM2")
    parser.add_argument("--cancels", type=int, default=300)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--peak-of", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.peak_of:
        print_peak(options.peak_of, options.threads)
        return
    if unknown := set(options.names) - set(known):
        parser.error(f"no case is called {unknown.pop()}")
    names = options.names or known

    print(f"{harness.get_cpu_name()}, {options.threads} threads")
    if phases := [name for name in PHASES if name in names]:
        report_cancels(options, phases)
    if "memory" in names:
        report_memory(options)


if __name__ == "__main__":
    main()
