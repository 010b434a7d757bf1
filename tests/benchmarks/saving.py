"""Loading a saved session of 4,000 tokens, beside reading them again.

Each load is the first with a newly loaded model, so it includes the checksum of the weights. The
files are in the page cache. Both sides end with the logits after one more token.
"""

import argparse
import functools
import statistics
import tempfile
from pathlib import Path

import gi
import harness
import numpy as np
from models import CHAT, fetch

gi.require_version("GGML", "1.0")
from gi.repository import GGML

TOKENS = np.random.default_rng(0).integers(40000, size=4001).tolist()


def measure(loader: GGML.ModelLoader, path: Path) -> list[float]:
    """The seconds to read, to save, to copy and to load."""
    with loader.load_language_model() as model, GGML.Session(model) as session:
        calls = [functools.partial(session.evaluate, TOKENS[:-1]), lambda: session.save(path)]
        seconds = [harness.time_calls(call) for call in [*calls, session.copy]]
    with loader.load_language_model() as model:
        return [
            *seconds,
            harness.time_calls(lambda: GGML.Session.load(model, path).evaluate(TOKENS)),
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, help="in place of SmolLM2")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    times = ("Read, ms", "Save, ms", "Copy, ms", "Load, ms")
    table = harness.Table("Model".ljust(21), "File, MB", *times, "Load over read".ljust(22))
    for name, model in {m.name: m for m in options.models}.items() or [(CHAT, fetch(CHAT))]:
        with tempfile.TemporaryDirectory() as folder:
            path, loader = Path(folder, "session"), GGML.ModelLoader(model, n_threads=2)
            samples = list(
                zip(*(measure(loader, path) for _ in range(options.rounds)), strict=True)
            )
            medians = (f"{statistics.median(seconds) * 1e3:.0f}" for seconds in samples)
            ratio = harness.speedup(samples[-1], samples[0])
            table.row(name.split("/")[-1], path.stat().st_size // 10**6, *medians, ratio)


if __name__ == "__main__":
    main()
