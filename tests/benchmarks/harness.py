"""What all benchmarks share: interleaved timing, ratios and tables.

A machine's speed drifts, so only a ratio between samples that were taken together counts.
"""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Ratio:
    """The median of several ratios, and their lower and upper quartiles."""

    median: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.median:.2f}× ({self.low:.2f}–{self.high:.2f})"


def speedup(ours: Sequence[float], theirs: Sequence[float]) -> Ratio:
    """How many times faster we are, from the seconds of each pair of samples."""
    ratios = [b / a for a, b in zip(ours, theirs, strict=True)]
    if len(ratios) == 1:
        return Ratio(ratios[0], ratios[0], ratios[0])
    low, median, high = statistics.quantiles(ratios, n=4, method="inclusive")
    return Ratio(median, low, high)


def settle(limit: float = 1.0) -> None:
    """Waits until this process is idle: thread pools spin for a while after their work."""
    deadline = time.monotonic() + limit
    while time.monotonic() < deadline:
        before = time.process_time()
        time.sleep(0.005)
        if time.process_time() - before < 0.0005:
            return


def time_calls(call: Callable[[], object], seconds: float = 0.0) -> float:
    """The mean seconds of a call, over at least one call and at least `seconds`."""
    start = time.perf_counter()
    count = 0
    while True:
        call()
        count += 1
        elapsed = time.perf_counter() - start
        if elapsed >= seconds:
            return elapsed / count


def interleave(
    calls: Mapping[str, Callable[[], object]],
    rounds: int = 9,
    seconds: float = 0.03,
    warm_up: bool = True,
    rest: Callable[[], object] | None = None,
    warm_seconds: float = 0.0,
) -> dict[str, list[float]]:
    """Times each call once in each round, and gives the seconds by name.

    Each sample starts from an idle process, and if `warm_up`, after an untimed call, or as many as
    fill `warm_seconds`. The order is reversed from round to round. `rest` may put thread pools to
    sleep, which shortens the wait.
    """
    samples: dict[str, list[float]] = {name: [] for name in calls}
    names = list(calls)
    for _ in range(rounds):
        for name in names:
            if rest:
                rest()
            settle()
            if warm_up:
                time_calls(calls[name], warm_seconds)
            samples[name].append(time_calls(calls[name], seconds))
        names.reverse()
    return samples


class Table:
    """Prints a Markdown table row by row. Pad a heading to widen its column."""

    def __init__(self, *headings: str) -> None:
        self._widths = [max(len(heading), 3) for heading in headings]
        print()
        self.row(*headings)
        self.row(*("-" * width for width in self._widths))

    def row(self, *cells: object) -> None:
        padded = (str(cell).ljust(width) for cell, width in zip(cells, self._widths, strict=True))
        print("| " + " | ".join(padded) + " |", flush=True)


def get_cpu_name() -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return "unknown CPU"


def get_cache_size() -> int:
    """The bytes of the largest cache, or 32 MiB if the system does not tell."""
    paths = Path("/sys/devices/system/cpu/cpu0/cache").glob("index*/size")
    sizes = [int(path.read_text().strip().removesuffix("K")) << 10 for path in paths]
    return max(sizes, default=32 << 20)
