"""Finds the passages in a folder's text files that are closest in meaning to a question.

The index is kept in the user's cache, so a later run only reads the files that have changed. Hidden
and binary files are left out. Ctrl-C stops the search, and keeps what is indexed so far.
"""

import argparse
import asyncio
import codecs
import hashlib
import json
import os
import stat
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import gi
import numpy as np

gi.require_version("GGML", "1.0")
from gi.repository import GGML, GLib

PASSAGE_TOKENS = 128
MAX_FILE_SIZE = 16 << 20
N_RERANKED = 30
# UTF-32 comes first, since its mark can begin with that of UTF-16.
MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}


class Hit(NamedTuple):
    score: float
    path: Path
    line: int
    text: str


def printable(text: object) -> str:
    """Keeps a file's name or contents from steering the terminal."""
    return "".join(char if char.isprintable() else " " for char in str(text))


def warn(path: object, reason: object) -> None:
    print(printable(f"Skipping {path}: {reason}"), file=sys.stderr)


def list_files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder, onerror=lambda e: warn(e.filename, e.strerror)):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def read_text(path: Path) -> str:
    """Empty for a file that is no text."""
    with path.open("rb") as file:
        head = file.peek()
        marked = [encoding for encoding, marks in MARKS.items() if head.startswith(marks)]
        if not marked and b"\0" in head:
            return ""
        data = file.read(MAX_FILE_SIZE + 1)
    if len(data) > MAX_FILE_SIZE:
        raise OSError(0, "It has more than 16 MiB")
    text = data.decode(marked[0] if marked else "utf-8-sig", errors="replace")
    return text.replace("\0", " ").replace("\r\n", "\n")


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def stamp(path: Path) -> str:
    """Changes whenever the file does."""
    status = path.stat()
    return digest(str(path.absolute()), status.st_size, status.st_mtime_ns, status.st_ctime_ns)


class Index:
    """A safetensors file for each text file, with its passages and their vectors."""

    def __init__(self, model: GGML.EmbeddingModel, model_path: Path, folder: Path) -> None:
        self.model = model
        self.folder = folder
        self.model_stamp = digest(
            *map(stamp, [*list_files(model_path)] if model_path.is_dir() else [model_path])
        )
        name = digest(str(model_path.resolve()), str(folder.resolve()))
        self.cache = Path(GLib.get_user_cache_dir(), "ggml-gobject-search", name)
        self.cache.mkdir(mode=0o700, parents=True, exist_ok=True)

    async def add(self, path: Path, entry: Path) -> None:
        text = await asyncio.to_thread(read_text, path)
        limit = min(PASSAGE_TOKENS, self.model.props.context_length)
        pieces = await self.model.split_async(text, limit, prompt_name="document")
        # Somebody waits for this. An app that indexes in the background adds a low `priority`.
        vectors = await self.model.embed_async(
            [piece.text for piece in pieces], prompt_name="document"
        )

        passages, line, start = [], 1, 0
        for piece in pieces:
            line, start = line + text.count("\n", start, piece.start), piece.start
            passages.append((line, piece.text))
        writer = GGML.WeightWriter.new(GGML.WeightFormat.SAFETENSORS)
        writer.add_tensor("vectors", vectors)
        writer.add_tensor(
            "passages",
            GGML.Tensor.from_numpy(np.frombuffer(json.dumps(passages).encode(), np.uint8)),
        )
        await writer.save_async(entry)

    async def update(self) -> dict[Path, Path]:
        """Gives the entry of each file."""
        entries = {}
        for path in list_files(self.folder):
            try:
                # Opening a pipe would wait for ever.
                if stat.S_ISREG(path.stat().st_mode):
                    entry = self.cache / digest(self.model_stamp, stamp(path))
                    if not entry.exists():
                        await self.add(path, entry)
                    entries[path] = entry
            except OSError as error:
                warn(path, error.strerror)

        for outdated in set(self.cache.iterdir()) - set(entries.values()):
            outdated.unlink(missing_ok=True)
        return entries

    async def search(self, question: str) -> list[Hit]:
        """The best passage of each file, best first."""
        (wanted,) = (await self.model.embed_async([question], prompt_name="query")).numpy()
        hits = []
        for path, entry in (await self.update()).items():
            with await GGML.WeightFile.load_async(entry) as file:
                vectors = file.get_tensor("vectors").numpy()
                if len(vectors) > 0:
                    scores = (
                        vectors @ wanted / np.linalg.norm(vectors, axis=1) / np.linalg.norm(wanted)
                    )
                    line, text = json.loads(file.get_tensor("passages").numpy().tobytes())[
                        scores.argmax()
                    ]
                    hits.append(Hit(float(scores.max()), path, line, text))
        return sorted(hits, reverse=True)


async def rerank(model_path: Path, question: str, hits: list[Hit]) -> list[Hit]:
    """A reranker reads the question together with each passage, which is slower but better."""
    with await GGML.TextClassifier.load_async(model_path) as model:
        scores = await model.rank_async(question, [hit.text for hit in hits], truncate=True)
    pairs = zip(hits, scores.to_doubles(), strict=True)
    return sorted((hit._replace(score=score) for hit, score in pairs), reverse=True)


async def search(arguments: argparse.Namespace) -> list[Hit]:
    with await GGML.EmbeddingModel.load_async(arguments.model) as model:
        hits = await Index(model, arguments.model, arguments.folder).search(arguments.question)
    if arguments.reranker:
        candidates = hits[: max(N_RERANKED, arguments.top)]
        return await rerank(arguments.reranker, arguments.question, candidates)
    return hits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="an embedding model, such as all-MiniLM-L6-v2")
    parser.add_argument("folder", type=Path)
    parser.add_argument("question", type=printable)
    parser.add_argument("--reranker", type=Path, help="such as ms-marco-MiniLM-L6-v2")
    parser.add_argument("--top", type=int, default=5, help="how many files to list")
    arguments = parser.parse_args()

    try:
        found = asyncio.run(search(arguments))
    except GLib.Error as error:
        sys.exit(error.message)
    except KeyboardInterrupt:
        sys.exit(130)

    if not found:
        sys.exit(printable(f"There is no text in {arguments.folder}"))
    for score, path, line, text in found[: arguments.top]:
        print(printable(f"{score:5.2f} {path}:{line}: {' '.join(text.split())[:80]}"))


if __name__ == "__main__":
    main()
