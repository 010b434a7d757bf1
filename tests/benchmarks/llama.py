"""Whole language models beside llama.cpp, on the same GGUF files.

llama.cpp runs with flash attention on and off, and the better counts.
"""

import argparse
import itertools
import math
import multiprocessing
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from harness import Ratio, Table, get_cpu_name, interleave, speedup
from machine import one_core_taken
from peers import describe_ggml, import_llama_cpp
from random_models import get_model
from random_shapes import SHAPES
from runners import LlamaCpp, Ours

RANDOM = np.random.default_rng(0)
DECODE_STEPS = 8


def draw(count: int) -> list[int]:
    return [int(token) for token in RANDOM.integers(0, 40000, count)]


def prompt_call(runner: Any, length: int) -> Callable[[], object]:
    firsts, rest = itertools.count(), draw(length - 1)
    return lambda: runner.evaluate([next(firsts), *rest], 0)


def decode_call(runner: Any, depth: int) -> Callable[[], object]:
    """Each call decodes a few tokens at the same depth, picking each greedily."""
    prefix, firsts = draw(depth), itertools.count()
    runner.evaluate(prefix, 0)

    def decode() -> None:
        tokens = [*prefix, next(firsts)]
        for _ in range(DECODE_STEPS):
            tokens.append(int(runner.evaluate(tokens, len(tokens) - 1).argmax()))

    return decode


def continue_call(runner: Any, depth: int) -> Callable[[], object]:
    """For recurrent state, which cannot go back. The tokens are random, so the experts vary."""
    tokens = draw(depth)
    runner.evaluate(tokens, 0)

    def decode() -> None:
        for token in draw(DECODE_STEPS):
            tokens.append(token)
            runner.evaluate(tokens, len(tokens) - 1).argmax()

    return decode


def compare(
    path: Path, case: str, n_threads: int, rounds: int, can_go_back: bool
) -> tuple[float, float, Ratio]:
    """Tokens a second, ours and the peer's, and the ratio."""
    length = {"prompt": 512, "deep": 4096}.get(case, 32)
    context = length + (64 if can_go_back or case == "prompt" else 2048)
    runners = {
        "ours": Ours(path, n_threads, context),
        "plain": LlamaCpp(path, n_threads, context),
        "flash": LlamaCpp(path, n_threads, context, flash=True),
    }
    make_call = prompt_call if case == "prompt" else decode_call if can_go_back else continue_call
    calls = {name: make_call(runner, length) for name, runner in runners.items()}
    if case == "busy":
        with one_core_taken():
            times = interleave(calls, rounds, 0.2)
    else:
        times = interleave(calls, rounds, 0.1, warm_up=case != "prompt")
    for runner in runners.values():
        runner.close()

    best = min(times["plain"], times["flash"], key=statistics.median)
    n_tokens = length if case == "prompt" else DECODE_STEPS
    ours, theirs = (n_tokens / statistics.median(seconds) for seconds in (times["ours"], best))
    return ours, theirs, speedup(times["ours"], best)


def open_once(ours: bool, path: Path, n_threads: int) -> tuple[float, int]:
    """Seconds to the first token of a short prompt, and the growth of peak RSS in kB."""

    def read_status(key: str) -> int:
        return int(Path("/proc/self/status").read_text().split(key)[1].split()[0])

    import_llama_cpp()
    before, start = read_status("VmRSS:"), time.perf_counter()
    runner = Ours(path, n_threads, 256) if ours else LlamaCpp(path, n_threads, 256, flash=True)
    assert np.isfinite(runner.evaluate(draw(16), 0)).all()
    return time.perf_counter() - start, read_status("VmHWM:") - before


def compare_opening(path: Path, n_threads: int, rounds: int) -> list[tuple[str, str, str, Ratio]]:
    samples = []
    for ours in (True, False) * rounds:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            samples.append(process.submit(open_once, ours, path, n_threads).result())

    rows = []
    for column, (name, unit, factor) in enumerate((("open", "ms", 1e3), ("peak RSS", "MB", 1e-3))):
        pair = [[sample[column] for sample in samples[i::2]] for i in (0, 1)]
        mine, theirs = (f"{statistics.median(values) * factor:.0f} {unit}" for values in pair)
        rows.append((name, mine, theirs, speedup(*pair)))
    return rows


def measure_bandwidth(n_threads: int) -> float:
    """Bytes a second that one plain loop on each thread reads; several streams can beat it."""
    parts = [np.ones(1 << 28, np.uint8) for _ in range(n_threads)]
    best = 0.0
    with ThreadPoolExecutor(n_threads) as threads:
        for _ in range(6):
            start = time.perf_counter()
            list(threads.map(np.max, parts))
            best = max(best, n_threads * parts[0].size / (time.perf_counter() - start))
    return best


def describe_share(path: Path, size: str, case: str, speed: float, bandwidth: float) -> str:
    if SHAPES[size].architecture != "llama":
        return ""
    if case == "decode":
        share = speed * path.stat().st_size / bandwidth
        return f"{share:.0%} of {bandwidth / 1e9:.0f} GB/s"
    if case == "prompt":
        n_weights = sum(math.prod(t) for layer in SHAPES[size].layers[1:] for t in layer.values())
        return f"{speed * 2 * n_weights / 1e9:.0f} GOP/s"
    return ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", default=["small", "large"], choices=list(SHAPES))
    parser.add_argument("--types", nargs="+", default=["Q4_0", "Q8_0", "Q4_K_M", "F16", "BF16"])
    cases = ["prompt", "decode", "deep", "busy", "open"]
    parser.add_argument("--cases", nargs="+", default=cases, choices=cases)
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()

    print(f"{get_cpu_name()}; {describe_ggml()}")
    bandwidth = {n: measure_bandwidth(n) if "decode" in args.cases else 0 for n in args.threads}
    headings = ("Model".ljust(13), "Case    ", "Threads", "Ours     ", "llama.cpp")
    table = Table(*headings, "Ratio".ljust(18), "Our rate".ljust(14))
    for size, mix, case, n in itertools.product(args.sizes, args.types, args.cases, args.threads):
        path, model = get_model(size, mix), f"{size} {mix}"
        if case == "open":
            for name, *cells in compare_opening(path, n, args.rounds):
                table.row(model, name, n, *cells, "")
        elif case != "busy" or n > 1:
            ours, theirs, ratio = compare(path, case, n, args.rounds, SHAPES[size].can_go_back)
            share = describe_share(path, size, case, ours, bandwidth[n])
            table.row(model, case, n, f"{ours:.1f} t/s", f"{theirs:.1f} t/s", ratio, share)


if __name__ == "__main__":
    main()
