"""Loading, encoding and cancelling a tokenizer, beside PyPI's tokenizers on one thread."""

import itertools
import json
import os
import random
import statistics
import sys
import sysconfig
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import gi
from harness import Table, get_cpu_name, interleave, speedup, time_calls
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

gi.require_version("GGML", "1.0")
from gi.repository import GGML, Gio, GLib

UNIGRAM = "XLM-RoBERTa"
MODELS = {
    "GPT-2": "openai-community/gpt2",
    "SmolLM2": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "MiniLM": "sentence-transformers/all-MiniLM-L6-v2",
    UNIGRAM: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
LARGE = "Gemma-sized"
TEXT_LENGTH = 200_000
CANCELS = 300


def make_texts() -> dict[str, str]:
    library = Path(sysconfig.get_path("stdlib"))
    prose = (library / "pydoc_data/topics.py").read_text()[:TEXT_LENGTH]
    rng = random.Random(0)
    ideographs = [chr(0x4E00 + i) for i in range(3000)] + ["。"] * 200
    return {
        "prose": prose,
        "code": (library / "_pydecimal.py").read_text()[:TEXT_LENGTH],
        "CJK": "".join(rng.choices(ideographs, k=TEXT_LENGTH // 3)),
        "Cyrillic": prose.translate({ord("a") + i: ord("\u0430") + i for i in range(26)}),
        "one word": "".join(rng.choices("etaoinshr", k=TEXT_LENGTH)),
    }


def write_large(gpt2: Path, path: Path) -> Path:
    """A SentencePiece-style file with Gemma 3's 262144 tokens, grown from those of GPT-2."""
    words = [word.replace("Ġ", "▁") for word in json.loads(gpt2.read_text())["model"]["vocab"]]
    pieces = dict.fromkeys([f"<0x{byte:02X}>" for byte in range(256)] + words)
    joined = (a + b for b, a in itertools.product(words[64:90], words[256:]))
    while len(pieces) < 262144:
        pieces[next(joined)] = None
    splits = ((piece[:i], piece[i:]) for piece in pieces for i in range(1, len(piece)))
    model = {
        "type": "BPE",
        "byte_fallback": True,
        "vocab": {piece: i for i, piece in enumerate(pieces)},
        "merges": [pair for pair in splits if pair[0] in pieces and pair[1] in pieces],
    }
    normalizer = {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}
    document = {"normalizer": normalizer, "model": model}
    path.write_text(json.dumps(document, indent=2, ensure_ascii=False))
    return path


def compare(ours: Callable[[], object], theirs: Callable[[], object]) -> tuple[float, float, str]:
    samples = interleave({"ours": ours, "theirs": theirs}, rounds=5, seconds=0, warm_up=False)
    ratio = speedup(samples["ours"], samples["theirs"])
    return statistics.median(samples["ours"]), statistics.median(samples["theirs"]), str(ratio)


def encode_with(peer: Any, text: str) -> list[int]:
    """The peer's fastest form, which works out no offsets."""
    ids: list[int] = peer.encode_batch_fast([text], add_special_tokens=False)[0].ids
    return ids


def time_encoding(files: dict[str, Path]) -> None:
    table = Table("Tokenizer  ", "Text    ", "MB/s", "tokenizers", "Speed-up            ")
    for name, path in files.items():
        ours, peer = GGML.Tokenizer.load(path), Tokenizer.from_file(str(path))
        peer.no_truncation()
        peer.no_padding()
        for kind, text in make_texts().items():
            assert ours.encode(text) == encode_with(peer, text)
            a, b, ratio = compare(partial(ours.encode, text), partial(encode_with, peer, text))
            size = len(text.encode()) / 1e6
            table.row(name, kind, f"{size / a:.1f}", f"{size / b:.1f}", ratio)


def time_offsets(files: dict[str, Path]) -> None:
    table = Table("Tokenizer  ", "MB/s", "tokenizers", "Speed-up            ", "Splitting, MB/s")
    text = make_texts()["prose"]
    size = len(text.encode()) / 1e6
    for name, path in files.items():
        ours, peer = GGML.Tokenizer.load(path), Tokenizer.from_file(str(path))
        peer.no_truncation()
        peer.no_padding()
        a, b, ratio = compare(partial(ours.tokenize, text), partial(peer.encode, text))
        splitting = size / time_calls(partial(ours.split, text, 256))
        table.row(name, f"{size / a:.1f}", f"{size / b:.1f}", ratio, f"{splitting:.1f}")


def time_loading(files: dict[str, Path]) -> None:
    table = Table(
        "Tokenizer  ", "File, MB", "Tables, MB", "ms", "tokenizers", "Speed-up           "
    )
    for name, path in files.items():
        load = partial(GGML.Tokenizer.load, path)
        a, b, ratio = compare(load, partial(Tokenizer.from_file, str(path)))
        sizes = (f"{size / 1e6:.1f}" for size in (path.stat().st_size, load().get_byte_size()))
        table.row(name, *sizes, f"{a * 1e3:.0f}", f"{b * 1e3:.0f}", ratio)


def cancel_after(call: Callable[[Gio.Cancellable], object], delay: float) -> float | None:
    """The seconds from the cancel to the return, or None if the call was faster."""
    cancellable = Gio.Cancellable()
    moments = []

    def cancel() -> None:
        moments.append(time.perf_counter())
        cancellable.cancel()

    timer = threading.Timer(delay, cancel)
    timer.start()
    try:
        call(cancellable)
    except GLib.Error:
        return time.perf_counter() - moments[0]
    finally:
        timer.cancel()
    return None


def time_cancels(files: dict[str, Path]) -> None:
    tokenizer, texts = GGML.Tokenizer.load(files[LARGE]), make_texts()
    calls = {
        "load GPT-2": partial(GGML.Tokenizer.load, files["GPT-2"]),
        f"load {LARGE}": partial(GGML.Tokenizer.load, files[LARGE]),
        "encode one word": partial(tokenizer.encode, texts["one word"]),
        "split": partial(tokenizer.split, texts["prose"], 256),
    }
    table = Table("Cancel in       ", "Median, ms", "p99, ms")
    rng = random.Random(0)
    for name, call in calls.items():
        duration = time_calls(call)
        tries = (cancel_after(call, rng.uniform(0, duration)) for _ in itertools.count())
        delays = list(itertools.islice(filter(None, tries), CANCELS))
        cuts = statistics.quantiles(delays, n=100, method="inclusive")
        table.row(name, f"{cuts[49] * 1e3:.2f}", f"{cuts[98] * 1e3:.2f}")


def main() -> None:
    parts = {"encode": time_encoding, "offsets": time_offsets, "load": time_loading}
    parts["cancel"] = time_cancels
    parts["unigram"] = lambda files: time_encoding({UNIGRAM: files[UNIGRAM]})
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    print(get_cpu_name())
    files = {name: Path(hf_hub_download(model, "tokenizer.json")) for name, model in MODELS.items()}
    with tempfile.TemporaryDirectory() as folder:
        files[LARGE] = write_large(files["GPT-2"], Path(folder) / "tokenizer.json")
        for part in sys.argv[1:] or [part for part in parts if part != "unigram"]:
            parts[part](files)


if __name__ == "__main__":
    main()
