"""Schemas that pass, compiling and mask times beside llguidance.

SCHEMAS is a .jsonl or .jsonl.xz file in MaskBench's form: each line has `schema`, and `tests` with
`valid` and `data`. TOKENIZER is a tokenizer.json or a GGUF file, such as llama.cpp's
models/ggml-vocab-llama-bpe.gguf.
"""

import argparse
import json
import lzma
import os
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gi
import harness
import llguidance
import numpy as np

gi.require_version("GGML", "1.0")
from gi.repository import GGML, GLib


class Vocabulary:
    """Our tokenizer, in the form that llguidance takes."""

    def __init__(self, tokenizer: Any) -> None:
        ids = range(tokenizer.get_vocabulary_size())
        self.tokens = [tokenizer.get_token_bytes(i).get_data() for i in ids]
        self.special_token_ids = [i for i in ids if tokenizer.is_special(i)]
        self.eos_token_id = tokenizer.get_end_ids()[0]
        self.bos_token_id = None
        self._encode = tokenizer.encode

    def __call__(self, text: str) -> Any:
        return self._encode(text)


def list_instances(case: dict[str, Any]) -> Iterator[tuple[str, bool]]:
    for test in case["tests"]:
        yield json.dumps(test["data"], ensure_ascii=False), test["valid"]


def judge(case: dict[str, Any], matches: Callable[[str], bool] | None) -> str:
    if matches is None:
        return "refused"
    wrong = {valid for text, valid in list_instances(case) if matches(text) != valid}
    return "invalid accepted" if False in wrong else "too strict" if wrong else "pass"


def compile_ours(schema: str) -> Any:
    try:
        return GGML.Grammar.new_from_json_schema(schema)
    except GLib.Error:
        return None


def compile_theirs(vocabulary: Any, schema: str) -> Any:
    try:
        grammar = llguidance.LLMatcher.grammar_from_json_schema(schema)
    except ValueError:
        return None
    matcher = llguidance.LLMatcher(vocabulary, grammar, log_level=0)
    return None if matcher.is_error() else matcher


def time_theirs(matcher: Any, ids: list[int], mask: Any) -> list[int]:
    times = []
    address, size = mask.ctypes.data, mask.nbytes
    for token in ids:
        start = time.perf_counter_ns()
        matcher.unsafe_compute_mask_ptr(address, size)
        accepted = matcher.consume_token(token)
        times.append(time.perf_counter_ns() - start)
        if not accepted:
            return []
    return times


def time_ours(process: Any, schema: str, ids: list[int]) -> list[int]:
    print(schema, " ".join(map(str, ids)), sep="\n", file=process.stdin, flush=True)
    return [int(word) for word in process.stdout.readline().split()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("schemas", type=Path)
    parser.add_argument("tokenizer", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take only every nth schema")
    arguments = parser.parse_args()

    with (lzma.open if arguments.schemas.suffix == ".xz" else open)(
        arguments.schemas, "rb"
    ) as file:
        cases = [json.loads(line) for line in list(file)[:: arguments.every]]
    tokenizer = GGML.Tokenizer.load(arguments.tokenizer)
    vocabulary = llguidance.LLTokenizer(llguidance.TokenizerWrapper(Vocabulary(tokenizer)))
    mask = np.zeros((vocabulary.vocab_size + 31) // 32, np.uint32)
    program = Path(os.environ["GGML_GOBJECT_BUILD_DIR"]) / "tests/c/mask-times"

    verdicts: Counter[str] = Counter()
    compiling: dict[str, list[int]] = {"ours": [], "llguidance": []}
    masking: dict[str, list[int]] = {"ours": [], "llguidance": []}
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([program, arguments.tokenizer], **pipes) as process:
        for case in cases:
            schema = json.dumps(case["schema"])
            start = time.perf_counter_ns()
            grammar = compile_ours(schema)
            middle = time.perf_counter_ns()
            matcher = compile_theirs(vocabulary, schema)
            end = time.perf_counter_ns()
            verdicts[judge(case, grammar.matches if grammar else None)] += 1
            if grammar is None or matcher is None:
                continue
            compiling["ours"].append(middle - start)
            compiling["llguidance"].append(end - middle)

            # Each instance starts from a new matcher, and counts if both take all of it.
            for ids in (tokenizer.encode(text) for text, valid in list_instances(case) if valid):
                ours = time_ours(process, schema, ids)
                theirs = time_theirs(matcher.deep_copy(), ids, mask)
                if ours and theirs:
                    masking["ours"] += ours
                    masking["llguidance"] += theirs

    print(f"Of {len(cases)} schemas:", ", ".join(f"{n} {name}" for name, n in verdicts.items()))
    print(f"{len(masking['ours'])} masks for a vocabulary of {vocabulary.vocab_size}")
    table = harness.Table("µs".ljust(24), "Ours".ljust(8), "llguidance", "Ratio")
    for name, samples in (("Compiling", compiling), ("Mask and accept", masking)):
        for label, percentile in (("mean", None), ("median", 50), ("p99", 99), ("maximum", 100)):
            a, b = (
                float(np.percentile(times, percentile) if percentile else np.mean(times)) / 1000
                for times in samples.values()
            )
            table.row(f"{name}, {label}", f"{a:.1f}", f"{b:.1f}", f"{a / b:.2f}")


if __name__ == "__main__":
    main()
