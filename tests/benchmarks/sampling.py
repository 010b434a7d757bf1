"""One token from a vocabulary of 128,256, beside transformers' logits processors."""

import statistics
from functools import partial
from typing import Any

import gi
import harness
import numpy as np
import torch
from transformers.generation import logits_process

gi.require_version("GGML", "1.0")
from gi.repository import GGML

VOCABULARY = 128256
PROCESSORS: dict[str, Any] = {
    "repetition_penalty": logits_process.RepetitionPenaltyLogitsProcessor,
    "temperature": logits_process.TemperatureLogitsWarper,
    "top_k": logits_process.TopKLogitsWarper,
    "top_p": logits_process.TopPLogitsWarper,
    "min_p": logits_process.MinPLogitsWarper,
}
CASES: list[dict[str, Any]] = [
    {"greedy": True},
    {"top_k": 40, "top_p": 0.9},
    {"repetition_penalty": 1.1, "top_k": 40},
    {"min_p": 0.05},
    {"temperature": 0.8},
    {"top_p": 0.9},
]


def sample_by_transformers(settings: dict[str, Any], scores: Any, tokens: Any) -> Any:
    for name, processor in PROCESSORS.items():
        if name in settings:
            scores = processor(settings[name])(tokens, scores)
    return scores.argmax() if "greedy" in settings else scores.softmax(-1).multinomial(1)


def main() -> None:
    torch.set_num_threads(1)
    rng = np.random.default_rng(0)
    logits = rng.normal(scale=3, size=(1, VOCABULARY)).astype(np.float32)
    tokens = rng.integers(VOCABULARY, size=64).tolist()
    ours = GGML.Tensor.from_numpy(logits), tokens
    theirs = torch.tensor(logits), torch.tensor([tokens])

    table = harness.Table("Settings".ljust(34), "µs".ljust(6), "Beside transformers".ljust(24))
    for settings in CASES:
        calls = {
            "ours": partial(GGML.StandardSampler(**settings).sample, *ours),
            "theirs": partial(sample_by_transformers, settings, *theirs),
        }
        seconds = harness.interleave(calls, rounds=7, seconds=0.01)
        table.row(
            ", ".join(f"{name} {value}" for name, value in settings.items()),
            round(statistics.median(seconds["ours"]) * 1e6),
            harness.speedup(seconds["ours"], seconds["theirs"]),
        )


if __name__ == "__main__":
    main()
