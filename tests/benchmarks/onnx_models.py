"""Whole ONNX models beside onnxruntime, on the same files and inputs.

onnxruntime has all its graph optimisations, and its threads spin as they do by default. Each
sample waits until the process is idle, and wakes its own threads with untimed calls.
"""

import argparse
import functools
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import gi
import harness
import numpy as np
import onnx
import onnxruntime
import random_networks
from huggingface_hub import hf_hub_download
from llama_build import CACHE

gi.require_version("GGML", "1.0")
from gi.repository import GGML

EXPORTER = Path(__file__).parents[2] / "examples/python/export_classifier.py"

Inputs = dict[str, np.ndarray[Any, Any]]


class Case(NamedTuple):
    find_file: Callable[[], Path]
    inputs: Inputs
    tolerance: float = 1e-3


def export(name: str) -> Path:
    """The model as PyTorch exports it, which is written to the cache folder the first time."""
    folder = CACHE / "onnx-exports" / name
    if not folder.exists():
        unfinished = folder.with_suffix(".part")
        subprocess.run([sys.executable, EXPORTER, name, unfinished], check=True, stdout=sys.stderr)
        unfinished.rename(folder)
    return folder / "model.onnx"


def generate(make: Callable[[], onnx.ModelProto]) -> Path:
    path = CACHE / "random-models" / f"{make.__name__.removeprefix('make_')}.onnx"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".part").write_bytes(make().SerializeToString())
        path.with_suffix(".part").rename(path)
    return path


def fetch_minilm(name: str = "model") -> Path:
    return Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/{name}.onnx"))


def make_text(n_tokens: int, n_texts: int = 1) -> Inputs:
    ids = np.random.default_rng(0).integers(1000, 30000, (n_texts, n_tokens))
    return {
        "input_ids": ids,
        "attention_mask": np.ones_like(ids),
        "token_type_ids": np.zeros_like(ids),
    }


PICTURE = {"pixel_values": np.random.default_rng(0).standard_normal((1, 3, 224, 224), np.float32)}
QUANTIZED = functools.partial(fetch_minilm, "model_quantized")
CASES = {
    "resnet-18": Case(functools.partial(export, "microsoft/resnet-18"), PICTURE),
    "minilm-16": Case(fetch_minilm, make_text(16)),
    "minilm-128": Case(fetch_minilm, make_text(128)),
    "minilm-8x128": Case(fetch_minilm, make_text(128, 8)),
    # A last bit can tip the rounding of an activation, which later layers then spread.
    "int8-16": Case(QUANTIZED, make_text(16), 0.5),
    "int8-8x128": Case(QUANTIZED, make_text(128, 8), 0.5),
    "vit-base": Case(functools.partial(export, "google/vit-base-patch16-224"), PICTURE),
    "mobilenet-v2": Case(functools.partial(generate, random_networks.make_mobilenet), PICTURE),
    "googlenet": Case(functools.partial(generate, random_networks.make_googlenet), PICTURE),
}


def open_session(path: Path, n_threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.intra_op_num_threads = n_threads
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def measure(case: Case, n_threads: int, rounds: int) -> tuple[str, str, harness.Ratio]:
    path, inputs = case.find_file(), case.inputs
    session = open_session(path, n_threads)
    with GGML.OnnxModel.load(path) as model:
        model.props.n_threads = n_threads
        expected = session.run(None, inputs)[0]
        np.testing.assert_allclose(model.compute(inputs)[0], expected, 0, case.tolerance)
        calls = {"ours": lambda: model.compute(inputs), "theirs": lambda: session.run(None, inputs)}
        ours, theirs = harness.interleave(calls, rounds, seconds=0.08, warm_seconds=0.05).values()
    milliseconds = [f"{1000 * statistics.median(samples):.2f}" for samples in (ours, theirs)]
    return milliseconds[0], milliseconds[1], harness.speedup(ours, theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of these: {', '.join(CASES)}")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=21)
    options = parser.parse_args()
    if unknown := set(options.names) - set(CASES):
        parser.error(f"no model is called {', '.join(sorted(unknown))}")

    peer = f"onnxruntime {onnxruntime.__version__}"
    print(f"{harness.get_cpu_name()}, {options.threads} threads, {peer}")
    table = harness.Table("Model".ljust(12), "Ours, ms", "onnxruntime, ms", "Speedup".ljust(17))
    for name in options.names or CASES:
        table.row(name, *measure(CASES[name], options.threads, options.rounds))


if __name__ == "__main__":
    main()
