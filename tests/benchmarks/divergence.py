"""How far a real model's quantized files stray from its F32 weights, with us and with llama.cpp.

Both read the same files, which llama.cpp's converter and quantizer write. The figure is the mean
Kullback-Leibler divergence of the next token's distribution from llama.cpp's on the F32 file.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import peers
from harness import Table
from huggingface_hub import snapshot_download
from runners import GGML, LlamaCpp, Ours

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXT = Path("/usr/share/common-licenses/GPL-3")
FIRST = 32


def predict(runner: Any, tokens: list[int]) -> Any:
    """Log-probabilities after a prompt, and after each of the tokens that follow it."""
    ends = range(FIRST, len(tokens))
    logits = np.array(
        [runner.evaluate(tokens[:end], end - 1 if end > FIRST else 0).copy() for end in ends],
        np.float64,
    )
    runner.close()
    assert np.isfinite(logits).all()
    logits -= logits.max(-1, keepdims=True)
    return logits - np.log(np.exp(logits).sum(-1, keepdims=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--types", nargs="+", default=["Q8_0", "Q4_0", "Q4_K_M"])
    parser.add_argument("--tokens", type=int, default=384)
    args = parser.parse_args()

    sys.path.append(str(Path(__file__).parents[1] / "python/support"))
    tools = __import__("llama_tools").Llama(peers)
    folder = Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"]))
    text = " ".join(TEXT.read_text().split())
    tokens = list(GGML.Tokenizer.load(folder).encode(text))[: FIRST + args.tokens]

    with tempfile.TemporaryDirectory() as scratch:
        exact, rounded = Path(scratch, "f32.gguf"), Path(scratch, "rounded.gguf")
        tools.convert(folder, exact)
        truth = predict(LlamaCpp(exact, 2, len(tokens)), tokens)

        table = Table("Type  ", "Ours    ", "llama.cpp", "Ours over theirs")
        for mix in args.types:
            tools.quantize_file(exact, rounded, mix)
            ours, theirs = (
                (np.exp(truth) * (truth - predict(runner(rounded, 2, len(tokens)), tokens))).sum(-1)
                for runner in (Ours, LlamaCpp)
            )
            ratio = ours.mean() / theirs.mean()
            table.row(mix, f"{ours.mean():.5f}", f"{theirs.mean():.5f}", f"{ratio:.3f}")


if __name__ == "__main__":
    main()
