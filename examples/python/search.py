"""Finds the text files of a folder that are closest in meaning to a question.

Hidden and binary files are left out. Ctrl-C stops the search.
"""

import argparse
import asyncio
import codecs
import io
import itertools
import os
import stat
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import gi

gi.require_version("GGML", "1.0")
from gi.repository import GGML, GLib

PASSAGE_LENGTH = 600
BATCH_SIZE = 32
# UTF-32 comes first, since its mark can begin with that of UTF-16.
MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}


class Passage(NamedTuple):
    path: Path
    line: int
    text: str


def printable(text: object) -> str:
    """Keeps a file's name or contents from steering the terminal."""
    return "".join(char if char.isprintable() else " " for char in str(text))


def warn(path: object, error: OSError) -> None:
    print(printable(f"Skipping {path}: {error.strerror}"), file=sys.stderr)


def read_passages(path: Path) -> Iterator[Passage]:
    """The paragraphs of a text file, long ones in pieces. The file is never in memory whole."""
    # Opening a pipe would wait for ever.
    if not stat.S_ISREG(path.stat().st_mode):
        return
    with path.open("rb") as raw:
        head = raw.peek()
        marked = [encoding for encoding, marks in MARKS.items() if head.startswith(marks)]
        if not marked and b"\0" in head:
            return

        file = io.TextIOWrapper(raw, marked[0] if marked else "utf-8-sig", errors="replace")
        text, first, line = "", 1, 1
        while piece := file.readline(PASSAGE_LENGTH):
            text += piece.replace("\0", " ")
            line += piece.endswith("\n")
            if piece.isspace() or len(text) >= PASSAGE_LENGTH:
                yield Passage(path, first, text)
                text, first = "", line
        yield Passage(path, first, text)


def fit(passage: Passage, model: GGML.EmbeddingModel) -> Iterator[Passage]:
    """Halves a passage until the model can read all of it, beside its two special tokens."""
    path, line, text = passage
    tokenizer = model.get_tokenizer()
    assert tokenizer is not None  # as the model is not released
    if len(tokenizer.encode(text)) + 2 > model.props.context_length:
        half = len(text) // 2
        yield from fit(Passage(path, line, text[:half]), model)
        yield from fit(Passage(path, line + text.count("\n", 0, half), text[half:]), model)
    elif text.strip():
        yield passage


def read_folder(folder: Path, model: GGML.EmbeddingModel) -> Iterator[Passage]:
    for parent, folders, names in os.walk(folder, onerror=lambda e: warn(e.filename, e)):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            try:
                for passage in read_passages(path):
                    yield from fit(passage, model)
            except OSError as error:
                warn(path, error)


async def search(model_path: Path, folder: Path, question: str) -> list[tuple[float, Passage]]:
    """The best passage of each file, best first."""
    best: dict[Path, tuple[float, Passage]] = {}
    with await GGML.EmbeddingModel.load_async(model_path) as model:
        (wanted,) = (await model.embed_async([question])).numpy()
        passages = read_folder(folder, model)

        # Files are read on a thread and the model is awaited, so the event loop stays free.
        while batch := await asyncio.to_thread(list, itertools.islice(passages, BATCH_SIZE)):
            vectors = await model.embed_async([passage.text for passage in batch])
            for score, passage in zip(vectors.numpy() @ wanted, batch, strict=True):
                if passage.path not in best or score > best[passage.path][0]:
                    best[passage.path] = (float(score), passage)
    return sorted(best.values(), reverse=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="an embedding model, such as all-MiniLM-L6-v2")
    parser.add_argument("folder", type=Path)
    parser.add_argument("question", type=printable)
    parser.add_argument("--top", type=int, default=5, help="how many files to list")
    arguments = parser.parse_args()

    try:
        found = asyncio.run(search(arguments.model, arguments.folder, arguments.question))
    except GLib.Error as error:
        sys.exit(error.message)
    except KeyboardInterrupt:
        sys.exit(130)

    if not found:
        sys.exit(printable(f"There is no text in {arguments.folder}"))
    for score, (path, line, text) in found[: arguments.top]:
        print(printable(f"{score:5.2f} {path}:{line}: {' '.join(text.split())[:80]}"))


if __name__ == "__main__":
    main()
