"""Checks that each folder includes only those below it, as docs/architecture.md lays them out.

A header of the project is included in quotes, by its path from the root or from the engine.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ENGINE = Path("subprojects/engine")
LIBRARY = Path("ggml-gobject")
CLIENTS = [LIBRARY / "cli", Path("bindings"), Path("examples")]
UMBRELLA = "ggml-gobject/ggml-gobject.h"
GENERATED = {
    UMBRELLA,
    "ggml-gobject/ggo-enum-types.h",
    "ggml-gobject/core/base/ggo-locale-config.h",
    "backends/backends-config.h",
    "backends/vulkan/spirv.h",
}

# The parts of each folder that has subfolders, lowest first. A part may use those before it, but
# parts that a bar joins may not use each other. A dot stands for the folder's own files.
ORDERS = {
    ENGINE: "base runtime graph kernels ops backends plan",
    ENGINE / "kernels": ". types generic portable|x86|arm",
    ENGINE / "ops": "support elementwise . window attention conv|matmul|reduce|scan",
    ENGINE / "backends": ". cpu|blas|onednn|vulkan",
    ENGINE / "backends/vulkan": "shaders . module",
    LIBRARY: "core formats text onnx|hub|debug models cli",
    LIBRARY / "core": "base call tensor ops plan function",
    LIBRARY / "core/ops": "options .",
    LIBRARY / "formats": "io json table gguf|safetensors|onnx whisper weights|audio",
    LIBRARY / "formats/audio": ". module",
    LIBRARY / "text": "tokenizer template|grammar sampling|tools",
    LIBRARY / "text/tokenizer": "stages files .",
    LIBRARY / "text/template": "jinja .",
    LIBRARY / "text/grammar": "regex rules schema .",
    LIBRARY / "onnx": "operators .",
    LIBRARY / "hub": ". module",
    LIBRARY / "cli": ". module",
    LIBRARY / "models": "checkpoint layers architectures vision decoder generation"
    " language|encoder|speech dictation convert|loader download",
    LIBRARY / "models/architectures": ". encoders",
}


def find_part(folder: Path, path: Path) -> str:
    parts = path.relative_to(folder).parts
    return parts[0] if len(parts) > 1 else "."


def find_rank(folder: Path, part: str) -> int | None:
    rows = ORDERS.get(folder, ".").split()
    return next((rank for rank, row in enumerate(rows) if part in row.split("|")), None)


def has_a_place(path: Path) -> bool:
    folders = [folder for folder in path.parents if {ENGINE, LIBRARY} & {folder, *folder.parents}]
    return all(find_rank(folder, find_part(folder, path)) is not None for folder in folders)


def judge_order(source: Path, header: Path) -> str | None:
    if source.is_relative_to(ENGINE) != header.is_relative_to(ENGINE):
        return None if source.is_relative_to(LIBRARY / "core") else "only core may use the engine"

    folder = next(folder for folder in source.parents if folder in header.parents)
    user, used = find_part(folder, source), find_part(folder, header)
    if user == used or (find_rank(folder, used) or 0) < (find_rank(folder, user) or 0):
        return None
    return f"{folder / used} is not below {folder / user}"


def judge_foreign(source: Path, name: str) -> str | None:
    if source.is_relative_to(ENGINE) and re.match(r"glib|gio|gmodule", name):
        return "the engine has no GLib"
    if name.startswith("libsoup") and not source.is_relative_to(LIBRARY / "hub/module"):
        return "only the download module may use libsoup"
    if re.match(r"gtk|gdk/", name) and not source.is_relative_to("examples"):
        return "only the examples may use GTK"
    if re.match(r"sndfile|gdk-pixbuf|histedit|editline", name) and source.parent.name != "module":
        return "only a module may use an optional library"
    return None


def judge(source: Path, quote: str, name: str) -> str | None:
    client = next((folder for folder in CLIENTS if folder in source.parents), None)
    in_library = name.startswith(f"{LIBRARY}/") and not source.is_relative_to(ENGINE)
    header = Path(name) if in_library else ENGINE / name
    if client in CLIENTS[1:] and (source.parent / name).is_file():
        header = source.parent / name
    is_ours = ".." not in name and (header.is_file() or name in GENERATED)

    if client and name == UMBRELLA:
        return None
    if quote == "<":
        is_ours |= name.startswith(f"{LIBRARY}/") or ".." in name
        return "our own headers go in quotes" if is_ours else judge_foreign(source, name)
    if not is_ours:
        return "that is not the path of a header that it can use"
    if client:
        return None if client in header.parents else f"it may use only <{UMBRELLA}>"
    return None if name in GENERATED else judge_order(source, header)


def find_faults() -> Iterator[str]:
    for top in (ENGINE, LIBRARY, *CLIENTS[1:]):
        for source in sorted(top.rglob("*.[ch]")):
            if source.is_relative_to(ENGINE / "tests"):
                continue
            if not has_a_place(source):
                yield f"{source}: belongs to no layer"
                continue
            text = source.read_text()
            for quote, name in re.findall(r'^\s*#\s*include\s*([<"]?)([^>"\n]*)', text, re.M):
                if reason := judge(source, quote, name):
                    yield f"{source}: includes {name}, but {reason}"


if __name__ == "__main__":
    sys.exit("\n".join(find_faults()) or None)
