"""What a batch of a few tokens costs, over one token and beside llama.cpp on the same GGUF file.

Each call goes back to the same depth, and gives logits for its last token. The medium model has the
shape of SmolLM2-360M.
"""

import argparse
import itertools
import statistics
from collections.abc import Callable
from typing import Any

from harness import Table, get_cpu_name, interleave, speedup
from llama import draw
from random_models import get_model
from random_shapes import SHAPES
from runners import LlamaCpp, Ours


def batch_calls(runner: Any, depth: int, counts: list[int]) -> dict[int, Callable[[], object]]:
    prefix, firsts = draw(depth), itertools.count()
    runner.evaluate(prefix, 0)

    def make_call(count: int) -> Callable[[], object]:
        rest = draw(count - 1)
        return lambda: runner.evaluate([*prefix, next(firsts), *rest], depth)

    return {count: make_call(count) for count in counts}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    sizes = [name for name, shape in SHAPES.items() if shape.can_go_back]
    parser.add_argument("--size", default="medium", choices=sizes)
    parser.add_argument("--types", nargs="+", default=["Q4_0", "Q8_0", "Q4_K_M", "F16"])
    parser.add_argument("--tokens", nargs="+", type=int, default=[2, 3, 4, 8, 16])
    parser.add_argument("--depth", type=int, default=32)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=9)
    args = parser.parse_args()

    print(get_cpu_name())
    ratios = ("Over 1 token".ljust(18), "Over llama.cpp".ljust(18))
    table = Table("Model".ljust(13), "Tokens", "Ours, ms", "llama.cpp", *ratios)
    counts = sorted({1, *args.tokens})
    for mix in args.types:
        settings = (get_model(args.size, mix), args.threads, args.depth + counts[-1] + 32)
        runners = {
            "ours": Ours(*settings),
            "plain": LlamaCpp(*settings),
            "flash": LlamaCpp(*settings, flash=True),
        }
        calls = {
            f"{name} {count}": call
            for name, runner in runners.items()
            for count, call in batch_calls(runner, args.depth, counts).items()
        }
        times = interleave(calls, args.rounds, 0.02)
        for count in counts:
            ours = times[f"ours {count}"]
            peer = min(times[f"plain {count}"], times[f"flash {count}"], key=statistics.median)
            cells = (f"{statistics.median(seconds) * 1e3:.1f}" for seconds in (ours, peer))
            cost = speedup(times["ours 1"], ours)
            table.row(f"{args.size} {mix}", count, *cells, cost, speedup(ours, peer))
        for runner in runners.values():
            runner.close()


if __name__ == "__main__":
    main()
