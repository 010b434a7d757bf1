"""all-MiniLM-L6-v2 beside onnxruntime, and what indexing costs a query and other programs."""

import argparse
import functools
import random
import statistics
import subprocess
import sys
import time

import gi
import harness
import numpy as np
import onnxruntime
import tokenizers
from models import fetch, make_text

gi.require_version("GGML", "1.0")
from gi.repository import GGML, Gio, GLib

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
ONNX = "Xenova/all-MiniLM-L6-v2"
PAIRINGS = {
    "F32": (GGML.DataType.INVALID, "onnx/model.onnx"),
    "Q8_0": (GGML.DataType.Q8_0, "onnx/model_quantized.onnx"),
}
# How many texts, and their fewest and most words.
BATCHES = ((1, 14, 14), (32, 14, 14), (32, 4, 60), (16, 126, 126))
PRIORITIES = {"default": GLib.PRIORITY_DEFAULT, "low": GLib.PRIORITY_LOW}

BUSY_LOOP = """
import time
start, used = time.monotonic(), time.process_time()
while time.monotonic() - start < 1:
    pass
print(time.process_time() - used)
"""


def load(n_threads: int, weight_type: GGML.DataType = GGML.DataType.INVALID) -> GGML.EmbeddingModel:
    loader = GGML.ModelLoader(fetch(MODEL), n_threads=n_threads, weight_type=weight_type)
    return loader.load_embedding_model()


def report_speed(name: str, n_threads: int) -> None:
    weight_type, file = PAIRINGS[name]
    ours, exact = load(n_threads, weight_type), load(n_threads)
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = n_threads
    peer = onnxruntime.InferenceSession(fetch(ONNX, file) / file, settings)
    tokenizer = tokenizers.Tokenizer.from_file(str(fetch(MODEL) / "tokenizer.json"))
    tokenizer.enable_padding()

    def theirs(texts: list[str]) -> np.ndarray:
        encodings = tokenizer.encode_batch(texts)
        ids = np.array([encoding.ids for encoding in encodings])
        mask = np.array([encoding.attention_mask for encoding in encodings])
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
        sums = (mask[:, None].astype(np.float32) @ peer.run(None, inputs)[0])[:, 0]
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    headings = ["Ours, ms", "onnxruntime, ms", "Speed".ljust(17), "Least cosine to F32", "Theirs "]
    table = harness.Table(f"{name} texts", "Tokens each", *headings)
    for count, fewest, most in BATCHES:
        texts = [make_text(random.Random(i).randint(fewest, most), i) for i in range(count)]
        calls = {
            "ours": functools.partial(ours.embed, texts),
            "theirs": functools.partial(theirs, texts),
        }
        expected = exact.embed(texts).numpy()
        cosines = [f"{(np.asarray(call()) * expected).sum(1).min():.5f}" for call in calls.values()]
        samples = harness.interleave(calls, rounds=7).values()
        lengths = "–".join(str(words + 2) for words in sorted({fewest, most}))
        medians = (f"{statistics.median(seconds) * 1e3:.1f}" for seconds in samples)
        table.row(count, lengths, *medians, harness.speedup(*samples), *cosines)


def start_indexing(model: GGML.EmbeddingModel, priority: int) -> Gio.Cancellable:
    cancellable = Gio.Cancellable()
    texts = [make_text(200, i) for i in range(600)]
    model.embed_async(texts, cancellable, None, priority=priority)
    time.sleep(0.3)
    return cancellable


def time_queries(model: GGML.EmbeddingModel) -> list[str]:
    """Each has a length of its own, as queries do, and comes after a pause."""
    seconds = []
    for i in range(60):
        time.sleep(0.01)
        seconds.append(harness.time_calls(functools.partial(model.embed, [make_text(3 + i % 12)])))
    return [f"{figure * 1e3:.1f}" for figure in np.percentile(seconds, [50, 95, 100])]


def measure_other_programs(count: int) -> str:
    """The share of a core that each of as many busy programs gets."""
    command = [sys.executable, "-c", BUSY_LOOP]
    programs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(count)]
    return f"{statistics.mean(float(program.communicate()[0]) for program in programs):.0%}"


def report_overtaking(n_threads: int) -> None:
    model = load(n_threads)
    table = harness.Table(
        "Indexing", "Query: median, ms", "95%", "Slowest", "Left to other programs"
    )
    table.row("none", *time_queries(model), measure_other_programs(n_threads))
    for name, priority in PRIORITIES.items():
        cancellable = start_indexing(model, priority)
        table.row(name, *time_queries(model), measure_other_programs(n_threads))
        cancellable.cancel()
        harness.settle()


def main() -> None:
    known = [*PAIRINGS, "query"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(known)}")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    if unknown := set(options.names) - set(known):
        parser.error(f"no case is called {unknown.pop()}")

    print(f"{harness.get_cpu_name()}, {options.threads} threads")
    for name in options.names or known:
        if name in PAIRINGS:
            report_speed(name, options.threads)
        else:
            report_overtaking(options.threads)


if __name__ == "__main__":
    main()
