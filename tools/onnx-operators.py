"""Rewrites the table that ends docs/onnx.md. Run it with ./dev run python3."""

import itertools
from pathlib import Path

import gi

gi.require_version("GGML", "1.0")
from gi.repository import GGML

HEADER = "| | Operators |\n|---|---|\n"


def main() -> None:
    manual = Path(__file__).parents[1] / "docs/onnx.md"
    groups = itertools.groupby(GGML.OnnxModel.list_operators(), key=lambda name: name[0])
    rows = [f"| {letter} | `{'`, `'.join(names)}` |\n" for letter, names in groups]
    text = manual.read_text(encoding="utf-8").partition(HEADER)[0]
    manual.write_text(text + HEADER + "".join(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
